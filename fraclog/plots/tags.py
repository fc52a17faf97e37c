"""Names beside their marks, kept clear of each other, of other marks and of lines."""

from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation, Text

from fraclog.plots.canvas import MUTED
from fraclog.plots.lettering import literal
from fraclog.support.arrays import Bools, Floats

_TURNS = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
_DIRECTIONS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])

_REACHES = (0.3, 1.5, 2.7, 4.0, 5.5, 7.5, 10.0)
"""How far from its mark a name may stand, in half lines of text. Past the first it has a leader."""

COVERING, DOUBT, CROSSING = 9.0, 5.0, 3.0
"""How many reaches further a name will go than cover a mark, seem another's, or cross a line."""


class _Tag(NamedTuple):
    label: Annotation
    radius: float
    pointed: bool
    optional: bool


class _Spots(NamedTuple):
    """The places where one name might stand, in pixels. The first is on its mark."""

    middles: Floats
    half: Floats
    leaders: Floats
    """For each, a line from the name to the rim of its mark."""
    led: Bools
    """Whether that line is drawn."""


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
        self.marks: list[Floats] = [np.zeros((0, 3))]
        """Circles that names should neither cover nor seem to name, as rows of x, y and radius."""
        self.lines: list[Floats] = [np.zeros((0, 2))]
        """Points along the lines that names had better not cross."""
        self._leaders = LineCollection([], color=MUTED, linewidth=0.6, zorder=9, in_layout=False)
        self.set_in_layout(False)
        ax.add_artist(self)
        ax.add_collection(self._leaders, autolim=False)

    def add(
        self,
        text: str,
        point: Any,
        radius: float = 0,
        *,
        pointed: bool = False,
        optional: bool = False,
        **style: Any,
    ) -> None:
        """Name the circle at `point`: inside if there is room, and else with a leader if `pointed`.

        An `optional` name is left out unless it can stand right by its mark, beyond doubt.
        """
        label = self._ax.annotate(
            **literal(text, ha="center", va="center", zorder=10, in_layout=False, **style),
            xy=tuple(point),
            xytext=(0, 0),
            textcoords="offset points",
        )
        self._tags.append(_Tag(label, radius, pointed, optional))

    def draw(self, renderer: RendererBase) -> None:
        point, to_pixels = self._ax.figure.dpi / 72, self._ax.transData.transform
        unit, marks = self._ax.bbox.width / np.ptp(self._ax.get_xlim()), np.vstack(self.marks)
        marks = np.column_stack([to_pixels(marks[:, :2]), np.maximum(marks[:, 2] * unit, point)])
        lines = to_pixels(np.vstack(self.lines))
        boxes = [shapely.box(*text.get_window_extent(renderer).extents) for text in self.fixed]
        leaders: list[Floats] = []
        for tag in self._tags:
            tag.label.set_visible(True)
            half = np.array(tag.label.get_window_extent(renderer).size) / 2 + point
            center, radius = to_pixels(tag.label.xy), max(tag.radius * unit, 2.5 * point)
            spots = _spots(center, radius, half, tag.pointed)
            others = marks[np.hypot(*(marks[:, :2] - center).T) + marks[:, 2] > radius + point]
            cost = _cost(spots, radius, others, lines, tag)
            cost[~self._free(spots, boxes, leaders)] = np.inf
            best = cost.argmin()
            tag.label.set_visible(np.isfinite(cost[best]))
            if tag.label.get_visible():
                tag.label.xyann = tuple((spots.middles[best] - center) / point)
                boxes.append(shapely.box(*spots.middles[best] - half, *spots.middles[best] + half))
                leaders += [spots.leaders[best]] if spots.led[best] else []
        self._leaders.set_segments(list(map(self._ax.transData.inverted().transform, leaders)))

    def _free(self, spots: _Spots, boxes: list[shapely.Polygon], leaders: list[Floats]) -> Bools:
        """Which spots are in the frame, and touch no name or leader with their own."""
        low, high = spots.middles - spots.half, spots.middles + spots.half
        taken = shapely.GeometryCollection([*boxes, *map(shapely.LineString, leaders)])
        free: Bools = np.all((low >= self._ax.bbox.min) & (high <= self._ax.bbox.max), axis=1)
        free &= ~shapely.intersects(taken, shapely.box(*low.T, *high.T))
        return free & ~(spots.led & shapely.intersects(taken, shapely.linestrings(spots.leaders)))


def _spots(center: Floats, radius: float, half: Floats, pointed: bool) -> _Spots:
    reaches = np.repeat(_REACHES[pointed:], len(_DIRECTIONS))
    directions = np.resize(_DIRECTIONS, (len(reaches), 2))
    ends = center + directions * (radius + reaches[:, None] * half[1])
    edges = np.clip(directions * 2, -1, 1) * half
    leaders = np.stack([ends, center + directions * radius], axis=1)
    return _Spots(
        np.vstack([center, ends + edges]),
        half,
        np.vstack([leaders[:1], leaders]),
        np.append(False, reaches > _REACHES[0]),
    )


def _cost(spots: _Spots, radius: float, marks: Floats, lines: Floats, tag: _Tag) -> Floats:
    """In reaches, how poor each spot is."""
    (width, height), clearance = spots.half, _distances(spots, marks[:, :2]) - marks[:, 2]
    doubtful = ~spots.led & (clearance < 0.8 * height).any(axis=1)
    covered = (clearance < 0).sum(axis=1)
    crossing = (_distances(spots, lines) == 0).any(axis=1)
    cost: Floats = np.arange(len(covered)) / len(_DIRECTIONS)
    cost += COVERING * covered + DOUBT * doubtful + CROSSING * crossing
    if tag.optional:
        cost[spots.led | doubtful] = np.inf
    # An area may be wider than its circle, as long as the name crosses no edge.
    room = 1.6 if tag.pointed and not crossing[0] else 0.95
    fits = width < radius * room and height < radius * 0.8
    cost[0] = CROSSING * crossing[0] - 1 if fits else np.inf
    return cost


def _distances(spots: _Spots, points: Floats) -> Floats:
    """From the box at each spot to each point."""
    apart = np.maximum(abs(spots.middles[:, None] - points) - spots.half, 0)
    distances: Floats = np.linalg.norm(apart, axis=2)
    return distances
