"""The part that each Unicode character plays in Prolog text."""

import re
import unicodedata
from functools import cache

SYMBOLS = frozenset("#$&*+-./:<=>?@\\^~")


def silhouette(text: str) -> str:
    """`text` with each character beyond ASCII replaced by one that plays the same part.

    `re` knows no Unicode categories, so patterns match the silhouette and values are cut from the
    text at the same positions.

    >>> silhouette("Été → 夏")
    'Qtq ~ q'
    """
    if text.isascii():
        return text
    return re.sub("[^\0-\x7f].*", lambda rest: rest[0].translate(_STAND_INS), text)


@cache
def is_variable_start(character: str) -> bool:
    return character == "_" or silhouette(character).isupper()


def _stand_in(character: str) -> str:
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
    def __missing__(self, code: int) -> str:
        stand_in = self[code] = chr(code) if code < 128 else _stand_in(chr(code))
        return stand_in


_STAND_INS = _StandIns()
