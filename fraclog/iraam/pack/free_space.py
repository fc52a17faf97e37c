"""Finding free room in a model: places where new trees cannot disturb the ones it holds.

Each shape gets a *home*, a square of roots that all have that shape, and whose leaves land
where no other disc is and where no other head could reach them. Homes are handed out in *plots*.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from math import ceil

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.box_index import BoxIndex
from fraclog.geometry.index.boxes import SQUARE, Boxes
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import LEAF, Shape, children, inner_nodes, pair
from fraclog.geometry.survey import WIDEST_WINDOW, reachable_boxes
from fraclog.support.arrays import Bools, Floats, Ints
from fraclog.support.errors import ModelError

GRID = 48
"""Candidate homes are centred on a grid with this many points a side."""

CANDIDATES = 32
"""The most of those points that are tried for each shape."""

HOME_REACHES = 0.8 * WIDEST_WINDOW / 2.0 ** np.arange(16)
"""Half the side of a home: the largest that fits is taken."""

NEEDED_BODIES = frozenset({LEAF, pair(LEAF, LEAF)})
"""With bodies X and (X X), links can hold any clause."""

_NO_ROOM = "the model has no room for trees (X X) and (X (X X))"


class NoRoomError(ModelError):
    """The decoder lacks a shape, or the discs that are there leave no place for it."""


class FreeSpace:
    """The free room beside `discs`, of which `heads` are head symbols."""

    def __init__(self, attractor: Attractor, discs: Discs, heads: Ints) -> None:
        self.attractor = attractor
        taken = [discs.boxes, *reachable_boxes(attractor, discs, heads)] if discs else []
        self._old = _Obstacles(taken)
        self._new = _Obstacles([])
        self._homes: dict[Shape, Boxes] = {}
        self._plots: dict[Shape, int] = {}
        self._candidates: dict[Shape, Floats] = {}
        grid = (np.indices((GRID, GRID)).reshape(2, -1) + 0.5) / GRID
        # A clause's left child is its head, a single leaf. Few points have such a tree.
        grid = grid[:, attractor.contains(*attractor.decoder.forward("L", *grid))]
        for shape, rows in attractor.shapes(*grid).items():
            if shape == LEAF:
                continue
            free = self._free_points(shape, grid[:, rows])
            if free.size:
                self._candidates[shape] = free[:, :: ceil(free.shape[1] / CANDIDATES)]

    @cached_property
    def bodies(self) -> frozenset[Shape]:
        """The shapes that the body of a new tree may have."""
        bodies = frozenset(children(shape)[1] for shape in self._candidates)
        if not bodies >= NEEDED_BODIES:
            raise NoRoomError(_NO_ROOM)
        return bodies

    def find_homes(self, shapes: Iterable[Shape]) -> bool:
        """Find each of `shapes` a home. One that gets none is given up, and the result is False."""
        for shape in sorted(set(shapes) - self._homes.keys(), key=lambda s: (len(s), s)):
            if not self._find_home(shape):
                vars(self).pop("bodies", None)  # to be worked out again
                del self._candidates[shape]
                return False
        return True

    def reserve_needed_shapes(self) -> None:
        """Find homes for the two shapes that can hold any program, or raise NoRoomError."""
        needed = [pair(LEAF, body) for body in self.bodies & NEEDED_BODIES]
        if not self.find_homes(needed):
            raise NoRoomError(_NO_ROOM)

    def plot(self, shape: Shape) -> Boxes:
        """An unused square of the home of `shape`. The k-th is about 1/k as wide as the home."""
        number = self._plots[shape] = self._plots.get(shape, 0) + 1
        # Plots 2^j to 2^(j+1) - 1 stand in one column, half as wide as the column to its left.
        side = 0.5 ** number.bit_length()
        corner = np.array([[1 - 2 * side], [number * side - 0.5]])
        home = self._homes[shape]
        width = home.high - home.low
        return Boxes(home.low + width * corner, home.low + width * (corner + side))

    def _free_points(self, shape: Shape, points: Floats) -> Floats:
        for path in shape if self._old.boxes else ():
            image = np.array(self.attractor.decoder.forward(path, *points))
            points = points[:, self._old.clear_of(Boxes.around(image, 1e-5))]
        return points

    def _find_home(self, shape: Shape) -> bool:
        points = self._candidates[shape]
        for reaches in np.split(HOME_REACHES, 4):  # the small ones are seldom needed
            squares = Boxes.around(np.tile(points, len(reaches)), reaches.repeat(points.shape[1]))
            nodes = {"": TaylorEnclosures.of_boxes(squares)}
            for path in [*inner_nodes(shape)[1:], *shape]:
                nodes[path] = nodes[path[:-1]].forward(self.attractor.decoder, path[-1])
            fit = squares.within(SQUARE) & self._can_be_homes(shape, nodes)
            if fit.any():
                best = np.flatnonzero(fit)[:1]
                self._homes[shape] = squares[best]
                self._new = _Obstacles([*self._new.boxes, *(nodes[p][best].boxes for p in shape)])
                return True
        return False

    def _can_be_homes(self, shape: Shape, nodes: dict[str, TaylorEnclosures]) -> Bools:
        """Which squares certainly have the shape, with leaves that are clear and nearly affine."""
        inner = len(nodes) - len(shape)
        inside, outside = self.attractor.classify(TaylorEnclosures.joined(list(nodes.values())))
        leaves = TaylorEnclosures.joined([nodes[path] for path in shape])
        clear = self._old.clear_of(leaves.boxes) & self._new.clear_of(leaves.boxes)
        tests = [
            *outside.reshape(len(nodes), -1)[:inner],
            *inside.reshape(len(nodes), -1)[inner:],
            *(clear & (leaves.nonlinearity() < 0.2).all(axis=0)).reshape(len(shape), -1),
            *(~a.meet(b) for a, b in combinations([nodes[path].boxes for path in shape], 2)),
        ]
        return np.asarray(np.all(tests, axis=0))


class _Obstacles:
    """Boxes that new leaves must keep out of."""

    def __init__(self, boxes: list[Boxes]) -> None:
        self.boxes = [Boxes.joined(boxes)] if boxes else []
        self._indexes = [BoxIndex(part) for part in self.boxes]

    def clear_of(self, boxes: Boxes) -> Bools:
        """Whether each of `boxes` meets no obstacle."""
        clear = np.ones(len(boxes), dtype=bool)
        for obstacles, index in zip(self.boxes, self._indexes, strict=True):
            for query, item in index.near(boxes):
                clear[query[boxes[query].meet(obstacles[item])]] = False
        return clear
