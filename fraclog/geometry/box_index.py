"""A spatial index made of a few flat arrays.

shapely's STRtree needs one geometry object for each entry, which for a million discs costs more
than everything else in a load. This index cuts the plane into about √n horizontal strips of equal
population, enters each box in every strip that it crosses, and sorts each strip from left to
right. It is at its best when the boxes seldom overlap, as labels and their inverse images do.
"""

from collections.abc import Iterator
from functools import cached_property
from math import isqrt

import numpy as np

from fraclog.geometry.boxes import Boxes
from fraclog.support.arrays import CHUNK, Bools, Floats, Ints, chunks, sort_with_order, spans

GOLDEN_RATIO = (1 + 5**0.5) / 2


class Ruler:
    """Coordinates as whole steps. Rounding is monotone, so boxes that meet still do."""

    def __init__(self, low: Floats, high: Floats, steps: int) -> None:
        self.origin = float(low.min()) if len(low) else 0.0
        self.scale = (steps - 1) / max(float(high.max(initial=0)) - self.origin, 1e-15)
        self.last = steps - 1

    def __call__(self, values: Floats) -> Ints:
        steps = (values - self.origin) * self.scale
        return steps.clip(0, self.last, out=steps).astype(np.int64)


class BoxIndex:
    """Entries in the order of their keys; a key is a strip's number, then an x."""

    def __init__(self, boxes: Boxes) -> None:
        count = len(boxes)
        self.y = Ruler(boxes.low[1], boxes.high[1], count + 256)
        sample = self.y(boxes.low[1][_spread(count, 4 * CHUNK)])
        population = np.bincount(sample, minlength=self.y.last + 1).cumsum(dtype=np.int32)
        self.strip_at = (population // (len(sample) // (isqrt(count) + 1) + 1)).astype(np.int16)
        # As many bits of x as leave `sort_with_order` room for the entry's number.
        self.bits = min(48, 60 - count.bit_length() - isqrt(count).bit_length())
        self._coarser = max(self.bits - 30, 0)
        self.x = Ruler(boxes.low[0], boxes.high[0], 1 << self.bits)
        item, left, right, lowest = self._cut(boxes)
        self.keys, order = sort_with_order(left)
        self.items: Ints = item[order]
        self.reach: Ints = self.keys
        """The furthest right that any entry up to this one extends."""
        self._lowest: Bools | None = None
        """Whether an entry is in its box's lowest strip. None if all are."""
        if lowest is not None:
            self.reach, self._lowest = right[order], lowest[order]
            np.maximum.accumulate(self.reach, out=self.reach)

    @cached_property
    def lanes(self) -> tuple[list[int], Ints, float]:
        """For searching one strip at a time: where each starts, the entries' x, and its scale.

        x has only 30 bits here, which is the most that Python's quickest integers have.
        """
        strips = np.arange(int(self.strip_at[-1]) + 2) << self.bits
        xs = ((self.keys & (1 << self.bits) - 1) >> self._coarser).astype(np.int32)
        return np.searchsorted(self.keys, strips).tolist(), xs, self.x.scale / (1 << self._coarser)

    def lane_boxes(self, boxes: Boxes) -> Ints:
        """A row for each box, as `lanes` measures it: left, right, first strip and last strip."""
        rows = np.empty((len(boxes), 4), dtype=np.int32)
        for part in chunks(len(boxes)):
            for side, (x, y) in enumerate([boxes.low[:, part], boxes.high[:, part]]):
                rows[part, side] = self.x(x) >> self._coarser
                rows[part, side + 2] = self.strip_at[self.y(y)]
        return rows

    def near(self, boxes: Boxes) -> Iterator[tuple[Ints, Ints]]:
        """Pairs of a query and an item, a batch at a time, among them all whose boxes meet."""
        return ((query, self.items[entry]) for query, entry in self.entries_near(boxes))

    def entries_near(self, boxes: Boxes) -> Iterator[tuple[Ints, Ints]]:
        query, left, right, lowest = self._cut(boxes)
        order = sort_with_order(left)[1]  # searching in order stays in the cache
        first = np.searchsorted(self.reach, left[order])
        counts = np.searchsorted(self.keys, right[order], side="right") - first
        for piece, entry in _batches(first, counts.clip(min=0)):
            piece, entry = self._once(order[piece], lowest, entry)
            yield query[piece], entry

    def neighbours(self) -> Iterator[tuple[Ints, Ints]]:
        """Pairs of different items, a batch at a time, among them all whose boxes meet."""
        for part in chunks(len(self.keys), 4 * CHUNK):
            mine, step = np.arange(part.start, min(part.stop, len(self.keys) - 1)), 1
            while len(mine := mine[self.keys[mine + step] <= self.reach[mine]]):
                first, second = self._once(mine, self._lowest, mine + step)
                yield self.items[first], self.items[second]
                step += 1
                mine = mine[: mine.searchsorted(len(self.keys) - step)]

    def _once(self, piece: Ints, lowest: Bools | None, entry: Ints) -> tuple[Ints, Ints]:
        """Two boxes may share several strips. Keep their pair only in the lowest of those."""
        if lowest is None or self._lowest is None:
            return piece, entry
        keep = np.flatnonzero(lowest[piece] | self._lowest[entry])
        return piece[keep], entry[keep]

    def point_keys(self, x: Floats, y: Floats) -> Ints:
        strips: Ints = self.strip_at[self.y(y)].astype(np.int64)
        return strips << self.bits | self.x(x)

    def _cut(self, boxes: Boxes) -> tuple[Ints, Ints, Ints, Bools | None]:
        """A piece for each strip that a box crosses.

        Returns each one's box, the keys of its two ends, and whether it is its box's lowest.
        """
        if boxes.high is boxes.low:
            keys = np.hstack([self.point_keys(*boxes.low[:, part]) for part in chunks(len(boxes))])
            return np.arange(len(keys), dtype=np.int32), keys, keys, None
        pieces = []
        for part in chunks(len(boxes)):
            low, high = boxes.low[:, part], boxes.high[:, part]
            bottom = self.strip_at[self.y(low[1])].astype(np.int64)
            box, strip = spans(bottom, self.strip_at[self.y(high[1])] - bottom + 1)
            left, right = (strip << self.bits | self.x(edge[0])[box] for edge in (low, high))
            pieces.append(((box + part.start).astype(np.int32), left, right, strip == bottom[box]))
        box, left, right, lowest = map(np.concatenate, zip(*pieces, strict=True))
        return box, left, right, lowest


def _spread(count: int, most: int) -> Ints | slice:
    """Places for a sample. A fixed stride would miss whole clusters where clauses are alike."""
    if count <= most:
        return slice(None)
    return (np.arange(most) * GOLDEN_RATIO % 1 * count).astype(np.int64)


def _batches(starts: Ints, counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """`spans`, a bounded number of positions at a time; at least one batch."""
    ends = np.cumsum(counts)
    for part in chunks(int(ends[-1]) if len(ends) else 0, 2 * CHUNK):
        low, high = ends.searchsorted([part.start, part.stop], side="right")
        mine = slice(low, high + 1)
        begins = ends[mine] - counts[mine]
        skipped = (part.start - begins).clip(min=0)
        taken = (ends[mine].clip(max=part.stop) - begins - skipped).clip(min=0)
        owner, position = spans(starts[mine] + skipped, taken)
        yield owner + low, position
