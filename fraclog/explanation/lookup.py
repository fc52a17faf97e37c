"""What the unification of one goal did, in the terms of Levy and Pollack's section 7.

The *given* leaves are those whose discs were pulled back to the root and intersected. The *sought*
leaves are those that were read by pushing the intersection forward.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from shapely import Geometry

from fraclog.explanation.names import leaf_name
from fraclog.geometry.regions import inverse_images
from fraclog.geometry.shapes import Shape
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.symbols import VAR, StructureSymbol, Symbol, argument_count, identity
from fraclog.iraam.trees import flatten_clause
from fraclog.iraam.unification import Match, Unifier
from fraclog.iraam.unification.links import Leaf, Links, is_link
from fraclog.iraam.unification.matches import in_clause_order
from fraclog.iraam.unification.search import BATCH
from fraclog.prolog.terms import Term

MOST_SHOWN = 12
"""How many of the facts that answer a goal are followed."""


class Hit(NamedTuple):
    """A tree, and the intersection of the given leaves' inverse images in which it was found."""

    tree: DecodedTree
    intersection: Geometry


@dataclass(frozen=True)
class Lookup:
    """Trees of one shape that were found in the same way."""

    goal: str
    hits: list[Hit]
    given: list[int]
    """The places of the given leaves. The head's, which is 0, comes first."""
    sought: list[int]
    more: bool
    """Whether other trees were found too."""
    links: Links

    @property
    def trees(self) -> list[DecodedTree]:
        """The tree of each hit."""
        return [hit.tree for hit in self.hits]

    @property
    def shape(self) -> Shape:
        """The shape that they share."""
        return self.hits[0].tree.shape

    def name(self, tree: DecodedTree, place: int) -> str:
        """What to call the leaf of `tree` at `place`."""
        return leaf_name(tree.symbols[place], self.links)

    def distinct(self, places: Sequence[int]) -> list[Hit]:
        """One hit for each choice of discs at these `places`."""
        hits = {tuple(hit.tree.discs[place] for place in places): hit for hit in self.hits}
        return list(hits.values())


def pulled_back(tree: DecodedTree, place: int) -> Geometry:
    """The inverse image of the disc at one `place` of `tree`."""
    leaf = slice(place, place + 1)
    return inverse_images(tree.attractor.decoder, tree.shape[leaf], tree.circles[leaf])[0]


def first_matches(unifier: Unifier, goal: Term) -> tuple[list[Match], bool]:
    """A few of the matches that `unifier` finds for `goal`, and whether there are more.

    Finding a million to show a dozen would take minutes, so they are the earliest of one batch.
    """
    matches = in_clause_order(list(islice(unifier.find(goal), BATCH)))
    return matches[:MOST_SHOWN], len(matches) > MOST_SHOWN


def look_up(unifier: Unifier, goal: Term, text: str) -> Lookup | None:
    """How the facts that answer a goal are found, or None if there are none.

    Args:
        unifier: The model to search.
        goal: The goal.
        text: How to write it.
    """
    matches, more = first_matches(unifier, goal)
    if not matches:
        return None
    wanted = flatten_clause(goal)[1:]
    ways = [(match.tree.shape, *_roles(match, wanted, unifier.links)) for match in matches]
    alike = [match for match, way in zip(matches, ways, strict=True) if way == ways[0]]
    hits = [Hit(match.tree, match.searched) for match in alike]
    _, given, sought = ways[0]
    return Lookup(text, hits, given, sought, more or len(alike) < len(matches), unifier.links)


def _roles(match: Match, wanted: Sequence[Symbol], links: Links) -> tuple[list[int], list[int]]:
    """The given and the sought places of a match's tree. A link can be both."""
    tree, cut_by = match.tree, set(map(identity, match.cut_by))
    leaves = aligned(wanted, list(links.leaves(tree)))
    given = {leaf.top for index, leaf in leaves.items() if identity(wanted[index]) in cut_by}
    asked = {leaf.top for index, leaf in leaves.items() if is_variable(wanted[index])}
    sought = [
        place
        for place in range(1, len(tree.shape))
        if place not in given or (place in asked and is_link(tree.symbols[place]))
    ]
    return [0, *sorted(given)], sought


def aligned(wanted: Sequence[Symbol], leaves: Sequence[Leaf]) -> dict[int, Leaf]:
    """The leaf that stands in the place of each wanted symbol, up to the first that differs.

    Args:
        wanted: The symbols of a goal's arguments, in prefix order. The result has their indices.
        leaves: The leaves of a fact's arguments, in the same order.
    """
    held = [leaf.symbol for leaf in leaves]
    found = {}
    in_goal = in_fact = 0
    while in_goal < len(wanted):
        found[in_goal] = leaves[in_fact]
        if is_variable(wanted[in_goal]) or is_variable(held[in_fact]):
            in_goal, in_fact = _term_end(wanted, in_goal), _term_end(held, in_fact)
        elif identity(wanted[in_goal]) == identity(held[in_fact]):
            in_goal, in_fact = in_goal + 1, in_fact + 1
        else:
            break
    return found


def is_variable(symbol: Symbol) -> bool:
    """Whether `symbol` is one of a clause's variables."""
    return isinstance(symbol, StructureSymbol) and symbol.kind == VAR


def _term_end(symbols: Sequence[Symbol], start: int) -> int:
    """The index just past the term that begins at `start`."""
    unread_terms, end = 1, start
    while unread_terms:
        unread_terms += argument_count(symbols[end]) - 1
        end += 1
    return end
