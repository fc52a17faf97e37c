"""Finding held trees with polygons, as Levy and Pollack answer female(Who) in section 7.

The head's discs are pulled back to the root, and cut by the inverse images of the goal's other
discs. What is left is pushed forward, one leaf at a time. Each disc that it hits is pulled back
and intersected with it, and where a node branches the attractor is taken away, which confines it
to the region of the tree's shape.

Every polygon here is a little larger than the set that it stands for, so no tree is lost. A tree
is put out only with a point that decodes to it, so none is invented.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.decoder import SIDES, Path
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.intersection import intersect
from fraclog.geometry.regions import (
    LONGEST_EDGE,
    UNIT_SQUARE,
    Areas,
    approximant,
    inverse_discs,
    inverse_image,
    only_areas,
)
from fraclog.geometry.shapes import Shape
from fraclog.geometry.witness import decodes_to
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import Model
from fraclog.support.arrays import Ints, chunks, groups
from fraclog.support.budget import check_budget

VERTICES, GROWTH = 24, 1.02
"""A disc is searched with as a polygon of 24 vertices, 2% wider than it. The polygon's edges lie
0.9% within its vertices, and may bend by as much again, which still leaves the disc inside."""

EROSION = 2e-4
"""How much of the attractor's edge is given up, to cover the error of its polygon tenfold."""

BATCH = 512
"""How many polygons are made at once. A caller that wants a few trees pays for one batch."""


class FoundTree(NamedTuple):
    """A held tree, and the polygons that led to it."""

    tree: DecodedTree
    start: Geometry
    """The piece of the goal's intersection that was pushed forward."""
    end: Geometry
    """What remained of it after the last leaf."""


class _PartialTrees(NamedTuple):
    """Trees whose first few leaves are known."""

    leaves: Ints
    """Those leaves' discs, of shape (leaves, trees)."""
    starts: Areas
    areas: Areas
    """The roots that are still possible."""

    def narrowed(self, rows: Ints, areas: Areas) -> "_PartialTrees":
        return _PartialTrees(self.leaves[:, rows], self.starts[rows], areas)


class _Labels(NamedTuple):
    """Some of a model's discs, with their numbers in it."""

    numbers: Ints
    discs: Discs


class TreeSearch:
    """Searches of one `model`."""

    def __init__(self, model: Model) -> None:
        self._model, self._decoder = model, model.decoder
        self._all = _Labels(np.arange(len(model.radii)), model.discs)
        self._terminals: dict[Path, Geometry] = {}

    def trees(self, heads: Ints, cuts: Sequence[Ints] = ()) -> Iterator[FoundTree]:
        """Held trees, each once, in no particular order.

        Args:
            heads: The discs that a tree's left child may be.
            cuts: Sets of discs. Every tree with a leaf in each set is found, and few others.
        """
        head_labels, cut_labels = self._labels(heads), [self._labels(cut) for cut in cuts]
        seen: set[tuple[Shape, tuple[int, ...]]] = set()
        for part in chunks(len(heads), BATCH):
            inverses = shapely.intersection(self._pull_back("L", heads[part]), UNIT_SQUARE)
            _, roots = self._branching("", only_areas(inverses))
            for areas in self._cut(roots, cut_labels):
                for found in self._push_forward(areas, head_labels):
                    # A tree whose region lies across two pieces is found from both.
                    key = found.tree.shape, tuple(found.tree.discs)
                    if key not in seen:
                        seen.add(key)
                        yield found

    def _labels(self, numbers: Ints) -> _Labels:
        return _Labels(numbers, self._model.discs[numbers])

    def _cut(self, areas: Areas, cuts: Sequence[_Labels]) -> Iterator[Areas]:
        """Batches of what the areas share with an inverse image from each of the `cuts`.

        The goal does not say how its arguments are bracketed, so a disc is pulled back along
        whichever paths lead from the areas to it.
        """
        if not len(areas):
            return
        if not cuts:
            yield areas
            return
        leaves = list(self._possible_leaves("R", areas))
        hits = [self._hits(path, roots, cuts[0]) for path, roots in leaves]
        leaf = np.repeat(np.arange(len(hits)), [len(rows) for rows, _ in hits])
        rows, discs = np.hstack(hits)
        by_disc = np.argsort(discs, kind="stable")
        for part in chunks(len(by_disc), BATCH):
            batch, pieces = by_disc[part], []
            for number, places in groups(leaf[batch]):
                (path, roots), mine = leaves[number], batch[places]
                pieces += list(self._meet(path, roots[rows[mine]], discs[mine])[1])
            # A fact with several variables is hit by several paths. Merging keeps it one piece.
            merged = shapely.get_parts(shapely.union_all(pieces))
            yield from self._cut(merged, cuts[1:])

    def _possible_leaves(self, path: Path, areas: Areas) -> Iterator[tuple[Path, Areas]]:
        """`path` and each path beneath it, with the part of the areas whose trees have it."""
        yield path, areas
        _, deeper = self._branching(path, areas)
        if len(deeper):
            for side in SIDES:
                yield from self._possible_leaves(path + side, deeper)

    def _push_forward(self, areas: Areas, heads: _Labels) -> Iterator[FoundTree]:
        roots = _PartialTrees(np.zeros((0, len(areas)), dtype=np.int64), areas, areas)
        for headed in self._with_leaf(roots, "L", heads):
            yield from self._complete(headed, ("L",), ("R",))

    def _complete(self, trees: _PartialTrees, shape: Shape, pending: Shape) -> Iterator[FoundTree]:
        """Finish partial trees in every way: the next pending path is a leaf, or it branches."""
        if not len(trees.areas):
            return
        if not pending:
            yield from self._confirm(trees, shape)
            return
        path, later = pending[0], pending[1:]
        for longer in self._with_leaf(trees, path, self._all):
            yield from self._complete(longer, (*shape, path), later)
        branching = trees.narrowed(*self._branching(path, trees.areas))
        yield from self._complete(branching, shape, (path + "L", path + "R", *later))

    def _with_leaf(
        self, trees: _PartialTrees, path: Path, labels: _Labels
    ) -> Iterator[_PartialTrees]:
        """Batches of the trees, each extended by each label that it hits along `path`."""
        rows, discs = self._hits(path, trees.areas, labels)
        for part in chunks(len(rows), BATCH):
            met, areas = self._meet(path, trees.areas[rows[part]], discs[part])
            longer = trees.narrowed(rows[part][met], areas)
            yield longer._replace(leaves=np.vstack([longer.leaves, discs[part][met]]))

    def _hits(self, path: Path, areas: Areas, labels: _Labels) -> tuple[Ints, Ints]:
        """Each pair of an area and a disc that its image along `path` may touch, by disc."""
        check_budget()
        if not (len(areas) and len(labels.numbers)):
            return np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64)
        images = shapely.transform(
            shapely.segmentize(areas, LONGEST_EDGE),
            lambda points: np.column_stack(self._decoder.forward(path, *points.T)),
        )
        low, high = np.split(shapely.bounds(images).T, 2)
        # Only the vertices were moved. The edges between them bend by far less than this.
        slack = (GROWTH - 1) * np.hypot(*(high - low)) + 1e-14
        boxes = Boxes(low - slack, high + slack)
        pairs = [np.array([rows, near]) for rows, near, _ in labels.discs.meeting(boxes)]
        rows, near = np.hstack([np.zeros((2, 0), dtype=np.int64), *pairs])
        by_disc = np.argsort(near, kind="stable")
        return rows[by_disc], labels.numbers[near[by_disc]]

    def _meet(self, path: Path, areas: Areas, discs: Ints) -> tuple[Ints, Areas]:
        """Which areas meet the inverse image of their disc, and the intersections."""
        check_budget()
        distinct, place = np.unique(discs, return_inverse=True)
        inverses = self._pull_back(path, distinct)[place]
        return _not_empty(shapely.intersection(areas, inverses))

    def _pull_back(self, path: Path, numbers: Ints) -> Areas:
        discs = self._model.discs[numbers]
        grown = Discs(discs.centers, discs.radii * GROWTH + 1e-14)
        return inverse_discs(self._decoder, path, grown, VERTICES)

    def _branching(self, path: Path, areas: Areas) -> tuple[Ints, Areas]:
        """Which areas have roots whose node at `path` is off the attractor, and those roots."""
        if len(path) == self._model.depth:  # so many steps take every point into A_N
            return np.zeros(0, dtype=np.int64), areas[:0]
        if path not in self._terminals:
            # A prepared geometry may not be shared between threads, so each search has a copy.
            self._terminals[path] = copy(_surely_terminal(self._model.attractor, path))
            shapely.prepare(self._terminals[path])
        terminals = self._terminals[path]
        rows = np.flatnonzero(~shapely.contains_properly(terminals, areas))
        rest = areas[rows]
        astride = shapely.intersects(terminals, rest)
        rest[astride] = shapely.difference(rest[astride], terminals)
        kept, rest = _not_empty(rest)
        return rows[kept], rest

    def _confirm(self, trees: _PartialTrees, shape: Shape) -> Iterator[FoundTree]:
        """The trees that some point really decodes to."""
        context = self._model.attractor, self._model.discs, shape, trees.leaves
        points = shapely.get_coordinates(shapely.point_on_surface(trees.areas)).T
        held = decodes_to(*context, points, np.zeros(len(trees.areas), dtype=bool))
        doubtful = np.flatnonzero(~held)
        if len(doubtful):  # the true intersection is a sliver or nothing: zoom in to see which
            windows = Boxes(*np.split(shapely.bounds(trees.areas[doubtful]).T, 2))
            rescued, witnesses = intersect(*context, doubtful, windows)
            held[rescued], points[:, rescued] = True, witnesses
        for row in np.flatnonzero(held).tolist():
            x, y = points[:, row].tolist()
            tree = held_tree(self._model, shape, trees.leaves[:, row], (x, y))
            yield FoundTree(tree, trees.starts[row], trees.areas[row])


@lru_cache(maxsize=512)
def _surely_terminal(attractor: Attractor, path: Path) -> Geometry:
    """Roots whose node at `path` is on the attractor, whatever the polygons' errors."""
    if path:
        below = _surely_terminal(attractor, path[1:])
        terminals = inverse_image(attractor.decoder, path[0], below)
    else:
        terminals = approximant(attractor.decoder, attractor.depth)
    return shapely.buffer(terminals, -EROSION, quad_segs=2)


def _not_empty(geometries: Areas) -> tuple[Ints, Areas]:
    areas = only_areas(geometries)
    rows = np.flatnonzero(~shapely.is_empty(areas))
    return rows, areas[rows]


def held_tree(model: Model, shape: Shape, discs: Ints, witness: tuple[float, float]) -> DecodedTree:
    """A tree that is known to be held, with its symbols.

    Args:
        model: The model that holds it.
        shape: The paths to its leaves.
        discs: The number of the disc at each leaf.
        witness: A point that decodes to it.
    """
    symbols = [model.symbols[label] for label in model.labels[discs].tolist()]
    return DecodedTree(model.attractor, shape, discs.tolist(), model.discs[discs], symbols, witness)
