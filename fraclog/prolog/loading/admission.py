"""From a term that was read to a clause that may be stored."""

from fraclog.prolog.loading.dcg import translate_rule
from fraclog.prolog.loading.single_sided import translate_single_sided
from fraclog.prolog.syntax.declarations import GLOBAL_MODULES
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.syntax.literals import atom_text
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Key, Ref, String, Term, key_of
from fraclog.prolog.terms.walks import is_compound, occurrences, resolve, unroll
from fraclog.support.errors import FraclogError

_CONTROL = {(",", 2), (";", 2), ("->", 2), ("*->", 2), ("\\+", 1)}
_SYNTAX = {":-", "-->", "=>", ":", CONS} | {name for name, _ in _CONTROL}
_KINDS = {Ref: "a variable", int: "a number", float: "a number", String: "a string"}


class ClauseError(FraclogError):
    """A term that cannot be a clause."""


def as_clause(module: str, term: Term) -> tuple[str, Term]:
    """The module of a clause's body, and the clause as a fact or as `(":-", head, body)`.

    Rules written with `-->` or `=>` are translated. The head keeps any module before it.

    Args:
        module: The module in which the term was written.
        term: A term that is not a directive.
    """
    if type(term) is tuple and term[0] not in _SYNTAX:
        return module, term
    if is_compound(term, ":-", 2):
        _check_head(term[1])
        _check_body(term[2])
        return module, term
    if is_compound(term, "-->", 2):
        return as_clause(module, resolve(translate_rule(term)))
    if is_compound(term, "=>", 2):
        return as_clause(module, translate_single_sided(term))
    module, inner = split_module(module, term)
    if inner is not term:
        return as_clause(module, inner)
    _check_head(term)
    return module, term


def is_directive(term: Term) -> bool:
    """Whether a term of a text is a goal to run, and no clause."""
    return type(term) is tuple and len(term) == 2 and term[0] in (":-", "?-")


def listed_terms(term: Term) -> list[Term]:
    """A list stands for the terms in it, whether it was written or a hook made it."""
    if term is not NIL and not is_compound(term, CONS, 2):
        return [term]
    terms, tail = unroll(term)
    if tail is not NIL:
        raise ClauseError("a list with a | in it cannot be a clause")
    return terms


def qualified(module: str, term: Term) -> Term:
    """A goal or a clause, `term`, with `module` before it if that makes a difference."""
    return term if module in GLOBAL_MODULES else (":", module, term)


def indicator_text(key: Key) -> str:
    """A predicate as `name/arity`."""
    return f"{atom_text(key[0])}/{key[1]}"


def brief(term: Term) -> str:
    """The start of a term's text, for a message."""
    return write_term(term, max_depth=5, names=dict.fromkeys(occurrences(term), "_"))[:100]


def _check_head(head: Term) -> None:
    if type(head) is tuple and head[0] not in _SYNTAX:
        return
    _, head = split_module("user", head)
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


def _check_body(body: Term) -> None:
    goals = [body]
    for goal in goals:  # which grows as control constructs are opened
        if type(goal) is tuple:
            if goal[0] in _SYNTAX and key_of(goal) in _CONTROL:
                goals += goal[1:]
        elif type(goal) in (int, float, String):
            raise ClauseError(f"{brief(goal)} is {_KINDS[type(goal)]} and cannot be a goal")
