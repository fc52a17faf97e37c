"""Putting clauses into the free room of a model, in bulk or one at a time."""

from functools import cached_property

from fraclog.iraam.model import MANY_DISCS, Model
from fraclog.iraam.pack.capacity import check_symbols_fit
from fraclog.iraam.pack.free_space import FreeSpace
from fraclog.iraam.pack.layout import lay_out
from fraclog.iraam.pack.placement import pack
from fraclog.iraam.pack.spare_discs import SpareDiscs
from fraclog.iraam.pack.spelling import LinkLabels, spell_out
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.witnesses.registration import Registered, register_discs
from fraclog.prolog.store import Clauses
from fraclog.support.collector import note_large
from fraclog.support.errors import ModelError


class Packer:
    """Packs new clauses clear of each other and of the discs of the model `base`.

    Where there is no room for them, it raises NoRoomError.
    """

    def __init__(self, base: Model) -> None:
        self.base = base

    def pack(self, clauses: Clauses, symbols: SymbolTable) -> Registered:
        """Give all of `clauses` discs at once, and enter their symbols in `symbols`."""
        spellings = spell_out(clauses, symbols)
        check_symbols_fit(len(spellings.labels))
        count = len(spellings.starts)
        while True:
            links = LinkLabels(symbols)
            trees = lay_out(spellings, self._space.bodies, links)
            # A shape that gets no home is given up, and the clauses are cut another way.
            if self._space.find_homes(trees):
                break
        del spellings  # a large load's peak of memory is still to come
        discs, labels = pack(self._space, trees)
        codes, link_numbers = links.codes_and_numbers(labels)
        del trees, labels
        if len(discs) > MANY_DISCS:
            note_large(discs)
        # The new discs are read back as any model's are; `pack` passes on nothing that it knew.
        registered = register_discs(symbols, self.base.attractor, discs, codes, link_numbers)
        if len(registered.trees) != count:
            raise ModelError("float64 cannot keep these clauses exact on this decoder")
        return registered

    @cached_property
    def spares(self) -> SpareDiscs:
        """The stock of trees for clauses that come one at a time."""
        return SpareDiscs(self._space)

    @property
    def unused_spares(self) -> int:
        """How many trees are in that stock. Asking does not make one."""
        return self.spares.unused if "spares" in vars(self) else 0

    @cached_property
    def _space(self) -> FreeSpace:
        return FreeSpace(self.base.attractor, self.base.discs, self.base.heads)
