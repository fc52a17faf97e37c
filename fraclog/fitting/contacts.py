"""A start for unary facts whose graph is planar: inverse images touch as Koebe's circles do."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from fraclog.fitting.layout import Layout, depth_of, shapes_of
from fraclog.fitting.starts import misfits, with_biases
from fraclog.support.arrays import Floats, Ints

SAMPLES = 600
DRAWS = 24
STRETCH = 0.15
"""The most, as a logarithm, by which a map may stretch one axis more than the other."""


def in_contact(facts: Ints, circles: Floats, others: Ints, rng: Generator) -> Layout:
    """Facts (X X) laid out from a circle for each symbol, on a decoder that suits `others` too."""
    shapes, _ = shapes_of(others)
    layouts = [_conformal(depth_of(facts), rng) for _ in range(DRAWS)]
    arenas = np.array([_arena(layout, np.vstack([facts[0], shapes]), rng) for layout in layouts])
    best = arenas[:, 2].argmax()
    layout, scale = layouts[best], max(arenas[best, 2], 0.01)
    centers, radii = arenas[best, :2] + scale * circles[:, :2], scale * circles[:, 2]
    discs = np.empty_like(circles)
    for node in (2, 3):
        mine = np.unique(facts[:, node])
        places = layout.places(node, centers[mine])
        gain = layout.weights[0, 0, 0] * np.sqrt((places * (1 - places)).prod(axis=1))
        discs[mine] = np.column_stack([places, 1.05 * gain * radii[mine]])
    head, argument = facts[:, 2], facts[:, 3]
    share = radii[head] / (radii[head] + radii[argument])
    roots = centers[head] + share[:, None] * (centers[argument] - centers[head])
    return Layout(layout.weights, discs, np.arange(len(discs)), facts, roots)


def _conformal(depth: int, rng: Generator) -> Layout:
    """Two maps that scale without stretching, so that circles pull back to near circles."""
    gain = rng.uniform(0.8, 2) if depth == 1 else rng.uniform(2, 4)
    return Layout.empty(with_biases(np.array([gain * np.eye(2)] * 2), rng), depth)


def _arena(layout: Layout, shapes: Ints, rng: Generator) -> Floats:
    """A large circle of roots of the first shape, on which both maps are nearly conformal.

    Its two images must not meet, or heads and arguments would land on each other. It has no size
    if the decoder lacks one of the other shapes.
    """
    roots = rng.random((SAMPLES, 2))
    left, right = layout.places(2, roots), layout.places(3, roots)
    slopes = np.log([left * (1 - left), right * (1 - right)])
    fits = misfits(layout, shapes, roots) == 0
    good = fits[0] & (np.ptp(slopes, axis=2).max(axis=0) < STRETCH)
    apart = np.hypot(*(left - right).T) / (layout.weights[0, 0, 0] / 2)
    edge = 0.5 - np.abs(roots - 0.5).max(axis=1)
    clear = cdist(roots, roots[~good]).min(axis=1, initial=1)
    room = np.min([apart, edge, clear], axis=0) * fits.any(axis=1).all()
    return np.array([*roots[room.argmax()], 0.8 * room.max()])
