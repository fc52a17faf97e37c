"""Unifying and comparing terms."""

from fraclog.prolog.builtins.arguments import atom
from fraclog.prolog.engine.machine import Machine
from fraclog.prolog.engine.registry import builtin, pure_test
from fraclog.prolog.errors import domain_error
from fraclog.prolog.terms import Ref, Term, make_list
from fraclog.prolog.terms.order import compare, variant_key
from fraclog.prolog.terms.unify import identical, unifier
from fraclog.prolog.terms.walks import is_acyclic, variables

_ORDERS = ("<", "=", ">")

builtin("=/2")(Machine.unify)
builtin("=@=/2")(lambda m, left, right: variant_key(left) == variant_key(right))
builtin("\\=@=/2")(lambda m, left, right: variant_key(left) != variant_key(right))
builtin("?=/2")(lambda m, left, right: not unifier(left, right))


def _differ(m: Machine, left: Term, right: Term) -> bool:
    mark = len(m.trail)
    unified = m.unify(left, right)
    m.undo(mark)
    return not unified


pure_test("\\=/2", _differ)
pure_test("==/2", lambda m, left, right: identical(left, right))
pure_test("\\==/2", lambda m, left, right: not identical(left, right))
pure_test("@</2", lambda m, left, right: compare(left, right) < 0)
pure_test("@>/2", lambda m, left, right: compare(left, right) > 0)
pure_test("@=</2", lambda m, left, right: compare(left, right) <= 0)
pure_test("@>=/2", lambda m, left, right: compare(left, right) >= 0)


@builtin("compare/3")
def _compare(m: Machine, order: Term, left: Term, right: Term) -> bool:
    if type(order) is not Ref and atom(order) not in _ORDERS:
        raise domain_error("order", order)
    return m.unify(order, _ORDERS[compare(left, right) + 1])


@builtin("unify_with_occurs_check/2")
def _unify_with_occurs_check(m: Machine, left: Term, right: Term) -> bool:
    return m.unify(left, right) and is_acyclic(left)


@builtin("subsumes_term/2")
def _subsumes_term(m: Machine, general: Term, specific: Term) -> bool:
    mark = len(m.trail)
    fixed = ("", *variables(specific))
    subsumes = m.unify(general, specific) and _are_distinct_variables(fixed)
    m.undo(mark)
    return subsumes


def _are_distinct_variables(row: Term) -> bool:
    return variant_key(row) == variant_key(("", *(Ref() for _ in row[1:])))


@builtin("unifiable/3")
def _unifiable(m: Machine, left: Term, right: Term, bindings: Term) -> bool:
    found = unifier(left, right)
    return found is not None and m.unify(bindings, make_list([("=", *b) for b in found[::-1]]))
