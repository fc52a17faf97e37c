"""format/1, format/2 and format/3, with column stops."""

import re
from collections.abc import Callable

from fraclog.prolog.builtins.arguments import (
    atomic_text,
    character,
    character_of_code,
    natural,
    text,
)
from fraclog.prolog.builtins.io.streams import current_output, write_to_sink
from fraclog.prolog.builtins.io.writing import (
    canonical_text,
    output_of,
    plain_text,
    portrayed_text,
    quoted_text,
    text_by_options,
)
from fraclog.prolog.engine.arithmetic import FUNCTIONS, evaluate
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import IsoError, existence_error
from fraclog.prolog.streams.outputs import Output, column_after
from fraclog.prolog.terms import NIL, Term
from fraclog.prolog.terms.walks import unroll
from fraclog.support.budget import check_budget, paced, reserve

# Plain text, or a directive: a tilde, any number (as digits, * or `c), and a letter.
_PIECE = r"(?s)([^~]+)|~(\*|`.|[0-9]{0,15}):?(.?)"
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


@builtin("format/1 format/2")
def _format(m: PrologMachine, template: Term, arguments: Term = NIL) -> bool:
    """format(+Template[, +Arguments]): writes Template, with an argument for each ~w, ~a, ~d ..."""
    return _Formatter(m, current_output(m), arguments).format(text(template))


@builtin("format/3")
def _format_to(m: PrologMachine, sink: Term, template: Term, arguments: Term) -> bool:
    """format(+Sink, +Template, +Arguments): as format/2, to a stream, or atom(A) or the like."""
    source = text(template)
    return write_to_sink(m, sink, lambda stream: _Formatter(m, stream, arguments).format(source))


@builtin("normalize_space/2")
def _normalize_space(m: PrologMachine, sink: Term, source: Term) -> bool:
    """normalize_space(+Sink, +Text): puts Text's words, one space apart, in atom(A) or the like."""
    words = paced(re.finditer(r"\S+", atomic_text(source)))
    return write_to_sink(m, sink, lambda stream: stream.write(" ".join(w[0] for w in words)))


class _Formatter:
    """One call of format/2. Text is held back until the next column stop, which may pad it."""

    def __init__(self, m: PrologMachine, stream: Output, arguments: Term) -> None:
        given, tail = unroll(arguments)
        self._machine = m
        self._stream = stream
        # The next argument is the last. One that is not a list stands for a list of itself.
        self._arguments = given[::-1] if tail is NIL else [arguments]
        self._last_stop = 0
        self._cells = [""]
        """The text since the last column stop, split where padding may go."""
        self._fills: list[str] = []
        """The character that pads each cell but the last."""

    def format(self, template: str) -> bool:
        """Write the template. What comes before a faulty directive is written all the same."""
        try:
            for piece in paced(re.finditer(_PIECE, template)):
                literal, option, directive = piece.groups()
                self._add(literal or self._obey(directive, self._number(option)))
        finally:
            self._flush()
        if self._arguments:
            raise IsoError(("format", "too many arguments"))
        return True

    def _next_argument(self) -> Term:
        if not self._arguments:
            raise IsoError(("format", "not enough arguments"))
        return self._arguments.pop()

    def _number(self, option: str) -> int | None:
        """The number between a directive's tilde and its letter, if there is one."""
        if not option:
            return None
        if option[0] == "`":
            return ord(option[1])
        number = natural(self._next_argument()) if option == "*" else int(option)
        reserve(4 * number)  # it may be a width or a count, of characters of up to four bytes
        return number

    def _obey(self, directive: str, number: int | None) -> str:
        """Carry out a directive, and return the text that it adds."""
        if directive in _ARGUMENT_DIRECTIVES:
            return _ARGUMENT_DIRECTIVES[directive](self._machine, self._next_argument(), number)
        match directive:
            case "~":
                return "~"
            case "n":
                return "\n" * (1 if number is None else number)
            case "N":
                return "\n" if self._column() else ""
            case "W":
                term, options = self._next_argument(), self._next_argument()
                return text_by_options(self._machine, term, options)
            case "t":
                self._fills.append(" " if number is None else character(number))
                self._cells.append("")
            case "|":
                self._pad_to(self._column() if number is None else number)
            case "+":
                self._pad_to(self._last_stop + (8 if number is None else number))
            case "":
                raise IsoError(("format", "the template ends in the middle of a directive"))
            case _:
                raise existence_error("format_character", directive)
        return ""

    def _add(self, piece: str) -> None:
        self._cells[-1] += piece
        if "\n" in piece:
            self._flush()

    def _column(self) -> int:
        return column_after(self._stream.column, "".join(self._cells))

    def _pad_to(self, column: int) -> None:
        """Share the padding among the ~t's, or with none put it after the text."""
        fills = self._fills or [" "]
        padding = max(column - self._column(), 0)
        share, spare = divmod(padding, len(fills))
        # What does not divide evenly goes to the last of them.
        widths = [share] * (len(fills) - spare) + [share + 1] * spare
        for place, fill in enumerate(fills):
            self._cells[place] += fill * widths[place]
        self._flush()
        self._last_stop = self._stream.column

    def _flush(self) -> None:
        self._stream.write("".join(self._cells))
        self._cells, self._fills = [""], []


def _converted(directive: str, convert: Callable[[Term], str], term: Term) -> str:
    try:
        return convert(term)
    except IsoError:
        raise IsoError(("format_argument_type", directive, term)) from None


def _integer_argument(directive: str, term: Term) -> int:
    number = evaluate(term)
    if type(number) is not int:
        raise IsoError(("format_argument_type", directive, term))
    return number


def _decimal(number: int, places: int | None, separator: str = "") -> str:
    """An integer with a point before its last `places` digits, and its thousands separated."""
    digits, fraction = atomic_text(abs(number)), ""
    if places:
        digits = digits.rjust(places + 1, "0")
        digits, fraction = digits[:-places], "." + digits[-places:]
    if separator:
        threes_from_the_right = re.findall(".{1,3}", digits[::-1])
        digits = separator.join(threes_from_the_right)[::-1]
    return ("-" if number < 0 else "") + digits + fraction


def _real(style: str, term: Term, places: int | None) -> str:
    """A number as C's printf writes it for the style e, f or g."""
    number = evaluate(term)
    places = 6 if places is None else places
    if type(number) is int and style == "f":
        # A float would lose the digits of a large integer.
        return atomic_text(number) + ("." + "0" * places if places else "")
    return f"{FUNCTIONS['float', 1](number):.{places}{style}}"


def _radix(term: Term, base: int | None) -> str:
    if base is None or not 2 <= base <= len(_DIGITS):
        raise IsoError(("format", "~r needs a radix from 2 to 36, as in ~16r"))
    number = _integer_argument("r", term)
    rest, digits = abs(number), []
    while rest:
        rest, digit = divmod(rest, base)
        digits.append(_DIGITS[digit])
        check_budget()
    return ("-" if number < 0 else "") + ("".join(reversed(digits)) or "0")


_ARGUMENT_DIRECTIVES: dict[str, Callable[[PrologMachine, Term, int | None], str]] = {
    "w": lambda m, term, _: plain_text(m, term),
    "p": lambda m, term, _: portrayed_text(m, term),
    "q": lambda m, term, _: quoted_text(m, term),
    "k": lambda m, term, _: canonical_text(m, term),
    "a": lambda m, term, _: _converted("a", atomic_text, term),
    "s": lambda m, term, _: _converted("s", text, term),
    "c": lambda m, term, n: _converted("c", character_of_code, term) * (1 if n is None else n),
    "@": lambda m, goal, _: output_of(m, (";", goal, "true")) or "",
    "d": lambda m, term, places: _decimal(_integer_argument("d", term), places),
    "D": lambda m, term, places: _decimal(_integer_argument("D", term), places, ","),
    "I": lambda m, term, _: _decimal(_integer_argument("I", term), 0, "_"),
    "e": lambda m, term, places: _real("e", term, places),
    "f": lambda m, term, places: _real("f", term, places),
    "g": lambda m, term, places: _real("g", term, places),
    "r": lambda m, term, base: _radix(term, base),
    "R": lambda m, term, base: _radix(term, base).upper(),
    "i": lambda m, term, _: "",
}
"""The directives that take one argument. Each gives its text, from that and its number."""
