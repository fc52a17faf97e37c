"""Text to terms and back: the reader, the writer, and the operators and flags that both obey."""
