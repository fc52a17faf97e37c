"""Stochastic state machines: the targets of Tani & Fukumura (1995), section 3.1.

The paper's are finite. Ours may also have one counter, which is enough for aⁿbⁿ and brackets.
"""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from fraclog.chaos.machines.chains import Chain, Configuration, Move, long_run
from fraclog.chaos.machines.diagram import common_edges, dot_text
from fraclog.chaos.machines.information import CausalStates, causal_states
from fraclog.chaos.machines.language import faults, reachable
from fraclog.chaos.machines.prediction import HeldOutScore, Observer, floored, score_recordings
from fraclog.chaos.machines.transition import Situation, Transition, checked_transition
from fraclog.chaos.samples.sample import SampleLike, recordings_of
from fraclog.chaos.symbols import (
    END,
    WORD_LENGTH,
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

_TOLERANCE = 1e-3 + 1e-9  # so that three times 0.333 is 1


@dataclass(frozen=True, init=False, repr=False)
class Machine:
    """A stochastic state machine, which says a symbol at each transition.

    Args:
        transitions: Tuples (source, symbol, target, probability), each perhaps with a test of the
            counter and a change to it.
        start: The start state; by default the first transition's source.

    >>> coin = Machine([("s", "heads", "s", 0.5), ("s", "tails", "s", 0.5)])
    >>> coin.entropy_rate(bits=True), coin.accepts(["heads", "heads"])
    (1.0, True)
    """

    transitions: tuple[Transition, ...]
    start: Symbol

    def __init__(self, transitions: Iterable[tuple[object, ...]], start: Symbol | None = None):
        edges = tuple(map(checked_transition, transitions))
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
        # A count higher than the number of states opens no situation that a lower one did not.
        for state, count in reachable(self.moves, self.start, len(self.states) + 1):
            situation = state, count == 0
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

    def accepts(self, symbols: Iterable[Any]) -> bool:
        """Whether the machine can say these `symbols` first, from its start state.

        If they are several recordings, each may begin in any state.
        """
        return next(faults(self.moves, symbols, [self.start], self.states), None) is None

    def errors(self, symbols: Iterable[Any]) -> int:
        """How many of these `symbols`, or of these recordings' symbols, are ungrammatical.

        The symbols may begin in any state, and so may those after an error, with the counter zero.
        """
        return sum(1 for _ in faults(self.moves, symbols, self.states, self.states))

    @cached_property
    def _chain(self) -> Chain:
        return long_run(self.start, self.moves)

    def word_distribution(self, length: int = WORD_LENGTH) -> dict[Word, float]:
        """The long-run probability of each word of this `length` that the machine can say."""
        return self._chain.word_distribution(length)

    def frequencies(self) -> list[tuple[Transition, float]]:
        """Each transition, with its share of all steps in the long run."""
        visits: dict[Situation, float] = defaultdict(float)
        for (state, count), share in self._chain.occupancy().items():
            visits[state, count == 0] += share
        return [(edge, edge.frequency(visits)) for edge in self.transitions]

    def entropy_rate(self, *, bits: bool = False) -> float:
        """The long-run uncertainty of the next symbol, in nats unless `bits` is true."""
        self.check_unifilar("give the entropy rate")
        return _in_unit(self._chain.entropy_rate(), bits)

    def statistical_complexity(self, *, bits: bool = False) -> float:
        """The entropy of the causal state, in nats unless `bits` is true."""
        return _in_unit(self._causal_states.statistical_complexity(), bits)

    def excess_entropy(self, *, bits: bool = False) -> float:
        """What the past tells of the whole future, in nats unless `bits` is true."""
        return _in_unit(self._causal_states.excess_entropy(), bits)

    @cached_property
    def _causal_states(self) -> CausalStates:
        self.check_unifilar("find the causal states")
        return causal_states(self._chain.occupancy(), self.moves)

    @cached_property
    def _observer(self) -> Observer:
        return Observer(self.moves, self.start, self._chain.occupancy(), END in self.alphabet)

    def score(self, sample: SampleLike) -> HeldOutScore:
        """How well the machine predicts each symbol of a `sample` from those before it."""
        return score_recordings(self._observer, self.alphabet, recordings_of(sample))

    def predict(self, history: SampleLike = ()) -> dict[Symbol, float]:
        """Each symbol's probability after a `history`. One that is forbidden gets FORBIDDEN."""
        is_one_symbol = isinstance(history, str) and history in self.alphabet
        recordings = recordings_of([history] if is_one_symbol else history) or [[]]
        return floored(self._observer.last(recordings[-1]).forecast, self.alphabet)

    def states_along(self, sample: SampleLike) -> list[Any]:
        """The likeliest state after each symbol of a `sample`, or a list for each recording."""
        paths = [self._observer.path(symbols) for symbols in recordings_of(sample)]
        return paths[0] if len(paths) == 1 else paths

    def to_dot(self, hide_below: float = 0) -> str:
        """The diagram for Graphviz, less edges that take under `hide_below` of the steps."""
        return dot_text(*self.shown(hide_below), self.start)

    def shown(self, hide_below: float) -> tuple[list[Transition], str]:
        """The edges that take at least `hide_below` of the steps, and a caption on the others."""
        if not hide_below:
            return list(self.transitions), ""
        return common_edges(self.frequencies(), hide_below)

    def __getstate__(self) -> dict[str, object]:
        """The fields alone: what is cached can be worked out again, and may not pickle."""
        return {"transitions": self.transitions, "start": self.start}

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


def _in_unit(nats: float, bits: bool) -> float:
    return nats / math.log(2) if bits else nats
