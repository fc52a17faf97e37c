"""Which columns of text are numbers. A column is numbers only if nothing is lost by it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TypeAlias

from fraclog.support.errors import FileError

Numbers: TypeAlias = list[int | float]

PLACEHOLDERS = frozenset(
    {"", "-", "?", "NA", "N/A", "n/a", "null", "NULL", "None"}
    | {"nan", "NaN", "inf", "-inf", "Inf", "-Inf"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"}
)
"""What people, programs and spreadsheets write where they have no number."""

MOST_DIGITS = 18
"""A longer whole number is an identifier: it would not fit a data frame's 64-bit integers."""

_SAFE_LENGTH = 15
"""A float keeps every digit of a number this short, unless its exponent is out of range."""

_MINUS_SIGN = "\u2212"
_SPACES_AND_APOSTROPHES = "\u00a0\u202f'\u2019"
_OTHER_MARK = {".": ",", ",": "."}
_WHOLE = rf"(?:0|[1-9][0-9]{{0,{MOST_DIGITS - 1}}})"


def _column_pattern(mark: str) -> re.Pattern[str]:
    """Matches numbers with this decimal mark, each followed by a newline."""
    grouped = (
        rf"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[mark]}{_SPACES_AND_APOSTROPHES}][0-9]{{3}}){{1,5}}"
    )
    spaced = r"[1-9][0-9]{0,2}(?: [0-9]{3})+"  # without a fraction it may be a telephone number
    whole = rf"(?:{_WHOLE}|{grouped})"
    # 2310009E13 is a gene. A number's exponent has a sign, or comes after a fraction.
    real = rf"(?:{whole}|{spaced})?[{mark}][0-9]+(?:[eE][-+]?[0-9]{{1,3}})?"
    scientific = rf"{_WHOLE}[eE][-+][0-9]{{1,3}}"
    return re.compile(rf"(?:[-{_MINUS_SIGN}]?(?:{whole}|{real}|{scientific})\n)*+")


_INTEGERS = re.compile(rf"(?:(?:0|-?[1-9][0-9]{{0,{MOST_DIGITS - 1}}})\n)*+")
_COLUMNS = {mark: _column_pattern(mark) for mark in ".,"}


class AmbiguousNumberError(FileError):
    """A cell such as 1,234 in a file where nothing shows which mark is the decimal one."""

    def __init__(self, column: int, cell: str) -> None:
        super().__init__(
            f'{cell} could have a decimal mark or a thousands mark; say which with --decimal "," '
            'or --decimal "." (in Python, decimal=",")'
        )
        self.column, self.cell = column, cell


def numbers_in(
    columns: Sequence[Sequence[str]], delimiter: str, decimal: str | None = None
) -> list[Numbers | None]:
    """Each column's cells as numbers, or None for a column that must stay text.

    A cell is an int or a float as it is written. A column stays text if a cell has a leading zero
    or a plus sign, or more digits than its type keeps, or if two cells such as 1.1 and 1.10 would
    become one.

    Args:
        columns: The columns of one file, without their PLACEHOLDERS.
        delimiter: The file's delimiter. Where it is a semicolon, a point may mark thousands.
        decimal: "." or ",". By default the columns that can be read only one way decide.

    Raises:
        AmbiguousNumberError: A column can be read two ways, and nothing decides.

    >>> numbers_in([["1,5", "2"], ["1.200"], ["007"]], ";")
    [[1.5, 2], [1200], None]
    """
    texts = ["\n".join(cells) + "\n" if cells else "" for cells in columns]
    marks = [_possible_marks(text, decimal) for text in texts]
    shown = {m[0] for m, text in zip(marks, texts, strict=True) if len(m) == 1 and m[0] in text}
    results: list[Numbers | None] = []
    for index, (cells, text, possible) in enumerate(zip(columns, texts, marks, strict=True)):
        if "," not in text and delimiter != ";" and "," not in shown and decimal != ",":
            possible = [mark for mark in possible if mark == "."]  # so 10.100.100.100 is no number
        if len(possible) == 2 and ("." in text or "," in text):
            if len(shown) != 1:
                raise AmbiguousNumberError(index, next(c for c in cells if "." in c or "," in c))
            possible = list(shown)
        is_one_to_a_line = text.count("\n") == len(cells)
        results.append(
            _converted(cells, text, possible[0]) if possible and is_one_to_a_line else None
        )
    return results


def _possible_marks(text: str, decimal: str | None) -> list[str]:
    """The decimal marks under which every line of the text is a number."""
    if "." not in text and "," not in text:
        return ["."] if _INTEGERS.fullmatch(text) or _COLUMNS["."].fullmatch(text) else []
    return [mark for mark in decimal or ".," if _COLUMNS[mark].fullmatch(text)]


def _converted(cells: Sequence[str], text: str, mark: str) -> Numbers | None:
    if _INTEGERS.fullmatch(text):
        return list(map(int, cells))
    for separator in f"{_OTHER_MARK[mark]}{_SPACES_AND_APOSTROPHES} ":
        text = text.replace(separator, "")
    plain = text.replace(mark, ".").replace(_MINUS_SIGN, "-").replace("E", "e").split()
    numbers: Numbers = [float(cell) if "." in cell or "e" in cell else int(cell) for cell in plain]
    for cell, number in zip(plain, numbers, strict=True):
        if (len(cell) > _SAFE_LENGTH or "e" in cell) and not _keeps_digits(cell, number):
            return None
    if "-0" in plain or _merges(plain, numbers):
        return None
    return numbers


def _keeps_digits(cell: str, number: int | float) -> bool:
    """Whether the number, written to as many digits as the cell has, is the cell again."""
    if repr(number) == cell:
        return True
    written = Decimal(cell)
    digits = len(written.normalize().as_tuple().digits)
    return Decimal(f"{number:.{digits - 1}e}") == written


def _merges(cells: list[str], numbers: Numbers) -> bool:
    """Whether different cells became one term. As terms, 2 and 2.0 differ, as do 0.0 and -0.0."""
    if len(set(numbers)) == len(set(cells)):
        return False
    return len(set(map(repr, numbers))) < len(set(cells))
