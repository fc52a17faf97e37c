"""Arithmetic as SWI-Prolog does it, over unbounded integers and floats, without rationals."""

import math
import operator
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property, partial
from typing import Any, TypeAlias

from fraclog.prolog.errors import IsoError, domain_error, evaluation_error, indicator, type_error
from fraclog.prolog.terms import CONS, INTEGER_DIGITS, NIL, Key, Ref, String, Term, deref, key_of
from fraclog.prolog.terms.walks import check_long_walk
from fraclog.support.budget import LONG, check_budget

Number: TypeAlias = Any
"""int | float"""

_IS = ("is", 2)
_SUMS = ("+", "-")

_MOST_RECURSION, _RIGHT_TURN = 120, 30
"""Long expressions lean to the left. Charging more for a turn to the right bounds the work that
recursion, which checks no budget, can do on a term whose parts are shared."""

ORDINARY = 1e300
"""A result nearer to zero than this is finite and cheap, and needs no further check."""
_DIGITS_PER_BIT = math.log10(2)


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
    if kind is tuple and len(expression) == 3 and depth < _MOST_RECURSION:
        name, left, right = expression
        if function := FUNCTIONS.get((name, 2)):
            if type(left) is not int:
                left = evaluate(left, depth + 1)
            if type(right) is not int:
                right = evaluate(right, depth + _RIGHT_TURN)
            if name in _SUMS and type(left) is int and type(right) is int:
                return left + right if name == "+" else left - right
            return function(left, right)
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
    _check_bits(result.bit_length())
    return result


def _check_large(result: Number, operands: tuple[Number, ...]) -> None:
    """Refuse an integer past the limit, and an infinity or NaN that no operand brought."""
    if type(result) is int:
        _check_bits(result.bit_length())
    elif operands and not math.isfinite(result):
        if math.isnan(result) and all(x == x for x in operands):
            raise evaluation_error("undefined").blame(_IS)
        if all(abs(x) < math.inf for x in operands):
            raise evaluation_error("float_overflow").blame(_IS)


def _check_bits(bits: float) -> None:
    INTEGER_DIGITS.check(min(bits, 1e18) * _DIGITS_PER_BIT)
    check_budget()


def _on_integers(function: Callable[..., int]) -> Callable[..., int]:
    def on_integers(*numbers: Number) -> int:
        for number in numbers:
            if type(number) is not int:
                raise type_error("integer", number)
        return function(*numbers)

    return on_integers


def _divide(x: Number, y: Number) -> Number:
    if type(x) is int and type(y) is int:
        return x // y if x % y == 0 else x / y
    if x == 0 and y == 0:
        raise ValueError
    return x / y


def _quotient(x: int, y: int) -> int:
    """Division that rounds toward zero, where Python's rounds down."""
    return x // y if (x < 0) == (y < 0) else -(-x // y)


def _power(x: Number, y: Number) -> Number:
    if y == 0 or (x == 1 and type(x) is int):
        return 1  # SWI-Prolog gives the integer even for 2.0 ** 0
    if x == 0 and y < 0:
        raise ZeroDivisionError
    if type(x) is not int or type(y) is not int:
        return math.pow(x, y)
    if abs(x) <= 1:
        # The powers of 0 and -1 depend only on whether the exponent is odd or even.
        return x ** (2 - y % 2)
    if y < 0:
        return math.pow(x, y)
    if y * x.bit_length() > 256:
        _check_bits(min(y, 1 << 62) * math.log2(abs(x)))
    return x**y


def _shift_left(x: int, places: int) -> int:
    if places < 0 or x == 0:
        return x >> abs(places)
    if places > 256:
        _check_bits(places)
    return x << places


def _round(x: Number) -> int:
    """Halves go away from zero, where Python's go to the even neighbour."""
    whole: int = math.trunc(x)
    if abs(x - whole) < 0.5:
        return whole
    return whole + 1 if x > 0 else whole - 1


def _to_whole(function: Callable[[float], int]) -> Callable[[Number], Number]:
    """As in SWI-Prolog, rounding leaves an infinity or NaN as it is."""
    return lambda x: function(x) if type(x) is float and math.isfinite(x) else x


def _sign(x: Number) -> Number:
    return x if x != x else type(x)((x > 0) - (x < 0))  # NaN is its own sign


def _with_sign_of(x: Number, y: Number) -> Number:
    return abs(x) if math.copysign(1, y) > 0 else -abs(x)


def _logarithm(function: Callable[[Number], float]) -> Callable[[Number], float]:
    return lambda x: -math.inf if x == 0 else function(x)


def _most_significant_bit(x: int) -> int:
    if x < 1:
        raise domain_error("not_less_than_one", x)
    return x.bit_length() - 1


def _not_negative(x: int) -> int:
    if x < 0:
        raise domain_error("not_less_than_zero", x)
    return x


def _modular_power(base: int, exponent: int, modulus: int) -> int:
    """Python's own `pow` would not look at the clock, however long the numbers."""
    base, result = _not_negative(base) % _not_negative(modulus), 1
    for digit in f"{_not_negative(exponent):b}":
        result = result * result * (base if digit == "1" else 1) % modulus
        check_budget()
    return result


def _gcd(x: int, y: int) -> int:
    check_budget()  # the one function that may work long for a small result
    return math.gcd(x, y)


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

_FROM_MATH = "sqrt exp sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc lgamma"

_UNARY: dict[str, Callable[..., Number]] = {
    **{name: getattr(math, name) for name in _FROM_MATH.split()},
    "-": operator.neg,
    "+": operator.pos,
    "abs": abs,
    "sign": _sign,
    "log": _logarithm(math.log),
    "log2": _logarithm(math.log2),
    "log10": _logarithm(math.log10),
    "cot": lambda x: 1 / math.tan(x),
    "float": float,
    "integer": _to_whole(_round),
    "round": _to_whole(_round),
    "truncate": _to_whole(math.trunc),
    "floor": _to_whole(math.floor),
    "ceiling": _to_whole(math.ceil),
    "ceil": _to_whole(math.ceil),
    "float_integer_part": lambda x: x if type(x) is int else math.modf(x)[1],
    "float_fractional_part": lambda x: 0 if type(x) is int else math.modf(x)[0],
    "\\": _on_integers(operator.invert),
    "msb": _on_integers(_most_significant_bit),
    "lsb": _on_integers(lambda x: _most_significant_bit(x & -x if x > 0 else x)),
    "eval": lambda x: x,
    "popcount": _on_integers(lambda x: _not_negative(x).bit_count()),
    "succ": _on_integers(lambda x: x + 1),
    "random": _on_integers(_random_below),
}

_BINARY: dict[str, Callable[..., Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "**": _power,
    "^": _power,
    "min": lambda x, y: x if x < y or (x == y and type(x) is float) else y,
    "max": lambda x, y: x if x > y or (x == y and type(x) is float) else y,
    "atan": math.atan2,
    "atan2": math.atan2,
    "copysign": _with_sign_of,
    "nexttoward": math.nextafter,
    "log": lambda base, x: math.log(x) / math.log(base),
    "//": _on_integers(_quotient),
    "div": _on_integers(operator.floordiv),
    "mod": _on_integers(operator.mod),
    "rem": _on_integers(lambda x, y: x - y * _quotient(x, y)),
    "gcd": _on_integers(_gcd),
    "lcm": _on_integers(math.lcm),
    "<<": _on_integers(_shift_left),
    ">>": _on_integers(lambda x, places: _shift_left(x, -places)),
    "/\\": _on_integers(operator.and_),
    "\\/": _on_integers(operator.or_),
    "getbit": _on_integers(lambda x, place: (_not_negative(x) >> _not_negative(place)) & 1),
    "xor": _on_integers(operator.xor),
}

_TERNARY: dict[str, Callable[..., Number]] = {"powm": _on_integers(_modular_power)}

FUNCTIONS: dict[Key, Callable[..., Number]] = {
    (name, arity): _checked(function, (name, arity))
    for arity, table in enumerate((_CONSTANTS, _UNARY, _BINARY, _TERNARY))
    for name, function in table.items()
}

COMPARISONS: dict[str, Callable[[Number, Number], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=<": operator.le,
    ">=": operator.ge,
    "=:=": operator.eq,
    "=\\=": operator.ne,
}
