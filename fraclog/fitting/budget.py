"""How long a search may run."""

from collections.abc import Callable
from time import monotonic


class SpentError(Exception):
    """Unwinds a search, from however deep, when its budget ends. It never leaves `fit`."""


class Budget:
    """Counts steps, and ends the search at a limit on them or on time.

    A search cannot ask how much is left. So a short run is the start of a long one, and the seed
    and the number of steps alone decide the model.
    """

    def __init__(self, seconds: float, steps: int | None, advance: Callable[[float], object]):
        self.seconds, self.steps, self._advance = seconds, steps, advance
        self.taken, self.elapsed, self._start = 0, 0.0, monotonic()

    def step(self) -> None:
        before, self.elapsed = self.elapsed, monotonic() - self._start
        if self.taken == self.steps or self.elapsed >= self.seconds:
            raise SpentError
        self.taken += 1
        self._advance(1 if self.steps else self.elapsed - before)
