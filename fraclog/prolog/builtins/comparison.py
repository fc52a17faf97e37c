"""Unifying terms, and comparing them in the standard order (ISO/IEC 13211-1, 8.2 and 8.4)."""

from fraclog.prolog.builtins.arguments import atom
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import pure, pure_test
from fraclog.prolog.errors import domain_error
from fraclog.prolog.terms import Ref, Term, deref, make_list
from fraclog.prolog.terms.order import compare
from fraclog.prolog.terms.unify import are_variants, identical, unifier
from fraclog.prolog.terms.walks import is_acyclic, variables

_ORDERS = {-1: "<", 0: "=", 1: ">"}


@pure("=/2")
def _unify(m: PrologMachine, left: Term, right: Term) -> bool:
    """=(?X, ?Y): unifies X and Y."""
    return m.unify(left, right)


@pure_test("\\=/2")
def _not_unifiable(m: PrologMachine, left: Term, right: Term) -> bool:
    r"""\=(?X, ?Y): X and Y do not unify."""
    # The machine's own unification is tried and undone, so that dif/2 has its say.
    mark = len(m.trail)
    unified = m.unify(left, right)
    m.undo(mark)
    return not unified


@pure("unify_with_occurs_check/2")
def _unify_with_occurs_check(m: PrologMachine, left: Term, right: Term) -> bool:
    """unify_with_occurs_check(?X, ?Y): unifies X and Y, unless that makes a cyclic term."""
    mark = len(m.trail)
    # Any new cycle passes through a variable that has just been bound.
    return m.unify(left, right) and is_acyclic(("", *m.trail[mark:]))


@pure("unifiable/3")
def _unifiable(m: PrologMachine, left: Term, right: Term, bindings: Term) -> bool:
    """unifiable(?X, ?Y, -Bindings): Bindings lists each Var = Value that unifying would make."""
    found = unifier(left, right)
    if found is None:
        return False
    equations = [("=", variable, value) for variable, value in reversed(found)]
    return m.unify(bindings, make_list(equations))


@pure("subsumes_term/2")
def _subsumes_term(m: PrologMachine, general: Term, specific: Term) -> bool:
    """subsumes_term(?General, ?Specific): Specific is an instance of General."""
    if unifier(general, specific) is None:
        return False  # a clash is often found at once, and `specific` may be large
    mark = len(m.trail)
    must_stay = list(variables(specific))
    subsumes = m.unify(general, specific) and _are_distinct_variables(must_stay)
    m.undo(mark)
    return subsumes


def _are_distinct_variables(terms: list[Ref]) -> bool:
    values = [deref(term) for term in terms]
    return all(type(value) is Ref for value in values) and len(set(values)) == len(values)


@pure_test("==/2")
def _identical(m: PrologMachine, left: Term, right: Term) -> bool:
    """==(?X, ?Y): X and Y are the same term, with nothing to bind."""
    return identical(left, right)


@pure_test("\\==/2")
def _not_identical(m: PrologMachine, left: Term, right: Term) -> bool:
    r"""\==(?X, ?Y): X and Y are not the same term."""
    return not identical(left, right)


@pure("=@=/2")
def _variants(m: PrologMachine, left: Term, right: Term) -> bool:
    """=@=(?X, ?Y): X and Y differ only in the names of their variables."""
    return are_variants(left, right)


@pure("\\=@=/2")
def _not_variants(m: PrologMachine, left: Term, right: Term) -> bool:
    r"""\=@=(?X, ?Y): X and Y differ in more than the names of their variables."""
    return not are_variants(left, right)


@pure("?=/2")
def _decided(m: PrologMachine, left: Term, right: Term) -> bool:
    """?=(?X, ?Y): X and Y are the same term, or can never become so."""
    return not unifier(left, right)


@pure_test("@</2")
def _before(m: PrologMachine, left: Term, right: Term) -> bool:
    """@<(?X, ?Y): X comes before Y in the standard order of terms."""
    return compare(left, right) < 0


@pure_test("@>/2")
def _after(m: PrologMachine, left: Term, right: Term) -> bool:
    """@>(?X, ?Y): X comes after Y in the standard order of terms."""
    return compare(left, right) > 0


@pure_test("@=</2")
def _not_after(m: PrologMachine, left: Term, right: Term) -> bool:
    """@=<(?X, ?Y): X is Y, or comes before it in the standard order of terms."""
    return compare(left, right) <= 0


@pure_test("@>=/2")
def _not_before(m: PrologMachine, left: Term, right: Term) -> bool:
    """@>=(?X, ?Y): X is Y, or comes after it in the standard order of terms."""
    return compare(left, right) >= 0


@pure("compare/3")
def _compare(m: PrologMachine, order: Term, left: Term, right: Term) -> bool:
    """compare(?Order, ?X, ?Y): Order is <, = or >, as X stands to Y in the standard order."""
    if type(order) is not Ref and atom(order) not in _ORDERS.values():
        raise domain_error("order", order)
    return m.unify(order, _ORDERS[compare(left, right)])
