"""The decoder and the spatial index for one point at a time, in plain Python.

One call of numpy takes longer than any of these, and a single look-up is little else. Each is
built as a closure, because a local name is the quickest thing that Python can read.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from math import floor, hypot, tanh
from typing import Any, TypeAlias

from fraclog.geometry.decoder import Decoder, Path
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.index.points import PointIndex

LeafFinder: TypeAlias = Callable[[float, float], list[int]]


def leaf_finder(decoder: Decoder, paths: Iterable[Path], discs: Discs) -> LeafFinder:
    """A function from a witness's x and y to the disc at each of some leaves of its tree.

    Args:
        decoder: The two maps.
        paths: The leaves to find. Their discs come from left to right.
        discs: The labels. Each of those leaves must lie in one.
    """
    leaves = set(paths)
    nodes = sorted({"", *(path[: length + 1] for path in leaves for length in range(len(path)))})
    inner = [path for path in nodes if path not in leaves]
    # Halved, because sigmoid(z) = (1 + tanh(z / 2)) / 2, and tanh cannot overflow.
    steps: list[tuple[Any, ...]] = [
        (inner.index(path[:-1]), *(weight / 2 for weight in decoder.maps[path[-1]]), path in leaves)
        for path in nodes[1:]
    ]
    xs, ys, radii = _views(discs)
    index = discs.index
    starts, entry_xs, x_scale = index.strip_tables
    strip_at, keys, items = index.strip_at.data, entry_xs.data, index.items.data
    left, bottom, y_scale = index.x.origin, index.y.origin, index.y.scale

    def find(x: float, y: float) -> list[int]:
        points, found = [(x, y)], []
        for parent, a, b, c, d, e, f, is_leaf in steps:
            x, y = points[parent]
            x, y = 0.5 + 0.5 * tanh(a * x + b * y + e), 0.5 + 0.5 * tanh(c * x + d * y + f)
            if not is_leaf:
                points.append((x, y))
                continue
            strip = strip_at[floor((y - bottom) * y_scale)]
            key = floor((x - left) * x_scale)
            entry = bisect_right(keys, key, starts[strip], starts[strip + 1]) - 1
            # A witness's leaf is in some disc, so this walk to the left ends.
            disc = items[entry]
            while hypot(x - xs[disc], y - ys[disc]) >= radii[disc]:
                entry -= 1
                disc = items[entry]

            found.append(disc)
        return found

    return find


def point_finder(discs: Discs, points: PointIndex) -> Callable[[Iterable[int]], list[int]]:
    """A function from positions in `discs` to the numbers of the `points` in those discs."""
    xs, ys, radii = _views(discs)
    point_xs, point_ys = points.pairs[:, 0].data, points.pairs[:, 1].data
    numbers = points.numbers.data
    starts, entry_xs, _ = points.index.strip_tables
    keys = entry_xs.data
    lows, highs, firsts, lasts = (side.data for side in points.index.strip_ranges(discs.boxes).T)

    def find(chosen: Iterable[int]) -> list[int]:
        found = []
        for disc in chosen:
            x, y, radius = xs[disc], ys[disc], radii[disc]
            low, high, strip, last = lows[disc], highs[disc], firsts[disc], lasts[disc]
            while strip <= last:
                stop = starts[strip + 1]
                entry = bisect_left(keys, low, starts[strip], stop)
                while entry < stop and keys[entry] <= high:
                    if hypot(point_xs[entry] - x, point_ys[entry] - y) < radius:
                        found.append(numbers[entry])
                    entry += 1
                strip += 1
        return found

    return find


def _views(discs: Discs) -> tuple[Any, Any, Any]:
    """Items come out of a memoryview as plain numbers, twice as fast as out of an array."""
    return discs.centers[0].data, discs.centers[1].data, discs.radii.data
