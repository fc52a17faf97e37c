"""What all the queries of one program share, and what a built-in finds as `m.engine`."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from fraclog.prolog.engine.arithmetic import RandomSource
from fraclog.prolog.engine.linking import BodyCode, CallSite, Mode, Procedure, Procedures, Step
from fraclog.prolog.store import Store
from fraclog.prolog.streams import Streams
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.terms import Key, Ref, Term

PORTS = frozenset({"call", "exit", "redo", "fail", "exception"})


class SystemPredicates(Protocol):
    """The built-ins and the library, as an engine is given them. `prolog.library` is one."""

    def offers(self, key: Key) -> bool:
        """Whether there is such a predicate."""

    def offered(self) -> set[Key]:
        """All those that a program may call."""

    def procedure(self, key: Key) -> Procedure | None:
        """The predicate's code, loaded if need be. None if there is no such predicate."""


class BottomUp(Protocol):
    """An evaluator that may fill a whole table at once. `batch.tabled.TabledDatalog` is one."""

    def accelerate(self, goal: Term) -> Iterable[Sequence[Term]] | None:
        """The arguments of all the answers to a tabled goal, or None to leave it to the rules."""


class BulkOutcome(NamedTuple):
    """What came of asking for all the solutions of a goal at once."""

    instances: list[Term] | None
    """The template for each solution, or None if only the resolver can find them."""
    has_paid: bool
    """Whether there was enough work to repay the arrays."""


DECLINED = BulkOutcome(None, has_paid=False)


@dataclass
class DebugSettings:
    """What the tracer is to show. The settings outlast the query that makes them."""

    is_debugging: bool = False
    """Whether calls are watched at all, if only for spy points."""
    is_tracing: bool = False
    """Whether every port is shown."""
    spied: set[Key] = field(default_factory=set)
    visible: set[str] = field(default_factory=lambda: set(PORTS))
    leashed: set[str] = field(default_factory=lambda: set(PORTS))
    """The ports at which the tracer waits for a key, if it can."""
    read_key: Callable[[], str] | None = None
    """Waits for one key at a terminal. Without it the tracer prints every port and goes on."""


class EngineState(ABC):
    """A program's clauses, declarations and settings. `Engine` adds linking and queries."""

    def __init__(self, store: Store, declarations: Declarations, system: SystemPredicates) -> None:
        self.store = store
        self.declarations = declarations
        self.system = system
        self.procedures = Procedures(self._meaning)
        self.hosted: dict[Key, Procedure] = {}
        """The predicates that the host has added, in Python."""
        self.docstrings: dict[Key, str] = {}
        """Those of the hosted predicates, for help/1."""
        self.tables: dict[Any, Any] = {}
        """The complete tables, by the variant of their goals."""
        self.outside_views: dict[Any, Any] = {}
        """For each predicate that tabled rules have changed, how tables follow it."""
        self.generation = 0
        """A number that rises whenever the declarations may have changed what a goal means."""
        self.bottom_up: BottomUp | None = None
        self.collect_in_bulk: Callable[[Any, Term, Term], BulkOutcome] = lambda *_: DECLINED
        """Is offered the machine, the template and the goal of a findall."""
        self.call_sites = defaultdict[Hashable, CallSite](CallSite)
        """Those of the findalls that are not compiled, by the outline of their goals."""
        self.streams = Streams()
        self.random = RandomSource()
        self.debug = DebugSettings()
        self.settings: dict[tuple[str, Any], Term] = {}
        """Global variables, counters and flags, each under its kind and its name."""
        self.locate: Callable[[Key, int], str | None] = lambda key, clause_id: None
        """Gives the file and line of a clause, if they are known."""
        self.source_clauses: Callable[[Key], Iterable[tuple[Term, dict[str, Ref]]]] = lambda key: ()
        """Gives a predicate's clauses as they were written, with the names of their variables."""
        self.give_way: Callable[[], None] = lambda: None
        """Is called now and then between two steps, and waits while another thread is loading."""
        self.note_retractall: Callable[[Term], None] = lambda head: None
        """Is told each head whose clauses are all about to be retracted."""

    def is_user_defined(self, key: Key) -> bool:
        """Whether the program defines or declares this predicate."""
        declared = key in self.declarations.dynamic or key in self.declarations.tabled
        return declared or key in self.store.predicates

    def stored_key(self, key: Key) -> Key:
        """The predicate itself, or the one that it was imported from a module as."""
        return self.declarations.stored_key("user", key) if self.declarations.names else key

    def is_system(self, key: Key) -> bool:
        """Whether this predicate is built in or in the library."""
        return key in self.hosted or self.system.offers(key)

    def known(self) -> set[Key]:
        """Every predicate that a goal may call."""
        declared = [*self.declarations.dynamic, *self.declarations.tabled]
        return {*self.store.predicates, *declared, *self.hosted, *self.system.offered()}

    def system_procedure(self, key: Key) -> Procedure:
        """The system's predicate, even if the program has its own."""
        return self.system.procedure(key) or self.procedures[key]

    @abstractmethod
    def solve(self, goal: Term, *, timeout: float | None = None) -> Any:
        """The solutions of a query of its own, which a built-in may need to run at once."""

    @abstractmethod
    def is_reserved(self, key: Key) -> bool:
        """Whether a program may not define this predicate."""

    @abstractmethod
    def is_built_in(self, key: Key) -> bool:
        """Whether this predicate is written in Python."""

    @abstractmethod
    def clause_step(self, key: Key) -> Step:
        """The step that runs `(step, k, *arguments, body)` as clause/2 on a stored predicate."""

    @abstractmethod
    def compile_body(self, body: Term, mode: Mode) -> BodyCode | None:
        """The code in `mode` for a `body` that is being interpreted, unless it is too large."""

    @abstractmethod
    def relink(self, key: Key) -> None:
        """Take account of a change in how one predicate is declared."""

    @abstractmethod
    def refresh(self) -> None:
        """Take account of any change to the declarations, or to which predicates there are."""

    @abstractmethod
    def notice_predicates(self) -> None:
        """Take account of any predicate that has just been given its first clause."""

    @abstractmethod
    def _meaning(self, key: Key) -> Procedure: ...
