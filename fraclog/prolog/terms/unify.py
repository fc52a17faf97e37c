"""Unification (Robinson 1965), without the occurs check."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from fraclog.prolog.terms import Ref, Term, serial
from fraclog.support.budget import LONG, check_budget

Recorder: TypeAlias = Callable[[Ref], bool | None]
"""Told of each variable just bound. It returns true to veto the binding, and the unification."""

_STRIDE = 32


class _MetPairs:
    """Pairs of compound terms that a walk over two terms has entered.

    To enter each only once ends cycles, and keeps shared subterms from costing 2^n. But noting a
    pair costs more than a step, so only one in `_STRIDE` is noted until some pair comes twice.
    """

    def __init__(self) -> None:
        self._noted: set[tuple[int, int]] = set()
        self.stride = _STRIDE
        """How many steps to take before the next pair is noted."""

    def is_new(self, left: Term, right: Term) -> bool:
        """Note the pair of `left` and `right`, and say whether that is for the first time."""
        pair = id(left), id(right)
        if pair in self._noted:
            self.stride = 1
            return False
        self._noted.add(pair)
        if not len(self._noted) % (LONG // _STRIDE):
            check_budget()
        return True


def unify(left: Term, right: Term, record: Recorder) -> bool:
    """Make two terms equal, or return False. Bindings made before a failure are not undone.

    Args:
        left: One term.
        right: The other term.
        record: Told of each binding.
    """
    while type(right) is Ref and right.value is not None:
        right = right.value
    while type(left) is Ref:
        if left.value is None:
            if type(right) is Ref:
                return _unify_variables(left, right, record)
            left.value = right
            return not record(left)
        left = left.value
    if type(right) is Ref:
        right.value = left
        return not record(right)
    if left is right:
        return True
    kind = type(left)
    if kind is not type(right):
        return False
    if kind is tuple:
        return left[0] == right[0] and _unify_compounds(left, right, record)
    # Floats are the same if they are written the same: NaN is NaN, and 0.0 is not -0.0.
    return left.hex() == right.hex() if kind is float else left == right  # type: ignore[no-any-return]


def _unify_variables(left: Ref, right: Ref, record: Recorder) -> bool:
    """A variable that others are bound to stays free, or a row of aliases would be a long chain."""
    if left is right:
        return True
    right_stamp = right.stamp or serial(right)
    if 0 < left.stamp < right_stamp:
        left, right = right, left
    left.value = right
    return not record(left)


def _unify_compounds(left: Term, right: Term, record: Recorder) -> bool:
    """The names are compared like any arguments. Much of a search's time is spent here."""
    pending: Any = None  # a linked list of the pairs of compound terms that are still to be unified
    met, until_noted = None, _STRIDE
    while True:
        if len(left) != len(right):
            return False
        place = 0
        for a in left:
            b = right[place]
            place += 1
            if a is b:
                continue
            while type(b) is Ref and b.value is not None:
                b = b.value
            while type(a) is Ref:
                if a.value is None:
                    if type(b) is Ref:
                        if not _unify_variables(a, b, record):
                            return False
                    else:
                        a.value = b
                        if record(a):
                            return False
                    break
                a = a.value
            else:
                if type(b) is Ref:
                    b.value = a
                    if record(b):
                        return False
                elif type(a) is str or type(a) is type(b) is int:
                    if a != b:
                        return False
                elif type(a) is tuple and type(b) is tuple:
                    if a is not b:
                        pending = (a, b, pending)
                elif not unify(a, b, record):
                    return False
        while pending is not None:
            left, right, pending = pending
            until_noted -= 1
            if until_noted:
                break
            met = met or _MetPairs()
            is_new, until_noted = met.is_new(left, right), met.stride
            if is_new:
                break
        else:
            return True


def unify_all(lefts: Sequence[Term], rights: Sequence[Term], record: Recorder) -> bool:
    """As `unify`, for a clause's arguments and a call's. The commonest cases are inline."""
    place = 0
    for right in rights:  # on so few items, enumerate and zip cost as much as the loop
        left = lefts[place]
        place += 1  # noqa: SIM113
        while type(right) is Ref and right.value is not None:
            right = right.value
        if type(right) is Ref and type(left) is not Ref:
            right.value = left
            if record(right):
                return False
        elif left is not right and not unify(left, right, record):
            return False
    return True


def _veto(variable: Ref) -> bool:
    variable.value = None
    return True


def identical(left: Term, right: Term) -> bool:
    """Whether the terms unify with nothing bound, which is ==/2."""
    return unify(left, right, _veto)


def are_variants(left: Term, right: Term) -> bool:
    """Whether the terms differ only in the names of their variables. It stops at a difference."""
    to_right: dict[Ref, Ref] = {}
    to_left: dict[Ref, Ref] = {}
    met, until_noted = None, _STRIDE
    pending = [((left,), (right,))]
    while pending:
        lefts, rights = pending.pop()
        if len(lefts) != len(rights):
            return False
        until_noted -= 1
        if not until_noted:
            met = met or _MetPairs()
            is_new, until_noted = met.is_new(lefts, rights), met.stride
            if not is_new:
                continue
        place = 0
        for a in lefts:
            b = rights[place]
            place += 1  # noqa: SIM113
            while type(a) is Ref and a.value is not None:
                a = a.value
            while type(b) is Ref and b.value is not None:
                b = b.value
            if type(a) is type(b) is tuple:
                pending.append((a, b))
            elif type(a) is type(b) is Ref:
                if to_right.setdefault(a, b) is not b or to_left.setdefault(b, a) is not a:
                    return False
            elif a is not b and not identical(a, b):
                return False
    return True


def unifier(left: Term, right: Term) -> list[tuple[Ref, Term]] | None:
    """The bindings that would unify the terms, in the order made, or None. It binds nothing."""
    bound: list[Ref] = []
    try:
        if not unify(left, right, bound.append):
            return None
        return [(ref, ref.value) for ref in bound]
    finally:
        for ref in bound:
            ref.value = None
