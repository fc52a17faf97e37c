"""Samples as people keep them: plain text, FASTA, or a column of a table."""

import math
import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any

from fraclog.chaos.samples.bins import Bins, binned, quantile_cuts
from fraclog.chaos.samples.tokens import Tokens, characters, constants, separated
from fraclog.chaos.symbols import Symbol, alphabet_of, write_symbols
from fraclog.support.delimited import numbers_in, parse_delimited
from fraclog.support.errors import FileError, FraclogError, FraclogWarning
from fraclog.support.files import PathLike, as_path, is_archive
from fraclog.support.text import counted, printable, read_text, unify_newlines

_FASTA = re.compile(r"\s*>[^\S\n]*[^\s>].*\n(?:>.*\n|;.*\n|[A-Za-z*.-]*[^\S\n]*\n)*+")
_MISSING_NUMBERS = {"nan", "na", "n/a", "#n/a", "null", "none"}


@dataclass(frozen=True, kw_only=True)
class SampleFormat:
    """How to read a sample's text. By default its symbols are separated, or it is one run.

    Args:
        chars: Make each character a symbol, spaces and commas too.
        lines: Whether each line is a recording of its own. None means no, with a warning or a
            refusal where the text suggests otherwise.
        column: Read this column of a table that has a header.
        delimiter: What separates the table's cells, if that cannot be seen.
        decimal: The table's decimal mark, if that cannot be seen.
        bins: Turn numbers into this many bins by quantiles, or into the bins between these cuts.
    """

    chars: bool = False
    lines: bool | None = None
    column: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    bins: Bins | None = None

    def __post_init__(self) -> None:
        if self.chars and self.bins is not None:
            raise FraclogError("characters cannot be binned; give --chars or --bins, not both")
        if self.delimiter is not None and len(self.delimiter) != 1:
            raise FraclogError(f"the delimiter must be one character, not {self.delimiter!r}")
        if self.decimal not in (None, ".", ","):
            raise FraclogError(f"the decimal mark must be . or a comma, not {self.decimal!r}")


def read_sample(path: PathLike, encoding: str | None = None, **how: Any) -> list[Any]:
    """The symbols of a text file, as `parse_sample` reads them.

    Args:
        path: The file.
        encoding: Its encoding, if it is not UTF-8.
        **how: Any of chars, lines, column, delimiter, decimal and bins: see `SampleFormat`.
    """
    return parse_sample(sample_text(path, encoding), str(path), **how)


def sample_text(path: PathLike, encoding: str | None) -> str:
    """The text of the sample at `path`, decoded from `encoding` or UTF-8."""
    if is_archive(as_path(path)):
        raise FileError(
            f"{path} is an archive, not a sample's text; "
            "`fraclog generate` prints a network's symbols"
        )
    return read_text(path, encoding)


def parse_sample(text: str, name: str = "the sample", **how: Any) -> list[Any]:
    """A list of the text's symbols or, if it holds several recordings, a list for each.

    Args:
        text: Symbols between white space, commas or semicolons; one unbroken run; or FASTA.
        name: What to call the text in a message.
        **how: Any of chars, lines, column, delimiter, decimal and bins: see `SampleFormat`.

    >>> parse_sample("101"), parse_sample('up, "far down" 12')
    ([1, 0, 1], ['up', 'far down', 12])
    >>> parse_sample("ab\\nabb", lines=True), parse_sample("0.7 0.1 0.4 0.2", bins=2)
    ([['a', 'b'], ['a', 'b', 'b']], [1, 0, 1, 0])
    """
    form = SampleFormat(**how)
    recordings: list[Any] = parse_recordings(text, name, form)
    if form.bins is not None and recordings:
        cuts = cuts_for(recordings, form.bins)
        recordings = [binned(values, cuts) for values in recordings]
    if form.lines or len(recordings) > 1:
        return recordings
    return list(chain(*recordings))


def cuts_for(recordings: Sequence[Sequence[Symbol]], bins: Bins) -> Sequence[float]:
    """The cuts that `bins` asks for, which all the `recordings` share."""
    given: Any = bins
    return given if hasattr(bins, "__len__") else quantile_cuts(list(chain(*recordings)), given)


def parse_recordings(text: str, name: str, form: SampleFormat) -> list[list[Symbol]]:
    """The recordings in a text. Values that are to be binned come as numbers.

    Args:
        text: The sample's text.
        name: What to call it in a message.
        form: How to read it.
    """
    text = unicodedata.normalize("NFC", text)  # or an accent would be a symbol of its own
    text = unify_newlines(text)
    numeric = form.bins is not None
    tokens: Sequence[Tokens]
    if form.column is not None:
        tokens = _column(text, name, form)
    elif not numeric and _is_fasta(text):
        tokens = _fasta_records(text)
    elif form.chars:
        tokens = characters(text, form.lines)
    else:
        tokens = separated(text, name, form.lines, numeric)
    recordings = _values(tokens, name) if numeric else constants(tokens)
    return list(filter(None, recordings))


def _is_fasta(text: str) -> bool:
    return bool(_FASTA.fullmatch(text + "\n") and re.search(r"^[A-Za-z]{2}", text, re.M))


def _fasta_records(text: str) -> list[Tokens]:
    """Each record's letters, in capitals: lower case only marks a repeat."""
    records = re.split(r"^\s*>.*", re.sub(r"^;.*", "", text, flags=re.M), flags=re.M)
    return ["".join(record.split()).upper() for record in records]


def _column(text: str, name: str, form: SampleFormat) -> list[Tokens]:
    """The stretches of a column between its empty cells, or else each cell as a recording."""
    table = parse_delimited(text, name, delimiter=form.delimiter, header=True)
    header = table.header or []
    wanted = unicodedata.normalize("NFC", str(form.column))
    places = [place for place, title in enumerate(header) if title == wanted] or [
        place for place, title in enumerate(header) if title.casefold() == wanted.casefold()
    ]
    if len(places) != 1:
        raise FileError(
            f"{name} has {'several columns' if places else 'no column'} named {wanted}; "
            f"its header is {printable(', '.join(header)):.300}"
        )
    cells = table.columns[places[0]]
    if form.chars or form.lines:
        return [cell if form.chars else cell.split() for cell in cells]
    filled = list(filter(None, cells))
    # The table's reader knows decimal commas and thousands marks; `repr` respells them plainly.
    if numbers := numbers_in([filled], table.delimiter, form.decimal)[0]:
        plain = dict(zip(filled, map(repr, numbers), strict=True))
        cells = [plain.get(cell, "") for cell in cells]
    _warn_of_gaps(name, len(cells) - len(filled), "empty cell")
    return [list(stretch) for is_filled, stretch in groupby(cells, bool) if is_filled]


def _values(recordings: Sequence[Tokens], name: str) -> list[list[Symbol]]:
    """The tokens as numbers. A missing value ends a recording."""
    stretches: list[list[Symbol]] = []
    gaps = 0
    for tokens in recordings:
        for is_missing, stretch in groupby(tokens, lambda token: token.lower() in _MISSING_NUMBERS):
            if is_missing:
                gaps += len(list(stretch))
            else:
                stretches.append([_value(token, name) for token in stretch])
    _warn_of_gaps(name, gaps, "missing value")
    return stretches


def _value(token: str, name: str) -> float:
    try:
        value = float(token.strip("\"'"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise FileError(f"{name}: {token!r:.60} is not a finite number, so it cannot be binned")
    return value


def _warn_of_gaps(name: str, count: int, what: str) -> None:
    if count:
        message = f"{name} has {counted(count, what)}; no transition is counted across a gap"
        warnings.warn(message, FraclogWarning, stacklevel=2)


def write_sample(symbols: Sequence[Symbol]) -> str:
    """A symbol to a line, with a warning if `parse_sample` would read one as something else.

    Args:
        symbols: One recording. A symbol that holds a separator is put in quotes.
    """
    lines = {}
    for symbol in alphabet_of(symbols):
        token = printable(str(symbol))
        if re.search(r"[\s,;]", token):
            token = '"' + token.replace('"', '""') + '"'
        if parse_sample(f"{token} {token}") != [symbol, symbol]:
            shown = write_symbols([symbol])
            message = f"the symbol {shown} will not read back from a sample; rename it"
            warnings.warn(message, FraclogWarning, stacklevel=2)
        lines[symbol] = token + "\n"
    return "".join(lines[symbol] for symbol in symbols)
