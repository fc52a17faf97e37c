"""How a grammar lies in an attractor, as in Tani & Fukumura's figures 7 to 9."""

import math
from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from fraclog.chaos import Machine, Network, RegionMap, Regions, extract, find_regions, region_maps
from fraclog.chaos.symbols import Symbol
from fraclog.plots.canvas import GREY, INK, PALE, PALETTE, new_figure, on_white_paper
from fraclog.plots.chaos.machine import DRAWN_STATES, draw_transitions, plot_machine

_TRACED_STEPS = 300
_MOST_COLUMNS = 6
_FAITHFUL = 0.9  # of the variance; in a projection that keeps less, regions hide each other


@on_white_paper
def plot_attractor(network: Network, seed: int = 0) -> Figure:
    """The trajectory, and the regions that it visits. A ring marks place 0 in each.

    Args:
        network: The network to draw.
        seed: Picks the starting state.
    """
    regions = _regions(network, seed)
    points = _projection(regions)
    figure = new_figure(9, 4.6)
    trajectory, attractor = figure.subplots(1, 2, sharex=True, sharey=True)
    path = points[:_TRACED_STEPS]
    trajectory.plot(path.real, path.imag, color=INK, linewidth=0.3, alpha=0.6)
    _frame(trajectory)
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
    moves, points = _moves(network, regions), _projection(regions)
    side = min(4 + regions.number / 3, 12)
    figure = new_figure(2 * side, side)
    left, right = figure.subplots(1, 2)
    if points.var() > _FAITHFUL * regions.orbit.states.var(axis=0).sum():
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


def _projection(regions: Regions) -> NDArray[np.complex128]:
    """The states in the plane of their first two principal components, as complex numbers."""
    centred = regions.orbit.states - regions.orbit.states.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[:2]
    return np.asarray(centred @ axes.T @ np.array([1, 1j])[: len(axes)])


def _draw_regions(ax: Axes, regions: Regions) -> dict[Symbol, complex]:
    """Draw and name each region, and return their centres by name."""
    points = _projection(regions)
    centres: dict[Symbol, complex] = {}
    for region in range(regions.number):
        members = points[regions.labels == region]
        centres[_name(region)] = centre = complex(members.mean())
        colour = _colour(region)
        ax.plot(members.real, members.imag, ".", color=colour, markersize=3, rasterized=True)
        outward = 20 * np.exp(1j * np.angle(centre))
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
    _frame(ax)
    return centres


def _frame(ax: Axes) -> None:
    ax.set(xlabel="first principal component", ylabel="second principal component")
    ax.margins(0.15)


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
