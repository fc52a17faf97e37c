"""Comma-, semicolon- and tab-separated text, as spreadsheets save it and people type it.

    reader.py     text to a header and columns of strings, through the `csv` module
    layout.py     which character separates cells, and where the table starts
    header.py     whether the first row is safely a header
    numbers.py    which columns are numbers, under a decimal point or a decimal comma

`parse_delimited` and `numbers_in` are all that a caller needs.
"""

from fraclog.support.delimited.header import DoubtfulHeaderError
from fraclog.support.delimited.numbers import PLACEHOLDERS, AmbiguousNumberError, numbers_in
from fraclog.support.delimited.reader import Delimited, parse_delimited

__all__ = [
    "PLACEHOLDERS",
    "AmbiguousNumberError",
    "Delimited",
    "DoubtfulHeaderError",
    "numbers_in",
    "parse_delimited",
]
