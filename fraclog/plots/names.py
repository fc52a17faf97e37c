"""Names beside their marks, kept clear of each other, of other marks and of lines.

Each name has a ring of candidate positions round its mark at each of several distances. Every
candidate gets a cost, and the names take their cheapest free candidates in turn.
"""

from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Annotation, Text

from fraclog.plots.canvas import MUTED
from fraclog.plots.lettering import literal
from fraclog.support.arrays import Bools, Floats

# In order of preference: beside the mark, above or below it, and then at its corners.
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])

_RINGS = (0.3, 1.5, 2.7, 4.0, 5.5, 7.5, 10.0)
"""How far from its mark a name may stand, in half lines of text. Past the first it has a leader."""

# Moving one ring outwards costs 1. So a name goes nine rings out before it covers a mark.
COVERS_A_MARK = 9.0
SEEMS_ANOTHERS = 5.0
CROSSES_A_LINE = 3.0
OVERHANGS = 2.0


BACKING = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.85, "linewidth": 0}
"""A `bbox` that keeps a name legible over a fractal."""


class _Name(NamedTuple):
    label: Annotation
    radius: float
    pointed: bool
    optional: bool
    beside: bool


class _Candidates(NamedTuple):
    """The positions where one name might stand, in pixels. The first is on its mark."""

    middles: Floats
    half_size: Floats
    """Half the width and half the height of the name."""
    leaders: Floats
    """For each, a line from the name to the rim of its mark."""
    has_leader: Bools
    """Whether that line is drawn."""


class NamePlacer(Artist):
    """Finds room for names in `ax` each time that it is drawn, so at any size and zoom.

    Earlier names choose first, and one that finds no room is left out.
    """

    zorder = -1  # drawn first, to arrange the others

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._names: list[_Name] = []
        self.fixed: list[Text] = []
        """Other text in the axes, which no name may cover."""
        self.marks: list[Floats] = [np.zeros((0, 3))]
        """Circles that names should neither cover nor seem to name, as rows of x, y and radius."""
        self.lines: list[Floats] = [np.zeros((0, 2))]
        """Points along the lines that names had better not cross."""
        self.interiors: list[Floats] = [np.zeros((0, 2))]
        """Points all over the areas that have names of their own, which others had better avoid."""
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
        beside: bool = False,
        **style: Any,
    ) -> None:
        """Name a circle: inside it if there is room, and else nearby.

        Args:
            text: The name, which is shown as it is.
            point: The circle's centre, in the axes' coordinates.
            radius: Its radius, in the same units.
            pointed: Whether a name outside the circle always gets a leader. That suits an area,
                of which the circle is only the roomiest part.
            optional: Whether to leave the name out unless it can stand right by its mark.
            beside: Whether it must stand outside the circle even if it would fit.
            **style: Properties of a matplotlib Text.
        """
        label = self._ax.annotate(
            **literal(text, ha="center", va="center", zorder=10, in_layout=False, **style),
            xy=tuple(point),
            xytext=(0, 0),
            textcoords="offset points",
        )
        self._names.append(_Name(label, radius, pointed, optional, beside))

    def arrow(self, start: Any, end: Any, scale: float, bend: float, **style: Any) -> None:
        """Draw a curved arrow that names keep off.

        Args:
            start: Its tail, in the axes' coordinates.
            end: Its head.
            scale: What to multiply the sizes of its line and its head by.
            bend: How far its control point lies to the right of it, as a share of its length.
            **style: Properties of a matplotlib FancyArrowPatch.
        """
        # matplotlib's arc3 is this quadratic Bézier curve.
        along = np.linspace(0, 1, 60)[:, None]
        dx, dy = np.subtract(end, start)
        sideways = 2 * along * (1 - along) * bend
        self.lines.append(start + along * [dx, dy] + sideways * [dy, -dx])
        style = {"shrinkA": 4 * scale, "shrinkB": 4 * scale, "zorder": 5, **style}
        self._ax.add_artist(
            FancyArrowPatch(
                tuple(start),
                tuple(end),
                arrowstyle="-|>",
                connectionstyle=f"arc3,rad={bend}",
                mutation_scale=11 * scale,
                linewidth=1.2 * scale,
                **style,
            )
        )

    def draw(self, renderer: RendererBase) -> None:
        """Move each name to its best free position, measuring text with `renderer`."""
        to_pixels = self._ax.transData.transform
        pixels_per_point = self._ax.figure.dpi / 72
        pixels_per_unit = self._ax.bbox.width / np.ptp(self._ax.get_xlim())
        marks = np.vstack(self.marks)
        radii = np.maximum(marks[:, 2] * pixels_per_unit, pixels_per_point)
        marks = np.column_stack([to_pixels(marks[:, :2]), radii])
        lines = to_pixels(np.vstack(self.lines))
        interiors = to_pixels(np.vstack(self.interiors))
        boxes = [shapely.box(*text.get_window_extent(renderer).extents) for text in self.fixed]
        leaders: list[Floats] = []
        for name in self._names:
            name.label.set_visible(True)  # hidden text has no size
            half = np.array(name.label.get_window_extent(renderer).size) / 2 + pixels_per_point
            center = to_pixels(name.label.xy)
            radius = max(name.radius * pixels_per_unit, 2.5 * pixels_per_point)
            candidates = _candidates(center, radius, half, name.pointed)
            # A mark within the named circle is the named thing itself, and no obstacle.
            far_edges = np.hypot(*(marks[:, :2] - center).T) + marks[:, 2]
            obstacles = marks[far_edges > radius + pixels_per_point]
            cost = _cost(candidates, radius, obstacles, lines, name)
            # The first candidate is in the middle of its own area.
            cost[1:] += SEEMS_ANOTHERS * (_distances(candidates, interiors)[1:] == 0).any(axis=1)
            cost[~self._free(candidates, boxes, leaders)] = np.inf
            best = cost.argmin()
            if np.isinf(cost[best]):
                name.label.set_visible(False)
                continue
            middle = candidates.middles[best]
            name.label.xyann = tuple((middle - center) / pixels_per_point)
            boxes.append(shapely.box(*middle - half, *middle + half))
            if candidates.has_leader[best]:
                leaders.append(candidates.leaders[best])
        to_data = self._ax.transData.inverted().transform
        self._leaders.set_segments([to_data(leader) for leader in leaders])

    def _free(
        self, candidates: _Candidates, boxes: list[shapely.Polygon], leaders: list[Floats]
    ) -> Bools:
        """Which candidates are in the frame, and touch no name or leader with their own."""
        low = candidates.middles - candidates.half_size
        high = candidates.middles + candidates.half_size
        taken = shapely.GeometryCollection([*boxes, *map(shapely.LineString, leaders)])
        in_frame: Bools = np.all((low >= self._ax.bbox.min) & (high <= self._ax.bbox.max), axis=1)
        name_touches = shapely.intersects(taken, shapely.box(*low.T, *high.T))
        leader_touches = shapely.intersects(taken, shapely.linestrings(candidates.leaders))
        return in_frame & ~name_touches & ~(candidates.has_leader & leader_touches)


def _candidates(center: Floats, radius: float, half_size: Floats, pointed: bool) -> _Candidates:
    rings = np.repeat(_RINGS[1:] if pointed else _RINGS, len(_DIRECTIONS))
    directions = np.resize(_DIRECTIONS, (len(rings), 2))
    anchors = center + directions * (radius + rings[:, None] * half_size[1])
    # The name lies beyond its anchor, which it touches with its nearest side or corner.
    middles = anchors + np.clip(directions * 2, -1, 1) * half_size
    leaders = np.stack([anchors, center + directions * radius], axis=1)
    return _Candidates(
        np.vstack([center, middles]),
        half_size,
        np.vstack([leaders[:1], leaders]),
        np.append(False, rings > _RINGS[0]),
    )


def _cost(
    candidates: _Candidates, radius: float, marks: Floats, lines: Floats, name: _Name
) -> Floats:
    """How poor each candidate is, in rings."""
    half_width, half_height = candidates.half_size
    clearance = _distances(candidates, marks[:, :2]) - marks[:, 2]
    doubtful = ~candidates.has_leader & (clearance < 0.8 * half_height).any(axis=1)
    covered = (clearance < 0).sum(axis=1)
    crossing = (_distances(candidates, lines) == 0).any(axis=1)
    cost: Floats = np.arange(len(covered)) / len(_DIRECTIONS)
    cost += COVERS_A_MARK * covered + SEEMS_ANOTHERS * doubtful + CROSSES_A_LINE * crossing
    if name.optional:
        cost[candidates.has_leader | doubtful] = np.inf
    # An area may be wider than its circle, as long as the name crosses no edge.
    room = 1.6 if name.pointed and not crossing[0] else 0.95
    fits_inside = half_width < radius * room and half_height < radius * 0.8
    overhangs = half_width < radius * 1.4 and half_height < radius * 0.8
    if name.beside or not (fits_inside or overhangs):
        cost[0] = np.inf
    else:
        cost[0] = CROSSES_A_LINE * crossing[0] + (-1 if fits_inside else OVERHANGS)
    return cost


def _distances(candidates: _Candidates, points: Floats) -> Floats:
    """From the name's box at each candidate to each point."""
    apart = np.maximum(abs(candidates.middles[:, None] - points) - candidates.half_size, 0)
    distances: Floats = np.linalg.norm(apart, axis=2)
    return distances
