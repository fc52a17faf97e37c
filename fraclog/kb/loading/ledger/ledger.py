"""The history of a program: what the user has loaded and changed, and what came of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fraclog.iraam.store.store import FractalStore
from fraclog.kb.loading.ledger.index import PartIndex
from fraclog.kb.loading.ledger.journal import Journal
from fraclog.kb.loading.ledger.namesakes import Inclusions, folded, is_same_file
from fraclog.kb.loading.ledger.records import Part, Record, SourceId, added_by
from fraclog.kb.loading.ledger.roots import Roots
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
        journal: Undoes a failed load's changes to the roots, the shelf and the load's memo.
        roots: In order, the sources that the user has loaded, and what queries did between them.
        steps: Every reading and finished part that those have led to, in order. Others may append
            to it, but change it only through `take_back` and `replace`. Those make a new list, so
            whoever has the old one still has the old steps.
        index: Finds the parts that bear on a predicate.
        shelf: Has the clauses that the parts name.
        refused: The user's files that have never loaded for their errors, each with the stamps of
            the files at fault.
        saves: The models that have been saved from this program, each with its file's stamp.
    """

    def __init__(self, store: FractalStore) -> None:
        self.journal = Journal()
        self.roots = Roots(self.journal)
        self.steps: list[Step] = []
        self.index = PartIndex()
        self.shelf = Shelf(store, self.journal)
        self.saves: dict[Path, Stamp] = {}
        self.refused: dict[SourceId, tuple[Source, dict[Path, Stamp]]] = {}
        self._timelines = TimelineCache(self.index)
        self._has_lost_steps = False
        """Whether the index may have parts that are no longer steps."""
        self._inclusions = Inclusions()
        self._by_folded_name: dict[str, set[Path]] = {}

    @contextmanager
    def remembering(self) -> Iterator[Callable[[], None]]:
        """Yield a function that puts back the roots, the steps and the shelf as they are now."""
        steps, count, is_nested = self.steps, len(self.steps), self.journal.is_open

        def undo() -> None:
            undo_journal()
            if not is_nested:  # or else the load goes on, and needs the parts that it took back
                self.index = PartIndex()
            self._set_steps(steps[:count])

        with self.journal.remembering() as undo_journal:
            yield undo

    def take_back(self, start: int) -> None:
        """Drop the steps from `start` on."""
        if start < len(self.steps):
            self._set_steps(self.steps[:start])

    def replace(self, place: int, queries: Part, revised: Part) -> None:
        """Put a `revised` part in the stead of some `queries`, at this `place` among the roots."""
        self.roots.put(place, revised)
        self._set_steps([revised if step is queries else step for step in self.steps])

    def _set_steps(self, steps: list[Step]) -> None:
        self._timelines, self._has_lost_steps = TimelineCache(self.index), True
        self.steps = steps

    def timeline(self) -> Timeline:
        """The program after the steps so far. Later steps may be added to it."""
        return self._timelines.after(self.steps, len(self.steps))

    def records(self) -> dict[SourceId, Record]:
        """The latest reading of each source, in the order in which they were first read."""
        return {step.source_id: step for step in self.steps if isinstance(step, Record)}

    def homes(self) -> Iterator[Path]:
        """The folders of the sources that the user named, in order, or else the working directory.

        They are found one by one, as the first is nearly always the one that is wanted.
        """
        records, seen = self.timeline().records, set()
        for step in self.steps:
            if isinstance(step, Record):
                source = records.get(step.source_id, step).absolute_source
                if not source.by_program and source.folder not in seen:
                    seen.add(source.folder)
                    yield source.folder
        if not seen:
            yield Path()

    def identify(self, source: Source) -> SourceId:
        """The key of a source, which is the same through any symbolic link to its file."""
        if source.path is None:
            return source.text
        path = real_path(source.path)
        namesakes = self._by_folded_name.setdefault(folded(str(path)), set())
        if path not in namesakes:
            path = next((other for other in namesakes if is_same_file(path, other)), path)
        namesakes.add(path)
        return path

    def includers(self, source: Source) -> list[Record]:
        """The records of the files that include this one."""
        path, records = source.path, self.timeline().records
        if path is None:
            return []
        return [
            record
            for record in map(records.get, self._inclusions.candidates(path))
            if record and any(is_same_file(path, other) for other in record.included)
        ]

    def note_included(self, path: Path, includer: Record) -> None:
        """Note that a reading, the `includer`, takes in the text of the file at `path`."""
        includer.included.append(path.absolute())
        self._inclusions.note(path, includer.source_id)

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
        keys = {key for part in timeline.parts for key in part.edited}
        for step in self.steps:
            if isinstance(step, Part) and step not in timeline.places:
                keys.update(step.added)
        for key in timeline.changed():
            is_multifile = ("multifile", key) in timeline.declared
            is_contested = len(timeline.history(key)) > 1 and not is_multifile
            if is_contested and timeline.lineage(key).superseded():
                keys.add(key)
        return keys

    def drop_unneeded(self) -> None:
        """Let go of the parts that are no longer steps, and of removed clauses that no step has."""
        self.timeline()  # which enters the latest steps in the index
        less_needed = self.index.keep_only(self.steps) if self._has_lost_steps else set()
        self._has_lost_steps = False
        self.shelf.keep_only(lambda key: added_by(self.index.changing(key), key), less_needed)
