"""Ways through a term that leave Python's stack alone."""

from collections.abc import Generator, Iterator
from typing import Any, TypeAlias

from fraclog.errors import FraclogError
from fraclog.limits import Limit
from fraclog.prolog.terms import CONS, Ref, Term, deref

TERM_SIZE = Limit("TERM_SIZE", 20_000_000, "the number of subterms in a term written out in full")

LONG_WALK = 100_000
"""The steps after which a walk checks that it will end, so that small terms never pay for that."""

Recursion: TypeAlias = Generator[Any, Any, Term]
"""A recursive function written as a generator: it yields each call, and is sent the result."""


class CyclicTermError(FraclogError):
    """A term that contains itself."""

    def __init__(
        self, message: str = "the term is cyclic: it contains itself, as X does after X = f(X)"
    ) -> None:
        super().__init__(message)


def trampoline(call: Recursion) -> Term:
    """Run a recursion on the heap."""
    calls, result = [call], None
    while calls:
        try:
            calls.append(calls[-1].send(result))
            result = None
        except StopIteration as stop:
            calls.pop()
            result = stop.value
    return result


def is_compound(term: Term, name: str, arity: int) -> bool:
    return type(term) is tuple and term[0] == name and len(term) == arity + 1


def unqualified(term: Term) -> Term:
    """The term without any `module:` before it."""
    term = deref(term)
    if is_compound(term, ":", 2):
        check_size(term)
    while is_compound(term, ":", 2) and type(deref(term[1])) is str:
        term = deref(term[2])
    return term


def unroll(term: Term) -> tuple[list[Term], Term]:
    """A list's elements, and what ends it: NIL if it is a proper list."""
    items = []
    term = deref(term)
    while type(term) is tuple and term[0] == CONS and len(term) == 3:
        items.append(term[1])
        term = deref(term[2])
        if len(items) == LONG_WALK:
            _check_ends(term)
    return items, term


def _check_ends(cell: Term) -> None:
    """Refuse a list that runs in a circle (Brent's algorithm)."""
    mark, steps = None, 0
    while type(cell) is tuple and cell[0] == CONS and len(cell) == 3:
        if cell is mark:
            raise CyclicTermError
        steps += 1
        if steps & (steps - 1) == 0:
            mark = cell
        cell = deref(cell[2])


def check_size(term: Term) -> None:
    """Refuse a cyclic term, or one whose shared parts would unfold to an unwritable size."""
    term = deref(term)
    if type(term) is not tuple:
        return
    sizes = {id(term): 0}  # 0 while the term is still being measured
    path = [(term, iter(term[1:]), 0)]
    total, limit = 0, TERM_SIZE.value
    while path:
        for argument in path[-1][1]:
            argument = deref(argument)
            if type(argument) is not tuple:
                total += 1
            elif id(argument) not in sizes:
                sizes[id(argument)] = 0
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
                TERM_SIZE.check(total)


class SizeGuard:
    """Counts the steps of a walk over `term`, and checks its size once they are many."""

    __slots__ = ("_left", "_term")

    def __init__(self, term: Term) -> None:
        self._term, self._left = term, LONG_WALK

    def count(self, steps: int) -> None:
        if 0 <= self._left < steps:
            check_size(self._term)
        self._left -= steps


def occurrences(term: Term) -> Iterator[Ref]:
    """Every occurrence of a variable, from left to right."""
    check_size(term)
    pending = [term]
    while pending:
        part = deref(pending.pop())
        if type(part) is Ref:
            yield part
        elif type(part) is tuple:
            pending += part[:0:-1]
