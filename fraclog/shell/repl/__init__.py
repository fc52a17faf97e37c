"""The REPL: a Prolog toplevel with the toolkit's colon commands."""
