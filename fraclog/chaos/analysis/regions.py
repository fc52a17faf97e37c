"""How a grammar lies in an attractor: Tani & Fukumura (1995), section 4.2.

The paper picks out the regions R1 to R3 by eye. Here single-linkage clustering finds them, and
they give the maps of figure 8 and, in extraction.py, the machine of figure 9.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from fraclog.chaos.analysis.dynamics import TRANSIENT
from fraclog.chaos.networks.network import Network, Orbit
from fraclog.support.arrays import Bools, Floats, Ints
from fraclog.support.checks import whole_number

_MOST_CELLS = 3_000


class Regions(NamedTuple):
    """A settled orbit, and the region of each of its states, numbered from 0 as first visited.

    A state that is `between` regions has the label of the nearest.
    """

    orbit: Orbit
    labels: Ints
    between: Bools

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
    between = _between(orbit.states)
    clusters = np.zeros(len(between), np.intp)
    clusters[~between] = _clusters(orbit.states[~between])
    if between.any():
        nearest = KDTree(orbit.states[~between]).query(orbit.states[between])[1]
        clusters[between] = clusters[~between][nearest]
    first = np.linalg.norm(orbit.states - network.start, axis=1).argmin()
    _, visits = np.unique(np.roll(clusters, -first), return_index=True)
    ranks = visits.argsort().argsort()
    return Regions(orbit, ranks[clusters], between)


def _between(states: Floats) -> Bools:
    """Which states have a unit half way that is otherwise nearly always 0 or 1.

    A smooth map has no jumps, so a few states lie between its regions, and would chain them up.
    """
    is_half_way = np.abs(states - 0.5) < 0.49
    is_switch = is_half_way.mean(axis=0) < 0.02
    between = np.count_nonzero(is_half_way[:, is_switch], axis=1) > 0
    return np.asarray(between & (not between.all()))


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
    (states, outputs), labels, _ = regions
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
