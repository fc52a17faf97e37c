"""A failure as an outline, which follows the failed calls down to the facts that they missed."""

from collections.abc import Iterator
from dataclasses import dataclass

from fraclog.explanation.miss import Miss, find_miss
from fraclog.explanation.outline import OutlineLine, omission
from fraclog.explanation.recorder import Call, CallRecorder, FailedCall, FrozenGoal
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.unification import Unifier
from fraclog.prolog.engine.clauses import clauses_of
from fraclog.prolog.engine.engine import Engine, Solutions
from fraclog.prolog.errors import indicator
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term, arguments_of, make_term


@dataclass(frozen=True)
class FailureExplainer:
    """Turns the failed calls that a `CallRecorder` has kept into lines of an outline."""

    engine: Engine
    store: FractalStore
    unifier: Unifier
    timeout: float | None

    def outline(self, caller: Call) -> list[OutlineLine]:
        """Why the goals that `caller` called failed."""
        return list(self._causes(caller, [], unfold_tables=True))

    def under_negation(self, line: OutlineLine) -> list[OutlineLine]:
        """If `line` is a negation that holds, the lines beneath it: why its goal failed."""
        if line.negation is None:
            return []
        shift = line.depth - line.negation.depth
        return [cause._replace(depth=cause.depth + shift) for cause in self.outline(line.negation)]

    def _causes(
        self, caller: Call | FailedCall, fact_calls: list[FrozenGoal], *, unfold_tables: bool
    ) -> Iterator[OutlineLine]:
        depth = last_depth = caller.depth + 1
        for failure in caller.causes:
            if failure.depth > last_depth:  # the recorder kept only the bottom of a recursion
                yield omission(depth, failure.depth - depth, "level")
            last_depth = failure.depth
            yield from self._failure(failure, [*fact_calls, *failure.fact_calls], unfold_tables)
        if caller.omitted:
            yield omission(depth, caller.omitted, "failure")

    def _failure(
        self, failure: FailedCall, fact_calls: list[FrozenGoal], unfold_tables: bool
    ) -> Iterator[OutlineLine]:
        depth, text = failure.depth, failure.goal.text()
        for goal in failure.earlier_goals:
            yield OutlineLine(depth, goal.text(), "holds")
        stored = failure.unabridged and failure.key in self.store.predicates
        tabled = stored and failure.key in self.engine.declarations.tabled
        caller = self._unfolded(failure) if tabled and unfold_tables else failure
        # Where a rule applied, the failure is the rule's, and the facts are only its base cases.
        # A table that is not unfolded does not tell whether one did.
        unknown = tabled and not unfold_tables and self.store.predicates[failure.key].rules
        blames_facts = stored and not caller.causes and not unknown
        miss = find_miss(self.unifier, failure.goal.term, text) if blames_facts else None
        reason = self._reason(failure, miss)
        yield OutlineLine(depth, text, reason, miss=miss, fact_calls=fact_calls if miss else ())
        if held := failure.refuted_by:
            yield OutlineLine(depth + 1, held.text(), "holds", fact_calls=[*fact_calls, held])
        else:
            yield from self._causes(caller, fact_calls, unfold_tables=unfold_tables and not tabled)

    def _unfolded(self, failure: FailedCall) -> Call:
        """A table keeps no failures, so the goal's own rules are tried again, one level down."""
        goal, names, _ = failure.goal
        variables = {name: variable for variable, name in names.items()}
        recorder = CallRecorder(self.engine, variables, failure.depth + 1)
        clauses = clauses_of(self.store.predicates[failure.key], arguments_of(goal))
        rules = [clause for clause in clauses if not clause.is_fact]
        # Built from the last rule up: (Goal = Head1, Body1 ; Goal = Head2, Body2 ; ...)
        alternatives: Term = None
        for rule in reversed(rules):
            head = make_term(failure.key[0], rule.arguments)
            body = (",", ("=", goal, head), rule.body)
            alternatives = (";", body, alternatives) if alternatives else body
        solutions = Solutions(recorder, alternatives or "true", self.timeout)
        next(solutions, None)
        solutions.close()
        return recorder.query

    def _reason(self, failure: FailedCall, miss: Miss | None) -> str:
        predicate = self.store.predicates.get(failure.key)
        if miss or failure.causes or not self.engine.is_user_defined(failure.key):
            return "fails"
        if not (predicate and (predicate.rules or predicate.fact_count)):
            return f"fails: no clause is headed {write_term(indicator(failure.key))}"
        if failure.key in self.engine.declarations.tabled:
            return "fails: not in its table"
        return "fails: no clause applies"
