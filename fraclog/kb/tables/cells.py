"""A file's cells as atoms and numbers, and a word on what each column became."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from fraclog.kb.tables.facts import Column, encode
from fraclog.prolog.syntax.literals import atom_text
from fraclog.support.delimited import PLACEHOLDERS, AmbiguousNumberError, Delimited, numbers_in
from fraclog.support.errors import FileError

_TOTAL = re.compile(r"(grand total|totals?|sum|summe|gesamt):?", re.IGNORECASE)

_SAMPLE = 50
_MOST_SEARCHED = 2000


class TypedColumn(NamedTuple):
    """A column of constants, and its type in words."""

    column: Column
    kind: str


def typed_columns(table: Delimited, name: str, decimal: str | None) -> list[TypedColumn]:
    """The table's columns, as numbers where nothing is lost by it and otherwise as atoms.

    A word for no number, such as NA, stays an atom, and the rest of its column may be numbers.

    Args:
        table: The file's cells.
        name: The file's name, for a message.
        decimal: The decimal mark, if the user has given it.
    """
    columns = list(map(encode, table.columns))
    filled = [_without_placeholders(column.values) for column in columns]
    try:
        numbers = numbers_in(filled, table.delimiter, decimal)
    except AmbiguousNumberError as error:
        line = table.line_of(table.columns[error.column].index(error.cell))
        raise FileError(f"{name}:{line}: {error}") from None
    return [
        _as_numbers(column, values) if values else TypedColumn(column, _text_kind(cells))
        for column, cells, values in zip(columns, filled, numbers, strict=True)
    ]


def ends_with_totals(table: Delimited, decimal: str | None) -> bool:
    """Whether the last row says "Total" and has only sums of the rows above, so is not data.

    Args:
        table: The file's cells.
        decimal: The decimal mark, if the user has given it.
    """
    if len(table.columns[0]) < 3:
        return False
    label, *summed = [column for column in table.columns if column[-1]] or [[""]]
    if not summed or not _TOTAL.fullmatch(label[-1]):
        return False
    try:
        columns = numbers_in(list(map(_without_placeholders, summed)), table.delimiter, decimal)
    except AmbiguousNumberError:  # it is reported, with its line, when the columns are typed
        return False
    # A spreadsheet rounds each cell that it shows, and sums the cells as they were before that.
    return all(
        numbers and math.isclose(math.fsum(numbers[:-1]), numbers[-1], rel_tol=1e-3)
        for numbers in columns
    )


def _without_placeholders(cells: list[str]) -> list[str]:
    if PLACEHOLDERS.isdisjoint(cells):
        return cells
    return [cell for cell in cells if cell not in PLACEHOLDERS]


def _as_numbers(column: Column, numbers: list[int | float]) -> TypedColumn:
    types = set(map(type, numbers))
    kind = "number" if len(types) > 1 else "integer" if int in types else "float"
    if len(numbers) == len(column.values):
        return TypedColumn(column._replace(values=numbers), kind)
    remaining = iter(numbers)
    values = [cell if cell in PLACEHOLDERS else next(remaining) for cell in column.values]
    others = map(atom_text, sorted(PLACEHOLDERS.intersection(column.values)))
    return TypedColumn(column._replace(values=values), " or ".join([kind, *others]))


def _text_kind(cells: Sequence[str]) -> str:
    """The word "atom" and, if the cells look like numbers, one that shows why they are not."""
    sample = cells[:_SAMPLE]
    with_digits = [cell for cell in sample if cell.lstrip("+-$€£")[:1].isdigit()]
    if 2 * len(with_digits) <= len(sample):
        return "atom"
    culprits = (cell for cell in cells[:_MOST_SEARCHED] if not _is_number(cell))
    culprit = next(culprits, None)
    return "atom" if culprit is None else f"atom, as in {atom_text(culprit[:40])}"


def _is_number(cell: str) -> bool:
    return any(numbers_in([[cell]], ",", mark)[0] for mark in ".,")
