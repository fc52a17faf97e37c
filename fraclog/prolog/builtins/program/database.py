"""Reading and changing clauses, under the logical update view (Lindholm and O'Keefe 1987).

A call sees the clauses as they were when it began, whatever is asserted or retracted meanwhile.
"""

from collections.abc import Iterator

from fraclog.prolog.builtins.arguments import callable_term, fresh_variables
from fraclog.prolog.engine.clauses import StoredClause, clauses_of
from fraclog.prolog.engine.control import as_body
from fraclog.prolog.engine.machine import Frame, PrologMachine, match
from fraclog.prolog.engine.registry import RESERVED, builtin, control
from fraclog.prolog.errors import indicator, permission_error, type_error
from fraclog.prolog.loading.dcg import translate_rule
from fraclog.prolog.syntax.declarations import indicated_key, indicated_keys
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, deref, key_of, make_term
from fraclog.prolog.terms.unify import unifier
from fraclog.prolog.terms.walks import check_size, copy, is_compound, unqualified
from fraclog.support.budget import paced, reserve

_BYTES_TO_HOLD_A_SUBTERM = 500


def most_general_head(key: Key) -> Term:
    """The head of this name and arity whose arguments are all fresh variables."""
    name, arity = key
    return make_term(name, fresh_variables(arity))


def matching_clauses(m: PrologMachine, head: Term) -> Iterator[StoredClause]:
    """The program's clauses that may match a head, as they are now, in order."""
    predicate = m.engine.store.predicates.get(key_of(head))
    if predicate is None:
        return iter(())
    if m.reads is not None:
        # A table is being filled, and must go stale when these clauses change.
        m.reads.setdefault(key_of(head), (predicate, predicate.version))
    return clauses_of(predicate, arguments_of(head))


def _head_and_body(clause: Term) -> tuple[Term, Term]:
    """The two halves of a clause that a program may change. A fact's body is `true`."""
    clause = unqualified(clause)
    head, body = clause[1:] if is_compound(clause, ":-", 2) else (clause, "true")
    head = callable_term(head)
    _check_changeable(key_of(head))
    return head, deref(body)


def _check_changeable(key: Key) -> None:
    if key in RESERVED:
        raise permission_error("modify", "static_procedure", indicator(key))


@builtin("assert/1 assertz/1")
def _assertz(m: PrologMachine, clause: Term) -> bool:
    """assertz(+Clause): adds Clause after the others of its predicate.
    assert(+Clause): the same as assertz/1."""
    return _add(m, clause, first=False)


@builtin("asserta/1")
def _asserta(m: PrologMachine, clause: Term) -> bool:
    """asserta(+Clause): adds Clause before the others of its predicate."""
    return _add(m, clause, first=True)


def _add(m: PrologMachine, clause: Term, *, first: bool) -> bool:
    reserve(check_size(clause) * _BYTES_TO_HOLD_A_SUBTERM)
    head, body = _head_and_body(copy(clause))
    # The store would take a fact of (:-)/2 for a rule, so that one keeps its body.
    is_fact = body == "true" and not is_compound(head, ":-", 2)
    is_new = not m.engine.is_user_defined(key_of(head))
    m.engine.store.add(head if is_fact else (":-", head, as_body(body)), first=first)
    if is_new:
        m.engine.declarations.dynamic.add(key_of(head))
    m.engine.notice_predicates()
    return True


@control("retract/1")
def _retract(m: PrologMachine, k: Frame, clause: Term) -> Frame | None:
    """retract(+Clause): removes the first clause that unifies with Clause, then the next."""
    head, body = _head_and_body(clause)
    wanted = (*arguments_of(head), body)

    def attempt(found: StoredClause) -> Frame:
        erase = (_erase, k, key_of(head), found.clause_id)
        return (match, erase, (*found.arguments, found.body), wanted)

    return m.branch(k, map(attempt, matching_clauses(m, head)))


def _erase(m: PrologMachine, frame: Frame) -> Frame:
    _, k, key, order = frame
    m.engine.store.erase(key, order)
    return k  # type: ignore[no-any-return]


@builtin("retractall/1")
def _retractall(m: PrologMachine, head: Term) -> bool:
    """retractall(+Head): removes every clause whose head unifies with Head."""
    head = callable_term(head)
    key, wanted = key_of(head), ("", *arguments_of(head))
    _check_changeable(key)
    if not m.engine.is_user_defined(key):
        _dynamic(m, indicator(key))
    for clause in paced(matching_clauses(m, head)):
        if unifier(("", *clause.arguments), wanted) is not None:
            m.engine.store.erase(key, clause.clause_id)
    return True


@builtin("abolish/1 abolish/2")
def _abolish(m: PrologMachine, spec: Term, arity: Term = None) -> bool:
    """abolish(+Name/Arity): removes all of a predicate's clauses. So does abolish(Name, Arity)."""
    key = indicated_key(spec if arity is None else ("/", spec, arity))
    _check_changeable(key)
    return not m.engine.is_user_defined(key) or _retractall(m, most_general_head(key))


@control("clause/2")
def _clause(m: PrologMachine, k: Frame, head: Term, body: Term) -> Frame | None:
    """clause(+Head, ?Body): the program has the clause Head :- Body. A fact's Body is true."""
    head = callable_term(head)
    if key_of(head) in RESERVED:
        raise permission_error("access", "private_procedure", indicator(key_of(head)))
    if type(body) not in (Ref, str, tuple):
        raise type_error("callable", body)
    rows = ((*found.arguments, found.body) for found in matching_clauses(m, head))
    return m.answers((None, k, *arguments_of(head), body), rows)


@builtin("dynamic/1")
def _dynamic(m: PrologMachine, spec: Term) -> bool:
    """dynamic(+Name/Arity): declares predicates that just fail if they have no clauses."""
    for key in indicated_keys(spec):
        _check_changeable(key)
        m.engine.declarations.dynamic.add(key)
        m.engine.relink(key)
    return True


@builtin("discontiguous/1")
def _discontiguous(m: PrologMachine, spec: Term) -> bool:
    """discontiguous(+Name/Arity): declares predicates whose clauses need not stand together."""
    indicated_keys(spec)  # once a file has loaded, there is nothing to do but check the argument
    return True


@builtin("table/1")
def _table(m: PrologMachine, spec: Term) -> bool:
    """table(+Name/Arity): declares predicates that remember their answers, so that cycles end."""
    m.engine.declarations.declare_tabled(spec)
    m.engine.refresh()
    return True


@builtin("abolish_all_tables/0")
def _abolish_all_tables(m: PrologMachine) -> bool:
    """abolish_all_tables: forgets the answers that tabled predicates have remembered."""
    m.engine.tables.clear()
    return True


@builtin("expand_term/2")
def _expand_term(m: PrologMachine, term: Term, clause: Term) -> bool:
    """expand_term(+Term, -Clause): Clause is what loading makes of Term, such as a grammar rule."""
    return m.unify(clause, translate_rule(term) if is_compound(term, "-->", 2) else term)
