"""The attractor approximant as the decoder's terminal test (Levy and Pollack, sections 4 and 6).

A_0 is the square and A_(k+1) = T_L(A_k) ∪ T_R(A_k), so a point is in A_N when some chain of N
inverse maps keeps it in the square.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fraclog.geometry.boxes import SQUARE, Boxes, pick
from fraclog.geometry.decoder import SIDES, Decoder, Path, sigmoid
from fraclog.geometry.discs import Discs
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.shapes import Shape
from fraclog.support.arrays import Bools, Floats, Ints, chunks, groups, row_keys
from fraclog.support.limits import Limit

ATTRACTOR_DEPTH = Limit("ATTRACTOR_DEPTH", 10, "the depth of an attractor approximant")


class Node(NamedTuple):
    """What one path may be in the trees of some windows."""

    leaf: Ints
    """The windows where it may be a terminal."""
    image: Boxes
    """Where it then lies."""
    inner: Ints
    """The windows where it may be an inner node."""
    unsure: Ints
    """The windows that are in both lists."""


@dataclass(frozen=True, eq=False)
class Attractor:
    """A decoder's approximant A_depth."""

    decoder: Decoder
    depth: int

    def __post_init__(self) -> None:
        ATTRACTOR_DEPTH.check(self.depth)

    def contains(self, x: Floats, y: Floats) -> Bools:
        found, rows = np.zeros(len(x), dtype=bool), np.arange(len(x))
        for level in range(self.depth + 1):
            if level:
                sides = [self.decoder.inverse(side, x, y) for side in SIDES]
                x, y = np.concatenate(sides, axis=1)
                rows = np.concatenate([rows, rows])
            keep = np.flatnonzero((x >= 0) & (x <= 1) & (y >= 0) & (y <= 1))
            x, y, rows = x[keep], y[keep], rows[keep]
        found[rows] = True
        return found

    def shapes(self, x: Floats, y: Floats) -> dict[Shape, Ints]:
        """Which of these points decode to each shape."""
        count = len(x)
        leaves: dict[Path, Bools] = {}
        paths, rows, node = [""], np.arange(count), np.zeros(count, dtype=np.int64)
        for level in range(self.depth + 1):
            # Every path of full length ends on the attractor, whatever rounding says.
            ends = self.contains(x, y) if level < self.depth else np.ones(len(x), dtype=bool)
            for place, mine in groups(node[ends]):
                leaves[paths[place]] = np.bincount(rows[ends][mine], minlength=count) > 0
            if ends.all():
                break
            x, y = np.hstack([self.decoder.forward(side, x[~ends], y[~ends]) for side in SIDES])
            rows, node = np.tile(rows[~ends], 2), np.hstack([node[~ends], node[~ends] + len(paths)])
            paths = [path + side for side in SIDES for path in paths]
        leaves = dict(sorted(leaves.items()))
        keys = row_keys([mask.astype(np.int64) for mask in leaves.values()] or [rows])
        return {
            tuple(path for path, mask in leaves.items() if mask[mine[0]]): mine
            for _, mine in groups(keys)
        }

    def pieces(self, patches: TaylorEnclosures) -> tuple[Ints, TaylorEnclosures]:
        """Pull each patch back along every chain of N maps that may keep some of it in the square.

        Returns the patch that each piece came from, and the pieces.
        """
        rows = np.arange(patches.center.shape[1])
        for _ in range(self.depth):
            boxes = patches.boxes
            keep = [np.flatnonzero(boxes.meet(self._ranges[side])) for side in SIDES]
            rows = rows[np.concatenate(keep)]
            patches = TaylorEnclosures.joined(
                [patches[k].inverse(self.decoder, s) for s, k in zip(SIDES, keep, strict=True)]
            )
        touching = patches.boxes.meet(SQUARE)
        return rows[touching], patches[touching]

    def classify(self, patches: TaylorEnclosures) -> tuple[Bools, Bools]:
        """Which patches are certainly inside, and which certainly outside."""
        rows, pieces = self.pieces(patches)
        inside = np.zeros(patches.center.shape[1], dtype=bool)
        outside = ~inside
        inside[rows[pieces.boxes.within(SQUARE)]] = True
        outside[rows] = False
        return inside, outside

    def nodes(self, windows: Boxes) -> dict[Path, Node]:
        """Decode whole boxes of roots at once, following both outcomes where the test is unsure."""
        nodes: dict[Path, Node] = {}
        level = {"": (np.arange(len(windows)), TaylorEnclosures.of_boxes(windows))}
        while level:
            following = {}
            for path, (inside, outside) in zip(level, self._classify_level(level), strict=True):
                rows, patches = level[path]
                image = patches[~outside].boxes & SQUARE
                nodes[path] = Node(rows[~outside], image, rows[~inside], rows[~inside & ~outside])
                for side in SIDES if not inside.all() else ():
                    images = patches[~inside].forward(self.decoder, side)
                    following[path + side] = rows[~inside], images
            level = following
        return nodes

    def stray_disc(self, discs: Discs) -> int | None:
        """A disc that leaves the attractor by more than about a thousandth of its radius."""
        doubtful = self._doubtful(discs)
        for part in chunks(len(doubtful), 256):
            rows = doubtful[part]
            boxes = discs[rows].boxes
            for _ in range(11):
                x, y = boxes.centers
                for row in rows[discs.hold(rows, x, y) & ~self.contains(x, y)]:
                    return int(row)
                rest = boxes.meet_discs(pick(discs.centers, rows), discs.radii[rows])
                rest &= ~self.classify(TaylorEnclosures.of_boxes(boxes))[0]
                boxes, rows = boxes[rest].quartered(), rows[rest].repeat(4)
                if not len(rows):
                    break
        return None

    def _doubtful(self, discs: Discs) -> Ints:
        """The discs not plainly inside. Small ones are vouched for by the grid cell they are in."""
        side = 512
        column, row = (discs.centers * side).astype(np.int64).clip(0, side - 1)
        cell = column * side + row
        used = np.flatnonzero(np.bincount(cell, minlength=side * side))
        cells = Boxes.around((np.array(np.divmod(used, side)) + 0.5) / side, 1 / side)
        sound = np.zeros(side * side, dtype=bool)
        sound[used] = self.classify(TaylorEnclosures.of_boxes(cells))[0]
        rest = np.flatnonzero(~sound[cell] | (discs.radii > 0.5 / side))
        return rest[~self.classify(TaylorEnclosures.of_discs(discs[rest]))[0]]

    def _classify_level(
        self, level: Mapping[Path, tuple[Ints, TaylorEnclosures]]
    ) -> Iterator[tuple[Bools, Bools]]:
        """`classify` for all the paths of one length, in one call."""
        ends = np.cumsum([len(rows) for rows, _ in level.values()])
        if len(next(iter(level))) == self.depth:
            inside, outside = np.ones(ends[-1], dtype=bool), np.zeros(ends[-1], dtype=bool)
        else:
            inside, outside = self.classify(TaylorEnclosures.joined([p for _, p in level.values()]))
        return zip(np.split(inside, ends[:-1]), np.split(outside, ends[:-1]), strict=True)

    @cached_property
    def _ranges(self) -> dict[str, Boxes]:
        return {side: map_range(self.decoder, side) for side in SIDES}


def map_range(decoder: Decoder, side: str) -> Boxes:
    """A box around the image of the square under one map."""
    weights, biases = decoder.weights[SIDES.index(side)], decoder.biases[SIDES.index(side)]
    low, high = biases + weights.clip(max=0).sum(axis=1), biases + weights.clip(min=0).sum(axis=1)
    return Boxes(sigmoid(low - 1e-9)[:, None], sigmoid(high + 1e-9)[:, None])
