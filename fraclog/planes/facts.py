"""Ground facts as the planes see them: rows of symbol numbers, grouped by the shape of their trees.

A fact is the tree (head body), with arguments nested to the right and no links. Its leaves, read
from left to right, are the symbols that `flatten_clause` gives.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from fraclog.iraam.symbols import FACT, StructureSymbol, Symbol, identities, identity
from fraclog.iraam.trees import clause_of, unflatten
from fraclog.prolog.terms import NIL, Term
from fraclog.support.arrays import Bools, Ints, distinct, row_keys
from fraclog.support.limits import Limit

FACT_LEAVES = Limit("PLANE_LEAVES", 64, "the number of symbols in a fact that the planes take")

Template: TypeAlias = tuple[Symbol | None, ...]
"""A fact's leaves, with None for each constant. likes(tom, pair(a, b)) has the template
(likes/2, None, pair/2, None, None)."""

FactRows: TypeAlias = dict[Template, Ints]
"""For each template, a row of symbol numbers for each of its facts, and a column for each leaf."""

HEAD = "head"
"""What stands for the path of a fact's head, which is not part of the body."""


class Vocabulary:
    """Symbols, numbered in the order in which they were met.

    Args:
        symbols: The first symbols, all different.
    """

    def __init__(self, symbols: Sequence[Symbol] = ()) -> None:
        self.symbols = list(symbols)
        self._numbers: dict[Hashable, int] = {
            key: number for number, key in enumerate(identities(symbols))
        }

    def __len__(self) -> int:
        return len(self.symbols)

    def find(self, symbols: Sequence[Symbol]) -> Ints:
        """The number of each of `symbols`, or -1 for one that has not been met."""
        return np.array([self._numbers.get(key, -1) for key in identities(symbols)], np.int64)

    def add(self, symbols: Sequence[Symbol]) -> Ints:
        """The number of each of `symbols`. Those that have not been met get new ones."""
        numbers = []
        for symbol in symbols:
            number = self._numbers.setdefault(identity(symbol), len(self.symbols))
            if number == len(self.symbols):
                self.symbols.append(symbol)
            numbers.append(number)
        return np.array(numbers, np.int64)

    def constants(self) -> Ints:
        """The numbers of the symbols that are not heads, functors or lists."""
        return np.flatnonzero([type(symbol) is not StructureSymbol for symbol in self.symbols])

    def structures(self, kind: int) -> dict[int, StructureSymbol]:
        """The symbols of one `kind`, such as FACT or FUNCTOR, by their numbers."""
        return {
            number: symbol
            for number, symbol in enumerate(self.symbols)
            if type(symbol) is StructureSymbol and symbol.kind == kind
        }

    def kinds(self) -> list[Ints]:
        """The symbols' numbers, in groups whose members could take each other's place in a fact.

        The constants come first. Heads are grouped by their arity, and so are functors.
        """
        structures = defaultdict(list)
        for number, symbol in enumerate(self.symbols):
            if type(symbol) is StructureSymbol:
                structures[symbol.kind, symbol.size].append(number)
        return [self.constants(), *map(np.array, structures.values())]

    def fact(self, row: Ints) -> Term:
        """The fact that `row`, the numbers of its leaves, stands for."""
        head, *body = (self.symbols[number] for number in row)
        assert type(head) is StructureSymbol
        return clause_of(head, unflatten(body))


def template_of(leaves: Sequence[Symbol]) -> Template:
    """The template of a fact, or of a goal whose variables stand for constants.

    Args:
        leaves: What `flatten_clause` gave.
    """
    head = leaves[0]
    if type(head) is StructureSymbol and head.kind == FACT and not head.size:
        return head, NIL  # this nil only stands in for a body; it is no argument
    return tuple(leaf if _has_arguments(leaf) else None for leaf in leaves)


def _has_arguments(leaf: Symbol | None) -> bool:
    return type(leaf) is StructureSymbol and leaf.size > 0


def constant_columns(template: Template) -> list[int]:
    """The places of the constants among the leaves of `template`."""
    return [column for column, leaf in enumerate(template) if leaf is None]


@lru_cache(1024)
def paths_of(template: Template) -> tuple[str, ...]:
    """HEAD, and then the path from the body's root to each further leaf of `template`.

    >>> from fraclog.iraam.trees import flatten_clause
    >>> paths_of(template_of(flatten_clause(("knows", "barney", ("loves", "fred", "wilma")))))
    ('head', 'L', 'RL', 'RRL', 'RRR')
    """
    head, *body = template
    assert type(head) is StructureSymbol
    paths = [HEAD]
    pending = _argument_paths("", max(head.size, 1))  # a stack, with the next argument's on top
    for leaf in body:
        path = pending.pop()
        if type(leaf) is StructureSymbol:
            paths.append(path + "L")
            pending += _argument_paths(path + "R", leaf.size)
        else:
            paths.append(path)
    return tuple(paths)


def _argument_paths(root: str, count: int) -> list[str]:
    """The paths of so many arguments that are nested to the right of `root`, last first."""
    last = root + "R" * (count - 1)
    return [last, *(root + "R" * place + "L" for place in reversed(range(count - 1)))]


def repeats_a_constant(template: Template, rows: Ints) -> Bools:
    """Whether each fact has the same constant twice, as likes(tom, tom) has.

    Args:
        template: The facts' template.
        rows: The facts.
    """
    constants = np.sort(rows[:, constant_columns(template)], axis=1)
    repeats: Bools = np.any(constants[:, 1:] == constants[:, :-1], axis=1)
    return repeats


def merged(*tables: FactRows) -> FactRows:
    """The facts of all the `tables`, each fact once, and with no template that has none."""
    parts = defaultdict(list)
    for table in tables:
        for template, rows in table.items():
            if len(rows):
                parts[template].append(rows)
    return {template: distinct_rows(np.vstack(found)) for template, found in parts.items()}


def distinct_rows(rows: Ints) -> Ints:
    """The different ones among `rows` of symbol numbers, in sorted order."""
    firsts, _ = distinct(row_keys(list(rows.T)))
    return rows[firsts]


def fact_count(facts: FactRows) -> int:
    """How many `facts` there are, of all templates together."""
    return sum(map(len, facts.values()))
