"""Entries in order, which may be added and erased while calls are reading them.

Removing a clause only stamps it with the predicate's version, so a call that began earlier still
sees it (the logical update view).
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeAlias, TypeVar

from fraclog.iraam.predicates.entries import ALIVE, ClauseEntry

_LONGEST_TUPLE = 8

T = TypeVar("T")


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


Bucket: TypeAlias = tuple[ClauseEntry, ...] | _Chain
"""Entries in order. Most keys have only a few, and those are a tuple that each change replaces."""

Entries: TypeAlias = Iterable[ClauseEntry]
"""In order. They are a list if they are few."""


def joined(bucket: Bucket, entry: ClauseEntry, first: bool) -> Bucket:
    """The `bucket` with one more `entry`, which goes last or else `first`."""
    if isinstance(bucket, tuple):
        if len(bucket) < _LONGEST_TUPLE:
            return (entry, *bucket) if first else (*bucket, entry)
        living = living_in(bucket)
        return bucket_of([entry, *living] if first else [*living, entry])
    if first:
        bucket.prepend(entry)
    else:
        bucket.entries.append(entry)
    return bucket


def bucket_of(entries: list[ClauseEntry]) -> Bucket:
    """A bucket of `entries`, which are in order."""
    return tuple(entries) if len(entries) <= _LONGEST_TUPLE else _Chain(entries)


def living_in(bucket: Bucket) -> list[ClauseEntry]:
    """The entries of `bucket` that are alive now."""
    entries = bucket if isinstance(bucket, tuple) else bucket.entries[bucket.start :]
    return [entry for entry in entries if entry.died == ALIVE]


def alive_at(bucket: Bucket, version: int) -> Entries:
    """The entries of `bucket` for a call that begins at `version`, which is the present one."""
    if isinstance(bucket, tuple):
        alive = []
        for entry in bucket:  # on so few, a comprehension costs twice as much
            if entry.died == ALIVE:
                alive.append(entry)
        return alive
    return bucket.alive_at(version)


def merged(streams: Sequence[Iterable[T]], key: Callable[[T], int]) -> Iterable[T]:
    """Some `streams`, each in order by `key`, as one. It is a list if they all are."""
    if len(streams) < 2:
        return streams[0] if streams else []
    if set(map(type, streams)) == {list}:
        return sorted(chain(*streams), key=key)
    return heapq.merge(*streams, key=key)
