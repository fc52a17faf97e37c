"""Built-ins on the program itself: changing its clauses, declaring them, and asking about them."""

from fraclog.prolog.builtins.program import database, declarations, reflection  # noqa: F401
