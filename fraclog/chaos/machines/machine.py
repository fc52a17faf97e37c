"""Stochastic state machines: the targets of Tani & Fukumura (1995), section 3.1.

The paper's are finite. Ours may also have one counter, which is enough for aⁿbⁿ and brackets.
"""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from fraclog.chaos.machines.chains import Chain, Configuration, Move, long_run
from fraclog.chaos.symbols import (
    Symbol,
    Word,
    alphabet_of,
    check_count,
    is_symbol,
    seeded,
    write_symbols,
)
from fraclog.prolog.syntax.writer import write_term
from fraclog.support.errors import FraclogError
from fraclog.support.notebook import html_table
from fraclog.support.text import counted

Situation: TypeAlias = tuple[Symbol, bool]
"""A state, and whether the counter is zero: all that a machine's next choice depends on."""

_TOLERANCE = 1e-3 + 1e-9  # so that three times 0.333 is 1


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


@dataclass(frozen=True, init=False, repr=False)
class Machine:
    """A stochastic state machine, which says a symbol at each transition.

    Args:
        transitions: Tuples (source, symbol, target, probability), each perhaps with a test of the
            counter and a change to it.
        start: The start state; by default the first transition's source.

    >>> coin = Machine([("s", "heads", "s", 0.5), ("s", "tails", "s", 0.5)])
    >>> round(coin.entropy_rate(), 4), coin.accepts(["heads", "heads"])
    (0.6931, True)
    >>> print(coin)
    start(s).
    transition(s, heads, s, 0.5).
    transition(s, tails, s, 0.5).
    """

    transitions: tuple[Transition, ...]
    start: Symbol

    def __init__(self, transitions: Iterable[tuple[object, ...]], start: Symbol | None = None):
        edges = tuple(map(_transition, transitions))
        if not edges:
            raise FraclogError(
                "a machine needs at least one fact transition(From, Symbol, To, Probability)"
            )
        object.__setattr__(self, "transitions", edges)
        object.__setattr__(self, "start", edges[0].source if start is None else start)
        self._check()

    def _check(self) -> None:
        if not is_symbol(self.start):
            raise FraclogError("the start state must be an atom or a number")
        for situation in self._reachable():
            if situation not in self.choices:
                raise FraclogError(
                    f"{self._describe(situation)} is a dead end: no transition leaves it; "
                    "a machine runs for ever, so add one, say back to the start"
                )

    @cached_property
    def choices(self) -> dict[Situation, list[Transition]]:
        """The edges open in each situation, with probabilities scaled to sum to exactly 1."""
        groups = defaultdict(list)
        for edge in self.transitions:
            if edge.test != "positive":
                groups[edge.source, True].append(edge)
            if edge.test != "zero" and self.has_counter:
                groups[edge.source, False].append(edge)
        return {situation: self._scaled(situation, edges) for situation, edges in groups.items()}

    def _scaled(self, situation: Situation, edges: list[Transition]) -> list[Transition]:
        total = math.fsum(edge.probability for edge in edges)
        if abs(total - 1) > _TOLERANCE:
            raise FraclogError(
                f"the probabilities that leave {self._describe(situation)} "
                f"sum to {total:.6g}, not 1"
            )
        possible = [edge for edge in edges if edge.probability]
        return [edge._replace(probability=edge.probability / total) for edge in possible]

    def _reachable(self) -> Iterator[Situation]:
        """The situations that can arise, counting on past 1 as far as there are states."""
        ceiling = len(self.states) + 1
        seen, waiting = {(self.start, 0)}, [(self.start, 0)]
        for state, count in waiting:
            yield state, count == 0
            for _, following, _ in self.moves((state, count)):
                if following not in seen and following[1] <= ceiling:
                    seen.add(following)
                    waiting.append(following)

    def _describe(self, situation: Situation) -> str:
        state, is_zero = situation
        counter = f" with the counter {'zero' if is_zero else 'positive'}"
        return f"state {write_term(state)}{counter if self.has_counter else ''}"

    @cached_property
    def states(self) -> tuple[Symbol, ...]:
        """The states, in the order in which the transitions first leave them."""
        sources = [edge.source for edge in self.transitions]
        return tuple(dict.fromkeys(sources + [edge.target for edge in self.transitions]))

    @cached_property
    def alphabet(self) -> tuple[Symbol, ...]:
        """The symbols, in Prolog's standard order."""
        return alphabet_of(edge.symbol for edge in self.transitions)

    @cached_property
    def has_counter(self) -> bool:
        """Whether any transition tests or changes the counter."""
        return any(edge.change or edge.test != "any" for edge in self.transitions)

    def moves(self, configuration: Configuration) -> list[Move]:
        """Each symbol, next configuration and probability that can follow a state and a count."""
        state, count = configuration
        return [
            (edge.symbol, (edge.target, count + edge.change), edge.probability)
            for edge in self.choices.get((state, count == 0), ())
        ]

    def check_unifilar(self, purpose: str) -> None:
        """Refuse a machine in which a state and a symbol do not settle the next state.

        Args:
            purpose: What needs a unifilar machine, to follow "cannot" in the message.
        """
        for situation, edges in self.choices.items():
            symbol, count = Counter(edge.symbol for edge in edges).most_common(1)[0]
            if count > 1:
                raise FraclogError(
                    f"cannot {purpose}: the machine is not unifilar, since {count} transitions "
                    f"leave {self._describe(situation)} on the symbol {write_symbols([symbol])}; "
                    "keep one, or sample the machine and learn from the sample"
                )

    def sample(self, n: int, seed: int = 0) -> list[Symbol]:
        """`n` symbols from the start state on, drawn with a random number generator.

        Args:
            n: How many.
            seed: The same seed gives the same symbols.
        """
        check_count(n)
        open_edges = {
            situation: (edges, list(accumulate(edge.probability for edge in edges[:-1])))
            for situation, edges in self.choices.items()
        }
        state, count, symbols = self.start, 0, []
        for draw in seeded(seed).random(n):
            edges, bounds = open_edges[state, count == 0]
            edge = edges[bisect(bounds, draw)]
            state, count = edge.target, count + edge.change
            symbols.append(edge.symbol)
        return symbols

    def accepts(self, symbols: Iterable[Symbol]) -> bool:
        """Whether the machine can say these symbols first, from its start state."""
        return next(self._faults(symbols, [self.start]), None) is None

    def errors(self, symbols: Iterable[Symbol]) -> int:
        """How many symbols are ungrammatical.

        The symbols may begin in any state, and so may those after an error, with the counter zero.
        """
        return sum(1 for _ in self._faults(symbols, self.states))

    def _faults(self, symbols: Iterable[Symbol], starts: Iterable[Symbol]) -> Iterator[Symbol]:
        """The symbols that no state still possible can say. Each makes every state possible."""

        @lru_cache(maxsize=1 << 16)
        def after(possible: frozenset[Configuration], symbol: Symbol) -> frozenset[Configuration]:
            moves = (move for configuration in possible for move in self.moves(configuration))
            return frozenset(following for said, following, _ in moves if said == symbol)

        anywhere = frozenset((state, 0) for state in self.states)
        possible = frozenset((state, 0) for state in starts)
        for symbol in symbols:
            possible = after(possible, symbol)
            if not possible:
                possible = anywhere
                yield symbol

    @cached_property
    def _chain(self) -> Chain:
        return long_run(self.start, self.moves)

    def entropy_rate(self) -> float:
        """The long-run uncertainty of the next symbol, in nats."""
        self.check_unifilar("give the entropy rate")
        return self._chain.entropy_rate()

    def word_distribution(self, length: int = 6) -> dict[Word, float]:
        """The long-run probability of each word of this length that the machine can say."""
        return self._chain.word_distribution(length)

    def __str__(self) -> str:
        """The machine as Prolog facts, which `load_machine` reads back."""
        facts = [write_term(("start", self.start)), *map(str, self.transitions)]
        return "\n".join(f"{fact}." for fact in facts)

    def __repr__(self) -> str:
        counter = ", a counter" if self.has_counter else ""
        states = counted(len(self.states), "state")
        return f"<Machine: {states}, {counted(len(self.transitions), 'transition')}{counter}>"

    def _repr_html_(self) -> str:
        width = 6 if self.has_counter else 4
        return html_table(
            ["from", "symbol", "to", "probability", "counter", "change"][:width],
            (map(write_term, edge[:width]) for edge in self.transitions),
            f"{repr(self)[1:-1]}, starting in {write_term(self.start)}",
        )


def _transition(fields: tuple[object, ...]) -> Transition:
    try:
        edge = Transition(*fields)  # type: ignore[arg-type]
    except TypeError:
        raise FraclogError(
            f"a transition is (source, symbol, target, probability), not {fields!r:.80}"
        ) from None
    edge.check()
    return edge._replace(probability=float(edge.probability))
