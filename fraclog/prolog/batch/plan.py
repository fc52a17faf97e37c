"""Queries that are conjunctions of facts, answered in batches and in Prolog's order."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fraclog.prolog.batch.joins import Bindings, conjoin, extend
from fraclog.prolog.batch.literals import DIFFER, Literal, conjuncts, is_safe, literal
from fraclog.prolog.batch.tabled import TabledDatalog, TabledRelation
from fraclog.prolog.store import Predicate
from fraclog.prolog.terms import NIL, Ref, Term
from fraclog.prolog.terms.unify import identical
from fraclog.prolog.terms.walks import Renaming, substitute
from fraclog.prolog.values import Value, Var, to_python
from fraclog.support.arrays import Ints, chunks
from fraclog.support.budget import check_budget

MOST_GOALS = 64
ONE_BY_ONE = 32
"""A goal's first facts are followed singly, which is quicker for a few and answers at once."""

Answer = dict[str, Value]
Values = dict[Ref, Term]


class Step(NamedTuple):
    goal: Literal
    relation: Predicate | TabledRelation | None
    """None for a test."""
    rest: list[Term]
    """The goals that follow, as they were written."""


def steps_of(goal: Term, tabled: TabledDatalog) -> list[Step] | None:
    """The goal's conjuncts, with each predicate of one rule unfolded; None if any needs more."""
    store, declarations = tabled.engine.store, tabled.engine.declarations
    steps: list[Step] = []
    pending = conjuncts(goal)
    for _ in range(MOST_GOALS):
        if not pending:
            return steps
        call, pending = literal(pending[0]), pending[1:]
        if call is None:
            return None
        predicate = store.predicates.get(call.key)
        if call.key in DIFFER:
            steps.append(Step(call, None, pending))
        elif predicate is None:
            return None
        elif call.key in declarations.tabled:
            if (relation := tabled.relation(call.key)) is None:
                return None
            steps.append(Step(call, relation, pending))
        elif not predicate.rules and predicate.is_flat():
            steps.append(Step(call, predicate, pending))
        elif len(predicate.rules) == 1 and not predicate.fact_count:
            head = literal(predicate.rules[0].head)
            if head is None or len(set(head.variables)) < len(head.arguments):
                return None
            renaming = Renaming(zip(head.arguments, call.arguments, strict=True))
            pending = conjuncts(substitute(predicate.rules[0].body, renaming.__getitem__)) + pending
        else:
            return None
    return None


class Plan:
    """How to answer one conjunction, for as long as the clauses do not change.

    If they change between two answers, the calls that are open keep their facts and the resolver
    makes every later call, which is exactly the logical update view.
    """

    def __init__(
        self, goal: Term, steps: list[Step], outputs: Mapping[str, Ref], tabled: TabledDatalog
    ) -> None:
        self._steps, self._outputs, self._engine = steps, outputs, tabled.engine
        self._store = tabled.engine.store
        self._version = self._store.version
        self._goals = [[goal], *(step.rest for step in steps)]
        """What is left to prove before each step."""
        first, relation, _ = steps[0]
        single = len(steps) == 1 and not isinstance(relation, TabledRelation)
        self._places: list[tuple[str, int]] = []
        """For one goal on facts with no repeated variable, the argument that each output is."""
        if single and len(set(first.variables)) == len(first.variables):
            self._places = [(name, first.arguments.index(ref)) for name, ref in outputs.items()]

    @staticmethod
    def of(goal: Term, outputs: Mapping[str, Ref], tabled: TabledDatalog) -> "Plan | None":
        steps = steps_of(goal, tabled)
        if steps and is_safe((step.goal for step in steps), outputs.values()):
            return Plan(goal, steps, outputs, tabled)
        return None

    def columns(self, count: int, given: Mapping[Ref, Sequence[Term]]) -> dict[str, list[Value]]:
        """Every answer to `count` goals, whose `given` variables are constants."""
        start = Bindings(count, {ref: self._store.codes(terms) for ref, terms in given.items()})
        found: dict[str, list[Value]] = {name: [] for name in self._outputs}
        goals = [(step.goal, step.relation) for step in self._steps]
        for _, bindings in conjoin(start, goals, self._store):
            for name, ref in self._outputs.items():
                found[name] += self._values(bindings.columns[ref])
        return found

    def answers(self, values: Values) -> Iterator[Answer]:
        return self._look_up(values) if self._places else self._answers(values, 0)

    def _look_up(self, values: Values) -> Iterator[Answer]:
        """One goal with a few answers, which is the commonest query, by the shortest way."""
        goal, relation, _ = self._steps[0]
        arguments, known = list(goal.arguments), []
        for place, term in enumerate(arguments):
            if type(term) is not Ref or (term := values.get(term)) is not None:
                arguments[place] = term
                known.append((place, term))
        facts = relation.facts(arguments)  # type: ignore[union-attr]
        if type(facts) is not list or self._version != self._store.version:
            yield from self._answers(values, 0)
            return
        for _, row in facts:
            for place, term in known:
                if row[place] is not term and not identical(row[place], term):
                    break
            else:
                answer = {}
                for name, place in self._places:
                    answer[name] = [] if (term := row[place]) is NIL else term
                yield answer

    def _answers(self, values: Values, depth: int) -> Iterator[Answer]:
        if self._version != self._store.version:
            yield from self._by_resolver(self._goals[depth], values)
            return
        goal, relation, _ = self._steps[depth]
        if isinstance(relation, TabledRelation):
            yield from self._in_batches(values, depth, skip=0)
            return
        arguments = [values.get(term, term) for term in goal.arguments]
        if relation is not None:
            facts = relation.facts(arguments)
        else:
            facts = [] if identical(*arguments) else [(0, arguments)]
        last, seen = depth + 1 == len(self._steps), 0
        for _, row in facts:
            if (found := _matched(values, arguments, row)) is None:
                continue
            if seen == ONE_BY_ONE and self._version == self._store.version:
                yield from self._in_batches(values, depth, skip=seen)
                return
            seen += 1
            if last:
                yield {n: [] if found[r] is NIL else found[r] for n, r in self._outputs.items()}
            else:
                check_budget()
                yield from self._answers(found, depth + 1)

    def _in_batches(self, values: Values, depth: int, skip: int) -> Iterator[Answer]:
        start = Bindings(1, {ref: self._store.codes([term]) for ref, term in values.items()})
        yield from self._batch(values, start, depth, skip)

    def _batch(
        self, given: Values, rows: Bindings, depth: int, skip: int = 0
    ) -> Generator[Answer, None, int | None]:
        """The answers for these rows. If the clauses change, returns the last row finished."""
        if depth == len(self._steps):
            return (yield from self._delivered(rows))
        goal, relation, rest = self._steps[depth]
        for owner, grown in extend(rows, goal, relation, self._store):
            if skip:
                owner, grown = owner[skip:], grown.take(np.arange(skip, grown.size))
            if (row := (yield from self._batch(given, grown, depth + 1))) is not None:
                siblings = grown.take(np.arange(row + 1, owner.searchsorted(owner[row], "right")))
                for values in self._rows(siblings):
                    yield from self._by_resolver(rest, values | given)
                return int(owner[row])
        return None

    def _delivered(self, rows: Bindings) -> Generator[Answer, None, int | None]:
        store, version = self._store, self._version
        for part in chunks(rows.size):
            check_budget()
            numbers = range(rows.size)[part]
            answers: list[Answer] = [{} for _ in numbers]
            for name, ref in self._outputs.items():
                for answer, value in zip(
                    answers, self._values(rows.columns[ref][part]), strict=True
                ):
                    answer[name] = value
            for row, answer in zip(numbers, answers, strict=True):
                yield answer
                if store.version != version:
                    return row
        return None

    def _rows(self, rows: Bindings) -> Iterator[Values]:
        columns = {ref: self._store.constants(codes) for ref, codes in rows.columns.items()}
        return ({ref: terms[row] for ref, terms in columns.items()} for row in range(rows.size))

    def _by_resolver(self, goals: list[Term], values: Values) -> Iterator[Answer]:
        renaming = Renaming(values)
        goal: Term = "true"
        for first in reversed(goals):
            goal = (",", substitute(first, renaming.__getitem__), goal)
        for _ in self._engine.solve(goal):
            yield answer_of({name: renaming[ref] for name, ref in self._outputs.items()})

    def _values(self, codes: Ints) -> list[Value]:
        terms = self._store.constants(codes)
        has_nil = (codes == self._store.codes([NIL])).any()
        return list(map(to_python, terms)) if has_nil else terms


def answer_of(variables: Mapping[str, Term]) -> Answer:
    """The values that the variables have now."""
    free: dict[Ref, Var] = {}
    return {name: to_python(variable, free) for name, variable in variables.items()}


def _matched(values: Values, arguments: Sequence[Term], row: Sequence[Term]) -> Values | None:
    found = values.copy()
    for argument, constant in zip(arguments, row, strict=True):
        if type(argument) is Ref:
            argument = found.setdefault(argument, constant)
        if argument is not constant and not identical(argument, constant):
            return None
    return found
