"""Plain text to recordings: symbols between separators, or runs of one-character symbols.

Text can often be read in two ways. The options settle that. Without them, the likelier reading
comes with a warning, and if neither is likelier the text is refused.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import TypeAlias

from fraclog.chaos.symbols import SAMPLE, Symbol, write_symbols
from fraclog.support.errors import FileError, FraclogWarning

Tokens: TypeAlias = Sequence[str]
"""Symbols as the text spells them. A str serves as a sequence of one-character tokens."""

# A number is read only in the spelling that Prolog prints, so that 01 and 1 stay two symbols.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+|(?=e[-+]))(e[-+]?[0-9]{1,3})?", re.IGNORECASE)
_SAVED_BY_NUMPY = re.compile(r"-?[0-9]\.[0-9]+e\+(0[0-9]|1[0-4])")

_QUOTED = r"""(?:"(?:[^"\n]|"")++"|'[^'\s,;][^'\n]*+')(?![^\s,;])"""
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,;]+")
_TOKEN_OR_SEMICOLON = re.compile(rf"{_QUOTED}|[^\s,]+")
_SEMICOLON_BESIDE_TOKEN = re.compile(r"[^\s,;];|;[^\s,;]|^[^\s;]+(?: +; +[^\s;]+){2,}$", re.M)
_EMPTY_CELL = re.compile(r"[^\s,] *, *,[ ,]*[^\s,]")

_SHORTEST_FOLD = 20
_ENOUGH_TO_RECUR = 10  # symbols for each different one, after which a lone one is suspect


def constant(token: str) -> Symbol:
    """The number or the atom that a token spells. Quotes round it are dropped."""
    if len(token) > 2 and token[0] == token[-1] and token[0] in "\"'":
        token = token[1:-1].replace('""', '"')
    if _INTEGER.fullmatch(token):
        return int(token)
    if _FLOAT.fullmatch(token) and abs(float(token)) < float("inf"):
        return float(token)
    return token


def constants(recordings: Sequence[Tokens]) -> list[list[Symbol]]:
    """The symbols that the tokens of each recording spell."""
    SAMPLE.check(sum(map(len, recordings)))
    symbols = {token: constant(token) for token in set(chain(*recordings))}
    # np.savetxt writes even an integer as 1.000000000000000000e+00.
    if all(_SAVED_BY_NUMPY.fullmatch(token) and float(token).is_integer() for token in symbols):
        symbols = {token: int(float(token)) for token in symbols}
    return [[symbols[token] for token in tokens] for tokens in recordings]


def characters(text: str, lines: bool | None) -> list[Tokens]:
    """The text as a symbol for each character.

    Args:
        text: Any text.
        lines: Whether each line is a recording. If not, a line break stands for a space in text
            that has spaces, and for nothing in text that has none.
    """
    rows = [row for row in text.split("\n") if row.strip()]
    if lines:
        return list(rows)
    has_spaces = any(" " in row.strip() for row in rows)
    return [" ".join(rows) if has_spaces else "".join(row.strip() for row in rows)]


def separated(text: str, name: str, lines: bool | None, numeric: bool) -> list[Tokens]:
    """The text as symbols between white space, commas or semicolons, or as unbroken runs.

    Args:
        text: Any text.
        name: What to call it in a message.
        lines: Whether each line is a recording, or None if the user has not said.
        numeric: Whether the symbols are values to be binned, and so not runs of characters.
    """
    rows = _rows(text)
    if gap := _EMPTY_CELL.search(text):
        line = text.count("\n", 0, gap.start()) + 1
        _warn(f"{name}, line {line}: there is no symbol between two commas; the gap is skipped")
    if lines is None:
        _check_not_table(rows, name, numeric)
    rows = _without_heading(rows, name, numeric)
    one_to_a_row = all(len(row) == 1 for row in rows)
    recordings: list[Tokens]
    if lines:
        recordings = [row[0] if one_to_a_row and not numeric else row for row in rows]
    elif one_to_a_row and not numeric and _is_one_run(rows):
        recordings = ["".join(row[0] for row in rows)]
        if lines is None and len(rows) > 1 and len(rows[-1][0]) == len(rows[0][0]):
            _warn_of_lines(name)
    else:
        recordings = [list(chain(*rows))]
        if lines is None and len(rows) > 1 and not one_to_a_row:
            _warn_of_lines(name)
    if not numeric:
        _warn_of_strays(Counter(chain(*recordings)), text, name)
    return recordings


def _rows(text: str) -> list[list[str]]:
    """The tokens of each line that has any, but for the comments that np.savetxt puts first."""
    # A semicolon that only ever stands alone is a symbol, as it is in a sample of Prolog tokens.
    separates = ";" in text and _SEMICOLON_BESIDE_TOKEN.search(text)
    token = _TOKEN if separates else _TOKEN_OR_SEMICOLON
    comments = re.match(r"(?:# .*\n)+", text)
    if comments and text[comments.end() :].strip() and "#" not in text[comments.end() :]:
        text = text[comments.end() :]
    if len(text) > 2 * SAMPLE.value:  # refuse before the tokens fill the memory
        SAMPLE.check(sum(1 for _ in islice(token.finditer(text), SAMPLE.value + 1)))
    return list(filter(None, map(token.findall, text.split("\n"))))


def _is_one_run(rows: list[list[str]]) -> bool:
    """Whether rows of one token each are an unbroken run, perhaps folded to a fixed width."""
    if len(rows) <= 1:
        return True
    widths = {len(row[0]) for row in rows[:-1]}
    is_folded = len(widths) == 1 and widths.pop() >= max(_SHORTEST_FOLD, len(rows[-1][0]))
    return is_folded and not isinstance(constant(rows[0][0]), float) and rows[0][0][0] not in "\"'"


def _check_not_table(rows: list[list[str]], name: str, numeric: bool) -> None:
    """Refuse rows of equal width whose columns differ in kind: row by row they are nonsense."""
    body = rows[1:]
    if len(body) < 2 or len(body[0]) < 2 or any(len(row) != len(body[0]) for row in body):
        return
    columns = [set(column) for column in zip(*body, strict=True)]
    has_header = set(rows[0]).isdisjoint(chain(*columns))
    has_index = len(body) >= _ENOUGH_TO_RECUR and len(columns[0]) == len(body)
    if numeric or has_header or has_index:
        raise FileError(
            f"{name} looks like a table; pass --column NAME to read a column under its header, "
            "--lines if each line is a recording, or --no-lines to read it as one sequence"
        )


def _without_heading(rows: list[list[str]], name: str, numeric: bool) -> list[list[str]]:
    """The rows, less a first line that names the single column below it."""
    body = rows[1:]
    if not body or any(len(row) != 1 for row in body):
        return rows
    below = {row[0] for row in body}
    is_text = all(isinstance(constant(token), str) for token in rows[0])
    would_recur = numeric or len(body) >= _ENOUGH_TO_RECUR * len(below)
    if not (is_text and would_recur and below.isdisjoint(rows[0])):
        return rows
    heading = " ".join(rows[0])
    _warn(f"{name}: {heading} is taken as a heading, and skipped; --column NAME says that it is")
    return body


def _warn_of_strays(counts: Counter[str], text: str, name: str) -> None:
    strays = [token for token, count in counts.items() if count == 1]
    if strays and counts.total() >= _ENOUGH_TO_RECUR * len(counts):
        line = text.count("\n", 0, text.find(strays[0])) + 1
        others = f", as do {len(strays) - 1:,} more" if len(strays) > 1 else ""
        _warn(
            f"{name}, line {line}: the symbol {_shown(strays[:1])} occurs only once{others}; "
            "it is kept, so if it is a slip, remove it"
        )


def _shown(tokens: Iterable[str]) -> str:
    return write_symbols(map(constant, tokens))


def _warn_of_lines(name: str) -> None:
    _warn(
        f"{name}: its lines are read as one sequence; pass --lines if each is a recording, "
        "or --no-lines if not"
    )


def _warn(message: str) -> None:
    warnings.warn(message, FraclogWarning, stacklevel=2)
