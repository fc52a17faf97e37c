"""The standard order of terms, and keys that Python can sort and hash without recursing."""

import math
from typing import Any, TypeAlias

from fraclog.prolog.terms import Ref, String, Term, deref, serial
from fraclog.prolog.terms.walks import check_long_walk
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
    whole_left, whole_right = left, right
    pending: Any = None  # a linked list of the pairs of arguments that are still to be compared
    steps, due = 0, LONG
    while True:
        while type(left) is Ref and left.value is not None:
            left = left.value
        while type(right) is Ref and right.value is not None:
            right = right.value
        kind = type(left)
        if left is right:
            pass
        elif kind is not type(right):
            return -1 if _rank(left) < _rank(right) else 1
        elif kind is int or kind is str:
            if left != right:
                return -1 if left < right else 1
        elif kind is tuple and left[0] == right[0]:
            steps += 1
            if steps > due:
                due = check_long_walk(("-", whole_left, whole_right), due)
            match left:
                case (_, a, left_rest):
                    match right:
                        case (_, b, right_rest):
                            if a is b:
                                left, right = left_rest, right_rest
                            else:
                                pending = (left_rest, right_rest, pending)
                                left, right = a, b
                            continue
            if len(left) != len(right):
                return -1 if len(left) < len(right) else 1
            # Backwards, so that the first arguments come off the list first.
            for place in range(len(left) - 1, 0, -1):
                pending = (left[place], right[place], pending)
        elif (left_rank := _rank(left)) != (right_rank := _rank(right)):
            return -1 if left_rank < right_rank else 1
        if pending is None:
            return 0
        left, right, pending = pending


def sort_key(term: Term) -> FlatKey:
    """A key that sorts as `term` does in the standard order, and is equal for identical terms."""
    if type(term) is Ref:
        term = deref(term)
    return _flattened(term, None) if type(term) is tuple else _rank(term)


def variant_key(term: Term, numbers: dict[Ref, int] | None = None) -> FlatKey:
    """A key that is equal for terms that differ in nothing but the names of their variables.

    Args:
        term: The term.
        numbers: An empty dictionary, if the caller wants it filled with the variables in order.
    """
    return _flattened(term, {} if numbers is None else numbers)


def _flattened(term: Term, numbers: dict[Ref, int] | None) -> FlatKey:
    """The ranks of all the subterms. Given `numbers`, variables are numbered as they are met."""
    key: list[Any] = []
    pending: list[Term] = []
    part, steps, due = term, 0, LONG
    while True:
        kind = type(part)
        # The three commonest cases of `_rank` are spared a call.
        if kind is tuple:
            steps += 1
            if steps > due:
                due = check_long_walk(term, due)
            match part:
                case (name, part, right):
                    key += (_COMPOUND, 3, name)
                    pending.append(right)
                    continue
            key += (_COMPOUND, len(part), part[0])
            pending += part[:0:-1]
            steps += len(part)
        elif kind is str:
            key += (_ATOM, part)
        elif kind is int:
            key += (_NUMBER, part, 2)
        elif kind is Ref and part.value is not None:
            part = part.value
            continue
        elif kind is Ref and numbers is not None:
            key += (_VARIABLE, numbers.setdefault(part, len(numbers)))
        else:
            key += _rank(part)
        if not pending:
            return tuple(key)
        part = pending.pop()
