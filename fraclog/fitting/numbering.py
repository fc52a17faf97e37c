"""Numbering discs so that each predicate's clauses come in source order.

Clauses are ordered by their highest-numbered disc, then their next highest. So of two clauses, the
later must have more leaves on the highest-numbered disc on which they differ. The top number can
go to any disc that reverses no pair of neighbours, and no such choice ever closes off a solution.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

Predicate: TypeAlias = Sequence[Sequence[int]]
"""Each clause's discs, in source order."""


def number_discs(predicates: Sequence[Predicate], count: int) -> list[int]:
    """The discs from lowest number to highest.

    If no numbering suits every predicate, each is kept in order unless earlier ones forbid it.

    >>> number_discs([[[0, 2], [0, 1]]], 3)
    [0, 2, 1]
    """
    numbering = _numbering(predicates, count)
    if numbering is None:
        kept: list[Predicate] = []
        numbering = list(range(count))
        for predicate in predicates:
            if (found := _numbering([*kept, predicate], count)) is not None:
                kept, numbering = [*kept, predicate], found
    return numbering


def _numbering(predicates: Iterable[Predicate], count: int) -> list[int] | None:
    waiting, settles = _precedences(predicates)
    blocks = Counter(disc for discs in waiting.values() for disc in discs)
    free, downwards = [disc for disc in range(count) if not blocks[disc]], []
    while free:
        downwards.append(free.pop())
        for pair in settles[downwards[-1]]:
            for disc in waiting.pop(pair, ()):
                blocks[disc] -= 1
                if not blocks[disc]:
                    free.append(disc)
    return downwards[::-1] if len(downwards) == count else None


def _precedences(
    predicates: Iterable[Predicate],
) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """The discs that would reverse each pair of neighbours, and the pairs each disc settles."""
    waiting, settles = {}, defaultdict(list)
    neighbours = (pair for clauses in predicates for pair in pairwise(map(Counter, clauses)))
    for pair, (earlier, later) in enumerate(neighbours):
        waiting[pair] = list(earlier - later)
        for disc in later - earlier:
            settles[disc].append(pair)
    return waiting, settles
