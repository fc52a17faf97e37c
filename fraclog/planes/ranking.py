"""How well facts that were not trained on are predicted: the field's filtered ranking.

Each constant of each test fact is replaced in turn by every constant. Replacements that are known
facts, or other test facts, are left out, and a tie counts half. The planes suggest no fact
such as sibling(ann, ann) for a predicate that has none, so they rank such replacements last.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fraclog.planes.facts import FactRows, Template, constant_columns, merged, repeats_a_constant
from fraclog.planes.gaps import Singles
from fraclog.planes.search import rows_at_once
from fraclog.planes.space import Space
from fraclog.support.arrays import Floats, Ints, chunks, row_keys, sort_with_order, spans
from fraclog.support.progress import progress


class _Question(NamedTuple):
    """Test facts with one leaf hidden, and the (fact, candidate) pairs that are filtered out."""

    template: Template
    rows: Ints
    column: int
    filtered: tuple[Ints, Ints]


class Ranking:
    """Test facts, ready to be ranked.

    Args:
        test: The facts to rank.
        own: The program's facts, which are left out of the rankings.
        known: Other true facts, which are left out too.
        constants: The numbers of all constants, in increasing order.
    """

    def __init__(self, test: FactRows, own: FactRows, known: FactRows, constants: Ints) -> None:
        self._test, self._own, self._constants = test, own, constants
        self._true = merged(test, own, known)
        self._may_repeat = {
            template for template, rows in own.items() if repeats_a_constant(template, rows).any()
        }

    def by_gap(self, space: Space) -> Floats:
        """The rank of each constant of each test fact, by the gaps in `space`.

        A fact with a symbol that has no discs is taken to have an infinite gap.
        """
        with_discs = self._constants[self._constants < len(space.discs)]

        def gaps(question: _Question) -> Singles:
            template, rows, column, _ = question
            table = np.full((len(rows), len(self._constants)), np.inf, np.float32)
            contexts = rows.copy()
            contexts[:, column] = 0  # any symbol will do in the place that is about to be emptied
            usable = np.all(contexts < len(space.discs), axis=1)
            table[usable, : len(with_discs)] = space.gaps_in_place(
                template, contexts[usable], column, with_discs
            )
            if template not in self._may_repeat:
                for other in set(constant_columns(template)) - {column}:
                    table[np.arange(len(rows)), self._constants.searchsorted(rows[:, other])] = (
                        np.inf
                    )
            return table

        return self._ranks(gaps)

    def by_counting(self) -> Floats:
        """The same ranks, by how often each constant stands in the same place in the program."""

        def rarities(question: _Question) -> Singles:
            template, rows, column, _ = question
            seen = (
                self._own[template][:, column] if template in self._own else np.zeros(0, np.int64)
            )
            counts = np.bincount(self._constants.searchsorted(seen), minlength=len(self._constants))
            return np.tile(-counts.astype(np.float32), (len(rows), 1))

        return self._ranks(rarities)

    def _ranks(self, score: Callable[[_Question], Singles]) -> Floats:
        """Rank by a function that scores every constant for every fact, smaller being likelier."""
        ranks = [np.zeros(0)]
        total = sum(len(rows) * len(constant_columns(key)) for key, rows in self._test.items())
        with progress("ranking", total, "goal") as advance:
            for question in self._questions():
                scores = score(question)
                _, rows, column, filtered = question
                every_row = np.arange(len(rows))
                own = scores[every_row, self._constants.searchsorted(rows[:, column]), None]
                # NaN is neither less than nor equal to anything. The answer itself is among these.
                scores[filtered] = np.nan
                ahead = np.count_nonzero(scores < own, axis=1)
                level = np.count_nonzero(scores == own, axis=1)
                ranks.append(1 + ahead + level / 2)
                advance(len(scores))
        return np.concatenate(ranks)

    def _questions(self) -> Iterator[_Question]:
        for template, rows in self._test.items():
            true = self._true[template]
            for column in constant_columns(template):
                # Facts that agree in every other leaf have the same key.
                contexts = np.delete(np.vstack([rows, true]), column, axis=1)
                test_keys, true_keys = np.split(row_keys(list(contexts.T)), [len(rows)])
                true_keys, order = sort_with_order(true_keys)
                true_answers = self._constants.searchsorted(true[order, column])
                starts = true_keys.searchsorted(test_keys)
                counts = true_keys.searchsorted(test_keys, "right") - starts
                for chunk in chunks(len(rows), rows_at_once(self._constants)):
                    facts, places = spans(starts[chunk], counts[chunk])
                    yield _Question(template, rows[chunk], column, (facts, true_answers[places]))
