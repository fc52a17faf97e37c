"""What both ways of training share: where their runs go, and how they fail."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager

from fraclog.chaos.networks.network import Network
from fraclog.support.errors import FitError, FraclogError


class TrainingError(FitError):
    """No run succeeded.

    Args:
        message: Why not.
        closest: The network that came nearest, if any run ended.
    """

    def __init__(self, message: str, closest: Network | None = None) -> None:
        super().__init__(message)
        self.closest = closest


def _carry_on(amount: int) -> None:
    """What a run on someone else's executor reports to: it may be in another process."""


@contextmanager
def workers(
    executor: Executor | None, advance: Callable[[int], object] = _carry_on
) -> Iterator[tuple[Executor, Callable[[int], None]]]:
    """An executor, and a function for its runs to report to, by which Ctrl-C ends our own threads.

    Args:
        executor: The user's, which is left open; or None for a thread on each core.
        advance: Is passed what our own threads report.
    """
    if executor is not None:
        if not hasattr(executor, "map"):
            raise FraclogError(f"executor must be a concurrent.futures one, not {executor!r:.60}")
        yield executor, _carry_on
        return
    over = threading.Event()

    def watch(amount: int) -> None:
        if over.is_set():
            raise CancelledError
        advance(amount)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            yield pool, watch
        finally:
            over.set()
