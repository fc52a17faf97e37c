"""Visiting the sources that a load asks for: each is replayed if it can be, and else read."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fraclog.kb.loading.data import add_own_model
from fraclog.kb.loading.goals import GoalRunner
from fraclog.kb.loading.host import SourceHost
from fraclog.kb.loading.ledger.cursor import Cursor
from fraclog.kb.loading.ledger.memo import Memo, Remembered
from fraclog.kb.loading.ledger.records import Entry, Part, Record, Request, Root, SourceId
from fraclog.kb.loading.ledger.staleness import Drift, is_stale
from fraclog.kb.loading.models import SavedModel
from fraclog.kb.loading.program import LoadedProgram
from fraclog.kb.loading.reports import Reports
from fraclog.kb.loading.sources import Source, Stamp
from fraclog.prolog.errors import Halt
from fraclog.prolog.loading.host import LOAD_DEPTH, Import, Imported
from fraclog.prolog.loading.imports import take_imports
from fraclog.prolog.terms import Key
from fraclog.support.errors import FraclogError
from fraclog.support.limits import Limit

SOURCE_FILES = Limit("SOURCE_FILES", 10_000, "the number of files that one program brings in")


class LoadOptions(NamedTuple):
    """Which of a program's goals are run as it loads.

    Attributes:
        runs_directives: Whether a file that the user names, and those that it loads, run any.
        runs_initialization: Whether those include their initialization goals.
        timeout: The most seconds that each may take.
    """

    runs_directives: bool = True
    runs_initialization: bool = True
    timeout: float | None = None


class _ReplayedHalt(Halt):
    """Cuts short the sources that halt/1 cut short before, and ends nothing else."""


class Visits:
    """The sources that one load is in the middle of, and its way into further ones.

    Args:
        program: What is loaded into.
        options: Which goals to run.

    Attributes:
        records: The sources that are being read, replayed or initialized, innermost last.
        consulted: The source that the user is loading, if any. It is read so wherever it comes.
        at_fault: Each file that was missing, or whose reading met an error, with its stamp.
        opened: A model that has been opened already, if its file is to be loaded.
        interruption: What ended a root's goals, and is to be raised once the load stands.
        is_out_of_order: Whether an edited file was found too late to be read at its place.
    """

    def __init__(self, program: LoadedProgram, options: LoadOptions) -> None:
        self.program, self._ledger, self._options = program, program.ledger, options
        self.memo = Memo(program.ledger)
        self.cursor = Cursor(program.ledger, program.store, program.engine, self.memo)
        self.reports = Reports(quiet=program.transcript is not None)
        self.goals = GoalRunner(program.engine, self.cursor, self.reports, options.timeout)
        self.records: list[Record] = []
        self.consulted: Root | None = None
        self.at_fault: list[tuple[Path, Stamp]] = []
        self.opened: SavedModel | None = None
        self.interruption: BaseException | None = None
        self.is_out_of_order = False
        self._just_read: set[SourceId] = set()
        self._unchecked: list[Record] = []
        """The readings since the last warnings were given."""
        self._defined_twice: set[Key] = set()
        """The predicates of this load's readings that another file may define as well."""
        self._drift = Drift()
        self._stands = True
        """Whether no text is half loaded, as when a root's initialization goal runs."""
        self._is_broken = False
        """Whether some file was left half read, so that the load cannot stand."""
        self._file_count = 0

    @property
    def passes_on_limits(self) -> bool:
        """Whether a goal that passes a limit is an error: it undoes nothing, or else must."""
        return self._stands or self._is_broken

    def count_file(self) -> None:
        """Note that one more file is opened."""
        self._file_count += 1
        SOURCE_FILES.check(self._file_count)

    def visit_root(self, root: Root) -> None:
        """Load a source that the user has named. Once its text is in, it stands."""
        try:
            self._visit(Request(root.source, root.source_id, root.importer))
        except _ReplayedHalt:
            pass
        except Halt as halt:
            self.interruption = self.interruption or halt

    def load(self, source: Source, importer: Import, *, again: bool) -> Imported:
        """Load a source for the one that is being read, or for one of its goals.

        Args:
            source: What to load.
            importer: Who loads it.
            again: Whether to read it even if it is loaded and has not changed.

        Returns:
            The exports that the importer takes.
        """
        source_id = self._ledger.identify(source)
        is_replayed = self.memo.has(source_id) and not again
        if source.path and self._ledger.is_own_model(source.path) and not is_replayed:
            self.cursor.prepare()
            add_own_model(self.program, source.path)
            return Imported()
        request = Request(source.absolute(), source_id, importer, again)
        start = len(self.at_fault)
        try:
            with self.cursor.paused(request):
                self._visit(request, source, may_replay=not again)
        except FraclogError:  # a goal may go on without the file
            self.records[-1].failed_loads.update(self.at_fault[start:])
            raise
        return request.taken or Imported()

    def _visit(
        self, request: Request, as_named: Source | None = None, *, may_replay: bool = True
    ) -> None:
        loaded = self._ledger.timeline().records.get(request.source_id)
        if loaded is None and (includers := self._ledger.includers(request.source)):
            for record in includers if request.again else ():  # its clauses are theirs
                again = Request(record.absolute_source, record.source_id, record.importer, True)
                self._visit(again, may_replay=may_replay)
            request.taken = Imported()
        elif loaded and (loaded in self.records or not self._is_due(loaded, request)):
            request.taken = self._import(loaded, request.importer, self._asker)
        else:
            self._load(request, self._new_record(request, as_named or request.source), may_replay)

    def _load(self, request: Request, blank: Record, may_replay: bool) -> None:
        remembered = None
        if may_replay:
            remembered = self.memo.recall(blank, if_unchanged=self._is_reading())
        # Whoever imported from an earlier reading must do so again.
        importers = [
            (part.imported[1], part.source_id)
            for part in self._ledger.timeline().importers.get(blank.source_id, ())
            if part.imported and part.source_id != blank.source_id
        ]
        with self._whole_texts() if self._stands else nullcontext():
            replayed = remembered and self._replay_text(remembered, blank.turn)
            record = replayed or self._read_text(blank)
            for importer, asker in importers:
                self._import(record, importer, asker)
            taken = self._import(record, request.importer, self._asker)
        self._initialize(record, remembered if replayed else None)
        request.taken = taken

    @property
    def _asker(self) -> SourceId | None:
        return self.records[-1].source_id if self.records else None

    def _is_reading(self) -> bool:
        """Whether a source that is read, not replayed, has led here. Only then do edits show."""
        return any(record.source_id in self._just_read for record in self.records)

    def _is_due(self, loaded: Record, request: Request) -> bool:
        """Whether a source that is loaded must be loaded once more."""
        if request.again:
            return True
        if not (self._is_reading() and self._ledger.has_changed(loaded)):
            return False
        if loaded.source_id not in self._just_read:
            self.memo.renew([loaded])
            self.is_out_of_order = True
        return True

    def _new_record(self, request: Request, source: Source) -> Record:
        source_id, root = request.source_id, self.consulted
        if root is None or root.source_id != source_id:
            root = self._ledger.roots.latest(source_id)
        source = root.source if root else source
        askers: list[Root | Record] = [root, *self.records[-1:]] if root else [self.records[-1]]
        runs_goals, turn = askers[0].runs_goals, max(asker.turn for asker in askers)
        return Record(source, source.absolute(), source_id, request.importer, runs_goals, turn)

    @contextmanager
    def _whole_texts(self) -> Iterator[None]:
        """Load a text and those that it loads, all or none. After halt/1, what was read stands."""
        halt = None
        self._stands, self._is_broken, self._file_count = False, False, 0
        try:
            # A root's failure undoes the whole load, and a goal's only what that goal asked for.
            with self.program.transaction() if self.records else nullcontext():
                try:
                    yield
                except Halt as error:
                    halt = error
                self.reports.raise_problems()
        finally:
            self._stands = True
        self.give_warnings()
        if halt:
            raise halt

    def give_warnings(self) -> None:
        """Give the warnings so far, with those about predicates that two files define."""
        if self._just_read:
            timeline = self._ledger.timeline()
            for record in self._unchecked:
                defines = record.summary.defines
                self._defined_twice.update(filter(timeline.index.is_defined_twice, defines))
            self._unchecked = []
            self.reports.finish(timeline.overlaps(self._defined_twice, self._just_read))

    @contextmanager
    def _inside(self, record: Record) -> Iterator[None]:
        self.records.append(record)
        try:
            LOAD_DEPTH.check(len(self.records))
            yield
        except BaseException:
            self._is_broken = True
            raise
        finally:
            self.records.pop()

    def _read_text(self, record: Record) -> Record:
        self._ledger.steps.append(record)
        self._just_read.add(record.source_id)
        self._unchecked.append(record)
        is_opened = self.opened is not None and self.opened.path == record.source.path
        problems_before, is_sound = len(self.reports.problems), False
        try:
            with self._inside(record), self.cursor.recording(record, record.text):
                SourceHost(self, record).read(self.opened if is_opened else None)
            is_sound = len(self.reports.problems) == problems_before
        finally:
            if not is_sound:
                self.at_fault += record.stamps.items()
        return record

    def _replay_text(self, remembered: Remembered, turn: int) -> Record | None:
        """Load a text as it was loaded before. None, with nothing done, if that no longer holds."""
        old = remembered.record
        record = replace(old, turn=turn, text=[], initialization=None)
        if self.reports.problems or not self._starts_stale(record, remembered):
            start = len(self._ledger.steps)
            self._ledger.steps.append(record)
            if self._replay(record, record.text, remembered, old.text):
                return record
            self._ledger.take_back(start)
        if self._ledger.has_changed(old):
            self.memo.renew([old])
        return None

    def _starts_stale(self, record: Record, remembered: Remembered) -> bool:
        """Whether a text depends on a change that has been made already.

        Its replay would fail, and taking that back means building the timeline anew.
        """
        entries, now = remembered.record.text, self._ledger.timeline()
        if not isinstance(entries[0], Part) or record.source_id in now.records:
            return False
        then = remembered.before(entries[0])
        for entry in entries:
            if isinstance(entry, Part):
                if is_stale(entry, record, then, now, self._drift):
                    return True
            elif (entry.source_id in then.records) != (entry.source_id in now.records):
                break  # that file has only moved, so loading it may undo the difference
        return False

    def _replay(
        self, record: Record, entries: list[Entry], remembered: Remembered, old_entries: list[Entry]
    ) -> bool:
        """Add what `old_entries` say to `entries`, or if they no longer hold take all back."""
        start = len(self._ledger.steps)
        with self._inside(record):
            for old in old_entries:
                holds = self._replay_entry(record, entries, remembered, old)
                if not holds and not self.reports.problems:  # after an error, why read more?
                    self.memo.take_back(start)
                    return False
        return True

    def _replay_entry(
        self, record: Record, entries: list[Entry], remembered: Remembered, old: Entry
    ) -> bool:
        if isinstance(old, Part):
            then, now = remembered.before(old), self._ledger.timeline()
            if is_stale(old, record, then, now, self._drift):
                return False
            entries.append(old)
            self._ledger.steps.append(old)
            if old.halts:
                raise _ReplayedHalt(0)
            return True
        request = replace(old, taken=None)
        entries.append(request)
        self._visit(request)
        # A module may export what it takes.
        return old.taken is not None and (not record.summary.module or request.taken == old.taken)

    def _import(self, loaded: Record, importer: Import, asker: SourceId | None) -> Imported:
        """Import from a source if it is a module. This is never replayed, as it takes no text."""
        if not loaded.summary.module:
            return Imported()
        with self.cursor.recording(None, []):
            self.cursor.part.source_id = asker
            self.cursor.part.imported = loaded.source_id, importer
            declarations, defines = self.program.engine.declarations, self.cursor.user_defines
            return take_imports(declarations, defines, loaded.summary, importer)

    def _initialize(self, record: Record, remembered: Remembered | None) -> None:
        is_wanted = record.runs_goals and self._options.runs_initialization
        if not (record.summary.initialization and is_wanted) or self.reports.problems:
            return
        old = remembered.record.initialization if remembered else None
        record.initialization = []
        if remembered and old and self._replay(record, record.initialization, remembered, old):
            return
        record.initialization = []
        try:
            with self._inside(record), self.cursor.recording(record, record.initialization):
                for goal, place in record.summary.initialization:
                    SourceHost(self, record).run(goal, f"{place}: the initialization goal")
        except BaseException as error:
            if self.records or isinstance(error, Halt):
                raise
            self.interruption = self.interruption or error
