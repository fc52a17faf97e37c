"""Built-ins on text: atoms, strings, characters, and the conversions between them."""

from fraclog.prolog.builtins.text import atoms, characters, conversions, strings  # noqa: F401
