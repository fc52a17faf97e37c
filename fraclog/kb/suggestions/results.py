"""What a knowledge base returns when it is asked about its planes."""

from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fraclog.prolog.values import Value


@dataclass(frozen=True)
class Suggestion:
    """A fact that is not known, but that fits the pattern of those that are.

    Attributes:
        fact: Its text, which `add` and `gap` take.
        bindings: The value of each of the goal's variables.
        gap: How far it is from being held in the planes. Smaller is more plausible.
    """

    fact: str
    bindings: dict[str, Value]
    gap: float

    def __str__(self) -> str:
        return f"{self.fact} (gap {self.gap:.1f})"


class SimilarSymbol(NamedTuple):
    """A symbol, and its discs' cosine distance from another's: 0 is alike, and 1 unrelated."""

    symbol: Value
    distance: float


class SymbolVectors(NamedTuple):
    """Symbols, and a row of `array` for each: its x in every plane, then its y, then its radius."""

    symbols: list[Value]
    array: NDArray[np.float32]


@dataclass(frozen=True)
class Reasons:
    """Why a fact is or is not plausible, in terms of known facts.

    Attributes:
        fact: Its text.
        gap: Its gap.
        usual_gap: The median gap of the stored facts of its predicate and shape, if there are any.
        companions: Known facts about the same constants. Each comes with how many facts of its
            predicate have a fact like this one beside them, and how many there are in all.
        alike: The known facts whose symbols are nearest to its own, each with their distance.
    """

    fact: str
    gap: float
    usual_gap: float | None
    companions: list[tuple[str, int, int]]
    alike: list[tuple[str, float]]

    def evidence(self) -> list[str]:
        """A line of text for each of the known facts."""
        lines = [
            f"goes with {fact}, as in {together:,} of {out_of:,} such cases"
            for fact, together, out_of in self.companions
        ]
        return lines + [f"like {fact}, at distance {distance:.2f}" for fact, distance in self.alike]

    def __str__(self) -> str:
        usual = "" if self.usual_gap is None else f"; known ones have about {self.usual_gap:.1f}"
        return "\n  ".join([f"{self.fact} has gap {self.gap:.1f}{usual}", *self.evidence()])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"
