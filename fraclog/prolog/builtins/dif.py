"""dif/2, and copying a term together with the constraints on it."""

from fraclog.prolog.engine.constraints import copy_constrained as copy_constrained
from fraclog.prolog.engine.constraints import post_all, post_dif
from fraclog.prolog.engine.control import act
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import builtin, control
from fraclog.prolog.terms import Term, make_list


@builtin("dif/2")
def _dif(m: PrologMachine, left: Term, right: Term) -> bool:
    """dif(?Left, ?Right): The two terms differ, however their variables are bound later."""
    return post_dif(m, left, right)


def imposing(m: PrologMachine, k: Frame, difs: list[Term]) -> Frame:
    """The frame that posts the constraints `difs`, and goes on with `k`."""
    return (act, k, lambda: post_all(m, difs))


@control("copy_term/2 duplicate_term/2")
def _copy_term(m: PrologMachine, k: Frame, term: Term, duplicate: Term) -> Frame | None:
    """copy_term(+Term, -Copy): Copy is Term with fresh variables, under the same constraints.
    duplicate_term(+Term, -Copy): The same as copy_term/2.
    """
    difs: list[Term] = []
    if not m.unify(duplicate, copy_constrained(m, term, difs)):
        return None
    return imposing(m, k, difs) if difs else k


@builtin("copy_term/3")
def _copy_with_goals(m: PrologMachine, term: Term, duplicate: Term, goals: Term) -> bool:
    """copy_term(+Term, -Copy, -Goals): Copy is free of constraints, and Goals would impose them."""
    difs: list[Term] = []
    return m.unify(duplicate, copy_constrained(m, term, difs)) and m.unify(goals, make_list(difs))
