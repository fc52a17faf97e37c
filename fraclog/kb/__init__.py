"""The knowledge base that users hold: loading a program, asking it and changing it."""
