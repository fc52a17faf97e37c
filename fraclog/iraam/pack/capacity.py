"""Refusing, before the work is done, a program that the memory at hand cannot hold."""

import sys
from contextlib import suppress
from pathlib import Path

from fraclog.support.errors import LimitError

BYTES_PER_SYMBOL = 135
"""The least peak of memory, for each symbol of a large table of facts, to load it and index it."""

_ALWAYS_FITS = 1_000_000
"""So few symbols that asking the system for its memory would be a waste of time."""

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_text_fits(text: str) -> None:
    """Raise LimitError if the Prolog `text` plainly has more symbols than memory can hold."""
    if len(text) > 2 * _ALWAYS_FITS:
        # A compound term has a functor, a first argument, and one more for each comma.
        check_symbols_fit(2 * text.count("(") + text.count(","))


def check_symbols_fit(count: int) -> None:
    """Raise LimitError if clauses of `count` symbols in all would take more memory than is free."""
    if count <= _ALWAYS_FITS:
        return
    needed, free = count * BYTES_PER_SYMBOL, _free_bytes()
    if needed > free:
        raise LimitError(
            f"there is not enough memory to hold this program: its {count:,} symbols need about "
            f"{needed >> 20:,} MB, and {max(free, 0) >> 20:,} MB are free"
        )


def _free_bytes() -> int:
    """What this process may still take: of the machine, its container, and its own limit."""
    import psutil  # slow to import, and only large programs need it

    taken = psutil.Process().memory_info()
    bounds: list[int] = [psutil.virtual_memory().available + psutil.swap_memory().free]
    if sys.platform == "linux":
        import resource

        address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
        if address_space != resource.RLIM_INFINITY:
            bounds.append(address_space - taken.vms)
        with suppress(OSError, ValueError):  # there is no container, or its limit is "max"
            bounds.append(int(_CONTAINER_LIMIT.read_text("ascii")) - taken.rss)
    return min(bounds)
