"""Asking which predicates there are, and what they are like."""

from fraclog.prolog.builtins.arguments import atom, natural_or_none
from fraclog.prolog.builtins.program.database import most_general_head, stored_goal
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import Rows, control, relation
from fraclog.prolog.errors import indicator, type_error
from fraclog.prolog.syntax.indicators import indicated_key, split_module
from fraclog.prolog.terms import Key, Ref, Term, deref, key_of
from fraclog.prolog.terms.walks import is_compound, unqualified

_MOST_ARGUMENTS = 10
"""Those of call/10."""

# These are in our library, but a meta-interpreter expects to call them rather than unfold them.
_BUILT_INTO_SWI_PROLOG = frozenset(
    {"setup_call_cleanup", "divmod", "get0", "get", "put", "skip", "ttyflush", "seeing", "telling"}
    | {"recorda", "recordz", "recorded", "erase", "expand_term", "findnsols", "abort"}
    | {"initialization", "strip_module", "get_flag", "set_flag", "read_string", "is_stream"}
)
# These are in Python for speed, but SWI-Prolog has them in its library.
_IN_SWI_PROLOGS_LIBRARY = frozenset({"numlist", "list_to_set", "list_to_ord_set"})
# These are in SWI-Prolog's library too, and programs use the names for predicates of their own.
# They stay built_in to predicate_property/2, so that a meta-interpreter calls them.
_UNSEEN_BY_CURRENT_PREDICATE = frozenset(
    {"date", "debug", "display", "distinct", "help", "listing", "mode", "otherwise", "spy"}
)


def name_and_arity(spec: Term) -> tuple[str, int | None]:
    """What `spec`, which is Name, Name/Arity or Name//Arity, asks for. The arity may be open."""
    spec = unqualified(spec)
    if type(spec) is str:
        return spec, None
    if is_compound(spec, "/", 2) and type(deref(spec[2])) is Ref:
        return atom(unqualified(spec[1])), None
    return indicated_key(spec)


def program_keys(
    m: PrologMachine, name: Term = None, arity: Term = None, module: str = "user"
) -> list[Key]:
    """The stored predicates that the program defines or declares.

    Args:
        m: The query that asks.
        name: If this is an atom, only the predicates that the module knows by it count.
        arity: If this is an integer and the name is given, only that one predicate counts.
        module: The module that asks.
    """
    m.note_read(None)
    engine, stored_key = m.engine, m.engine.declarations.stored_key
    if type(name) is str and type(arity) is int:
        key = stored_key(module, (name, arity))
        return [key] if engine.is_user_defined(key) else []
    stored, dynamic = engine.store.predicates, engine.declarations.dynamic
    if type(name) is str:
        arities = sorted(engine.store.arities | engine.declarations.dynamic_arities)
        named = (stored_key(module, (name, each)) for each in arities)
        return [key for key in named if key in stored or key in dynamic]
    keys = dict.fromkeys([*stored, *sorted(dynamic)])
    # A name that starts with $ holds records or tests, and is no business of the program's.
    return [key for key in keys if not key[0].startswith("$")]


def _known_as(m: PrologMachine, module: str, name: Term, arity: Term) -> list[Key]:
    """As `program_keys`, but under the name that was asked for, if one was."""
    keys = program_keys(m, name, arity, module)
    return [(name, found) for _, found in keys] if type(name) is str else keys


def _built_ins(m: PrologMachine, name: Term, arity: Term) -> list[Key]:
    """The built-ins that SWI-Prolog's current_predicate finds, which it does only by their name."""
    if type(name) is not str or name in _UNSEEN_BY_CURRENT_PREDICATE:
        return []
    arities = range(_MOST_ARGUMENTS + 1) if arity is None else [arity]
    keys = [(name, each) for each in arities if m.engine.system.offers((name, each))]
    return [key for key in keys if "built_in" in _properties(m, key)]


@control("current_predicate/1")
def _current_predicate(m: PrologMachine, k: Frame, spec: Term) -> Frame | None:
    """current_predicate(?Name/Arity): the program has this predicate, or Name is built in."""
    module, spec = split_module("user", spec)
    if type(spec) is Ref:
        return m.answers((None, k, spec), ([indicator(key)] for key in program_keys(m)))
    if not is_compound(spec, "/", 2):
        raise type_error("predicate_indicator", spec)
    (module, name), arity = split_module(module, spec[1]), deref(spec[2])
    if type(name) not in (Ref, str) or type(arity) not in (Ref, int):
        raise type_error("predicate_indicator", spec)
    wanted = natural_or_none(arity)
    keys = _known_as(m, module, name, wanted) + _built_ins(m, name, wanted)
    return m.answers((None, k, name, arity), keys)


@control("current_predicate/2")
def _current_head(m: PrologMachine, k: Frame, name: Term, head: Term) -> Frame | None:
    """current_predicate(?Name, ?Head): the program has a predicate of this Name and Head."""
    module, head = split_module("user", head)
    keys = _known_as(m, module, *((name, None) if type(head) is Ref else key_of(head)))
    if type(head) is not Ref:
        keys += _built_ins(m, *key_of(head))
    rows = ((key[0], most_general_head(key)) for key in keys)
    return m.answers((None, k, name, head), rows)


@relation("predicate_property/2")
def _predicate_property(m: PrologMachine, head: Term, wanted: Term) -> Rows:
    """predicate_property(?Head, ?Property): such as dynamic, built_in or number_of_clauses(N)."""
    if type(head) is not Ref:
        properties = _properties(m, key_of(stored_goal(m, head)))
        if type(wanted) is str:  # as a meta-interpreter asks of every goal
            return [(head, wanted)] if wanted in properties else []
        return ((head, found) for found in properties)
    return (
        (most_general_head(key), found) for key in program_keys(m) for found in _properties(m, key)
    )


def _properties(m: PrologMachine, key: Key) -> list[Term]:
    m.note_read(None)
    if m.engine.is_user_defined(key):
        return _program_properties(m, key)
    if not m.engine.is_system(key):
        return []
    name, _ = key
    is_python = m.engine.is_built_in(key) and name not in _IN_SWI_PROLOGS_LIBRARY
    if is_python or name in _BUILT_INTO_SWI_PROLOG:
        return ["built_in", "system", "defined", "visible", "static"]
    return [("imported_from", "library"), "defined", "visible", "static"]


def _program_properties(m: PrologMachine, key: Key) -> list[Term]:
    declarations = m.engine.declarations
    predicate = m.engine.store.predicates.get(key)
    rule_count = 0 if predicate is None else predicate.rule_count
    fact_count = 0 if predicate is None else predicate.fact_count
    return [
        "defined",
        "visible",
        "interpreted",
        "dynamic" if key in declarations.dynamic else "static",
        ("number_of_clauses", rule_count + fact_count),
        ("number_of_rules", rule_count),
        *(["tabled"] if key in declarations.tabled else []),
    ]
