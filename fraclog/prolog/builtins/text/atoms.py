"""Measuring, joining and cutting atoms. Strings are joined and cut by the same code."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from fraclog.prolog.builtins.arguments import atomic_text, integer, natural_or_none, text_or_number
from fraclog.prolog.builtins.text.conversions import FromText, recased
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import Rows, pure, pure_relation
from fraclog.prolog.errors import domain_error, instantiation_error, type_error
from fraclog.prolog.terms import NIL, Ref, String, Term, make_list
from fraclog.prolog.terms.walks import unroll
from fraclog.support.budget import CELL_BYTES, joined, reserve

_Span: TypeAlias = tuple[int, int]
"""Where a part of a text starts, and its length."""

_KINDS: dict[FromText, str] = {str: "atom", String: "string"}


@pure("atom_length/2 string_length/2")
def _text_length(m: PrologMachine, source: Term, length: Term) -> bool:
    """atom_length(+Atom, ?Length): Atom has Length characters.
    string_length(+String, ?Length): String has Length characters."""
    size = len(text_or_number(source))
    return m.unify(length, size) if type(length) is Ref else integer(length) == size


@pure("upcase_atom/2")
def _upcase_atom(m: PrologMachine, source: Term, upper: Term) -> bool:
    """upcase_atom(+Text, -Upper): Upper is the atom of Text in capitals."""
    return unify_recased(m, source, upper, str.upper, str)


@pure("downcase_atom/2")
def _downcase_atom(m: PrologMachine, source: Term, lower: Term) -> bool:
    """downcase_atom(+Text, -Lower): Lower is the atom of Text in small letters."""
    return unify_recased(m, source, lower, str.lower, str)


def unify_recased(
    m: PrologMachine, source: Term, result: Term, change: Callable[[str], str], make: FromText
) -> bool:
    """Unify a result with a text in another case.

    Args:
        m: The running query.
        source: The text.
        result: A variable, or a constant of any kind whose spelling is compared.
        change: `str.upper` or `str.lower`.
        make: Makes the result, if it is unbound.
    """
    changed = recased(atomic_text(source), change)
    if type(result) is Ref:
        return m.unify(result, make(changed))
    return atomic_text(result, _KINDS[make]) == changed


@pure_relation("atom_concat/3")
def _atom_concat(m: PrologMachine, front: Term, back: Term, whole: Term) -> Rows:
    """atom_concat(?Front, ?Back, ?Whole): Whole is Front followed by Back."""
    return concatenations(str, front, back, whole)


def concatenations(make: FromText, front: Term, back: Term, whole: Term) -> Rows:
    """Each (front, back, whole) in which two texts join into a third.

    Args:
        make: Makes those of the three that are unbound. One that is given may be of any kind.
        front: The first text.
        back: The second.
        whole: Both together. It must be given unless the other two are.
    """
    prefix = None if type(front) is Ref else atomic_text(front)
    suffix = None if type(back) is Ref else atomic_text(back)
    if prefix is not None and suffix is not None:
        both = joined("", [prefix, suffix])
        if type(whole) is Ref:
            return [(front, back, make(both))]
        return [(front, back, whole)] if atomic_text(whole) == both else []
    both = atomic_text(whole)
    if prefix is not None:
        return [(front, make(both.removeprefix(prefix)), whole)] if both.startswith(prefix) else []
    if suffix is not None:
        return [(make(both.removesuffix(suffix)), back, whole)] if both.endswith(suffix) else []
    return ((make(both[:cut]), make(both[cut:]), whole) for cut in range(len(both) + 1))


@pure_relation("sub_atom/5")
def _sub_atom(
    m: PrologMachine, whole: Term, before: Term, length: Term, after: Term, part: Term
) -> Rows:
    """sub_atom(+Atom, ?Before, ?Length, ?After, ?Part): Part lies in Atom, by these counts."""
    return subtexts(str, whole, before, length, after, part)


def subtexts(
    make: FromText, whole: Term, before: Term, length: Term, after: Term, part: Term
) -> Rows:
    """Each solution of sub_atom/5, from the left and the shortest first.

    Args:
        make: Makes the part if it is unbound. One that is given may be of any kind.
        whole: The text to look in.
        before: The number of characters before the part, or a variable.
        length: The number in the part, or a variable.
        after: The number after the part, or a variable.
        part: The part, or a variable.
    """
    source = atomic_text(whole, _KINDS[make])
    start, size, rest = natural_or_none(before), natural_or_none(length), natural_or_none(after)
    total = len(source)
    if type(part) is not Ref:
        wanted = atomic_text(part, _KINDS[make])
        size = len(wanted)
        if start is None and rest is None:
            start = source.find(wanted)
            if start >= 0 and source.find(wanted, start + 1) >= 0:
                starts = _occurrences(source, wanted)
                return ((whole, at, size, total - at - size, part) for at in starts)
        elif start is None:
            start = total - size - (rest or 0)
        is_there = start >= 0 and source.startswith(wanted, start)
        return [(whole, start, size, total - start - size, part)] if is_there else []
    if rest is not None and start is not None and size is None:
        size = total - start - rest
    elif rest is not None and start is None and size is not None:
        start = total - size - rest
    if start is not None and size is not None:  # two counts need no search
        stop = start + size
        if not 0 <= start <= stop <= total:
            return []
        return [(whole, start, size, total - stop, make(source[start:stop]))]
    return (
        (whole, start, size, total - start - size, make(source[start : start + size]))
        for start, size in _spans(total, start, size, rest)
    )


def _occurrences(source: str, part: str) -> Iterator[int]:
    """Everywhere that the part starts, overlaps included."""
    start = source.find(part)
    while start >= 0:
        yield start
        start = source.find(part, start + 1)


def _spans(total: int, start: int | None, size: int | None, rest: int | None) -> Iterator[_Span]:
    """The parts of a text of `total` characters that agree with the one count that may be given."""
    starts = range(total - (size or 0) - (rest or 0) + 1) if start is None else [start]
    for start in starts:
        if size is not None:
            yield start, size
        elif rest is not None:
            yield start, total - rest - start
        else:
            yield from ((start, length) for length in range(total - start + 1))


@pure("atomic_list_concat/2")
def _concatenate(m: PrologMachine, parts: Term, whole: Term) -> bool:
    """atomic_list_concat(+Parts, -Atom): Atom is the texts of Parts, end to end."""
    return m.unify(whole, join_list("", parts))


@pure("atomic_list_concat/3 concat_atom/3")
def _join_or_split(m: PrologMachine, parts: Term, separator: Term, whole: Term) -> bool:
    """atomic_list_concat(?Parts, +Separator, ?Atom): joins Parts, or splits Atom, at Separator.
    concat_atom(?Parts, +Separator, ?Atom): an older name for atomic_list_concat/3."""
    between = atomic_text(separator, "text")
    given, tail = unroll(parts)
    if type(tail) is not Ref and Ref not in map(type, given):
        return m.unify(whole, join_list(between, parts))
    if type(whole) is Ref:
        raise instantiation_error()
    if not between:
        raise domain_error("non_empty_atom", separator)
    source = atomic_text(whole)
    reserve(source.count(between) * CELL_BYTES)
    return m.unify(parts, make_list(source.split(between)))


def join_list(separator: str, parts: Term) -> str:
    """The texts of `parts`, a Prolog list of constants, with the separator between them."""
    given, tail = unroll(parts)
    texts = [atomic_text(part, "text") for part in given]
    if tail is not NIL:
        raise type_error("list", tail)
    return joined(separator, texts)
