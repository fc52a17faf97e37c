"""From counted edges to a machine that reads well."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.symbols import Symbol, alphabet_of
from fraclog.support.errors import FitError

Edge: TypeAlias = tuple[int, Symbol, int]
"""A source, a symbol and a target."""

_Table: TypeAlias = dict[int, dict[Symbol, tuple[int, float]]]


def machine_from_counts(counts: Mapping[Edge, int], symbols: Sequence[Symbol]) -> Machine:
    """A machine that starts where `symbols` most likely did, with states s1, s2, ... from there."""
    table = _table(counts)
    if not table:
        raise FitError("no machine fits: the symbols never return to a state; give a longer sample")
    order = [max(table, key=lambda state: _fit(table, state, symbols[:1000]))]
    for state in order:
        order += dict.fromkeys(target for target, _ in table[state].values() if target not in order)
    names = {state: f"s{number}" for number, state in enumerate(order, 1)}
    return Machine(
        (names[state], symbol, names[target], probability)
        for state in order
        for symbol, (target, probability) in table[state].items()
    )


def _table(counts: Mapping[Edge, int]) -> _Table:
    totals: Counter[int] = Counter()
    for (source, _, _), count in counts.items():
        totals[source] += count
    # The last state of a run may be one that was never left, and a machine has no dead ends.
    alive = {edge: count for edge, count in counts.items() if edge[2] in totals}
    if len(alive) < len(counts):
        return _table(alive)
    ranks = {symbol: rank for rank, symbol in enumerate(alphabet_of(edge[1] for edge in counts))}
    table: _Table = {source: {} for source in totals}
    for source, symbol, target in sorted(counts, key=lambda edge: ranks[edge[1]]):
        share = counts[source, symbol, target] / totals[source]
        table[source][symbol] = target, float(f"{share:.4g}")
    return table


def _fit(table: _Table, state: int, symbols: Sequence[Symbol]) -> tuple[int, float]:
    """How many of the symbols can be said from this state, and their log-likelihood."""
    likelihood = 0.0
    for said, symbol in enumerate(symbols):
        if symbol not in table[state]:
            return said, likelihood
        state, probability = table[state][symbol]
        likelihood += math.log(probability)
    return len(symbols), likelihood
