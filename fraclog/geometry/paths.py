"""Taking many points down a path each, in one pass however many different paths there are.

Here a path is a number. Its bits, from the lowest up, are its steps, with 0 for left and 1 for
right, and a last 1 marks its end.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from fraclog.geometry.decoder import SIDES, Decoder, Path, sigmoid
from fraclog.geometry.shapes import Shape
from fraclog.support.arrays import Floats, Ints, offsets, spans

_ROOT = 1


@cache
def path_number(path: Path) -> int:
    """The number that stands for `path`.

    >>> bin(path_number("RLL"))
    '0b1001'
    """
    return 2 * path_number(path[1:]) + SIDES.index(path[0]) if path else _ROOT


class LeafPaths:
    """The paths of the leaves of some `shapes`, which it knows by their positions."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self.widths = np.array([len(shape) for shape in shapes], dtype=np.int64)
        self._starts = offsets(self.widths)
        paths = [path_number(path) for shape in shapes for path in shape]
        self._paths = np.array(paths, dtype=np.int16)

    def at(self, shape_of: Ints, places: Ints | int) -> Ints:
        """For trees of the shapes `shape_of`, the path of each one's leaf at `places`."""
        return self._paths.take(self._starts[shape_of] + places)

    def of_trees(self, shape_of: Ints, first: int = 0) -> tuple[Ints, Ints]:
        """Each leaf, from place `first` on, of trees of the shapes `shape_of`: tree and path."""
        trees, leaves = spans(self._starts[shape_of] + first, self.widths[shape_of] - first)
        return trees, self._paths[leaves]


def forward_each(decoder: Decoder, paths: Ints, roots: Floats) -> Floats:
    """`decoder.forward` from each of `roots`, of shape (2, n), along its own of `paths`."""
    return follow(paths, roots, partial(children_at, decoder))


def children_at(decoder: Decoder, points: Floats, sides: Ints) -> Floats:
    """The child under `decoder` of each of `points`, of shape (2, n), on its own of `sides`."""
    maps = decoder.maps_at(sides)
    sums = maps[0:4:2] * points[0]
    sums += maps[1:4:2] * points[1]
    sums += maps[4:]
    return sigmoid(sums)


def follow(paths: Ints, state: Floats, step: Callable[[Floats, Ints], ArrayLike]) -> Floats:
    """Take each of some things down its path.

    Args:
        paths: The number of each one's path.
        state: The things at the root, one for each position along the last axis.
        step: Given some of them and a side for each, gives them at that child. It may overwrite
            those that it is given.
    """
    # Longer paths have greater numbers, so in this order those that go on are always the last.
    order = paths.argsort(kind="stable")
    paths, state = paths[order].astype(np.intp), state.take(order, axis=-1)
    while (ended := paths.searchsorted(_ROOT, side="right")) < len(paths):
        state[..., ended:] = step(state[..., ended:], paths[ended:] & 1)
        paths >>= 1
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    return state.take(back, axis=-1)
