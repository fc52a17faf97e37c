"""Proofs and failures as outlines of a few lines each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fraclog.explanation.evidence import Evidence
from fraclog.explanation.miss import Miss, find_miss
from fraclog.explanation.tracer import Call, Failure, Goal, Tracer
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore
from fraclog.prolog.engine.clauses import clauses_of
from fraclog.prolog.engine.engine import Engine, Solutions
from fraclog.prolog.engine.proofs import Proof
from fraclog.prolog.errors import indicator
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term, arguments_of, make_term
from fraclog.support.text import counted

FIRST, LAST = 10, 4
"""Of a longer proof, only so many steps at each end are told."""


class Step(NamedTuple):
    """A line of an outline. One that stands for steps left out has the goal `...`."""

    depth: int
    goal: str
    reason: str
    order: int | None = None
    """The order of the fact that proves the goal, if one does."""
    evidence: Evidence | None = None
    miss: Miss | None = None
    asked: Sequence[Goal] = ()
    """What facts had answered on the way to a miss, or to a goal that refutes a negation."""
    negation: Call | None = None
    """For a negation that holds, the call in which its goal failed."""


def walk(proofs: Sequence[Proof]) -> Iterator[tuple[int, Proof, str]]:
    """Each proof in prefix order, with its depth and reason. A shared one is entered once."""
    entered = set()
    pending = [(0, proof) for proof in reversed(proofs)]
    while pending:
        depth, proof = pending.pop()
        if proof.children and id(proof.children) in entered:
            yield depth, proof, "proved already"
            continue
        entered.add(id(proof.children))
        yield depth, proof, proof.kind
        pending += ((depth + 1, child) for child in reversed(proof.children))


def proof_steps(proofs: Sequence[Proof], tracer: Tracer) -> list[Step]:
    def told(depth: int, proof: Proof, reason: str) -> Step:
        order = proof.order if proof.kind == "fact" else None
        negation = tracer.negation(proof.goal) if proof.kind == "negation" else None
        return Step(depth, tracer.text(proof.goal), reason, order, negation=negation)

    walked = list(walk(proofs))
    if len(walked) <= 2 * FIRST + LAST:
        return [told(*entry) for entry in walked]
    # A recursion ends in a long run of built-ins, and its last fact says more than they do.
    facts = [n for n, (_, proof, _) in enumerate(walked) if proof.kind == "fact" and n >= FIRST]
    stop = max(facts[-1] + 1, FIRST + LAST) if facts else len(walked)
    steps: list[Step] = []
    for start, end, until in (0, FIRST, stop - LAST), (stop - LAST, stop, len(walked)):
        steps += (told(*entry) for entry in walked[start:end])
        if end < until:
            steps.append(Step(walked[end][0], "...", counted(until - end, "more step")))
    return steps


@dataclass(frozen=True)
class Inquest:
    """Follows failed calls down to the facts that they missed."""

    engine: Engine
    store: FractalStore
    model: Model
    timeout: float | None

    def steps(self, query: Call) -> list[Step]:
        return list(self._told(query, [], unfold=True))

    def under(self, step: Step) -> list[Step]:
        """Why the goal of a negation failed."""
        if not (call := step.negation):
            return []
        return [
            told._replace(depth=told.depth - call.depth + step.depth) for told in self.steps(call)
        ]

    def _told(self, caller: Call | Failure, asked: list[Goal], *, unfold: bool) -> Iterator[Step]:
        depth = level = caller.depth + 1
        for failure in caller.causes:
            if failure.depth > level:
                yield Step(depth, "...", counted(failure.depth - depth, "more level"))
            level, context = failure.depth, [*asked, *failure.asked]
            yield from (Step(level, goal.text(), "holds") for goal in failure.after)
            stored = failure.whole and failure.key in self.store.predicates
            term, text = failure.goal.term, failure.goal.text()
            miss = find_miss(self.store, self.model, term, text) if stored else None
            yield Step(
                level, text, self._reason(failure, miss), miss=miss, asked=context if miss else ()
            )
            if held := failure.refuted_by:
                yield Step(level + 1, held.text(), "holds", asked=[*context, held])
            elif stored and unfold and failure.key in self.engine.declarations.tabled:
                yield from self._told(self._unfolded(failure), context, unfold=False)
            else:
                yield from self._told(failure, context, unfold=unfold)
        if caller.untold:
            yield Step(depth, "...", counted(caller.untold, "more failure"))

    def _unfolded(self, failure: Failure) -> Call:
        """A table keeps no failures, so the goal's own rules are tried again, one level down."""
        goal, names, _ = failure.goal
        tracer = Tracer(self.engine, {n: v for v, n in names.items()}, failure.depth + 1)
        bodies: Term = None
        clauses = clauses_of(self.store.predicates[failure.key], arguments_of(goal))
        for clause in reversed([clause for clause in clauses if not clause.is_fact]):
            body = (",", ("=", goal, make_term(failure.key[0], clause.arguments)), clause.body)
            bodies = (";", body, bodies) if bodies else body
        solutions = Solutions(tracer, bodies or "true", self.timeout)
        next(solutions, None)
        solutions.close()
        return tracer.query

    def _reason(self, failure: Failure, miss: Miss | None) -> str:
        predicate = self.store.predicates.get(failure.key)
        if miss or failure.causes or not self.engine.is_users(failure.key):
            return "fails"
        if not (predicate and (predicate.rules or predicate.fact_count)):
            return f"fails: no clause is headed {write_term(indicator(failure.key))}"
        if failure.key in self.engine.declarations.tabled:
            return "fails: not in its table"
        return "fails: no clause applies"
