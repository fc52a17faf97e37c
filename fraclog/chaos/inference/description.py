"""How well an automaton explains a sample: the length of their joint description, in nats."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import xlogy

from fraclog.chaos.inference.automata import MISSING, parse
from fraclog.support.arrays import Ints


class Description(NamedTuple):
    """An automaton, how often the sample takes each of its edges, and its cost: lower is better."""

    table: Ints
    counts: Ints
    cost: float


def describe(table: Ints, codes: Ints, bound: float = math.inf) -> Description:
    """Parse a sample, and add up the cost of its symbols, its faults and the automaton's edges.

    Args:
        table: The automaton.
        codes: The sample.
        bound: A parse that is sure to cost more than this is given up early.
    """
    place_cost = math.log(len(codes))  # of naming one place in the sample
    fault_cost = 2 * place_cost
    counts = np.zeros(table.shape, np.int64)
    unknown, faults = parse(table, codes, bound / fault_cost, counts)
    counts[table == MISSING] = 0
    visits = counts.sum(axis=1)
    surprise = xlogy(visits, visits).sum() - xlogy(counts, counts).sum()
    penalty = unknown * math.log(table.shape[1]) + fault_cost * faults
    # Schwarz's criterion: a probability is worth stating to a precision of 1/√N.
    edges_cost = place_cost / 2 * np.count_nonzero(counts)
    return Description(table, counts, surprise + penalty + edges_cost)


def trimmed(description: Description, codes: Ints) -> Description:
    """Only the edges that the sample takes, in the strongly connected part that it takes most.

    Args:
        description: An automaton, with its counts.
        codes: The sample.
    """
    table, counts, _ = description
    sources, symbols = np.nonzero(counts)
    edges = np.ones(len(sources)), (sources, table[sources, symbols])
    _, parts = connected_components(csr_array(edges, shape=(len(table),) * 2), connection="strong")
    inside = (counts > 0) & (parts[table] == parts[:, None])
    kept = parts == np.bincount(parts, (counts * inside).sum(axis=1)).argmax()
    numbers = np.cumsum(kept) - 1
    result = describe(np.where(inside, numbers[table], MISSING)[kept], codes)
    return result if np.array_equal(result.table, table) else trimmed(result, codes)
