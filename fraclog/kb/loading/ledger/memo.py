"""The earlier readings that one load may replay, and their clauses."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from fraclog.kb.loading.ledger.ledger import Ledger
from fraclog.kb.loading.ledger.reach import bare_name
from fraclog.kb.loading.ledger.records import Part, Record, SourceId, added_by, is_among, without
from fraclog.kb.loading.ledger.shelf import with_name
from fraclog.kb.loading.ledger.timeline import Step, Timeline, TimelineCache, in_order
from fraclog.prolog.terms import Key
from fraclog.prolog.terms.order import variant_key
from fraclog.support.arrays import Ints, distinct

_MOST_COMPARED = 5000
"""Comparing more clauses than this costs more than running again the goals that read them."""


class Remembered(NamedTuple):
    """An earlier reading, and the steps among which it held."""

    record: Record
    steps: list[Step]
    places: dict[Step, int]
    timelines: TimelineCache

    def before(self, part: Part) -> Timeline:
        """The program as it was before one of its parts."""
        return self.timelines.after(self.steps, self.places[part])


class Memo:
    """What one load remembers of the steps that it has taken back.

    If a goal's own load fails, the ledger's journal puts the readings and the parts back.

    Args:
        ledger: The program's history.

    Attributes:
        renewed: The sources that the user consults, or that have been edited. What queries have
            retracted from them comes back.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._journal = ledger, ledger.journal
        self.renewed: set[SourceId] = set()
        self._outdated: set[Record] = set()
        self._readings: dict[SourceId, list[Remembered]] = {}
        self._parts: dict[Part, int] = {}
        """Each with a number, which rises in the order in which they were last taken back."""
        self._numbers = count()
        self._readers: dict[str | None, frozenset[SourceId | None]] = {}
        """Up to two sources whose goals may have used a name, or under None any name."""

    def renew(self, records: Iterable[Record]) -> None:
        """Have the sources of some readings read again, and not replayed."""
        for record in records:
            self.renewed.add(record.source_id)
            self._outdated.add(record)

    def take_back(self, start: int) -> None:
        """Take the steps from `start` on out of the ledger, and remember them."""
        steps, timelines = self._ledger.steps, TimelineCache(self._ledger.index)
        self._ledger.timeline()  # which enters the latest steps in the index
        places = {step: place for place, step in enumerate(steps[start:], start)}
        for step in reversed(steps[start:]):
            if isinstance(step, Part):
                self._remember_part(step)
            elif step not in self._outdated:
                remembered = Remembered(step, steps, places, timelines)
                later = self._readings.get(step.source_id, [])
                self._journal.put(self._readings, step.source_id, [remembered, *later])
        self._ledger.take_back(start)

    def _remember_part(self, part: Part) -> None:
        self._journal.put(self._parts, part, next(self._numbers))
        for name in [None] if part.reads_all else part.reads:
            readers = self._readers.get(name, frozenset())
            if len(readers) < 2:  # of two, one is another source than any that is asked about
                self._journal.put(self._readers, name, readers | {part.source_id})

    def _is_read_by_others(self, key: Key, source_id: SourceId | None) -> bool:
        readers = (self._readers.get(name, frozenset()) for name in (None, bare_name(key[0])))
        return any(sources - {source_id} for sources in readers)

    def has(self, source_id: SourceId) -> bool:
        """Whether a reading of this source is remembered."""
        return bool(self._readings.get(source_id))

    def recall(self, like: Record, *, if_unchanged: bool) -> Remembered | None:
        """The next remembered reading of a source, if it was read in the same way.

        Args:
            like: The reading that is about to be made.
            if_unchanged: Whether to pass over a reading of a file that has been edited since.
        """
        while readings := self._readings.get(like.source_id):
            self._journal.put(self._readings, like.source_id, readings[1:])
            old = readings[0].record
            if if_unchanged and self._ledger.has_changed(old):
                self.renewed.add(old.source_id)
            elif _how_read(old) == _how_read(like):
                return readings[0]
        return None

    def recognise(self, part: Part, timeline: Timeline) -> None:
        """Give a new part's clauses the handles that the same clauses of its source had.

        A goal that read them then need not run again, and one that was retracted stays so.

        Args:
            part: The part, which is about to be closed.
            timeline: The program before it.
        """
        if not self._parts:
            return
        index, shelf = self._ledger.index, self._ledger.shelf
        for key, handles in part.added.items():
            own = index.changing_from(part.source_id, key)
            earlier = in_order(own, self._parts)
            if not earlier:
                continue
            others = (index.retracting(key) - own) & self._parts.keys()
            retracted = [old.removed[key] for old in others]
            is_few = len(handles) <= _MOST_COMPARED
            is_read = is_few and self._is_read_by_others(key, part.source_id)
            if not is_read and not (retracted and part.source_id not in self.renewed):
                continue
            known = added_by(reversed(earlier), key)
            first_places, _ = distinct(np.abs(known))  # two earlier readings may share a handle
            taken = added_by([*in_order(own, timeline.places), part], key)
            known = without(known[np.sort(first_places)], taken)
            is_compared = np.ones(len(handles), dtype=bool)
            if len(handles) > _MOST_COMPARED:
                known = known[is_among(known, np.concatenate(retracted))]
                is_compared = is_among(handles, shelf.with_heads_like(key, known))
            part.added[key] = matched = handles.copy()
            matched[is_compared] = self._matched(key, handles[is_compared], key, known)
            shelf.stand_in(key, handles, matched)

    def renamed(self, key: Key, handles: Ints, timeline: Timeline) -> Iterator[tuple[Key, Ints]]:
        """Where clauses of a module are, now that their predicate is stored under another name.

        Args:
            key: The predicate as it was stored.
            handles: The clauses.
            timeline: The new program, in which the sources that are `renewed` do not count.
        """
        earlier = self._parts.keys() & self._ledger.index.changing(key) if len(handles) else ()
        owners = {p.source_id for p in earlier if is_among(handles, added_by([p], key)).any()}
        owners = {owner for owner in owners if owner and owner not in self.renewed}
        parts = [part for part in timeline.parts if part.source_id in owners] if owners else []
        for new_key in {new_key for part in parts for new_key in part.added} - {key}:
            if (bare_name(new_key[0]), new_key[1]) == (bare_name(key[0]), key[1]):
                matched = self._matched(key, handles, new_key, added_by(parts, new_key))
                yield new_key, matched[matched != handles]

    def _matched(self, key: Key, handles: Ints, known_key: Key, known: Ints) -> Ints:
        """`handles`, with one of those `known` in place of each whose clause is the same."""
        if not len(known):
            return handles
        shelf = self._ledger.shelf
        twins = defaultdict[object, deque[int]](deque)
        for handle, clause in zip(known.tolist(), shelf.read(known_key, known), strict=True):
            twins[handle < 0, variant_key(with_name(key[0], clause))].append(handle)
        matched = handles.copy()
        for place, clause in enumerate(shelf.read(key, handles)):
            if same := twins[handles.item(place) < 0, variant_key(clause)]:
                matched[place] = same.popleft()
        return matched


def _how_read(record: Record) -> object:
    """What must be the same, besides the text, for a reading to stand in for another."""
    return record.source.encoding, record.source.table, record.importer, record.runs_goals
