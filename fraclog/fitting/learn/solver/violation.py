"""How far a root is from decoding to a given tree, node by node.

Each node has a *violation*, scaled so that it is below 1 exactly where the node's condition holds:
a leaf is inside its disc, an inner node is off the attractor, and (as node 0) the root is inside
the square. A tree is held when some root has every violation below 1. This is the intersection
of inverse images of Levy and Pollack's section 6, as a number that has gradients.
"""

from math import inf, sqrt
from typing import NamedTuple

from fraclog.fitting.draft import INNER
from fraclog.fitting.learn.solver.maps import PointAndJacobian, follow, solve_2x2
from fraclog.fitting.learn.solver.outline import signed_distance
from fraclog.support.arrays import Floats, Ints
from fraclog.support.jit import inlined, kernel

EDGE_UNIT = 0.03
"""The distance from the attractor, or from the square's edge, that is one unit of violation."""

NEARLY_HELD = 1.3
"""Trees with more violation than this are too far from being held to matter to the next step."""

TOLERANCE = 0.1
"""How far an estimate of the least violation may be below what some root really attains."""

ROUNDS = 16
LONGEST_STEP = 0.15
"""The maps are far from linear over more of the square than this."""


class Scene(NamedTuple):
    """All that decoding a point depends on."""

    weights: Floats
    pieces: Floats
    """The attractor, as `trace_outline` gives it."""
    discs: Floats


@inlined
def _leaf_violation(
    weights: Floats, discs: Floats, disc: int, node: int, x: float, y: float
) -> PointAndJacobian:
    """The leaf's offset from its disc's centre, in radii."""
    px, py, a, b, c, d = follow(weights, node, x, y)
    k = 1 / discs[disc, 2]
    return k * (px - discs[disc, 0]), k * (py - discs[disc, 1]), k * a, k * b, k * c, k * d


@inlined
def _inner_violation(
    weights: Floats, pieces: Floats, node: int, x: float, y: float
) -> PointAndJacobian:
    """1 on the attractor's edge, more inside it, and 0 from EDGE_UNIT outside it."""
    if node == 0:
        return _square_violation(x, y)
    px, py, a, b, c, d = follow(weights, node, x, y)
    inside, nx, ny, _, _ = signed_distance(pieces, px, py, -EDGE_UNIT)
    slope_x, slope_y = (nx * a + ny * c) / EDGE_UNIT, (nx * b + ny * d) / EDGE_UNIT
    return 1 + inside / EDGE_UNIT, 0.0, slope_x, slope_y, 0.0, 0.0


@inlined
def _square_violation(x: float, y: float) -> PointAndJacobian:
    """The square counts with slightly rounded corners, so that the violation is smooth."""
    u = (x - min(max(x, EDGE_UNIT), 1 - EDGE_UNIT)) / EDGE_UNIT
    v = (y - min(max(y, EDGE_UNIT), 1 - EDGE_UNIT)) / EDGE_UNIT
    return u, v, (u != 0) / EDGE_UNIT, 0.0, 0.0, (v != 0) / EDGE_UNIT


@inlined
def violation(scene: Scene, disc: int, node: int, x: float, y: float) -> PointAndJacobian:
    """A vector whose length is a node's violation, and its Jacobian in the root.

    Args:
        scene: The decoder and the discs.
        disc: The disc in which the node should lie, or INNER.
        node: Its number in heap order.
        x: The root's x.
        y: The root's y.
    """
    if disc == INNER:
        return _inner_violation(scene.weights, scene.pieces, node, x, y)
    return _leaf_violation(scene.weights, scene.discs, disc, node, x, y)


@inlined
def length(x: float, y: float) -> float:
    """The length of a vector. `hypot` guards against overflow, and is slower for it."""
    return sqrt(x * x + y * y)


@kernel
def least_violation(
    scene: Scene, tree: Ints, shares: Floats, x: float, y: float, enough: float
) -> tuple[float, float, float]:
    """The least, over roots near (x, y), of a tree's greatest violation; and that root.

    Lawson's algorithm: minimise a weighted mean of squared violations, and multiply each node's
    share of the weight by its violation. The mean never exceeds the answer, so stopping early errs
    on the safe side. Inner nodes are costly and seldom matter: each joins once it is the worst.

    Args:
        scene: The decoder and the discs.
        tree: A tree of discs, or the first part of one.
        shares: Is filled with each node's share of the weight.
        x: The x of the first root to try.
        y: Its y.
        enough: The search ends at any root whose violations are all below this.
    """
    for node in range(len(tree)):
        shares[node] = 1.0 if tree[node] >= 0 else 0.0
    while True:
        value, x, y = _lawson(scene, tree, shares, x, y, enough)
        if not value < NEARLY_HELD:
            return value, x, y
        worst, most = -1, max(value, enough, 0.7)
        for node in range(len(tree)):
            if tree[node] == INNER and shares[node] == 0:
                u, v = _inner_violation(scene.weights, scene.pieces, node, x, y)[:2]
                if length(u, v) > most:
                    worst, most = node, length(u, v)
        if worst < 0:
            return value, x, y
        shares[worst] = 0.5


@inlined
def _lawson(
    scene: Scene, tree: Ints, shares: Floats, x: float, y: float, enough: float
) -> tuple[float, float, float]:
    """Lawson's iteration over the nodes that have a share, with one Gauss-Newton step a round."""
    value, attained = 0.0, inf
    for _ in range(ROUNDS):
        total = mean = gx = gy = hxx = hxy = hyy = worst = 0.0
        for node in range(len(tree)):
            if shares[node] > 0:
                u, v, a, b, c, d = violation(scene, tree[node], node, x, y)
                size = length(u, v)
                # The first round keeps the shares given. None may reach 0, or it could not return.
                share = max(shares[node] * (size if value else 1.0), 1e-4)
                shares[node] = share
                total += share
                mean += share * size * size
                worst = max(worst, size)
                # The gradient g and the Gauss-Newton Hessian h of half the weighted sum.
                gx, gy = gx + share * (a * u + c * v), gy + share * (b * u + d * v)
                hxx, hyy = hxx + share * (a * a + c * c), hyy + share * (b * b + d * d)
                hxy += share * (a * b + c * d)
        for node in range(len(tree)):
            shares[node] /= total
        if worst < enough:
            return worst, x, y
        attained = min(attained, worst)
        # An inner node alone gives a singular Hessian, so the diagonal is raised a little.
        dx, dy = solve_2x2(hxx + 1e-3 * total, hxy, hxy, hyy + 1e-3 * total, gx, gy)
        # The root mean square that the linearised violations would have after the step.
        value = sqrt(max(mean - gx * dx - gy * dy, 1e-12) / total)
        shortening = min(1.0, LONGEST_STEP / (length(dx, dy) + 1e-30))
        x, y = x - shortening * dx, y - shortening * dy
        has_converged = worst - value < 0.002
        is_hopeless = value > NEARLY_HELD and length(dx, dy) < 0.2 * LONGEST_STEP
        if has_converged or is_hopeless:
            break
    # Where pieces of the attractor overlap, the way out of one leads into another. The linear
    # estimate then promises an inner node a way out for ever, so it is believed only so far.
    return max(value, attained - TOLERANCE), x, y
