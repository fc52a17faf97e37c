"""Hash keys for whatever a goal binds: several arguments, a whole list, or part of a term.

A goal's *pattern* says where it is bound. Under a pattern, a goal or a clause's head has a list of
*parts*, one for each bound place, and two that differ in a part cannot unify. So clauses can be
filed under the hash of their parts. The hash only picks candidates, which are still decoded from
the discs and unified.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeAlias

from fraclog.prolog.terms import NIL, Ref, Term

Pattern: TypeAlias = tuple["bool | Pattern", ...]
"""For each argument: False if it is ignored, True if it counts whole, or its own arguments'."""

Parts: TypeAlias = list[Hashable]
"""A part is None where a clause has a variable, and so may match anything."""

DEEPEST, WIDEST = 12, 64
"""The depth and the arity up to which an index looks inside a term that has variables."""

MOST_HASHED = 2048
"""Of a larger term only so many symbols are hashed, which bounds the cost of a call."""

_MOST_PARTS = 128
"""An argument is looked into no further once it has given so many, for it may be cyclic."""


def pattern_of(
    arguments: Sequence[Term], parts: Parts, most: int, levels: int, until: int = 0
) -> Pattern:
    """A goal's pattern.

    Args:
        arguments: The goal's arguments.
        parts: A list, to which the goal's parts are added. None of them is None.
        most: How many symbols of a compound term to hash.
        levels: How far to look into an argument that is partly bound.
        until: Inside such an argument, the number of parts at which to stop.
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
        whole = _hash_of_ground(term, most)
        if whole is not None:
            parts.append(whole)
            pattern.append(True)
            continue
        enough = until or len(parts) + min(most, _MOST_PARTS)
        if levels and len(term) - 1 <= WIDEST and len(parts) < enough:
            parts.append(term[0])
            pattern.append(pattern_of(term[1:], parts, most, levels - 1, enough))
        else:
            pattern.append(False)
    return tuple(pattern)


def parts_of(arguments: Sequence[Term], pattern: Pattern, most: int) -> Parts:
    """The parts that a clause's head, with these `arguments`, has under `pattern` and `most`."""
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
                parts += term[0], *parts_of(term[1:], bound, most)
            elif term is None:  # a variable matches any such goal
                parts += None, *parts_of([None] * len(bound), bound, most)
            else:  # and anything else none, since no name is ()
                parts += (), *parts_of([NIL] * len(bound), bound, most)
        elif type(term) is tuple:
            parts.append(_hash_of_ground(term, most))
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


def _hash_of_ground(term: Term, most: int) -> int | None:
    symbols = first_symbols(term, most)
    return None if symbols is None else hash(tuple(symbols))


def first_symbols(term: Term, most: int) -> list[Hashable] | None:
    """The symbols of a `term` up to the `most`, or None if there is a variable among them."""
    symbols: list[Hashable] = []
    pending = [term]
    while pending and len(symbols) < most:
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
    return symbols
