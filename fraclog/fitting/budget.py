"""How long a search may run."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import monotonic
from types import FrameType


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
    """

    def __init__(self, seconds: float, steps: int | None, advance: Callable[[float], object]):
        self.taken = 0
        self.elapsed = 0.0
        self._interrupts: list[Callable[[], object]] = []
        self._seconds, self._steps, self._advance = seconds, steps, advance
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

    @contextmanager
    def deferring_interrupts(self) -> Iterator[None]:
        """Let Ctrl-C wait for the next step: numba mangles one that lands as a kernel returns."""
        handler = signal.getsignal(signal.SIGINT)
        if threading.current_thread() is not threading.main_thread() or not callable(handler):
            yield
            return

        def defer(number: int, frame: FrameType | None) -> None:
            self._interrupts.append(partial(handler, number, frame))

        signal.signal(signal.SIGINT, defer)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)
            self._deliver_interrupt()

    def _deliver_interrupt(self) -> None:
        """Run the handler that was put off, which as a rule raises KeyboardInterrupt."""
        if self._interrupts:
            deliver = self._interrupts.pop()
            self._interrupts.clear()
            deliver()
