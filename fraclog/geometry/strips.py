"""A spatial index made of a few flat arrays.

shapely's STRtree needs one geometry object for each entry, which for a million discs costs more
than everything else in a load. This index cuts the plane into about √n horizontal strips of equal
population, enters each box in every strip that it crosses, and sorts each strip from left to
right. It is at its best when the boxes seldom overlap, as labels and their inverse images do.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from math import isqrt

import numpy as np

from fraclog.arrays import CHUNK, Floats, Ints, search, sort_with_order, spans
from fraclog.geometry.boxes import Boxes


class Ruler:
    """Coordinates as whole steps. Rounding is monotone, so boxes that meet still do."""

    def __init__(self, low: Floats, high: Floats, steps: int) -> None:
        self.origin = float(low.min()) if len(low) else 0.0
        self.scale = (steps - 1) / max(float(high.max(initial=0)) - self.origin, 1e-15)
        self.last = steps - 1

    def __call__(self, values: Floats) -> Ints:
        steps = (values - self.origin) * self.scale
        return steps.clip(0, self.last, out=steps).astype(np.int64)


class Strips:
    """Entries in the order of their keys; a key is a strip's number, then an x."""

    def __init__(self, boxes: Boxes) -> None:
        count = len(boxes)
        self.y = Ruler(boxes.low[1], boxes.high[1], 2 * count + 256)
        bottom = self.y(boxes.low[1])
        population = np.bincount(bottom, minlength=self.y.last + 1).cumsum()
        self.strip_at = (population // (isqrt(count) + 1)).astype(np.int32)
        # As many bits of x as leave `sort_with_order` room for the entry's number.
        self.bits = min(48, 60 - count.bit_length() - isqrt(count).bit_length())
        self.x = Ruler(boxes.low[0], boxes.high[0], 1 << self.bits)
        item, left, right = self._cut(boxes)
        self.keys, order = sort_with_order(left)
        self.items: Ints = item[order]
        self.reach: Ints = self.keys
        """The furthest right that any entry up to this one extends."""
        if boxes.high is not boxes.low:
            self.reach = np.maximum.accumulate(right[order])

    @cached_property
    def starts(self) -> list[int]:
        """Where each strip's entries start, and where the last one's end."""
        strips = np.arange(int(self.strip_at[-1]) + 2) << self.bits
        return list(map(int, np.searchsorted(self.keys, strips)))

    def near(self, boxes: Boxes) -> Iterator[tuple[Ints, Ints]]:
        """Pairs of a query and an item, a batch at a time, among them all whose boxes meet.

        A pair may come twice, unless the items are points.
        """
        query, left, right = self._cut(boxes)
        first = search(self.reach, left)
        for owner, entry in _batches(first, np.maximum(search(self.keys, right + 1) - first, 0)):
            yield query[owner], self.items[entry]

    def neighbours(self) -> Iterator[tuple[Ints, Ints]]:
        """Pairs of different items, a batch at a time, among them all whose boxes meet."""
        following = np.arange(1, len(self.keys) + 1)
        counts = np.searchsorted(self.keys, self.reach, side="right") - following
        for owner, entry in _batches(following, counts):
            yield self.items[owner], self.items[entry]

    def point_keys(self, x: Floats, y: Floats) -> Ints:
        strips: Ints = self.strip_at[self.y(y)].astype(np.int64)
        return strips << self.bits | self.x(x)

    def _cut(self, boxes: Boxes) -> tuple[Ints, Ints, Ints]:
        """A piece for each strip that a box crosses: its box, and the keys of its two ends."""
        if boxes.high is boxes.low:
            keys = self.point_keys(boxes.low[0], boxes.low[1])
            return np.arange(len(keys)), keys, keys
        bottom, top = self.strip_at[self.y(boxes.low[1])], self.strip_at[self.y(boxes.high[1])]
        box, strip = spans(bottom, top - bottom + 1)
        strip <<= self.bits
        return box, strip | self.x(boxes.low[0])[box], strip | self.x(boxes.high[0])[box]


def _batches(starts: Ints, counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """`spans`, a bounded number of positions at a time; at least one batch."""
    ends = np.cumsum(counts)
    marks = np.arange(4 * CHUNK, ends[-1] if len(ends) else 0, 4 * CHUNK)
    for low, high in pairwise([0, *np.searchsorted(ends, marks).tolist(), len(counts)]):
        owner, position = spans(starts[low:high], counts[low:high])
        yield owner + low, position
