"""The cleanups of call_cleanup/2 that are pending.

Each waits for a choice point to go. The machine looks after each step while there is one, so a cut
need know nothing of them.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from fraclog.prolog.engine.linking import Frame, Step


class _Cleanup(NamedTuple):
    step: Step
    choices: list[Any]
    height: int
    choice: object


class Cleanups(list[_Cleanup]):
    """The pending cleanups, the innermost last."""

    def add(self, step: Step, choices: list[Any], height: int) -> None:
        """Have `step` run once the choice point at `height` in `choices` has gone."""
        self.append(_Cleanup(step, choices, height, choices[height]))

    def _is_due(self) -> bool:
        if not self:
            return False
        _, choices, height, choice = self[-1]
        return height >= len(choices) or choices[height] is not choice

    def until_due(self, turns: Iterator[None]) -> Iterator[None]:
        """The `turns` of a loop, cut short as soon as a cleanup is due."""
        return takewhile(lambda _: not self._is_due(), turns) if self else turns

    def before(self, frame: Frame, *, quietly: bool) -> Frame:
        """The frame that runs the cleanups that are due, innermost first, and then `frame`.

        Args:
            frame: What to go on with.
            quietly: Whether an error is under way, so that they must not raise another.
        """
        due = []
        while self._is_due():
            due.append(self.pop().step)
        for step in reversed(due):
            frame = (step, frame, quietly)
        return frame
