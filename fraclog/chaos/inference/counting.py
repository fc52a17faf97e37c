"""From counted edges to a machine that reads well."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.symbols import Symbol, alphabet_of
from fraclog.support.errors import FitError

NumberedEdge: TypeAlias = tuple[int, Symbol, int]
"""A source, a symbol and a target."""

Exits: TypeAlias = dict[int, dict[Symbol, tuple[int, float]]]
"""For each numbered state and each symbol that it can say, the target and the probability."""

_OPENINGS = 1_000  # symbols, from the recordings' beginnings, that tell where they began
_MOST_RECORDINGS = 50


def exits_from(counts: Mapping[NumberedEdge, float]) -> Exits:
    """Each edge's share of its source's `counts`. Edges into dead ends are dropped."""
    totals: dict[int, float] = defaultdict(float)
    for (source, _, _), count in counts.items():
        totals[source] += count
    # The last state of a run may be one that was never left, and a machine has no dead ends.
    alive = {edge: count for edge, count in counts.items() if edge[2] in totals}
    if not alive:
        raise FitError("no machine fits: the symbols never return to a state; give a longer sample")
    if len(alive) < len(counts):
        return exits_from(alive)
    ranks = {symbol: rank for rank, symbol in enumerate(alphabet_of(edge[1] for edge in counts))}
    exits: Exits = {source: {} for source in totals}
    for source, symbol, target in sorted(counts, key=lambda edge: ranks[edge[1]]):
        share = counts[source, symbol, target] / totals[source]
        # Four digits keep each state's sum within the 0.001 of 1 that a machine allows.
        exits[source][symbol] = target, float(f"{share:.4g}")
    return exits


def likeliest_start(exits: Exits, recordings: Sequence[Sequence[Symbol]]) -> int:
    """The state that says most of the recordings' openings; of several, the likeliest to.

    Args:
        exits: A machine.
        recordings: What it said.
    """

    recordings = recordings[:_MOST_RECORDINGS]
    openings = [symbols[: _OPENINGS // len(recordings)] for symbols in recordings]

    def fit(start: int) -> tuple[int, float]:
        said, likelihood = 0, 0.0
        for symbols in openings:
            state = start
            for symbol in symbols:
                if symbol not in exits[state]:
                    break
                state, probability = exits[state][symbol]
                said, likelihood = said + 1, likelihood + math.log(probability)
        return said, likelihood

    return max(exits, key=fit)


def named_machine(exits: Exits, start: int) -> Machine:
    """The states that `exits` can reach from `start`, named s1, s2, ... from there."""
    names = {start: "s1"}
    waiting = [start]
    for state in waiting:  # the list grows as it is walked
        for target, _ in exits[state].values():
            if target not in names:
                names[target] = f"s{len(names) + 1}"
                waiting.append(target)
    return Machine(
        (names[state], symbol, names[target], probability)
        for state in names
        for symbol, (target, probability) in exits[state].items()
    )
