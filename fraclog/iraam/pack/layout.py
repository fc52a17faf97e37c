"""Laying clauses out as trees of labels, ready to be given discs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fraclog.geometry.shapes import Shape
from fraclog.iraam.pack.cutting import Skeleton, cut_of
from fraclog.iraam.pack.spelling import LinkLabels, Spellings, set_apart_large_subterms
from fraclog.support.arrays import Ints, groups


class TreeBatch(NamedTuple):
    """Trees of one shape."""

    labels: Ints
    """Their leaves' labels, of shape (leaves, trees)."""
    clauses: Ints
    """The number of the clause that each is, or is a part of."""


def lay_out(
    spellings: Spellings, bodies: frozenset[Shape], links: LinkLabels
) -> dict[Shape, TreeBatch]:
    """The trees (head body) that hold some clauses, by their shapes.

    Args:
        spellings: The clauses.
        bodies: The shapes that a body may have.
        links: Where to get labels for the links that are needed.
    """
    found = defaultdict[Shape, list[TreeBatch]](list)
    for skeleton, labels, clauses in _by_skeleton(set_apart_large_subterms(spellings, links)):
        cut = cut_of(skeleton, bodies)
        if cut.links:
            # Below the spelling go two rows for each link: its labels, and its parts' heads.
            link_labels = links.new(np.repeat(cut.links, len(clauses))).reshape(-1, len(clauses))
            pairs = np.stack([link_labels, link_labels + 1], axis=1)
            labels = np.vstack([labels, pairs.reshape(-1, len(clauses))])
        leaves_by_shape = defaultdict[Shape, list[list[int]]](list)
        for tree in cut.trees:
            leaves_by_shape[tree.shape].append(tree.leaves)
        for shape, leaves in leaves_by_shape.items():
            tree_labels = labels[np.transpose(leaves)].reshape(len(shape), -1)
            found[shape].append(TreeBatch(tree_labels, np.tile(clauses, len(leaves))))
    return {shape: _joined(batches) for shape, batches in found.items()}


def _joined(batches: list[TreeBatch]) -> TreeBatch:
    labels = np.hstack([batch.labels for batch in batches])
    return TreeBatch(labels, np.concatenate([batch.clauses for batch in batches]))


def _by_skeleton(spellings: Spellings) -> Iterator[tuple[Skeleton, Ints, Ints]]:
    """Each skeleton, the labels of those that have it, a column each, and their clauses."""
    lengths = np.diff(spellings.starts, append=len(spellings.labels))
    for length, rows in groups(lengths):
        places = spellings.starts[rows] + np.arange(length)[:, None]
        labels, sizes = spellings.labels[places], spellings.sizes[places[1:]]
        clauses = spellings.clauses[rows]
        if not sizes.any():  # flat facts, of which there may be millions
            yield (0,) * (length - 1), labels, clauses
            continue
        columns_of = defaultdict[Skeleton, list[int]](list)
        for column, skeleton in enumerate(map(tuple, sizes.T.tolist())):
            columns_of[skeleton].append(column)
        for skeleton, columns in columns_of.items():
            yield skeleton, labels[:, columns], clauses[columns]
