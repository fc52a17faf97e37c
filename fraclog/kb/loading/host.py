"""Reading one source into a program, and doing for its text what that asks."""

from collections.abc import Set
from pathlib import Path
from typing import Protocol

from fraclog.kb.loading.data import load_model, load_table, planes_warning
from fraclog.kb.loading.goals import GoalRunner
from fraclog.kb.loading.ledger.cursor import Cursor
from fraclog.kb.loading.ledger.records import Record
from fraclog.kb.loading.models import SavedModel, open_model
from fraclog.kb.loading.program import LoadedProgram
from fraclog.kb.loading.reports import Reports
from fraclog.kb.loading.sources import MissingSourceError, Source, Stamp, find_named, stamp_of
from fraclog.prolog.errors import PrologError
from fraclog.prolog.loading.consult import Consultation
from fraclog.prolog.loading.host import Import, Imported, SourceText
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Key, Term
from fraclog.support.budget import OverBudgetError
from fraclog.support.errors import LimitError


class LoadsSources(Protocol):
    """As much of `Visits` as a source that is being read uses."""

    program: LoadedProgram
    cursor: Cursor
    reports: Reports
    goals: GoalRunner
    records: list[Record]
    at_fault: list[tuple[Path, Stamp]]

    @property
    def passes_on_limits(self) -> bool:
        """Whether a goal that passes a limit is an error, and not a warning."""

    def load(self, source: Source, importer: Import, *, again: bool) -> Imported:
        """Load a source at this place, and return the exports that the importer takes."""

    def count_file(self) -> None:
        """Note that one more file is opened."""


class SourceHost:
    """The `Host` of one source.

    Args:
        visits: The load that reads it.
        record: Is filled in as it is read.
    """

    def __init__(self, visits: LoadsSources, record: Record) -> None:
        self._visits, self._record = visits, record
        self._program, self._cursor = visits.program, visits.cursor
        self.engine, self.problems = visits.program.engine, visits.reports.problems

    def read(self, saved: SavedModel | None = None) -> None:
        """Read the source. `saved` is its model, if it is one and has been opened already."""
        record, source = self._record, self._record.source
        if source.path:
            self._note_file(source.path, saved)
        if source.path and source.is_model:
            saved = saved or open_model(source.path)
            if message := planes_warning(self._program, saved):
                self.warn(message)
            load_model(self._program, self._cursor, record, saved, self.add)
        elif source.is_table:
            load_table(self._program, self._cursor, source, self.add)
        else:
            Consultation(self, record.importer, record.summary).read(source.read_text())

    def _note_file(self, path: Path, saved: SavedModel | None = None) -> None:
        self._visits.count_file()
        # The stamp is taken before the file is read, so that no edit slips between the two.
        self._record.stamps[path.absolute()] = saved.stamp if saved else stamp_of(path)

    def _find(self, name: str, beside: Path | None) -> Source:
        folder = beside.parent if beside else Path()
        try:
            path = find_named(name, [folder], [folder], self.engine.streams.may_read)
        except MissingSourceError as error:
            self._visits.at_fault += [(missing, None) for missing in error.sought]
            raise
        return self._record.source._replace(path=path, text="", by_program=True)

    # What follows is the protocol `Host`, which describes the arguments.

    @property
    def runs_goals(self) -> bool:
        """Whether directives that are goals, and expansions, are to be run."""
        return self._record.runs_goals and not self.problems

    def add(self, clauses: Clauses, with_rules: Set[Key]) -> None:
        """Store clauses, in place of other files' rules for the predicates `with_rules`."""
        if self._program.transcript is not None:
            self._program.transcript.append(clauses)
        self._program.store.load(clauses)
        self._cursor.note_rules(with_rules)

    def ask(self, goal: Term) -> Term | None:
        """A goal's first solution, or None. What the file holds depends on the answer."""
        return self._visits.goals.first_solution(goal, self._record)

    def run(self, goal: Term, what: str) -> None:
        """Run a goal for its effects, and warn that `what` failed or raised an error if it did."""
        try:
            if not self._visits.goals.holds(goal, self._record, what):
                self.warn(f"{what} failed")
        except OverBudgetError:
            raise
        except (PrologError, LimitError) as error:
            if isinstance(error, LimitError) and self._visits.passes_on_limits:
                raise
            self.warn(f"{what} raised an error: {error}")
        self._visits.reports.show_waiting()

    def load(self, name: str, beside: Path | None, request: Import) -> Imported:
        """Load a file, unless it is loaded and has not changed, and import from it."""
        return self._visits.load(self._find(name, beside), request, again=False)

    def include(self, name: str, beside: Path | None) -> SourceText:
        """The text of a file that the file `beside` includes as `name`."""
        source = self._find(name, beside)
        assert source.path
        self._note_file(source.path)
        self._program.ledger.note_included(source.path, self._record)
        return source.read_text()

    def has_predicate(self, key: Key) -> bool:
        """Whether the program so far has this stored predicate."""
        return self._cursor.has_predicate(key)

    def user_defines(self, key: Key) -> bool:
        """Whether some file gives clauses to this predicate in `user`."""
        return self._cursor.user_defines(key)

    def vacate(self, key: Key) -> None:
        """Have the module that stores an export under this plain name store it under another."""
        names = self.engine.declarations.names.items()
        modules = {module for (module, (_, arity)), name in names if (name, arity) == key}
        timeline = self._program.ledger.timeline()
        # A module ends after those that it imports from, so it takes their new names.
        last_first = dict.fromkeys(part.source_id for part in reversed(timeline.parts))
        for source_id in reversed(last_first):
            record = None if source_id is None else timeline.records[source_id]
            if record and record.summary.module in modules and record not in self._visits.records:
                self._visits.load(record.absolute_source, record.importer, again=True)

    def warn(self, message: str) -> None:
        """Tell the user of something that is probably not meant."""
        self._visits.reports.warn(message)
