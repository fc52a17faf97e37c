"""Putting Ctrl-C off until it is safe.

numba turns one that arrives as a kernel returns into a SystemError, and loses one that arrives
while LLVM is calling back into Python during compilation.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def deferring_interrupts() -> Iterator[Callable[[], None]]:
    """Hold Ctrl-C back until the function that is yielded is called, or the block ends.

    The handler that was in place then runs, which as a rule raises KeyboardInterrupt.
    """
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield lambda: None
        return
    waiting: list[FrameType | None] = []

    def deliver() -> None:
        if waiting:
            frame = waiting[-1]
            waiting.clear()
            handler(signal.SIGINT, frame)

    signal.signal(signal.SIGINT, lambda _, frame: waiting.append(frame))
    try:
        yield deliver
    finally:
        signal.signal(signal.SIGINT, handler)
        deliver()
