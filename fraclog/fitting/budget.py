"""How long a search may run."""

from collections.abc import Callable
from time import monotonic


class BudgetSpentError(Exception):
    """Unwinds a search, from however deep, when its budget ends. It never leaves `fit`."""


class StepBudget:
    """Counts steps, and ends the search at a limit on them or on time.

    A search never asks how much is left. So a short run is the start of a long one, and the seed
    and the number of steps alone decide the model.

    Args:
        seconds: The most wall time that the search may take.
        steps: The most steps that it may take, or None for no limit.
        advance: Moves a progress bar, by steps if they are limited and otherwise by seconds.
        deliver_interrupt: Is called before each step, to act on a Ctrl-C that was put off.
    """

    def __init__(
        self,
        seconds: float,
        steps: int | None,
        advance: Callable[[float], object],
        deliver_interrupt: Callable[[], None] = lambda: None,
    ):
        self.taken = 0
        self.elapsed = 0.0
        self._seconds, self._steps, self._advance = seconds, steps, advance
        self._deliver_interrupt = deliver_interrupt
        self._start = monotonic()

    @property
    def is_late(self) -> bool:
        """Whether the time had run out at the last step."""
        return self.elapsed >= self._seconds

    def step(self) -> None:
        """Count one step, or raise BudgetSpentError if the search must end."""
        self._deliver_interrupt()
        before, self.elapsed = self.elapsed, monotonic() - self._start
        if self.is_late or self.taken == self._steps:
            raise BudgetSpentError
        self.taken += 1
        self._advance(1 if self._steps else self.elapsed - before)
