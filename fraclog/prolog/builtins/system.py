"""Flags, operators, global variables and messages, and what a program may not do."""

from fraclog.prolog.builtins.arguments import atom, atomic_text, integer
from fraclog.prolog.builtins.io import written
from fraclog.prolog.engine.arithmetic import evaluate
from fraclog.prolog.engine.machine import Frame, Machine
from fraclog.prolog.engine.messages import describe_error
from fraclog.prolog.engine.registry import Rows, builtin, control, relation
from fraclog.prolog.errors import Halt, domain_error, existence_error, permission_error
from fraclog.prolog.loading.directives import LIBRARIES
from fraclog.prolog.terms import NIL, Term, key_of, make_list
from fraclog.prolog.terms.walks import copy, is_compound

FORBIDDEN = """
shell/0 shell/1 shell/2 process_create/3 win_exec/2 open/3 open/4 close/1 close/2 see/1 seen/0
seeing/1 telling/1 tell/1 append/1 told/0 read_file_to_terms/3 read_file_to_string/3
read_file_to_codes/3 csv_read_file/2 csv_read_file/3 csv_write_file/2 delete_file/1 rename_file/2
copy_file/2 make_directory/1 delete_directory/1 exists_file/1 directory_files/2 tmp_file/2 getenv/2
setenv/2 qsave_program/1 load_foreign_library/1 tcp_socket/1 tcp_connect/2 tcp_connect/3 http_open/3
http_get/3 http_post/4 http_server/1 http_server/2
"""
"""Predicates of SWI-Prolog that exist here only to say why they will not run."""

_WITHOUT_EFFECT = """
garbage_collect/0 style_check/1 notrace/0 nodebug/0 debug/1 debug/3 nodebug/1 prompt/2 prompt1/1
set_stream/2
"""
"""These tune SWI-Prolog's compiler, debugger or terminal, and change no answer."""

_FIXED_FLAGS = {
    "bounded": "false",
    "max_integer": 2**63 - 1,
    "min_integer": -(2**63),
    "integer_rounding_function": "toward_zero",
    "occurs_check": "false",
    "prefer_rationals": "false",
    "iso": "false",
    "dialect": "swi",
}


@builtin(FORBIDDEN)
def _refuse(m: Machine, *arguments: Term) -> bool:
    raise permission_error("call", "sandboxed", "system")


@builtin("halt/0 halt/1")
def _halt(m: Machine, status: Term = 0) -> bool:
    raise Halt(integer(status))


@builtin("op/3")
def _op(m: Machine, priority: Term, kind: Term, names: Term) -> bool:
    m.engine.declarations.declare_op(priority, kind, names)
    return True


relation("current_op/3")(lambda m, priority, kind, name: m.engine.declarations.operators)


@builtin("set_prolog_flag/2")
def _set_prolog_flag(m: Machine, flag: Term, value: Term) -> bool:
    if atom(flag) == "double_quotes":
        m.engine.declarations.double_quotes = value
    elif flag == "unknown" and value not in ("error", "fail"):
        raise domain_error("flag_value", ("+", flag, value))
    elif flag not in _FIXED_FLAGS:
        m.engine.settings["flag", flag] = copy(value)
    elif value != _FIXED_FLAGS[flag]:
        raise permission_error("modify", "flag", flag)
    return True


@relation("current_prolog_flag/2")
def _current_prolog_flag(m: Machine, flag: Term, value: Term) -> Rows:
    flags = {"double_quotes": m.engine.declarations.double_quotes, "unknown": "error", "argv": NIL}
    flags |= {
        name: copy(v) for (kind, name), v in m.engine.settings.copy().items() if kind == "flag"
    }
    return [
        row for row in (_FIXED_FLAGS | flags).items() if type(flag) is not str or flag == row[0]
    ]


@builtin("nb_setval/2")
def _nb_setval(m: Machine, name: Term, value: Term) -> bool:
    m.engine.settings["global", atom(name)] = copy(value)
    m.state.pop(("global", name), None)
    return True


@builtin("b_setval/2")
def _b_setval(m: Machine, name: Term, value: Term) -> bool:
    key = ("global", atom(name))
    before = m.state.get(key)
    m.on_backtrack(lambda: m.state.update({key: before}))
    m.state[key] = value
    return True


@builtin("nb_delete/1")
def _nb_delete(m: Machine, name: Term) -> bool:
    for place in m.engine.settings, m.state:
        place.pop(("global", atom(name)), None)
    return True


@builtin("nb_current/2")
def _nb_current(m: Machine, name: Term, value: Term) -> bool:
    found = _global(m, name)
    return found is not None and m.unify(value, found)


@builtin("nb_getval/2 b_getval/2")
def _getval(m: Machine, name: Term, value: Term) -> bool:
    found = _global(m, name)
    if found is None:
        raise existence_error("variable", name)
    return m.unify(value, found)


def _global(m: Machine, name: Term) -> Term:
    key = ("global", atom(name))
    own = m.state.get(key)
    # Other queries may be reading the engine's value, so this one must not bind its variables.
    return copy(m.engine.settings.get(key)) if own is None else own


@builtin("flag/3")
def _flag(m: Machine, name: Term, old: Term, new: Term) -> bool:
    key = ("counter", atomic_text(key_of(name)[0]))
    if not m.unify(old, m.engine.settings.get(key, 0)):
        return False
    m.engine.settings[key] = new if type(new) is str else evaluate(new)
    return True


@control("print_message/2")
def _print_message(m: Machine, k: Frame, kind: Term, message: Term) -> Frame:
    if kind not in ("error", "warning", "informational"):
        return k
    prefix = "% " if kind == "informational" else f"{kind}: "
    say = m.engine.system_procedure(("format", 3)).enter
    if is_compound(message, "format", 2):
        m.engine.streams.error.write(prefix)
        return (say, (say, k, "user_error", "~N", make_list([])), "user_error", *message[1:])
    is_error = is_compound(message, "error", 2)
    words = describe_error(m.engine, copy(message)) if is_error else written(m, message, "print")
    m.engine.streams.error.write(f"{prefix}{words}\n")
    return k


@control("use_module/1 use_module/2")
def _use_module(m: Machine, k: Frame, spec: Term, imports: Term = None) -> Frame:
    if not is_compound(spec, "library", 1):
        return m.goal(("ensure_loaded", spec), k)
    if written(m, spec[1], "write") not in LIBRARIES:
        raise existence_error("library", spec[1])
    return k


builtin(_WITHOUT_EFFECT)(lambda m, *arguments: True)
