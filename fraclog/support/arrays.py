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
"""The most rows that one join makes at once. Two index arrays of this length take 64 MB."""

_FEWEST_TO_CARRY = 256
"""Fewer keys than this are argsorted sooner than their values can be packed beside them."""

_FEWEST_KEYS_TO_SORT = 512
"""With fewer keys than this, sorting them costs a search more than its cache misses do."""


def spans(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges [start, start + count), and which range each came from.

    Args:
        starts: Where each range starts.
        counts: How long each range is.

    >>> spans(np.array([10, 20]), np.array([2, 1]))
    (array([0, 0, 1]), array([10, 11, 20]))
    """
    owner = np.arange(len(counts)).repeat(counts)
    # Laid end to end, each range would begin at its offset. Shift it to where it really starts.
    shifts = starts - offsets(counts)
    return owner, np.arange(len(owner)) + shifts[owner]


def offsets(counts: Ints) -> Ints:
    """Where each range starts when ranges of these lengths are laid end to end.

    Args:
        counts: The ranges' lengths.
    """
    ends: Ints = np.add.accumulate(counts)
    return ends - counts


def chunks(count: int, size: int = CHUNK) -> Iterator[slice]:
    """Slices that cover range(count); at least one, so that results can always be joined.

    Args:
        count: How many rows there are.
        size: The most rows in a slice.
    """
    return (slice(start, start + size) for start in range(0, max(count, 1), size))


def sort_with_order(keys: Ints) -> tuple[Ints, Ints]:
    """The keys in order, and the stable permutation that puts them so.

    Args:
        keys: Non-negative integers.
    """
    if len(keys) < _FEWEST_TO_CARRY:
        order = keys.argsort(kind="stable")
        return keys[order].astype(np.int64), order
    return sort_carrying(keys.astype(np.int64), np.arange(len(keys)))


def sort_carrying(keys: Ints, values: Ints) -> tuple[Ints, Ints]:
    """The keys in order, and their values in that order. Both arrays are overwritten.

    Args:
        keys: Non-negative integers of 64 bits.
        values: A non-negative integer for each, ascending.
    """
    bits = int(values[-1]).bit_length() if len(values) else 0
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = keys.argsort(kind="stable")
        return keys[order], values[order]
    # numpy sorts integers many times faster than it argsorts them, so let each carry its value.
    keys <<= bits
    keys |= values
    keys.sort()
    np.bitwise_and(keys, (1 << bits) - 1, out=values, casting="unsafe")
    keys >>= bits
    return keys, values


def run_starts(ordered: Ints) -> Bools:
    """Whether each entry differs from the one before it.

    Args:
        ordered: Any array. If it is sorted, each different entry starts one run.
    """
    starts = np.empty(len(ordered), dtype=bool)
    starts[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """Where each distinct key first occurs, smallest key first, and each key's rank among them.

    Args:
        keys: Non-negative integers.
    """
    ordered, order = sort_with_order(keys)
    starts = run_starts(ordered)
    rank = np.empty(len(keys), dtype=np.int64)
    rank[order] = np.add.accumulate(starts) - 1
    return order[starts], rank


def groups(keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct key, with the positions that hold it.

    Args:
        keys: Non-negative integers.
    """
    ordered, order = sort_with_order(keys)
    starts = run_starts(ordered).nonzero()[0].tolist()
    for start, stop in pairwise([*starts, len(keys)]):
        yield int(ordered[start]), order[start:stop]


def row_keys(columns: Sequence[Ints]) -> Ints:
    """One integer for each row, ordered as the rows are.

    Args:
        columns: The rows' non-negative integers, a column at a time.
    """
    keys = columns[0].astype(np.int64)
    for column in columns[1:]:
        base = int(column.max(initial=0)) + 1
        if int(keys.max(initial=0)) * base >= 1 << 62:
            # The keys would overflow. Their ranks are smaller, and sort in the same order.
            keys = distinct(keys)[1].astype(np.int64)
        keys = keys * base + column
    return keys


class JoinTooLargeError(Exception):
    """The caller should join half of the left side at a time."""


def join_rows(
    lefts: int, left: Sequence[Ints], rights: int, right: Sequence[Ints]
) -> tuple[Ints, Ints]:
    """Every pair of a left row and a right row that agree in all columns, as `equijoin` gives them.

    Raises JoinTooLargeError if there are too many to hold at once.

    Args:
        lefts: How many rows the left side has.
        left: Its columns, of which there may be none. A code of -1 matches nothing.
        rights: How many rows the right side has.
        right: Its columns.
    """
    most = max(rights, LARGEST_JOIN)
    if not left:  # no column to compare, so every pair of rows matches
        if lefts * rights > most:
            raise JoinTooLargeError
        return np.arange(lefts).repeat(rights), np.tile(np.arange(rights), lefts)
    # Both sides are keyed together, so that equal rows get equal keys. Adding 1 lifts -1 to 0.
    columns = [np.concatenate(pair) + 1 for pair in zip(left, right, strict=True)]
    keys = row_keys(columns)
    return equijoin(keys[:lefts], keys[lefts:], most)


def equijoin(left: Ints, right: Ints, most: float = np.inf) -> tuple[Ints, Ints]:
    """Every (i, j) with left[i] == right[j], by i and then by j.

    Args:
        left: Non-negative keys.
        right: Non-negative keys.
        most: With more pairs than this, JoinTooLargeError is raised.
    """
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
    """`searchsorted`, with the keys taken in order so as to stay in the cache.

    Args:
        ordered: The sorted array.
        keys: The non-negative integers to find in it.
    """
    if len(keys) < _FEWEST_KEYS_TO_SORT:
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
        """Reads one entry as a Python number. It is bound here because hot loops call it."""

    def put(self, index: int, value: object) -> None:
        """Set the entry at `index` to `value`, growing the array if it is too short."""
        self.grow_to(index + 1)
        self.array[index] = value

    def write(self, start: int, values: NDArray[Any]) -> None:
        """Set the entries from `start` onward to `values`, growing the array if it is too short."""
        self.grow_to(start + len(values))
        self.array[start : start + len(values)] = values

    def grow_to(self, size: int) -> None:
        """Make room for `size` entries."""
        if size > len(self.array):
            larger = np.zeros(max(size, 2 * len(self.array)), self.array.dtype)
            larger[: len(self.array)] = self.array
            self.array, self.item = larger, larger.item
