"""What shows that a fact is held: its discs, their inverse images, and a point where they meet."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, log10

from shapely import Geometry

from fraclog.geometry.regions import inverse_images
from fraclog.iraam.decoding import DecodedTree, decode
from fraclog.iraam.margin import best_point
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.unification import Match, Unifier
from fraclog.prolog.terms import Term, arguments_of, key_of
from fraclog.prolog.terms.unify import unifier as unifying_bindings

MOST_DIGITS = 17
"""So many decimals tell any two float64 values in the unit square's middle apart."""


@dataclass(frozen=True)
class Evidence:
    """A fact of a proof, and its match. Whatever did not fit in its tree is in its `parts`."""

    fact: str
    match: Match
    parts: list[DecodedTree]
    model: Model

    @property
    def tree(self) -> DecodedTree:
        """The fact's own tree."""
        return self.match.tree

    @cached_property
    def inverse_images(self) -> list[Geometry]:
        """The inverse image of each leaf's disc."""
        return inverse_images(self.model.decoder, self.tree.shape, self.tree.circles)

    @property
    def intersection(self) -> Geometry:
        """The points that decode to the tree."""
        return self.match.region

    @cached_property
    def point(self) -> tuple[float, float]:
        """One of those points, well inside and short enough to type."""
        return short_point(self.model, self.tree)


def find_evidence(
    unifier: Unifier, store: FractalStore, goal: Term, clause_id: int, text: str
) -> Evidence | None:
    """Unify a goal of a proof with the discs. None if the fact that proved it has been retracted.

    Args:
        unifier: The model to search.
        store: The same clauses as the resolver has them. It says only which of the matches the
            proof used, as several facts may unify with the goal.
        goal: The goal, as the proof left it.
        clause_id: The fact that proved it.
        text: How to write it.
    """
    arguments = arguments_of(goal)
    predicate = store.predicates.get(key_of(goal))
    candidates = [
        candidate
        for candidate, row in (predicate.facts(arguments) if predicate else ())
        if unifying_bindings(("", *row[: len(arguments)]), ("", *arguments)) is not None
    ]
    if clause_id not in candidates:
        return None
    match = unifier.matches(goal)[candidates.index(clause_id)]
    return Evidence(text, match, unifier.links.parts(match.tree), unifier.model)


def short_point(model: Model, tree: DecodedTree) -> tuple[float, float]:
    """The point of `tree` with the widest margin in `model`, in no more digits than it needs."""
    (x, y), margin = best_point(tree)
    for digits in range(digits_for(margin), MOST_DIGITS):
        point = round(x, digits), round(y, digits)
        decoded = decode(model, *point)
        if (decoded.shape, decoded.discs) == (tree.shape, tree.discs):
            return point
    return tree.witness


def digits_for(size: float) -> int:
    """How many decimals place a point well within something of this `size`."""
    return min(ceil(-log10(size)) + 1, MOST_DIGITS) if size > 0 else MOST_DIGITS
