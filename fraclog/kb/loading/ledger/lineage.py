"""One predicate followed through a timeline, so that a file does not pay for those before it."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import chain

import numpy as np

from fraclog.kb.loading.ledger.records import Part, Record, SourceId, is_among
from fraclog.prolog.terms import Key
from fraclog.support.arrays import Ints

_QUERIES = 0
"""The number that stands for the queries, where others stand for sources."""


class Lineage:
    """What some parts leave of one predicate, and which sources have a say in it.

    Args:
        key: The predicate.
        records: The latest reading of each source.
    """

    def __init__(self, key: Key, records: Mapping[SourceId, Record]) -> None:
        self._key, self._records = key, records
        self._numbers: dict[SourceId | None, int] = {None: _QUERIES}
        self._living: Ints = np.zeros((2, 0), dtype=np.int64)
        """In order, each clause that is not retracted: its handle, above its source's number."""
        self._newer: list[tuple[Ints, int]] = []
        """The handles and the source of each later part, until they are wanted in `_living`."""
        self._adders: set[int] = set()
        self._with_rules: set[int] = set()
        self._prevailing = self._prevailing_turn = -1
        self._with_text: set[int] = set()
        self._definers: dict[int, Record] = {}
        """The sources that have changed it since their text first gave it clauses."""

    def add(self, part: Part) -> None:
        """Take in the next part that defines or changes the predicate."""
        key, source_id = self._key, part.source_id
        source = self._numbers.setdefault(source_id, len(self._numbers))
        if key in part.defines:
            self._with_text.add(source)
        if key in part.removed:
            living = self._up_to_date()
            self._living = living[:, ~is_among(living[0], part.removed[key])]
        if key in part.added:
            self._adders.add(source)
            self._newer.append((part.added[key], source))
        if source_id is not None and part.changes(key):
            record = self._records[source_id]
            if source in self._with_text:
                self._definers[source] = record
            if key in part.with_rules:
                self._with_rules.add(source)
                if record.turn >= self._prevailing_turn:
                    self._prevailing, self._prevailing_turn = source, record.turn

    def followed_by(self, part: Part) -> "Lineage":
        """A copy that has one more `part`."""
        self._up_to_date()
        later = copy(self)
        for name, value in vars(self).items():
            if type(value) in (dict, list, set) and value is not self._records:
                setattr(later, name, value.copy())
        later.add(part)
        return later

    def superseded(self) -> set[int]:
        """The sources whose rules give way to a later one's, unless the predicate is multifile."""
        return self._with_rules - {self._prevailing}

    def clauses(self, *, is_multifile: bool, is_final: bool) -> Ints | None:
        """As `Timeline.clauses` for `is_multifile` and `is_final`."""
        losers = set() if is_multifile else self.superseded()
        if self._adders <= losers:
            return None
        living = self._up_to_date()
        if losers:
            living = living[:, ~np.isin(living[1], list(losers))]
        handles, sources = living[0, :], living[1, :]
        if not (is_final and _QUERIES in self._adders):
            return handles
        asserted, loaded = handles[sources == _QUERIES], handles[sources != _QUERIES]
        return np.concatenate([asserted[asserted < 0], loaded, asserted[asserted >= 0]])

    def overlaps(self) -> Iterator[tuple[Record, Record, bool]]:
        """Its last definer, each other one, and whether that one is superseded; those first."""
        definers, losers = self._definers, self.superseded()
        standing = (source for source in reversed(definers) if source not in losers)
        last = next(chain(standing, reversed(definers)), _QUERIES)
        for is_superseded in (True, False) if losers else (False,):
            for source, record in definers.items():
                if source != last and (source in losers) == is_superseded:
                    yield definers[last], record, is_superseded

    def _up_to_date(self) -> Ints:
        if self._newer:
            # Of the clauses that were added in front, the latest come first.
            forwards, backwards = _columns(self._newer), _columns(self._newer[::-1])
            front, back = backwards[:, backwards[0] < 0], forwards[:, forwards[0] >= 0]
            self._living, self._newer = np.hstack([front, self._living, back]), []
        return self._living


def _columns(runs: Sequence[tuple[Ints, int]]) -> Ints:
    """The handles of some runs end to end, each above its run's source."""
    handles, sources = zip(*runs, strict=True)
    return np.array([np.concatenate(handles), np.repeat(sources, list(map(len, handles)))])
