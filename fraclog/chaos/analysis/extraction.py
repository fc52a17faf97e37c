"""The machine that a network embeds: Tani & Fukumura (1995), section 4.2 and figure 9."""

import warnings
from collections import Counter
from itertools import compress

from scipy.cluster.hierarchy import DisjointSet

from fraclog.chaos.analysis.regions import Regions, find_regions
from fraclog.chaos.inference.choice import infer
from fraclog.chaos.inference.counting import (
    NumberedEdge,
    exits_from,
    likeliest_start,
    named_machine,
)
from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.networks.network import COUNTING, Network
from fraclog.chaos.symbols import Symbol, word_distance, word_frequencies
from fraclog.support.errors import FraclogWarning

_MOST_VALUES = 20_000_000  # in the orbit's states


def extract(network: Network, seed: int = 0) -> Machine:
    """The machine that a network embeds, with the probabilities that it shows.

    States are the attractor's regions, as in the paper's figure 9. If those do not account for the
    network's short words, the machine is inferred from its symbols instead.

    Args:
        network: The network to run.
        seed: Picks the starting state.

    >>> from fraclog.chaos import compile, load_machine
    >>> extract(compile(load_machine("reber")))
    <Machine: 7 states, 12 transitions>
    """
    if network.origin == COUNTING:
        message = "this network has a counter, so a finite machine can only approximate it"
        warnings.warn(message, FraclogWarning, stacklevel=2)
    regions = find_regions(network, min(100_000, _MOST_VALUES // len(network.start)), seed)
    said = network.decode(regions.orbit.codes)
    machine = _region_machine(regions, said, network.generate(1000, seed))
    if word_distance(machine.word_distribution(3), word_frequencies(said, 3)) < 0.05:
        return machine
    return infer(network.generate(len(said), seed))


def _region_machine(regions: Regions, said: list[Symbol], opening: list[Symbol]) -> Machine:
    """The moves between regions. Regions that one region and symbol lead to are one state."""
    labels = regions.labels.tolist()
    # One wrong move would merge two states, so those to or from between regions are left out.
    is_clear = ~(regions.between[:-1] | regions.between[1:])
    moves = Counter(compress(zip(labels, said, labels[1:], strict=False), is_clear))
    states = DisjointSet(labels)
    merged = True
    while merged:
        merged = False
        first_targets: dict[tuple[int, Symbol], int] = {}
        for source, symbol, target in moves:
            first_target = first_targets.setdefault((states[source], symbol), target)
            merged |= states.merge(first_target, target)
    counts: Counter[NumberedEdge] = Counter()
    for (source, symbol, target), count in moves.items():
        counts[states[source], symbol, states[target]] += count
    exits = exits_from(counts)
    return named_machine(exits, likeliest_start(exits, [opening]))
