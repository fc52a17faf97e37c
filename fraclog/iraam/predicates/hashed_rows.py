"""Hash indexes of a block's facts, for the goals in which no one symbol is rare."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce

import numpy as np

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
from fraclog.prolog.terms import Term, deref
from fraclog.support.arrays import Ints


class RowHashes:
    """The indexes of one block. Each is made once going without it has cost more than making it.

    Args:
        count: How many facts the block has.
        is_flat: Whether their arguments are all constants.
    """

    def __init__(self, count: int, is_flat: bool) -> None:
        self._count = count
        self._outline = HeadOutline() if is_flat else None
        self._candidates_tried: dict[Pattern, int] = {}
        self._indexes: dict[Pattern, _HashedRows] = {}

    def runs(
        self, goal: Sequence[Term], candidates: int, read: Callable[[], Iterable[Sequence[Term]]]
    ) -> tuple[Hashable, list[Ints]] | None:
        """The rows that may match a goal, in a few runs that each ascend, after a name for them.

        Args:
            goal: The goal's arguments.
            candidates: How many facts must be tried if this returns None, for want of an index.
            read: Decodes the arguments of every fact.
        """
        known = self._outline
        outline = known or HeadOutline()
        parts: Parts = []
        pattern = pattern_of(outline.opened(goal), parts, outline.most_hashed, DEEPEST)
        if len(parts) < 2 and not any(type(deref(term)) is tuple for term in goal):
            return None  # one constant's discs have told all that there is to tell
        if known is None or pattern not in self._indexes:
            tried = self._candidates_tried.get(pattern, 0) + candidates
            self._candidates_tried[pattern] = tried
            if tried <= 2 * self._count:
                return None
            if known is None:
                self._outline = reduce(HeadOutline.widened, read(), outline)
                return self.runs(goal, tried, read)
            heads = map(outline.opened, read())
            hashed = (parts_of(head, pattern, outline.most_hashed) for head in heads)
            self._indexes[pattern] = _HashedRows(hashed)
        runs = self._indexes[pattern].runs(parts)
        return (pattern, *(run.item(0) for run in runs if len(run))), runs


class _HashedRows:
    """Rows by the hash of their parts, in arrays. `rows` gives each row's parts in turn."""

    def __init__(self, rows: Iterable[Parts]) -> None:
        self._open_places: set[tuple[int, ...]] = set()
        hashes = []
        for parts in rows:
            self._open_places.add(open_places(parts) if None in parts else ())
            hashes.append(hash(tuple(parts)))
        self._rows = np.argsort(hashes, kind="stable").astype(np.int32)
        self._hashes = np.array(hashes, dtype=np.int64)[self._rows].data

    def runs(self, parts: Parts) -> list[Ints]:
        keys = {hash_without(places, parts) for places in self._open_places}
        hashes = self._hashes
        return [self._rows[bisect_left(hashes, key) : bisect_right(hashes, key)] for key in keys]
