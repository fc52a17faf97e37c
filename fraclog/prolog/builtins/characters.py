"""Classes of characters: char_type/2 and code_type/2."""

import string
from collections.abc import Callable, Iterable

from fraclog.prolog.builtins.arguments import character
from fraclog.prolog.engine.machine import Machine
from fraclog.prolog.engine.registry import Rows, relation
from fraclog.prolog.errors import domain_error, instantiation_error
from fraclog.prolog.terms import Ref, Term, deref, key_of

_CLASSES: dict[str, Callable[[str], bool]] = {
    "alpha": str.isalpha,
    "alnum": str.isalnum,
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


def _recased(c: str, change: Callable[[str], str]) -> str:
    return change(c) if len(change(c)) == 1 else c


# Each gives the argument of its type for a character: a weight, another character, or None.
_RELATED: dict[str, Callable[[str], int | str | None]] = {
    "digit": lambda c: int(c) if c in string.digits else None,
    "xdigit": lambda c: int(c, 16) if c in string.hexdigits else None,
    "upper": lambda c: _recased(c, str.lower) if c.isupper() else None,
    "lower": lambda c: _recased(c, str.upper) if c.islower() else None,
    "to_lower": lambda c: _recased(c, str.upper),
    "to_upper": lambda c: _recased(c, str.lower),
}


def _classify(char: Term, kind: Term, make: Callable[[str], Term]) -> Rows:
    if type(kind) is Ref:
        raise instantiation_error()
    name, arity = key_of(kind)
    if name == "end_of_file":
        return [(-1, kind), (name, kind)][: 1 if type(char) is Ref else 2]
    if arity > 1 or name not in (_CLASSES, _RELATED)[arity]:
        raise domain_error("char_type", kind)
    if char in (-1, "end_of_file"):
        return []
    if arity == 0:
        return ((term, kind) for c, term in _candidates(char, make) if _CLASSES[name](c))
    return _related(char, name, deref(kind[1]), make)


def _candidates(char: Term, make: Callable[[str], Term]) -> Iterable[tuple[str, Term]]:
    if type(char) is Ref:
        return ((chr(code), make(chr(code))) for code in range(256))
    return [(character(char), char)]


def _related(char: Term, name: str, given: Term, make: Callable[[str], Term]) -> Rows:
    if type(char) is Ref and type(given) is not Ref and "digit" not in name:
        other = _recased(character(given), str.lower if "lower" in name else str.upper)
        if name.startswith("to_") or other != character(given):
            yield make(other), (name, given)
        return
    for c, term in _candidates(char, make):
        value = _RELATED[name](c)
        if type(value) is str and type(given) is not Ref:
            if value == character(given):
                yield term, (name, given)
        elif value is not None and (type(given) is Ref or given == value):
            yield term, (name, make(value) if type(value) is str else value)


@relation("char_type/2")
def _char_type(m: Machine, char: Term, kind: Term) -> Rows:
    return _classify(char, kind, str)


@relation("code_type/2")
def _code_type(m: Machine, code: Term, kind: Term) -> Rows:
    return _classify(code, kind, ord)
