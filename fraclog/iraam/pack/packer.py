"""Putting clauses into the free room of a model, in bulk or one at a time."""

from functools import cached_property

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.iraam.model import MANY_DISCS, Model
from fraclog.iraam.pack.capacity import check_symbols_fit
from fraclog.iraam.pack.free_space import FreeSpace
from fraclog.iraam.pack.layout import LabelledTrees, lay_out
from fraclog.iraam.pack.placement import Placement, pack
from fraclog.iraam.pack.spare_discs import SpareDiscs
from fraclog.iraam.pack.spelling import LinkLabels, Spellings, spell_out
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import CONSTANT, FACT, LINK, PART
from fraclog.iraam.witnesses.links import CLAUSE_SYMBOLS
from fraclog.iraam.witnesses.registration import Registered
from fraclog.iraam.witnesses.table import DIRECT, LINKED, NESTED, WitnessTable
from fraclog.prolog.store import Clauses
from fraclog.support.arrays import Ints, offsets, run_starts
from fraclog.support.collector import note_large


class Packer:
    """Packs new clauses clear of each other and of the discs of the model `base`.

    Where there is no room for them, it raises NoRoomError.
    """

    def __init__(self, base: Model) -> None:
        self.base = base

    def pack(self, clauses: Clauses | Spellings, symbols: SymbolTable) -> Registered:
        """Give all of `clauses` discs at once, and enter their symbols in `symbols`."""
        spellings = clauses if isinstance(clauses, Spellings) else spell_out(clauses, symbols)
        check_symbols_fit(len(spellings.labels))
        while True:
            links = LinkLabels(symbols)
            trees = lay_out(spellings, self._space.bodies, links)
            # A shape that gets no home is given up, and the clauses are cut another way.
            if self._space.find_homes(trees.shapes):
                break
        del spellings  # a large load's peak of memory is still to come
        return _registered(self.base.attractor, symbols, trees, pack(self._space, trees), links)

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


def _registered(
    attractor: Attractor,
    symbols: SymbolTable,
    trees: LabelledTrees,
    placed: Placement,
    links: LinkLabels,
) -> Registered:
    """What a survey of the new discs would find. Which tree has which labels is not passed on."""
    widths = np.array([len(shape) for shape in trees.shapes])[trees.shape_of]
    CLAUSE_SYMBOLS.check(np.bincount(trees.clauses, widths - 1).max())
    starts = offsets(widths)
    codes = links.codes(trees.labels)
    kinds = symbols.kinds.array[codes]
    is_part = kinds[starts] == PART
    (clauses,), (parts,) = (~is_part).nonzero(), is_part.nonzero()
    if len(placed.discs) > MANY_DISCS:
        note_large(placed.discs)
    table = WitnessTable(
        attractor,
        placed.discs,
        symbols,
        labels=links.codes(placed.labels),
        parts=links.targets(placed.labels, trees.labels[starts[parts]], parts),
        shapes=trees.shapes,
        shape_of=trees.shape_of,
        witnesses=np.ascontiguousarray(placed.witnesses.T),
        nesting=_nesting(kinds, starts.compress(run_starts(trees.clauses)))[trees.clauses],
        clause_count=len(clauses),
    )
    return Registered(table, clauses.astype(np.int32), codes[starts[clauses]])


def _nesting(kinds: Ints, starts: Ints) -> Ints:
    """Each clause's nesting, from the `kinds` of its trees' leaves, which begin at `starts`."""
    by_kind = np.full(PART + 1, NESTED, dtype=np.int8)
    by_kind[CONSTANT] = by_kind[FACT:] = DIRECT
    by_kind[LINK] = LINKED
    return np.maximum.reduceat(by_kind[kinds], starts)
