"""The standard order of terms, and keys that Python can sort and hash without recursing."""

import math
from typing import Any, TypeAlias

from fraclog.prolog.terms import Ref, String, Term, deref, serial
from fraclog.prolog.terms.walks import check_long_walk, subterms
from fraclog.support.budget import LONG

FlatKey: TypeAlias = tuple[Any, ...]
"""A term written out in prefix order as one tuple of numbers and strings."""

_VARIABLE, _NUMBER, _STRING, _NIL, _ATOM, _COMPOUND = range(6)


def _rank(term: Term) -> FlatKey:
    """What decides a dereferenced term's place, its arguments aside."""
    kind = type(term)
    if kind is str:
        return (_ATOM, term)
    if kind is int:
        return (_NUMBER, term, 2)
    if kind is tuple:
        return (_COMPOUND, len(term), term[0])
    if kind is float:
        # A float comes before an equal integer, -0.0 before 0.0, and NaN before every number.
        if math.isnan(term):
            return (_NUMBER, -math.inf, -2)
        return (_NUMBER, term, math.copysign(1, term))
    if kind is Ref:
        return (_VARIABLE, serial(term))
    return (_STRING, term.text) if kind is String else (_NIL,)


def compare(left: Term, right: Term) -> int:
    """-1, 0 or 1, as `left` comes before, with or after `right`."""
    left, right = deref(left), deref(right)
    if type(left) is type(right) and type(left) in (int, str):
        return int(left > right) - int(left < right)
    both = ("-", left, right)
    pending = [(left, right)]
    steps, due = 0, LONG
    while pending:
        left, right = map(deref, pending.pop())
        if left is right:
            continue
        left_rank, right_rank = _rank(left), _rank(right)
        if left_rank != right_rank:
            return -1 if left_rank < right_rank else 1
        if type(left) is tuple:
            # Backwards, so that the first arguments come off the stack first.
            pending += zip(left[:0:-1], right[:0:-1], strict=True)
            steps += 1
            if steps > due:
                due = check_long_walk(both, due)
    return 0


def sort_key(term: Term) -> FlatKey:
    """A key that sorts as `term` does in the standard order, and is equal for identical terms."""
    if type(term) not in (tuple, Ref):
        return _rank(term)
    key: list[Any] = []
    for part in subterms(term):
        key += _rank(part)
    return tuple(key)


def variant_key(term: Term) -> FlatKey:
    """A key that is equal for terms that differ in nothing but the names of their variables."""
    numbers: dict[Ref, int] = {}
    key: list[Any] = []
    for part in subterms(term):
        if type(part) is Ref:
            key += (_VARIABLE, numbers.setdefault(part, len(numbers)))
        else:
            key += _rank(part)
    return tuple(key)
