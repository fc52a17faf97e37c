"""Cutting a clause into trees of the shapes that a decoder has.

A subterm stays a subtree wherever a shape allows it. What is too wide or too deep goes behind a
link, into a part of its own, so width and nesting cost discs and never precision.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from operator import attrgetter
from typing import TypeAlias

from fraclog.geometry.shapes import LEAF, Shape, children, pair
from fraclog.iraam.symbols import LINK, PART, StructureSymbol, Symbol

Skeleton: TypeAlias = tuple[int, ...]
"""For each symbol of a clause's body, how many arguments it takes. Only this decides the cut."""

_WIDEST_EVERYDAY = 7
"""The most leaves in a body of a clause that has links. Wider ones save few discs."""

_shape_of = attrgetter("shape")


@dataclass(slots=True)
class CutTree:
    """A tree, or a subtree, that a clause is cut into."""

    shape: Shape
    leaves: list[int]
    items: int = 1
    """How many items of a sequence the tree stands for."""


class ClauseCut:
    """The trees (head body) of every clause with this skeleton, using only the shapes `bodies`.

    A leaf is a place in the clause's spelling, continued by each link and its part's head in turn.

    >>> cut = ClauseCut((0, 0, 0), frozenset({LEAF, pair(LEAF, LEAF)}))
    >>> [tree.leaves for tree in cut.trees], cut.links
    ([[5, 1, 2], [0, 4, 3]], [2])
    """

    def __init__(self, skeleton: Skeleton, bodies: frozenset[Shape]) -> None:
        self.trees: list[CutTree] = []
        """The parts, then the clause's own tree."""
        self.links: list[int] = []
        """How many items each link stands for."""
        self._bodies, self._first_link = bodies, 1 + len(skeleton)
        self._widest, of_arguments = _widest_run(bodies), _argument_shapes(bodies)
        # Read backwards, a functor finds its finished arguments on the stack, the first on top.
        stack: list[CutTree] = []
        for place in range(len(skeleton), 0, -1):
            size = skeleton[place - 1]
            if size:
                stack[-size:] = [self._under(place, stack[: -size - 1 : -1], of_arguments)]
            else:
                stack.append(_leaf(place))
        self.trees.append(self._under(0, stack[::-1], bodies))

    @cached_property
    def link_symbols(self) -> list[Symbol]:
        """Each link and its part's head in turn, numbered by the part's place in `trees`."""
        place_of = {tree.leaves[0]: place for place, tree in enumerate(self.trees)}
        symbols: list[Symbol] = []
        for number, items in enumerate(self.links):
            place = place_of[self._first_link + 2 * number + 1]
            symbols += StructureSymbol(LINK, place, items), StructureSymbol(PART, place)
        return symbols

    def _under(self, label: int, items: list[CutTree], allowed: frozenset[Shape]) -> CutTree:
        """The tree (label sequence), where the sequence of `items` has an allowed shape."""
        widest = self._widest
        while len(items) > widest:
            runs = (items[start : start + widest] for start in range(0, len(items), widest))
            items = [self._link(run) if len(run) > 1 else run[0] for run in runs]
        # Until the items fit a shape, put the largest behind a link, or else all of them.
        while (shape := _bracketing(tuple(map(_shape_of, items)), allowed)) is None:
            widths = [len(item.leaves) for item in items]
            largest = widths.index(max(widths))
            if widths[largest] == 1 or len(items) > max(_by_width(allowed)):
                items = [self._link(items)]
            else:
                items[largest] = self._link([items[largest]])
        leaves = [label]
        for item in items:
            leaves += item.leaves
        return CutTree(shape, leaves)

    def _link(self, items: list[CutTree]) -> CutTree:
        """Put `items` in a part of their own, and return the leaf that links to it."""
        link = self._first_link + 2 * len(self.links)
        total = sum([item.items for item in items])
        self.links.append(total)
        self.trees.append(self._under(link + 1, items, self._bodies))
        return CutTree(LEAF, [link], total)


@lru_cache(maxsize=256)
def _leaf(place: int) -> CutTree:
    """The leaf at a place. No tree is ever changed, so all cuts can share it."""
    return CutTree(LEAF, [place])


def cut_of(skeleton: Skeleton, bodies: frozenset[Shape]) -> ClauseCut:
    """The cut of `skeleton` into some of `bodies`. Those of short clauses are remembered."""
    return (_remembered_cut if len(skeleton) <= 128 else _cut)(skeleton, bodies)


def _cut(skeleton: Skeleton, bodies: frozenset[Shape]) -> ClauseCut:
    # Any shape is worth having if it holds a clause whole. But each may cost a search for its
    # home, and code to read it, so clauses that need links in any case are cut into only a few.
    if len(skeleton) in _by_width(bodies):
        cut = ClauseCut(skeleton, bodies)
        if not cut.links:
            return cut
    return ClauseCut(skeleton, _everyday(bodies))


@lru_cache(maxsize=64)
def _everyday(bodies: frozenset[Shape]) -> frozenset[Shape]:
    """One narrow body of each width: the one that leans most to the right, as a list does."""
    by_lean = sorted(bodies, key=lambda shape: (len(shape[-1]), shape))
    return frozenset({len(b): b for b in by_lean if len(b) <= _WIDEST_EVERYDAY}.values())


_remembered_cut = lru_cache(maxsize=1024)(_cut)


@lru_cache(maxsize=64)
def _argument_shapes(bodies: frozenset[Shape]) -> frozenset[Shape]:
    """A compound term must be able to stand alone in a part, as (functor arguments)."""
    return frozenset(children(b)[1] for b in bodies if b != LEAF and children(b)[0] == LEAF)


@lru_cache(maxsize=64)
def _widest_run(bodies: frozenset[Shape]) -> int:
    """There is a body of every width up to this one."""
    return next(width for width in count(1) if width + 1 not in _by_width(bodies))


@lru_cache(maxsize=64)
def _by_width(shapes: frozenset[Shape]) -> dict[int, list[Shape]]:
    """The shapes of each width, the shallowest first, and then those that lean most right."""
    found: dict[int, list[Shape]] = {}
    for shape in sorted(shapes, key=lambda shape: (sum(map(len, shape)), len(shape[0]), shape)):
        found.setdefault(len(shape), []).append(shape)
    return found


@lru_cache(maxsize=4096)
def _bracketing(items: tuple[Shape, ...], allowed: frozenset[Shape]) -> Shape | None:
    """The shape (X sequence), for the shallowest allowed sequence made of these subtrees."""
    for shape in _by_width(allowed).get(sum(map(len, items)), ()):
        if _made_of(shape, items):
            return pair(LEAF, shape)
    return None


def _made_of(shape: Shape, items: tuple[Shape, ...]) -> bool:
    """Whether `shape` is some bracketing of the subtrees `items`."""
    start = 0
    for item in items:
        if item != LEAF:
            root = shape[start].removesuffix(item[0])
            if shape[start : start + len(item)] != tuple([root + path for path in item]):
                return False
        start += len(item)
    return True
