"""A machine of few states that predicts nearly as a context tree does.

It starts with a state for each context that matters. To remove a state, every edge into it is sent
to another, and what that loses is measured by following both paths until they meet again. So states
merge whose contexts are unrelated but whose futures are alike, which a tree cannot do.

All is measured on symbols that the tree generates, not on the sample. They include the rare turns
that the sample lacks and held-out data will take, and the states that recover from those.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import coo_array

from fraclog.chaos.inference.automata import trace
from fraclog.chaos.inference.contexts import ROOT, ContextTree, given_no_end
from fraclog.chaos.samples.sample import BREAK
from fraclog.support.arrays import Floats, Ints, chunks, groups
from fraclog.support.jit import kernel

_Context: TypeAlias = tuple[int, ...]
"""Codes, the oldest first."""

_LEAST_GAIN = 0.2  # nats on the sample, for a context to be a state at first
_PRICE = 1.5  # nats on the sample, for a state to stay
_MOST_EDGES = 400_000
_FEWEST_GENERATED, _MOST_GENERATED = 300_000, 1_000_000
_HORIZON = 40  # symbols for which two paths that do not meet are compared
_MOST_VISITS = 1_000  # to one state that are followed; the loss is scaled up from those
_NEIGHBOURS = 3  # states on each side of one that are tried in its place
_LOOKALIKES = 4  # states with the likest next symbols that are tried too
_SHARE_A_ROUND = 0.2  # of the states; the losses are measured again before more are removed


class _Automaton(NamedTuple):
    """A table with every edge.

    For each state, `fallbacks` has the state of its next shorter context, and `last_symbols` the
    code that its own context ends with.
    """

    table: Ints
    fallbacks: Ints
    last_symbols: Ints

    def replaced(self, replacements: Ints) -> "_Automaton":
        """Only the states that are their own replacement; edges into others go to theirs."""
        kept = replacements == np.arange(len(replacements))
        numbers = (np.cumsum(kept) - 1)[replacements]
        table, fallbacks = numbers[self.table[kept]], numbers[self.fallbacks[kept]]
        return _Automaton(table, fallbacks, self.last_symbols[kept])


class _Run(NamedTuple):
    """An automaton's state before each generated symbol, its edges' counts, and its loss."""

    automaton: _Automaton
    states: Ints
    counts: Floats
    loss: float


def distilled(
    tree: ContextTree, length: int, most_states: int, advance: Callable[[], object]
) -> tuple[Ints, Floats]:
    """An automaton with every edge, and how often each is expected to be taken.

    Args:
        tree: What to predict like.
        length: The number of symbols that the tree was made from.
        most_states: The most states to keep, whatever they save.
        advance: Called after each round of removals.
    """
    automaton = _linked(_contexts_that_matter(tree), tree.children.shape[1])
    codes, contexts = tree.generate(int(np.clip(10 * length, _FEWEST_GENERATED, _MOST_GENERATED)))
    price = _PRICE * len(codes) / length
    run_through = partial(_run, tree=tree, codes=codes, contexts=contexts)
    run = run_through(automaton)
    while smaller := _round(run, run_through, codes, tree.end, price, most_states):
        run = smaller
        advance()
    return run.automaton.table, run.counts


def _round(
    run: _Run,
    run_through: Callable[[_Automaton], _Run],
    codes: Ints,
    end: int,
    price: float,
    most_states: int,
) -> _Run | None:
    """The run without some of its cheapest states, or None if all are wanted."""
    substitutes, losses = _best_substitutes(run, codes, end)
    batch = int(_SHARE_A_ROUND * len(losses)) + 1
    while unwanted := max(int(np.count_nonzero(losses < price)), len(losses) - most_states):
        cheapest = np.argsort(losses, kind="stable")[: min(unwanted, batch)]
        trial = run_through(run.automaton.replaced(_replacements(cheapest, substitutes)))
        lost = trial.loss - run.loss
        if lost <= np.maximum(losses[cheapest], price).sum():
            return trial
        # Two states may each be spare only while the other stays, and an estimate may be wrong.
        if len(cheapest) == 1:
            losses[cheapest] = lost
        batch = max(1, len(cheapest) // 2)
    return None


def _run(automaton: _Automaton, tree: ContextTree, codes: Ints, contexts: Ints) -> _Run:
    """Run the generated symbols through an automaton, less the states that they never visit."""
    states = np.empty_like(codes)
    trace(automaton.table, codes, states)
    visits = np.bincount(states, minlength=len(automaton.table))
    if not visits.all():
        return _run(
            automaton.replaced(_visited_fallbacks(automaton, visits)), tree, codes, contexts
        )
    # Counting the tree's forecasts, not the symbols drawn from them, leaves no count at zero.
    shape = len(visits), len(tree.forecasts)
    meetings = coo_array((np.ones(len(codes)), (states, contexts)), shape)
    counts = np.asarray(meetings @ tree.forecasts)
    loss = -(counts * np.log(given_no_end(counts, tree.end))).sum()
    return _Run(automaton, states, counts, float(loss))


def _contexts_that_matter(tree: ContextTree) -> set[_Context]:
    """Those that gain most, with their beginnings, which a machine must pass through first."""
    parents, oldest = tree.spelling()
    contexts: set[_Context] = {()}
    for number in np.argsort(-tree.gains, kind="stable")[: np.sum(tree.gains > _LEAST_GAIN)]:
        codes = []
        while number != ROOT:
            codes.append(int(oldest[number]))
            number = parents[number]
        contexts.update(tuple(codes[:stop]) for stop in range(1, len(codes) + 1))
        if len(contexts) * tree.children.shape[1] > _MOST_EDGES:
            break
    return contexts


def _linked(contexts: set[_Context], size: int) -> _Automaton:
    """Aho and Corasick's construction: a symbol leads to the longest context that it completes."""
    # In this order, the states beside one are those whose recent symbols are most like its own.
    ordered = sorted(contexts, key=lambda context: context[::-1])
    numbers = {context: number for number, context in enumerate(ordered)}
    extensions: dict[_Context, list[_Context]] = {context: [] for context in ordered}
    for context in ordered[1:]:
        extensions[context[:-1]].append(context)
    table = np.zeros((len(ordered), size), np.int64)
    fallbacks = np.zeros(len(ordered), np.int64)
    for context in sorted(ordered, key=len):
        state = numbers[context]
        table[state] = table[fallbacks[state]]
        for longer in extensions[context]:
            fallbacks[numbers[longer]] = table[state, longer[-1]]
            table[state, longer[-1]] = numbers[longer]
    last_symbols = [BREAK] + [context[-1] for context in ordered[1:]]
    return _Automaton(table, fallbacks, np.array(last_symbols))


def _visited_fallbacks(automaton: _Automaton, visits: Ints) -> Ints:
    """For each state, the first visited one among it and its fallbacks; or the most visited."""
    states = np.arange(len(visits))
    for _ in range(_HORIZON):
        states = np.where(visits[states], states, automaton.fallbacks[states])
    return np.where(visits[states], states, visits.argmax())


def _replacements(unwanted: Ints, substitutes: Ints) -> Ints:
    """Each state's replacement. A state that stands in for another stays, for this round."""
    replacements, needed = np.arange(len(substitutes)), set()
    for state, substitute in zip(unwanted.tolist(), substitutes[unwanted].tolist(), strict=True):
        if state not in needed and replacements[substitute] == substitute:
            replacements[state] = substitute
            needed.add(substitute)
    return replacements


def _best_substitutes(run: _Run, codes: Ints, end: int) -> tuple[Ints, Floats]:
    """For each state, the one that would best take its place, and the nats that would be lost."""
    logs = np.log(given_no_end(run.counts, end))
    candidates = _candidates(run, logs)
    losses = np.zeros(candidates.shape)
    visits = np.bincount(run.states)
    _measure(run.automaton.table, codes, run.states, visits, candidates, logs, losses)
    own = np.arange(len(candidates))
    losses[candidates == own[:, None]] = np.inf
    return candidates[own, losses.argmin(axis=1)], losses.min(axis=1)


def _candidates(run: _Run, logs: Floats) -> Ints:
    """For each state: its fallback, its neighbours, and those that best predict its next symbol."""
    count = len(logs)
    own, steps = np.arange(count)[:, None], np.arange(1, _NEIGHBOURS + 1)
    lookalikes = np.repeat(own, _LOOKALIKES, axis=1)
    for _, members in groups(run.automaton.last_symbols):
        for rows in chunks(len(members), 500):  # so that the matrix of fits stays small
            fits = run.counts[members[rows]] @ logs[members].T
            fits[members[rows, None] == members] = -np.inf
            best = np.argpartition(-fits, min(_LOOKALIKES, len(members) - 1))[:, :_LOOKALIKES]
            lookalikes[members[rows], : best.shape[1]] = members[best]
    fallbacks = run.automaton.fallbacks[:, None]
    return np.hstack([fallbacks, (own + steps) % count, (own - steps) % count, lookalikes])


@kernel
def _measure(
    table: Ints,
    codes: Ints,
    states: Ints,
    visits: Ints,
    candidates: Ints,
    logs: Floats,
    losses: Floats,
) -> None:
    """Add to `losses` what each candidate would lose in each state's place."""
    visited = np.zeros(len(table), np.int64)
    for time, state in enumerate(states):
        stride = visits[state] // _MOST_VISITS + 1
        visited[state] += 1
        if visited[state] % stride:
            continue
        for column, substitute in enumerate(candidates[state]):
            kept, other, loss = state, substitute, 0.0
            for code in codes[time : time + _HORIZON]:
                loss += logs[kept, code] - logs[other, code]
                kept, other = table[kept, code], table[other, code]
                if other == state:
                    other = substitute
                if kept in (other, state):  # the paths have met, or the next visit takes over
                    break
            losses[state, column] += loss * stride
