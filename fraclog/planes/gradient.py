"""The loss that the planes are trained on, and its slope with respect to every disc.

Each leaf of each fact is taken out in turn, and its symbol must fill the hole better than other
symbols of its kind do. The leaf's loss is the cross-entropy of a softmax over minus the gaps.
"""

from typing import NamedTuple

import numpy as np

from fraclog.planes.gaps import (
    RADIUS,
    ZERO,
    FactLeaves,
    Singles,
    X,
    Y,
    gap_table,
    holes_of,
    paired_gaps,
    residuals_of,
    turned,
    turned_back,
)
from fraclog.support.arrays import Ints
from fraclog.support.jit import fast_kernel

NEVER = np.float32(1e4)
"""A gap so wide that its candidate gets no share of a softmax."""


class Contrast(NamedTuple):
    """Leaves of one kind, and the symbols against which they must win their places.

    Attributes:
        leaves: The leaves.
        twins: For each leaf, the other constant of its fact that would make it a fact like
            sibling(ann, ann), if its predicate has none such; or else its own symbol.
        twin_margin: By how much a twin must lose. With None, twins are no candidates at all.
        candidates: The numbers, in increasing order, of the symbols that all the leaves meet.
        log_chances: The logarithm of each candidate's chance of having been drawn. Adding it to the
            gap makes the sum over the sample estimate the sum over all symbols of the kind.
        weight: What these leaves' losses are multiplied by.
    """

    leaves: FactLeaves
    twins: Ints
    twin_margin: float | None
    candidates: Ints
    log_chances: Singles
    weight: float


def add_gradient(
    slopes: Singles,
    leaves: FactLeaves,
    contrasts: list[Contrast],
    discs: Singles,
    turns: Singles,
    rng: np.random.Generator,
    *,
    jitter: float,
    least_share: float,
) -> None:
    """Add the slope of a batch's loss to an array.

    Args:
        slopes: The array, shaped like `discs`.
        leaves: Every leaf of the batch, whose facts are numbered in order from 0.
        contrasts: The terms of the loss.
        discs: Each symbol's disc.
        turns: The turns of the leaves' paths.
        rng: The source of randomness.
        jitter: Each fact's residual is moved at random by up to this much along each axis.
        least_share: Smaller shares of a softmax are sampled, without bias. 0 gives the exact slope.
    """
    residuals = residuals_of(leaves, leaves.facts[-1] + 1, discs, turns)
    if jitter:
        centres = residuals[:, :RADIUS]
        centres += 2 * jitter * (rng.random(centres.shape, np.float32) - 0.5)
    residual_slopes = np.zeros_like(residuals)
    for contrast in contrasts:
        holes = holes_of(contrast.leaves, residuals, discs, turns)
        hole_slopes = np.zeros_like(holes)
        least, phase = np.float32(least_share * contrast.weight), rng.random()
        for symbols, gap_slopes in _gap_slopes(contrast, holes, discs):
            _through_gaps(gap_slopes, symbols, holes, discs, hole_slopes, slopes, least, phase)
        _through_holes(hole_slopes, contrast.leaves, turns, residual_slopes, slopes)
    _through_residuals(residual_slopes, leaves, turns, slopes)


def _gap_slopes(contrast: Contrast, holes: Singles, discs: Singles) -> list[tuple[Ints, Singles]]:
    """The loss's slope in each gap: first each leaf's own and its twin's, then the candidates'.

    Each comes with its symbols' numbers: a row for each hole, or one row that all share.
    """
    own, twins, candidates = contrast.leaves.symbols, contrast.twins, contrast.candidates
    own_gaps = paired_gaps(holes, own, discs)
    twin_gaps = np.full_like(own_gaps, NEVER)
    if contrast.twin_margin is not None:
        handicapped = paired_gaps(holes, twins, discs) - np.float32(contrast.twin_margin)
        twin_gaps = np.where(twins == own, NEVER, handicapped)
    private = np.column_stack([own_gaps, twin_gaps])
    shared = gap_table(holes, candidates, discs)
    shared += contrast.log_chances
    for symbols in own, twins:  # these count among the private gaps, or not at all
        columns = np.minimum(candidates.searchsorted(symbols), len(candidates) - 1)
        drawn = np.flatnonzero(candidates[columns] == symbols)
        shared[drawn, columns[drawn]] = NEVER

    smallest = np.minimum(private.min(axis=1), shared.min(axis=1))[:, None]
    for gaps in private, shared:
        np.subtract(smallest, gaps, out=gaps)
        np.maximum(gaps, -30, out=gaps)  # below this lie denormal numbers, which are very slow
        np.exp(gaps, out=gaps)
    scale = -contrast.weight / (private.sum(axis=1) + shared.sum(axis=1))[:, None]
    private *= scale
    shared *= scale
    private[:, 0] += contrast.weight
    return [(np.column_stack([own, twins]), private), (candidates[None], shared)]


@fast_kernel
def _through_gaps(
    gap_slopes: Singles,
    symbols: Ints,
    holes: Singles,
    discs: Singles,
    hole_slopes: Singles,
    slopes: Singles,
    least: np.float32,
    phase: float,
) -> None:
    """Pass slopes back from gaps to the holes and the discs that they lie between."""
    # Most slopes are tiny, and each costs as much as a large one. So they are saved up, and the
    # one that brings the savings to `least` is passed back at that size: systematic sampling.
    savings = np.float32(phase) * least
    for i in range(len(holes)):
        row = i if len(symbols) > 1 else 0
        for column in range(gap_slopes.shape[1]):
            slope = gap_slopes[i, column]
            if abs(slope) < least:
                savings += abs(slope)
                if savings < least:
                    continue
                savings -= least
                slope = least if slope > 0 else -least
            j = symbols[row, column]
            for k in range(discs.shape[2]):
                x, y = holes[i, X, k] - discs[j, X, k], holes[i, Y, k] - discs[j, Y, k]
                distance = np.sqrt(x * x + y * y + np.float32(1e-12))  # never 0, to divide by
                apart = distance > holes[i, RADIUS, k] + discs[j, RADIUS, k]
                push = slope if apart else ZERO  # where discs touch, the gap stays 0
                along = push / distance
                hole_slopes[i, X, k] += along * x
                hole_slopes[i, Y, k] += along * y
                hole_slopes[i, RADIUS, k] -= push
                slopes[j, X, k] -= along * x
                slopes[j, Y, k] -= along * y
                slopes[j, RADIUS, k] -= push


@fast_kernel
def _through_holes(
    hole_slopes: Singles,
    leaves: FactLeaves,
    turns: Singles,
    residual_slopes: Singles,
    slopes: Singles,
) -> None:
    """The reverse of `holes_of`."""
    for i in range(len(hole_slopes)):
        residual, disc = residual_slopes[leaves.facts[i]], slopes[leaves.symbols[i]]
        hole, turn = hole_slopes[i], turns[leaves.paths[i]]
        for k in range(slopes.shape[2]):
            x, y = turned(turn, hole, k)
            residual[X, k] -= x
            residual[Y, k] -= y
            residual[RADIUS, k] += hole[RADIUS, k]
        for k in range(slopes.shape[2]):
            disc[X, k] += hole[X, k]
            disc[Y, k] += hole[Y, k]
            disc[RADIUS, k] -= hole[RADIUS, k]


@fast_kernel
def _through_residuals(
    residual_slopes: Singles, leaves: FactLeaves, turns: Singles, slopes: Singles
) -> None:
    """The reverse of `residuals_of`."""
    for i in range(len(leaves.facts)):
        residual, disc = residual_slopes[leaves.facts[i]], slopes[leaves.symbols[i]]
        turn = turns[leaves.paths[i]]
        for k in range(slopes.shape[2]):
            x, y = turned_back(turn, residual, k)
            disc[X, k] += x
            disc[Y, k] += y
            disc[RADIUS, k] += residual[RADIUS, k]
