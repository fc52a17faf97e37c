"""What the first rows of a file show: its delimiter, and any title above its header.

`csv.Sniffer` is not used. It cannot say that it is in doubt, and a title or decimal commas mislead
it.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from io import StringIO
from itertools import islice

from fraclog.support.errors import FileError

DELIMITER_NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}

SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 1 << 18
MOST_TITLE_ROWS = 20

_COMMA_OUTSIDE_NUMBER = re.compile(r"(?<!\d),|,(?!\d)")
_COLUMN_OF_NAMES = re.compile(r'[^,\n]+(\n[^,"\d\n]+(, [^,"\d\n]+)*)++\n*')
"""One name, directly above lines such as `Smith, John`."""

_NUMBER_WITH_COMMA = re.compile(r"-?\d+(,\d+)?")


def find_delimiter(text: str, name: str, usual: str) -> str:
    """The character that cuts the greatest share of rows into the same number of cells.

    Args:
        text: The file's text.
        name: The file's name, for a message.
        usual: The delimiter that the name suggests, which is the answer for a single column.

    Raises:
        FileError: Two delimiters would do equally well.
    """
    sample = text[:SAMPLE_CHARACTERS]
    scores = {delimiter: _share_of_even_rows(sample, delimiter) for delimiter in DELIMITER_NAMES}
    best = [delimiter for delimiter, score in scores.items() if score == max(scores.values())]
    if _is_column_of_decimal_commas(sample):
        return ";"
    if not any(scores.values()):
        return usual
    if best == [","] and _COLUMN_OF_NAMES.fullmatch(sample):
        raise FileError(
            f"{name}:2: this could be a header below a title, or a cell with a comma in a single "
            'column; pass --delimiter "," for the first, or --delimiter tab for the second'
        )
    # Tabs are seldom part of a cell, so they win any tie. Commas between digits are decimal.
    if best[:2] == [";", ","] and _COMMA_OUTSIDE_NUMBER.search(sample):
        raise FileError(
            f"{name} could be separated by commas or by semicolons; "
            'say which with --delimiter "," or --delimiter ";" (in Python, delimiter=";")'
        )
    return best[0]


def title_length(rows: Sequence[list[str]]) -> int:
    """How many of the rows stand above the header.

    A title is rows of one cell, or else short rows that an empty row sets off from the table.

    Args:
        rows: The file's first rows, with the empty ones.
    """
    filled = [sum(map(bool, row)) for row in rows]
    if max(filled, default=0) < 2:
        return 0
    width = _usual_width([len(row) for row in rows if any(row)])
    length = 0
    for number, row in enumerate(rows[:MOST_TITLE_ROWS]):
        is_unnamed_index = len(row) == width == 2 and not row[0]  # ",value", as pandas writes it
        if not filled[number] or (
            number == length and filled[number] == 1 and not is_unnamed_index
        ):
            length = number + 1
        elif len(row) >= width and 2 * filled[number] >= width:
            break
    return length if any(filled[length:]) else 0


def _share_of_even_rows(sample: str, delimiter: str) -> float:
    """The share of rows that the delimiter cuts into their usual number of cells, two or more.

    A share and not a count, since a wrong delimiter makes several rows of a cell of several lines.
    """
    # Many tab-separated files have quotation marks that quote nothing.
    strict = delimiter != "\t"
    reader = csv.reader(StringIO(sample), delimiter=delimiter, skipinitialspace=True, strict=strict)
    widths, unread = [], 0
    try:
        for row in islice(filter(any, reader), SAMPLE_ROWS):
            widths.append(len(row))
    except csv.Error:  # a wrong delimiter trips over quotes, and the sample may end in one
        unread = 1 + sample.count("\n") - reader.line_num
    cut = [width for width in widths if width > 1]
    if not cut or (widths[0] == 1 and 2 * len(cut) < len(widths)):
        return 0  # the character is only a part of some cells
    return cut.count(_usual_width(cut)) / (len(widths) + unread)


def _usual_width(widths: list[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width))


def _is_column_of_decimal_commas(sample: str) -> bool:
    """Whether one name stands above numbers such as 1,5, which commas would cut in two."""
    header, _, body = sample.strip().partition("\n")
    if "," not in body or any(delimiter in header for delimiter in DELIMITER_NAMES):
        return False
    lines = body.split()[:SAMPLE_ROWS]
    return not header[0].isdigit() and all(map(_NUMBER_WITH_COMMA.fullmatch, lines))
