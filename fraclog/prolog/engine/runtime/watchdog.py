"""What the machine does now and then so that no call has to: measure the depth, tidy the trail."""

import math
import sys
from collections import Counter, deque
from collections.abc import Sequence
from itertools import islice
from typing import Any

from fraclog.prolog.engine.linking import Frame
from fraclog.prolog.engine.runtime.callers import chain, waiting_rules
from fraclog.prolog.terms import Key, Ref, key_of
from fraclog.support.budget import bytes_taken
from fraclog.support.errors import LimitError
from fraclog.support.limits import Limit

DEPTH = Limit("DEPTH", 1_000_000, "the depth of recursion")

_SHORT_TRAIL = 50_000
_LITTLE_MEMORY = 32 << 20


class TooDeepError(LimitError):
    """A query past `DEPTH`."""


class Watchdog:
    """Watches one query."""

    def __init__(self) -> None:
        self.samples: deque[Key | None] = deque(maxlen=100)
        """The predicate that was running at each of the latest checks."""
        self.measure_after = 0
        """The amount of work after which the depth could be past the limit."""
        self._long_trail = _SHORT_TRAIL
        self._much_memory: float = _LITTLE_MEMORY

    def suspects(self) -> list[Key]:
        """The predicates that were busiest of late, the busiest first."""
        return [key for key, _ in Counter(self.samples).most_common() if key]

    def check_depth(self, starts: Sequence[Frame], choice_count: int, work: int) -> None:
        """Refuse a query that is too deep.

        Args:
            starts: The first frame of each stretch of the continuation, the innermost first.
            choice_count: The number of choice points.
            work: The steps and inferences so far. Each adds about one frame at most.
        """
        limit = DEPTH.value
        depth = max(sum(1 for start in starts for _ in chain(start)), choice_count)
        if depth > limit:
            waiting = [key_of(rule.head) for rule in waiting_rules(islice(chain(starts[0]), 500))]
            if len(waiting) > 100:  # or else the depth is that of the choice points
                self.samples = deque(waiting)
            raise TooDeepError(DEPTH.refusal())
        # Near the limit, a quarter of the depth keeps the cost of measuring in proportion.
        self.measure_after = work + max(limit - depth, depth // 4)

    def is_time_to_tidy(self, trail: list[Any]) -> bool:
        """Whether `trail` has grown much, or the memory, which a few of its variables may hold."""
        taken = bytes_taken()
        self._much_memory = min(self._much_memory, 1.5 * taken + _LITTLE_MEMORY)
        return len(trail) > self._long_trail or taken > self._much_memory

    def tidy(self, trail: list[Any], start: int) -> None:
        """Forget variables that only the trail holds, so that a long loop runs in bounded space.

        Args:
            trail: The trail.
            start: Its length at the latest choice point, up to which nothing may move.
        """
        entries = trail[start:][::-1]
        del trail[start:]
        entry = Ref()
        unheld = sys.getrefcount(entry)
        while entries:
            # Dropping a variable frees what it was bound to, so the oldest go first.
            entry = entries.pop()
            if sys.getrefcount(entry) > unheld or type(entry) is not Ref:
                trail.append(entry)
        self._long_trail = 2 * len(trail) + _SHORT_TRAIL
        self._much_memory = math.inf
