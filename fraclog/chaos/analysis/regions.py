"""How a grammar lies in an attractor: Tani & Fukumura (1995), section 4.2.

The paper picks out the regions R1 to R3 by eye. Here single-linkage clustering finds them, and
they give the maps of figure 8 and the machine of figure 9.
"""

import warnings
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet, fcluster, linkage
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import pdist, squareform

from fraclog.chaos.analysis.dynamics import TRANSIENT
from fraclog.chaos.inference.counting import machine_from_counts
from fraclog.chaos.inference.search import infer
from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.networks.network import COUNTING, Network, Orbit
from fraclog.chaos.symbols import Symbol, word_distance, word_frequencies
from fraclog.support.arrays import Floats, Ints
from fraclog.support.checks import whole_number
from fraclog.support.errors import FraclogWarning

_MOST_CELLS = 3_000
_MOST_VALUES = 20_000_000


class Regions(NamedTuple):
    """A settled orbit, and the region of each of its states, numbered from 0 as first visited."""

    orbit: Orbit
    labels: Ints

    @property
    def number(self) -> int:
        """How many regions there are."""
        return int(self.labels.max()) + 1


class RegionMap(NamedTuple):
    """Where each point of a region goes and what it says. Places along a region run from 0 to 1."""

    region: int
    places: Floats
    next_regions: Ints
    next_places: Floats
    outputs: Floats


def find_regions(network: Network, steps: int = 3_000, seed: int = 0) -> Regions:
    """The attractor's separate pieces. The first is the one nearest the starting state.

    Args:
        network: The network to run.
        steps: How many points of the attractor to take.
        seed: Picks the starting state.
    """
    whole_number(steps, "the number of steps", least=1)
    orbit = network.orbit(steps, seed, discard=TRANSIENT)
    clusters = _clusters(orbit.states)
    first = np.linalg.norm(orbit.states - network.start, axis=1).argmin()
    _, visits = np.unique(np.roll(clusters, -first), return_index=True)
    ranks = visits.argsort().argsort()
    return Regions(orbit, ranks[clusters])


def _cells(states: Floats, width: float) -> tuple[Floats, Ints]:
    """One state from each occupied cell of a grid, and each state's cell.

    A few thousand cells stand in for an orbit of any length; the grid coarsens until they do.
    """
    while True:
        numbers: dict[bytes, int] = {}
        grid = np.rint(states / width).astype(np.int16)
        cells = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in grid])
        if len(numbers) <= _MOST_CELLS or width > 1:
            return states[np.unique(cells, return_index=True)[1]], cells
        width *= 2


def _clusters(states: Floats) -> Ints:
    """Join nearest neighbours, and stop before the longest leap in the distance between them."""
    points, cells = _cells(states, 0.01)
    if not 1 < len(points) <= _MOST_CELLS:
        return np.zeros(len(states), np.intp)
    tree = linkage(points, "single")
    heights = np.append(0, tree[:, 2])
    leap = np.diff(heights).argmax()
    # A leap of a few cells is only a thinly visited stretch of one region.
    cut = heights[leap] if heights[leap + 1] > 0.05 else np.inf
    return fcluster(tree, cut, "distance")[cells] - 1


def region_maps(regions: Regions) -> list[RegionMap]:
    """Each region's return map and output map, as in the paper's figure 8.

    Args:
        regions: What `find_regions` gave.
    """
    (states, outputs), labels = regions
    places = np.zeros(len(labels))
    members = [np.flatnonzero(labels == region) for region in range(regions.number)]
    for times in members:
        places[times] = _arc_lengths(states[times])
    leaving = (times[times < len(outputs)] for times in members)
    return [
        RegionMap(region, places[times], labels[times + 1], places[times + 1], outputs[times])
        for region, times in enumerate(leaving)
    ]


def _arc_lengths(states: Floats) -> Floats:
    """How far along a curve each point lies. A spanning tree follows it round a hairpin."""
    points, cells = _cells(states, 1e-4)
    tree = minimum_spanning_tree(squareform(pdist(points)))
    # The point of a tree that is farthest from any given one is an end of its longest path.
    end = shortest_path(tree, directed=False, indices=0).argmax()
    lengths = shortest_path(tree, directed=False, indices=int(end))
    places: Floats = lengths[cells] / (lengths.max() or 1.0)
    return places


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
    machine = region_machine(regions.labels, said, network.generate(1000, seed))
    if word_distance(machine.word_distribution(3), word_frequencies(said, 3)) < 0.05:
        return machine
    return infer(network.generate(len(said), seed))


def region_machine(labels: Ints, said: list[Symbol], opening: list[Symbol]) -> Machine:
    """The moves between regions. Regions that one region and symbol lead to are one state."""
    moves = Counter(zip(labels[:-1].tolist(), said, labels[1:].tolist(), strict=True))
    states = DisjointSet(labels.tolist())
    merging = True
    while merging:
        targets: dict[tuple[int, Symbol], int] = {}
        merging = (
            sum(
                states.merge(targets.setdefault((states[source], symbol), target), target)
                for source, symbol, target in moves
            )
            > 0
        )
    counts: Counter[tuple[int, Symbol, int]] = Counter()
    for (source, symbol, target), count in moves.items():
        counts[states[source], symbol, states[target]] += count
    return machine_from_counts(counts, opening)
