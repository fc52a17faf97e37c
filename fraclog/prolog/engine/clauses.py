"""A program seen as terms: for clause/2, listing/1, proofs, and finding what calls what."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import merge
from typing import NamedTuple

from fraclog.prolog.engine.control import GOAL_ARGUMENTS, goals_of
from fraclog.prolog.store import Predicate, StoredRule
from fraclog.prolog.terms import Key, Term, arguments_of, key_of
from fraclog.prolog.terms.unify import unifier
from fraclog.prolog.terms.walks import copy


class StoredClause(NamedTuple):
    """A fact or a rule with fresh variables, as a call or clause/2 meets it."""

    clause_id: int
    arguments: Sequence[Term]
    body: Term
    is_fact: bool


def clauses_of(predicate: Predicate, arguments: Sequence[Term]) -> Iterator[StoredClause]:
    """In order and with fresh variables, the clauses present now whose heads may match.

    Args:
        predicate: The predicate that is called.
        arguments: The call's arguments.
    """
    facts = predicate.facts(arguments) if predicate.fact_count else ()
    return merge(
        (StoredClause(clause_id, row, "true", True) for clause_id, row in facts),
        _matching(predicate.rules, arguments),
    )


def _matching(rules: Sequence[StoredRule], arguments: Sequence[Term]) -> Iterator[StoredClause]:
    for rule in rules:
        row = arguments_of(copy(rule.head))
        if unifier(("", *row), ("", *arguments)) is not None:
            _, head, body = copy((":-", rule.head, rule.body))
            yield StoredClause(rule.clause_id, arguments_of(head), body, False)


def callees(key: Key, predicates: Mapping[Key, Predicate]) -> set[Key]:
    """The stored predicates that the rules of `key` name, directly or through others."""
    found: set[Key] = set()
    bodies = [rule.body for rule in predicates[key].rules] if key in predicates else []
    while bodies:
        for goal in goals_of(bodies.pop()):
            callee = key_of(goal)
            bodies += (goal[place] for place in GOAL_ARGUMENTS.get(callee, ()))
            if callee not in found and callee in predicates:
                found.add(callee)
                bodies += (rule.body for rule in predicates[callee].rules)
    return found
