"""The resolver as the rest of fraclog sees it: an engine over a store, and its lazy solutions."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, Protocol

from fraclog.prolog.engine.constraints import residuals
from fraclog.prolog.engine.control import call
from fraclog.prolog.engine.machine import (
    FAIL,
    SOLVED,
    Frame,
    PrologMachine,
    Step,
    TooDeepError,
    fail,
)
from fraclog.prolog.engine.messages import describe_error, describe_runaway
from fraclog.prolog.engine.procedures import Procedure, Procedures, definition
from fraclog.prolog.engine.registry import BUILTINS, RESERVED, deterministic
from fraclog.prolog.engine.streams import Streams
from fraclog.prolog.engine.tabling import BottomUp, Tabled, Tables
from fraclog.prolog.errors import PrologError, existence_error, indicator
from fraclog.prolog.store import Store
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.terms import Key, Term, key_of
from fraclog.prolog.terms.unify import unify_all
from fraclog.prolog.terms.walks import resolve
from fraclog.support.budget import Budget, OutOfMemoryError
from fraclog.support.errors import LimitError


class SystemPredicates(Protocol):
    """The built-ins and the library, as an engine is given them. `prolog.library` is one."""

    def offers(self, key: Key) -> bool:
        """Whether there is such a predicate."""

    def offered(self) -> set[Key]:
        """All those that a program may call."""

    def procedure(self, key: Key) -> Procedure | None:
        """The predicate's code, loaded if need be. None if there is no such predicate."""


class Engine:
    """Answers queries over a store. Queries may nest, interleave, and run in several threads.

    Args:
        store: Holds the program's clauses.
        declarations: Its operators, and its dynamic and tabled predicates.
        system: The predicates that it may call without defining them.
    """

    def __init__(self, store: Store, declarations: Declarations, system: SystemPredicates) -> None:
        self.store = store
        self.declarations = declarations
        self.system = system
        self.bottom_up: BottomUp | None = None
        self.streams = Streams()
        self.tables: Tables = {}
        self.settings: dict[tuple[str, Any], Term] = {}
        """Global variables, counters and flags, each under its kind and its name."""
        self._hosted: dict[Key, Step] = {}
        """The predicates that `define` has added."""
        self.procedures = Procedures(self._meaning)
        self._unstored: set[Key] = set()
        """The predicates that were linked while the store had no clause for them."""
        self._stored_count = 0

    def solve(self, goal: Term, *, timeout: float | None = None) -> "Solutions":
        """An iterator that stops at each solution, with the goal's variables bound.

        Args:
            goal: The query.
            timeout: The seconds that it may run for in all, not counting the caller's own.
        """
        return Solutions(PrologMachine(self), goal, timeout)

    def holds(self, goal: Term, *, timeout: float | None = None) -> bool:
        """Whether `goal` has a solution within `timeout` seconds. It is left unbound."""
        with closing(self.solve(goal, timeout=timeout)) as solutions:
            return any(True for _ in solutions)

    def define(self, name: str, arity: int, function: Callable[..., Sequence[Term] | None]) -> None:
        """Add a predicate that is written in Python.

        Args:
            name: Its name.
            arity: Its number of arguments.
            function: Takes the arguments, and gives terms to unify with them, or None to fail.
        """

        def hosted(m: PrologMachine, *arguments: Term) -> bool:
            row = function(*resolve((name, *arguments))[1:])
            self.notice_predicates()
            return row is not None and unify_all(row, arguments, m.record)

        self._hosted[name, arity] = deterministic((name, arity), hosted)
        self.relink((name, arity))

    @property
    def column(self) -> int:
        """How far along its line the output stands. Set it to 0 after ending the line."""
        return self.streams.output.column

    @column.setter
    def column(self, column: int) -> None:
        self.streams.output.column = column

    def is_reserved(self, key: Key) -> bool:
        """Whether a program may not define this predicate."""
        return key in RESERVED

    def is_user_defined(self, key: Key) -> bool:
        """Whether the program defines or declares this predicate."""
        declared = key in self.declarations.dynamic or key in self.declarations.tabled
        return declared or key in self.store.predicates

    def is_built_in(self, key: Key) -> bool:
        """Whether this predicate is written in Python."""
        return key in BUILTINS or key in self._hosted

    def is_system(self, key: Key) -> bool:
        """Whether this predicate is built in or in the library."""
        return key in self._hosted or self.system.offers(key)

    def known(self) -> set[Key]:
        """Every predicate that a goal may call."""
        declared = [*self.declarations.dynamic, *self.declarations.tabled]
        return {*self.store.predicates, *declared, *self._hosted, *self.system.offered()}

    def refresh(self) -> None:
        """Take account of new declarations."""
        for key in list(self.procedures):
            self.relink(key)

    def notice_predicates(self) -> None:
        """Take account of any predicate that has just been given its first clause."""
        predicates = self.store.predicates
        if len(predicates) != self._stored_count:
            self._stored_count = len(predicates)
            for key in [key for key in list(self._unstored) if key in predicates]:
                self.relink(key)

    def relink(self, key: Key) -> None:
        """Look up afresh what a call of this predicate runs."""
        if key in self.procedures:
            self.procedures[key].enter = self._meaning(key)
            self.tables.clear()

    def system_procedure(self, key: Key) -> Procedure:
        """Our predicate, even if the program has its own."""
        return self.system.procedure(key) or self.procedures[key]

    def _meaning(self, key: Key) -> Step:
        """What a call runs: the program's predicate, else the host's, else the system's."""
        if key in self.store.predicates and key not in RESERVED:
            self._unstored.discard(key)
            return self._stored(key)
        self._unstored.add(key)
        if self.is_user_defined(key) and key not in RESERVED:
            return fail
        if key in self._hosted:
            return self._hosted[key]
        return self.system_procedure(key).enter if self.system.offers(key) else _unknown(key)

    def _stored(self, key: Key) -> Step:
        clauses = definition(key, self.store.predicates[key], self._link)
        if key not in self.declarations.tabled:
            return clauses
        return Tabled(key, clauses, self.declarations.tabled[key] or (), self.tables).enter

    def _link(self, goal: Term) -> tuple[Procedure, Term]:
        return self.procedures[key_of(goal)], goal


def _unknown(key: Key) -> Step:
    def unknown(m: PrologMachine, frame: Frame) -> None:
        if m.engine.settings.get(("flag", "unknown"), "error") == "error":
            raise existence_error("procedure", indicator(key))

    return unknown


class Solutions:
    """A query in progress. An error ends it, and leaves the engine as usable as before.

    Args:
        machine: A new machine to run it on.
        goal: The query.
        timeout: The seconds that it may run for in all.
        result: Gives what the iterator yields at each solution.
    """

    __slots__ = ("_budget", "_frame", "_machine", "_result")

    def __init__(
        self,
        machine: PrologMachine,
        goal: Term,
        timeout: float | None,
        result: Callable[[], Any] = lambda: None,
    ) -> None:
        self._machine = machine
        self._frame: Frame = (call, SOLVED, goal)
        self._budget = Budget(timeout)
        self._result = result

    @property
    def more(self) -> bool:
        """False once it is certain that no further solution will come."""
        return self._frame is not FAIL or bool(self._machine.choices)

    @property
    def inferences(self) -> int:
        """Calls so far, but for the unifications, tests and arithmetic of compiled rules."""
        return self._machine.inferences

    def residuals(self) -> list[Term]:
        """The dif/2 goals on which the present solution still depends."""
        return residuals(self._machine)

    def close(self) -> None:
        """Give up the remaining solutions, and unbind the goal's variables."""
        self._frame = FAIL
        self._machine.abandon(self._budget)

    def __iter__(self) -> "Solutions":
        return self

    def __next__(self) -> Any:
        frame, self._frame = self._frame, FAIL
        machine = self._machine
        machine.engine.notice_predicates()
        try:
            with self._budget:
                if machine.run(frame):
                    return self._result()
        except BaseException as error:
            del frame
            self.close()
            explained = _explained(machine, error)
            if explained is error:
                raise
            raise explained from None
        self.close()
        raise StopIteration


def _explained(m: PrologMachine, error: BaseException) -> BaseException:
    """The error as the caller should get it, with a message in plain words."""
    if isinstance(error, PrologError):
        return PrologError(error.term, describe_error(m.engine, error.term))
    if isinstance(error, TooDeepError | OutOfMemoryError | MemoryError):
        # The traceback holds the frames, and with them all the memory that the query took.
        error.__traceback__ = None
        refusal = str(error) or "the query ran out of memory"
        return LimitError(describe_runaway(m.engine, m.suspects(), refusal))
    return error
