"""Finding every tree that is held under some head discs (Levy and Pollack, section 6).

The search goes bottom up, as the paper's does. A head's left inverse image is the window in which
its trees' roots lie. Leaf by leaf, the discs that the window reaches are pulled back to the root
and intersected with what is there. Bounding boxes do this for whole arrays of trees and never
lose one; `intersection` then decides each that remains. The survey puts out every held tree's
shape and discs, and a witness: a point that decodes to it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.decoder import Decoder, Path
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.box_index import BoxIndex
from fraclog.geometry.index.boxes import SQUARE, Boxes, pick
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.shapes import Shape
from fraclog.geometry.witness import decodes_to
from fraclog.support.arrays import (
    CHUNK,
    Bools,
    Floats,
    Ints,
    chunks,
    distinct,
    equijoin,
    row_keys,
    run_starts,
)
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
    """Every held tree whose left child is a head, each once, grouped by shape.

    Args:
        attractor: The terminal test.
        discs: The labels.
        heads: The numbers of the discs that are heads.
    """
    found: dict[Shape, list[HeldTrees]] = {}
    for part in chunks(len(heads)):
        for held in _Search(attractor, discs, heads[part]).held_trees():
            found.setdefault(held.shape, []).append(held)
    return [_joined(parts) for parts in found.values()]


def _joined(parts: list[HeldTrees]) -> HeldTrees:
    if len(parts) == 1:
        return parts[0]
    leaves = np.hstack([part.leaves for part in parts])
    witnesses = np.hstack([part.witnesses for part in parts])
    return HeldTrees(parts[0].shape, leaves, witnesses)


def reachable_boxes(attractor: Attractor, discs: Discs, heads: Ints) -> Iterator[Boxes]:
    """Boxes around every place where a new disc could become a leaf under some head.

    Args:
        attractor: The terminal test.
        discs: The labels.
        heads: The numbers of the discs that are heads.
    """
    for part in chunks(len(heads)):
        _, windows = head_windows(attractor.decoder, discs[heads[part]])
        yield from (node.image for path, node in attractor.decode_boxes(windows).items() if path)


def discs_sharing_trees(attractor: Attractor, discs: Discs, heads: Ints, chosen: Ints) -> Ints:
    """The numbers, in order, of the discs of the trees that have a chosen leaf, and a few more.

    The chosen discs are pulled back to the root, and what is there is pushed forward again.

    Args:
        attractor: The terminal test.
        discs: The labels.
        heads: The numbers of the heads whose trees count.
        chosen: The numbers of the chosen discs.
    """
    search = _Search(attractor, discs[np.hstack([heads, chosen])], np.arange(len(heads)))
    body = [path for path, node in search.nodes.items() if path[:1] == "R" and len(node.leaf)]
    roots = [batch.boxes for path in body for batch in search.pull_back(path) if len(batch)]
    met = []
    if roots:
        enclosures = TaylorEnclosures.of_boxes(Boxes.joined(roots))
        images = Boxes.joined(enclosures.forward(attractor.decoder, path).boxes for path in body)
        met = [numbers for _, numbers, _ in discs.meeting(images & SQUARE)]
    found = np.sort(np.hstack([heads, *met]))
    return found[run_starts(found)]  # np.unique would spend longer on importing numpy.ma


def pull_back(decoder: Decoder, path: Path, discs: Discs) -> Boxes:
    """A box around the inverse image of each of `discs`, under `decoder` along `path`."""
    return Boxes.joined(
        TaylorEnclosures.of_discs(discs[part]).inverse(decoder, path).boxes & SQUARE
        for part in chunks(len(discs), 4096)
    )


def head_windows(decoder: Decoder, heads: Discs) -> tuple[Ints, Boxes]:
    """Small boxes that cover the inverse images of `heads` under `decoder`'s left map.

    Returns:
        For each box the position of its head, and the boxes.
    """
    boxes = pull_back(decoder, "L", heads)
    owner = np.flatnonzero(boxes.nonempty)
    boxes = boxes[owner]
    widest = WIDEST_WINDOW
    owners, windows = [], []
    while True:
        wide = boxes.reach.max(axis=0) > widest
        owners.append(owner[~wide])
        windows.append(boxes[~wide])
        if not wide.any():
            return np.concatenate(owners), Boxes.joined(windows)
        # Wide windows come from large discs, whose boxes are loose: finer tiles make up for that.
        widest = WIDEST_WINDOW / 3
        owner, boxes = owner[wide].repeat(4), boxes[wide].quartered()
        OVERLAPS.check(len(owner))
        images = TaylorEnclosures.of_boxes(boxes).forward(decoder, "L").boxes
        touch = images.meet_discs(pick(heads.centers, owner), heads.radii[owner])
        owner, boxes = owner[touch], boxes[touch]


@dataclass(slots=True)
class _PartialTrees:
    """Partial trees: discs for the leaves so far, and a box around what their inverses share."""

    windows: Ints
    leaves: Ints
    boxes: Boxes
    sure: Bools
    """Whether every point of the window has the shape so far."""

    @staticmethod
    def joined(batches: Iterable["_PartialTrees"]) -> "_PartialTrees":
        parts = list(batches)
        return _PartialTrees(
            np.concatenate([part.windows for part in parts]),
            np.hstack([part.leaves for part in parts]),
            Boxes.joined(part.boxes for part in parts),
            np.concatenate([part.sure for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, rows: Ints) -> "_PartialTrees":
        leaves = self.leaves.take(rows, axis=1)
        return _PartialTrees(self.windows[rows], leaves, self.boxes[rows], self.sure[rows])


class _Search:
    """The survey under some heads. It fills in each tree's leaves from left to right."""

    def __init__(self, attractor: Attractor, discs: Discs, heads: Ints) -> None:
        self.attractor, self.discs = attractor, discs
        owner, self.windows = head_windows(attractor.decoder, discs[heads])
        self.heads = heads[owner]
        self.nodes = attractor.decode_boxes(self.windows)
        self.inverses: dict[Path, list[_PartialTrees]] = {}

    def held_trees(self) -> Iterator[HeldTrees]:
        rows = np.arange(len(self.windows))
        trees = _PartialTrees(rows, self.heads[None], self.windows, np.ones(len(rows), dtype=bool))
        trees = self._restrict(trees, "", self.nodes[""].inner)
        if "L" in self.nodes:
            yield from self._complete(
                self._restrict(trees, "L", self.nodes["L"].leaf), ("L",), ("R",)
            )

    def _complete(self, trees: _PartialTrees, shape: Shape, pending: Shape) -> Iterator[HeldTrees]:
        """Complete partial trees in every way: the next pending path is a leaf, or it branches."""
        if not len(trees):
            return
        path, rest = pending[0], pending[1:]
        node = self.nodes[path]
        ending = self._restrict(trees, path, node.leaf)
        if len(ending):
            longer = _join(ending, self._inverses(path))
            if rest:
                yield from self._complete(_PartialTrees.joined(longer), (*shape, path), rest)
            else:
                held = self._confirm((*shape, path), longer)
                if held.leaves.size:
                    yield held
        branching = self._restrict(trees, path, node.inner)
        yield from self._complete(branching, shape, (path + "L", path + "R", *rest))

    def _restrict(self, trees: _PartialTrees, path: Path, windows: Ints) -> _PartialTrees:
        """The trees that lie in `windows`, less sure of their shape if `path` is in doubt there."""
        unsure = self.nodes[path].unsure
        if len(windows) == len(self.windows) and not len(unsure):
            return trees
        chosen, in_doubt = np.zeros((2, len(self.windows)), dtype=bool)
        chosen[windows] = True
        in_doubt[unsure] = True
        trees = trees[np.flatnonzero(chosen[trees.windows])]
        trees.sure &= ~in_doubt[trees.windows]
        return trees

    def _inverses(self, path: Path) -> Iterable[_PartialTrees]:
        """The inverse images along `path` of the discs that each window reaches, in batches."""
        if len(self.discs) > 4 * CHUNK:  # too many to keep for the other shapes with this path
            return self.pull_back(path)
        if path not in self.inverses:
            self.inverses[path] = list(self.pull_back(path))
        return self.inverses[path]

    def pull_back(self, path: Path) -> Iterator[_PartialTrees]:
        node = self.nodes[path]
        for row, numbers, discs in self.discs.meeting(node.image):
            windows = node.leaf[row]
            boxes = pull_back(self.attractor.decoder, path, discs) & self.windows[windows]
            found = _PartialTrees(windows, numbers[None], boxes, np.ones(len(row), dtype=bool))
            real = boxes.nonempty
            yield found if real.all() else found[np.flatnonzero(real)]

    def _confirm(self, shape: Shape, candidates: Iterable[_PartialTrees]) -> HeldTrees:
        """The candidates that are truly held. Mostly the middle of the box is a witness."""
        context = self.attractor, self.discs, shape
        leaves, points, doubtful = [], [], []
        for trees in candidates:
            middles = trees.boxes.centers
            held = decodes_to(*context, trees.leaves, middles, trees.sure)
            leaves.append(trees.leaves.compress(held, axis=1))
            points.append(middles.compress(held, axis=1))
            doubtful.append(trees[np.flatnonzero(~held)])
        known = HeldTrees(shape, np.hstack(leaves), np.hstack(points))
        rest = _PartialTrees.joined(doubtful)
        # If at some leaf all the discs differ, no tree was found twice, and a sort is saved.
        repeats = (np.bincount(discs).max(initial=0) > 1 for discs in known.leaves[::-1])
        if len(rest) or all(repeats):
            return self._decide(known, rest)
        return known

    def _decide(self, known: HeldTrees, doubtful: _PartialTrees) -> HeldTrees:
        """Each tree once, though it may lie in several windows, and the doubtful ones decided."""
        leaves = np.hstack([known.leaves, doubtful.leaves])
        first, tree = distinct(row_keys(list(leaves)))
        leaves = leaves[:, first]
        of_known, of_doubtful = np.split(tree, [known.leaves.shape[1]])
        witnesses = np.full((2, len(first)), np.nan)
        witnesses[:, of_known] = known.witnesses
        undecided = np.flatnonzero(np.isnan(witnesses[0, of_doubtful]))
        context = self.attractor, self.discs, known.shape
        for start in range(0, len(undecided), 4096):
            # It needs shapely, which is slow to import, and boxes alone decide most packed models.
            from fraclog.geometry.intersection import intersect

            rows = undecided[start : start + 4096]
            held, points = intersect(*context, leaves, of_doubtful[rows], doubtful.boxes[rows])
            witnesses[:, held] = points
        found = ~np.isnan(witnesses[0])
        return HeldTrees(known.shape, leaves[:, found], witnesses[:, found])


def _join(trees: _PartialTrees, inverses: Iterable[_PartialTrees]) -> Iterator[_PartialTrees]:
    """Extend each partial tree by each inverse image that its box meets, a batch at a time."""
    index = cache(lambda: BoxIndex(trees.boxes))
    total = 0
    most_in_a_window = np.bincount(trees.windows).max()
    for batch in inverses:
        # Where the pairs in a window are few, trying them all is quicker than an index.
        if most_in_a_window <= 2 or most_in_a_window * len(batch) <= CHUNK:
            pairs: Iterable[tuple[Ints, Ints]] = [equijoin(batch.windows, trees.windows)]
        else:
            pairs = index().near(batch.boxes)
        for j, i in pairs:
            common = trees.boxes[i] & batch.boxes[j]
            meet = np.flatnonzero(common.nonempty & (trees.windows[i] == batch.windows[j]))
            total += len(meet)
            OVERLAPS.check(total)
            i, j = i[meet], j[meet]
            leaves = np.vstack([trees.leaves.take(i, axis=1), batch.leaves[0][j]])
            yield _PartialTrees(trees.windows[i], leaves, common[meet], trees.sure[i])
