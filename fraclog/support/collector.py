"""Steering Python's cycle collector where a job is large."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

_MANY_CONTAINERS = 100_000
"""A program that has this many is large enough for `note_large` to see that it is freed."""

_large: WeakSet[object] = WeakSet()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Turn the cycle collector off for a block that makes many containers.

    While a million of them pile up, it would walk them again and again.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > _MANY_CONTAINERS and not gc.get_freeze_count():
                # This makes them all old at once. Else each generation's turn would walk them.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


def note_large(owner: object) -> None:
    """Free any large things that have been dropped, now that there is another.

    A knowledge base is a cycle of few objects and many megabytes. The collector counts objects, so
    it would let dropped ones pile up.

    Args:
        owner: The new large thing. Only a weak reference to it is kept.
    """
    if _large:
        gc.collect()
    _large.add(owner)
