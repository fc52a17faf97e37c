"""The goals that can run in batches: calls whose arguments are variables or constants."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from fraclog.prolog.terms import Key, Ref, Term, key_of

INEQUALITIES: frozenset[Key] = frozenset({("\\=", 2), ("\\==", 2)})
"""The tests that a batch can run, since between two constants they only compare codes."""


class Literal(NamedTuple):
    """A goal of Datalog: each argument is a constant or an unbound variable."""

    key: Key
    arguments: tuple[Term, ...]

    @property
    def variables(self) -> list[Ref]:
        """Its variables from left to right, with repeats."""
        return [argument for argument in self.arguments if type(argument) is Ref]

    def known_places(self, known: Container[Ref]) -> tuple[int, ...]:
        """The positions of the arguments that have a value once the variables `known` do."""
        return tuple(
            place
            for place, argument in enumerate(self.arguments)
            if type(argument) is not Ref or argument in known
        )


def literal(goal: Term) -> Literal | None:
    """The goal as a literal, or None if it is not callable or has a compound argument."""
    if type(goal) is str:
        return Literal((goal, 0), ())
    if type(goal) is tuple and not any(type(argument) is tuple for argument in goal):
        return Literal(key_of(goal), goal[1:])
    return None


def conjuncts(body: Term) -> list[Term]:
    """The goals that commas join in `body`, from left to right."""
    goals, pending = [], [body]
    while pending:
        goal = pending.pop()
        if type(goal) is tuple and key_of(goal) == (",", 2):
            pending += goal[2], goal[1]
        else:
            goals.append(goal)
    return goals


def is_safe(body: Iterable[Literal], outputs: Iterable[Ref]) -> bool:
    """Whether earlier calls give every test its values, and some call gives each output its own.

    Args:
        body: The goals, in the order in which they run.
        outputs: The variables that each answer must bind.
    """
    found: set[Ref] = set()
    for goal in body:
        if goal.key not in INEQUALITIES:
            found.update(goal.variables)
        elif not (goal.variables and found.issuperset(goal.variables)):
            return False
    return found.issuperset(outputs)
