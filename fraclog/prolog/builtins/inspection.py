"""Testing the type of a term, taking it apart and putting it together."""

from collections.abc import Callable

from fraclog.prolog.builtins.arguments import atom, fresh_variables, integer, items, natural
from fraclog.prolog.engine.machine import Frame, Machine
from fraclog.prolog.engine.registry import Rows, builtin, control, pure_test
from fraclog.prolog.errors import domain_error, type_error
from fraclog.prolog.terms import NIL, Nil, Ref, String, Term, deref, key_of, make_list
from fraclog.prolog.terms.walks import copy, is_acyclic, is_ground, unroll, variables

_ATOMIC = (str, int, float, String, Nil)


def _is_of(*kinds: type) -> Callable[[Machine, Term], bool]:
    return lambda m, term: type(deref(term)) in kinds


pure_test("var/1", _is_of(Ref))
pure_test("nonvar/1", _is_of(tuple, *_ATOMIC))
pure_test("atom/1", _is_of(str))
pure_test("number/1", _is_of(int, float))
pure_test("integer/1", _is_of(int))
pure_test("float/1", _is_of(float))
pure_test("atomic/1", _is_of(*_ATOMIC))
pure_test("compound/1", _is_of(tuple))
pure_test("callable/1", _is_of(tuple, str))
pure_test("ground/1", lambda m, term: is_ground(term))
builtin("rational/1")(_is_of(int))
builtin("string/1")(_is_of(String))
builtin("is_list/1")(lambda m, term: unroll(term)[1] is NIL)
builtin("acyclic_term/1")(lambda m, term: is_acyclic(term))
builtin("cyclic_term/1")(lambda m, term: not is_acyclic(term))
builtin("copy_term_nat/2")(lambda m, term, other: m.unify(other, copy(term)))


@builtin("functor/3")
def _functor(m: Machine, term: Term, name: Term, arity: Term) -> bool:
    if type(term) is not Ref:
        return m.unify(("/", name, arity), ("/", *key_of(term)))
    return m.unify(term, _build(name, fresh_variables(natural(arity))))


def _build(name: Term, arguments: list[Term]) -> Term:
    if type(name) not in _ATOMIC:
        raise type_error("atomic", name)
    return (atom(name), *arguments) if arguments else name


@builtin("=../2")
def _univ(m: Machine, term: Term, parts: Term) -> bool:
    if type(term) is not Ref:
        return m.unify(parts, make_list(term if type(term) is tuple else [term]))
    if parts is NIL:
        raise domain_error("non_empty_list", parts)
    name, *arguments = items(parts)
    return m.unify(term, _build(name, arguments))


def _compound(term: Term) -> tuple[Term, ...]:
    if type(term) is not tuple:
        raise type_error("compound", term)
    return term


@builtin("compound_name_arguments/3")
def _compound_name_arguments(m: Machine, term: Term, name: Term, arguments: Term) -> bool:
    if type(term) is Ref:
        if arguments is NIL:
            raise domain_error("non_empty_list", arguments)
        return m.unify(term, (atom(name), *items(arguments)))
    return m.unify(name, _compound(term)[0]) and m.unify(arguments, make_list(term[1:]))


@builtin("compound_name_arity/3")
def _compound_name_arity(m: Machine, term: Term, name: Term, arity: Term) -> bool:
    if type(term) is Ref and arity == 0:
        raise domain_error("not_less_than_one", arity)
    return _functor(m, term if type(term) is Ref else _compound(term), name, arity)


@control("arg/3")
def _arg(m: Machine, k: Frame, place: Term, term: Term, argument: Term) -> Frame | None:
    size = len(_compound(term))
    if type(place) is Ref:
        rows: Rows = ((i, term[i]) for i in range(1, size))
        return m.answers((None, k, place, argument), rows)
    return k if 0 < integer(place) < size and m.unify(argument, term[place]) else None


@builtin("term_variables/2 term_variables/3")
def _term_variables(m: Machine, term: Term, found: Term, tail: Term = NIL) -> bool:
    return m.unify(found, make_list(list(variables(term)), tail))


@builtin("numbervars/1 numbervars/3")
def _numbervars(m: Machine, term: Term, start: Term = 0, end: Term = None) -> bool:
    unbound = list(variables(term))
    for number, variable in enumerate(unbound, integer(start)):
        m.unify(variable, ("$VAR", number))
    return end is None or m.unify(end, start + len(unbound))
