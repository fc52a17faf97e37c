"""The Markov chain behind a machine, and its long-run statistics."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import entr

from fraclog.chaos.symbols import Symbol, Word, alphabet_of
from fraclog.support.arrays import Floats
from fraclog.support.checks import whole_number
from fraclog.support.errors import LimitError
from fraclog.support.limits import Limit

Configuration: TypeAlias = tuple[Symbol, int]
"""A state and the counter's value, which stays 0 in a finite machine."""

Move: TypeAlias = tuple[Symbol, Configuration, float]
"""A symbol, the configuration that saying it leads to, and its probability."""

Moves: TypeAlias = Callable[[Configuration], list[Move]]

COUNT = Limit("COUNT", 1 << 14, "the counter's value in a machine's long-run statistics")
WORDS = Limit("WORDS", 30_000_000, "the number of words times states in a word distribution")

_NEGLIGIBLE = 1e-14  # a share of time so small is the solver's rounding


class Chain(NamedTuple):
    """A Markov chain over a machine's configurations.

    `steps[a][i, j]` is the probability of saying a and moving from configuration i to j.
    `shares[i]` is the long-run share of time in i: the stationary distribution.
    """

    steps: dict[Symbol, sparse.csr_array]
    shares: Floats
    configurations: list[Configuration]

    def occupancy(self) -> dict[Configuration, float]:
        """The long-run share of time in each configuration that has any."""
        pairs = zip(self.configurations, self.shares.tolist(), strict=True)
        return {configuration: share for configuration, share in pairs if share}

    def entropy_rate(self) -> float:
        """In nats. It is the rate of the symbols only if the machine is unifilar."""
        return float(sum(self.shares @ entr(step.sum(axis=1)) for step in self.steps.values()))

    def word_distribution(self, length: int) -> dict[Word, float]:
        """The long-run probability of each possible word of `length` symbols."""
        whole_number(length, "a word's length", least=1)
        words: list[Word] = [()]
        # reach[w, i] is the probability of saying word w and ending in configuration i.
        reach = self.shares[None]
        for _ in range(length):
            WORDS.check(reach.size * len(self.steps))
            reach = np.concatenate([reach @ step for step in self.steps.values()])
            words = [(*word, symbol) for symbol in self.steps for word in words]
            possible = np.flatnonzero(reach.any(axis=1))
            reach, words = reach[possible], [words[place] for place in possible]
        return dict(zip(words, reach.sum(axis=1).tolist(), strict=True))


def long_run(start: Symbol, moves: Moves) -> Chain:
    """The chain of configurations, cut off at a count so high that no time is spent there.

    Args:
        start: The start state. The counter starts at zero.
        moves: Gives the moves that are open in a configuration.
    """
    ceiling = 64
    while ceiling <= COUNT.value:
        chain = _unfold(start, moves, ceiling)
        if all(count < ceiling for _, count in chain.occupancy()):
            return chain
        ceiling *= 4
    raise LimitError(f"this machine's counter tends to grow: {COUNT.refusal()}")


def _unfold(start: Symbol, moves: Moves, ceiling: int) -> Chain:
    """The chain whose counter sticks at `ceiling`."""
    configurations = [(start, 0)]
    places = {configurations[0]: 0}
    entries: dict[Symbol, list[tuple[float, int, int]]] = {}
    for place, configuration in enumerate(configurations):  # the list grows as it is walked
        for symbol, (state, count), probability in moves(configuration):
            following = state, min(count, ceiling)
            if following not in places:
                places[following] = len(configurations)
                configurations.append(following)
            entries.setdefault(symbol, []).append((probability, place, places[following]))
    steps = {symbol: _matrix(entries[symbol], len(places)) for symbol in alphabet_of(entries)}
    total = _matrix([entry for group in entries.values() for entry in group], len(places))
    return Chain(steps, _shares(total), configurations)


def _matrix(entries: list[tuple[float, int, int]], size: int) -> sparse.csr_array:
    values, rows, columns = map(np.array, zip(*entries, strict=True))
    return sparse.csr_array((values, (rows, columns)), shape=(size, size))


def _shares(steps: sparse.csr_array) -> Floats:
    """The share of time in each configuration, starting from the first.

    Inverse iteration finds it even for periodic chains and those with transient states.
    """
    size = steps.shape[0]
    # The shift keeps the matrix invertible, and each solve shrinks all else by about 1e-10.
    solver = splu(sparse.csc_array((1 + 1e-10) * sparse.eye_array(size) - steps.T))
    shares: Floats = np.eye(1, size)[0]
    for _ in range(4):
        shares = solver.solve(shares)
        shares /= shares.sum()
    return np.where(shares > _NEGLIGIBLE, shares, 0.0)
