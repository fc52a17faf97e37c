"""What kind of dynamics a network has: Tani & Fukumura (1995), section 4.1.

It puts out periods and Lyapunov exponents, and their course over training: the data of figure 5.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fraclog.chaos.networks import kernels
from fraclog.chaos.networks.network import CONSTRUCTED, COUNTING, Checkpoint, Network
from fraclog.chaos.symbols import seeded
from fraclog.support.arrays import Floats
from fraclog.support.checks import whole_number
from fraclog.support.errors import FraclogError

TRANSIENT = 600
"""The steps that an orbit is given to reach its attractor."""

CHAOTIC_EXPONENT = 0.02
"""A short run cannot tell a smaller exponent from the zero of a quasi-periodic orbit."""

LONGEST_PERIOD = 1_000

_SAME_STATE = 1e-4


def lyapunov_exponent(network: Network, steps: int = 100_000, seed: int = 0) -> float:
    """The largest Lyapunov exponent, in nats a step: how fast a tangent vector grows.

    Args:
        network: The network to run.
        steps: How many steps to average over.
        seed: Picks the starting state.

    >>> from fraclog.chaos import compile, load_machine
    >>> round(lyapunov_exponent(compile(load_machine("paper"))), 3)  # ln 2 / 3
    0.231
    """
    whole_number(steps, "the number of steps", least=1)
    state = network.starting_state(seed)
    tangent = seeded(0).normal(size=len(state))

    def growth(steps: int) -> float:
        batches = network.batches(steps)
        return sum(
            kernels.tangent_growth(network.layers, state, tangent, batch) for batch in batches
        )

    growth(TRANSIENT)  # which also turns the vector to the direction that grows fastest
    return growth(steps) / steps


def period(
    network: Network, seed: int = 0, longest: int = LONGEST_PERIOD, discard: int = TRANSIENT
) -> int | None:
    """The period of the orbit, 1 for a fixed point, or None if it has none up to `longest`.

    Args:
        network: The network to run.
        seed: Picks the starting state.
        longest: The longest period to look for.
        discard: How many steps the orbit is given to settle.
    """
    whole_number(longest, "the longest period", least=1)
    window = 2 * longest + 16
    if network.origin not in (CONSTRUCTED, COUNTING):
        return _shortest_lag(network.orbit(window, seed, discard).states, longest)
    # A compiled network's point creeps round a cycle of certain edges, and barely moves between two
    # rare ones. So its symbols are judged instead, and over the whole run.
    pieces = network.orbit_pieces(TRANSIENT + discard + window, network.starting_state(seed))
    codes = np.concatenate([piece.codes for piece in pieces])
    return _shortest_lag(codes[TRANSIENT:, None].astype(np.float64), longest)


def _shortest_lag(rows: Floats, longest: int) -> int | None:
    """The least lag at which every row comes again."""
    # Most lags fail on the last row, which is quick to compare.
    last_returns = np.abs(rows[-2 : -longest - 2 : -1] - rows[-1]).max(axis=1) < _SAME_STATE
    for lag in (np.flatnonzero(last_returns) + 1).tolist():
        if np.abs(rows[lag:] - rows[:-lag]).max() < _SAME_STATE:
            return lag
    return None


def repeats(network: Network, steps: int = 100_000, seed: int = 0) -> bool:
    """Whether a state comes twice, bit for bit. If any does, the last one does.

    Args:
        network: The network to run.
        steps: How many steps to look at.
        seed: Picks the starting state.
    """
    last = network.orbit(0, seed, discard=steps).states[0]
    pieces = network.orbit_pieces(steps, network.starting_state(seed))
    return any((piece.states[:-1] == last).all(axis=1).any() for piece in pieces)


class Dynamics(NamedTuple):
    """An orbit's period, if it has one, and its largest Lyapunov exponent."""

    period: int | None
    exponent: float

    @property
    def chaotic(self) -> bool:
        """Whether the orbit has no period, and nearby orbits part from it."""
        return self.period is None and self.exponent > CHAOTIC_EXPONENT

    def __str__(self) -> str:
        if self.period is None:
            return "chaos" if self.chaotic else "no short period"
        return "fixed point" if self.period == 1 else f"period {self.period}"


def dynamics(network: Network, steps: int = 10_000, seed: int = 0) -> Dynamics:
    """Whether the network settles on a fixed point, a cycle or chaos.

    Args:
        network: The network to run.
        steps: How many steps to average the exponent over. The period is sought after them, since
            a cycle may be slow to draw the orbit in.
        seed: Picks the starting state.
    """
    exponent = lyapunov_exponent(network, steps, seed)
    return Dynamics(period(network, seed, discard=TRANSIENT + steps), exponent)


class Stage(NamedTuple):
    """A checkpoint's free-running behaviour: one column of the paper's figure 5."""

    iteration: int
    error: float
    outputs: Floats
    dynamics: Dynamics


def bifurcation_trace(history: Sequence[Checkpoint]) -> list[Stage]:
    """For each checkpoint, the settled values of the first output, and the dynamics.

    Args:
        history: The `history` of a network fresh from `train` or `train_once`.
    """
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
    """The iteration at which each kind of dynamics first appears, in order of appearance.

    Args:
        trace: What `bifurcation_trace` gave.
    """
    firsts: dict[str, int] = {}
    for stage in trace:
        firsts.setdefault(str(stage.dynamics), stage.iteration)
    return firsts
