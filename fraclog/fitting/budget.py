"""How long a search may run."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic


class SpentError(Exception):
    """Unwinds a search, from however deep, when its budget ends. It never leaves `fit`."""


class Budget:
    """Counts steps, and ends the search at a limit on them or on time, or at Ctrl-C.

    A search never asks how much is left. So a short run is the start of a long one, and the seed
    and the number of steps alone decide the model.
    """

    def __init__(self, seconds: float, steps: int | None, advance: Callable[[float], object]):
        self.taken, self.elapsed, self.interrupted = 0, 0.0, False
        self._seconds, self._steps, self._advance = seconds, steps, advance
        self._start = monotonic()

    @property
    def is_late(self) -> bool:
        return self.elapsed >= self._seconds

    def step(self) -> None:
        before, self.elapsed = self.elapsed, monotonic() - self._start
        if self.interrupted or self.is_late or self.taken == self._steps:
            raise SpentError
        self.taken += 1
        self._advance(1 if self._steps else self.elapsed - before)

    @contextmanager
    def heeding_interrupts(self) -> Iterator[None]:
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
