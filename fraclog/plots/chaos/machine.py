"""State diagrams, as in Tani & Fukumura's figure 4. Points of the plane are complex numbers."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from scipy.interpolate import BPoly

from fraclog.chaos import Machine, Transition
from fraclog.chaos.machines.diagram import arrow_labels
from fraclog.chaos.symbols import Symbol
from fraclog.plots.canvas import INK, MUTED, PALE, new_figure, on_white_paper
from fraclog.plots.lettering import literal
from fraclog.support.errors import LimitError
from fraclog.support.limits import Limit

Places: TypeAlias = Mapping[Symbol, complex]

DRAWN_STATES = Limit("DRAWN_STATES", 40, "the number of states or regions in a picture")
DRAWN_TRANSITIONS = Limit("DRAWN_TRANSITIONS", 2_000, "the number of transitions in a picture")

_RADIUS = 0.2  # of a state, where the nearest two are 1 apart
_INCHES = 1.7  # between those two
_MOST_INCHES = 20


@on_white_paper
def plot_machine(machine: Machine, ax: Axes | None = None, hide_below: float = 0) -> Figure:
    """The states, with the start shaded, and each transition's symbol and probability.

    Args:
        machine: The machine to draw.
        ax: Where to draw it; by default in a new figure.
        hide_below: Leave out the transitions that take less than this share of all steps, and the
            states that only those touch.
    """
    edges, caption = machine.shown(hide_below)
    graph = nx.Graph([(edge.source, edge.target) for edge in edges])
    if len(graph) > DRAWN_STATES.value or len(edges) > DRAWN_TRANSITIONS.value:
        limit = DRAWN_STATES if len(graph) > DRAWN_STATES.value else DRAWN_TRANSITIONS
        raise LimitError(
            f"{limit.refusal()}, or hide rare transitions with --hide-below 0.01, or write a .dot "
            "file for Graphviz"
        )
    places = _layout(graph)
    spans = np.ptp([_xy(place) for place in places.values()], axis=0)
    ax = ax or new_figure(*np.minimum(_INCHES * (spans + 1.6), _MOST_INCHES)).add_subplot()
    for state, place in places.items():
        shade = PALE if state == machine.start else "white"
        ax.add_patch(Circle(_xy(place), _RADIUS, facecolor=shade, edgecolor=INK))
        name = literal(str(state))
        size = np.clip(75 / max(1, len(name["text"])), 7, 11)
        ax.text(*_xy(place), "", ha="center", va="center", size=size).set(**name)
    draw_transitions(ax, edges, places, _RADIUS)
    ax.text(0.5, 0, caption, transform=ax.transAxes, ha="center", color=MUTED, size=9)
    ax.set(aspect="equal")
    ax.margins(0.1)
    ax.set_axis_off()
    return ax.figure.figure


def _layout(graph: "nx.Graph[Symbol]") -> Places:
    """Kamada and Kawai's, in which states lie about as far apart as the path between them."""
    # Parts that no shown edge joins are laid out as if one did.
    joined = graph.copy()
    nx.add_path(joined, [min(part, key=str) for part in nx.connected_components(graph)])
    places = {state: complex(-x, y) for state, (x, y) in nx.kamada_kawai_layout(joined).items()}
    nearest = min((abs(a - b) for a, b in combinations(places.values(), 2)), default=1)
    return {state: place / max(nearest, 0.1) for state, place in places.items()}


def draw_transitions(ax: Axes, edges: Iterable[Transition], places: Places, gap: float) -> None:
    """One arrow for each source and target, with all its labels.

    Args:
        ax: Where to draw.
        edges: The transitions to draw.
        places: Each state's point.
        gap: How far short of those points an arrow stops.
    """
    labels = arrow_labels(edges)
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


def _stacked(lines: list[str]) -> dict[str, Any]:
    """As `literal`, for several lines of text."""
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
