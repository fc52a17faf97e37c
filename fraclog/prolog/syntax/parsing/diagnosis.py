"""Naming the likely cause of a syntax error, and showing where it is."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from fraclog.prolog.syntax.characters import SYMBOLS, ascii_classes
from fraclog.prolog.syntax.parsing.scanner import STRAY, Scanner
from fraclog.prolog.syntax.parsing.tokens import OPERATOR_EXPECTED, ParseError
from fraclog.support.errors import FraclogError
from fraclog.support.text import printable

NO_CLPFD = "this is CLP(FD), which fraclog does not have; run the program in SWI-Prolog"

_CLPFD_OPERATOR = re.compile(r"#[=<>\\/]")
_CURLY_QUOTES = "‘’‚“”„´"
# Other languages' operators, and how Prolog writes them.
_MEANT = {"<=": "=<", "&&": ",", "<-": ":-", "and": ",", "or": ";"}
_MEANT |= dict.fromkeys(["!=", "<>", "=/=", "/="], "\\= or =\\=")
_LOOKALIKES = "–—−，（）。；："
_NO_STOP = "a full stop is missing here"
_CONTEXT = 60
"""How many characters are shown on each side of an error."""
_MOST_TOKENS_REREAD = 2000


class SyntaxProblem(NamedTuple):
    """One error in a text. Lines and columns count from 1."""

    source: str
    line: int
    column: int
    message: str
    line_text: str

    def unquoted(self) -> "SyntaxProblem":
        """The same error, with nothing in it that comes from the text."""
        return self._replace(message="this is not Prolog text", line_text="")

    def __str__(self) -> str:
        heading = printable(f"{self.source}:{self.line}:{self.column}: {self.message}")
        if not self.line_text:
            return heading
        before, after = self.line_text[: self.column - 1], self.line_text[self.column - 1 :]
        before = "..." + before[-_CONTEXT:] if len(before) > _CONTEXT else before
        after = after[:_CONTEXT] + "..." if len(after) > _CONTEXT else after
        before, after = (printable(part.replace("\t", "    ")) for part in (before, after))
        return f"{heading}\n    {before}{after}\n    {' ' * sum(map(_width, before))}^"


def _width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


class PrologSyntaxError(FraclogError):
    """Text that is not Prolog. `problems` holds each error found."""

    def __init__(self, problems: Sequence[SyntaxProblem]) -> None:
        super().__init__(problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def diagnose(scanner: Scanner, start: int, fault: ParseError) -> tuple[ParseError, int]:
    """A better account of an error, and the position from which reading can resume.

    Args:
        scanner: Holds the text.
        start: Where the clause starts.
        fault: Where and why the parser stopped.
    """
    tokens = _clause_tokens(scanner, start)
    text = scanner.text
    for place, token in enumerate(tokens):
        if token.kind == "STRAY" and text.startswith("/*", token.start):
            message = "this comment is never closed; end it with */"
            return ParseError(token.start, message), len(text)
        if _is_open_quote(token) and (token.start <= fault.position or token.kind == "STRAY"):
            # What follows was cut up inside out, so trust only a full stop at the end of a line.
            stop = re.compile(r"\.[ \t]*$", re.MULTILINE).search(text, token.start)
            if token.kind == "STRAY" or (stop and stop.start() < token.end):
                cause = _curly_quote(tokens[:place]) or _open_quote(token, text)
                return cause, stop.end() if stop else len(text)
    if constraint := _clpfd_operator(tokens, scanner):
        return ParseError(constraint.start, NO_CLPFD), tokens[-1].end
    cause = _curly_quote(tokens) or _likely_cause(tokens, fault, text)
    # What follows a missing stop is a clause of its own, worth a second reading if it is short.
    resume = cause.message == _NO_STOP and len(tokens) < _MOST_TOKENS_REREAD
    return cause, fault.position if resume else tokens[-1].end


def _clause_tokens(scanner: Scanner, start: int) -> list[_Token]:
    tokens = []
    for match in scanner.matches(start):
        kind = match.lastgroup or ""
        first, end = match.span(kind)
        tokens.append(_Token(kind, scanner.text[first:end], first, end))
        if kind in ("END", "EOF") or (kind == "STRAY" and match[kind] in "/'\"`"):
            break
    return tokens


def _clpfd_operator(tokens: list[_Token], scanner: Scanner) -> _Token | None:
    """The first of the tokens that would be an operator of library(clpfd), if that were loaded."""
    has_in = any(token.text in ("in", "ins") for token in tokens)
    for token in tokens[1:]:
        name = token.text.removesuffix("(")
        is_range = has_in and name in ("..", "..-")
        is_constraint = _CLPFD_OPERATOR.match(name) or is_range
        if is_constraint and name not in scanner.declarations.operators.uses:
            return token
    return None


def _is_open_quote(token: _Token) -> bool:
    if token.kind == "STRAY":
        return token.text in "'\"`"
    return token.kind in ("QUOTED", "FUNCTOR") and "\n" in token.text


def _open_quote(token: _Token, text: str) -> ParseError:
    position = token.start
    advice = ""
    if text[position] == "'" and text[position - 1 : position].isalpha():
        advice = "; an apostrophe in a name is written 'O''Brien'"
    return ParseError(position, f"this quote is not closed on its line{advice}")


def _curly_quote(tokens: list[_Token]) -> ParseError | None:
    for token in tokens:
        if token.kind in ("NAME", "FUNCTOR") and token.text[0] != "'":
            for offset, character in enumerate(token.text):
                if character in _CURLY_QUOTES:
                    message = f"{character} is a curly quote; Prolog needs the straight ' or \""
                    return ParseError(token.start + offset, message)
    return None


def _likely_cause(tokens: list[_Token], fault: ParseError, text: str) -> ParseError:
    if fault.message == STRAY:
        return ParseError(
            fault.position, f"{_named(text[fault.position])} cannot stand outside quotes"
        )
    if tokens[0].text.startswith(("//", "#")):
        return ParseError(tokens[0].start, "a comment starts with %, or stands between /* and */")
    place = next((i for i, token in enumerate(tokens) if token.start == fault.position), 0)
    if fault.message != OPERATOR_EXPECTED or place == 0:
        return fault
    before, token = tokens[place - 1], tokens[place]
    for suspect in before, token:
        if suspect.kind == "NAME" and unicodedata.category(suspect.text[0]) == "Cf":
            return ParseError(
                suspect.start, f"there is an invisible {_named(suspect.text[0])} here"
            )
    if "\n" in text[before.end : token.start] and _misspelt(token, text) is None:
        return ParseError(before.end, _missing_at_line_end(tokens[:place], text[token.start - 1]))
    return _adjoining(before, token) or _misspelt(token, text) or fault


def _missing_at_line_end(tokens: list[_Token], indentation: str) -> str:
    opened = sum(token.kind == "FUNCTOR" or token.kind.startswith("OPEN") for token in tokens)
    if opened > sum(token.kind.startswith("CLOSE") for token in tokens):
        return "a comma is missing here"
    return _NO_STOP if indentation == "\n" else "a comma or a full stop is missing here"


def _adjoining(before: _Token, token: _Token) -> ParseError | None:
    """Why two terms stand side by side."""
    touching = before.end == token.start
    if token.kind == "OPEN" and before.kind == "VARIABLE":
        return ParseError(
            before.start,
            f"{before.text} is a variable, as it starts with a capital or _, and cannot name a "
            f"term; start it in lower case, or quote it: '{before.text}'",
        )
    if before.kind == "NAME" and before.text == "not":
        return ParseError(before.start, "not is not an operator; write \\+ Goal, or not(Goal)")
    if token.kind == "OPEN" and before.kind in ("NAME", "QUOTED") and not touching:
        return ParseError(before.end, f"remove the space between {before.text} and its (")
    if token.kind == "OPEN_CURLY" and before.kind in ("NAME", "VARIABLE", "QUOTED") and touching:
        return ParseError(before.start, "dicts are not supported; use a list of Key-Value pairs")
    if before.kind == "NUMBER" and touching and token.text[0].isalpha():
        return ParseError(before.start, "a name that starts with a digit needs quotes, as in '3rd'")
    if before.kind in ("NAME", "VARIABLE") and before.text[0].isalpha() and token.text.isalnum():
        return ParseError(
            token.start,
            f"{OPERATOR_EXPECTED}; a name with a space in it needs quotes, "
            "and a new operator needs op/3",
        )
    return None


def _misspelt(token: _Token, text: str) -> ParseError | None:
    """Why a token that looks like punctuation is none."""
    name = "!=" if text.startswith("!=", token.start) else token.text.removesuffix("(")
    if token.kind == "NAME" and (lookalikes := [c for c in name if c in _LOOKALIKES]):
        message = f"{_named(lookalikes[0])} is not the ASCII sign that it looks like"
    elif name in (":-", "?-", "\\+"):
        return None
    elif name in _MEANT:
        message = f"{name} is not an operator; Prolog writes {_MEANT[name]}"
    elif name == ".":
        message = (
            "a full stop needs a space or a new line after it, and a name with a dot needs "
            "quotes (dicts are not supported)"
        )
    elif token.kind in ("NAME", "FUNCTOR") and ascii_classes(name[0]) in SYMBOLS:
        message = f"{name} is not an operator; if it is two signs, put a space between them"
    else:
        return None
    return ParseError(token.start, message)


def _named(character: str) -> str:
    return f"U+{ord(character):04X} ({unicodedata.name(character, 'a control character').lower()})"
