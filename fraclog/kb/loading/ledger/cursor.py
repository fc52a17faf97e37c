"""The place in the ledger at which a load stands."""

from collections.abc import Iterator
from contextlib import contextmanager

from fraclog.iraam.store.store import FractalStore
from fraclog.kb.loading.ledger.ownership import Ownership
from fraclog.kb.loading.ledger.records import Ledger, Part, Record, SourceId
from fraclog.kb.loading.ledger.staleness import Staleness
from fraclog.prolog.syntax.declarations import Declarations


class Cursor:
    """Keeps one part open, which is given whatever is added or declared until it is closed.

    Args:
        ledger: The program's sources.
        store: Its clauses.
        declarations: Its declarations.

    Attributes:
        records: The files that are being read or initialized, innermost last.
        part: The open part, of the last of those or else of the user's queries.
    """

    def __init__(self, ledger: Ledger, store: FractalStore, declarations: Declarations) -> None:
        self._ledger, self._store, self._declarations = ledger, store, declarations
        self.ownership = Ownership(store, ledger)
        self.staleness = Staleness(ledger)
        self.records: list[Record] = []
        self._outdated: list[Record] = []
        self._rewinds = False
        """Until a file is read again, the cursor is at the ledger's end and needs no rewinding."""
        self.part = Part(None)
        self._entries.append(self.part)

    @property
    def _entries(self) -> list[Part | SourceId]:
        return self.records[-1].entries if self.records else self._ledger.roots

    def note_loading(self, source_id: SourceId) -> None:
        """Note that a source is loaded at this place."""
        with self.between_parts():
            if source_id not in self._entries:
                self._entries.append(source_id)

    @contextmanager
    def inside(self, record: Record, replacing: Record | None = None) -> Iterator[None]:
        """Stand at the end of a record.

        Args:
            record: The record.
            replacing: Its source's old record. That stays until `release_outdated`, so that other
                threads' queries do not go without it all the time that a large file is read.
        """
        with self.between_parts():
            self.records.append(record)
            self._outdated += [replacing] if replacing else []
            try:
                self.open_part()
                yield
            finally:
                try:
                    self.close_part()
                finally:
                    self.records.pop()

    @contextmanager
    def between_parts(self) -> Iterator[None]:
        """Have no part open."""
        self.close_part()
        try:
            yield
        finally:
            self.open_part()

    def release_outdated(self) -> None:
        """Take out the clauses of the records that are being replaced."""
        while self._outdated:
            self.ownership.release(self._outdated.pop())

    def open_part(self) -> None:
        """Open a part, with the declarations that a fresh load would have at this place."""
        self.part = Part(self.records[-1] if self.records else None)
        self._entries.append(self.part)
        if self.records:
            self.ownership.watch()
        self._rewinds = self._rewinds or self.staleness.is_reloading
        if self._rewinds:
            self._declarations.reset(self._ledger.declared(before=self.part))

    def close_part(self) -> None:
        """Give the open part what has been added and declared since it was opened."""
        part = self.part
        part.declared |= self._declarations.take_recent()
        if part.record:
            self.release_outdated()
            changed = self.ownership.claim(part)
            if part.is_computed:
                self.staleness.edited_by_goals |= changed & self._store.edited
        if not (part.declared or part.keys or part.is_computed) and part in self._entries:
            self._entries.remove(part)
