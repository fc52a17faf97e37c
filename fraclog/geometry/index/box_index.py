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

from fraclog.geometry.index.boxes import Boxes
from fraclog.support.arrays import (
    CHUNK,
    Bools,
    Floats,
    Ints,
    chunks,
    sort_carrying,
    spans,
)

GOLDEN_RATIO = (1 + 5**0.5) / 2

_FEWEST_IN_STEP = 1000
"""Fewer keys than this are found sooner one after another."""

_MOST_EXTRA_STEPS = 1 << 18

_SAMPLES_PER_STRIP = 48
"""The strips' edges are found from a sample, of a size that makes them even to about a seventh."""


class Quantizer:
    """Turns coordinates into whole steps. Rounding is monotone, so boxes that meet still do.

    Args:
        low: The boxes' lower ends along one axis.
        high: Their upper ends.
        steps: How many steps span them all.
    """

    def __init__(self, low: Floats, high: Floats, steps: int) -> None:
        self.origin = float(low.min()) if len(low) else 0.0
        self.scale = (steps - 1) / max(float(high.max(initial=0)) - self.origin, 1e-15)
        self.last = float(steps - 1)

    def __call__(self, values: Floats) -> Ints:
        steps = (values - self.origin) * self.scale
        return steps.clip(0.0, self.last, out=steps).astype(np.int64)


class BoxIndex:
    """An index of `boxes`, whose positions are its *items*.

    An *entry* is one item in one strip. Its key is the strip's number followed by `bits` bits of
    the box's left end, and entries are kept in the order of their keys.
    """

    def __init__(self, boxes: Boxes) -> None:
        count = len(boxes)
        # Boxes lie in clusters, and no strip is lower than a step. So a small index has more steps.
        y_steps = max(count, min(16 * count, _MOST_EXTRA_STEPS)) + 256
        self.y = Quantizer(boxes.low[1], boxes.high[1], y_steps)
        sample = self.y(boxes.low[1][_sample(count, _SAMPLES_PER_STRIP * isqrt(count))])
        per_strip = len(sample) // (isqrt(count) + 1) + 1
        edges = np.sort(sample)[per_strip - 1 :: per_strip]
        bounds = np.concatenate([[0], edges, [y_steps]])
        heights = bounds[1:] - bounds[:-1]
        self.strip_at = np.arange(len(heights), dtype=np.int16).repeat(heights)
        """The strip that each step of y lies in."""
        # As many bits of x as leave `sort_carrying` room for the item.
        self.bits = min(48, 60 - count.bit_length() - isqrt(count).bit_length())
        self._coarser = max(self.bits - 30, 0)
        self.x = Quantizer(boxes.low[0], boxes.high[0], 1 << self.bits)
        self.items, self.keys, right, self._lowest = self._cut(boxes)
        self.reach = right if right is self.keys else np.maximum.accumulate(right, out=right)
        """The furthest right that any entry up to this one extends."""

    @cached_property
    def _strip_starts(self) -> Ints:
        """Each strip's first entry, and then the number of entries."""
        return self.keys.searchsorted(np.arange(int(self.strip_at[-1]) + 2) << self.bits)

    def count_below(self, ordered: Ints, keys: Ints) -> Ints:
        """`ordered.searchsorted(keys)`, where `ordered` is this index's `keys` or its `reach`.

        Each key is sought in its own strip, and all take each step together. The processor can then
        wait for many reads at once, which makes this twice as quick among a million entries.
        """
        if len(keys) < _FEWEST_IN_STEP or not len(ordered):
            return ordered.searchsorted(keys)
        found = self._strip_starts.take(keys >> self.bits)
        steps = 1 << np.arange(int(np.diff(self._strip_starts).max()).bit_length())
        for part in chunks(len(keys)):
            for step in steps[::-1]:
                is_below = ordered[step - 1 :].take(found[part], mode="clip") < keys[part]
                found[part] += is_below * step
        return found.clip(max=len(ordered))

    @cached_property
    def strip_tables(self) -> tuple[list[int], Ints, float]:
        """For searching one strip at a time: where each starts, the entries' x, and its scale.

        x has only 30 bits here, which is the most that Python's quickest integers have.
        """
        x_mask = (1 << self.bits) - 1
        xs = ((self.keys & x_mask) >> self._coarser).astype(np.int32)
        return self._strip_starts.tolist(), xs, self.x.scale / (1 << self._coarser)

    def stretches(self, boxes: Boxes) -> tuple[Ints, Ints, Ints]:
        """The entries that may meet each of `boxes`, as a range for each strip that has any.

        Returns:
            Each range's box, in ascending order, its first entry, and its stop.
        """
        bottom, top = self.strip_at[self.y(boxes.low[1])], self.strip_at[self.y(boxes.high[1])]
        box, strip = spans(bottom, top - bottom + 1)
        left, right = (strip << self.bits | self.x(xs)[box] for xs in (boxes.low[0], boxes.high[0]))
        first, stop = self._between(left, right)
        has_any = first < stop
        return box[has_any], first[has_any], stop[has_any]

    def near(self, boxes: Boxes) -> Iterator[tuple[Ints, Ints]]:
        """Batches of pairs (one of `boxes`, an item). They include every pair that meets."""
        query, left, right, lowest = self._cut(boxes)
        first, stop = self._between(left, right)
        for piece, entry in _bounded_spans(first, (stop - first).clip(min=0)):
            # Two boxes may share several strips. Keep their pair only in the lowest of those.
            if lowest is not None and self._lowest is not None:
                keep = np.flatnonzero(lowest[piece] | self._lowest[entry])
                piece, entry = piece[keep], entry[keep]
            yield query[piece].astype(np.int64), self.items[entry]

    def neighbours(self) -> Iterator[tuple[Ints, Ints]]:
        """Batches of pairs of different items. Every pair that meets comes at least once."""
        count = len(self.keys)
        for part in chunks(count, 2 * CHUNK):
            entries = np.arange(part.start, min(part.stop, count))
            # Pair each entry with the next, then the one after, while those begin within its reach.
            for step in range(1, count):
                entries = entries[: entries.searchsorted(count - step)]
                entries = entries.compress(self.keys[step:][entries] <= self.reach[entries])
                if not len(entries):
                    break
                yield self.items[entries], self.items[step:][entries]

    def point_keys(self, x: Floats, y: Floats) -> Ints:
        """The key of each point (`x`, `y`)."""
        strips: Ints = self.strip_at[self.y(y)].astype(np.int64)
        return strips << self.bits | self.x(x)

    def _between(self, left: Ints, right: Ints) -> tuple[Ints, Ints]:
        """The first and the stop of the entries that may reach between each pair of keys."""
        return self.count_below(self.reach, left), self.count_below(self.keys, right + 1)

    def _cut(self, boxes: Boxes) -> tuple[Ints, Ints, Ints, Bools | None]:
        """A piece for each strip that a box crosses, in the order of their keys.

        Returns:
            Each one's box, the keys of its two ends, and whether it is its box's lowest. For
            points, each of which lies in one strip, the last is None.
        """
        parts = list(chunks(len(boxes)))
        if boxes.high is boxes.low:
            keys = np.concatenate([self.point_keys(*boxes.low[:, part]) for part in parts])
            keys, point = sort_carrying(keys, np.arange(len(keys), dtype=np.int32))
            return point, keys, keys, None
        bottom, top = (
            np.concatenate([self.strip_at[self.y(ys[part])] for part in parts])
            for ys in (boxes.low[1], boxes.high[1])
        )

        def lefts(part: slice) -> Ints:
            box, strip = spans(bottom[part], top[part] - bottom[part] + 1)
            return strip << self.bits | self.x(boxes.low[0, part])[box]

        owners = np.arange(len(boxes), dtype=np.int32).repeat(top - bottom + 1)
        left, box = sort_carrying(np.concatenate([lefts(part) for part in parts]), owners)
        right, lowest = np.empty_like(left), np.empty(len(left), dtype=bool)
        for part in chunks(len(left)):
            strip = left[part] >> self.bits
            right[part] = strip << self.bits | self.x(boxes.high[0].take(box[part]))
            lowest[part] = strip == bottom.take(box[part])
        return box, left, right, lowest


def _sample(count: int, most: int) -> Ints | slice:
    """Places for a sample. A fixed stride would miss whole clusters where clauses are alike."""
    if count <= most:
        return slice(None)
    return (np.arange(most) * GOLDEN_RATIO % 1 * count).astype(np.int64)


def _bounded_spans(starts: Ints, counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """`spans`, a bounded number of positions at a time; at least one batch."""
    ends = np.cumsum(counts)
    for part in chunks(int(ends[-1]) if len(ends) else 0, 2 * CHUNK):
        low, high = ends.searchsorted([part.start, part.stop], side="right")
        ranges = slice(low, high + 1)
        begins = ends[ranges] - counts[ranges]
        # The first and last ranges may lie only partly in this batch.
        skipped = (part.start - begins).clip(min=0)
        taken = (ends[ranges].clip(max=part.stop) - begins - skipped).clip(min=0)
        owner, position = spans(starts[ranges] + skipped, taken)
        yield owner + low, position
