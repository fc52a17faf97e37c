"""The decoder and the spatial index for one point at a time, in plain Python.

One call of numpy takes longer than any of these, and a single look-up is little else. Each is
built as a closure, because a local name is the quickest thing that Python can read.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from math import hypot, tanh
from typing import Any

from fraclog.arrays import Floats, Ints
from fraclog.geometry.decoder import Decoder, Path
from fraclog.geometry.discs import Discs
from fraclog.geometry.strips import Strips


def leaf_finder(
    decoder: Decoder, paths: Iterable[Path], discs: Discs, offset: int
) -> Callable[[float, float], list[int]]:
    """A function from a witness to the disc at each of these leaves, numbered from `offset`."""
    leaves = set(paths)
    nodes = sorted({"", *(path[: length + 1] for path in leaves for length in range(len(path)))})
    # Halved, because sigmoid(z) = (1 + tanh(z / 2)) / 2, and tanh cannot overflow.
    steps: list[tuple[Any, ...]] = [
        (nodes.index(path[:-1]), *(weight / 2 for weight in decoder.maps[path[-1]]), path in leaves)
        for path in nodes[1:]
    ]
    index, (xs, ys, radii) = discs.index, _views(discs)
    strip_at, keys, items, starts = (
        index.strip_at.data,
        index.keys.data,
        index.items.data,
        index.starts,
    )
    left, x_scale, bottom, y_scale = index.x.origin, index.x.scale, index.y.origin, index.y.scale
    bits = index.bits

    def find(x: float, y: float) -> list[int]:
        points, found = [(x, y)], []
        for parent, a, b, c, d, e, f, is_leaf in steps:
            x, y = points[parent]
            x, y = 0.5 + 0.5 * tanh(a * x + b * y + e), 0.5 + 0.5 * tanh(c * x + d * y + f)
            points.append((x, y))
            if is_leaf:
                strip = strip_at[int((y - bottom) * y_scale)]
                key = (strip << bits) + int((x - left) * x_scale)
                entry = bisect_right(keys, key, starts[strip], starts[strip + 1]) - 1
                # A witness's leaf is in some disc, so this walk to the left ends.
                while hypot(x - xs[disc := items[entry]], y - ys[disc]) >= radii[disc]:
                    entry -= 1
                found.append(disc + offset)
        return found

    return find


def point_finder(
    discs: Discs, index: Strips, points: Floats, rows: Ints
) -> Callable[[Iterable[int]], list[int]]:
    """A function from some discs to the `rows` of the indexed points that lie in them."""
    (xs, ys, radii), (point_xs, point_ys), row_of = (
        _views(discs),
        (p.data for p in points),
        rows.data,
    )
    strip_at, keys, items, starts = (
        index.strip_at.data,
        index.keys.data,
        index.items.data,
        index.starts,
    )
    left, x_scale, bottom, y_scale = index.x.origin, index.x.scale, index.y.origin, index.y.scale
    bits, top = index.bits, index.y.last

    def find(chosen: Iterable[int]) -> list[int]:
        found = []
        for disc in chosen:
            x, y, radius = xs[disc], ys[disc], radii[disc]
            low, high = int((x - radius - left) * x_scale), int((x + radius - left) * x_scale)
            below, above = (
                int((y - radius - bottom) * y_scale),
                int((y + radius - bottom) * y_scale),
            )
            strip, last = (
                strip_at[below if below > 0 else 0],
                strip_at[above if above < top else top],
            )
            while strip <= last:
                base, stop = strip << bits, starts[strip + 1]
                entry = bisect_left(keys, base + low, starts[strip], stop)
                while entry < stop and keys[entry] <= base + high:
                    point = items[entry]
                    if hypot(point_xs[point] - x, point_ys[point] - y) < radius:
                        found.append(row_of[point])
                    entry += 1
                strip += 1
        return found

    return find


def _views(discs: Discs) -> tuple[memoryview, memoryview, memoryview]:
    """Items come out of a memoryview as plain floats, twice as fast as out of an array."""
    return discs.centers[0].data, discs.centers[1].data, discs.radii.data
