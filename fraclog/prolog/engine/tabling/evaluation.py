"""Generators, consumers and completion.

A generator runs on a stack of choice points of its own, and its continuation ends by filing the
answer. So all that a consumer needs in order to go on later is its continuation, which is on the
heap already, and the bindings made since its generator began. Those are saved from the trail and
made again, as in the copying approach to tabling of Demoen and Sagonas (1998).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from fraclog.prolog.engine.clauses import callees
from fraclog.prolog.engine.constraints import constraints_within, post_all
from fraclog.prolog.engine.control import call, commit, otherwise
from fraclog.prolog.engine.machine import FAIL, Frame, PrologMachine, Step, Undo
from fraclog.prolog.engine.tabling.tables import (
    AGGREGATES,
    Table,
    TableAnswer,
    aggregation,
    key_for,
)
from fraclog.prolog.errors import permission_error
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.terms import Key, Ref, Term, deref, make_term
from fraclog.prolog.terms.order import FlatKey
from fraclog.prolog.terms.unify import unify_all
from fraclog.prolog.terms.walks import copy, resolve, variables


class Tabled:
    """A tabled predicate.

    Args:
        key: Its name and arity.
        clauses: The step that runs its clauses.
        modes: For each argument, how it is combined, or "_" if it is not. Empty if none is.
        tables: Where complete tables are filed.
    """

    def __init__(
        self, key: Key, clauses: Step, modes: Sequence[str], tables: dict[FlatKey, Table]
    ) -> None:
        self._key = key
        self._clauses = clauses
        self._moded = [place for place, mode in enumerate(modes) if mode != "_"]
        self._modes = [_mode(modes[place]) for place in self._moded]
        self._tables = tables

    def enter(self, m: PrologMachine, frame: Frame) -> Frame | None:
        """The step that runs a call."""
        m.counted += 1
        k, arguments = frame[1], frame[2:]
        plain = self._plain(arguments)
        variant = key_for(plain)
        key = (self._key, variant)
        is_ground = variant[:1] != (None,)
        template = self._template(arguments, () if is_ground else plain)
        open_tables: _OpenTables | None = m.state.get(_OpenTables)
        if open_tables is not None and key in open_tables.subgoals:
            return _consume(m, (_consume, k, open_tables.subgoals[key], template))
        table = self._tables.get(key)
        if table is not None and _may_use(m, table):
            return _complete_answers(m, k, table, template)
        if not is_ground and (rows := self._bottom_up(m, arguments)) is not None:
            return m.answers(frame, rows)
        # The generator has a goal of its own, with its moded arguments unbound.
        own = list(variant if is_ground else copy(("", *plain))[1:])
        for place in self._moded:
            own.insert(place, Ref())
        if m.reads is None:
            m.reads = {}
        if open_tables is None:
            open_tables = m.state[_OpenTables] = _OpenTables(m)
        m.called = self._key
        table = Table(key, make_term(self._key[0], own), self._modes, m.reads, self._tables)
        subgoal = open_tables.start(table, k, template)
        answer = self._template(own, () if is_ground else self._plain(own))
        return (self._clauses, (_file_moded if self._moded else _file, None, subgoal, answer), *own)

    def _plain(self, arguments: Sequence[Term]) -> Sequence[Term]:
        if not self._moded:
            return arguments
        return [term for place, term in enumerate(arguments) if place not in self._moded]

    def _template(self, arguments: Sequence[Term], plain: Sequence[Term]) -> list[Term]:
        """What an answer gives values to: the variables in `plain`, then the moded arguments."""
        own = list(variables(("", *plain))) if plain else []
        return own + [arguments[place] for place in self._moded] if self._moded else own

    def _bottom_up(
        self, m: PrologMachine, arguments: Sequence[Term]
    ) -> Iterable[Sequence[Term]] | None:
        evaluator = m.engine.bottom_up
        if evaluator is None or self._moded or any(type(deref(a)) is not Ref for a in arguments):
            return None
        rows = evaluator.accelerate(resolve(make_term(self._key[0], arguments)))
        if rows is not None and m.reads is not None:
            for key in callees(self._key, m.engine.store.predicates) | {self._key}:
                m.note_read(key)
        return rows


@cache
def _mode(text: str) -> Term:
    mode, _ = read_term(text)
    return mode


def _may_use(m: PrologMachine, table: Table) -> bool:
    """Whether a complete table is up to date. If so, any that is being filled now rests on it."""
    # An evaluation trusts its own tables, or a counter that it asserts would undo them all.
    if table.reads is m.reads:
        return True
    if not table.is_current(m.engine.store.version):
        return False
    if m.reads is not None and not table.reads.keys() <= m.reads.keys():
        m.reads.update(table.reads | m.reads)
    return True


@dataclass(eq=False, slots=True)
class _Subgoal:
    """A table that is being filled."""

    table: Table
    open_tables: "_OpenTables"
    place: int
    """Its place among the unfinished subgoals, oldest first."""
    oldest_needed: int
    """The place of the oldest subgoal that it depends on, which for a leader is its own."""
    first_ready: int
    next_ready: int
    """Where its share of the ready consumers starts, and how far it has come with them."""
    working_for: "_Subgoal | None" = None
    """While it resumes a consumer, the subgoal in whose clause that consumer is."""
    is_abandoned: bool = False
    waiting: list["_Consumer"] = field(default_factory=list)
    """The consumers that have read all its answers."""
    seen: set[FlatKey] | None = None
    """For the mode `last`, every answer that its consumers have been offered."""

    def wake(self) -> None:
        self.open_tables.ready += self.waiting
        self.waiting.clear()

    def abandon(self) -> None:
        """An error has left the generator, so it and all younger subgoals are dropped."""
        self.open_tables.running.pop()
        for subgoal in self.open_tables.release(self):
            subgoal.is_abandoned = True


@dataclass(eq=False, slots=True)
class _Consumer:
    """A suspended call."""

    subgoal: _Subgoal
    owner: _Subgoal
    """The subgoal in whose clause the call is."""
    k: Frame
    template: list[Term]
    bindings: list[tuple[Any, Term]]
    """The trail since the owner's generator began, with each variable's value."""
    marks: list[int]
    """For each choice point since then, how many of the bindings were made before it."""
    next_answer: int = 0
    is_suspended: bool = True


class _OpenTables:
    """One query's unfinished subgoals."""

    def __init__(self, m: PrologMachine) -> None:
        self.machine = m
        self.subgoals: dict[FlatKey, _Subgoal] = {}
        """Oldest first."""
        self.running: list[_Subgoal] = []
        """Those whose generators have not returned to their callers, outermost first."""
        self.ready: list[_Consumer] = []
        """The consumers that have had new answers, in the order in which they got them."""

    def start(self, table: Table, k: Frame, template: list[Term]) -> _Subgoal:
        """Set the machine up for a generator, whose caller will then read it into `template`."""
        place, ready = len(self.subgoals), len(self.ready)
        subgoal = self.subgoals[table.key] = _Subgoal(table, self, place, place, ready, ready)
        self.running.append(subgoal)
        self.machine.descend((_schedule, k, subgoal, template), subgoal.abandon)
        return subgoal

    def release(self, oldest: _Subgoal) -> list[_Subgoal]:
        """Remove a subgoal and all younger ones."""
        released = [self.subgoals.popitem()[1] for _ in range(len(self.subgoals) - oldest.place)]
        for subgoal in released:
            subgoal.waiting.clear()
        if not self.subgoals:
            self.machine.reads = None
            self.ready.clear()
        return released


def _schedule(m: PrologMachine, frame: Frame) -> Frame | None:
    """A generator, or a consumer that it resumed, has no more solutions. Decide what is next."""
    subgoal: _Subgoal
    _, k, subgoal, template = frame
    open_tables = subgoal.open_tables
    if subgoal.oldest_needed == subgoal.place:
        # First come, first served: for least costs, last come would take exponential time.
        while subgoal.next_ready < len(open_tables.ready):
            consumer = open_tables.ready[subgoal.next_ready]
            subgoal.next_ready += 1
            has_unread = consumer.next_answer < len(consumer.subgoal.table.answers)
            if has_unread and consumer.is_suspended and not consumer.owner.is_abandoned:
                subgoal.working_for = consumer.owner
                m.descend(frame, subgoal.abandon)
                return _resume(m, consumer)
        del open_tables.ready[subgoal.first_ready :]
        for member in open_tables.release(subgoal):
            member.table.complete()
    open_tables.running.pop()
    return _consume(m, (_consume, k, subgoal, template))


def _resume(m: PrologMachine, consumer: _Consumer) -> Frame:
    trail = m.trail
    for entry, value in consumer.bindings:
        if type(entry) is Ref:
            entry.value = value
            trail.append(entry)
        elif entry.redo is None:
            trail.append(Ref())  # keeps the marks right
        else:
            entry.redo()
    # Its old choice points have been tried, but the heights in its continuation still count them.
    m.choices += [(m.floor + mark, FAIL) for mark in consumer.marks]
    consumer.is_suspended = False
    return (_read, consumer.k, consumer.subgoal, consumer.template, consumer.next_answer, consumer)


def _consume(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, subgoal, template = frame
    if subgoal.table.is_complete:
        return _complete_answers(m, k, subgoal.table, template)
    caller = subgoal.open_tables.running[-1]
    caller.oldest_needed = min(caller.oldest_needed, subgoal.oldest_needed)
    return _read(m, (_read, k, subgoal, template, 0, None))


def _read(m: PrologMachine, frame: Frame) -> Frame | None:
    """Take the answer at one place in an unfinished table. Later answers are read too."""
    _, k, subgoal, template, place, consumer = frame
    answers = subgoal.table.answers
    if place == len(answers):
        consumer = consumer or _suspended(m, k, subgoal, template)
        consumer.next_answer, consumer.is_suspended = place, True
        subgoal.waiting.append(consumer)
        return None
    m.choices.append((len(m.trail), (_read, k, subgoal, template, place + 1, consumer)))
    answer = answers[place]
    return k if answer is not None and _take(m, answer, template) else None


def _suspended(m: PrologMachine, k: Frame, subgoal: _Subgoal, template: list[Term]) -> _Consumer:
    for _, (step, *_) in m.choices:
        # The clause would act on the table's having no more answers, when it may get more.
        if step is otherwise or getattr(step, "concludes", False):
            raise permission_error("negate", "incomplete_table", subgoal.table.goal)
    bindings = [(entry, type(entry) is Undo or entry.value) for entry in m.trail[m.floor :]]
    marks = [mark - m.floor for mark, _ in m.choices]
    running = subgoal.open_tables.running[-1]
    return _Consumer(subgoal, running.working_for or running, k, template, bindings, marks)


def _complete_answers(
    m: PrologMachine, k: Frame, table: Table, template: list[Term]
) -> Frame | None:
    return (
        _read_complete(m, (_read_complete, k, table.answers, template, 0))
        if table.answers
        else None
    )


def _read_complete(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, answers, template, place = frame
    if place + 1 < len(answers):
        m.choices.append((len(m.trail), (_read_complete, k, answers, template, place + 1)))
    return k if _take(m, answers[place], template) else None


def _take(m: PrologMachine, answer: TableAnswer, template: list[Term]) -> bool:
    values, is_ground, difs = answer
    if is_ground:
        return unify_all(values, template, m.record)
    values, _, difs = TableAnswer.of(values, difs)
    return unify_all(values, template, m.record) and post_all(m, difs)


def _file(m: PrologMachine, frame: Frame) -> None:
    """A clause has succeeded. File its answer if it is new, and look for the next."""
    _, _, subgoal, values = frame
    key, table = key_for(values), subgoal.table
    is_simple = key[:1] != (None,)
    difs = () if is_simple else constraints_within(m, values)
    if difs:
        key += key_for([*values, *difs])
    if key not in table.places:
        table.add(key, TableAnswer(key) if is_simple else TableAnswer.of(values, difs))
        if subgoal.waiting:
            subgoal.wake()


def _file_moded(m: PrologMachine, frame: Frame) -> Frame | None:
    """As `_file`, but an answer is combined with the one that has the same plain values."""
    _, k, subgoal, values = frame
    table, modes = subgoal.table, subgoal.table.modes
    plain, new = values[: -len(modes)], values[-len(modes) :]
    key = key_for(plain)
    if key not in table.places:
        _improve(m, (_improve, k, subgoal, key, plain, None, new))
        return None
    held = table.answers[table.places[key]]
    old = (held.values if held.is_ground else copy(("", *held.values)))[-len(modes) :]
    if all(type(mode) is str and mode in AGGREGATES for mode in modes):
        best = [AGGREGATES[mode](*pair) for mode, *pair in zip(modes, old, new, strict=True)]
        _improve(m, (_improve, k, subgoal, key, plain, old, best))
        return None
    best = [Ref() for _ in modes]
    k = (commit, (_improve, k, subgoal, key, plain, old, best), len(m.choices))
    for mode, *triple in zip(modes, old, new, best, strict=True):
        k = (call, k, aggregation(mode, *triple))
    return k  # type: ignore[no-any-return]


def _improve(m: PrologMachine, frame: Frame) -> None:
    _, _, subgoal, key, plain, old, best = frame
    if old is not None and all(map(_is_same, old, best)):
        return
    table, values = subgoal.table, [*plain, *best]
    answer = TableAnswer.of(values, constraints_within(m, values))
    if "last" in table.modes:
        # Round a cycle, answers could replace each other for ever. Consumers get each only once.
        whole, subgoal.seen = key_for(values), subgoal.seen or set()
        if whole in subgoal.seen:
            table.answers[table.places[key]] = answer
            return
        subgoal.seen.add(whole)
    table.add(key, answer)
    subgoal.wake()


def _is_same(old: Term, best: Term) -> bool:
    return old is best or key_for([old]) == key_for([best])
