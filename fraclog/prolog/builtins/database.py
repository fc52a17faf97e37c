"""Reading and changing the program, under the logical update view (Lindholm and O'Keefe 1987)."""

from collections.abc import Iterator

from fraclog.prolog.builtins.arguments import callable_term, fresh_variables, items
from fraclog.prolog.builtins.io import current_output
from fraclog.prolog.builtins.listing import portray_clause
from fraclog.prolog.engine.clauses import Clause, clauses_of
from fraclog.prolog.engine.control import as_body
from fraclog.prolog.engine.machine import Frame, Machine, match
from fraclog.prolog.engine.registry import RESERVED, Rows, builtin, control, relation
from fraclog.prolog.errors import existence_error, indicator, permission_error, type_error
from fraclog.prolog.loading.dcg import translate_rule
from fraclog.prolog.syntax.declarations import indicated_key, indicated_keys
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Key, Ref, Term, arguments_of, deref, key_of, make_term
from fraclog.prolog.terms.unify import unifier
from fraclog.prolog.terms.walks import check_size, copy, is_compound, unqualified
from fraclog.support.budget import paced, reserve

_BYTES_TO_HOLD_A_SUBTERM = 500

# These are in our library, but a meta-interpreter expects to call them rather than unfold them.
_BUILT_INTO_SWI_PROLOG = frozenset(
    {"memberchk", "setup_call_cleanup", "divmod", "get0", "get", "put", "skip", "ttyflush"}
    | {"recorda", "recordz", "recorded", "erase"}
)


def _head_and_body(clause: Term) -> tuple[Term, Term]:
    clause = unqualified(clause)
    head, body = clause[1:] if is_compound(clause, ":-", 2) else (clause, "true")
    head = callable_term(head)
    _check_changeable(key_of(head))
    return head, deref(body)


def _check_changeable(key: Key) -> None:
    if key in RESERVED:
        raise permission_error("modify", "static_procedure", indicator(key))


def _clauses(m: Machine, head: Term) -> Iterator[Clause]:
    predicate = m.engine.store.predicates.get(key_of(head))
    if predicate is None:
        return iter(())
    if m.reads is not None:
        m.reads.setdefault(key_of(head), (predicate, predicate.version))
    return clauses_of(predicate, arguments_of(head))


def _add(m: Machine, clause: Term, *, first: bool) -> bool:
    reserve(check_size(clause) * _BYTES_TO_HOLD_A_SUBTERM)
    head, body = _head_and_body(copy(clause))
    is_fact = body == "true" and not is_compound(head, ":-", 2)
    is_new = not m.engine.is_users(key_of(head))
    m.engine.store.add(head if is_fact else (":-", head, as_body(body)), first=first)
    if is_new:
        m.engine.declarations.dynamic.add(key_of(head))
    m.engine.notice_predicates()
    return True


builtin("assert/1 assertz/1")(lambda m, clause: _add(m, clause, first=False))
builtin("asserta/1")(lambda m, clause: _add(m, clause, first=True))


@control("retract/1")
def _retract(m: Machine, k: Frame, clause: Term) -> Frame | None:
    head, body = _head_and_body(clause)
    wanted = (*arguments_of(head), body)
    frames = (
        (match, (_erase, k, key_of(head), found.order), (*found.arguments, found.body), wanted)
        for found in _clauses(m, head)
    )
    return m.branch(k, frames)


def _erase(m: Machine, frame: Frame) -> Frame:
    _, k, key, order = frame
    m.engine.store.erase(key, order)
    return k  # type: ignore[no-any-return]


@builtin("retractall/1")
def _retractall(m: Machine, head: Term) -> bool:
    head = callable_term(head)
    key, wanted = key_of(head), ("", *arguments_of(head))
    _check_changeable(key)
    if not m.engine.is_users(key):
        _dynamic(m, indicator(key))
    for clause in paced(_clauses(m, head)):
        if unifier(("", *clause.arguments), wanted) is not None:
            m.engine.store.erase(key, clause.order)
    return True


@builtin("abolish/1 abolish/2")
def _abolish(m: Machine, *name_and_arity: Term) -> bool:
    key = indicated_key(("/", *name_and_arity) if name_and_arity[1:] else name_and_arity[0])
    _check_changeable(key)
    return not m.engine.is_users(key) or _retractall(m, _most_general(key))


def _most_general(key: Key) -> Term:
    return make_term(key[0], fresh_variables(key[1]))


@control("clause/2")
def _clause(m: Machine, k: Frame, head: Term, body: Term) -> Frame | None:
    head = callable_term(head)
    if key_of(head) in RESERVED:
        raise permission_error("access", "private_procedure", indicator(key_of(head)))
    if type(body) not in (Ref, str, tuple):
        raise type_error("callable", body)
    rows = ((*found.arguments, found.body) for found in _clauses(m, head))
    return m.answers((None, k, *arguments_of(head), body), rows)


@builtin("dynamic/1")
def _dynamic(m: Machine, spec: Term) -> bool:
    for key in indicated_keys(spec):
        _check_changeable(key)
        m.engine.declarations.dynamic.add(key)
        m.engine.relink(key)
    return True


@builtin("table/1")
def _table(m: Machine, spec: Term) -> bool:
    m.engine.declarations.declare_tabled(spec)
    m.engine.refresh()
    return True


builtin("discontiguous/1")(lambda m, spec: indicated_keys(spec) is not None)
builtin("abolish_all_tables/0")(lambda m: m.engine.tables.clear() is None)


@builtin("expand_term/2")
def _expand_term(m: Machine, term: Term, clause: Term) -> bool:
    return m.unify(clause, translate_rule(term) if is_compound(term, "-->", 2) else term)


def _program_keys(m: Machine, name: Term = None, arity: Term = None) -> list[Key]:
    """The program's predicates, of this name and arity where those are given."""
    if type(name) is str and type(arity) is int:
        return [(name, arity)] if m.engine.is_users((name, arity)) else []
    keys = dict.fromkeys([*m.engine.store.predicates, *sorted(m.engine.declarations.dynamic)])
    return [key for key in keys if type(name) is not str or key[0] == name]


@control("current_predicate/1")
def _current_predicate(m: Machine, k: Frame, spec: Term) -> Frame | None:
    spec = unqualified(spec)
    if type(spec) is not Ref and not is_compound(spec, "/", 2):
        raise type_error("predicate_indicator", spec)
    keys = _program_keys(m, *map(deref, arguments_of(spec)))
    return m.answers((None, k, spec), ([indicator(key)] for key in keys))


@control("current_predicate/2")
def _current_head(m: Machine, k: Frame, name: Term, head: Term) -> Frame | None:
    head = unqualified(head)
    keys = _program_keys(m, name) if type(head) is Ref else _program_keys(m, *key_of(head))
    return m.answers((None, k, name, head), ((key[0], _most_general(key)) for key in keys))


@relation("predicate_property/2")
def _predicate_property(m: Machine, head: Term, _: Term) -> Rows:
    if type(head) is Ref:
        return ((_most_general(key), p) for key in _program_keys(m) for p in _properties(m, key))
    return ((head, found) for found in _properties(m, key_of(callable_term(head))))


def _properties(m: Machine, key: Key) -> list[Term]:
    engine = m.engine
    if not engine.is_users(key):
        built_in = engine.is_built_in(key) or key[0] in _BUILT_INTO_SWI_PROLOG
        kinds = ["built_in", "system"] if built_in else [("imported_from", "library")]
        return [*kinds, "defined", "visible", "static"] if engine.is_ours(key) else []
    kind = "dynamic" if key in engine.declarations.dynamic else "static"
    tabled = ["tabled"] if key in engine.declarations.tabled else []
    predicate = engine.store.predicates.get(key)
    rules, facts = (len(predicate.rules), predicate.fact_count) if predicate is not None else (0, 0)
    counts = [("number_of_clauses", rules + facts), ("number_of_rules", rules)]
    return ["defined", "visible", "interpreted", kind, *counts, *tabled]


@builtin("listing/0 listing/1")
def _listing(m: Machine, spec: Term = None) -> bool:
    stream, operators = current_output(m), m.engine.declarations.operators
    for key in _program_keys(m) if spec is None else _listed_keys(m, spec):
        if key in m.engine.declarations.dynamic:
            stream.write(f":- dynamic {write_term(indicator(key), operators)}.\n\n")
        for clause in paced(_clauses(m, _most_general(key))):
            head = make_term(key[0], clause.arguments)
            stream.write(portray_clause((":-", head, clause.body), operators))
        stream.write("\n")
    return True


def _listed_keys(m: Machine, spec: Term) -> Iterator[Key]:
    for part in map(
        unqualified, items(spec) if spec is NIL or is_compound(spec, CONS, 2) else [spec]
    ):
        if type(part) is str or (is_compound(part, "/", 2) and type(deref(part[2])) is Ref):
            keys = _program_keys(m, part if type(part) is str else deref(part[1]))
        else:
            keys = _program_keys(m, *indicated_key(part))
        if not keys:
            raise existence_error("procedure", part)
        yield from keys
