"""Terms as the reader, the resolver and the store pass them around.

An atom is a `str` and a number an `int` or `float`. A compound term is the tuple
`(name, *arguments)`, the cheapest record that Python builds. A list is a chain of `[|]`/2 cells
that ends in `NIL`. Terms may nest far deeper than Python's stack, so nothing may recurse over
one, and that includes `==` and `hash`, which also confuse 1 with 1.0.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import count
from typing import Any, Final, TypeAlias

from fraclog.support.budget import CELL_BYTES, LONG, paced, reserve
from fraclog.support.limits import Limit

NESTING = Limit("NESTING", 100_000, "the nesting of a term")
INTEGER_DIGITS = Limit("INTEGER_DIGITS", 100_000, "the number of digits in an integer")

Term: TypeAlias = Any
"""str | int | float | String | Nil | Ref | tuple. Hot code tests `type(t) is`, not the checker."""

Key: TypeAlias = tuple[str, int]
"""A predicate's name and arity."""


class Ref:
    """A logic variable: unbound while `value` is None."""

    __slots__ = ("stamp", "value")

    def __init__(self) -> None:
        self.value: Term = None
        self.stamp = 0
        """Its place in the standard order, or 0 until `serial` is first asked for it."""


@dataclass(frozen=True, slots=True)
class String:
    """A Prolog string, `"like this"`, which is not the atom of the same text."""

    text: str

    def __str__(self) -> str:
        return self.text


class Nil(Enum):
    """The empty list, which in SWI-Prolog is not the atom '[]'."""

    NIL = "[]"

    __hash__ = object.__hash__  # Enum's own is written in Python, and switches look NIL up


NIL: Final = Nil.NIL
CONS: Final = "[|]"

_stamps = count(1)


def serial(variable: Ref) -> int:
    """A number that is this variable's alone, and stays so."""
    if not variable.stamp:
        variable.stamp = next(_stamps)
    return variable.stamp


def deref(term: Term) -> Term:
    """What `term` stands for: itself, or the end of its chain of bound variables."""
    while type(term) is Ref and term.value is not None:
        term = term.value
    return term


def make_list(items: Sequence[Term], tail: Term = NIL) -> Term:
    """The Prolog list of `items`, which ends in `tail`."""
    backwards: Iterable[Term] = reversed(items)
    if len(items) > LONG:
        reserve(len(items) * CELL_BYTES)
        backwards = paced(backwards)
    for item in backwards:
        tail = (CONS, item, tail)
    return tail


def key_of(head: Term) -> Key:
    """The name and arity of a dereferenced atom or compound term."""
    return (head[0], len(head) - 1) if type(head) is tuple else (head, 0)


def arguments_of(head: Term) -> tuple[Term, ...]:
    """The arguments of a dereferenced term. Only a compound term has any."""
    return head[1:] if type(head) is tuple else ()


def make_term(name: str, arguments: Sequence[Term]) -> Term:
    """The compound term with this name and these arguments, or the atom if there are none."""
    return (name, *arguments) if arguments else name
