"""Unfolding a query into a conjunction that batches can answer, where it is one."""

from collections.abc import Callable, Container
from typing import NamedTuple

from fraclog.prolog.batch.literals import INEQUALITIES, Literal, conjuncts, literal
from fraclog.prolog.batch.tabled import TabledRelation
from fraclog.prolog.engine.state import EngineState
from fraclog.prolog.store import Predicate, StoredRule
from fraclog.prolog.terms import Key, Term, arguments_of, key_of
from fraclog.prolog.terms.walks import Renaming, substitute

MOST_GOALS = 64
"""Unfolding gives up after this many, which also ends it on a recursive rule."""


class Conjunct(NamedTuple):
    """One goal of an unfolded query."""

    goal: Literal
    relation: Predicate | TabledRelation | None
    """What answers the goal. None for a test."""
    rest: list[Term]
    """The goals that follow, as they were written."""


def unfold(
    query: Term,
    engine: EngineState,
    tabled: Callable[[Key], TabledRelation | None],
    tests: Container[Key] = (),
) -> list[Conjunct] | None:
    """A query's goals, with each predicate of one rule replaced by that rule's body.

    Args:
        query: The query, with no bound variable in it.
        engine: The engine.
        tabled: Gives a tabled predicate as a relation, if it can be one.
        tests: Built-ins that the caller can run, whatever their arguments are.

    Returns:
        None if any goal needs more than flat facts, tabled Datalog, inequalities and those tests.
    """
    store, declarations = engine.store, engine.declarations
    unfolded: list[Conjunct] = []
    pending = conjuncts(query)
    for _ in range(MOST_GOALS):
        if not pending:
            return unfolded
        first, *pending = pending
        if key_of(first) in tests:
            unfolded.append(Conjunct(Literal(key_of(first), arguments_of(first)), None, pending))
            continue
        goal = literal(first)
        if goal is None:
            return None
        predicate = store.predicates.get(goal.key)
        if goal.key in INEQUALITIES:
            unfolded.append(Conjunct(goal, None, pending))
        elif predicate is None:
            return None
        elif goal.key in declarations.tabled:
            relation = tabled(goal.key)
            if relation is None:
                return None
            unfolded.append(Conjunct(goal, relation, pending))
        elif not predicate.rule_count and predicate.is_flat():
            unfolded.append(Conjunct(goal, predicate, pending))
        elif predicate.rule_count == 1 and not predicate.fact_count:
            body = _body_for(goal, predicate.rules[0])
            if body is None:
                return None
            pending = conjuncts(body) + pending
        else:
            return None
    return None


def _body_for(goal: Literal, rule: StoredRule) -> Term | None:
    """The rule's body for this call, if its head is distinct variables and so always matches."""
    head = literal(rule.head)
    if head is None or len(set(head.variables)) < len(head.arguments):
        return None
    renaming = Renaming(zip(head.arguments, goal.arguments, strict=True))
    return substitute(rule.body, renaming.__getitem__)
