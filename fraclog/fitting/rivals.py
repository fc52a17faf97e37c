"""A fast search for the trees that a layout holds, or nearly holds, but should not.

Trees grow from each head disc, a node at a time in prefix order. Boxes carried through the maps
propose the discs that a node could reach, and `least_strain` decides. The search may miss a
sliver, so it only steers the solver; the certificate judges the result.
"""

from math import inf
from typing import TypeAlias, cast

import numpy as np

from fraclog.fitting.layout import ABSENT, INNER
from fraclog.fitting.maps import child, parent
from fraclog.fitting.outline import immersion
from fraclog.fitting.strain import NEAR, Scene, least_strain, length
from fraclog.support.arrays import Bools, Floats, Ints
from fraclog.support.jit import inlined, kernel

Box: TypeAlias = tuple[float, float, float, float]
"""Left, bottom, right, top."""

LEFT, RIGHT, HEAD = cast("list[int]", np.arange(3))
"""Two sides and a node, as numpy integers: numba compiles a callee anew for each literal."""

EFFORT = 20
"""Nodes that the search may try, for each rival that it has room for."""


@kernel
def find_rivals(
    scene: Scene, heads: Bools, facts: Ints, room: int
) -> tuple[Ints, Floats, Floats, Floats]:
    """Unwanted trees under a head: each with its least strain, its root and its nodes' shares.

    A layout with too many to list gets a last strain of -inf.
    """
    (weights, pieces, discs), nodes = scene, facts.shape[1]
    trees, values = np.empty((room, nodes), np.int64), np.empty(room)
    roots, shares = np.empty((room, 2)), np.empty((room, nodes))
    tree, previous = np.full(nodes, ABSENT), np.full(nodes, 0)
    reach, guesses = np.empty((nodes, 4)), np.empty((nodes, 2))
    tree[0] = tree[1] = INNER
    store(reach, HEAD, forward(weights, LEFT, (0.0, 0.0, 1.0, 1.0)))
    node, count, effort = HEAD, 0, EFFORT * room
    while node:
        tree[node] = next_choice(pieces, discs, heads, tree, reach, node)
        if tree[node] == ABSENT:
            node = previous[node]
            continue
        effort -= 1
        if not effort or count == room - 1:
            values[count], shares[count] = -inf, 0.0
            return trees, values[: count + 1], roots, shares
        x, y = guesses[node, 0], guesses[node, 1]
        if tree[node] == INNER:
            following = 2 * node
            store(reach, following, forward(weights, LEFT, load(reach, node)))
        else:
            following, box = close_leaf(weights, discs, tree, reach, node)
            if is_empty(box) or (not following and is_among(tree, facts)):
                continue
            if node == HEAD:
                x, y = parent(weights, LEFT, discs[tree[2], 0], discs[tree[2], 1])
            x, y = min(max(x, box[0]), box[2]), min(max(y, box[1]), box[3])
            enough = NEAR if following else 0.0
            value, x, y = least_strain(scene, tree, shares[count], x, y, enough)
            if not value < NEAR:
                continue
            if not following:
                values[count], roots[count, 0], roots[count, 1] = value, x, y
                for k in range(nodes):
                    trees[count, k] = tree[k]
                count += 1
                continue
        previous[following], guesses[following, 0], guesses[following, 1] = node, x, y
        node = following
    return trees, values[:count], roots, shares


@inlined
def next_choice(
    pieces: Floats, discs: Floats, heads: Bools, tree: Ints, reach: Floats, node: int
) -> int:
    """A node tries each disc within its reach, then being an inner node, and then is ABSENT."""
    if tree[node] == INNER:
        return ABSENT
    box = load(reach, node)
    for disc in range(max(tree[node] + 1, 0), len(discs)):
        if (node != HEAD or heads[disc]) and not is_empty(meet(box, around(discs, disc))):
            return disc
    return ABSENT if node == HEAD or 2 * node >= len(tree) or is_sunk(pieces, box) else INNER


@inlined
def close_leaf(
    weights: Floats, discs: Floats, tree: Ints, reach: Floats, node: int
) -> tuple[int, Box]:
    """The node after a leaf (0 at the end), whose reach is set, and a box round the roots."""
    box, following = meet(load(reach, node), around(discs, tree[node])), 0
    while node > 1 and not is_empty(box):
        box = backward(weights, node % 2, box)
        box = meet(box, load(reach, node // 2) if node > 3 else (0.0, 0.0, 1.0, 1.0))
        if node % 2 == 0 and not following:
            following = node + 1
            store(reach, following, forward(weights, RIGHT, box))
        node //= 2
    return following, box


@inlined
def forward(weights: Floats, side: int, box: Box) -> Box:
    """A box round the image of a box. Each output is monotone, so corners are enough."""
    image = (inf, inf, -inf, -inf)
    for x in (box[0], box[2]):
        for y in (box[1], box[3]):
            image = widen(image, child(weights, side, x, y))
    return image


@inlined
def backward(weights: Floats, side: int, box: Box) -> Box:
    image = (inf, inf, -inf, -inf)
    for x in (box[0], box[2]):
        for y in (box[1], box[3]):
            image = widen(image, parent(weights, side, x, y))
    return image


@inlined
def widen(box: Box, point: tuple[float, float]) -> Box:
    x, y = point
    return min(box[0], x), min(box[1], y), max(box[2], x), max(box[3], y)


@inlined
def around(discs: Floats, disc: int) -> Box:
    x, y, r = discs[disc, 0], discs[disc, 1], NEAR * discs[disc, 2]
    return x - r, y - r, x + r, y + r


@inlined
def meet(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


@inlined
def is_empty(box: Box) -> bool:
    return not (box[0] <= box[2] and box[1] <= box[3])


@inlined
def is_sunk(pieces: Floats, box: Box) -> bool:
    """Whether a box lies well inside the attractor, where no inner node can be."""
    radius = length(box[2] - box[0], box[3] - box[1]) / 2 + 0.005
    return immersion(pieces, (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, radius)[0] > radius


@inlined
def load(boxes: Floats, k: int) -> Box:
    return boxes[k, 0], boxes[k, 1], boxes[k, 2], boxes[k, 3]


@inlined
def store(boxes: Floats, k: int, box: Box) -> None:
    boxes[k, 0], boxes[k, 1], boxes[k, 2], boxes[k, 3] = box


@inlined
def is_among(tree: Ints, trees: Ints) -> bool:
    for k in range(len(trees)):
        node = len(tree) - 1
        while node and trees[k, node] == tree[node]:
            node -= 1
        if not node:
            return True
    return False
