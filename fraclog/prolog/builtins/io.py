"""Writing and reading terms and characters, on the standard streams and on text."""

from collections.abc import Callable
from typing import Any

from fraclog.prolog.builtins.arguments import character, codes, integer, items, natural, text
from fraclog.prolog.builtins.atoms import Maker, sink_maker
from fraclog.prolog.builtins.listing import portray_clause
from fraclog.prolog.engine.arithmetic import evaluate
from fraclog.prolog.engine.control import act, call, commit
from fraclog.prolog.engine.machine import Frame, Machine
from fraclog.prolog.engine.registry import builtin, control
from fraclog.prolog.engine.streams import Capture, Output, Streams
from fraclog.prolog.errors import (
    Fault,
    domain_error,
    existence_error,
    instantiation_error,
    permission_error,
)
from fraclog.prolog.syntax.reader import PrologSyntaxError, read_clauses, read_term
from fraclog.prolog.syntax.writer import letter_names, write_term
from fraclog.prolog.terms import NIL, Ref, String, Term, deref, make_list
from fraclog.prolog.terms.walks import is_compound, resolve, variables
from fraclog.support.budget import check_budget, reserve

_STYLES: dict[str, dict[str, Any]] = {
    "write": {"quoted": False, "numbervars": True},
    "print": {"quoted": True, "numbervars": True},
    "writeq": {"quoted": True, "numbervars": True},
    "write_canonical": {"quoted": True, "ignore_ops": True},
}
_INPUTS = ("user_input", "current_input", "user")
_OUTPUTS = ("user_output", "user_error", "current_output", "user")


def current_output(m: Machine) -> Output:
    stream: Output = m.state.get(Output, m.engine.streams.output)
    return stream


def output(m: Machine, alias: Term) -> Output:
    _check_stream(alias, "output", _OUTPUTS)
    if alias == "current_output":
        return current_output(m)
    return m.engine.streams.error if alias == "user_error" else m.engine.streams.output


def _check_stream(alias: Term, direction: str, allowed: tuple[str, ...]) -> None:
    if type(alias) is not str:
        raise (
            instantiation_error() if type(alias) is Ref else domain_error("stream_or_alias", alias)
        )
    if alias not in _INPUTS + _OUTPUTS:
        raise existence_error("stream", alias)
    if alias not in allowed:
        raise permission_error(direction, "stream", alias)


def written(m: Machine, term: Term, style: Term) -> str:
    """A term's text, in the style of a predicate such as writeq, or by a list of options."""
    options = _STYLES[style] if type(style) is str and style in _STYLES else _options(style)
    if style == "write_canonical":
        options = {**options, "names": letter_names(term)}
    return write_term(term, m.engine.declarations.operators, **options)


def _options(given: Term) -> dict[str, Any]:
    options: dict[str, Any] = {"quoted": False}
    for option in items(given):
        if type(option) is not tuple or len(option) != 2:
            raise (
                instantiation_error()
                if type(option) is Ref
                else domain_error("write_option", option)
            )
        name, value = option[0], deref(option[1])
        if name in ("quoted", "ignore_ops", "numbervars"):
            options[name] = value == "true"
        elif name in ("max_depth", "priority"):
            options[name] = natural(value)
        elif name == "spacing":
            options[name] = value == "next_argument"
        elif name == "variable_names":
            pairs = (map(deref, pair[:0:-1]) for pair in items(value) if is_compound(pair, "=", 2))
            options["names"] = {ref: text(label) for ref, label in pairs if type(ref) is Ref}
    return options


def _writer(name: str, arity: int, render: Callable[..., str]) -> None:
    """A predicate that writes `render(m, *arguments)`, and its twin that takes a stream first."""

    @builtin(f"{name}/{arity}")
    def to_current(m: Machine, *arguments: Term) -> bool:
        current_output(m).write(render(m, *arguments))
        return True

    @builtin(f"{name}/{arity + 1}")
    def to_stream(m: Machine, alias: Term, *arguments: Term) -> bool:
        output(m, alias).write(render(m, *arguments))
        return True


def _spaces(m: Machine, expression: Term) -> str:
    count = max(integer(evaluate(expression)), 0)
    reserve(count)
    return " " * count


def _with_options(m: Machine, term: Term, options: Term) -> str:
    given = items(resolve(options))
    stop, newline = ("fullstop", "true") in given, ("nl", "true") in given
    return written(m, term, make_list(given)) + "." * stop + ("\n" if newline else " " * stop)


for _style in _STYLES:
    _writer(_style, 1, lambda m, term, style=_style: written(m, term, style))
_writer("writeln", 1, lambda m, term: written(m, term, "write") + "\n")
_writer("display", 1, lambda m, term: write_term(term, quoted=False, ignore_ops=True))
_writer("write_term", 2, _with_options)
_writer("portray_clause", 1, lambda m, term: portray_clause(term, m.engine.declarations.operators))
_writer("nl", 0, lambda m: "\n")
_writer("tab", 1, _spaces)
_writer("put_char", 1, lambda m, char: character(char))
_writer("put_code", 1, lambda m, code: character(integer(code)))

builtin("current_output/1")(lambda m, stream: m.unify(stream, "current_output"))
builtin("current_input/1")(lambda m, stream: m.unify(stream, "user_input"))


@builtin("flush_output/0 flush_output/1")
def _flush_output(m: Machine, alias: Term = "current_output") -> bool:
    output(m, alias).flush()
    return True


@control("with_output_to/2")
def _with_output_to(m: Machine, k: Frame, sink: Term, goal: Term) -> Frame:
    make, capture, outer = sink_maker(sink), Capture(), current_output(m)

    def restore() -> None:
        m.state[Output] = outer

    def finish() -> bool:
        restore()
        return m.unify(sink[1], make(capture.text()))

    m.on_backtrack(restore)
    m.state[Output] = capture
    return (call, (commit, (act, k, finish), len(m.choices)), goal)


def _parse(m: Machine, source: str, *, needs_stop: bool = False) -> tuple[Term, Term]:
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
        raise Fault(("syntax_error", reason)) from None
    return term, make_list([("=", *pair) for pair in names.items()])


def _term_conversion(indicator: str, make: Maker) -> None:
    @builtin(indicator)
    def convert(m: Machine, term: Term, source: Term) -> bool:
        if type(source) is Ref:
            return m.unify(source, make(written(m, term, "writeq")))
        return m.unify(term, _parse(m, text(source))[0])


_term_conversion("term_to_atom/2", str)
_term_conversion("term_string/2", String)


@builtin("atom_to_term/3")
def _atom_to_term(m: Machine, source: Term, term: Term, names: Term) -> bool:
    return m.unify(("", term, names), ("", *_parse(m, text(source))))


@builtin("read_term_from_atom/3")
def _read_term_from_atom(m: Machine, source: Term, term: Term, options: Term) -> bool:
    return _deliver(m, term, options, *_parse(m, text(source)))


def _deliver(m: Machine, term: Term, options: Term, found: Term, names: Term) -> bool:
    results = {"variable_names": names, "variables": make_list(list(variables(found)))}
    asked = [(o, name) for o in items(options) for name in results if is_compound(o, name, 1)]
    return all(m.unify(o[1], results[name]) for o, name in asked) and m.unify(term, found)


def _reader(name: str, arity: int, read: Callable[..., bool]) -> None:
    """A predicate that reads standard input, and its twin that takes a stream first."""
    builtin(f"{name}/{arity}")(read)

    @builtin(f"{name}/{arity + 1}")
    def from_stream(m: Machine, alias: Term, *arguments: Term) -> bool:
        _check_stream(alias, "input", _INPUTS)
        return read(m, *arguments)


def _read(m: Machine, term: Term, options: Term = NIL) -> bool:
    return _deliver(m, term, options, *_parse(m, m.engine.streams.clause(), needs_stop=True))


def _character_reader(
    fetch: Callable[[Streams], str], make: Maker, end: Term
) -> Callable[..., bool]:
    def read(m: Machine, result: Term) -> bool:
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


def _line_reader(indicator: str, make: Maker) -> None:
    @builtin(indicator)
    def read_line(m: Machine, alias: Term, result: Term) -> bool:
        _check_stream(alias, "input", _INPUTS)
        line = m.engine.streams.line()
        return m.unify(result, make(line.rstrip("\r\n")) if line else "end_of_file")


_line_reader("read_line_to_string/2", String)
_line_reader("read_line_to_codes/2", codes)
