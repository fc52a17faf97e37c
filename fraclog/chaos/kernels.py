"""The hot loops of Tani & Fukumura (1995), section 2: equation 3, its derivative and its training.

They share one file because numba's cache notices edits only to the file of the function that it
holds, and all of them inline `step`. None uses fastmath: a chaotic orbit amplifies any change in
the order of a sum, and a compiled counter relies on how its sums round.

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
def weigh(layer: Floats, inputs: Floats, sums: Floats) -> None:
    for unit in range(len(sums)):
        sums[unit] = 0.0
    for source in range(len(inputs)):
        value = inputs[source]
        if value != 0.0:
            for unit in range(len(sums)):
                sums[unit] += layer[source, unit] * value


@inlined
def activate(layer: Floats, inputs: Floats, units: Floats) -> None:
    weigh(layer, inputs, units)
    for unit in range(len(units)):
        units[unit] = 1.0 / (1.0 + math.exp(-(units[unit] + layer[len(inputs), unit])))


@inlined
def step(layers: Layers, state: Floats, hidden: Floats, following: Floats, output: Floats) -> None:
    """Equation 3. `following` receives the next state, and may be `state` itself."""
    activate(layers[0], state, hidden)
    activate(layers[1], hidden, following)
    activate(layers[2], hidden, output)


@kernel
def run(layers: Layers, state: Floats, steps: int) -> tuple[Floats, Floats]:
    """The `steps + 1` states from `state` on, and the output that each but the last gives."""
    states = np.empty((steps + 1, len(state)))
    outputs = np.empty((steps, layers[2].shape[1]))
    hidden = np.empty(layers[0].shape[1])
    for unit in range(len(state)):
        states[0, unit] = state[unit]
    for time in range(steps):
        step(layers, states[time], hidden, states[time + 1], outputs[time])
    return states, outputs


@inlined
def push(layer: Floats, change: Floats, units: Floats, response: Floats) -> None:
    """How a layer's `units` respond to a small `change` of its inputs."""
    weigh(layer, change, response)
    for unit in range(len(units)):
        response[unit] *= units[unit] * (1.0 - units[unit])


@kernel
def stretch(layers: Layers, state: Floats, tangent: Floats, steps: int) -> float:
    """Advance a state and a unit tangent vector in place; return the log of the vector's growth."""
    hidden, response = np.empty(layers[0].shape[1]), np.empty(layers[0].shape[1])
    output = np.empty(layers[2].shape[1])
    growth = 0.0
    for _ in range(steps):
        step(layers, state, hidden, state, output)
        push(layers[0], tangent, hidden, response)
        push(layers[1], response, state, tangent)
        square = 0.0
        for value in tangent:
            square += value * value
        if square == 0.0:
            return -math.inf
        length = math.sqrt(square)
        growth += math.log(length)
        for unit in range(len(tangent)):
            tangent[unit] /= length
    return growth


@inlined
def pull(layer: Floats, inputs: Floats, deltas: Floats, update: Floats, blame: Floats) -> None:
    """Add equation 5 to a layer's `update`, and the sum in equation 7 to its inputs' `blame`."""
    for source in range(len(inputs)):
        total = 0.0
        for unit in range(len(deltas)):
            update[source, unit] += deltas[unit] * inputs[source]
            total += deltas[unit] * layer[source, unit]
        blame[source] += total
    for unit in range(len(deltas)):
        update[len(inputs), unit] += deltas[unit]


@inlined
def settle(blame: Floats, units: Floats, decay: float, deltas: Floats) -> None:
    """Equation 7: turn `blame` into `deltas`, and clear it for the step before."""
    for unit in range(len(units)):
        deltas[unit] = decay * units[unit] * (1.0 - units[unit]) * blame[unit]
        blame[unit] = 0.0


@kernel
def backpropagate(
    layers: Layers, initial: Floats, targets: Floats, decay: float, updates: Layers, blame: Floats
) -> float:
    """Equations 4 to 7 over every window: return E, and add to `updates` and `blame`.

    `targets` is indexed by window, time and output. `blame`, which must come in as zeros, receives
    each window's sum at its initial state. With `decay` 1, both are minus half the gradient of E.
    """
    sizes = initial.shape[1], layers[0].shape[1], targets.shape[2]
    # Spelling out the default sizes lets the compiler unroll their loops, which halves the time.
    if sizes == (3, 4, 1):
        return sweep(layers, initial, targets, decay, updates, blame, (3, 4, 1))
    return sweep(layers, initial, targets, decay, updates, blame, sizes)


@inlined
def sweep(
    layers: Layers,
    initial: Floats,
    targets: Floats,
    decay: float,
    updates: Layers,
    blame: Floats,
    sizes: tuple[int, int, int],
) -> float:
    """Run every window forwards, and then its errors backwards."""
    windows, length, _ = targets.shape
    size, breadth, width = sizes
    states = np.empty((length + 1, windows, size))
    hidden = np.empty((length, windows, breadth))
    outputs = np.empty((length, windows, width))
    output_deltas, state_deltas = np.empty(width), np.empty(size)
    hidden_deltas, hidden_blame = np.empty(breadth), np.zeros(breadth)
    for window in range(windows):
        for unit in range(size):
            states[0, window, unit] = initial[window, unit]
    # Windows are the inner loop because they are independent, so the processor overlaps them.
    for t in range(length):
        for w in range(windows):
            step(layers, states[t, w], hidden[t, w], states[t + 1, w], outputs[t, w])
    energy = 0.0
    for t in range(length - 1, -1, -1):
        for w in range(windows):
            for unit in range(width):
                output = outputs[t, w, unit]
                error = targets[w, t, unit] - output
                energy += error * error
                output_deltas[unit] = error * output * (1.0 - output)
            settle(blame[w], states[t + 1, w], decay, state_deltas)
            pull(layers[2], hidden[t, w], output_deltas, updates[2], hidden_blame)
            pull(layers[1], hidden[t, w], state_deltas, updates[1], hidden_blame)
            settle(hidden_blame, hidden[t, w], 1.0, hidden_deltas)
            pull(layers[0], states[t, w], hidden_deltas, updates[0], blame[w])
    return energy


@kernel
def move(values: Floats, velocity: Floats, update: Floats, rate: float, momentum: float) -> None:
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
    """Train `layers` and the windows' `initial` states in place, and return the last E."""
    decay, momentum, beta, gamma = constants
    updates = (np.zeros(layers[0].shape), np.zeros(layers[1].shape), np.zeros(layers[2].shape))
    blame = np.zeros(initial.shape)
    energy = math.nan
    for _ in range(iterations):
        energy = backpropagate(layers, initial, targets, decay, updates, blame)
        rate = beta * energy**gamma  # equation 10
        for index in range(3):
            move(layers[index], velocities[index], updates[index], rate, momentum)
        for place in np.ndindex(initial.shape):
            blame[place] *= decay if clip else decay * initial[place] * (1.0 - initial[place])
        move(initial, velocities[3], blame, rate, momentum)
        if clip:
            for place in np.ndindex(initial.shape):
                initial[place] = min(max(float(initial[place]), 0.0), 1.0)
    return energy
