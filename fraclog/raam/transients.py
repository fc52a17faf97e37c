"""Compiled passes over the graph in which pixel p points to left[p] and right[p].

A transient is a pixel off the attractor (Levy and Pollack, section 4): a branch of some tree.
"""

import numpy as np
from numpy.typing import NDArray

from fraclog.support.arrays import Ints
from fraclog.support.jit import kernel

LONGEST = 1 << 61
"""Lengths stop growing here: they can double at each level, and would overflow."""

HASH_BASE = 0x9E3779B97F4A7C15
"""Odd, so that none of its powers is 0 modulo 2⁶⁴."""


@kernel
def find_transients(left: Ints, right: Ints) -> Ints:
    """The pixels that no cycle reaches, children before parents (Kahn's topological sort).

    What remains is the largest set A with A = L(A) ∪ R(A), the attractor. Iterating the maps
    finds the same set, but pays for the whole of it again at every step.

    Args:
        left, right: Each pixel's children.
    """
    parents = np.zeros(len(left), np.int32)
    for pixel in range(len(left)):
        parents[left[pixel]] += 1
        parents[right[pixel]] += 1
    queue = np.empty(len(left), np.int32)
    head = tail = 0
    for pixel in range(len(left)):
        if parents[pixel] == 0:
            queue[tail] = pixel
            tail += 1
    while head < tail:
        for child in (left[queue[head]], right[queue[head]]):
            parents[child] -= 1
            if parents[child] == 0:
                queue[tail] = child
                tail += 1
        head += 1
    return queue[:tail][::-1]


@kernel
def count_leaves(left: Ints, right: Ints, transients: Ints) -> Ints:
    """The length of each pixel's string.

    Args:
        left, right: Each pixel's children.
        transients: What `find_transients` gave.
    """
    leaves = np.ones(len(left), np.int64)
    for pixel in transients:
        leaves[pixel] = min(leaves[left[pixel]] + leaves[right[pixel]], LONGEST)
    return leaves


def fingerprint(letters: list[int]) -> int:
    """A string's polynomial hash, which the hashes of its two halves determine.

    Args:
        letters: The string, as places in the alphabet.
    """
    value = 0
    for letter in letters:
        value = (value * HASH_BASE + letter + 1) % (1 << 64)
    return value


@kernel
def fingerprints(
    left: Ints, right: Ints, transients: Ints, attractor: Ints, letters: Ints
) -> NDArray[np.uint64]:
    """The distinct `fingerprint`s of the transients' strings, however long these are.

    Args:
        left, right: Each pixel's children.
        transients: What `find_transients` gave.
        attractor: The other pixels.
        letters: Each attractor pixel's place in the alphabet.
    """
    values = np.empty(len(left), np.uint64)
    values[attractor] = letters + 1
    shifts = np.full(len(left), np.uint64(HASH_BASE))  # the base to the power of the length
    for pixel in transients:
        first, second = left[pixel], right[pixel]
        values[pixel] = values[first] * shifts[second] + values[second]
        shifts[pixel] = shifts[first] * shifts[second]
    return np.array(list(set(values[transients])))
