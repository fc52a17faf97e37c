"""Points, indexed so as to tell which of them lie in a disc."""

import numpy as np

from fraclog.geometry.index.box_index import BoxIndex
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import Discs
from fraclog.support.arrays import Floats, Ints


class PointIndex:
    """An index of `points`, of shape (2, n), which it reports by their `numbers`.

    They are kept in the order of the index's entries, x beside y, because waiting for memory is a
    third of a look-up among a million.
    """

    def __init__(self, points: Floats, numbers: Ints) -> None:
        self.index = BoxIndex(Boxes(points, points))
        self.pairs = points.T[self.index.items]
        self.numbers = numbers[self.index.items].astype(np.int32)

    def inside(self, discs: Discs) -> tuple[Ints, Ints]:
        """Every pair of one of `discs` and a point in it: their positions, and their numbers."""
        found = []
        for disc, entry in self.index.entries_near(discs.boxes):
            inside = np.flatnonzero(discs.contain(disc, *self.pairs.take(entry, axis=0).T))
            found.append((disc[inside], self.numbers[entry[inside]]))
        which, numbers = map(np.concatenate, zip(*found, strict=True))
        return which, numbers
