"""One edge of a stochastic state machine."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from fraclog.chaos.symbols import Symbol, is_symbol
from fraclog.prolog.syntax.writer import write_term
from fraclog.support.errors import FraclogError

Situation: TypeAlias = tuple[Symbol, bool]
"""A state, and whether the counter is zero: all that a machine's next choice depends on."""


class Transition(NamedTuple):
    """An edge. It is open when the counter passes `test`, and adds `change` to the counter."""

    source: Symbol
    symbol: Symbol
    target: Symbol
    probability: float
    test: str = "any"
    change: int = 0

    def __str__(self) -> str:
        uses_counter = (self.test, self.change) != ("any", 0)
        fields = self if uses_counter else self[:4]
        return write_term(("transition", *fields), spacing=True)

    def frequency(self, visits: Mapping[Situation, float]) -> float:
        """The edge's share of all steps, if `visits` is each situation's."""
        at_zero = visits.get((self.source, True), 0) * (self.test != "positive")
        above_zero = visits.get((self.source, False), 0) * (self.test != "zero")
        return (at_zero + above_zero) * self.probability

    def check(self) -> None:
        """Raise a FraclogError that names the field, if one is not what it should be."""
        if not all(map(is_symbol, self[:3])):
            raise FraclogError("a transition's states and symbol must be atoms or numbers")
        if not isinstance(self.probability, int | float) or not 0 <= self.probability <= 1:
            raise FraclogError("a transition's probability must be a number from 0 to 1")
        if self.test not in ("zero", "positive", "any"):
            raise FraclogError("a transition's test of the counter is zero, positive or any")
        if type(self.change) is not int or abs(self.change) > 1:
            raise FraclogError("a transition changes the counter by -1, 0 or 1")
        if self.change < 0 and self.test != "positive":
            raise FraclogError("a transition that lowers the counter must have the test positive")


def checked_transition(fields: tuple[object, ...]) -> Transition:
    """The transition with these `fields`, or a FraclogError that says what is wrong."""
    try:
        edge = Transition(*fields)  # type: ignore[arg-type]
    except TypeError:
        raise FraclogError(
            f"a transition is (source, symbol, target, probability), not {fields!r:.80}"
        ) from None
    edge.check()
    return edge._replace(probability=float(edge.probability))
