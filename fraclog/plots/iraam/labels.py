"""The labels on the attractor, magnified until their names can be read."""

from collections.abc import Iterator
from string import ascii_uppercase

import numpy as np
from matplotlib.axes import Axes

from fraclog.iraam.model import Model
from fraclog.plots.iraam import callouts
from fraclog.plots.iraam.clusters import READABLE, Cluster, find_clusters
from fraclog.plots.iraam.overview import BESIDE, draw_overview, is_wide, magnification
from fraclog.plots.iraam.panel import (
    Panel,
    around_discs,
    disc_name,
)
from fraclog.plots.iraam.sheet import Cell, Sheet
from fraclog.support.arrays import Ints
from fraclog.support.text import counted

SIDE = 2.325
PITCH = SIDE + 0.3
SHELVES = ((BESIDE.left, 1.05, 3), (BESIDE.left, 1.45 + SIDE, 3), (0.2, 7.0, 5))
"""The rows of small panels: where each starts, and how many it has room for."""


def plot_labels(model: Model, ax: Axes | None) -> Sheet:
    clusters = find_clusters(model)
    if len(clusters) == 1 and clusters[0].whole and is_wide(around_discs(model.discs)):
        sheet = Sheet(5.6, 6.6, ax)
        sheet.heading("The labels", f"{_census(model)}.")
        draw_overview(sheet, model).name_labels(clusters[0].named)
        return sheet
    placed = sorted(_arrange(model, clusters), key=lambda entry: (entry[1].top, entry[1].left))
    rights = (cell.left + cell.width + (_span(model, c, cell) - 1) * PITCH for c, cell in placed)
    bottoms = (cell.top + cell.height for _, cell in placed)
    sheet = Sheet(max([7, *rights]) + 0.1, max([6.5, *bottoms]) + 0.1, ax)
    some = f"; {len(placed)} of their {len(clusters)} clusters are magnified"
    sheet.heading("The labels", f"{_census(model)}{some if len(placed) < len(clusters) else ''}.")
    overview, keys = draw_overview(sheet, model), iter(ascii_uppercase)
    for cluster, cell in placed:
        key, column = next(keys), _needs_column(model, cluster, cell)
        margin = 1.2 if column or len(cluster.rows) > READABLE else 1.6
        panel = _magnify(sheet, cell, overview, cluster.rows, key, margin)
        sheet.caption(cell, f"{counted(len(cluster.rows), 'disc')}, {magnification(panel)}", key)
        if not cluster.whole:
            cell, inner = cell._replace(left=cell.left + PITCH), next(keys)
            panel = _magnify(sheet, cell, panel, cluster.named, inner, margin)
            sheet.caption(cell, f"A detail of {key}, {magnification(panel)}", inner)
        if column:
            names = [disc_name(model, row) for row in cluster.named]
            callouts.call_out(sheet, panel, names, list(model.centers[cluster.named]))
        else:
            panel.name_labels(cluster.named, size=10 if cell.width > SIDE else 9)
    return sheet


def _arrange(model: Model, clusters: list[Cluster]) -> Iterator[tuple[Cluster, Cell]]:
    """Each cluster that finds room, with its first panel."""
    if len(clusters) == 1 and clusters[0].whole:
        yield clusters[0], BESIDE
        return
    if len(clusters) == 2 and all(cluster.whole for cluster in clusters):
        yield from zip(clusters, (Cell(x, y, 3.9, SIDE) for x, y, _ in SHELVES), strict=False)
        return
    used = [0] * len(SHELVES)
    for cluster in clusters:
        span = _span(model, cluster, Cell(0, 0, SIDE, SIDE))
        for shelf, (left, top, room) in enumerate(SHELVES):
            if used[shelf] + span <= room:
                yield cluster, Cell(left + used[shelf] * PITCH, top, SIDE, SIDE)
                used[shelf] += span
                break


def _span(model: Model, cluster: Cluster, cell: Cell) -> int:
    """The panels that a cluster takes: its own, one for a detail, and one for a column of names."""
    return 1 + (not cluster.whole) + _needs_column(model, cluster, cell)


def _needs_column(model: Model, cluster: Cluster, cell: Cell) -> bool:
    """A detail is cut from the thick of a cluster, where no name would find room."""
    names = [disc_name(model, row) for row in cluster.named]
    return not cluster.whole or (len(names) <= READABLE and callouts.is_crowded(names, cell))


def _magnify(sheet: Sheet, cell: Cell, wider: Panel, rows: Ints, key: str, margin: float) -> Panel:
    panel = Panel.zoom(sheet, cell, wider.model, around_discs(wider.model.discs[rows]), margin)
    panel.labels()
    wider.mark(panel.frame, key)
    return panel


def _census(model: Model) -> str:
    if not len(model.radii):
        return "The model has no discs"
    symbols = counted(len(np.unique(model.labels)), "symbol")
    radii = dict.fromkeys(f"{r:.1g}" for r in (model.radii.min(), model.radii.max()))
    return f"{counted(len(model.radii), 'disc')} of radius {' to '.join(radii)}, for {symbols}"
