"""Why no fact answers a goal: the first of its symbols whose inverse image misses the others'.

The goal is unified again with more and more of its symbols, and variables for the rest, to find
the one at which the matches run out.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from fraclog.explanation.lookup import (
    Hit,
    Lookup,
    aligned,
    first_matches,
    is_variable,
    look_up,
    pulled_back,
)
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.regions import inverse_images
from fraclog.geometry.survey import pull_back
from fraclog.iraam.symbols import VAR, StructureSymbol, Symbol, argument_count
from fraclog.iraam.trees import flatten_clause, unflatten
from fraclog.iraam.unification import Unifier
from fraclog.prolog.terms import Term, key_of, make_term
from fraclog.prolog.terms.unify import unifier as unifying_bindings


class Gap(NamedTuple):
    """The nearest that a symbol's inverse image comes to what the given leaves have in common."""

    hit: Hit
    disc: Discs
    """The symbol's nearest disc."""
    inverse: Geometry
    line: shapely.LineString
    """The shortest line from the hit's intersection to that disc's inverse image."""


@dataclass(frozen=True)
class Miss:
    """A fact that was sought in vain."""

    lookup: Lookup
    """The trees that agree with the goal for longest. It seeks the leaf where they differ."""
    symbol: Symbol | None = None
    """What the goal has there, or None if it is variables that keep the trees from unifying."""
    discs: int = 0
    """How many discs carry that symbol."""
    gap: Gap | None = None
    """None if the leaf's path reaches none of them."""


def find_miss(unifier: Unifier, goal: Term, text: str) -> Miss | None:
    """Why no fact answers a goal. None if its predicate has no facts, or by now one answers it.

    Args:
        unifier: The model to search.
        goal: A goal that has failed.
        text: How to write it.
    """
    wanted = flatten_clause(goal)[1:]

    def fails(count: int) -> bool:
        return next(unifier.find(_opening(goal, wanted[:count])), None) is None

    if type(goal) is not tuple or fails(0):
        return None
    agreed = bisect_left(range(len(wanted) + 1), True, lo=1, key=fails) - 1
    opening = _opening(goal, wanted[:agreed])
    if agreed < len(wanted):
        lookup = _where_they_differ(unifier, opening, agreed, text)
        if lookup:
            discs = unifier.model.discs[unifier.discs_of(wanted[agreed])]
            return Miss(lookup, wanted[agreed], len(discs), _gap(lookup, discs))
    nearest = look_up(unifier, opening, text)
    if nearest is None:
        return None
    clauses = map(unifier.links.clause, nearest.trees)
    if any(unifying_bindings(goal, clause) is not None for clause in clauses):
        return None
    return Miss(nearest)


def _opening(goal: Term, symbols: Sequence[Symbol]) -> Term:
    """The goal's first few symbols, with variables for all the rest.

    No variable is repeated, since discs cannot see that: p(X, X) would have to read all of p.
    """
    name, arity = key_of(goal)
    unfilled = arity - len(symbols) + sum(map(argument_count, symbols))
    padded = [*symbols, *[StructureSymbol(VAR, 0)] * unfilled]
    linear = [StructureSymbol(VAR, n) if is_variable(s) else s for n, s in enumerate(padded)]
    return make_term(name, unflatten(linear))


def _where_they_differ(unifier: Unifier, opening: Term, index: int, text: str) -> Lookup | None:
    """The trees, which may be parts, in which matches of `opening` have their `index`-th symbol."""
    matches, more = first_matches(unifier, opening)
    wanted = flatten_clause(opening)[1:]
    hits: list[Hit] = []
    first_way = None
    for match in matches:
        leaves = aligned(wanted, list(unifier.links.leaves(match.tree)))
        if index not in leaves or is_variable(leaves[index].symbol):
            continue
        tree, place, _ = leaves[index]
        named = [leaf for n, leaf in leaves.items() if n < index and not is_variable(wanted[n])]
        given = [0, *(leaf.place for leaf in named if leaf.tree is tree)]
        first_way = first_way or (tree.shape, given, place)
        if (tree.shape, given, place) == first_way:
            hits.append(Hit(tree, shapely.intersection_all([pulled_back(tree, n) for n in given])))
    if first_way is None:
        return None
    _, given, place = first_way
    return Lookup(text, hits, given, [place], more or len(hits) < len(matches), unifier.links)


def _gap(lookup: Lookup, discs: Discs) -> Gap | None:
    """The nearest of the discs. Boxes bound each distance from below, so few need be drawn."""
    if not len(discs):
        return None
    decoder, path = lookup.trees[0].attractor.decoder, lookup.shape[lookup.sought[0]]
    hits = lookup.distinct(lookup.given)
    boxes = pull_back(decoder, path, discs)
    reached = np.flatnonzero((boxes.low <= boxes.high).all(axis=0))
    outlines = shapely.box(*boxes.low[:, reached], *boxes.high[:, reached])
    envelopes = shapely.envelope([hit.intersection for hit in hits])
    at_least = shapely.distance(envelopes[:, None], outlines)
    best = None
    for entry in np.argsort(at_least, axis=None).tolist():
        row, column = divmod(entry, len(reached))
        if best and best.line.length <= at_least[row, column]:
            break
        disc = discs[reached[column : column + 1]]
        (inverse,) = inverse_images(decoder, (path,), disc)
        line = shapely.shortest_line(hits[row].intersection, inverse)
        if line and (best is None or line.length < best.line.length):
            best = Gap(hits[row], disc, inverse, line)
    return best
