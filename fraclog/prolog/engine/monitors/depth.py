"""The depth of calls, counted as SWI-Prolog's call_with_depth_limit/3 counts it."""

from functools import partial

from fraclog.prolog.engine.control import call, is_connective, is_control, otherwise
from fraclog.prolog.engine.linking import Procedure
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.runtime.monitor import Monitor
from fraclog.prolog.terms import Term, key_of

_INLINE = frozenset({("true", 0), ("fail", 0), ("=", 2), ("==", 2), ("\\==", 2)})
"""SWI-Prolog makes no call for these in a clause, so they add no depth."""


class DepthLimit(Monitor):
    """Fails each call that is too deep.

    Args:
        m: The machine.
        limit: The greatest depth allowed. The goal itself is at depth 1.
    """

    def __init__(self, m: PrologMachine, limit: int) -> None:
        self._machine = m
        self._limit = limit
        self._depth = 0
        self._deepest = 0

    def run(self, goal: Term, result: Term, k: Frame) -> Frame:
        """The frame that runs `goal`, gives its depth to `result`, and goes on with `k`."""
        height = self._machine.push((otherwise, (self._exhausted, k, result)))
        self._watch(True)
        self._depth = int(is_connective(goal))  # SWI-Prolog makes a clause of a conjunction
        return (call, (self._succeeded, k, result, height), goal)

    def call(self, goal: Term, procedure: Procedure, k: Frame) -> Frame | None:
        """Go one deeper, if that is allowed."""
        key = key_of(goal)
        if is_control(key) or (self._depth and key in _INLINE):
            return k
        self._deepest = max(self._deepest, self._depth + 1)
        if self._depth >= self._limit:
            return None
        self._move(+1)
        return (self._returned, k)

    def _returned(self, m: PrologMachine, frame: Frame) -> Frame:
        self._move(-1)
        return frame[1]  # type: ignore[no-any-return]

    def _move(self, change: int) -> None:
        undo = partial(setattr, self, "_depth", self._depth)
        self._machine.on_backtrack(undo, redo=partial(self._move, change))
        self._depth += change

    def _watch(self, is_on: bool) -> None:
        """Start or stop watching, until backtracking comes back."""
        self._switch(is_on)
        self._machine.on_backtrack(partial(self._switch, not is_on))

    def _switch(self, is_on: bool) -> None:
        m = self._machine
        others = [monitor for monitor in m.monitors if monitor is not self]
        m.monitors = [*others, self] if is_on else others
        m.interrupt()

    def _succeeded(self, m: PrologMachine, frame: Frame) -> Frame | None:
        _, k, result, height = frame
        if len(m.choices) == height + 1:
            m.choices.pop()
        self._watch(False)
        deepest, self._deepest = max(self._deepest, 1), 0
        return k if m.unify(result, deepest) else None

    def _exhausted(self, m: PrologMachine, frame: Frame) -> Frame | None:
        _, k, result = frame
        was_cut_off = self._deepest > self._limit
        return k if was_cut_off and m.unify(result, "depth_limit_exceeded") else None
