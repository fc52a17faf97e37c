"""The margin: how far every fact's best point can move and still decode to that fact."""

import numpy as np
import shapely

from fraclog.geometry.boxes import Boxes
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.regions import tree_region
from fraclog.iraam.witnesses.held import HeldTree, held_trees
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.support.arrays import Floats, Ints

MEASURED = 256
"""Of more facts than this, only the tightest by a first-order estimate are measured."""


def margin(forest: WitnessTable, facts: Ints) -> float | None:
    """The least, over the facts, of the radius of the largest disc of points that decode to it."""
    if len(facts) > MEASURED:
        facts = facts[np.argpartition(_estimates(forest, facts), 32)[:32]]
    return min(map(tree_margin, held_trees(forest, facts)), default=None)


def best_point(tree: HeldTree) -> tuple[tuple[float, float], float]:
    """The point of a tree's region that is furthest from its edge, and how far that is."""
    area = tree_region(tree.attractor, tree.shape, tree.discs)
    if not shapely.area(area):  # thinner than the polygons resolve
        return tree.witness, 0.0
    radius = shapely.maximum_inscribed_circle(area)
    x, y = shapely.get_coordinates(radius)[0].tolist()
    return (x, y), float(radius.length)


def tree_margin(tree: HeldTree) -> float:
    return best_point(tree)[1]


def _estimates(forest: WitnessTable, trees: Ints) -> Floats:
    """How far each witness is from the edge of its nearest inverse image, to first order."""
    least = np.full(len(trees), np.inf)
    for form, rows, x, y in forest.by_form(trees):
        attractor, discs, offset, _ = form.layer
        roots = TaylorEnclosures.of_boxes(Boxes.around(np.array([x, y]), 1e-6))
        for place, path in enumerate(form.shape):
            image = roots.forward(attractor.decoder, path)
            label = discs[form.leaf(place, x, y)[0] - offset]
            (a, c), (b, d) = image.du, image.dv
            stretch = (np.hypot(a + d, c - b) + np.hypot(a - d, c + b)) / 2e-6
            slack = label.radii - np.hypot(*(image.center - label.centers))
            least[rows] = np.minimum(least[rows], slack / stretch)
    return least
