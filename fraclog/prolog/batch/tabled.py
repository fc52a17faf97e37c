"""Tabled Datalog predicates, made to answer as the store's predicates of facts do."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fraclog.prolog.batch.datalog import DatalogProgram, evaluate, program_of
from fraclog.prolog.batch.relations import PackedRows, UnsuitedError, in_standard_order
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, deref, key_of, make_term
from fraclog.support.arrays import Ints, distinct, join_rows, row_keys

FEW_CALLS, FEW_ROWS = 16, 1000
"""A few calls with few answers are quicker through the resolver, which also keeps their tables."""


class TabledDatalog:
    """The tabled predicates of one engine that can be evaluated bottom up. It is a `BottomUp`."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.narrow: set[Key] = set()
        """The predicates whose calls have been seen to find little."""
        self.refused: set[Key] = set()
        """The predicates that are left to the resolver, until the program changes."""
        self._relations: dict[Key, TabledRelation | None] = {}
        self._state: object = None

    def relation(self, key: Key) -> "TabledRelation | None":
        """The tabled predicate `key` as a relation, or None if it is not Datalog.

        It serves until the next change to the clauses or to the tabled predicates.
        """
        store, declarations = self.engine.store, self.engine.declarations
        state = store.version, self.engine.generation
        if self._state != state:
            self._state, self._relations, self.refused = state, {}, set()
        relations = self._relations  # another thread may start a new one meanwhile
        if key not in relations:
            program = program_of(key, store, declarations, self.refused)
            relations[key] = None if program is None else TabledRelation(self, key, program)
        return relations[key]

    def accelerate(self, goal: Term) -> Iterable[Sequence[Term]] | None:
        """The arguments of all the answers to `goal` if it binds nothing, and otherwise None."""
        arguments = arguments_of(goal)
        free = {argument for argument in arguments if type(argument) is Ref}
        if not free or len(free) < len(arguments):
            return None
        with self.engine.store.keeping_codes():
            relation = self.relation(key_of(goal))
            derived = None if relation is None else relation.derive({})
            if derived is None:
                return None
            _, *columns = derived.select(1, {}, range(len(arguments)))
            return zip(*map(self.engine.store.constants, columns), strict=True)


class TabledRelation:
    """One tabled Datalog predicate, which answers bottom up where that pays."""

    def __init__(self, owner: TabledDatalog, key: Key, program: DatalogProgram) -> None:
        self._owner = owner
        self._key = key
        self._program = program
        self._store = owner.engine.store
        self._whole: PackedRows | None = None
        self._unsuited: set[frozenset[int]] = set()
        """The patterns of call for which evaluation gave up."""

    def derive(self, calls: Mapping[int, Ints]) -> PackedRows | None:
        """The answers to some calls, or None if they are better left to the resolver.

        Args:
            calls: A column of codes for each argument that the calls bind.
        """
        if self._whole is not None and not calls:
            return self._whole
        if frozenset(calls) in self._unsuited:
            return None
        try:
            derived: PackedRows = evaluate(self._program, self._key, calls, self._store)
        except UnsuitedError:
            self._unsuited.add(frozenset(calls))
            if not calls:  # the resolver will call the others, and each would be tried in vain
                self._owner.refused.update(self._program)
            return None
        derived = in_standard_order(derived, self._store)
        if not calls:
            self._whole = derived
        elif derived.size < FEW_ROWS:
            self._owner.narrow.add(self._key)
        return derived

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        """As `Predicate.select`."""
        is_small = bound and count < FEW_CALLS and self._key in self._owner.narrow
        derived = None if is_small else self.derive(bound)
        if derived is not None:
            return derived.select(count, bound, wanted)
        answers = self._by_resolver(bound)
        _, arity = self._key
        columns = [self._store.codes([row[place] for row in answers]) for place in range(arity)]
        held = [columns[place] for place in bound]
        goals, rows = join_rows(count, list(bound.values()), len(answers), held)
        return [goals, *(columns[place][rows] for place in wanted)]

    def _by_resolver(self, bound: Mapping[int, Ints]) -> list[list[Term]]:
        """The answers to each distinct call, by the resolver's own tabling."""
        name, arity = self._key
        answers: list[list[Term]] = []
        for given in self._distinct_calls(bound):
            arguments = [given.get(place, Ref()) for place in range(arity)]
            for _ in self._owner.engine.solve(make_term(name, arguments)):
                answers.append([deref(argument) for argument in arguments])
        return answers

    def _distinct_calls(self, bound: Mapping[int, Ints]) -> list[dict[int, Term]]:
        """Each call's bound arguments, without calls on constants that no clause has."""
        if not bound:
            return [{}]
        calls = np.array(list(bound.values()))  # a column for each call
        calls = calls[:, (calls >= 0).all(axis=0)]
        firsts, _ = distinct(row_keys(list(calls)))
        return [
            dict(zip(bound, self._store.constants(codes), strict=True))
            for codes in calls[:, firsts].T
        ]
