"""Symbols, and the words that a run of them contains."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TypeAlias

import numpy as np

from fraclog.prolog.syntax.writer import write_term
from fraclog.support.checks import whole_number
from fraclog.support.limits import Limit

Symbol: TypeAlias = str | int | float
"""A Prolog atom or number."""

Word: TypeAlias = tuple[Symbol, ...]

SYMBOLS = Limit("SYMBOLS", 100_000_000, "the number of symbols generated at once")
SAMPLE = Limit("SAMPLE", 10_000_000, "the number of symbols in a sample")
ALPHABET = Limit("ALPHABET", 256, "the number of different symbols in a sample")

END = "end_of_recording"
"""The symbol by which a machine gets from the end of one recording to the start of the next."""

WORD_LENGTH = 6
"""The symbols in a word, wherever a word distance does not state another length."""


def is_symbol(value: object) -> bool:
    """Whether `value` is a str, an int or a finite float. A bool is none of these."""
    return type(value) in (str, int) or (type(value) is float and math.isfinite(value))


def alphabet_of(symbols: Iterable[Symbol]) -> tuple[Symbol, ...]:
    """The distinct symbols in Prolog's standard order: numbers, then atoms."""
    return tuple(sorted(set(symbols), key=lambda symbol: (isinstance(symbol, str), symbol)))


def write_symbols(symbols: Iterable[Symbol], separator: str = " ") -> str:
    """Symbols as Prolog writes them, so with control characters escaped.

    Args:
        symbols: What to write.
        separator: What goes between two of them.
    """
    return separator.join(map(write_term, symbols))


def word_frequencies(symbols: Sequence[Symbol], length: int = WORD_LENGTH) -> dict[Word, float]:
    """The share of each word among all the overlapping words of this length.

    Args:
        symbols: A sequence, such as a network's output.
        length: The number of symbols in a word.

    >>> word_frequencies([1, 0, 0, 1, 0], 2)
    {(1, 0): 0.5, (0, 0): 0.25, (0, 1): 0.25}
    """
    whole_number(length, "a word's length", least=1)
    shifted = [islice(symbols, skip, None) for skip in range(length)]
    counts = Counter(zip(*shifted, strict=False))
    total = counts.total()
    return {word: count / total for word, count in counts.items()}


def word_distance(first: Mapping[Word, float], second: Mapping[Word, float]) -> float:
    """The total-variation distance between two distributions of words: 0 if equal, 1 if disjoint.

    Args:
        first: Each word's probability.
        second: The same, for the other distribution.

    >>> word_distance({(0,): 0.5, (1,): 0.5}, {(0,): 0.75, (1,): 0.25})
    0.25
    """
    gaps = (abs(first.get(word, 0) - second.get(word, 0)) for word in {*first, *second})
    return math.fsum(gaps) / 2  # an exact sum, so that the set's order cannot matter


def check_count(n: int) -> None:
    """Refuse `n` unless it is a number of symbols that may be generated at once."""
    whole_number(n, "the number of symbols")
    SYMBOLS.check(n)


def seeded(seed: int) -> np.random.Generator:
    """A random number generator, from a `seed` that a user gave."""
    whole_number(seed, "a seed")
    return np.random.default_rng(seed)
