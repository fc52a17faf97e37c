"""The hot loops of Tani & Fukumura (1995), section 2: equation 3, its derivative and its training.

None uses fastmath: a chaotic orbit amplifies any change in the order of a sum, and a compiled
counter relies on how its sums round.

A layer is one matrix with a row for each input and a last row of biases. Summing it a row at a
time vectorises without reordering, and skips the many inputs of a compiled network that are 0.
"""

import math
from typing import TypeAlias

import numpy as np

from fraclog.support.arrays import Floats
from fraclog.support.jit import inlined, kernel

Layers: TypeAlias = tuple[Floats, Floats, Floats]
"""The hidden, state and output layers."""


@inlined
def weighted_sums(layer: Floats, inputs: Floats, sums: Floats) -> None:
    """Write into `sums` each unit's weighted sum of `inputs`, without its bias."""
    for unit in range(len(sums)):
        sums[unit] = 0.0
    for source in range(len(inputs)):
        value = inputs[source]
        if value != 0.0:
            for unit in range(len(sums)):
                sums[unit] += layer[source, unit] * value


@inlined
def activate(layer: Floats, inputs: Floats, units: Floats) -> None:
    """Write into `units` the sigmoid of each unit's net input."""
    weighted_sums(layer, inputs, units)
    for unit in range(len(units)):
        units[unit] = 1.0 / (1.0 + math.exp(-(units[unit] + layer[len(inputs), unit])))


@inlined
def step(layers: Layers, state: Floats, hidden: Floats, following: Floats, output: Floats) -> None:
    """Equation 3. `following` receives the next state, and may be `state` itself."""
    activate(layers[0], state, hidden)
    activate(layers[1], hidden, following)
    activate(layers[2], hidden, output)


@kernel
def run(layers: Layers, states: Floats, outputs: Floats) -> None:
    """Fill in the `states` after the first, and the `outputs` that each but the last gives."""
    hidden = np.empty(layers[0].shape[1], states.dtype)
    for time in range(len(outputs)):
        step(layers, states[time], hidden, states[time + 1], outputs[time])


@inlined
def differentiate(layer: Floats, change: Floats, units: Floats, response: Floats) -> None:
    """Write into `response` how a layer's `units` follow a small `change` of its inputs."""
    weighted_sums(layer, change, response)
    for unit in range(len(units)):
        response[unit] *= units[unit] * (1.0 - units[unit])


@kernel
def tangent_growth(layers: Layers, state: Floats, tangent: Floats, steps: int) -> float:
    """Advance a state and a unit tangent vector in place; return the log of the vector's growth."""
    hidden, response = np.empty(layers[0].shape[1]), np.empty(layers[0].shape[1])
    output = np.empty(layers[2].shape[1])
    growth = 0.0
    for _ in range(steps):
        step(layers, state, hidden, state, output)
        differentiate(layers[0], tangent, hidden, response)
        differentiate(layers[1], response, state, tangent)
        square = 0.0
        for value in tangent:
            square += value * value
        if square == 0.0:  # saturated sigmoids have flattened every direction
            return -math.inf
        length = math.sqrt(square)
        growth += math.log(length)
        # Rescaling at every step keeps the vector from overflowing.
        for unit in range(len(tangent)):
            tangent[unit] /= length
    return growth


@inlined
def add_gradient(
    layer: Floats, inputs: Floats, deltas: Floats, update: Floats, errors: Floats
) -> None:
    """Add equation 5 to a layer's `update`, and the sum in equation 7 to its inputs' `errors`."""
    for source in range(len(inputs)):
        total = 0.0
        for unit in range(len(deltas)):
            update[source, unit] += deltas[unit] * inputs[source]
            total += deltas[unit] * layer[source, unit]
        errors[source] += total
    for unit in range(len(deltas)):
        update[len(inputs), unit] += deltas[unit]


@inlined
def unit_deltas(errors: Floats, units: Floats, decay: float, deltas: Floats) -> None:
    """Equation 7: turn `errors` into `deltas`, and clear it for the step before."""
    for unit in range(len(units)):
        deltas[unit] = decay * units[unit] * (1.0 - units[unit]) * errors[unit]
        errors[unit] = 0.0


@kernel
def backpropagate(
    layers: Layers, initial: Floats, targets: Floats, decay: float, updates: Layers, errors: Floats
) -> float:
    """Equations 4 to 7 over every window: return E, and add to `updates` and `errors`.

    `targets` is indexed by window, time and output. `errors`, which must come in as zeros, receives
    each window's sum at its initial state. With `decay` 1, both are minus half the gradient of E.
    """
    sizes = initial.shape[1], layers[0].shape[1], targets.shape[2]
    # Spelling out the default sizes lets the compiler unroll their loops, which halves the time.
    if sizes == (3, 4, 1):
        return sweep_windows(layers, initial, targets, decay, updates, errors, (3, 4, 1))
    return sweep_windows(layers, initial, targets, decay, updates, errors, sizes)


@inlined
def sweep_windows(
    layers: Layers,
    initial: Floats,
    targets: Floats,
    decay: float,
    updates: Layers,
    errors: Floats,
    sizes: tuple[int, int, int],
) -> float:
    """Run every window forwards, and then its errors backwards."""
    windows, length, _ = targets.shape
    state_units, hidden_units, output_units = sizes
    states = np.empty((length + 1, windows, state_units))
    hidden = np.empty((length, windows, hidden_units))
    outputs = np.empty((length, windows, output_units))
    output_deltas, state_deltas = np.empty(output_units), np.empty(state_units)
    hidden_deltas, hidden_errors = np.empty(hidden_units), np.zeros(hidden_units)
    for window in range(windows):
        for unit in range(state_units):
            states[0, window, unit] = initial[window, unit]
    # Windows are the inner loop because they are independent, so the processor overlaps them.
    for t in range(length):
        for w in range(windows):
            step(layers, states[t, w], hidden[t, w], states[t + 1, w], outputs[t, w])
    energy = 0.0
    for t in range(length - 1, -1, -1):
        for w in range(windows):
            for unit in range(output_units):
                output = outputs[t, w, unit]
                error = targets[w, t, unit] - output
                energy += error * error
                output_deltas[unit] = error * output * (1.0 - output)
            unit_deltas(errors[w], states[t + 1, w], decay, state_deltas)
            add_gradient(layers[2], hidden[t, w], output_deltas, updates[2], hidden_errors)
            add_gradient(layers[1], hidden[t, w], state_deltas, updates[1], hidden_errors)
            unit_deltas(hidden_errors, hidden[t, w], 1.0, hidden_deltas)
            add_gradient(layers[0], states[t, w], hidden_deltas, updates[0], errors[w])
    return energy


@kernel
def momentum_step(
    values: Floats, velocity: Floats, update: Floats, rate: float, momentum: float
) -> None:
    """Equations 8 and 9, in place. `update` is cleared for the next iteration."""
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            velocity[row, column] = rate * update[row, column] + momentum * velocity[row, column]
            values[row, column] += velocity[row, column]
            update[row, column] = 0.0


@kernel
def descend(
    layers: Layers,
    initial: Floats,
    velocities: tuple[Floats, Floats, Floats, Floats],
    targets: Floats,
    constants: tuple[float, float, float, float],
    clip: bool,
    iterations: int,
) -> float:
    """Train `layers` and the windows' `initial` states in place, and return the last E.

    Args:
        layers: The weights.
        initial: Each window's initial state.
        velocities: The last change of each layer, and of the initial states.
        targets: The wanted outputs, by window, time and output.
        constants: ν, α, β and γ.
        clip: Whether to clip the initial states, or else damp their deltas.
        iterations: How many updates to make.
    """
    decay, momentum, beta, gamma = constants
    updates = (np.zeros(layers[0].shape), np.zeros(layers[1].shape), np.zeros(layers[2].shape))
    errors = np.zeros(initial.shape)
    energy = math.nan
    for _ in range(iterations):
        energy = backpropagate(layers, initial, targets, decay, updates, errors)
        rate = beta * energy**gamma  # equation 10
        for index in range(3):
            momentum_step(layers[index], velocities[index], updates[index], rate, momentum)
        for place in np.ndindex(initial.shape):
            errors[place] *= decay if clip else decay * initial[place] * (1.0 - initial[place])
        momentum_step(initial, velocities[3], errors, rate, momentum)
        if clip:
            for place in np.ndindex(initial.shape):
                initial[place] = min(max(float(initial[place]), 0.0), 1.0)
    return energy
