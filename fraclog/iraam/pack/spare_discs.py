"""Blank discs, laid ahead of need so that adding one clause is only a matter of labelling some.

Packing pays off for many trees at once. So each shape has a stock of unlabelled trees that is
packed in batches of doubling size. A blank tree shares no disc, not even its head.
"""

from collections.abc import Iterator

import numpy as np

from fraclog.geometry.shapes import Shape
from fraclog.geometry.survey import survey
from fraclog.iraam.pack.cutting import Tree
from fraclog.iraam.pack.free_space import FreeSpace
from fraclog.iraam.pack.layout import Trees
from fraclog.iraam.pack.placement import pack
from fraclog.iraam.symbols import CONSTANT, LINK
from fraclog.iraam.witnesses.table import DIRECT, LINKED, NESTED, WitnessTable

FIRST_BATCH, LARGEST_BATCH = 64, 1 << 18

Blank = tuple[float, float, int, list[int]]
"""A witness, its form, and its discs."""


class SpareDiscs:
    def __init__(self, forest: WitnessTable, room: FreeSpace) -> None:
        self._forest, self._room = forest, room
        self._stock: dict[Shape, Iterator[Blank]] = {}
        self._batch: dict[Shape, int] = {}

    def label(self, trees: list[Tree]) -> int:
        """Write a clause's parts and then its own tree on blanks. Returns that tree's number."""
        forest = self._forest
        kinds = {forest.symbols.kinds.array.item(c) for tree in trees for c in tree.leaves[1:]}
        standing = (
            DIRECT if kinds == {CONSTANT} else LINKED if kinds == {CONSTANT, LINK} else NESTED
        )
        for shape, codes, _ in trees:
            x, y, form, discs = self._take(shape)
            for disc, code in zip(discs, codes, strict=True):
                forest.labels.array[disc] = code
            number = forest.plant_one(x, y, form, standing)
            if codes is not trees[-1].leaves:
                forest.parts.put(forest.symbols.link_to(codes[0]), number)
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
        discs, _ = pack(self._room, {shape: Trees(labels, numbers)})
        (grove,) = survey(self._room.attractor, discs, numbers)
        layer = self._forest.add_layer(self._room.attractor, discs, None)
        form = self._forest.add_form(layer, shape)
        rows = zip(*grove.witnesses, grove.leaves.T + layer.offset, strict=True)
        return ((x, y, form, leaves.tolist()) for x, y, leaves in rows)
