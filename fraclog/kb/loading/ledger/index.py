"""Finding the parts that bear on a predicate, whichever timelines they are in."""

from collections.abc import Iterable, Set
from itertools import pairwise

from fraclog.kb.loading.ledger.records import Part
from fraclog.prolog.terms import Key


class PartIndex:
    """All the timelines of a ledger share one, so a replayed part costs nothing for its size.

    During a load it also has the parts that have been taken back.
    """

    def __init__(self) -> None:
        self._parts: set[Part] = set()
        """Those that are wholly entered, even if Ctrl-C has cut a change short."""
        self._changing: dict[Key, set[Part]] = {}
        self._defining: dict[Key, set[Part]] = {}

    def changing(self, key: Key) -> Set[Part]:
        """The parts that add to the predicate `key`, or retract from it."""
        return self._changing.get(key, frozenset())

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
            for key in part.changed:
                self._changing.setdefault(key, set()).add(part)
            for key in part.defines:
                self._defining.setdefault(key, set()).add(part)
            self._parts.add(part)

    def keep_only(self, wanted: Iterable[object]) -> set[Key]:
        """Drop the parts that are not `wanted`, and return the predicates that they change."""
        dropped = self._parts.difference(wanted)
        self._parts -= dropped
        for part in dropped:
            _withdraw(part, part.changed, self._changing)
            _withdraw(part, part.defines, self._defining)
        return {key for part in dropped for key in part.changed}


def _withdraw(part: Part, keys: Set[Key], table: dict[Key, set[Part]]) -> None:
    for key in keys:
        table[key].remove(part)
        if not table[key]:
            del table[key]
