"""Points, indexed so as to tell which of them lie in a disc."""

from struct import Struct

import numpy as np
from numpy.typing import NDArray

from fraclog.geometry.index.box_index import BoxIndex
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import Discs
from fraclog.support.arrays import Floats, Ints, chunks, spans

# What is read together lies together, since much of a look-up is waiting for memory.
_POINT = np.dtype([("x", "f8"), ("y", "f8"), ("number", "i4")], align=True)
_STRETCH = np.dtype([("x", "f8"), ("y", "f8"), ("radius", "f8"), ("first", "i4"), ("stop", "i4")])

_unpack_stretch = Struct("dddii").unpack_from


class PointIndex:
    """An index of `points`, of shape (2, n), which finds the `numbers` of those in any of `discs`.

    The points are kept strip by strip, from left to right. A *stretch* is a disc together with the
    points of one strip that are between its left and its right. A search tries just those.

    Attributes:
        starts: Each disc's first stretch, and then the number of stretches.
    """

    def __init__(self, points: Floats, numbers: Ints, discs: Discs) -> None:
        index = BoxIndex(Boxes(points, points))
        self._points = np.empty(len(numbers), _POINT)
        for name, column in zip(("x", "y", "number"), (*points, numbers), strict=True):
            self._points[name] = column.take(index.items)
        self.starts, self._stretches = _stretches(index, discs)
        # Items come out of a memoryview as plain numbers, twice as fast as out of an array.
        self._point_views = [self._points[name].data for name in ("x", "y", "number")]
        self._stretch_bytes = self._stretches.view(np.uint8).data

    def inside(self, stretches: Ints) -> tuple[Ints, Ints]:
        """Each point in the disc of one of `stretches`: the stretch's position, and its number."""
        chosen = self._stretches.take(stretches)
        owner, entries = spans(chosen["first"], chosen["stop"] - chosen["first"])
        discs, points = chosen.take(owner), self._points.take(entries)
        dx, dy = points["x"] - discs["x"], points["y"] - discs["y"]
        is_inside = dx * dx + dy * dy < discs["radius"] ** 2
        return owner[is_inside], points["number"][is_inside]

    def few_inside(self, stretches: range) -> list[int]:
        """The numbers that `inside` gives for a few `stretches`, found in plain Python."""
        xs, ys, numbers = self._point_views
        data, size = self._stretch_bytes, _STRETCH.itemsize
        found = []
        for stretch in stretches:
            x, y, radius, entry, stop = _unpack_stretch(data, stretch * size)
            while entry < stop:  # most stretches have a point or two, too few to repay a range
                dx, dy = xs[entry] - x, ys[entry] - y
                if dx * dx + dy * dy < radius * radius:
                    found.append(numbers[entry])
                entry += 1
        return found


def _stretches(index: BoxIndex, discs: Discs) -> tuple[Ints, NDArray[np.void]]:
    """`PointIndex.starts` for `discs` among the points of `index`, and the stretches themselves."""
    # They are counted first, since joining them from pieces would hold them twice.
    parts = list(chunks(len(discs)))
    ranges = [np.array(index.stretches(discs[part].boxes), dtype=np.int32) for part in parts]
    stretches = np.empty(sum(found.shape[1] for found in ranges), _STRETCH)
    starts, filled = [], 0
    for part, (disc, first, stop) in zip(parts, ranges, strict=True):
        owners, rows = discs[part], stretches[filled : filled + len(disc)]
        rows["x"], rows["y"] = owners.centers.take(disc, axis=1)
        rows["radius"], rows["first"], rows["stop"] = owners.radii[disc], first, stop
        starts.append(filled + disc.searchsorted(np.arange(len(owners))))
        filled += len(disc)
    return np.concatenate([*starts, [filled]], dtype=np.int32), stretches
