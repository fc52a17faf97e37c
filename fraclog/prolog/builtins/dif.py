"""dif/2. Only a query that uses it pays for it: the first use changes how bindings are recorded."""

from dataclasses import dataclass

from fraclog.prolog.engine.control import act
from fraclog.prolog.engine.machine import Frame, Machine
from fraclog.prolog.engine.registry import builtin, control
from fraclog.prolog.terms import Ref, Term, make_list
from fraclog.prolog.terms.unify import unifier
from fraclog.prolog.terms.walks import copy, variables


@dataclass(eq=False, slots=True)
class _Dif:
    left: Term
    right: Term


class _Watcher:
    def __init__(self, m: Machine) -> None:
        self.machine = m
        self.watched: dict[Ref, dict[_Dif, None]] = {}

    def record(self, variable: Ref) -> bool:
        self.machine.trail.append(variable)
        return variable in self.watched and not all(map(self.post, list(self.watched[variable])))

    def post(self, dif: _Dif) -> bool:
        """Watch for the two terms becoming identical. False if they are already."""
        bindings = unifier(dif.left, dif.right)
        if bindings:
            # They cannot become so until the two sides of any one binding do.
            for side in bindings[0]:
                if type(side) is Ref:
                    self._watch(side, dif)
        return bindings != []

    def _watch(self, variable: Ref, dif: _Dif) -> None:
        difs = self.watched.setdefault(variable, {})

        def forget() -> None:
            del difs[dif]
            if not difs:
                del self.watched[variable]

        if dif not in difs:
            difs[dif] = None
            self.machine.on_backtrack(forget)


@builtin("dif/2")
def _dif(m: Machine, left: Term, right: Term) -> bool:
    if _Watcher not in m.state:
        m.state[_Watcher] = _Watcher(m)
        m.record = m.state[_Watcher].record
    watcher: _Watcher = m.state[_Watcher]
    return watcher.post(_Dif(left, right))


def residuals(m: Machine) -> list[Term]:
    """The constraints that could still fail, each in its shortest form."""
    if _Watcher not in m.state:
        return []
    goals = []
    for dif in {dif: None for difs in m.state[_Watcher].watched.values() for dif in difs}:
        if bindings := unifier(dif.left, dif.right):
            sides = bindings[0] if len(bindings) == 1 else (dif.left, dif.right)
            goals.append(("dif", *sides))
    return goals


def copy_constrained(m: Machine, term: Term, difs: list[Term]) -> Term:
    """A copy of the term. Copies of the constraints on it are added to `difs`, to be imposed."""
    if _Watcher not in m.state or not (own := set(variables(term))):
        return copy(term)
    goals = (goal for goal in residuals(m) if not own.isdisjoint(variables(goal)))
    _, twin, *copies = copy(("", term, *goals))
    difs += copies
    return twin


def imposing(m: Machine, k: Frame, difs: list[Term]) -> Frame:
    return (act, k, lambda: all(_dif(m, left, right) for _, left, right in difs))


@control("copy_term/2 duplicate_term/2")
def _copy_term(m: Machine, k: Frame, term: Term, twin: Term) -> Frame | None:
    difs: list[Term] = []
    return imposing(m, k, difs) if m.unify(twin, copy_constrained(m, term, difs)) else None


@builtin("copy_term/3")
def _copy_with_goals(m: Machine, term: Term, twin: Term, goals: Term) -> bool:
    difs: list[Term] = []
    return m.unify(twin, copy_constrained(m, term, difs)) and m.unify(goals, make_list(difs))
