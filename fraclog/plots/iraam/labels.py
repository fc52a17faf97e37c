"""The labels on the attractor, magnified until their names can be read, and the trees they hold."""

from collections.abc import Iterator
from math import dist
from string import ascii_uppercase

import numpy as np
import shapely
from matplotlib.axes import Axes

from fraclog.arrays import Ints
from fraclog.explanation.lookup import pulled_back
from fraclog.explanation.steps import counted
from fraclog.explanation.wording import name, tree_text
from fraclog.geometry.regions import tree_region
from fraclog.iraam.held import HeldTree
from fraclog.iraam.model import Model
from fraclog.iraam.store import FractalStore
from fraclog.iraam.symbols import CONSTANT, FACT, RULE
from fraclog.plots.canvas import BLUE, MUTED, ORANGE
from fraclog.plots.iraam import callouts
from fraclog.plots.iraam.clusters import READABLE, Cluster, find_clusters
from fraclog.plots.iraam.lens import (
    KINDS,
    Lens,
    around,
    around_discs,
    darker,
    disc_name,
    middle,
    with_context,
)
from fraclog.plots.iraam.sheet import Cell, Sheet

OVERVIEW = Cell(0.2, 1.05, 5.05, 5.05)
BESIDE = OVERVIEW._replace(left=5.45)

SIDE = 2.325
PITCH = SIDE + 0.3
SHELVES = ((BESIDE.left, 1.05, 3), (BESIDE.left, 1.45 + SIDE, 3), (0.2, 7.0, 5))
"""The rows of small panels: where each starts, and how many it has room for."""

TREES, SOUGHT = 12, 200


def plot_labels(model: Model, ax: Axes | None) -> Sheet:
    clusters = find_clusters(model)
    placed = sorted(_arrange(model, clusters), key=lambda entry: (entry[1].top, entry[1].left))
    rights = (cell.left + cell.width + (_span(model, c, cell) - 1) * PITCH for c, cell in placed)
    bottoms = (cell.top + cell.height for _, cell in placed)
    sheet = Sheet(max([7, *rights]) + 0.1, max([6.5, *bottoms]) + 0.1, ax)
    some = f"; {len(placed)} of their {len(clusters)} clusters are magnified"
    sheet.heading("The labels", f"{_census(model)}{some if len(placed) < len(clusters) else ''}.")
    overview, keys = _overview(sheet, model), iter(ascii_uppercase)
    for cluster, cell in placed:
        key, column = next(keys), _needs_column(model, cluster, cell)
        margin = 1.2 if column or len(cluster.rows) > READABLE else 1.6
        lens = _magnify(sheet, cell, overview, cluster.rows, key, margin)
        sheet.caption(cell, f"{counted(len(cluster.rows), 'disc')}, ×{_power(lens)}", key)
        if not cluster.whole:
            cell, inner = cell._replace(left=cell.left + PITCH), next(keys)
            lens = _magnify(sheet, cell, lens, cluster.named, inner, margin)
            sheet.caption(cell, f"A detail of {key}, ×{_power(lens)}", inner)
        if column:
            names = [disc_name(model, row) for row in cluster.named]
            callouts.call_out(sheet, lens, names, list(model.centers[cluster.named]))
        else:
            lens.name_labels(cluster.named, size=10 if cell.width > SIDE else 9)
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


def _magnify(sheet: Sheet, cell: Cell, wider: Lens, rows: Ints, key: str, margin: float) -> Lens:
    lens = Lens.zoom(sheet, cell, wider.model, around_discs(wider.model.discs[rows]), margin)
    lens.labels()
    wider.mark(lens.frame, key)
    return lens


def plot_trees(model: Model, ax: Axes | None) -> Sheet:
    """After Levy and Pollack's figure 5: the labels, and the trees where their inverses meet."""
    store = FractalStore(model)
    trees = _neighbouring_trees(store)
    total = sum(p.fact_count + len(p.rules) for p in store.predicates.values())
    which = f" {len(trees)} of {total:,} are drawn." if len(trees) < total else ""
    texts = list(map(tree_text, trees))
    crowded = callouts.is_crowded(texts, BESIDE._replace(height=2.5))
    sheet = Sheet(10.6 + callouts.WIDTH * crowded, 6.6, ax)
    sheet.heading("The trees", f"A tree is held where its labels' inverse images meet.{which}")
    overview = _overview(sheet, model)
    if not trees:
        return sheet
    areas = [tree_region(tree.attractor, tree.shape, tree.discs) for tree in trees]
    leaves = {
        (t.shape[n], *t.discs.centers[:, n]): (t, n) for t in trees for n in range(len(t.shape))
    }
    inverses = [pulled_back(*leaf) for leaf in leaves.values()]
    lens = Lens.zoom(sheet, BESIDE, model, with_context(around(areas), inverses), 1.3)
    sheet.caption(BESIDE, f"Inverse images, and the trees in green, ×{_power(lens)}", "A")
    overview.mark(lens.frame, "A")
    if np.median(model.radii) > overview.inch / 50:
        overview.name_labels(np.arange(len(model.radii))[: 3 * READABLE], size=9)
    held = shapely.union_all(areas)
    for area in areas:
        lens.tree(area)
    if crowded:
        callouts.call_out(sheet, lens, texts, list(map(middle, areas)))
    for text, area in () if crowded else zip(texts, areas, strict=True):
        lens.name_area(text, area, size=9)
    for (tree, place), inverse in zip(leaves.values(), inverses, strict=True):
        color = ORANGE if place else BLUE
        overview.area(inverse, color, 0.1)
        lens.area(inverse, color, 0.2)
        hidden = shapely.area(inverse) < 1.5 * shapely.area(shapely.intersection(inverse, held))
        if not (hidden or (crowded and place)):
            text = name(tree.symbols[place])
            lens.name_area(text, inverse, areas, weight="bold", color=darker(color))
    return sheet


def _neighbouring_trees(store: FractalStore) -> list[HeldTree]:
    """The first tree, and the nearest of its shape among the next few."""
    orders = sorted(n for p in store.predicates.values() for n in p.orders()[:SOUGHT].tolist())
    trees = [store.trees(order)[0] for order in orders[:SOUGHT]]
    alike = [tree for tree in trees if tree.shape == trees[0].shape]
    return sorted(alike, key=lambda tree: dist(tree.witness, trees[0].witness))[:TREES]


def _overview(sheet: Sheet, model: Model) -> Lens:
    sheet.caption(OVERVIEW, "The unit square, with the attractor in grey")
    overview = Lens.overview(sheet, OVERVIEW, model)
    overview.fractal()
    overview.labels()
    plain = np.isin(model.kinds, (CONSTANT, FACT, RULE)).all()
    for n, (kind, color) in enumerate(list(KINDS.items())[: 2 if plain else 3]):
        sheet.ax.plot(0.3 + 1.2 * n, 6.4, "o", mec=color, mfc=color + "66", ms=9 * sheet.scale)
        sheet.write(0.45 + 1.2 * n, 6.45, kind, color=MUTED)
    return overview


def _census(model: Model) -> str:
    if not len(model.radii):
        return "The model has no discs"
    symbols = counted(len(np.unique(model.labels)), "symbol")
    radii = dict.fromkeys(f"{r:.1g}" for r in (model.radii.min(), model.radii.max()))
    return f"{counted(len(model.radii), 'disc')} of radius {' to '.join(radii)}, for {symbols}"


def _power(lens: Lens) -> str:
    """A lens's magnification over the overview's, to two figures."""
    return f"{float(f'{1 / OVERVIEW.width / lens.inch:.2g}'):,.10g}"
