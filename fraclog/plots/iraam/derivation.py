"""A point's derivation, after Levy and Pollack's figure 3: left maps dashed, right maps solid."""

from collections.abc import Sequence

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fraclog.explanation.wording import name, point_text
from fraclog.geometry.decoder import Path
from fraclog.geometry.shapes import Shape, bracket, inner_nodes
from fraclog.iraam.decoding import decode
from fraclog.iraam.model import Model
from fraclog.plots.canvas import GREEN, INK, MUTED, on_white_paper
from fraclog.plots.derivation import DASHES, MapStep, draw_derivation
from fraclog.plots.iraam.panel import Panel, around, around_discs
from fraclog.plots.iraam.sheet import GUTTER, Cell, Sheet
from fraclog.support.arrays import Floats
from fraclog.support.errors import FraclogError

MAGNIFIED = 6
"""The most leaves that each get a close-up."""


@on_white_paper
def plot_derivation(model: Model, point: tuple[float, float], *, ax: Axes | None = None) -> Figure:
    """The paths from a point to the attractor, beside the tree that they spell."""
    try:
        x, y = map(float, point)
    except (TypeError, ValueError):
        raise FraclogError(f"a point is two numbers, such as (0.4, 0.2), not {point!r}") from None
    decoded = decode(model, x, y)
    shape, names = decoded.shape, ["?" if s is None else name(s) for s in decoded.symbols]
    nodes = {
        path: np.ravel(model.decoder.forward(path, np.array([x]), np.array([y])))
        for path in [*inner_nodes(shape), *shape]
    }
    sheet = Sheet(10, 5.3, ax)
    start = point_text((round(x, 9), round(y, 9)))
    sheet.heading(
        bracket(shape, names),
        f"From ({start}), the left map (dashed) and the right (solid) lead to the attractor"
        + ("; ? is in no disc." if None in decoded.symbols else "."),
    )
    overview = Panel.overview(sheet, Cell(0.2, 0.8, 4.3, 4.3), model)
    overview.fractal()
    points = {path: (float(node[0]), float(node[1])) for path, node in nodes.items()}
    leaves = dict(zip(shape, names, strict=True))
    steps = [
        MapStep(points[path[:-1]], end, path[-1], leaves.get(path))
        for path, end in points.items()
        if path
    ]
    draw_derivation(overview.ax, (x, y), steps, sheet.scale)
    if len(shape) > MAGNIFIED:
        _draw_tree(sheet, Cell(4.8, 0.8, 5.1, 4.3), shape, names)
        return sheet.figure
    side = min(5.1 / len(shape), 1.8)
    left = 4.8 + (5.1 - side * len(shape)) / 2
    _draw_tree(sheet, Cell(left, 0.8, side * len(shape), 4.3 - side), shape, names)
    for number, (path, disc) in enumerate(zip(shape, decoded.discs, strict=True)):
        cell = Cell(left + number * side + GUTTER / 2, 5.1 - side + GUTTER, *[side - GUTTER] * 2)
        _close_up(sheet, cell, model, nodes[path], disc)
    return sheet.figure


def _close_up(sheet: Sheet, cell: Cell, model: Model, point: Floats, disc: int) -> None:
    """A leaf in its disc, or else beside the nearest."""
    subject: shapely.Geometry = shapely.Point(point).buffer(0.02)
    if len(model.radii):
        nearest = (np.hypot(*(model.centers - point).T) - model.radii).argmin()
        row = int(nearest) if disc < 0 else disc
        subject = around([around_discs(model.discs[row : row + 1]), shapely.Point(point)])
    panel = Panel.zoom(sheet, cell, model, subject, 1.9)
    panel.labels()
    panel.dot(point, INK)


def _draw_tree(sheet: Sheet, cell: Cell, shape: Shape, names: Sequence[str]) -> None:
    """The tree as a diagram, with its leaves in a row along the bottom of the cell."""
    step, depth = cell.width / len(shape), max(map(len, shape))
    room = max(map(len, names)) * 0.085
    upright = room < step
    bottom = cell.top + cell.height - (0.3 if upright else min(room + 0.15, cell.height / 2))
    rise = min((bottom - cell.top - 0.15) / max(depth, 1), 1.3)
    places: dict[Path, tuple[float, float]] = {
        path: (cell.left + (n + 0.5) * step, bottom) for n, path in enumerate(shape)
    }
    for path in sorted(inner_nodes(shape), key=len, reverse=True):
        x = (places[path + "L"][0] + places[path + "R"][0]) / 2
        places[path] = x, bottom - rise * (depth - len(path))
    for path, (x, y) in places.items():
        size = (5 if path else 8) * sheet.scale
        sheet.ax.plot(x, y, "o", color=GREEN if path in shape else INK, ms=size, mew=0, zorder=3)
        if path:
            above_x, above_y = places[path[:-1]]
            sheet.ax.plot([above_x, x], [above_y, y], c=INK, ls=DASHES[path[-1]], lw=sheet.scale)
    for path, text in zip(shape, names, strict=True) if step > 0.1 else ():
        style = {"color": MUTED if text == "?" else INK, "rotation": 0 if upright else 90}
        size = min(10, step * 55)
        sheet.write(places[path][0], bottom + 0.08, text, size, ha="center", va="top", **style)
