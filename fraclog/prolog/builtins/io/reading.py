"""Reading terms, lines and characters, from a stream or from text (ISO/IEC 13211-1, 8.12, 8.14)."""

from collections.abc import Callable

from fraclog.prolog.builtins.arguments import codes, items, text
from fraclog.prolog.builtins.io.streams import check_input
from fraclog.prolog.builtins.io.writing import written
from fraclog.prolog.builtins.text.conversions import FromText
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.engine.streams import Streams
from fraclog.prolog.errors import (
    IsoError,
)
from fraclog.prolog.syntax.reader import PrologSyntaxError, read_clauses, read_term
from fraclog.prolog.terms import NIL, Ref, String, Term, make_list
from fraclog.prolog.terms.walks import is_compound, variables
from fraclog.support.budget import check_budget


def _parse(m: PrologMachine, source: str, *, needs_stop: bool = False) -> tuple[Term, Term]:
    """The term in a text, and a list of `Name = Variable`."""
    check_budget()
    try:
        if needs_stop or not source.strip():
            clauses = read_clauses(source, m.engine.declarations)
            term, names = clauses[0][:2] if clauses else ("end_of_file", {})
        else:
            term, names = read_term(source, m.engine.declarations)
    except PrologSyntaxError as error:
        reason = error.problems[0].message.removeprefix("syntax error: ")
        raise IsoError(("syntax_error", reason)) from None
    return term, make_list([("=", *pair) for pair in names.items()])


def _term_conversion(indicator: str, make: FromText) -> None:
    @builtin(indicator)
    def convert(m: PrologMachine, term: Term, source: Term) -> bool:
        if type(source) is Ref:
            return m.unify(source, make(written(m, term, "writeq")))
        return m.unify(term, _parse(m, text(source))[0])


_term_conversion("term_to_atom/2", str)
_term_conversion("term_string/2", String)


@builtin("atom_to_term/3")
def _atom_to_term(m: PrologMachine, source: Term, term: Term, names: Term) -> bool:
    return m.unify(("", term, names), ("", *_parse(m, text(source))))


@builtin("read_term_from_atom/3")
def _read_term_from_atom(m: PrologMachine, source: Term, term: Term, options: Term) -> bool:
    return _deliver(m, term, options, *_parse(m, text(source)))


def _deliver(m: PrologMachine, term: Term, options: Term, found: Term, names: Term) -> bool:
    results = {"variable_names": names, "variables": make_list(list(variables(found)))}
    asked = [(o, name) for o in items(options) for name in results if is_compound(o, name, 1)]
    return all(m.unify(o[1], results[name]) for o, name in asked) and m.unify(term, found)


def _reader(name: str, arity: int, read: Callable[..., bool]) -> None:
    """A predicate that reads standard input, and its twin that takes a stream first."""
    builtin(f"{name}/{arity}")(read)

    @builtin(f"{name}/{arity + 1}")
    def from_stream(m: PrologMachine, alias: Term, *arguments: Term) -> bool:
        check_input(alias)
        return read(m, *arguments)


def _read(m: PrologMachine, term: Term, options: Term = NIL) -> bool:
    return _deliver(m, term, options, *_parse(m, m.engine.streams.clause(), needs_stop=True))


def _character_reader(
    fetch: Callable[[Streams], str], make: FromText, end: Term
) -> Callable[..., bool]:
    def read(m: PrologMachine, result: Term) -> bool:
        char = fetch(m.engine.streams)
        return m.unify(result, make(char) if char else end)

    return read


_reader("read", 1, _read)
_reader("read_term", 2, _read)
_reader("get_char", 1, _character_reader(Streams.character, str, "end_of_file"))
_reader("get_code", 1, _character_reader(Streams.character, ord, -1))
_reader("peek_char", 1, _character_reader(Streams.peek, str, "end_of_file"))
_reader("peek_code", 1, _character_reader(Streams.peek, ord, -1))
_reader("at_end_of_stream", 0, lambda m: not m.engine.streams.peek())
builtin("get_single_char/1")(_character_reader(lambda streams: streams.line()[:1], ord, -1))


def _line_reader(indicator: str, make: FromText) -> None:
    @builtin(indicator)
    def read_line(m: PrologMachine, alias: Term, result: Term) -> bool:
        check_input(alias)
        line = m.engine.streams.line()
        return m.unify(result, make(line.rstrip("\r\n")) if line else "end_of_file")


_line_reader("read_line_to_string/2", String)
_line_reader("read_line_to_codes/2", codes)
