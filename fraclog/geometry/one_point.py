"""The decoder and the spatial index for one point at a time, in plain Python.

One call of numpy takes longer than all of this, and a single look-up is little else. A finder is
built as a closure, because a local name is the quickest thing that Python can read.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import lru_cache
from math import floor, hypot, tanh
from typing import Any, TypeAlias

from numpy.typing import NDArray

from fraclog.geometry.decoder import Decoder, Path
from fraclog.geometry.index.discs import Discs

LeafFinder: TypeAlias = Callable[..., list[Any]]


_FINDER = """
def make(xs, ys, radii, keys, strip_at, starts, items, left, bottom, x_scale, y_scale):
    def find(x_, y_, other=None):
{body}
        return [{discs}]
    return find
"""

_STEP = """
        x_{path} = 0.5 + 0.5 * tanh({0!r} * x_{parent} + {1!r} * y_{parent} + {4!r})
        y_{path} = 0.5 + 0.5 * tanh({2!r} * x_{parent} + {3!r} * y_{parent} + {5!r})
"""
"""One map. sigmoid(z) = (1 + tanh(z / 2)) / 2, and tanh cannot overflow."""

_LOCATE = """
        strip = strip_at[floor((y_{path} - bottom) * y_scale)]
        key = floor((x_{path} - left) * x_scale)
        entry = bisect_right(keys, key, starts[strip], starts[strip + 1]) - 1
        while hypot(x_{path} - xs[entry], y_{path} - ys[entry]) >= radii[entry]:
            entry -= 1
        disc_{path} = items[entry]
"""
"""`Discs.locate` for one point. A witness's leaf is in some disc, so the walk to the left ends."""


def leaf_finder(
    decoder: Decoder, paths: Iterable[Path | None], discs: Discs, tags: NDArray[Any] | None = None
) -> LeafFinder:
    """A function from a witness's x and y to the disc at each of some leaves of its tree.

    Args:
        decoder: The two maps.
        paths: The leaves to find, in the order in which their discs are wanted. For None, the
            function gives its third argument.
        discs: The labels. Each of those leaves must lie in one.
        tags: For each entry of the discs' index, what to give in place of its disc's number.
    """
    index = discs.index
    starts, entry_xs, x_scale = index.strip_tables
    # Numbers come out of a memoryview twice as fast as out of an array.
    tables = [array.data for array in (*discs.entries.T, entry_xs, index.strip_at)]
    items = index.items.data if tags is None else tags
    scales = index.x.origin, index.y.origin, x_scale, index.y.scale
    return _finder_maker(decoder, tuple(paths))(*tables, starts, items, *scales)


def node_at(decoder: Decoder, path: Path, x: float, y: float) -> tuple[float, float]:
    """`decoder.forward` along `path`, for the one point (`x`, `y`)."""
    for side in path:
        a, b, c, d, e, f = decoder.maps[side]
        u, v = a * x + b * y + e, c * x + d * y + f
        x, y = 0.5 + 0.5 * tanh(u / 2), 0.5 + 0.5 * tanh(v / 2)
    return x, y


@lru_cache(maxsize=256)
def _finder_maker(decoder: Decoder, wanted: tuple[Path | None, ...]) -> Callable[..., LeafFinder]:
    """Write the walk down the tree as straight-line code, which is twice as quick as a loop.

    Only the decoder's weights and the letters of the paths go into the source.
    """
    leaves = [path for path in wanted if path is not None]
    nodes = sorted({path[: length + 1] for path in leaves for length in range(len(path))})
    lines = []
    for path in nodes:
        halved = [weight / 2 for weight in decoder.maps[path[-1]]]
        lines.append(_STEP.format(*halved, path=path, parent=path[:-1]))
    lines += [_LOCATE.format(path=path) for path in leaves]
    results = ("other" if path is None else f"disc_{path}" for path in wanted)
    source = _FINDER.format(body="".join(lines), discs=", ".join(results))
    names: dict[str, Any] = {f.__name__: f for f in (bisect_right, floor, hypot, tanh)}
    exec(compile(source, "<leaf finder>", "exec"), names)
    maker: Callable[..., LeafFinder] = names["make"]
    return maker
