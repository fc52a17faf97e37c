"""A panel that shows part of the unit square, at any magnification."""

from collections.abc import Collection, Iterable
from math import floor, log10
from typing import Any

import numpy as np
import shapely
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.patches import Rectangle
from shapely import Geometry
from shapely.plotting import patch_from_polygon

from fraclog.explanation.wording import clipped, name
from fraclog.geometry.decoder import SIDES
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.regions import UNIT_SQUARE, approximant
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import CONSTANT, FACT, FUNCTOR, RULE
from fraclog.plots.canvas import BLUE, GREEN, GREY, INK, MUTED, ORANGE, PINK
from fraclog.plots.iraam.sheet import Cell, Sheet
from fraclog.plots.lettering import drawable
from fraclog.plots.names import NamePlacer
from fraclog.support.arrays import Floats, Ints

GROUND = "#F0F1F3"
"""The attractor's colour."""

KINDS = {"predicate": BLUE, "constant": ORANGE, "functor, list, variable, link or part": PINK}

NAMED = 40
"""Among more discs than this, names would only hide them."""

CROWD = 300
"""More discs than this are a texture, which names may cover."""

SPECK = 0.012
"""In inches, the radius below which a shape is drawn as a dot."""


class Panel:
    def __init__(
        self, sheet: Sheet, cell: Cell, model: Model, subject: Geometry, margin: float
    ) -> None:
        """Frame `subject`, enlarged by the factor `margin`."""
        self.ax, self.model, self.scale = sheet.inset(cell), model, sheet.scale
        self.cell, self.names = cell, NamePlacer(self.ax)
        low, high = shapely.bounds(subject).reshape(2, 2)
        size = np.array([cell.width, cell.height])
        self.inch: float = max(((high - low) / size).max() * margin, 1e-13)
        """The length in the unit square that an inch of the panel shows."""
        self.low, self.high = (
            (low + high - size * self.inch) / 2,
            (low + high + size * self.inch) / 2,
        )
        self.frame = shapely.box(*self.low, *self.high)
        self.ax.set(xlim=(self.low[0], self.high[0]), ylim=(self.low[1], self.high[1]))
        self.ax.spines[:].set(color=GREY, linewidth=0.8 * self.scale)

    @staticmethod
    def overview(sheet: Sheet, cell: Cell, model: Model) -> "Panel":
        panel = Panel(sheet, cell, model, UNIT_SQUARE, 1.0)
        panel.ax.set(xticks=[0, 1], yticks=[0, 1])
        panel.ax.tick_params(length=0, labelsize=8 * sheet.scale, labelcolor=MUTED, pad=3)
        panel.ground()
        return panel

    @staticmethod
    def zoom(
        sheet: Sheet, cell: Cell, model: Model, subject: Geometry, margin: float = 1.6
    ) -> "Panel":
        panel = Panel(sheet, cell, model, subject, margin)
        panel.ground()
        panel._scale_bar()
        return panel

    def ground(self) -> None:
        terminals = approximant(self.model.decoder, self.model.depth)
        self.fill(terminals, facecolor=GROUND, edgecolor="#C8C8C8", zorder=0)

    def fractal(self, color: str = "#CFD4DA", zorder: float = 0.5) -> None:
        """The limit that the approximants close in on: a point of it, under every long path."""
        decoder = self.model.decoder
        points = np.array(decoder.forward("L" * 50, *np.full((2, 1), 0.5)))
        for _ in range(15):
            points = np.hstack([decoder.forward(side, *points) for side in SIDES])
        size = self.scale * 0.8
        self.ax.plot(*points, "o", color=color, ms=size, mew=0, rasterized=True, zorder=zorder)

    def fill(self, area: Geometry, **style: Any) -> Geometry:
        """Draws and returns the part near the frame; more would overflow the renderer's pixels."""
        near = shapely.intersection(area, self.frame.buffer(self.inch / 8, join_style="mitre"))
        seen = _polygons(near)
        if seen:
            style["linewidth"] = style.get("linewidth", 0.6) * self.scale
            self.ax.add_artist(patch_from_polygon(seen, **style))
        return seen

    def area(self, area: Geometry, color: str, alpha: float = 0.3, **style: Any) -> None:
        """A tinted area with a firm edge, or a dot if it is too small to see."""
        if shapely.is_empty(area):
            return
        if shapely.minimum_bounding_radius(area) < 2 * SPECK * self.inch:
            self.dot(middle(area), color)
            return
        style |= {"facecolor": to_rgba(color, alpha), "edgecolor": color, "linewidth": 1.3}
        self.keep_clear(self.fill(area, **style))

    def edge(self, area: Geometry, color: str) -> None:
        """An area's edge again, over whatever may have hidden it."""
        self.fill(area, facecolor="none", edgecolor=color, linewidth=1.3, zorder=4)

    def keep_clear(self, figure: Geometry) -> None:
        """Ask names to stay off a line, or the edge of an area."""
        self.names.lines.append(shapely.get_coordinates(shapely.segmentize(figure, self.inch / 20)))

    def keep_out(self, area: Geometry) -> None:
        """Ask names to stay out of an area, where they would seem to be its own."""
        x, y = np.meshgrid(*np.linspace(self.low, self.high, 30).T)
        self.names.lines.append(np.stack([x, y], axis=-1)[shapely.contains_xy(area, x, y)])

    def tree(self, area: Geometry) -> None:
        """The points of a held tree, which no other name should cover."""
        self.area(area, GREEN, 0.6, zorder=3)
        if shapely.area(area):
            self.names.marks.append(np.append(*_roomiest(area)))

    def dot(self, point: Any, color: str, size: float = 5) -> None:
        self.ax.plot(*point, "o", color=color, markersize=size * self.scale, mew=0, zorder=6)
        self.names.marks.append(np.array([*point, size / 144 * self.inch]))

    def name(
        self, text: str, point: Any, radius: float = 0, size: float = 10, **style: Any
    ) -> None:
        style = {"color": INK, "fontsize": size * self.scale, **style}
        self.names.add(clipped(drawable(text), max(len(text), 16)), point, radius, **style)

    def name_area(
        self, text: str, area: Geometry, avoid: Iterable[Geometry] = (), **style: Any
    ) -> None:
        """Name an area where it has most room in view, apart from the areas to `avoid`."""
        seen = shapely.intersection(area, self.frame)
        if not seen.area:
            return
        bare = shapely.difference(seen, shapely.union_all(list(avoid)))
        if bare.area > seen.area / 20:
            self.name(text, *_roomiest(bare), pointed=True, **style)
        else:
            rim = shapely.get_coordinates(seen)
            self.name(text, rim[rim[:, 1].argmax()], pointed=True, **style)

    def arrow(self, start: Any, end: Any, color: str) -> None:
        self.names.arrow(start, end, self.scale, bend=0.2, color=color)

    def mark(self, subject: Geometry, key: str, color: str = INK) -> None:
        """Box what another panel shows, at least large enough to see."""
        low, high = shapely.bounds(subject).reshape(2, 2)
        center, half = (low + high) / 2, np.maximum((high - low) / 2, 0.05 * self.inch)
        box = Rectangle(tuple(center - half), *2 * half, fill=False, edgecolor=color, zorder=7)
        self.ax.add_artist(box).set(linewidth=self.scale)
        style: dict[str, Any] = {"weight": "bold", "color": darker(color)}
        if half.max() < self.inch / 3:
            self.names.marks.append(np.append(center, half.max()))
            self.name(key, center, half.max(), **style)
        else:
            self.keep_clear(subject)
            self.name(key, np.clip(center + half * (-1, 1), self.low, self.high), **style)

    def in_view(self) -> Ints:
        centers, radii = self.model.centers, self.model.radii[:, None]
        return np.flatnonzero(
            ((centers + radii > self.low) & (centers - radii < self.high)).all(axis=1)
        )

    def labels(self, *, faint: bool = False, dot: float = 3) -> None:
        """Every disc in view, coloured by its kind of symbol, or else `faint`."""
        rows, centers, radii = self.in_view(), self.model.centers, self.model.radii
        kinds, pale = self.model.kinds[rows], "#B0B0B0" if len(rows) <= CROWD else "#D4D4D4"
        heads, constants = np.isin(kinds, (FACT, RULE)), kinds == CONSTANT
        groups = heads, constants, ~(heads | constants)
        for color, mine in reversed(list(zip(KINDS.values(), groups, strict=True))):
            self._discs(self.model.discs[rows[mine]], pale if faint else color, dot)
        if len(rows) <= CROWD:
            self.names.marks.append(np.column_stack([centers[rows], radii[rows]]))

    def name_labels(self, rows: Ints, **style: Any) -> None:
        """Name these discs, the largest first."""
        for row in rows[np.argsort(-self.model.radii[rows], kind="stable")]:
            center, radius = self.model.centers[row], self.model.radii[row]
            self.name(disc_name(self.model, row), center, radius, **style)

    def name_bystanders(self, but: Collection[tuple[float, ...]], **style: Any) -> None:
        """If the discs in view are few, name those with room, except the ones centred at `but`."""
        rows = self.in_view()
        if len(rows) <= NAMED:
            centers = map(tuple, self.model.centers[rows].tolist())
            rest = [c not in but and shapely.contains_xy(self.frame, *c) for c in centers]
            self.name_labels(
                program_symbols(self.model, rows[np.flatnonzero(rest)]), optional=True, **style
            )

    def _discs(self, discs: Discs, color: str, dot: float) -> None:
        small = discs.radii < SPECK * self.inch
        many = len(discs) > 2000
        size = self.scale * (0.9 if many else dot)
        self.ax.plot(
            *discs.centers[:, small], "o", color=color, ms=size, mew=0, rasterized=many, zorder=1
        )
        across = 2 * discs.radii[~small]
        circles = EllipseCollection(
            across,
            across,
            0,
            units="xy",
            offsets=discs.centers[:, ~small].T,
            offset_transform=self.ax.transData,
            facecolor=to_rgba(color, 0.4),
            edgecolor=color,
            linewidth=self.scale * (1 if len(discs) <= CROWD else 0.4),
            zorder=1,
        )
        self.ax.add_collection(circles, autolim=False)

    def _scale_bar(self) -> None:
        longest = min(self.cell.width / 4, 0.6) * self.inch
        power = 10.0 ** floor(log10(longest))
        length = max(step * power for step in (1, 2, 5) if step * power <= longest * 1.001)
        x, y = self.low + 0.07 * self.inch
        style: dict[str, Any] = {"color": MUTED, "zorder": 9, "in_layout": False}
        self.ax.plot([x, x + length], [y, y], lw=1.2 * self.scale, solid_capstyle="butt", **style)
        text = self.ax.text(x, y + 0.06 * self.inch, f"{length:.1g}", **style)
        backing = {"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0.5}
        text.set(fontsize=7.5 * self.scale, bbox=backing)
        self.names.fixed.append(text)
        self.keep_clear(shapely.LineString([(x, y), (x + length, y)]))


def _polygons(area: Geometry) -> shapely.MultiPolygon:
    """An area without the stray lines and points that cutting it may leave."""
    parts = shapely.get_parts(area)
    return shapely.MultiPolygon([p for p in parts if isinstance(p, shapely.Polygon) and p.area])


def _roomiest(area: Geometry) -> tuple[tuple[float, ...], float]:
    """The centre and radius of the largest circle in an area."""
    radius = shapely.maximum_inscribed_circle(_polygons(area))
    return radius.coords[0], radius.length


def program_symbols(model: Model, rows: Ints) -> Ints:
    """Those of the discs whose symbols have a name in the user's program."""
    named: Ints = rows[np.isin(model.kinds[rows], (CONSTANT, FUNCTOR, FACT, RULE))]
    return named


def disc_name(model: Model, row: int) -> str:
    return name(model.symbols[model.labels[row]])


def darker(color: str) -> tuple[float, ...]:
    """A shade of a colour that is dark enough for text."""
    return tuple(0.68 * part for part in to_rgb(color))


def middle(area: Geometry) -> Floats:
    center: Floats = shapely.bounds(area).reshape(2, 2).mean(axis=0)
    return center


def around(areas: Iterable[Geometry]) -> Geometry:
    """The box around some areas."""
    return shapely.envelope(shapely.GeometryCollection(list(areas)))


def with_context(core: Geometry, areas: Iterable[Geometry]) -> Geometry:
    """The box around `core` and those of the areas that would not dwarf it."""
    return around([core, *(a for a in areas if shapely.length(a) < 4 * shapely.length(core))])


def around_discs(discs: Discs) -> Geometry:
    boxes = discs.boxes
    return shapely.envelope(shapely.MultiPoint([boxes.low.min(axis=1), boxes.high.max(axis=1)]))
