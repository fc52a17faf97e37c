"""The margin: how far every fact's best point can move and still decode to that fact."""

import numpy as np
import shapely

from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.regions import TooThinError, tree_region
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.support.arrays import Floats, Ints

MEASURED = 256
"""Of more facts than this, only the tightest by a first-order estimate are measured."""

TIGHTEST = 32
"""How many those are."""

_PROBE = 1e-6
"""Half the side of the box around a witness from which the decoder's Jacobian is read."""


def margin(table: WitnessTable, facts: Ints) -> float | None:
    """The least, over some facts, of the radius of the largest disc of points that decode to it.

    Args:
        table: The table that the facts are in.
        facts: Their trees' numbers. If there are none, there is no margin.
    """
    if len(facts) > MEASURED:
        estimates = _estimated_margins(table, facts)
        facts = facts[np.argpartition(estimates, TIGHTEST)[:TIGHTEST]]
    trees = map(table.decoded, facts.tolist())
    return min((best_point(tree)[1] for tree in trees), default=None)


def best_point(tree: DecodedTree) -> tuple[tuple[float, float], float]:
    """The point of the region of `tree` that is furthest from its edge, and how far that is."""
    try:
        area = tree_region(tree.attractor, tree.shape, tree.circles)
    except TooThinError:
        area = shapely.MultiPolygon()
    if not shapely.area(area):  # thinner than the polygons resolve
        return tree.witness, 0.0
    radius = shapely.maximum_inscribed_circle(area)
    x, y = shapely.get_coordinates(radius)[0].tolist()
    return (x, y), float(radius.length)


def _estimated_margins(table: WitnessTable, trees: Ints) -> Floats:
    """How far each witness is from the edge of its nearest inverse image, to first order."""
    least = np.full(len(trees), np.inf)
    for shape, rows, x, y in table.by_shape(trees):
        roots = TaylorEnclosures.of_boxes(Boxes.around(np.array([x, y]), _PROBE))
        for path in shape:
            image = roots.forward(table.attractor.decoder, path)
            label = table.discs[table.discs.locate(*image.center)]
            (a, c), (b, d) = image.du, image.dv
            # The Jacobian's larger singular value, in closed form.
            stretch = (np.hypot(a + d, c - b) + np.hypot(a - d, c + b)) / (2 * _PROBE)
            slack = label.radii - np.hypot(*(image.center - label.centers))
            least[rows] = np.minimum(least[rows], slack / stretch)
    return least
