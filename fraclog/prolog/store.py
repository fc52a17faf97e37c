"""The protocol through which the resolver meets its clauses, wherever they are held.

Each clause has a *clause id*, an integer that is its alone. A predicate's clauses are tried in the
order of their ids. Each constant has a *code*, an integer by which batches of goals name it.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias

from fraclog.prolog.terms import Key, Term
from fraclog.support.arrays import Ints

Fact: TypeAlias = tuple[int, Sequence[Term]]
"""A fact's clause id, and its arguments, whose variables are fresh."""


@dataclass(slots=True, eq=False)
class StoredRule:
    """A rule, decoded once. Its variables are shared by all callers and must stay unbound."""

    clause_id: int
    head: Term
    body: Term
    code: Any = None
    """Room for whatever the resolver compiles the rule to."""


ANONYMOUS = -1
"""As a symbol of a `PrefixRun`: a variable that occurs nowhere else."""


class PrefixRun(NamedTuple):
    """Consecutive facts with no named variables, as the nodes of their terms in prefix order."""

    symbols: Ints
    """Each node's constant or name, as an index into `Clauses.constants`. A list's name is `[]`."""
    sizes: Ints
    """How many arguments or elements each node has; 0 for a constant."""
    starts: Ints
    """The node at which each fact starts."""


@dataclass
class Clauses:
    """Clauses in source order. A rule is the term `(":-", head, body)`."""

    items: list[PrefixRun | Term] = field(default_factory=list)
    constants: list[Term] = field(default_factory=list)


class Predicate(Protocol):
    """The clauses of one name and arity. The object lasts as long as its store."""

    @property
    def rules(self) -> Sequence[StoredRule]:
        """The rules in order. A change replaces the sequence and never alters it."""

    @property
    def fact_count(self) -> int:
        """The number of facts."""

    @property
    def rule_count(self) -> int:
        """The number of rules, which is quicker to get than `rules`."""

    @property
    def version(self) -> int:
        """A number that every change to the predicate raises."""

    def rules_for(self, arguments: Sequence[Term], to_run: bool = False) -> Iterable[StoredRule]:
        """As `facts`, the rules whose heads may unify with a goal.

        Args:
            arguments: The goal's arguments.
            to_run: Whether a rule may be left out if its `guarded_head` does not unify.
        """

    def facts(self, arguments: Sequence[Term], ignored: int = 0) -> Iterable[Fact]:
        """In order, the facts present now that may unify with `arguments`.

        Unification has the last word: a few that do not unify may come too. `arguments` is read
        before this returns, and later changes do not show (the logical update view). A short
        result is a list, which is empty if nothing can match; a long one is read lazily.

        Args:
            arguments: A goal's arguments. None stands for an unbound variable.
            ignored: A bit for each unbound one that nobody will look at, and so may be wrong.
        """

    def is_flat(self) -> bool:
        """Whether every argument of every fact is a constant, as `select` needs."""

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        """Answer many goals at once.

        Args:
            count: The number of goals.
            bound: For each argument that the goals bind, by position, its code in each goal.
            wanted: The positions of the arguments to report.

        Returns:
            The number of the goal that each answer is for, then a column of codes for each
            wanted argument. Answers come goal by goal, in clause order.

        Raises:
            JoinTooLargeError: The goals should be put fewer at a time.
        """


class Renumberings(Protocol):
    """The changes to clauses' ids from some moment on. A load that reorders clauses makes them."""

    def later_ids(self, key: Key, clause_id: int, /) -> Iterable[int]:
        """The ids that the clause `clause_id` of the predicate `key` has been given since."""


class Store(Protocol):
    """All the clauses of a program."""

    @property
    def version(self) -> int:
        """A number that every change to any predicate raises."""

    @property
    def predicates(self) -> Mapping[Key, Predicate]:
        """Every predicate that has, or has had, a clause, the newest last."""

    @property
    def arities(self) -> Set[int]:
        """Every arity that one of the `predicates` has, or has had."""

    @property
    def renumberings(self) -> Renumberings:
        """Will list the changes of id from now on."""

    def add(self, clause: Term, *, first: bool = False) -> None:
        """Add a copy of a clause.

        Args:
            clause: An acyclic clause with a callable head.
            first: Whether it goes before its predicate's other clauses, and not after them.
        """

    def erase(self, key: Key, clause_id: int, /) -> bool:
        """Remove a clause of the predicate `key`. False if it has gone already."""

    def erase_all(self, key: Key, /) -> None:
        """Remove every clause of the predicate `key`."""

    def keeping_codes(self) -> AbstractContextManager[None]:
        """A context within which no code comes to stand for another constant."""

    def codes(self, constants: Sequence[Term]) -> Ints:
        """Each constant's code: equal for identical constants, and -1 if no clause has it."""

    def constants(self, codes: Ints) -> list[Term]:
        """The constant that each code stands for."""
