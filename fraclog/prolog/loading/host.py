"""What a text that is being consulted needs from outside, and what it leaves behind."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.store import Clauses
from fraclog.prolog.syntax.operators import OperatorRow
from fraclog.prolog.syntax.parsing.diagnosis import SyntaxProblem
from fraclog.prolog.terms import Key, Ref, Term
from fraclog.support.limits import Limit

LOAD_DEPTH = Limit("LOAD_DEPTH", 40, "the number of files that are loading one another")
"""Each takes a score of frames on Python's stack."""


class SourceText(NamedTuple):
    """Prolog text.

    Attributes:
        text: The text.
        name: What messages call it.
        path: Its file, if it has one.
        private: Whether an error must quote none of it.
    """

    text: str
    name: str = "<text>"
    path: Path | None = None
    private: bool = False


class Import(NamedTuple):
    """Who loads a file, and which of its exports they take.

    Attributes:
        module: The module that loads it. A file that is no module is loaded into this one.
        wanted: The exports to take, each with the name to know it by; None for all.
        unwanted: The exports to leave.
        takes_operators: Whether to take the exported operators.
    """

    module: str = "user"
    wanted: dict[Key, str] | None = None
    unwanted: Set[Key] = frozenset()
    takes_operators: bool = True

    def name_for(self, key: Key) -> str | None:
        """The name by which the importer knows an export, or None if it does not take it."""
        if self.wanted is not None and key in self.wanted:
            return self.wanted[key]
        takes_the_rest = self.wanted is None or bool(self.unwanted)
        return key[0] if takes_the_rest and key not in self.unwanted else None


class Imported(NamedTuple):
    """The predicates that an importer has taken, each with its stored name, and the operators."""

    predicates: Mapping[Key, str] = {}
    operators: Sequence[OperatorRow] = ()


class WrittenClause(NamedTuple):
    """A clause with what the store does not keep: its variables' names, and its `file:line`."""

    clause: Term
    variables: dict[str, Ref]
    place: str


@dataclass
class Summary:
    """What is known of a file beside its clauses and declarations.

    Attributes:
        module: The module that it declares, if any.
        exports: That module's public predicates, each with the name that it is stored by.
        operators: The operators that it exports.
        defines: The predicates of `user` that it gives clauses to.
        newly_defined: The latest of those, until the host takes them.
        written: Its rules and its facts with variables, for messages and listings only.
        initialization: The goals to run once it has loaded, each with its `file:line`.
    """

    module: str | None = None
    exports: dict[Key, str] = field(default_factory=dict)
    operators: list[OperatorRow] = field(default_factory=list)
    defines: set[Key] = field(default_factory=set)
    newly_defined: set[Key] = field(default_factory=set)
    written: dict[Key, list[WrittenClause]] = field(default_factory=dict)
    initialization: list[tuple[Term, str]] = field(default_factory=list)

    def note_defined(self, key: Key) -> None:
        """Note that the file gives clauses to the predicate `key` of `user`."""
        self.defines.add(key)
        self.newly_defined.add(key)


class Host(Protocol):
    """The program into which a text is consulted. `kb.loading.host.SourceHost` is one."""

    engine: Engine
    problems: list[SyntaxProblem]
    """The errors so far, in any file. If there is one, the whole load will be undone."""

    @property
    def runs_goals(self) -> bool:
        """Whether directives that are goals, and expansions, are to be run."""

    def add(self, clauses: Clauses, with_rules: Set[Key]) -> None:
        """Store clauses.

        Args:
            clauses: In source order.
            with_rules: The predicates that have a rule among them.
        """

    def ask(self, goal: Term) -> Term | None:
        """A goal's first solution, or None. What the file holds depends on the answer."""

    def run(self, goal: Term, what: str) -> None:
        """Run a goal for its effects, and warn if it fails or raises an error.

        Args:
            goal: The goal.
            what: How the warning starts, such as "family.pl:3: the directive main".
        """

    def load(self, name: str, beside: Path | None, request: Import) -> Imported:
        """Load a file, unless it is loaded and has not changed, and import from it.

        Args:
            name: The file, as the program names it.
            beside: The file that names it.
            request: Who loads it.
        """

    def include(self, name: str, beside: Path | None) -> SourceText:
        """The text of a file that the file `beside` includes as `name`."""

    def has_predicate(self, key: Key) -> bool:
        """Whether the program so far has this stored predicate. The store may have later ones."""

    def user_defines(self, key: Key) -> bool:
        """Whether some file gives clauses to this predicate in `user`."""

    def vacate(self, key: Key) -> None:
        """Have the module that stores an export under this plain name store it under another."""

    def warn(self, message: str) -> None:
        """Tell the user of something that is probably not meant."""
