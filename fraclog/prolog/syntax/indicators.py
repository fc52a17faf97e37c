"""Reading what declarations are about: predicate indicators, modules and modes."""

from collections.abc import Iterator
from typing import Any

from fraclog.prolog.errors import TermError
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Key, Ref, Term, deref, key_of
from fraclog.prolog.terms.walks import check_size, is_compound, unqualified

_MODES = ("first", "last", "min", "max", "sum")
_MAX_ARITY = 1 << 31
_MANY_MODULES = 100


def split_module(module: str, term: Term) -> tuple[str, Term]:
    """The innermost module before a term, or else `module`, and the term without any.

    >>> split_module("user", (":", "a", (":", "b", "p")))
    ('b', 'p')
    """
    term, count = deref(term), 0
    while is_compound(term, ":", 2) and type(deref(term[1])) is str:
        module, term = deref(term[1]), deref(term[2])
        count += 1
        if count == _MANY_MODULES:
            check_size(term)  # which refuses a cycle
    return module, term


def parts_of(spec: Term) -> Iterator[tuple[str, Term]]:
    """The parts of a declaration, each with its module."""
    check_size(spec)
    pending = [("user", spec)]
    while pending:
        module, part = split_module(*pending.pop())
        if is_compound(part, ",", 2) or is_compound(part, CONS, 2):
            pending += [(module, part[2]), (module, part[1])]
        elif is_compound(part, "as", 2):  # the options after `as` tune SWI-Prolog's engine
            pending.append((module, part[1]))
        elif _is_indicator(part):  # in `(m:p)/1` the module stands before the name
            module, name = split_module(module, part[1])
            yield module, (part[0], name, part[2])
        elif part is not NIL:
            yield module, part


def meta_character(mode: Term) -> str:
    """The character of a meta specification for one argument of meta_predicate/1."""
    if type(mode) is int and 0 <= mode <= 9:
        return str(mode)
    return {"^": "^", "//": "/", ":": ":"}.get(mode, "?") if type(mode) is str else "?"


def _is_indicator(term: Term) -> bool:
    return is_compound(term, "/", 2) or is_compound(term, "//", 2)


def indicated_key(indicator: Term) -> Key:
    """The predicate that `name/arity` or `name//arity` stands for."""
    indicator = unqualified(indicator)
    if not _is_indicator(indicator):
        raise wrong_type(indicator, "predicate_indicator", "expected Name/Arity, as in parent/2")
    name = expect(unqualified(indicator[1]), str, "a predicate's name")
    arity = expect(indicator[2], int, "an arity")
    if arity < 0:
        formal = ("domain_error", "not_less_than_zero", arity)
        raise TermError("an arity cannot be negative", formal)
    if arity >= _MAX_ARITY:
        raise TermError("this arity is too large", ("representation_error", "max_arity"))
    # A grammar rule's predicate has two more arguments than its nonterminal.
    return name, arity + (2 if indicator[0] == "//" else 0)


def table_entry(module: str, spec: Term) -> tuple[Key, tuple[str, ...] | None]:
    """The predicate that `spec`, a part of table/1 in `module`, names; and its modes if any."""
    if type(spec) is str:
        return key_of(spec), None
    if type(spec) is not tuple or _is_indicator(spec):
        return indicated_key(spec), None
    modes = tuple(_mode(module, deref(argument)) for argument in spec[1:])
    return key_of(spec), None if set(modes) == {"_"} else modes


def _mode(module: str, mode: Term) -> str:
    if type(mode) is Ref or mode in ("index", "+"):
        return "_"
    if mode == "-":
        return "first"
    if mode in _MODES:
        return write_term(mode)
    if is_compound(mode, "lattice", 1) or is_compound(mode, "po", 1):
        module, predicate = split_module(module, mode[1])
        if module != "user":  # so that the table calls that module's predicate
            name = predicate[1] if is_compound(predicate, "/", 2) else predicate
            predicate = (":", module, name)
        return write_term((mode[0], predicate))
    raise TermError(
        f"a table's mode must be _, {', '.join(_MODES)}, lattice(PI) or po(PI)",
        ("domain_error", "tabled_mode", mode),
    )


def expect(term: Term, kind: type, what: str) -> Any:
    """`term` if its type is `kind`, which is str or int; or else an error that calls it `what`."""
    term = deref(term)
    if type(term) is not kind:
        name = "atom" if kind is str else "integer"
        raise wrong_type(term, name, f"{what} must be an {name}")
    return term


def wrong_type(term: Term, expected: str, message: str) -> TermError:
    """The error, worded as `message`, for a `term` that is not of the type `expected`."""
    formal = "instantiation_error" if type(term) is Ref else ("type_error", expected, term)
    return TermError(message, formal)
