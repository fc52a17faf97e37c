"""What kind of dynamics a network has: Tani & Fukumura (1995), section 4.1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fraclog.chaos import kernels
from fraclog.chaos.machine import Machine
from fraclog.chaos.network import CONSTRUCTED, COUNTING, Checkpoint, Network
from fraclog.chaos.symbols import check_whole, seeded, word_distance, word_frequencies
from fraclog.support.arrays import Floats
from fraclog.support.errors import FraclogError

TRANSIENT = 600
"""The steps that an orbit is given to reach its attractor."""

CHAOTIC_EXPONENT = 0.02
"""A short run cannot tell a smaller exponent from the zero of a quasi-periodic orbit."""


def lyapunov_exponent(network: Network, steps: int = 100_000, seed: int = 0) -> float:
    """The largest Lyapunov exponent, in nats a step: how fast a tangent vector grows.

    >>> from fraclog.chaos import compile, load_machine
    >>> round(lyapunov_exponent(compile(load_machine("paper"))), 3)  # ln 2 / 3
    0.231
    """
    check_whole("the number of steps", steps, least=1)
    state = network.starting_state(seed)
    tangent = seeded(0).normal(size=len(state))

    def growth(steps: int) -> float:
        batches = network.batches(steps)
        return sum(kernels.stretch(network.layers, state, tangent, batch) for batch in batches)

    growth(TRANSIENT)  # which also turns the vector to the direction that grows fastest
    return growth(steps) / steps


def period(network: Network, seed: int = 0, longest: int = 96) -> int | None:
    """The period of the orbit, 1 for a fixed point, or None if it has none up to `longest`."""
    check_whole("the longest period", longest, least=1)
    states = network.orbit(4 * longest + 16, seed, discard=TRANSIENT).states
    # A compiled network's point moves in a range too narrow for a fixed tolerance.
    tolerance = 1e-4 if network.origin not in (CONSTRUCTED, COUNTING) else 1e-12
    lags = range(1, longest + 1)
    return next(
        (lag for lag in lags if np.abs(states[lag:] - states[:-lag]).max() < tolerance), None
    )


def repeats(network: Network, steps: int = 100_000, seed: int = 0) -> bool:
    """Whether a state comes twice, bit for bit. If any does, the last one does."""
    last = network.orbit(0, seed, discard=steps).states[0]
    pieces = network.stretches(steps, network.starting_state(seed))
    return any((piece.states[:-1] == last).all(axis=1).any() for piece in pieces)


class Dynamics(NamedTuple):
    """An orbit's period, if it has one, and its largest Lyapunov exponent."""

    period: int | None
    exponent: float

    @property
    def chaotic(self) -> bool:
        return self.period is None and self.exponent > CHAOTIC_EXPONENT

    def __str__(self) -> str:
        if self.period is None:
            return "chaos" if self.chaotic else "no short period"
        return "fixed point" if self.period == 1 else f"period {self.period}"


def dynamics(network: Network, steps: int = 10_000, seed: int = 0) -> Dynamics:
    return Dynamics(period(network, seed), lyapunov_exponent(network, steps, seed))


class Stage(NamedTuple):
    """A checkpoint's free-running behaviour: one column of the paper's figure 5."""

    iteration: int
    error: float
    outputs: Floats
    dynamics: Dynamics


def bifurcation_trace(history: Sequence[Checkpoint]) -> list[Stage]:
    """For each checkpoint, the settled values of the first output, and the dynamics."""
    if not history:
        raise FraclogError("this network has no history: only one fresh from `train` does")
    return [
        Stage(
            iteration,
            error,
            network.orbit(192, discard=TRANSIENT).outputs[:, 0],
            dynamics(network, 3_000),
        )
        for iteration, error, network in history
    ]


def route(trace: Sequence[Stage]) -> dict[str, int]:
    """The iteration at which each kind of dynamics first appears, in order of appearance."""
    firsts: dict[str, int] = {}
    for stage in trace:
        firsts.setdefault(str(stage.dynamics), stage.iteration)
    return firsts


class Evaluation(NamedTuple):
    """How a free-running network compares with a machine."""

    symbols: int
    errors: int
    exponent: float
    entropy_rate: float
    distance: float
    repeats: bool

    @property
    def grammatical(self) -> bool:
        return self.errors < self.symbols / 1000

    @property
    def good(self) -> bool:
        """Grammatical, as unpredictable as the machine, close to it in words, and aperiodic."""
        unpredictable = abs(self.exponent - self.entropy_rate) <= 0.15 * self.entropy_rate
        return self.grammatical and unpredictable and self.distance < 0.05 and not self.repeats

    def __str__(self) -> str:
        return (
            f"{self.errors:,} of {self.symbols:,} symbols ungrammatical, "
            f"Lyapunov exponent {self.exponent:.3f} for an entropy rate of "
            f"{self.entropy_rate:.3f}, word distance {self.distance:.3f}"
            f"{', and the state repeats' if self.repeats else ''}"
        )


def evaluate(network: Network, machine: Machine, n: int = 100_000, seed: int = 0) -> Evaluation:
    """Run a network for `n` symbols and hold it against a machine, on words of six symbols.

    >>> from fraclog.chaos import compile, load_machine
    >>> network = compile(load_machine("even"))
    >>> [evaluate(network, load_machine(name)).good for name in ("even", "golden_mean")]
    [True, False]
    """
    check_whole("the number of symbols", n, least=6)
    symbols = network.generate(n, seed)
    return Evaluation(
        n,
        machine.errors(symbols),
        lyapunov_exponent(network, n, seed),
        machine.entropy_rate(),
        word_distance(word_frequencies(symbols), machine.word_distribution()),
        repeats(network, n, seed),
    )
