"""Generators, consumers and completion.

A generator runs on a stack of choice points of its own, and its continuation ends by filing the
answer. So all that a consumer needs in order to go on later is its continuation, which is on the
heap already, and the bindings made since its generator began. Those are saved from the trail and
made again, as in the copying approach to tabling of Demoen and Sagonas (1998).
"""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from fraclog.prolog.engine.constraints import post_all
from fraclog.prolog.engine.control import otherwise
from fraclog.prolog.engine.machine import FAIL, Frame, PrologMachine, Undo, fail
from fraclog.prolog.engine.tabling.dependencies import (
    Dependencies,
    absorb_references,
    merge_reads,
    rest_on,
    spare_own_changes,
)
from fraclog.prolog.engine.tabling.tables import Table, TableAnswer
from fraclog.prolog.errors import permission_error
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.order import FlatKey
from fraclog.prolog.terms.unify import unify_all


@dataclass(eq=False, slots=True)
class OpenSubgoal:
    """A table that is being filled."""

    table: Table
    open_tables: "OpenTables"
    place: int
    """Its place among the unfinished subgoals, oldest first."""
    oldest_needed: int
    """The place of the oldest subgoal that it depends on, which for a leader is its own."""
    first_ready: int
    next_ready: int
    """Where its share of the ready consumers starts, and how far it has come with them."""
    of_caller: tuple[dict[Any, int] | None, dict[Any, int]]
    """The machine's `reads` and `changes` when its generator began."""
    working_for: "OpenSubgoal | None" = None
    """While it resumes a consumer, the subgoal in whose clause that consumer is."""
    is_released: bool = False
    waiting: list["_Consumer"] = field(default_factory=list)
    """The consumers that have read all its answers."""
    seen: set[FlatKey] | None = None
    """For the mode `last`, every answer that its consumers have been offered."""

    def wake(self) -> None:
        """Make its waiting consumers ready, since it has a new answer."""
        self.open_tables.ready += self.waiting
        self.waiting.clear()

    def abandon(self) -> None:
        """An error has left the generator, so it and all younger subgoals are dropped."""
        self.open_tables.leave()
        self.open_tables.release(self)


@dataclass(eq=False, slots=True)
class _Consumer:
    """A suspended call."""

    subgoal: OpenSubgoal
    owner: OpenSubgoal
    """The subgoal in whose clause the call is."""
    k: Frame
    template: list[Term]
    bindings: list[tuple[Any, Term]]
    """The trail since the owner's generator began, with each variable's value."""
    marks: list[int]
    """For each choice point since then, how many of the bindings were made before it."""
    next_answer: int = 0
    is_suspended: bool = True


class OpenTables:
    """One query's unfinished subgoals."""

    def __init__(self, m: PrologMachine) -> None:
        self.machine = m
        self.subgoals: dict[FlatKey, OpenSubgoal] = {}
        """Oldest first."""
        self.running: list[OpenSubgoal] = []
        """Those whose generators have not returned to their callers, outermost first."""
        self.ready: list[_Consumer] = []
        """The consumers that have had new answers, in the order in which they got them."""
        self.evaluation = object()
        """Stands for the outermost tabled call that is running, or that will be the next."""
        self._latest = Dependencies({})

    def start(self, table: Table, k: Frame, template: list[Term]) -> OpenSubgoal:
        """Set the machine up for a generator, whose caller will then read it into `template`."""
        m, place, ready = self.machine, len(self.subgoals), len(self.ready)
        subgoal = OpenSubgoal(table, self, place, place, ready, ready, (m.reads, m.changes))
        self.subgoals[table.key] = subgoal
        self.running.append(subgoal)
        m.descend(k, (_schedule, None, subgoal, k, template), subgoal.abandon)
        m.reads, m.changes = {}, {}
        return subgoal

    def dependencies(self) -> Dependencies:
        """Those of the innermost generator, which is a leader that has nothing left to do."""
        m = self.machine
        assert m.reads is not None
        absorb_references(m.reads)
        spare_own_changes(m.reads, m.changes)
        if m.reads != self._latest.reads:  # most tables can share those of the last
            self._latest = Dependencies(m.reads)
        return self._latest

    def leave(self) -> None:
        """End the innermost generator. Its caller now rests on what it has read."""
        m, subgoal = self.machine, self.running.pop()
        reads, changes = m.reads, m.changes
        m.reads, m.changes = subgoal.of_caller
        if subgoal.table.dependencies is not None:
            rest_on(m, subgoal.table.dependencies)
        elif reads is not None and m.reads is not None:  # it has no record but its caller's
            m.reads, m.changes = _united(m.reads, reads), _united(m.changes, changes)

    def component(self, oldest: OpenSubgoal) -> list[OpenSubgoal]:
        """A subgoal and all younger ones."""
        return list(islice(reversed(self.subgoals.values()), len(self.subgoals) - oldest.place))

    def release(self, oldest: OpenSubgoal) -> None:
        """Remove a subgoal and all younger ones."""
        while len(self.subgoals) > oldest.place:
            _, subgoal = self.subgoals.popitem()
            subgoal.waiting.clear()
            subgoal.is_released = True
        if not self.subgoals:
            self.evaluation = object()
            self.ready.clear()


def _united(one: dict[Any, int], other: dict[Any, int]) -> dict[Any, int]:
    """The larger takes in the smaller, or a long ring of tables would be quadratic."""
    smaller, larger = sorted([one, other], key=len)
    merge_reads(larger, smaller)
    return larger


def _schedule(m: PrologMachine, frame: Frame) -> Frame | None:
    """A generator, or a consumer that it resumed, has no more solutions. Decide what is next."""
    subgoal: OpenSubgoal
    _, _, subgoal, k, template = frame
    open_tables = subgoal.open_tables
    if subgoal.oldest_needed == subgoal.place:
        # First come, first served: for least costs, last come would take exponential time.
        while subgoal.next_ready < len(open_tables.ready):
            consumer = open_tables.ready[subgoal.next_ready]
            subgoal.next_ready += 1
            has_unread = consumer.next_answer < len(consumer.subgoal.table.answers)
            if has_unread and consumer.is_suspended and not consumer.owner.is_released:
                subgoal.working_for = consumer.owner
                return _resume(m, consumer)
        del open_tables.ready[subgoal.first_ready :]
        dependencies = open_tables.dependencies()
        for member in open_tables.component(subgoal):
            member.table.complete(dependencies)
        open_tables.release(subgoal)
    open_tables.leave()
    m.ascend()
    return consume(k, subgoal, template)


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


def consume(k: Frame, subgoal: OpenSubgoal, template: list[Term]) -> Frame:
    """The frame that reads each answer of `subgoal` into `template`, and goes on with `k`."""
    if subgoal.table.dependencies is not None:
        return complete_answers(k, subgoal.table, template)
    caller = subgoal.open_tables.running[-1]
    caller.oldest_needed = min(caller.oldest_needed, subgoal.oldest_needed)
    return (_read, k, subgoal, template, 0, None)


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


def _suspended(m: PrologMachine, k: Frame, subgoal: OpenSubgoal, template: list[Term]) -> _Consumer:
    for _, (step, *_) in m.choices:
        # The clause would act on the table's having no more answers, when it may get more.
        if step is otherwise or getattr(step, "concludes", False):
            raise permission_error("negate", "incomplete_table", subgoal.table.goal)
    bindings = [(entry, type(entry) is Undo or entry.value) for entry in m.trail[m.floor :]]
    marks = [mark - m.floor for mark, _ in m.choices]
    running = subgoal.open_tables.running[-1]
    return _Consumer(subgoal, running.working_for or running, k, template, bindings, marks)


def complete_answers(k: Frame, table: Table, template: list[Term]) -> Frame:
    """As `consume`, for a complete table."""
    return (_read_complete, k, table.answers, template, 0) if table.answers else (fail, k)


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
