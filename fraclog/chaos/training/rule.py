"""One run of the learning rule of Tani & Fukumura (1995), equations 4 to 10 and section 3.2.

It puts out a checkpoint of the network every so many iterations.

The paper leaves some things open. This reading reproduces its route to chaos: E is summed over
all windows, the output delta has no factor 2, and each window's initial state starts at 0.5.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fraclog.chaos.analysis.dynamics import TRANSIENT
from fraclog.chaos.networks import kernels
from fraclog.chaos.networks.network import TRAINED, Checkpoint, Network, StartBoxes, Weights
from fraclog.chaos.samples.sample import Sample
from fraclog.chaos.symbols import seeded
from fraclog.support.arrays import Floats, Ints
from fraclog.support.checks import whole_number
from fraclog.support.errors import FitError, FraclogError
from fraclog.support.limits import Limit

TRAINING_VALUES = Limit(
    "TRAINING_VALUES", 50_000_000, "the number of weights and activations that a run keeps"
)

APPENDIX = Weights(
    np.array(
        [
            [-0.345557, 0.896520, 0.537531],
            [-0.876996, -0.466396, 0.173198],
            [0.406974, -0.520104, -0.318611],
            [-0.512321, -0.728994, -0.544173],
        ]
    ),
    np.array([-0.540455, 0.437992, -0.926643, 0.116201]),
    np.array(
        [
            [-0.496082, -0.683896, 0.232361, 0.635133],
            [-0.179600, -0.138874, -0.432633, 0.026872],
            [-0.893048, -0.660220, 0.037103, -0.142628],
        ]
    ),
    np.array([0.298294, 0.563765, -0.546093]),
    np.array([[-0.048378, 0.978033, 0.083583, -0.113919]]),
    np.array([-0.621886]),
)
"""The initial weights of the paper's experiment."""


@dataclass(frozen=True)
class Rule:
    """The parameters of a run. The defaults are the paper's."""

    state_units: int = 3
    hidden_units: int = 4
    iterations: int = 20_000
    window: int = 12
    windows: int = 17
    """E is a sum, so β suits about this many. A longer sample gives each run its own stretch."""
    stride: int | None = None
    """From one window's first symbol to the next's; by default `window`."""
    decay: float = 0.8
    """ν of equation 7."""
    momentum: float = 0.93
    """α of equations 8 and 9."""
    beta: float = 1e-5
    gamma: float = 1.5
    """The learning rate is βE^γ, equation 10."""
    clip: bool = True
    """Clip initial states to [0, 1]; or else damp their deltas by the sigmoid's slope."""
    checkpoint_every: int = 100

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in ("decay", "momentum", "beta", "gamma"):
                most = 1 if name in ("decay", "momentum") else 100
                if not (isinstance(value, Real) and 0 <= float(value) <= most):
                    raise FraclogError(f"{name} must be a number from 0 to {most}, not {value!r}")
            elif name == "clip" or (name == "stride" and value is None):
                continue
            else:
                whole_number(value, name, least=1)


def run_rule(
    sample: Sample,
    rule: Rule,
    seed: int,
    initial: Weights | None = None,
    advance: Callable[[int], object] = lambda iterations: None,
) -> list[Checkpoint]:
    """The checkpoints of one run.

    Args:
        sample: What to learn.
        rule: The parameters.
        seed: Picks the windows, and the weights if none are given.
        initial: The weights to start from.
        advance: Called with the number of iterations made since the last call.
    """
    random = seeded(seed)
    targets = _targets(sample, rule, random)
    layers = _initial_weights(rule, targets, random, initial).layers()
    states = np.full((len(targets), rule.state_units), 0.5)
    hidden, state, output = map(np.zeros_like, layers)
    velocities = hidden, state, output, np.zeros_like(states)
    constants = float(rule.decay), float(rule.momentum), float(rule.beta), float(rule.gamma)
    history = []
    for done in range(0, rule.iterations, rule.checkpoint_every):
        batch = min(rule.checkpoint_every, rule.iterations - done)
        energy = kernels.descend(layers, states, velocities, targets, constants, rule.clip, batch)
        if not all((np.abs(array) < 1e50).all() for array in (*layers, states)):
            raise FitError("training diverged: the weights overflowed; lower beta or gamma")
        network = Network(
            Weights.from_layers(layers), sample.alphabet, states[0].copy(), origin=TRAINED
        )
        history.append(Checkpoint(done + batch, energy / targets.size, network))
        advance(batch)
    return history


def _windows(sample: Sample, length: int, stride: int) -> Ints:
    """A row for each window, counted from the start of its recording."""
    recordings = [codes for codes in sample.coded_recordings() if len(codes) >= length]
    if not recordings:
        raise FraclogError(f"no recording is as long as a window of {length}; lower the window")
    return np.concatenate([sliding_window_view(codes, length)[::stride] for codes in recordings])


def _targets(sample: Sample, rule: Rule, random: np.random.Generator) -> Floats:
    """What the outputs should be, by window, time and output."""
    windows = _windows(sample, rule.window, rule.stride or rule.window)
    first = random.integers(max(1, len(windows) - rule.windows + 1))
    chosen = windows[first : first + rule.windows]
    size = len(sample.alphabet)
    # Two symbols share one output, as in the paper. More get an output each.
    patterns = np.eye(size)[:, 1:] if size == 2 else np.eye(size)
    return np.ascontiguousarray(patterns[chosen])


def _initial_weights(
    rule: Rule, targets: Floats, random: np.random.Generator, given: Weights | None
) -> Weights:
    windows, length, outputs = targets.shape
    shapes = Weights.shapes(rule.state_units, rule.hidden_units, outputs)
    kept = sum(map(math.prod, shapes)) * math.ceil(rule.iterations / rule.checkpoint_every)
    TRAINING_VALUES.check(kept + windows * length * (rule.state_units + rule.hidden_units))
    if given is None:
        return Weights(*(random.uniform(-1, 1, shape) for shape in shapes))
    if [np.shape(array) for array in given] != shapes:
        raise FraclogError(
            f"the initial weights do not fit {rule.state_units} state, {rule.hidden_units} hidden "
            f"and {outputs} output units; the appendix's are for 3, 4 and 1, so two symbols"
        )
    return Weights(*(np.array(array, dtype=np.float64) for array in given))


def settled(network: Network, sample: Sample, window: int) -> Network:
    """The network with its starts on its attractor, in step with the sample's first symbols.

    Args:
        network: A trained network.
        sample: What it was trained on.
        window: The length of a training window.
    """
    orbit = network.orbit(256 * window, discard=TRANSIENT)
    phases = orbit.codes.reshape(-1, window)
    expected = _windows(sample, window, window)
    agreement = [
        _agreement(np.roll(phases, -shift, axis=1), expected, len(sample.alphabet))
        for shift in range(window)
    ]
    states = orbit.states[int(np.argmax(agreement)) : -1 : window]
    return replace(network, start=states[0].copy(), starts=StartBoxes.around(states, 1e-6))


def _agreement(first: Ints, second: Ints, size: int) -> float:
    """At how many places a random row of one agrees with a random row of the other."""
    return sum(float((first == c).mean(axis=0) @ (second == c).mean(axis=0)) for c in range(size))
