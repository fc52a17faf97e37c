"""A panel that shows part of the unit square, at any magnification."""

from collections.abc import Collection, Iterable
from math import floor, log10
from typing import Any

import numpy as np
import shapely
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import FancyArrowPatch, Rectangle
from shapely import Geometry
from shapely.plotting import patch_from_polygon

from fraclog.arrays import Floats, Ints
from fraclog.explanation.wording import name
from fraclog.geometry.decoder import SIDES
from fraclog.geometry.discs import Discs
from fraclog.geometry.regions import UNIT_SQUARE, approximant
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import CONSTANT, FACT
from fraclog.plots.canvas import BLUE, GREY, INK, ORANGE, PINK
from fraclog.plots.iraam.sheet import MUTED, Cell, Sheet
from fraclog.plots.lettering import Tags

GROUND = "#F0F1F3"
"""The attractor's colour."""

KINDS = {"predicate": BLUE, "constant": ORANGE, "structure": PINK}

NAMED = 40
"""Among more discs than this, names would only hide them."""

SPECK = 0.012
"""In inches, the radius below which a shape is drawn as a dot."""


class Lens:
    def __init__(
        self, sheet: Sheet, cell: Cell, model: Model, subject: Geometry, margin: float
    ) -> None:
        """Frame `subject`, enlarged by the factor `margin`."""
        self.ax, self.model, self.scale = sheet.panel(cell), model, sheet.scale
        self.tags = Tags(self.ax)
        low, high = shapely.bounds(subject).reshape(2, 2)
        size = np.array([cell.width, cell.height])
        self.inch: float = max(((high - low) / size).max() * margin, 1e-13)
        """The length in the unit square that an inch of the panel shows."""
        self.middle = (low + high) / 2
        self.low, self.high = self.middle - size * self.inch / 2, self.middle + size * self.inch / 2
        self.frame = shapely.box(*self.low, *self.high)
        self.ax.set(xlim=(self.low[0], self.high[0]), ylim=(self.low[1], self.high[1]))
        self.ax.spines[:].set(color=GREY, linewidth=0.8 * self.scale)

    @staticmethod
    def overview(sheet: Sheet, cell: Cell, model: Model) -> "Lens":
        lens = Lens(sheet, cell, model, UNIT_SQUARE, 1.0)
        lens.ax.set(xticks=[0, 1], yticks=[0, 1])
        lens.ax.tick_params(length=0, labelsize=8 * sheet.scale, labelcolor=MUTED, pad=3)
        lens.ground()
        return lens

    @staticmethod
    def zoom(
        sheet: Sheet, cell: Cell, model: Model, subject: Geometry, margin: float = 1.6
    ) -> "Lens":
        lens = Lens(sheet, cell, model, subject, margin)
        lens.ground()
        lens._scale_bar(cell)
        return lens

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
        parts = [p for p in shapely.get_parts(near) if isinstance(p, shapely.Polygon) and p.area]
        seen = shapely.MultiPolygon(parts)
        if parts:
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

    def keep_clear(self, figure: Geometry) -> None:
        """Ask names to stay off a line, or the edge of an area."""
        self.tags.lines.append(shapely.get_coordinates(shapely.segmentize(figure, self.inch / 20)))

    def dot(self, point: Any, color: str, size: float = 5) -> None:
        self.ax.plot(*point, "o", color=color, markersize=size * self.scale, mew=0, zorder=6)

    def name(
        self, text: str, point: Any, radius: float = 0, size: float = 10, **style: Any
    ) -> None:
        self.tags.add(text, point, radius, fontsize=size * self.scale, **{"color": INK, **style})

    def name_area(
        self, text: str, area: Geometry, avoid: Iterable[Geometry] = (), **style: Any
    ) -> None:
        """Name an area where it has most room in view, apart from the areas to `avoid`."""
        seen = shapely.intersection(area, self.frame)
        bare = shapely.difference(seen, shapely.union_all(list(avoid)))
        if not seen.area:
            return
        radius = shapely.maximum_inscribed_circle(bare if bare.area > seen.area / 20 else seen)
        self.name(text, shapely.get_coordinates(radius)[0], radius.length, **style)

    def arrow(self, start: Any, end: Any, color: str, bend: float = 0.2, **style: Any) -> None:
        style = {"shrinkA": 5 * self.scale, "shrinkB": 5 * self.scale, "zorder": 5, **style}
        t, (dx, dy) = np.linspace(0, 1, 60)[:, None], np.subtract(end, start)
        self.tags.lines.append(start + t * [dx, dy] + 2 * t * (1 - t) * bend * np.array([dy, -dx]))
        self.ax.add_artist(
            FancyArrowPatch(
                tuple(start),
                tuple(end),
                arrowstyle="-|>",
                connectionstyle=f"arc3,rad={bend}",
                mutation_scale=11 * self.scale,
                linewidth=1.3 * self.scale,
                color=color,
                **style,
            )
        )

    def mark(self, other: "Lens", key: str, color: str = INK) -> None:
        """Outline what another lens shows, at least large enough to see."""
        half = np.maximum((other.high - other.low) / 2, 0.05 * self.inch)
        box = Rectangle(
            tuple(other.middle - half), *2 * half, fill=False, edgecolor=color, zorder=7
        )
        self.ax.add_artist(box).set(linewidth=self.scale)
        if key:
            self.name(
                key, other.middle, half.max(), weight="bold", solid=half.max() < self.inch / 4
            )

    def in_view(self) -> Ints:
        centers, radii = self.model.centers, self.model.radii[:, None]
        return np.flatnonzero(
            ((centers + radii > self.low) & (centers - radii < self.high)).all(axis=1)
        )

    def labels(self, *, faint: bool = False, dot: float = 3) -> None:
        """Every disc in view, coloured by its kind of symbol, or else `faint`."""
        rows = self.in_view()
        kinds = self.model.kinds[rows]
        groups = kinds >= FACT, kinds == CONSTANT, (kinds > CONSTANT) & (kinds < FACT)
        for color, mine in reversed(list(zip(KINDS.values(), groups, strict=True))):
            self._discs(self.model.discs[rows[mine]], "#B0B0B0" if faint else color, dot)

    def name_labels(self, but: Collection[tuple[float, ...]] = (), **style: Any) -> None:
        """Name the discs in view if they are few, except those whose centres are given."""
        rows = self.in_view()
        for row in rows[np.argsort(-self.model.radii[rows])] if len(rows) <= NAMED else ():
            center = tuple(self.model.centers[row].tolist())
            if center not in but:
                symbol = self.model.symbols[self.model.labels[row]]
                self.name(name(symbol), center, self.model.radii[row], **style)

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
            linewidth=self.scale * (1 if len(discs) < 200 else 0.4),
            zorder=1,
        )
        self.ax.add_collection(circles, autolim=False)

    def _scale_bar(self, cell: Cell) -> None:
        longest = min(cell.width / 4, 0.6) * self.inch
        power = 10.0 ** floor(log10(longest))
        length = max(step * power for step in (1, 2, 5) if step * power <= longest * 1.001)
        x, y = self.low + 0.07 * self.inch
        self.ax.plot(
            [x, x + length],
            [y, y],
            color=MUTED,
            lw=1.2 * self.scale,
            solid_capstyle="butt",
            zorder=9,
        )
        text = self.ax.text(x, y + 0.04 * self.inch, f"{length:.1g}", color=MUTED, zorder=9)
        text.set(fontsize=7.5 * self.scale, in_layout=False)
        self.tags.fixed.append(text)


def middle(area: Geometry) -> Floats:
    center: Floats = shapely.bounds(area).reshape(2, 2).mean(axis=0)
    return center


def around(areas: Iterable[Geometry]) -> Geometry:
    """The box around some areas."""
    return shapely.envelope(shapely.GeometryCollection(list(areas)))  # type: ignore[arg-type]


def around_discs(discs: Discs) -> Geometry:
    boxes = discs.boxes
    return shapely.envelope(shapely.MultiPoint([boxes.low.min(axis=1), boxes.high.max(axis=1)]))
