"""The list predicates that gain most from being in Python. The rest are in the library."""

from fraclog.prolog.builtins.arguments import (
    atom,
    fresh_variables,
    integer,
    items,
    natural,
    natural_or_none,
)
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import control, pure
from fraclog.prolog.errors import IsoError, domain_error, type_error
from fraclog.prolog.terms import CONS, NIL, Ref, String, Term, deref, make_list
from fraclog.prolog.terms.sorting import ordered_set, sorted_by
from fraclog.prolog.terms.unify import unify
from fraclog.prolog.terms.walks import unroll
from fraclog.support.budget import CELL_BYTES, LONG, check_budget, reserve

_SORT_ORDERS = ("@<", "@=<", "@>", "@>=", "<", "=<", ">", ">=")


@control("length/2")
def _length(m: PrologMachine, k: Frame, whole: Term, length: Term) -> Frame | None:
    """length(?List, ?Length): List has Length items."""
    known, tail = unroll(whole)
    natural_or_none(length)
    if tail is NIL:
        return k if m.unify(length, len(known)) else None
    if type(tail) is not Ref:
        raise type_error("list", whole)
    if type(length) is int:
        missing = length - len(known)
        return k if missing >= 0 and m.unify(tail, _list_of_variables(missing)) else None
    if tail is length:
        # In length(L, L), every list that is tried would fail, for ever.
        raise IsoError(("resource_error", "infinite_list"))
    return (_end_list, k, tail, length, len(known))


def _end_list(m: PrologMachine, frame: Frame) -> Frame | None:
    """End a partial list of `size` items here, or on backtracking one item later."""
    _, k, tail, length, size = frame
    m.push((_lengthen_list, k, tail, length, size))
    return k if m.unify(tail, NIL) and m.unify(length, size) else None


def _lengthen_list(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, tail, length, size = frame
    m.counted += 1
    rest = Ref()
    return (_end_list, k, rest, length, size + 1) if m.unify(tail, (CONS, Ref(), rest)) else None


def _list_of_variables(length: int) -> Term:
    return make_list(fresh_variables(length))


@pure("memberchk/2")
def _memberchk(m: PrologMachine, wanted: Term, whole: Term) -> bool:
    """memberchk(?X, ?List): X unifies with an item of List. Only the first counts."""
    mark, kind = len(m.trail), type(wanted)
    simple_kind = kind if kind is str or kind is int or kind is String else None
    # An atom or an integer as the first argument rules out most items of a list of pairs.
    key = deref(wanted[1]) if kind is tuple else None
    key_kind = type(key) if type(key) is str or type(key) is int else None
    rest, steps = whole, 0
    while True:
        match rest:
            case ("[|]", item, rest):
                steps += 1
            case _ if type(rest) is Ref and rest.value is not None:
                rest = rest.value
                continue
            case _:
                break
        if steps == LONG:
            steps = 0
            check_budget()
        while type(item) is Ref and item.value is not None:
            item = item.value
        # Most items are told apart with nothing to undo.
        if type(item) is simple_kind:
            if item == wanted:
                return True
        elif type(item) is tuple and type(item[1]) is key_kind and item[1] != key:
            continue
        elif unify(item, wanted, m.record):
            return True
        elif len(m.trail) > mark:
            m.undo(mark)
    if type(rest) is Ref:
        return m.unify(rest, (CONS, wanted, Ref()))
    if rest is not NIL:
        raise type_error("list", rest)
    return False


@pure("$skip_cells/4")
def _skip_cells(m: PrologMachine, count: Term, rest: Term, left: Term, later: Term) -> bool:
    """Pass up to `count` cells of a list. Gives how many of them are `left`, and what is `later`.

    It stops after `LONG`, so that the machine can check the limits even if the list is cyclic.
    """
    most = min(integer(count), LONG)
    for passed in range(most):
        while type(rest) is Ref and rest.value is not None:
            rest = rest.value
        match rest:
            case ("[|]", _, rest):
                continue
        return m.unify(left, count - passed) and m.unify(later, rest)
    return m.unify(left, count - most) and m.unify(later, rest)


@pure("numlist/3")
def _numlist(m: PrologMachine, low: Term, high: Term, numbers: Term) -> bool:
    """numlist(+Low, +High, -List): List is the integers from Low to High."""
    first, last = integer(low), integer(high)
    reserve((last - first + 1) * CELL_BYTES)
    return first <= last and m.unify(numbers, make_list(range(first, last + 1)))


@pure("sort/2 list_to_ord_set/2")
def _sort(m: PrologMachine, given: Term, result: Term) -> bool:
    """sort(+List, -Sorted): sorts in the standard order, and drops duplicates.
    list_to_ord_set(+List, -Set): Set is List as an ordered set."""
    return m.unify(result, make_list(ordered_set(items(given))))


@pure("msort/2")
def _msort(m: PrologMachine, given: Term, result: Term) -> bool:
    """msort(+List, -Sorted): sorts in the standard order, and keeps duplicates."""
    terms = items(given)
    return m.unify(result, make_list(sorted_by(terms, terms, unique=False)))


@pure("keysort/2")
def _keysort(m: PrologMachine, given: Term, result: Term) -> bool:
    """keysort(+Pairs, -Sorted): sorts Key-Value pairs by Key. Equal keys keep their order."""
    pairs = items(given)
    return m.unify(result, make_list(sorted_by(pairs, list(map(_pair_key, pairs)), unique=False)))


def _pair_key(pair: Term) -> Term:
    match pair:
        case ("-", key, _):
            return key
    raise type_error("pair", pair)


@pure("sort/4")
def _sort_by(m: PrologMachine, place: Term, order: Term, given: Term, result: Term) -> bool:
    """sort(+Place, +Order, +List, -Sorted): sorts by an argument (0 for all), as @<, @>= ..."""

    def argument(term: Term) -> Term:
        if type(term) is not tuple:
            raise type_error("compound", term)
        if place >= len(term):
            raise IsoError(("existence_error", "argument", place, term))
        return term[place]

    if atom(order) not in _SORT_ORDERS:
        raise domain_error("order", order)
    by_argument, terms = natural(place) > 0, items(given)
    keys = list(map(argument, terms)) if by_argument else terms
    # A strict order has no room for two equal keys.
    ordered = sorted_by(terms, keys, unique="=" not in order, reverse=">" in order)
    return m.unify(result, make_list(ordered))


@pure("list_to_set/2")
def _list_to_set(m: PrologMachine, given: Term, result: Term) -> bool:
    """list_to_set(+List, -Set): Set is List with only the first of each duplicate."""
    terms = items(given)
    first_places = sorted_by(list(range(len(terms))), terms, unique=True)
    return m.unify(result, make_list([terms[place] for place in sorted(first_places)]))
