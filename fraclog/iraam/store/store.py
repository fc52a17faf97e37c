"""The clause store whose only memory is a model: weights and discs."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import AbstractContextManager
from operator import itemgetter
from typing import Any

import numpy as np

from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import EMPTY_MODEL, Model
from fraclog.iraam.pack.free_space import NoRoomError
from fraclog.iraam.pack.packer import Packer
from fraclog.iraam.predicates.entries import ClauseEntry
from fraclog.iraam.predicates.holdings import NO_IDS, PackedClauses
from fraclog.iraam.store.contents import StoreContents
from fraclog.iraam.store.intake import carry_ids_over
from fraclog.iraam.store.renumbering import RenumberingLog
from fraclog.iraam.symbols import RULE, StructureSymbol
from fraclog.iraam.trees import clause_terms, count_clauses, flatten_clause, is_rule, unflatten
from fraclog.iraam.witnesses.registration import register_model
from fraclog.prolog.store import Clauses, StoredRule
from fraclog.prolog.terms import Key, Term, arguments_of, deref
from fraclog.support.arrays import Ints
from fraclog.support.collector import collector_paused

_MOST_ERASED_SINGLY = 32
"""So few clauses, as when a flag is reset, that erasing each is quicker than using arrays."""

_FEWEST_PACKED = 64
_SMALL_LOADS_PACKED = 2
"""Packing takes milliseconds however few the clauses are. A file with many directives comes in many
small loads, so after this many in one transaction, small loads are written on spare trees."""


class FractalStore:
    """Implements `fraclog.prolog.store.Store` on any valid `model`.

    A clause keeps its id whatever discs it moves to, unless its place in the order changes. Ids
    count up from 1, and that of a clause which was added first is negated.

    >>> store = FractalStore()
    >>> store.add(("male", "albert"))
    >>> len(store.model().radii)
    2
    """

    def __init__(self, model: Model = EMPTY_MODEL) -> None:
        self._contents = StoreContents()
        self.predicates = self._contents.predicates
        self.arities = self._contents.arities
        self.edited: Set[Key] = self._contents.edited
        """The predicates that have had a clause asserted or retracted."""
        self.touched = self._contents.touched
        """An ordered set of the predicates that may have changed. Its reader takes them out."""
        self.lock = self._contents.lock
        """Held during every change. Hold it to keep other threads' changes out."""
        self.next_id = 1
        """Greater than the absolute value of every id that has been given."""
        self.renumberings = RenumberingLog()
        """Will list the changes of id from now on."""
        self.adopt(model)

    @property
    def version(self) -> int:
        """A number that every change raises."""
        return self._contents.version

    def model(self) -> Model:
        """The weights and discs as they now stand, numbered in clause order."""
        return self._contents.model()

    def transaction(self) -> AbstractContextManager[None]:
        """Undo every change made inside it if anything is raised, Ctrl-C included. They nest."""
        return self._contents.transaction()

    def keeping_codes(self) -> AbstractContextManager[None]:
        """No code changes its meaning while this is open."""
        return self._contents.keeping_codes()

    def adopt(self, model: Model) -> dict[Key, tuple[Ints, Ints]]:
        """Hold just what `model` holds, on its discs. Calls that are open go on undisturbed.

        A predicate that has the same clauses in the same order keeps their ids.

        Returns:
            For each other predicate that had clauses, their old ids and their new ones.

        Raises:
            ModelError: If the model breaks the definitions. Nothing is changed.
        """
        with self.transaction(), collector_paused():
            registered = register_model(self._contents.symbols, model)
            old = {key: predicate.holdings() for key, predicate in self.predicates.items()}
            clause_ids = self.new_ids(len(registered.trees))
            renumbered: dict[Key, tuple[Ints, Ints]] = {}
            if old:
                is_packed = model.provenance.get("method") == "pack"
                clause_ids, renumbered = carry_ids_over(old, registered, clause_ids, is_packed)
            for key, ids in renumbered.items():
                self.note_renumbered(key, *ids)
            named = dict.fromkeys(model.predicates)
            for key in named:  # a head under which nothing is held is still known
                self._contents.changing(key)
            self._contents.take_in(registered, clause_ids, old)
            self._contents.packer = Packer(model)
            self._contents.cached_model = model if named.keys() == self.predicates.keys() else None
            self._contents.until_collection -= len(model.radii) if old else 0
            return renumbered

    def load(self, clauses: Clauses) -> None:
        """Add `clauses` after all the others.

        If it fails it adds none, or inside a transaction none once that has been undone.
        """
        count = count_clauses(clauses)
        if not count:
            return
        with self.lock:
            self._contents.collect_if_due()
            if self._contents.savepoints:
                outermost = self._contents.savepoints[0]
                outermost.loads += 1
                if count < _FEWEST_PACKED and outermost.loads > _SMALL_LOADS_PACKED:
                    for clause in clause_terms(clauses):
                        self._add(clause, first=False)
                    return
            with self.transaction(), collector_paused():
                self._pack(clauses)

    def add(self, clause: Term, *, first: bool = False) -> None:
        """Assert a copy of `clause`, after its predicate's other clauses or else `first`."""
        with self.lock:
            self._contents.collect_if_due()
            key = self._add(clause, first)
            if key not in self.edited:
                self._contents.set_edited(key, True)

    def erase(self, key: Key, clause_id: int) -> bool:
        """Retract the clause `clause_id` of the predicate `key`.

        Returns:
            True to just one caller, whatever threads there are. False if the clause has gone.
        """
        with self.lock:
            if key not in self.predicates:
                return False
            predicate = self._contents.changing(key)
            if key not in self.edited:
                self._contents.set_edited(key, True)
            entry = predicate.erase_entry(clause_id)
            if entry is None and not predicate.erase_packed_fact(clause_id):
                return False
            self._contents.version += 1
            if entry is not None and entry.spares:
                self._contents.until_collection -= len(entry.spares)
                entry.wipe(self._contents.packer.spares)
            else:
                self._contents.until_collection -= 1
            self._contents.collect_if_due()
            return True

    def erase_all(self, key: Key) -> None:
        """Retract every clause of the predicate `key` at once."""
        with self.lock:
            predicate = self.predicates.get(key)
            if predicate is None:
                return
            self._contents.set_edited(key, True)
            if (
                predicate.blocks
                or predicate.fact_count + predicate.rule_count > _MOST_ERASED_SINGLY
            ):
                self.remove(key, predicate.clause_ids())
                self._contents.collect_if_due()
            else:
                for entry in predicate.state().entries:
                    self.erase(key, entry.clause_id)

    def note_edited(self, keys: Iterable[Key]) -> None:
        """Count the predicates `keys` as `edited`, though their clauses came by `load`."""
        with self.lock:
            for key in keys:
                self._contents.set_edited(key, True)

    def remove(self, key: Key, clause_ids: Ints) -> None:
        """Unload those of `clause_ids` that the predicate `key` still has. It is not `edited`."""
        with self.lock:
            if key not in self.predicates or not len(clause_ids):
                return
            predicate = self._contents.changing(key)
            self._contents.until_collection -= len(clause_ids)
            removed = predicate.exchange(clause_ids)
            self._contents.version += 1
            for entry in removed:
                if entry.spares:
                    entry.wipe(self._contents.packer.spares)

    def put_back(self, key: Key, removed: PackedClauses, clause_ids: Ints) -> bool:
        """Add again, on the same discs, clauses that were `removed` from the predicate `key`.

        Returns:
            False, with nothing done, unless they are facts whose discs can still give them the
            order of their new `clause_ids`.
        """
        with self.lock:
            contents, (table, old_ids, trees) = self._contents, removed
            others = self.predicates[key].clause_ids()
            # A model's clauses come in the order of their discs, and the base's come first.
            is_base = table.discs is contents.packer.base.discs
            is_late = is_base and clause_ids[0] != old_ids[0] and np.any(others < clause_ids[0])
            is_in_order = not is_late and np.all(np.diff(clause_ids) > 0)
            if not is_in_order or not contents.has_room_for(table):
                return False
            first_clause = next(table.clauses(trees[:1]))
            if is_rule(first_clause):
                return False
            contents.changing(key).exchange(NO_IDS, [PackedClauses(table, clause_ids, trees)])
            contents.version += 1
            return True

    def pack_again(self, clauses: Iterable[tuple[int, Term]]) -> None:
        """Add `clauses` that were removed, each with its old id or one from `new_ids`."""
        if in_order := sorted(clauses, key=itemgetter(0)):
            clause_ids, terms = zip(*in_order, strict=True)
            with self.transaction(), collector_paused():
                self._pack(Clauses(list(terms)), np.array(clause_ids))

    def make_known(self, key: Key) -> None:
        """Have the predicate `key` among `predicates`, even with no clauses."""
        with self.lock:
            self._contents.changing(key)

    def forget(self, key: Key) -> None:
        """Take the predicate `key`, which must have no clauses, out of `predicates`."""
        with self.lock:
            if key in self.predicates:
                predicate = self._contents.changing(key)
                predicate.version += 1
                self._contents.set_edited(key, False)
                self._contents.uncoded.discard(predicate)
                del self.predicates[key]
                self._contents.version += 1

    def codes(self, constants: Sequence[Term]) -> Ints:
        """The code of each of `constants`. It may be -1 if no clause has that constant."""
        if self._contents.uncoded:
            with self.lock:
                for predicate in self._contents.uncoded:
                    predicate.code_new_constants(self.next_id)
                self._contents.uncoded.clear()
        return self._contents.symbols.look_up(constants)

    def constants(self, codes: Ints) -> list[Term]:
        """The constant that each of `codes` stands for."""
        constants: list[Term] = self._contents.symbols.values.array.take(codes).tolist()
        return constants

    def atoms(self) -> Iterator[str]:
        """The atoms that are arguments of its clauses, and perhaps a few that were."""
        self.codes([])  # enters those of the asserted clauses
        return (symbol for symbol in list(self._contents.symbols.codes) if type(symbol) is str)

    def clauses(self, keys: Iterable[Key] | None = None) -> Iterator[Term]:
        """The clauses of the predicates `keys`, or of all, in order and read from the discs."""
        with self.lock:
            return self._contents.holdings(self.predicates if keys is None else keys).clauses()

    def read(self, key: Key, clause_ids: Ints) -> Iterator[Term]:
        """Those of `clause_ids` that the predicate `key` has, as terms, in the order of the ids."""
        with self.lock:
            return self._contents.holdings([key]).only(clause_ids).clauses()

    def tree(self, key: Key, clause_id: int) -> DecodedTree:
        """The tree of the living clause `clause_id` of the predicate `key`, without its parts."""
        with self.lock:
            packed, asserted = self._contents.holdings([key]).only(np.array([clause_id]))
            for table, _, trees in packed:
                if len(trees):
                    return table.decoded(trees.item())
            return asserted[0].spares[-1].decoded()

    def new_ids(self, count: int) -> Ints:
        """So many ids, `count`, that no clause has had."""
        self.next_id += count
        return np.arange(self.next_id - count, self.next_id)

    def note_renumbered(self, key: Key, old_ids: Ints, new_ids: Ints) -> None:
        """Tell open calls that the clauses `old_ids` of the predicate `key` become `new_ids`."""
        self.renumberings = self.renumberings.add(key, old_ids, new_ids)

    def _pack(self, clauses: Clauses, clause_ids: Ints | None = None) -> None:
        try:
            registered = self._contents.packer.pack(clauses, self._contents.symbols)
        except NoRoomError:
            registered = self._contents.start_afresh(
                lambda: self._contents.packer.pack(clauses, self._contents.symbols)
            )
        if self.next_id > 1:  # it may stand in for an earlier load, however few its clauses
            self._contents.until_collection -= len(registered.table.witnesses)
        if clause_ids is None:
            clause_ids = self.new_ids(len(registered.trees))
        keys = self._contents.take_in(registered, clause_ids, replaced={})
        self._contents.merge_blocks(keys)

    def _add(self, clause: Term, first: bool) -> Key:
        spelling: list[Any] = flatten_clause(clause)
        kind, name, arity = spelling[0]
        is_flat = kind != RULE and StructureSymbol not in map(type, spelling[1:])
        try:
            spares = self._contents.packer.spares.label(spelling, is_flat)
        except NoRoomError:
            spares = self._contents.start_afresh(
                lambda: self._contents.packer.spares.label(spelling, is_flat)
            )
        entry = ClauseEntry(-self.next_id if first else self.next_id, spares, is_flat)
        self.next_id += 1
        if kind == RULE:
            entry.rule = StoredRule(entry.clause_id, *unflatten(entry.body()))
            arguments = entry.arguments()
        else:
            arguments = spelling[1:] if is_flat else arguments_of(deref(clause))
        key = name, arity
        predicate = self._contents.changing(key)
        self._contents.uncoded.add(predicate)
        predicate.add(entry, arguments, first)
        self._contents.version += 1
        return key


def packed(clauses: Iterable[Term], beside: Model = EMPTY_MODEL) -> Model:
    """A model of `clauses`, which are packed beside the discs of the model `beside`."""
    store = FractalStore(beside)
    store.load(Clauses(list(clauses)))
    return store.model()
