"""Writing terms and characters (ISO/IEC 13211-1, 8.12 and 8.14)."""

from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Any, TypeAlias

from fraclog.prolog.builtins.arguments import (
    atom,
    boolean,
    character,
    items,
    natural,
    options_of,
)
from fraclog.prolog.builtins.io.layout import portray_clause
from fraclog.prolog.builtins.io.streams import current_output, output_stream
from fraclog.prolog.engine.arithmetic import evaluate
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import permission_error, type_error
from fraclog.prolog.syntax.writer import letter_names, write_term
from fraclog.prolog.terms import Ref, Term, deref, make_list
from fraclog.prolog.terms.cycles import factorize
from fraclog.prolog.terms.walks import CyclicTermError, Recursion, is_compound, resolve, trampoline
from fraclog.support.budget import reserve

_Render: TypeAlias = Callable[..., str]
"""Takes the machine and a built-in's arguments, and returns the text to write."""


def _writer(name: str, arity: int) -> Callable[[_Render], _Render]:
    """Register a predicate that writes to the current output, and one that takes a stream first."""

    def register(render: _Render) -> _Render:
        @builtin(f"{name}/{arity}")
        @wraps(render)
        def to_current(m: PrologMachine, *arguments: Term) -> bool:
            current_output(m).write(render(m, *arguments))
            return True

        @builtin(f"{name}/{arity + 1}")
        @wraps(render)
        def to_stream(m: PrologMachine, alias: Term, *arguments: Term) -> bool:
            rendered = render(m, *arguments)
            output_stream(m, alias).write(rendered)
            return True

        return render

    return register


def _text(m: PrologMachine, term: Term, **style: Any) -> str:
    """As `write_term`, with the program's operators. A cyclic term is @(Skeleton, Equations)."""
    operators = m.engine.declarations.operators
    try:
        return write_term(term, operators, **style)
    except CyclicTermError:
        skeleton, parts = factorize(term)
    names = {variable: f"S_{number}" for number, variable in enumerate(parts, 1)}
    style["names"] = style.get("names", {}) | names
    equations = make_list([("=", variable, part) for variable, part in parts.items()])
    return write_term(("@", skeleton, equations), operators, **style)


@_writer("write", 1)
def plain_text(m: PrologMachine, term: Term) -> str:
    """write([+Stream, ]+Term): writes Term, without quotes."""
    return _text(m, term, quoted=False, numbervars=True)


@_writer("writeln", 1)
def _writeln(m: PrologMachine, term: Term) -> str:
    """writeln([+Stream, ]+Term): writes Term, and ends the line."""
    return plain_text(m, term) + "\n"


@_writer("writeq", 1)
def quoted_text(m: PrologMachine, term: Term) -> str:
    """writeq([+Stream, ]+Term): writes Term, with quotes where read/1 would need them."""
    return _text(m, term, numbervars=True)


@_writer("print", 1)
def portrayed_text(m: PrologMachine, term: Term) -> str:
    """print([+Stream, ]+Term): as writeq/1, but the program's portray/1 may write any part."""
    term, names = _portrayed(m, term)
    return _text(m, term, numbervars=True, names=names)


def _portrayed(m: PrologMachine, term: Term) -> tuple[Term, dict[Ref, str]]:
    """The term with a variable for each part that portray/1 writes, and those texts as names."""
    names: dict[Ref, str] = {}
    if not m.engine.is_user_defined(("portray", 1)):
        return term, names

    def replaced(part: Term) -> Recursion:
        written = None if type(part) is Ref else output_of(m, ("portray", part))
        if written is not None:
            part = Ref()
            names[part] = written
        elif type(part) is tuple:
            arguments = []
            for argument in part[1:]:
                arguments.append((yield replaced(argument)))
            part = (part[0], *arguments)
        return part

    return trampoline(replaced(resolve(term))), names


def output_of(m: PrologMachine, goal: Term) -> str | None:
    """What `goal` writes on the way to its first solution, or None if it has none."""
    output = Ref()
    with closing(m.engine.solve(("with_output_to", ("string", output), goal))) as solutions:
        return next((str(deref(output)) for _ in solutions), None)


@_writer("write_canonical", 1)
def canonical_text(m: PrologMachine, term: Term) -> str:
    """write_canonical([+Stream, ]+Term): writes Term with quotes, and without operators."""
    return _text(m, term, ignore_ops=True, names=letter_names(term), quote_wide=True)


@_writer("display", 1)
def _display(m: PrologMachine, term: Term) -> str:
    """display([+Stream, ]+Term): writes Term with quotes, but no operators or list brackets."""
    return _text(m, term, ignore_ops=True, list_functor="'[|]'")


@_writer("write_term", 2)
def text_by_options(m: PrologMachine, term: Term, options: Term) -> str:
    """write_term([+Stream, ]+Term, +Options): writes Term as quoted(true), max_depth(N) ... say."""
    style: dict[str, Any] = {"quoted": False}
    switches = dict.fromkeys(["fullstop", "nl", "dotlists", "no_lists", "portray"], False)
    for name, value in options_of(options):
        if name in ("quoted", "ignore_ops", "numbervars"):
            style[name] = boolean(value)
        elif name in ("max_depth", "priority"):
            style[name] = natural(value)
        elif name == "spacing":
            style[name] = value == "next_argument"
        elif name == "variable_names":
            style["names"] = _variable_names(value)
        elif name in switches:
            switches[name] = boolean(value)
    if switches["dotlists"]:
        style["list_functor"] = "."
    elif switches["no_lists"]:
        style["list_functor"] = "'[|]'" if style["quoted"] else "[|]"
    if switches["portray"]:
        term, names = _portrayed(m, term)
        style["names"] = style.get("names", {}) | names
    written = _text(m, term, **style)
    if switches["fullstop"]:
        return written + (".\n" if switches["nl"] else ". ")
    return written + ("\n" if switches["nl"] else "")


def _variable_names(equations: Term) -> dict[Ref, str]:
    """The name of each variable that is still unbound in a list of Name = Variable."""
    names = {}
    for equation in items(equations):
        if not is_compound(equation, "=", 2):
            raise type_error("variable_name", equation)
        name, variable = deref(equation[1]), deref(equation[2])
        if type(variable) is Ref:
            names[variable] = atom(name)
    return names


@_writer("portray_clause", 1)
def _portray_clause(m: PrologMachine, clause: Term) -> str:
    """portray_clause([+Stream, ]+Clause): writes Clause as listing/1 would."""
    return portray_clause(clause, m.engine.declarations.operators)


@_writer("nl", 0)
def _nl(m: PrologMachine) -> str:
    """nl[(+Stream)]: ends the line."""
    return "\n"


@_writer("tab", 1)
def _tab(m: PrologMachine, expression: Term) -> str:
    """tab([+Stream, ]+Count): writes Count spaces."""
    count = evaluate(expression)
    if type(count) is not int:
        raise type_error("integer_expression", expression)
    reserve(count)
    return " " * max(count, 0)


@_writer("put_char", 1)
@_writer("put_code", 1)
def _put_char(m: PrologMachine, char: Term) -> str:
    """put_char([+Stream, ]+Char): writes one character.
    put_code([+Stream, ]+Code): writes the character of this Code."""
    return character(char)


@builtin("put_byte/1 put_byte/2")
def _put_byte(m: PrologMachine, *stream_and_byte: Term) -> bool:
    """put_byte([+Stream, ]+Byte): writes a byte to a stream that was opened as type(binary)."""
    *alias, byte = stream_and_byte
    stream = output_stream(m, alias[0]) if alias else current_output(m)
    if type(byte) is not int or not 0 <= byte <= 255:
        raise type_error("byte", byte)
    if stream.properties["type"] != "binary":
        raise permission_error("output", "text_stream", stream.name)
    stream.write(chr(byte))
    return True
