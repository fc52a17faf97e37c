"""From a term that was read to a clause that may be stored."""

from fraclog.prolog.loading.dcg import translate_rule
from fraclog.prolog.syntax.literals import atom_text
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Key, Ref, String, Term, key_of
from fraclog.prolog.terms.walks import Recursion, is_compound, trampoline, unqualified
from fraclog.support.errors import FraclogError

_CONTROL = {(",", 2), (";", 2), ("->", 2), ("*->", 2), ("\\+", 1)}
_SYNTAX = {":-", "-->", "=>", ":", CONS} | {name for name, _ in _CONTROL}
_KINDS = {Ref: "a variable", int: "a number", float: "a number", String: "a string"}


class ClauseError(FraclogError):
    """A term that cannot be a clause."""


def as_clause(term: Term) -> Term:
    """A fact or `(":-", head, body)`, with grammar rules translated and module names dropped."""
    if type(term) is tuple and term[0] not in _SYNTAX:
        return term
    term = unqualified(term)
    if is_compound(term, "-->", 2):
        term = translate_rule(term)
    if is_compound(term, "=>", 2):
        raise ClauseError("rules written with => are not supported; use :- and a cut")
    if is_compound(term, ":-", 2):
        body = term[2] if _is_plain(term[2]) else trampoline(_body(term[2]))
        return (":-", _head(term[1]), body)
    return _head(term)


def clause_key(clause: Term) -> Key:
    return key_of(clause[1] if is_compound(clause, ":-", 2) else clause)


def indicator_text(key: Key) -> str:
    return f"{atom_text(key[0])}/{key[1]}"


def _head(head: Term) -> Term:
    head = unqualified(head)
    if head is NIL or is_compound(head, CONS, 2):
        raise ClauseError("a list cannot be a clause; to load files, write :- [file].")
    if is_compound(head, ":-", 2) or is_compound(head, ":-", 1):
        raise ClauseError("a rule cannot be the head of another rule")
    if is_compound(head, ",", 2):
        raise ClauseError(
            "these terms are joined by a comma but follow no :-; is a full stop or a :- missing?"
        )
    if is_compound(head, ":", 2):
        raise ClauseError("a : stands where a rule has :-; is the - missing, or a space away?")
    if type(head) is tuple and key_of(head) in _CONTROL:
        raise ClauseError(
            f"{indicator_text(key_of(head))} is a control construct, and cannot be defined"
        )
    if type(head) in _KINDS:
        advice = "; start the name in lower case, or quote it" if type(head) is Ref else ""
        raise ClauseError(f"{_KINDS[type(head)]} cannot be the head of a clause{advice}")
    return head


def _is_plain(body: Term) -> bool:
    """Whether a body is only a conjunction of calls, as most are, and so needs no more checks."""
    while type(body) is tuple and len(body) == 3 and body[0] == ",":
        goal, body = body[1:]
        if type(goal) is not str and (type(goal) is not tuple or goal[0] in _SYNTAX):
            return False
    return type(body) is str or (type(body) is tuple and body[0] not in _SYNTAX)


def _body(goal: Term) -> Recursion:
    goal = unqualified(goal)
    if type(goal) in (int, float, String):
        raise ClauseError(f"{write_term(goal)[:40]} is {_KINDS[type(goal)]} and cannot be a goal")
    if type(goal) is not tuple or key_of(goal) not in _CONTROL:
        return goal
    parts = [goal[0]]
    for part in goal[1:]:
        is_call = type(part) is tuple and part[0] not in _SYNTAX
        parts.append(part if is_call else (yield _body(part)))
    return tuple(parts)
