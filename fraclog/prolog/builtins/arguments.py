"""Checks and conversions of a built-in's arguments, with the errors of ISO/IEC 13211-1, 7.12.

Each function takes a dereferenced term. An unbound one is an instantiation error unless the
function says otherwise.
"""

import sys

from fraclog.prolog.errors import IsoError, domain_error, instantiation_error, type_error
from fraclog.prolog.syntax.literals import constant_text
from fraclog.prolog.terms import CONS, NIL, Ref, String, Term, deref, make_list
from fraclog.prolog.terms.walks import is_compound, unqualified, unroll
from fraclog.support.budget import CELL_BYTES, paced, reserve

# Python's strings may hold these halves of UTF-16 pairs, but no encoding will write them.
_SURROGATES = range(0xD800, 0xE000)


def integer(term: Term) -> int:
    """The term, which must be an integer."""
    if type(term) is not int:
        raise type_error("integer", term)
    return term


def natural(term: Term) -> int:
    """The term, which must be an integer that is not negative."""
    number = integer(term)
    if number < 0:
        raise domain_error("not_less_than_zero", number)
    return number


def natural_or_none(term: Term) -> int | None:
    """None if the term is unbound, and otherwise as `natural`."""
    return None if type(term) is Ref else natural(term)


def atom(term: Term) -> str:
    """The term, which must be an atom."""
    if type(term) is not str:
        raise type_error("atom", term)
    return term


def callable_term(term: Term) -> Term:
    """The term without any `module:` before it. It must be an atom or a compound term."""
    term = unqualified(term)
    if type(term) not in (str, tuple):
        raise type_error("callable", term)
    return term


def items(term: Term) -> list[Term]:
    """The dereferenced items of the term, which must be a proper list."""
    found, tail = unroll(term)
    if type(tail) is Ref:
        raise instantiation_error()
    if tail is not NIL:
        raise type_error("list", deref(term))
    return found


def check_partial_list(term: Term) -> None:
    """Refuse a term that is not a list and cannot become one. An unbound term can."""
    _, tail = unroll(term)
    if tail is not NIL and type(tail) is not Ref:
        raise type_error("list", term)


def fresh_variables(count: int) -> list[Ref]:
    """`count` new variables, if the query has the memory for them."""
    reserve(count * CELL_BYTES)
    return [Ref() for _ in paced(range(count))]


def codes(text: str) -> Term:
    """The Prolog list of the text's character codes."""
    reserve(len(text) * CELL_BYTES)
    return make_list(list(map(ord, text)))


def character(term: Term) -> str:
    """The character that a one-letter atom is, or that a code stands for."""
    if type(term) is int:
        if not 0 <= term <= sys.maxunicode or term in _SURROGATES:
            raise IsoError(("representation_error", "character_code"))
        return chr(term)
    if type(term) not in (str, String) or len(str(term)) != 1:
        raise type_error("character", term)
    return str(term)


def atomic_text(term: Term) -> str:
    """The text of an atom, string or number, as write/1 gives it."""
    if type(term) is tuple or type(term) is Ref:
        raise type_error("text", term)
    return constant_text(term, quoted=False)


def text(term: Term) -> str:
    """The text of an atom, string or number, or of a list of characters or codes."""
    if term is not NIL and not is_compound(term, CONS, 2):
        return atomic_text(term)
    parts = items(term)
    # The first item decides whether the list is of codes or of characters. It may not mix them.
    is_of_codes = bool(parts) and type(parts[0]) is int
    for part in paced(parts):
        if (type(part) is int) != is_of_codes:
            raise type_error("character_code" if is_of_codes else "character", part)
    return "".join(map(character, parts))
