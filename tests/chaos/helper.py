"""Random machines, and equation 3 in plain numpy, for the tests and the benchmark."""

from pathlib import Path

import numpy as np
from scipy.special import expit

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
