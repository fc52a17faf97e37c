"""How a grammar lies in an attractor, as in Tani & Fukumura's figures 7 to 9."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from fraclog.chaos import Machine, Network, RegionMap, Regions, extract, find_regions, region_maps
from fraclog.chaos.symbols import Symbol
from fraclog.plots.canvas import GREY, INK, PALE, PALETTE, new_figure, on_white_paper
from fraclog.plots.chaos.machine import DRAWN_STATES, draw_transitions, plot_machine
from fraclog.support.arrays import Floats

_TRACED_STEPS = 300
_MOST_COLUMNS = 6
_FAITHFUL = 0.9  # of the variance; in a projection that keeps less, regions hide each other


class _Projection(NamedTuple):
    """Each state as a point of the plane, written as a complex number."""

    points: NDArray[np.complex128]
    set_apart: bool


@on_white_paper
def plot_attractor(network: Network, seed: int = 0) -> Figure:
    """The trajectory, and the regions that it visits. A small ring marks place 0 in each.

    Args:
        network: The network to draw.
        seed: Picks the starting state.
    """
    regions = _regions(network, seed)
    points, set_apart = _projection(regions)
    figure = new_figure(9, 5 if set_apart else 4.6)
    trajectory, attractor = figure.subplots(1, 2, sharex=True, sharey=True)
    path = points[:_TRACED_STEPS]
    trajectory.plot(path.real, path.imag, color=INK, linewidth=0.3, alpha=0.6)
    _frame(trajectory, set_apart)
    trajectory.set_title("trajectory")
    _draw_regions(attractor, regions)
    attractor.set_title("attractor")
    for part in region_maps(regions):
        members = points[:-1][regions.labels[:-1] == part.region]
        origin = members[part.places.argmin()]
        attractor.plot(origin.real, origin.imag, "o", color=INK, fillstyle="none")
    attractor.label_outer()
    return figure


@on_white_paper
def plot_maps(network: Network, seed: int = 0) -> Figure:
    """For each region, where its points go next and what they output.

    Args:
        network: The network to draw.
        seed: Picks the starting state.
    """
    maps = region_maps(_regions(network, seed))
    columns = min(len(maps), _MOST_COLUMNS)
    rows = math.ceil(len(maps) / columns)
    figure = new_figure(0.6 + 2.6 * columns, 5.4 * rows)
    grid = figure.add_gridspec(2 * rows, columns)
    for place, part in enumerate(maps):
        row, column = divmod(place, columns)
        _draw_return_map(figure.add_subplot(grid[2 * row, column]), part)
        _draw_output_map(figure.add_subplot(grid[2 * row + 1, column]), part)
    return figure


@on_white_paper
def plot_embedding(network: Network, seed: int = 0) -> Figure:
    """The moves between the attractor's regions, beside the machine that `extract` finds.

    Args:
        network: The network to draw.
        seed: Picks the starting state.
    """
    regions = _regions(network, seed)
    moves = _moves(network, regions)
    points, set_apart = _projection(regions)
    side = min(4 + regions.number / 3, 12)
    figure = new_figure(2 * side, side)
    left, right = figure.subplots(1, 2)
    if not set_apart:
        draw_transitions(
            left, moves.transitions, _draw_regions(left, regions), 0.1 * abs(points).max()
        )
    else:
        plot_machine(moves, left)
    left.set_title("regions, and the symbols said between them")
    plot_machine(extract(network, seed), right)
    right.set_title("the extracted machine")
    return figure


def _moves(network: Network, regions: Regions) -> Machine:
    """A machine with a state for each region."""
    names = [_name(label) for label in regions.labels]
    while names[-1] not in names[:-1]:  # a region that the orbit never leaves is a dead end
        names.pop()
    visits = Counter(names[:-1])
    counts = Counter(zip(names, network.decode(regions.orbit.codes), names[1:], strict=False))
    edges = [(*edge, count / visits[edge[0]]) for edge, count in counts.items()]
    return Machine(sorted(edges, key=str))


def _regions(network: Network, seed: int) -> Regions:
    regions = find_regions(network, seed=seed)
    DRAWN_STATES.check(regions.number)
    return regions


def _principal_plane(vectors: Floats) -> NDArray[np.complex128]:
    """Vectors with a mean of zero, along their first two principal components."""
    axes = np.linalg.svd(vectors, full_matrices=False).Vh[:2]
    return np.asarray(vectors @ axes.T @ np.array([1, 1j])[: len(axes)])


def _projection(regions: Regions) -> _Projection:
    """The states in their principal plane; or, if that would hide much, the regions set apart."""
    states = regions.orbit.states
    points = _principal_plane(states - states.mean(axis=0))
    if regions.number == 1 or points.var() > _FAITHFUL * states.var(axis=0).sum():
        return _Projection(points, set_apart=False)
    centres = np.array([states[regions.labels == r].mean(axis=0) for r in range(regions.number)])
    within = _principal_plane(states - centres[regions.labels])
    ring = np.exp(2j * np.pi * np.arange(regions.number) / regions.number)
    room = 0.4 * abs(ring[1] - ring[0]) / (abs(within).max() or 1)
    return _Projection(ring[regions.labels] + room * within, set_apart=True)


def _draw_regions(ax: Axes, regions: Regions) -> dict[Symbol, complex]:
    """Draw and name each region, and return their centres by name."""
    points, set_apart = _projection(regions)
    centres: dict[Symbol, complex] = {}
    for region in range(regions.number):
        members = points[regions.labels == region]
        centres[_name(region)] = centre = complex(members.mean())
        colour = _colour(region)
        ax.plot(members.real, members.imag, ".", color=colour, markersize=3, rasterized=True)
        has_hole = set_apart and np.quantile(abs(members - centre), 0.02) > 0.05
        outward = 0j if has_hole else 20 * np.exp(1j * np.angle(centre))
        ax.annotate(
            _name(region),
            (centre.real, centre.imag),
            (outward.real, outward.imag),
            textcoords="offset points",
            ha="center",
            va="center",
            color=colour,
            weight="bold",
        )
    _frame(ax, set_apart)
    return centres


def _frame(ax: Axes, set_apart: bool) -> None:
    if set_apart:
        ax.set(xticks=[], yticks=[], aspect="equal")
        ax.set_xlabel("regions set apart, in the plane of their own spread")
    else:
        ax.set(xlabel="first principal component", ylabel="second principal component")
    ax.margins(0.05 if set_apart else 0.15)


def _draw_return_map(ax: Axes, part: RegionMap) -> None:
    targets = np.unique(part.next_regions).tolist()
    for target in targets:
        going = part.next_regions == target
        ax.plot(part.places[going], part.next_places[going], ".", color=_colour(target), ms=2)
    _unit_square(ax, part, "place in the next region")
    ax.set_title(f"{_name(part.region)} → {', '.join(map(_name, targets))}", size=11)


def _draw_output_map(ax: Axes, part: RegionMap) -> None:
    ax.axhline(0.5, color=GREY, linewidth=0.8, linestyle="--")
    ax.plot(part.places, part.outputs, ".", color=_colour(part.region), ms=2)
    _unit_square(ax, part, "output")


def _unit_square(ax: Axes, part: RegionMap, label: str) -> None:
    ticks, limits = (0, 0.5, 1), (-0.04, 1.04)
    ax.set(xlim=limits, ylim=limits, xticks=ticks, yticks=ticks, aspect="equal")
    ax.set(xlabel=f"place in {_name(part.region)}", ylabel=label)
    ax.grid(color=PALE)
    for line in ax.lines:
        line.set_rasterized(True)


def _name(region: int) -> str:
    return f"R{region + 1}"


def _colour(region: int) -> str:
    return PALETTE[region % (len(PALETTE) - 1)]  # the last is a yellow too pale for text
