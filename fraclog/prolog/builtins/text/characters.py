"""Classes of characters: char_type/2 and code_type/2."""

import string
from collections.abc import Callable, Iterable
from functools import cache

from fraclog.prolog.builtins.arguments import character
from fraclog.prolog.builtins.text.conversions import FromText, recased
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import Rows, pure_relation
from fraclog.prolog.errors import domain_error, type_error
from fraclog.prolog.terms import Ref, Term, deref, key_of

# An unbound character ranges over Latin-1 only: all of Unicode would take seconds a call.
_ENUMERATED = range(256)

_CLASSES: dict[str, Callable[[str], bool]] = {
    "alnum": str.isalnum,
    "alpha": str.isalpha,
    "csym": lambda c: c.isalnum() or c == "_",
    "csymf": lambda c: c.isalpha() or c == "_",
    "ascii": str.isascii,
    "white": lambda c: c in " \t",
    "space": str.isspace,
    "cntrl": lambda c: c < " " or "\x7f" <= c <= "\x9f",
    "digit": lambda c: c in string.digits,
    "lower": str.islower,
    "upper": str.isupper,
    "graph": lambda c: c.isprintable() and c != " ",
    "print": str.isprintable,
    "punct": lambda c: c.isprintable() and c != " " and not c.isalnum(),
    "end_of_line": lambda c: c in "\n\r",
    "newline": lambda c: c == "\n",
    "period": lambda c: c in ".?!",
    "quote": lambda c: c in "'\"`",
    "paren": lambda c: c in "()[]{}",
}
"""The types with no argument, each with its test."""


_ARGUMENTS: dict[str, Callable[[str], int | str | None]] = {
    "digit": lambda c: int(c) if c in string.digits else None,
    "xdigit": lambda c: int(c, 16) if c in string.hexdigits else None,
    "upper": lambda c: recased(c, str.lower) if c.isupper() else None,
    "lower": lambda c: recased(c, str.upper) if c.islower() else None,
    "to_lower": lambda c: recased(c, str.upper),
    "to_upper": lambda c: recased(c, str.lower),
}
"""The types with an argument. Each gives a character's weight or other case, or None."""


@pure_relation("char_type/2")
def _char_type(m: PrologMachine, char: Term, kind: Term) -> Rows:
    """char_type(?Char, ?Type): Char is of a Type such as alpha, space, digit(W) or upper(L)."""
    if type(char) is str and len(char) == 1 and type(kind) is str and kind in _CLASSES:
        return [(char, kind)] if _CLASSES[kind](char) else []  # a tokenizer does little else
    return _classify(char, kind, str)


@pure_relation("code_type/2")
def _code_type(m: PrologMachine, code: Term, kind: Term) -> Rows:
    """code_type(?Code, ?Type): as char_type/2, but it gives character codes."""
    if type(code) is int and 0 <= code < 128 and type(kind) is str and kind in _CLASSES:
        return [(code, kind)] if _CLASSES[kind](chr(code)) else []
    return _classify(code, kind, ord)


def _classify(char: Term, kind: Term, make: FromText) -> Rows:
    is_end = char in (-1, "end_of_file")
    if type(kind) is Ref and type(char) is not Ref:
        kinds = ["end_of_file"] if is_end else [*_CLASSES, *((name, Ref()) for name in _ARGUMENTS)]
        return (row for each in kinds for row in _classify(char, each, make))
    if type(kind) not in (str, tuple):
        raise type_error("char_type", kind)
    name, arity = key_of(kind)
    if name == "end_of_file":
        # get_code/1 and get_char/1 mark the end differently. Both marks count, but one is given.
        return [(-1, kind)] if type(char) is Ref else [(-1, kind), (name, kind)]
    is_known = (arity == 0 and name in _CLASSES) or (arity == 1 and name in _ARGUMENTS)
    if not is_known:
        raise domain_error("char_type", kind)
    if is_end:
        return []
    if arity == 1:
        rows = _with_argument(char, name, deref(kind[1]), make)
        return rows if type(char) is Ref else list(rows)
    belongs = _CLASSES[name]
    candidates = _candidates(char, name, arity, make)
    return ((term, kind) for candidate, term in candidates if belongs(candidate))


def _candidates(char: Term, name: str, arity: int, make: FromText) -> Iterable[tuple[str, Term]]:
    """The characters that may be of a type, each as text and as the argument would have it."""
    if type(char) is Ref:
        return _members(name, arity, make)
    return [(character(char), char)]


@cache
def _members(name: str, arity: int, make: FromText) -> list[tuple[str, Term]]:
    """The candidates for an unbound character: those of `_ENUMERATED` that are of the type."""
    characters = map(chr, _ENUMERATED)
    if arity == 0:
        return [(each, make(each)) for each in characters if _CLASSES[name](each)]
    return [(each, make(each)) for each in characters if _ARGUMENTS[name](each) is not None]


def _with_argument(char: Term, name: str, given: Term, make: FromText) -> Rows:
    """The solutions for the type `name(given)`."""
    if type(char) is Ref and type(given) is not Ref and "digit" not in name:
        # One case follows from the other, so this needs no search and reaches past Latin-1.
        other = recased(character(given), str.lower if "lower" in name else str.upper)
        if name.startswith("to_") or other != character(given):
            yield make(other), (name, given)
        return
    for candidate, term in _candidates(char, name, 1, make):
        value = _ARGUMENTS[name](candidate)
        if value is None:
            continue
        if type(given) is Ref:
            yield term, (name, make(value) if type(value) is str else value)
        elif type(value) is str:
            if value == character(given):
                yield term, (name, given)
        elif value == given:
            yield term, (name, value)
