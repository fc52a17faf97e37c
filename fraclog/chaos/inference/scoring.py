"""How well an automaton explains a sample: the length of their joint description, in nats.

An automaton here is a table with a row for each state and a column for each symbol. An entry is
the next state, or MISSING. The sample supplies the probabilities.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import xlogy

from fraclog.support.arrays import Ints
from fraclog.support.jit import kernel

MISSING = -1

_PATIENCE = 200  # symbols after which states that all still fit are taken to be interchangeable


class Scored(NamedTuple):
    """An automaton, how often the sample takes each of its edges, and its cost: lower is better."""

    table: Ints
    counts: Ints
    cost: float


@kernel
def _parse(table: Ints, codes: Ints, most_faults: float) -> tuple[Ints, int, int]:
    """Edge counts, and the numbers of symbols read in an unknown state and of illegal symbols.

    The state is unknown at first and after an illegal symbol, until only one fits what follows.
    """
    counts = np.zeros(table.shape, np.int64)
    possible, seen = np.empty(len(table), np.int64), np.zeros(len(table), np.int64)
    time = unknown = faults = 0
    while time < len(codes) and faults <= most_faults:
        size, deadline = len(table), min(len(codes), time + _PATIENCE)
        for state in range(size):
            possible[state] = state
        while size > 1 and time < deadline:
            before, size, code = size, 0, codes[time]
            time, unknown = time + 1, unknown + 1
            for place in range(before):
                target = table[possible[place], code]
                if target != MISSING and seen[target] != time:
                    possible[size], seen[target] = target, time
                    size += 1
        state = possible[0] if size else MISSING
        while state != MISSING and time < len(codes):
            counts[state, codes[time]] += 1
            state = table[state, codes[time]]
            time += 1
        faults += state == MISSING
    return counts, unknown, faults


def score(table: Ints, codes: Ints, bound: float = math.inf) -> Scored:
    """Parse the sample. One that is sure to cost more than `bound` is given up early."""
    unit = math.log(len(codes))
    counts, unknown, faults = _parse(table, codes, bound / (2 * unit))
    counts[table == MISSING] = 0
    visits = counts.sum(axis=1)
    surprise = xlogy(visits, visits).sum() - xlogy(counts, counts).sum()
    penalty = unknown * math.log(table.shape[1]) + 2 * unit * faults
    return Scored(table, counts, surprise + penalty + unit / 2 * np.count_nonzero(counts))


def trimmed(scored: Scored, codes: Ints) -> Scored:
    """Only the edges that the sample takes, in the strongly connected part that it takes most."""
    table, counts, _ = scored
    sources, symbols = np.nonzero(counts)
    edges = np.ones(len(sources)), (sources, table[sources, symbols])
    _, parts = connected_components(csr_array(edges, shape=(len(table),) * 2), connection="strong")
    inside = (counts > 0) & (parts[table] == parts[:, None])
    kept = parts == np.bincount(parts, (counts * inside).sum(axis=1)).argmax()
    numbers = np.cumsum(kept) - 1
    result = score(np.where(inside, numbers[table], MISSING)[kept], codes)
    return result if np.array_equal(result.table, table) else trimmed(result, codes)
