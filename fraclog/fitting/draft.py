"""What the fitters move: weights, discs, and a tree of discs with a root for each fact."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fraclog.geometry.decoder import SIDES, Decoder, Path
from fraclog.support.arrays import Bools, Floats, Ints

INNER, ABSENT = -1, -2
"""A tree is an array in heap order: node 1 is the root, and n has children 2n and 2n + 1. A leaf
holds a disc or a symbol, and other nodes one of these. Node 0 is always INNER."""

HEAD = 2
"""The root's left child, which in a fact's tree is the leaf that names the predicate."""


class Draft(NamedTuple):
    """A model in the making. Its arrays are never changed in place."""

    weights: Floats
    """(2, 2, 3): each side's matrix, with its biases as a last column."""
    discs: Floats
    """(discs, 3): x, y and radius."""
    labels: Ints
    """(discs,): each disc's symbol."""
    trees: Ints
    """(facts, 2^(depth + 1)): each fact as a tree of discs."""
    roots: Floats
    """(facts, 2): a point that decodes to each fact, or is meant to."""

    @classmethod
    def empty(cls, weights: Floats, depth: int) -> "Draft":
        """A draft with no discs and no facts.

        Args:
            weights: The decoder, as in the field of that name.
            depth: The depth of the attractor approximant, and so of the deepest tree.
        """
        trees = np.empty((0, 2 << depth), np.int64)
        return cls(weights, np.empty((0, 3)), np.empty(0, np.int64), trees, np.empty((0, 2)))

    @property
    def decoder(self) -> Decoder:
        """The weights as a Decoder."""
        return Decoder(self.weights[:, :, :2], self.weights[:, :, 2])

    @property
    def depth(self) -> int:
        """The depth of the attractor approximant."""
        return depth_of(self.trees)

    @property
    def facts(self) -> Ints:
        """Each fact as a tree of symbols."""
        return relabel(self.trees, self.labels)

    @property
    def heads(self) -> Bools:
        """For each disc, whether it is the head of a fact."""
        heads = np.zeros(len(self.discs), dtype=bool)
        heads[self.trees[:, HEAD]] = True
        return heads

    @property
    def surplus(self) -> int:
        """How many discs there are beyond one for each symbol."""
        return len(self.labels) - int(np.count_nonzero(np.bincount(self.labels)))

    def places(self, node: int, roots: Floats) -> Floats:
        """Where a node lies in the trees with these roots.

        Args:
            node: A number in heap order.
            roots: Points, one to a row.
        """
        return np.column_stack(self.decoder.forward(path_to(node), *roots.T))

    def roots_for(self, node: int, places: Floats) -> Floats:
        """The roots that put a node at these places; outside the square, or NaN, if none does.

        Args:
            node: A number in heap order.
            places: Points, one to a row.
        """
        return np.column_stack(self.decoder.inverse(path_to(node), *places.T))

    def leaves(self) -> Iterator[tuple[int, Ints, Ints]]:
        """Each node that is ever a leaf, the facts in which it is one, and its disc in each."""
        for node in np.flatnonzero((self.trees >= 0).any(axis=0)).tolist():
            facts = np.flatnonzero(self.trees[:, node] >= 0)
            yield node, facts, self.trees[facts, node]

    def leaf_means(self) -> Floats:
        """For each disc, the mean place of the leaves that should lie in it."""
        sums = np.zeros((len(self.labels), 2))
        for node, facts, discs in self.leaves():
            np.add.at(sums, discs, self.places(node, self.roots[facts]))
        return sums / np.bincount(self.trees[self.trees >= 0])[:, None]

    def without(self, dropped: Bools) -> "Draft":
        """The draft less these facts, and less the discs that only they use.

        Args:
            dropped: For each fact, whether to leave it out.
        """
        trees = self.trees[~dropped]
        used = np.bincount(trees[trees >= 0], minlength=len(self.discs)) > 0
        new_numbers = np.cumsum(used) - 1
        trees = relabel(trees, new_numbers)
        return Draft(self.weights, self.discs[used], self.labels[used], trees, self.roots[~dropped])


def depth_of(trees: Ints) -> int:
    """The depth that these trees have room for.

    Args:
        trees: Trees in heap order.
    """
    return int(trees.shape[-1]).bit_length() - 2


def shapes_of(trees: Ints) -> tuple[Ints, Ints]:
    """The distinct shapes, as trees whose every leaf is 0, and each tree's shape.

    Args:
        trees: Trees in heap order.
    """
    return np.unique(np.minimum(trees, 0), axis=0, return_inverse=True)


def path_to(node: int) -> Path:
    """The path from the root to a node.

    Args:
        node: A number in heap order.

    >>> path_to(0b110)
    'RL'
    """
    return "".join(SIDES[int(bit)] for bit in f"{node:b}"[1:])


def relabel(trees: Ints, names: Ints) -> Ints:
    """The trees with each leaf k replaced by names[k].

    Args:
        trees: Trees in heap order.
        names: The new number for each old one.
    """
    # ABSENT and INNER are -2 and -1, so as indices they pick themselves from the end.
    return np.append(names, [ABSENT, INNER])[trees]
