"""Extending many partial answers by one goal.

Constants travel as their codes, the integers that `Store.codes` gives them.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from fraclog.prolog.batch.literals import INEQUALITIES, Literal
from fraclog.prolog.store import Store
from fraclog.prolog.terms import Ref, Term
from fraclog.support.arrays import Ints, JoinTooLargeError, chunks
from fraclog.support.budget import check_budget

BATCH = 1 << 20
"""Goals in one call of `select`. Large batches repeat keys, and a key is looked up only once."""


class Selectable(Protocol):
    """A relation that answers many goals at once: a predicate's facts, or what rules derived."""

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        """As `Predicate.select`."""


class Bindings(NamedTuple):
    """Partial answers: a column of codes for each variable that has a value."""

    size: int
    columns: dict[Ref, Ints]

    def take(self, rows: Ints) -> "Bindings":
        """The partial answers with these numbers."""
        return Bindings(len(rows), {ref: codes[rows] for ref, codes in self.columns.items()})

    def column(self, term: Term, store: Store) -> Ints:
        """The code, in each partial answer, of a variable or of one of `store`'s constants."""
        if type(term) is Ref:
            return self.columns[term]
        return store.codes([term]).repeat(self.size)


EMPTY_ANSWER = Bindings(1, {})
"""One partial answer that binds nothing, from which every conjunction starts."""


def extend(
    bindings: Bindings, goal: Literal, relation: Selectable | None, store: Store
) -> Iterator[tuple[Ints, Bindings]]:
    """Join partial answers with one more goal, in Prolog's order.

    Args:
        bindings: The partial answers so far.
        goal: The next goal.
        relation: What answers it, or None if it is one of the `INEQUALITIES`.
        store: Gives the codes of the goal's constants.

    Yields:
        Piece by piece, the row of `bindings` that each longer answer extends, and those answers.
    """
    numbers = np.arange(bindings.size)
    # A stack of runs of consecutive rows, with the earliest on top.
    pending = [numbers[part] for part in chunks(bindings.size, BATCH)][::-1]
    while pending:
        rows = pending.pop()
        if not len(rows):
            return
        check_budget()
        part = bindings if len(rows) == bindings.size else bindings.take(rows)
        try:
            parents, found = _answers(part, goal, relation, store)
        except JoinTooLargeError:
            earlier, later = np.array_split(rows, 2)
            pending += later, earlier
        else:
            yield parents + rows[0], Bindings(len(parents), part.take(parents).columns | found)


def _answers(
    bindings: Bindings, goal: Literal, relation: Selectable | None, store: Store
) -> tuple[Ints, dict[Ref, Ints]]:
    """The row that each answer extends, and a column for each variable that the goal binds."""
    known = goal.known_places(bindings.columns)
    bound = {place: bindings.column(goal.arguments[place], store) for place in known}
    if relation is None:
        assert goal.key in INEQUALITIES
        return np.flatnonzero(bound[0] != bound[1]), {}
    wanted = [place for place in range(len(goal.arguments)) if place not in bound]
    parents, *columns = relation.select(bindings.size, bound, wanted)
    found: dict[Ref, Ints] = {}
    # A variable that occurs twice, as in likes(X, X), must have the same value at both places.
    agreements = []
    for place, column in zip(wanted, columns, strict=True):
        variable = goal.arguments[place]
        if variable in found:
            agreements.append(found[variable] == column)
        else:
            found[variable] = column
    if not agreements:
        return parents, found
    rows = np.flatnonzero(np.all(agreements, axis=0))
    return parents[rows], {variable: column[rows] for variable, column in found.items()}


def conjoin(
    bindings: Bindings, goals: Sequence[tuple[Literal, Selectable | None]], store: Store
) -> Iterator[tuple[Ints, Bindings]]:
    """As `extend`, by each of `goals` in turn. Each comes with the relation that answers it."""
    if not goals:
        yield np.arange(bindings.size), bindings
        return
    goal, relation = goals[0]
    for parents, extended in extend(bindings, goal, relation, store):
        for rows, complete in conjoin(extended, goals[1:], store):
            yield parents[rows], complete
