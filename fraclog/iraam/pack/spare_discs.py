"""Blank discs, laid ahead of need so that adding one clause is only a matter of labelling some.

Packing pays off for many trees at once. So each shape has a stock of unlabelled trees that is
packed in batches of doubling size. A blank tree shares no disc, not even its head.
"""

from collections.abc import Iterator

import numpy as np

from fraclog.geometry.shapes import Shape
from fraclog.geometry.survey import survey
from fraclog.iraam.pack.cutting import CutTree
from fraclog.iraam.pack.free_space import FreeSpace
from fraclog.iraam.pack.layout import TreeBatch
from fraclog.iraam.pack.placement import pack
from fraclog.iraam.symbols import CONSTANT, LINK
from fraclog.iraam.witnesses.table import DIRECT, LINKED, NESTED, WitnessTable

FIRST_BATCH, LARGEST_BATCH = 64, 1 << 18

Blank = tuple[float, float, int, list[int]]
"""A witness, its reader, and its discs."""


class SpareDiscs:
    """A stock of unlabelled trees, which are packed into `space` and registered in `witnesses`."""

    def __init__(self, witnesses: WitnessTable, space: FreeSpace) -> None:
        self._witnesses, self._space = witnesses, space
        self._stock: dict[Shape, Iterator[Blank]] = {}
        self._batch: dict[Shape, int] = {}

    def label(self, trees: list[CutTree]) -> int:
        """Write a clause's parts and then its own tree on blanks. Returns that tree's number."""
        witnesses = self._witnesses
        kinds = {witnesses.symbols.kinds.array.item(c) for tree in trees for c in tree.leaves[1:]}
        nesting = DIRECT if kinds == {CONSTANT} else LINKED if kinds == {CONSTANT, LINK} else NESTED
        for shape, codes, _ in trees:
            x, y, reader, discs = self._take(shape)
            for disc, code in zip(discs, codes, strict=True):
                witnesses.labels.array[disc] = code
            number = witnesses.append(x, y, reader, nesting)
            if codes is not trees[-1].leaves:
                witnesses.parts.put(witnesses.symbols.link_to(codes[0]), number)
        return number

    def _take(self, shape: Shape) -> Blank:
        while (blank := next(self._stock.get(shape, iter(())), None)) is None:
            size = self._batch.get(shape, FIRST_BATCH)
            self._stock[shape] = self._lay(shape, size)
            self._batch[shape] = min(2 * size, LARGEST_BATCH)
        return blank

    def _lay(self, shape: Shape, count: int) -> Iterator[Blank]:
        numbers = np.arange(count)
        labels = np.tile(numbers, (len(shape), 1))  # all different, so that nothing is shared
        discs, _ = pack(self._space, {shape: TreeBatch(labels, numbers)})
        (held,) = survey(self._space.attractor, discs, numbers)
        layer = self._witnesses.add_layer(self._space.attractor, discs, None)
        reader = self._witnesses.add_reader(layer, shape)
        rows = zip(*held.witnesses, held.leaves.T + layer.offset, strict=True)
        return ((x, y, reader, leaves.tolist()) for x, y, leaves in rows)
