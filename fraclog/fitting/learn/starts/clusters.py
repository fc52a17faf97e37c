"""A start for facts of any shape: one disc for each symbol, where its leaves cluster."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from fraclog.fitting.draft import Draft, depth_of, shapes_of
from fraclog.fitting.learn.solver.violation import EDGE_UNIT
from fraclog.fitting.learn.starts.decoders import random_weights, shape_errors
from fraclog.support.arrays import Floats, Ints

CANDIDATE_ROOTS = 200
CANDIDATE_DECODERS = 16
STARTS_PER_DECODER = 4
"""Choosing a decoder costs more than trying a start, so each is used several times."""

RADIUS = 0.015


def cluster_starts(facts: Ints, rng: Generator) -> Iterator[Draft]:
    """Endless starts, in which facts that share symbols have their leaves close together.

    Args:
        facts: Trees of symbols.
        rng: Draws the decoders and the roots.
    """
    shapes, shape_of = shapes_of(facts)
    depth = depth_of(facts)
    while True:
        roots = rng.uniform(EDGE_UNIT, 1 - EDGE_UNIT, (CANDIDATE_ROOTS, 2))
        drafts = [Draft.empty(random_weights(rng), depth) for _ in range(CANDIDATE_DECODERS)]
        errors = np.array([shape_errors(draft, shapes, roots) for draft in drafts])
        # A soft count of the roots that have each shape. The product over shapes is what is
        # maximised, since a decoder that lacks one shape is useless.
        areas = np.exp(-3 * errors).mean(axis=2)
        best = np.log(areas + 1e-9).sum(axis=1).argmax()
        draft = drafts[best]._replace(labels=np.arange(facts.max() + 1), trees=facts)
        for _ in range(STARTS_PER_DECODER):
            costs = EDGE_UNIT * errors[best] + rng.uniform(0, 1e-3, errors[best].shape)
            chosen = _clustered_roots(draft, roots, costs[shape_of])
            # Facts that chose one root must part, or the solver has no direction to part them in.
            chosen = chosen + rng.normal(0, 0.04, chosen.shape)
            centers = draft._replace(roots=chosen).leaf_means()
            discs = np.column_stack([centers, np.full(len(centers), RADIUS)])
            yield draft._replace(discs=discs, roots=chosen)


def _clustered_roots(draft: Draft, roots: Floats, costs: Floats) -> Floats:
    """A root for each fact, chosen as in k-means: each draws its leaves to their symbols' means."""
    chosen = roots[costs.argmin(axis=1)]
    for _ in range(3):
        centers = draft._replace(roots=chosen).leaf_means()
        total = costs.copy()
        for node, facts, discs in draft.leaves():
            offsets = draft.places(node, roots) - centers[discs, None]
            total[facts] += (offsets**2).sum(axis=2)
        chosen = roots[total.argmin(axis=1)]
    return np.asarray(chosen)
