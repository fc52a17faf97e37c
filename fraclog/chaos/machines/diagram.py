"""A machine as a diagram: the edges worth showing, their labels, and Graphviz's DOT for them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from numbers import Real

from fraclog.chaos.machines.transition import Transition
from fraclog.chaos.symbols import Symbol
from fraclog.support.errors import FraclogError
from fraclog.support.text import counted, printable

_TESTS = {"any": "", "zero": "if 0", "positive": "if > 0"}
_CHANGES = {-1: "−1", 0: "", 1: "+1"}


def common_edges(
    frequencies: Sequence[tuple[Transition, float]], hide_below: float
) -> tuple[list[Transition], str]:
    """The edges that take at least a given share of a machine's steps, and a caption.

    Args:
        frequencies: Each edge, and its share of all steps in the long run.
        hide_below: The least share to keep, from 0 to 1.
    """
    if not (isinstance(hide_below, Real) and 0 <= hide_below <= 1):
        raise FraclogError(f"hide_below must be a number from 0 to 1, not {hide_below!r}")
    shown = [edge for edge, frequency in frequencies if frequency >= hide_below]
    if not shown:
        raise FraclogError(f"no transition takes {hide_below:g} of the steps; hide fewer")
    hidden = len(frequencies) - len(shown)
    caption = f"not shown: {counted(hidden, 'transition')}, each under {hide_below:g} of the steps"
    return shown, caption if hidden else ""


def arrow_labels(edges: Iterable[Transition]) -> dict[tuple[Symbol, Symbol], list[str]]:
    """For each source and target, the lines of text that describe the `edges` between them."""
    labels: dict[tuple[Symbol, Symbol], list[str]] = defaultdict(list)
    for edge in edges:
        lines = labels[edge.source, edge.target]
        lines.append(f"{edge.symbol} : {edge.probability:.2g}")
        if counter := ", ".join(filter(None, (_TESTS[edge.test], _CHANGES[edge.change]))):
            lines.append(counter)
    return labels


def dot_text(edges: list[Transition], caption: str, start: Symbol) -> str:
    """A directed graph in the DOT language.

    Args:
        edges: The transitions to draw. A state that none of them touches is left out.
        caption: A line under the graph, or nothing.
        start: The state to shade.
    """
    states = dict.fromkeys(state for edge in edges for state in (edge.source, edge.target))
    # Nodes are numbered, because the atom '1' and the number 1 are two states with one spelling.
    nodes = {state: f"n{number}" for number, state in enumerate(states)}
    lines = ["rankdir=LR", "node [shape=circle]"]
    if caption:
        lines.append(f"label={_quoted([caption])}")
    for state, node in nodes.items():
        shade = ", style=filled" if state == start else ""
        lines.append(f"{node} [label={_quoted([str(state)])}{shade}]")
    for (source, target), labels in arrow_labels(edges).items():
        lines.append(f"{nodes[source]} -> {nodes[target]} [label={_quoted(labels)}]")
    return "digraph machine {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _quoted(lines: list[str]) -> str:
    """A DOT string that shows the lines as they are. Graphviz reads \\ and & as escapes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in lines) + '"'
