"""Checks and conversions of a built-in's dereferenced arguments, with ISO's errors."""

import sys

from fraclog.prolog.errors import Fault, domain_error, instantiation_error, type_error
from fraclog.prolog.syntax.literals import constant_text
from fraclog.prolog.terms import CONS, NIL, Ref, String, Term, deref, make_list
from fraclog.prolog.terms.walks import is_compound, unqualified, unroll
from fraclog.support.budget import CELL_BYTES, paced, reserve


def integer(term: Term) -> int:
    if type(term) is not int:
        raise type_error("integer", term)
    return term


def natural(term: Term) -> int:
    if integer(term) < 0:
        raise domain_error("not_less_than_zero", term)
    return term  # type: ignore[no-any-return]


def natural_or_none(term: Term) -> int | None:
    return None if type(term) is Ref else natural(term)


def atom(term: Term) -> str:
    if type(term) is not str:
        raise type_error("atom", term)
    return term


def callable_term(term: Term) -> Term:
    term = unqualified(term)
    if type(term) not in (str, tuple):
        raise type_error("callable", term)
    return term


def items(term: Term) -> list[Term]:
    """The dereferenced items of a proper list."""
    found, tail = unroll(term)
    if tail is not NIL:
        raise instantiation_error() if type(tail) is Ref else type_error("list", deref(term))
    return found


def check_partial_list(term: Term) -> None:
    tail = unroll(term)[1]
    if tail is not NIL and type(tail) is not Ref:
        raise type_error("list", term)


def fresh_variables(count: int) -> list[Ref]:
    reserve(count * CELL_BYTES)
    return [Ref() for _ in paced(range(count))]


def codes(text: str) -> Term:
    reserve(len(text) * CELL_BYTES)
    return make_list(list(map(ord, text)))


def character(term: Term) -> str:
    """The character that a one-letter atom is, or that a code stands for."""
    if type(term) is int:
        if not 0 <= term <= sys.maxunicode or 0xD800 <= term <= 0xDFFF:
            raise Fault(("representation_error", "character_code"))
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
    if term is NIL or is_compound(term, CONS, 2):
        parts = items(term)
        for part in paced(parts):
            if (type(part) is int) != (type(parts[0]) is int):
                raise type_error("character_code" if type(parts[0]) is int else "character", part)
        return "".join(map(character, parts))
    return atomic_text(term)
