"""Random decoders, and first layouts with one disc for each symbol."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from fraclog.arrays import Floats, Ints
from fraclog.fitting.layout import ABSENT, Layout, depth_of, path_to
from fraclog.fitting.outline import immersions, trace
from fraclog.fitting.strain import SHORE
from fraclog.geometry.decoder import SIDES

SAMPLES = 200
DRAWS = 12
GAINS = 1.5, 4.5
STRETCH = 0.15


def random_weights(rng: Generator) -> Floats:
    """Two maps of moderate gain, each turned at random, that keep the centre near the centre."""
    turns = np.linalg.qr(rng.normal(size=(2, 2, 2, 2)))[0] * rng.choice([-1, 1], (2, 2, 1, 2))
    matrices = turns[0] * rng.uniform(*GAINS, (2, 1, 2)) @ turns[1]
    biases = rng.normal(0, 0.7, (2, 2)) - matrices.sum(axis=2) / 2
    return np.dstack([matrices, biases])


def misfit(layout: Layout, fact: Ints, roots: Floats) -> Floats:
    """For each root, how far its nodes lie on the wrong side of the attractor's edge, in all."""
    pieces, decoder = trace(layout.weights, layout.depth, 16), layout.decoder
    total = np.zeros(len(roots))
    for node in np.flatnonzero(fact != ABSENT)[1:]:
        x, y = decoder.forward(path_to(node), *roots.T.copy())
        if fact[node] >= 0:
            total += np.maximum(0.005 - immersions(pieces, x, y, -1.0), 0)
        else:
            total += np.maximum(0.005 + immersions(pieces, x, y, -0.005), 0)
    return total / SHORE


def shapes_of(facts: Ints) -> tuple[Ints, Ints]:
    """The distinct shapes, as trees whose every leaf is 0, and each fact's shape."""
    return np.unique(np.minimum(facts, 0), axis=0, return_inverse=True)


def roomy_start(facts: Ints, rng: Generator) -> tuple[Layout, Floats]:
    """The best of a few random decoders for the facts' shapes, and a root near each fact's."""
    shapes, shape_of = shapes_of(facts)
    roots = rng.uniform(SHORE, 1 - SHORE, (SAMPLES, 2))
    layouts = [Layout.empty(random_weights(rng), depth_of(facts)) for _ in range(DRAWS)]
    misfits = np.array([[misfit(layout, shape, roots) for shape in shapes] for layout in layouts])
    best = np.log(np.exp(-3 * misfits).mean(axis=2) + 1e-9).sum(axis=1).argmax()
    return layouts[best], roots[misfits[best].argmin(axis=1)][shape_of]


def clustered(facts: Ints, rng: Generator) -> Layout:
    """Facts of a shape start close together, and each disc at the mean of its leaves."""
    layout, roots = roomy_start(facts, rng)
    roots = roots + rng.normal(0, 0.04, roots.shape)
    uses = np.bincount(facts[facts >= 0])
    centers = np.zeros((len(uses), 2))
    for node in np.flatnonzero((facts >= 0).any(axis=0)):
        there = facts[:, node] >= 0
        places = layout.decoder.forward(path_to(node), *roots[there].T)
        np.add.at(centers, facts[there, node], np.column_stack(places))
    discs = np.column_stack([centers / uses[:, None], np.full(len(uses), 0.015)])
    return Layout(layout.weights, discs, np.arange(len(uses)), facts, roots)


def conformal_weights(depth: int, rng: Generator) -> Floats:
    """Two maps that scale without stretching, so that circles pull back to near circles."""
    gain = rng.uniform(0.8, 2) if depth == 1 else rng.uniform(2, 4)
    biases = rng.normal(0, 0.7, (2, 2)) - gain / 2
    return np.dstack([[gain * np.eye(2)] * 2, biases])


def from_circles(facts: Ints, circles: Floats, rng: Generator) -> Layout:
    """Facts (X X) whose symbols' inverse images are, to first order, the touching circles."""
    layouts = [
        Layout.empty(conformal_weights(depth_of(facts), rng), depth_of(facts)) for _ in range(DRAWS)
    ]
    arenas = [_arena(layout, facts[0], rng) for layout in layouts]
    best = np.argmax([arena[2] for arena in arenas])
    layout, arena = layouts[best], arenas[best]
    x, y, r = (circles * arena[2] + [*arena[:2], 0]).T
    discs = np.empty_like(circles)
    for side, path in enumerate(SIDES):
        mine = np.unique(facts[:, 2 + side])
        u, v = layout.decoder.forward(path, x[mine], y[mine])
        gain = layout.weights[side, 0, 0] * np.sqrt(u * (1 - u) * v * (1 - v))
        discs[mine] = np.column_stack([u, v, 1.05 * gain * r[mine]])
    head, argument = facts[:, 2], facts[:, 3]
    share = r[head] / (r[head] + r[argument])
    roots = np.column_stack([z[head] + share * (z[argument] - z[head]) for z in (x, y)])
    return Layout(layout.weights, discs, np.arange(len(discs)), facts, roots)


def _arena(layout: Layout, fact: Ints, rng: Generator) -> Floats:
    """A large circle of roots of the fact's shape, on which the two maps distort alike.

    Its two images must not meet, or heads and arguments would land on each other.
    """
    roots = rng.random((3 * SAMPLES, 2))
    left, right = (np.array(layout.decoder.forward(side, *roots.T)) for side in SIDES)
    slopes = left * (1 - left), right * (1 - right)
    stretch = np.max([np.abs(np.log(x / y)) for x, y in slopes], axis=0)
    good = (misfit(layout, fact, roots) == 0) & (stretch < STRETCH)
    apart = np.hypot(*(left - right)) / (layout.weights[0, 0, 0] / 2)
    room = np.minimum(apart, 0.5 - np.abs(roots - 0.5).max(axis=1))
    if not good.all():
        room = np.minimum(room, cdist(roots, roots[~good]).min(axis=1))
    return np.array([*roots[room.argmax()], 0.8 * room.max()])
