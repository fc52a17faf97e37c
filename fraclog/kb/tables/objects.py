"""The term for a Python object in a table: missing values, dates and decimals have one too."""

import datetime
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

import numpy as np

from fraclog.kb.tables.facts import MISSING
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.values import Var, from_python
from fraclog.support.errors import FraclogError

_PANDAS_MISSING = ("NAType", "NaTType")
_PANDAS_LABELS = ("Period", "Interval")


def cell_term(cell: Any) -> Term:
    """The term for one cell: as `from_python` has it, and also for missing values and dates.

    Args:
        cell: Any value of a table.

    >>> [cell_term(x) for x in (None, datetime.date(2024, 5, 1), datetime.timedelta(minutes=1))]
    ['', '2024-05-01', 60.0]
    """
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return _numpy_time_term(cell)
    is_nan = isinstance(cell, float | np.floating) and cell != cell
    if cell is None or is_nan or type(cell).__name__ in _PANDAS_MISSING:
        return MISSING
    if isinstance(cell, datetime.date | datetime.time):
        # pandas holds a date as a time at midnight, and it should match the date in a file.
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    if isinstance(cell, Decimal):
        return _decimal_term(cell)
    if isinstance(cell, Enum):
        return cell_term(cell.value)
    if isinstance(cell, UUID) or type(cell).__name__ in _PANDAS_LABELS:
        return str(cell)
    variables: dict[Var, Ref] = {}
    term = from_python(cell, variables)
    if variables or type(term) is Ref:
        raise FraclogError("a cell cannot hold a variable; add such a fact with kb.add")
    return term


def _numpy_time_term(time: np.datetime64 | np.timedelta64) -> Term:
    if np.isnat(time):
        return MISSING
    if isinstance(time, np.timedelta64):
        return float(time / np.timedelta64(1, "s"))
    rounded = time.astype("datetime64[us]")
    # Python's own times have no nanoseconds, and end in the year 9999.
    fits_python = rounded == time and isinstance(rounded.item(), datetime.datetime)
    return cell_term(rounded.item()) if fits_python else str(time)


def _decimal_term(number: Decimal) -> Term:
    if number.is_nan():
        return MISSING
    if number.as_tuple().exponent == 0:
        return int(number)
    return float(number) if Decimal(repr(float(number))) == number else str(number)
