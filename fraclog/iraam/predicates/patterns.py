"""Hash keys for whatever a goal binds: several arguments, a whole list, or part of a term.

A goal's *pattern* says where it is bound. Under a pattern, a goal or a clause's head has a list of
*parts*, one for each bound place, and two that differ in a part cannot unify. So clauses can be
filed under the hash of their parts. The hash only picks candidates, which are still decoded from
the discs and unified.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from fraclog.prolog.terms import NIL, Ref, Term
from fraclog.support.arrays import Ints

Pattern: TypeAlias = tuple["bool | Pattern", ...]
"""For each argument: False if it is ignored, True if it counts whole, or its own arguments'."""

Parts: TypeAlias = list[Hashable]
"""A part is None where a clause has a variable, and so may match anything."""

_DEEPEST = 4
"""How far into a partly bound term a pattern looks."""

_WIDEST = 16
"""The most arguments of a term that a pattern takes one by one."""

_MOST_HASHED = 2048
"""Of a larger term only so many symbols are hashed, which bounds the cost of a call."""


def pattern_of(arguments: Sequence[Term], parts: Parts, depth: int = 0) -> Pattern:
    """A goal's pattern.

    Args:
        arguments: The goal's arguments.
        parts: A list, to which the goal's parts are added. None of them is None.
        depth: How far inside the goal these arguments are.
    """
    pattern: list[bool | Pattern] = []
    for term in arguments:
        while type(term) is Ref:
            term = term.value
        if term is None:
            pattern.append(False)
            continue
        if type(term) is not tuple:
            parts.append(term.hex() if type(term) is float else term)
            pattern.append(True)
            continue
        can_split = depth < _DEEPEST and len(term) - 1 <= _WIDEST
        # An argument itself is always split, since clauses often have a variable just inside one.
        whole = _hash_of_ground(term) if depth or not can_split else None
        if whole is not None:
            parts.append(whole)
            pattern.append(True)
        elif can_split:
            parts.append(term[0])
            pattern.append(pattern_of(term[1:], parts, depth + 1))
        else:
            pattern.append(False)
    return tuple(pattern)


def parts_of(arguments: Sequence[Term], pattern: Pattern) -> Parts:
    """The parts that a clause's head, with these `arguments`, has under `pattern`."""
    parts: Parts = []
    for place, bound in enumerate(pattern):
        if not bound:
            continue
        term = arguments[place]
        while type(term) is Ref:
            term = term.value
        if bound is not True:
            has_same_arity = type(term) is tuple and len(term) - 1 == len(bound)
            if has_same_arity:
                parts += term[0], *parts_of(term[1:], bound)
            elif term is None:  # a variable matches any such goal
                parts += None, *parts_of([None] * len(bound), bound)
            else:  # and anything else none, since no name is ()
                parts += (), *parts_of([NIL] * len(bound), bound)
        elif type(term) is tuple:
            parts.append(_hash_of_ground(term))
        else:
            parts.append(term.hex() if type(term) is float else term)
    return parts


def open_places(parts: Parts) -> tuple[int, ...]:
    """Which of a clause's `parts` may match anything."""
    return tuple([place for place, part in enumerate(parts) if part is None])


def hash_without(places: Iterable[int], parts: Parts) -> int:
    """The hash of a clause that has a goal's `parts`, except that it leaves `places` open."""
    rest = parts.copy()
    for place in places:
        rest[place] = None
    return hash(tuple(rest))


class HashedRows:
    """Rows by the hash of their parts, in arrays. `rows` gives each row's parts in turn."""

    def __init__(self, rows: Iterable[Parts]) -> None:
        self._open_places: set[tuple[int, ...]] = set()
        hashes = []
        for parts in rows:
            self._open_places.add(open_places(parts) if None in parts else ())
            hashes.append(hash(tuple(parts)))
        self._rows = np.argsort(hashes, kind="stable").astype(np.int32)
        self._hashes = np.array(hashes, dtype=np.int64)[self._rows].data

    def runs(self, parts: Parts) -> list[Ints]:
        """The rows that may match a goal with these `parts`, in a few runs that each ascend."""
        keys = {hash_without(places, parts) for places in self._open_places}
        hashes = self._hashes
        return [self._rows[bisect_left(hashes, key) : bisect_right(hashes, key)] for key in keys]


def _hash_of_ground(term: Term) -> int | None:
    """A hash of a compound term's first symbols, or None if there is a variable among them."""
    symbols: list[Hashable] = []
    pending = [term]
    while pending and len(symbols) < _MOST_HASHED:
        term = pending.pop()
        while type(term) is Ref:
            term = term.value
        if term is None:
            return None
        if type(term) is tuple:
            symbols.append(term[0])
            pending += term[:0:-1]
        else:
            symbols.append(term.hex() if type(term) is float else term)  # NaN unifies with NaN
    return hash(tuple(symbols))
