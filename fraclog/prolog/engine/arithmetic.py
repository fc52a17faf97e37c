"""Arithmetic as SWI-Prolog does it, over unbounded integers and floats, without rationals."""

import math
import operator
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property, partial
from typing import Any

from fraclog.prolog.engine.evaluables import BINARY, TERNARY, UNARY, Number, check_bits, on_integers
from fraclog.prolog.errors import IsoError, domain_error, evaluation_error, indicator, type_error
from fraclog.prolog.terms import CONS, NIL, Key, Ref, String, Term, deref, key_of
from fraclog.prolog.terms.walks import check_long_walk
from fraclog.support.budget import LONG

_IS = ("is", 2)
_SUMS = ("+", "-")

_MOST_RECURSION, _RIGHT_TURN = 120, 30
"""Long expressions lean to the left. Charging more for a turn to the right bounds the work that
recursion, which checks no budget, can do on a term whose parts are shared."""

ORDINARY = 1e300
"""A result nearer to zero than this is finite and cheap, and needs no further check."""


def evaluate(expression: Term, depth: int = 0) -> Number:
    """The value of an arithmetic expression.

    Args:
        expression: The expression.
        depth: How deep this call is within another. Only shallow ones use Python's stack.
    """
    while type(expression) is Ref and expression.value is not None:
        expression = expression.value
    kind = type(expression)
    if kind is int or kind is float:
        return expression
    match expression:
        case (name, left, right) if name in _BINARY and depth < _MOST_RECURSION:
            if type(left) is not int:
                left = evaluate(left, depth + 1)
            if type(right) is not int:
                right = evaluate(right, depth + _RIGHT_TURN)
            if name in _SUMS and type(left) is int and type(right) is int:
                return left + right if name == "+" else left - right
            return _BINARY[name](left, right)
        case (name, operand) if name in _UNARY and depth < _MOST_RECURSION:
            return _UNARY[name](evaluate(operand, depth + 1))
    return _evaluate_any(expression)


def _evaluate_any(expression: Term) -> Number:
    """The slower way, which takes every function and does not use Python's stack."""
    values: list[Number] = []
    pending = [expression]
    steps, due = 0, LONG
    while pending:
        term = deref(pending.pop())
        kind = type(term)
        if kind is int or kind is float:
            values.append(term)
        elif kind is list:  # a function, whose arguments are the values from `first` on
            function, first = term
            values[first:] = (function(*values[first:]),)
        elif kind is str or (kind is tuple and key_of(term) != (CONS, 2)):
            function = FUNCTIONS.get(key_of(term)) or partial(_refuse, key_of(term))
            pending.append([function, len(values)])
            if kind is tuple:
                pending += term[:0:-1]
            steps += 1
            if steps > due:
                due = check_long_walk(expression, due)
        else:
            values.append(_character_code(term))
    return values[0]


def _character_code(term: Term) -> Number:
    """The value of "a", [a] or [97]. No other term that is not a function has one."""
    if type(term) is String and len(term.text) == 1:
        return ord(term.text)
    if type(term) is not tuple:
        raise type_error(NIL if type(term) is String else "evaluable", term).blame(_IS)
    _, item, rest = map(deref, term)
    if rest is not NIL:
        raise type_error(NIL, term).blame(_IS)
    if type(item) is int:
        return item
    if type(item) is str and len(item) == 1:
        return ord(item)
    raise type_error("character", item).blame(_IS)


def _refuse(key: Key, *arguments: Number) -> Number:
    """Stands for an unknown function. As in SWI-Prolog, its arguments' errors come first."""
    raise type_error("evaluable", indicator(key)).blame(_IS)


def _checked(function: Callable[..., Number], key: Key) -> Callable[..., Number]:
    """The function, with Python's errors as Prolog's and its result held to the limits."""

    def checked(*numbers: Number) -> Number:
        try:
            result = function(*numbers)
        except ZeroDivisionError:
            raise evaluation_error("zero_divisor").blame_function(key) from None
        except OverflowError:
            raise evaluation_error("float_overflow").blame(_IS) from None
        except ValueError:
            raise evaluation_error("undefined").blame(_IS) from None
        except IsoError as fault:
            raise fault.blame_function(key) from None
        if not -ORDINARY < result < ORDINARY:
            _check_large(result, numbers)
        return result

    return checked


def checked_result(result: Number, expression: Term) -> Number:
    """The value of an expression for which compiled code got a `result` that is not `ORDINARY`."""
    if type(result) is not int:
        return evaluate(expression)  # which can tell an overflow from an infinite operand
    check_bits(result.bit_length())
    return result


def _check_large(result: Number, operands: tuple[Number, ...]) -> None:
    """Refuse an integer past the limit, and an infinity or NaN that no operand brought."""
    if type(result) is int:
        check_bits(result.bit_length())
    elif operands and not math.isfinite(result):
        if math.isnan(result) and all(x == x for x in operands):
            raise evaluation_error("undefined").blame(_IS)
        if all(abs(x) < math.inf for x in operands):
            raise evaluation_error("float_overflow").blame(_IS)


def _random_below(bound: int) -> int:
    if bound < 1:
        raise domain_error("not_less_than_one", bound)
    return generator().randrange(bound)  # type: ignore[no-any-return]


class RandomSource:
    """The random numbers of one program, which set_random/1 seeds."""

    @cached_property
    def generator(self) -> Any:
        """A `random.Random`."""
        from random import Random  # Few queries need it, and all would pay for the import.

        return Random()


RANDOM_SOURCE: ContextVar[RandomSource] = ContextVar("RANDOM_SOURCE")
"""That of the program whose query is running."""


def generator() -> Any:
    """The running program's `random.Random`, or a new one if no query is running."""
    return (RANDOM_SOURCE.get(None) or RandomSource()).generator


_CONSTANTS: dict[str, Callable[[], Number]] = {
    "pi": lambda: math.pi,
    "e": lambda: math.e,
    "inf": lambda: math.inf,
    "infinite": lambda: math.inf,
    "nan": lambda: math.nan,
    "epsilon": lambda: math.ulp(1.0),
    "max_integer": lambda: 2**63 - 1,
    "min_integer": lambda: -(2**63),
    "max_tagged_integer": lambda: 2**60 - 1,
    "min_tagged_integer": lambda: -(2**60),
    "random": lambda: generator().random(),
    "random_float": lambda: generator().random(),
    "cputime": time.process_time,
    "realtime": lambda: int(time.time()),
}

_RANDOM = {"random": on_integers(_random_below)}

FUNCTIONS: dict[Key, Callable[..., Number]] = {
    (name, arity): _checked(function, (name, arity))
    for arity, table in enumerate((_CONSTANTS, UNARY | _RANDOM, BINARY, TERNARY))
    for name, function in table.items()
}

_UNARY = {name: function for (name, arity), function in FUNCTIONS.items() if arity == 1}
_BINARY = {name: function for (name, arity), function in FUNCTIONS.items() if arity == 2}

COMPARISONS: dict[str, Callable[[Number, Number], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=<": operator.le,
    ">=": operator.ge,
    "=:=": operator.eq,
    "=\\=": operator.ne,
}
