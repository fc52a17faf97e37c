"""Finding every tree that is held under some head discs (Levy and Pollack, section 6).

The search goes bottom up, as the paper's does. A head's left inverse image is the window in which
its trees' roots lie. Leaf by leaf, the discs that the window reaches are pulled back to the root
and intersected with what is there. Bounding boxes do this for whole arrays of trees and never
lose one; `intersection` then has the last word on each that remains.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.box_index import BoxIndex
from fraclog.geometry.boxes import SQUARE, Boxes, pick
from fraclog.geometry.decoder import Decoder, Path
from fraclog.geometry.discs import Discs
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.intersection import decodes_to, intersect
from fraclog.geometry.shapes import Shape
from fraclog.support.arrays import CHUNK, Bools, Floats, Ints, chunks, distinct, equijoin, row_keys
from fraclog.support.limits import Limit

OVERLAPS = Limit("OVERLAPS", 20_000_000, "the number of overlapping inverse images in a model")

WIDEST_WINDOW = 1 / 32
"""Half the side of the largest box over which the decoder counts as nearly affine."""


class HeldTrees(NamedTuple):
    """The held trees of one shape."""

    shape: Shape
    leaves: Ints
    """Their discs, of shape (leaves, trees)."""
    witnesses: Floats
    """A root of each, of shape (2, trees)."""


def survey(attractor: Attractor, discs: Discs, heads: Ints) -> list[HeldTrees]:
    """Every held tree whose left child is one of the discs `heads`, each once."""
    found: dict[Shape, list[HeldTrees]] = {}
    for part in chunks(len(heads)):
        for grove in _Search(attractor, discs, heads[part]).groves():
            found.setdefault(grove.shape, []).append(grove)
    return [
        HeldTrees(
            shape, np.hstack([g.leaves for g in parts]), np.hstack([g.witnesses for g in parts])
        )
        if len(parts) > 1
        else parts[0]
        for shape, parts in found.items()
    ]


def footprints(attractor: Attractor, discs: Discs, heads: Ints) -> Iterator[Boxes]:
    """Boxes around every place where a new disc could become a leaf under one of these heads."""
    for part in chunks(len(heads)):
        yield from _leaf_boxes(attractor, head_windows(attractor.decoder, discs[heads[part]])[1])


def companions(attractor: Attractor, discs: Discs, heads: Ints, chosen: Ints) -> Ints:
    """In order, all the discs of the trees under `heads` that have a `chosen` leaf, and a few more.

    The chosen discs are pulled back to the root, and what is there is pushed forward again.
    """
    search = _Search(attractor, discs[np.hstack([heads, chosen])], np.arange(len(heads)))
    body = [path for path, node in search.nodes.items() if path[:1] == "R" and len(node.leaf)]
    roots = [batch.boxes for path in body for batch in search.pull_back(path) if len(batch)]
    images = _leaf_boxes(attractor, Boxes.joined(roots)) if roots else ()
    met = [numbers for image in images for _, numbers, _ in discs.meeting(image)]
    return np.unique(np.hstack([heads, *met]))


def _leaf_boxes(attractor: Attractor, roots: Boxes) -> Iterator[Boxes]:
    return (node.image for path, node in attractor.nodes(roots).items() if path)


def pull_back(decoder: Decoder, path: Path, discs: Discs) -> Boxes:
    """A box around each disc's inverse image."""
    return Boxes.joined(
        TaylorEnclosures.of_discs(discs[part]).inverse(decoder, path).boxes & SQUARE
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
        images = TaylorEnclosures.of_boxes(boxes).forward(decoder, "L").boxes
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

    @staticmethod
    def joined(batches: Iterable["_Overlaps"]) -> "_Overlaps":
        parts = list(batches)
        return _Overlaps(
            np.concatenate([part.windows for part in parts]),
            np.hstack([part.leaves for part in parts]),
            Boxes.joined(part.boxes for part in parts),
            np.concatenate([part.sure for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, rows: Ints) -> "_Overlaps":
        leaves = self.leaves.take(rows, axis=1)
        return _Overlaps(self.windows[rows], leaves, self.boxes[rows], self.sure[rows])


class _Search:
    def __init__(self, attractor: Attractor, discs: Discs, heads: Ints) -> None:
        self.attractor, self.discs = attractor, discs
        owner, self.windows = head_windows(attractor.decoder, discs[heads])
        self.heads = heads[owner]
        self.nodes = attractor.nodes(self.windows)
        self.inverses: dict[Path, list[_Overlaps]] = {}

    def groves(self) -> Iterator[HeldTrees]:
        rows = np.arange(len(self.windows))
        trees = _Overlaps(rows, self.heads[None], self.windows, np.ones(len(rows), dtype=bool))
        trees = self._where(trees, "", self.nodes[""].inner)
        if "L" in self.nodes:
            yield from self._grow(self._where(trees, "L", self.nodes["L"].leaf), ("L",), ("R",))

    def _grow(self, trees: _Overlaps, shape: Shape, pending: Shape) -> Iterator[HeldTrees]:
        """Complete partial trees in every way: the next pending path is a leaf, or it branches."""
        if not len(trees):
            return
        path, rest, node = pending[0], pending[1:], self.nodes[pending[0]]
        if len(ending := self._where(trees, path, node.leaf)):
            longer = _join(ending, self._inverses(path))
            if rest:
                yield from self._grow(_Overlaps.joined(longer), (*shape, path), rest)
            elif (grove := self._confirm((*shape, path), longer)).leaves.size:
                yield grove
        branching = self._where(trees, path, node.inner)
        yield from self._grow(branching, shape, (path + "L", path + "R", *rest))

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

    def _inverses(self, path: Path) -> Iterable[_Overlaps]:
        """The inverse images along `path` of the discs that each window reaches, in batches."""
        if len(self.discs) > 4 * CHUNK:  # too many to keep for the other shapes with this path
            return self.pull_back(path)
        if path not in self.inverses:
            self.inverses[path] = list(self.pull_back(path))
        return self.inverses[path]

    def pull_back(self, path: Path) -> Iterator[_Overlaps]:
        node = self.nodes[path]
        for row, numbers, discs in self.discs.meeting(node.image):
            windows = node.leaf[row]
            boxes = pull_back(self.attractor.decoder, path, discs) & self.windows[windows]
            found = _Overlaps(windows, numbers[None], boxes, np.ones(len(row), dtype=bool))
            real = boxes.meet(boxes)
            yield found if real.all() else found[np.flatnonzero(real)]

    def _confirm(self, shape: Shape, candidates: Iterable[_Overlaps]) -> HeldTrees:
        """The candidates that are truly held. Mostly the middle of the box is a witness."""
        context = self.attractor, self.discs, shape
        leaves, points, doubtful = [], [], []
        for trees in candidates:
            middles = trees.boxes.centers
            held = decodes_to(*context, trees.leaves, middles, trees.sure)
            leaves.append(trees.leaves.compress(held, axis=1))
            points.append(middles.compress(held, axis=1))
            doubtful.append(trees[np.flatnonzero(~held)])
        grove, rest = (
            HeldTrees(shape, np.hstack(leaves), np.hstack(points)),
            _Overlaps.joined(doubtful),
        )
        if len(rest) or all(np.bincount(discs).max(initial=0) > 1 for discs in grove.leaves[::-1]):
            return self._settle(grove, rest)
        return grove

    def _settle(self, known: HeldTrees, doubtful: _Overlaps) -> HeldTrees:
        """Each tree once, though it may lie in several windows, and the doubtful ones decided."""
        leaves = np.hstack([known.leaves, doubtful.leaves])
        first, tree = distinct(row_keys(list(leaves)))
        leaves, witnesses = leaves[:, first], np.full((2, len(first)), np.nan)
        of_known, tree = np.split(tree, [known.leaves.shape[1]])
        witnesses[:, of_known] = known.witnesses
        open_rows = np.flatnonzero(np.isnan(witnesses[0, tree]))
        for part in chunks(len(open_rows), 4096) if len(open_rows) else ():
            rows = open_rows[part]
            context = self.attractor, self.discs, known.shape
            held, points = intersect(*context, leaves, tree[rows], doubtful.boxes[rows])
            witnesses[:, held] = points
        found = ~np.isnan(witnesses[0])
        return HeldTrees(known.shape, leaves[:, found], witnesses[:, found])


def _join(trees: _Overlaps, inverses: Iterable[_Overlaps]) -> Iterator[_Overlaps]:
    """Extend each partial tree by each inverse image that its box meets, a batch at a time."""
    index, total = cache(lambda: BoxIndex(trees.boxes)), 0
    crowd = np.bincount(trees.windows).max()
    for batch in inverses:
        if crowd <= 2 or crowd * len(batch) <= CHUNK:  # trying every pair in a window is quicker
            pairs: Iterable[tuple[Ints, Ints]] = [equijoin(batch.windows, trees.windows)]
        else:
            pairs = index().near(batch.boxes)
        for j, i in pairs:
            common = trees.boxes[i] & batch.boxes[j]
            meet = np.flatnonzero(common.meet(common) & (trees.windows[i] == batch.windows[j]))
            OVERLAPS.check(total := total + len(meet))
            i, j = i[meet], j[meet]
            leaves = np.vstack([trees.leaves.take(i, axis=1), batch.leaves[0][j]])
            yield _Overlaps(trees.windows[i], leaves, common[meet], trees.sure[i])
