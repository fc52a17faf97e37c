"""The part of a machine that is left when its rare edges are gone."""

from collections import defaultdict
from collections.abc import Mapping

from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.machines.transition import Transition
from fraclog.chaos.symbols import Symbol


def recurrent_core(machine: Machine, kept: Mapping[Transition, float]) -> Machine | None:
    """The busiest part in which every state leads to every other, or None if there is no cycle.

    Args:
        machine: A machine without a counter.
        kept: The edges that may stay, each with its share of all steps.
    """
    import networkx as nx  # slow to import, and only `imitate` needs it

    graph = nx.DiGraph([(edge.source, edge.target) for edge in kept])
    parts = [
        [
            edge
            for edge in machine.transitions
            if edge in kept and {edge.source, edge.target} <= part
        ]
        for part in nx.strongly_connected_components(graph)
    ]
    edges = max(parts, key=lambda part: sum(kept[edge] for edge in part), default=[])
    if not edges:
        return None
    totals: dict[Symbol, float] = defaultdict(float)
    for edge in edges:
        totals[edge.source] += edge.probability
    scaled = [edge._replace(probability=edge.probability / totals[edge.source]) for edge in edges]
    return Machine(scaled, machine.start if machine.start in totals else None)
