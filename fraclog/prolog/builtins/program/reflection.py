"""Asking which predicates there are, and what they are like."""

from fraclog.prolog.builtins.arguments import callable_term
from fraclog.prolog.builtins.program.database import most_general_head
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import Rows, control, relation
from fraclog.prolog.errors import indicator, type_error
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, deref, key_of
from fraclog.prolog.terms.walks import is_compound, unqualified

# These are in our library, but a meta-interpreter expects to call them rather than unfold them.
_BUILT_INTO_SWI_PROLOG = frozenset(
    {"memberchk", "setup_call_cleanup", "divmod", "get0", "get", "put", "skip", "ttyflush"}
    | {"recorda", "recordz", "recorded", "erase"}
)


def program_keys(m: PrologMachine, name: Term = None, arity: Term = None) -> list[Key]:
    """The predicates that the program defines or declares.

    Args:
        m: The query that asks.
        name: If this is an atom, only predicates of that name count.
        arity: If this is an integer and the name is given, only that one predicate counts.
    """
    if type(name) is str and type(arity) is int:
        return [(name, arity)] if m.engine.is_user_defined((name, arity)) else []
    keys = dict.fromkeys([*m.engine.store.predicates, *sorted(m.engine.declarations.dynamic)])
    return [key for key in keys if type(name) is not str or key[0] == name]


@control("current_predicate/1")
def _current_predicate(m: PrologMachine, k: Frame, spec: Term) -> Frame | None:
    """current_predicate(?Name/Arity): the program has this predicate."""
    spec = unqualified(spec)
    if type(spec) is not Ref and not is_compound(spec, "/", 2):
        raise type_error("predicate_indicator", spec)
    keys = program_keys(m, *map(deref, arguments_of(spec)))
    return m.answers((None, k, spec), ([indicator(key)] for key in keys))


@control("current_predicate/2")
def _current_head(m: PrologMachine, k: Frame, name: Term, head: Term) -> Frame | None:
    """current_predicate(?Name, ?Head): the program has a predicate of this Name and Head."""
    head = unqualified(head)
    keys = program_keys(m, name) if type(head) is Ref else program_keys(m, *key_of(head))
    rows = ((key[0], most_general_head(key)) for key in keys)
    return m.answers((None, k, name, head), rows)


@relation("predicate_property/2")
def _predicate_property(m: PrologMachine, head: Term, _: Term) -> Rows:
    """predicate_property(?Head, ?Property): such as dynamic, built_in or number_of_clauses(N)."""
    if type(head) is not Ref:
        return ((head, found) for found in _properties(m, key_of(callable_term(head))))
    return (
        (most_general_head(key), found) for key in program_keys(m) for found in _properties(m, key)
    )


def _properties(m: PrologMachine, key: Key) -> list[Term]:
    if m.engine.is_user_defined(key):
        return _program_properties(m, key)
    if not m.engine.is_system(key):
        return []
    if m.engine.is_built_in(key) or key[0] in _BUILT_INTO_SWI_PROLOG:
        return ["built_in", "system", "defined", "visible", "static"]
    return [("imported_from", "library"), "defined", "visible", "static"]


def _program_properties(m: PrologMachine, key: Key) -> list[Term]:
    declarations = m.engine.declarations
    predicate = m.engine.store.predicates.get(key)
    rule_count = 0 if predicate is None else len(predicate.rules)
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
