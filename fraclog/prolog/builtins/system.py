"""Flags and messages, and what a program may not do."""

import sys

from fraclog.prolog.builtins.arguments import atom, atomic_text, boolean, integer
from fraclog.prolog.builtins.io.writing import quoted_text
from fraclog.prolog.engine.constraints import heed_occurs_check
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.messages import describe_error
from fraclog.prolog.engine.registry import Rows, builtin, control, relation
from fraclog.prolog.errors import (
    Halt,
    domain_error,
    instantiation_error,
    permission_error,
)
from fraclog.prolog.syntax.declarations import FLAGS
from fraclog.prolog.terms import NIL, Ref, String, Term, make_list
from fraclog.prolog.terms.unify import identical
from fraclog.prolog.terms.walks import copy, is_compound

FORBIDDEN = """
shell/0 shell/2 process_create/3 win_exec/2 unix/1 tmp_file/2 working_directory/2 getenv/2 setenv/2
qsave_program/1 load_foreign_library/1 use_foreign_library/1 tcp_socket/1 tcp_connect/2
tcp_connect/3 http_open/3 http_get/3 http_post/4 http_server/1 http_server/2
"""
"""Predicates of SWI-Prolog that exist here only to say why they will not run."""

WITHOUT_EFFECT = """
garbage_collect/0 style_check/1 no_style_check/1 debug/1 debug/3 nodebug/1 prompt1/1 license/1
mode/1 public/1 module_transparent/1 require/1 set_prolog_stack/2 trim_stacks/0
set_test_options/1
"""
"""These tune SWI-Prolog's compiler, debugger, reports or terminal, and change no answer."""

_FIXED_FLAGS = {
    "bounded": "false",
    "max_integer": 2**63 - 1,
    "min_integer": -(2**63),
    "max_arity": "unbounded",
    "integer_rounding_function": "toward_zero",
    "prefer_rationals": "false",
    "char_conversion": "false",
    "var_prefix": "false",
    "character_escapes": "true",
    "back_quotes": "codes",
    **dict.fromkeys(["float_overflow", "float_zero_div", "float_undefined"], "error"),
    "float_rounding": "to_nearest",
    "iso": "false",
    "dialect": "swi",
    "version": 90004,
    "version_data": ("swi", 9, 0, 4, NIL),
}
"""Flags that a program may read, but may not change. The version is that of our reference."""

_DEFAULT_FLAGS = {
    "argv": NIL,
    "debug": "false",
    "occurs_check": "false",
    "encoding": "utf8",
    "verbose": "normal",
    "answer_write_options": make_list([("quoted", "true"), ("spacing", "next_argument")]),
    "windows" if sys.platform == "win32" else "unix": "true",
}
"""Flags that may be set, as may any of a new name. Only occurs_check then has an effect."""


@builtin(FORBIDDEN)
def _refuse(m: PrologMachine, *arguments: Term) -> bool:
    """Refused: a program cannot run commands, use its environment or reach the network."""
    raise permission_error("call", "sandboxed", "system")


@builtin("shell/1")
def _shell(m: PrologMachine, command: Term) -> bool:
    """shell(+Command): clear and cls clear the screen. Any other command is refused."""
    if atomic_text(command) not in ("clear", "cls"):
        return _refuse(m)
    m.engine.streams.output.write("\x1b[H\x1b[2J")
    return True


@builtin("halt/0 halt/1")
def _halt(m: PrologMachine, status: Term = 0) -> bool:
    """halt[(+Status)]: ends the program, with this exit status or 0."""
    raise Halt(integer(status))


@builtin("set_prolog_flag/2")
def _set_prolog_flag(m: PrologMachine, flag: Term, value: Term) -> bool:
    """set_prolog_flag(+Flag, +Value): changes a setting, such as double_quotes or unknown."""
    if type(value) is Ref:
        raise instantiation_error()
    value = _flag_value(atom(flag), value)
    if flag in FLAGS:
        if type(value) is not str or value not in FLAGS[flag]:
            raise domain_error(flag, value)
        m.engine.declarations.declare("flag", flag, value)
    elif flag not in _FIXED_FLAGS:
        m.engine.settings["flag", flag] = copy(value)
        if flag == "occurs_check":
            heed_occurs_check(m)
    elif not identical(value, _FIXED_FLAGS[flag]):
        raise permission_error("modify", "flag", flag)
    return True


def _flag_value(flag: str, value: Term) -> Term:
    """The value as it is kept. A flag that is true or false may be given as on or off."""
    default = (_FIXED_FLAGS | _DEFAULT_FLAGS).get(flag)
    if default not in ("true", "false"):
        return value
    return "true" if boolean(value) else "false"


@relation("current_prolog_flag/2")
def _current_prolog_flag(m: PrologMachine, flag: Term, value: Term) -> Rows:
    """current_prolog_flag(?Flag, ?Value): the setting Flag has this Value."""
    flags = _FIXED_FLAGS | _DEFAULT_FLAGS
    # Another thread may set a flag meanwhile, so the settings are listed first.
    for (kind, name), setting in list(m.engine.settings.items()):
        if kind == "flag":
            flags[name] = copy(setting)
    flags |= {name: getattr(m.engine.declarations, name) for name in FLAGS}
    if type(flag) is Ref:
        return flags.items()
    if atom(flag) not in flags:
        return []
    if value in ("on", "off"):
        return [(flag, value)] if _flag_value(flag, value) == flags[flag] else []
    return [(flag, flags[flag])]


@control("print_message/2")
def _print_message(m: PrologMachine, k: Frame, kind: Term, message: Term) -> Frame:
    """print_message(+Kind, +Message): puts an error or a warning in words, on user_error."""
    if kind not in ("error", "warning", "informational"):
        return k
    prefix = "% " if kind == "informational" else f"{kind}: "
    format_to = m.engine.system_procedure(("format", 3)).enter
    if is_compound(message, "format", 2):
        m.engine.streams.error.write(prefix)
        _, template, arguments = message
        end_line = (format_to, k, "user_error", "~N", NIL)
        return (format_to, end_line, "user_error", template, arguments)
    m.engine.streams.error.write(f"{prefix}{_in_words(m, message)}\n")
    return k


@builtin("message_to_string/2")
def _message_to_string(m: PrologMachine, message: Term, string: Term) -> bool:
    """message_to_string(+Message, -String): String says in words what an error term means."""
    return m.unify(string, String(_in_words(m, message)))


def _in_words(m: PrologMachine, message: Term) -> str:
    if is_compound(message, "error", 2):
        return describe_error(m.engine, copy(message))
    return quoted_text(m, message)


@builtin(WITHOUT_EFFECT)
def _do_nothing(m: PrologMachine, *arguments: Term) -> bool:
    """Accepted, so that programs for SWI-Prolog run. It has no effect."""
    return True
