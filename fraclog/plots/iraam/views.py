"""Views of a whole model: its attractor, the regions of its tree shapes, and its labels."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
import shapely
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from fraclog.geometry.decoder import SIDES
from fraclog.geometry.regions import approximant, image, region
from fraclog.geometry.shapes import LEAF, Shape, bracket
from fraclog.iraam.model import Model
from fraclog.plots.canvas import BLUE, INK, MUTED, ORANGE, PALETTE, on_white_paper
from fraclog.plots.iraam.labels import plot_labels
from fraclog.plots.iraam.panel import GROUND, Panel
from fraclog.plots.iraam.sheet import Cell, Sheet
from fraclog.plots.iraam.trees import plot_trees
from fraclog.support.errors import FraclogError

KEYED = 20
"""How many of the largest regions are numbered and spelt out."""

DRAWN = 120


@on_white_paper
def plot_model(model: Model, view: str = "labels", *, ax: Axes | None = None) -> Figure:
    """One of the `VIEWS` of a model."""
    if not isinstance(view, str) or view not in VIEWS:
        raise FraclogError(f"there is no view {view!r}; choose one of {', '.join(VIEWS)}")
    return VIEWS[view](model, ax).figure


def plot_attractor(model: Model, ax: Axes | None) -> Sheet:
    """After Levy and Pollack's figure 4: each approximant is two copies of the one before."""
    sheet, decoder, depth = Sheet(10, 6, ax), model.decoder, model.depth
    sheet.heading(
        f"The attractor, and its approximants to depth {depth}",
        f"Each is a left copy (blue) and a right copy (orange) of the one before. "
        f"Points of {_approximant_name(depth)} are terminals.",
    )
    cell = Cell(0.2, 1.05, 4.75, 4.75)
    sheet.caption(cell, "The approximants nest; the dots are their limit")
    panel = Panel.overview(sheet, cell, model)
    for level in range(1, depth + 1):
        shade = to_hex(colormaps["Blues"](0.05 + 0.3 * level / depth))
        panel.fill(approximant(decoder, level), facecolor=shade, edgecolor="white")
    panel.fractal("#08306B", zorder=2)
    for n, level in enumerate(sorted({*range(1, min(depth, 3) + 1), depth} - {0})):
        cell = Cell(5.25 + n % 2 * 2.45, 1.05 + n // 2 * 2.55, 2.2, 2.2)
        sheet.caption(cell, _approximant_name(level))
        panel = Panel(sheet, cell, model, approximant(decoder, 0), 1.0)
        for side, color in zip(SIDES, (BLUE, ORANGE), strict=True):
            panel.area(image(decoder, side, approximant(decoder, level - 1)), color, 0.4)
    return sheet


def _approximant_name(depth: int) -> str:
    return "A" + str(depth).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def plot_regions(model: Model, ax: Axes | None) -> Sheet:
    """A map of the square by the shape of tree that each point decodes to."""
    shapes = _shapes_by_area(model)
    shapes[:KEYED] = sorted(shapes[:KEYED], key=len)
    sheet = Sheet(10, 6.5, ax)
    sheet.heading(
        "The regions of the tree shapes",
        f"All points of a region decode to trees of one shape. A grid of points finds "
        f"{len(shapes) + 1:,} at depth {model.depth}; X is the attractor.",
    )
    panel = Panel.overview(sheet, Cell(0.2, 0.8, 5.5, 5.5), model)
    panel.name_area("X", region(model.attractor, LEAF), size=13)
    _key(sheet, 0, "", "X", GROUND)
    areas = [region(model.attractor, shape) for shape in shapes[:DRAWN]]
    for n, (shape, area, color) in enumerate(zip(shapes, areas, _colors(areas), strict=False), 1):
        panel.fill(area, facecolor=(color, 0.65 if n <= KEYED else 0.18), edgecolor="white")
        if n <= KEYED:
            panel.name_area(str(n), area, size=9)
            _key(sheet, n, str(n), bracket(shape), color + "A6")
    if len(shapes) > KEYED:
        sheet.write(6.55, 1 + 0.25 * (KEYED + 1), "and smaller ones, drawn pale", 9.5, color=MUTED)
    return sheet


def _shapes_by_area(model: Model) -> list[Shape]:
    """By sampling, since the shapes that might exist are doubly exponential in the depth."""
    x, y = (np.mgrid[:200, :200].reshape(2, -1) + 0.5) / 200
    found = model.attractor.shapes(x, y)
    return sorted(found.keys() - {LEAF}, key=lambda shape: (-len(found[shape]), shape))


def _colors(areas: list[shapely.Geometry]) -> list[str]:
    """The palette in turn, passing over a colour that a neighbour has."""
    index, palette, chosen = shapely.STRtree(areas), cycle(PALETTE), list[str]()
    for area in areas:
        near = {chosen[n] for n in index.query(area, "dwithin", 1e-3) if n < len(chosen)}
        options = [next(palette) for _ in range(len(PALETTE) + 1)]
        chosen.append(next((color for color in options if color not in near), options[0]))
    return chosen


def _key(sheet: Sheet, row: int, number: str, text: str, color: str) -> None:
    y = 1 + 0.25 * row
    sheet.ax.plot(6.05, y - 0.05, "s", color=color, ms=11 * sheet.scale, mew=0)
    sheet.write(6.42, y, number, 9.5, ha="right", color=MUTED)
    sheet.line(Cell(6.55, y, 3.4, 0), text, 9.5, color=INK)


VIEWS: dict[str, Callable[[Model, Axes | None], Sheet]] = {
    "attractor": plot_attractor,
    "regions": plot_regions,
    "labels": plot_labels,
    "trees": plot_trees,
}
