"""Laying clauses out as trees of labels, ready to be given discs."""

from collections import defaultdict
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from fraclog.geometry.shapes import Shape
from fraclog.iraam.pack.cutting import ClauseCut, Skeleton, cut_of
from fraclog.iraam.pack.spelling import LinkLabels, Spellings, set_apart_large_subterms
from fraclog.support.arrays import Ints, distinct, offsets, sort_with_order, spans


class LabelledTrees(NamedTuple):
    """Trees (head body) of any shapes, in the order of their clauses."""

    shapes: list[Shape]
    shape_of: Ints
    """For each tree, an index into `shapes`."""
    labels: Ints
    """The labels of all their leaves, tree by tree."""
    clauses: Ints
    """The number of the clause that each tree is, or is a part of."""


def lay_out(spellings: Spellings, bodies: frozenset[Shape], links: LinkLabels) -> LabelledTrees:
    """The trees that hold some clauses.

    Args:
        spellings: The clauses.
        bodies: The shapes that a body may have.
        links: Where to get labels for the links that are needed.
    """
    spellings = set_apart_large_subterms(spellings, links)
    skeletons, skeleton_of = _skeletons(spellings)
    cuts = [cut_of(skeleton, bodies) for skeleton in skeletons]
    # A template is one tree of one cut. Each spelling has a tree for each of its cut's templates.
    templates = [tree for cut in cuts for tree in cut.trees]
    shapes = list(dict.fromkeys(template.shape for template in templates))
    template_shapes = np.array([shapes.index(template.shape) for template in templates], np.int32)
    clauses = spellings.clauses
    if len(templates) == len(cuts) and (clauses[:-1] <= clauses[1:]).all():
        # Nothing is cut and nothing moves, as in a table of facts, which may have millions.
        return LabelledTrees(shapes, template_shapes[skeleton_of], spellings.labels, clauses)

    first_links = _first_links(cuts, skeleton_of, links)
    _, order = sort_with_order(clauses)
    owner, template_of = _items([len(cut.trees) for cut in cuts], skeleton_of[order])
    spelling_of = order[owner]
    tree_of, leaves = _items([len(template.leaves) for template in templates], template_of)
    places = np.fromiter(chain.from_iterable(template.leaves for template in templates), np.int64)
    labels = _labels_at(spellings, first_links, spelling_of[tree_of], places[leaves])
    return LabelledTrees(shapes, template_shapes[template_of], labels, clauses[spelling_of])


def _skeletons(spellings: Spellings) -> tuple[list[Skeleton], Ints]:
    """The different skeletons, and for each spelling an index into them."""
    _, sizes, starts, _ = spellings
    ends = np.concatenate([starts[1:], [len(sizes)]])
    # A flat body is known by its length. The others are numbered on from the longest of those.
    keys = ends - starts
    (nested,) = (np.add.reduceat(sizes, starts) > sizes[starts]).nonzero()
    if len(nested):
        data, item = sizes.tobytes(), sizes.itemsize
        stretches = map(
            slice, ((starts[nested] + 1) * item).tolist(), (ends[nested] * item).tolist()
        )
        numbers = defaultdict[bytes, int](count(int(keys.max()) + 1).__next__)
        keys[nested] = [numbers[data[stretch]] for stretch in stretches]
    first, skeleton_of = distinct(keys)
    bodies = zip((starts[first] + 1).tolist(), ends[first].tolist(), strict=True)
    return [tuple(sizes[start:end].tolist()) for start, end in bodies], skeleton_of


def _first_links(cuts: list[ClauseCut], cut_numbers: Ints, links: LinkLabels) -> Ints:
    """Label the links of some spellings, which have these cuts, and give each one's first label."""
    counts = [len(cut.links) for cut in cuts]
    _, link = _items(counts, cut_numbers)
    items = np.fromiter(chain.from_iterable(cut.links for cut in cuts), np.int64)
    first_label = links.next_label
    links.new(items[link])
    return first_label + 2 * offsets(np.array(counts)[cut_numbers])


def _labels_at(spellings: Spellings, first_links: Ints, owners: Ints, places: Ints) -> Ints:
    """The label at each of `places`, in the spelling that `owners` gives for it.

    The places past a spelling's end are those of its links and their parts' heads, in turn.
    """
    ends = np.concatenate([spellings.starts[1:], [len(spellings.labels)]])
    positions = spellings.starts[owners] + places
    beyond = positions - ends[owners]
    spelt = spellings.labels.take(positions, mode="clip")
    return np.where(beyond < 0, spelt, first_links[owners] + beyond)


def _items(lengths: list[int], chosen: Ints) -> tuple[Ints, Ints]:
    """`spans` over the `chosen` of some lists, which have these `lengths` and lie end to end."""
    counts = np.array(lengths)
    return spans(offsets(counts)[chosen], counts[chosen])
