"""Keeping the store's clauses as the ledger says that a fresh load would leave them."""

from collections.abc import Iterable, Iterator, Set

import numpy as np

from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.trees import is_rule
from fraclog.kb.loading.ledger.records import Ledger, Part, Record
from fraclog.prolog.loading.admission import indicator_text
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Key, Term, arguments_of, make_term
from fraclog.support.arrays import Ints

_NO_IDS = np.zeros(0, np.int64)


class Ownership:
    """Moves clauses into and out of the store by the part that owns them.

    Args:
        store: Holds the clauses.
        ledger: Says whose they are.

    Attributes:
        disturbed: The predicates that have gained or lost a part since they were last arranged.
    """

    def __init__(self, store: FractalStore, ledger: Ledger) -> None:
        self._store, self._ledger = store, ledger
        self.disturbed: set[Key] = set()
        self._first_id = 0
        self._watched: dict[Key, object] = {}

    def watch(self) -> None:
        """Start to watch for new clauses."""
        self._first_id, self._watched = self._store.next_id, self._states()

    def _states(self) -> dict[Key, object]:
        # A predicate that was forgotten comes back as a new object, whose versions start again.
        return {key: (found, found.version) for key, found in self._store.predicates.items()}

    def claim(self, part: Part) -> set[Key]:
        """Give a part the clauses added since `watch`, and return the predicates that changed."""
        changed = {key for key, state in self._states().items() if state != self._watched.get(key)}
        for key in changed:
            ids = self._ids_since(key, self._first_id)
            if len(ids) or key not in self._watched:
                self._ledger.held.setdefault(key, {})[part] = ids
                part.keys.add(key)
        self.disturbed |= part.keys
        return changed

    def release(self, record: Record) -> None:
        """Take out what a source gave. A predicate that nothing else gave becomes unknown."""
        for part in record.entries:
            if not isinstance(part, Part):
                continue
            self.disturbed |= part.keys
            self._ledger.released |= part.keys
            for key in part.keys:
                held, replaced = self._parts(key)
                replaced.pop(part, None)
                self._remove(key, held.pop(part, _NO_IDS))
                is_empty = key in self._store.predicates and not len(self._ids(key))
                if is_empty and not held and not replaced:
                    self._store.forget(key)

    def make_way(self, record: Record, keys: Set[Key]) -> None:
        """Put out of the store what other files give to these predicates, if they give rules.

        Args:
            record: The file that is being read, and is about to give them rules.
            keys: The predicates.
        """
        for key in keys & self._ledger.held.keys():
            parts = [part for part in self._ledger.held[key] if part.record is not record]
            rivals = {part.record for part in parts if key in part.with_rules}
            self._set_aside(key, [part for part in parts if part.record in rivals])

    def rename_asserted(self, key: Key, name: str) -> None:
        """Move the clauses that were asserted to the predicate `key` to the one called `name`."""
        held, _ = self._parts(key)
        ids = self._asserted(key)
        for clause in list(self._store.read(key, ids)) if len(ids) else ():
            head = clause[1] if is_rule(clause) else clause
            head = make_term(name, arguments_of(head))
            self._store.add((":-", head, clause[2]) if is_rule(clause) else head)
        self._remove(key, ids)
        if not held and not self._count(key):
            self._store.forget(key)

    def arrange(self, multifile: Set[Key]) -> None:
        """Settle whose rules prevail, and put clauses in their files' order, then those asserted.

        Args:
            multifile: The predicates to which several files may give rules.
        """
        place = {entry: number for number, entry in enumerate(self._ledger.walk())}
        for key in self.disturbed:
            held, replaced = self._parts(key)
            parts = sorted([*held, *replaced], key=lambda part: place.get(part, len(place)))
            losers = [] if key in multifile else _superseded(key, parts)
            self._set_aside(key, [part for part in losers if part in held])
            self._put_in_order(key, [part for part in parts if part not in losers])

    def overlaps(self, just_read: Set[Record], multifile: Set[Key]) -> Iterator[str]:
        """Warnings about the predicates that two files define.

        Args:
            just_read: The files of this load. Older overlaps have had their warnings.
            multifile: The predicates that are meant to be so.
        """
        shared: dict[tuple[Record, Record, bool], list[Key]] = {}
        for key in sorted(self.disturbed - multifile):
            held, replaced = self._parts(key)
            if len(held) + len(replaced) < 2:
                continue
            present, gone = _definers(key, held), _definers(key, replaced)
            for other in [*gone, *present[:-1]] if present else ():
                latest, is_replaced = present[-1], other in gone
                are_files = other.source.path and latest.source.path
                if (
                    other is not latest
                    and {other, latest} & just_read
                    and (are_files or is_replaced)
                ):
                    shared.setdefault((latest, other, is_replaced), []).append(key)
                    break
        for (latest, other, is_replaced), keys in shared.items():
            more = f" (likewise {len(keys) - 1:,} more)" if keys[1:] else ""
            yield (
                f"{latest.source.name}: {indicator_text(keys[0])} also has clauses in "
                f"{other.source.name}, and these {'replace' if is_replaced else 'join'} them; "
                f"rename one predicate, or declare it multifile if both are meant{more}"
            )

    def _put_in_order(self, key: Key, parts: list[Part]) -> None:
        """Clauses are tried in the order of their ids, so one that is too early is added anew."""
        held, replaced = self._parts(key)
        count = self._count(key)
        if not parts or (parts == list(held) and len(parts) == 1 and len(held[parts[0]]) == count):
            return
        live = self._ids(key)
        asserted = self._asserted(key)
        highest = 0
        for part in (*parts, None):
            ids = asserted if part is None else _among(held.get(part, _NO_IDS), live)
            # What asserta/1 added has negative ids, and stays in front.
            in_front, ids = ids[ids < 0], ids[ids >= 0]
            clauses = replaced.pop(part, []) if part else []
            if clauses or (len(ids) and ids[0] < highest):
                ids = self._add_again(key, clauses or list(self._store.read(key, ids)), ids)
            if part:
                held[part] = np.concatenate([in_front, ids])
            highest = int(ids.max(initial=highest))

    def _asserted(self, key: Key) -> Ints:
        owned = np.concatenate([_NO_IDS, *self._parts(key)[0].values()])
        return np.setdiff1d(self._ids(key), owned, assume_unique=True)

    def _add_again(self, key: Key, clauses: list[Term], old_ids: Ints) -> Ints:
        first_id = self._store.next_id
        self._store.load(Clauses(clauses))
        self._remove(key, old_ids)
        return self._ids_since(key, first_id)

    def _set_aside(self, key: Key, parts: Iterable[Part]) -> None:
        held, replaced = self._parts(key)
        for part in parts:
            ids = _among(held.pop(part), self._ids(key))
            replaced[part] = list(self._store.read(key, ids))
            self._remove(key, ids)
            self.disturbed.add(key)

    def _parts(self, key: Key) -> tuple[dict[Part, Ints], dict[Part, list[Term]]]:
        return self._ledger.held.setdefault(key, {}), self._ledger.replaced.setdefault(key, {})

    def _remove(self, key: Key, ids: Ints) -> None:
        if len(ids) and key in self._store.predicates:
            self._store.remove(key, ids)

    def _count(self, key: Key) -> int:
        predicate = self._store.predicates.get(key)
        return predicate.fact_count + len(predicate.rules) if predicate else 0

    def _ids(self, key: Key) -> Ints:
        predicate = self._store.predicates.get(key)
        return predicate.clause_ids() if predicate else _NO_IDS

    def _ids_since(self, key: Key, first_id: int) -> Ints:
        ids = self._ids(key)
        return ids[np.abs(ids) >= first_id]


def _superseded(key: Key, parts: list[Part]) -> list[Part]:
    """The parts of files that give a predicate rules before another file does."""
    superseded: list[Part] = []
    standing: list[Part] = []
    for part in sorted(parts, key=lambda part: part.record.turn if part.record else 0):
        if key in part.with_rules:
            rivals = {other.record for other in standing if key in other.with_rules} - {part.record}
            superseded += [other for other in standing if other.record in rivals]
            standing = [other for other in standing if other.record not in rivals]
        standing.append(part)
    return superseded


def _definers(key: Key, parts: Iterable[Part]) -> list[Record]:
    records = dict.fromkeys(part.record for part in parts)
    return [record for record in records if record and key in record.summary.defines]


def _among(ids: Ints, live: Ints) -> Ints:
    return ids[np.isin(ids, live, assume_unique=True)]
