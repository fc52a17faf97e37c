"""Running a program's goals while it loads, and noting which parts of it they touch."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from fraclog.kb.loading.ledger.cursor import Cursor
from fraclog.kb.loading.reports import Reports
from fraclog.kb.loading.settings import OCCURS_CHECK
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import Halt
from fraclog.prolog.terms import Term
from fraclog.prolog.terms.walks import copy
from fraclog.support.budget import OverBudgetError
from fraclog.support.text import printable


class GoalRunner:
    """Runs the directives, conditions, hooks and initialization goals of one load.

    Args:
        engine: Answers them.
        cursor: The load's place in the ledger.
        reports: Its warnings, which are shown before a goal can print.
        timeout: The most seconds that each goal may take.
    """

    def __init__(
        self, engine: Engine, cursor: Cursor, reports: Reports, timeout: float | None
    ) -> None:
        self._engine, self._cursor, self._reports, self._timeout = engine, cursor, reports, timeout
        self._declarations_seen = -1

    def holds(self, goal: Term, what: str) -> bool:
        """Whether `goal` succeeds. If it passes its timeout, the error calls it `what`."""
        with self._running(what):
            return self._engine.holds(goal, timeout=self._timeout)

    def first_solution(self, goal: Term) -> Term | None:
        """A copy of `goal` as it first succeeds, or None. It decides how its file is read."""
        record = self._cursor.records[-1]
        record.is_rewritten = self._cursor.part.is_computed = True
        solutions = self._engine.solve(goal, timeout=self._timeout)
        with self._running(f"{record.source.name}: a condition or a hook"), closing(solutions):
            return next((copy(goal) for _ in solutions), None)

    @contextmanager
    def _running(self, what: str) -> Iterator[None]:
        cursor, store, declarations = self._cursor, self._engine.store, self._engine.declarations
        cursor.release_outdated()
        self._reports.show_waiting()
        if self._declarations_seen != declarations.count:
            self._engine.refresh()
        first_part, syntax_before = cursor.part, declarations.version
        occurs_check_before = self._engine.settings.get(OCCURS_CHECK)
        program_before = store.version, declarations.count
        try:
            yield
        except OverBudgetError as error:
            raise type(error)(printable(f"{what} did not finish: {error}")) from None
        except Halt:  # which cuts short every text that is being read
            cursor.records[-1].is_rewritten = True
            raise
        finally:
            self._declarations_seen = declarations.count
            if self._engine.settings.get(OCCURS_CHECK) != occurs_check_before:
                cursor.records[-1].sets_occurs_check = True
            # A goal that loads a file ends in another part than it began in.
            if program_before != (store.version, declarations.count):
                first_part.is_computed = cursor.part.is_computed = True
            if syntax_before != declarations.version:
                cursor.records[-1].is_rewritten = True
