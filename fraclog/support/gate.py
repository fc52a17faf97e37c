"""Keeping other threads' queries out while a program is being loaded."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock, get_ident

LONGEST_WAIT = 1.0
"""The seconds that closing waits for those inside. A search gives way at once, but one that is in a
Python function, or is reading its input, may be waiting for the load itself."""

_UNANNOUNCED_WAIT = 0.1
"""The seconds left, once, to a thread that may have passed without entering."""


class Gate:
    """A readers-writer lock. Any number of threads may be inside `with gate`, until one closes it.

    To enter takes no lock while it is open, since that is done for every answer.

    Attributes:
        only_thread: The thread that made it, until another comes. It may pass without entering.
    """

    def __init__(self) -> None:
        self.only_thread: int | None = get_ident()
        self._inside: list[int] = []
        self._closing: list[int] = []
        self._giving_way: set[int] = set()
        self._closers_lock = RLock()

    def __enter__(self) -> None:
        thread = get_ident()
        if thread != self.only_thread:
            self.only_thread = None
        self._inside.append(thread)
        if self._closing and thread not in self._closing and self._inside.count(thread) == 1:
            self._inside.remove(thread)
            with self._closers_lock:
                self._inside.append(thread)

    def __exit__(self, *_: object) -> None:
        self._inside.remove(get_ident())

    def give_way(self) -> None:
        """If another thread is closing it, step outside until that one has opened it again."""
        if not self._closing or (thread := get_ident()) in self._closing:
            return
        self._giving_way.add(thread)
        try:
            with self._closers_lock:
                self._giving_way.discard(thread)  # before the next closer can look
        finally:
            self._giving_way.discard(thread)

    @contextmanager
    def closed(self) -> Iterator[None]:
        """Wait for the other threads to leave, and keep them out."""
        self._closing.append(get_ident())
        try:
            with self._closers_lock:
                if self.only_thread not in (None, get_ident()):
                    self.only_thread = None
                    time.sleep(_UNANNOUNCED_WAIT)
                deadline = time.monotonic() + LONGEST_WAIT
                is_nested = self._closing.count(get_ident()) > 1
                while not is_nested and self._has_others() and time.monotonic() < deadline:
                    time.sleep(0.001)
                yield
        finally:
            self._closing.remove(get_ident())

    def _has_others(self) -> bool:
        """Whether a thread is inside that is neither giving way nor waiting to close it."""
        return bool(set(self._inside) - set(self._closing) - self._giving_way)
