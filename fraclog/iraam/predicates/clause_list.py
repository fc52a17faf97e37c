"""Clauses in order, which come and go one at a time, each at a constant cost on average.

A clause that is removed stays in its buckets. When most of the entries are dead, they are swept.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import takewhile
from operator import attrgetter
from typing import TypeAlias

from fraclog.iraam.predicates.buckets import (
    Bucket,
    Entries,
    alive_at,
    bucket_of,
    joined,
    living_in,
    merged,
)
from fraclog.iraam.predicates.entries import ALIVE, ClauseEntry
from fraclog.iraam.predicates.head_outline import HeadOutline
from fraclog.iraam.predicates.patterns import (
    DEEPEST,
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

_FEW_CLAUSES, _FEW_LEVELS = 32, 2
"""Among so few clauses, a look further into a goal would cost more than it saves."""

_USUAL_PATTERNS, _MOST_PATTERNS = 8, 16
"""Goals may have more patterns than can be kept, and to make an index for each call would be
quadratic. So past the usual number, a goal first tries the indexes of some single arguments."""

_MOST_TRIED_SINGLY = 4
_FEWEST_SWEPT = 64

by_clause_id = attrgetter("clause_id")

HeadReader: TypeAlias = Callable[[ClauseEntry], Sequence[Term]]
"""Gives the arguments by which an entry is filed."""

_Index: TypeAlias = dict[tuple[int, ...], dict[int, Bucket]]
"""Buckets by which of the parts their clauses leave open, and then by the hash of the others."""

_UNREAD: tuple[HeadOutline, dict[Pattern, _Index]] = HeadOutline(), {}
"""Stands in until a goal binds an argument, since a queue needs neither outline nor index."""


class ClauseList:
    """`entries`, which are in order, with a hash index for each pattern that goals have had."""

    __slots__ = ("_all", "_dead", "_indexes", "by_id")

    def __init__(self, entries: Sequence[ClauseEntry] = ()) -> None:
        self.by_id = {entry.clause_id: entry for entry in entries}
        """The living entries, in the order in which they came."""
        self._all = bucket_of(list(entries))
        self._indexes: dict[HeadReader, tuple[HeadOutline, dict[Pattern, _Index]]] = {}
        self._dead = 0

    def in_order(self) -> list[ClauseEntry]:
        """The living entries."""
        return living_in(self._all)

    def latest(self, clause_id: int) -> list[ClauseEntry]:
        """The living entries that came last, as far back as their ids are above `clause_id`."""
        newest_first = reversed(self.by_id.values())
        return list(takewhile(lambda entry: entry.clause_id > clause_id, newest_first))[::-1]

    def add(self, entry: ClauseEntry, arguments: Sequence[Term], first: bool) -> None:
        """Add `entry`, whose head has `arguments`, after the others or else `first`."""
        entry.died = 0  # until it is filed everywhere, so that an interruption adds nothing
        self._all = joined(self._all, entry, first)
        for read, (outline, indexes) in self._indexes.items():
            head = arguments if entry.rule is None else read(entry)
            wider = outline if entry.is_flat else outline.widened(head)
            if wider is not outline:
                self._indexes[read] = wider, {}
                continue
            if outline.places:
                head = outline.opened(head)
            for pattern, index in indexes.items():
                _file(index, entry, parts_of(head, pattern, outline.most_hashed), first)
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
        self, arguments: Sequence[Term], version: int, read: HeadReader = ClauseEntry.arguments
    ) -> Entries:
        """The entries that may unify with a goal.

        Args:
            arguments: The goal's arguments.
            version: The predicate's present version.
            read: Gives what an entry has to unify with them.
        """
        size = len(self.by_id)
        if size < 2:
            return list(self.by_id.values())
        if size <= _MOST_UNINDEXED:
            return alive_at(self._all, version)
        known = self._indexes.get(read)
        outline, indexes = known or _UNREAD
        parts: Parts = []
        opened = outline.opened(arguments) if outline.places else arguments
        levels = DEEPEST if size > _FEW_CLAUSES else _FEW_LEVELS
        pattern = pattern_of(opened, parts, outline.most_hashed, levels)
        if not parts:
            return alive_at(self._all, version)
        if not known:
            self._outline(read)
            return self.matching(arguments, version, read)
        if index := indexes.get(pattern):
            return _look_up(index, parts, version)
        for single in _single_arguments(pattern) if len(indexes) >= _USUAL_PATTERNS else ():
            index = indexes.get(single) or self._index(read, single)
            found = _look_up(index, parts_of(opened, single, outline.most_hashed), version)
            if type(found) is list:
                return found
        return _look_up(indexes.get(pattern) or self._index(read, pattern), parts, version)

    def _outline(self, read: HeadReader) -> None:
        heads = (read(entry) for entry in self.in_order() if not entry.is_flat)
        self._indexes[read] = reduce(HeadOutline.widened, heads, HeadOutline()), {}

    @collector_paused()
    def _index(self, read: HeadReader, pattern: Pattern) -> _Index:
        outline, indexes = self._indexes[read]
        if len(indexes) >= _MOST_PATTERNS:
            del indexes[next(iter(indexes))]
        index: _Index = {}
        for entry in self.in_order():
            parts = parts_of(outline.opened(read(entry)), pattern, outline.most_hashed)
            _file(index, entry, parts, first=False)
        indexes[pattern] = index
        return index

    def _sweep(self) -> None:
        self._all = bucket_of(self.in_order())
        for _, indexes in self._indexes.values():
            for index in indexes.values():
                for places, buckets in index.items():
                    index[places] = _swept(buckets)
        self.by_id = dict(self.by_id.items())  # a dict does not shrink by itself
        self._dead = 0


def _single_arguments(pattern: Pattern) -> list[Pattern]:
    """For the first few arguments that `pattern` binds, the pattern that binds only that one."""
    places = [place for place, bound in enumerate(pattern) if bound is True]
    return [
        tuple(other == place for other in range(len(pattern)))
        for place in places[:_MOST_TRIED_SINGLY]
    ]


def _look_up(index: _Index, parts: Parts, version: int) -> Entries:
    if len(index) == 1 and _NONE_OPEN in index:  # as when all the clauses are ground
        bucket = index[_NONE_OPEN].get(hash(tuple(parts)))
        return alive_at(bucket, version) if bucket else []
    found = []
    for places, buckets in index.items():
        if bucket := buckets.get(hash_without(places, parts)):
            found.append(alive_at(bucket, version))
    return merged(found, by_clause_id)


def _file(index: _Index, entry: ClauseEntry, parts: Parts, first: bool) -> None:
    places = open_places(parts) if None in parts else ()
    buckets = index.get(places)
    if buckets is None:
        buckets = index[places] = {}
    key = hash(tuple(parts))
    bucket = buckets.get(key)
    buckets[key] = (entry,) if bucket is None else joined(bucket, entry, first)


def _swept(buckets: dict[int, Bucket]) -> dict[int, Bucket]:
    """The buckets without their dead entries, and without any that has no others."""
    kept: dict[int, Bucket] = {}
    for key, bucket in buckets.items():
        if type(bucket) is tuple and len(bucket) == 1:  # as nearly all are
            if bucket[0].died == ALIVE:
                kept[key] = bucket
        elif living := living_in(bucket):
            kept[key] = bucket_of(living)
    return kept
