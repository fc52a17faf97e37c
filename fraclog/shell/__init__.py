"""The command line and the REPL: they parse input, call the library and print."""
