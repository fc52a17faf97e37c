"""Samples: the observed symbols that `train` and `learn` start from."""

import os
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fraclog.chaos.symbols import Symbol, alphabet_of, is_symbol, write_symbols
from fraclog.support.arrays import Ints
from fraclog.support.errors import FileError, FraclogError, FraclogWarning
from fraclog.support.files import PathLike, is_archive
from fraclog.support.limits import Limit
from fraclog.support.text import printable, read_text

SampleLike: TypeAlias = Iterable[Any] | os.PathLike[str]
"""Symbols in any iterable, the text of a sample, or a `Path` to one."""

ALPHABET = Limit("ALPHABET", 256, "the number of different symbols in a sample")
SAMPLE = Limit("SAMPLE", 10_000_000, "the number of symbols in a sample")

# A number is read only in the spelling that Prolog prints, so that 01 and 1 stay two symbols.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+|(?=e[-+]))(e[-+]?[0-9]{1,2})?", re.IGNORECASE)
_EMPTY_CELL = re.compile(r"[^\s,] *, *,[ ,]*[^\s,]")
_SEMICOLONS = re.compile(r"(?:[^;];)++[^;]?")
_SHORTEST_WRAPPED_LINE = 20
_TIMES_EACH = 5


class Sample(NamedTuple):
    """A sample fit to learn from. `codes` holds each symbol's place in `alphabet`."""

    symbols: list[Symbol]
    alphabet: tuple[Symbol, ...]
    codes: Ints


def read_sample(path: PathLike, encoding: str | None = None) -> list[Symbol]:
    """The symbols of a text file, as `parse_sample` reads them."""
    if is_archive(path):
        raise FileError(
            f"{path} is an archive, not a sample's text; "
            "`fraclog generate` prints a network's symbols"
        )
    return parse_sample(read_text(path, encoding), str(path))


def parse_sample(text: str, name: str = "the sample") -> list[Symbol]:
    """Symbols separated by white space or commas, or one run of one-character symbols.

    >>> parse_sample("101"), parse_sample("up, down 12")
    ([1, 0, 1], ['up', 'down', 12])
    """
    text = unicodedata.normalize("NFC", text)  # or an accent would be a symbol of its own
    tokens = _tokens(text)
    counts = Counter(tokens)
    for place, doubt in _doubts(counts, text):
        line = text.count("\n", 0, place) + 1
        warnings.warn(f"{name}, line {line}: {doubt}", FraclogWarning, stacklevel=2)
    constants = {token: _constant(token) for token in counts}
    return [constants[token] for token in tokens]


def write_sample(symbols: Sequence[Symbol]) -> str:
    """A symbol to a line, with a warning if `parse_sample` would read one as something else."""
    lines = {symbol: printable(str(symbol)) + "\n" for symbol in alphabet_of(symbols)}
    for symbol, line in lines.items():
        if parse_sample(f"{line} {line}") != [symbol, symbol]:
            message = (
                f"the symbol {write_symbols([symbol])} will not read back from a sample; rename it"
            )
            warnings.warn(message, FraclogWarning, stacklevel=2)
    return "".join(lines[symbol] for symbol in symbols)


def _tokens(text: str) -> Sequence[str]:
    tokens: Sequence[str] = text.replace(",", " ").split(maxsplit=SAMPLE.value)
    if len(tokens) == 1 or _is_wrapped(tokens, text):
        run = "".join(tokens)
        tokens = run[::2] if _SEMICOLONS.fullmatch(run) else run
    SAMPLE.check(len(tokens))
    return tokens


def _is_wrapped(tokens: Sequence[str], text: str) -> bool:
    """Whether these are the lines of one run that was folded to a fixed width."""
    widths = {len(token) for token in tokens[:-1]}
    return (
        len(widths) == 1
        and widths.pop() >= max(_SHORTEST_WRAPPED_LINE, len(tokens[-1]))
        and len(tokens) == len(text.strip().splitlines())
    )


def _constant(token: str) -> Symbol:
    if _INTEGER.fullmatch(token):
        return int(token)
    if _FLOAT.fullmatch(token):
        return float(token)
    if len(token) > 2 and token[0] == token[-1] and token[0] in "\"'":
        return _constant(token[1:-1])
    return token


def _doubts(counts: Counter[str], text: str) -> Iterator[tuple[int, str]]:
    """Where the text may not mean what it is read as, and why."""
    # A heading or a bracket reads as a symbol, and gives itself away by never coming again.
    strays = [token for token, count in counts.items() if count == 1]
    if strays and counts.total() >= 10 * len(counts):
        stray = write_symbols([_constant(strays[0])])
        advice = "if it is a heading or a slip, remove it"
        yield text.find(strays[0]), f"the symbol {stray} occurs only once; {advice}"
    if gap := _EMPTY_CELL.search(text):
        yield gap.start(), "there is no symbol between two commas; the gap is skipped"


def prepare(sample: SampleLike, least: int) -> Sample:
    """Encode a sample, refusing one that is empty, constant or shorter than `least`."""
    symbols = _symbols(sample)
    alphabet = alphabet_of(symbols)
    if not symbols:
        raise FraclogError(f"the sample is empty; give at least {least} symbols")
    if len(symbols) < least:
        raise FraclogError(
            f"the sample is too short: it has {len(symbols)} symbols, and {least} are needed"
        )
    if len(alphabet) == 1:
        raise FraclogError(
            f"the sample is constant: every symbol is {write_symbols(alphabet)}; "
            "a grammar needs two or more different symbols"
        )
    if len(symbols) < _TIMES_EACH * len(alphabet):
        raise FraclogError(
            f"the sample is too short for its alphabet: {len(alphabet):,} of its {len(symbols):,} "
            f"symbols are different, such as {write_symbols(symbols[:1])}; give a longer one, "
            "or if each character is a symbol, remove the spaces, commas and line breaks"
        )
    ALPHABET.check(len(alphabet))
    places = {symbol: place for place, symbol in enumerate(alphabet)}
    return Sample(symbols, alphabet, np.array([places[symbol] for symbol in symbols]))


def _symbols(sample: SampleLike) -> list[Symbol]:
    if isinstance(sample, os.PathLike):
        return read_sample(sample)
    if isinstance(sample, str):
        if os.path.isfile(sample):  # noqa: PTH113  (Path.is_file raises on a long text)
            raise FraclogError(f"{sample} names a file; pass read_sample({sample!r}) to learn it")
        return parse_sample(sample)
    if not isinstance(sample, Iterable):
        raise FraclogError(f"a sample is a sequence of symbols, not {sample!r:.60}")
    values = list(islice(sample, SAMPLE.value + 1))
    SAMPLE.check(len(values))
    return [value if is_symbol(value) else _converted(value) for value in values]


def _converted(value: Any) -> Symbol:
    plain: Any = value.item() if isinstance(value, np.generic) else value
    symbol: Symbol = int(plain) if isinstance(plain, bool) else plain
    if not is_symbol(symbol):
        raise FraclogError(f"a sample's symbols are strings and finite numbers, not {value!r:.60}")
    return symbol
