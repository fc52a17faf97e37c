"""The abstract machine: a trail, a stack of choice points, and a loop that runs frames.

As in Tarau's BinProlog, what remains to be done is a chain of records on the heap. A frame is the
tuple `(step, continuation, *data)`, and running it is `step(machine, frame)`, which returns the
next frame, or None to fail. A call to p(A, B) is the frame `(p.enter, continuation, A, B)`, so a
last call hands on its own continuation and leaves nothing behind. The names `m` for the machine
and `k` for a continuation are used throughout the resolver.
"""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, repeat, takewhile
from typing import TYPE_CHECKING, Any, Final, TypeAlias

from fraclog.prolog.errors import CATCHABLE, IsoError, PrologError, as_thrown
from fraclog.prolog.store import Predicate
from fraclog.prolog.terms import Key, Ref, Term
from fraclog.prolog.terms.unify import Recorder, unify, unify_all
from fraclog.prolog.terms.walks import CyclicTermError, copy
from fraclog.support.budget import Budget, check_budget
from fraclog.support.errors import LimitError
from fraclog.support.limits import Limit

if TYPE_CHECKING:  # A built-in reaches the whole engine through the machine that runs it.
    from fraclog.prolog.engine.engine import Engine

DEPTH = Limit("DEPTH", 1_000_000, "the depth of recursion")

Frame: TypeAlias = tuple[Any, ...]
Step: TypeAlias = Callable[["PrologMachine", Frame], Frame | None]
Reads: TypeAlias = dict[Key, tuple[Predicate, int]]
"""The predicates that were consulted, each with the version that it had then."""

SOLVED: Final[Frame] = (None, None)
"""The continuation of a whole query."""

_STEPS_BETWEEN_CHECKS = 97
_SHORT_TRAIL = 50_000


class TooDeepError(LimitError):
    """A query past `DEPTH`."""


class _Undo:
    """A trail entry that acts when backtracking resets it, as if it were a variable."""

    __slots__ = ("action",)

    def __init__(self, action: Callable[[], object]) -> None:
        self.action = action

    value = property(fset=lambda self, _: self.action())


class PrologMachine:
    """All that one query changes as it runs, its effects on the engine aside."""

    def __init__(self, engine: "Engine") -> None:
        self.engine = engine
        self.trail: list[Any] = []
        self.choices: list[tuple[int, Frame]] = []
        """Each is the length to which the trail goes back, and the frame to run then."""
        self.record: Recorder = self.trail.append
        self.inferences = 0
        self.called: Key | None = None
        self.reads: Reads | None = None
        """Kept only while a table is being filled."""
        self.state: dict[Any, Any] = {}
        """Room for what tabling, dif/2 and the like keep for the length of a query."""
        self._cleanups: list[tuple[int, object, Step]] = []
        self._steps: Iterator[None] = repeat(None, _STEPS_BETWEEN_CHECKS)
        self._steps_to_sounding = 0
        self._long_trail = _SHORT_TRAIL
        self._suspects: deque[Key | None] | None = None

    def run(self, frame: Frame) -> bool:
        """Run from `frame` until the query is solved, or has no choice left."""
        trail, choices = self.trail, self.choices
        while True:
            try:
                for _ in self._steps:
                    if frame is SOLVED:
                        return True
                    following = frame[0](self, frame)
                    if following is None:
                        if not choices:
                            return False
                        mark, following = choices.pop()
                        while len(trail) > mark:
                            trail.pop().value = None
                    frame = following
                frame = self._check(frame)
            except CATCHABLE as error:
                frame = self._cleaning_up(self._recover(as_thrown(error), frame), quietly=True)

    def goal(self, goal: Term, k: Frame) -> Frame:
        """The frame that calls a predicate."""
        if type(goal) is tuple:
            return (self.engine.procedures[goal[0], len(goal) - 1].enter, k, *goal[1:])
        return (self.engine.procedures[goal, 0].enter, k)

    def unify(self, left: Term, right: Term) -> bool:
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
        """Succeed once for each row that unifies with the arguments of `call`."""
        k, arguments = call[1], call[2:]
        return self.branch(k, ((match, k, row, arguments) for row in rows))

    def on_backtrack(self, action: Callable[[], object]) -> None:
        self.trail.append(_Undo(action))

    def on_removal(self, height: int, cleanup: Step) -> None:
        """Run the step as soon as a choice point has gone, be it by failure, a cut or a throw.

        Its frame is `(cleanup, k, quietly)`: after a throw, it must not raise a second error.
        The machine looks after each step while there is one, so cuts need not know of cleanups.
        """
        self._cleanups.append((height, self.choices[height], cleanup))
        deque(self._steps, maxlen=0)  # brings the next check forward

    def abandon(self, budget: Budget) -> None:
        """Give up every choice point and binding. The cleanups that this sets off cannot raise."""
        self.choices.clear()
        try:
            if self._cleanups:
                with budget, suppress(LimitError):
                    self.run(self._cleaning_up(SOLVED, quietly=True))
        finally:
            self.undo(0)

    def undo(self, mark: int) -> None:
        while len(self.trail) > mark:
            self.trail.pop().value = None

    def _recover(self, error: PrologError, frame: Frame) -> Frame:
        """The recovery goal of the innermost catch/3 that takes the error."""
        if isinstance(error, IsoError) and hasattr(frame[0], "owner"):
            error.blame(frame[0].owner)
        try:
            ball = copy(error.term)
        except CyclicTermError as cyclic:
            ball = as_thrown(cyclic).term
        for outer in _chain(frame):
            if outer[0] is leave_catch:
                _, _, height, catcher, recovery = outer
                mark = self.choices[height][0]
                del self.choices[height:]
                self.undo(mark)
                if self.unify(catcher, ball):
                    return recovery  # type: ignore[no-any-return]
                self.undo(mark)
        raise PrologError(ball) from None

    def _is_cleanup_due(self) -> bool:
        if not self._cleanups:
            return False
        height, choice, _ = self._cleanups[-1]
        return height >= len(self.choices) or self.choices[height] is not choice

    def _cleaning_up(self, frame: Frame, *, quietly: bool) -> Frame:
        """The frame, after the cleanups that are due, the innermost first."""
        due = []
        while self._is_cleanup_due():
            due.append(self._cleanups.pop()[2])
        for cleanup in reversed(due):
            frame = (cleanup, frame, quietly)
        return frame

    def _check(self, frame: Frame) -> Frame:
        frame = self._cleaning_up(frame, quietly=False)
        self._steps = repeat(None, _STEPS_BETWEEN_CHECKS)
        if self._cleanups:
            self._steps = takewhile(lambda _: not self._is_cleanup_due(), self._steps)
        if self._suspects is None:
            self._suspects = deque(maxlen=100)
        self._suspects.append(self.called)
        check_budget()
        if len(self.trail) > self._long_trail:
            self._tidy_trail()
        self._steps_to_sounding -= _STEPS_BETWEEN_CHECKS
        if self._steps_to_sounding < 0:
            self._sound_depth(frame)
        return frame

    def _sound_depth(self, frame: Frame) -> None:
        """Measure the depth now and then, which spares every call from counting it."""
        limit = DEPTH.value
        depth = max(sum(1 for _ in _chain(frame)), len(self.choices))
        if depth > limit:
            self._suspects = deque(_owners(frame) or self._suspects or ())
            raise TooDeepError(DEPTH.refusal())
        self._steps_to_sounding = max(limit - depth, depth // 4)

    def _tidy_trail(self) -> None:
        """Forget variables that only the trail holds, so that a long loop runs in bounded space."""
        start = self.choices[-1][0] if self.choices else 0
        entries = self.trail[start:][::-1]
        del self.trail[start:]
        entry = Ref()
        unheld = sys.getrefcount(entry)
        while entries:
            # Dropping a variable frees what it was bound to, so the oldest go first.
            entry = entries.pop()
            if type(entry) is _Undo or sys.getrefcount(entry) > unheld:
                self.trail.append(entry)
        self._long_trail = 2 * len(self.trail) + _SHORT_TRAIL

    def suspects(self) -> list[Key]:
        """The predicates that were busiest of late, the busiest first."""
        return [key for key, _ in Counter(self._suspects or ()).most_common() if key]


def _chain(frame: Frame | None) -> Iterator[Frame]:
    while frame is not None:
        yield frame
        frame = frame[1]


def _owners(frame: Frame) -> list[Key]:
    """The predicates that wait in the innermost frames, if the chain is a long one."""
    steps = [outer[0] for outer in islice(_chain(frame), 500)]
    return [step.owner for step in steps if hasattr(step, "owner")] if len(steps) == 500 else []


def _next_branch(m: PrologMachine, frame: Frame) -> Frame:
    _, k, current, frames = frame
    following = next(frames, None)
    if following is not None:
        m.choices.append((len(m.trail), (_next_branch, k, following, frames)))
    return current  # type: ignore[no-any-return]


def match(m: PrologMachine, frame: Frame) -> Frame | None:
    """Unify a row of terms with the arguments of a call."""
    _, k, row, arguments = frame
    return k if unify_all(row, arguments, m.record) else None


def fail(m: PrologMachine, frame: Frame) -> None:
    return None


FAIL: Final[Frame] = (fail, None)


def leave(m: PrologMachine, frame: Frame) -> Frame:
    """Run the frame `(leave, k, height)`: drop that choice point if the goal left none above it."""
    if len(m.choices) == frame[2] + 1:
        m.choices.pop()
    return frame[1]  # type: ignore[no-any-return]


def leave_catch(m: PrologMachine, frame: Frame) -> Frame:
    """Marks a catch/3 as active for as long as this frame is in the continuation."""
    return leave(m, frame)
