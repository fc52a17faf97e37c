"""`imitate`: infer a machine, train a network to imitate its teacher, and judge the result."""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from fraclog.chaos.analysis.dynamics import CHAOTIC_EXPONENT, TRANSIENT
from fraclog.chaos.imitation.judging import Verdict, judge
from fraclog.chaos.imitation.student import train_student
from fraclog.chaos.imitation.teacher import EDGE_UNITS, RADIUS, Teacher
from fraclog.chaos.inference.choice import LEAST_SYMBOLS, inferred
from fraclog.chaos.machines.core import recurrent_core
from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.networks.network import TRAINED, Network, StartBoxes, Weights
from fraclog.chaos.samples.sample import Sample, SampleLike, prepare
from fraclog.chaos.samples.words import halves_gap, words_of
from fraclog.chaos.symbols import WORD_LENGTH, seeded, write_symbols
from fraclog.chaos.training.workers import TrainingError, workers
from fraclog.support.checks import whole_number
from fraclog.support.errors import FraclogWarning, LimitError
from fraclog.support.limits import Limit
from fraclog.support.progress import progress
from fraclog.support.text import counted

IMITATED = Limit("IMITATED", 48, "the number of transitions that a network imitates")

_FIRST_STATES = 40  # the most that are inferred at first; this is halved until the machine fits
_STEPS = 4_000  # of the first run; later ones take up to twice as many
_RUNS_ALONE = 2  # the first nearly always passes, so only later runs go two at a time
_MOST_LEFT_OUT = 0.01  # the share of the machine's steps that may be dropped to fit the limit


def imitate(
    sample: SampleLike,
    *,
    seed: int = 0,
    max_states: int | None = None,
    runs: int | None = None,
    executor: Executor | None = None,
) -> Network:
    """Train a smooth network whose chaos says what the sample says.

    Its size follows the sample's machine. If no run passes, a `TrainingError` says why, and holds
    the closest network.

    Args:
        sample: Symbols in any iterable, an iterable of such recordings, a sample's text, or a
            `Path` to it.
        seed: Picks each run's first weights and examples.
        max_states: The most states that the machine may have.
        runs: How many networks to train before giving up; by default 3 to 16, and the more
            the smaller they are.
        executor: Where the runs go; by default threads. The result is the same.
    """
    random = seeded(seed)
    if runs is not None:
        whole_number(runs, "the number of runs", least=1, most=1_000)
    prepared = prepare(sample, LEAST_SYMBOLS)
    machine = _teachable_machine(prepared, max_states)
    words = words_of(prepared.codes, len(prepared.alphabet), WORD_LENGTH)
    attempt = partial(_attempt, machine, np.nan_to_num(halves_gap(words).distance))
    runs = runs or int(np.clip(160 // len(machine.transitions), 3, 16))
    seeds = random.integers(2**63, size=runs).tolist()
    results: list[tuple[Verdict, Network]] = []
    while len(results) < runs:
        done = len(results)
        batch = range(done, min(runs, done + (1 if done < _RUNS_ALONE else 2)))
        steps = [_STEPS + min(number, 4) * _STEPS // 4 for number in batch]
        with (
            threadpool_limits(1),
            progress("imitating", sum(steps), " steps") as advance,
            workers(executor, advance) as (pool, watch),
        ):
            results += pool.map(partial(attempt, watch), steps, seeds[done:])
        for verdict, network in results:
            if not verdict.flaws:
                return network
    verdict, closest = min(results, key=lambda pair: (len(pair[0].flaws), pair[0].distance))
    raise TrainingError(
        f"{counted(runs, 'run')} gave no good network for a machine of "
        f"{counted(len(machine.states), 'state')}. Of the closest, {'; and '.join(verdict.flaws)}. "
        "Allow more runs or fewer states, or use `learn`, which does not train",
        closest,
    )


def _teachable_machine(sample: Sample, max_states: int | None) -> Machine:
    """The sample's machine, made small enough to teach, with a warning of what that costs."""
    states = max(_FIRST_STATES, IMITATED.value // 2) if max_states is None else max_states
    whole = first = inferred(sample, states)
    while not (machine := _common_part(whole, sample.length)):
        if len(whole.states) == 1:
            raise LimitError(IMITATED.refusal())
        states = len(whole.states) // 2
        whole = inferred(sample, states)
    if whole is not first:
        _warn(f"the machine is held to {counted(states, 'state')}, or else {IMITATED.refusal()}")
    if unsaid := [symbol for symbol in sample.alphabet if symbol not in machine.alphabet]:
        _warn(f"the network will never say {write_symbols(unsaid):.200}: too rare to be taught")
    if machine.entropy_rate() < CHAOTIC_EXPONENT:
        raise TrainingError(
            f"the sample is too regular for chaos: its entropy rate is "
            f"{machine.entropy_rate():.3f} nats, under {CHAOTIC_EXPONENT}; use `learn`"
        )
    return machine


def _common_part(machine: Machine, length: int) -> Machine | None:
    """The machine less its rarest edges, or None if it cannot be brought within the limit so.

    Edges that a sample of this length would hardly take are only smoothing, and always go.
    """
    ranked = sorted(machine.frequencies(), key=lambda pair: -pair[1])
    if sum(share for _, share in ranked[IMITATED.value :]) > _MOST_LEFT_OUT:
        return None
    kept = {edge: share for edge, share in ranked[: IMITATED.value] if share * length > 0.5}
    return recurrent_core(machine, kept)


def _warn(message: str) -> None:
    warnings.warn(message, FraclogWarning, stacklevel=4)


def _attempt(
    machine: Machine, sample_noise: float, watch: Callable[[int], None], steps: int, seed: int
) -> tuple[Verdict, Network]:
    random = np.random.default_rng(seed)
    # A state with one likely edge is nearly a rotation, and resonates with some turns. Which ones
    # is hard to foresee, so each run draws its own.
    teacher = Teacher.of(machine, turn=random.uniform(0.28, 0.45))
    # The matrices are too small to gain from threads. The caller's limit holds only in its process.
    with threadpool_limits(1):
        weights = train_student(teacher, len(machine.alphabet), steps, random, watch)
    network = _started(weights, machine, teacher)
    return judge(network, machine, sample_noise), network


def _started(weights: Weights, machine: Machine, teacher: Teacher) -> Network:
    """The network, with its starts on its attractor, where it leaves the machine's start state."""
    on_circle = np.array([0.5 + RADIUS, 0.5, 0.5, 0.5, *teacher.patterns()[0]])
    network = Network(weights, machine.alphabet, on_circle, origin=TRAINED)
    states = network.orbit(10_000, discard=TRANSIENT).states
    start_unit = EDGE_UNITS + teacher.firsts[machine.states.index(machine.start)]
    is_clear = (np.abs(states[:, EDGE_UNITS:] - 0.5) > 0.499).all(axis=1)
    starts = states[is_clear & (states[:, start_unit] > 0.5)][:256]
    if not len(starts):
        return network
    return replace(network, start=starts[0], starts=StartBoxes.around(starts, 1e-6))
