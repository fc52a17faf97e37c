"""The history of a program: what the user has loaded and changed, and what came of it."""

import unicodedata
from collections.abc import Iterator
from copy import copy
from functools import partial
from pathlib import Path

from fraclog.iraam.store.store import FractalStore
from fraclog.kb.loading.ledger.records import Part, Record, Root, SourceId, added_by
from fraclog.kb.loading.ledger.shelf import Shelf
from fraclog.kb.loading.ledger.timeline import Step, Timeline, TimelineCache
from fraclog.kb.loading.sources import Source, Stamp, is_mended, stamp_of
from fraclog.prolog.terms import Key
from fraclog.support.files import real_path


class Ledger:
    """All that is needed to load a program afresh, or to replay most of that.

    Args:
        store: Holds the clauses.

    Attributes:
        roots: In order, the sources that the user has loaded, and what queries did between them.
        steps: Every reading and finished part that those have led to, in order. Others may append
            to it, but change it only through `take_back` and `replace`.
        shelf: Has the clauses that the parts name.
        refused: The user's files that have never loaded for their errors, each with the stamps of
            the files at fault.
        saves: The models that have been saved from this program, each with its file's stamp.
    """

    def __init__(self, store: FractalStore) -> None:
        self.roots: list[Root | Part] = []
        self.steps: list[Step] = []
        self.shelf = Shelf(store)
        self.saves: dict[Path, Stamp] = {}
        self.refused: dict[SourceId, tuple[Source, dict[Path, Stamp]]] = {}
        self._timelines = TimelineCache()
        self._including: dict[SourceId, None] = {}
        """The sources that have ever included a file."""
        self._by_folded_name: dict[str, set[Path]] = {}

    def copy(self) -> "Ledger":
        """A ledger that later loads leave as it is."""
        twin = copy(self)
        twin.roots, twin.steps, twin.shelf = list(self.roots), list(self.steps), self.shelf.copy()
        twin._timelines = TimelineCache()
        return twin

    def take_back(self, start: int) -> None:
        """Drop the steps from `start` on."""
        if start < len(self.steps):
            self._timelines = TimelineCache()
            del self.steps[start:]

    def replace(self, queries: Part, revised: Part) -> None:
        """Put a `revised` part in the place of some `queries`."""
        self._timelines = TimelineCache()
        self.roots[self.roots.index(queries)] = self.steps[self.steps.index(queries)] = revised

    def timeline(self) -> Timeline:
        """The program after the steps so far. Later steps may be added to it."""
        return self._timelines.after(self.steps, len(self.steps))

    def records(self) -> dict[SourceId, Record]:
        """The latest reading of each source, in the order in which they were first read."""
        return {step.source_id: step for step in self.steps if isinstance(step, Record)}

    def identify(self, source: Source) -> SourceId:
        """The key of a source, which is the same through any symbolic link to its file."""
        if source.path is None:
            return source.text
        path = real_path(source.path)
        # Windows and macOS take names that differ in case or in accents' encoding for the same.
        folded = unicodedata.normalize("NFC", str(path)).casefold()
        namesakes = self._by_folded_name.setdefault(folded, set())
        if path not in namesakes:
            path = next((other for other in namesakes if _is_same_file(path, other)), path)
        namesakes.add(path)
        return path

    def includers(self, source: Source) -> list[Record]:
        """The records of the files that include this one."""
        path, records = source.path, self.timeline().records
        return [
            record
            for record in map(records.get, self._including)
            if path and record and any(_is_same_file(path, other) for other in record.included)
        ]

    def note_included(self, path: Path, includer: Record) -> None:
        """Note that a reading, the `includer`, takes in the text of the file at `path`."""
        includer.included.append(path.absolute())
        self._including[includer.source_id] = None

    def is_own_model(self, path: Path | None) -> bool:
        """Whether a file is a model that was saved from this program."""
        if path is None or not self.saves:
            return False
        return self.saves.get(real_path(path), ()) == stamp_of(path)

    def has_changed(self, record: Record) -> bool:
        """Whether a source's file, one that it includes, or one that it failed to load, differs."""
        return is_mended(record.failed_loads) or any(
            stamp_of(path) != then and not self.is_own_model(path)
            for path, then in record.stamps.items()
        )

    def take_mended(self) -> Iterator[Source]:
        """Each refused file whose errors may have been mended, which is then no longer noted."""
        for source_id, (source, stamps) in list(self.refused.items()):
            if is_mended(stamps):
                del self.refused[source_id]
                yield source

    def unlike_their_text(self) -> set[Key]:
        """The predicates whose clauses are not simply those of their sources' texts, in order."""
        timeline = self.timeline()
        standing = set(timeline.parts)
        keys = {key for part in timeline.parts for key in part.edited}
        for step in self.steps:
            if isinstance(step, Part) and step not in standing:
                keys.update(step.added)
        for key, history in timeline.histories.items():
            if ("multifile", key) not in timeline.declared and timeline.superseded(key, history):
                keys.add(key)
        return keys

    def drop_unneeded_clauses(self) -> None:
        """Let go of the clauses that are neither in the store nor any part's."""
        if self.shelf.has_removed:
            parts = [step for step in self.steps if isinstance(step, Part)]
            self.shelf.keep_only(partial(added_by, parts))


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False
