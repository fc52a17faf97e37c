"""Whether the first row of a table can safely be taken as its one header."""

import re
from collections.abc import Callable

from fraclog.support.delimited.layout import SAMPLE_ROWS
from fraclog.support.delimited.numbers import PLACEHOLDERS
from fraclog.support.errors import FileError
from fraclog.support.text import printable

_NUMBER_OR_DATE = re.compile(r"[-+]?[.,]?\d[\d.,:/ TZeE+-]*")
_IN_PYTHON = "(in Python, header=False or header=True)"


class DoubtfulHeaderError(FileError):
    """A first row, of `width` cells, that may be data."""

    def __init__(self, place: str, reason: str, width: int) -> None:
        super().__init__(
            f"{place}: the first row may be data, since {reason}; pass --no-header if it is data, "
            f"or --header if it names the columns {_IN_PYTHON}"
        )
        self.width = width


def check_header(columns: list[list[str]], place: Callable[[int], str]) -> None:
    """Raise a FileError that names an option, if the first row may not be the one header.

    Args:
        columns: The cells, with those of the first row.
        place: Gives the file and line of the row at an index.
    """
    numbers = [column[0] for column in columns if _NUMBER_OR_DATE.fullmatch(column[0])]
    if numbers:
        raise DoubtfulHeaderError(place(0), f"{numbers[0]} is no name", len(columns))
    if (index := _repeated_header(columns)) is not None:
        raise FileError(
            f"{place(index)}: the header comes again; take it out, or pass --no-header if the "
            f"first row is data, or --header to keep this one as data {_IN_PYTHON}"
        )
    if _has_second_header(columns):
        raise FileError(
            f"{place(1)}: this row has no numbers where those below it have, so it may be units or "
            "a second header; leave one header row, or pass --header to keep this one as data "
            "(in Python, header=True)"
        )
    if any(column[0] and _is_numeric(column[1:SAMPLE_ROWS]) for column in columns):
        return  # a word above numbers is a name
    names = {column[0] for column in columns} - {""}
    repeated = set[str]().union(*(names.intersection(column[1:]) for column in columns))
    if repeated:
        reason = f"{printable(min(repeated))} comes again below"
        raise DoubtfulHeaderError(place(0), reason, len(columns))


def _repeated_header(columns: list[list[str]]) -> int | None:
    """The index of a later row that is the header again, as where two files were joined."""
    if len(columns) == 1 or columns[-1].count(columns[-1][0]) == 1:
        return None
    header, *rows = zip(*columns, strict=True)
    return rows.index(header) + 1 if header in rows else None


def _has_second_header(columns: list[list[str]]) -> bool:
    """Whether the second row is names or units, above columns that are otherwise numbers."""
    above_numbers = [column[1] for column in columns if _is_numeric(column[2:SAMPLE_ROWS])]
    written = list(filter(None, above_numbers))
    if not written or any(map(_NUMBER_OR_DATE.fullmatch, written)):
        return False
    # Words for a missing value are data too, if the row is about something.
    is_about_something = bool(columns[0][1])
    return not (is_about_something and PLACEHOLDERS.issuperset(written))


def _is_numeric(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell not in PLACEHOLDERS]
    return bool(filled) and all(map(_NUMBER_OR_DATE.fullmatch, filled))
