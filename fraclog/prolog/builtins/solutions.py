"""Collecting solutions: findall/3, bagof/3, setof/3 and distinct/2."""

from collections.abc import Callable
from typing import TypeAlias

from fraclog.prolog.builtins.arguments import check_partial_list
from fraclog.prolog.builtins.dif import copy_constrained, imposing
from fraclog.prolog.builtins.lists import ordered_set
from fraclog.prolog.engine.control import act, call, exhaust
from fraclog.prolog.engine.machine import Frame, Machine, match
from fraclog.prolog.engine.registry import control
from fraclog.prolog.terms import NIL, Term, deref, make_list
from fraclog.prolog.terms.order import FlatKey, sort_key, variant_key
from fraclog.prolog.terms.unify import unify
from fraclog.prolog.terms.walks import is_compound, resolve, unqualified, variables
from fraclog.support.budget import paced

_Report: TypeAlias = Callable[[list[Term], Frame], Frame | None]


def _collect(m: Machine, k: Frame, template: Term, goal: Term, report: _Report) -> Frame:
    found: list[Term] = []
    difs: list[Term] = []
    return exhaust(
        m,
        k,
        goal,
        lambda: found.append(copy_constrained(m, template, difs)),
        lambda: report(found, imposing(m, k, difs) if difs else k),
    )


@control("findall/3 findall/4")
def _findall(
    m: Machine, k: Frame, template: Term, goal: Term, bag: Term, tail: Term = NIL
) -> Frame:
    return _collect(
        m, k, template, goal, lambda found, k: k if m.unify(bag, make_list(found, tail)) else None
    )


@control("bagof/3")
def _bagof(m: Machine, k: Frame, template: Term, goal: Term, bag: Term) -> Frame:
    return _grouped(m, k, template, goal, bag, list)


@control("setof/3")
def _setof(m: Machine, k: Frame, template: Term, goal: Term, bag: Term) -> Frame:
    return _grouped(m, k, template, goal, bag, ordered_set)


def _grouped(
    m: Machine, k: Frame, template: Term, goal: Term, bag: Term, arrange: Callable[..., list[Term]]
) -> Frame:
    """One solution for each binding of the goal's free variables, in their standard order."""
    check_partial_list(bag)
    quantified, goal = [template], unqualified(resolve(goal))
    while is_compound(goal, "^", 2):
        quantified.append(goal[1])
        goal = unqualified(goal[2])
    hidden = set(variables(("", *quantified)))
    witness = ("v", *(variable for variable in variables(goal) if variable not in hidden))

    def report(found: list[Term], k: Frame) -> Frame | None:
        rows = ((free, make_list(arrange(group))) for free, group in _groups(found))
        return m.branch(k, ((match, k, row, (witness, bag)) for row in rows))

    return _collect(m, k, ("-", witness, template), goal, report)


def _groups(pairs: list[Term]) -> list[tuple[Term, list[Term]]]:
    groups: dict[FlatKey, tuple[Term, list[Term]]] = {}
    for _, witness, value in paced(pairs):
        first, values = groups.setdefault(variant_key(witness), (witness, []))
        # These are copies that nothing else can see, so the bindings need no trail.
        unify(witness, first, lambda _: None)
        values.append(deref(value))
    return sorted(groups.values(), key=lambda group: sort_key(group[0]))


@control("distinct/1 distinct/2")
def _distinct(m: Machine, k: Frame, *witness_and_goal: Term) -> Frame:
    seen: set[FlatKey] = set()

    def is_new() -> bool:
        before = len(seen)
        seen.add(variant_key(witness_and_goal[0]))
        return len(seen) > before

    return (call, (act, k, is_new), witness_and_goal[-1])
