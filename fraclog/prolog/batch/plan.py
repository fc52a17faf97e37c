"""Queries that are conjunctions of facts, answered in batches and in Prolog's order."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import TypeAlias

import numpy as np

from fraclog.prolog.batch.joins import Bindings, conjoin, extend
from fraclog.prolog.batch.literals import is_safe
from fraclog.prolog.batch.tabled import TabledDatalog, TabledRelation
from fraclog.prolog.batch.unfolding import Conjunct, unfold
from fraclog.prolog.store import Fact
from fraclog.prolog.terms import NIL, Ref, Term
from fraclog.prolog.terms.unify import identical
from fraclog.prolog.terms.walks import Renaming, substitute
from fraclog.prolog.values import Value, Var, to_python
from fraclog.support.arrays import Ints, chunks
from fraclog.support.budget import check_budget

ONE_BY_ONE = 32
"""A goal's first facts are followed singly, which is quicker for a few and answers at once."""

Answer: TypeAlias = dict[str, Value]
"""The value of each named variable, as users get it."""

Substitution: TypeAlias = dict[Ref, Term]
"""The constant that each of some variables stands for. The variables themselves stay unbound."""

_Interruptible: TypeAlias = Generator[Answer, None, int | None]
"""Answers for some rows. If the clauses change meanwhile, it returns the last row it finished."""


class Plan:
    """How to answer one conjunction, for as long as the clauses do not change.

    If they change between two answers, the calls that are open keep their facts and the resolver
    makes every later call, which is exactly the logical update view.
    """

    def __init__(
        self,
        query: Term,
        conjuncts: list[Conjunct],
        outputs: Mapping[str, Ref],
        tabled: TabledDatalog,
    ) -> None:
        self._conjuncts = conjuncts
        self._outputs = outputs
        self._engine = tabled.engine
        self._store = tabled.engine.store
        self._version = self._store.version
        self._unproved = [[query], *(conjunct.rest for conjunct in conjuncts)]
        """What is left to prove before each conjunct."""
        self._places = [
            {variable: goal.arguments.index(variable) for variable in goal.variables}
            for goal, _, _ in conjuncts
        ]
        """For each conjunct, the first argument that each of its variables is."""
        self._shown = [(name, ref, self._places[-1].get(ref)) for name, ref in outputs.items()]
        """Each output's name, its variable, and any argument of the last conjunct that it is."""

    @staticmethod
    def of(query: Term, outputs: Mapping[str, Ref], tabled: TabledDatalog) -> "Plan | None":
        """The plan for a query, or None if only the resolver can answer it.

        Args:
            query: The query, with no bound variable in it.
            outputs: The variables that answers show, by name.
            tabled: The engine's tabled Datalog.
        """
        conjuncts = unfold(query, tabled.engine, tabled.relation)
        if conjuncts and is_safe((conjunct.goal for conjunct in conjuncts), outputs.values()):
            return Plan(query, conjuncts, outputs, tabled)
        return None

    def columns(self, count: int, given: Mapping[Ref, Sequence[Term]]) -> dict[str, list[Value]]:
        """Every answer to many queries, as a list for each output.

        Args:
            count: The number of queries.
            given: For some variables, the constant that each query gives them.
        """
        found: dict[str, list[Value]] = {name: [] for name in self._outputs}
        goals = [(conjunct.goal, conjunct.relation) for conjunct in self._conjuncts]
        with self._store.keeping_codes():
            start = Bindings(count, {ref: self._store.codes(terms) for ref, terms in given.items()})
            for _, bindings in conjoin(start, goals, self._store):
                for name, ref in self._outputs.items():
                    found[name] += self._values(bindings.columns[ref])
        return found

    def answers(self, values: Substitution, depth: int = 0) -> Iterator[Answer]:
        """The answers to one query, lazily.

        Args:
            values: The constants that some variables have.
            depth: How many conjuncts have been proved already.
        """
        if self._version != self._store.version or self._engine.debug.is_debugging:
            yield from self._by_resolver(self._unproved[depth], values)
            return
        goal, relation, _ = self._conjuncts[depth]
        if type(relation) is TabledRelation:
            yield from self._in_batches(values, depth, skip=0)
            return
        places = self._places[depth]
        arguments = list(map(values.get, goal.arguments, goal.arguments))
        facts: Iterable[Fact]
        if relation is not None:
            facts = relation.facts(arguments)  # type: ignore[union-attr]
        else:  # an inequality that holds is as good as a fact that binds nothing
            facts = [] if identical(*arguments) else [(0, arguments)]
        is_last = depth + 1 == len(self._conjuncts)
        matches = 0
        for _, row in facts:
            if not _matches(arguments, places, row):
                continue
            if matches == ONE_BY_ONE and self._version == self._store.version:
                with closing(self._in_batches(values, depth, skip=matches)) as batch:
                    first = list(islice(batch, 1))
                    # If another thread made a change before the batch was read, it is of no use.
                    if self._version == self._store.version:
                        yield from chain(first, batch)
                        return
            matches += 1
            if is_last:
                answer = {}
                for name, ref, place in self._shown:
                    constant = values[ref] if place is None else row[place]
                    answer[name] = [] if constant is NIL else constant
                yield answer
            else:
                check_budget()
                found = {ref: row[place] for ref, place in places.items()}
                yield from self.answers(values | found, depth + 1)

    def _in_batches(
        self, values: Substitution, depth: int, skip: int
    ) -> Generator[Answer, None, None]:
        with self._store.keeping_codes():
            start = Bindings(1, {ref: self._store.codes([term]) for ref, term in values.items()})
            yield from self._batch(values, start, depth, skip)

    def _batch(
        self, given: Substitution, rows: Bindings, depth: int, skip: int = 0
    ) -> _Interruptible:
        """Prove the conjuncts from `depth` on, without the first `skip` facts that match there."""
        if depth == len(self._conjuncts):
            return (yield from self._delivered(rows))
        goal, relation, rest = self._conjuncts[depth]
        for parents, extended in extend(rows, goal, relation, self._store):
            if skip:
                parents = parents[skip:]
                extended = extended.take(np.arange(skip, extended.size))
            interrupted = yield from self._batch(given, extended, depth + 1)
            if interrupted is not None:
                # The call that gave that row is still open, so its later facts stand.
                parent = int(parents[interrupted])
                end = parents.searchsorted(parent, "right")
                for values in self._substitutions(extended.take(np.arange(interrupted + 1, end))):
                    yield from self._by_resolver(rest, values | given)
                return parent
        return None

    def _delivered(self, rows: Bindings) -> _Interruptible:
        store, version = self._store, self._version
        for part in chunks(rows.size):
            check_budget()
            numbers = range(rows.size)[part]
            answers: list[Answer] = [{} for _ in numbers]
            for name, ref in self._outputs.items():
                column = self._values(rows.columns[ref][part])
                for answer, value in zip(answers, column, strict=True):
                    answer[name] = value
            for row, answer in zip(numbers, answers, strict=True):
                yield answer
                if store.version != version:
                    return row
        return None

    def _substitutions(self, rows: Bindings) -> Iterator[Substitution]:
        columns = {ref: self._store.constants(codes) for ref, codes in rows.columns.items()}
        return ({ref: terms[row] for ref, terms in columns.items()} for row in range(rows.size))

    def _by_resolver(self, goals: list[Term], values: Substitution) -> Iterator[Answer]:
        renaming = Renaming(values)
        *others, conjunction = [
            substitute(goal, renaming.__getitem__) for goal in goals or ["true"]
        ]
        for goal in reversed(others):
            conjunction = (",", goal, conjunction)
        for _ in self._engine.solve(conjunction):
            yield answer_of({name: renaming[ref] for name, ref in self._outputs.items()})

    def _values(self, codes: Ints) -> list[Value]:
        """Every constant is its own Python value, except the empty list."""
        terms = self._store.constants(codes)
        has_nil = (codes == self._store.codes([NIL])).any()
        return list(map(to_python, terms)) if has_nil else terms


def answer_of(variables: Mapping[str, Term]) -> Answer:
    """The values that `variables` have now. Those that are unbound keep their sharing."""
    free: dict[Ref, Var] = {}
    return {name: to_python(variable, free) for name, variable in variables.items()}


def _matches(arguments: Sequence[Term], places: Mapping[Ref, int], row: Sequence[Term]) -> bool:
    """Whether a fact has a goal's constants, and one value wherever a variable is repeated."""
    place = 0
    for wanted in arguments:  # on so few items, enumerate costs as much as the loop
        if type(wanted) is Ref:
            wanted = row[places[wanted]]
        if wanted is not row[place] and not identical(wanted, row[place]):
            return False
        place += 1  # noqa: SIM113
    return True
