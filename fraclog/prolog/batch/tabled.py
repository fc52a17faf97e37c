"""Tabled Datalog predicates, made to answer as the store's predicates of facts do."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fraclog.prolog.batch.datalog import Program, Table, UnsuitedError, evaluate, program_of
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.terms import Key, Ref, Term, deref, key_of
from fraclog.support.arrays import Ints, distinct, join_rows, row_keys

FEW_CALLS, FEW_ROWS = 16, 1000
"""A few calls with few answers are quicker through the resolver, which also keeps their tables."""


class TabledDatalog:
    """The tabled predicates of one engine that can be evaluated bottom up."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.narrow: set[Key] = set()
        """The predicates whose calls have been seen to find little."""
        self._relations: dict[Key, tuple[object, TabledRelation | None]] = {}

    def relation(self, key: Key) -> "TabledRelation | None":
        """It serves until the next change to the clauses or to the tabled predicates."""
        store, declarations = self.engine.store, self.engine.declarations
        state = store.version, len(declarations.tabled)
        seen, relation = self._relations.get(key, (None, None))
        if seen != state:
            program = program_of(key, store, declarations)
            relation = None if program is None else TabledRelation(self, key, program)
            self._relations[key] = state, relation
        return relation

    def accelerate(self, goal: Term) -> Iterable[Sequence[Term]] | None:
        """For the resolver: all the answers to a call that binds nothing, or None."""
        arguments = goal[1:] if type(goal) is tuple else ()
        free = {argument for argument in arguments if type(argument) is Ref}
        if not free or len(free) < len(arguments):
            return None
        relation = self.relation(key_of(goal))
        if relation is None or (table := relation.table({})) is None:
            return None
        _, *columns = table.select(1, {}, range(len(arguments)))
        return zip(*map(self.engine.store.constants, columns), strict=True)


class TabledRelation:
    def __init__(self, owner: TabledDatalog, key: Key, program: Program) -> None:
        self._owner, self._key, self._program = owner, key, program
        self._store = owner.engine.store
        self._whole: Table | None = None
        self._unsuited: set[frozenset[int]] = set()

    def table(self, calls: Mapping[int, Ints]) -> Table | None:
        """The answers to some calls, or None if they are better left to the resolver."""
        if self._whole is not None and not calls:
            return self._whole
        if frozenset(calls) in self._unsuited:
            return None
        try:
            table = evaluate(self._program, self._key, calls, self._store)
        except UnsuitedError:
            self._unsuited.add(frozenset(calls))
            return None
        if not calls:
            self._whole = table
        elif table.size < FEW_ROWS:
            self._owner.narrow.add(self._key)
        return table

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        light = bound and count < FEW_CALLS and self._key in self._owner.narrow
        table = None if light else self.table(bound)
        if table is not None:
            return table.select(count, bound, wanted)
        rows = self._resolved(bound)
        columns = [self._store.codes([row[p] for row in rows]) for p in range(self._key[1])]
        goal, row = join_rows(count, list(bound.values()), len(rows), [columns[p] for p in bound])
        return [goal, *(columns[place][row] for place in wanted)]

    def _resolved(self, bound: Mapping[int, Ints]) -> list[list[Term]]:
        """The answers to each distinct call, by the resolver's own tabling."""
        name, arity = self._key
        rows: list[list[Term]] = []
        calls = np.array(list(bound.values())) if bound else np.zeros((0, 1), dtype=np.int64)
        calls = calls[:, (calls >= 0).all(axis=0)]
        for codes in (calls[:, distinct(row_keys(list(calls)))[0]] if bound else calls).T:
            given = dict(zip(bound, self._store.constants(codes), strict=True))
            arguments = [given.get(place, Ref()) for place in range(arity)]
            solutions = self._owner.engine.solve((name, *arguments) if arity else name)
            rows += ([deref(argument) for argument in arguments] for _ in solutions)
        return rows
