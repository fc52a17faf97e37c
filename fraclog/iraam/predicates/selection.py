"""Answering a batch of goals from asserted facts, whose labels are symbols and not codes."""

from collections.abc import Mapping, Sequence

import numpy as np

from fraclog.iraam.pack.spare_discs import read_together
from fraclog.iraam.predicates.clause_list import ClauseList, by_clause_id
from fraclog.iraam.predicates.entries import ClauseEntry
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.witnesses.table import FEWEST_FOR_NUMPY
from fraclog.prolog.terms import Ref, Term
from fraclog.support.arrays import Ints, distinct, join_rows, row_keys

_READS_PER_LOOK_UP = 4
"""One goal's look-up costs about as much as decoding this many facts in bulk."""


def candidates(
    asserted: ClauseList, arity: int, version: int, symbols: SymbolTable, bound: Mapping[int, Ints]
) -> list[ClauseEntry]:
    """In order, the facts that a batch of goals may match.

    Args:
        asserted: The facts.
        arity: How many arguments they have.
        version: Their predicate's version.
        symbols: What the codes stand for.
        bound: For each argument that the goals bind, by position, its code in each goal.
    """
    if not bound:
        return asserted.in_order()
    different, _ = distinct(row_keys(list(bound.values())))
    if _READS_PER_LOOK_UP * len(different) >= len(asserted.by_id):
        return asserted.in_order()
    columns: list[list[Term]] = [[Ref()] * len(different)] * arity
    for place, codes in bound.items():
        columns[place] = symbols.values.array[codes[different]].tolist()
    found: set[ClauseEntry] = set()
    for goal in zip(*columns, strict=True):
        found.update(asserted.matching(goal, version))
    return sorted(found, key=by_clause_id)


def select_among(
    entries: list[ClauseEntry],
    symbols: SymbolTable,
    count: int,
    bound: Mapping[int, Ints],
    wanted: Sequence[int],
) -> list[Ints]:
    """Decode some facts, and join them with a batch of goals.

    Args:
        entries: The facts, in order.
        symbols: What the codes stand for.
        count: The number of goals.
        bound: For each argument that the goals bind, by position, its code in each goal.
        wanted: The positions of the arguments to report.

    Returns:
        Each answer's goal, its fact's id, and a column of codes for each wanted argument.
    """
    # Another thread may have asserted a nested fact since the caller asked `is_flat`.
    entries = [entry for entry in entries if entry.is_flat]
    if len(entries) >= FEWEST_FOR_NUMPY and all(len(entry.spares) == 1 for entry in entries):
        rows = read_together([entry.spares[0] for entry in entries])
    else:
        rows = [entry.body() for entry in entries]
    columns = {place: symbols.intern([row[place] for row in rows]) for place in {*bound, *wanted}}
    goal, row = join_rows(count, list(bound.values()), len(rows), [columns[p] for p in bound])
    clause_ids = np.array([entry.clause_id for entry in entries], dtype=np.int64)
    return [goal, clause_ids[row], *(columns[place][row] for place in wanted)]
