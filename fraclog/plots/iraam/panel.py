"""A panel that shows part of the unit square, at any magnification, with the attractor under it."""

from collections.abc import Iterable
from math import floor, log10
from typing import Any

import numpy as np
import shapely
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.patches import Rectangle
from shapely import Geometry
from shapely.plotting import patch_from_polygon

from fraclog.explanation.names import clipped
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.regions import UNIT_SQUARE, approximant, only_area
from fraclog.iraam.model import Model
from fraclog.plots.canvas import GREY, GROUND, GROUND_EDGE, INK, MUTED
from fraclog.plots.fractal import attractor_image
from fraclog.plots.iraam.framing import middle, roomiest
from fraclog.plots.iraam.sheet import Cell, Sheet
from fraclog.plots.lettering import drawable
from fraclog.plots.names import NamePlacer
from fraclog.support.arrays import Floats, Ints

PIXELS_PER_INCH = 200
"""The resolution of the attractor's image, which is enough for print."""

SOLID, DUST = 0.12, 0.003
"""Above and below these shares of a panel, an attractor is a solid lump or a fine dust."""

SPECK = 0.012
"""In inches, the radius below which a shape is drawn as a dot."""

CROWD = 300
"""More marks than this are a texture, which names may cover."""

MOST_DOTS = 50_000
"""More dots than this would only be drawn over each other, so they are sampled."""


class Panel:
    """A window on the plane of a model. Positions and areas are in the unit square's coordinates.

    Args:
        sheet: The sheet to draw on.
        cell: Where on it.
        model: The model.
        subject: What the window must show.
        margin: How many times larger than that it is.
    """

    def __init__(
        self, sheet: Sheet, cell: Cell, model: Model, subject: Geometry, margin: float
    ) -> None:
        self.ax, self.cell = sheet.inset(cell), cell
        self.model, self.scale = model, sheet.scale
        self.names = NamePlacer(self.ax)
        low, high = shapely.bounds(subject).reshape(2, 2)
        size = np.array([cell.width, cell.height])
        self.inch: float = max(((high - low) / size).max() * margin, 1e-13)
        """The length in the unit square that an inch of the panel shows."""
        center, half = (low + high) / 2, size * self.inch / 2
        self.low, self.high = center - half, center + half
        self.frame = shapely.box(*self.low, *self.high)
        self.ax.set(xlim=(self.low[0], self.high[0]), ylim=(self.low[1], self.high[1]))
        self.ax.spines[:].set(color=GREY, linewidth=0.8 * self.scale)

    @staticmethod
    def overview(sheet: Sheet, cell: Cell, model: Model, opacity: float = 1.0) -> "Panel":
        """The whole square, with a fractal of this `opacity`. The rest is as for `Panel`."""
        panel = Panel(sheet, cell, model, UNIT_SQUARE, 1.0)
        panel.ax.set(xticks=[0, 1], yticks=[0, 1])
        panel.ax.tick_params(length=0, labelsize=8 * sheet.scale, labelcolor=MUTED, pad=3)
        panel._attractor(opacity)
        return panel

    @staticmethod
    def zoom(sheet: Sheet, cell: Cell, model: Model, subject: Geometry, margin: float) -> "Panel":
        """A magnified panel with a scale bar. The arguments are those of `Panel`."""
        panel = Panel(sheet, cell, model, subject, margin)
        panel._attractor(0.4)
        panel._scale_bar()
        return panel

    @property
    def magnification(self) -> str:
        """How many times larger things are than if the panel showed the whole square."""
        times = 1 / (self.high - self.low).min()
        return f"×{float(f'{times:.2g}'):,.10g}"

    def fill(self, area: Geometry, **style: Any) -> Geometry:
        """Draw `area` as a patch in this `style`, and return the part that is near the frame."""
        # Coordinates far outside the frame would overflow the renderer's pixels.
        surroundings = self.frame.buffer(self.inch / 8, join_style="mitre")
        seen = only_area(shapely.intersection(area, surroundings))
        if seen:
            style["linewidth"] = style.get("linewidth", 0.6) * self.scale
            self.ax.add_artist(patch_from_polygon(seen, **style))
        return seen

    def area(self, area: Geometry, color: str, alpha: float = 0.3, **style: Any) -> None:
        """Tint `area` with `color` and `alpha`, in an edge of this `style`. A speck is a dot."""
        if shapely.is_empty(area):
            return
        if shapely.minimum_bounding_radius(area) < 2 * SPECK * self.inch:
            self.dot(middle(area), color, 3.5)
            return
        style = {"facecolor": to_rgba(color, alpha), "edgecolor": color, "linewidth": 1.3} | style
        self.keep_clear(self.fill(area, **style))

    def edge(self, area: Geometry, color: str) -> None:
        """Draw the edge of `area` in `color` again, over whatever may have hidden it."""
        self.fill(area, facecolor="none", edgecolor=color, linewidth=1.3, zorder=4)

    def tree(self, region: Geometry, color: str) -> None:
        """Fill a held tree's `region` with `color`, and keep other names off it."""
        self.area(region, color, 0.65, zorder=3, linewidth=0.8)
        if shapely.area(region):
            self.names.marks.append(np.append(*roomiest(region)))

    def dot(self, point: Any, color: str, size: float = 5) -> None:
        """Mark `point` with a dot of this `color`, `size` points across."""
        self.ax.plot(*point, "o", color=color, markersize=size * self.scale, mew=0, zorder=6)
        self.names.marks.append(np.array([*point, size / 2 / 72 * self.inch]))

    def dots(self, points: Floats, color: str, size: float, zorder: float = 2) -> None:
        """Mark the columns of `points` with dots of this `color` and `size`, at this `zorder`."""
        count = points.shape[1]
        if count > MOST_DOTS:
            points = points[:, np.random.default_rng(0).choice(count, MOST_DOTS, replace=False)]
        style: dict[str, Any] = {"mew": 0, "rasterized": count > CROWD, "zorder": zorder}
        self.ax.plot(*points, "o", color=color, ms=size * self.scale, **style)

    def discs(self, discs: Discs, color: str) -> None:
        """Draw `discs` in `color`, as dots where they are too small to see."""
        small = discs.radii < SPECK * self.inch
        self.dots(discs.centers[:, small], color, 3 if len(discs) <= CROWD else 1.2, zorder=1)
        across = 2 * discs.radii[~small]
        circles = EllipseCollection(
            across,
            across,
            0,
            units="xy",
            offsets=discs.centers[:, ~small].T,
            offset_transform=self.ax.transData,
            facecolor=to_rgba(color, 0.45),
            edgecolor=color,
            linewidth=self.scale * (1 if len(discs) <= CROWD else 0.4),
            zorder=1,
        )
        self.ax.add_collection(circles, autolim=False)
        if len(discs) <= CROWD:
            self.names.marks.append(np.column_stack([*discs.centers, discs.radii]))

    def in_view(self) -> Ints:
        """The numbers of the model's discs that the frame may touch."""
        centers, radii = self.model.centers, self.model.radii[:, None]
        overlapping = (centers + radii > self.low) & (centers - radii < self.high)
        return np.flatnonzero(overlapping.all(axis=1))

    def keep_clear(self, figure: Geometry) -> None:
        """Ask names to stay off `figure`, which is a line or the edge of an area."""
        self.names.lines.append(shapely.get_coordinates(shapely.segmentize(figure, self.inch / 20)))

    def keep_out(self, area: Geometry) -> None:
        """Ask names to stay out of `area`, where they would seem to be its own."""
        x, y = np.meshgrid(*np.linspace(self.low, self.high, 50).T)
        self.names.interiors.append(np.stack([x, y], axis=-1)[shapely.contains_xy(area, x, y)])

    def name(
        self, text: str, point: Any, radius: float = 0, size: float = 10, **style: Any
    ) -> None:
        """As `NamePlacer.add`, with the type's `size` in points."""
        style = {"color": INK, "fontsize": size * self.scale, **style}
        # A character that no font has becomes a long escape, which must not lengthen the name.
        self.names.add(clipped(drawable(text), max(len(text), 16)), point, radius, **style)

    def name_area(
        self, text: str, area: Geometry, avoid: Iterable[Geometry] = (), **style: Any
    ) -> None:
        """Name an area where it has most room in view.

        Args:
            text: The name.
            area: The area.
            avoid: Other areas, on which the name would be misread.
            **style: As for `name`.
        """
        seen = shapely.intersection(area, self.frame)
        if not seen.area:
            return
        bare = shapely.difference(only_area(seen), shapely.union_all(list(avoid)))
        if bare.area > seen.area / 20:
            self.name(text, *roomiest(bare), pointed=True, **style)
        else:
            rim = shapely.get_coordinates(seen)
            self.name(text, rim[rim[:, 1].argmax()], pointed=True, **style)

    def mark(self, subject: Geometry, key: str, color: str = INK) -> None:
        """Put a visible box of this `color` round another panel's `subject`, and its `key`."""
        low, high = shapely.bounds(subject).reshape(2, 2)
        center, half = (low + high) / 2, np.maximum((high - low) / 2, 0.06 * self.inch)
        # The white sets it off from the fractal, and lies under everything else.
        for edge, width, layer in ("white", 3.2, 0.8), (color, 1.3, 7):
            box = Rectangle(tuple(center - half), *2 * half, fill=False, edgecolor=edge)
            self.ax.add_artist(box).set(linewidth=width * self.scale, zorder=layer)
        badge = {"boxstyle": "circle,pad=0.2", "facecolor": INK, "edgecolor": "white"}
        style: dict[str, Any] = {"weight": "bold", "color": "white", "bbox": badge}
        if half.max() < self.inch / 3:
            self.names.marks.append(np.append(center, half.max()))
            self.name(key, center, half.max() + 0.05 * self.inch, 9, beside=True, **style)
        else:
            self.keep_clear(subject)
            corner = np.clip(center + half * (-1, 1), self.low, self.high)
            self.name(key, corner, size=9, **style)

    def _attractor(self, opacity: float) -> None:
        """The approximant, whose points are the terminals, and the fractal within it."""
        terminals = approximant(self.model.decoder, self.model.depth)
        if not self.fill(terminals, facecolor=GROUND, edgecolor=GROUND_EDGE, zorder=0):
            return
        width, height = (round(side * PIXELS_PER_INCH) for side in self.cell[2:])
        view = Boxes(self.low[:, None], self.high[:, None])
        image = attractor_image(self.model.decoder, view, width, height)
        coverage = image[..., 3].mean()
        if coverage > SOLID:  # at full strength it would drown what is drawn on it
            opacity = min(opacity, 0.5)
        elif 0 < coverage < DUST and shapely.covers(
            self.frame, terminals
        ):  # it needs larger grains
            image, opacity = attractor_image(self.model.decoder, view, width // 4, height // 4), 1
        image[..., 3] *= opacity
        if coverage:
            (left, bottom), (right, top) = self.low, self.high
            pixels = (image * 255).astype(np.uint8)
            extent = left, right, bottom, top
            self.ax.imshow(pixels, origin="lower", extent=extent, aspect="auto", zorder=0.5)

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


def darker(color: str) -> tuple[float, ...]:
    """A shade of `color` that is dark enough for text."""
    return tuple(0.68 * part for part in to_rgb(color))
