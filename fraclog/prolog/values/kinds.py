"""The classes of values, and the term for a value. A value prints by way of its term."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Ref, String, Term, make_list
from fraclog.prolog.terms.integers import integer_text
from fraclog.prolog.terms.walks import TERM_SIZE, CyclicTermError
from fraclog.support.budget import LONG
from fraclog.support.errors import FraclogError

Value: TypeAlias = Any
"""str | int | float | list | String | Var | Compound"""

SHARED_TYPES = frozenset({str, int, float, String})
"""A constant of one of these types is the same object as a term and as a value."""


@dataclass(frozen=True, slots=True)
class Var:
    """An unbound variable.

    Args:
        name: Equal names are the same variable, except for `_`.
    """

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True, init=False, eq=False, repr=False)
class Compound:
    """A compound term. As in Prolog, `f(1)` is not `f(1.0)`.

    Args:
        name: The functor's name.
        args: Its arguments, one or more.

    >>> date = Compound("date", [1819, "May", 24])
    >>> date.args
    (1819, 'May', 24)
    >>> print(date)
    date(1819,'May',24)
    """

    name: str
    args: tuple[Value, ...]

    def __init__(self, name: str, args: Iterable[Value]) -> None:
        if not isinstance(name, str) or isinstance(args, str) or not np.iterable(args):
            raise FraclogError("Compound takes a name and a list of arguments: Compound('f', [1])")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "args", tuple(args))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Compound):
            return NotImplemented
        return _comparison_key(self) == _comparison_key(other)

    def __hash__(self) -> int:
        return hash(_comparison_key(self))

    def __reduce__(self) -> tuple[Any, ...]:
        # pickle and deepcopy recurse, so they are given the term as a flat list.
        return _from_postfix, (_postfix(self),)

    def __str__(self) -> str:
        variables: dict[Var, Ref] = {}
        term = from_python(self, variables)
        return write_term(term, names={ref: var.name for var, ref in variables.items()})

    def __repr__(self) -> str:
        return _repr(self)


class DeepList(list[Value]):
    """A list that lies far inside others.

    Python recurses to print, compare, copy or pickle a list. This one is where that stops.
    """

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list) and _comparison_key(self) == _comparison_key(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce_ex__(self, _protocol: object) -> tuple[Any, ...]:
        return _from_postfix, (_postfix(self),)

    def __repr__(self) -> str:
        return _repr(self)


def _repr(value: Value) -> str:
    pieces, comma = [], ""
    for part, closing in _walk(value):
        if closing:
            pieces.append(_closing_text(part))
        else:
            pieces.append(comma + _opening_text(part))
        has_just_opened = not closing and _parts(part) is not None
        comma = "" if has_just_opened else ", "
    return "".join(pieces)


def _postfix(value: Value) -> list[tuple[Any, ...]]:
    """The parts, each after its own: (leaf,), (name, arity), or (type, length) for a list."""
    steps: list[tuple[Any, ...]] = []
    for part, closing in _walk(value):
        parts = _parts(part)
        if parts is None:
            steps.append((part,))
        elif closing and isinstance(part, Compound):
            steps.append((part.name, len(parts)))
        elif closing:
            steps.append((DeepList if type(part) is DeepList else list, len(parts)))
    return steps


def _from_postfix(steps: Iterable[tuple[Any, ...]]) -> Value:
    stack: list[Value] = []
    for step in steps:
        if len(step) == 1:
            stack.append(step[0])
        else:
            kind, count = step
            start = len(stack) - count
            parts = stack[start:]
            stack[start:] = [Compound(kind, parts) if isinstance(kind, str) else kind(parts)]
    return stack[0]


def _opening_text(part: Value) -> str:
    if isinstance(part, Compound):
        return f"Compound({part.name!r}, ("
    if _is_sequence(part):
        return "["
    return integer_text(part) if type(part) is int else repr(part)


def _closing_text(part: Value) -> str:
    if not isinstance(part, Compound):
        return "]"
    return ",))" if len(part.args) == 1 else "))"


def from_python(value: Value, variables: dict[Var, Ref] | None = None) -> Term:
    """The term for a value.

    Tuples and numpy arrays are lists, numpy scalars are numbers, and a bool is true or false.

    Args:
        value: A Value, however deep.
        variables: The variable for each Var. It gains the new ones.
    """
    if type(value) in (str, int, float):
        return value
    variables = {} if variables is None else variables
    # The terms made so far for each list or Compound that is open.
    built: list[list[Term]] = [[]]
    for part, closing in _walk(value):
        if closing:
            terms = built.pop()
            built[-1].append(
                _compound(part, terms) if isinstance(part, Compound) else make_list(terms)
            )
        elif type(part) in (str, int, float):
            built[-1].append(part)
        elif _parts(part) is None:
            built[-1].append(_leaf(part, variables))
        else:
            built.append([])
    return built[0][0]


def _compound(compound: Compound, arguments: list[Term]) -> Term:
    if not arguments:
        raise FraclogError(f"a Compound needs an argument; for the atom, pass {compound.name!r}")
    # `str.__str__` gives a plain str for a subclass, such as numpy's or an Enum's.
    return (str.__str__(compound.name), *arguments)


def _leaf(value: Value, variables: dict[Var, Ref]) -> Term:
    if isinstance(value, np.ndarray) and value is not np.ma.masked:  # it has no dimensions
        return from_python(value[()], variables)
    if isinstance(value, Var) and isinstance(value.name, str):
        return Ref() if value.name == "_" else variables.setdefault(value, Ref())
    if isinstance(value, String) and isinstance(value.text, str):
        return String(str.__str__(value.text))
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
        return int(value)
    if isinstance(value, float | np.floating):
        return float(value)
    raise FraclogError(
        f"{'None' if value is None else 'a value of type ' + type(value).__name__} has no Prolog "
        "term; pass a str, int, float, list, String, Var or Compound"
    )


def _is_sequence(value: Value) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _parts(value: Value) -> Sequence[Value] | None:
    """A Compound's arguments or a list's items; None for anything else."""
    if type(value) in SHARED_TYPES:
        return None
    if isinstance(value, Compound):
        return value.args
    return value if _is_sequence(value) else None


def _walk(value: Value) -> Iterator[tuple[Value, bool]]:
    """Every part in writing order. A list or Compound comes again, with True, when it closes."""
    path: list[tuple[Value, Iterator[Value]]] = [(None, iter([value]))]
    inside: set[int] = set()
    size = 0
    while path:
        for part in path[-1][1]:
            yield part, False
            if (parts := _parts(part)) is not None:
                if id(part) in inside:
                    raise CyclicTermError("a list that contains itself has no Prolog term")
                size += len(parts)
                if size > LONG:
                    TERM_SIZE.check(size)
                inside.add(id(part))
                path.append((part, iter(parts)))
                break
        else:
            done = path.pop()[0]
            inside.discard(id(done))
            if path:
                yield done, True


def _comparison_key(value: Value) -> tuple[object, ...]:
    """A flat tuple that is equal for equal terms."""
    return tuple(None if closing else _part_key(part) for part, closing in _walk(value))


def _part_key(part: Value) -> object:
    if isinstance(part, Compound):
        return (Compound, part.name)
    if isinstance(part, np.ndarray) and not part.ndim:
        part = part.item()
    if isinstance(part, float | np.floating):
        return (float, float(part).hex())
    if isinstance(part, bool | np.bool_):
        return "true" if part else "false"
    return list if _is_sequence(part) else part
