"""Atoms, and the conversions between atoms, strings, numbers and lists of characters."""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from fraclog.prolog.builtins.arguments import (
    atomic_text,
    character,
    codes,
    items,
    natural_or_none,
    text,
)
from fraclog.prolog.engine.machine import Machine
from fraclog.prolog.engine.registry import Rows, builtin, relation
from fraclog.prolog.errors import Fault, domain_error, instantiation_error, type_error
from fraclog.prolog.syntax.reader import PrologSyntaxError, read_term
from fraclog.prolog.terms import NIL, Ref, String, Term, make_list
from fraclog.prolog.terms.walks import is_compound, is_ground, unroll
from fraclog.support.budget import CELL_BYTES, joined, reserve

Maker: TypeAlias = Callable[[str], Term]
"""Makes a term of one kind from text."""


def parse_number(source: str) -> Term | None:
    """The number that is the whole of the text, if there is one."""
    found = re.fullmatch(r"([-+]?)(0'.+|[0-9](?:[\w'.+-]*\w)?)", source, re.DOTALL)
    if found is None:
        return None
    try:
        number = read_term(f"{found[2]} .")[0]
    except PrologSyntaxError:
        return None
    if type(number) not in (int, float):
        return None
    return -number if found[1] == "-" else number


def _number(source: str) -> Term:
    number = parse_number(source.lstrip())
    if number is None:
        raise Fault(("syntax_error", "illegal_number"))
    return number


def _number_or_atom(source: str) -> Term:
    number = parse_number(source)
    return source if number is None else number


def _conversion(
    indicator: str, make_left: Maker, make_right: Maker, read: Callable[[Term], str] = atomic_text
) -> None:
    """A predicate between two forms of one text, either of which may be given."""

    @builtin(indicator)
    def convert(m: Machine, left: Term, right: Term) -> bool:
        if type(left) is Ref:
            return m.unify(left, make_left(text(right)))
        if right is not NIL and type(right) not in (Ref, tuple):
            return read(left) == text(right)
        return m.unify(right, make_right(read(left)))


_conversion("atom_chars/2", str, make_list)
_conversion("atom_codes/2", str, codes)
_conversion("atom_string/2", str, String, text)
_conversion("name/2", _number_or_atom, codes)
_conversion("string_chars/2", String, make_list, text)
_conversion("string_codes/2 string_to_list/2", String, codes, text)
_conversion("string_to_atom/2", String, str, text)


def _number_conversion(indicator: str, make: Maker) -> None:
    @builtin(indicator)
    def convert(m: Machine, number: Term, source: Term) -> bool:
        if type(number) is Ref or is_ground(source):
            return m.unify(number, _number(text(source)))
        if type(number) not in (int, float):
            raise type_error("number", number)
        return m.unify(source, make(atomic_text(number)))


_number_conversion("number_chars/2", make_list)
_number_conversion("number_codes/2", codes)


@builtin("atom_number/2")
def _atom_number(m: Machine, source: Term, number: Term) -> bool:
    if type(source) is Ref:
        if type(number) not in (int, float):
            raise type_error("number", number)
        return m.unify(source, atomic_text(number))
    if type(source) not in (str, String):
        raise type_error("atom", source)
    value = parse_number(str(source))
    return value is not None and m.unify(number, value)


@builtin("char_code/2")
def _char_code(m: Machine, char: Term, code: Term) -> bool:
    if type(char) is not Ref:
        return m.unify(code, ord(character(atomic_text(char))))
    if type(code) is not int:
        raise type_error("integer", code)
    return m.unify(char, character(code))


@builtin("atom_length/2 string_length/2")
def _length(m: Machine, source: Term, length: Term) -> bool:
    size = len(text(source))
    natural_or_none(length)
    return m.unify(length, size)


builtin("upcase_atom/2")(lambda m, source, upper: m.unify(upper, atomic_text(source).upper()))
builtin("downcase_atom/2")(lambda m, source, lower: m.unify(lower, atomic_text(source).lower()))


def _or_given(given: Term, found: str, make: Maker) -> Term:
    return make(found) if type(given) is Ref else given


def concatenations(make: Maker, left: Term, right: Term, whole: Term) -> Rows:
    """Each way for two texts to join into a third. One that is given may be of any kind."""
    if type(left) is not Ref and type(right) is not Ref:
        both = joined("", [atomic_text(left), atomic_text(right)])
        if type(whole) is Ref or atomic_text(whole) == both:
            yield left, right, _or_given(whole, both, make)
        return
    both = atomic_text(whole)
    if type(left) is not Ref:
        if both.startswith(start := atomic_text(left)):
            yield left, make(both.removeprefix(start)), whole
    elif type(right) is not Ref:
        if both.endswith(end := atomic_text(right)):
            yield make(both.removesuffix(end)), right, whole
    else:
        yield from ((make(both[:i]), make(both[i:]), whole) for i in range(len(both) + 1))


def subtexts(make: Maker, whole: Term, before: Term, length: Term, after: Term, part: Term) -> Rows:
    source = atomic_text(whole)
    wanted = None if type(part) is Ref else atomic_text(part)
    start, size, rest = map(natural_or_none, (before, length, after))
    spans: Iterator[tuple[int, int]]
    if wanted is not None and start is None and rest is None:
        spans = ((i, len(wanted)) for i in _occurrences(source, wanted))
    else:
        spans = _spans(len(source), start, size if wanted is None else len(wanted), rest)
    for i, n in spans:
        if wanted is None or source.startswith(wanted, i):
            yield whole, i, n, len(source) - i - n, _or_given(part, source[i : i + n], make)


def _occurrences(source: str, part: str) -> Iterator[int]:
    place = -1
    while (place := source.find(part, place + 1)) >= 0:
        yield place


def _spans(
    total: int, start: int | None, size: int | None, rest: int | None
) -> Iterator[tuple[int, int]]:
    """The start and size of each part of a text that agrees with what is given."""
    if start is None and size is not None and rest is not None:
        start = total - size - rest
    last = total - (size or 0) - (rest or 0)
    for i in range(last + 1) if start is None else [start] if 0 <= start <= last else []:
        if size is not None:
            yield i, size
        elif rest is not None:
            yield i, total - rest - i
        else:
            yield from ((i, n) for n in range(total - i + 1))


relation("atom_concat/3")(lambda m, *arguments: concatenations(str, *arguments))
relation("sub_atom/5")(lambda m, *arguments: subtexts(str, *arguments))


@builtin("atomic_list_concat/2 concat_atom/2")
def _concatenate(m: Machine, parts: Term, whole: Term) -> bool:
    return _is_text(m, whole, joined("", list(map(atomic_text, items(parts)))))


@builtin("atomic_list_concat/3 concat_atom/3")
def _join_or_split(m: Machine, parts: Term, separator: Term, whole: Term) -> bool:
    glue = atomic_text(separator)
    given, tail = unroll(parts)
    if type(tail) is not Ref and all(type(part) is not Ref for part in given):
        return _is_text(m, whole, joined(glue, list(map(atomic_text, items(parts)))))
    if type(whole) is Ref:
        raise instantiation_error()
    if not glue:
        raise domain_error("non_empty_atom", separator)
    reserve(atomic_text(whole).count(glue) * CELL_BYTES)
    return m.unify(parts, make_list(atomic_text(whole).split(glue)))


def _is_text(m: Machine, term: Term, wanted: str) -> bool:
    return m.unify(term, wanted) if type(term) in (Ref, tuple) else atomic_text(term) == wanted


def sink_maker(sink: Term) -> Maker:
    """How to make the result of `atom(A)`, `string(S)`, `codes(Cs)` or `chars(Cs)`."""
    makers: dict[str, Maker] = {"atom": str, "string": String, "codes": codes, "chars": make_list}
    for name, make in makers.items():
        if is_compound(sink, name, 1):
            return make
    raise instantiation_error() if type(sink) is Ref else domain_error("output_sink", sink)
