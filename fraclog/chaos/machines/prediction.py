"""Following a machine along observed symbols: the forward algorithm of hidden Markov models.

An observer does not know the machine's state. It holds a belief, a probability for each state,
which every symbol sharpens. In a unifilar machine the belief is soon a single state.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, reduce
from itertools import chain
from typing import NamedTuple

from fraclog.chaos.machines.chains import Configuration, Moves
from fraclog.chaos.samples.sample import check_discrete
from fraclog.chaos.symbols import ALPHABET, END, Symbol, alphabet_of
from fraclog.support.errors import FraclogError

FORBIDDEN = 1e-5
"""The probability given to each symbol that a machine forbids, so that a score stays finite."""

_MOST_REMEMBERED = 100_000  # beliefs; a machine that is not unifilar may never repeat one


class HeldOutScore(NamedTuple):
    """How well a machine predicts a sample.

    `bits_per_symbol` is the mean of -log₂ of the probability that it gave each of the `symbols`.
    It forbade `impossible` of them, each of which got the probability FORBIDDEN.
    """

    bits_per_symbol: float
    symbols: int
    impossible: int


class Belief:
    """A probability for each configuration, and what follows from that for the next symbol."""

    def __init__(self, shares: Mapping[Configuration, float], moves: Moves) -> None:
        self.shares = shares
        self.likeliest_state = max(shares, key=shares.__getitem__)[0]
        # arrivals[a][c] is the probability of saying a and then being in configuration c.
        self.arrivals: dict[Symbol, dict[Configuration, float]] = {}
        for configuration, share in shares.items():
            for symbol, following, probability in moves(configuration):
                if share * probability:  # which may underflow
                    reached = self.arrivals.setdefault(symbol, defaultdict(float))
                    reached[following] += share * probability
        self.forecast = {symbol: sum(to.values()) for symbol, to in self.arrivals.items()}
        self.successors: dict[Symbol, Belief] = {}


class Observer:
    """Beliefs about one machine. Each is worked out once, so a step is usually one look-up.

    Args:
        moves: Gives the moves that are open in a configuration.
        start: The start state.
        occupancy: The long-run share of each configuration. It is the belief as a recording
            begins, and again after a forbidden symbol, which shows that the belief was wrong.
        from_start: Whether recordings are known to begin in the start state instead.
    """

    def __init__(
        self,
        moves: Moves,
        start: Symbol,
        occupancy: Mapping[Configuration, float],
        from_start: bool,
    ) -> None:
        self._moves = cache(moves)
        self._remembered: dict[frozenset[tuple[Configuration, str]], Belief] = {}
        self._anywhere = self._belief(occupancy)
        # A start state that is never returned to exists only to say how recordings begin.
        begins_at_start = from_start or (start, 0) not in occupancy
        self._first = self._belief({(start, 0): 1.0}) if begins_at_start else self._anywhere

    def _belief(self, weights: Mapping[Configuration, float]) -> Belief:
        total = sum(weights.values())
        shares = {configuration: weight / total for configuration, weight in weights.items()}
        # Ten digits let beliefs be one that differ only by rounding.
        key = frozenset((configuration, f"{share:.9e}") for configuration, share in shares.items())
        belief = self._remembered.get(key) or Belief(shares, self._moves)
        if len(self._remembered) < _MOST_REMEMBERED:
            self._remembered[key] = belief
        return belief

    def after(self, belief: Belief, symbol: Symbol) -> Belief:
        """What `belief` becomes once `symbol` is seen."""
        if known := belief.successors.get(symbol):
            return known
        arrivals = belief.arrivals.get(symbol) or self._anywhere.arrivals.get(symbol)
        following = self._belief(arrivals) if arrivals else self._anywhere
        if len(self._remembered) < _MOST_REMEMBERED:
            belief.successors[symbol] = following
        return following

    def follow(self, symbols: Iterable[Symbol]) -> Iterator[Belief]:
        """The belief before each of a recording's `symbols`, and then after the last."""
        belief = self._first
        yield belief
        for symbol in symbols:
            belief = self.after(belief, symbol)
            yield belief

    def last(self, symbols: Iterable[Symbol]) -> Belief:
        """The belief after all of a recording's `symbols`."""
        return reduce(self.after, symbols, self._first)

    def path(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        """The likeliest state after each of a recording's `symbols`, given those so far."""
        return [belief.likeliest_state for belief in self.follow(symbols)][1:]


def floored(forecast: Mapping[Symbol, float], alphabet: Iterable[Symbol]) -> dict[Symbol, float]:
    """A distribution in which no symbol has the probability 0.

    Args:
        forecast: The probability of each symbol that is allowed.
        alphabet: The symbols to cover. Each of those not allowed gets FORBIDDEN.
    """
    symbols = list(alphabet)
    allowed = [symbol for symbol in symbols if symbol in forecast]
    if not allowed:
        return dict.fromkeys(symbols, 1 / len(symbols))
    left = 1 - FORBIDDEN * (len(symbols) - len(allowed))
    scale = left / sum(forecast[symbol] for symbol in allowed)
    return {
        symbol: scale * forecast[symbol] if symbol in forecast else FORBIDDEN for symbol in symbols
    }


def score_recordings(
    observer: Observer, alphabet: Sequence[Symbol], recordings: Sequence[Sequence[Symbol]]
) -> HeldOutScore:
    """The score of each symbol, given those before it in its recording.

    Args:
        observer: The machine's.
        alphabet: The machine's symbols.
        recordings: What to predict.
    """
    length = sum(map(len, recordings))
    if not length:
        raise FraclogError("the sample is empty, so there is nothing to score")
    # Where a recording ends is given, not predicted, so END's share goes to the other symbols.
    symbols = (set(alphabet) - {END}).union(chain(*recordings))

    check_discrete(alphabet_of(symbols - set(alphabet)), length)
    ALPHABET.check(len(symbols - set(alphabet)))

    @lru_cache(_MOST_REMEMBERED)
    def distribution(belief: Belief) -> dict[Symbol, float]:
        return floored(belief.forecast, symbols)

    bits, impossible = 0.0, 0
    for recording in recordings:
        for symbol, belief in zip(recording, observer.follow(recording), strict=False):
            bits -= math.log2(distribution(belief)[symbol])
            impossible += symbol not in belief.forecast
    return HeldOutScore(bits / length, length, impossible)
