"""`pack`: discs that hold any set of trees, exact by construction.

This is fraclog's construction, not the paper's; in effect it lays a table out on the attractor.
A plot of roots is split into a cell for each head symbol, each of those into a cell for each
value of the best-shared leaf, and each of those into a cell for each tree. A cell becomes a disc
whose inverse image stays inside it and covers the cells of the next level. Sibling cells are
disjoint and a tree's discs all meet at its cell's centre, so nothing else can be held, and
that centre is the tree's witness.

Each level is laid for all the trees at once, whatever their shapes.
"""

from typing import NamedTuple

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.decoder import Decoder
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import SMALLEST_RADIUS, Discs
from fraclog.geometry.inner_discs import inner_discs
from fraclog.geometry.paths import LeafPaths
from fraclog.geometry.presets import PRESETS
from fraclog.geometry.survey import OVERLAPS, survey
from fraclog.geometry.witness import CLEARANCE
from fraclog.iraam.pack.free_space import FreeSpace, NoRoomError
from fraclog.iraam.pack.layout import LabelledTrees
from fraclog.support.arrays import (
    Floats,
    Ints,
    chunks,
    distinct,
    offsets,
    row_keys,
    run_starts,
    sort_with_order,
)
from fraclog.support.errors import ModelError

FILL = 0.85
"""The share of its cell that an inverse image may span. The gap lets boxes tell them apart."""

_WORTH_SHARING = 0.95
"""A later leaf is shared only if it needs less than this share of the discs. The trees of a shared
disc lie together and are read sooner, and goals bind the first argument most often."""

_WORTH_A_LEVEL = 0.1
"""Sharing saves at most one disc a tree. Wide or nested clauses, which could not save this share of
their discs, go without that level."""

_MOST_PICTURED = 500
"""A program of so few leaves shares in any case, as its pictures then show what facts share."""

_ENCLOSED_AT_ONCE = 8192
"""So many cells that the temporaries of a step down a path just stay in the cache."""

_EVEN_BITS = np.array([int(f"{byte:08b}"[1::2], 2) for byte in range(256)])
"""Bits 0, 2, 4 and 6 of each byte, closed up."""

_OWN = -1
"""In place of a shared disc's number, for a leaf that is to have a disc to itself."""

_TOO_SMALL = "these clauses need smaller discs than float64 can keep exact"


class Placement(NamedTuple):
    """Discs that hold some trees: the shared ones first, and then the others tree by tree."""

    discs: Discs
    labels: Ints
    witnesses: Floats
    """A root of each tree, of shape (2, trees)."""


def pack(space: FreeSpace, trees: LabelledTrees) -> Placement:
    """Discs that hold exactly `trees`, in new plots of `space`.

    A tree's highest-numbered disc is its own, so the trees keep their order.
    """
    OVERLAPS.check(np.bincount(trees.shape_of).max())  # or the model could not be opened again
    packing = _Packing(space, trees)
    everything = np.arange(len(trees.shape_of))
    heads = packing.share(everything, np.zeros_like(everything))
    packing.share(*packing.best_shared_leaves())
    placed = packing.finish()
    if space.attractor not in PRESETS.values():
        _check_by_survey(space.attractor, placed.discs, heads, len(everything))
    return placed


def _check_by_survey(attractor: Attractor, discs: Discs, heads: int, trees: int) -> None:
    """Raise unless the model could be opened again, given its number of heads and of trees.

    The presets' maps are nearly rotations. Others may stretch an inverse image into a sliver, which
    is exact but too thin for a survey to tell from its neighbours.
    """
    held = survey(attractor, discs, np.arange(heads))
    if sum(found.leaves.shape[1] for found in held) != trees:
        raise ModelError("float64 cannot keep these clauses exact on this decoder")


class _Packing:
    """Some trees on their way down from their plots to cells of their own."""

    def __init__(self, space: FreeSpace, trees: LabelledTrees) -> None:
        self._decoder = space.attractor.decoder
        self._shape_of, self._labels = trees.shape_of, trees.labels
        self._paths = LeafPaths(trees.shapes)
        self._starts = offsets(self._paths.widths[trees.shape_of])
        self._cells = space.plots(trees.shapes)
        self._cell_of = trees.shape_of.astype(np.int64)
        """The cell that each tree is in so far."""
        self._shared: list[Discs] = []
        self._shared_labels: list[Ints] = []
        self._disc_of = np.full(len(trees.labels), _OWN, dtype=np.int32)
        """For each leaf that shares a disc, the number of that disc."""

    def share(self, trees: Ints, places: Ints) -> int:
        """Split the cells of `trees` by the labels of their leaves at `places`, a disc to each.

        Returns:
            The number of discs.
        """
        if not len(trees):
            return 0
        leaves = self._starts[trees] + places
        parents, labels = self._cell_of[trees], self._labels[leaves]
        first, child_of = distinct(row_keys([parents, labels]))
        cells = _subdivide(self._cells, parents[first], np.bincount(child_of))
        paths = self._paths.at(self._shape_of[trees[first]], places[first])
        discs, covered = _discs(self._decoder, paths, cells)
        self._disc_of[leaves] = sum(map(len, self._shared)) + child_of
        self._shared.append(discs)
        self._shared_labels.append(labels[first])
        self._cell_of[trees] = len(self._cells) + child_of
        covered_cells = Boxes.around(cells.centers, cells.reach * covered)
        self._cells = Boxes.joined([self._cells, covered_cells])
        return len(discs)

    def best_shared_leaves(self) -> tuple[Ints, Ints]:
        """The trees that should share a leaf of their bodies, and that leaf's place in each.

        For each shape, it is the leaf that has the fewest different labels in each cell. One leaf
        always stays unshared, to give each tree its place in the order.
        """
        widths = self._paths.widths
        has_company = np.bincount(self._cell_of)[self._cell_of] > 1
        (trees,) = (has_company & (widths > 2)[self._shape_of]).nonzero()
        leaves = len(self._labels)
        if not len(trees) or (leaves > _MOST_PICTURED and len(trees) < _WORTH_A_LEVEL * leaves):
            return trees[:0], trees[:0]
        shape_of, cell_of, starts = self._shape_of[trees], self._cell_of[trees], self._starts[trees]
        shape_of_cell = np.zeros(len(self._cells), dtype=np.int64)
        shape_of_cell[cell_of] = shape_of
        tree_widths = widths[shape_of]
        fewest = np.bincount(shape_of, minlength=len(widths))
        best_place = np.zeros(len(widths), dtype=np.int64)
        for place in range(1, tree_widths.max()):
            has_place = tree_widths > place
            labels = self._labels[starts[has_place] + place]
            keys = cell_of[has_place] << 32 | labels  # a disc for each different key
            keys.sort()
            cells = keys[run_starts(keys)] >> 32
            discs = np.bincount(shape_of_cell[cells], minlength=len(widths))
            is_better = (discs > 0) & (discs < _WORTH_SHARING * fewest)
            fewest[is_better], best_place[is_better] = discs[is_better], place
        places = best_place[shape_of]
        return trees[places > 0], places[places > 0]

    def finish(self) -> Placement:
        """Give each tree a cell of its own, and a disc for each leaf that has none."""
        cells = _subdivide(self._cells, self._cell_of, np.ones_like(self._cell_of))
        witnesses = cells.centers
        # These discs have no further cells to cover, so a cheaper bound will do.
        inscribed = Discs(witnesses, FILL * cells.reach.min(axis=0))
        shared = Discs.joined(self._shared)
        parts = [shared]
        for part in chunks(len(cells), _ENCLOSED_AT_ONCE):
            starts = self._starts[part]
            x, y = witnesses[:, part]
            _check_inside(shared, self._disc_of[starts], *self._decoder.forward("L", x, y))
            trees, paths = self._paths.of_trees(self._shape_of[part], first=1)
            images = inner_discs(self._decoder, paths, inscribed[part.start + trees])
            # A leaf comes after those of the bodies so far, and after each of their heads.
            leaves = starts[0] + np.arange(len(trees)) + trees + 1
            disc_of = self._disc_of[leaves]
            (sharing,) = (disc_of != _OWN).nonzero()
            if len(sharing):
                _check_inside(shared, disc_of[sharing], *images.centers.take(sharing, axis=1))
                images = images[disc_of == _OWN]
            parts.append(images)
        discs = Discs.joined(parts)
        if not discs.radii.min() >= SMALLEST_RADIUS:
            raise NoRoomError(_TOO_SMALL)
        labels = [*self._shared_labels, self._labels[self._disc_of == _OWN]]
        return Placement(discs, np.concatenate(labels), witnesses)


def _check_inside(shared: Discs, discs: Ints, x: Floats, y: Floats) -> None:
    """Raise if rounding has taken a witness's leaf (`x`, `y`) out of its partner in `discs`.

    Only a shared disc needs this, since a leaf's own is centred on it.
    """
    if not shared.contain(discs, x, y, slack=CLEARANCE).all():
        raise NoRoomError(_TOO_SMALL)


def _subdivide(parents: Boxes, parent: Ints, weights: Ints) -> Boxes:
    """A square inside its parent for each child, of an area that follows its weight.

    Areas are powers of four, laid along the Morton curve from the largest down, which aligns each
    with its own size. Equal areas would run skewed data out of precision.
    """
    level = _log4(weights)
    # By parent, and within a parent from the largest down. No level reaches 32.
    _, order = sort_with_order(parent * 32 + (31 - level))
    areas = 1 << 2 * level
    totals = np.bincount(parent, areas, len(parents)).astype(np.int64)
    place = np.empty(len(parent), dtype=np.int64)
    place[order] = offsets(areas[order])
    place -= offsets(totals)[parent]
    unit = ((parents.high - parents.low) / (1 << _log4(totals))).take(parent, axis=1)
    corner = _even_bits(np.array([place, place >> 1]))
    low = parents.low.take(parent, axis=1) + unit * corner
    return Boxes(low, low + unit * (1 << level))


def _log4(counts: Ints) -> Ints:
    """The smallest k with 4^k >= count."""
    return (np.frexp(counts - 1)[1].astype(np.int64) + 1) >> 1


def _even_bits(bits: Ints) -> Ints:
    """Every other bit, closed up: one coordinate of a place on the Morton curve."""
    result = _EVEN_BITS.take(bits & 0xFF)
    for byte in range(1, (int(bits.max()).bit_length() + 7) // 8):
        values = (bits >> (8 * byte)) & 0xFF
        result |= _EVEN_BITS.take(values) << (4 * byte)
    return result


def _discs(decoder: Decoder, paths: Ints, cells: Boxes) -> tuple[Discs, Floats]:
    """Each cell's disc along its path, and the share of the cell that its inverse image covers."""
    discs, covered = [], []
    for part in chunks(len(cells), _ENCLOSED_AT_ONCE):
        image = TaylorEnclosures.of_boxes(cells[part]).forward_each(decoder, paths[part])
        # A disc of radius r pulls back to within r * stretch + nonlinearity of the cell's
        # middle, along each axis, where the cell's edge is at 1.
        stretch = np.sqrt((image.inverse_jacobian() ** 2).sum(axis=1))
        with np.errstate(invalid="ignore"):  # a cell that has shrunk to nothing is refused later
            radius = FILL * ((1 - image.nonlinearity()) / stretch).min(axis=0)
        # The cell's image reaches furthest at a corner. 0.95 keeps the next level off the rim.
        corner = np.maximum(_length(image.du + image.dv), _length(image.du - image.dv))
        discs.append(Discs(image.center, radius))
        covered.append(0.95 * radius / (corner + _length(image.error)))
    return Discs.joined(discs), np.concatenate(covered)


def _length(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(vectors[0] ** 2 + vectors[1] ** 2)
    return lengths
