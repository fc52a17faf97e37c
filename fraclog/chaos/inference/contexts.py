"""A tree of contexts: the symbols last said, and what tends to follow them.

A context's parent is the context less its oldest symbol. Either the two have one distribution of
next symbols, or the context's own is drawn from a Dirichlet distribution round its parent's. The
likelihood ratio of these two accounts says how far to trust each, so nothing hangs on a level of
significance. How often contexts differ, and by how much, is fitted for each length of context.

The codes here hold no BREAK. Between recordings stands `end`, the code of a symbol of its own, and
no context reaches back past it. So the tree also learns how recordings begin.
"""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit, gammaln, rel_entr

from fraclog.chaos.samples.sample import BREAK
from fraclog.support.arrays import Floats, Ints
from fraclog.support.jit import inlined, kernel

ROOT = 0
"""The empty context. It is no context's child, so it also stands for a child that is absent."""

_DEEPEST = 24
_BARREN_LENGTHS = 4  # in a row at which no context differs, after which longer ones are not tried
_MOST_CELLS = 1_500_000  # contexts of one length times symbols, which bounds the memory
_PLAIN_DEPTH, _PLAIN_SIGNIFICANCE = 12, 0.01
_CONCENTRATIONS = 2.0 ** np.arange(-3, 12)  # of the Dirichlet distribution, in counts
_LOG_ODDS = np.arange(-9.0, 4.0)  # that a context differs from its parent


class ContextTree(NamedTuple):
    """Numbered contexts, the shortest first.

    `children[c, a]` is the context c with the older symbol a before it. `forecasts[c]` is the
    distribution of the next symbol. `gains[c]` is the nats that c's forecast is expected to save
    on the sample, against its parent's. `end` is BREAK if there is one recording.
    """

    children: Ints
    forecasts: Floats
    gains: Floats
    end: int

    def loss(self, codes: Ints, first: int) -> float:
        """The nats that `codes` cost from the place `first` on, given where recordings end."""
        contexts = np.empty(len(codes), np.int64)
        _look_up(self.children, codes, contexts)
        places = first + np.flatnonzero(codes[first:] != self.end)
        forecasts = given_no_end(self.forecasts, self.end)
        return float(-np.log(forecasts[contexts[places], codes[places]]).sum())

    def generate(self, length: int) -> tuple[Ints, Ints]:
        """So many codes drawn from the forecasts, and the context before each."""
        codes, contexts = np.empty(length, np.int64), np.empty(length, np.int64)
        draws = np.random.default_rng(0).random(length)
        _draw(self.children, self.forecasts, draws, codes, contexts)
        return codes, contexts

    def spelling(self) -> tuple[Ints, Ints]:
        """Each context's parent, and its oldest symbol."""
        parents, oldest = np.nonzero(self.children)  # which come in the order of their numbers
        return np.append(ROOT, parents), np.append(BREAK, oldest)


def given_no_end(weights: Floats, end: int) -> Floats:
    """Each row of `weights` as probabilities, given that the symbol is not `end`, which gets 1."""
    is_end = np.arange(weights.shape[1]) == end
    return np.where(is_end, 1.0, weights / weights[:, ~is_end].sum(axis=1, keepdims=True))


def context_tree(codes: Ints, size: int, end: int) -> ContextTree:
    """The tree of a sample.

    Args:
        codes: The sample.
        size: The number of symbols in its alphabet.
        end: The code between recordings.
    """
    forecasts: list[Floats] = []
    gains: list[Floats] = []
    branches: list[Ints] = []
    parent_forecasts, parent_visits = np.full((1, size), 1 / size), np.zeros(1, np.int64)
    barren = 0
    for counts, branch in _levels(codes, size, end):
        visits, parents = counts.sum(axis=1), branch // size
        inherited = parent_forecasts[parents]
        # A context that has all its parent's visits is the same evidence over again.
        is_new = visits != parent_visits[parents]
        forecast = inherited.copy()
        forecast[is_new], evidence = _forecasts(counts[is_new], inherited[is_new])
        branches.append(branch + size * sum(map(len, forecasts[:-1])))
        forecasts.append(forecast)
        divergences = rel_entr(given_no_end(forecast, end), given_no_end(inherited, end))
        gains.append(visits * divergences.sum(axis=1))
        parent_forecasts, parent_visits = forecast, visits
        barren = barren + 1 if evidence < 1 else 0
        if barren == _BARREN_LENGTHS:
            break
    count = sum(map(len, forecasts))
    children = np.full((count, size), ROOT, np.int32)
    children.flat[np.concatenate(branches)[1:]] = np.arange(1, count)
    return ContextTree(children, np.concatenate(forecasts), np.concatenate(gains), end)


def plain_tree_size(codes: Ints, size: int, end: int) -> int:
    """How many contexts a plain tree keeps: the budget of states for a machine that replaces it.

    They are those that pass a likelihood-ratio test against their parents, and their ancestors.

    Args:
        codes: The sample.
        size: The number of symbols in its alphabet.
        end: The code between recordings, which a plain tree neither predicts nor remembers.
    """
    levels = list(islice(_levels(codes, size, end), _PLAIN_DEPTH + 1))
    is_symbol = np.arange(size) != end
    kept = 1
    needed = np.zeros(len(levels[-1][0]), bool)
    for (parent_counts, _), (counts, branches) in reversed(list(pairwise(levels))):
        own, parent = counts[:, is_symbol], parent_counts[branches // size][:, is_symbol]
        expected = parent * (own.sum(axis=1) / np.maximum(parent.sum(axis=1), 1))[:, None]
        freedom = np.maximum(np.count_nonzero(parent, axis=1) - 1, 1)
        differs = chdtrc(freedom, 2 * rel_entr(own, expected).sum(axis=1)) < _PLAIN_SIGNIFICANCE
        needed |= differs & (branches % size != end)
        kept += int(needed.sum())
        needed = np.bincount(branches // size, needed, len(parent_counts)) > 0
    return kept


def _levels(codes: Ints, size: int, end: int) -> Iterator[tuple[Ints, Ints]]:
    """For each length of context, the counts of next symbols, and each context's branch.

    A branch is the parent's number within its own length, times `size`, plus the oldest symbol.
    """
    places = np.arange(len(codes))
    contexts, branches = np.zeros(len(places), np.int64), np.zeros(1, np.int64)
    for length in range(_DEEPEST + 1):
        cells = len(branches) * size
        counts = np.bincount(contexts * size + codes[places], minlength=cells).reshape(-1, size)
        yield counts, branches
        older = codes[places - length - 1]
        extends = (places > length) & (counts.sum(axis=1) > 1)[contexts]
        if length:
            extends &= codes[places - length] != end
        places, contexts = places[extends], (contexts * size + older)[extends]
        visits = np.bincount(contexts, minlength=cells)
        most = _MOST_CELLS // size
        too_rare = np.partition(visits, -most)[-most] if np.count_nonzero(visits) > most else 0
        is_kept = visits > too_rare
        branches = np.flatnonzero(is_kept)
        if not len(branches):
            return
        stays = is_kept[contexts]
        places, contexts = places[stays], (np.cumsum(is_kept) - 1)[contexts[stays]]


def _forecasts(counts: Ints, inherited: Floats) -> tuple[Floats, float]:
    """The forecasts of contexts of one length, and the nats of evidence that any of them differ."""
    rows, symbols = np.nonzero(counts)
    seen, expected, visits = counts[rows, symbols], inherited[rows, symbols], counts.sum(axis=1)
    if_same = np.bincount(rows, seen * np.log(expected))
    informative = visits > 1  # one visit is as likely on either account

    def log_ratios(concentration: float) -> Floats:
        """For each context, the log-likelihood if it differs, less that if it does not."""
        prior = concentration * expected
        by_symbol = np.bincount(rows, gammaln(seen + prior) - gammaln(prior))
        if_different = by_symbol + gammaln(concentration) - gammaln(visits + concentration)
        return np.asarray(if_different - if_same)

    # Empirical Bayes: take the pair under which all these contexts together are likeliest.
    fits = []
    for concentration in _CONCENTRATIONS:
        ratios = log_ratios(concentration)[informative, None]
        evidence = (np.logaddexp(0, ratios + _LOG_ODDS) - np.logaddexp(0, _LOG_ODDS)).sum(axis=0)
        fits.append((float(evidence.max()), concentration, _LOG_ODDS[evidence.argmax()]))
    best_evidence, concentration, log_odds = max(fits)
    differs = expit(log_ratios(concentration) + log_odds)[:, None]
    own = (counts + concentration * inherited) / (visits[:, None] + concentration)
    return differs * own + (1 - differs) * inherited, best_evidence


@inlined
def _context_at(children: Ints, codes: Ints, time: int) -> int:
    """The longest context in the tree that ends just before `time`."""
    context = ROOT
    for earlier in range(time - 1, -1, -1):
        if children[context, codes[earlier]] == ROOT:
            break
        context = children[context, codes[earlier]]
    return context


@kernel
def _look_up(children: Ints, codes: Ints, contexts: Ints) -> None:
    for time in range(len(codes)):
        contexts[time] = _context_at(children, codes, time)


@kernel
def _draw(children: Ints, forecasts: Floats, draws: Floats, codes: Ints, contexts: Ints) -> None:
    for time, draw in enumerate(draws):
        context, code = _context_at(children, codes, time), 0
        while code < forecasts.shape[1] - 1 and draw >= forecasts[context, code]:
            draw -= forecasts[context, code]
            code += 1
        codes[time], contexts[time] = code, context
