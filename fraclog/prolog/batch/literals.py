"""The goals that can run in batches: calls whose arguments are variables or constants."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from fraclog.prolog.terms import Key, Ref, Term, key_of

DIFFER: frozenset[Key] = frozenset({("\\=", 2), ("\\==", 2)})
"""Tests that, between two constants, only compare codes."""


class Literal(NamedTuple):
    key: Key
    arguments: tuple[Term, ...]

    @property
    def variables(self) -> list[Ref]:
        return [argument for argument in self.arguments if type(argument) is Ref]

    def known_places(self, known: Container[Ref]) -> tuple[int, ...]:
        """The arguments that have a value once the variables `known` do."""
        arguments = enumerate(self.arguments)
        return tuple(place for place, a in arguments if type(a) is not Ref or a in known)


def literal(goal: Term) -> Literal | None:
    if type(goal) is str:
        return Literal((goal, 0), ())
    if type(goal) is tuple and not any(type(argument) is tuple for argument in goal):
        return Literal(key_of(goal), goal[1:])
    return None


def conjuncts(body: Term) -> list[Term]:
    goals, pending = [], [body]
    while pending:
        goal = pending.pop()
        if type(goal) is tuple and key_of(goal) == (",", 2):
            pending += goal[2], goal[1]
        else:
            goals.append(goal)
    return goals


def is_safe(body: Iterable[Literal], outputs: Iterable[Ref]) -> bool:
    """Whether earlier calls give every test its values, and some call gives each output its own."""
    found: set[Ref] = set()
    for goal in body:
        if goal.key not in DIFFER:
            found.update(goal.variables)
        elif not (goal.variables and found.issuperset(goal.variables)):
            return False
    return found.issuperset(outputs)
