"""The interpreter of clause bodies: the control constructs of ISO/IEC 13211-1, section 7.8."""

from collections.abc import Callable

from fraclog.prolog.engine.linking import BodyCode, Mode
from fraclog.prolog.engine.machine import FAIL, Frame, PrologMachine
from fraclog.prolog.errors import existence_error, type_error
from fraclog.prolog.terms import NIL, Key, Ref, Term, deref
from fraclog.prolog.terms.walks import check_long_walk
from fraclog.support.budget import LONG

CONNECTIVES = frozenset({",", ";", "|", "->", "*->"})

RERUNS_BEFORE_COMPILING: float = 150
"""Compiling some goals costs about as much as interpreting them this many times."""

_SHORT_BODY = 50
"""A body of more goals than this might be cyclic, and gets the full check."""

GOAL_ARGUMENTS = {
    ("\\+", 1): (1,),
    ("not", 1): (1,),
    ("once", 1): (1,),
    ("ignore", 1): (1,),
    ("call", 1): (1,),
    ("forall", 2): (1, 2),
    ("findall", 3): (2,),
    ("findall", 4): (2,),
    ("aggregate_all", 3): (2,),
    ("catch", 3): (1, 3),
}
"""Where the commonest built-ins take goals."""


def is_connective(goal: Term) -> bool:
    """Whether a dereferenced goal is a conjunction, a disjunction or an if-then."""
    return type(goal) is tuple and len(goal) == 3 and goal[0] in CONNECTIVES


def is_control(key: Key) -> bool:
    """Whether a predicate only arranges other goals, so that a monitor should look through it."""
    name, arity = key
    return name == "call" or key == ("\\+", 1) or (arity == 2 and name in (*CONNECTIVES, ":"))


def map_goals(body: Term, change: Callable[[Term], Term]) -> Term:
    """The body with `change(goal)` for each dereferenced goal that its connectives join."""
    built: list[Term] = []
    pending = [body]
    steps, due = 0, LONG
    while pending:
        goal = deref(pending.pop())
        if type(goal) is list:  # a connective, both of whose sides have been built
            right = built.pop()
            built[-1] = (goal[0], built[-1], right)
        elif is_connective(goal):
            pending += ([goal[0]], goal[2], goal[1])
            steps += 1
            if steps > due:
                due = check_long_walk(body, due)
        else:
            built.append(change(goal))
    return built[0]


def goals_of(body: Term) -> list[Term]:
    """The dereferenced goals that the connectives of `body` join, from left to right."""
    goals: list[Term] = []
    map_goals(body, goals.append)
    return goals


def as_body(term: Term) -> Term:
    """The term as `solve` takes it: a variable stands only for a goal that is still unknown."""

    def checked(goal: Term) -> Term:
        if type(goal) not in (tuple, str, Ref):
            raise type_error("callable", deref(term))
        return goal

    return term if _is_plain_body(term) else map_goals(term, checked)


def _is_plain_body(term: Term) -> bool:
    """Whether this is a short row of goals that hides no variable or number, as most are."""
    for _ in range(_SHORT_BODY):
        if type(term) is not tuple:
            return type(term) is str
        if term[0] not in CONNECTIVES or len(term) != 3:
            return True
        _, goal, term = term
        if type(goal) is not str and (type(goal) is not tuple or goal[0] in CONNECTIVES):
            return False
    return False


def call(m: PrologMachine, frame: Frame) -> Frame | None:
    """Run the frame `(call, k, goal)`. A cut in the goal goes no further than the goal."""
    _, k, goal = frame
    goal = deref(goal)
    if type(goal) is Ref:
        raise type_error("callable", goal)
    if type(goal) is tuple and goal[0] not in CONNECTIVES:
        return m.goal(goal, k)
    if goal is NIL:  # SWI-Prolog takes it for a name, though no predicate can have it
        raise existence_error("procedure", ("/", NIL, 0))
    return solve(m, (solve, k, as_body(goal), len(m.choices)))


def solve(m: PrologMachine, frame: Frame) -> Frame | None:
    """Run the frame `(solve, k, body, cut)`, where a cut leaves `cut` choice points."""
    _, k, goal, cut = frame
    while type(goal) is tuple:
        if len(goal) != 3 or goal[0] not in CONNECTIVES:
            return m.goal(goal, k)
        connective, left, right = goal
        if connective == ",":
            k, goal = continuation(k, right, cut), left
        elif connective in ("->", "*->"):
            return _if_then_else(m, k, goal, cut, FAIL)
        elif is_connective(left) and left[0] in ("->", "*->"):
            return _if_then_else(m, k, left, cut, (otherwise, (solve, k, right, cut)))
        else:
            m.push((solve, k, right, cut))
            goal = left
    if type(goal) is Ref:
        return (call, k, goal)
    if type(goal) is not str:
        raise type_error("callable", goal)
    if goal == "!":
        del m.choices[cut:]
    elif goal != "true" or m.monitors:
        return m.goal(goal, k)
    return k  # type: ignore[no-any-return]


class _Reruns:
    """How often backtracking has come forward through one continuation, and its code if often."""

    count = 0
    counted = 0
    """The machine's `counted` at the last turn."""
    compiled: tuple[Mode, BodyCode | None] | None = None


def continuation(k: Frame, body: Term, cut: int) -> Frame:
    """As the frame `(solve, k, body, cut)`, but `body` is compiled if it is run again and again.

    A query, or a rule that is called once, may spend all its time backtracking over a few goals.
    """
    return (_continue, k, body, cut, _Reruns())


def _continue(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, body, cut, reruns = frame
    reruns.count += 1
    if reruns.count > RERUNS_BEFORE_COMPILING and not (m.monitors or m.is_proving):
        mode = () if m.reads is None else None
        if reruns.compiled is None or reruns.compiled[0] != mode:
            reruns.compiled = mode, m.engine.compile_body(body, mode)
        if code := reruns.compiled[1]:
            if m.counted == reruns.counted:  # a turn of only tests and arithmetic is one inference
                m.counted += 1
            reruns.counted = m.counted
            return code.run(m, k, cut)  # type: ignore[no-any-return]
    return solve(m, (solve, k, body, cut))


def _if_then_else(m: PrologMachine, k: Frame, goal: Term, cut: int, alternative: Frame) -> Frame:
    arrow, condition, then = goal
    height = m.push(alternative)
    chosen = (commit if arrow == "->" else _commit_softly, (solve, k, then, cut), height)
    return (solve, chosen, condition, height + 1)


def commit(m: PrologMachine, frame: Frame) -> Frame:
    """Run the frame `(commit, k, height)`, which is a cut."""
    del m.choices[frame[2] :]
    return frame[1]  # type: ignore[no-any-return]


def _commit_softly(m: PrologMachine, frame: Frame) -> Frame:
    cut_softly(m, frame[2])
    return frame[1]  # type: ignore[no-any-return]


def cut_softly(m: PrologMachine, height: int) -> None:
    """Remove the else branch at `height` in `m`, and keep the choice points above it."""
    if len(m.choices) == height + 1:
        m.choices.pop()
    else:
        m.choices[height] = (m.choices[height][0], FAIL)


def otherwise(m: PrologMachine, frame: Frame) -> Frame:
    """Run the frame `(otherwise, k)`, the choice point of an else branch or a negation.

    It only goes on with `k`. Tabling looks for it, because it concludes something from a goal's
    having no more solutions.
    """
    return frame[1]  # type: ignore[no-any-return]


def act(m: PrologMachine, frame: Frame) -> Frame | None:
    """Run the frame `(act, k, action)`, which succeeds if `action()` is true."""
    return frame[1] if frame[2]() else None
