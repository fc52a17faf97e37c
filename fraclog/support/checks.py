"""Checks of the arguments that users give, with messages that name the argument."""

from collections.abc import Iterable
from numbers import Integral, Real

from fraclog.support.errors import FraclogError


def whole_number(value: object, what: str, least: int = 0, most: int | None = None) -> int:
    """`value` as an int, or a FraclogError if it is not a whole number in range.

    Args:
        value: What the user gave. numpy's integers count.
        what: Its name in the message, such as "the seed".
        least: The smallest value allowed.
        most: The largest value allowed, if there is one.
    """
    if isinstance(value, Integral):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    allowed = f", {least:,} or more" if most is None else f" from {least:,} to {most:,}"
    raise FraclogError(f"{what} must be a whole number{allowed}, not {value!r}")


def positive_seconds(value: object, what: str) -> float:
    """`value` as a float, or a FraclogError if it is not a length of time.

    Args:
        value: What the user gave.
        what: Its name in the message, such as "the timeout".
    """
    if isinstance(value, Real) and float(value) > 0:
        return float(value)
    raise FraclogError(f"{what} must be a positive number of seconds, not {value!r}")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A clause to end a message with, or nothing if none of `choices` is near to `word`."""
    from difflib import get_close_matches  # Only a slip should pay for it.

    nearest = get_close_matches(word, list(choices), n=1)
    return f"; did you mean {nearest[0]}?" if nearest else ""
