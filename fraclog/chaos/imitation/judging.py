"""Whether a network, running free, is as good as the machine that it was taught.

The bars are stricter than those of `Evaluation.good`, because the machine has errors of its own
against the sample's source. They must be met in float64 and in float32.
"""

from typing import NamedTuple

import numpy as np

from fraclog.chaos.analysis.dynamics import lyapunov_exponent
from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.networks.network import Network
from fraclog.chaos.samples.words import word_gap, words_of
from fraclog.chaos.symbols import WORD_LENGTH
from fraclog.support.arrays import Ints

_STEPS = 100_000
_EXPONENT_STEPS = 50_000
_ERROR_RATE = 3e-4
_EXPONENT_ERROR = 0.1
_DISTANCE = 0.03
_NOISE_ALLOWED = 1.5  # times the distance between two samples of the machine itself


class Verdict(NamedTuple):
    """What is wrong with a network, if anything, and its word distance from the machine."""

    flaws: list[str]
    distance: float


def judge(network: Network, machine: Machine, sample_noise: float = 0) -> Verdict:
    """Run a network in both precisions, and hold it against a machine.

    Args:
        network: The network to run.
        machine: Its teacher's machine.
        sample_noise: The word distance between the halves of the sample that gave the machine. The
            network need not match the machine far more closely than the machine is known.
    """
    flaws = []
    said = []
    for precision in np.float64, np.float32:
        codes, cycles = _run(network, precision)
        errors = machine.errors(network.decode(codes))
        if errors > _ERROR_RATE * _STEPS:
            flaws.append(
                f"{errors:,} of {_STEPS:,} symbols are ungrammatical in {precision.__name__}"
            )
        if cycles:
            flaws.append(f"its orbit cycles in {precision.__name__}")
        said.append(codes)
    exponent, rate = lyapunov_exponent(network, _EXPONENT_STEPS), machine.entropy_rate()
    if abs(exponent - rate) > _EXPONENT_ERROR * rate:
        flaws.append(f"its Lyapunov exponent is {exponent:.3f} for an entropy rate of {rate:.3f}")
    distance, noise = _distances(np.concatenate(said), machine)
    if distance > max(_DISTANCE, _NOISE_ALLOWED * noise, sample_noise / 3):
        flaws.append(
            f"its word distance from the machine is {distance:.3f}, where chance gives {noise:.3f}"
        )
    return Verdict(flaws, distance)


def _run(network: Network, precision: type[np.floating]) -> tuple[Ints, bool]:
    """The codes that the network says, and whether it comes back to its state at the half way."""
    state = network.start.astype(precision)
    codes, cycles = [], False
    for is_second_half in False, True:
        mark = state
        for piece in network.orbit_pieces(_STEPS // 2, mark):
            codes.append(piece.codes)
            state = piece.states[-1]
            cycles |= is_second_half and bool((piece.states[1:] == mark).all(axis=1).any())
    return np.concatenate(codes), cycles


def _distances(said: Ints, machine: Machine) -> tuple[float, float]:
    """The word distance from a sample of the machine: of `said`, and of another such sample."""
    size = len(machine.alphabet)
    places = {symbol: place for place, symbol in enumerate(machine.alphabet)}
    drawn = np.array([places[symbol] for symbol in machine.sample(2 * len(said))])
    first, second, own = (
        words_of(codes, size, WORD_LENGTH) for codes in (*np.split(drawn, 2), said)
    )
    return word_gap(own, first).distance, word_gap(second, first).distance
