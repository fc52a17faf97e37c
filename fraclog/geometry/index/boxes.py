"""Axis-aligned boxes, many at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from fraclog.support.arrays import Bools, Floats, Ints


@dataclass(slots=True)
class Boxes:
    """Boxes by their corners, each array of shape (2, n). A NaN side is unbounded."""

    low: Floats
    high: Floats

    @classmethod
    def around(cls, centers: Floats, reach: Floats | float) -> Self:
        """The boxes that extend `reach` each way from `centers`, which has shape (2, n)."""
        return cls(centers - reach, centers + reach)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """The boxes of all the `parts`, in order."""
        lows, highs = zip(*((part.low, part.high) for part in parts), strict=True)
        return cls(np.concatenate(lows, axis=1), np.concatenate(highs, axis=1))

    def __len__(self) -> int:
        return int(self.low.shape[1])

    def __getitem__(self, rows: Ints | Bools | slice) -> "Boxes":
        return Boxes(pick(self.low, rows), pick(self.high, rows))

    def __and__(self, other: "Boxes") -> "Boxes":
        """What each pair of boxes shares. If that is nothing, `low` exceeds `high`."""
        return Boxes(np.fmax(self.low, other.low), np.fmin(self.high, other.high))

    @property
    def centers(self) -> Floats:
        """The middle of each box, of shape (2, n)."""
        return (self.low + self.high) / 2

    @property
    def reach(self) -> Floats:
        """Half the width and half the height."""
        return (self.high - self.low) / 2

    @property
    def nonempty(self) -> Bools:
        """Whether each box has any point, which an intersection may not."""
        return _both(~(self.low > self.high))

    def meet(self, other: "Boxes") -> Bools:
        """Whether each box touches its partner in `other`, which may also be a single box."""
        # "Not apart" rather than "together", so that a NaN side counts as meeting.
        return _both(~((self.low > other.high) | (self.high < other.low)))

    def within(self, other: "Boxes") -> Bools:
        """Whether each box lies wholly in its partner in `other`, which may be a single box."""
        return _both((self.low >= other.low) & (self.high <= other.high))

    def meet_discs(self, centers: Floats, radii: Floats) -> Bools:
        """Whether each box touches its partner among the discs with these `centers` and `radii`."""
        gap = np.fmax(np.fmax(self.low - centers, centers - self.high), 0)
        near: Bools = gap[0] ** 2 + gap[1] ** 2 <= radii**2
        return near

    def quartered(self) -> "Boxes":
        """The quarters of box i are rows 4i to 4i + 3."""
        upper = np.array([[0, 1, 0, 1], [0, 0, 1, 1]], dtype=bool)[:, None]
        low, middle, high = (edge[..., None] for edge in (self.low, self.centers, self.high))
        return Boxes(
            np.where(upper, middle, low).reshape(2, -1),
            np.where(upper, high, middle).reshape(2, -1),
        )


SQUARE = Boxes(np.zeros((2, 1)), np.ones((2, 1)))


def _both(axes: Bools) -> Bools:
    both: Bools = axes[0] & axes[1]
    return both


def pick(array: Floats, rows: Ints | Bools | slice) -> Floats:
    """`array[..., rows]`, which `take` does several times faster than indexing."""
    if isinstance(rows, slice):
        return array[..., rows]
    return array.take(rows.nonzero()[0] if rows.dtype == bool else rows, axis=-1)
