"""A fast search for the trees that a draft holds, or nearly holds, but should not.

Trees grow from each head disc, a node at a time in prefix order. Boxes carried through the maps
propose the discs that a node could reach, and `least_violation` decides. The search may miss a
sliver, so it only steers the solver; the certificate judges the result.
"""

from math import inf
from typing import cast

import numpy as np

from fraclog.fitting.draft import ABSENT, INNER
from fraclog.fitting.learn.solver.bounds import (
    SQUARE,
    Bounds,
    backward,
    forward,
    intersect,
    is_empty,
    read_box,
    write_box,
)
from fraclog.fitting.learn.solver.maps import parent
from fraclog.fitting.learn.solver.outline import signed_distance
from fraclog.fitting.learn.solver.violation import NEARLY_HELD, Scene, least_violation, length
from fraclog.support.arrays import Bools, Floats, Ints
from fraclog.support.jit import inlined, kernel

LEFT, RIGHT, HEAD = cast("list[int]", np.arange(3))
"""Two sides and a node, as numpy integers: numba compiles a callee anew for each literal."""

TRIES_PER_TREE = 20
"""Nodes that the search may try, for each false tree that it may return."""


@kernel
def find_false_trees(
    scene: Scene, heads: Bools, facts: Ints, most: int
) -> tuple[Ints, Floats, Floats, Floats]:
    """The trees under a head that are held, or nearly held, and are not facts.

    The result is (trees, least violations, roots, shares), as `least_violation` gives them. Only as
    many rows count as there are violations. If there are too many trees to list, the last violation
    is -inf, which makes the draft's cost infinite.

    Args:
        scene: The decoder and the discs.
        heads: For each disc, whether it is a head.
        facts: The trees of discs that should be held.
        most: How many trees there is room for.
    """
    weights, pieces, discs = scene
    nodes = facts.shape[1]
    trees, values = np.empty((most, nodes), np.int64), np.empty(most)
    roots, shares = np.empty((most, 2)), np.empty((most, nodes))
    # Backtracking without recursion. For each node: its present choice, the node chosen before it,
    # a box round the places that it can reach, and a root from which to start looking.
    tree, previous = np.full(nodes, ABSENT), np.full(nodes, 0)
    reach, guesses = np.empty((nodes, 4)), np.empty((nodes, 2))
    tree[0] = tree[1] = INNER
    write_box(reach, HEAD, forward(weights, LEFT, SQUARE))
    node, count, tries_left = HEAD, 0, TRIES_PER_TREE * most
    while node:
        tree[node] = _next_choice(pieces, discs, heads, tree, reach, node)
        if tree[node] == ABSENT:
            node = previous[node]
            continue
        tries_left -= 1
        if not tries_left or count == most - 1:
            values[count], shares[count] = -inf, 0.0
            return trees, values[: count + 1], roots, shares
        x, y = guesses[node, 0], guesses[node, 1]
        if tree[node] == INNER:
            following = 2 * node
            write_box(reach, following, forward(weights, LEFT, read_box(reach, node)))
        else:
            following, box = _close_leaf(weights, discs, tree, reach, node)
            if is_empty(box) or (not following and _is_among(tree, facts)):
                continue
            if node == HEAD:
                x, y = parent(weights, LEFT, discs[tree[HEAD], 0], discs[tree[HEAD], 1])
            x, y = min(max(x, box[0]), box[2]), min(max(y, box[1]), box[3])
            # For part of a tree it is enough to know that it could be nearly held.
            enough = NEARLY_HELD if following else 0.0
            value, x, y = least_violation(scene, tree, shares[count], x, y, enough)
            if not value < NEARLY_HELD:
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
def _next_choice(
    pieces: Floats, discs: Floats, heads: Bools, tree: Ints, reach: Floats, node: int
) -> int:
    """A node tries each disc within its reach, then being an inner node, and then is ABSENT."""
    if tree[node] == INNER:
        return ABSENT
    box = read_box(reach, node)
    for disc in range(max(tree[node] + 1, 0), len(discs)):
        may_stand_here = node != HEAD or heads[disc]
        if may_stand_here and not is_empty(intersect(box, _box_round_disc(discs, disc))):
            return disc
    must_be_leaf = node == HEAD or 2 * node >= len(tree) or _is_inside_attractor(pieces, box)
    return ABSENT if must_be_leaf else INNER


@inlined
def _close_leaf(
    weights: Floats, discs: Floats, tree: Ints, reach: Floats, node: int
) -> tuple[int, Bounds]:
    """The node after a leaf (0 at the end), whose reach is set, and a box round the roots."""
    box, following = intersect(read_box(reach, node), _box_round_disc(discs, tree[node])), 0
    # Carry the box up to the root. The next node is the sibling of the first left child passed.
    while node > 1 and not is_empty(box):
        box = backward(weights, node % 2, box)
        box = intersect(box, read_box(reach, node // 2) if node > 3 else SQUARE)
        if node % 2 == 0 and not following:
            following = node + 1
            write_box(reach, following, forward(weights, RIGHT, box))
        node //= 2
    return following, box


@inlined
def _box_round_disc(discs: Floats, disc: int) -> Bounds:
    """A box round the places at which a leaf would be nearly in this disc."""
    x, y, r = discs[disc, 0], discs[disc, 1], NEARLY_HELD * discs[disc, 2]
    return x - r, y - r, x + r, y + r


@inlined
def _is_inside_attractor(pieces: Floats, box: Bounds) -> bool:
    """Whether a box lies well inside the attractor, where no inner node can be."""
    radius = length(box[2] - box[0], box[3] - box[1]) / 2 + 0.005
    return signed_distance(pieces, (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, radius)[0] > radius


@inlined
def _is_among(tree: Ints, trees: Ints) -> bool:
    """Whether a tree is one of these. Leaves differ most, so it compares from the end."""
    for k in range(len(trees)):
        node = len(tree) - 1
        while node and trees[k, node] == tree[node]:
            node -= 1
        if not node:
            return True
    return False
