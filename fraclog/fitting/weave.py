"""A start for facts that read as a table: a row of discs, crossed lengthwise by needles.

If the left map squeezes x and the right map squeezes y, then T_R T_L⁻¹ draws a left child's disc
out into a long, thin needle. The facts' last leaves are beads in a row. Each predicate has a band
along the row, and each left sibling of a last leaf has a needle there, through its own beads.
Needles and beads cross, which fat discs cannot, so the facts' graph need not be planar. The price
is two discs for a symbol that is both a left and a right child.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from fraclog.fitting.layout import ABSENT, Layout, depth_of, shapes_of
from fraclog.fitting.starts import misfits, with_biases
from fraclog.fitting.strain import SHORE
from fraclog.support.arrays import Floats, Ints

DRAWS = 200
LONG_ENOUGH = 0.5
GAINS = np.array([[[0.8, 6.0]], [[6.0, 0.8]]])
COLUMNS, ROWS = np.linspace(0.04, 0.96, 24), np.linspace(0.1, 0.9, 9)
"""The grid on which a place for the row is sought."""


class Row(NamedTuple):
    left: float
    height: float
    length: float


def woven(facts: Ints, rng: Generator) -> Layout | None:
    """None if no decoder that was tried has a row that every shape reaches."""
    layout, (x, y, length) = _loom(shapes_of(facts)[0], rng)
    if not length:
        return None
    layout = _with_roles(layout, facts)
    last = _last_leaves(facts)
    beads = layout.trees[np.arange(len(facts)), last]
    pitch = length / len(np.unique(beads))
    radius = 0.45 * pitch
    places = (x, y) + _crossings(layout, last, rng) * (pitch, radius)
    roots = np.empty_like(places)
    for node in np.unique(last):
        roots[last == node] = layout.roots_for(node, places[last == node])
    layout = layout._replace(roots=roots)
    discs = _covering(layout, radius / 10)
    discs[beads, 2] = radius
    return layout._replace(discs=discs)


def _loom(shapes: Ints, rng: Generator) -> tuple[Layout, Row]:
    """Draw squeezing decoders until one has a row, then vary its biases to lengthen the row."""
    best = Layout.empty(np.empty(0), depth_of(shapes)), Row(0, 0, 0)
    for _ in range(DRAWS):
        if best[1].length:
            weights = best[0].weights + rng.normal(0, 0.25, (2, 2, 3)) * (0, 0, 1)
        else:
            gains = GAINS * rng.choice([-1, 1], GAINS.shape) * rng.uniform(0.7, 1.3, GAINS.shape)
            weights = with_biases(gains * np.eye(2), rng)
        layout = best[0]._replace(weights=weights)
        if (row := _longest_row(layout, shapes)).length > best[1].length:
            best = layout, row
        if row.length > LONG_ENOUGH:
            break
    return best


def _longest_row(layout: Layout, shapes: Ints) -> Row:
    """The longest level run of places for every shape's last leaf."""
    places = np.dstack(np.meshgrid(COLUMNS, ROWS)).reshape(-1, 2)
    fits = np.ones(len(places), dtype=bool)
    for shape, node in zip(shapes, _last_leaves(shapes), strict=True):
        roots = layout.roots_for(node, places)
        fits &= (np.abs(roots - 0.5) < 0.5 - SHORE).all(axis=1)
        if not fits.any():
            break
        fits[fits] = misfits(layout, shape[None], roots[fits])[0] == 0
    grid = fits.reshape(len(ROWS), -1)
    counts = grid.cumsum(axis=1)
    runs = counts - np.maximum.accumulate(counts * ~grid, axis=1)
    length = max(runs.max() - 1, 0) * (COLUMNS[1] - COLUMNS[0])
    x, y = places[runs.argmax()]
    return Row(x - length, y, length)


def _with_roles(layout: Layout, facts: Ints) -> Layout:
    """Trees with one disc for each symbol as a left child and another for it as a right child."""
    roles = 2 * facts + np.arange(facts.shape[1]) % 2
    used = np.unique(roles[facts >= 0])
    trees = np.where(facts < 0, facts, np.searchsorted(used, roles))
    return layout._replace(labels=used // 2, trees=trees)


def _last_leaves(trees: Ints) -> Ints:
    spine = (2 << np.arange(1, depth_of(trees) + 1)) - 1
    return np.asarray(spine[(trees[:, spine] != ABSENT).sum(axis=1) - 1])


def _crossings(layout: Layout, last: Ints, rng: Generator) -> Floats:
    """For each fact, its bead's place in the row, and a height within the bead from -1 to 1."""
    trees, each = layout.trees, np.arange(len(last))
    beads, needles = trees[each, last], trees[each, last - 1]
    facts, nodes = np.nonzero(trees >= 0)
    # A band runs the whole way, so heads order the beads only where nothing else can.
    ties = (nodes > 2) | (last == 3).all()
    rank = _in_line(trees[facts, nodes][ties], beads[facts][ties], len(layout.labels), rng)
    bands = _in_line(trees[:, 2], beads, len(layout.labels), rng)[trees[:, 2]]
    heads, band = np.unique(bands, return_inverse=True)
    lane = rng.uniform(-0.3, 0.3, len(layout.labels))[needles] * (last > 3)
    column = np.unique(rank[beads], return_inverse=True)[1] + 0.5
    return np.column_stack([column, 0.9 * ((2 * band + 1 + lane) / len(heads) - 1)])


def _in_line(these: Ints, those: Ints, count: int, rng: Generator) -> Ints:
    """A rank for each vertex of a graph that keeps its edges short, with ties broken at random."""
    names = rng.permutation(count)
    graph = coo_array((np.ones(len(these)), (names[these], names[those])), shape=(count, count))
    return np.argsort(reverse_cuthill_mckee(graph.tocsr()))[names]


def _covering(layout: Layout, least: float) -> Floats:
    """Discs that just cover their leaves."""
    centers, radii = layout.leaf_means(), np.full(len(layout.labels), least)
    for node, facts, discs in layout.leaves():
        offsets = layout.places(node, layout.roots[facts]) - centers[discs]
        np.maximum.at(radii, discs, 1.1 * np.hypot(*offsets.T))
    return np.column_stack([centers, radii])
