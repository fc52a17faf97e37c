"""Walks over whole terms: copying, listing variables, finding cycles. None uses Python's stack."""

from collections.abc import Callable, Iterator
from typing import Any

from fraclog.prolog.budget import LONG, pulse
from fraclog.prolog.terms import Ref, Term, deref
from fraclog.prolog.walks import CyclicTermError, check_size, unroll

_OPEN = object()


def substitute(term: Term, replace: Callable[[Ref], Term]) -> Term:
    """The term with its bindings followed, and `replace(v)` for each unbound variable.

    What was shared stays shared, and a cyclic term is refused.
    """
    term = deref(term)
    if type(term) is not tuple:
        return replace(term) if type(term) is Ref else term
    built: dict[int, Any] = {}
    above = []
    unread = iter(term)
    parts: list[Term] = []
    while True:
        for part in unread:
            while type(part) is Ref:
                if part.value is None:
                    part = replace(part)
                    break
                part = part.value
            else:
                if type(part) is tuple:
                    known = built.get(id(part))
                    if known is None:
                        built[id(part)] = _OPEN
                        if not len(built) % LONG:
                            pulse()
                        above.append((term, unread, parts))
                        term, unread, parts = part, iter(part), []
                        break
                    if known is _OPEN:
                        raise CyclicTermError
                    part = known
            parts.append(part)
        else:
            whole = built[id(term)] = tuple(parts)
            if not above:
                return whole
            term, unread, parts = above.pop()
            parts.append(whole)


class Renaming(dict[Ref, Ref]):
    """A fresh variable for each variable that is looked up."""

    def __missing__(self, variable: Ref) -> Ref:
        fresh = self[variable] = Ref()
        return fresh


def copy(term: Term) -> Term:
    """A copy with fresh variables, which backtracking cannot touch."""
    return substitute(term, Renaming().__getitem__)


def resolve(term: Term) -> Term:
    """The term as it stands now, with the same unbound variables and no bound ones."""
    return substitute(term, lambda variable: variable)


def is_acyclic(term: Term) -> bool:
    try:
        resolve(term)
    except CyclicTermError:
        return False
    return True


def variables(term: Term) -> Iterator[Ref]:
    """Each unbound variable once, from left to right."""
    seen = set()
    pending = [term]
    while pending:
        term = deref(pending.pop())
        if type(term) in (tuple, Ref) and id(term) not in seen:
            seen.add(id(term))
            if not len(seen) % LONG:
                pulse()
            if type(term) is Ref:
                yield term
            else:
                pending += term[:0:-1]


def is_ground(term: Term) -> bool:
    return next(variables(term), None) is None


def subterms(term: Term) -> Iterator[Term]:
    """The term and all within it, dereferenced, in prefix order. A cyclic term is refused."""
    pending = [term]
    compounds = 0
    while pending:
        part = pending.pop()
        while type(part) is Ref and part.value is not None:
            part = part.value
        yield part
        if type(part) is tuple:
            pending += part[:0:-1]
            compounds += 1
            if not compounds % LONG:
                check_long(term, compounds)


def check_long(term: Term, steps: int) -> None:
    """What a walk over `term` does every `LONG` steps, so that it neither hangs nor overruns."""
    if steps == LONG:
        check_size(term)
    pulse()


def split_list(term: Term) -> tuple[list[Term], Term]:
    """A list's dereferenced items, and its tail, which is `NIL` if the list is proper."""
    items, tail = unroll(term)
    if len(items) > LONG:
        pulse()
    return [deref(item) if type(item) is Ref else item for item in items], tail


def abridged(term: Term, cells: int = 40) -> Term:
    """The first few cells of a term, with `...` for the rest."""

    def shorten(part: Term) -> Term:
        nonlocal cells
        part = deref(part)
        if type(part) is not tuple:
            return part
        cells -= 1
        return "..." if cells < 0 else (part[0], *map(shorten, part[1:]))

    return shorten(term)
