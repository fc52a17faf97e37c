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

from fraclog.fitting.draft import ABSENT, HEAD, Draft, depth_of, shapes_of
from fraclog.fitting.learn.solver.violation import EDGE_UNIT
from fraclog.fitting.learn.starts.decoders import shape_errors, with_biases
from fraclog.support.arrays import Floats, Ints

CANDIDATE_DECODERS = 200
LONG_ENOUGH = 0.5
GAINS = np.array([[[0.8, 6.0]], [[6.0, 0.8]]])
"""The diagonals of the left and right matrices."""

GRID_X, GRID_Y = np.linspace(0.04, 0.96, 24), np.linspace(0.1, 0.9, 9)
"""The grid on which a place for the row is sought."""


class Segment(NamedTuple):
    """The level line along which the beads lie."""

    left: float
    height: float
    length: float


def needle_start(facts: Ints, rng: Generator) -> Draft | None:
    """A draft of beads and needles, or None if no decoder that was tried has room for the row.

    Args:
        facts: Trees of symbols, of depth 2 at most.
        rng: Draws the decoder, and breaks ties in the order of the beads.
    """
    draft, (x, y, length) = _decoder_with_row(shapes_of(facts)[0], rng)
    if not length:
        return None
    draft = _with_disc_per_side(draft, facts)
    last = _last_leaves(facts)
    beads = draft.trees[np.arange(len(facts)), last]
    spacing = length / len(np.unique(beads))
    radius = 0.45 * spacing  # beads all but touch
    places = (x, y) + _crossings(draft, last, rng) * (spacing, radius)
    roots = np.empty_like(places)
    for node in np.unique(last):
        roots[last == node] = draft.roots_for(node, places[last == node])
    draft = draft._replace(roots=roots)
    discs = _covering_discs(draft, radius / 10)
    discs[beads, 2] = radius
    return draft._replace(discs=discs)


def _decoder_with_row(shapes: Ints, rng: Generator) -> tuple[Draft, Segment]:
    """Draw squeezing decoders until one has a row, then vary its biases to lengthen the row."""
    best, best_row = Draft.empty(np.empty(0), depth_of(shapes)), Segment(0, 0, 0)
    for _ in range(CANDIDATE_DECODERS):
        if best_row.length:
            biases_only = (0, 0, 1)
            weights = best.weights + rng.normal(0, 0.25, (2, 2, 3)) * biases_only
        else:
            gains = GAINS * rng.choice([-1, 1], GAINS.shape) * rng.uniform(0.7, 1.3, GAINS.shape)
            weights = with_biases(gains * np.eye(2), rng)
        draft = best._replace(weights=weights)
        row = _longest_row(draft, shapes)
        if row.length > best_row.length:
            best, best_row = draft, row
        if row.length > LONG_ENOUGH:
            break
    return best, best_row


def _longest_row(draft: Draft, shapes: Ints) -> Segment:
    """The longest level run of places for every shape's last leaf."""
    places = np.dstack(np.meshgrid(GRID_X, GRID_Y)).reshape(-1, 2)
    fits = np.ones(len(places), dtype=bool)
    for shape, node in zip(shapes, _last_leaves(shapes), strict=True):
        roots = draft.roots_for(node, places)
        fits &= (np.abs(roots - 0.5) < 0.5 - EDGE_UNIT).all(axis=1)
        if not fits.any():
            break
        fits[fits] = shape_errors(draft, shape[None], roots[fits])[0] == 0
    grid = fits.reshape(len(GRID_Y), -1)
    # The length of the run that ends at each place: the count so far, less that at the last gap.
    counts = grid.cumsum(axis=1)
    runs = counts - np.maximum.accumulate(counts * ~grid, axis=1)
    length = max(runs.max() - 1, 0) * (GRID_X[1] - GRID_X[0])
    x, y = places[runs.argmax()]
    return Segment(x - length, y, length)


def _with_disc_per_side(draft: Draft, facts: Ints) -> Draft:
    """Trees with one disc for each symbol as a left child and another for it as a right child."""
    # Left children have even numbers, so a node's parity is its side.
    sided = 2 * facts + np.arange(facts.shape[1]) % 2
    used = np.unique(sided[facts >= 0])
    trees = np.where(facts < 0, facts, np.searchsorted(used, sided))
    return draft._replace(labels=used // 2, trees=trees)


def _last_leaves(trees: Ints) -> Ints:
    """The node that is each tree's rightmost leaf."""
    right_edge = (2 << np.arange(1, depth_of(trees) + 1)) - 1  # nodes 3, 7, 15, ...
    lengths = (trees[:, right_edge] != ABSENT).sum(axis=1)
    return np.asarray(right_edge[lengths - 1])


def _crossings(draft: Draft, last: Ints, rng: Generator) -> Floats:
    """For each fact, its bead's place in the row, and a height within the bead from -1 to 1."""
    trees, each = draft.trees, np.arange(len(last))
    beads, needles = trees[each, last], trees[each, last - 1]
    facts, nodes = np.nonzero(trees >= 0)
    # A band runs the whole way, so heads order the beads only where nothing else can.
    ties = (nodes > HEAD) | (last == HEAD + 1).all()
    rank = _linear_order(trees[facts, nodes][ties], beads[facts][ties], len(draft.labels), rng)
    bands = _linear_order(trees[:, HEAD], beads, len(draft.labels), rng)[trees[:, HEAD]]
    heads, band = np.unique(bands, return_inverse=True)
    # Needles in one band get different heights, so that they miss each other's beads.
    lane = rng.uniform(-0.3, 0.3, len(draft.labels))[needles] * (last > HEAD + 1)
    column = np.unique(rank[beads], return_inverse=True)[1] + 0.5
    height = (2 * band + 1 + lane) / len(heads) - 1
    return np.column_stack([column, 0.9 * height])


def _linear_order(these: Ints, those: Ints, count: int, rng: Generator) -> Ints:
    """A rank for each vertex of a graph that keeps its edges short, with ties broken at random."""
    names = rng.permutation(count)
    graph = coo_array((np.ones(len(these)), (names[these], names[those])), shape=(count, count))
    return np.argsort(reverse_cuthill_mckee(graph.tocsr()))[names]


def _covering_discs(draft: Draft, least: float) -> Floats:
    """Discs that just cover their leaves."""
    centers, radii = draft.leaf_means(), np.full(len(draft.labels), least)
    for node, facts, discs in draft.leaves():
        offsets = draft.places(node, draft.roots[facts]) - centers[discs]
        np.maximum.at(radii, discs, 1.1 * np.hypot(*offsets.T))
    return np.column_stack([centers, radii])
