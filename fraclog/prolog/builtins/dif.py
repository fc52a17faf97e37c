"""dif/2, and copying a term together with the constraints on it."""

from fraclog.prolog.engine.constraints import copy_constrained, post_all, post_dif
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import pure
from fraclog.prolog.terms import Term, make_list


@pure("dif/2")
def _dif(m: PrologMachine, left: Term, right: Term) -> bool:
    """dif(?Left, ?Right): The two terms differ, however their variables are bound later."""
    return post_dif(m, left, right)


@pure("copy_term/2 duplicate_term/2")
def _copy_term(m: PrologMachine, term: Term, duplicate: Term) -> bool:
    """copy_term(+Term, -Copy): Copy is Term with fresh variables, under the same constraints.
    duplicate_term(+Term, -Copy): The same as copy_term/2.
    """
    difs: list[Term] = []
    return m.unify(duplicate, copy_constrained(m, term, difs)) and post_all(m, difs)


@pure("copy_term/3")
def _copy_with_goals(m: PrologMachine, term: Term, duplicate: Term, goals: Term) -> bool:
    """copy_term(+Term, -Copy, -Goals): Copy is free of constraints, and Goals would impose them."""
    difs: list[Term] = []
    return m.unify(duplicate, copy_constrained(m, term, difs)) and m.unify(goals, make_list(difs))
