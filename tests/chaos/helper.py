"""Random machines, and equation 3 in plain numpy, for the tests and the benchmark."""

import math
from pathlib import Path

import numpy as np
from scipy.special import expit

from fraclog import chaos
from fraclog.chaos import Machine, Network, Weights

FINITE = ["paper", "golden_mean", "even", "coin", "rrxor", "reber"]

SAVED = Path(__file__).with_name("paper-v1.npz")
"""Trained by the paper's rule. It is never regenerated: every release must open it."""


def random_network(seed, sizes=(5, 7, 3)):
    random = np.random.default_rng(seed)
    weights = Weights(*(random.normal(size=shape) for shape in Weights.shapes(*sizes)))
    return Network(weights, ("a", "b", "c"), random.random(sizes[0]))


def random_machine(states, symbols, seed):
    """A strongly connected unifilar machine that uses every symbol and has a choice to make.

    Each state gets a random non-empty set of symbols, uniform targets, and probabilities from a
    flat Dirichlet distribution. One edge of each leads on to the next state.
    """
    random = np.random.default_rng(seed)
    while True:
        edges = []
        for state in range(states):
            said = random.permutation(symbols)[: random.integers(1, symbols + 1)].tolist()
            targets = [(state + 1) % states, *random.integers(states, size=len(said) - 1).tolist()]
            odds = random.dirichlet(np.ones(len(said))).tolist()
            edges += [(state, *edge) for edge in zip(said, targets, odds, strict=True)]
        if len(edges) > states and len({edge[1] for edge in edges}) == symbols:
            return Machine(edges)


def plain_step(arrays, state):
    """The next state and the output, from a network's saved arrays."""
    hidden = expit(arrays["hidden_weights"] @ state + arrays["hidden_biases"])
    return (
        expit(arrays["state_weights"] @ hidden + arrays["state_biases"]),
        expit(arrays["output_weights"] @ hidden + arrays["output_biases"]),
    )


def counting_machine(stop):
    """a^n b^n, where each a is the last with probability `stop`."""
    return Machine(
        [
            ("down", "a", "up", 1.0, "zero", 1),
            ("down", "b", "down", 1.0, "positive", -1),
            ("up", "a", "up", 1 - stop, "positive", 1),
            ("up", "b", "down", stop, "positive", -1),
        ]
    )


def run_lengths(network, n, seed):
    """The lengths of the runs of a's and of b's in each complete word among `n` symbols."""
    pieces = network.orbit_pieces(n, network.starting_state(seed))
    is_b = np.concatenate([piece.codes.astype(bool) for piece in pieces])
    runs = np.diff(np.flatnonzero(np.diff(is_b, prepend=True)))
    return runs[: len(runs) // 2 * 2].reshape(-1, 2).T


def is_good_in_float32(network, machine, n=100_000):
    """`Evaluation.good`, with equation 3 and its derivative in plain numpy, all in float32."""
    wh, bh, ws, bs, wo, bo = (array.astype(np.float32) for array in network.weights)
    state, tangent = network.start.astype(np.float32), np.ones(len(bs), np.float32)
    codes, seen, growth = [], set(), 0.0
    for _ in range(n):
        hidden = expit(wh @ state + bh)
        codes.append(expit(wo @ hidden + bo).argmax())
        state = expit(ws @ hidden + bs)
        seen.add(state.tobytes())
        tangent = state * (1 - state) * (ws @ (hidden * (1 - hidden) * (wh @ tangent)))
        length = np.sqrt(tangent @ tangent)
        growth, tangent = growth + math.log(length), tangent / length
    assert state.dtype == np.float32
    said = network.decode(np.array(codes))
    distance = chaos.word_distance(chaos.word_frequencies(said), machine.word_distribution())
    rates = growth / n, machine.entropy_rate()
    return chaos.Evaluation(n, machine.errors(said), *rates, distance, len(seen) < n).good


def same_shape(first, second):
    """Whether two unifilar machines have the same states and edges, but for the states' names."""

    def edges_from(machine, start):
        order, edges = [start], []
        for state in order:
            for edge in sorted(machine.choices[state, True], key=lambda edge: str(edge.symbol)):
                if edge.target not in order:
                    order.append(edge.target)
                edges.append((order.index(state), edge.symbol, order.index(edge.target)))
        return edges

    return any(
        edges_from(first, state) == edges_from(second, second.start) for state in first.states
    )


def from_emic(found):
    """A machine of the package emic as one of ours, which starts in its commonest state."""
    edges = [
        (state.id, edge.symbol, edge.target, float(edge.probability))
        for state in found.states
        for edge in state.transitions
    ]
    shares = found.stationary_distribution
    start = max(sorted(edge[0] for edge in edges), key=lambda state: shares[state])
    return Machine(sorted(edges), start)
