"""Sorting terms in the standard order, with as much of the work as possible left to Python."""

from collections.abc import Iterable
from functools import cmp_to_key
from itertools import groupby
from operator import itemgetter
from typing import Any

from fraclog.prolog.terms import Ref, Term, deref
from fraclog.prolog.terms.order import compare, sort_key
from fraclog.prolog.terms.walks import has_more_subterms
from fraclog.support.budget import check_budget, paced

_LARGE_TERM = 200
"""The number of subterms at which a flat key costs more than a sort's comparisons of a term."""

_DEEPEST, _WIDEST = 3, 8
"""How far into terms of one shape, and across how many arguments, they are split into columns."""

_ORDERED_ALIKE = ({int}, {str})
"""The types that Python orders as Prolog does, so long as they are not mixed."""


def ordered_set(terms: list[Term]) -> list[Term]:
    """The dereferenced `terms` in the standard order, without duplicates."""
    return sorted_by(terms, terms, unique=True)


def sorted_by(
    terms: list[Term], keys: list[Term], *, unique: bool, reverse: bool = False
) -> list[Term]:
    """A stable sort.

    Args:
        terms: What to sort.
        keys: For each of them, the term whose place in the standard order it takes.
        unique: Whether to keep only the first for each key.
        reverse: Whether the keys are to descend.
    """
    if len(terms) < 2:
        return terms
    if keys is terms and set(map(type, terms)) in _ORDERED_ALIKE:
        return sorted(set(terms) if unique else terms, reverse=reverse)
    columns = _columns(keys, 0)
    rows = list(columns[0] if len(columns) == 1 else zip(*columns, strict=True))
    places = sorted(range(len(rows)), key=rows.__getitem__, reverse=reverse)
    if unique:
        places = [next(equals) for _, equals in groupby(paced(places), rows.__getitem__)]
    return list(map(terms.__getitem__, places))


def _columns(terms: list[Term], depth: int) -> list[Iterable[Any]]:
    """Columns with a row for each term. Python orders the rows as Prolog orders the terms."""
    check_budget()
    kinds = set(map(type, terms))
    if Ref in kinds:
        terms = list(map(deref, terms))
        kinds = set(map(type, terms))
    if kinds in _ORDERED_ALIKE:
        return [terms]
    if tuple not in kinds:
        return [map(sort_key, paced(terms))]
    size = len(terms[0]) if kinds == {tuple} else 0
    if depth < _DEEPEST and 0 < size <= 1 + _WIDEST and set(map(len, terms)) == {size}:
        names, *arguments = (list(map(itemgetter(place), terms)) for place in range(size))
        return [names, *(column for each in arguments for column in _columns(each, depth + 1))]
    # A flat key costs a walk of the whole term, but a comparison stops at the first difference.
    # So large terms, such as the paths of a search, are compared. Three show what they are like.
    sample = terms[0], terms[len(terms) // 2], terms[-1]
    if any(has_more_subterms(term, _LARGE_TERM) for term in sample):
        return [map(cmp_to_key(_compare_in_time), terms)]
    return [map(sort_key, paced(terms))]


def _compare_in_time(left: Term, right: Term) -> int:
    check_budget()
    return compare(left, right)
