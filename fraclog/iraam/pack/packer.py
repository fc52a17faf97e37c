"""Putting clauses into the free room of a model, in bulk or one at a time."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from fraclog.geometry.shapes import Shape
from fraclog.iraam.model import Model
from fraclog.iraam.pack.free_space import FreeSpace
from fraclog.iraam.pack.layout import ClauseLayout
from fraclog.iraam.pack.placement import pack
from fraclog.iraam.pack.spare_discs import SpareDiscs
from fraclog.iraam.symbols import PART, Symbol
from fraclog.iraam.witnesses.registration import NO_CLAUSES, Registered, register_discs
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.store import Clauses
from fraclog.support.errors import ModelError


class Packer:
    """Packs new clauses clear of the discs of `base`, and registers them in `witnesses`."""

    def __init__(self, witnesses: WitnessTable, base: Model) -> None:
        self._witnesses, self.base = witnesses, base

    def pack(self, clauses: Clauses) -> Registered:
        """Give all of `clauses` discs at once."""
        if not clauses.items:
            return NO_CLAUSES
        trees = self._layout.program(clauses)
        while not self._find_homes(trees):
            trees = self._layout.program(clauses)
        heads = [group.labels[0] for group in trees.values()]
        expected = np.count_nonzero(self._witnesses.symbols.kinds.array[np.hstack(heads)] != PART)
        discs, labels = pack(self._space, trees)
        del trees, heads
        # The new discs are read back as any model's are; `pack` passes on nothing that it knew.
        registered = register_discs(self._witnesses, self.base.attractor, discs, labels)
        if len(registered.trees) != expected:
            raise ModelError("float64 cannot keep these clauses exact on this decoder")
        return registered

    def add(self, spelling: Sequence[Symbol]) -> int:
        """Give discs to the clause whose symbols are `spelling`, and return its tree's number."""
        while True:
            trees = self._layout.clause(spelling)
            if self._find_homes([tree.shape for tree in trees]):
                return self._spares.label(trees)

    def _find_homes(self, shapes: Iterable[Shape]) -> bool:
        """False if a shape had to be given up, so that the clauses must be cut another way."""
        if self._space.find_homes(shapes):
            return True
        del self._layout
        return False

    @cached_property
    def _space(self) -> FreeSpace:
        return FreeSpace(self.base.attractor, self.base.discs, self.base.heads)

    @cached_property
    def _layout(self) -> ClauseLayout:
        return ClauseLayout(self._witnesses.symbols, self._space.bodies)

    @cached_property
    def _spares(self) -> SpareDiscs:
        return SpareDiscs(self._witnesses, self._space)
