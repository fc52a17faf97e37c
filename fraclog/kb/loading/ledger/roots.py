"""What the user has done, in order: the sources loaded, and the queries between those loads."""

from collections.abc import Iterator

from fraclog.kb.loading.ledger.journal import Journal
from fraclog.kb.loading.ledger.records import Part, Root, SourceId


class Roots:
    """A list of roots and of queries' parts, in which a source's roots are found at once.

    Args:
        journal: Undoes the changes of a load that fails.

    Attributes:
        last_turn: No root has a later turn.
    """

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._by_place: dict[int, Root | Part] = {}
        self._by_source: dict[SourceId, dict[int, Root]] = {}
        self.last_turn = 0

    def __len__(self) -> int:
        return len(self._by_place)

    def __iter__(self) -> Iterator[Root | Part]:
        return iter(self._by_place.values())

    @property
    def last(self) -> Root | Part | None:
        """The one at the end, if there is any."""
        return self._by_place.get(len(self) - 1)

    def append(self, root: Root | Part) -> None:
        """Add one at the end."""
        self.put(len(self), root)

    def put(self, place: int, root: Root | Part) -> None:
        """Put a part in the `place` of a part, or a root in that of a root of the same source."""
        self._journal.put(self._by_place, place, root)
        if isinstance(root, Root):
            its_roots = self.of(root.source_id) | {place: root}
            self._journal.put(self._by_source, root.source_id, its_roots)
            self.last_turn = max(self.last_turn, root.turn)

    def of(self, source_id: SourceId) -> dict[int, Root]:
        """The roots of one source, in order and under their places."""
        return self._by_source.get(source_id, {})

    def latest(self, source_id: SourceId) -> Root | None:
        """The root of a source's latest turn, or None if the user has not loaded it."""
        last_first = reversed(self.of(source_id).values())
        return max(last_first, key=lambda root: root.turn, default=None)
