"""One load: a consult or a make, with every file that it brings in and every goal that it runs."""

from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fraclog.kb.loading.data import load_model, load_table, planes_warning
from fraclog.kb.loading.goals import GoalRunner
from fraclog.kb.loading.ledger.cursor import Cursor
from fraclog.kb.loading.ledger.records import Record
from fraclog.kb.loading.ledger.staleness import Staleness
from fraclog.kb.loading.models import SavedModel, open_model
from fraclog.kb.loading.program import LoadedProgram
from fraclog.kb.loading.reports import Reports
from fraclog.kb.loading.settings import OCCURS_CHECK
from fraclog.kb.loading.sources import Source, find_named, stamp_of
from fraclog.prolog.errors import Halt, PrologError
from fraclog.prolog.loading.consult import Consultation
from fraclog.prolog.loading.host import LOAD_DEPTH, Import, SourceText, Summary
from fraclog.prolog.loading.imports import take_imports
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Key, Term
from fraclog.support.budget import OverBudgetError
from fraclog.support.errors import LimitError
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


class Load:
    """Reads sources into a program, all or none. It is the `Host` of each file that it consults.

    Args:
        program: What is loaded into.
        options: Which goals to run.
    """

    def __init__(self, program: LoadedProgram, options: LoadOptions) -> None:
        self._program, self.engine, self._ledger = program, program.engine, program.ledger
        self._options = options
        self._reports = Reports(quiet=program.transcript is not None)
        self.problems = self._reports.problems
        self.cursor = Cursor(program.ledger, program.store, program.engine.declarations)
        self._goals = GoalRunner(self.engine, self.cursor, self._reports, options.timeout)
        self._base_depth: int | None = None
        """How many records were open when reading began; None while nothing is being read."""
        self._is_broken = False
        """Whether some file was left half read, so that the load cannot stand."""
        self._to_initialize: list[Record] = []
        self._file_count = 0

    def consult(
        self, source: Source, request: Import, *, again: bool, saved: SavedModel | None = None
    ) -> None:
        """Load a source, for the user or for a goal.

        Args:
            source: What to load.
            request: Who loads it.
            again: Whether to read it even if it is loaded and has not changed.
            saved: Its model, if it is one and has been read already.
        """
        with self._all_or_nothing():
            record = self._request(source, request, again=again, saved=saved)
            if self.cursor.records or record not in self.cursor.staleness.just_read:
                take_imports(self, record.summary, request)

    def make(self) -> None:
        """Load again each file that has changed."""
        with self._all_or_nothing():
            self.cursor.staleness.checks_every_file = True

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        cursor, halt = self.cursor, None
        if self._base_depth is not None:  # a directive's consult/1 stands or falls with its file
            yield
            return
        self._is_broken, self._to_initialize, self._file_count = False, [], 0
        with cursor.between_parts():
            cursor.staleness, cursor.ownership.disturbed = Staleness(self._ledger), set()
            try:
                self._base_depth = len(cursor.records)
                names_before = dict(self.engine.declarations.names)
                with self._program.transaction():
                    cursor.open_part()
                    try:
                        yield
                        self._read_stale_files()
                    except Halt as error:  # it ends the reading, and what has been read stands
                        halt = error
                    self._reports.raise_problems()
                    cursor.close_part()
                    self._settle(names_before)
            finally:
                self._base_depth = None
        if halt:
            raise halt
        self._initialize_waiting()
        if cursor.ownership.disturbed:  # what those goals asserted belongs at its file's place
            with cursor.between_parts(), self._program.transaction():
                cursor.ownership.arrange(self.engine.declarations.multifile)

    def _read_stale_files(self) -> None:
        staleness = self.cursor.staleness
        while not self.problems and (stale := staleness.next_stale()):
            if stale in self.cursor.records:  # it is its initialization goal that is loading
                staleness.just_read.add(stale)
            else:
                self._initialize_waiting()  # the stale file may depend on what these goals do
                self._read_again(stale)

    def _settle(self, names_before: Mapping[tuple[str, Key], str]) -> None:
        """Drop the files that nothing loads any more, and put the rest in order."""
        ledger, ownership = self._ledger, self.cursor.ownership
        reachable = set(ledger.walk())
        for record in [record for record in ledger.records.values() if record not in reachable]:
            ownership.release(ledger.records.pop(record.source_id))
        if self.cursor.staleness.is_reloading:
            self.engine.declarations.reset(ledger.declared())
        for (module, key), name in self.engine.declarations.names.items():
            # A module's own predicate changes its stored name as it enters or leaves the exports.
            old_name = names_before.get((module, key), name)
            if {old_name, name} == {key[0], f"{module}:{key[0]}"}:
                ownership.rename_asserted((old_name, key[1]), name)
        multifile = self.engine.declarations.multifile
        ownership.arrange(multifile)
        for message in ownership.overlaps(self.cursor.staleness.just_read, multifile):
            self.warn(message)
        ownership.disturbed = set()
        self._reports.finish()

    def _request(
        self, source: Source, request: Import, *, again: bool, saved: SavedModel | None = None
    ) -> Record:
        """Note that a source is loaded at this place, and read it if need be."""
        source_id, open_records = self._ledger.identify(source), self.cursor.records
        old = self._ledger.records.get(source_id)
        if old is None and source.path and (includers := self._ledger.includers(source.path)):
            for record in includers:  # its clauses are theirs, and must not be added twice
                if again and record not in open_records:
                    self._read_again(record)
            return includers[0]
        self.cursor.note_loading(source_id)
        if old and (old in open_records or not (again or old.has_changed())):
            return old
        if open_records:
            runs_goals, turn = open_records[-1].runs_goals, open_records[-1].turn
        else:
            turns = [record.turn for record in self._ledger.records.values()]
            runs_goals, turn = self._options.runs_directives, max(turns, default=0) + 1
        record = Record(source, source_id, request, runs_goals, turn)
        self._read(record, saved)
        return record

    def _read_again(self, old: Record) -> None:
        record = Record(old.absolute_source, old.source_id, old.request, old.runs_goals, old.turn)
        self._read(record, is_stale=True)

    def _read(
        self, record: Record, saved: SavedModel | None = None, *, is_stale: bool = False
    ) -> None:
        cursor, old = self.cursor, self._ledger.records.get(record.source_id)
        cursor.staleness.note_reading(record, old, is_stale=is_stale)
        self._ledger.records[record.source_id] = record
        if old and old.sets_occurs_check:
            self.engine.settings.pop(OCCURS_CHECK, None)
        try:
            with cursor.inside(record, replacing=old):
                LOAD_DEPTH.check(len(cursor.records))
                self._fill(record, saved)
                if record.source_id in self._ledger.roots:
                    take_imports(self, record.summary, record.request)
        except BaseException:
            self._is_broken = True
            raise
        if len(cursor.records) == self._base_depth:
            self._to_initialize.append(record)  # once the load stands, so that Ctrl-C keeps it
        else:
            self._initialize(record)

    def _fill(self, record: Record, saved: SavedModel | None) -> None:
        source = record.source
        if source.path:
            self._note_file(source.path, saved)
        if source.path and source.is_model:
            saved = saved or open_model(source.path)
            self.cursor.release_outdated()
            if message := planes_warning(self._program, saved):
                self.warn(message)
            load_model(self._program, record, self.cursor.part, saved, self.add)
        elif source.is_table:
            load_table(self._program, record, self.add)
        else:
            Consultation(self, record.request, record.summary).read(source.read_text())

    def _note_file(self, path: Path, saved: SavedModel | None = None) -> None:
        self._file_count += 1
        SOURCE_FILES.check(self._file_count)
        # The stamp is taken before the file is read, so that no edit slips between the two.
        self.cursor.records[-1].stamps[path.absolute()] = saved.stamp if saved else stamp_of(path)

    def _initialize_waiting(self) -> None:
        waiting, self._to_initialize = self._to_initialize, []
        for record in waiting:
            self._initialize(record)

    def _initialize(self, record: Record) -> None:
        goals = record.summary.initialization
        is_wanted = record.runs_goals and self._options.runs_initialization and not self.problems
        # The same load may since have read the file again, or dropped it.
        if goals and is_wanted and self._ledger.records.get(record.source_id) is record:
            with self.cursor.inside(record):
                for goal, place in goals:
                    self.run(goal, f"{place}: the initialization goal")

    def _find(self, name: str, beside: Path | None) -> Source:
        folder = beside.parent if beside else Path()
        path = find_named(name, [folder], [folder], self.engine.streams.may_read)
        return self.cursor.records[-1].source._replace(path=path, text="", by_program=True)

    # What follows is the protocol `Host`, which describes the arguments.

    @property
    def runs_goals(self) -> bool:
        """Whether directives that are goals, and expansions, are to be run."""
        return self.cursor.records[-1].runs_goals and not self.problems

    def add(self, clauses: Clauses, with_rules: Set[Key]) -> None:
        """Store clauses, in place of other files' rules for the predicates `with_rules`."""
        if self._program.transcript is not None:
            self._program.transcript.append(clauses)
        self._program.store.load(clauses)
        self.cursor.release_outdated()
        self.cursor.part.with_rules |= with_rules
        contested = with_rules - self.engine.declarations.multifile
        self.cursor.ownership.make_way(self.cursor.records[-1], contested)

    def ask(self, goal: Term) -> Term | None:
        """A goal's first solution, or None. What the file holds depends on the answer."""
        return self._goals.first_solution(goal)

    def run(self, goal: Term, what: str) -> None:
        """Run a goal for its effects, and warn that `what` failed or raised an error if it did."""
        try:
            if not self._goals.holds(goal, what):
                self.warn(f"{what} failed")
        except OverBudgetError:
            raise
        except (PrologError, LimitError) as error:
            # Once the load stands, passing a limit can be an error without undoing anything.
            is_initialization = self._base_depth is None
            if isinstance(error, LimitError) and (self._is_broken or is_initialization):
                raise
            self.warn(f"{what} raised an error: {error}")
        self._reports.show_waiting()

    def load(self, name: str, beside: Path | None, request: Import) -> Summary:
        """Load a file, unless it is loaded and has not changed."""
        return self._request(self._find(name, beside), request, again=False).summary

    def include(self, name: str, beside: Path | None) -> SourceText:
        """The text of a file that the file `beside` includes as `name`."""
        source = self._find(name, beside)
        assert source.path
        self._note_file(source.path)
        self.cursor.records[-1].included.append(source.path.absolute())
        return source.read_text()

    def user_defines(self, key: Key) -> bool:
        """Whether some file gives clauses to this predicate in `user`."""
        return any(key in record.summary.defines for record in self._ledger.records.values())

    def vacate(self, key: Key) -> None:
        """Have the module that stores an export under this plain name store it under another."""
        names = self.engine.declarations.names.items()
        modules = {module for (module, (_, arity)), name in names if (name, arity) == key}
        for record in [entry for entry in self._ledger.walk() if isinstance(entry, Record)]:
            if record.summary.module in modules and record not in self.cursor.records:
                self._read_again(record)

    def warn(self, message: str) -> None:
        """Tell the user of something that is probably not meant."""
        self._reports.warn(message)
