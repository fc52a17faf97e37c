"""Whether a point is a witness of a labelled tree: whether it decodes to that tree."""

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.index.discs import SMALLEST_RADIUS, Discs
from fraclog.geometry.shapes import Shape, inner_nodes
from fraclog.support.arrays import Bools, Floats, Ints

CLEARANCE = SMALLEST_RADIUS / 10
"""How far inside its discs a witness must land for every way of rounding to agree."""


def decodes_to(
    attractor: Attractor, discs: Discs, shape: Shape, leaves: Ints, points: Floats, sure: Bools
) -> Bools:
    """Whether each point decodes to its tree.

    Args:
        attractor: The terminal test.
        discs: The labels.
        shape: The shape of all the trees.
        leaves: The trees' discs, of shape (leaves, n).
        points: A root for each tree, of shape (2, n).
        sure: Which points are known to have the shape, so that it need not be tested.
    """
    forward = attractor.decoder.forward
    held = np.ones(len(sure), dtype=bool)
    for path, disc in zip(shape, leaves, strict=True):
        held &= discs.contain(disc, *forward(path, *points), slack=CLEARANCE)
    # A leaf in a disc is on the attractor. What remains is that no inner node is.
    rows = np.flatnonzero(held & ~sure)
    if len(rows):
        for path in inner_nodes(shape):
            held[rows] &= ~attractor.contains(*forward(path, *points[:, rows]))
    return held
