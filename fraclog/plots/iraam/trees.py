"""After Levy and Pollack's figure 5: the labels, and the trees where their inverse images meet."""

from collections.abc import Sequence

import numpy as np
import shapely
from matplotlib.axes import Axes
from shapely import Geometry

from fraclog.explanation.lookup import pulled_back
from fraclog.explanation.names import clipped, leaf_name, tree_text
from fraclog.geometry.regions import tree_region
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import Model
from fraclog.iraam.unification.links import Links
from fraclog.plots.atlas import Atlas
from fraclog.plots.canvas import BLUE, GREEN, ORANGE
from fraclog.plots.iraam import callouts
from fraclog.plots.iraam.framing import around, is_wide, middle, with_context
from fraclog.plots.iraam.labels import draw_key, draw_labels, is_legible, name_discs
from fraclog.plots.iraam.panel import Panel, darker
from fraclog.plots.iraam.sheet import Cell, Sheet, grid

MOST_DRAWN = 12
CAPTION = "Inverse images, and the trees in green"


def plot_trees(model: Model, ax: Axes | None) -> Sheet:
    """A few neighbouring trees of `model`, beside its labels. `ax` may be None."""
    atlas = Atlas(model)
    links = atlas.unifier.links
    trees: list[DecodedTree] = []
    if len(atlas):
        trees += map(atlas.tree, atlas.nearest(atlas.neighbourhoods()[0], MOST_DRAWN))
    names = [clipped(tree_text(tree, links), 48) for tree in trees]
    # Names go round the inverse images, which leave them about half of the panel.
    crowded = callouts.is_crowded(names, Cell(0, 0, 5, 2.5))
    sheet, (left, right) = grid(2, ax, callouts.WIDTH if crowded else 0)
    some = f" {len(trees)} of {len(atlas):,} are drawn." if len(trees) < len(atlas) else ""
    sheet.heading("The trees", f"A tree is held where its labels' inverse images meet.{some}")
    sheet.caption(left, "The attractor, with the labels on it")
    overview = Panel.overview(sheet, left, model, 0.35 if is_legible(model) else 1)
    draw_labels(overview)
    draw_key(sheet, model)
    if not trees:
        return sheet
    regions = [tree_region(tree.attractor, tree.shape, tree.circles) for tree in trees]
    panel = _draw_inverses(sheet, right, overview, trees, regions, None if crowded else links)
    for name, region in zip(names, regions, strict=True):
        panel.tree(region, GREEN)
        if not crowded:
            panel.name_area(name, region, size=9)
    if crowded:
        callouts.call_out(sheet, panel, names, [middle(region) for region in regions])
    if is_legible(model):
        name_discs(overview, np.arange(len(model.radii)), links, size=9)
    return sheet


def _draw_inverses(
    sheet: Sheet,
    cell: Cell,
    overview: Panel,
    trees: list[DecodedTree],
    regions: Sequence[Geometry],
    links: Links | None,
) -> Panel:
    """The panel of inverse images. Without `links`, only the predicates' are named."""
    leaves = {
        (path, tree.discs[place]): (tree, place)
        for tree in trees
        for place, path in enumerate(tree.shape)
    }
    inverses = [pulled_back(tree, place) for tree, place in leaves.values()]
    held = shapely.union_all(regions)
    subject = with_context(around(regions), inverses)
    if is_wide(subject):
        sheet.caption(cell, CAPTION)
        panel = Panel.overview(sheet, cell, overview.model, 0.3)
    else:
        panel = Panel.zoom(sheet, cell, overview.model, subject, 1.45)
        sheet.caption(cell, f"{CAPTION}, {panel.magnification}", "A")
        overview.mark(panel.frame, "A")
        overview.area(held, GREEN, 0.6)
    panel.keep_out(shapely.union_all(inverses))
    for (tree, place), inverse in zip(leaves.values(), inverses, strict=True):
        color = ORANGE if place else BLUE
        panel.area(inverse, color, 0.06 if shapely.contains(inverse, panel.frame) else 0.2)
        # An inverse image that is little more than its tree is named by the tree's name.
        stands_out = shapely.area(inverse) > 1.3 * shapely.intersection(inverse, held).area
        if place == 0 or (stands_out and links):
            name = leaf_name(tree.symbols[place], links)
            panel.name_area(name, inverse, regions, weight="bold", color=darker(color))
    return panel
