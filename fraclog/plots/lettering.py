"""Users' names in pictures: shown as typed, in any script, and kept clear of each other."""

import warnings
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.ft2font import FT2Font
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation, Text

from fraclog.arrays import Bools, Floats
from fraclog.errors import FraclogWarning
from fraclog.plots.canvas import GREY
from fraclog.text import printable

FAMILY = "DejaVu Sans"

_TURNS = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
_DIRECTIONS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_REACHES = (0.3, 1.3, 2.5, 4.0, 6.0)
"""How far from its mark a name may stand, in half lines of text."""

COVERING, CROSSING = 4.0, 1.8
"""How many reaches further a name will go rather than cover a mark, or cross a line."""


def literal(text: str) -> dict[str, Any]:
    """The properties with which a matplotlib Text shows `text` as it is.

    A character that no installed font has is written as its Prolog escape, with a warning.
    """
    families = {c: _family(c) for c in printable(text)}
    escapes = {ord(c): f"\\x{ord(c):X}\\" for c, family in families.items() if not family}
    if escapes:
        warnings.warn(
            "no installed font has some characters of a name, so they are drawn as escapes; "
            "install one that does, such as Noto Sans for that script",
            FraclogWarning,
            stacklevel=1,
        )
    return {
        "text": printable(text).translate(escapes),
        "fontfamily": list(dict.fromkeys([FAMILY, *filter(None, families.values())])),
        "parse_math": False,
        "usetex": False,
    }


@cache
def _family(character: str) -> str | None:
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
    return [(name, manager.findfont(font_manager.FontProperties([name]))) for name in names]


def _has(path: str, character: str) -> bool:
    return bool(FT2Font(path).get_char_index(ord(character)))


class _Tag(NamedTuple):
    label: Annotation
    radius: float
    solid: bool


class Tags(Artist):
    """Names that find room beside their marks at each drawing, so at any size and zoom.

    Earlier names choose first, and one that finds no room is left out.
    """

    zorder = -1  # drawn first, to arrange the others

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax, self._tags = ax, list[_Tag]()
        self.fixed: list[Text] = []
        """Other text in the axes, which no name may cover."""
        self.lines: list[Floats] = [np.zeros((0, 2))]
        """Points along the lines that names had better not cross."""
        self.set_in_layout(False)
        ax.add_artist(self)

    def add(
        self, text: str, point: Any, radius: float = 0, *, solid: bool = True, **style: Any
    ) -> None:
        """Name the circle at `point`: inside if there is room. Others avoid a `solid` one."""
        label = self._ax.annotate(
            **literal(text),
            xy=tuple(point),
            xytext=(0, 0),
            textcoords="offset points",
            arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0},
            ha="center",
            va="center",
            zorder=10,
            in_layout=False,
            path_effects=[withStroke(linewidth=1.5, foreground="white", alpha=0.5)],
            **style,
        )
        self._tags.append(_Tag(label, radius, solid))

    def draw(self, renderer: RendererBase) -> None:
        if not self._tags:
            return
        point, to_pixels = self._ax.figure.dpi / 72, self._ax.transData.transform
        centers = to_pixels([tag.label.xy for tag in self._tags])
        unit = self._ax.bbox.width / np.ptp(self._ax.get_xlim())
        radii = np.maximum([tag.radius * unit for tag in self._tags], 3 * point)
        solid = np.array([tag.solid for tag in self._tags])
        lines = to_pixels(np.vstack(self.lines))
        taken = [text.get_window_extent(renderer).get_points() for text in self.fixed]
        for number, (label, _, _) in enumerate(self._tags):
            label.set_visible(True)
            half = np.array(Text.get_window_extent(label, renderer).size) / 2 + point
            offsets, cost = _spots(half, radii[number])
            spots, others = centers[number] + offsets, solid & (np.arange(len(solid)) != number)
            cost += COVERING * (_distances(spots, half, centers[others]) < radii[others]).sum(1)
            cost += CROSSING * (_distances(spots, half, lines) == 0).any(axis=1)
            cost[~self._free(spots - half, spots + half, taken)] = np.inf
            best = cost.argmin()
            label.set_visible(np.isfinite(cost[best]))
            if label.get_visible():
                taken.append(np.array([spots[best] - half, spots[best] + half]))
                _place(label, offsets[best] / point, half / point, radii[number] / point)

    def _free(self, low: Floats, high: Floats, taken: list[Floats]) -> Bools:
        """Which boxes are in the frame and cover no text."""
        frame = self._ax.bbox
        free: Bools = np.all((low >= frame.min) & (high <= frame.max), axis=1)
        for box in taken:
            free &= ~np.all((low < box[1]) & (high > box[0]), axis=1)
        return free


def _spots(half: Floats, radius: float) -> tuple[Floats, Floats]:
    """Where a box of this half size may stand, from its mark's centre, and what each costs."""
    edges = _DIRECTIONS / np.abs(_DIRECTIONS).max(axis=1, keepdims=True) * half
    rings = [_DIRECTIONS * (radius + reach * half[1]) + edges for reach in _REACHES]
    offsets = np.vstack([np.zeros(2), *rings])
    cost = np.arange(len(offsets)) / len(_DIRECTIONS)
    cost[0] = -CROSSING if half[0] < radius * 0.95 and half[1] < radius * 0.8 else np.inf
    return offsets, cost


def _distances(spots: Floats, half: Floats, points: Floats) -> Floats:
    """From the box at each spot to each point."""
    distances: Floats = np.linalg.norm(np.maximum(abs(spots[:, None] - points) - half, 0), axis=2)
    return distances


def _place(label: Annotation, offset: Floats, half: Floats, radius: float) -> None:
    """A name that stands apart from its mark gets a line to it."""
    label.xyann = tuple(offset)
    if label.arrow_patch:
        apart = np.hypot(*np.maximum(abs(offset) - half, 0)) - radius
        label.arrow_patch.set_visible(apart > half[1])
        label.arrow_patch.shrinkB = radius
