"""How far a missing fact would break the habits of the facts that are known.

Gaps are trained to compare the candidates for one goal. To compare facts from all over a program
takes a little more, because every goal has a nearest miss, even one that lacks no answer. So two
habits are counted: which facts go together, and how many answers a goal tends to have. Each gives
a surprise, the logarithm of a ratio of counts, which is in the same units as a gap. Half is added
to each count, so that what has never been seen is unlikely and not impossible.
"""

from collections import Counter, defaultdict
from math import log

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fraclog.planes.facts import FactRows, Template, constant_columns
from fraclog.support.arrays import Ints, groups

_Constants = tuple[int, ...]
_Link = tuple[int, tuple[int, ...]]
"""The number of a template, and where each of its fact's constants stands in another fact."""


def sorts_of(facts: FactRows, symbols: int) -> dict[tuple[Template, int], Ints]:
    """For each template and column of constants, the constants of the sort that stands there.

    Two places hold the same sort if they share a constant. Training changes one leaf at a time, so
    it never sees a fact with a course for its student and a student for its course, and such a
    fact may have any gap at all. A search with several variables must keep each to its sort.

    Args:
        facts: The known facts.
        symbols: How many symbols there are.
    """
    places = [(template, column) for template in facts for column in constant_columns(template)]
    if not places:
        return {}
    # A graph whose nodes are the symbols and then the places, each joined to its constants.
    members = [np.unique(facts[template][:, column]) for template, column in places]
    ends = np.repeat(symbols + np.arange(len(places)), list(map(len, members)))
    size = symbols + len(places)
    graph = coo_array((np.ones(len(ends)), (np.concatenate(members), ends)), shape=(size, size))
    _, sorts = connected_components(graph, directed=False)
    constants = dict(groups(sorts[:symbols]))
    return {place: constants[sort] for place, sort in zip(places, sorts[symbols:], strict=True)}


class Habits:
    """The regularities of some facts.

    Args:
        facts: The known facts.
    """

    def __init__(self, facts: FactRows) -> None:
        self._numbers = {template: number for number, template in enumerate(facts)}
        self._constants = [
            list(map(tuple, rows[:, constant_columns(template)].tolist()))
            for template, rows in facts.items()
        ]
        self._about: dict[frozenset[int], list[tuple[int, _Constants]]] = defaultdict(list)
        for number, known in enumerate(self._constants):
            for constants in known:
                self._about[frozenset(constants)].append((number, constants))
        self._companies = [
            Counter(self._company(number, constants) for constants in known)
            for number, known in enumerate(self._constants)
        ]
        self._usual_company = [max(counts.values()) for counts in self._companies]
        self._answers = [_answer_counts(known) for known in self._constants]

    def surprise(self, template: Template, row: Ints) -> float:
        """How surprising it would be if the fact `row`, of a known `template`, were added."""
        number, constants = self._numbers[template], tuple(row[constant_columns(template)].tolist())
        return self._odd_company(number, constants) + self._odd_counts(number, constants)

    def _company(self, number: int, constants: _Constants) -> frozenset[_Link]:
        """The other known facts that are about just these constants."""
        return frozenset(
            (other, tuple(map(constants.index, others)))
            for other, others in self._about.get(frozenset(constants), ())
            if (other, others) != (number, constants)
        )

    def _odd_company(self, number: int, constants: _Constants) -> float:
        """female(x) is odd beside male(x), and married(a, b) is odd without married(b, a)."""
        alike = self._companies[number][self._company(number, constants)]
        return log((self._usual_company[number] + 0.5) / (alike + 0.5))

    def _odd_counts(self, number: int, constants: _Constants) -> float:
        """A second mother is odd, and so is a third grandparent where people have two or four."""
        surprise = 0.0
        for place, (answers, goals_with) in enumerate(self._answers[number]):
            count = answers[_without(constants, place)]
            if count:
                # The goal would leave those with this many answers, for those with one more.
                surprise += log(1 + (goals_with[count] - 0.5) / (goals_with[count + 1] + 0.5))
        return surprise


def _answer_counts(known: list[_Constants]) -> list[tuple[Counter[_Constants], Counter[int]]]:
    """For each place: how many answers each goal that varies it has, and how many goals have n."""
    width = len(known[0]) if len(known[0]) > 1 else 0
    answers = [Counter(_without(each, place) for each in known) for place in range(width)]
    return [(counts, Counter(counts.values())) for counts in answers]


def _without(constants: _Constants, place: int) -> _Constants:
    return constants[:place] + constants[place + 1 :]
