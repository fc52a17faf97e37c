"""The results of several searches as one stream of candidates, likeliest first."""

from collections.abc import Iterator
from heapq import heappop, heappush, merge
from typing import NamedTuple

from fraclog.planes.facts import Template
from fraclog.planes.habits import Habits
from fraclog.planes.search import Search
from fraclog.support.arrays import Ints
from fraclog.support.budget import check_budget

MOST_WAITING = 2000
"""How far down the order by gap to look for a candidate that would overtake those before it."""


class Candidate(NamedTuple):
    """A fact that is not stored, its gap, and the score by which it is ordered, smallest first."""

    score: float
    gap: float
    template: Template
    row: Ints


def in_order(searches: list[Search], offsets: list[float]) -> Iterator[Candidate]:
    """The results of all the searches, merged. They share one search's allowance of work.

    Args:
        searches: The searches.
        offsets: For each search, what is taken from its gaps to give its scores.
    """

    def candidates(search: Search, offset: float) -> Iterator[Candidate]:
        search.share = 1 / len(searches)
        return (Candidate(gap - offset, gap, search.template, row) for gap, row in search)

    return merge(*map(candidates, searches, offsets), key=lambda candidate: candidate.score)


def with_surprises(candidates: Iterator[Candidate], habits: Habits) -> Iterator[Candidate]:
    """The `candidates`, in order again once each one's surprise to `habits` is in its score."""
    waiting: list[tuple[float, int, Candidate]] = []
    for number, candidate in enumerate(candidates):
        # A surprise is never negative, so nothing still to come can score less than this one did.
        while waiting and waiting[0][0] <= candidate.score:
            yield heappop(waiting)[-1]
        check_budget()
        score = candidate.score + habits.surprise(candidate.template, candidate.row)
        heappush(waiting, (score, number, candidate._replace(score=score)))
        if len(waiting) > MOST_WAITING:
            yield heappop(waiting)[-1]
    yield from (candidate for _, _, candidate in sorted(waiting))
