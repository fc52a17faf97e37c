"""How far a root is from decoding to a given tree, node by node.

Each node has a *strain*, which is below 1 exactly where the node is content: a leaf inside its
disc, an inner node off the attractor, and (as node 0) the root inside the square. A tree is held
when some root has every strain below 1.
"""

from math import sqrt
from typing import NamedTuple

from fraclog.fitting.layout import INNER
from fraclog.fitting.maps import Jet, follow, solve
from fraclog.fitting.outline import immersion
from fraclog.support.arrays import Floats, Ints
from fraclog.support.jit import inlined, kernel

SHORE = 0.03
"""The distance from the attractor, or from the square's edge, that is one unit of strain."""

NEAR = 1.3
"""Trees with more strain than this are too far from being held to matter to the next step."""

ROUNDS = 16
STRIDE = 0.15


class Scene(NamedTuple):
    """All that decoding a point depends on."""

    weights: Floats
    pieces: Floats
    """The attractor, as `trace` outlines it."""
    discs: Floats


@inlined
def leaf_strain(weights: Floats, discs: Floats, disc: int, node: int, x: float, y: float) -> Jet:
    """A vector whose length is the strain, with its Jacobian."""
    px, py, a, b, c, d = follow(weights, node, x, y)
    k = 1 / discs[disc, 2]
    return k * (px - discs[disc, 0]), k * (py - discs[disc, 1]), k * a, k * b, k * c, k * d


@inlined
def inner_strain(weights: Floats, pieces: Floats, node: int, x: float, y: float) -> Jet:
    if node == 0:
        return edge_strain(x, y)
    px, py, a, b, c, d = follow(weights, node, x, y)
    depth, nx, ny, _, _ = immersion(pieces, px, py, -SHORE)
    return 1 + depth / SHORE, 0.0, (nx * a + ny * c) / SHORE, (nx * b + ny * d) / SHORE, 0.0, 0.0


@inlined
def edge_strain(x: float, y: float) -> Jet:
    """The square counts with slightly rounded corners, so that the strain is smooth."""
    u = (x - min(max(x, SHORE), 1 - SHORE)) / SHORE
    v = (y - min(max(y, SHORE), 1 - SHORE)) / SHORE
    return u, v, (u != 0) / SHORE, 0.0, 0.0, (v != 0) / SHORE


@inlined
def strain(scene: Scene, disc: int, node: int, x: float, y: float) -> Jet:
    if disc == INNER:
        return inner_strain(scene.weights, scene.pieces, node, x, y)
    return leaf_strain(scene.weights, scene.discs, disc, node, x, y)


@inlined
def length(x: float, y: float) -> float:
    return sqrt(x * x + y * y)


@kernel
def least_strain(
    scene: Scene, tree: Ints, shares: Floats, x: float, y: float, enough: float
) -> tuple[float, float, float]:
    """The least, over roots near (x, y), of a tree's greatest strain; and that root.

    Lawson's algorithm: minimise a weighted mean of squared strains, and multiply each node's
    share of the weight by its strain. The mean never exceeds the answer, so stopping early errs
    on the safe side. Inner nodes are costly and seldom matter: each joins once it is the worst.
    The search ends early at any root whose strains are all below `enough`.
    """
    for node in range(len(tree)):
        shares[node] = 1.0 if tree[node] >= 0 else 0.0
    while True:
        value, x, y = balance(scene, tree, shares, x, y, enough)
        if not value < NEAR:
            return value, x, y
        worst, most = -1, max(value, enough, 0.7)
        for node in range(len(tree)):
            if tree[node] == INNER and shares[node] == 0:
                u, v = inner_strain(scene.weights, scene.pieces, node, x, y)[:2]
                if length(u, v) > most:
                    worst, most = node, length(u, v)
        if worst < 0:
            return value, x, y
        shares[worst] = 0.5


@inlined
def balance(
    scene: Scene, tree: Ints, shares: Floats, x: float, y: float, enough: float
) -> tuple[float, float, float]:
    """Lawson's iteration over the nodes that have a share, with one Gauss-Newton step a round."""
    value = 0.0
    for _ in range(ROUNDS):
        total = mean = gx = gy = hxx = hxy = hyy = worst = 0.0
        for node in range(len(tree)):
            if shares[node] > 0:
                u, v, a, b, c, d = strain(scene, tree[node], node, x, y)
                size = length(u, v)
                share = shares[node] = max(shares[node] * (size if value else 1.0), 1e-4)
                total, mean, worst = total + share, mean + share * size * size, max(worst, size)
                gx, gy = gx + share * (a * u + c * v), gy + share * (b * u + d * v)
                hxx, hyy = hxx + share * (a * a + c * c), hyy + share * (b * b + d * d)
                hxy += share * (a * b + c * d)
        for node in range(len(tree)):
            shares[node] /= total
        if worst < enough:
            return worst, x, y
        dx, dy = solve(hxx + 1e-3 * total, hxy, hxy, hyy + 1e-3 * total, gx, gy)
        value = sqrt(max(mean - gx * dx - gy * dy, 1e-12) / total)
        cut = min(1.0, STRIDE / (length(dx, dy) + 1e-30))
        x, y = x - cut * dx, y - cut * dy
        if worst - value < 0.002 or (value > NEAR and length(dx, dy) < 0.2 * STRIDE):
            break
    return value, x, y
