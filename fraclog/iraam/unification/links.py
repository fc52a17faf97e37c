"""Links, which are ours and not the paper's: a leaf that stands for the body of another tree.

That tree is a *part*, and its head has the link's number. Following a link down is one more
search, under that head. Going up from a disc to the links that lead to it lets a goal's constant
narrow the search however deeply it is buried.
"""

from collections.abc import Iterable, Iterator, Sequence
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

READ_AHEAD_FROM = 16
"""Each level of links costs a search. Deeper than this, parts are read before they are needed."""

MOST_LEVELS_UP = 40
"""Above so many levels of links, it is cheaper to suppose that any link may lead to a disc."""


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
        searches = 0
        while level := {symbol.name for symbol in symbols if is_link(symbol)}:
            if missing := sorted(number for number in level if number not in self._parts):
                wanted = np.isin(self._part_numbers, missing)
                if searches >= READ_AHEAD_FROM:
                    # A clause's parts are mostly numbered in a run, so read ever further ahead.
                    reach = 8 << min(searches - READ_AHEAD_FROM, 32)
                    wanted |= abs(self._part_numbers - missing[0]) <= reach
                self._find(self._part_discs[wanted])
                searches += 1
            symbols = [symbol for number in level for symbol in self._parts[number].symbols]

    def part(self, link: StructureSymbol) -> DecodedTree:
        """The tree that `link` leads to. For many links, it is quicker to `fetch` them first."""
        if link.name not in self._parts:
            self._find(self._part_discs[self._part_numbers == link.name])
        return self._parts[link.name]

    def parts(self, tree: DecodedTree) -> list[DecodedTree]:
        """Every part that `tree` leads to, the nearest first."""
        trees = [tree]
        for parent in trees:  # which grows as it is walked
            trees += [self.part(symbol) for symbol in parent.symbols if is_link(symbol)]
        return trees[1:]

    def leaves(self, tree: DecodedTree) -> Iterator[Leaf]:
        """The leaves of `tree`'s body in prefix order, with each link replaced by its part's."""
        pending = [Leaf(tree, place, place) for place in reversed(range(1, len(tree.shape)))]
        while pending:
            leaf = pending.pop()
            symbol = leaf.symbol
            if is_link(symbol):
                part = self.part(symbol)
                places = reversed(range(1, len(part.shape)))
                pending += (Leaf(part, place, leaf.top) for place in places)
            else:
                yield leaf

    def clause(self, tree: DecodedTree) -> Term:
        """The fact or rule that `tree` spells, with fresh variables."""
        return clause_of(_head(tree), unflatten([leaf.symbol for leaf in self.leaves(tree)]))

    def leading_to(self, discs: Ints) -> Ints:
        """The discs of every link that leads, in any number of steps, to one of these `discs`.

        A few other links may be among them.
        """
        reached = np.zeros(len(self._link_discs), dtype=bool)
        for _ in range(MOST_LEVELS_UP):
            if reached.all() or not len(discs):
                return self._link_discs[reached]
            new = np.isin(self._link_numbers, self._parts_with(discs)) & ~reached
            reached |= new
            discs = self._link_discs[new]
        return self._link_discs

    def _find(self, heads: Ints) -> None:
        for found in self._search.trees(heads):
            self._parts[_head(found.tree).name] = found.tree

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
