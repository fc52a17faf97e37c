"""Clauses in order, which come and go one at a time, each at a constant cost on average.

Removing a clause only stamps it with the predicate's version, so a call that began earlier still
sees it (the logical update view). When most of the entries are dead, they are swept away.
"""

import heapq
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeAlias

from fraclog.iraam.predicates.entries import ALIVE, ClauseEntry
from fraclog.iraam.predicates.patterns import (
    Parts,
    Pattern,
    hash_without,
    open_places,
    parts_of,
    pattern_of,
)
from fraclog.prolog.terms import Term
from fraclog.support.collector import collector_paused

_MOST_UNINDEXED = 2
"""So few clauses that trying each is quicker than working out a goal's key."""

_NONE_OPEN = ()

_LONGEST_TUPLE = 8
_MOST_PATTERNS = 16
_FEWEST_SWEPT = 64

by_clause_id = attrgetter("clause_id")


class _Chain:
    """A long run of entries that can grow at both ends while it is being read."""

    __slots__ = ("entries", "skips", "start")

    def __init__(self, entries: list[Any]) -> None:
        self.entries = entries
        self.start = 0
        self.skips: dict[int, tuple[int, int]] = {}
        """For the first of some dead entries: where they end, and a version by which all died."""

    def prepend(self, entry: ClauseEntry) -> None:
        if not self.start:  # open calls keep the old list
            room = len(self.entries)
            self.entries, self.start, self.skips = [None] * room + self.entries, room, {}
        self.entries[self.start - 1] = entry
        self.start -= 1

    def alive_at(self, version: int) -> Iterator[ClauseEntry]:
        return _walk(self.entries, self.start, len(self.entries), self.skips, version)


def _walk(
    entries: list[ClauseEntry], at: int, stop: int, skips: dict[int, tuple[int, int]], version: int
) -> Iterator[ClauseEntry]:
    while at < stop:
        if entries[at].died > version:
            yield entries[at]
            at += 1
            continue
        # Each call notes the dead that it crossed, or a queue would be quadratic.
        first_dead = at
        while at < stop and entries[at].died <= version:
            end, dead_by = skips.get(at, (at + 1, version))
            at = end if dead_by <= version else at + 1
        skips[first_dead] = at, version


_Bucket: TypeAlias = tuple[ClauseEntry, ...] | _Chain
"""Entries in order. Most keys have only a few, and those are a tuple that each change replaces."""

_Index: TypeAlias = dict[tuple[int, ...], dict[int, _Bucket]]
"""Buckets by which of the parts their clauses leave open, and then by the hash of the others."""


class ClauseList:
    """`entries`, which are in order, with a hash index for each pattern that goals have had."""

    __slots__ = ("_all", "_dead", "_indexes", "by_id")

    def __init__(self, entries: Sequence[ClauseEntry] = ()) -> None:
        self.by_id = {entry.clause_id: entry for entry in entries}
        """The living entries, in the order in which they came."""
        self._all = _bucket_of(list(entries))
        self._indexes: dict[Pattern, _Index] = {}
        self._dead = 0

    def in_order(self) -> list[ClauseEntry]:
        """The living entries."""
        return _living(self._all)

    def add(self, entry: ClauseEntry, arguments: Sequence[Term], first: bool) -> None:
        """Add `entry`, whose head has `arguments`, after the others or else `first`."""
        entry.died = 0  # until it is filed everywhere, so that an interruption adds nothing
        self._all = _joined(self._all, entry, first)
        for pattern, index in self._indexes.items():
            _file(index, entry, parts_of(arguments, pattern), first)
        entry.died = ALIVE
        self.by_id[entry.clause_id] = entry

    def erase(self, entry: ClauseEntry, version: int) -> None:
        """Hide `entry` from the calls that begin at `version` or later."""
        self._dead += 1
        if self._dead > len(self.by_id) + _FEWEST_SWEPT:
            self._sweep()
        entry.died = version
        del self.by_id[entry.clause_id]

    def matching(
        self, arguments: Sequence[Term], version: int
    ) -> list[ClauseEntry] | Iterator[ClauseEntry]:
        """In order, the entries that may unify with `arguments`. `version` is the present one."""
        size = len(self.by_id)
        if size < 2:
            return list(self.by_id.values())
        parts: Parts = []
        pattern = pattern_of(arguments, parts) if size > _MOST_UNINDEXED else ()
        if not parts:
            return _alive_at(self._all, version)
        index = self._indexes.get(pattern) or self._index(pattern)
        if len(index) == 1 and _NONE_OPEN in index:  # as when all the clauses are ground
            bucket = index[_NONE_OPEN].get(hash(tuple(parts)))
            return _alive_at(bucket, version) if bucket else []
        found = []
        for places, buckets in index.items():
            if bucket := buckets.get(hash_without(places, parts)):
                found.append(_alive_at(bucket, version))
        if len(found) < 2:
            return found[0] if found else []
        merged: Iterator[ClauseEntry] = heapq.merge(*found, key=by_clause_id)
        return list(merged) if all(type(entries) is list for entries in found) else merged

    @collector_paused()
    def _index(self, pattern: Pattern) -> _Index:
        if len(self._indexes) >= _MOST_PATTERNS:
            del self._indexes[next(iter(self._indexes))]
        index: _Index = {}
        for entry in self.in_order():
            _file(index, entry, parts_of(entry.arguments(), pattern), first=False)
        self._indexes[pattern] = index
        return index

    def _sweep(self) -> None:
        self._all = _bucket_of(self.in_order())
        for index in self._indexes.values():
            for places, buckets in index.items():
                index[places] = _swept(buckets)
        self.by_id = dict(self.by_id.items())  # a dict does not shrink by itself
        self._dead = 0


def _file(index: _Index, entry: ClauseEntry, parts: Parts, first: bool) -> None:
    places = open_places(parts) if None in parts else ()
    buckets = index.get(places)
    if buckets is None:
        buckets = index[places] = {}
    key = hash(tuple(parts))
    bucket = buckets.get(key)
    buckets[key] = (entry,) if bucket is None else _joined(bucket, entry, first)


def _swept(buckets: dict[int, _Bucket]) -> dict[int, _Bucket]:
    """The buckets without their dead entries, and without any that has no others."""
    kept: dict[int, _Bucket] = {}
    for key, bucket in buckets.items():
        if type(bucket) is tuple and len(bucket) == 1:  # as nearly all are
            if bucket[0].died == ALIVE:
                kept[key] = bucket
        elif living := _living(bucket):
            kept[key] = _bucket_of(living)
    return kept


def _joined(bucket: _Bucket, entry: ClauseEntry, first: bool) -> _Bucket:
    """The bucket with one more entry."""
    if isinstance(bucket, tuple):
        if len(bucket) < _LONGEST_TUPLE:
            return (entry, *bucket) if first else (*bucket, entry)
        living = _living(bucket)
        return _bucket_of([entry, *living] if first else [*living, entry])
    if first:
        bucket.prepend(entry)
    else:
        bucket.entries.append(entry)
    return bucket


def _bucket_of(entries: list[ClauseEntry]) -> _Bucket:
    return tuple(entries) if len(entries) <= _LONGEST_TUPLE else _Chain(entries)


def _living(bucket: _Bucket) -> list[ClauseEntry]:
    entries = bucket if isinstance(bucket, tuple) else bucket.entries[bucket.start :]
    return [entry for entry in entries if entry.died == ALIVE]


def _alive_at(bucket: _Bucket, version: int) -> list[ClauseEntry] | Iterator[ClauseEntry]:
    if isinstance(bucket, tuple):
        alive = []
        for entry in bucket:  # on so few, a comprehension costs twice as much
            if entry.died == ALIVE:
                alive.append(entry)
        return alive
    return bucket.alive_at(version)
