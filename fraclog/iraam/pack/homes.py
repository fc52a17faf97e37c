"""Finding each shape a *home*: a square of roots that all have that shape.

A home's leaves land where no other disc is, and where no other head could reach them.
"""

from itertools import combinations
from math import ceil
from typing import NamedTuple

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.box_index import BoxIndex
from fraclog.geometry.index.boxes import SQUARE, Boxes
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import LEAF, Shape, inner_nodes, pair
from fraclog.geometry.survey import WIDEST_WINDOW, reachable_boxes
from fraclog.support.arrays import Bools, Floats, Ints

GRID = 48
"""Candidate homes are centred on a grid with this many points a side."""

CANDIDATES = 32
"""The most of those points that are tried for each shape."""

HOME_REACHES = 0.8 * WIDEST_WINDOW / 2.0 ** np.arange(16)
"""Half the side of a home: the largest that fits is taken."""

_ON_THE_DRAGON = {
    "": (6, 14, 2),
    "L R": (11, 17, 1),
    "L RL RR": (17, 16, 1),
    "L RL RRL RRR": (21, 13, 2),
    "LLL LLR LRL LRR RL RRL RRRL RRRRL RRRRR": (15, 0, 3),
    "L RLL RLR RRLL RRLR RRRL RRRR": (8, 3, 3),
    "L RLL RLR RRL RRR": (19, 10, 2),
    "L RL RRLL RRLR RRRL RRRR": (21, 8, 2),
    "LLLL LLLR LLRL LLRR LRLL LRLR LRRL LRRR RL RRL RRRL RRRRL RRRRR": (23, 0, 4),
    "L RL RRL RRRLL RRRLR RRRRL RRRRR": (3, 6, 3),
    "LL LR RLL RLR RRLL RRLR RRRLL RRRLR RRRRL RRRRR": (6, 0, 3),
    "LL LR RLL RLR RRLL RRLR RRRL RRRR": (10, 3, 3),
    "LL LR RL RR": (17, 13, 2),
    "LL LR RLL RLR RRL RRR": (12, 5, 4),
    "L RL RRLL RRLR RRRLL RRRLR RRRRL RRRRR": (3, 5, 3),
    "L RL RRL RRRL RRRR": (5, 7, 3),
    "L RLL RLR RRLL RRLR RRRLL RRRLR RRRRL RRRRR": (5, 2, 3),
    "LLL LLR LRL LRR RLL RLR RRL RRRL RRRRL RRRRR": (13, 0, 4),
}
"""For each body by its paths: its home's column and row in the grid, and which reach it has."""


class Home(NamedTuple):
    """A square, by its centre and half its side."""

    x: float
    y: float
    reach: float


def dragon_homes() -> dict[Shape, Home]:
    """What a search of the default decoder finds when it has no discs, in the order of finding.

    Nearly every load starts there, and the search takes longer than all the rest of a small one.
    """
    return {
        pair(LEAF, tuple(body.split(" "))): Home(
            (column + 0.5) / GRID, (row + 0.5) / GRID, HOME_REACHES.item(size)
        )
        for body, (column, row, size) in _ON_THE_DRAGON.items()
    }


class HomeSearch:
    """Finds homes on `attractor` beside `discs`, of which `heads` are head symbols."""

    def __init__(self, attractor: Attractor, discs: Discs, heads: Ints) -> None:
        self._attractor = attractor
        taken = [discs.boxes, *reachable_boxes(attractor, discs, heads)] if discs else []
        self._old = _Obstacles(taken)
        self._new = _Obstacles([])
        self.candidates: dict[Shape, Floats] = {}
        """For each shape (head body) that has any, the points at which its home may be centred."""
        grid = (np.indices((GRID, GRID)).reshape(2, -1) + 0.5) / GRID
        # A clause's left child is its head, a single leaf. Few points have such a tree.
        grid = grid[:, attractor.contains(*attractor.decoder.forward("L", *grid))]
        for shape, rows in attractor.shapes(*grid).items():
            if shape == LEAF:
                continue
            free = self._free_points(shape, grid[:, rows])
            if free.size:
                self.candidates[shape] = free[:, :: ceil(free.shape[1] / CANDIDATES)]

    def find(self, shape: Shape) -> Home | None:
        """The largest home for `shape` that is clear of those found before, if there is any."""
        points = self.candidates[shape]
        for reaches in np.split(HOME_REACHES, 4):  # the small ones are seldom needed
            squares = Boxes.around(np.tile(points, len(reaches)), reaches.repeat(points.shape[1]))
            nodes = {"": TaylorEnclosures.of_boxes(squares)}
            for path in [*inner_nodes(shape)[1:], *shape]:
                nodes[path] = nodes[path[:-1]].forward(self._attractor.decoder, path[-1])
            fit = squares.within(SQUARE) & self._can_be_homes(shape, nodes)
            if fit.any():
                best = np.flatnonzero(fit)[:1]
                self._new = _Obstacles([*self._new.boxes, *(nodes[p][best].boxes for p in shape)])
                size, point = divmod(best.item(), points.shape[1])
                return Home(points.item(0, point), points.item(1, point), reaches.item(size))
        return None

    def _free_points(self, shape: Shape, points: Floats) -> Floats:
        for path in shape if self._old.boxes else ():
            image = np.array(self._attractor.decoder.forward(path, *points))
            points = points[:, self._old.clear_of(Boxes.around(image, 1e-5))]
        return points

    def _can_be_homes(self, shape: Shape, nodes: dict[str, TaylorEnclosures]) -> Bools:
        """Which squares certainly have the shape, with leaves that are clear and nearly affine."""
        inner = len(nodes) - len(shape)
        inside, outside = self._attractor.classify(TaylorEnclosures.joined(list(nodes.values())))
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
