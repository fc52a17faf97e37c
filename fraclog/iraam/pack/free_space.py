"""The free room of a model: places where new trees cannot disturb the ones it holds.

Each shape that is used gets a home, which is handed out in *plots*.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.presets import DRAGON
from fraclog.geometry.shapes import LEAF, Shape, children, pair
from fraclog.iraam.pack.homes import Home, HomeSearch, dragon_homes
from fraclog.support.arrays import Ints
from fraclog.support.errors import ModelError

NEEDED_BODIES = frozenset({LEAF, pair(LEAF, LEAF)})
"""With bodies X and (X X), links can hold any clause."""

_NO_ROOM = "the model has no room for trees (X X) and (X (X X))"


class NoRoomError(ModelError):
    """The decoder lacks a shape, or the discs that are there leave no place for it."""


class FreeSpace:
    """The free room beside `discs`, of which `heads` are head symbols."""

    def __init__(self, attractor: Attractor, discs: Discs, heads: Ints) -> None:
        self.attractor = attractor
        self._homes: dict[Shape, Home] = {}
        self._plots: dict[Shape, int] = {}
        if attractor == DRAGON and not discs:
            self._homes = dragon_homes()
            self._shapes = set(self._homes)
        else:
            self._search = HomeSearch(attractor, discs, heads)
            self._shapes = set(self._search.candidates)

    @cached_property
    def bodies(self) -> frozenset[Shape]:
        """The shapes that the body of a new tree may have."""
        bodies = frozenset(children(shape)[1] for shape in self._shapes)
        if not bodies >= NEEDED_BODIES:
            raise NoRoomError(_NO_ROOM)
        return bodies

    def find_homes(self, shapes: Iterable[Shape]) -> bool:
        """Find each of `shapes` a home. One that gets none is given up, and the result is False."""
        for shape in sorted(set(shapes) - self._homes.keys(), key=lambda s: (len(s), s)):
            home = self._search.find(shape)
            if home is None:
                vars(self).pop("bodies", None)  # to be worked out again
                self._shapes.remove(shape)
                return False
            self._homes[shape] = home
        return True

    def reserve_needed_shapes(self) -> None:
        """Find homes for the two shapes that can hold any program, or raise NoRoomError."""
        needed = [pair(LEAF, body) for body in self.bodies & NEEDED_BODIES]
        if not self.find_homes(needed):
            raise NoRoomError(_NO_ROOM)

    def plots(self, shapes: Sequence[Shape]) -> Boxes:
        """An unused square of the home of each of `shapes`."""
        squares = np.array([self._plot(shape) for shape in shapes]).T
        return Boxes.around(squares[:2], squares[2])

    def _plot(self, shape: Shape) -> Home:
        """The k-th plot of a home is about 1/k as wide."""
        number = self._plots[shape] = self._plots.get(shape, 0) + 1
        # Plots 2^j to 2^(j+1) - 1 stand in one column, half as wide as the column to its left.
        share = 0.5 ** number.bit_length()
        x, y, reach = self._homes[shape]
        across, up = 1 - 3 * share, (2 * number + 1) * share - 2
        return Home(x + across * reach, y + up * reach, share * reach)
