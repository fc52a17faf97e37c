"""The part that each Unicode character plays in Prolog text."""

import re
import unicodedata
from functools import lru_cache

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
    return re.sub("[^\0-\x7f]+", lambda run: "".join(map(_stand_in, run[0])), text)


@lru_cache(maxsize=1 << 16)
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
