"""The part that each Unicode character plays in Prolog text."""

import re
import unicodedata
from functools import cache

SYMBOLS = frozenset("#$&*+-./:<=>?@\\^~")


# Stand-ins for the characters whose part depends on whether they follow a letter or a digit.
_MARK, _CONNECTOR = "\x80", "\x81"
_OUTSIDE_A_NAME = {_MARK: "!", _CONNECTOR: "~"}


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
    classes = re.sub("[^\0-\x7f].*", lambda rest: rest[0].translate(_STAND_INS), text)
    if classes.isascii():
        return classes
    in_names = re.sub("(?<=\\w)[\x80\x81]+", lambda marks: "q" * len(marks[0]), classes)
    return in_names.translate(str.maketrans(_OUTSIDE_A_NAME))


@cache
def is_variable_start(character: str) -> bool:
    """Whether a name that starts with this character is a variable's."""
    return character == "_" or ascii_classes(character).isupper()


def _stand_in(character: str) -> str:
    """Q for a capital, q for another letter, ~ for a sign, ! for one that stands alone, or DEL.

    Names follow Unicode's identifier rules (UAX #31), as SWI-Prolog's do.
    """
    category = unicodedata.category(character)
    if category[0] == "Z":
        return " "
    if category == "Nd":
        return "1"
    if _starts_a_name(character):
        return "Q" if character.isupper() else "q"
    if category[0] in "SP":
        return _CONNECTOR if category == "Pc" or character == "\u0387" else "~"
    if f"a{character}".isidentifier() or category in ("Mn", "Mc"):
        return _MARK
    return "!" if category in ("No", "Me", "Cf") else "\x7f"


def _starts_a_name(character: str) -> bool:
    # Python's own test leaves out a few letters that normalisation would change.
    is_letter = character.isalpha() and character != "\u2e2f"
    return is_letter or character.isidentifier() or character in "\u309b\u309c"


class _StandIns(dict[int, str]):
    """A table for `str.translate` that fills itself as characters are met."""

    def __missing__(self, code: int) -> str:
        stand_in = self[code] = chr(code) if code < 128 else _stand_in(chr(code))
        return stand_in


_STAND_INS = _StandIns()
