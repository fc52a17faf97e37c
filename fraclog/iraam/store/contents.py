"""A store's predicates and the discs that they are on, and moving clauses to other discs.

Nothing here changes what a program says. `store.py` has the changes that do.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from threading import RLock
from typing import TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary, ref

import numpy as np

from fraclog.iraam.model import EMPTY_MODEL, Model
from fraclog.iraam.pack.free_space import NoRoomError
from fraclog.iraam.pack.packer import Packer
from fraclog.iraam.predicates.holdings import NO_IDS, Holdings
from fraclog.iraam.predicates.predicate import FractalPredicate
from fraclog.iraam.store.intake import NewClauses, by_predicate
from fraclog.iraam.store.snapshot import count_held, snapshot
from fraclog.iraam.store.transactions import Savepoint
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.witnesses.registration import Registered
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.terms import Key
from fraclog.support.arrays import Ints
from fraclog.support.collector import collector_paused

MOST_BLOCKS = 8
"""A goal is put to each block of its predicate, so past this many the small ones are merged."""

LEAST_WASTE = 20_000
"""Fewer dead trees or symbols than this take too little memory to be worth collecting."""

T = TypeVar("T")


class StoreContents:
    """The state of a `FractalStore`, with its transactions and its upkeep."""

    def __init__(self) -> None:
        self.predicates: dict[Key, FractalPredicate] = {}
        self._ever = WeakValueDictionary[Key, FractalPredicate]()
        """Also those that a reload takes out for a while, which a paused call may yet read."""
        self.arities: set[int] = set()
        self.edited: set[Key] = set()
        self.touched: dict[Key, None] = {}
        self.version = 0
        """It rises before each change, in case that is interrupted, and again after it, so that no
        other thread takes the old clauses for the latest."""
        self.lock = RLock()
        self.symbols = SymbolTable()
        self.packer = Packer(EMPTY_MODEL)
        self.cached_model: Model | None = None
        """The model as it stands, or None if it has changed since it was last put together."""
        self.savepoints: list[Savepoint] = []
        self._tables = WeakKeyDictionary[WitnessTable, ref[Packer]]()
        """Every table that a predicate, an open call or a transaction still refers to, with the
        packer that keeps other discs clear of it."""
        self.uncoded: set[FractalPredicate] = set()
        """The predicates whose asserted constants may have no codes yet."""
        self._code_keepers: set[object] = set()
        self.until_collection = LEAST_WASTE
        """How many more trees may die before the waste is measured."""

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Undo every change made inside it if anything is raised."""
        with self.lock:
            outer = self.savepoints
            savepoint = Savepoint(self.packer, self.cached_model)
            try:
                self.savepoints = [*outer, savepoint]
                yield
            except BaseException:
                self.version += 1
                savepoint.restore(self.predicates, self.packer)
                self.packer, self.cached_model = savepoint.packer, savepoint.model
                self.edited.difference_update(savepoint.was_edited)
                self.edited.update(key for key, was in savepoint.was_edited.items() if was)
                self.touched.update(dict.fromkeys(self.predicates))
                self.uncoded.update(self.predicates.values())
                self.version += 1
                raise
            finally:
                self.savepoints = outer

    @contextmanager
    def keeping_codes(self) -> Iterator[None]:
        """No code changes its meaning while this is open."""
        keeper = object()
        try:
            with self.lock:
                self._code_keepers.add(keeper)
            yield
        finally:
            self._code_keepers.discard(keeper)

    def model(self) -> Model:
        """The weights and discs as they now stand, numbered in clause order."""
        with self.lock:
            if self.cached_model is None:
                self._leave_base_where_out_of_order()
                model, base_is_whole = self._snapshot()
                # Where discs are shared, others may still need every disc of a retracted clause.
                if not base_is_whole and count_held(model) > self._clause_count():
                    self.start_afresh(lambda: None)
                    model, _ = self._snapshot()
                self.cached_model = model
            return self.cached_model

    def _leave_base_where_out_of_order(self) -> None:
        """Pack anew each predicate that has other clauses in among those of the packer's base.

        The base's discs keep their numbering in a model, so others go only before or after them.
        """
        base = self.packer.base
        if not base.discs:
            return
        holdings = {key: predicate.holdings() for key, predicate in self.predicates.items()}
        in_base: dict[Key, Ints] = {}
        for key, (packed, _) in holdings.items():
            own = Holdings([clauses for clauses in packed if clauses.table.discs is base.discs], [])
            if len(ids := own.clause_ids()):
                in_base[key] = ids
        first = min((ids.item(0) for ids in in_base.values()), default=0)
        moving = {}
        for key, base_ids in in_base.items():
            ids = holdings[key].clause_ids()
            if np.count_nonzero((first <= ids) & (ids <= base_ids[-1])) > len(base_ids):
                moving[key] = holdings[key]
        if moving:
            try:
                self._move(moving, self.packer)
            except NoRoomError:
                self.start_afresh(lambda: None)

    def _snapshot(self) -> tuple[Model, bool]:
        """The model, and whether it has all or none of the clauses of the packer's base."""
        holdings, base = self.holdings(self.predicates), self.packer.base
        emptied = [key for key, p in self.predicates.items() if not p.fact_count + p.rule_count]
        base_is_whole = all(
            len(trees) == table.clause_count
            for table, _, trees in holdings.packed
            if table.discs is base.discs
        )
        return snapshot(holdings, base, self.symbols, emptied), base_is_whole

    def holdings(self, keys: Iterable[Key]) -> Holdings:
        """Where the clauses of the predicates `keys` are."""
        return Holdings.joined(self.predicates[key].holdings() for key in keys)

    def _clause_count(self) -> int:
        return sum(p.fact_count + p.rule_count for p in self.predicates.values())

    def changing(self, key: Key) -> FractalPredicate:
        """The predicate `key`, new if need be, once everything is noted that a change entails."""
        predicate = self.predicates.get(key)
        for savepoint in self.savepoints:
            savepoint.note(key, predicate)
        self.version += 1
        self.cached_model = None
        self.touched[key] = None
        if predicate is None:
            self.arities.add(key[1])
            predicate = self._ever.get(key) or FractalPredicate(key[1], self.symbols, self.lock)
            self.predicates[key] = self._ever[key] = predicate
        return predicate

    def set_edited(self, key: Key, is_edited: bool) -> None:
        """Put the predicate `key` among those that are `edited`, or take it out."""
        for savepoint in self.savepoints:
            savepoint.was_edited.setdefault(key, key in self.edited)
        if is_edited:
            self.edited.add(key)
        else:
            self.edited.discard(key)

    def take_in(
        self, registered: Registered, clause_ids: Ints, replaced: Mapping[Key, Holdings]
    ) -> list[Key]:
        """Hold the clauses of a new table, and return their predicates.

        Args:
            registered: The table and its clauses.
            clause_ids: The id to give each.
            replaced: The clauses that go as these come.
        """
        self._tables[registered.table] = ref(self.packer)
        rules = {rule.clause_id: rule for key in replaced for rule in self.predicates[key].rules}
        found = by_predicate(registered, clause_ids, rules)
        for key in found | dict.fromkeys(replaced):
            gone = replaced[key].clause_ids() if key in replaced else NO_IDS
            self.changing(key).exchange(gone, *found.get(key, NewClauses([], [])))
        self.version += 1
        return list(found)

    def has_room_for(self, table: WitnessTable) -> bool:
        """Whether the discs of a table that it once took in are still clear of all others."""
        return table.discs is self.packer.base.discs or self._tables[table]() is self.packer

    def _move(self, moving: Mapping[Key, Holdings], packer: Packer) -> None:
        """Pack clauses anew with `packer`, which becomes the store's. Each keeps its id."""
        holdings = Holdings.joined(moving.values())
        with self.transaction(), collector_paused():
            self.packer, self.cached_model = packer, None
            if len(clause_ids := holdings.clause_ids()):
                registered = packer.pack(holdings.spellings(self.symbols), self.symbols)
                self.take_in(registered, clause_ids, moving)

    def start_afresh(self, action: Callable[[], T]) -> T:
        """Move every clause to a model with no other discs, and then do `action`."""
        base = self.packer.base
        # A fitted decoder was chosen for its facts alone, and may have little room for others.
        is_for_packing = not base.discs or base.provenance.get("method") == "pack"
        if is_for_packing and base.attractor != EMPTY_MODEL.attractor:
            with suppress(NoRoomError), self.transaction():
                self._move_everything(Model.empty(base.attractor))
                return action()
        self._move_everything(EMPTY_MODEL)
        return action()

    def _move_everything(self, base: Model) -> None:
        self._move({key: p.holdings() for key, p in self.predicates.items()}, Packer(base))

    def merge_blocks(self, keys: Iterable[Key]) -> None:
        """Leave the predicates `keys` few blocks, whose sizes fall off geometrically."""
        moving = {}
        for key in keys:
            blocks = self.predicates[key].blocks
            if len(blocks) > MOST_BLOCKS:
                movable = [b for b in blocks if b.table.discs is not self.packer.base.discs]
                movable.sort(key=len)
                count, facts = 2, len(movable[0]) + len(movable[1])
                while count < len(movable) and len(movable[count]) <= 2 * facts:
                    count, facts = count + 1, facts + len(movable[count])
                moving[key] = Holdings([block.living() for block in movable[:count]], [])
        if moving:
            with suppress(NoRoomError):  # merging only saves time
                self._move(moving, self.packer)

    def collect_if_due(self) -> None:
        """Give back the memory of dead clauses, if it is most of what the store takes.

        A table goes by itself when its last clause does. What is left to do is to move the few
        survivors of large tables, to drop a large stock of spare trees, and to forget symbols.
        """
        if self.until_collection >= 0:
            return
        holdings, base = self.holdings(self.predicates), self.packer.base
        live = sum(len(entry.spares) for entry in holdings.asserted)
        waste, keeps_base = self.packer.unused_spares, False
        for table, _, trees in holdings.packed:
            share = len(trees) / table.clause_count
            if table.discs is base.discs and (share > 0.25 or len(table.witnesses) < LEAST_WASTE):
                keeps_base = True  # it may have been fitted, which packing would undo
            else:
                live += round(share * len(table.witnesses))
                waste += round((1 - share) * len(table.witnesses))
        if not any(clauses.table.discs is base.discs for clauses in holdings.packed):
            waste += len(base.discs) // 2  # they would only keep new trees at a distance
        # Measuring takes time in proportion to the clauses, so that many must die in between.
        self.until_collection = max(self._clause_count() + len(self.predicates), LEAST_WASTE) // 2
        del holdings
        if waste > 2 * live + LEAST_WASTE:
            with suppress(NoRoomError):
                self._drop_waste(keeps_base)
        if not self._code_keepers:
            self._forget_symbols()

    def _drop_waste(self, keeps_base: bool) -> None:
        if not keeps_base:
            self.start_afresh(lambda: None)
            return
        base, moving = self.packer.base, {}
        for key, predicate in self.predicates.items():
            packed, asserted = predicate.holdings()
            moving[key] = Holdings([c for c in packed if c.table.discs is not base.discs], asserted)
        self._move(moving, Packer(base))

    def _forget_symbols(self) -> None:
        used = np.zeros(self.symbols.end, dtype=bool)
        for table in self._tables:
            used[table.labels] = True
        in_use = np.count_nonzero(used)
        if len(self.symbols.codes) - in_use > in_use // 2 + LEAST_WASTE:
            self.version += 1
            for predicate in self.predicates.values():
                predicate.forget_codes()
            self.uncoded.update(self.predicates.values())
            self.symbols.keep_only(used)
