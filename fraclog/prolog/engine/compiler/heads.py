"""Clauses as a switch sees them: what each head asks for at each place."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from heapq import merge
from operator import attrgetter
from typing import TypeAlias

from fraclog.prolog.engine.compiler.goals import (
    BodyGoal,
    Cut,
    Evaluate,
    PredicateCall,
    Test,
    Unify,
    translate,
)
from fraclog.prolog.engine.compiler.matching import principal_functor
from fraclog.prolog.engine.linking import Linker
from fraclog.prolog.store import StoredRule
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.guards import guarded_head
from fraclog.prolog.terms.walks import variables

Path: TypeAlias = tuple[int, ...]
"""A place in a head: an argument's position, from 1, then positions within that argument."""

_SHORT_PATH, _LONGEST_PATH = 3, 10
"""How deep into an argument a switch looks, among a few clauses and among many."""

_MANY_CLAUSES = 12


class ClauseToCompile:
    """A clause to be compiled.

    Args:
        number: Its place among its predicate's clauses.
        head: Its head.
        body: Its body. Neither has a bound variable in it.
        rule: The rule that an error in it should name, if any.
        link: Finds the procedures that it calls.
    """

    def __init__(
        self, number: int, head: Term, body: Term, rule: StoredRule | None, link: Linker
    ) -> None:
        self.number = number
        self.head = head
        self.rule = rule
        self.barrier = Ref()
        self._body = body
        self._link = link

    @cached_property
    def goals(self) -> list[BodyGoal]:
        """Its body."""
        return translate(self._body, self.barrier, self._link)

    @property
    def has_neck_cut(self) -> bool:
        """Whether a cut comes before any call."""
        others = (goal for goal in self.goals if not _is_inline(goal))
        return type(next(others, None)) is Cut

    @cached_property
    def _wanted(self) -> Term:
        return guarded_head(self.head, self._body)

    def at(self, path: Path) -> Term | None:
        """What a call must have at `path`, or None if the clause has a variable further up."""
        return part_at(self._wanted, path)

    def case_at(self, path: Path) -> Hashable:
        """The constant, or the name and arity, that the head asks for at `path`. None for any."""
        term = self.at(path)
        is_nan = type(term) is float and term != term  # which is no use as a key
        return None if term is None or type(term) is Ref or is_nan else principal_functor(term)


def _is_inline(goal: BodyGoal) -> bool:
    return type(goal) in (Test, Unify, Evaluate) or (type(goal) is PredicateCall and goal.is_pure)


def part_at(head: Term, path: Path) -> Term | None:
    """What `head` has at `path`, or None if it ends further up."""
    for position in path:
        if type(head) is not tuple:
            return None
        head = head[position]
    return head


def is_worth_opening(clauses: Sequence[ClauseToCompile], path: Path) -> bool:
    """Whether a switch among `clauses` may look inside what a call has at `path`."""
    return len(path) < (_LONGEST_PATH if len(clauses) > _MANY_CLAUSES else _SHORT_PATH)


def tells_apart(clauses: Sequence[ClauseToCompile], path: Path) -> bool:
    """Whether some call would rule out some of the clauses by what it has at `path` or below."""
    cases = {clause.case_at(path) for clause in clauses}
    if len(cases) != 1 or None in cases or len(clauses) == 1:
        return len(cases) > 1
    shared = clauses[0].at(path)
    if type(shared) is not tuple or not is_worth_opening(clauses, path):
        return False
    inner = ((*path, position) for position in range(1, len(shared)))
    return _is_guarded(clauses[-1], path) or any(tells_apart(clauses, place) for place in inner)


def _is_guarded(clause: ClauseToCompile, path: Path) -> bool:
    """Whether a clause's body starts by testing a variable that its head has at or below `path`."""
    if not clause.goals or type(clause.goals[0]) is not Test:
        return False
    return not set(variables(clause.goals[0].term)).isdisjoint(variables(clause.at(path)))


def grouped(
    clauses: list[ClauseToCompile], key: Callable[[ClauseToCompile], Hashable]
) -> dict[Hashable, list[ClauseToCompile]]:
    """The clauses that have each value of `key`, in order."""
    groups = defaultdict(list)
    for clause in clauses:
        groups[key(clause)].append(clause)
    return groups


def merged(some: list[ClauseToCompile], others: list[ClauseToCompile]) -> list[ClauseToCompile]:
    """Two lists of clauses as one, in order."""
    return list(merge(some, others, key=attrgetter("number")))
