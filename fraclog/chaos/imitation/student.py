"""Training equation 3 to imitate a teacher, one step at a time.

The network learns on the states that it visits itself, so it meets its own mistakes and learns the
way back from them (DAgger: Ross, Gordon and Bagnell, 2011). Nothing is propagated through time,
where the gradient of a chaotic orbit would explode.

The hidden units start in a layout that suits the machine, and the state and output layers start at
zero. Every weight is then trained.

A layer is one matrix with a row for each input and a last row of biases, as in the kernels.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from fraclog.chaos.imitation.soap import Singles, Soap
from fraclog.chaos.imitation.teacher import EDGE_UNITS, RADIUS, Teacher, correct
from fraclog.chaos.networks.network import Weights
from fraclog.support.arrays import Floats

LARGEST_WEIGHT = 96.0
"""No weight or bias is larger, so that every sigmoid is a smooth curve, in float32 too."""

_BATCH = 256
_EXAMPLES = 50_000
_HIDDEN_RATE, _UPPER_RATE = 0.05, 0.03
_SWITCH_PACE = 10.0  # how much faster the weights move that lead to units meant to be 0 or 1
_FOLLOWED = 0.7  # the chance that a lesson goes on from where the network's last step led
_WARM_UP = 0.15  # the share of the steps before that, while its steps lead nowhere

_UNITS_AN_ARC = 6
_UNITS_A_BOUNDARY = 8
_STEEPEST = 85.0
_SHUT = 45.0  # the least by which a unit's net input is lower in the states that it does not serve


def train_student(
    teacher: Teacher,
    outputs: int,
    steps: int,
    random: np.random.Generator,
    advance: Callable[[int], object],
) -> Weights:
    """The weights of a network that imitates the teacher.

    Args:
        teacher: What to imitate.
        outputs: The number of symbols.
        steps: How many batches to learn from.
        random: Draws the first weights and the examples.
        advance: Called with 1 after each batch.
    """
    examples = teacher.examples(_EXAMPLES, random)
    size = examples.shape[1]
    hidden_layer = np.array(list(_first_hidden_units(teacher, random)), np.float32).T.copy()
    # The state and output layers are trained as one, in units of each column's pace.
    upper_layer = np.zeros((hidden_layer.shape[1] + 1, size + outputs), np.float32)
    pace = np.where(np.arange(size + outputs) < EDGE_UNITS, 1, _SWITCH_PACE).astype(np.float32)
    hidden_optimiser, upper_optimiser = Soap(hidden_layer), Soap(upper_layer)
    states = examples[:_BATCH]
    for step in range(steps):
        inputs, paced = _with_ones(states), upper_layer * pace
        hidden = _sigmoid(inputs @ hidden_layer)
        hidden_inputs = _with_ones(hidden)
        units = _sigmoid(hidden_inputs @ paced)
        errors = np.empty_like(units)
        correct(teacher, states, units, errors)
        hidden_errors = (errors @ paced[:-1].T) * hidden * (1 - hidden)
        # The rate rises for 50 steps, and over the last two thirds falls to zero.
        schedule = min(1, (step + 1) / 50, 1.5 * (1 - step / steps))
        hidden_optimiser.step(inputs.T @ hidden_errors, _HIDDEN_RATE * schedule)
        upper_optimiser.step(hidden_inputs.T @ errors, _UPPER_RATE * schedule)
        hidden_layer.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT, out=hidden_layer)
        upper_layer.clip(-LARGEST_WEIGHT / pace, LARGEST_WEIGHT / pace, out=upper_layer)
        followed = random.random((_BATCH, 1)) < (_FOLLOWED if step > _WARM_UP * steps else 0)
        fresh = examples[random.integers(len(examples), size=_BATCH)]
        states = np.where(followed, units[:, :size], fresh)
        advance(1)
    return _finished(hidden_layer.astype(np.float64), (upper_layer * pace).astype(np.float64), size)


def _sigmoid(net: Singles) -> Singles:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * net))  # several times as fast as expit


def _with_ones(rows: Singles) -> Singles:
    return np.hstack([rows, np.ones((len(rows), 1), np.float32)])


def _finished(hidden_layer: Floats, upper_layer: Floats, size: int) -> Weights:
    state_layer, output_layer = upper_layer[:, :size], upper_layer[:, size:]
    # Scaling an edge unit's weights moves no boundary, and narrows the band in which it is unsure.
    switches = state_layer[:, EDGE_UNITS:]
    switches *= LARGEST_WEIGHT / np.abs(switches).max(axis=0)
    # Two large net inputs would both round to an output of 1, and tie.
    return Weights.from_layers((hidden_layer, state_layer, output_layer / 10))


def _first_hidden_units(teacher: Teacher, random: np.random.Generator) -> Iterator[Floats]:
    """Each hidden unit's first weights and bias.

    Most serve one state: they are shut in the others, and cut its circle along a random line. A
    few cut steeply where two arcs meet. The rest each watch one state unit.
    """
    patterns = teacher.patterns()
    for edge, source in enumerate(teacher.sources):
        low, width = teacher.lows[edge], teacher.widths[edge]
        # These weights sum to 1 while an edge is taken that leads elsewhere, and otherwise to 0.
        elsewhere = np.linalg.solve(patterns, teacher.targets != source)
        is_only_edge = teacher.firsts[source + 1] - teacher.firsts[source] == 1
        for number in range(0 if is_only_edge else _UNITS_A_BOUNDARY):
            yield _cut(low, (-1) ** number / 4, _STEEPEST, _SHUT * elsewhere)
        count = 2 * _UNITS_AN_ARC if is_only_edge else _UNITS_AN_ARC
        for number in range(count):
            place = low + width * (number + random.random()) / count
            slant = random.choice([-1, 1]) * random.uniform(0.1, 0.25)
            gain = min(_STEEPEST, random.uniform(3.6, 8.4) / width)  # a narrow arc stretches more
            yield _cut(place, slant, gain, max(_SHUT, gain) * elsewhere)
    size = EDGE_UNITS + len(patterns)
    for unit, weights in enumerate(np.eye(size)):
        gain = 2 if unit < EDGE_UNITS else 30
        yield np.append(gain * weights, -gain / 2)


def _cut(place: float, slant: float, gain: float, shutting: Floats) -> Floats:
    """A unit that is ½ at a place on the circle, and rises in a direction `slant` turns from it."""
    direction = math.tau * (place + slant)
    across, up = gain * math.cos(direction), gain * math.sin(direction)
    bias = -gain * RADIUS * math.cos(math.tau * slant) - (across + up) / 2
    return np.array([across, up, 0, 0, *-shutting, bias])
