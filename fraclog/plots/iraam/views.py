"""The views of a whole model by name, and the two that show only its decoder."""

from collections.abc import Callable

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from fraclog.geometry.decoder import SIDES
from fraclog.geometry.regions import UNIT_SQUARE, approximant, image, region
from fraclog.geometry.shapes import LEAF, Shape, bracket
from fraclog.iraam.model import Model
from fraclog.plots.canvas import BLUE, GROUND, INK, MUTED, ORANGE, on_white_paper
from fraclog.plots.iraam.facts import plot_facts
from fraclog.plots.iraam.labels import plot_labels
from fraclog.plots.iraam.panel import Panel
from fraclog.plots.iraam.sheet import Cell, Sheet
from fraclog.plots.iraam.trees import plot_trees
from fraclog.support.errors import FraclogError

# The nine hues of matplotlib's tab20 that are not grey, each dark and then each light.
REGION_COLORS = [
    to_hex(colormaps["tab20"](2 * hue + light)) for light in (0, 1) for hue in range(10) if hue != 7
]
"""A colour of its own for each of the largest regions."""

MOST_REGIONS = 120
"""How many regions are drawn. A deep approximant has thousands, mostly too thin to see."""


@on_white_paper
def plot_model(model: Model, view: str = "facts", *, ax: Axes | None = None) -> Figure:
    """A picture of a whole model.

    Args:
        model: The model.
        view: What to show of it: facts, labels, trees, regions or attractor.
        ax: Where to draw. By default the picture gets a figure of its own.
    """
    if not isinstance(view, str) or view not in VIEWS:
        raise FraclogError(f"there is no view {view!r}; choose one of {', '.join(VIEWS)}")
    return VIEWS[view](model, ax).figure


def _plot_attractor(model: Model, ax: Axes | None) -> Sheet:
    """After Levy and Pollack's figure 4: each approximant is two copies of the one before."""
    sheet, decoder, depth = Sheet(10.9, 6.7, ax), model.decoder, model.depth
    sheet.heading(
        f"The attractor, and its approximants to depth {depth}",
        "Each is a left copy (blue) and a right copy (orange) of the one before. "
        f"Points of {_approximant_name(depth)} are terminals.",
    )
    cell = Cell(0.2, 1.05, 5.4, 5.4)
    sheet.caption(cell, f"Their limit, coloured by address, within {_approximant_name(depth)}")
    Panel.overview(sheet, cell, model)
    levels = sorted({1, 2, 3, depth} & set(range(1, depth + 1)))
    for number, level in enumerate(levels):
        row, column = divmod(number, 2)
        cell = Cell(5.8 + column * 2.6, 1.05 + row * 3.0, 2.4, 2.4)
        sheet.caption(cell, _approximant_name(level))
        panel = Panel(sheet, cell, model, UNIT_SQUARE, 1.0)
        for side, color in zip(SIDES, (BLUE, ORANGE), strict=True):
            copy = image(decoder, side, approximant(decoder, level - 1))
            panel.area(copy, color, 0.4, linewidth=0.8)
    return sheet


def _approximant_name(depth: int) -> str:
    return "A" + str(depth).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def _plot_regions(model: Model, ax: Axes | None) -> Sheet:
    """A map of the square by the shape of tree that each point decodes to (section 6)."""
    shapes = _shapes_by_area(model)
    # The key has the simplest shapes among those whose regions are large enough to find.
    keyed = sorted(shapes[: 4 * len(REGION_COLORS)], key=len)[: len(REGION_COLORS)]
    sheet = Sheet(10.4, 6.5, ax)
    sheet.heading(
        "The regions of the tree shapes",
        "All points of a region decode to trees of one shape. A grid of points finds "
        f"{len(shapes) + 1:,} at depth {model.depth}; X is the attractor.",
    )
    panel = Panel.overview(sheet, Cell(0.2, 0.8, 5.5, 5.5), model, 0.55)
    _key(sheet, 0, "X", GROUND)
    for number, (shape, color) in enumerate(zip(keyed, REGION_COLORS, strict=False), 1):
        area = region(model.attractor, shape)
        panel.fill(area, facecolor=(color, 0.75), edgecolor="white")
        panel.name_area(str(number), area, size=9)
        _key(sheet, number, bracket(shape), color)
    for shape in shapes[:MOST_REGIONS]:
        if shape not in keyed:
            area = region(model.attractor, shape)
            panel.fill(area, facecolor="none", edgecolor="#BBBBBB", linewidth=0.4, zorder=0.9)
    if len(shapes) > len(keyed):
        sheet.write(
            6.55, _key_height(len(keyed) + 1), "The other shapes are left white.", 9.5, color=MUTED
        )
    return sheet


def _shapes_by_area(model: Model) -> list[Shape]:
    """By sampling, since the shapes that might exist are doubly exponential in the depth."""
    x, y = (np.mgrid[:200, :200].reshape(2, -1) + 0.5) / 200
    found = model.attractor.shapes(x, y)
    return sorted(found.keys() - {LEAF}, key=lambda shape: (-len(found[shape]), shape))


def _key(sheet: Sheet, row: int, shape: str, color: str) -> None:
    y = _key_height(row)
    sheet.ax.plot(6.05, y - 0.05, "s", color=color, alpha=0.75, ms=11 * sheet.scale, mew=0)
    sheet.write(6.42, y, str(row or ""), 9.5, ha="right", color=MUTED)
    sheet.line(Cell(6.55, y, 3.8, 0), shape, 9, color=INK)


def _key_height(row: int) -> float:
    return 1 + 0.275 * row


VIEWS: dict[str, Callable[[Model, Axes | None], Sheet]] = {
    "facts": plot_facts,
    "labels": plot_labels,
    "trees": plot_trees,
    "regions": _plot_regions,
    "attractor": _plot_attractor,
}
