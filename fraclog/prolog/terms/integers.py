"""Integers of any size to and from text.

Python refuses conversions past a process-wide number of digits, which is not ours to change.
`decimal` has no such limit.
"""

import math

from fraclog.prolog.terms import INTEGER_DIGITS
from fraclog.support.budget import check_budget

# The least that sys.set_int_max_str_digits accepts.
_ALWAYS_ALLOWED = 640


def integer_text(number: int) -> str:
    """`number` in decimal.

    >>> len(integer_text(10**5000))
    5001
    """
    if number.bit_length() < 3 * _ALWAYS_ALLOWED:  # a digit holds more than three bits
        return str(number)
    from decimal import Decimal  # slow to import, and seldom needed

    # The logarithm of 99...9 rounds up, and a number of just the limit's length must pass.
    INTEGER_DIGITS.check(math.log10(abs(number)) - 1e-6)
    check_budget()
    return str(Decimal(number))


def parse_integer(text: str, base: int = 10) -> int:
    """The integer that `text` spells in `base`: digits, perhaps after a sign.

    Raises:
        ValueError: The text is anything else.
    """
    if len(text) <= _ALWAYS_ALLOWED:
        return int(text, base)
    digits = text[1:] if text[0] in "+-" else text
    INTEGER_DIGITS.check(len(digits) * math.log10(base))
    if not digits.isalnum():
        raise ValueError("not an integer")
    number = 0
    for start in range(0, len(digits), _ALWAYS_ALLOWED):
        piece = digits[start : start + _ALWAYS_ALLOWED]
        number = number * base ** len(piece) + int(piece, base)
    return -number if text[0] == "-" else number
