"""Built-ins for input and output: streams, and reading and writing terms and characters."""

from fraclog.prolog.builtins.io import files, formatting, reading, streams, writing  # noqa: F401
