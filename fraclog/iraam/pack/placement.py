"""`pack`: discs that hold any set of trees, exact by construction.

This is fraclog's construction, not the paper's; in effect it lays a table out on the attractor.
A plot of roots is split into a cell for each head symbol, each of those into a cell for each
value of the best-shared leaf, and each of those into a cell for each tree. A cell becomes a disc
whose inverse image stays inside it and covers the cells of the next level. Sibling cells are
disjoint and a tree's discs all meet at its cell's centre, so nothing else can be held.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fraclog.geometry.decoder import Decoder, Path
from fraclog.geometry.enclosures import TaylorEnclosures
from fraclog.geometry.index.boxes import Boxes
from fraclog.geometry.index.discs import SMALLEST_RADIUS, Discs
from fraclog.geometry.shapes import Shape
from fraclog.iraam.pack.free_space import FreeSpace, NoRoomError
from fraclog.iraam.pack.layout import TreeBatch
from fraclog.support.arrays import (
    Floats,
    Ints,
    chunks,
    distinct,
    offsets,
    row_keys,
    sort_with_order,
)

FILL = 0.85
"""The share of its cell that an inverse image may span. The gap lets boxes tell them apart."""


class _LabelledDiscs(NamedTuple):
    discs: Discs
    labels: Ints
    ranks: Ints
    """0 for a shared disc, else one more than the number of the clause that owns it."""


class _Grouping(NamedTuple):
    first: Ints
    """The first tree of each group."""
    group: Ints
    """The group of each tree."""


def pack(space: FreeSpace, trees: Mapping[Shape, TreeBatch]) -> tuple[Discs, Ints]:
    """Discs that hold exactly `trees`, in new plots of `space`, and their labels.

    They are numbered so that clauses keep their order: shared discs first, then clause by clause.
    """
    decoder = space.attractor.decoder
    parts = [
        part
        for shape in trees
        for part in _pack_shape(decoder, space.plot(shape), shape, trees[shape])
    ]
    _, order = sort_with_order(np.concatenate([part.ranks for part in parts]))
    centers = np.hstack([part.discs.centers for part in parts])
    discs = Discs(centers, np.concatenate([part.discs.radii for part in parts]))[order]
    if not discs.radii.min() >= SMALLEST_RADIUS:
        raise NoRoomError("these clauses need smaller discs than float64 can keep exact")
    return discs, np.concatenate([part.labels for part in parts])[order]


def _pack_shape(
    decoder: Decoder, cells: Boxes, shape: Shape, trees: TreeBatch
) -> Iterator[_LabelledDiscs]:
    """The discs of trees of one shape, leaf by leaf. `cells` is at first their whole plot."""
    labels, count = trees.labels, len(trees.clauses)
    cell: Ints = np.zeros(count, dtype=np.int64)  # the cell that each tree is in so far
    shared = _shared_leaves(labels)
    for leaf, (first, child) in shared.items():
        cells = _subdivide(cells, cell[first], np.bincount(child))
        discs, covered = _discs(decoder, shape[leaf], cells)
        yield _LabelledDiscs(discs, labels[leaf, first], np.zeros(len(first), dtype=np.int64))
        cells, cell = Boxes.around(cells.centers, cells.reach * covered), child
    cells = _subdivide(cells, cell, np.ones(count, dtype=np.int64))
    for leaf, path in enumerate(shape):
        if leaf not in shared:
            discs, _ = _discs(decoder, path, cells)
            yield _LabelledDiscs(discs, labels[leaf], trees.clauses + 1)


def _shared_leaves(labels: Ints) -> dict[int, _Grouping]:
    """The leaves whose discs trees will share, each with the grouping of the trees that it makes.

    They are the head, and the leaf that has the fewest different labels under each head. One leaf
    always stays unshared, to give each tree its place in the order.
    """
    width, count = labels.shape
    by_head = _Grouping(*distinct(labels[0]))
    shared = {0: by_head}
    if width == 2 or len(by_head.first) == count:
        return shared
    best_leaf, best = 0, None
    for leaf in range(1, width):
        grouping = _Grouping(*distinct(row_keys([by_head.group, labels[leaf]])))
        if len(grouping.first) < (count if best is None else len(best.first)):
            best_leaf, best = leaf, grouping
    if best is not None:
        shared[best_leaf] = best
    return shared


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
    corner = np.array([_even_bits(place), _even_bits(place >> 1)])
    low = parents.low.take(parent, axis=1) + unit * corner
    return Boxes(low, low + unit * (1 << level))


def _log4(counts: Ints) -> Ints:
    """The smallest k with 4^k >= count."""
    return (np.frexp(counts - 1)[1].astype(np.int64) + 1) >> 1


def _even_bits(bits: Ints) -> Ints:
    """Every other bit, closed up: one coordinate of a place on the Morton curve."""
    result = np.zeros_like(bits)
    for bit in range((int(bits.max()).bit_length() + 1) // 2):
        result |= (bits >> bit) & (1 << bit)
    return result


def _discs(decoder: Decoder, path: Path, cells: Boxes) -> tuple[Discs, Floats]:
    """Each cell's disc along `path`, and the share of the cell that its inverse image covers."""
    centers, radii, covered = [], [], []
    for part in chunks(len(cells), 4096):
        image = TaylorEnclosures.of_boxes(cells[part]).forward(decoder, path)
        # A disc of radius r pulls back to within r * stretch + nonlinearity of the cell's
        # middle, along each axis, where the cell's edge is at 1.
        stretch = np.sqrt((image.inverse_jacobian() ** 2).sum(axis=1))
        radius = FILL * ((1 - image.nonlinearity()) / stretch).min(axis=0)
        # The cell's image reaches furthest at a corner. 0.95 keeps the next level off the rim.
        corner = np.maximum(_length(image.du + image.dv), _length(image.du - image.dv))
        centers.append(image.center)
        radii.append(radius)
        covered.append(0.95 * radius / (corner + _length(image.error)))
    return Discs(np.hstack(centers), np.concatenate(radii)), np.concatenate(covered)


def _length(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(vectors[0] ** 2 + vectors[1] ** 2)
    return lengths
