"""The decoder's maps (Levy and Pollack, section 4) for one point, with derivatives.

`weights[side]` is the 2 × 3 matrix [A | b]. A node of a tree is numbered as in a heap: the root is
1 and the children of n are 2n and 2n + 1, so the bits after the leading one spell the node's path.
"""

from math import exp, log
from typing import TypeAlias

from fraclog.support.arrays import Floats
from fraclog.support.jit import inlined, kernel

PointAndJacobian: TypeAlias = tuple[float, float, float, float, float, float]
"""(x, y, a, b, c, d): a point and its Jacobian [[a, b], [c, d]]."""

SATURATED = 1e-12
"""How near to 0 or 1 the sigmoid is inverted, so that the result stays finite."""


@inlined
def level(node: int) -> int:
    """How many steps below the root a node is."""
    count = 0
    while (node >> count) > 1:
        count += 1
    return count


@inlined
def child(weights: Floats, side: int, x: float, y: float) -> tuple[float, float]:
    """The image of (x, y) under the left map (side 0) or the right (side 1)."""
    u = weights[side, 0, 0] * x + weights[side, 0, 1] * y + weights[side, 0, 2]
    v = weights[side, 1, 0] * x + weights[side, 1, 1] * y + weights[side, 1, 2]
    return 1 / (1 + exp(-u)), 1 / (1 + exp(-v))


@inlined
def parent(weights: Floats, side: int, x: float, y: float) -> tuple[float, float]:
    """The point whose child on this side is (x, y); it may lie far outside the square."""
    u, v = logit(x) - weights[side, 0, 2], logit(y) - weights[side, 1, 2]
    a, b, c, d = matrix(weights, side)
    return solve_2x2(a, b, c, d, u, v)


@inlined
def follow(weights: Floats, node: int, x: float, y: float) -> PointAndJacobian:
    """Where `node` lies in the tree rooted at (x, y), and how it moves with the root."""
    a, b, c, d = 1.0, 0.0, 0.0, 1.0
    for shift in range(level(node) - 1, -1, -1):
        side = (node >> shift) & 1
        p, q, r, s = matrix(weights, side)
        x, y = child(weights, side, x, y)
        # The chain rule: the sigmoid's slopes, times the matrix, times the Jacobian so far.
        gx, gy = x * (1 - x), y * (1 - y)
        a, c = gx * (p * a + q * c), gy * (r * a + s * c)
        b, d = gx * (p * b + q * d), gy * (r * b + s * d)
    return x, y, a, b, c, d


@kernel
def add_weight_slopes(
    slopes: Floats, weights: Floats, node: int, x: float, y: float, gx: float, gy: float
) -> None:
    """Add the weight gradient of a function of `node`'s place, given its gradient at the root.

    The maps are invertible, so backpropagation can run from the root down and store nothing.

    Args:
        slopes: Its first twelve entries gain the gradient, in the order of `weights.ravel()`.
        weights: The decoder.
        node: The node whose place the function depends on.
        x: The root's x.
        y: The root's y.
        gx: The function's slope in x.
        gy: Its slope in y.
    """
    for shift in range(level(node) - 1, -1, -1):
        side = (node >> shift) & 1
        a, b, c, d = matrix(weights, side)
        # Through the transposed matrix backwards, to the gradient at the sigmoid's input.
        gx, gy = solve_2x2(a, c, b, d, gx, gy)
        for column, value in enumerate((x, y, 1.0)):
            slopes[6 * side + column] += gx * value
            slopes[6 * side + 3 + column] += gy * value
        x, y = child(weights, side, x, y)
        gx, gy = gx / (x * (1 - x)), gy / (y * (1 - y))


@inlined
def matrix(weights: Floats, side: int) -> tuple[float, float, float, float]:
    """One side's matrix [[a, b], [c, d]], as (a, b, c, d)."""
    return weights[side, 0, 0], weights[side, 0, 1], weights[side, 1, 0], weights[side, 1, 1]


@inlined
def solve_2x2(a: float, b: float, c: float, d: float, u: float, v: float) -> tuple[float, float]:
    """[[a, b], [c, d]]⁻¹ (u, v)."""
    determinant = a * d - b * c
    return (d * u - b * v) / determinant, (a * v - c * u) / determinant


@inlined
def logit(p: float) -> float:
    """The inverse of the sigmoid."""
    p = min(max(p, SATURATED), 1 - SATURATED)
    return log(p / (1 - p))
