"""Answers as CSV that a spreadsheet opens safely."""

import re
from collections.abc import Callable, Iterable

from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.values import Compound, String, Value, Var, from_python

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")
"""The starts by which Excel, LibreOffice and Google Sheets know a formula."""

# Semicolons and tabs are quoted too, which `csv.writer` cannot be asked to do. A spreadsheet that
# cuts cells at them would otherwise find a formula in the middle of ours.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ | $')


def csv_line(values: Iterable[Value], term_text: Callable[[Value], str] | None = None) -> str:
    """One row of CSV, without its newline.

    Atoms and strings are their text, and other terms are as `writeq` writes them. Text that would
    run as a formula gets an apostrophe in front. Numbers never do.

    Args:
        values: The row's values, or the header's names.
        term_text: Writes a list or a compound term. By default it knows the standard operators.

    >>> print(csv_line(["Ulm, Donau", -3, "=1+1", [1, 2]]))
    "Ulm, Donau",-3,'=1+1,"[1,2]"
    """
    cells = [_cell(value, term_text or _writeq) for value in values]
    return ",".join(cells) or '""'  # an empty line would be no row at all


def _cell(value: Value, term_text: Callable[[Value], str]) -> str:
    if type(value) is float:
        return repr(value)  # Prolog's own 1.0Inf means nothing to a spreadsheet
    if type(value) is int:
        return write_term(value)
    if isinstance(value, String):
        value = value.text
    text = value if isinstance(value, str) else term_text(value)
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _writeq(value: Value) -> str:
    return str(value) if isinstance(value, Var | Compound) else write_term(from_python(value))
