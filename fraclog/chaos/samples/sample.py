"""Whatever a user gives as a sample becomes recordings, and those become codes to learn from."""

import os
import warnings
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fraclog.chaos.samples.files import parse_sample, read_sample
from fraclog.chaos.symbols import ALPHABET, SAMPLE, Symbol, alphabet_of, is_symbol, write_symbols
from fraclog.support.arrays import Ints
from fraclog.support.errors import FraclogError, FraclogWarning, LimitError

SampleLike: TypeAlias = Iterable[Any] | os.PathLike[str]
"""Symbols in any iterable, an iterable of such recordings, a sample's text, or a `Path` to it."""

BREAK = -1
"""The code between two recordings. No word, window or transition reaches across it."""

_TIMES_EACH = 5  # the fewest symbols for each different one that anything can be learned from
_MOST_LEVELS = 32  # more different numbers than this are measurements, not names
_BINS = "pass --bins N to make N symbols of them by quantiles (in Python, chaos.binned)"


class Sample(NamedTuple):
    """A sample fit to learn from. `codes` holds each symbol's place in `alphabet`, or BREAK."""

    alphabet: tuple[Symbol, ...]
    codes: Ints

    @classmethod
    def of(cls, recordings: Sequence[Sequence[Symbol]]) -> "Sample":
        """The `recordings`, coded one after another."""
        alphabet = alphabet_of(chain(*recordings))
        places = {symbol: place for place, symbol in enumerate(alphabet)}
        codes: list[int] = []
        for symbols in recordings:
            codes.append(BREAK)
            codes += map(places.__getitem__, symbols)
        return cls(alphabet, np.array(codes[1:], np.int64))

    def coded_recordings(self) -> list[Ints]:
        """The codes of each recording."""
        first, *others = np.split(self.codes, np.flatnonzero(self.codes == BREAK))
        return [first, *(codes[1:] for codes in others)]

    def recordings(self) -> list[list[Symbol]]:
        """The symbols of each recording."""
        alphabet = np.array(self.alphabet, dtype=object)
        return [alphabet[codes].tolist() for codes in self.coded_recordings()]

    @property
    def length(self) -> int:
        """The number of symbols."""
        return int(np.count_nonzero(self.codes != BREAK))


def prepare(sample: SampleLike, least: int) -> Sample:
    """Encode a sample, refusing one that nothing can be learned from.

    Args:
        sample: What the user gave.
        least: The fewest symbols that will do.
    """
    prepared = Sample.of(recordings_of(sample))
    alphabet, length = prepared.alphabet, prepared.length
    if not length:
        raise FraclogError(f"the sample is empty; give at least {least} symbols")
    check_discrete(alphabet, length)
    is_sparse = length < _TIMES_EACH * len(alphabet)
    advice = _advice(alphabet) if is_sparse or len(alphabet) > ALPHABET.value else ""
    if length < least:
        raise FraclogError(
            f"the sample is too short: it has {length} symbols, and {least} are needed{advice}"
        )
    if len(alphabet) == 1:
        raise FraclogError(
            f"the sample is constant: every symbol is {write_symbols(alphabet)}; "
            "a grammar needs two or more different symbols"
        )
    if is_sparse:
        raise FraclogError(
            f"the sample is too short for its alphabet: {len(alphabet):,} of its {length:,} "
            f"symbols are different, such as {write_symbols(alphabet[-1:]):.40}{advice}"
        )
    if len(alphabet) > ALPHABET.value:
        raise LimitError(ALPHABET.refusal() + advice)
    if len(alphabet) > _MOST_LEVELS and _are_numbers(alphabet):
        message = f"each of {len(alphabet)} different numbers is a symbol; if they are measured, "
        warnings.warn(message + _BINS, FraclogWarning, stacklevel=3)
    return prepared


def check_discrete(alphabet: Sequence[Symbol], length: int) -> None:
    """Refuse real values: fractions that are many, or that hardly come twice.

    Args:
        alphabet: The sample's different symbols.
        length: How many symbols it has.
    """
    fractions = [value for value in alphabet if isinstance(value, float) and value % 1]
    if len(fractions) > min(_MOST_LEVELS, max(_TIMES_EACH, length / _TIMES_EACH)):
        raise FraclogError(f"the sample holds real values, such as {fractions[0]:g}; {_BINS}")


def _are_numbers(alphabet: Sequence[Symbol]) -> bool:
    return not any(isinstance(symbol, str) for symbol in alphabet)


def _advice(alphabet: Sequence[Symbol]) -> str:
    """The options that would give fewer different symbols, as the end of a message."""
    runs = "--chars if each character is a symbol, or --lines if each line is a recording of them"
    if _are_numbers(alphabet):
        return f"; if they are measurements, {_BINS}; or pass {runs}"
    return f"; pass {runs}"


def recordings_of(sample: SampleLike) -> list[list[Symbol]]:
    """The recordings of a `sample` that are not empty. A flat sequence is one recording."""
    items = _items(sample)
    if not items:
        return []
    if not is_recording(items[0]):
        return [_symbols(items)]
    recordings, length = [], 0
    for item in items:
        if not is_recording(item):
            raise FraclogError(f"a sample holds symbols or recordings, not both: {item!r:.60}")
        recordings.append(_symbols(_items(item)))
        length += len(recordings[-1])
        SAMPLE.check(length)
    # Recordings of one symbol each hold no transition. They are the rows of a single column.
    if all(len(symbols) == 1 for symbols in recordings):
        return [list(chain(*recordings))]
    return list(filter(None, recordings))


def is_recording(item: object) -> bool:
    """Whether an `item` of a sample is a sequence of symbols, and not one symbol."""
    return isinstance(item, Iterable) and not isinstance(item, str | bytes)


def _items(sample: Any) -> list[Any]:
    if isinstance(sample, os.PathLike):
        return read_sample(sample)
    if isinstance(sample, str):
        if os.path.isfile(sample):  # noqa: PTH113  (Path.is_file raises on a long text)
            raise FraclogError(f"{sample} names a file; pass read_sample({sample!r}) to use it")
        return parse_sample(sample)
    if hasattr(sample, "columns"):  # a data frame, which would iterate over its columns' names
        if len(sample.columns) != 1:
            raise FraclogError(
                f"a sample is one column; choose among {list(sample.columns)!r:.200}"
            )
        sample = sample[sample.columns[0]]
    if not isinstance(sample, Iterable) or getattr(sample, "ndim", 1) == 0:
        raise FraclogError(f"a sample is a sequence of symbols, not {sample!r:.60}")
    items = list(islice(sample, SAMPLE.value + 1))
    SAMPLE.check(len(items))
    return items


def _symbols(values: list[Any]) -> list[Symbol]:
    return [value if is_symbol(value) else _converted(value) for value in values]


def _converted(value: Any) -> Symbol:
    plain: Any = value.item() if isinstance(value, np.generic) else value
    symbol: Symbol = int(plain) if isinstance(plain, bool) else plain
    if not is_symbol(symbol):
        raise FraclogError(f"a sample's symbols are strings and finite numbers, not {value!r:.60}")
    return symbol
