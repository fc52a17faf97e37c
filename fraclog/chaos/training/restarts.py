"""Training with restarts. About half of the paper's runs converge (section 5), so we make several.

The paper judges a run by eye. Here a network is judged against the sample, running free.
"""

import math
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from fraclog.chaos.analysis.dynamics import dynamics
from fraclog.chaos.networks.network import Checkpoint, Network, Weights
from fraclog.chaos.samples.sample import Sample, SampleLike, prepare
from fraclog.chaos.symbols import Word, seeded, word_distance, word_frequencies
from fraclog.chaos.training.rule import Rule, run_rule, settled
from fraclog.support.checks import whole_number
from fraclog.support.errors import FitError, FraclogError
from fraclog.support.progress import progress
from fraclog.support.text import counted

_ROUND = 8  # runs compared at a time; fixed, so that the result does not depend on the cores
_LEAST_WINDOWS = 4
_JUDGED_CHECKPOINTS = 20


class SampleFit(NamedTuple):
    """How a free-running network compares with a sample. Of two fits, the lesser is the closer."""

    orderly: bool
    """The network is not chaotic."""
    ungrammatical: bool
    """It says more words that the sample lacks than the sample's length can excuse."""
    distance: float

    def within(self, tolerance: float) -> bool:
        """Whether the network is chaotic, grammatical and nearer than `tolerance`."""
        return not (self.orderly or self.ungrammatical) and self.distance < tolerance

    def __str__(self) -> str:
        chaos = "not chaotic" if self.orderly else "chaotic"
        grammar = ", ungrammatical" if self.ungrammatical else ""
        return f"{chaos}{grammar}, at word distance {self.distance:.2f} from the sample"


class TrainingError(FitError):
    """No run succeeded. `closest` is the network that came nearest, unless all diverged."""

    closest: Network | None = None


class _Judge(NamedTuple):
    """A sample's words, and the share of its source's words that it is likely to have missed."""

    length: int
    words: dict[Word, float]
    missed: float

    @classmethod
    def of(cls, sample: Sample) -> "_Judge":
        """Use words of six symbols, or as many as a short sample or a large alphabet allows."""
        for length in range(min(6, len(sample.symbols)), 0, -1):
            words = word_frequencies(sample.symbols, length)
            # Good and Turing: the words never seen weigh about as much as those seen once.
            missed = sum(share for share in words.values() if share * len(sample.symbols) < 2)
            if missed < 0.05:
                break
        return cls(length, words, missed)

    def fit(self, network: Network, n: int, seed: int = 0) -> SampleFit:
        said = word_frequencies(network.generate(n, seed), self.length)
        novel = sum(share for word, share in said.items() if word not in self.words)
        return SampleFit(
            not dynamics(network, n, seed).chaotic,
            novel > 1e-3 + 2 * self.missed,
            word_distance(said, self.words),
        )


def sample_fit(network: Network, sample: SampleLike, n: int = 100_000) -> SampleFit:
    """Whether the network is chaotic, keeps to the sample's words, and says them as often.

    Args:
        network: The network to run.
        sample: Symbols in any iterable, the text of a sample, or a `Path` to one.
        n: How many symbols to generate.
    """
    return _Judge.of(prepare(sample, least=2)).fit(network, n)


def train_once(
    sample: SampleLike, *, seed: int = 0, initial: Weights | None = None, **parameters: Any
) -> Network:
    """One run of the paper's rule, however it ends.

    Args:
        sample: Symbols in any iterable, the text of a sample, or a `Path` to one.
        seed: Picks the windows, and the weights if none are given.
        initial: The weights to start from, such as `APPENDIX`.
        **parameters: Any fields of `Rule`.
    """
    rule = Rule(**parameters)
    prepared = prepare(sample, _LEAST_WINDOWS * rule.window)
    with progress("training", rule.iterations) as advance:
        return _ending(run_rule(prepared, rule, seed, initial, advance), prepared, rule)


def train(
    sample: SampleLike,
    *,
    seed: int = 0,
    initial: Weights | None = None,
    runs: int = 96,
    tolerance: float = 0.2,
    executor: Executor | None = None,
    **parameters: Any,
) -> Network:
    """Run the paper's rule until a network is chaotic and within `tolerance` of the sample.

    Runs go eight at a time, and the closest is kept. If all fail, a `TrainingError` holds it.

    Args:
        sample: Symbols in any iterable, the text of a sample, or a `Path` to one.
        seed: Picks each run's windows and weights.
        initial: The weights that the first run starts from.
        runs: How many runs to make before giving up.
        tolerance: The word distance from the sample to get under.
        executor: Where the runs go; by default a thread for each core.
        **parameters: Any fields of `Rule`.
    """
    rule = Rule(**parameters)
    prepared = prepare(sample, _LEAST_WINDOWS * rule.window)
    whole_number(runs, "the number of runs", least=1)
    if not (isinstance(tolerance, int | float) and 0 < tolerance <= 1):
        raise FraclogError(f"the tolerance must be above 0 and at most 1, not {tolerance!r}")
    attempt = partial(_attempt, prepared, _Judge.of(prepared), rule)
    random = seeded(seed)
    closest: list[tuple[SampleFit, Network]] = []
    with _workers(executor) as (pool, watch), progress("training", None, " runs") as advance:
        for done in range(0, runs, _ROUND):
            seeds = random.integers(2**63, size=min(_ROUND, runs - done)).tolist()
            firsts = [None if done + place else initial for place in range(len(seeds))]
            for found in pool.map(partial(attempt, watch), seeds, firsts):
                closest = sorted(closest + found, key=lambda pair: pair[0])[:1]
                advance()
            if closest and closest[0][0].within(tolerance):
                return closest[0][1]
    raise _failure(closest, runs, tolerance)


def _carry_on(iterations: int) -> None:
    """What a run on someone else's executor reports to: it may be in another process."""


@contextmanager
def _workers(executor: Executor | None) -> Iterator[tuple[Executor, Callable[[int], None]]]:
    """An executor, and a function for its runs to call, by which Ctrl-C ends our own threads."""
    if executor is not None:
        yield executor, _carry_on
        return
    over = threading.Event()

    def watch(iterations: int) -> None:
        if over.is_set():
            raise CancelledError

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            yield pool, watch
        finally:
            over.set()


def _attempt(
    sample: Sample,
    judge: _Judge,
    rule: Rule,
    watch: Callable[[int], None],
    seed: int,
    initial: Weights | None,
) -> list[tuple[SampleFit, Network]]:
    """One run's closest late checkpoint, or nothing if the run diverged.

    Chaos is shot through with periodic windows, so the last checkpoint is often not the best.
    """
    with suppress(FitError):
        history = run_rule(sample, rule, seed, initial, watch)
        stride = math.ceil(len(history) / 2 / _JUDGED_CHECKPOINTS)
        ends = range(len(history), len(history) // 2, -stride)
        endings = (_ending(history[:end], sample, rule) for end in ends)
        network = min(endings, key=lambda network: judge.fit(network, 3_000))
        # Chaos can be a long transient, or depend on the start, so look longer and take the worst.
        return [(max(judge.fit(network, 30_000, start) for start in range(3)), network)]
    return []


def _ending(history: list[Checkpoint], sample: Sample, rule: Rule) -> Network:
    return replace(settled(history[-1].network, sample, rule.window), history=tuple(history))


def _failure(
    closest: list[tuple[SampleFit, Network]], runs: int, tolerance: float
) -> TrainingError:
    if not closest:
        return TrainingError("every run diverged: the weights overflowed; lower beta or gamma")
    fit, network = closest[0]
    error = TrainingError(
        f"{counted(runs, 'run')} gave no chaos within {tolerance:g} of the sample; the closest is "
        f"{fit}. Allow more runs, iterations or units, or use `learn`, which does not train"
    )
    error.closest = network
    return error
