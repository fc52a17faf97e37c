"""Users' names in pictures: shown as typed, in any script that an installed font has."""

import warnings
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from fraclog.support.errors import FraclogWarning
from fraclog.support.text import printable

FAMILY = "DejaVu Sans"


def literal(text: str, **style: Any) -> dict[str, Any]:
    """The properties with which a matplotlib Text shows `text` as it is.

    Args:
        text: Any text, in which a `$` starts no mathematics.
        **style: Further properties, which are passed through.
    """
    text = drawable(text)
    families = list(dict.fromkeys([FAMILY, *map(_family, text)]))
    if len(families) > 1:  # few fonts for other scripts have a bold face, and matplotlib complains
        style.pop("weight", None)
    return style | {"text": text, "fontfamily": families, "parse_math": False, "usetex": False}


def drawable(text: str) -> str:
    """`text` with a Prolog escape, and a warning, for any character that no installed font has."""
    escapes = {ord(c): f"\\x{ord(c):X}\\" for c in printable(text) if not _family(c)}
    if escapes:
        warnings.warn(
            "no installed font has some characters of a name, so they are drawn as escapes; "
            "install one that does, such as Noto Sans for that script",
            FraclogWarning,
            stacklevel=1,
        )
    return printable(text).translate(escapes)


@cache
def _family(character: str) -> str | None:
    """The first font family that has the character."""
    if character.isascii() or _has(font_manager.findfont(FAMILY), character):
        return FAMILY
    return next((name for name, path in _fonts() if _has(path, character)), None)


@cache
def _fonts() -> list[tuple[str, str]]:
    """Each family and its regular face, sans-serif ones first."""
    manager = font_manager.fontManager
    # matplotlib's own list dates from its first run, and misses fonts installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        try:
            manager.addfont(path)
        except (OSError, RuntimeError):  # damaged, or a bitmap font
            continue
    regular = {f.name for f in manager.ttflist if f.style == "normal" and f.weight in (400, 500)}
    names = sorted(regular, key=lambda name: ("Sans" not in name, name))
    # The Last Resort font has a box for every character, and TeX's have their own encodings.
    names = [name for name in names if not name.startswith(("Last Resort", "cm"))]
    return [(name, manager.findfont(font_manager.FontProperties(family=[name]))) for name in names]


def _has(path: str, character: str) -> bool:
    return bool(FT2Font(path).get_char_index(ord(character)))
