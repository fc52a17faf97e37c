"""A clause's body as a list of simple goals, in which every cut names the choice that it ends.

A *barrier* is a variable of the compiler's own. Its value is the height of the stack of choice
points to which a cut goes back, and it is kept for as long as it is needed, like any variable.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from fraclog.prolog.engine.control import goals_of, is_connective, map_goals
from fraclog.prolog.engine.linking import Linker, Procedure
from fraclog.prolog.engine.registry import PURE, PURE_RELATIONS, TESTS
from fraclog.prolog.terms import NIL, Ref, Term, key_of
from fraclog.prolog.terms.walks import is_compound, variables

# Translation recurses on nesting, and finding the live variables is quadratic in length.
_MOST_NESTING, _MOST_GOALS = 40, 300


@dataclass(eq=False)
class BodyGoal:
    """One step of a body. `term` holds every variable and barrier that the step uses."""

    term: Term


class Test(BodyGoal):
    """A goal that binds nothing, or a conjunction, disjunction or negation of such goals."""


class Unify(BodyGoal):
    """Left = Right."""


class Evaluate(BodyGoal):
    """Result is Expression."""


class Cut(BodyGoal):
    """A cut back to the barrier `term`."""


class SoftCut(BodyGoal):
    """What follows the condition of `*->`: it removes only the choice at the barrier `term`."""


class Fail(BodyGoal):
    """fail/0."""


class Join(BodyGoal):
    """The point where two branches meet, and go on in a function that they share."""


class Collect(BodyGoal):
    """A step of a findall, which `term` names.

    open(Bag) starts it. fill(Bag, Template, Goal) asks the store for every solution at once, and
    if it gets them fails, to skip the search. keep(Bag, Template) follows each solution of the
    search. list(Bag, List, Tail) or count(Bag, Count) ends it.
    """


class Interpret(BodyGoal):
    """A body that is left to the interpreter: `term` is Body-Barrier."""


@dataclass(eq=False)
class PredicateCall(BodyGoal):
    """A call of a predicate."""

    procedure: Procedure

    @property
    def is_pure(self) -> bool:
        """Whether it is a built-in that only binds, and so as a rule needs no continuation."""
        return self.procedure.enter in PURE or self.procedure.enter in PURE_RELATIONS


@dataclass(eq=False)
class Choice(BodyGoal):
    """Two lists of goals, of which the second runs when the first has no more solutions."""

    first: list[BodyGoal]
    second: list[BodyGoal]
    barrier: Ref | None
    """For an if-then-else, the barrier of the cut that follows its condition."""


def variables_of(goals: Iterable[BodyGoal], *terms: Term) -> list[Ref]:
    """The variables and barriers of some goals and some more terms, each once."""
    return list(variables(("", *(goal.term for goal in goals), *terms)))


def translate(body: Term, barrier: Ref, link: Linker, depth: int = 0) -> list[BodyGoal]:
    """A body as a list of goals.

    Args:
        body: The body, with no bound variable in it.
        barrier: Where a cut in it goes back to.
        link: Finds the procedures that it calls.
        depth: How many branches it is nested in.
    """
    # What follows trace/0 must be interpreted if the tracer is to see it.
    if depth > _MOST_NESTING or (depth == 0 and "trace" in _atoms_among(goals_of(body))):
        return [_interpreted(body, barrier)]
    goals: list[BodyGoal] = []
    while is_compound(body, ",", 2) and len(goals) < _MOST_GOALS:
        _, first, body = body
        goals += translate(first, barrier, link, depth + 1)
    if is_compound(body, ",", 2):
        return [*goals, _interpreted(body, barrier)]
    return goals + _translate_goal(body, barrier, link, depth + 1)


def _translate_goal(goal: Term, barrier: Ref, link: Linker, depth: int) -> list[BodyGoal]:
    if type(goal) not in (tuple, str):
        goal = ("call", goal)
    if is_connective(goal):
        return [_branches(goal, barrier, link, depth)]
    if type(goal) is str and goal in ("!", "true", "fail", "false"):
        return {"!": [Cut(barrier)], "true": []}.get(goal, [Fail(goal)])  # type: ignore[return-value]
    if is_compound(goal, "\\+", 1) and is_compound(goal[1], "=", 2):
        goal = ("\\=", *goal[1][1:])
    if _is_test(goal):
        return [Test(goal)]
    if is_compound(goal, "=", 2):
        return [Unify(goal)]
    if is_compound(goal, "is", 2):
        return [Evaluate(goal)]
    procedure, goal = link(goal)
    if procedure.is_system and (expansion := _as_if_then_else(goal)):
        return translate(expansion, barrier, link, depth)
    if procedure.is_system and (steps := _as_collection(goal, barrier, link, depth)):
        return steps
    return [PredicateCall(goal, procedure)]


def _as_if_then_else(goal: Term) -> Term | None:
    """What a built-in that calls goals means, if they are known already."""
    if type(goal) is not tuple or not all(map(is_known_body, goal[1:])):
        return None
    match goal:
        case ("\\+" | "not", negated):
            return (";", ("->", negated, "fail"), "true")
        case ("once", once):
            return ("->", once, "true")
        case ("ignore", optional):
            return (";", ("->", optional, "true"), "true")
        case ("forall", condition, action):
            return ("\\+", (",", _opaque(condition), ("\\+", action)))
    return None


def _as_collection(goal: Term, barrier: Ref, link: Linker, depth: int) -> list[BodyGoal] | None:
    """The steps of a findall or a count, if its goal is known already."""
    bag = Ref()
    ending: Term
    match goal:
        case ("findall", template, body, found):
            ending = ("list", bag, found, NIL)
        case ("findall", template, body, found, tail):
            ending = ("list", bag, found, tail)
        case ("aggregate_all", "count", body, count) if not is_compound(body, "^", 2):
            template, ending = NIL, ("count", bag, count)
        case _:
            return None
    if not is_known_body(body):
        return None
    search = translate(_opaque(body), barrier, link, depth)
    if all(type(each) is Test or _is_programs_own(each) for each in search):
        search.insert(0, Collect(("fill", bag, template, body)))
    search += [Collect(("keep", bag, template)), Fail("fail")]
    exhausted = Choice(("", *variables_of(search)), search, [], Ref())
    return [Collect(("open", bag)), exhausted, Collect(ending)]


def _is_programs_own(goal: BodyGoal) -> bool:
    return type(goal) is PredicateCall and not goal.procedure.is_system


def _branches(goal: Term, barrier: Ref, link: Linker, depth: int) -> BodyGoal:
    _, left, right = (";", goal, "fail") if goal[0] in ("->", "*->") else goal
    own = None
    if is_compound(left, "->", 2) or is_compound(left, "*->", 2):
        arrow, condition, then = left
        own = Ref()
        if _is_test(condition, in_condition=arrow == "->"):
            first: list[BodyGoal] = [Test(condition)]
        else:
            first = translate(_opaque(condition), barrier, link, depth)
        first.append(Cut(own) if arrow == "->" else SoftCut(own))
        first += translate(then, barrier, link, depth)
    else:
        first = translate(left, barrier, link, depth)
    second = translate(right, barrier, link, depth)
    return Choice(("", *variables_of(first + second)), first, second, own)


def _opaque(body: Term) -> Term:
    """The body, made so that a cut in it goes no further than itself."""
    return ("call", body) if "!" in _atoms_among(goals_of(body)) else body


def _interpreted(body: Term, barrier: Ref) -> BodyGoal:
    # Whatever a variable goal turns out to be, a cut in it is local.
    body = map_goals(body, lambda goal: ("call", goal) if type(goal) is Ref else goal)
    return Interpret(("-", body, barrier))


def _atoms_among(goals: list[Term]) -> set[str]:
    return {goal for goal in goals if type(goal) is str}


def _is_test(goal: Term, *, in_condition: bool = False, depth: int = 0) -> bool:
    """A disjunction of tests may succeed twice, so it counts as one only in a condition."""
    if type(goal) is not tuple or depth > 10:
        return False
    key = key_of(goal)
    if key == ("\\+", 1) or (in_condition and key in ((",", 2), (";", 2))):
        return all(_is_test(part, in_condition=True, depth=depth + 1) for part in goal[1:])
    return key in TESTS


def is_known_body(term: Term) -> bool:
    """Whether a term is the same as a body now as it will be when call/1 is given it."""
    return all(type(goal) in (tuple, str) for goal in goals_of(term))
