"""Labels as geometry: disjoint discs, and the index that tells which one a point lies in."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from fraclog.geometry.index.box_index import BoxIndex
from fraclog.geometry.index.boxes import Boxes, pick
from fraclog.support.arrays import Bools, Floats, Ints, chunks

SMALLEST_RADIUS = 1e-13
"""Below this, float64's rounding along a path is no longer negligible beside a disc."""


class Discs:
    """Discs by their centres, of shape (2, n), and radii."""

    def __init__(self, centers: Floats, radii: Floats) -> None:
        self.centers = np.ascontiguousarray(centers)
        self.radii = np.ascontiguousarray(radii)

    @staticmethod
    def joined(parts: Sequence["Discs"]) -> "Discs":
        """The discs of all the `parts`, in order."""
        centers = np.concatenate([part.centers for part in parts], axis=1)
        return Discs(centers, np.concatenate([part.radii for part in parts]))

    def __len__(self) -> int:
        return len(self.radii)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Discs":
        return Discs(pick(self.centers, rows), self.radii[rows])

    @property
    def boxes(self) -> Boxes:
        """The smallest box around each disc."""
        return Boxes.around(self.centers, self.radii)

    @cached_property
    def index(self) -> BoxIndex:
        """The spatial index of the discs' boxes, which is made when it is first needed."""
        return BoxIndex(self.boxes)

    @cached_property
    def entries(self) -> Floats:
        """A row of x, y and radius for each entry of the index.

        Trying a disc and then its neighbours is thus one wait for memory, and not three for each.
        """
        rows = np.empty((len(self.index.items), 3))
        for part in chunks(len(rows)):
            discs = self.index.items[part]
            rows[part, :2] = self.centers.take(discs, axis=1).T
            rows[part, 2] = self.radii.take(discs)
        return rows

    def contain(self, discs: Ints, x: Floats, y: Floats, slack: float = 0.0) -> Bools:
        """Whether each point (`x`, `y`) lies at least `slack` inside its partner in `discs`."""
        dx, dy = x - self.centers[0].take(discs), y - self.centers[1].take(discs)
        inside: Bools = dx * dx + dy * dy < (self.radii.take(discs) - slack) ** 2
        return inside

    def locate(self, x: Floats, y: Floats) -> Ints:
        """The number of the disc that each point (`x`, `y`) lies in, or -1."""
        found = np.full(len(x), -1)
        if not len(self):
            return found
        index = self.index
        keys = index.point_keys(x, y)
        rows = np.arange(len(x))
        # Start at the last disc that begins left of the point, which is nearly always the one.
        entry = index.count_below(index.keys, keys + 1) - 1
        while len(rows):
            disc_x, disc_y, radii = self.entries.take(entry, axis=0).T
            inside = (x - disc_x) ** 2 + (y - disc_y) ** 2 < radii**2
            found[rows] = np.where(inside, index.items[entry], -1)
            # The other points walk left along their strips, until no disc reaches them.
            (rest,) = (~inside & (entry > 0)).nonzero()
            rest = rest[index.reach[entry[rest] - 1] >= keys[rest]]
            rows, keys, x, y = rows[rest], keys[rest], x[rest], y[rest]
            entry = entry[rest] - 1
        return found

    def meeting(self, boxes: Boxes) -> Iterator[tuple[Ints, Ints, "Discs"]]:
        """Every pair of one of `boxes` and a disc that meet, a batch at a time.

        Yields:
            Each pair's box and disc by their numbers, and those discs themselves.
        """
        for box, disc in self.index.near(boxes):
            near = self[disc]
            touch = boxes[box].meet_discs(near.centers, near.radii)
            if not touch.all():
                box, disc, near = box[touch], disc[touch], near[touch]
            yield box, disc, near

    def overlap(self) -> tuple[int, int] | None:
        """Two discs that overlap, if any do."""
        x, y = self.centers
        for a, b in self.index.neighbours():
            dx, dy = x.take(a) - x.take(b), y.take(a) - y.take(b)
            reach = self.radii.take(a) + self.radii.take(b)
            overlapping = dx * dx + dy * dy < reach * reach
            if overlapping.any():
                pair = overlapping.argmax()
                return int(min(a[pair], b[pair])), int(max(a[pair], b[pair]))

        return None
