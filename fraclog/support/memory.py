"""How much memory one thread has taken, in a process that may have others."""

import os
import sys
import time
from functools import lru_cache
from typing import Any


def resident_bytes() -> int:
    """The memory that this process holds."""
    return int(_process(os.getpid()).memory_info().rss)


@lru_cache(maxsize=1)
def _process(pid: int) -> Any:
    """To make this takes longer than to ask it. A forked child has another `pid`."""
    import psutil  # slow to import, and a short query is never measured

    return psutil.Process(pid)


class MemoryMeter:
    """Follows the growth in memory that is due to the thread which made it.

    The system reports memory only for the whole process. So between two readings this thread is
    charged a share of the process's growth: all of it if no other thread was at work.
    """

    def __init__(self) -> None:
        self._resident = self._baseline = resident_bytes()
        self._activity = _activity()
        self._charged = 0.0

    def read(self) -> float:
        """The bytes that this thread has taken since the meter was made."""
        resident, activity = resident_bytes(), _activity()
        growth = resident - self._resident
        by_thread = activity[0] - self._activity[0]
        by_process = activity[1] - self._activity[1]
        self._resident, self._activity = resident, activity
        if growth > 0:
            share = min(by_thread / by_process, 1.0) if by_process > 0 else 1.0
            self._charged += growth * share
        # Whoever freed the memory, no thread can be holding more than the process has gained.
        self._charged = max(0.0, min(self._charged, resident - self._baseline))
        return self._charged


def _activity() -> tuple[float, float]:
    """Running totals, for this thread and for the process, of what brings new memory in."""
    if sys.platform == "linux":
        import resource

        # Each page of new memory costs the thread that first touches it one page fault.
        thread = resource.getrusage(resource.RUSAGE_THREAD)
        process = resource.getrusage(resource.RUSAGE_SELF)
        return thread.ru_minflt, process.ru_minflt
    # other systems count no faults by thread, and CPU time is the nearest thing
    return time.thread_time(), time.process_time()
