"""A goal put to the geometry as in Levy and Pollack, section 7.

The discs that the goal names are pulled back to the root and intersected. What is left is pushed
forward along the other paths, and the labels that it hits are the answers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeGuard

import shapely
from shapely import Geometry

from fraclog.geometry.regions import inverse_images
from fraclog.geometry.shapes import Shape
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.symbols import LINK, VAR, StructureSymbol, Symbol, argument_count, identity
from fraclog.iraam.trees import flatten_clause
from fraclog.prolog.terms import Term, arguments_of, key_of
from fraclog.prolog.terms.unify import unifier

FOLLOWED = 12
"""How many of the facts that answer a goal are followed."""


class Leaf(NamedTuple):
    tree: DecodedTree
    place: int

    @property
    def symbol(self) -> Symbol:
        return self.tree.symbols[self.place]


@dataclass(frozen=True)
class Lookup:
    """Held trees of one shape that agree with a goal at the `given` leaves."""

    goal: str
    trees: list[DecodedTree]
    given: list[int]
    sought: list[int]
    more: bool
    """Whether other trees agree with it too."""

    @property
    def shape(self) -> Shape:
        return self.trees[0].shape

    def distinct(self, places: list[int]) -> list[DecodedTree]:
        """One tree for each choice of discs at these leaves."""
        trees = {tree.circles.centers[:, places].tobytes(): tree for tree in self.trees}
        return list(trees.values())

    def common(self, tree: DecodedTree) -> Geometry:
        """What the inverse images of a tree's given discs have in common."""
        return shapely.intersection_all([pulled_back(tree, place) for place in self.given])


def pulled_back(tree: DecodedTree, place: int) -> Geometry:
    """The inverse image of one leaf's disc."""
    leaf = slice(place, place + 1)
    return inverse_images(tree.attractor.decoder, tree.shape[leaf], tree.circles[leaf])[0]


def look_up(store: FractalStore, goal: Term, text: str) -> Lookup | None:
    """How the facts that answer a goal are found. None if there are none."""
    stored = key_of(goal) in store.predicates
    orders = list(islice(matching(store, goal), FOLLOWED + 1)) if stored else []
    if not orders:
        return None
    wanted, trees, places = flatten_clause(goal)[1:], [], []
    for order in orders[:FOLLOWED]:
        own, *parts = store.trees(order)
        trees.append(own)
        places.append(given_places(own, wanted, aligned(wanted, spelling(own, parts))))
    shape, given = trees[0].shape, places[0]
    alike = [t for t, p in zip(trees, places, strict=True) if (t.shape, p) == (shape, given)]
    sought = [place for place in range(len(shape)) if place not in given]
    return Lookup(text, alike, given, sought, len(alike) < len(orders))


def matching(store: FractalStore, goal: Term) -> Iterator[int]:
    """The orders of the facts that unify with a goal."""
    arguments = arguments_of(goal)
    for order, row in store.predicates[key_of(goal)].facts(arguments):
        if unifier(("", *row[: len(arguments)]), ("", *arguments)) is not None:
            yield order


def spelling(own: DecodedTree, parts: Sequence[DecodedTree]) -> list[Leaf]:
    """The leaves of a fact's body in prefix order, with each link replaced by its part's."""
    numbered = {getattr(part.symbols[0], "name", None): part for part in parts}
    leaves, pending = [], _body(own)
    while pending:
        leaf = pending.pop()
        if is_link(leaf.symbol):
            pending += _body(numbered[leaf.symbol.name])
        else:
            leaves.append(leaf)
    return leaves


def aligned(wanted: Sequence[Symbol], leaves: Sequence[Leaf]) -> dict[int, Leaf]:
    """The leaf that stands in the place of each wanted symbol, up to the first that differs."""
    held, found, i, j = [leaf.symbol for leaf in leaves], {}, 0, 0
    while i < len(wanted):
        found[i] = leaves[j]
        if is_variable(wanted[i]) or is_variable(held[j]):
            i, j = _item_end(wanted, i), _item_end(held, j)
        elif identity(wanted[i]) == identity(held[j]):
            i, j = i + 1, j + 1
        else:
            break
    return found


def given_places(tree: DecodedTree, wanted: Sequence[Symbol], leaves: dict[int, Leaf]) -> list[int]:
    """The tree's head, and its leaves that carry what the goal has in their place."""
    named = (
        leaf.place
        for i, leaf in leaves.items()
        if leaf.tree is tree
        and not is_variable(wanted[i])
        and identity(leaf.symbol) == identity(wanted[i])
    )
    return [0, *named]


def is_variable(symbol: Symbol) -> bool:
    return isinstance(symbol, StructureSymbol) and symbol.kind == VAR


def is_link(symbol: Symbol) -> TypeGuard[StructureSymbol]:
    return isinstance(symbol, StructureSymbol) and symbol.kind == LINK


def _item_end(symbols: Sequence[Symbol], start: int) -> int:
    owed = 1
    while owed:
        owed, start = owed - 1 + argument_count(symbols[start]), start + 1
    return start


def _body(tree: DecodedTree) -> list[Leaf]:
    """Last leaf first."""
    return [Leaf(tree, place) for place in range(len(tree.shape) - 1, 0, -1)]
