"""Random decoders, and how well a decoder suits the shapes of some trees."""

import numpy as np
from numpy.random import Generator

from fraclog.fitting.draft import ABSENT, INNER, Draft
from fraclog.fitting.learn.solver.outline import signed_distances, trace_outline
from fraclog.fitting.learn.solver.violation import EDGE_UNIT
from fraclog.support.arrays import Floats, Ints

GAINS = 1.2, 4.8
"""The range of a random map's singular values. The sigmoid's own slope is at most 1/4."""

CLEARANCE = 0.005
"""How far on the right side of the attractor's edge a node must be for its shape to fit."""


def with_biases(matrices: Floats, rng: Generator) -> Floats:
    """Weights whose maps take the middle of the square to somewhere near it.

    Args:
        matrices: The two maps' 2 × 2 matrices.
        rng: Draws how far off the middle each image lies.
    """
    centring = -matrices.sum(axis=2) / 2
    return np.dstack([matrices, rng.normal(0, 0.7, (2, 2)) + centring])


def random_weights(rng: Generator) -> Floats:
    """Two maps of moderate gain, each turned or reflected at random.

    Args:
        rng: Draws each matrix as the three factors of its singular value decomposition.
    """
    orthogonal, _ = np.linalg.qr(rng.normal(size=(2, 2, 2, 2)))
    after, before = orthogonal * rng.choice([-1, 1], (2, 2, 1, 2))
    gains = rng.uniform(*GAINS, (2, 1, 2))
    return with_biases((after * gains) @ before, rng)


def shape_errors(draft: Draft, trees: Ints, roots: Floats) -> Floats:
    """For each tree and root, how far the nodes lie on the wrong side of the attractor's edge.

    It is 0 where the root decodes to a tree of that shape, whatever its leaves.

    Args:
        draft: Gives the decoder and the depth.
        trees: Trees in heap order.
        roots: Points, one to a row.
    """
    pieces = trace_outline(draft.weights, draft.depth, 16)
    total = np.zeros((len(trees), len(roots)))
    for node in np.flatnonzero((trees != ABSENT).any(axis=0))[1:]:
        inside = signed_distances(pieces, draft.places(node, roots), -1.0)
        has_node = trees[:, node] != ABSENT
        # An inner node must be off the attractor, and a leaf on it.
        wrong_by = np.where(trees[has_node, node, None] == INNER, inside, -inside)
        total[has_node] += np.maximum(CLEARANCE + wrong_by, 0)
    return total / EDGE_UNIT
