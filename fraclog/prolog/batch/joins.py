"""Extending many partial answers by one goal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from fraclog.prolog.batch.literals import DIFFER, Literal
from fraclog.prolog.store import Store
from fraclog.prolog.terms import Ref, Term
from fraclog.support.arrays import Ints, JoinTooLargeError, chunks
from fraclog.support.budget import check_budget

BATCH = 1 << 20
"""Goals in one call of `select`. Large batches repeat keys, and a key is looked up only once."""


class Selectable(Protocol):
    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        """As `Predicate.select`."""


class Bindings(NamedTuple):
    """Partial answers: a column of codes for each variable that has a value."""

    size: int
    columns: dict[Ref, Ints]

    def take(self, rows: Ints) -> "Bindings":
        return Bindings(len(rows), {ref: codes[rows] for ref, codes in self.columns.items()})

    def column(self, term: Term, store: Store) -> Ints:
        return self.columns[term] if type(term) is Ref else store.codes([term]).repeat(self.size)


UNIT = Bindings(1, {})


def extend(
    bindings: Bindings, goal: Literal, relation: Selectable | None, store: Store
) -> Iterator[tuple[Ints, Bindings]]:
    """The answers to `goal` in Prolog's order, piece by piece, and the row that each extends."""
    pending = [np.arange(bindings.size)[part] for part in chunks(bindings.size, BATCH)][::-1]
    while pending and len(rows := pending.pop()):
        check_budget()
        part = bindings if len(rows) == bindings.size else bindings.take(rows)
        try:
            owner, found = _answers(part, goal, relation, store)
        except JoinTooLargeError:
            pending += np.array_split(rows, 2)[::-1]
        else:
            yield owner + rows[0], Bindings(len(owner), part.take(owner).columns | found)


def _answers(
    bindings: Bindings, goal: Literal, relation: Selectable | None, store: Store
) -> tuple[Ints, dict[Ref, Ints]]:
    known = goal.known_places(bindings.columns)
    bound = {place: bindings.column(goal.arguments[place], store) for place in known}
    if relation is None:
        assert goal.key in DIFFER
        return np.flatnonzero(bound[0] != bound[1]), {}
    wanted = [place for place in range(len(goal.arguments)) if place not in bound]
    owner, *columns = relation.select(bindings.size, bound, wanted)
    found: dict[Ref, Ints] = {}
    agree = [
        found[variable] == column
        for place, column in zip(wanted, columns, strict=True)
        if found.setdefault(variable := goal.arguments[place], column) is not column
    ]
    if not agree:
        return owner, found
    rows = np.flatnonzero(np.all(agree, axis=0))
    return owner[rows], {variable: column[rows] for variable, column in found.items()}


def conjoin(
    bindings: Bindings, goals: Sequence[tuple[Literal, Selectable | None]], store: Store
) -> Iterator[tuple[Ints, Bindings]]:
    """`extend` by each goal in turn."""
    if not goals:
        yield np.arange(bindings.size), bindings
        return
    for owner, grown in extend(bindings, *goals[0], store):
        for row, complete in conjoin(grown, goals[1:], store):
            yield owner[row], complete
