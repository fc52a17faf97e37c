"""Checks and conversions of a built-in's arguments, with the errors of ISO/IEC 13211-1, 7.12.

Each function takes a dereferenced term. An unbound one is an instantiation error unless the
function says otherwise.
"""

import sys

from fraclog.prolog.errors import IsoError, domain_error, instantiation_error, type_error
from fraclog.prolog.syntax.literals import constant_text
from fraclog.prolog.terms import NIL, Ref, String, Term, deref, make_list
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
    if type(term) is not int or term < 0:
        raise domain_error("not_less_than_zero", integer(term))
    return term


def natural_or_none(term: Term) -> int | None:
    """None if the term is unbound, and otherwise as `natural`."""
    return None if type(term) is Ref else natural(term)


def atom(term: Term) -> str:
    """The term, which must be an atom."""
    if type(term) is not str:
        raise type_error("atom", term)
    return term


def callable_term(term: Term) -> Term:
    """The term without any `module:` before it. It must be an atom, [] or a compound term."""
    term = unqualified(term)
    if type(term) not in (str, tuple):
        if term is NIL:
            return NIL.value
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
    if type(term) is int and term >= 0:
        return character_of_code(term)
    if type(term) not in (str, String) or len(str(term)) != 1:
        raise type_error("character", term)
    return str(term)


def character_of_code(term: Term) -> str:
    """The character that the term, which must be its code, stands for."""
    if type(term) is not int or not 0 <= term <= sys.maxunicode:
        raise type_error("character_code", term)
    if term in _SURROGATES:
        raise IsoError(("representation_error", "character_code"))
    return chr(term)


def atomic_text(term: Term, expected: str = "atomic") -> str:
    """The text of an atom, string or number, as write/1 gives it.

    Args:
        term: The argument.
        expected: The type that the error names, which in SWI-Prolog depends on the built-in.
    """
    if type(term) is str:
        return term
    if type(term) is String:
        return term.text
    if term is NIL:  # it is atomic, but has no text
        raise type_error("atom" if expected == "atomic" else expected, term)
    if type(term) is tuple or type(term) is Ref:
        raise type_error(expected, term)
    return constant_text(term, quoted=False)


def text(term: Term, expected: str = "text") -> str:
    """The text of an atom or a string, or of a list of characters or codes.

    Args:
        term: The argument.
        expected: The type that the error names if the term is none of those.
    """
    if type(term) is str:
        return term
    if type(term) is String:
        return term.text
    parts, tail = unroll(term)
    letters = _spelled_by(parts)
    if tail is not NIL:
        raise type_error(expected, tail if type(tail) is Ref else term)
    return letters


def _spelled_by(parts: list[Term]) -> str:
    """The text of some characters, or of some codes. The first decides which they must be."""
    kinds = set(map(type, parts))
    # Where all is plainly in order, the parts are not checked one by one.
    if kinds == {int} and min(parts) >= 0 and max(parts) < _SURROGATES.start:
        return "".join(map(chr, parts))
    if kinds == {str} and set(map(len, parts)) == {1}:
        return "".join(parts)
    is_of_chars = bool(parts) and type(parts[0]) is str and len(parts[0]) == 1
    return "".join(map(_letter if is_of_chars else character_of_code, paced(parts)))


def _letter(term: Term) -> str:
    if type(term) is not str or len(term) != 1:
        raise type_error("character", term)
    return term


def text_or_number(term: Term) -> str:
    """As `text`, but a number is taken for its spelling."""
    return atomic_text(term) if type(term) in (int, float) else text(term)


def boolean(term: Term) -> bool:
    """Whether the term, which must be true, on, false or off, is one of the first two."""
    if type(term) is not str or term not in ("true", "on", "false", "off"):
        raise type_error("bool", term)
    return term in ("true", "on")


def options_of(term: Term) -> list[tuple[str, Term]]:
    """The name and dereferenced value of each Name(Value) or Name = Value in a list of options."""
    options = []
    for option in items(term):
        if is_compound(option, "=", 2):
            options.append((atom(deref(option[1])), deref(option[2])))
        elif type(option) is tuple and len(option) == 2:
            options.append((option[0], deref(option[1])))
        else:
            raise type_error("option", option)
    return options
