"""The search for the exact machine behind a sample.

The goal is that of Crutchfield & Young (1989), whom the paper cites: a state is a class of
histories with the same future. Automata are grown from several root words by testing futures
against each other, and the best are then edited while that shortens the sample's description.
"""

from collections.abc import Callable, Iterator
from itertools import islice, permutations, product

import numpy as np
from scipy.special import chdtrc

from fraclog.chaos.inference.automata import MISSING
from fraclog.chaos.inference.description import Description, describe, trimmed
from fraclog.chaos.samples.sample import BREAK
from fraclog.chaos.samples.words import word_numbers
from fraclog.support.arrays import Floats, Ints

_SIGNIFICANCE = 1e-3
_MOST_FUTURES = 1024
_MOST_EDGES = 1000
_FINALISTS = 3
_EFFORT = 2_000_000_000  # symbols parsed while editing each finalist, which takes seconds


def causal_automaton(
    codes: Ints, size: int, most_states: int, advance: Callable[[], object]
) -> Description:
    """The automaton with the shortest description that we can find. It may lack rare edges.

    Args:
        codes: The sample.
        size: The number of symbols in its alphabet.
        most_states: The most states to use.
        advance: Called for each automaton that is tried.
    """
    most_states = min(most_states, _MOST_EDGES // size)
    drafts = {}
    for table in _drafts(codes, size, most_states):
        draft = trimmed(describe(table, codes), codes)
        drafts[draft.cost] = draft
        advance()
    costs = [cost for cost in sorted(drafts)[:_FINALISTS] if cost <= 1.002 * min(drafts)]
    return min((_edited(drafts[cost], codes, most_states, advance) for cost in costs), key=_cost)


def _cost(description: Description) -> float:
    return description.cost


def _drafts(codes: Ints, size: int, most_states: int) -> Iterator[Ints]:
    """The automaton of one state, and one for each root word and length of future."""
    yield np.zeros((1, size), np.int64)
    roots = list(_roots(codes, size))
    for length in range(1, 7):
        if size**length <= _MOST_FUTURES:
            futures = np.append(_ranked_words(codes, size, length), BREAK)
            if futures.max() != BREAK:
                yield from (_grow(codes, size, futures, root, most_states) for root in roots)


def _ranked_words(codes: Ints, size: int, length: int) -> Ints:
    """As `word_numbers`, but numbered 0, 1, 2 and so on, so that they can be counted densely."""
    numbers = word_numbers(codes, size, length)
    # The last place of a longer sample would hold a BREAK, which sorts first and keeps its code.
    return np.unique(np.append(numbers, BREAK), return_inverse=True)[1][:-1] + BREAK


def _roots(codes: Ints, size: int) -> Iterator[Ints]:
    """The places that follow the empty word, and each of some common words.

    A root serves only if it settles the machine's state, and there is no telling which will.
    """
    yield np.arange(len(codes))
    for length in (1, 2, 4, 6):
        words = _ranked_words(codes, size, length)
        commonest = np.argsort(-np.bincount(words[words != BREAK]), kind="stable")
        for word in commonest[:3]:
            yield np.flatnonzero(words == word) + length


def _grow(codes: Ints, size: int, futures: Ints, root: Ints, most_states: int) -> Ints:
    """Extend histories a symbol at a time; one whose future is like no state's is a new state.

    A state is held as the places in the sample that follow its first history, and its signature
    is the count of each future at those places.
    """
    kinds = futures.max() + 1
    states = [root[futures[root] != BREAK]]
    signatures = np.bincount(futures[states[0]], minlength=kinds)[None]
    rows = []
    for places in states:  # the list grows as it is walked
        row, following = np.full(size, MISSING), codes[places]
        for code in np.flatnonzero(np.bincount(following)):
            after = places[following == code] + 1
            after = after[futures[after] != BREAK]
            signature = np.bincount(futures[after], minlength=kinds)
            likeness = _likeness(signatures, signature)
            row[code] = likeness.argmax()
            if likeness.max() < _SIGNIFICANCE and len(states) < most_states:
                row[code] = len(states)
                states.append(after)
                signatures = np.vstack([signatures, signature])
        rows.append(row)
    return np.array(rows)


def _likeness(known: Ints, new: Ints) -> Floats:
    """The p-value of a two-sample chi-square test between `new` and each row of `known`."""
    known_totals = known.sum(axis=1, keepdims=True, dtype=float)
    new_total = float(new.sum())
    both = known + new
    gaps = known * new_total - new * known_totals
    statistic = (gaps**2 / np.maximum(both * known_totals * new_total, 1)).sum(axis=1)
    freedom = np.maximum((both > 0).sum(axis=1) - 1, 1)
    likeness: Floats = chdtrc(freedom, statistic)
    return likeness


def _edited(
    best: Description, codes: Ints, most_states: int, advance: Callable[[], object]
) -> Description:
    """Take the best edit of the cheapest kind that helps, until none does or effort runs out."""
    allowance = _EFFORT // max(len(codes), 20_000)
    improved = True
    while improved:
        improved = False
        for edits in (_merges, _redirections, _splits):
            if edits is _splits and len(best.table) >= most_states:
                continue
            found = best
            for table in islice(edits(best.table), allowance):
                found = min(found, describe(table, codes, best.cost), key=_cost)
                allowance -= 1
                advance()
            found = trimmed(found, codes)
            if found.cost < best.cost - 1e-6:
                best, improved = found, True
    return best


def _merges(table: Ints) -> Iterator[Ints]:
    """Each state replaced by another, which keeps its own edges and gains those that it lacks."""
    for kept, dropped in permutations(range(len(table)), 2):
        merged = table.copy()
        merged[kept] = np.where(table[kept] == MISSING, table[dropped], table[kept])
        merged[dropped] = MISSING
        yield np.where(merged == dropped, kept, merged)


def _redirections(table: Ints) -> Iterator[Ints]:
    """Each edge, present or missing, sent to each other state."""
    for edge, target in product(np.ndindex(table.shape), range(len(table))):
        if table[edge] != target:
            redirected = table.copy()
            redirected[edge] = target
            yield redirected


def _splits(table: Ints) -> Iterator[Ints]:
    """Each edge given a copy of its target to itself."""
    for state, code in np.argwhere(table != MISSING):
        split = np.vstack([table, table[table[state, code]]])
        split[state, code] = len(table)
        yield split
