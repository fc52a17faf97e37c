"""Spare discs, laid ahead of need so that adding one clause is only a matter of labelling some.

Packing pays off for many trees at once. So each shape has a stock of unlabelled trees, which are
packed in batches of doubling size. A spare tree shares no disc, not even its head,
and goes back into stock when its clause is retracted.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.one_point import leaf_finder
from fraclog.geometry.shapes import Shape
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.pack.cutting import cut_of
from fraclog.iraam.pack.free_space import FreeSpace
from fraclog.iraam.pack.layout import LabelledTrees
from fraclog.iraam.pack.placement import pack
from fraclog.iraam.symbols import LINK, StructureSymbol, Symbol, argument_count
from fraclog.support.collector import collector_paused

FIRST_BATCH, LARGEST_BATCH = 64, 1 << 14


class SpareBatch:
    """The discs of some trees of one shape, tree by tree, and what they carry now."""

    def __init__(self, attractor: Attractor, shape: Shape, discs: Discs) -> None:
        self.attractor, self.shape, self.discs = attractor, shape, discs
        self.labels: list[Any] = [None] * len(discs)
        self.find_body = leaf_finder(attractor.decoder, shape[1:], discs)


class SpareTree(NamedTuple):
    """A tree whose discs can be labelled and wiped."""

    batch: SpareBatch
    start: int
    """The number in the batch of its head's disc. Those of its body follow, up to `stop`."""
    stop: int
    x: float
    y: float
    """Its witness."""

    def read(self) -> list[Symbol]:
        """The symbols of its body, decoded from its witness."""
        batch, _, _, x, y = self
        labels, symbols = batch.labels, []
        for disc in batch.find_body(x, y):  # on so few, `map` costs twice as much
            symbols.append(labels[disc])
        return symbols

    def labels(self) -> list[Symbol]:
        """What its discs carry, head first."""
        return self.batch.labels[self.start : self.stop]

    def decoded(self) -> DecodedTree:
        """The tree in full."""
        batch, start, stop, x, y = self
        numbers, circles = list(range(start, stop)), batch.discs[start:stop]
        return DecodedTree(batch.attractor, batch.shape, numbers, circles, self.labels(), (x, y))


class SpareDiscs:
    """A stock of unlabelled trees, which are packed into `space` as they are needed."""

    def __init__(self, space: FreeSpace) -> None:
        self._space = space
        self._unused = defaultdict[Shape, list[SpareTree]](list)
        self._batch_sizes: dict[Shape, int] = {}
        self.laid = 0
        """How many trees have been packed, in use or not."""

    @property
    def unused(self) -> int:
        """How many trees are in stock."""
        return sum(map(len, self._unused.values()))

    def label(self, spelling: list[Symbol], is_flat: bool) -> list[SpareTree]:
        """Write a clause on spare trees.

        Args:
            spelling: The clause's symbols.
            is_flat: Whether its body is all constants, which saves working out its skeleton.

        Returns:
            Its parts and then its own tree. A link's number is its part's place in this list.
        """
        body = spelling[1:]
        skeleton = (0,) * len(body) if is_flat else tuple(map(argument_count, body))
        while True:
            cut = cut_of(skeleton, self._space.bodies)
            symbols = spelling + cut.link_symbols if cut.links else spelling
            labelled: list[SpareTree] = []
            for template in cut.trees:
                unused = self._unused[template.shape]
                if not unused and not self._restock(template.shape):
                    self.wipe(labelled)
                    break  # the shape has been given up, so the clause is cut another way
                tree = unused.pop()
                labels = map(symbols.__getitem__, template.leaves) if cut.links else spelling
                tree.batch.labels[tree.start : tree.stop] = labels
                labelled.append(tree)
            else:
                return labelled

    def wipe(self, trees: Sequence[SpareTree]) -> None:
        """Take the labels off `trees`, and put them back in stock."""
        for tree in trees:
            batch, start, stop, _, _ = tree
            batch.labels[start:stop] = [None] * (stop - start)
            self._unused[batch.shape].append(tree)

    @collector_paused()
    def _restock(self, shape: Shape) -> bool:
        if not self._space.find_homes([shape]):
            return False
        count = self._batch_sizes.get(shape, FIRST_BATCH)
        self._batch_sizes[shape] = min(2 * count, LARGEST_BATCH)
        labels = np.arange(count * len(shape))  # all different, so that nothing is shared
        blanks = LabelledTrees([shape], np.zeros(count, dtype=np.int64), labels, np.arange(count))
        discs, leaf_of, witnesses = pack(self._space, blanks)

        batch = SpareBatch(self._space.attractor, shape, discs[leaf_of.argsort()])
        width = len(shape)
        starts = range(0, len(batch.discs), width)
        xs, ys = witnesses.tolist()
        trees = zip(starts, xs, ys, strict=True)
        self._unused[shape] += [SpareTree(batch, at, at + width, x, y) for at, x, y in trees][::-1]
        self.laid += count
        return True


def read_together(trees: Sequence[SpareTree]) -> list[list[Symbol]]:
    """What `read` gives for each of `trees`, with numpy running the decoder."""
    rows_of = defaultdict[SpareBatch, list[int]](list)
    for row, tree in enumerate(trees):
        rows_of[tree.batch].append(row)
    bodies: list[Any] = [None] * len(trees)
    for batch, rows in rows_of.items():
        x, y = np.array([[trees[row].x for row in rows], [trees[row].y for row in rows]])
        columns = []
        for path in batch.shape[1:]:
            discs = batch.discs.locate(*batch.attractor.decoder.forward(path, x, y))
            columns.append(map(batch.labels.__getitem__, discs.tolist()))
        for row, *body in zip(rows, *columns, strict=True):
            bodies[row] = body
    return bodies


def through_links(bodies: Sequence[list[Symbol]]) -> list[Symbol]:
    """A clause's body in prefix order, from the `bodies` of the trees that `label` gave it."""
    symbols = []
    pending = bodies[-1][::-1]
    while pending:
        symbol = pending.pop()
        if type(symbol) is StructureSymbol and symbol.kind == LINK:
            pending += reversed(bodies[symbol.name])
        else:
            symbols.append(symbol)
    return symbols
