"""What may veto a binding: the constraints of dif/2, and the flag occurs_check.

Only a query that uses them pays for them: the first use changes how the machine records a binding.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.cycles import copy_cyclic
from fraclog.prolog.terms.order import variant_key
from fraclog.prolog.terms.unify import unifier
from fraclog.prolog.terms.walks import variables


@dataclass(eq=False, slots=True)
class _Dif:
    left: Term
    right: Term


class _Watcher:
    """Checks a constraint again whenever a variable on which it waits is bound."""

    def __init__(self, m: PrologMachine) -> None:
        self.machine = m
        self.watched: dict[Ref, dict[_Dif, None]] = {}
        """The constraints that wait on each variable, in the order in which they came."""
        self.checks_occurrence = False

    def record(self, variable: Ref) -> bool:
        """The machine's `Recorder`: trails a binding, and vetoes it if it breaks a constraint."""
        self.machine.trail.append(variable)
        if self.checks_occurrence and _occurs_in_its_value(variable):
            return True
        return variable in self.watched and not all(map(self.post, list(self.watched[variable])))

    def post(self, dif: _Dif) -> bool:
        """Watch for the two terms becoming identical. False if they are already."""
        bindings = unifier(dif.left, dif.right)
        if bindings is None:
            return True
        if not bindings:
            return False
        # They cannot become identical until the two sides of any one binding do.
        for side in bindings[0]:
            if type(side) is Ref:
                self._watch(side, dif)
        return True

    def _watch(self, variable: Ref, dif: _Dif) -> None:
        difs = self.watched.setdefault(variable, {})

        def forget() -> None:
            del difs[dif]
            if not difs:
                del self.watched[variable]

        if dif not in difs:
            difs[dif] = None
            self.machine.on_backtrack(forget, redo=lambda: self._watch(variable, dif))


def _occurs_in_its_value(variable: Ref) -> bool:
    """If so, the variable is left unbound."""
    value, variable.value = variable.value, None
    if type(value) is tuple and variable in variables(value):
        return True
    variable.value = value
    return False


def _watcher(m: PrologMachine) -> _Watcher:
    if _Watcher not in m.state:
        m.state[_Watcher] = _Watcher(m)
        m.record = m.state[_Watcher].record
    return m.state[_Watcher]  # type: ignore[no-any-return]


def heed_occurs_check(m: PrologMachine) -> None:
    """Make a machine's unifications follow the flag occurs_check, as it is set now."""
    is_on = m.engine.settings.get(("flag", "occurs_check")) == "true"
    if is_on or _Watcher in m.state:
        _watcher(m).checks_occurrence = is_on


def post_dif(m: PrologMachine, left: Term, right: Term) -> bool:
    """Require, until backtracking, that two terms differ. False if they are identical already."""
    return _watcher(m).post(_Dif(left, right))


def is_constrained(m: PrologMachine) -> bool:
    """Whether any variable of the query is under a constraint."""
    return _Watcher in m.state and bool(m.state[_Watcher].watched)


def residuals(m: PrologMachine) -> list[Term]:
    """The query's constraints that could still fail, each as a dif/2 goal in its shortest form."""
    if not is_constrained(m):
        return []
    return _as_goals(_waiting_on(m, m.state[_Watcher].watched))


def _waiting_on(m: PrologMachine, chosen: Iterable[Ref]) -> Iterable[_Dif]:
    """No other constraint can be broken by binding only these variables."""
    watched = m.state[_Watcher].watched
    return dict.fromkeys(dif for variable in chosen for dif in watched.get(variable, ()))


def _as_goals(difs: Iterable[_Dif]) -> list[Term]:
    goals = []
    for dif in difs:
        if bindings := unifier(dif.left, dif.right):
            sides = bindings[0] if len(bindings) == 1 else (dif.left, dif.right)
            goals.append(("dif", *sides))
    return goals


def constraints_within(m: PrologMachine, terms: Sequence[Term]) -> list[Term]:
    """The constraints that binding the variables of `terms` alone could break, as dif/2 goals.

    They come without repeats and in a fixed order, so that a table can tell a new answer by them.
    """
    if not is_constrained(m):
        return []
    whole = ("", *terms)
    own = set(variables(whole))
    found = {}
    for dif in _waiting_on(m, own):
        bindings = unifier(dif.left, dif.right)
        if bindings:
            lefts, rights = zip(*bindings, strict=True)
            goal = ("dif", ("f", *lefts), ("f", *rights))
            if own.issuperset(variables(goal)):
                found[variant_key(("-", whole, goal))] = goal
    return [found[key] for key in sorted(found)]


def copy_constrained(m: PrologMachine, term: Term, difs: list[Term]) -> Term:
    """A copy of a term with fresh variables.

    Args:
        m: The machine.
        term: The term.
        difs: A list that gets copies of the constraints on the term, for `post_all`.
    """
    if _Watcher not in m.state or not is_constrained(m):  # most queries are spared the call
        return copy_cyclic(term)
    goals = _as_goals(_waiting_on(m, variables(term)))
    _, duplicate, *copies = copy_cyclic(("", term, *goals))
    difs += copies
    return duplicate


def post_all(m: PrologMachine, difs: Iterable[Term]) -> bool:
    """As `post_dif`, for each of some dif/2 goals."""
    return all(post_dif(m, left, right) for _, left, right in difs)
