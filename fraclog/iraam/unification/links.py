"""Links, which are ours and not the paper's: a leaf that stands for the body of another tree.

That tree is a *part*, and its head has the link's number. Following a link down is one more
search, under that head. Going up from a disc to the links that lead to it lets a goal's constant
narrow the search however deeply it is buried.
"""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple, TypeGuard

import numpy as np

from fraclog.geometry.attractor import map_range
from fraclog.geometry.decoder import SIDES
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.boxes import SQUARE
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import LINK, PART, StructureSymbol, Symbol
from fraclog.iraam.trees import clause_of, unflatten
from fraclog.iraam.unification.search import TreeSearch
from fraclog.prolog.terms import Term
from fraclog.support.arrays import Ints

LONG_CHAIN = 6
"""Each link in a chain costs a search. Past this many, it is cheaper to take more than needed."""


class Leaf(NamedTuple):
    """A leaf of a clause, in its own tree or in one of its parts."""

    tree: DecodedTree
    place: int
    top: int
    """The place in the clause's own tree of this leaf, or of the link that leads to it."""

    @property
    def symbol(self) -> Symbol:
        """What its disc carries."""
        return self.tree.symbols[self.place]


def is_link(symbol: Symbol) -> TypeGuard[StructureSymbol]:
    """Whether `symbol` stands for the items of a part."""
    return type(symbol) is StructureSymbol and symbol.kind == LINK


class Links:
    """The links of a `model`, which are followed by its `search`. Parts are found once."""

    def __init__(self, model: Model, search: TreeSearch) -> None:
        self._model, self._search = model, search
        self._parts: dict[int, DecodedTree] = {}
        self._link_discs, self._link_numbers = _numbered(model, LINK)
        self._part_discs, self._part_numbers = _numbered(model, PART)

    def fetch(self, symbols: Iterable[Symbol]) -> None:
        """Find every part that the links among these `symbols` lead to, a level at a time."""
        for depth in count():
            missing = sorted({s.name for s in symbols if is_link(s) and s.name not in self._parts})
            if not missing:
                return
            wanted = np.isin(self._part_numbers, missing)
            if depth >= LONG_CHAIN:
                # A clause's parts are mostly numbered in a run, so read ever further ahead.
                reach = 8 << min(depth - LONG_CHAIN, 32)
                wanted |= abs(self._part_numbers - missing[0]) <= reach
            parts = [found.tree for found in self._search.trees(self._part_discs[wanted])]
            self._parts |= {_head(part).name: part for part in parts}
            symbols = [symbol for part in parts for symbol in part.symbols]

    def part(self, link: StructureSymbol) -> DecodedTree:
        """The tree that `link` leads to."""
        if link.name not in self._parts:
            self.fetch([link])
        return self._parts[link.name]

    def parts(self, tree: DecodedTree) -> list[DecodedTree]:
        """Every part that `tree` leads to, the nearest first."""
        trees = [tree]
        for parent in trees:  # which grows as it is walked
            trees += [self.part(symbol) for symbol in parent.symbols if is_link(symbol)]
        return trees[1:]

    def leaves(self, tree: DecodedTree) -> list[Leaf]:
        """The leaves of `tree`'s body in prefix order, with each link replaced by its part's."""
        leaves = []
        pending = [Leaf(tree, place, place) for place in reversed(range(1, len(tree.shape)))]
        while pending:
            leaf = pending.pop()
            symbol = leaf.symbol
            if is_link(symbol):
                part = self.part(symbol)
                places = reversed(range(1, len(part.shape)))
                pending += (Leaf(part, place, leaf.top) for place in places)
            else:
                leaves.append(leaf)
        return leaves

    def items(self, tree: DecodedTree) -> list[Term]:
        """The terms that `tree`'s body spells, with fresh variables."""
        return unflatten([leaf.symbol for leaf in self.leaves(tree)])

    def clause(self, tree: DecodedTree) -> Term:
        """The fact or rule that `tree` spells, with fresh variables."""
        return clause_of(_head(tree), self.items(tree))

    def leading_to(self, discs: Ints) -> Ints:
        """The discs of every link that leads, in any number of steps, to one of these `discs`.

        A few other links may be among them.
        """
        reached = np.zeros(len(self._link_discs), dtype=bool)
        for _ in range(LONG_CHAIN):
            if reached.all() or not len(discs):
                return self._link_discs[reached]
            new = np.isin(self._link_numbers, self._parts_with(discs)) & ~reached
            reached |= new
            discs = self._link_discs[new]
        return self._link_discs

    def _parts_with(self, discs: Ints) -> Sequence[int]:
        """The numbers of the parts that may have one of these discs as a leaf.

        The discs are pulled back along every path, and each possible root is taken left to see
        whose it is. Boxes will do, as a part too many only costs time.
        """
        attractor, decoder = self._model.attractor, self._model.decoder
        heads = self._model.discs[self._part_discs]
        nodes, numbers = TaylorEnclosures.of_discs(self._model.discs[discs]), []
        for _ in range(attractor.depth):
            parents = {}
            for side in SIDES:
                above = nodes[nodes.boxes.meet(map_range(decoder, side))].inverse(decoder, side)
                above = above[above.boxes.meet(SQUARE)]
                terminal, _ = attractor.classify(above)
                parents[side] = above[~terminal]
            # A body is its root's right child.
            for _, hit, _ in heads.meeting(parents["R"].forward(decoder, "L").boxes & SQUARE):
                numbers += self._part_numbers[hit].tolist()
            nodes = TaylorEnclosures.joined(list(parents.values()))
        return numbers


def _head(tree: DecodedTree) -> StructureSymbol:
    head = tree.symbols[0]
    assert isinstance(head, StructureSymbol)
    return head


def _numbered(model: Model, kind: int) -> tuple[Ints, Ints]:
    """The discs of links or of parts, and the number that each carries."""
    discs = np.flatnonzero(model.kinds == kind)
    symbols = (model.symbols[label] for label in model.labels[discs].tolist())
    numbers = [symbol.name for symbol in symbols if isinstance(symbol, StructureSymbol)]
    return discs, np.array(numbers, dtype=np.int64)
