"""Finding every tree that is held under some head discs (Levy and Pollack, section 6).

The search goes bottom up, as the paper's does. A head's left inverse image is the window in which
its trees' roots lie. Leaf by leaf, the discs that the window reaches are pulled back to the root
and intersected with what is there. Bounding boxes do this for whole arrays of trees and never
lose one; `intersection` then has the last word on each that remains.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fraclog.arrays import Bools, Floats, Ints, chunks, distinct, equijoin, row_keys
from fraclog.geometry.attractor import Attractor
from fraclog.geometry.boxes import SQUARE, Boxes, pick
from fraclog.geometry.decoder import Decoder, Path
from fraclog.geometry.discs import Discs
from fraclog.geometry.intersection import decodes_to, intersect
from fraclog.geometry.patches import Patches
from fraclog.geometry.shapes import Shape
from fraclog.geometry.strips import Strips
from fraclog.limits import Limit

OVERLAPS = Limit("OVERLAPS", 20_000_000, "the number of overlapping inverse images in a model")

WIDEST_WINDOW = 1 / 32
"""Half the side of the largest box over which the decoder counts as nearly affine."""


class Grove(NamedTuple):
    """The held trees of one shape."""

    shape: Shape
    leaves: Ints
    """Their discs, of shape (leaves, trees)."""
    witnesses: Floats
    """A root of each, of shape (2, trees)."""


def survey(attractor: Attractor, discs: Discs, heads: Ints) -> list[Grove]:
    """Every held tree whose left child is one of the discs `heads`, each once."""
    found: dict[Shape, list[Grove]] = {}
    for part in chunks(len(heads)):
        for grove in _Search(attractor, discs, heads[part]).groves():
            found.setdefault(grove.shape, []).append(grove)
    return [
        Grove(shape, np.hstack([g.leaves for g in parts]), np.hstack([g.witnesses for g in parts]))
        for shape, parts in found.items()
    ]


def footprints(attractor: Attractor, discs: Discs, heads: Ints) -> Iterator[Boxes]:
    """Boxes around every place where a new disc could become a leaf under one of these heads."""
    for part in chunks(len(heads)):
        _, windows = head_windows(attractor.decoder, discs[heads[part]])
        yield from (node.image for path, node in attractor.nodes(windows).items() if path)


def pull_back(decoder: Decoder, path: Path, discs: Discs) -> Boxes:
    """A box around each disc's inverse image."""
    return Boxes.joined(
        Patches.of_discs(discs[part]).inverse(decoder, path).boxes & SQUARE
        for part in chunks(len(discs), 4096)
    )


def head_windows(decoder: Decoder, heads: Discs) -> tuple[Ints, Boxes]:
    """Small boxes that cover the heads' left inverse images, and the head of each."""
    boxes = pull_back(decoder, "L", heads)
    owner = np.flatnonzero((boxes.reach >= 0).all(axis=0))
    boxes, widest, done = boxes[owner], WIDEST_WINDOW, []
    while True:
        wide = boxes.reach.max(axis=0) > widest
        done.append((owner[~wide], boxes[~wide]))
        if not wide.any():
            return np.concatenate([o for o, _ in done]), Boxes.joined(b for _, b in done)
        # Wide windows come from large discs, whose boxes are loose: finer tiles make up for that.
        owner, boxes, widest = owner[wide].repeat(4), boxes[wide].quartered(), WIDEST_WINDOW / 3
        OVERLAPS.check(len(owner))
        images = Patches.of_boxes(boxes).forward(decoder, "L").boxes
        touch = images.meet_discs(pick(heads.centers, owner), heads.radii[owner])
        owner, boxes = owner[touch], boxes[touch]


@dataclass(slots=True)
class _Overlaps:
    """Partial trees: discs for the leaves so far, and a box around what their inverses share."""

    windows: Ints
    leaves: Ints
    boxes: Boxes
    sure: Bools
    """Whether every point of the window has the shape so far."""

    def __getitem__(self, rows: Ints) -> "_Overlaps":
        leaves = self.leaves.take(rows, axis=1)
        return _Overlaps(self.windows[rows], leaves, self.boxes[rows], self.sure[rows])


class _Search:
    def __init__(self, attractor: Attractor, discs: Discs, heads: Ints) -> None:
        self.attractor, self.discs = attractor, discs
        owner, self.windows = head_windows(attractor.decoder, discs[heads])
        self.heads = heads[owner]
        self.nodes = attractor.nodes(self.windows)
        self.inverses: dict[Path, _Overlaps] = {}

    def groves(self) -> Iterator[Grove]:
        rows = np.arange(len(self.windows))
        trees = _Overlaps(rows, self.heads[None], self.windows, np.ones(len(rows), dtype=bool))
        trees = self._where(trees, "", self.nodes[""].inner)
        if "L" in self.nodes:
            yield from self._grow(self._where(trees, "L", self.nodes["L"].leaf), ("L",), ("R",))

    def _grow(self, trees: _Overlaps, shape: Shape, pending: Shape) -> Iterator[Grove]:
        """Complete partial trees in every way: the next pending path is a leaf, or it branches."""
        if not len(trees.windows):
            return
        if not pending:
            grove = self._confirm(shape, trees)
            yield from [grove] if grove.leaves.size else []
            return
        path, node = pending[0], self.nodes[pending[0]]
        ending = self._where(trees, path, node.leaf)
        if len(ending.windows):
            yield from self._grow(_join(ending, self._inverses(path)), (*shape, path), pending[1:])
        branching = self._where(trees, path, node.inner)
        yield from self._grow(branching, shape, (path + "L", path + "R", *pending[1:]))

    def _where(self, trees: _Overlaps, path: Path, windows: Ints) -> _Overlaps:
        unsure = self.nodes[path].unsure
        if len(windows) == len(self.windows) and not len(unsure):
            return trees
        chosen = np.zeros(len(self.windows), dtype=np.int8)
        chosen[windows] = 1
        chosen[unsure] = 2
        trees = trees[np.flatnonzero(chosen[trees.windows])]
        trees.sure &= chosen[trees.windows] == 1
        return trees

    def _inverses(self, path: Path) -> _Overlaps:
        """The inverse images along `path` of the discs that each window reaches."""
        if path not in self.inverses:
            node = self.nodes[path]
            row, disc = self.discs.meeting(node.image)
            windows = node.leaf[row]
            boxes = pull_back(self.attractor.decoder, path, self.discs[disc])
            boxes &= self.windows[windows]
            found = _Overlaps(windows, disc[None], boxes, np.ones(len(disc), dtype=bool))
            real = boxes.meet(boxes)
            self.inverses[path] = found if real.all() else found[np.flatnonzero(real)]
        return self.inverses[path]

    def _confirm(self, shape: Shape, trees: _Overlaps) -> Grove:
        """The candidates that are truly held. Mostly the middle of the box is a witness."""
        context = self.attractor, self.discs, shape
        points = trees.boxes.centers
        held = np.concatenate(
            [
                decodes_to(*context, trees.leaves[:, part], points[:, part], trees.sure[part])
                for part in chunks(len(trees.sure))
            ]
        )
        if held.all() and np.bincount(trees.leaves[-1]).max() == 1:
            return Grove(shape, trees.leaves, points)
        first, tree = distinct(row_keys(list(trees.leaves)))
        leaves, witnesses = trees.leaves[:, first], np.full((2, len(first)), np.nan)
        witnesses[:, tree[held]] = points[:, held]
        doubtful = np.flatnonzero(np.isnan(witnesses[0, tree]))
        for part in chunks(len(doubtful), 4096) if len(doubtful) else ():
            rows = doubtful[part]
            columns, witnesses_found = intersect(*context, leaves, tree[rows], trees.boxes[rows])
            witnesses[:, columns] = witnesses_found
        found = ~np.isnan(witnesses[0])
        return Grove(shape, leaves[:, found], witnesses[:, found])


def _join(trees: _Overlaps, inverses: _Overlaps) -> _Overlaps:
    """Extend each partial tree by each inverse image that its box meets."""
    found, total = [], 0
    for i, j in _near(trees, inverses):
        meet = (trees.windows[i] == inverses.windows[j]) & trees.boxes[i].meet(inverses.boxes[j])
        found.append((i[meet], j[meet]))
        total += len(found[-1][0])
        OVERLAPS.check(total)
    i, j = map(np.concatenate, zip(*found, strict=True))
    if np.bincount(j).max(initial=0) > 1:  # boxes that cross several strips are found in each
        first, _ = distinct(i * len(inverses.windows) + j)
        i, j = i[first], j[first]
    grown = trees[i]
    leaves = np.vstack([grown.leaves, inverses.leaves[0][j]])
    return _Overlaps(grown.windows, leaves, grown.boxes & inverses.boxes[j], grown.sure)


def _near(trees: _Overlaps, inverses: _Overlaps) -> Iterator[tuple[Ints, Ints]]:
    """Pairs to try: all those of one window if they are few, else what an index proposes."""
    pairs = np.bincount(trees.windows, minlength=inverses.windows.max(initial=0) + 1)
    if pairs[inverses.windows].sum() <= 2 * (len(trees.windows) + len(inverses.windows)) + 4096:
        yield equijoin(trees.windows, inverses.windows)
    else:
        yield from ((i, j) for j, i in Strips(trees.boxes).near(inverses.boxes))
