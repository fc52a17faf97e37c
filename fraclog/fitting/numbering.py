"""Numbering discs so that each predicate's clauses come in source order.

Clauses are ordered by their highest-numbered disc, then their next highest. So of two clauses, the
later must have more leaves on the highest-numbered disc on which they differ. The top number can
go to any disc that reverses no pair of neighbours, and no such choice ever closes off a solution.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

ClauseDiscs: TypeAlias = Sequence[Sequence[int]]
"""One predicate: the discs of each of its clauses, in source order."""


def number_discs(predicates: Sequence[ClauseDiscs], count: int) -> list[int]:
    """The discs from lowest number to highest.

    If no numbering suits every predicate, each is kept in order unless earlier ones forbid it.

    Args:
        predicates: For each predicate, each of its clauses' discs, in source order.
        count: How many discs there are.

    >>> number_discs([[[0, 2], [0, 1]]], 3)
    [0, 2, 1]
    """
    numbering = _numbering(predicates, count)
    if numbering is None:
        kept: list[ClauseDiscs] = []
        numbering = list(range(count))
        for predicate in predicates:
            if (found := _numbering([*kept, predicate], count)) is not None:
                kept, numbering = [*kept, predicate], found
    return numbering


def strict_numbering(predicates: Collection[ClauseDiscs], count: int) -> list[int] | None:
    """The discs from lowest number to highest, or None unless that puts every clause in its place.

    Two neighbours on the same discs, such as p(a, b) and p(b, a), are in no certain order.

    Args:
        predicates: For each predicate, each of its clauses' discs, in source order.
        count: How many discs there are.
    """
    for clauses in predicates:
        if any(earlier == later for earlier, later in pairwise(map(sorted, clauses))):
            return None
    return _numbering(predicates, count)


def _numbering(predicates: Iterable[ClauseDiscs], count: int) -> list[int] | None:
    """Give out numbers from the top, as in a topological sort; None if no disc can take one."""
    would_reverse, decides = _precedences(predicates)
    blocked_by = Counter(disc for discs in would_reverse.values() for disc in discs)
    free, highest_first = [disc for disc in range(count) if not blocked_by[disc]], []
    while free:
        highest_first.append(free.pop())
        # These pairs are in order for good, so the discs that would have reversed them may be free.
        for pair in decides[highest_first[-1]]:
            for disc in would_reverse.pop(pair, ()):
                blocked_by[disc] -= 1
                if not blocked_by[disc]:
                    free.append(disc)
    return highest_first[::-1] if len(highest_first) == count else None


def _precedences(
    predicates: Iterable[ClauseDiscs],
) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """The discs that would reverse each pair of neighbours, and the pairs each puts in order."""
    would_reverse, decides = {}, defaultdict(list)
    neighbours = (pair for clauses in predicates for pair in pairwise(map(Counter, clauses)))
    for pair, (earlier, later) in enumerate(neighbours):
        would_reverse[pair] = list(earlier - later)
        for disc in later - earlier:
            decides[disc].append(pair)
    return would_reverse, decides
