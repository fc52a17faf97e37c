"""The attractor approximant as the decoder's terminal test (Levy and Pollack, sections 4 and 6).

A_0 is the square and A_(k+1) = T_L(A_k) ∪ T_R(A_k), so a point is in A_N when some chain of N
inverse maps keeps it in the square. This module puts out that verdict, and the tree shapes that
follow from it, for points and for whole boxes of points.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fraclog.geometry.decoder import SIDES, Decoder, Path, sigmoid
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.boxes import SQUARE, Boxes, pick
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import Shape
from fraclog.support.arrays import Bools, Floats, Ints, chunks, groups, row_keys
from fraclog.support.limits import Limit

ATTRACTOR_DEPTH = Limit("ATTRACTOR_DEPTH", 10, "the depth of an attractor approximant")

_HALVINGS = 11
"""How often a disc's box is halved in looking for a stray point: 2^11 cells span its diameter."""

_GRID = 256
"""The cells a side of the grid on which many small boxes are classified together."""

_FEWEST_GROUPED = 2000
"""Fewer enclosures than this cost little more to classify than the cells would."""


class NodeOutcomes(NamedTuple):
    """What the node at one path may be, for each of some boxes of roots, which we call windows."""

    leaf: Ints
    """The windows where it may be a terminal."""
    image: Boxes
    """For each of those, a box around where it then lies."""
    inner: Ints
    """The windows where it may be an inner node."""
    unsure: Ints
    """The windows that are in both lists."""


@dataclass(frozen=True)
class Attractor:
    """A decoder's approximant A_depth."""

    decoder: Decoder
    depth: int

    def __post_init__(self) -> None:
        ATTRACTOR_DEPTH.check(self.depth)

    def contains(self, x: Floats, y: Floats) -> Bools:
        """Whether each point (`x`, `y`) lies in the approximant, and so is a terminal."""
        found = np.zeros(len(x), dtype=bool)
        rows = np.arange(len(x))
        # The chains double at each level, but most leave the square at once and are dropped.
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
        """Each shape that some point (`x`, `y`) decodes to, with the positions of those points."""
        if not len(x):
            return {}
        has_leaf = self._leaf_masks(x, y)
        # Points have the same shape when they have leaves at the same paths.
        signatures = row_keys([mask.astype(np.int64) for mask in has_leaf.values()])
        found = {}
        for _, rows in groups(signatures):
            shape = tuple(path for path, mask in has_leaf.items() if mask[rows[0]])
            found[shape] = rows
        return found

    def _leaf_masks(self, x: Floats, y: Floats) -> dict[Path, Bools]:
        """For each path, from left to right, which of these roots have a leaf there."""
        count = len(x)
        masks: dict[Path, Bools] = {}
        # Each node of the current level has a root, and an index into that level's paths.
        paths = [""]
        roots = np.arange(count)
        path_of = np.zeros(count, dtype=np.int64)
        for level in range(self.depth + 1):
            # Every path of full length ends on the attractor, whatever rounding says.
            is_leaf = self.contains(x, y) if level < self.depth else np.ones(len(x), dtype=bool)
            leaf_roots = roots[is_leaf]
            for index, rows in groups(path_of[is_leaf]):
                masks[paths[index]] = np.bincount(leaf_roots[rows], minlength=count) > 0
            inner = ~is_leaf
            if not inner.any():
                break
            x, y = np.hstack([self.decoder.forward(side, x[inner], y[inner]) for side in SIDES])
            roots = np.tile(roots[inner], 2)
            path_of = np.hstack([path_of[inner], path_of[inner] + len(paths)])
            paths = [path + side for side in SIDES for path in paths]
        return dict(sorted(masks.items()))

    def pieces(self, enclosures: TaylorEnclosures) -> tuple[Ints, TaylorEnclosures]:
        """Pull `enclosures` back along every chain of N maps that may keep some part in the square.

        Returns:
            For each piece the enclosure that it came from, and the pieces.
        """
        rows = np.arange(len(enclosures))
        for _ in range(self.depth):
            if not len(rows):
                break
            boxes = enclosures.boxes
            sides, kept = np.nonzero([boxes.meet(self._ranges[side]) for side in SIDES])
            rows, enclosures = rows[kept], enclosures[kept].parents(self.decoder, sides)
        touching = enclosures.boxes.meet(SQUARE)
        return rows[touching], enclosures[touching]

    def classify(self, enclosures: TaylorEnclosures) -> tuple[Bools, Bools]:
        """Which of `enclosures` lie certainly in the approximant, and which certainly outside."""
        if len(enclosures) < _FEWEST_GROUPED:
            return self._classify_each(enclosures)
        inside, outside = self._classify_groups(enclosures.center, enclosures.reach.max(axis=0))
        rest = np.flatnonzero(~inside & ~outside)
        if len(rest):
            inside[rest], outside[rest] = self._classify_each(enclosures[rest])
        return inside, outside

    def _classify_each(self, enclosures: TaylorEnclosures) -> tuple[Bools, Bools]:
        rows, pieces = self.pieces(enclosures)
        inside = np.zeros(len(enclosures), dtype=bool)
        outside = ~inside
        inside[rows[pieces.boxes.within(SQUARE)]] = True
        outside[rows] = False
        return inside, outside

    def _classify_groups(self, centers: Floats, reach: Floats) -> tuple[Bools, Bools]:
        """One verdict for all the small squares centred in a cell of a grid; none for a large one.

        A model's discs crowd into few places, so this decides nearly all of them at little cost.
        """
        no_cell = _GRID * _GRID
        cells = np.empty(len(reach), dtype=np.int32)
        is_used = np.zeros(no_cell + 1, dtype=bool)
        for part in chunks(len(cells)):
            column, row = steps = np.floor(centers[:, part] * _GRID)
            # Each test is written so that NaN fails it.
            is_small = ((steps >= 0) & (steps < _GRID)).all(axis=0) & (reach[part] < 0.5 / _GRID)
            cells[part] = np.where(is_small, column * _GRID + row, no_cell)
            is_used[cells[part]] = True
        used = np.flatnonzero(is_used[:no_cell])
        middles = (np.array(np.divmod(used, _GRID)) + 0.5) / _GRID
        surroundings = TaylorEnclosures.of_boxes(Boxes.around(middles, 1 / _GRID))
        inside, outside = np.zeros((2, no_cell + 1), dtype=bool)
        inside[used], outside[used] = self._classify_each(surroundings)
        return inside.take(cells), outside.take(cells)

    def decode_boxes(self, windows: Boxes) -> dict[Path, NodeOutcomes]:
        """What each path may be in the trees whose roots lie in `windows`.

        Where a window may lie partly on the attractor, both outcomes are followed.
        """
        nodes: dict[Path, NodeOutcomes] = {}
        level = {"": (np.arange(len(windows)), TaylorEnclosures.of_boxes(windows))}
        while level:
            next_level = {}
            for path, (inside, outside) in zip(level, self._classify_level(level), strict=True):
                rows, enclosures = level[path]
                may_end, may_branch = ~outside, ~inside
                nodes[path] = NodeOutcomes(
                    leaf=rows[may_end],
                    image=enclosures[may_end].boxes & SQUARE,
                    inner=rows[may_branch],
                    unsure=rows[may_end & may_branch],
                )
                if may_branch.any():
                    for side in SIDES:
                        images = enclosures[may_branch].forward(self.decoder, side)
                        next_level[path + side] = rows[may_branch], images
            level = next_level
        return nodes

    def stray_disc(self, discs: Discs) -> int | None:
        """One of `discs` that leaves the attractor by over a thousandth of its radius, if any."""
        doubtful = self._doubtful(discs)
        for part in chunks(len(doubtful), 256):
            rows = doubtful[part]
            boxes = discs[rows].boxes
            # Quarter each box until it is off its disc, inside the attractor, or shows a stray.
            for _ in range(_HALVINGS):
                x, y = boxes.centers
                strays = rows[discs.contain(rows, x, y) & ~self.contains(x, y)]
                if len(strays):
                    return int(strays[0])
                inside, _ = self.classify(TaylorEnclosures.of_boxes(boxes))
                on_disc = boxes.meet_discs(pick(discs.centers, rows), discs.radii[rows])
                undecided = on_disc & ~inside
                boxes = boxes[undecided].quartered()
                rows = rows[undecided].repeat(4)
                if not len(rows):
                    break
        return None

    def _doubtful(self, discs: Discs) -> Ints:
        """The discs that are not plainly inside."""
        inside, _ = self._classify_groups(discs.centers, discs.radii)
        rest = np.flatnonzero(~inside)
        inside, _ = self._classify_each(TaylorEnclosures.of_discs(discs[rest]))
        return rest[~inside]

    def _classify_level(
        self, level: Mapping[Path, tuple[Ints, TaylorEnclosures]]
    ) -> Iterator[tuple[Bools, Bools]]:
        """`classify` for all the paths of one length, in one call."""
        ends = np.cumsum([len(rows) for rows, _ in level.values()])
        path_length = len(next(iter(level)))
        if path_length == self.depth:
            inside = np.ones(ends[-1], dtype=bool)
            outside = ~inside
        else:
            enclosures = TaylorEnclosures.joined([images for _, images in level.values()])
            inside, outside = self.classify(enclosures)
        return zip(np.split(inside, ends[:-1]), np.split(outside, ends[:-1]), strict=True)

    @cached_property
    def _ranges(self) -> dict[str, Boxes]:
        return {side: map_range(self.decoder, side) for side in SIDES}


def map_range(decoder: Decoder, side: str) -> Boxes:
    """A box around the image of the square under `decoder`'s map for `side`, "L" or "R"."""
    index = SIDES.index(side)
    weights, biases = decoder.weights[index], decoder.biases[index]
    # An affine map is least and greatest at corners. The 1e-9 is far more than its rounding.
    low = biases + weights.clip(max=0).sum(axis=1) - 1e-9
    high = biases + weights.clip(min=0).sum(axis=1) + 1e-9
    return Boxes(sigmoid(low)[:, None], sigmoid(high)[:, None])
