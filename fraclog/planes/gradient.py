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
from fraclog.support.jit import fast_kernel, inlined

NEVER = 1e4
"""A gap so wide that its candidate gets no share of a softmax."""

NEGLIGIBLE = 16  # a gap wider than the narrowest by this much has a share that float32 would lose
HOLES_AT_ONCE = 32  # so few that they, their gaps and their slopes stay in the cache


class Contrast(NamedTuple):
    """Leaves of one kind, and the symbols against which they must win their places.

    Attributes:
        leaves: The leaves.
        twins: For each leaf, the other constant of its fact that would make it a fact like
            sibling(ann, ann), if its predicate has none such; or else its own symbol.
        twin_margin: By how much a twin must lose. With -NEVER, twins are no candidates at all.
        candidates: The numbers, in increasing order, of the symbols that all the leaves meet.
        log_chances: The logarithm of each candidate's chance of having been drawn. Adding it to the
            gap makes the sum over the sample estimate the sum over all symbols of the kind.
        weight: What these leaves' losses are multiplied by.
    """

    leaves: FactLeaves
    twins: Ints
    twin_margin: float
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
        _add_contrast(
            contrast, residuals, discs, turns, residual_slopes, slopes, least_share, rng.random()
        )
    _through_residuals(residual_slopes, leaves, turns, slopes)


@fast_kernel
def _add_contrast(
    contrast: Contrast,
    residuals: Singles,
    discs: Singles,
    turns: Singles,
    residual_slopes: Singles,
    slopes: Singles,
    least_share: float,
    phase: float,
) -> None:
    """Add the slopes of one contrast's loss to those of the residuals and of the discs."""
    facts, symbols, paths = contrast.leaves
    # A hole's rivals are the candidates, then its twin, and last its own symbol.
    rivals = np.append(contrast.candidates, np.zeros(2, np.int64))
    shares = np.empty(len(rivals), np.float32)
    savings = phase * least_share
    for start in range(0, len(facts), HOLES_AT_ONCE):
        stop = start + HOLES_AT_ONCE
        leaves = FactLeaves(facts[start:stop], symbols[start:stop], paths[start:stop])
        twins = contrast.twins[start:stop]
        holes = holes_of(leaves, residuals, discs, turns)
        table = gap_table(holes, contrast.candidates, discs)
        own_gaps, twin_gaps = (
            paired_gaps(holes, leaves.symbols, discs),
            paired_gaps(holes, twins, discs),
        )
        hole_slopes = np.zeros_like(holes)
        for i in range(len(holes)):
            own, twin = leaves.symbols[i], twins[i]
            rivals[-2], rivals[-1] = twin, own
            for j in range(len(contrast.candidates)):
                counted_apart = rivals[j] == own or rivals[j] == twin
                shares[j] = NEVER if counted_apart else table[i, j] + contrast.log_chances[j]
            shares[-2] = NEVER if twin == own else twin_gaps[i] - contrast.twin_margin
            shares[-1] = own_gaps[i]
            _softmin(shares)
            # The loss is −ln of the own symbol's share. Its slope in a gap is minus that gap's
            # share, and 1 more for the own symbol.
            _push(
                holes[i],
                discs[own],
                hole_slopes[i],
                slopes[own],
                contrast.weight * (1 - shares[-1]),
            )
            for j in range(len(rivals) - 1):
                share = shares[j]
                if share < least_share:
                    # Most shares are tiny, and each costs as much as a large one. So they are
                    # saved up, and the one that brings the savings to `least_share` spends them.
                    savings += share
                    if savings < least_share:
                        continue
                    savings -= least_share
                    share = least_share
                rival = rivals[j]
                _push(
                    holes[i], discs[rival], hole_slopes[i], slopes[rival], -contrast.weight * share
                )
        _through_holes(hole_slopes, leaves, turns, residual_slopes, slopes)


@inlined
def _softmin(gaps: Singles) -> None:
    """Turn gaps, in place, into the softmax of their negatives."""
    narrowest, total = gaps[0], ZERO
    for j in range(len(gaps)):
        narrowest = min(narrowest, gaps[j])
    for j in range(len(gaps)):
        excess = gaps[j] - narrowest
        gaps[j] = np.exp(-excess) if excess < NEGLIGIBLE else ZERO
        total += gaps[j]
    for j in range(len(gaps)):
        gaps[j] /= total


@inlined
def _push(
    hole: Singles, disc: Singles, hole_slope: Singles, disc_slope: Singles, slope: float
) -> None:
    """Pass the slope in a gap back to the hole and the disc that it lies between."""
    single_slope = np.float32(slope)
    for k in range(hole.shape[1]):
        x, y = hole[X, k] - disc[X, k], hole[Y, k] - disc[Y, k]
        distance = np.sqrt(x * x + y * y + np.float32(1e-12))  # never 0, to divide by
        # Where the discs touch, the gap stays 0 however they move.
        push = single_slope if distance > hole[RADIUS, k] + disc[RADIUS, k] else ZERO
        along = push / distance
        hole_slope[X, k] += along * x
        hole_slope[Y, k] += along * y
        hole_slope[RADIUS, k] -= push
        disc_slope[X, k] -= along * x
        disc_slope[Y, k] -= along * y
        disc_slope[RADIUS, k] -= push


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
