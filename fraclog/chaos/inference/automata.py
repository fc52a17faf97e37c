"""Automata, and running a sample through them.

An automaton is a table with a row for each state and a column for each symbol. An entry is the
next state, or MISSING. The sample supplies the probabilities.
"""

import numpy as np

from fraclog.chaos.samples.sample import BREAK
from fraclog.support.arrays import Ints
from fraclog.support.jit import inlined, kernel

MISSING = -1

_PATIENCE = 200  # symbols after which states that all still fit are taken to be interchangeable
_LOOKAHEAD = 1_000  # symbols over which states are compared as places to go on from


@kernel
def parse(table: Ints, codes: Ints, most_faults: float, counts: Ints) -> tuple[int, int]:
    """The numbers of symbols read in an unknown state, and of illegal symbols.

    The state is unknown as a recording begins and after an illegal symbol, until only one fits
    what follows.

    Args:
        table: The automaton.
        codes: The sample.
        most_faults: Give up after so many illegal symbols.
        counts: Gains 1 at each state and symbol that is met while the state is known.
    """
    possible, seen = np.empty(len(table), np.int64), np.zeros(len(table), np.int64)
    time = unknown = faults = 0
    while time < len(codes) and faults <= most_faults:
        size, deadline = len(table), min(len(codes), time + _PATIENCE)
        for state in range(size):
            possible[state] = state
        while size > 1 and time < deadline and codes[time] != BREAK:
            before, size, code = size, 0, codes[time]
            time, unknown = time + 1, unknown + 1
            for place in range(before):
                target = table[possible[place], code]
                if target != MISSING and seen[target] != time:
                    possible[size], seen[target] = target, time
                    size += 1
        state = possible[0] if size else MISSING
        while state != MISSING and time < len(codes) and codes[time] != BREAK:
            counts[state, codes[time]] += 1
            state = table[state, codes[time]]
            time += 1
        if state == MISSING:
            faults += 1
        else:
            time += 1  # past the BREAK
    return unknown, faults


@inlined
def _survival(table: Ints, codes: Ints, state: int, time: int) -> int:
    """How many symbols from `time` on can be said from `state`, within their recording."""
    for said in range(min(_LOOKAHEAD, len(codes) - time)):
        if codes[time + said] == BREAK or table[state, codes[time + said]] == MISSING:
            return said
        state = table[state, codes[time + said]]
    return min(_LOOKAHEAD, len(codes) - time)


@inlined
def _best_state(table: Ints, codes: Ints, time: int, preferred: int) -> int:
    """The state that says most symbols from `time` on: `preferred`, if none says more."""
    best, longest = preferred, _survival(table, codes, preferred, time)
    for state in range(len(table)):
        survival = _survival(table, codes, state, time)
        if survival > longest:
            best, longest = state, survival
    return best


@kernel
def add_missing_edges(table: Ints, codes: Ints, start: int) -> None:
    """Give an automaton each edge that it needs to say the whole sample.

    An edge is only ever added, so what has been said already stays legal.

    Args:
        table: The automaton, which is changed.
        codes: The sample.
        start: The first state; and that after each BREAK, unless another suits better.
    """
    state = start
    for time, code in enumerate(codes):
        if code == BREAK:
            state = _best_state(table, codes, time + 1, start)
            continue
        if table[state, code] == MISSING:
            table[state, code] = _best_state(table, codes, time + 1, start)
        state = table[state, code]


@kernel
def trace(table: Ints, codes: Ints, states: Ints) -> None:
    """Run one recording through an automaton that has every edge, from its first state.

    Args:
        table: The automaton.
        codes: The recording.
        states: Receives the state before each code.
    """
    state = 0
    for time, code in enumerate(codes):
        states[time] = state
        state = table[state, code]
