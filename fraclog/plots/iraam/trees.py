"""After Levy and Pollack's figure 5: the labels, and the trees where their inverse images meet."""

from math import dist

import numpy as np
import shapely
from matplotlib.axes import Axes
from shapely import Geometry

from fraclog.explanation.lookup import Leaf, pulled_back
from fraclog.explanation.wording import name, tree_text
from fraclog.geometry.regions import tree_region
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore
from fraclog.plots.canvas import BLUE, GREEN, ORANGE
from fraclog.plots.iraam import callouts
from fraclog.plots.iraam.overview import BESIDE, draw_overview, is_wide, magnification
from fraclog.plots.iraam.panel import NAMED, Panel, around, darker, middle, with_context
from fraclog.plots.iraam.sheet import Sheet

DRAWN, CONSIDERED = 12, 60
CAPTION = "Inverse images, and the trees in green"


def plot_trees(model: Model, ax: Axes | None) -> Sheet:
    store = FractalStore(model)
    trees = _neighbours(store)
    total = sum(p.fact_count + len(p.rules) for p in store.predicates.values())
    which = f" {len(trees)} of {total:,} are drawn." if len(trees) < total else ""
    crowded = callouts.is_crowded(list(map(tree_text, trees)), BESIDE._replace(height=2.5))
    sheet = Sheet(10.6 + callouts.WIDTH * crowded, 6.6, ax)
    sheet.heading("The trees", f"A tree is held where its labels' inverse images meet.{which}")
    overview = draw_overview(sheet, model)
    if trees:
        _draw(sheet, overview, trees, crowded)
        if len(model.radii) <= NAMED and np.median(model.radii) > overview.inch / 50:
            overview.name_labels(overview.in_view(), size=9)
    return sheet


def _neighbours(store: FractalStore) -> list[DecodedTree]:
    """The first tree, and the nearest of its shape among the next few."""
    orders = sorted(
        n for p in store.predicates.values() for n in p.clause_ids()[:CONSIDERED].tolist()
    )
    trees = [store.trees(order)[0] for order in orders[:CONSIDERED]]
    alike = [tree for tree in trees if tree.shape == trees[0].shape]
    return sorted(alike, key=lambda tree: dist(tree.witness, trees[0].witness))[:DRAWN]


def _draw(sheet: Sheet, overview: Panel, trees: list[DecodedTree], crowded: bool) -> None:
    areas = [tree_region(tree.attractor, tree.shape, tree.circles) for tree in trees]
    places = range(len(trees[0].shape))
    leaves = {(n, *tree.circles.centers[:, n]): Leaf(tree, n) for tree in trees for n in places}
    inverses = [pulled_back(*leaf) for leaf in leaves.values()]
    held = shapely.union_all(areas)
    panel = _frame(sheet, overview, with_context(around(areas), inverses), held)
    for leaf, inverse in zip(leaves.values(), inverses, strict=True):
        color = ORANGE if leaf.place else BLUE
        panel.area(inverse, color, 0.2)
        hidden = shapely.area(inverse) < 1.5 * shapely.area(shapely.intersection(inverse, held))
        if leaf.place == 0 or not (hidden or crowded):
            panel.name_area(name(leaf.symbol), inverse, areas, weight="bold", color=darker(color))
    for tree, area in zip(trees, areas, strict=True):
        panel.tree(area)
        if not crowded:
            panel.name_area(tree_text(tree), area, size=9)
    if crowded:
        callouts.call_out(sheet, panel, list(map(tree_text, trees)), list(map(middle, areas)))


def _frame(sheet: Sheet, overview: Panel, subject: Geometry, held: Geometry) -> Panel:
    if is_wide(subject):
        sheet.caption(BESIDE, CAPTION)
        return Panel.overview(sheet, BESIDE, overview.model)
    panel = Panel.zoom(sheet, BESIDE, overview.model, subject, 1.3)
    sheet.caption(BESIDE, f"{CAPTION}, {magnification(panel)}", "A")
    overview.mark(panel.frame, "A")
    overview.area(held, GREEN, 0.6)
    return panel
