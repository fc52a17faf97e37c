"""What a process remembers: its statistical complexity and its excess entropy, both in nats.

They are defined on the causal states of Crutchfield & Young (1989), whom the paper cites. Two
states of a unifilar machine are one causal state if they have the same future.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from fraclog.chaos.machines.chains import Configuration, Moves
from fraclog.chaos.symbols import Symbol
from fraclog.support.limits import Limit

BELIEF_STEPS = Limit("BELIEF_STEPS", 30_000_000, "the number of steps in an excess entropy")

_Weights: TypeAlias = dict[int, float]
"""For each causal state, the probability of some word and then that state."""

_NEGLIGIBLE = 1e-9  # nats that one word could still add to the excess entropy
_PRECISION = 1e-7  # nats that all words together could


class CausalStates(NamedTuple):
    """A minimal machine: each state's long-run share, and each symbol's target and probability."""

    shares: list[float]
    edges: list[dict[Symbol, tuple[int, float]]]

    def statistical_complexity(self) -> float:
        """The entropy of the state."""
        return _entropy(self.shares)

    def excess_entropy(self) -> float:
        """The mutual information between the past and the future.

        It is the sum, over time, of how much less sure of the next symbol an observer is than one
        who knows the state. What a word can still add is at most the doubt that it leaves about
        the state, so words that settle the state are dropped, and the sum ends when few are left.
        """
        doubts = [_entropy(p for _, p in edges.values()) for edges in self.edges]
        words: list[_Weights] = [dict(enumerate(self.shares))]
        excess, steps = 0.0, 0
        while sum(_entropy(weights.values()) for weights in words) > _PRECISION:
            longer: list[_Weights] = []
            for weights in words:
                extensions = self._extensions(weights)
                excess += _entropy(sum(extension.values()) for extension in extensions)
                excess -= sum(weight * doubts[state] for state, weight in weights.items())
                longer += (e for e in extensions if _entropy(e.values()) > _NEGLIGIBLE)
                steps += len(weights) * len(extensions)
            BELIEF_STEPS.check(steps)
            words = _pooled(longer)
        return max(excess, 0.0)

    def _extensions(self, weights: _Weights) -> list[_Weights]:
        """The weights after each symbol that can come next."""
        after: dict[Symbol, _Weights] = defaultdict(lambda: defaultdict(float))
        for state, weight in weights.items():
            for symbol, (target, probability) in self.edges[state].items():
                after[symbol][target] += weight * probability
        return list(after.values())


def causal_states(shares: Mapping[Configuration, float], moves: Moves) -> CausalStates:
    """Merge the configurations that have one future, by Moore's partition refinement.

    Args:
        shares: The long-run share of each configuration that has any.
        moves: Gives the moves of a unifilar machine that are open in a configuration.
    """
    # A counter's highest value that has a share leads to one that has none; that edge is dropped.
    edges = {
        configuration: [move for move in moves(configuration) if move[1] in shares]
        for configuration in shares
    }
    classes, count = dict.fromkeys(shares, 0), 0
    while len(set(classes.values())) > count:
        count = len(set(classes.values()))
        numbers: dict[Hashable, int] = {}
        futures = {
            configuration: frozenset((a, classes[to], round(p, 12)) for a, to, p in leaving)
            for configuration, leaving in edges.items()
        }
        classes = {key: numbers.setdefault(future, len(numbers)) for key, future in futures.items()}
    minimal = CausalStates([0.0] * count, [{} for _ in range(count)])
    for configuration, number in classes.items():
        minimal.shares[number] += shares[configuration]
        minimal.edges[number] = {a: (classes[to], p) for a, to, p in edges[configuration]}
    return minimal


def _pooled(words: list[_Weights]) -> list[_Weights]:
    """Words that leave the same belief have the same future, so their weights are added."""
    pools: dict[Hashable, _Weights] = defaultdict(lambda: defaultdict(float))
    for weights in words:
        total = sum(weights.values())
        # Pooling beliefs that differ by δ changes the result by about δ², so four digits do.
        belief = frozenset((state, round(weight / total, 4)) for state, weight in weights.items())
        for state, weight in weights.items():
            pools[belief][state] += weight
    return list(pools.values())


def _entropy(weights: Iterable[float]) -> float:
    """The entropy of the distribution in proportion to `weights`, times their sum."""
    positive = [weight for weight in weights if weight > 0]
    total = sum(positive)
    return sum(weight * math.log(total / weight) for weight in positive)
