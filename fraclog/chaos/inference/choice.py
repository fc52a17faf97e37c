"""`infer`: make a machine in two ways, and keep the one that predicts better.

The exact machine of causal.py has only the edges that the sample takes, and is right if a small
machine made the sample. The smoothed machine of distilling.py can say anything, and is better on
most real data. The last part of the sample is held back to choose between them.
"""

import math
import sys
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from fraclog.chaos.inference.automata import MISSING, add_missing_edges
from fraclog.chaos.inference.causal import causal_automaton
from fraclog.chaos.inference.contexts import context_tree, plain_tree_size
from fraclog.chaos.inference.counting import Exits, exits_from, likeliest_start, named_machine
from fraclog.chaos.inference.description import describe
from fraclog.chaos.inference.distilling import distilled
from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.machines.prediction import FORBIDDEN
from fraclog.chaos.samples.sample import BREAK, Sample, SampleLike, prepare
from fraclog.chaos.symbols import END, Symbol
from fraclog.support.arrays import Floats, Ints
from fraclog.support.checks import whole_number
from fraclog.support.progress import progress

_Counts: TypeAlias = Ints | Floats
"""How often each state says each symbol, as seen or as expected."""

LEAST_SYMBOLS = 50

_HELD_BACK = 0.2
_MARGIN = 5.0  # nats by which the smoothed machine must win; by less, it may be chance
_COMPARED = 100_000  # symbols on which the two finished machines are compared
_LEAST_PROBABILITY = 1e-6  # so that a smoothed machine still compiles


def infer(sample: SampleLike, max_states: int | None = None) -> Machine:
    """A unifilar machine that predicts the sample's source, and can say all of the sample.

    Args:
        sample: Symbols in any iterable, an iterable of such recordings, a sample's text, or a
            `Path` to it.
        max_states: The most states to use. By default, as many as predict best.

    >>> from fraclog.chaos import load_machine
    >>> infer(load_machine("rrxor").sample(20_000))
    <Machine: 5 states, 8 transitions>
    """
    return inferred(prepare(sample, LEAST_SYMBOLS), max_states)


def inferred(sample: Sample, max_states: int | None) -> Machine:
    """As `infer`, for a `sample` that is prepared, and at most `max_states` states if given."""
    most_states = sys.maxsize if max_states is None else whole_number(max_states, "max_states", 1)
    if _needs_end(sample):
        sample = _with_ends(_shuffled(sample))
    with progress("inferring", None, " machines") as advance:
        table, counts, start = _exact(sample, most_states, advance)
        exact = named_machine(_exits(sample, table, counts), start)
        if _tree_predicts_better(sample, table, start):
            smoothed = _smoothed(sample, most_states, advance)
            # Held to very few states, the smoothed machine may have lost its lead.
            opening = _recordings(sample.alphabet, sample.codes[:_COMPARED])
            return min(exact, smoothed, key=lambda machine: machine.score(opening).bits_per_symbol)
    return exact


def _tree_predicts_better(sample: Sample, table: Ints, start: int) -> bool:
    """Whether a context tree beats the exact automaton on the last part of the sample.

    Both take their probabilities from the part before it.
    """
    alphabet, codes = _with_ends(sample)
    end = _end_code(alphabet)
    split = int(len(codes) * (1 - _HELD_BACK))
    beginnings = np.flatnonzero(codes[split:-1] == end)
    if len(beginnings) > 1:
        split += int(beginnings[0]) + 1
    counts = describe(table, sample.codes[:split]).counts
    least = FORBIDDEN * np.maximum(counts.sum(axis=1, keepdims=True), 1)
    weights = np.where(table == MISSING, 0, np.maximum(counts, least))
    exact = named_machine(_exits(sample, table, weights), start)
    bits, symbols, _ = exact.score(_recordings(alphabet, codes[split:]))
    tree_loss = context_tree(codes[:split], len(alphabet), end).loss(codes, split)
    return tree_loss + _MARGIN < bits * symbols * math.log(2)


def _recordings(alphabet: tuple[Symbol, ...], codes: Ints) -> list[list[Symbol]]:
    """The symbols between one END or BREAK and the next."""
    return Sample(alphabet, np.where(codes == _end_code(alphabet), BREAK, codes)).recordings()


def _smoothed(sample: Sample, most_states: int, advance: Callable[[], object]) -> Machine:
    """The machine distilled from a context tree, with fewer states than a plain tree has."""
    alphabet, codes = _with_ends(sample)
    end = _end_code(alphabet)
    tree = context_tree(codes, len(alphabet), end)
    budget = max(1, plain_tree_size(codes, len(alphabet), end) - 1)
    table, counts = distilled(tree, len(codes), min(most_states, budget), advance)
    # An END that the sample did not need is the last column. It has served, and is dropped.
    counts = counts[:, : len(sample.alphabet)]
    weights = np.maximum(counts, _LEAST_PROBABILITY * counts.sum(axis=1, keepdims=True))
    exits = _exits(sample, table, weights)
    if end == BREAK:
        return named_machine(exits, likeliest_start(exits, sample.recordings()))
    return named_machine(exits, int(table[0, end]))


def _end_code(alphabet: Sequence[Symbol]) -> int:
    """END's code; or BREAK, which is no symbol's, if there is no END."""
    return alphabet.index(END) if END in alphabet else BREAK


def _needs_end(sample: Sample) -> bool:
    """Whether there are recordings, and some symbol never leads on to some other within them.

    A machine runs for ever, so it then needs a way from one recording to the next that is no
    transition between their symbols.
    """
    codes, size = sample.codes, len(sample.alphabet)
    within = (codes[:-1] != BREAK) & (codes[1:] != BREAK)
    neighbours = codes[:-1][within], codes[1:][within]
    pairs = csr_array((np.ones(within.sum()), neighbours), shape=(size, size))
    return not within.all() and connected_components(pairs, connection="strong")[0] > 1


def _shuffled(sample: Sample) -> Sample:
    """The recordings at random, so that no state is spent on the order that they came in."""
    recordings = sample.recordings()
    order = np.random.default_rng(0).permutation(len(recordings))
    return Sample.of([recordings[place] for place in order])


def _with_ends(sample: Sample) -> Sample:
    """The recordings as one sequence, with END after each; but one recording as it is."""
    if BREAK not in sample.codes:
        return sample
    alphabet = tuple(dict.fromkeys([*sample.alphabet, END]))
    codes = np.append(sample.codes, BREAK)
    return Sample(alphabet, np.where(codes == BREAK, alphabet.index(END), codes))


def _one_state_after_end(sample: Sample, table: Ints, counts: Ints) -> int:
    """Send every edge that says END to the state that most do, and return that state."""
    end = sample.alphabet.index(END)
    says_end = table[:, end] != MISSING
    start = int(np.bincount(table[says_end, end], counts[says_end, end], minlength=1).argmax())
    table[says_end, end] = start
    return start


def _exact(
    sample: Sample, most_states: int, advance: Callable[[], object]
) -> tuple[Ints, Ints, int]:
    """The exact automaton with an edge for every rare event, its counts, and its start."""
    codes = sample.codes
    table, counts, _ = causal_automaton(codes, len(sample.alphabet), most_states, advance)
    if END in sample.alphabet:
        start = _one_state_after_end(sample, table, counts)
    elif counts.any():
        start = likeliest_start(_exits(sample, table, counts), sample.recordings())
    else:
        start = 0
    # One recording must begin in the start state. Of several, the first is as free as the others.
    add_missing_edges(table, np.append(BREAK, codes) if BREAK in codes else codes, start)
    # An edge is counted only while the state is known, which may miss its only use.
    counts = np.maximum(describe(table, codes).counts, table != MISSING)
    return table, counts, start


def _exits(sample: Sample, table: Ints, weights: _Counts) -> Exits:
    edges = np.argwhere(weights).tolist()
    return exits_from(
        {
            (state, sample.alphabet[code], int(table[state, code])): float(weights[state, code])
            for state, code in edges
        }
    )
