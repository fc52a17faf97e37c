"""A plain context tree: the rival that `infer` must match, for the tests and the benchmark."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import chain

from scipy.stats import chi2


@cache
def critical_value(significance, freedom):
    return chi2.isf(significance, max(freedom, 1))


class ContextTree:
    """Keeps each context whose counts differ from its parent's by a likelihood-ratio test, and the
    contexts on the way to it. Each is smoothed toward its parent by Witten and Bell's rule."""

    def __init__(self, recordings, significance, depth=12):
        self.size = len(set(chain(*recordings)))
        self.counts = defaultdict(Counter)
        for symbols in map(tuple, recordings):
            for time, symbol in enumerate(symbols):
                for length in range(min(depth, time) + 1):
                    self.counts[symbols[time - length : time]][symbol] += 1
        self.contexts = {()}
        for context in self.counts:
            if context and self.differs(context, significance):
                self.contexts.update(context[skip:] for skip in range(len(context)))

    def differs(self, context, significance):
        own, parent = self.counts[context], self.counts[context[1:]]
        scale = parent.total() / own.total()
        statistic = 2 * sum(n * math.log(n * scale / parent[a]) for a, n in own.items())
        return statistic > critical_value(significance, len(parent) - 1)

    def probability(self, history, symbol):
        probability = 1 / self.size
        for length in range(len(history) + 1):
            context = history[len(history) - length :]
            if context not in self.contexts:
                break
            counts = self.counts[context]
            kinds = len(counts)
            probability = (counts[symbol] + kinds * probability) / (counts.total() + kinds)
        return probability

    def bits_per_symbol(self, recordings):
        depth = max(map(len, self.contexts))
        bits = [
            -math.log2(self.probability(symbols[max(0, time - depth) : time], symbol))
            for symbols in map(tuple, recordings)
            for time, symbol in enumerate(symbols)
        ]
        return sum(bits) / len(bits)
