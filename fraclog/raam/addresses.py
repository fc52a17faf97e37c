"""Addresses as the labels of an attractor's pixels (Levy and Pollack, section 4).

A pixel's address is the sequence of maps that reach it from the attractor, last map first. This
module puts out each pixel's address, and the letter of an alphabet that the address selects. Where
the two maps' images overlap a pixel has several addresses; marking it "?" is our choice.
"""

from itertools import groupby

import numpy as np

from fraclog.support.arrays import Ints
from fraclog.support.errors import ModelError

AMBIGUOUS = "?"

LEFT, RIGHT = 1, 2
"""An address digit is a set of maps, held as bits: LEFT | RIGHT means that either map will do."""


def address_digits(left: Ints, right: Ints, length: int) -> Ints:
    """A row of address digits for each pixel of an attractor.

    Args:
        left, right: Each attractor pixel's children, as places in the attractor.
        length: How many digits to find.
    """
    digits = np.zeros((length, len(left)), np.uint8)
    digits[0, left] = LEFT
    digits[0, right] |= RIGHT
    for place in range(1, length):
        # A child's address is its parent's, moved along by one digit. It may have several parents.
        for children in (left, right):
            np.bitwise_or.at(digits[place], children, digits[place - 1])
    return digits.T


def digits_needed(alphabet: str) -> int:
    """The fewest digits that give each letter an address.

    Args:
        alphabet: The letters.
    """
    return (len(alphabet) - 1).bit_length()


def letters_at(digits: Ints, alphabet: str) -> Ints:
    """Each address's place in the alphabet, or the alphabet's size if it selects several letters.

    Letters take addresses in order. Where there are addresses to spare, the first letters ignore
    the last digit: three letters are L, RL and RR. A letter written twice takes two turns, so
    "xyzz" is LL, LR and R.

    Args:
        digits: Rows from `address_digits`, of the length that `digits_needed` gives.
        alphabet: The letters.
    """
    length = digits.shape[1]
    spare = 2**length - len(alphabet)
    first_turn = np.array([alphabet.index(letter) for letter in alphabet])

    def letter_of(address: Ints) -> Ints:
        # The first `spare` turns take two addresses each, and the others one.
        turn: Ints = np.maximum(address // 2, address - spare)
        return first_turn[turn]

    # As binary numbers with R = 1, a pixel's addresses lie between these two. A letter's addresses
    # are consecutive, so if both ends select one letter then all do.
    place_values = 1 << np.arange(length)[::-1]
    lowest = letter_of((digits == RIGHT) @ place_values)
    highest = letter_of((digits != LEFT) @ place_values)
    return np.where(lowest == highest, lowest, len(alphabet))


def check_alphabet(alphabet: str) -> None:
    """Raise a ModelError unless the letters can label an attractor.

    Args:
        alphabet: The letters, as a user gave them.
    """
    letters = set(alphabet)
    repeats_adjoin = len(letters) == len(list(groupby(alphabet)))
    visible = alphabet.isprintable() and " " not in letters
    if len(letters) < 2 or not repeats_adjoin or not visible or AMBIGUOUS in letters:
        raise ModelError(
            f"cannot use the alphabet {alphabet!r}: it needs two or more different visible "
            f"letters, any repeats side by side, with no space and no {AMBIGUOUS!r}, which marks "
            "an ambiguous pixel"
        )
