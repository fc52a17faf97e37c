"""A network for any unifilar machine, constructed and not trained. This is not in the paper.

The network is an arithmetic decoder written in equation 3. Each edge owns a slice of the unit
interval as wide as its probability. One state unit holds a point u of that interval; the edge
whose slice contains u fires, and stretches the slice over the whole interval. Stretching by 1/p
with probability p makes the Lyapunov exponent the machine's entropy rate.

    hidden  h[e]  the stretched point, as `_level` writes it, if edge e fires, and otherwise 0
    state   b[e]  1 if the machine is in e's state and u has reached e's slice, and otherwise 0
            x     the point

So e fires when b[e] is 1 and the next edge's bit is 0. Points are held close to 0.5, where a
sigmoid is nearly straight. A counter adds, in the same way,

    hidden  g[e]  the new count if e fires, and otherwise 0
    state   c, z  the count, and 1 if it is zero
"""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from fraclog.chaos.inference.choice import LEAST_SYMBOLS, inferred
from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.machines.transition import Transition
from fraclog.chaos.networks.network import CONSTRUCTED, COUNTING, Network, StartBoxes, Weights
from fraclog.chaos.samples.sample import SampleLike, prepare
from fraclog.chaos.symbols import write_symbols
from fraclog.support.errors import FraclogError
from fraclog.support.limits import Limit

TRANSITIONS = Limit("TRANSITIONS", 2_000, "the number of transitions in a compiled machine")

LEAST_PROBABILITY = 1e-7
"""Below this, float64 cannot tell the points of a slice apart well enough to stretch it."""

_LEARNED_TRANSITIONS = 1_000  # a step of the network costs the square of this
_STEP = 2.0**66  # a gain at which a sigmoid is a step for every float64 but its threshold
_SHUT = 64.0  # the net input that holds a unit at 0, to within 1e-27
# Both are powers of two, so adding the gate to the count rounds it to a whole number of ticks.
# That wipes out the sigmoids' error at every step, until the count passes 100 million.
_TICK = 2.0**-44


class _Slice(NamedTuple):
    """An edge, and the part [low, high) of the interval that it owns.

    `zero` says whether it is open when the counter is zero, and `last` whether `high` is 1.
    """

    edge: Transition
    zero: bool
    low: float
    high: float
    last: bool


def compile(machine: Machine) -> Network:
    """A network that says what `machine` says, with its probabilities, by deterministic chaos.

    Args:
        machine: A unifilar machine, with or without a counter.

    >>> from fraclog.chaos import load_machine
    >>> machine = load_machine("reber")
    >>> machine.accepts(compile(machine).generate(1000))
    True
    """
    _check(machine)
    builder = _Builder(machine)
    builder.add_decoder()
    builder.add_outputs()
    if machine.has_counter:
        builder.add_counter()
    return builder.network()


def learn(sample: SampleLike, max_states: int | None = None) -> Network:
    """A network that says what the sample says: `infer`, then `compile`. Nothing is trained.

    Args:
        sample: Symbols in any iterable, the text of a sample, or a `Path` to one.
        max_states: The most states to use. By default, those that 1,000 transitions allow.

    >>> from fraclog.chaos import evaluate, load_machine
    >>> machine = load_machine("reber")
    >>> evaluate(learn(machine.sample(20_000)), machine).good
    True
    """
    prepared = prepare(sample, LEAST_SYMBOLS)
    if max_states is None:
        max_states = _LEARNED_TRANSITIONS // len(prepared.alphabet)
    return compile(inferred(prepared, max_states))


def _check(machine: Machine) -> None:
    if not isinstance(machine, Machine):
        raise FraclogError(f"only a Machine compiles, not {machine!r:.60}; see load_machine")
    machine.check_unifilar("compile")
    TRANSITIONS.check(sum(map(len, machine.choices.values())))
    if len(machine.alphabet) == 1:
        raise FraclogError(
            f"cannot compile: the machine says only {write_symbols(machine.alphabet)}, "
            "and a network chooses among two or more symbols"
        )
    for edge in machine.transitions:
        if 0 < edge.probability < LEAST_PROBABILITY:
            raise FraclogError(
                f"cannot compile {edge}: float64 cannot hold a probability "
                f"under {LEAST_PROBABILITY:g} in a network; raise it, or remove the transition"
            )


def _slices(machine: Machine) -> Iterator[_Slice]:
    for (_, zero), edges in machine.choices.items():
        bounds = [0.0, *accumulate(edge.probability for edge in edges[:-1]), 1.0]
        for place, edge in enumerate(edges):
            yield _Slice(edge, zero, bounds[place], bounds[place + 1], place == len(edges) - 1)


class _Builder:
    """Weights that start at zero. Hidden units go h then g; state units b, then x, c and z."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.slices = list(_slices(machine))
        count = len(self.slices)
        self.edge_units, self.count_twins = slice(count), slice(count, None)
        self.point_unit, self.count_unit, self.zero_unit = count, count + 1, count + 2
        hidden, state = (2 * count, count + 3) if machine.has_counter else (count, count + 1)
        outputs = len(machine.alphabet) if len(machine.alphabet) > 2 else 1
        self.weights = Weights(*map(np.zeros, Weights.shapes(state, hidden, outputs)))
        self.rarest = min(part.edge.probability for part in self.slices)
        # A wider range bends the probabilities, and a narrower one has fewer points to visit.
        self.spread = min(0.01, 0.03 * math.sqrt(self.rarest))

    def _level(self, u: float) -> float:
        """A point of the unit interval as the hidden layer holds it."""
        return 0.5 + self.spread * (2 * u - 1)

    def _point(self, u: float) -> float:
        """A point of the unit interval as x holds it."""
        return float(expit(4 * self._level(u) - 2))

    def _gate(self, unit: int, e: int, strength: float) -> None:
        """Lower a hidden unit's net input by at least `strength` unless edge `e` fires."""
        weights, part = self.weights.hidden_weights[unit], self.slices[e]
        weights[e] = strength
        self.weights.hidden_biases[unit] -= strength
        if not part.last:
            weights[e + 1] = -strength
        if self.machine.has_counter:
            weights[self.zero_unit] = strength if part.zero else -strength
            self.weights.hidden_biases[unit] -= strength * part.zero

    def add_decoder(self) -> None:
        """Make each h stretch its slice, and each b compare the new point with its slice."""
        weights = self.weights
        # Stopping just short of the ends keeps the orbit off the fixed points that lie there.
        reach = float(logit(self._level(1 - min(1e-7, self.rarest / 100))))
        targets = [part.edge.target for part in self.slices]
        for e, part in enumerate(self.slices):
            gain = 2 * reach / (self._point(part.high) - self._point(part.low))
            weights.hidden_weights[e, self.point_unit] = gain
            weights.hidden_biases[e] = -gain * self._point(part.low) - reach
            self._gate(e, e, math.ceil(_SHUT + gain * (self._point(1) - self._point(0))))
            arrivals = [target == part.edge.source for target in targets]
            weights.state_weights[e, self.edge_units] = _STEP * np.array(arrivals)
            # An edge that fires is near 0.5 and the rest are at 0, so any firing passes 0.25.
            weights.state_biases[e] = -_STEP * (self._level(part.low) if part.low else 0.25)
        # The sigmoid of 4h - 2 has the value 0.5 and the slope 1 at h = 0.5, so x copies h.
        weights.state_weights[self.point_unit, self.edge_units] = 4
        weights.state_biases[self.point_unit] = -2

    def add_outputs(self) -> None:
        """Make each output rise when an edge with its symbol fires."""
        outputs = self.weights.output_weights
        for row, symbol in zip(outputs, self.machine.alphabet[-len(outputs) :], strict=True):
            row[self.edge_units] = [40 * (part.edge.symbol == symbol) for part in self.slices]
        self.weights.output_biases[:] = -10

    def add_counter(self) -> None:
        """Make each g add its edge's change to the count, and c and z hold the result."""
        weights = self.weights
        for e, part in enumerate(self.slices):
            twin = len(self.slices) + e
            weights.hidden_biases[twin] = 4 * _TICK * part.edge.change
            if not part.zero:
                weights.hidden_weights[twin, self.count_unit] = 4
                weights.hidden_biases[twin] -= 2
            self._gate(twin, e, _SHUT)
        weights.state_weights[self.count_unit, self.count_twins] = 4
        weights.state_biases[self.count_unit] = -2
        weights.state_weights[self.zero_unit, self.count_twins] = -_STEP
        weights.state_biases[self.zero_unit] = _STEP * (0.5 + _TICK / 2)

    def _state(self, u: float) -> list[float]:
        """The start state, with the counter at zero and the point at `u`."""
        bits = [part.edge.source == self.machine.start and part.low <= u for part in self.slices]
        counter = [0.5, 1.0] if self.machine.has_counter else []
        return [*bits, self._point(u), *counter]

    def network(self) -> Network:
        """The finished network, which starts in the machine's start state."""
        first = [
            part for part in self.slices if part.edge.source == self.machine.start and part.zero
        ]
        inset = 1e-3 * self.rarest
        starts = StartBoxes(
            np.array([self._state(part.low + inset) for part in first]),
            np.array([self._state(part.high - inset) for part in first]),
            np.array([part.edge.probability for part in first]),
        )
        # Any point will do but a simple fraction, whose first symbols would repeat.
        start = np.array(self._state(np.euler_gamma))
        origin = COUNTING if self.machine.has_counter else CONSTRUCTED
        return Network(self.weights, self.machine.alphabet, start, starts, origin)
