"""How close a network is to a sample, beside how close the sample is to itself.

A sample's words are only an estimate of its source's. So each figure comes with the same figure
for the sample's second half against its first, which shows how much of it chance could give.
"""

from typing import NamedTuple

import numpy as np

from fraclog.chaos.analysis.dynamics import Dynamics, dynamics
from fraclog.chaos.networks.network import Network
from fraclog.chaos.samples.sample import BREAK, Sample, SampleLike, prepare
from fraclog.chaos.samples.words import WordGap, halves_gap, word_gap, words_of
from fraclog.chaos.symbols import END, WORD_LENGTH
from fraclog.support.arrays import Ints
from fraclog.support.checks import whole_number

_DYNAMICS_STEPS = 30_000
_MOST_MISSED = 0.05  # the share of its source's words that a sample may lack and still judge them


class WordFit(NamedTuple):
    """How words of one length differ from the sample's: a network's, and between its halves."""

    length: int
    network: WordGap
    halves: WordGap

    def __str__(self) -> str:
        if np.isnan(self.network.distance):
            return f"words of {self.length}: the sample has none"
        return (
            f"words of {self.length}: distance {self.network.distance:.2f} "
            f"(halves {self.halves.distance:.2f}), "
            f"unseen {self.network.unseen:.1%} (halves {self.halves.unseen:.1%})"
        )


class SampleFit(NamedTuple):
    """How a free-running network compares with a sample.

    `words` is always for words of six symbols. `judged` is for the longest words, up to six, of
    which the sample shows nearly all kinds. The network is `ungrammatical` if it says more of
    those that the sample lacks than the sample's length can excuse.
    """

    dynamics: Dynamics
    ungrammatical: bool
    words: WordFit
    judged: WordFit

    @property
    def distance(self) -> float:
        """The word distance from the sample, on words of six symbols."""
        return self.words.network.distance

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """Of two fits to one sample, the closer has the lesser rank."""
        return not self.dynamics.chaotic, self.ungrammatical, self.judged.network.distance

    def within(self, tolerance: float) -> bool:
        """Whether the network is chaotic, grammatical, and within `tolerance` plus the noise.

        The whole sample is about half as far from its source as its halves are from each other.
        """
        is_near = self.judged.network.distance < tolerance + self.judged.halves.distance / 2
        return self.dynamics.chaotic and not self.ungrammatical and is_near

    @property
    def verdict(self) -> str:
        """Whether the network is chaotic, and if it is ungrammatical, in words."""
        chaos = "chaotic" if self.dynamics.chaotic else f"not chaotic ({self.dynamics})"
        return f"{chaos}, ungrammatical" if self.ungrammatical else chaos

    def __str__(self) -> str:
        exponent = f"largest Lyapunov exponent {self.dynamics.exponent:.3f} nats a step"
        lines = [f"{self.verdict}: {exponent}", str(self.words)]
        if self.judged.length != self.words.length:
            lines.append(f"{self.judged}; the sample is too short to judge longer words")
        lines += [
            "  distance: total variation from the sample's words, 0 if alike, 1 if none is shared",
            "  unseen: the share of the network's words that the sample lacks",
            "  halves: the same, for the sample's second half against its first",
        ]
        return "\n".join(lines)


class Yardstick:
    """A `sample`'s words, kept to hold many networks against."""

    def __init__(self, sample: Sample) -> None:
        self._places = {symbol: place for place, symbol in enumerate(sample.alphabet)}
        self._size = len(sample.alphabet) + 1  # with one code for any symbol that the sample lacks
        for length in range(WORD_LENGTH, 0, -1):
            words = words_of(sample.codes, self._size, length)
            # Good and Turing: the words never seen weigh about as much as those seen once.
            once = np.count_nonzero(np.unique(words, return_counts=True)[1] == 1)
            self._length, self._missed = length, once / len(words) if len(words) else 1.0
            if self._missed < _MOST_MISSED:
                break
        self._words, self._halves = {}, {}
        for length in {WORD_LENGTH, self._length}:
            self._words[length] = words_of(sample.codes, self._size, length)
            self._halves[length] = halves_gap(self._words[length])

    def fit(self, network: Network, n: int, seed: int = 0) -> SampleFit:
        """The fit of a `network`, over `n` symbols from the start that `seed` picks."""
        places = {END: BREAK} | self._places
        recoding = np.array([places.get(symbol, self._size - 1) for symbol in network.alphabet])
        pieces = network.orbit_pieces(n, network.starting_state(seed))
        codes = recoding[np.concatenate([piece.codes for piece in pieces])]
        fits = {length: self._word_fit(codes, length) for length in self._words}
        judged = fits[self._length]
        ungrammatical = judged.network.unseen > 1e-3 + 2 * self._missed
        motion = dynamics(network, min(n, _DYNAMICS_STEPS), seed)
        return SampleFit(motion, ungrammatical, fits[WORD_LENGTH], judged)

    def _word_fit(self, codes: Ints, length: int) -> WordFit:
        said = words_of(codes, self._size, length)
        return WordFit(length, word_gap(said, self._words[length]), self._halves[length])


def sample_fit(network: Network, sample: SampleLike, n: int = 100_000) -> SampleFit:
    """Whether the network is chaotic, keeps to the sample's words, and says them as often.

    Args:
        network: The network to run.
        sample: Symbols in any iterable, an iterable of such recordings, a sample's text, or a
            `Path` to it.
        n: How many symbols to generate.
    """
    whole_number(n, "the number of symbols", least=WORD_LENGTH)
    return Yardstick(prepare(sample, least=2)).fit(network, n)
