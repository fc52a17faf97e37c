"""The smallest gaps among all the ways to fill a goal's variables.

Every variable but one is given its values, a block of combinations at a time. Each combination
leaves one hole, which is measured against all the candidates for the last variable. Only the best
facts so far are kept, so memory does not grow with the number of combinations.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import prod
from typing import NamedTuple

import numpy as np

from fraclog.planes.facts import Template, distinct_rows, repeats_a_constant
from fraclog.planes.gaps import Singles
from fraclog.planes.space import FACTS_AT_ONCE, Space
from fraclog.support.arrays import Bools, Ints, chunks, distinct, join_rows, row_keys
from fraclog.support.budget import check_budget
from fraclog.support.errors import LimitError
from fraclog.support.limits import Limit
from fraclog.support.progress import progress

COMBINATIONS = Limit("COMBINATIONS", 2_000_000_000, "the number of facts that one search measures")
SUGGESTIONS = Limit("SUGGESTIONS", 1_000_000, "the number of suggestions that one goal considers")

FIRST_COUNT = 4096  # keeping this many of the best costs little beside measuring the gaps
GAPS_AT_ONCE = 2_000_000  # 8 MB, and some hundredths of a second between checks of the budget


class Domain(NamedTuple):
    """The values that some variables may take together.

    Attributes:
        variables: The variables' numbers.
        values: A row of symbol numbers for each combination, with a column for each variable.
    """

    variables: tuple[int, ...]
    values: Ints


class Found(NamedTuple):
    """Facts of one template, and their gaps."""

    rows: Ints
    gaps: Singles


class _Block(NamedTuple):
    """The facts that come of putting each of `candidates` in `column` of each of `rows`."""

    rows: Ints
    column: int
    candidates: Ints


@dataclass
class Search:
    """A goal, all of whose variables stand for constants, and what may fill it.

    Args:
        space: The planes.
        template: The goal's template.
        pattern: The goal's leaves: a symbol's number, or ~v for variable v.
        domains: Each variable is in exactly one of these.
        known: Facts of the template that must not be found.
        repeats: Whether a fact may have the same constant twice.
        share: The part of `COMBINATIONS` that this search may use. If there are more, only facts
            that differ from a known one in one variable are measured.
    """

    space: Space
    template: Template
    pattern: Ints
    domains: Sequence[Domain]
    known: Ints
    repeats: bool
    share: float = 1.0

    def __iter__(self) -> Iterator[tuple[float, Ints]]:
        """Each fact's gap and row, smallest gap first, for as long as they are asked for."""
        # Searching again for many more costs less than sorting all that might never be wanted.
        given, count = 0, min(FIRST_COUNT, SUGGESTIONS.value)
        while True:
            rows, gaps = self.best(count)
            yield from zip(gaps[given:].tolist(), rows[given:], strict=True)
            if len(rows) < count:
                return
            SUGGESTIONS.check(count + 1)
            given, count = count, min(count * 16, SUGGESTIONS.value)

    def best(self, count: int) -> Found:
        """The `count` facts with the smallest gaps, in order; fewer if there are no more."""
        allowed = max(int(COMBINATIONS.value * self.share), 1)
        total = prod(len(domain.values) for domain in self.domains)
        exhaustive = total <= allowed or len(self.domains) == 1
        blocks = self._every_block() if exhaustive else self._blocks_near_known_facts(allowed)
        best = Found(np.zeros((0, len(self.pattern)), np.int64), np.zeros(0, np.float32))
        with (
            ThreadPoolExecutor(os.cpu_count()) as pool,
            progress("searching", min(total, allowed), "fact") as advance,
        ):
            while group := list(islice(blocks, 2 * (os.cpu_count() or 1))):
                check_budget()
                widest = best.gaps[-1] if len(best.gaps) == count else np.inf
                measure = partial(self._best_of_block, count=count, widest=widest)
                found = pool.map(measure, group) if len(group) > 1 else map(measure, group)
                best = _best_of([best, *found], count)
                advance(sum(len(block.rows) * len(block.candidates) for block in group))
        return best

    def _lone_variables(self) -> list[tuple[int, Domain]]:
        """The column and domain of each variable that stands once and has a domain to itself."""
        lone = []
        for domain in self.domains:
            columns = np.flatnonzero(self.pattern == ~domain.variables[0])
            if len(domain.variables) == len(columns) == 1:
                lone.append((int(columns[0]), domain))
        return lone

    def _every_block(self) -> Iterator[_Block]:
        lone = self._lone_variables()
        if lone:
            column, swept = max(lone, key=lambda pair: len(pair[1].values))
            candidates = swept.values.flatten()
        else:  # no one leaf can be varied, so each fact is measured against its own head
            column, swept, candidates = 0, None, self.pattern[:1]
        others = [domain for domain in self.domains if domain is not swept]
        combinations = prod(len(domain.values) for domain in others) if len(candidates) else 0
        step = rows_at_once(candidates)
        for start in range(0, combinations, step):
            # A combination's number is read as digits, one for each domain.
            numbers = np.arange(start, min(start + step, combinations))
            rows = np.tile(np.maximum(self.pattern, 0), (len(numbers), 1))
            for domain in others:
                numbers, digits = np.divmod(numbers, len(domain.values))
                for variable, values in zip(domain.variables, domain.values[digits].T, strict=True):
                    rows[:, self.pattern == ~variable] = values[:, None]
            yield _Block(rows, column, candidates)

    def _blocks_near_known_facts(self, allowed: int) -> Iterator[_Block]:
        lone = self._lone_variables()
        if not (lone and len(self.known)):
            raise LimitError(f"{COMBINATIONS.refusal()}, or give more of the goal's arguments")
        # The variables take their values from known facts, in the first place where each stands.
        first_columns = np.argmax(self.pattern[:, None] == self.pattern, axis=1)
        starts = np.where(self.pattern < 0, self.known[:, first_columns], self.pattern)
        for column, domain in lone:
            candidates = domain.values.flatten()
            rows = distinct_rows(np.where(np.arange(len(self.pattern)) == column, 0, starts))
            affordable = max(allowed // (len(lone) * len(candidates)), 1)
            rows = rows[:: -(-len(rows) // affordable)]  # evenly, if not all can be afforded
            for chunk in chunks(len(rows), rows_at_once(candidates)):
                yield _Block(rows[chunk], column, candidates)

    def _best_of_block(self, block: _Block, count: int, widest: float) -> Found:
        """At least a block's best `count` new facts, of those with gaps no wider than `widest`."""
        gaps = self.space.gaps_in_place(self.template, *block).ravel()
        near = np.flatnonzero(gaps <= widest)
        wanted = 2 * count
        while True:  # the nearest are mostly known facts, so it may take several tries
            chosen = near
            if len(near) > wanted:
                cutoff = np.partition(gaps[near], wanted)[wanted]
                chosen = near[gaps[near] <= cutoff]
            which_row, which_candidate = np.divmod(chosen, len(block.candidates))
            rows = block.rows[which_row]
            rows[:, block.column] = block.candidates[which_candidate]
            new = self._are_new(rows)
            if new.sum() >= count or len(chosen) == len(near):
                return Found(rows[new], gaps[chosen[new]])
            wanted *= 8

    def _are_new(self, rows: Ints) -> Bools:
        new = np.ones(len(rows), bool) if self.repeats else ~repeats_a_constant(self.template, rows)
        if len(rows) and len(self.known):
            same, _ = join_rows(len(rows), list(rows.T), len(self.known), list(self.known.T))
            new[same] = False
        return new


def rows_at_once(candidates: Ints) -> int:
    """How many holes to measure against `candidates` in one table of gaps."""
    return int(np.clip(GAPS_AT_ONCE // max(len(candidates), 1), 4, FACTS_AT_ONCE))


def _best_of(parts: list[Found], count: int) -> Found:
    """The best different facts of all the parts. Ties go by symbol, so that the order is fixed."""
    rows, gaps = np.vstack([part.rows for part in parts]), np.hstack([part.gaps for part in parts])
    firsts, _ = distinct(row_keys(list(rows.T)))
    chosen = firsts[np.argsort(gaps[firsts], kind="stable")[:count]]
    return Found(rows[chosen], gaps[chosen])
