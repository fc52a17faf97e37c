"""Finding the parts that bear on a predicate, whichever timelines they are in."""

from collections.abc import Iterable, Set
from itertools import pairwise
from typing import Any

from fraclog.kb.loading.ledger.records import Part, SourceId
from fraclog.prolog.terms import Key


class PartIndex:
    """All the timelines of a ledger share one, so a replayed part costs nothing for its size.

    During a load it also has the parts that have been taken back.
    """

    def __init__(self) -> None:
        self._parts: set[Part] = set()
        """Those that are wholly entered, even if Ctrl-C has cut a change short."""
        self._changing: dict[Key, set[Part]] = {}
        self._retracting: dict[Key, set[Part]] = {}
        self._defining: dict[Key, set[Part]] = {}
        self._of_source: dict[SourceId | None, set[Part]] = {}

    def changing(self, key: Key) -> Set[Part]:
        """The parts that add to the predicate `key`, or retract from it."""
        return self._changing.get(key, frozenset())

    def changing_from(self, source_id: SourceId | None, key: Key) -> Set[Part]:
        """Those that are `changing` the predicate `key` and come from the source `source_id`."""
        return self.changing(key) & self._of_source.get(source_id, frozenset())

    def retracting(self, key: Key) -> Set[Part]:
        """The parts that retract earlier parts' clauses of the predicate `key`."""
        return self._retracting.get(key, frozenset())

    def defining(self, key: Key) -> Set[Part]:
        """The parts in which a text first gives clauses to the predicate `key` of `user`."""
        return self._defining.get(key, frozenset())

    def is_defined_twice(self, key: Key) -> bool:
        """Whether the texts of two sources give clauses to the predicate `key` of `user`."""
        pairs = pairwise(self.defining(key))
        return any(one.source_id != other.source_id for one, other in pairs)

    def add(self, part: Part) -> None:
        """Enter a finished part, unless that is done."""
        if part not in self._parts:
            for table, entries in self._filed_under(part):
                for entry in entries:
                    table.setdefault(entry, set()).add(part)
            self._parts.add(part)

    def keep_only(self, wanted: Iterable[object]) -> set[Key]:
        """Drop the parts that are not `wanted`, and return the predicates that they change."""
        dropped = self._parts.difference(wanted)
        self._parts -= dropped
        for part in dropped:
            for table, entries in self._filed_under(part):
                for entry in entries:
                    table[entry].remove(part)
                    if not table[entry]:
                        del table[entry]
        return {key for part in dropped for key in part.changed}

    def _filed_under(self, part: Part) -> list[tuple[dict[Any, set[Part]], Iterable[object]]]:
        return [
            (self._changing, part.changed),
            (self._retracting, part.removed),
            (self._defining, part.defines),
            (self._of_source, [part.source_id]),
        ]
