"""Linear tabling with lazy consumption (Zhou, Sato and Shen 2008), on variants of calls.

A new subgoal runs all its clauses before any answer is returned. One that meets itself reads the
answers so far. Subgoals that read each other form a strongly connected component, whose oldest
member runs the others again until none has missed an answer. Unfinished tables belong to one
query, and are shared only once complete, so an error or a timeout leaves none half filled.

Only stratified negation is sound on such tables, so a goal that depends on its own negation, or on
the list of all its own answers, raises an error.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol, TypeAlias

from fraclog.prolog.engine.arithmetic import FUNCTIONS, evaluate
from fraclog.prolog.engine.clauses import callees
from fraclog.prolog.engine.control import call, commit, otherwise
from fraclog.prolog.engine.machine import Frame, PrologMachine, Reads, Step
from fraclog.prolog.errors import domain_error, permission_error
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.terms import Key, Ref, Term, deref, make_term
from fraclog.prolog.terms.order import FlatKey, compare, variant_key
from fraclog.prolog.terms.unify import identical
from fraclog.prolog.terms.walks import Renaming, copy, is_compound, resolve, substitute, variables

Tables: TypeAlias = dict[FlatKey, "Table"]


class BottomUp(Protocol):
    """An evaluator that may fill a whole table at once. `batch.tabled.TabledDatalog` is one."""

    def accelerate(self, goal: Term) -> Iterable[Sequence[Term]] | None:
        """The arguments of all the answers to a tabled goal, or None to leave it to the rules."""


@dataclass(eq=False, slots=True)
class Table:
    key: FlatKey
    goal: Term
    owner: "Tabled"
    reads: Reads
    place: int
    """Its place among the unfinished tables, oldest first."""
    low: int
    """The place of the oldest unfinished table that it depends on."""
    complete: bool = False
    stale: bool = True
    """Whether a table that it read to the end has grown since."""
    answers: list[tuple[Term, bool] | None] = field(default_factory=list)
    """Each with whether it is ground. None stands for one that a better answer replaced."""
    places: dict[FlatKey, int] = field(default_factory=dict)
    readers: set["Table"] = field(default_factory=set)

    def add(self, key: FlatKey, answer: Term) -> None:
        renaming = Renaming()
        kept = substitute(answer, renaming.__getitem__)
        if key in self.places:
            self.answers[self.places[key]] = None
        self.places[key] = len(self.answers)
        self.answers.append((kept, not renaming))
        while self.readers:
            self.readers.pop().stale = True

    def answer(self, key: FlatKey) -> Term:
        entry = self.answers[self.places[key]]
        assert entry is not None
        return copy(entry[0])

    def is_current(self) -> bool:
        return all(predicate.version == version for predicate, version in self.reads.values())


class OpenTables:
    """One query's unfinished tables."""

    def __init__(self) -> None:
        self.unfinished: Tables = {}
        self.stack: list[Table] = []
        self.running: list[Table] = []

    @staticmethod
    def of(m: PrologMachine) -> "OpenTables":
        if OpenTables not in m.state:
            m.state[OpenTables] = OpenTables()
        return m.state[OpenTables]  # type: ignore[no-any-return]

    def fill(self, m: PrologMachine, table: Table) -> Iterator[Table]:
        """The tables whose clauses must be run, in turn, to fill a new one."""
        depth = len(self.running)
        filled = False

        def abandon() -> None:
            if not filled:
                del self.running[depth:]
                self._release(m, table.place)

        m.on_backtrack(abandon)
        self.unfinished[table.key] = table
        self.stack.append(table)
        for member in self._agenda(table):
            member.stale = False
            self.running.append(member)
            yield member
            self.running.pop()
            table.low = min(table.low, member.low)
        filled = True
        if table.low == table.place:
            for member in self._release(m, table.place):
                member.owner.publish(member)

    def _agenda(self, leader: Table) -> Iterator[Table]:
        yield leader
        # Sweeping both ways carries answers along a chain in one pass, whichever way it points.
        direction = 1
        while leader.low == leader.place:
            members = self.stack[leader.place :]
            if not any(member.stale for member in members):
                return
            yield from (member for member in members[::direction] if member.stale)
            direction = -direction

    def _release(self, m: PrologMachine, place: int) -> list[Table]:
        released = self.stack[place:]
        del self.stack[place:]
        for table in released:
            del self.unfinished[table.key]
        if not self.stack:
            m.reads = None
        return released


class Tabled:
    """A tabled predicate. `modes` has "_" for each argument that is not aggregated."""

    def __init__(self, key: Key, clauses: Step, modes: Sequence[str], tables: Tables) -> None:
        self.key = key
        self.clauses = clauses
        self.modes = {place: _mode(mode) for place, mode in enumerate(modes) if mode != "_"}
        self._tables = tables

    def enter(self, m: PrologMachine, frame: Frame) -> Frame | None:
        k, arguments = frame[1], frame[2:]
        general = [Ref() if place in self.modes else a for place, a in enumerate(arguments)]
        goal = make_term(self.key[0], general)
        key = variant_key(goal)
        evaluation = OpenTables.of(m)
        template = self.template(arguments)
        table = evaluation.unfinished.get(key) or self._finished(m, key)
        if table is None:
            if (rows := self._accelerated(m, goal)) is not None:
                return m.answers(frame, rows)
            if m.reads is None:
                m.reads = {}
            place = len(evaluation.stack)
            table = Table(key, copy(goal), self, m.reads, place, place)
            return (_fill, (_consume, k, table, template), evaluation.fill(m, table))
        return (_consume, k, table, template)

    def template(self, arguments: Sequence[Term]) -> Term:
        """What an answer holds: the variables that tell answers apart, then the aggregates."""
        plain = (a for place, a in enumerate(arguments) if place not in self.modes)
        aggregates = (arguments[place] for place in self.modes)
        return ("answer", *variables(("", *plain)), *aggregates)

    def publish(self, table: Table) -> None:
        table.complete = True
        table.answers = [answer for answer in table.answers if answer is not None]
        table.places.clear()
        table.readers.clear()
        self._tables[table.key] = table

    def _finished(self, m: PrologMachine, key: FlatKey) -> Table | None:
        table = self._tables.get(key)
        # An evaluation trusts its own tables, or a counter that it asserts would undo them all.
        if table is None or table.reads is m.reads:
            return table
        if not table.is_current():
            return None
        if m.reads is not None:
            m.reads.update(table.reads | m.reads)
        return table

    def _accelerated(self, m: PrologMachine, goal: Term) -> Iterable[Sequence[Term]] | None:
        bottom_up = m.engine.bottom_up
        rows = None if bottom_up is None or self.modes else bottom_up.accelerate(resolve(goal))
        if rows is not None and m.reads is not None:
            predicates = m.engine.store.predicates
            for key in callees(self.key, predicates) | {self.key}:
                m.reads.setdefault(key, (predicates[key], predicates[key].version))
        return rows


@cache
def _mode(text: str) -> Term:
    return read_term(text)[0]


def _fill(m: PrologMachine, frame: Frame) -> Frame:
    _, k, agenda = frame
    table = next(agenda, None)
    if table is None:
        return k  # type: ignore[no-any-return]
    m.push(frame)
    goal = copy(table.goal)
    arguments = goal[1:] if type(goal) is tuple else ()
    return (table.owner.clauses, (_record, k, table, table.owner.template(arguments)), *arguments)


def _record(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, table, answer = frame
    modes = table.owner.modes.values()
    plain = answer[: len(answer) - len(modes)]
    key = variant_key(plain)
    if key not in table.places:
        table.add(key, answer)
    elif modes:
        old = table.answer(key)[len(plain) :]
        best = [Ref() for _ in modes]
        k = (commit, (_improve, k, table, key, plain, old, best), len(m.choices))
        for mode, *values in zip(modes, old, answer[len(plain) :], best, strict=True):
            k = (call, k, _aggregation(mode, *values))
        return k  # type: ignore[no-any-return]
    return None


def _aggregation(mode: Term, old: Term, new: Term, best: Term) -> Term:
    """The goal that binds `best` to what an aggregated argument should now be."""
    if is_compound(mode, "lattice", 1):
        return ("call", _named(mode[1]), old, new, best)
    if is_compound(mode, "po", 1):
        keep = ("->", ("call", _named(mode[1]), old, new), ("=", best, old))
        return (";", keep, ("=", best, new))
    if mode not in _AGGREGATES:
        raise domain_error("tabled_mode", mode)
    return ("=", best, _AGGREGATES[mode](old, new))


def _named(predicate: Term) -> Term:
    return deref(predicate[1]) if is_compound(predicate, "/", 2) else predicate


_AGGREGATES: dict[str, Callable[[Term, Term], Term]] = {
    "first": lambda old, new: old,
    "last": lambda old, new: new,
    "min": lambda old, new: new if compare(new, old) < 0 else old,
    "max": lambda old, new: new if compare(new, old) > 0 else old,
    "sum": lambda old, new: FUNCTIONS["+", 2](evaluate(old), evaluate(new)),
}


def _improve(m: PrologMachine, frame: Frame) -> None:
    _, _, table, key, plain, old, best = frame
    if not identical(("", *old), ("", *best)):
        table.add(key, (*plain, *best))


def _consume(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, table, template = frame
    reader = None
    if not table.complete:
        reader = OpenTables.of(m).running[-1]
        reader.low = min(reader.low, table.low)
    return _next_answer(m, (_next_answer, k, table, template, reader, 0))


def _next_answer(m: PrologMachine, frame: Frame) -> Frame | None:
    """Read by position, so that answers which arrive meanwhile are read too."""
    _, k, table, template, reader, place = frame
    if place == len(table.answers):
        if reader is not None:
            _check_monotone(m, table)
            table.readers.add(reader)
        return None
    if reader is not None or place + 1 < len(table.answers):
        m.push((_next_answer, k, table, template, reader, place + 1))
    if table.answers[place] is None:
        return None
    answer, ground = table.answers[place]
    return k if m.unify(template, answer if ground else copy(answer)) else None


def _check_monotone(m: PrologMachine, unfinished: Table) -> None:
    """Refuse to let the running clause act on a table's having no more answers, when it may."""
    for _, frame in reversed(m.choices):
        if frame[0] is _fill:
            return
        if frame[0] is otherwise:
            raise permission_error("negate", "incomplete_table", unfinished.goal)
