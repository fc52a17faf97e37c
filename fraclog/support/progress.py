"""Progress bars, drawn on a terminal only and only once a job has taken a second."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(what: str, total: float | None, unit: str = "it") -> Iterator[Callable[..., object]]:
    """Yield a function that advances the bar by its argument.

    Args:
        what: The job's name, shown before the bar.
        total: How much work there is, or None if that is not known.
        unit: What the work is counted in.
    """
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda amount=1: None
        return
    from tqdm import tqdm  # slow to import, and most runs never draw a bar

    with tqdm(desc=what, total=total, unit=unit, unit_scale=True, delay=1, leave=False) as bar:
        yield bar.update
