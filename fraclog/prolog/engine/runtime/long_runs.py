"""Two adjustments to CPython that only a long query repays."""

import gc
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_YOUNG_OBJECTS = 100_000
"""Terms are freed by reference counts. By default the cycle collector would walk every new one
that lives for a while, 700 at a time, and find nothing."""

_YOUNG_COLLECTIONS = 1000
"""How many times the new objects are walked before the older ones are. The few cycles that a query
makes die young, and its old terms would take most of the time of one that builds a lot."""

_lock = threading.Lock()
_usual_thresholds: list[tuple[int, int, int]] = []
"""The collector's own settings, once for each long query that is running in any thread."""


def run_long(work: Callable[[], T]) -> T:
    """Call `work`, with the cycle collector run less often and room on Python's stack."""
    with _lock:
        usual = _usual_thresholds[0] if _usual_thresholds else gc.get_threshold()
        _usual_thresholds.append(usual)
        if usual[0]:  # 0 turns the collector off
            gc.set_threshold(max(usual[0], _YOUNG_OBJECTS), _YOUNG_COLLECTIONS)
    try:
        return _on_wide_frame(work)
    finally:
        with _lock:
            _usual_thresholds.pop()
            if not _usual_thresholds:
                gc.set_threshold(*usual)


def _on_wide_frame(work: Callable[[], T]) -> T:
    return work()


# CPython maps its stack in 16 KB pieces, and unmaps one as soon as it is empty. Calls that go to
# and fro across a boundary then cost a hundred times more. For a frame of just over 256 KB it maps
# a piece of 512 KB, and the rest of that is room enough for compiled code never to leave it.
_on_wide_frame.__code__ = _on_wide_frame.__code__.replace(co_stacksize=33_000)
