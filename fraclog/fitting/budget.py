"""How long a search may run."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic


class BudgetSpentError(Exception):
    """Unwinds a search, from however deep, when its budget ends. It never leaves `fit`."""


class StepBudget:
    """Counts steps, and ends the search at a limit on them or on time, or at Ctrl-C.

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
        self.interrupted = False
        self._seconds, self._steps, self._advance = seconds, steps, advance
        self._start = monotonic()

    @property
    def is_late(self) -> bool:
        """Whether the time had run out at the last step."""
        return self.elapsed >= self._seconds

    def step(self) -> None:
        """Count one step, or raise BudgetSpentError if the search must end."""
        before, self.elapsed = self.elapsed, monotonic() - self._start
        if self.interrupted or self.is_late or self.taken == self._steps:
            raise BudgetSpentError
        self.taken += 1
        self._advance(1 if self._steps else self.elapsed - before)

    @contextmanager
    def deferring_interrupts(self) -> Iterator[None]:
        """Let Ctrl-C wait for the next step: numba mangles one that lands as a kernel returns."""
        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, lambda *_: setattr(self, "interrupted", True))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
