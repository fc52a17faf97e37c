"""State diagrams, as in Tani & Fukumura's figure 4. Points of the plane are complex numbers."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from scipy.interpolate import BPoly

from fraclog.chaos import Machine, Transition
from fraclog.chaos.symbols import Symbol
from fraclog.plots.canvas import INK, PALE, new_figure
from fraclog.plots.lettering import literal
from fraclog.support.limits import Limit

Places: TypeAlias = Mapping[Symbol, complex]

DRAWN_STATES = Limit("DRAWN_STATES", 40, "the number of states or regions in a picture")

_RADIUS = 0.2  # of a state, where the nearest two are 1 apart
_INCHES = 1.7  # between those two
_MOST_INCHES = 20
_TESTS = {"any": "", "zero": "if 0", "positive": "if > 0"}
_CHANGES = {-1: "−1", 0: "", 1: "+1"}


def plot_machine(machine: Machine, ax: Axes | None = None) -> Figure:
    """The states, with the start shaded, and each transition's symbol and probability.

    Args:
        machine: The machine to draw.
        ax: Where to draw it; by default in a new figure.
    """
    DRAWN_STATES.check(len(machine.states))
    places = _layout(machine)
    spans = np.ptp([_xy(place) for place in places.values()], axis=0)
    ax = ax or new_figure(*np.minimum(_INCHES * (spans + 1.6), _MOST_INCHES)).add_subplot()
    for state, place in places.items():
        shade = PALE if state == machine.start else "white"
        ax.add_patch(Circle(_xy(place), _RADIUS, facecolor=shade, edgecolor=INK))
        name = literal(str(state))
        size = np.clip(75 / max(1, len(name["text"])), 7, 11)
        ax.text(*_xy(place), "", ha="center", va="center", size=size).set(**name)
    draw_transitions(ax, machine, places, _RADIUS)
    ax.set(aspect="equal")
    ax.margins(0.1)
    ax.set_axis_off()
    return ax.figure.figure


def _layout(machine: Machine) -> Places:
    """Kamada and Kawai's, in which states lie about as far apart as the path between them."""
    graph = nx.Graph([(edge.source, edge.target) for edge in machine.transitions])
    places = {state: complex(-x, y) for state, (x, y) in nx.kamada_kawai_layout(graph).items()}
    nearest = min((abs(a - b) for a, b in combinations(places.values(), 2)), default=1)
    return {state: place / max(nearest, 0.1) for state, place in places.items()}


def draw_transitions(ax: Axes, machine: Machine, places: Places, gap: float) -> None:
    """One arrow for each source and target, with all its labels.

    Args:
        ax: Where to draw.
        machine: Whose transitions to draw.
        places: Each state's point.
        gap: How far short of those points an arrow stops.
    """
    labels = defaultdict(list)
    for edge in machine.transitions:
        labels[edge.source, edge.target].append(_label(edge))
    for (source, target), lines in labels.items():
        start, end = places[source], places[target]
        if source == target:
            neighbours = [places[s] for pair in labels if source in pair for s in pair]
            controls, along = _loop(start, neighbours, gap), 0.5
        else:
            bend = 0.3 if (target, source) in labels else 0.08
            # The label stands short of the middle, where arrows tend to cross.
            controls, along = [start, start + (end - start) * complex(0.5, bend), end], 0.4
        spot = _arrow(ax, controls, gap, along)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        text = ax.text(*_xy(spot), "", ha="center", va="center", size=9, bbox=backing)
        text.set(**_stacked(lines))


def _label(edge: Transition) -> list[str]:
    counter = ", ".join(filter(None, (_TESTS[edge.test], _CHANGES[edge.change])))
    return [f"{edge.symbol} : {edge.probability:.2g}", *filter(None, [counter])]


def _stacked(labels: list[list[str]]) -> dict[str, Any]:
    """As `literal`, for several lines of text."""
    lines = [line for label in labels for line in label]
    return literal("".join(lines)) | {"text": "\n".join(literal(line)["text"] for line in lines)}


def _loop(place: complex, neighbours: list[complex], gap: float) -> list[complex]:
    """Control points for a loop on the side of `place` that is farthest from its other arrows."""
    ways = 1j * np.exp(2j * np.pi * np.arange(16) / 16)
    taken = [(other - place) / abs(other - place) for other in neighbours if other != place]
    outward = 5 * gap * max(ways, key=lambda way: min((abs(way - t) for t in taken), default=0))
    return [place, place + outward * (1 + 0.8j), place + outward * (1 - 0.8j), place]


def _arrow(ax: Axes, controls: list[complex], gap: float, along: float) -> complex:
    """Draw a Bézier curve with a head, and return the point that far along it."""
    curve = BPoly(np.array(controls)[:, None], [0, 1])(np.linspace(0, 1, 200))
    clear = curve[np.minimum(abs(curve - controls[0]), abs(curve - controls[-1])) > gap]
    shown = clear if len(clear) > 10 else curve
    ax.plot(shown[:-2].real, shown[:-2].imag, color=INK, linewidth=1)
    head = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", _xy(shown[-1]), _xy(shown[-4]), arrowprops=head, size=14)
    return complex(shown[round(len(shown) * along)])


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag
