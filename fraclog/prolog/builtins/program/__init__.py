"""Built-ins on the program itself: changing its clauses, asking about them, and listing them."""

from fraclog.prolog.builtins.program import database, listing, reflection  # noqa: F401
