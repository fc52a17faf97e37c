"""Putting clauses into the free room of a model, in bulk or one at a time."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from fraclog.geometry.shapes import Shape
from fraclog.iraam.model import Model
from fraclog.iraam.pack.free_space import FreeSpace
from fraclog.iraam.pack.layout import Layout
from fraclog.iraam.pack.placement import pack
from fraclog.iraam.pack.spare_discs import SpareDiscs
from fraclog.iraam.symbols import PART, Symbol
from fraclog.iraam.witnesses.registration import NOTHING, Planted, plant
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.store import Clauses
from fraclog.support.errors import ModelError


class Packer:
    """Plants new trees in `forest`, clear of the discs of `base`."""

    def __init__(self, forest: WitnessTable, base: Model) -> None:
        self._forest, self.base = forest, base

    def pack(self, clauses: Clauses) -> Planted:
        if not clauses.items:
            return NOTHING
        while not self._settle(trees := self._layout.program(clauses)):
            pass
        heads = [group.labels[0] for group in trees.values()]
        expected = np.count_nonzero(self._forest.symbols.kinds.array[np.hstack(heads)] != PART)
        discs, labels = pack(self._room, trees)
        del trees, heads
        # The new discs are read back as any model's are; `pack` passes on nothing that it knew.
        planted = plant(self._forest, self.base.attractor, discs, labels)
        if len(planted.trees) != expected:
            raise ModelError("float64 cannot keep these clauses exact on this decoder")
        return planted

    def add(self, spelling: Sequence[Symbol]) -> int:
        while True:
            trees = self._layout.clause(spelling)
            if self._settle([tree.shape for tree in trees]):
                return self._blanks.label(trees)

    def _settle(self, shapes: Iterable[Shape]) -> bool:
        """False if a shape had to be given up, so that the clauses must be cut another way."""
        if self._room.settle(shapes):
            return True
        del self._layout
        return False

    @cached_property
    def _room(self) -> FreeSpace:
        return FreeSpace(self.base.attractor, self.base.discs, self.base.heads)

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._forest.symbols, self._room.bodies)

    @cached_property
    def _blanks(self) -> SpareDiscs:
        return SpareDiscs(self._forest, self._room)
