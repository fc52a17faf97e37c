"""The map that a network is trained to imitate: an arithmetic decoder on a circle.

Each of a state's edges owns an arc of the circle as wide as its probability. The edge whose arc
holds the point is taken, and its arc is stretched round the whole circle. So the map of the point
has no ends, folds or jumps, and its Lyapunov exponent is the machine's entropy rate.

The state units are

    0, 1     the point, as ½ + 0.4 (cos, sin)
    2, 3     leaky traces of those two. One float32 angle has too few values not to cycle.
    4 on     one for each edge: on if the edge being taken is this or a later one from its state

An edge is chosen a step before its symbol is said, and any pattern of its state's units names some
edge. A choice that is close is thus sharpened by two more layers before anything depends on it,
which lets moderate weights keep to the grammar.
"""

import math
from typing import NamedTuple

import numpy as np

from fraclog.chaos.imitation.soap import Singles
from fraclog.chaos.machines.machine import Machine
from fraclog.support.arrays import Floats, Ints
from fraclog.support.jit import inlined, kernel

RADIUS = 0.4
EDGE_UNITS = 4
"""The first of them."""

_TRACE_MEMORY = 0.85
_CIRCLE_WEIGHT = 10.0  # of the point's error, against the cross-entropy of the other units
_CIRCLE_SOFTNESS = 0.01  # beyond this, the point's error counts by its size, not its square
_BLUR = 0.03  # how far an edge unit may be from 0 or 1 for the point's next place to be taught


class Teacher(NamedTuple):
    """A machine's edges, in the order of their sources, and their arcs in turns of the circle.

    State s has the edges from `firsts[s]` up to `firsts[s + 1]`. `frequencies` holds each edge's
    share of all steps. The point turns by `turn` at every step, so that no arc's end stays fixed.
    """

    firsts: Ints
    sources: Ints
    codes: Ints
    targets: Ints
    lows: Floats
    widths: Floats
    frequencies: Floats
    turn: float

    @classmethod
    def of(cls, machine: Machine, turn: float) -> "Teacher":
        """The teacher of a unifilar `machine` whose states all recur, with this `turn`."""
        numbers = {state: number for number, state in enumerate(machine.states)}
        ordered = sorted(machine.frequencies(), key=lambda pair: numbers[pair[0].source])
        edges, frequencies = zip(*ordered, strict=True)
        sources = np.array([numbers[edge.source] for edge in edges])
        firsts = np.searchsorted(sources, np.arange(len(numbers) + 1))
        widths = np.array([edge.probability for edge in edges])
        widths /= np.bincount(sources, widths)[sources]
        lows = np.cumsum(widths) - widths - sources  # each earlier state's widths sum to 1
        codes = np.array([machine.alphabet.index(edge.symbol) for edge in edges])
        targets = np.array([numbers[edge.target] for edge in edges])
        return cls(firsts, sources, codes, targets, lows, widths, np.array(frequencies), turn)

    def patterns(self) -> Floats:
        """For each edge, the edge units while it is taken."""
        edges = np.arange(len(self.sources))
        is_on = (self.sources[:, None] == self.sources) & (edges[:, None] >= edges)
        return np.asarray(is_on, np.float64)

    def examples(self, count: int, random: np.random.Generator) -> Singles:
        """States to start from: mostly the teacher's own, with some that a network may stray to.

        Args:
            count: How many.
            random: Draws them.
        """
        # The square root gives rare edges more than their share of the lessons.
        odds = np.sqrt(self.frequencies)
        edges = random.choice(len(odds), count, p=odds / odds.sum())
        first, end = self.firsts[self.targets[edges]], self.firsts[self.targets[edges] + 1]
        arcs = random.integers(first, end)
        within_arc = self.lows[arcs] + self.widths[arcs] * random.random(count)
        # A narrow arc is the hardest to learn, so most points favour each arc alike.
        turns = np.where(random.random(count) < 0.6, within_arc, random.random(count))
        point = random.normal(RADIUS, 0.004, count) * np.exp(2j * np.pi * turns)
        analogue = 0.5 + np.column_stack(
            [point.real, point.imag, random.normal(0, 0.1, (count, 2))]
        )
        adrift = random.random(count) < 0.03
        analogue[adrift] = random.random((adrift.sum(), EDGE_UNITS))
        return np.hstack([analogue, self._edge_units(edges, random)]).astype(np.float32)

    def _edge_units(self, edges: Ints, random: np.random.Generator) -> Floats:
        """The edges' patterns. A tenth have a close choice, and a few are too faint or mixed."""
        patterns = self.patterns()
        units, kind = patterns[edges], random.random(len(edges))
        is_choice = np.arange(len(patterns)) != self.firsts[self.sources]
        choices = is_choice & (self.sources[edges, None] == self.sources)
        undecided = (kind < 0.1)[:, None] & choices & (random.random(units.shape) < 0.7)
        units[undecided] = random.random(undecided.sum())
        mixed = np.flatnonzero(kind > 0.98)
        others = patterns[random.integers(len(patterns), size=len(mixed))]
        own_share, other_share = random.uniform(-0.75, 2, (2, len(mixed), 1)).clip(0)
        units[mixed] = (own_share * units[mixed] + other_share * others).clip(0, 1)
        return units


@inlined
def _strongest_source(teacher: Teacher, units: Singles) -> int:
    """The state whose first edge unit is highest."""
    best = 0
    for state in range(len(teacher.firsts) - 1):
        if units[EDGE_UNITS + teacher.firsts[state]] > units[EDGE_UNITS + teacher.firsts[best]]:
            best = state
    return best


@inlined
def _read_edge(teacher: Teacher, state: Singles) -> tuple[int, bool, bool]:
    """The edge that a state names, whether that is blurred, and whether it has no one source."""
    source = _strongest_source(teacher, state)
    first, end = teacher.firsts[source], teacher.firsts[source + 1]
    edge = first
    for later in range(first + 1, end):
        if state[EDGE_UNITS + later] > 0.5:
            edge = later
    blurred = lost = False
    for unit in range(len(teacher.sources)):
        gap = abs(state[EDGE_UNITS + unit] - (first <= unit <= edge))
        blurred |= gap > _BLUR
        lost |= gap > 0.4 and not first < unit < end
    return edge, blurred, lost


@inlined
def _point_errors(angle: float, weight: float, units: Singles, errors: Singles) -> None:
    """Pull the point toward this angle on the circle, by the gradient of a softened distance."""
    across = units[0] - 0.5 - RADIUS * math.cos(angle)
    up = units[1] - 0.5 - RADIUS * math.sin(angle)
    pull = weight / math.sqrt(across**2 + up**2 + _CIRCLE_SOFTNESS**2)
    errors[0] = pull * across * units[0] * (1 - units[0])
    errors[1] = pull * up * units[1] * (1 - units[1])


@inlined
def _correct_step(teacher: Teacher, state: Singles, units: Singles, errors: Singles) -> None:
    edge, blurred, lost = _read_edge(teacher, state)
    # A network that has lost its way need only settle on whichever state it leans to.
    source = _strongest_source(teacher, units) if lost else teacher.targets[edge]
    first, end = teacher.firsts[source], teacher.firsts[source + 1]
    across, up = state[0] - 0.5, state[1] - 0.5
    turns = math.atan2(up, across) / math.tau % 1
    following = first
    while following + 1 < end and turns >= teacher.lows[following + 1]:
        following += 1
    # Where the state is unclear, any choice of edge will do, and any place on the circle.
    unclear = blurred or abs(math.sqrt(across**2 + up**2) - RADIUS) > RADIUS / 4
    if unclear:
        _point_errors(math.atan2(units[1] - 0.5, units[0] - 0.5), _CIRCLE_WEIGHT / 5, units, errors)
    else:
        stretched = (turns - teacher.lows[following]) / teacher.widths[following]
        _point_errors(math.tau * (stretched + teacher.turn), _CIRCLE_WEIGHT, units, errors)
    # The second trace alternates, so that the two remember different things.
    errors[2] = units[2] - 0.5 - _TRACE_MEMORY * (state[2] - 0.5) - (1 - _TRACE_MEMORY) * across
    errors[3] = units[3] - 0.5 + _TRACE_MEMORY * (state[3] - 0.5) - (1 - _TRACE_MEMORY) * up
    for unit in range(len(teacher.sources)):
        is_free = unclear and first < unit < end
        wanted = first <= unit <= following
        errors[EDGE_UNITS + unit] = 0 if is_free else units[EDGE_UNITS + unit] - wanted
    for unit in range(len(state), len(units)):
        errors[unit] = 0 if lost else units[unit] - (unit - len(state) == teacher.codes[edge])
    if lost:
        errors *= 0.2


@kernel
def correct(teacher: Teacher, states: Singles, units: Singles, errors: Singles) -> None:
    """Mark one step of a network from each of many states.

    Args:
        teacher: What the network should do.
        states: A row for each state.
        units: What the network made of each: the next state, and then the outputs.
        errors: Receives the gradient of the loss at the net input of each of those units.
    """
    for case in range(len(states)):
        _correct_step(teacher, states[case], units[case], errors[case])
