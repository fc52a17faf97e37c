"""Training with restarts. About half of the paper's runs converge (section 5), so we make several.

The paper judges a run by eye. Here a network is judged against the sample, running free.
"""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from fraclog.chaos.analysis.fit import SampleFit, Yardstick
from fraclog.chaos.networks.network import Checkpoint, Network, Weights
from fraclog.chaos.samples.sample import Sample, SampleLike, prepare
from fraclog.chaos.symbols import seeded
from fraclog.chaos.training.rule import Rule, run_rule, settled
from fraclog.chaos.training.workers import TrainingError, workers
from fraclog.support.checks import whole_number
from fraclog.support.errors import FitError, FraclogError
from fraclog.support.progress import progress
from fraclog.support.text import counted

_ROUND = 8  # runs compared at a time; fixed, so that the result does not depend on the cores
_LEAST_WINDOWS = 4
_JUDGED_CHECKPOINTS = 20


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
        tolerance: The word distance from the sample to get under. Half the distance between the
            sample's own halves is added, for its noise.
        executor: Where the runs go; by default a thread for each core.
        **parameters: Any fields of `Rule`.
    """
    rule = Rule(**parameters)
    prepared = prepare(sample, _LEAST_WINDOWS * rule.window)
    whole_number(runs, "the number of runs", least=1)
    if not (isinstance(tolerance, int | float) and 0 < tolerance <= 1):
        raise FraclogError(f"the tolerance must be above 0 and at most 1, not {tolerance!r}")
    attempt = partial(_attempt, prepared, Yardstick(prepared), rule)
    random = seeded(seed)
    closest: list[tuple[SampleFit, Network]] = []
    with workers(executor) as (pool, watch), progress("training", None, " runs") as advance:
        for done in range(0, runs, _ROUND):
            seeds = random.integers(2**63, size=min(_ROUND, runs - done)).tolist()
            firsts = [None if done + place else initial for place in range(len(seeds))]
            for found in pool.map(partial(attempt, watch), seeds, firsts):
                closest = sorted(closest + found, key=lambda pair: pair[0].rank)[:1]
                advance()
            if closest and closest[0][0].within(tolerance):
                return closest[0][1]
    raise _failure(closest, runs, tolerance)


def _attempt(
    sample: Sample,
    yardstick: Yardstick,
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
        network = min(endings, key=lambda network: yardstick.fit(network, 3_000).rank)
        # Chaos can be a long transient, or depend on the start, so look longer and take the worst.
        fits = [yardstick.fit(network, 30_000, start) for start in range(3)]
        return [(max(fits, key=lambda fit: fit.rank), network)]
    return []


def _ending(history: list[Checkpoint], sample: Sample, rule: Rule) -> Network:
    return replace(settled(history[-1].network, sample, rule.window), history=tuple(history))


def _failure(
    closest: list[tuple[SampleFit, Network]], runs: int, tolerance: float
) -> TrainingError:
    if not closest:
        return TrainingError("every run diverged: the weights overflowed; lower beta or gamma")
    fit, network = closest[0]
    return TrainingError(
        f"{counted(runs, 'run')} gave no chaos within {tolerance:g} of the sample, beyond its own "
        f"noise; the closest is {fit.verdict}, and on {fit.judged}. Allow more runs, iterations or "
        "units, or use `imitate`",
        network,
    )
