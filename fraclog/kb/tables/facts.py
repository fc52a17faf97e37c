"""Columns of constants as the arrays that the store packs, with no term made for any row."""

from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from fraclog.prolog.store import Clauses, PrefixRun
from fraclog.prolog.syntax.literals import atom_text
from fraclog.prolog.terms import CONS, Key, Term
from fraclog.support.arrays import Ints
from fraclog.support.errors import FraclogError

MISSING = ""
"""The atom that stands for an empty cell or a missing value."""

_SYNTAX = {(":-", 1), (":-", 2), ("?-", 1), ("-->", 2), ("=>", 2), (CONS, 2)}
"""Terms of these names would be read back as rules, directives or lists."""


class Column(NamedTuple):
    """A column, dictionary-encoded."""

    values: list[Term]
    codes: Ints
    """For each row, an index into `values`."""


class Facts(NamedTuple):
    """A table's clauses."""

    clauses: Clauses
    predicates: frozenset[Key]
    """A table without rows has its predicate all the same."""


def encode(cells: Sequence[Hashable]) -> Column:
    """The distinct cells in order of appearance, and each cell's index among them.

    Args:
        cells: Values that are the same if Python finds them equal.
    """
    # One pass through the dictionary: each cell gets the number of the row where it first came.
    first_rows: dict[Hashable, int] = {}
    rows = np.fromiter(map(first_rows.setdefault, cells, count()), np.int64, len(cells))
    is_first = rows == np.arange(len(rows))
    return Column(list(first_rows), (np.cumsum(is_first) - 1)[rows])


def table_facts(name: str, columns: Sequence[Column], is_reserved: Callable[[Key], bool]) -> Facts:
    """The fact name(a, b, ...) for each row.

    Args:
        name: The predicate's name.
        columns: One or more, all of one length.
        is_reserved: Says which predicates a program may not define.
    """
    names = Column([name], np.zeros(len(columns[0].codes), np.int64))
    return _facts(names, columns, is_reserved)


def triple_facts(columns: Sequence[Column], is_reserved: Callable[[Key], bool]) -> Facts:
    """The fact relation(head, tail) for each row.

    Args:
        columns: Heads, relations and tails. The relations are atoms.
        is_reserved: Says which predicates a program may not define.
    """
    heads, relations, tails = columns
    return _facts(relations, [heads, tails], is_reserved)


def _facts(names: Column, arguments: Sequence[Column], is_reserved: Callable[[Key], bool]) -> Facts:
    arity = len(arguments)
    keys = frozenset((name, arity) for name in names.values)
    for key in keys:
        if key in _SYNTAX or is_reserved(key):
            raise FraclogError(
                f"a table cannot define {atom_text(key[0])}/{arity}, which is built in; "
                "give it another name"
            )
    if not len(names.codes):
        return Facts(Clauses(), keys)
    if any(tuple in set(map(type, column.values)) for column in arguments):
        return Facts(Clauses(_terms([names, *arguments])), keys)
    # In prefix order a fact is its name and then its arguments, which is a row of this matrix.
    constants: list[Term] = []
    symbols = np.empty((len(names.codes), 1 + arity), np.int64)
    for place, column in enumerate([names, *arguments]):
        symbols[:, place] = column.codes + len(constants)
        constants += column.values
    sizes = np.zeros_like(symbols)
    sizes[:, 0] = arity
    run = PrefixRun(symbols.ravel(), sizes.ravel(), np.arange(0, symbols.size, 1 + arity))
    return Facts(Clauses([run], constants), keys)


def _terms(columns: Sequence[Column]) -> list[Term]:
    """Each row as a term. A column that holds lists or compound terms takes this slower way."""
    cells = [map(column.values.__getitem__, column.codes.tolist()) for column in columns]
    return list(zip(*cells, strict=True))
