"""Cutting a clause into trees of the shapes that a decoder has.

A subterm stays a subtree wherever a shape allows it. What is too wide or too deep goes behind a
link, into a part of its own, so width and nesting cost discs and never precision.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple, TypeAlias

from fraclog.geometry.shapes import LEAF, Shape, children, pair
from fraclog.iraam.symbols import Symbol, argument_count

Skeleton: TypeAlias = tuple[int, ...]
"""For each symbol of a clause's body, how many arguments it takes. Only this decides the cut."""


def skeleton_of(spelling: Sequence[Symbol]) -> Skeleton:
    return tuple(map(argument_count, spelling[1:]))


class Tree(NamedTuple):
    shape: Shape
    leaves: list[int]
    items: int = 1
    """How many items of a sequence the tree stands for."""


class Cut:
    """The trees (head body) of every clause with this skeleton, using only the shapes `bodies`.

    A leaf is a place in the clause's spelling, continued by each link and its part's head in turn.

    >>> cut = Cut((0, 0, 0), frozenset({LEAF, pair(LEAF, LEAF)}))
    >>> [tree.leaves for tree in cut.trees], cut.links
    ([[5, 1, 2], [0, 4, 3]], [2])
    """

    def __init__(self, skeleton: Skeleton, bodies: frozenset[Shape]) -> None:
        self.trees: list[Tree] = []
        """The parts, then the clause's own tree."""
        self.links: list[int] = []
        """How many items each link stands for."""
        self._bodies, self._spelt = bodies, 1 + len(skeleton)
        stack: list[Tree] = []
        for place in range(len(skeleton), 0, -1):
            if size := skeleton[place - 1]:
                stack[-size:] = [self._under(place, stack[: -size - 1 : -1], _arguments(bodies))]
            else:
                stack.append(Tree(LEAF, [place]))
        self.trees.append(self._under(0, stack[::-1], bodies))

    def _under(self, label: int, items: list[Tree], allowed: frozenset[Shape]) -> Tree:
        """The tree (label sequence), where the sequence of `items` has an allowed shape."""
        widest = _widest_run(self._bodies)
        while len(items) > widest:
            runs = (items[start : start + widest] for start in range(0, len(items), widest))
            items = [self._link(run) if len(run) > 1 else run[0] for run in runs]
        while (shape := _bracketing(tuple([item.shape for item in items]), allowed)) is None:
            largest = max(range(len(items)), key=lambda place: len(items[place].leaves))
            if items[largest].shape == LEAF or len(items) > max(map(len, allowed)):
                items = [self._link(items)]
            else:
                items[largest] = self._link([items[largest]])
        return Tree(shape, [label, *[leaf for item in items for leaf in item.leaves]])

    def _link(self, items: list[Tree]) -> Tree:
        link, total = self._spelt + 2 * len(self.links), sum([item.items for item in items])
        self.links.append(total)
        self.trees.append(self._under(link + 1, items, self._bodies))
        return Tree(LEAF, [link], total)


@lru_cache(maxsize=64)
def _arguments(bodies: frozenset[Shape]) -> frozenset[Shape]:
    """A compound term must be able to stand alone in a part, as (functor arguments)."""
    return frozenset(children(b)[1] for b in bodies if b != LEAF and children(b)[0] == LEAF)


@lru_cache(maxsize=64)
def _widest_run(bodies: frozenset[Shape]) -> int:
    """There is a body of every width up to this one."""
    widths = set(map(len, bodies))
    return next(width for width in count(1) if width + 1 not in widths)


@lru_cache(maxsize=4096)
def _bracketing(items: tuple[Shape, ...], allowed: frozenset[Shape]) -> Shape | None:
    """The shape (X sequence), for the shallowest allowed sequence made of these subtrees."""
    width = sum(map(len, items))
    fitting = [shape for shape in allowed if len(shape) == width and _made_of(shape, items)]
    if not fitting:
        return None
    return pair(LEAF, min(fitting, key=lambda shape: (sum(map(len, shape)), len(shape[0]), shape)))


def _made_of(shape: Shape, items: tuple[Shape, ...]) -> bool:
    for item in items:
        root = shape[0].removesuffix(item[0])
        if shape[: len(item)] != tuple(root + path for path in item):
            return False
        shape = shape[len(item) :]
    return True
