"""The labels on the attractor, magnified until their names can be read."""

from itertools import islice
from string import ascii_uppercase

import numpy as np
import shapely
from matplotlib.axes import Axes

from fraclog.arrays import Ints
from fraclog.explanation.lookup import pulled_back
from fraclog.explanation.wording import name, tree_text
from fraclog.geometry.discs import Discs
from fraclog.geometry.regions import tree_region
from fraclog.iraam.model import Model
from fraclog.iraam.store import FractalStore
from fraclog.iraam.symbols import CONSTANT, FACT
from fraclog.plots.canvas import BLUE, GREEN, ORANGE
from fraclog.plots.iraam.lens import KINDS, NAMED, Lens, around, around_discs
from fraclog.plots.iraam.sheet import MUTED, Cell, Sheet

LEGIBLE = 70
"""A cluster can be read at one magnification if it is at most this many radii across."""

CLUSTERS, PANELS, NEIGHBOURS, TREES = 64, 6, 9, 12


def plot_labels(model: Model, ax: Axes | None) -> Sheet:
    clusters = _clusters(model.discs)
    windows = _windows(model.discs, clusters)
    rows = 1 if len(windows) == 1 else 2
    columns, side = -(-len(windows) // rows), (5.05 + 0.4) / rows - 0.4
    width = max(side, 3.9) if columns == 1 else side
    sheet = Sheet(max(5.4 + columns * (width + 0.15), 7), 6.6, ax)
    shown = sum(parent is None for _, parent in windows)
    rest = (
        f"; {shown} of its {len(clusters)} clusters are magnified" if shown < len(clusters) else ""
    )
    sheet.heading("The labels", _census(model) + rest + ".")
    overview = _overview(sheet, model)
    lenses: list[Lens] = []
    for n, (discs, parent) in enumerate(windows):
        cell = Cell(5.45 + n // rows * (width + 0.15), 1.05 + n % rows * (side + 0.4), width, side)
        legible = _is_legible(model.discs[discs])
        lens = Lens.zoom(
            sheet, cell, model, around_discs(model.discs[discs]), 1.45 if legible else 1.15
        )
        lens.labels()
        lens.name_labels(size=10 if len(lens.in_view()) < 12 else 8)
        key = ascii_uppercase[n]
        (overview if parent is None else lenses[parent]).mark(lens, key)
        what = (
            _count(len(discs), "disc")
            if parent is None
            else f"a detail of {ascii_uppercase[parent]}"
        )
        sheet.caption(cell, f"{what}, ×{_magnification(overview, lens)}", key)
        lenses.append(lens)
    return sheet


def plot_trees(model: Model, ax: Axes | None) -> Sheet:
    """After Levy and Pollack's figure 5: the labels, and the trees where their inverses meet."""
    store = FractalStore(model)
    orders = np.sort([n for p in store.predicates.values() for n in p.orders()[:TREES].tolist()])
    trees = [store.trees(order)[0] for order in orders[:TREES].tolist()]
    trees = list(islice((tree for tree in trees if tree.shape == trees[0].shape), TREES))
    sheet = Sheet(10.6, 6.6, ax)
    total = sum(p.fact_count + len(p.rules) for p in store.predicates.values())
    which = f" The first {len(trees)} of {total:,} are drawn." if len(trees) < total else ""
    sheet.heading("The trees", f"A tree is held where its labels' inverse images meet.{which}")
    overview = _overview(sheet, model)
    if not trees:
        return sheet
    areas = [tree_region(tree.attractor, tree.shape, tree.discs) for tree in trees]
    leaves = {
        (t.shape[n], *t.discs.centers[:, n]): (t, n) for t in trees for n in range(len(t.shape))
    }
    inverses = [pulled_back(*leaf) for leaf in leaves.values()]
    cell = Cell(5.45, 1.05, 5.05, 5.05)
    lens = Lens.zoom(sheet, cell, model, around(inverses), 1.3)
    sheet.caption(
        cell, f"Inverse images, and the trees in green, ×{_magnification(overview, lens)}", "A"
    )
    for (tree, place), inverse in zip(leaves.values(), inverses, strict=True):
        color = ORANGE if place else BLUE
        overview.area(inverse, color, 0.1)
        lens.area(inverse, color, 0.2)
        overview.name(
            name(tree.symbols[place]), tree.discs.centers[:, place], tree.discs.radii[place]
        )
    held = shapely.union_all(areas)
    for tree, area in zip(trees, areas, strict=True):
        lens.area(area, GREEN, 0.7, zorder=3)
        lens.name_area(tree_text(tree), area, size=9, weight="bold")
    for (tree, place), inverse in zip(leaves.values(), inverses, strict=True):
        if shapely.area(inverse) > 1.5 * shapely.area(shapely.intersection(inverse, held)):
            lens.name_area(name(tree.symbols[place]), inverse, areas, solid=False, color=MUTED)
    overview.mark(lens, "A")
    return sheet


def _overview(sheet: Sheet, model: Model) -> Lens:
    cell = Cell(0.2, 1.05, 5.05, 5.05)
    sheet.caption(cell, "The unit square, with the attractor in grey")
    overview = Lens.overview(sheet, cell, model)
    overview.fractal()
    overview.labels()
    structured = ((model.kinds > CONSTANT) & (model.kinds < FACT)).any()
    for n, (kind, color) in enumerate(list(KINDS.items())[: 3 if structured else 2]):
        sheet.ax.plot(0.5 + 1.3 * n, 6.4, "o", mec=color, mfc=color + "66", ms=9 * sheet.scale)
        sheet.write(
            0.65 + 1.3 * n, 6.45, kind if n < 2 else "functor, list, link or variable", color=MUTED
        )
    return overview


def _census(model: Model) -> str:
    if not len(model.radii):
        return "The model has no discs"
    symbols = _count(len(np.unique(model.labels)), "symbol")
    radii = dict.fromkeys(f"{r:.1g}" for r in (model.radii.min(), model.radii.max()))
    return f"{_count(len(model.radii), 'disc')} of radius {' to '.join(radii)}, for {symbols}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _magnification(overview: Lens, lens: Lens) -> str:
    return f"{float(f'{overview.inch / lens.inch:.2g}'):,.10g}"


def _windows(discs: Discs, clusters: list[Ints]) -> list[tuple[Ints, int | None]]:
    """The discs that each panel frames, and the panel that it is a detail of, if any."""
    windows: list[tuple[Ints, int | None]] = []
    for rows in sorted(clusters, key=lambda rows: (_is_legible(discs[rows]), -len(rows))):
        wanted = 1 if _is_legible(discs[rows]) else 2
        if len(windows) + wanted <= PANELS:
            windows.append((rows, None))
            if wanted == 2:
                windows.append((rows[_detail(discs[rows])], len(windows) - 1))
    return windows


def _detail(discs: Discs) -> Ints:
    """A disc of middling size and its nearest neighbours."""
    typical = np.argsort(discs.radii, kind="stable")[len(discs) // 2]
    distances = np.abs(discs.centers.T - discs.centers[:, typical]).max(axis=1)
    near = np.flatnonzero(distances <= LEGIBLE / 3 * discs.radii[typical])
    return near[distances[near].argsort()][:NEIGHBOURS]


def _is_legible(discs: Discs) -> bool:
    across = np.ptp(discs.centers, axis=1).max()
    return len(discs) <= NAMED and bool(across <= LEGIBLE * np.median(discs.radii))


def _clusters(discs: Discs) -> list[Ints]:
    """Cut at wide empty bands until each cluster can be read or has no such band."""
    done, pending = list[Ints](), [np.arange(len(discs))] if len(discs) else []
    while pending:
        rows = pending.pop(0)
        sides = np.sort(discs.centers[:, rows], axis=1)
        gaps, across = np.diff(sides, axis=1), np.ptp(sides, axis=1).max()
        wide = gaps.max(initial=0) > max(
            across / 5 if across < 0.05 else 0.01, LEGIBLE / 8 * np.median(discs.radii[rows])
        )
        if _is_legible(discs[rows]) or not wide or len(done) + len(pending) >= CLUSTERS:
            done.append(rows)
            continue
        axis, place = np.unravel_index(gaps.argmax(), gaps.shape)
        below = discs.centers[axis, rows] <= sides[axis, place]
        pending += rows[below], rows[~below]
    return done
