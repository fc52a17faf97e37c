"""Exactness as a list of inequalities, each linearised as one sparse row.

A row's value is at most 0 where its inequality holds. Columns number the unknowns: twelve weights,
then x, y and log radius for each disc, then x and y for each fact's root.

Each kernel writes the rows of one kind, and returns the new count of rows. Values are scaled so
that one slack suits them all.
"""

from math import inf, log, sqrt
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fraclog.fitting.draft import ABSENT, INNER
from fraclog.fitting.learn.solver.maps import add_weight_slopes, follow, matrix
from fraclog.fitting.learn.solver.outline import on_square, signed_distance
from fraclog.fitting.learn.solver.violation import EDGE_UNIT, Scene, length, violation
from fraclog.support.arrays import Floats, Ints
from fraclog.support.jit import inlined, kernel

WEIGHTS = 12
WIDTH = WEIGHTS + 3 * 8
"""The most slopes in a row: the weights', and those of eight discs."""

ROW = np.dtype(
    [("value", "f8"), ("size", "i8"), ("columns", "i4", WIDTH), ("slopes", "f8", WIDTH)], align=True
)
Inequalities: TypeAlias = NDArray[np.void]
Inequality: TypeAlias = Any
"""One record of the type ROW."""

ROW_CUTOFF = 0.6
"""An inequality that holds by more than this gets no row."""

LEAST_GAIN, MOST_GAIN = 0.4, 9.0
"""Bounds on singular values, which keep the maps invertible and their outlines smooth."""


@inlined
def _start_row(rows: Inequalities, count: int, value: float) -> Inequality:
    """Start a row. Past the end of `rows`, the last one is used again."""
    row = rows[min(count, len(rows) - 1)]
    row["value"], row["size"] = value, WEIGHTS
    for column in range(WEIGHTS):
        row["columns"][column], row["slopes"][column] = column, 0.0
    return row


@inlined
def _add_slopes(row: Inequality, column: int, slopes: tuple[float, ...]) -> None:
    """Give slopes to consecutive columns. A full row drops them, which only blunts a step."""
    if row["size"] + len(slopes) <= WIDTH:
        for offset, slope in enumerate(slopes):
            row["columns"][row["size"]], row["slopes"][row["size"]] = column + offset, slope
            row["size"] += 1


@kernel
def _add_distance_slopes(
    row: Inequality, weights: Floats, pieces: Floats, x: float, y: float, scale: float
) -> None:
    """Add `scale` times the slopes, in the weights, of the signed distance at a fixed point."""
    _, nx, ny, piece, turn = signed_distance(pieces, x, y, -inf)
    x, y = on_square(turn)
    node = len(pieces) + piece
    a, b, c, d = follow(weights, node, x, y)[2:]
    # The nearest edge point moves with the weights. As it moves inwards, the distance falls.
    gx, gy = -scale * (nx * a + ny * c), -scale * (nx * b + ny * d)
    add_weight_slopes(row["slopes"], weights, node, x, y, gx, gy)


@kernel
def _add_violation_slopes(
    row: Inequality, scene: Scene, disc: int, node: int, x: float, y: float, scale: float
) -> tuple[float, float]:
    """Add `scale` times the slopes of half a node's squared violation; return those at the root."""
    weights, pieces, discs = scene
    u, v, a, b, c, d = violation(scene, disc, node, x, y)
    gx, gy = scale * (u * a + v * c), scale * (u * b + v * d)
    add_weight_slopes(row["slopes"], weights, node, x, y, gx, gy)
    if disc != INNER:
        k = -scale / discs[disc, 2]
        _add_slopes(row, WEIGHTS + 3 * disc, (k * u, k * v, -scale * (u * u + v * v)))
    elif node:
        x, y = follow(weights, node, x, y)[:2]
        _add_distance_slopes(row, weights, pieces, x, y, scale * u / EDGE_UNIT)
    return gx, gy


@kernel
def hold_facts(
    rows: Inequalities, count: int, scene: Scene, trees: Ints, roots: Floats, ring: Floats
) -> int:
    """Each fact's root, and a ring of points round it, decode to its tree.

    Args:
        rows: Where the rows are written.
        count: How many are there already.
        scene: The decoder and the discs.
        trees: Each fact's tree of discs.
        roots: Each fact's root.
        ring: The offsets from a root that must all decode to the fact.
    """
    for fact in range(len(trees)):
        for node in range(trees.shape[1]):
            disc = trees[fact, node]
            if disc == ABSENT:
                continue
            for k in range(len(ring)):
                x, y = roots[fact, 0] + ring[k, 0], roots[fact, 1] + ring[k, 1]
                u, v = violation(scene, disc, node, x, y)[:2]
                size = length(u, v)
                if size > 1 - ROW_CUTOFF:
                    # The logarithm stops one distant leaf from outweighing everything else.
                    row = _start_row(rows, count, log(size) if size > 1 else size - 1)
                    scale = 1 / (size * max(size, 1.0))
                    slopes = _add_violation_slopes(row, scene, disc, node, x, y, scale)
                    _add_slopes(row, WEIGHTS + 3 * len(scene.discs) + 2 * fact, slopes)
                    count += 1
    return count


@kernel
def exclude_false_trees(
    rows: Inequalities,
    count: int,
    scene: Scene,
    trees: Ints,
    values: Floats,
    roots: Floats,
    shares: Floats,
) -> int:
    """No root decodes to a false tree.

    A tree's root and shares are optimal, so by the envelope theorem they count as fixed.

    Args:
        rows: Where the rows are written.
        count: How many are there already.
        scene: The decoder and the discs.
        trees: The false trees. This and the rest are from `find_false_trees`.
        values: Each one's least violation.
        roots: The root at which it has that.
        shares: Each node's share of it.
    """
    for k in range(len(values)):
        row = _start_row(rows, count + k, 1 - values[k])
        x, y = roots[k, 0], roots[k, 1]
        for node in range(trees.shape[1]):
            if shares[k, node] > 1e-3:
                scale = -shares[k, node] / max(values[k], 0.05)
                _add_violation_slopes(row, scene, trees[k, node], node, x, y, scale)
    return count + len(values)


@kernel
def keep_on_attractor(rows: Inequalities, count: int, scene: Scene) -> int:
    """Each disc's centre is further inside the attractor than its radius.

    Args:
        rows: Where the rows are written.
        count: How many are there already.
        scene: The decoder and the discs.
    """
    weights, pieces, discs = scene
    for disc in range(len(discs)):
        x, y, r = discs[disc, 0], discs[disc, 1], discs[disc, 2]
        inside, nx, ny, _, _ = signed_distance(pieces, x, y, -inf)
        if r - inside > -ROW_CUTOFF * EDGE_UNIT:
            row = _start_row(rows, count, (r - inside) / EDGE_UNIT)
            _add_distance_slopes(row, weights, pieces, x, y, -1 / EDGE_UNIT)
            _add_slopes(row, WEIGHTS + 3 * disc, (-nx / EDGE_UNIT, -ny / EDGE_UNIT, r / EDGE_UNIT))
            count += 1
    return count


@kernel
def keep_apart(rows: Inequalities, count: int, discs: Floats) -> int:
    """No two discs overlap.

    Args:
        rows: Where the rows are written.
        count: How many are there already.
        discs: Rows of x, y and radius.
    """
    for i in range(len(discs)):
        for j in range(i):
            dx, dy = discs[i, 0] - discs[j, 0], discs[i, 1] - discs[j, 1]
            touch = discs[i, 2] + discs[j, 2]
            if dx * dx + dy * dy < ((1 + ROW_CUTOFF) * touch) ** 2:
                apart = length(dx, dy) + 1e-12
                row = _start_row(rows, count, 1 - apart / touch)
                k, grow = 1 / (apart * touch), apart / touch**2  # for the centres, and the radii
                _add_slopes(row, WEIGHTS + 3 * i, (-k * dx, -k * dy, grow * discs[i, 2]))
                _add_slopes(row, WEIGHTS + 3 * j, (k * dx, k * dy, grow * discs[j, 2]))
                count += 1
    return count


@kernel
def bound_radii(rows: Inequalities, count: int, discs: Floats, least_radius: float) -> int:
    """No disc is too small. Shrinking would be the easy way to keep them apart.

    Args:
        rows: Where the rows are written.
        count: How many are there already.
        discs: Rows of x, y and radius.
        least_radius: The smallest allowed.
    """
    for disc in range(len(discs)):
        value = log(least_radius / discs[disc, 2])
        if value > -ROW_CUTOFF:
            _add_slopes(_start_row(rows, count, value), WEIGHTS + 3 * disc + 2, (-1.0,))
            count += 1
    return count


@kernel
def bound_gains(rows: Inequalities, count: int, weights: Floats) -> int:
    """Each map's singular values are from LEAST_GAIN to MOST_GAIN.

    A 2 × 2 matrix is a rotation of gain p plus a reflection of gain q, and they are |p ± q|.

    Args:
        rows: Where the rows are written.
        count: How many are there already.
        weights: The decoder.
    """
    for side in range(2):
        a, b, c, d = matrix(weights, side)
        p, q = sqrt((a + d) ** 2 + (c - b) ** 2) / 2, sqrt((a - d) ** 2 + (c + b) ** 2) / 2
        for sign, bound in ((1, MOST_GAIN), (-1, LEAST_GAIN)):
            gain = p + sign * q
            slopes = _start_row(rows, count, sign * log(abs(gain) / bound))["slopes"]
            dp, dq = sign / (4 * gain * p + 1e-12), 1 / (4 * gain * q + 1e-12)
            slopes[6 * side + 0] = dp * (a + d) + dq * (a - d)
            slopes[6 * side + 1] = dp * (b - c) + dq * (c + b)
            slopes[6 * side + 3] = dp * (c - b) + dq * (c + b)
            slopes[6 * side + 4] = dp * (a + d) + dq * (d - a)
            count += 1
    return count
