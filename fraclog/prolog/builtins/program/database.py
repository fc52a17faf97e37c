"""Reading and changing clauses, under the logical update view (Lindholm and O'Keefe 1987).

A call sees the clauses as they were when it began, whatever is asserted or retracted meanwhile.
"""

import weakref
from collections.abc import Iterator
from functools import partial
from operator import length_hint

from fraclog.prolog.builtins.arguments import callable_term, fresh_variables
from fraclog.prolog.engine.clauses import (
    ClausesAsFacts,
    StoredClause,
    clauses_of,
    with_explicit_calls,
)
from fraclog.prolog.engine.control import as_body
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import BUILTINS, builtin, control
from fraclog.prolog.engine.tabling.dependencies import changing
from fraclog.prolog.errors import indicator, permission_error, type_error
from fraclog.prolog.loading.modules import stored_clause, stored_head
from fraclog.prolog.loading.single_sided import translate_single_sided
from fraclog.prolog.store import Fact
from fraclog.prolog.syntax.indicators import indicated_key
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, deref, key_of, make_term
from fraclog.prolog.terms.unify import unifier, unify_all
from fraclog.prolog.terms.walks import check_size, is_compound, resolve
from fraclog.support.budget import paced, reserve

_BYTES_TO_HOLD_A_SUBTERM = 500


def most_general_head(key: Key) -> Term:
    """The head of this name and arity whose arguments are all fresh variables."""
    name, arity = key
    return make_term(name, fresh_variables(arity))


def matching_clauses(m: PrologMachine, head: Term) -> Iterator[StoredClause]:
    """The program's clauses that may match a head, as they are now, in order."""
    m.note_read(key_of(head))
    predicate = m.engine.store.predicates.get(key_of(head))
    if predicate is None:
        return iter(())
    clauses = clauses_of(predicate, arguments_of(head))
    if not predicate.rule_count:
        return clauses
    return (found._replace(body=with_explicit_calls(found.body)) for found in clauses)


def _changeable_clause(m: PrologMachine, clause: Term) -> tuple[Key, Term, Term]:
    """The predicate, head and body, as stored, of a clause that a program may change."""
    declarations = m.engine.declarations
    if type(clause) is tuple and clause[0] not in (":", ":-") and not declarations.names:
        head, body = clause, "true"  # most are facts, in a program without modules
    else:
        clause = stored_clause(declarations, clause, define=True)
        head, body = clause[1:] if is_compound(clause, ":-", 2) else (clause, "true")
        head, body = callable_term(head), deref(body)
        if is_compound(head, ":", 2):
            raise type_error("module", deref(head[1]))
    key = key_of(head)
    check_changeable(m, key)
    return key, head, body


def check_changeable(m: PrologMachine, key: Key) -> None:
    """Refuse the predicate `key` if no program may change it."""
    if m.engine.is_reserved(key):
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
    if is_compound(clause, "=>", 2):
        clause = translate_single_sided(resolve(clause))
    key, head, body = _changeable_clause(m, clause)
    # The store would take a fact of (:-)/2 for a rule, so that one keeps its body.
    stored = head if body == "true" and key != (":-", 2) else (":-", head, as_body(body))
    engine = m.engine
    if key in engine.store.predicates:
        changing(m, key, lambda: engine.store.add(stored, first=first))
        return True
    is_new = not engine.is_user_defined(key)
    engine.store.add(stored, first=first)
    if is_new:
        engine.declarations.declare("dynamic", key)
    engine.notice_predicates()
    return True


class _Erased(set[int]):
    """The clauses of one predicate that a query has erased while one of its retracts was open.

    The query refers to it weakly, so it lasts only as long as such a call can give more answers.
    """


def _erased_by(m: PrologMachine, key: Key) -> _Erased | None:
    reference: weakref.ref[_Erased] | None = m.state.get((_Erased, key))
    return None if reference is None else reference()


@control("retract/1")
def _retract(m: PrologMachine, k: Frame, clause: Term) -> Frame | None:
    """retract(+Clause): removes the first clause that unifies with Clause, then the next."""
    key, head, body = _changeable_clause(m, clause)
    predicate = m.engine.store.predicates.get(key)
    if predicate is None and not m.engine.is_user_defined(key) and not m.engine.is_system(key):
        declare_dynamic(m, key)
    m.note_read(key)
    if predicate is None:
        return None
    wanted = arguments_of(head)
    if body == "true" and not predicate.rule_count:
        found = predicate.facts(wanted)
    else:
        wanted += (body,)
        found = ClausesAsFacts(predicate).facts(wanted)
    if not found:
        return None
    erased, renumberings = _erased_by(m, key), m.engine.store.renumberings
    return _retract_next(m, (_retract_next, k, key, wanted, iter(found), erased, renumberings))


def _retract_next(m: PrologMachine, frame: Frame) -> Frame | None:
    k: Frame
    found: Iterator[Fact]
    _, k, key, wanted, found, erased, renumberings = frame
    fact = next(found, None)
    if fact is None:
        return None
    clause_id, row = fact
    # To look ahead would decode each job of a queue twice.
    if length_hint(found, 1):
        if erased is None:
            erased = _Erased()
            m.state[_Erased, key] = weakref.ref(erased)
        m.push((_retract_next, k, key, wanted, found, erased, renumberings))
    if not unify_all(row, wanted, m.record):
        return None
    is_taken = changing(m, key, lambda: m.engine.store.erase(key, clause_id))
    if not is_taken:  # a load may have moved it since this call began
        for later_id in renumberings.later_ids(key, clause_id):
            is_taken = is_taken or m.engine.store.erase(key, later_id)
    if is_taken and erased is not None:
        erased.add(clause_id)
    # By ISO's example, a clause that this query has erased meanwhile still counts. One that
    # another query has taken does not, so that two threads never get the same job from a queue.
    return k if is_taken or clause_id in (erased or ()) else None


@builtin("retractall/1")
def _retractall(m: PrologMachine, head: Term) -> bool:
    """retractall(+Head): removes every clause whose head unifies with Head."""
    key, head, _ = _changeable_clause(
        m, (":-", head, "true") if is_compound(head, ":-", 2) else head
    )
    if not m.engine.is_user_defined(key):
        declare_dynamic(m, key)
    changing(m, key, partial(_erase_all, m, head))
    return True


def _erase_all(m: PrologMachine, head: Term) -> None:
    key, wanted = key_of(head), ("", *arguments_of(head))
    m.engine.note_retractall(head)
    erased = _erased_by(m, key)
    # A head whose arguments are all different variables matches every clause.
    is_general = len({each for each in map(deref, wanted) if type(each) is Ref}) == key[1]
    if is_general and erased is None:
        if key in m.engine.store.predicates:
            m.engine.store.erase_all(key)
        return
    for clause in paced(matching_clauses(m, head)):
        is_match = unifier(("", *clause.arguments), wanted) is not None
        if is_match and m.engine.store.erase(key, clause.clause_id) and erased is not None:
            erased.add(clause.clause_id)


@builtin("abolish/1 abolish/2")
def _abolish(m: PrologMachine, spec: Term, arity: Term = None) -> bool:
    """abolish(+Name/Arity): removes all of a predicate's clauses. So does abolish(Name, Arity)."""
    spec = spec if arity is None else ("/", spec, arity)
    indicated_key(spec)  # it must be one predicate, and not a list of them
    for key in m.engine.declarations.indicated_keys(spec):
        check_changeable(m, key)
        if m.engine.is_user_defined(key):
            changing(m, key, partial(_erase_all, m, most_general_head(key)))
    return True


@control("clause/2")
def _clause(m: PrologMachine, k: Frame, head: Term, body: Term) -> Frame | None:
    """clause(+Head, ?Body): the program has the clause Head :- Body. A fact's Body is true."""
    head = stored_goal(m, head)
    key = key_of(head)
    if m.engine.is_reserved(key) or (key in BUILTINS and not m.engine.is_user_defined(key)):
        raise permission_error("access", "private_procedure", indicator(key))
    if key in m.engine.store.predicates:
        return (m.engine.clause_step(key), k, *arguments_of(head), body)
    m.note_read(key)
    return None


def stored_goal(m: PrologMachine, head: Term) -> Term:
    """A callable `head`, with or without a module before it, under its stored name."""
    return callable_term(stored_head(m.engine.declarations, "user", head, define=False))


def declare_dynamic(m: PrologMachine, key: Key) -> None:
    """Have calls of the predicate `key` fail, and not be errors, while it has no clauses."""
    check_changeable(m, key)
    is_news = key not in m.engine.declarations.dynamic
    m.engine.declarations.declare("dynamic", key)
    if is_news:  # which drops every table
        m.engine.relink(key)
