"""Array types, and the few index idioms that numpy has no single call for."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

CHUNK = 16_384
"""Rows at a time for long chains of array operations, so that temporaries stay in the cache."""

LARGEST_JOIN = 4_000_000


def spans(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges [start, start + count), and which range each came from.

    >>> spans(np.array([10, 20]), np.array([2, 1]))
    (array([0, 0, 1]), array([10, 11, 20]))
    """
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - offsets(counts))[owner]


def offsets(counts: Ints) -> Ints:
    """Where each range starts when ranges of these lengths are laid end to end."""
    return np.cumsum(counts) - counts


def chunks(count: int, size: int = CHUNK) -> Iterator[slice]:
    """Slices that cover range(count); at least one, so that results can always be joined."""
    return (slice(start, start + size) for start in range(0, max(count, 1), size))


def sort_with_order(keys: Ints) -> tuple[Ints, Ints]:
    """Non-negative keys in order, and the stable permutation that puts them so."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    # numpy sorts integers many times faster than it argsorts them, so let each carry its index.
    packed, order = np.left_shift(keys, bits, dtype=np.int64), np.arange(len(keys))
    packed |= order
    packed.sort()
    np.bitwise_and(packed, (1 << bits) - 1, out=order)
    packed >>= bits
    return packed, order


def run_starts(ordered: Ints) -> Bools:
    """Where a sorted array takes a new value."""
    starts = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """Where each distinct key first occurs, smallest key first, and each key's rank among them."""
    ordered, order = sort_with_order(keys)
    starts = run_starts(ordered)
    rank = np.empty(len(keys), dtype=np.int64)
    rank[order] = np.cumsum(starts) - 1
    return order[starts], rank


def groups(keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct key, with the positions that hold it."""
    ordered, order = sort_with_order(keys)
    starts = np.flatnonzero(run_starts(ordered)).tolist()
    for start, stop in pairwise([*starts, len(keys)]):
        yield int(ordered[start]), order[start:stop]


def row_keys(columns: Sequence[Ints]) -> Ints:
    """One integer for each row of non-negative columns, ordered as the rows are."""
    keys = columns[0].astype(np.int64)
    for column in columns[1:]:
        base = int(column.max(initial=0)) + 1
        if int(keys.max(initial=0)) * base >= 1 << 62:
            keys = distinct(keys)[1].astype(np.int64)
        keys = keys * base + column
    return keys


class JoinTooLargeError(Exception):
    """The caller should join half of the left side at a time."""


def join_rows(
    lefts: int, left: Sequence[Ints], rights: int, right: Sequence[Ints]
) -> tuple[Ints, Ints]:
    """`equijoin` of so many rows on any number of columns, within a bound on memory.

    A code of -1 on the left matches nothing.
    """
    most = max(rights, LARGEST_JOIN)
    if not left:
        if lefts * rights > most:
            raise JoinTooLargeError
        return np.arange(lefts).repeat(rights), np.tile(np.arange(rights), lefts)
    keys = row_keys([np.concatenate(pair) + 1 for pair in zip(left, right, strict=True)])
    return equijoin(keys[:lefts], keys[lefts:], most)


def equijoin(left: Ints, right: Ints, most: float = np.inf) -> tuple[Ints, Ints]:
    """Every (i, j) with left[i] == right[j], by i and then by j. Keys are non-negative."""
    ordered, order = sort_with_order(right)
    span = int(max(left.max(initial=0), right.max(initial=0))) + 1
    if span <= 4 * (len(left) + len(right)):  # dense keys can be addressed, not searched for
        tally = np.bincount(right, minlength=span)
        starts, counts = offsets(tally)[left], tally[left]
    else:
        starts = search(ordered, left)
        counts = search(ordered, left + 1) - starts
    if counts.sum() > most:
        raise JoinTooLargeError
    i, position = spans(starts, counts)
    return i, order[position]


def search(ordered: Ints, keys: Ints) -> Ints:
    """`searchsorted` for non-negative keys, taken in order so as to stay in the cache."""
    if len(keys) < 512:
        return np.searchsorted(ordered, keys)
    keys, order = sort_with_order(keys)
    found = np.empty(len(keys), dtype=np.int64)
    found[order] = np.searchsorted(ordered, keys.astype(ordered.dtype, copy=False))
    return found


class Growing:
    """An array that is cheap to append to. `array` has room to spare, and moves as it grows."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.array: NDArray[Any] = np.zeros(0, dtype)
        self.item = self.array.item

    def put(self, index: int, value: object) -> None:
        self._reach(index + 1)
        self.array[index] = value

    def write(self, start: int, values: NDArray[Any]) -> None:
        self._reach(start + len(values))
        self.array[start : start + len(values)] = values

    def _reach(self, size: int) -> None:
        if size > len(self.array):
            larger = np.zeros(max(size, 2 * len(self.array)), self.array.dtype)
            larger[: len(self.array)] = self.array
            self.array, self.item = larger, larger.item
