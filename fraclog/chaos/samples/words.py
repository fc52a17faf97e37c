"""The overlapping words of coded symbols, as numbers that numpy can count."""

import math
from typing import NamedTuple

import numpy as np

from fraclog.chaos.samples.sample import BREAK
from fraclog.support.arrays import Ints


def word_numbers(codes: Ints, size: int, length: int) -> Ints:
    """For each place, a number for the word that starts there, or BREAK if no whole word does.

    Args:
        codes: Coded symbols, and BREAKs.
        size: The number of symbols in the alphabet. A word's codes are its digits in this base.
        length: The number of symbols in a word.
    """
    padded = np.append(codes, np.full(length, BREAK))
    numbers, broken = np.zeros(len(codes), np.int64), np.zeros(len(codes), bool)
    for offset in range(length):
        digits = padded[offset : offset + len(codes)]
        numbers = numbers * size + digits
        broken |= digits == BREAK
    return np.where(broken, BREAK, numbers)


def words_of(codes: Ints, size: int, length: int) -> Ints:
    """The `word_numbers` of the whole words alone."""
    numbers = word_numbers(codes, size, length)
    return np.extract(numbers != BREAK, numbers)


class WordGap(NamedTuple):
    """How one collection of words differs from another.

    `distance` is the total-variation distance between their distributions. `unseen` is the share
    of the first's words that the second lacks. Both are NaN if either has no words.
    """

    distance: float
    unseen: float


def word_gap(first: Ints, second: Ints) -> WordGap:
    """How the words `first` differ from the words `second`, both as `words_of` gives them."""
    if not (len(first) and len(second)):
        return WordGap(math.nan, math.nan)
    kinds, numbers = np.unique(np.concatenate([first, second]), return_inverse=True)
    first_shares = np.bincount(numbers[: len(first)], minlength=len(kinds)) / len(first)
    second_shares = np.bincount(numbers[len(first) :], minlength=len(kinds)) / len(second)
    distance = np.abs(first_shares - second_shares).sum() / 2
    return WordGap(float(distance), float(first_shares[second_shares == 0].sum()))


def halves_gap(words: Ints) -> WordGap:
    """How the second half of a sample's `words` differs from the first: the sample's own noise."""
    first, second = np.array_split(words, 2)
    return word_gap(second, first)
