"""A unifilar machine from a sample alone. This is not in the paper.

The goal is that of Crutchfield & Young (1989), whom the paper cites: a state is a class of
histories with the same future. Automata are grown from several root words by testing futures
against each other, and the best are then edited while that shortens the sample's description.
"""

from collections.abc import Callable, Iterator
from itertools import islice, permutations, product

import numpy as np
from scipy.special import chdtrc

from fraclog.chaos.inference.counting import machine_from_counts
from fraclog.chaos.inference.scoring import MISSING, Scored, score, trimmed
from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.samples.sample import Sample, SampleLike, prepare
from fraclog.support.arrays import Floats, Ints
from fraclog.support.progress import progress

_LEAST_SYMBOLS = 50
_SIGNIFICANCE = 1e-3
_MOST_FUTURES = 1024
_MOST_EDGES = 1000
_FINALISTS = 3
_EFFORT = 2_000_000_000  # symbols parsed while editing each finalist, which takes seconds


def infer(sample: SampleLike) -> Machine:
    """The unifilar machine that gives the shortest description of the sample that we can find.

    Args:
        sample: Symbols in any iterable, the text of a sample, or a `Path` to one.

    >>> from fraclog.chaos import load_machine
    >>> infer(load_machine("rrxor").sample(20_000))
    <Machine: 5 states, 8 transitions>
    """
    prepared = prepare(sample, _LEAST_SYMBOLS)
    codes = prepared.codes
    with progress("inferring", None, " machines") as advance:
        grown = {}
        for table in _drafts(codes, len(prepared.alphabet)):
            draft = trimmed(score(table, codes), codes)
            grown[draft.cost] = draft
            advance()
        costs = [cost for cost in sorted(grown)[:_FINALISTS] if cost <= 1.002 * min(grown)]
        finalists = [_edited(grown[cost], codes, advance) for cost in costs]
    return _machine(min(finalists, key=lambda scored: scored.cost), prepared)


def _drafts(codes: Ints, size: int) -> Iterator[Ints]:
    yield np.zeros((1, size), np.int64)
    roots = list(_roots(codes, size))
    for depth in range(1, 7):
        if size**depth <= _MOST_FUTURES:
            futures = _words(codes, size, depth)
            yield from (_grow(codes, size, futures, root) for root in roots)


def _words(codes: Ints, size: int, length: int) -> Ints:
    """A number for the word that starts at each place, the same for the same word."""
    numbers = np.correlate(codes.astype(np.uint64), size ** np.arange(length, dtype=np.uint64))
    return np.unique(numbers, return_inverse=True)[1]


def _roots(codes: Ints, size: int) -> Iterator[Ints]:
    """The places that follow the empty word, and each of some common words.

    A root serves only if it settles the machine's state, and there is no telling which will.
    """
    yield np.arange(len(codes))
    for length in (1, 2, 4, 6):
        words = _words(codes, size, length)
        for word in np.argsort(-np.bincount(words), kind="stable")[:3]:
            yield np.flatnonzero(words == word) + length


def _grow(codes: Ints, size: int, futures: Ints, root: Ints) -> Ints:
    """Extend histories a symbol at a time; one whose future is like no state's is a new state."""
    kinds = futures.max() + 1
    states = [root[root < len(futures)]]
    signatures = np.bincount(futures[states[0]], minlength=kinds)[None]
    rows = []
    for places in states:
        row, following = np.full(size, MISSING), codes[places]
        for code in np.flatnonzero(np.bincount(following)):
            after = places[following == code] + 1
            after = after[after < len(futures)]
            signature = np.bincount(futures[after], minlength=kinds)
            likeness = _likeness(signatures, signature)
            row[code] = likeness.argmax()
            if likeness.max() < _SIGNIFICANCE and (len(states) + 1) * size <= _MOST_EDGES:
                row[code] = len(states)
                states.append(after)
                signatures = np.vstack([signatures, signature])
        rows.append(row)
    return np.array(rows)


def _likeness(known: Ints, new: Ints) -> Floats:
    """The p-value of a two-sample chi-square test between `new` and each row of `known`."""
    sizes, size, both = known.sum(axis=1, keepdims=True, dtype=float), float(new.sum()), known + new
    terms = (known * size - new * sizes) ** 2 / np.maximum(both * sizes * size, 1)
    likeness: Floats = chdtrc(np.maximum((both > 0).sum(axis=1) - 1, 1), terms.sum(axis=1))
    return likeness


def _edited(best: Scored, codes: Ints, advance: Callable[[], object]) -> Scored:
    """Take the best edit of the cheapest kind that helps, until none does or effort runs out."""
    allowance = _EFFORT // max(len(codes), 20_000)
    improved = True
    while improved:
        improved = False
        for edits in (_merges, _redirections, _splits):
            found = best
            for table in islice(edits(best), allowance):
                found = min(found, score(table, codes, best.cost), key=lambda scored: scored.cost)
                allowance -= 1
                advance()
            found = trimmed(found, codes)
            if found.cost < best.cost - 1e-6:
                best, improved = found, True
    return best


def _merges(scored: Scored) -> Iterator[Ints]:
    """Each state replaced by another, which keeps its own edges and gains those that it lacks."""
    table = scored.table
    for kept, dropped in permutations(range(len(table)), 2):
        merged = table.copy()
        merged[kept] = np.where(table[kept] == MISSING, table[dropped], table[kept])
        merged[dropped] = MISSING
        yield np.where(merged == dropped, kept, merged)


def _redirections(scored: Scored) -> Iterator[Ints]:
    """Each edge, present or missing, sent to each other state."""
    for edge, target in product(np.ndindex(scored.table.shape), range(len(scored.table))):
        if scored.table[edge] != target:
            table = scored.table.copy()
            table[edge] = target
            yield table


def _splits(scored: Scored) -> Iterator[Ints]:
    """Each edge given a copy of its target to itself."""
    table = scored.table
    if table.size + table.shape[1] <= _MOST_EDGES:
        for state, code in np.argwhere(table != MISSING):
            split = np.vstack([table, table[table[state, code]]])
            split[state, code] = len(table)
            yield split


def _machine(scored: Scored, sample: Sample) -> Machine:
    table, counts, _ = scored
    edges = {
        (state, sample.alphabet[code], int(table[state, code])): int(counts[state, code])
        for state, code in np.argwhere(counts).tolist()
    }
    return machine_from_counts(edges, sample.symbols)
