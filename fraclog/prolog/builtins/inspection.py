"""Testing a term's type, taking it apart and putting it together (ISO/IEC 13211-1, 8.3, 8.5)."""

import marshal
import zlib

from fraclog.prolog.builtins.arguments import (
    atom,
    check_partial_list,
    fresh_variables,
    integer,
    items,
    natural,
)
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import Rows, control, pure, pure_test
from fraclog.prolog.errors import domain_error, type_error
from fraclog.prolog.terms import NIL, Nil, Ref, String, Term, deref, key_of, make_list
from fraclog.prolog.terms.cycles import copy_cyclic
from fraclog.prolog.terms.order import sort_key
from fraclog.prolog.terms.walks import CyclicTermError, is_acyclic, is_ground, unroll, variables

_ATOMIC = (str, int, float, String, Nil)

_HASHES = 1 << 24
"""As many as SWI-Prolog's term_hash/2 has."""

_MARSHAL_VERSION = 2
"""Later ones write equal values differently, according to which objects are shared."""


@pure_test("var/1")
def _is_var(m: PrologMachine, term: Term) -> bool:
    """var(?Term): Term is an unbound variable."""
    return type(deref(term)) is Ref


@pure_test("nonvar/1")
def _is_nonvar(m: PrologMachine, term: Term) -> bool:
    """nonvar(?Term): Term is not an unbound variable."""
    return type(deref(term)) is not Ref


@pure_test("atom/1")
def _is_atom(m: PrologMachine, term: Term) -> bool:
    """atom(?Term): Term is an atom."""
    return type(deref(term)) is str


@pure_test("number/1")
def _is_number(m: PrologMachine, term: Term) -> bool:
    """number(?Term): Term is an integer or a float."""
    return type(deref(term)) in (int, float)


@pure_test("integer/1")
def _is_integer(m: PrologMachine, term: Term) -> bool:
    """integer(?Term): Term is an integer."""
    return type(deref(term)) is int


@pure_test("float/1")
def _is_float(m: PrologMachine, term: Term) -> bool:
    """float(?Term): Term is a float."""
    return type(deref(term)) is float


@pure_test("atomic/1")
def _is_atomic(m: PrologMachine, term: Term) -> bool:
    """atomic(?Term): Term is an atom, a number, a string or []."""
    return type(deref(term)) in _ATOMIC


@pure_test("compound/1")
def _is_compound(m: PrologMachine, term: Term) -> bool:
    """compound(?Term): Term has a name and arguments."""
    return type(deref(term)) is tuple


@pure_test("callable/1")
def _is_callable(m: PrologMachine, term: Term) -> bool:
    """callable(?Term): Term is an atom or a compound term."""
    return type(deref(term)) in (tuple, str)


@pure_test("ground/1")
def _is_ground(m: PrologMachine, term: Term) -> bool:
    """ground(?Term): Term has no unbound variable."""
    return is_ground(term)


@pure("rational/1")
def _is_rational(m: PrologMachine, term: Term) -> bool:
    """rational(?Term): Term is an integer, since there are no other rationals here."""
    return type(term) is int


@pure("string/1")
def _is_string(m: PrologMachine, term: Term) -> bool:
    """string(?Term): Term is a string."""
    return type(term) is String


@pure("is_list/1")
def _is_list(m: PrologMachine, term: Term) -> bool:
    """is_list(?Term): Term is a list that ends in []."""
    try:
        _, tail = unroll(term)
    except CyclicTermError:
        return False
    return tail is NIL


@pure("acyclic_term/1")
def _is_acyclic(m: PrologMachine, term: Term) -> bool:
    """acyclic_term(?Term): no part of Term contains itself."""
    return is_acyclic(term)


@pure("cyclic_term/1")
def _is_cyclic(m: PrologMachine, term: Term) -> bool:
    """cyclic_term(?Term): some part of Term contains itself."""
    return not is_acyclic(term)


@pure("copy_term_nat/2")
def _copy_term_nat(m: PrologMachine, term: Term, duplicate: Term) -> bool:
    """copy_term_nat(?Term, -Copy): as copy_term/2, but Copy has no constraints."""
    return m.unify(duplicate, copy_cyclic(term))


@pure("functor/3")
def _functor(m: PrologMachine, term: Term, name: Term, arity: Term) -> bool:
    """functor(?Term, ?Name, ?Arity): Term has this Name, and Arity arguments."""
    if type(term) is Ref:
        if type(name) not in _ATOMIC:
            raise type_error("atomic", name)
        return m.unify(term, _build(name, fresh_variables(natural(arity))))
    own_name, own_arity = key_of(term)
    return m.unify(name, own_name) and m.unify(arity, own_arity)


def _build(name: Term, arguments: list[Term]) -> Term:
    """The term of this name and these arguments. With none, the name may be any constant."""
    if arguments:
        return (NIL.value if name is NIL else atom(name), *arguments)
    if type(name) not in _ATOMIC:
        raise type_error("atomic", name)
    return name


@pure("=../2")
def _univ(m: PrologMachine, term: Term, parts: Term) -> bool:
    """=..(?Term, ?List): List is Term's name followed by its arguments."""
    if type(term) is not Ref:
        if m.unify(parts, make_list(term if type(term) is tuple else [term])):
            return True
        check_partial_list(parts)
        return False
    if parts is NIL:
        raise domain_error("non_empty_list", parts)
    name, *arguments = items(parts)
    return m.unify(term, _build(name, arguments))


def _compound(term: Term) -> tuple[Term, ...]:
    if type(term) is not tuple:
        raise type_error("compound", term)
    return term


@pure("compound_name_arguments/3")
def _compound_name_arguments(m: PrologMachine, term: Term, name: Term, arguments: Term) -> bool:
    """compound_name_arguments(?Compound, ?Name, ?Arguments): as =../2, for compound terms."""
    if type(term) is not Ref:
        own_name, *own_arguments = _compound(term)
        check_partial_list(arguments)
        return m.unify(name, own_name) and m.unify(arguments, make_list(own_arguments))
    if arguments is NIL:
        raise domain_error("non_empty_list", arguments)
    return m.unify(term, _build(name, items(arguments)))


@pure("compound_name_arity/3")
def _compound_name_arity(m: PrologMachine, term: Term, name: Term, arity: Term) -> bool:
    """compound_name_arity(?Compound, ?Name, ?Arity): as functor/3, for compound terms."""
    if type(term) is not Ref:
        _compound(term)
    elif arity == 0:
        raise domain_error("not_less_than_one", arity)
    return _functor(m, term, name, arity)


@control("arg/3")
def _arg(m: PrologMachine, k: Frame, place: Term, term: Term, argument: Term) -> Frame | None:
    """arg(?Place, +Term, ?Argument): Argument is at this Place in Term, counting from 1."""
    places = range(1, len(_compound(term)))
    if type(place) is Ref:
        rows: Rows = ((each, term[each]) for each in places)
        return m.answers((None, k, place, argument), rows)
    return k if natural(place) in places and m.unify(argument, term[place]) else None


@pure("term_variables/2 term_variables/3")
def _term_variables(m: PrologMachine, term: Term, found: Term, tail: Term = NIL) -> bool:
    """term_variables(?Term, -Variables[, ?Tail]): lists Term's variables, each once."""
    return m.unify(found, make_list(list(variables(term)), tail))


@pure("nonground/2")
def _nonground(m: PrologMachine, term: Term, variable: Term) -> bool:
    """nonground(?Term, -Variable): Variable is the first unbound variable in Term."""
    first = next(variables(term), None)
    return first is not None and m.unify(variable, first)


@pure("term_hash/2")
def _term_hash(m: PrologMachine, term: Term, number: Term) -> bool:
    """term_hash(?Term, -Hash): Hash depends only on Term, and stays unbound if Term is open."""
    if not is_ground(term):
        return True
    # Python's own hash of a string differs from one process to the next, and a model may be saved.
    written = marshal.dumps(sort_key(term), _MARSHAL_VERSION)
    return m.unify(number, zlib.crc32(written) % _HASHES)


@pure("numbervars/1 numbervars/3")
def _numbervars(m: PrologMachine, term: Term, start: Term = 0, end: Term = None) -> bool:
    """numbervars(?Term[, +Start, -End]): binds Term's variables to '$VAR'(N), written A, B, C."""
    unbound = list(variables(term))
    for number, variable in enumerate(unbound, integer(start)):
        m.unify(variable, ("$VAR", number))
    return end is None or m.unify(end, start + len(unbound))
