"""Ways through a term that leave Python's stack alone, and end even if the term is cyclic."""

from collections.abc import Callable, Generator, Iterator
from itertools import islice, repeat
from typing import Any, TypeAlias

from fraclog.prolog.terms import Ref, Term, arguments_of, deref, make_list
from fraclog.support.budget import LONG, check_budget, paced
from fraclog.support.errors import FraclogError
from fraclog.support.limits import Limit

TERM_SIZE = Limit("TERM_SIZE", 20_000_000, "the number of subterms in a term written out in full")

Recursion: TypeAlias = Generator[Any, Any, Term]
"""A recursive function written as a generator: it yields each call, and is sent the result."""

_SMALL = 150
"""The most compound terms that are rebuilt on Python's own stack."""

_FEW_SUBTERMS = 1000
"""Up to this many are simply counted, with no record of which have been met."""

# Python's parser refuses deeply nested source, and a huge term would not repay compiling.
_MOST_CELLS, _MOST_DEPTH = 300, 25

_NOT_CONSTANT = frozenset({tuple, Ref})

_OPEN = object()
"""Stands for a compound term that is still being rebuilt. To meet it again is to find a cycle."""


class CyclicTermError(FraclogError):
    """A term that contains itself."""

    def __init__(
        self, message: str = "the term is cyclic: it contains itself, as X does after X = f(X)"
    ) -> None:
        super().__init__(message)


def trampoline(call: Recursion) -> Term:
    """The result of a `Recursion`, whose calls are kept in a list and not on Python's stack."""
    calls, result, made = [call], None, 0
    while calls:
        try:
            calls.append(calls[-1].send(result))
            result, made = None, made + 1
            if not made % LONG:
                check_budget()
        except StopIteration as stop:
            calls.pop()
            result = stop.value
    return result


def is_compound(term: Term, name: str, arity: int) -> bool:
    """Whether a dereferenced term is a compound term with this name and arity."""
    return type(term) is tuple and term[0] == name and len(term) == arity + 1


def unqualified(term: Term) -> Term:
    """The term without any `module:` before it."""
    term = deref(term)
    modules = 0
    while is_compound(term, ":", 2) and type(deref(term[1])) is str:
        term = deref(term[2])
        modules += 1
        if modules == _SMALL:  # so many may be a cycle
            check_size(term)
    return term


def unroll(term: Term) -> tuple[list[Term], Term]:
    """A list's dereferenced items, and what ends it: NIL if it is a proper list."""
    items: list[Term] = []
    mark, count, due = None, 0, LONG
    while True:
        match term:
            case ("[|]", item, term):
                while type(item) is Ref and item.value is not None:
                    item = item.value
                items.append(item)
                if term is mark:
                    raise CyclicTermError
                count += 1
                if count == due:  # a mark that moves ever less often meets any cycle (Brent)
                    mark, due = term, 2 * due
                    check_budget()
            case _ if type(term) is Ref and term.value is not None:
                term = term.value
            case _:
                return items, term


def is_small(term: Term) -> bool:
    """Whether a term with no bound variable is small enough to recurse over or to compile."""
    level, cells = [term], 0
    for _ in range(_MOST_DEPTH):
        level = [part for outer in level for part in arguments_of(outer)]
        cells += len(level)
        if not level or cells > _MOST_CELLS:
            break
    return not level


def check_size(term: Term) -> int:
    """The number of subterms. Refuses a cyclic term, or shared parts that unfold to too many."""
    parts = [term]
    for part in parts:  # the list grows
        while type(part) is Ref:
            part = part.value
        if type(part) is tuple:
            parts += part[1:]
            if len(parts) > _FEW_SUBTERMS:
                return _check_large_size(deref(term))
    return len(parts)


def _check_large_size(term: Term) -> int:
    sizes = {id(term): 0}  # 0 while the term is still being measured
    # Each open term, its unread arguments, and the total when it was opened.
    path = [(term, iter(term[1:]), 0)]
    total, limit = 0, LONG
    while path:
        for argument in path[-1][1]:
            argument = deref(argument)
            if type(argument) is not tuple:
                total += 1
            elif id(argument) not in sizes:
                sizes[id(argument)] = 0
                if not len(sizes) % LONG:
                    check_budget()
                path.append((argument, iter(argument[1:]), total))
                break
            elif sizes[id(argument)]:
                total += sizes[id(argument)]
            else:
                raise CyclicTermError
        else:
            done, _, before = path.pop()
            total += 1
            sizes[id(done)] = total - before
            if total > limit:
                limit = TERM_SIZE.value  # reading it would take longer than a small term's walk
                TERM_SIZE.check(total)
    return total


def check_long_walk(term: Term, due: int) -> int:
    """Keep a long walk from running away on a cyclic or huge term. Short walks never call it.

    Args:
        term: The whole term that is being walked.
        due: The number of steps that the walk has just passed, which is `LONG` the first time.

    Returns:
        The number of steps after which to call this again.
    """
    if due == LONG:
        check_size(term)
    check_budget()
    return due + LONG


def substitute(term: Term, replace: Callable[[Ref], Term]) -> Term:
    """The term with its bindings followed, and `replace(v)` for each unbound variable.

    What a large term shares stays shared, and a cyclic term is refused. `replace` may be asked
    about a variable more than once.
    """
    try:
        return _substitute_small(term, replace, repeat(None, _SMALL))
    except _NotSmallError:
        pass
    items, tail = unroll(term)
    if type(tail) is tuple or tuple in map(type, items):
        return _substitute_any(deref(term), replace)
    # A flat list, the commonest large term, shares nothing and needs no record of what is built.
    items = [replace(item) if type(item) is Ref else item for item in paced(items)]
    return make_list(items, replace(tail) if type(tail) is Ref else tail)


class _NotSmallError(Exception):
    pass


def _substitute_small(term: Term, replace: Callable[[Ref], Term], fuel: Iterator[None]) -> Term:
    """By recursion, which is three times as quick, at one unit of fuel for each compound term."""
    while type(term) is Ref:
        if term.value is None:
            return replace(term)
        term = term.value
    for _ in fuel:
        # The commonest arities need no loop, and their constants no call.
        match term:
            case (name, left, right):
                if type(left) in _NOT_CONSTANT:
                    left = _substitute_small(left, replace, fuel)
                if type(right) in _NOT_CONSTANT:
                    right = _substitute_small(right, replace, fuel)
                return (name, left, right)
            case (name, only):
                if type(only) in _NOT_CONSTANT:
                    only = _substitute_small(only, replace, fuel)
                return (name, only)
        if type(term) is not tuple:
            return term
        parts = []
        for part in term:
            if type(part) in _NOT_CONSTANT:
                part = _substitute_small(part, replace, fuel)
            parts.append(part)
        return tuple(parts)
    raise _NotSmallError


def _substitute_any(term: Term, replace: Callable[[Ref], Term]) -> Term:
    built: dict[int, Any] = {}  # the result for each compound term, by its identity
    above = []  # the terms whose rebuilding waits for this one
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
                            check_budget()
                        above.append((term, unread, parts))
                        term, unread, parts = part, iter(part), []
                        break  # start on the argument's own parts
                    if known is _OPEN:
                        raise CyclicTermError
                    part = known
            parts.append(part)
        else:  # every part has been read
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
    if type(term) is tuple:  # most solutions and errors have only constants for arguments
        parts = []
        for part in term:
            while type(part) is Ref:
                part = part.value
            if part is None or type(part) is tuple:
                break
            parts.append(part)
        else:
            return tuple(parts)
    return substitute(term, Renaming().__getitem__)


def resolve(term: Term) -> Term:
    """The term as it stands now, with the same unbound variables and no bound ones."""
    return substitute(term, lambda variable: variable)


def is_acyclic(term: Term) -> bool:
    """Whether the term is finite, which after X = f(X) it is not."""
    is_open: dict[int, bool] = {}  # for each compound term that has been met, by its identity
    pending = [term]
    while pending:
        part = pending.pop()
        while type(part) is Ref:
            part = part.value
        if type(part) is list:  # all within this compound term has been seen
            is_open[part[0]] = False
        elif type(part) is tuple and id(part) not in is_open:
            is_open[id(part)] = True
            pending += [id(part)], *part[1:]
            if not len(is_open) % LONG:
                check_budget()
        elif type(part) is tuple and is_open[id(part)]:
            return False
    return True


def variables(term: Term) -> Iterator[Ref]:
    """Each unbound variable once, from left to right."""
    found, entered = set(), set()
    pending, steps = [term], 0
    while pending:
        term = pending.pop()
        while True:
            if type(term) is Ref:
                if term.value is None and term not in found:
                    found.add(term)
                    yield term
                term = term.value  # None, if it is unbound, is passed over like a constant
                continue
            if type(term) is not tuple:
                break
            steps += 1
            if steps > _SMALL:  # it may be cyclic, or share its parts
                if id(term) in entered:
                    break
                entered.add(id(term))
                if not len(entered) % LONG:
                    check_budget()
            match term:
                case (_, left, right) if type(left) not in _NOT_CONSTANT:
                    term = right
                case (_, left, right):
                    pending.append(right)
                    term = left
                case _:
                    pending += term[:0:-1]
                    break


def is_ground(term: Term) -> bool:
    """Whether the term has no unbound variable."""
    return next(variables(term), None) is None


def subterms(term: Term) -> Iterator[Term]:
    """The term and all within it, dereferenced, in prefix order. A cyclic term is refused."""
    pending = [term]
    steps, due = 0, LONG
    while pending:
        part = pending.pop()
        while type(part) is Ref and part.value is not None:
            part = part.value
        yield part
        if type(part) is tuple:
            pending += part[:0:-1]
            steps += len(part)
            if steps > due:
                due = check_long_walk(term, due)


def has_more_subterms(term: Term, count: int) -> bool:
    """Whether `term` has more than a small `count` of subterms. It looks at no more than those."""
    return next(islice(subterms(term), count, None), None) is not None


def occurrences(term: Term) -> Iterator[Ref]:
    """Every occurrence of a variable, from left to right."""
    return (part for part in subterms(term) if type(part) is Ref)


def abridged(term: Term, cells: int = 40) -> Term:
    """The first `cells` compound terms within a term, with `...` for the rest."""

    def shorten(part: Term) -> Term:
        nonlocal cells
        part = deref(part)
        if type(part) is not tuple:
            return part
        cells -= 1
        return "..." if cells < 0 else (part[0], *map(shorten, part[1:]))

    return shorten(term)
