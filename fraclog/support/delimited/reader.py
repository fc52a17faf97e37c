"""Delimited text as a header and columns of strings. Nothing is left out without being counted."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from fraclog.support.collector import collector_paused
from fraclog.support.delimited.header import check_header
from fraclog.support.delimited.layout import (
    DELIMITER_NAMES,
    SAMPLE_ROWS,
    find_delimiter,
    title_length,
)
from fraclog.support.errors import FileError
from fraclog.support.text import counted

if TYPE_CHECKING:
    from _csv import Reader

_EXCEL_DELIMITER_LINE = re.compile(r'"?sep=(.)"?\n')
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_LONGEST_CELL = (1 << 31) - 1


@dataclass(frozen=True)
class Delimited:
    """A table of strings, without their quotes or the spaces round them."""

    header: list[str] | None
    columns: list[list[str]]
    delimiter: str
    title: list[str]
    """The lines that stood above the header."""
    empty_rows: int
    """How many rows among the data had no cell filled, and were skipped."""
    line_of: Callable[[int], int]
    """The line, counted from 1, on which the data row of this index starts."""


class _Records(NamedTuple):
    """The rows of a text, which can be read again to find a line for a message."""

    text: str
    delimiter: str
    has_quoting: bool = True

    def read(self) -> "Reader":
        return csv.reader(
            StringIO(self.text),
            delimiter=self.delimiter,
            quotechar='"' if self.has_quoting else None,
            skipinitialspace=True,
            strict=True,
        )

    def numbered(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with its first line. A row that cannot be read comes last, as [""]."""
        reader, line = self.read(), 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error:
            yield line, [""]

    def line_of(self, index: int) -> int:
        """The line of the row that has this index among those that are not empty."""
        lines = (line for line, row in self.numbered() if any(row))
        return next(islice(lines, index, None))


@collector_paused()
def parse_delimited(
    text: str, name: str, *, delimiter: str | None = None, header: bool | None = None
) -> Delimited:
    """Read a table, or raise a FileError that names the line at fault or the option to give.

    Args:
        text: The file's text, as `read_text` gives it.
        name: The file's name, for messages. If it ends in .tsv, tabs are expected.
        delimiter: What separates cells. By default it is found from the first rows.
        header: Whether the first row names the columns. By default it does, unless it looks like
            data, which is an error.

    >>> table = parse_delimited("Towns\\n\\nname;zip\\nUlm;89073\\n", "towns.csv")
    >>> table.title, table.header, table.columns
    (['Towns'], ['name', 'zip'], [['Ulm'], ['89073']])
    """
    if declared := _EXCEL_DELIMITER_LINE.match(text):
        delimiter = delimiter or declared[1]
        text = text[declared.end() - 1 :]  # its newline stays, so that lines keep their numbers
    usual = "\t" if name.lower().endswith(".tsv") else ","
    records, rows = _read_rows(_Records(text, delimiter or find_delimiter(text, name, usual)), name)
    start = title_length(rows[:SAMPLE_ROWS])
    if header is False and start and any(rows[start - 1]):
        start = 0  # with no header and no empty row below it, a row of one cell may be data
    title = [" ".join(filter(None, row)) for row in rows[:start] if any(row)]
    table = list(filter(any, islice(rows, start, None)))
    if not table:
        raise FileError(f"{name} has no rows")
    empty_rows = _inner_length(rows[start:]) - len(table)

    def place(index: int) -> str:
        return f"{name}:{records.line_of(len(title) + index)}"

    width = _checked_width(table, records.delimiter, place)
    columns = _trimmed([list(map(itemgetter(k), table)) for k in range(width)], text)
    if header is None:
        check_header(columns, place)
    names = None if header is False else [column.pop(0) for column in columns]
    before = len(title) + (names is not None)
    return Delimited(
        names, columns, records.delimiter, title, empty_rows, lambda k: records.line_of(before + k)
    )


def _read_rows(records: _Records, name: str) -> tuple[_Records, list[list[str]]]:
    csv.field_size_limit(_LONGEST_CELL)  # the text is in memory already, so the limit saves nothing
    # Tab-separated text as IANA defines it has no quoting: "Weird Al" Yankovic is one cell.
    may_be_unquoted = records.delimiter == "\t" and records.has_quoting
    reader = records.read()
    try:
        rows = list(reader)
    except csv.Error:
        if may_be_unquoted:
            return _read_rows(records._replace(has_quoting=False), name)
        line = max(line for line, _ in records.numbered())
        raise FileError(
            f"{name}:{line}: a quoted cell is not closed, or has text after its closing quote; "
            'a quotation mark inside a quoted cell is written ""'
        ) from None
    has_cell_of_many_lines = len(rows) < reader.line_num
    if may_be_unquoted and has_cell_of_many_lines and _has_a_row_on_each_line(records.text):
        line = next(line for line, row in records.numbered() if "\n" in "".join(row))
        raise FileError(
            f"{name}:{line}: a quoted cell runs over lines that could each be a row; if its "
            'quotation mark is part of the text, write "x as """x", and otherwise save as CSV'
        )
    return records, rows


def _has_a_row_on_each_line(text: str) -> bool:
    """Whether all lines have as many tabs, so that what joins them may be two stray quotes."""
    counts = {line.count("\t") for line in text.split("\n") if line}
    return len(counts) == 1 and 0 not in counts


def _inner_length(rows: list[list[str]]) -> int:
    """The number of rows, less the empty ones at each end."""
    leading = next(k for k, row in enumerate(rows) if any(row))
    trailing = next(k for k, row in enumerate(reversed(rows)) if any(row))
    return len(rows) - leading - trailing


def _checked_width(table: list[list[str]], delimiter: str, place: Callable[[int], str]) -> int:
    """The number of columns. Rows may differ only by empty cells past the last of them."""
    first, widths = table[0], set(map(len, table))
    if len(widths) == 1:
        return len(first)
    last_filled = max(k for k, cell in enumerate(first) if cell)
    width = max(min(*widths, len(first)), last_filled + 1)
    for index, row in enumerate(table):
        if len(row) < width or any(row[width:]):
            separators = DELIMITER_NAMES.get(delimiter, repr(delimiter))
            advice = (
                f"quote any cell that holds {separators}" if len(row) > width else "fill it out"
            )
            raise FileError(
                f"{place(index)}: this row has {counted(len(row), 'cell')}, but the first has "
                f"{width}; {advice}, or pass --delimiter if cells are not separated by {separators}"
            )
    return width


def _trimmed(columns: list[list[str]], text: str) -> list[list[str]]:
    """The columns, less the empty ones at each side and the spaces after unquoted cells."""
    while not any(columns[-1]):
        columns.pop()
    while not any(columns[0]):
        columns.pop(0)
    if " " not in text:
        return columns
    quoted: set[str] | None = None
    for column in columns:
        if " \0" in "\0".join(column) or column[-1].endswith(" "):
            if quoted is None:
                quoted = {cell.replace('""', '"') for cell in _QUOTED.findall(text)}
            column[:] = [cell if cell in quoted else cell.rstrip(" ") for cell in column]
    return columns
