"""The resolver as the rest of fraclog sees it: an engine over a store, and its lazy solutions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import filterfalse, islice
from time import monotonic
from typing import Any

from fraclog.prolog.engine.arithmetic import RANDOM_SOURCE
from fraclog.prolog.engine.constraints import heed_occurs_check, residuals
from fraclog.prolog.engine.control import call
from fraclog.prolog.engine.linking import BodyCode, Mode, Procedure
from fraclog.prolog.engine.machine import (
    FAIL,
    SOLVED,
    Frame,
    PrologMachine,
    Step,
    fail,
)
from fraclog.prolog.engine.messages import describe_callers, describe_error, describe_runaway
from fraclog.prolog.engine.monitors.debugger import attach
from fraclog.prolog.engine.procedures import ClauseDefinition, Definition, body_code
from fraclog.prolog.engine.registry import BUILTINS, RESERVED, deterministic, lazily_relational
from fraclog.prolog.engine.runtime.watchdog import TooDeepError
from fraclog.prolog.engine.state import EngineState, SystemPredicates
from fraclog.prolog.engine.tabling.evaluation import Tabled
from fraclog.prolog.errors import PrologError, existence_error, indicator
from fraclog.prolog.store import Store
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.meta_arguments import META_ARGUMENTS
from fraclog.prolog.terms import Key, Term, key_of
from fraclog.prolog.terms.unify import unify_all
from fraclog.prolog.terms.walks import resolve
from fraclog.prolog.values import to_python
from fraclog.support.budget import Budget, OutOfMemoryError
from fraclog.support.errors import LimitError


class Engine(EngineState):
    """Answers queries over a store. Queries may nest, interleave, and run in several threads.

    Args:
        store: Holds the program's clauses.
        declarations: Its operators, and its dynamic and tabled predicates.
        system: The predicates that it may call without defining them.
    """

    def __init__(self, store: Store, declarations: Declarations, system: SystemPredicates) -> None:
        super().__init__(store, declarations, system)
        self._bases: dict[Key, object] = {}
        """For each predicate that has been linked, all that its meaning was decided by."""
        self._names: defaultdict[Key, set[Key]] = defaultdict(set)
        """For each predicate that has been linked, its own key and any that it is imported as."""
        self._noticed = set(store.predicates)
        self._doubtful: set[Key] = set()
        """The predicates that may have left the store, or come back, since the last refresh."""
        self._reserved: set[Key] = set()
        self._inspected: dict[Key, ClauseDefinition] = {}

    def solve(self, goal: Term, *, timeout: float | None = None) -> "Solutions":
        """An iterator that stops at each solution, with the goal's variables bound.

        Args:
            goal: The query.
            timeout: The seconds that it may run for in all, not counting the caller's own.
        """
        machine = PrologMachine(self)
        if self.debug.is_debugging:
            attach(machine)
        return Solutions(machine, goal, timeout)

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
            m.note_read(None)  # the function may read any clause
            row = function(*resolve((name, *arguments))[1:])
            self.notice_predicates()
            return row is not None and unify_all(row, arguments, m.record)

        self._host((name, arity), deterministic((name, arity), hosted), function.__doc__)

    def define_relation(
        self,
        name: str,
        arity: int,
        function: Callable[..., Iterable[Sequence[Term]]],
        *,
        reserved: bool = False,
    ) -> None:
        """Add a predicate that is written in Python, and may have many solutions.

        Args:
            name: Its name.
            arity: Its number of arguments.
            function: Takes the arguments, and gives a row to unify with them for each solution.
                An iterator is asked for a row only when that solution is wanted.
            reserved: Whether the program is forbidden to define it. If not, the program's own wins.
        """

        def rows(m: PrologMachine, *arguments: Term) -> Iterable[Sequence[Term]]:
            m.note_read(None)  # the function may read any clause
            return function(*resolve((name, *arguments))[1:])

        if reserved:
            self._reserved.add((name, arity))
        self._host((name, arity), lazily_relational((name, arity), rows), function.__doc__)

    def _host(self, key: Key, step: Step, docstring: str | None) -> None:
        self.docstrings[key] = docstring or ""
        self.hosted[key] = Procedure(step)
        self.relink(key)

    @property
    def column(self) -> int:
        """How far along its line the output stands. Set it to 0 after ending the line."""
        return self.streams.output.column

    @column.setter
    def column(self, column: int) -> None:
        self.streams.output.column = column

    def is_reserved(self, key: Key) -> bool:
        """Whether a program may not define this predicate."""
        return key in RESERVED or key in self._reserved

    def is_built_in(self, key: Key) -> bool:
        """Whether this predicate is written in Python."""
        return key in BUILTINS or key in self.hosted

    def clause_step(self, key: Key) -> Step:
        """The step that runs `(step, k, *arguments, body)` as clause/2 on a stored predicate."""
        definition = self._inspected.get(key)
        if definition is None:
            predicate = self.store.predicates[key]
            definition = self._inspected[key] = ClauseDefinition(key, predicate, self._link)
        return definition.enter

    def compile_body(self, body: Term, mode: Mode) -> BodyCode | None:
        """The code in `mode` for a `body` that is being interpreted, unless it is too large."""
        return body_code(body, mode, self._link)

    def refresh(self) -> None:
        """Take account of any change to the declarations, or to which predicates there are.

        Only new predicates are found unaided. Whoever takes one out must first call `doubt`.
        """
        self._inspected.clear()
        self._redeclared()
        keys = self._doubtful | self.declarations.redeclared
        self._noticed -= {key for key in keys if key not in self.store.predicates}
        self._relink_callers(keys)
        self.notice_predicates()
        # These come last, so that the next refresh makes up for one that Ctrl-C cuts short.
        self._doubtful -= keys
        self.declarations.redeclared -= keys

    def doubt(self, keys: Iterable[Key] | None = None) -> None:
        """Have the next refresh see whether the store still has the predicates `keys`, or all."""
        self._doubtful.update([*self._noticed, *self._names] if keys is None else keys)

    def relink(self, key: Key) -> None:
        """Take account of a change in how one predicate is declared."""
        self._redeclared()
        self._relink_changed([key])

    def notice_predicates(self) -> None:
        """Take account of any predicate that has just been given its first clause."""
        predicates: Any = self.store.predicates
        while (count := len(predicates) - len(self._noticed)) > 0:
            try:  # new predicates come last, so this search is short
                unnoticed = filterfalse(self._noticed.__contains__, reversed(predicates))
                new = list(islice(unnoticed, count))
            except RuntimeError:  # another thread has come in between
                continue
            self._relink_callers(new)
            self._noticed.update(new)

    def _redeclared(self) -> None:
        self.tables.clear()  # one may have asked which predicates there are
        self.generation += 1

    def _relink_callers(self, keys: Iterable[Key]) -> None:
        """Relink some predicates, under their own names and any that they are imported as."""
        self._relink_changed({name for key in keys for name in (key, *self._names.get(key, ()))})

    def _relink_changed(self, keys: Iterable[Key]) -> None:
        linked = [key for key in list(keys) if key in self.procedures]
        changed = [key for key in linked if self._bases.get(key) != self._basis_of(key)]
        # Compiled code may have these inline, or have compiled the goals that it gives them.
        if not META_ARGUMENTS.keys().isdisjoint(changed):
            self._bases.clear()
            changed = list(self.procedures)
        if changed:
            self.tables.clear()
        for key in changed:
            try:
                self.procedures[key].become(self._meaning(key))
            except BaseException:  # Ctrl-C leaves the rest to the next refresh
                self._bases.pop(key, None)
                self.doubt(changed)
                raise

    def _basis_of(self, key: Key) -> object:
        stored = self.stored_key(key)
        predicate, modes = (
            self.store.predicates.get(stored),
            self.declarations.tabled.get(stored, 0),
        )
        return stored, predicate, modes, self.is_user_defined(stored), self.hosted.get(key)

    def _meaning(self, key: Key) -> Procedure:
        """What a call runs: the program's predicate, else the host's, else the system's."""
        self._bases[key] = self._basis_of(key)
        stored = self.stored_key(key)
        self._names[stored].add(key)
        if stored in self.store.predicates and not self.is_reserved(key):
            definition = Definition(stored, self.store.predicates[stored], self._link)
            if stored not in self.declarations.tabled:
                return Procedure(definition.enter, definition, is_system=False)
            modes = self.declarations.tabled[stored] or ()
            tabled = Tabled(stored, definition.enter, modes, self.tables)
            return Procedure(tabled.enter, is_system=False)
        if self.is_user_defined(stored) and not self.is_reserved(key):
            return Procedure(fail, is_system=False)
        if key in self.hosted:
            return self.hosted[key]
        return self.system_procedure(key) if self.system.offers(key) else Procedure(_unknown(key))

    def _link(self, goal: Term) -> tuple[Procedure, Term]:
        return self.procedures[key_of(goal)], goal


def _unknown(key: Key) -> Step:
    def unknown(m: PrologMachine, frame: Frame) -> None:
        error = existence_error("procedure", indicator(key))
        if m.engine.declarations.unknown == "error":
            raise error
        if m.engine.declarations.unknown == "warning":
            m.engine.streams.error.write(f"warning: {describe_error(m.engine, error.ball)}\n")

    return unknown


class _QueryBudget(Budget):
    """A query's budget, with the time limits that the program itself sets within it."""

    __slots__ = ("_machine",)

    def __init__(self, machine: PrologMachine, timeout: float | None) -> None:
        super().__init__(timeout)
        self._machine = machine

    def check(self) -> None:
        super().check()
        machine = self._machine
        if machine.watchdog.is_time_to_tidy(machine.trail):
            machine.interrupt()  # a few calls that build large terms could fill the memory first
        deadlines = machine.deadlines
        if deadlines and min(deadlines) < monotonic():
            deadlines[deadlines.index(min(deadlines))] = float("inf")  # each goes off only once
            raise PrologError("time_limit_exceeded")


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
        self._budget = _QueryBudget(machine, timeout)
        self._result = result
        heed_occurs_check(machine)

    @property
    def more(self) -> bool:
        """False once it is certain that no further solution will come."""
        return self._frame is not FAIL or bool(self._machine.choices)

    @property
    def inferences(self) -> int:
        """Calls so far, but for the unifications, tests and arithmetic of compiled code."""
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
        outer_source = RANDOM_SOURCE.set(machine.engine.random)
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
            raise explained from error.__cause__
        finally:
            RANDOM_SOURCE.reset(outer_source)
        self.close()
        raise StopIteration


def _explained(m: PrologMachine, error: BaseException) -> BaseException:
    """The error as the caller should get it, with a message in plain words."""
    if isinstance(error, PrologError):
        explained = PrologError(error.ball, error.message or describe_error(m.engine, error.ball))
        explained.term = to_python(error.ball)
        explained.where = error.where or describe_callers(m.engine, error.rules)
        return explained
    if isinstance(error, TooDeepError | OutOfMemoryError | MemoryError):
        # The traceback holds the frames, and with them all the memory that the query took.
        error.__traceback__ = None
        refusal = str(error) or "the query ran out of memory"
        return LimitError(describe_runaway(m.engine, m.watchdog.suspects(), refusal))
    return error
