"""format/1, format/2 and format/3, with column stops."""

import re
from collections.abc import Callable

from fraclog.prolog.builtins.arguments import atomic_text, character, integer, natural, text
from fraclog.prolog.builtins.atoms import sink_maker
from fraclog.prolog.builtins.io import current_output, output, written
from fraclog.prolog.engine.arithmetic import FUNCTIONS, evaluate
from fraclog.prolog.engine.machine import Machine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.engine.streams import Capture, Output, column_after
from fraclog.prolog.errors import Fault, existence_error
from fraclog.prolog.terms import NIL, Ref, Term
from fraclog.prolog.terms.walks import unroll
from fraclog.support.budget import check_budget, paced, reserve

_PIECE = r"(?s)([^~]+)|~(\*|`.|[0-9]{0,15}):?(.?)"
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


@builtin("format/1 format/2")
def _format(m: Machine, template: Term, arguments: Term = NIL) -> bool:
    return _Formatter(m, current_output(m), arguments).format(text(template))


@builtin("format/3")
def _format_to(m: Machine, sink: Term, template: Term, arguments: Term) -> bool:
    if type(sink) is not tuple:
        return _Formatter(m, output(m, sink), arguments).format(text(template))
    make, capture = sink_maker(sink), Capture()
    _Formatter(m, capture, arguments).format(text(template))
    return m.unify(sink[1], make(capture.text()))


class _Formatter:
    def __init__(self, m: Machine, stream: Output, arguments: Term) -> None:
        given, tail = unroll(arguments)
        self._machine = m
        self._stream = stream
        self._arguments = given[::-1] if tail is NIL else [arguments]
        self._stop = 0
        self._cells = [""]
        """The text since the last column stop, split where padding may go."""
        self._fills: list[str] = []

    def format(self, template: str) -> bool:
        try:
            for piece in paced(re.finditer(_PIECE, template)):
                literal, option, directive = piece.groups()
                self._add(literal or self._obey(directive, self._number(option)))
        finally:
            self._flush()
        if self._arguments:
            raise Fault(("format", "too many arguments"))
        return True

    def _next(self) -> Term:
        if not self._arguments:
            raise Fault(("format", "not enough arguments"))
        return self._arguments.pop()

    def _number(self, option: str) -> int | None:
        if not option or option[0] == "`":
            return ord(option[1]) if option else None
        number = natural(self._next()) if option == "*" else int(option)
        reserve(4 * number)
        return number

    def _obey(self, directive: str, number: int | None) -> str:
        times = 1 if number is None else number
        if directive in _OF_ARGUMENT:
            return _OF_ARGUMENT[directive](self._machine, self._next(), number)
        match directive:
            case "~":
                return "~"
            case "n":
                return "\n" * times
            case "N":
                return "\n" if self._column() else ""
            case "W":
                return written(self._machine, self._next(), self._next())
            case "t":
                self._fills.append(" " if number is None else character(number))
                self._cells.append("")
            case "|":
                self._pad_to(self._column() if number is None else number)
            case "+":
                self._pad_to(self._stop + (8 if number is None else number))
            case "":
                raise Fault(("format", "the template ends in the middle of a directive"))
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
        fills = self._fills or [" "]
        share, spare = divmod(max(column - self._column(), 0), len(fills))
        for place, fill in enumerate(fills):
            self._cells[place] += fill * (share + (place >= len(fills) - spare))
        self._flush()
        self._stop = self._stream.column

    def _flush(self) -> None:
        self._stream.write("".join(self._cells))
        self._cells, self._fills = [""], []


def _whole(directive: str, term: Term) -> int:
    number = evaluate(term) if type(term) in (tuple, Ref) else term
    if type(number) is not int:
        raise Fault(("format_argument_type", directive, term))
    return number


def _decimal(number: int, places: int | None, *, grouped: bool = False) -> str:
    digits = atomic_text(abs(number)).rjust((places or 0) + 1, "0")
    whole, fraction = (digits[:-places], "." + digits[-places:]) if places else (digits, "")
    if grouped:
        whole = ",".join(re.findall(".{1,3}", whole[::-1]))[::-1]
    return "-" * (number < 0) + whole + fraction


def _real(style: str) -> Callable[[Machine, Term, int | None], str]:
    def real(m: Machine, term: Term, places: int | None) -> str:
        number, places = evaluate(term), 6 if places is None else places
        if type(number) is int and style == "f":
            return atomic_text(number) + "." * (places > 0) + "0" * places
        return f"{FUNCTIONS['float', 1](number):.{places}{style}}"

    return real


def _radix(m: Machine, term: Term, base: int | None) -> str:
    if base is None or not 2 <= base <= len(_DIGITS):
        raise Fault(("format", "~r needs a radix from 2 to 36, as in ~16r"))
    number = _whole("r", term)
    rest, digits = abs(number), []
    while rest:
        rest, digit = divmod(rest, base)
        digits.append(_DIGITS[digit])
        check_budget()
    return "-" * (number < 0) + ("".join(reversed(digits)) or "0")


_OF_ARGUMENT: dict[str, Callable[[Machine, Term, int | None], str]] = {
    "w": lambda m, term, _: written(m, term, "write"),
    "p": lambda m, term, _: written(m, term, "print"),
    "q": lambda m, term, _: written(m, term, "writeq"),
    "k": lambda m, term, _: written(m, term, "write_canonical"),
    "a": lambda m, term, _: atomic_text(term) if term is NIL else text(term),
    "s": lambda m, term, _: text(term),
    "c": lambda m, term, times: character(integer(term)) * (1 if times is None else times),
    "d": lambda m, term, places: _decimal(_whole("d", term), places),
    "D": lambda m, term, places: _decimal(_whole("D", term), places, grouped=True),
    "I": lambda m, term, _: _decimal(_whole("I", term), 0, grouped=True).replace(",", "_"),
    "e": _real("e"),
    "f": _real("f"),
    "g": _real("g"),
    "r": _radix,
    "R": lambda m, term, base: _radix(m, term, base).upper(),
    "i": lambda m, term, _: "",
}
