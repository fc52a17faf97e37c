"""Why no fact answers a goal: the first of its symbols whose inverse image misses the others'."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from fraclog.explanation.lookup import (
    FOLLOWED,
    Lookup,
    aligned,
    given_places,
    is_variable,
    look_up,
    matching,
    spelling,
)
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.regions import inverse_images
from fraclog.geometry.survey import pull_back
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.symbols import VAR, StructureSymbol, Symbol, argument_count
from fraclog.iraam.trees import flatten_clause, unflatten
from fraclog.prolog.terms import Term, key_of, make_term


class Gap(NamedTuple):
    """The nearest that a symbol's inverse image comes to what the given leaves have in common."""

    tree: DecodedTree
    disc: Discs
    inverse: Geometry
    line: shapely.LineString


@dataclass(frozen=True)
class Miss:
    lookup: Lookup
    """The trees that agree with the goal for longest. It seeks the leaf where they differ."""
    symbol: Symbol | None = None
    """What the goal has there, or None if it is variables that keep the trees from unifying."""
    discs: int = 0
    """How many discs carry that symbol."""
    gap: Gap | None = None
    """None if the leaf's path reaches none of them."""


def find_miss(store: FractalStore, model: Model, goal: Term, text: str) -> Miss | None:
    """None if the goal's predicate has no facts, or if by now one of them answers it."""
    wanted = flatten_clause(goal)[1:]

    def fails(count: int) -> bool:
        return next(matching(store, _opening(goal, wanted, count)), None) is None

    if type(goal) is not tuple or fails(0) or not fails(len(wanted)):
        return None
    agreed = bisect_left(range(len(wanted)), True, key=fails) - 1
    opening = _opening(goal, wanted, agreed)
    lookup = _parting(store, opening, wanted[: agreed + 1], text)
    if lookup is None:
        nearest = look_up(store, opening, text)
        return Miss(nearest) if nearest else None
    discs = model.discs[model.discs_of(wanted[agreed])]
    return Miss(lookup, wanted[agreed], len(discs), _gap(lookup, discs) if len(discs) else None)


def _opening(goal: Term, wanted: Sequence[Symbol], count: int) -> Term:
    """The goal's first `count` symbols, with fresh variables for all the rest."""
    name, arity = key_of(goal)
    owed = arity - count + sum(map(argument_count, wanted[:count]))
    fresh = [StructureSymbol(VAR, len(wanted) + number) for number in range(owed)]
    return make_term(name, unflatten([*wanted[:count], *fresh]))


def _parting(
    store: FractalStore, opening: Term, wanted: Sequence[Symbol], text: str
) -> Lookup | None:
    """The trees in which facts that match `opening` have another label than the last wanted."""
    orders, last = list(islice(matching(store, opening), FOLLOWED + 1)), len(wanted) - 1
    found: dict[tuple[object, ...], Lookup] = {}
    for order in orders[:FOLLOWED]:
        own, *parts = store.trees(order)
        leaves = aligned(flatten_clause(opening)[1:], spelling(own, parts))
        if last in leaves and not (is_variable(wanted[last]) or is_variable(leaves[last].symbol)):
            tree, place = leaves[last]
            given = given_places(tree, wanted, {i: leaves[i] for i in leaves if i < last})
            alike = Lookup(text, [], given, [place], False)
            found.setdefault((tree.shape, place, *given), alike).trees.append(tree)
    for first in found.values():
        return Lookup(text, first.trees, first.given, first.sought, len(first.trees) < len(orders))
    return None


def _gap(lookup: Lookup, discs: Discs) -> Gap | None:
    """Boxes bound each distance from below, so few inverse images need be drawn."""
    decoder, path = lookup.trees[0].attractor.decoder, lookup.shape[lookup.sought[0]]
    trees = lookup.distinct(lookup.given)
    areas = [lookup.common(tree) for tree in trees]
    boxes = pull_back(decoder, path, discs)
    reached = np.flatnonzero(boxes.meet(boxes))
    outlines = shapely.box(*boxes.low[:, reached], *boxes.high[:, reached])
    bounds = shapely.distance(shapely.envelope(areas)[:, None], outlines)
    best = None
    for entry in np.argsort(bounds, axis=None).tolist():
        row, column = divmod(entry, len(reached))
        if best and best.line.length <= bounds[row, column]:
            break
        disc = discs[reached[column : column + 1]]
        (inverse,) = inverse_images(decoder, (path,), disc)
        line = shapely.shortest_line(areas[row], inverse)
        if line and not (best and best.line.length <= line.length):
            best = Gap(trees[row], disc, inverse, line)
    return best
