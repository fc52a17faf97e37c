"""A point's derivation, after Levy and Pollack's figure 3: left maps dashed, right maps solid."""

from collections.abc import Sequence

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fraclog.explanation.names import leaf_name
from fraclog.explanation.wording import point_text
from fraclog.geometry.decoder import Path
from fraclog.geometry.shapes import Shape, bracket, inner_nodes
from fraclog.iraam.decoding import decode
from fraclog.iraam.model import Model
from fraclog.iraam.unification import Unifier
from fraclog.plots.canvas import INK, MUTED, on_white_paper
from fraclog.plots.derivation import DASHES, MapStep, Point, draw_derivation
from fraclog.plots.iraam.framing import around, around_discs
from fraclog.plots.iraam.labels import draw_labels
from fraclog.plots.iraam.panel import Panel
from fraclog.plots.iraam.sheet import GUTTER, Cell, Sheet
from fraclog.support.errors import FraclogError

MOST_CLOSE_UPS = 6
"""The most leaves that each get a close-up."""

INCHES_PER_LETTER = 0.085


@on_white_paper
def plot_derivation(model: Model, point: tuple[float, float], *, ax: Axes | None = None) -> Figure:
    """The paths from a point to the attractor, beside the tree that they spell.

    Args:
        model: The model.
        point: The point, in the unit square.
        ax: Where to draw. By default the picture gets a figure of its own.
    """
    try:
        x, y = map(float, point)
    except (TypeError, ValueError):
        raise FraclogError(f"a point is two numbers, such as (0.4, 0.2), not {point!r}") from None
    tree, links = decode(model, x, y), Unifier(model).links
    shape = tree.shape
    names = [
        "?" if disc < 0 else leaf_name(symbol, links)
        for disc, symbol in zip(tree.discs, tree.symbols, strict=True)
    ]
    sheet = Sheet(10, 5.3, ax)
    start = point_text((round(x, 9), round(y, 9)))
    sheet.heading(
        bracket(shape, names),
        f"From ({start}), the left map (dashed) and the right (solid) lead to the attractor"
        + ("; ? is in no disc." if min(tree.discs) < 0 else "."),
    )
    nodes: dict[Path, Point] = {}
    for path in [*inner_nodes(shape), *shape]:
        node_x, node_y = model.decoder.forward(path, np.array([x]), np.array([y]))
        nodes[path] = node_x.item(), node_y.item()
    leaves = dict(zip(shape, names, strict=True))
    steps = [
        MapStep(nodes[path[:-1]], end, path[-1], leaves.get(path))
        for path, end in nodes.items()
        if path
    ]
    overview = Panel.overview(sheet, Cell(0.2, 0.8, 4.3, 4.3), model)
    draw_derivation(overview.ax, (x, y), steps, sheet.scale)
    diagram = Cell(4.8, 0.8, 5.1, 4.3)
    if len(shape) <= MOST_CLOSE_UPS:  # a row of close-ups, each under its leaf
        side = min(diagram.width / len(shape), 1.8)
        left = diagram.left + (diagram.width - side * len(shape)) / 2
        diagram = Cell(left, diagram.top, side * len(shape), diagram.height - side)
        row = Cell(
            left + GUTTER / 2, diagram.top + diagram.height + GUTTER, side - GUTTER, side - GUTTER
        )
        for place, path in enumerate(shape):
            _close_up(sheet, row._replace(left=row.left + place * side), model, nodes[path])
    _draw_tree(sheet, diagram, shape, names)
    return sheet.figure


def _close_up(sheet: Sheet, cell: Cell, model: Model, point: Point) -> None:
    """A leaf in its disc, or else beside the nearest."""
    subject: shapely.Geometry = shapely.Point(point).buffer(0.02)
    if len(model.radii):
        nearest = (np.hypot(*(model.centers - point).T) - model.radii).argmin()
        subject = around([around_discs(model.discs[nearest : nearest + 1]), shapely.Point(point)])
    panel = Panel.zoom(sheet, cell, model, subject, 1.9)
    draw_labels(panel)
    panel.dot(point, INK)


def _draw_tree(sheet: Sheet, cell: Cell, shape: Shape, names: Sequence[str]) -> None:
    """The tree as a diagram, with its leaves in a row along the bottom of the cell."""
    step, depth = cell.width / len(shape), max(map(len, shape))
    longest = max(map(len, names)) * INCHES_PER_LETTER
    upright = longest < step  # or else the names are turned on their sides
    for_names = 0.3 if upright else min(longest + 0.15, cell.height / 2)
    bottom = cell.top + cell.height - for_names
    rise = min((bottom - cell.top - 0.15) / max(depth, 1), 1.3)
    places = {path: (cell.left + (n + 0.5) * step, bottom) for n, path in enumerate(shape)}
    for path in sorted(inner_nodes(shape), key=len, reverse=True):
        between_children = (places[path + "L"][0] + places[path + "R"][0]) / 2
        places[path] = between_children, bottom - rise * (depth - len(path))
    for path, (x, y) in places.items():
        face = "white" if path in shape else INK
        sheet.ax.plot(x, y, "o", mfc=face, mec=INK, ms=5 * sheet.scale, zorder=3)
        if path:
            above_x, above_y = places[path[:-1]]
            sheet.ax.plot([above_x, x], [above_y, y], c=INK, ls=DASHES[path[-1]], lw=sheet.scale)
    if step < 0.1:  # too close for any legible type
        return
    for path, name in zip(shape, names, strict=True):
        style = {"color": MUTED if name == "?" else INK, "rotation": 0 if upright else 90}
        size = min(10, step * 55)
        sheet.write(places[path][0], bottom + 0.08, name, size, ha="center", va="top", **style)
