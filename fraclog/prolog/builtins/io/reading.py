"""Reading terms, lines and characters, from a stream or from text (ISO/IEC 13211-1, 8.12, 8.14)."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import NamedTuple, TypeAlias

from fraclog.prolog.builtins.arguments import (
    character,
    check_partial_list,
    codes,
    natural,
    options_of,
    text,
    text_or_number,
)
from fraclog.prolog.builtins.io.streams import current_input, input_stream
from fraclog.prolog.builtins.io.writing import quoted_text, text_by_options
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import IsoError, permission_error
from fraclog.prolog.streams.inputs import Input
from fraclog.prolog.syntax.reader import PrologSyntaxError, read_clauses, read_term
from fraclog.prolog.terms import CONS, NIL, Ref, String, Term, make_list
from fraclog.prolog.terms.walks import occurrences, variables
from fraclog.support.budget import check_budget

_Read: TypeAlias = Callable[..., bool]
"""Takes the machine, the stream and a built-in's other arguments, and says whether it succeeds."""


class _Parsed(NamedTuple):
    term: Term
    names: dict[str, Ref]


def _reader(name: str, arity: int) -> Callable[[_Read], _Read]:
    """Register a predicate that reads the current input, and one that takes a stream first."""

    def register(read: _Read) -> _Read:
        @builtin(f"{name}/{arity}")
        @wraps(read)
        def from_current(m: PrologMachine, *arguments: Term) -> bool:
            return read(m, current_input(m), *arguments)

        @builtin(f"{name}/{arity + 1}")
        @wraps(read)
        def from_stream(m: PrologMachine, alias: Term, *arguments: Term) -> bool:
            return read(m, input_stream(m, alias), *arguments)

        return read

    return register


def _parse(m: PrologMachine, source: str, *, needs_stop: bool = False) -> _Parsed:
    """The term in a text, which is end_of_file if the text has none."""
    check_budget()
    try:
        if source.strip() and not needs_stop:
            return _Parsed(*read_term(source, m.engine.declarations))
        clauses = read_clauses(source, m.engine.declarations)
    except PrologSyntaxError as error:
        reason = error.problems[0].message.removeprefix("syntax error: ")
        raise IsoError(("syntax_error", reason)) from None
    return _Parsed(clauses[0].term, clauses[0].variables) if clauses else _Parsed("end_of_file", {})


def _equations(names: dict[str, Ref]) -> Term:
    return make_list([("=", name, variable) for name, variable in names.items()])


def _singletons(parsed: _Parsed) -> Term:
    counts = Counter(occurrences(parsed.term))
    return _equations({name: ref for name, ref in parsed.names.items() if counts[ref] == 1})


_READ_OPTIONS: dict[str, Callable[[_Parsed], Term]] = {
    "variable_names": lambda parsed: _equations(parsed.names),
    "variables": lambda parsed: make_list(list(variables(parsed.term))),
    "singletons": _singletons,
}


def _deliver(m: PrologMachine, parsed: _Parsed, term: Term, asked: list[tuple[str, Term]]) -> bool:
    """Unify the term that was read, and the value of each option that asks about it."""
    found = [(value, _READ_OPTIONS[name](parsed)) for name, value in asked if name in _READ_OPTIONS]
    return m.unify(term, parsed.term) and all(m.unify(*pair) for pair in found)


@_reader("read", 1)
@_reader("read_term", 2)
def _read(m: PrologMachine, stream: Input, term: Term, options: Term = NIL) -> bool:
    """read([+Stream, ]-Term): reads up to the next full stop. At the end, Term is end_of_file.
    read_term([+Stream, ]-Term, +Options): as read/1, with options such as variable_names(Vs)."""
    asked = options_of(options)
    return _deliver(m, _parse(m, stream.clause(), needs_stop=True), term, asked)


@builtin("term_to_atom/2")
def _term_to_atom(m: PrologMachine, term: Term, source: Term) -> bool:
    """term_to_atom(?Term, ?Atom): reads Term from Atom, or else writes it to Atom."""
    if type(source) is Ref:
        return m.unify(source, quoted_text(m, term))
    return m.unify(term, _parse(m, text_or_number(source)).term)


@builtin("term_string/2 term_string/3")
def _term_string(m: PrologMachine, term: Term, source: Term, options: Term = NIL) -> bool:
    """term_string(?Term, ?String[, +Options]): reads Term from String, or writes it to String."""
    if type(source) is not Ref:
        return _deliver(m, _parse(m, text_or_number(source)), term, options_of(options))
    as_writeq = (CONS, ("quoted", "true"), (CONS, ("numbervars", "true"), options))
    return m.unify(source, String(text_by_options(m, term, as_writeq)))


@builtin("atom_to_term/3")
def _atom_to_term(m: PrologMachine, source: Term, term: Term, names: Term) -> bool:
    """atom_to_term(+Atom, -Term, -Names): reads Term, and lists its Name = Variable pairs."""
    parsed = _parse(m, text_or_number(source))
    check_partial_list(names)
    return _deliver(m, parsed, term, [("variable_names", names)])


@builtin("read_term_from_atom/3")
def _read_term_from_atom(m: PrologMachine, source: Term, term: Term, options: Term) -> bool:
    """read_term_from_atom(+Atom, -Term, +Options): as read_term/2, from the text of Atom."""
    return _deliver(m, _parse(m, text(source)), term, options_of(options))


def _unify_char(m: PrologMachine, result: Term, char: str) -> bool:
    """Give the character that was read. What can be no character is an error, not a failure."""
    if type(result) is not Ref and result != "end_of_file":
        character(result)
    return m.unify(result, char or "end_of_file")


def _unify_code(m: PrologMachine, result: Term, char: str) -> bool:
    if type(result) is not Ref and result != -1:
        character(result)
    return m.unify(result, ord(char) if char else -1)


@_reader("get_char", 1)
def _get_char(m: PrologMachine, stream: Input, char: Term) -> bool:
    """get_char([+Stream, ]-Char): reads one character. At the end, Char is end_of_file."""
    return _unify_char(m, char, stream.read(1))


@_reader("peek_char", 1)
def _peek_char(m: PrologMachine, stream: Input, char: Term) -> bool:
    """peek_char([+Stream, ]-Char): as get_char/1, but leaves the character unread."""
    return _unify_char(m, char, stream.peek())


@_reader("get_code", 1)
def _get_code(m: PrologMachine, stream: Input, code: Term) -> bool:
    """get_code([+Stream, ]-Code): reads one character's code. At the end, Code is -1."""
    return _unify_code(m, code, stream.read(1))


@_reader("peek_code", 1)
def _peek_code(m: PrologMachine, stream: Input, code: Term) -> bool:
    """peek_code([+Stream, ]-Code): as get_code/1, but leaves the character unread."""
    return _unify_code(m, code, stream.peek())


def _binary(stream: Input) -> Input:
    if stream.properties["type"] != "binary":
        raise permission_error("input", "text_stream", stream.name)
    return stream


@_reader("get_byte", 1)
def _get_byte(m: PrologMachine, stream: Input, byte: Term) -> bool:
    """get_byte([+Stream, ]-Byte): reads a byte, or -1, from a stream opened as type(binary)."""
    return _unify_code(m, byte, _binary(stream).read(1))


@_reader("peek_byte", 1)
def _peek_byte(m: PrologMachine, stream: Input, byte: Term) -> bool:
    """peek_byte([+Stream, ]-Byte): as get_byte/1, but leaves the byte unread."""
    return _unify_code(m, byte, _binary(stream).peek())


@_reader("at_end_of_stream", 0)
def _at_end_of_stream(m: PrologMachine, stream: Input) -> bool:
    """at_end_of_stream[(+Stream)]: there is nothing left to read."""
    return not stream.peek()


@builtin("get_single_char/1")
def _get_single_char(m: PrologMachine, code: Term) -> bool:
    """get_single_char(-Code): reads a line from the user, and gives its first code."""
    return _unify_code(m, code, m.engine.streams.input.line()[:1])


@builtin("read_line_to_string/2")
def _read_line_to_string(m: PrologMachine, alias: Term, string: Term) -> bool:
    """read_line_to_string(+Stream, -String): reads a line, without its newline, or end_of_file."""
    line = input_stream(m, alias).line()
    return m.unify(string, String(line.rstrip("\r\n")) if line else "end_of_file")


@builtin("read_line_to_codes/2")
def _read_line_to_codes(m: PrologMachine, alias: Term, code_list: Term) -> bool:
    """read_line_to_codes(+Stream, -Codes): reads a line, without its newline, or end_of_file."""
    line = input_stream(m, alias).line()
    return m.unify(code_list, codes(line.rstrip("\r\n")) if line else "end_of_file")


@builtin("read_string/3")
def _read_string(m: PrologMachine, alias: Term, length: Term, string: Term) -> bool:
    """read_string(+Stream, ?Length, -String): reads Length characters, or all that are left."""
    stream = input_stream(m, alias)
    if type(length) is not Ref:
        return m.unify(string, String(stream.read(natural(length))))
    rest = stream.read()
    return m.unify(length, len(rest)) and m.unify(string, String(rest))
