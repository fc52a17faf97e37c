"""Where each clause that the ledger names is, in the store or out of it.

A clause that has left the store still has its trees, so it can be read, and often put back as it
is. It is kept while a part names it, since a directive that runs again must see it again.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import NamedTuple

import numpy as np

from fraclog.iraam.predicates.holdings import NO_IDS, Holdings
from fraclog.iraam.predicates.predicate import FractalPredicate
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.trees import is_rule
from fraclog.kb.loading.ledger.journal import Journal
from fraclog.kb.loading.ledger.records import is_among, without
from fraclog.prolog.engine.clauses import clauses_of
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Key, Term, arguments_of, make_term
from fraclog.support.arrays import Bools, Ints

_FEWEST_PUT_BACK = 1000
"""Fewer facts than this are packed again, since a predicate is slowed by each block that it has."""


class _Lot(NamedTuple):
    """Some clauses of one predicate: their trees, their ids, ascending, and the handle of each."""

    holdings: Holdings
    ids: Ints
    handles: Ints
    version: int = -1
    """The version of the predicate, if they are all that it had."""

    def only(self, is_wanted: Bools) -> "_Lot":
        if is_wanted.all():
            return self
        if not is_wanted.any():
            return _EMPTY
        packed, asserted = self.holdings.only(self.ids[is_wanted])
        holdings = Holdings([clauses for clauses in packed if len(clauses.trees)], asserted)
        return _Lot(holdings, self.ids[is_wanted], self.handles[is_wanted])


_EMPTY = _Lot(Holdings([], []), NO_IDS, NO_IDS)


class Shelf:
    """Watches a store, and makes its predicates have the clauses that the ledger says.

    Args:
        store: Holds the clauses.
        journal: Undoes the changes of a load that fails.
    """

    def __init__(self, store: FractalStore, journal: Journal) -> None:
        self._store, self._journal = store, journal
        self._held: dict[Key, _Lot] = {}
        """Each predicate of the store, as it was when last looked at."""
        self._removed: dict[Key, list[_Lot]] = {}
        """The clauses that have left the store."""
        self._newly_removed: set[Key] = set()
        """The predicates that have lost clauses since the last `keep_only`."""

    def changes(self, keys: Iterable[Key] | None = None) -> Iterator[tuple[Key, Ints, Ints]]:
        """Those of `keys`, or of all, that have changed, with the handles gained and lost."""
        touched = self._store.touched
        for key in list(touched) if keys is None else [key for key in keys if key in touched]:
            if key not in self._store.predicates:
                del touched[key]
                continue
            is_new = key not in self._held
            added, removed = self._take_stock(key)
            if is_new or len(added) or len(removed):
                yield key, added, removed

    def _take_stock(self, key: Key, new_handles: Ints | None = None) -> tuple[Ints, Ints]:
        """The handles that a predicate has gained (`new_handles`, or else their ids) and lost."""
        predicate, old = self._store.predicates[key], self._held.get(key, _EMPTY)
        holdings, ids = _clauses_now(predicate, old)
        handles = added = ids if new_handles is None else new_handles
        gone = _EMPTY
        count = len(old.ids)
        if count and np.array_equal(ids[:count], old.ids):  # it has only grown, as is usual
            added = ids[count:].copy() if new_handles is None else new_handles
            handles = np.concatenate([old.handles, added])
        elif count:
            stays, is_old = is_among(old.ids, ids), is_among(ids, old.ids)
            added = ids[~is_old] if new_handles is None else new_handles
            gone = old.only(~stays)
            handles = np.empty_like(ids)
            handles[is_old], handles[~is_old] = old.handles[stays], added
        if len(gone.ids):
            self._newly_removed.add(key)
            self._journal.put(self._removed, key, [*self._removed.get(key, ()), gone])
        self._journal.put(self._held, key, _Lot(holdings, ids, handles, predicate.version))
        self._store.touched.pop(key, None)
        return added, gone.handles

    def read(self, key: Key, handles: Ints) -> list[Term]:
        """The clauses of the predicate `key` that have these `handles`, in that order."""
        clauses: dict[int, Term] = {}
        for found in _among(self._lots(key), handles):
            clauses.update(zip(found.handles.tolist(), found.holdings.clauses(), strict=True))
        return [clauses[handle] for handle in handles.tolist()]

    def handle_of(self, key: Key, clause_id: int) -> int:
        """The handle of the clause of the predicate `key` that has `clause_id` in the store."""
        lot = self._held.get(key, _EMPTY)
        return int(next(iter(lot.handles[lot.ids == clause_id]), clause_id))

    def arrange(self, wanted: Mapping[Key, Ints | None]) -> None:
        """Give predicates just the clauses `wanted`, in order, and forget those that have None.

        The store must not have changed since the last look at them.
        """
        missing: dict[Key, Ints] = {}
        to_pack: list[tuple[int, Term]] = []
        for key in sorted(wanted):  # the order of listing/0 must not hang on that of a set
            handles = wanted[key]
            if handles is None:
                self._forget(key)
                continue
            if key not in self._held:
                self._store.make_known(key)
                self._take_stock(key)
            held = self._held[key].handles
            if handles is not held and not np.array_equal(handles, held):
                ids = self._ids_in_order(key, handles)
                self._remove(key, without(self._held[key].ids, ids))
                is_missing = ~is_among(ids, self._held[key].ids)
                missing[key] = handles[is_missing]
                to_pack += self._put_back(key, missing[key], ids[is_missing])
        self._store.pack_again(to_pack)
        for key, handles in missing.items():
            if len(handles):
                self._take_stock(key, handles)
                self._filter_removed(key, handles, keep=False)

    def _lots(self, key: Key) -> list[_Lot]:
        return [self._held.get(key, _EMPTY), *self._removed.get(key, ())]

    def _ids(self, key: Key, handles: Ints) -> Ints:
        lots = self._lots(key)
        known = np.concatenate([lot.handles for lot in lots])
        return np.concatenate([lot.ids for lot in lots])[_places(handles, known)]

    def _ids_in_order(self, key: Key, handles: Ints) -> Ints:
        """Ascending ids for some clauses: their own for as long as those ascend, then new ones."""
        ids = self._ids(key, handles)
        falls = np.flatnonzero(np.diff(ids) < 0) + 1
        if len(falls):
            old_ids = ids[falls[0] :].copy()
            ids[falls[0] :] = new_ids = self._store.new_ids(len(old_ids))
            self._store.note_renumbered(key, old_ids, new_ids)
        return ids

    def _remove(self, key: Key, ids: Ints) -> None:
        if len(ids):
            self._store.remove(key, ids)
            self._take_stock(key)

    def _forget(self, key: Key) -> None:
        if key in self._held:
            self._remove(key, self._held[key].ids)
            self._store.forget(key)
            self._journal.remove(self._held, key)

    def _put_back(self, key: Key, handles: Ints, ids: Ints) -> Iterator[tuple[int, Term]]:
        """Add removed clauses, with these ids. Yield instead those that need new discs."""
        for lot in _among(self._removed.get(key, []), handles):
            new_ids = ids[_places(lot.handles, handles)]
            left = []
            for clauses in lot.holdings.packed:
                own_ids = new_ids[np.searchsorted(lot.ids, clauses.clause_ids)]
                is_large = len(own_ids) >= _FEWEST_PUT_BACK
                if not (is_large and self._store.put_back(key, clauses, own_ids)):
                    left.append(clauses)
            rest = Holdings(left, lot.holdings.asserted)
            rest_ids = new_ids[np.searchsorted(lot.ids, rest.clause_ids())]
            yield from zip(rest_ids.tolist(), rest.clauses(), strict=True)

    def with_heads_like(self, key: Key, handles: Ints) -> Ints:
        """The clauses in the store whose heads may unify with those of the clauses `handles`."""
        predicate, lot = self._store.predicates[key], self._held[key]
        ids: set[int] = set()
        for head in map(head_of, self.read(key, handles)):
            ids.update(found.clause_id for found in clauses_of(predicate, arguments_of(head)))
        return lot.handles[is_among(lot.ids, np.fromiter(ids, np.int64))]

    def stand_in(self, key: Key, handles: Ints, twins: Ints) -> None:
        """Let the clauses `handles` of `key` take the handles of their `twins` that have left.

        Otherwise each would be taken out of the store, and the same clause put back.
        """
        held = self._held.get(key, _EMPTY)
        is_wanted = is_among(handles, held.handles) & ~is_among(twins, held.handles)
        if is_wanted.any():
            places, twins = _places(handles[is_wanted], held.handles), twins[is_wanted]
            self._store.note_renumbered(key, self._ids(key, twins), held.ids[places])
            relabelled = held.handles.copy()
            relabelled[places] = twins
            self._journal.put(self._held, key, held._replace(handles=relabelled))
            self._filter_removed(key, twins, keep=False)

    def rename(self, key: Key, handles: Ints, name: str) -> None:
        """Add the clauses of `key` that have `handles` to the predicate `name`, with the same."""
        if renamed := [with_name(name, clause) for clause in self.read(key, handles)]:
            self._store.load(Clauses(renamed))
            self._take_stock((name, key[1]), handles)

    def follow(self, renumbered: Mapping[Key, tuple[Ints, Ints]]) -> None:
        """Follow clauses to new discs, given the old and the new ids of any that have changed."""
        for key, lot in self._held.items():
            old_ids, new_ids = renumbered.get(key, (lot.ids, lot.ids))
            order = np.argsort(new_ids, kind="stable")
            handles = lot.handles[np.searchsorted(lot.ids, old_ids[order])]
            holdings = self._store.predicates[key].holdings()
            self._journal.put(self._held, key, _Lot(holdings, new_ids[order], handles))

    def keep_only(self, needed: Callable[[Key], Ints], less_needed: Set[Key]) -> None:
        """Let go of the removed clauses that are not needed.

        Args:
            needed: Gives the handles to keep of a predicate.
            less_needed: The predicates for which it may give fewer than it did the last time.
        """
        keys, self._newly_removed = self._newly_removed | less_needed, set()
        for key in self._removed.keys() & keys:
            self._filter_removed(key, needed(key), keep=True)

    def _filter_removed(self, key: Key, handles: Ints, *, keep: bool) -> None:
        """Of the removed clauses, keep just those that have `handles`, or just the others."""
        lots = self._removed.get(key, [])
        all_removed = np.concatenate([NO_IDS, *(lot.handles for lot in lots)])
        dropped = all_removed[is_among(all_removed, handles) != keep]
        if not len(dropped):
            return
        lots = lots.copy()
        for place in _places_of_lots(lots, dropped):
            lots[place] = lots[place].only(is_among(lots[place].handles, handles) == keep)
        if kept := [lot for lot in lots if len(lot.ids)]:
            self._journal.put(self._removed, key, kept)
        else:
            self._journal.remove(self._removed, key)


def _places_of_lots(lots: list[_Lot], handles: Ints) -> list[int]:
    """Which `lots` have any of `handles`. They are tested together, as each file may have one."""
    if len(lots) < 2:
        return list(range(len(lots)))
    each = [lot.handles for lot in lots]
    owners = np.repeat(np.arange(len(each)), list(map(len, each)))
    return sorted(set(owners[is_among(np.concatenate(each), handles)].tolist()))


def _among(lots: list[_Lot], handles: Ints) -> Iterator[_Lot]:
    """What each of the `lots` has of `handles`."""
    for place in _places_of_lots(lots, handles) if len(handles) else ():
        yield lots[place].only(is_among(lots[place].handles, handles))


def _clauses_now(predicate: FractalPredicate, old: _Lot) -> tuple[Holdings, Ints]:
    """Where a predicate's clauses are, and their ids. If it has only grown, `old` has the most."""
    if len(old.ids) and predicate.last_loss <= old.version:
        newer = predicate.holdings_after(old.ids.item(-1))
        ids = np.concatenate([old.ids, newer.clause_ids()])
        if len(ids) == predicate.fact_count + predicate.rule_count:
            packed, asserted = old.holdings
            return Holdings(packed + newer.packed, asserted + newer.asserted), ids
    holdings = predicate.holdings()
    return holdings, holdings.clause_ids()


def head_of(clause: Term) -> Term:
    """The head of a fact or a rule."""
    return clause[1] if is_rule(clause) else clause


def with_name(name: str, clause: Term) -> Term:
    """A `clause` whose head has this `name` in place of its own."""
    head = make_term(name, arguments_of(head_of(clause)))
    return (":-", head, clause[2]) if is_rule(clause) else head


def _places(handles: Ints, among: Ints) -> Ints:
    """Where each of `handles` stands `among` others."""
    order = np.argsort(among, kind="stable")
    return order[np.searchsorted(among[order], handles)]
