"""The definitions of the planes, compiled.

The encoder is linear, so the centre of a body's code is a sum over its leaves: each leaf's centre,
multiplied by the product of the maps along its path, which we call the path's *turn*. Giving the
head the turn −I makes the sum over all a fact's leaves the vector from head to body. With the sum
of all the radii, that is the fact's *residual* disc, and the fact's gap is the residual's distance
from the origin.

Take one leaf out, and what is left is a *hole*: the disc that a symbol must touch to close the gap.
Turns are orthogonal, so the gap of the fact with any symbol in that place is the gap between the
symbol's disc and the hole. A goal with a variable thus costs one subtraction for each candidate.

An array of discs has the shape (n, 3, planes), for x, y and radius. It is float32 with the planes
innermost, so that the processor works on many planes at once.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fraclog.planes.facts import HEAD
from fraclog.support.arrays import Floats, Ints
from fraclog.support.jit import fast_kernel, inlined

Singles: TypeAlias = NDArray[np.float32]

X, Y, RADIUS = range(3)
ZERO = np.float32(0)  # a plain 0.0 would turn a kernel's sums into float64


class FactLeaves(NamedTuple):
    """Leaves of some facts. Each array is int64, with an entry for each leaf.

    Attributes:
        facts: Which fact the leaf is in.
        symbols: The number of its symbol.
        paths: The place of its path's turn in an array of turns.
    """

    facts: Ints
    symbols: Ints
    paths: Ints

    def take(self, chosen: Ints) -> "FactLeaves":
        """The leaves at the `chosen` places."""
        return FactLeaves(self.facts[chosen], self.symbols[chosen], self.paths[chosen])


def turns_along(maps: Floats, paths: Sequence[str]) -> Singles:
    """Each path's turn, as an array of shape (paths, 2, 2, planes).

    Args:
        maps: Each plane's M_L and M_R.
        paths: Strings of L and R, or HEAD.
    """
    turns = np.empty((len(paths), 2, 2, len(maps)), np.float32)
    unturned = np.tile(np.eye(2), (len(maps), 1, 1))
    for place, path in enumerate(paths):
        product = -unturned if path == HEAD else unturned
        for side in "" if path == HEAD else path:
            product = product @ maps[:, "LR".index(side)]
        turns[place] = product.transpose(1, 2, 0)
    return turns


@inlined
def turned(turn: Singles, disc: Singles, k: int) -> tuple[np.float32, np.float32]:
    """The centre of `disc` in plane `k`, multiplied by `turn`."""
    x, y = disc[X, k], disc[Y, k]
    return turn[0, 0, k] * x + turn[0, 1, k] * y, turn[1, 0, k] * x + turn[1, 1, k] * y


@inlined
def turned_back(turn: Singles, disc: Singles, k: int) -> tuple[np.float32, np.float32]:
    """The centre of `disc` in plane `k`, multiplied by the inverse of `turn`, its transpose."""
    x, y = disc[X, k], disc[Y, k]
    return turn[0, 0, k] * x + turn[1, 0, k] * y, turn[0, 1, k] * x + turn[1, 1, k] * y


@fast_kernel
def residuals_of(leaves: FactLeaves, count: int, discs: Singles, turns: Singles) -> Singles:
    """Each fact's residual disc.

    Args:
        leaves: Every leaf of the facts.
        count: How many facts there are.
        discs: Each symbol's disc.
        turns: The turns of the leaves' paths.
    """
    residuals = np.zeros((count, 3, discs.shape[2]), np.float32)
    for i in range(len(leaves.facts)):
        residual, disc = residuals[leaves.facts[i]], discs[leaves.symbols[i]]
        turn = turns[leaves.paths[i]]
        for k in range(discs.shape[2]):
            x, y = turned(turn, disc, k)
            residual[X, k] += x
            residual[Y, k] += y
            residual[RADIUS, k] += disc[RADIUS, k]
    return residuals


@fast_kernel
def holes_of(leaves: FactLeaves, residuals: Singles, discs: Singles, turns: Singles) -> Singles:
    """The hole that each of some leaves would leave in its fact.

    Args:
        leaves: The leaves to take out, one at a time.
        residuals: Each fact's residual.
        discs: Each symbol's disc.
        turns: The turns of the leaves' paths.
    """
    holes = np.empty((len(leaves.facts), 3, discs.shape[2]), np.float32)
    for i in range(len(holes)):
        residual, disc = residuals[leaves.facts[i]], discs[leaves.symbols[i]]
        hole, turn = holes[i], turns[leaves.paths[i]]
        for k in range(discs.shape[2]):
            x, y = turned_back(turn, residual, k)
            hole[X, k] = disc[X, k] - x
            hole[Y, k] = disc[Y, k] - y
            hole[RADIUS, k] = residual[RADIUS, k] - disc[RADIUS, k]
    return holes


@inlined
def _gap_in_plane(holes: Singles, i: int, discs: Singles, j: int, k: int) -> np.float32:
    x, y = holes[i, X, k] - discs[j, X, k], holes[i, Y, k] - discs[j, Y, k]
    gap: np.float32 = np.sqrt(x * x + y * y) - holes[i, RADIUS, k] - discs[j, RADIUS, k]
    return max(gap, ZERO)


@fast_kernel
def paired_gaps(holes: Singles, symbols: Ints, discs: Singles) -> Singles:
    """The gap between each hole and one symbol of its own.

    Args:
        holes: The holes.
        symbols: A symbol's number for each hole.
        discs: Each symbol's disc.
    """
    gaps = np.empty(len(holes), np.float32)
    for i in range(len(holes)):
        total, symbol = ZERO, symbols[i]
        for k in range(discs.shape[2]):
            total += _gap_in_plane(holes, i, discs, symbol, k)
        gaps[i] = total
    return gaps


@fast_kernel
def gap_table(holes: Singles, candidates: Ints, discs: Singles) -> Singles:
    """The gap between every hole (a row) and every candidate (a column).

    Nearly all the time of training and of searching is spent here.

    Args:
        holes: The holes.
        candidates: Symbols' numbers.
        discs: Each symbol's disc.
    """
    gaps = np.empty((len(holes), len(candidates)), np.float32)
    last = len(holes) - 1
    # A stretch of candidates stays in the cache while all the holes pass over it.
    for start in range(0, len(candidates), 256):
        # Four holes share each load of a candidate. Past the end, the last hole is repeated.
        for a in range(0, len(holes), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            for column in range(start, min(start + 256, len(candidates))):
                symbol = candidates[column]
                gap_a = gap_b = gap_c = gap_d = ZERO
                for k in range(discs.shape[2]):
                    gap_a += _gap_in_plane(holes, a, discs, symbol, k)
                    gap_b += _gap_in_plane(holes, b, discs, symbol, k)
                    gap_c += _gap_in_plane(holes, c, discs, symbol, k)
                    gap_d += _gap_in_plane(holes, d, discs, symbol, k)
                gaps[a, column], gaps[b, column] = gap_a, gap_b
                gaps[c, column], gaps[d, column] = gap_c, gap_d
    return gaps
