"""Writing terms and characters (ISO/IEC 13211-1, 8.12 and 8.14)."""

from collections.abc import Callable
from typing import Any

from fraclog.prolog.builtins.arguments import character, integer, items, natural, text
from fraclog.prolog.builtins.io.layout import portray_clause
from fraclog.prolog.builtins.io.streams import current_output, output_stream
from fraclog.prolog.engine.arithmetic import evaluate
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import (
    domain_error,
    instantiation_error,
)
from fraclog.prolog.syntax.writer import letter_names, write_term
from fraclog.prolog.terms import Ref, Term, deref, make_list
from fraclog.prolog.terms.walks import is_compound, resolve
from fraclog.support.budget import reserve

_STYLES: dict[str, dict[str, Any]] = {
    "write": {"quoted": False, "numbervars": True},
    "print": {"quoted": True, "numbervars": True},
    "writeq": {"quoted": True, "numbervars": True},
    "write_canonical": {"quoted": True, "ignore_ops": True},
}


def written(m: PrologMachine, term: Term, style: Term) -> str:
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
    def to_current(m: PrologMachine, *arguments: Term) -> bool:
        current_output(m).write(render(m, *arguments))
        return True

    @builtin(f"{name}/{arity + 1}")
    def to_stream(m: PrologMachine, alias: Term, *arguments: Term) -> bool:
        output_stream(m, alias).write(render(m, *arguments))
        return True


def _spaces(m: PrologMachine, expression: Term) -> str:
    count = max(integer(evaluate(expression)), 0)
    reserve(count)
    return " " * count


def _with_options(m: PrologMachine, term: Term, options: Term) -> str:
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
