"""The list predicates that gain most from being in Python. The rest are in the library."""

from collections.abc import Callable
from itertools import count, groupby
from operator import itemgetter

from fraclog.prolog.builtins.arguments import (
    atom,
    fresh_variables,
    integer,
    items,
    natural,
    natural_or_none,
)
from fraclog.prolog.engine.machine import Frame, Machine
from fraclog.prolog.engine.registry import builtin, control
from fraclog.prolog.errors import Fault, domain_error, existence_error, type_error
from fraclog.prolog.terms import NIL, Ref, Term, deref, make_list
from fraclog.prolog.terms.order import FlatKey, sort_key
from fraclog.prolog.terms.walks import is_compound, unroll
from fraclog.support.budget import CELL_BYTES, paced, reserve


@control("length/2")
def _length(m: Machine, k: Frame, whole: Term, length: Term) -> Frame | None:
    found, tail = unroll(whole)
    natural_or_none(length)
    if tail is NIL:
        return k if m.unify(length, len(found)) else None
    if type(tail) is not Ref:
        raise type_error("list", whole)
    if type(length) is int:
        return k if length >= len(found) and m.unify(tail, _unknowns(length - len(found))) else None
    if tail is length:
        raise Fault(("resource_error", "infinite_list"))
    return m.answers((None, k, tail, length), ((_unknowns(n), len(found) + n) for n in count()))


def _unknowns(length: int) -> Term:
    return make_list(fresh_variables(length))


@builtin("numlist/3")
def _numlist(m: Machine, low: Term, high: Term, numbers: Term) -> bool:
    length = 1 - integer(low) + integer(high)
    reserve(length * CELL_BYTES)
    return length > 0 and m.unify(numbers, make_list(range(low, high + 1)))


def _ordered(
    terms: list[Term], key: Callable[[Term], FlatKey], *, unique: bool, reverse: bool = False
) -> list[Term]:
    keyed = sorted(((key(t), t) for t in paced(terms)), key=itemgetter(0), reverse=reverse)
    if unique:
        return [next(equals)[1] for _, equals in groupby(paced(keyed), itemgetter(0))]
    return [term for _, term in keyed]


def ordered_set(terms: list[Term]) -> list[Term]:
    return _ordered(terms, sort_key, unique=True)


@builtin("sort/2 list_to_ord_set/2")
def _sort(m: Machine, given: Term, result: Term) -> bool:
    return m.unify(result, make_list(ordered_set(items(given))))


@builtin("msort/2")
def _msort(m: Machine, given: Term, result: Term) -> bool:
    return m.unify(result, make_list(_ordered(items(given), sort_key, unique=False)))


@builtin("keysort/2")
def _keysort(m: Machine, given: Term, result: Term) -> bool:
    def key(pair: Term) -> FlatKey:
        if not is_compound(pair, "-", 2):
            raise type_error("pair", pair)
        return sort_key(deref(pair[1]))

    return m.unify(result, make_list(_ordered(items(given), key, unique=False)))


@builtin("sort/4")
def _sort_by(m: Machine, place: Term, order: Term, given: Term, result: Term) -> bool:
    def argument_key(term: Term) -> FlatKey:
        if type(term) is not tuple:
            raise type_error("compound", term)
        if place >= len(term):
            raise existence_error("argument", place)
        return sort_key(deref(term[place]))

    if atom(order) not in ("@<", "@=<", "@>", "@>=", "<", "=<", ">", ">="):
        raise domain_error("order", order)
    key = argument_key if natural(place) else sort_key
    terms = _ordered(items(given), key, unique="=" not in order, reverse=">" in order)
    return m.unify(result, make_list(terms))


@builtin("list_to_set/2")
def _list_to_set(m: Machine, given: Term, result: Term) -> bool:
    firsts: dict[FlatKey, Term] = {}
    for item in paced(items(given)):
        firsts.setdefault(sort_key(item), item)
    return m.unify(result, make_list(list(firsts.values())))
