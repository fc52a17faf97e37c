"""Running a program's goals while it loads, on the clauses that a fresh load would show them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from fraclog.kb.loading.ledger.cursor import Cursor
from fraclog.kb.loading.ledger.records import Record
from fraclog.kb.loading.reports import Reports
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

    def holds(self, goal: Term, record: Record, what: str) -> bool:
        """Whether a goal succeeds.

        Args:
            goal: The goal.
            record: Its source's reading.
            what: What the error calls it if it passes its timeout.
        """
        with self._running(goal, record, what):
            return self._engine.holds(goal, timeout=self._timeout)

    def first_solution(self, goal: Term, record: Record) -> Term | None:
        """A copy of `goal` as it first succeeds, or None. It decides how `record` is read."""
        record.is_rewritten = True
        with (
            self._running(goal, record, f"{record.source.name}: a condition or a hook"),
            closing(self._engine.solve(goal, timeout=self._timeout)) as solutions,
        ):
            return next((copy(goal) for _ in solutions), None)

    @contextmanager
    def _running(self, goal: Term, record: Record, what: str) -> Iterator[None]:
        declarations = self._engine.declarations
        self._reports.show_waiting()
        self._cursor.prepare(goal)
        if self._declarations_seen != declarations.count:
            self._engine.refresh()
        syntax_before = declarations.version
        try:
            yield
        except OverBudgetError as error:
            raise type(error)(printable(f"{what} did not finish: {error}")) from None
        except Halt:  # which cuts short every text that is being read
            record.is_rewritten = self._cursor.part.halts = True
            raise
        finally:
            self._declarations_seen = declarations.count
            # A module's rules are stored before a directive, with the names known by then.
            is_among_modules = bool(declarations.names) and record.initialization is None
            if is_among_modules or syntax_before != declarations.version:
                record.is_rewritten = True
