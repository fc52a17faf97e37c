"""Collecting all the solutions of a goal, for findall/3 and its kin."""

import math
from collections.abc import Callable, Hashable

from fraclog.prolog.engine.constraints import copy_constrained, is_constrained, post_all
from fraclog.prolog.engine.control import call, otherwise
from fraclog.prolog.engine.linking import CallSite, CompiledGoal
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.state import DECLINED
from fraclog.prolog.terms import Ref, Term, deref
from fraclog.prolog.terms.walks import Renaming, has_more_subterms, is_compound, resolve, substitute
from fraclog.support.budget import LONG, reserve_more

_MOST_SUBTERMS = 200
"""A larger goal carries data that no flat fact can match, and would take long to look through."""

_BARE_CELL_BYTES = 64
"""What a list's cell takes without its item."""


class Bag:
    """Copies of a term at each solution of a goal, and of the constraints on them."""

    __slots__ = ("_difs", "_found")

    def __init__(self) -> None:
        self._found: list[Term] = []
        self._difs: list[Term] = []

    def keep(self, m: PrologMachine, term: Term) -> None:
        """Add a copy of `term`."""
        while type(term) is Ref and term.value is not None:
            term = term.value
        if type(term) is tuple or type(term) is Ref:
            term = copy_constrained(m, term, self._difs)
        found = self._found
        found.append(term)
        if not len(found) % LONG:
            # They are to become a list, so an endless goal is refused long before memory is full.
            reserve_more(len(found) * _BARE_CELL_BYTES)

    def fill_in_bulk(self, m: PrologMachine, site: CallSite, template: Term, goal: Term) -> bool:
        """Have the store find all the solutions at once, or return False if it cannot.

        Args:
            m: The machine.
            site: Is told if this did not pay, so that its later calls are left to the resolver.
            template: The term of which a copy is wanted at each solution.
            goal: The goal.
        """
        is_watched = m.monitors or m.is_proving or m.most_inferences < math.inf
        if is_watched or m.reads is not None or is_constrained(m):
            return False
        question = ("-", template, _as_written(goal))
        found, has_paid = DECLINED
        if not has_more_subterms(question, _MOST_SUBTERMS):
            _, template, goal = resolve(question)
            found, has_paid = m.engine.collect_in_bulk(m, template, goal)
        if not has_paid:
            site.declined_at = m.engine.generation
        if found is None:
            return False
        m.counted += len(found)
        self._found = found
        return True

    def close(self, m: PrologMachine) -> list[Term]:
        """The copies, with their constraints in force."""
        if self._difs:
            post_all(m, self._difs)  # this cannot fail, since the originals held
        return self._found


def collect(
    m: PrologMachine,
    k: Frame,
    template: Term,
    goal: Term,
    report: Callable[[list[Term], Frame], Frame | None],
) -> Frame:
    """The frame that finds all the solutions of a goal.

    Args:
        m: The machine.
        k: The continuation.
        template: The term of which a copy is kept at each solution.
        goal: The goal, dereferenced.
        report: Takes the copies and a continuation. Returns the next frame, or None to fail.
    """
    bag, site = Bag(), _site_of(m, goal)
    if site is not None and site.declined_at != m.engine.generation:  # noqa: SIM102
        if bag.fill_in_bulk(m, site, template, goal):
            return (_report, k, bag, report)
    m.push((otherwise, (_report, k, bag, report)))
    return (call, (_keep, k, template, bag), goal)


def _site_of(m: PrologMachine, goal: Term) -> CallSite | None:
    """Interpreted goals that begin alike count as one site. None if no predicate begins this."""
    if type(goal) is not tuple:
        return None
    if type(goal[0]) is CompiledGoal:
        return goal[0].site
    first = deref(goal[1]) if is_compound(goal, ",", 2) else goal
    if type(first) is not tuple or (first[0], len(first) - 1) not in m.engine.store.predicates:
        return None
    outline: list[Hashable] = [first[0], first is goal]
    for argument in first[1:]:
        outline.append(type(deref(argument)) is Ref)
    return m.engine.call_sites[tuple(outline)]


def _as_written(goal: Term) -> Term:
    """The goal itself, or the one that it was compiled from."""
    if type(goal) is not tuple or type(goal[0]) is not CompiledGoal:
        return goal
    shared, body = goal[0].source
    return substitute(body, Renaming(zip(shared, goal[1:], strict=True)).__getitem__)


def _keep(m: PrologMachine, frame: Frame) -> None:
    _, _, template, bag = frame
    bag.keep(m, template)


def _report(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, bag, report = frame
    return report(bag.close(m), k)  # type: ignore[no-any-return]
