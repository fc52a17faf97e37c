"""The part that each Unicode character plays in Prolog text."""

import re
import unicodedata
from functools import cache

SYMBOLS = frozenset("#$&*+-./:<=>?@\\^~")


def ascii_classes(text: str) -> str:
    """`text` with each character beyond ASCII replaced by one that plays the same part.

    `re` knows no Unicode categories, so patterns match this ASCII twin, and values are cut from
    the real text at the same positions.

    Args:
        text: Any text.

    >>> ascii_classes("Été → 夏")
    'Qtq ~ q'
    """
    if text.isascii():
        return text
    # Only from the first such character to the end of its line: `translate` is slow on the rest.
    return re.sub("[^\0-\x7f].*", lambda rest: rest[0].translate(_STAND_INS), text)


@cache
def is_variable_start(character: str) -> bool:
    """Whether a name that starts with this character is a variable's."""
    return character == "_" or ascii_classes(character).isupper()


def _stand_in(character: str) -> str:
    """Q for a capital, q for another letter, ~ for a sign, ! for one that stands alone, or DEL."""
    category = unicodedata.category(character)
    if character.isspace():
        return " "
    if character.isupper() and category[0] != "S":
        return "Q"
    if category[0] in "LM" or category in ("Nd", "Nl"):
        return "q"
    if category[0] in "SP":
        return "~"
    return "!" if category == "No" else "\x7f"


class _StandIns(dict[int, str]):
    """A table for `str.translate` that fills itself as characters are met."""

    def __missing__(self, code: int) -> str:
        stand_in = self[code] = chr(code) if code < 128 else _stand_in(chr(code))
        return stand_in


_STAND_INS = _StandIns()
