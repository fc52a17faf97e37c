"""Symbols, and the words that a run of them contains."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral
from typing import TypeAlias

import numpy as np

from fraclog.prolog.syntax.writer import write_term
from fraclog.support.errors import FraclogError
from fraclog.support.limits import Limit

Symbol: TypeAlias = str | int | float
"""A Prolog atom or number."""

Word: TypeAlias = tuple[Symbol, ...]

SYMBOLS = Limit("SYMBOLS", 100_000_000, "the number of symbols generated at once")


def is_symbol(value: object) -> bool:
    return type(value) in (str, int) or (type(value) is float and math.isfinite(value))


def alphabet_of(symbols: Iterable[Symbol]) -> tuple[Symbol, ...]:
    """The distinct symbols in Prolog's standard order: numbers, then atoms."""
    return tuple(sorted(set(symbols), key=lambda symbol: (isinstance(symbol, str), symbol)))


def spell(symbols: Iterable[Symbol], separator: str = " ") -> str:
    """Symbols as Prolog writes them, so with control characters escaped."""
    return separator.join(map(write_term, symbols))


def word_frequencies(symbols: Sequence[Symbol], length: int = 6) -> dict[Word, float]:
    """The share of each word among all the overlapping words of this length.

    >>> word_frequencies([1, 0, 0, 1, 0], 2)
    {(1, 0): 0.5, (0, 0): 0.25, (0, 1): 0.25}
    """
    check_whole("a word's length", length, least=1)
    counts = Counter(zip(*(islice(symbols, skip, None) for skip in range(length)), strict=False))
    total = counts.total()
    return {word: count / total for word, count in counts.items()}


def word_distance(first: Mapping[Word, float], second: Mapping[Word, float]) -> float:
    """The total-variation distance between two distributions of words: 0 if equal, 1 if disjoint.

    >>> word_distance({(0,): 0.5, (1,): 0.5}, {(0,): 0.75, (1,): 0.25})
    0.25
    """
    return (
        math.fsum(abs(first.get(word, 0) - second.get(word, 0)) for word in {*first, *second}) / 2
    )


def check_whole(what: str, value: object, least: int = 0) -> None:
    if not isinstance(value, Integral) or value < least:
        raise FraclogError(f"{what} must be a whole number, {least} or more, not {value!r}")


def check_count(n: int) -> None:
    check_whole("the number of symbols", n)
    SYMBOLS.check(n)


def seeded(seed: int) -> np.random.Generator:
    check_whole("a seed", seed)
    return np.random.default_rng(seed)
