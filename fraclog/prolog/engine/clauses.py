"""A program seen as terms: for clause/2, listing/1, proofs, and finding what calls what."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import merge
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from fraclog.prolog.engine.control import GOAL_ARGUMENTS, goals_of, map_goals
from fraclog.prolog.store import Fact, Predicate, StoredRule
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, key_of
from fraclog.prolog.terms.walks import copy

Candidate: TypeAlias = tuple[int, Sequence[Term], StoredRule | None]
"""A clause's id, its head's arguments, and the rule if it is one."""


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
    of_facts = (StoredClause(clause_id, row, "true", True) for clause_id, row in facts)
    if not predicate.rule_count:
        return of_facts
    return merge(of_facts, _matching(predicate.rules_for(arguments), arguments))


def _matching(rules: Iterable[StoredRule], arguments: Sequence[Term]) -> Iterator[StoredClause]:
    for rule in rules:
        if not clashes(arguments_of(rule.head), arguments):
            _, head, body = copy((":-", rule.head, rule.body))
            yield StoredClause(rule.clause_id, arguments_of(head), body, False)


def with_explicit_calls(body: Term) -> Term:
    """A clause's `body` with call(G) for each goal that is a variable, as clause/2 shows it."""
    return map_goals(body, lambda goal: ("call", goal) if type(goal) is Ref else goal)


class ClausesAsFacts:
    """A `predicate` as clause/2 sees it: each clause is a fact, whose last argument is its body."""

    rule_count = 0

    def __init__(self, predicate: Predicate) -> None:
        self.predicate = predicate

    @property
    def fact_count(self) -> int:
        """The number of clauses."""
        return self.predicate.fact_count + self.predicate.rule_count

    @property
    def version(self) -> int:
        """That of the predicate."""
        return self.predicate.version

    def facts(self, arguments: Sequence[Term], ignored: int = 0) -> Iterator[Fact]:
        """In order, the clauses that may match `arguments` now. Nothing is `ignored`."""
        return (
            (clause_id, (*row, body if is_fact else with_explicit_calls(body)))
            for clause_id, row, body, is_fact in clauses_of(self.predicate, arguments[:-1])
        )


def clashes(head: Sequence[Term], call: Sequence[Term]) -> bool:
    """Whether a glance at each argument's name or constant shows that two goals cannot unify."""
    for place, asked in enumerate(call):
        while type(asked) is Ref:
            asked = asked.value
        held = head[place]
        if asked is None or asked is held or type(held) is Ref:
            continue
        if type(held) is not type(asked):
            return True
        if type(held) is tuple:
            if held[0] != asked[0] or len(held) != len(asked):
                return True
        elif held != asked and held == held:  # NaN unifies with NaN
            return True
    return False


def in_clause_order(facts: Iterable[Fact], rules: Iterable[StoredRule]) -> Iterator[Candidate]:
    """Some `facts` and some `rules`, each in order already, as one stream."""
    if type(facts) is list and type(rules) is list:  # so few that generators would cost the most
        found: list[Candidate] = []
        for clause_id, row in facts:
            found.append((clause_id, row, None))
        for rule in rules:
            found.append((rule.clause_id, arguments_of(rule.head), rule))
        found.sort()  # by the ids alone, since they all differ
        return iter(found)
    of_facts = ((clause_id, row, None) for clause_id, row in facts)
    of_rules = ((rule.clause_id, arguments_of(rule.head), rule) for rule in rules)
    if facts and rules:
        return merge(of_facts, of_rules, key=itemgetter(0))
    return of_facts if facts else of_rules


def next_match(candidates: Iterator[Candidate], arguments: Sequence[Term]) -> Candidate | None:
    """The next of `candidates` that may match `arguments`, so that no other leaves a choice."""
    for candidate in candidates:
        if not clashes(candidate[1], arguments):
            return candidate
    return None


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
