"""The abstract machine: a trail, a stack of choice points, and a loop that runs frames.

As in Tarau's BinProlog, what remains to be done is a chain of records on the heap. A frame is the
tuple `(step, continuation, *data)`, and running it is `step(machine, frame)`, which returns the
next frame, or None to fail. A call to p(A, B) is the frame `(p.enter, continuation, A, B)`, so a
last call hands on its own continuation and leaves nothing behind. The names `m` for the machine
and `k` for a continuation are used throughout the resolver.

Within one step, compiled predicates call each other as Python functions. Each call burns a unit of
*fuel*, and one that finds none returns a frame instead. That bounds Python's stack, counts the
inferences, and gives the machine its turn to check the limits.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from operator import length_hint
from typing import Any, Final, NamedTuple, TypeAlias

from fraclog.prolog.engine.linking import Box, Procedure
from fraclog.prolog.engine.linking import Frame as Frame
from fraclog.prolog.engine.linking import Step as Step
from fraclog.prolog.engine.runtime.callers import chain
from fraclog.prolog.engine.runtime.catching import in_flight, uncaught
from fraclog.prolog.engine.runtime.cleanups import Cleanups
from fraclog.prolog.engine.runtime.long_runs import run_long
from fraclog.prolog.engine.runtime.monitor import Monitor
from fraclog.prolog.engine.runtime.watchdog import Watchdog
from fraclog.prolog.engine.state import EngineState
from fraclog.prolog.errors import CATCHABLE, PrologError
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, key_of
from fraclog.prolog.terms.unify import Recorder, unify, unify_all
from fraclog.support.budget import Budget, check_budget
from fraclog.support.errors import LimitError

ChoicePoints: TypeAlias = list[tuple[int, Frame]]
"""Each is the length to which the trail goes back, and the frame to run then."""

SOLVED: Final[Frame] = (lambda m, frame: None, None)
"""The continuation of a whole query. Its step seems to fail, so that the machine need ask whether
the query is solved only after a failure, and not before every step."""

_TANK = 97
"""Calls between two refuellings. A prime, so that the predicates which are sampled then are not in
step with a program's own cycles."""

_SLICE = 331
"""Steps between two checks of the limits."""

_TANKS_IN_A_SLICE = 4
"""So many refuellings end a slice too, since one step may make a tankful of calls of built-ins."""

_SHORT_RUN = 3
"""A query that takes more slices than this is a long one."""


class Undo:
    """A trail entry that acts when backtracking resets it, as if it were a variable."""

    __slots__ = ("action", "redo")

    def __init__(self, action: Callable[[], object], redo: Callable[[], object] | None) -> None:
        self.action = action
        self.redo = redo

    value = property(fset=lambda self, _: self.action())


class _Outer(NamedTuple):
    """What `descend` has set aside."""

    choices: ChoicePoints
    floor: int
    k: Frame
    exhausted: Frame
    abandoned: Callable[[], None]


class PrologMachine:
    """All that one query changes as it runs, its effects on the engine aside."""

    def __init__(self, engine: EngineState) -> None:
        self.engine = engine
        self.entries = engine.procedures.entries
        self.void = Box()
        """The box for every result that nothing will read."""
        self.trail: list[Any] = []
        self.choices: ChoicePoints = []
        self.floor = 0
        """The length of the trail when this stack of choice points was started."""
        self.record: Recorder = self.trail.append
        self.fuel: Iterator[None] = repeat(None, _TANK)
        self.counted = 0
        """The inferences so far, but for those that the present fuel has paid for."""
        self.most_inferences = math.inf
        self.deadlines: list[float] = []
        """When each call_with_time_limit/2 that is running will be out of time."""
        self.called: Key | None = None
        self.reads: dict[Any, int] | None = None
        """While a table is being filled, each predicate or store that was read, and its version."""
        self.changes: dict[Any, int] = {}
        """Likewise the predicates that were changed, as `tabling.dependencies` keeps them."""
        self.watchdog = Watchdog()
        self.monitors: list[Monitor] = []
        self.is_proving = False
        """Whether it logs a proof, so that each call of a closure must go through `goal`."""
        self.state: dict[Any, Any] = {}
        """Room for what tabling, dif/2 and the like keep for the length of a query."""
        self._tank, self._tank_size = self.fuel, _TANK
        self._frame = FAIL
        self._turns = repeat(None, _SLICE)
        self._steps: Iterator[None] = self._turns
        """The turns that are left in this slice, unless a cleanup falls due sooner."""
        self._outer: list[_Outer] = []
        self._cleanups = Cleanups()
        self._slices = self._refuellings = 0

    @property
    def inferences(self) -> int:
        """The calls so far, but for the unifications, tests and arithmetic of compiled code."""
        return self.counted + self._tank_size - length_hint(self._tank)

    def run(self, frame: Frame) -> bool:
        """Run from `frame` until the query is solved, or has no choice left."""
        self._frame = frame
        for _ in range(_SHORT_RUN):
            if (is_solved := self._run_slice()) is not None:
                return is_solved
        return run_long(self._run_to_end)

    def _run_to_end(self) -> bool:
        while (is_solved := self._run_slice()) is None:
            pass
        return is_solved

    def _run_slice(self) -> bool | None:
        """Run a few steps. Returns whether the query is solved, or None if it goes on."""
        frame, self._frame = self._frame, FAIL
        trail = self.trail
        try:
            for _ in self._steps:
                following = frame[0](self, frame)
                if following is None:
                    if frame is SOLVED:
                        return True
                    if self.choices and not self.monitors:  # the usual case of `_backtrack`
                        mark, following = self.choices.pop()
                        while len(trail) > mark:
                            trail.pop().value = None
                    elif (following := self._backtrack()) is None:
                        return False
                frame = following
            self._frame = self._check(frame)
        except (*CATCHABLE, OverflowError) as error:
            self._frame = self._cleanups.before(self._recover(error, frame), quietly=True)
        return None

    def _backtrack(self) -> Frame | None:
        for monitor in self.monitors:
            monitor.failing()
        if not self.choices:
            self.undo(self.floor)
            return self._outer[-1].exhausted if self._outer else None
        mark, frame = self.choices.pop()
        self.undo(mark)
        for monitor in self.monitors:
            frame = monitor.retrying(frame)
        return frame

    def goal(self, goal: Term, k: Frame) -> Frame:
        """The frame that calls the predicate of a dereferenced `goal`, and goes on with `k`."""
        if self.monitors:
            return self.enter(self.engine.procedures[key_of(goal)], goal, k)
        if type(goal) is tuple:
            return (self.engine.procedures[goal[0], len(goal) - 1].enter, k, *goal[1:])
        return (self.engine.procedures[goal, 0].enter, k)

    def enter(self, procedure: Procedure, goal: Term, k: Frame) -> Frame:
        """As `goal`, for a `procedure` that has been looked up already."""
        for monitor in self.monitors:
            if (watched := monitor.call(goal, procedure, k)) is None:
                return (fail, k)
            k = watched
        return (procedure.enter, k, *arguments_of(goal))

    def unify(self, left: Term, right: Term) -> bool:
        """Unify two terms, until backtracking undoes it."""
        if type(left) is Ref and left.value is None and type(right) is not Ref:
            left.value = right  # as a built-in's result mostly is
            return not self.record(left)
        return unify(right, left, self.record)

    def push(self, alternative: Frame) -> int:
        """Leave a choice point, and return the height to which a cut goes back to remove it."""
        self.choices.append((len(self.trail), alternative))
        return len(self.choices) - 1

    def branch(self, k: Frame, frames: Iterator[Frame]) -> Frame | None:
        """Try each frame in turn. Looking one ahead leaves no choice point behind the last."""
        first = next(frames, None)
        return None if first is None else _next_branch(self, (None, k, first, frames))

    def answers(self, call: Frame, rows: Iterable[Sequence[Term]]) -> Frame | None:
        """Succeed once for each of the `rows` that unifies with the arguments of `call`."""
        if type(rows) is list and len(rows) < 2:
            return call[1] if rows and unify_all(rows[0], call[2:], self.record) else None
        remaining = iter(rows)
        first = next(remaining, None)
        if first is None:
            return None
        return _next_row(self, (None, call[1], call[2:], first, remaining))

    def descend(self, k: Frame, exhausted: Frame, abandoned: Callable[[], None]) -> None:
        """Start an empty stack of choice points, so that heights count from here.

        Args:
            k: The present continuation, where an error that leaves the new stack goes on.
            exhausted: The frame to run whenever the new stack is empty. It may call `ascend`.
            abandoned: Called if an error leaves the new stack.
        """
        self._outer.append(_Outer(self.choices, self.floor, k, exhausted, abandoned))
        self.choices, self.floor = [], len(self.trail)

    def ascend(self) -> _Outer:
        """Go back to the stack of choice points that the latest `descend` set aside."""
        self.choices.clear()
        outer = self._outer.pop()
        self.choices, self.floor = outer.choices, outer.floor
        return outer

    def on_backtrack(
        self, action: Callable[[], object], redo: Callable[[], object] | None = None
    ) -> None:
        """Have something undone when backtracking comes back past this point.

        Args:
            action: Undoes it.
            redo: Does it again, and calls this method again, if a suspended call is resumed.
        """
        self.trail.append(Undo(action, redo))

    def on_removal(self, height: int, cleanup: Step) -> None:
        """Run a step as soon as the choice point at `height` has gone, by failure, cut or throw.

        Its frame is `(cleanup, k, quietly)`: after a throw, it must not raise a second error.
        """
        self._cleanups.add(cleanup, self.choices, height)
        self.interrupt()

    def note_read(self, key: Key | None) -> None:
        """Have any table that is being filled depend on a predicate, or for None on them all."""
        if self.reads is not None:
            store = self.engine.store
            source = store if key is None else store.predicates.get(key, store)
            self.reads.setdefault(source, source.version)

    def interrupt(self) -> None:
        """Bring the next check and refuelling forward, because what they look at has changed."""
        deque(self._turns, maxlen=0)
        self._fill_tank(0)

    def refuel(self) -> None:
        """Allow compiled code some more calls."""
        self._refuellings += 1
        if not self._refuellings % _TANKS_IN_A_SLICE:
            deque(self._turns, maxlen=0)
        self._fill_tank(_TANK if self.most_inferences == math.inf else self._allowance(_TANK))

    def _fill_tank(self, size: int) -> None:
        self.counted += self._tank_size - length_hint(self._tank)
        deque(self._tank, maxlen=0)  # a loop that is running may still hold it
        self._tank = tank = repeat(None, size)
        self._tank_size = size
        self.fuel = self._cleanups.until_due(tank) if self._cleanups else tank

    def _allowance(self, most: int) -> int:
        """How many steps or calls, up to `most`, may run before the next look at the limits."""
        left = self.most_inferences - self.inferences
        if left < 0:
            raise PrologError("inference_limit_exceeded")
        return int(min(most, left + 1))

    def abandon(self, budget: Budget) -> None:
        """Give up every choice point and binding. The cleanups that this sets off cannot raise."""
        while self._outer:
            self.ascend().abandoned()
        self.choices.clear()
        self.monitors, self.deadlines, self.most_inferences = [], [], math.inf
        try:
            if self._cleanups:
                with budget, suppress(LimitError):
                    self.run(self._cleanups.before(SOLVED, quietly=True))
        finally:
            self.undo(0)

    def undo(self, mark: int) -> None:
        """Undo the trail until it has the length `mark`."""
        trail = self.trail
        while len(trail) > mark:
            trail.pop().value = None

    def _recover(self, raised: Exception, frame: Frame) -> Frame:
        """The recovery goal of the innermost catch/3 that takes an error."""
        error = in_flight(raised, frame)
        for monitor in self.monitors:
            monitor.throwing()
        starts = [frame]
        while (recovery := self._catching(error, starts[-1])) is None and self._outer:
            self.undo(self.floor)
            outer = self.ascend()
            outer.abandoned()
            starts.append(outer.k)
        if recovery is not None:
            raised.__traceback__ = None  # or it would be left to the cycle collector
            return recovery
        if self.monitors:
            self.undo(0)
        raise uncaught(error, raised, starts) from error.__cause__

    def _catching(self, error: PrologError, frame: Frame) -> Frame | None:
        for outer in chain(frame):
            if outer[0] is leave_catch:
                _, _, height, catcher, recovery = outer
                mark, _ = self.choices[height]
                del self.choices[height:]
                self.undo(mark)
                if error.constrain is not None:
                    error.constrain()
                if self.unify(catcher, error.ball):
                    return recovery  # type: ignore[no-any-return]
                self.undo(mark)
        return None

    def _check(self, frame: Frame) -> Frame:
        """What is done between two slices. Returns the frame to go on with."""
        if frame is FAIL:  # it has no continuation in which a limit's error could find its catch/3
            self._steps = self._turns = repeat(None, 1)
            return frame
        self.engine.give_way()
        check_budget()
        allowance = self._allowance(_SLICE)
        if self._cleanups:
            frame = self._cleanups.before(frame, quietly=False)
        self._turns = repeat(None, allowance)
        self._steps = self._cleanups.until_due(self._turns)
        self._slices += 1
        watchdog, work = self.watchdog, self.counted + _SLICE * self._slices
        watchdog.samples.append(self.called)
        if watchdog.is_time_to_tidy(self.trail):
            watchdog.tidy(self.trail, self.choices[-1][0] if self.choices else self.floor)
        if work > watchdog.measure_after:
            starts = [frame, *(outer.k for outer in reversed(self._outer))]
            watchdog.check_depth(starts, len(self.choices), work)
        return frame


def _next_branch(m: PrologMachine, frame: Frame) -> Frame:
    _, k, current, frames = frame
    following = next(frames, None)
    if following is not None:
        m.choices.append((len(m.trail), (_next_branch, k, following, frames)))
    return current  # type: ignore[no-any-return]


def _next_row(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, arguments, row, rows = frame
    following = next(rows, None)
    if following is not None:
        m.choices.append((len(m.trail), (_next_row, k, arguments, following, rows)))
    return k if unify_all(row, arguments, m.record) else None


def match(m: PrologMachine, frame: Frame) -> Frame | None:
    """Run the frame `(match, k, row, arguments)`, which unifies two sequences of terms."""
    _, k, row, arguments = frame
    return k if unify_all(row, arguments, m.record) else None


def fail(m: PrologMachine, frame: Frame) -> None:
    """Run the frame `(fail, k)`."""


FAIL: Final[Frame] = (fail, None)


def leave(m: PrologMachine, frame: Frame) -> Frame:
    """Run the frame `(leave, k, height)`: drop that choice point if the goal left none above it."""
    if len(m.choices) == frame[2] + 1:
        m.choices.pop()
    return frame[1]  # type: ignore[no-any-return]


def leave_catch(m: PrologMachine, frame: Frame) -> Frame:
    """Marks a catch/3 as active for as long as this frame is in the continuation."""
    return leave(m, frame)
