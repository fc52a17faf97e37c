"""Random decoders, and first layouts for facts of any shape with one disc for each symbol."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from fraclog.fitting.layout import ABSENT, Layout, depth_of, shapes_of
from fraclog.fitting.outline import immersions, trace
from fraclog.fitting.strain import SHORE
from fraclog.support.arrays import Floats, Ints

SAMPLES = 200
DRAWS = 16
GAINS = 1.2, 4.8
REUSES = 4
"""Starts made on each decoder, since choosing one costs more than trying a start."""

CLEAR = 0.005
"""How far on the right side of the attractor's edge a node must be for its shape to fit."""


def with_biases(matrices: Floats, rng: Generator) -> Floats:
    """Weights whose maps take the middle of the square to somewhere near it."""
    return np.dstack([matrices, rng.normal(0, 0.7, (2, 2)) - matrices.sum(axis=2) / 2])


def random_weights(rng: Generator) -> Floats:
    """Two maps of moderate gain, each turned or reflected at random."""
    turns = np.linalg.qr(rng.normal(size=(2, 2, 2, 2)))[0] * rng.choice([-1, 1], (2, 2, 1, 2))
    return with_biases(turns[0] * rng.uniform(*GAINS, (2, 1, 2)) @ turns[1], rng)


def misfits(layout: Layout, trees: Ints, roots: Floats) -> Floats:
    """For each tree and root, how far the nodes lie on the wrong side of the attractor's edge."""
    pieces = trace(layout.weights, layout.depth, 16)
    total = np.zeros((len(trees), len(roots)))
    for node in np.flatnonzero((trees != ABSENT).any(axis=0))[1:]:
        depths = immersions(pieces, layout.places(node, roots), -1.0)
        there = trees[:, node] != ABSENT
        total[there] += np.maximum(
            CLEAR + np.where(trees[there, node, None] < 0, depths, -depths), 0
        )
    return total / SHORE


def clusters(facts: Ints, rng: Generator) -> Iterator[Layout]:
    """Endless starts, in which facts that share symbols have their leaves close together."""
    shapes, shape_of = shapes_of(facts)
    while True:
        roots = rng.uniform(SHORE, 1 - SHORE, (SAMPLES, 2))
        layouts = [Layout.empty(random_weights(rng), depth_of(facts)) for _ in range(DRAWS)]
        costs = np.array([misfits(layout, shapes, roots) for layout in layouts])
        roomiest = np.log(np.exp(-3 * costs).mean(axis=2) + 1e-9).sum(axis=1).argmax()
        layout = layouts[roomiest]._replace(labels=np.arange(facts.max() + 1), trees=facts)
        for _ in range(REUSES):
            cost = SHORE * costs[roomiest] + rng.uniform(0, 1e-3, (len(shapes), SAMPLES))
            chosen = _gathered(layout, roots, cost[shape_of]) + rng.normal(0, 0.04, (len(facts), 2))
            centers = layout._replace(roots=chosen).leaf_means()
            discs = np.column_stack([centers, np.full(len(centers), 0.015)])
            yield layout._replace(discs=discs, roots=chosen)


def _gathered(layout: Layout, roots: Floats, costs: Floats) -> Floats:
    """A root for each fact, chosen as in k-means: each draws its leaves to their symbols' means."""
    chosen = roots[costs.argmin(axis=1)]
    for _ in range(3):
        centers, total = layout._replace(roots=chosen).leaf_means(), costs.copy()
        for node, facts, discs in layout.leaves():
            total[facts] += ((layout.places(node, roots) - centers[discs, None]) ** 2).sum(axis=2)
        chosen = roots[total.argmin(axis=1)]
    return np.asarray(chosen)
