"""What a machine can say, whatever the probabilities: where it can get, and what it forbids."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from fraclog.chaos.machines.chains import Configuration, Moves
from fraclog.chaos.samples.sample import is_recording
from fraclog.chaos.symbols import Symbol


def reachable(moves: Moves, start: Symbol, ceiling: int) -> Iterator[Configuration]:
    """The configurations that can arise, nearest first.

    Args:
        moves: Gives the moves that are open in a configuration.
        start: The start state. The counter starts at zero.
        ceiling: The highest count to follow.
    """
    seen, waiting = {(start, 0)}, [(start, 0)]
    for configuration in waiting:  # the list grows as it is walked
        yield configuration
        for _, following, _ in moves(configuration):
            if following not in seen and following[1] <= ceiling:
                seen.add(following)
                waiting.append(following)


def faults(
    moves: Moves, symbols: Iterable[Any], starts: Iterable[Symbol], states: Iterable[Symbol]
) -> Iterator[Symbol]:
    """The symbols that no state still possible can say.

    Args:
        moves: Gives the moves that are open in a configuration.
        symbols: What was said, or several recordings of it.
        starts: The states that are possible at first.
        states: Those that are possible after a fault, and as each of several recordings begins.
    """

    @lru_cache(maxsize=1 << 16)
    def after(possible: frozenset[Configuration], symbol: Symbol) -> frozenset[Configuration]:
        open_moves = (move for configuration in possible for move in moves(configuration))
        return frozenset(following for said, following, _ in open_moves if said == symbol)

    anywhere = frozenset((state, 0) for state in states)
    items = iter(symbols)
    opening = list(islice(items, 1))
    items = chain(opening, items)
    recordings: Iterable[Any]
    if any(map(is_recording, opening)):
        recordings, first = items, anywhere
    else:
        recordings, first = [items], frozenset((state, 0) for state in starts)
    for recording in recordings:
        possible = first
        for symbol in recording:
            possible = after(possible, symbol)
            if not possible:
                possible = anywhere
                yield symbol
