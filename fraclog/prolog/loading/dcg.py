"""Grammar rules as clauses (Pereira and Warren, 1980), translated as SWI-Prolog does."""

from fraclog.prolog.errors import TermError
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Ref, String, Term, deref, make_list
from fraclog.prolog.terms.walks import (
    Recursion,
    check_size,
    is_compound,
    trampoline,
    unqualified,
    unroll,
)


def translate_rule(term: Term) -> Term:
    """The clause for `Head --> Body` or `Head, Pushback --> Body`.

    Args:
        term: The grammar rule.

    >>> from fraclog.prolog.syntax.reader import read_term
    >>> from fraclog.prolog.syntax.writer import letter_names
    >>> clause = translate_rule(read_term("greeting --> [hello], name")[0])
    >>> write_term(clause, names=letter_names(clause))
    'greeting(A,B):-A=[hello|C],name(C,B)'
    """
    _, head, body = deref(term)
    head, before, after = deref(head), Ref(), Ref()
    if not is_compound(head, ",", 2):
        return (":-", _head(head, before, after), translate_body(body, before, after))
    middle = Ref()
    body = (",", translate_body(body, before, middle), translate_body(head[2], after, middle))
    return (":-", _head(deref(head[1]), before, after), body)


def translate_body(body: Term, before: Term, after: Term) -> Term:
    """The goal that parses with the body of a grammar rule.

    Args:
        body: Terminals, nonterminals and control constructs.
        before: The list to be parsed.
        after: What the body leaves of it.
    """
    check_size(body)
    return trampoline(_body(body, before, after))


def _body(body: Term, before: Term, after: Term) -> Recursion:
    body = deref(body)
    name = body[0] if type(body) is tuple and len(body) == 3 else None
    if name in (",", "->", "*->"):
        middle = Ref()
        first = yield _body(body[1], before, middle)
        second = yield _body(body[2], middle, after)
        return (name, first, second)
    if name in (";", "|"):
        first = yield _body(body[1], before, after)
        second = yield _body(body[2], before, after)
        return (";", first, second)
    if name == ":":
        return (":", body[1], (yield _body(body[2], before, after)))
    if is_compound(body, "\\+", 1):
        negated = yield _body(body[1], before, Ref())
        return (",", ("\\+", negated), ("=", after, before))
    return _element(body, before, after)


def _element(body: Term, before: Term, after: Term) -> Term:
    if type(body) is Ref:
        return ("phrase", body, before, after)
    if _is_terminals(body):
        return _terminals(body, before, after)
    if body == "{}":
        return ("=", before, after)
    if body == "!" or is_compound(body, "{}", 1):
        return (",", "!" if body == "!" else body[1], ("=", after, before))
    return _nonterminal(body, before, after)


def _is_terminals(body: Term) -> bool:
    return body is NIL or type(body) is String or is_compound(body, CONS, 2)


def _terminals(terminals: Term, before: Term, after: Term) -> Term:
    if type(terminals) is String:
        return ("=", before, make_list([ord(character) for character in terminals.text], after))
    items, tail = unroll(terminals)
    if type(tail) is Ref:
        return ("append", terminals, after, before)
    if tail is not NIL:
        raise _refusal(terminals, "list", "a list of terminals")
    return ("=", before, make_list(items, after))


def _head(head: Term, before: Term, after: Term) -> Term:
    if is_compound(head, ":", 2):
        return (":", head[1], _head(unqualified(head[2]), before, after))
    if type(head) is Ref:
        raise TermError("a grammar rule's head cannot be a variable", "instantiation_error")
    if _is_terminals(head):
        raise _refusal(head, "callable", "a nonterminal")
    return _nonterminal(head, before, after)


def _nonterminal(term: Term, before: Term, after: Term) -> Term:
    if type(term) not in (str, tuple):
        raise _refusal(term, "callable", "a nonterminal")
    return (term, before, after) if type(term) is str else (*term, before, after)


def _refusal(term: Term, kind: str, wanted: str) -> TermError:
    message = f"a grammar rule has {write_term(term, max_depth=5)} where it needs {wanted}"
    return TermError(message, ("type_error", kind, term))
