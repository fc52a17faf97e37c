"""The evaluable functions (ISO/IEC 13211-1, section 9) whose values depend only on numbers.

They raise Python's own errors, which arithmetic.py turns into Prolog's.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from fraclog.prolog.errors import domain_error, type_error
from fraclog.prolog.terms import INTEGER_DIGITS
from fraclog.support.budget import check_budget

Number: TypeAlias = Any
"""int | float"""

_DIGITS_PER_BIT = math.log10(2)


def check_bits(bits: float) -> None:
    """Refuse an integer of so many `bits` if it is past the limit."""
    INTEGER_DIGITS.check(min(bits, 1e18) * _DIGITS_PER_BIT)
    check_budget()


def on_integers(function: Callable[..., int]) -> Callable[..., int]:
    """The `function`, with a type error for any argument that is not an integer."""

    def checked(*numbers: Number) -> int:
        for number in numbers:
            if type(number) is not int:
                raise type_error("integer", number)
        return function(*numbers)

    return checked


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
        check_bits(min(y, 1 << 62) * math.log2(abs(x)))
    return x**y


def _shift_left(x: int, places: int) -> int:
    if places < 0 or x == 0:
        return x >> abs(places)
    if places > 256:
        check_bits(places)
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
    check_budget()  # it may work long for a small result
    return math.gcd(x, y)


_FROM_MATH = "sqrt exp sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc lgamma"

UNARY: dict[str, Callable[..., Number]] = {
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
    "\\": on_integers(operator.invert),
    "msb": on_integers(_most_significant_bit),
    "lsb": on_integers(lambda x: _most_significant_bit(x & -x if x > 0 else x)),
    "eval": lambda x: x,
    "popcount": on_integers(lambda x: _not_negative(x).bit_count()),
    "succ": on_integers(lambda x: x + 1),
}

BINARY: dict[str, Callable[..., Number]] = {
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
    "//": on_integers(_quotient),
    "div": on_integers(operator.floordiv),
    "mod": on_integers(operator.mod),
    "rem": on_integers(lambda x, y: x - y * _quotient(x, y)),
    "gcd": on_integers(_gcd),
    "lcm": on_integers(math.lcm),
    "<<": on_integers(_shift_left),
    ">>": on_integers(lambda x, places: _shift_left(x, -places)),
    "/\\": on_integers(operator.and_),
    "\\/": on_integers(operator.or_),
    "getbit": on_integers(lambda x, place: (_not_negative(x) >> _not_negative(place)) & 1),
    "xor": on_integers(operator.xor),
}

TERNARY: dict[str, Callable[..., Number]] = {"powm": on_integers(_modular_power)}
