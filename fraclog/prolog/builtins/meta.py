"""Predicates that call goals: call/N, negation, catch/3, lambdas, phrase/2 and the like."""

from functools import partial
from itertools import count

from fraclog.prolog.builtins.arguments import callable_term, check_partial_list, integer, items
from fraclog.prolog.engine.constraints import copy_constrained, post_all
from fraclog.prolog.engine.control import CONNECTIVES, act, call, commit, continuation, otherwise
from fraclog.prolog.engine.machine import Frame, PrologMachine, fail, leave, leave_catch
from fraclog.prolog.engine.registry import Rows, builtin, control, raw_step, relation
from fraclog.prolog.errors import (
    PrologError,
    domain_error,
    indicator,
    instantiation_error,
    permission_error,
    type_error,
)
from fraclog.prolog.loading.dcg import translate_body
from fraclog.prolog.loading.modules import resolve_goal
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.terms import NIL, Ref, String, Term, deref, key_of
from fraclog.prolog.terms.cycles import copy_cyclic
from fraclog.prolog.terms.unify import unify_all
from fraclog.prolog.terms.walks import (
    is_compound,
    resolve,
    unqualified,
    variables,
)

_SYSTEM_MODULES = frozenset({"system", "lists", "apply", "pairs", "ordsets", "assoc", "aggregate"})

_CONNECTIVE_HELP = {
    ",": "First is true, and then Second.",
    ";": "First is true, or else Second. With (If -> Then) as First, Second is the else branch.",
    "|": "The same as (First ; Second).",
    "->": "Second is true for the first solution of First.",
    "*->": "Second is true for each solution of First. An else branch runs only if there is none.",
}


@builtin("true/0 otherwise/0 !/0")
def _true(m: PrologMachine) -> bool:
    """true: Succeed.
    otherwise: Succeed.
    !: Cut: give up the other clauses, and the other solutions of the goals before it.
    """
    return True


@builtin("fail/0 false/0")
def _fail(m: PrologMachine) -> bool:
    """fail: Fail.
    false: Fail.
    """
    return False


def _register_connective(name: str) -> None:
    """Bodies are taken apart without this. It serves calls such as call(',', First, Second)."""

    def connective(m: PrologMachine, k: Frame, first: Term, second: Term) -> Frame:
        return (call, k, (name, first, second))

    connective.__doc__ = f"{name}(:First, :Second): {_CONNECTIVE_HELP[name]}"
    control(f"{name}/2")(connective)


for _name in CONNECTIVES:
    _register_connective(_name)


@raw_step(" ".join(f"call/{arity}" for arity in range(1, 11)))
def _call(m: PrologMachine, frame: Frame) -> Frame | None:
    """call(:Goal[, +Extra...]): Run Goal with more arguments. A cut in it is local."""
    m.counted += 1
    k, goal, extra = frame[1], deref(frame[2]), frame[3:]
    if extra:
        if type(goal) is str:
            goal = (goal, *extra)
        elif type(goal) is tuple and goal[0] != ":":
            goal += extra
        else:
            goal = _extended(goal, extra)
    if type(goal) is tuple and goal[0] not in CONNECTIVES:
        return m.goal(goal, k)
    return call(m, (call, k, goal))


def _extended(closure: Term, extra: tuple[Term, ...]) -> Term:
    """A closure with more arguments, in the innermost of any modules before it."""
    goal = callable_term(closure)
    goal = (*goal, *extra) if type(goal) is tuple else (goal, *extra)
    if not is_compound(closure, ":", 2):
        return goal
    module, _ = split_module("user", closure)
    return (":", module, goal)


@control("apply/2")
def _apply(m: PrologMachine, k: Frame, goal: Term, extra: Term) -> Frame | None:
    """apply(:Goal, +Extras): Run Goal with the items of a list as more arguments."""
    return _call(m, (_call, k, goal, *items(extra)))


@control(":/2")
def _in_module(m: PrologMachine, k: Frame, module: Term, goal: Term) -> Frame:
    """:(+Module, :Goal): Run Goal as Module defines it."""
    if type(module) is str and module in _SYSTEM_MODULES and not is_compound(goal, ":", 2):
        key = key_of(callable_term(goal))
        if (module, key) not in m.engine.declarations.names:
            return m.enter(m.engine.system_procedure(key), goal, k)
    return (call, k, resolve_goal(m.engine.declarations, module, goal))


@control("once/1")
def _once(m: PrologMachine, k: Frame, goal: Term) -> Frame:
    """once(:Goal): Run Goal for its first solution only."""
    return (call, (commit, k, len(m.choices)), goal)


@control("ignore/1")
def _ignore(m: PrologMachine, k: Frame, goal: Term) -> Frame:
    """ignore(:Goal): Run Goal for its first solution, and succeed even if it has none."""
    height = m.push((otherwise, k))
    return (call, (commit, k, height), goal)


@control("\\+/1 not/1")
def _not(m: PrologMachine, k: Frame, goal: Term) -> Frame:
    """\\+(:Goal): Goal has no solution.
    not(:Goal): Goal has no solution.
    """
    height = m.push((otherwise, k))
    # Even a frame that fails has a continuation, through which a throw finds its catch/3.
    return (call, (commit, (fail, k), height), goal)


@control("forall/2")
def _forall(m: PrologMachine, k: Frame, condition: Term, action: Term) -> Frame:
    """forall(:Condition, :Action): Action is true for every solution of Condition."""
    height = m.push((otherwise, k))
    refuted = (commit, (fail, k), height)
    return (call, continuation(refuted, ("\\+", action), height), condition)


@control("tnot/1")
def _tnot(m: PrologMachine, k: Frame, goal: Term) -> Frame:
    """tnot(:Goal): The tabled Goal has no solution."""
    goal = callable_term(goal)
    if key_of(goal) not in m.engine.declarations.tabled:
        raise permission_error("tnot", "non_tabled_procedure", indicator(key_of(goal)))
    return _not(m, k, goal)


@relation("repeat/0")
def _repeat(m: PrologMachine) -> Rows:
    """repeat: Succeed again each time that backtracking comes here."""
    while True:
        yield ()
        m.counted += 1  # or a compiled `repeat, fail` would never meet a limit on inferences


@control("call_nth/2")
def _call_nth(m: PrologMachine, k: Frame, goal: Term, nth: Term) -> Frame:
    """call_nth(:Goal, ?Nth): Goal succeeds for the Nth time."""
    numbers = count(1)
    if type(nth) is not Ref:
        if integer(nth) < 1:
            raise domain_error("not_less_than_one", nth)
        k = (commit, k, len(m.choices))
    return (call, (act, k, lambda: m.unify(nth, next(numbers))), goal)


@control("catch/3")
def _catch(m: PrologMachine, k: Frame, goal: Term, catcher: Term, recovery: Term) -> Frame:
    """catch(:Goal, ?Catcher, :Recovery): Run Goal, or Recovery if Goal throws a Catcher."""
    height = m.push((fail, k))  # a throw goes back to this choice point's bindings
    return (call, (leave_catch, k, height, catcher, (call, k, recovery)), goal)


@control("call_cleanup/2")
def _call_cleanup(m: PrologMachine, k: Frame, goal: Term, cleanup: Term) -> Frame:
    """call_cleanup(:Goal, :Cleanup): Run Goal, and Cleanup when Goal is over, however it ends."""
    cleanup = callable_term(cleanup)

    def clean_up(m: PrologMachine, frame: Frame) -> Frame:
        _, afterwards, quietly = frame
        return _ignore(m, afterwards, ("catch", cleanup, Ref(), "true") if quietly else cleanup)

    height = m.push((fail, k))
    m.on_removal(height, clean_up)
    return (call, (leave, k, height), goal)


@builtin("throw/1")
def _throw(m: PrologMachine, ball: Term) -> bool:
    """throw(+Ball): Stop, and hand a copy of Ball to the nearest catch/3 that takes it."""
    if type(ball) is Ref:
        raise instantiation_error()
    difs: list[Term] = []
    error = PrologError(copy_constrained(m, ball, difs))
    error.constrain = partial(post_all, m, difs)
    raise error


@control(" ".join(f">>/{arity}" for arity in range(2, 10)))
def _lambda(m: PrologMachine, k: Frame, parameters: Term, body: Term, *given: Term) -> Frame | None:
    """>>(?Parameters, :Body[, ?Argument...]): A lambda. Free/[X, ...]>>Body shares Free only."""
    shared: list[Ref] = []
    if is_compound(parameters, "/", 2):
        shared, parameters = list(variables(parameters[1])), parameters[2]
    _, parameters, body, *stand_ins = copy_cyclic((">>", parameters, body, *shared))
    for place, stand_in in enumerate(stand_ins):
        stand_in.value = shared[place]  # nothing else can see it yet, so it needs no trail
    names = items(parameters)
    if len(names) > len(given):
        raise domain_error("lambda_parameters", (">>", parameters, body))
    if not unify_all(names, given[: len(names)], m.record):
        return None
    return _call(m, (_call, k, body, *given[len(names) :]))


@control(" ".join(f"//{arity}" for arity in range(2, 10)))
def _bare_lambda(m: PrologMachine, k: Frame, free: Term, body: Term, *given: Term) -> Frame | None:
    """/(?Free, :Body[, ?Argument...]): A lambda with no parameters. It shares Free only."""
    if free != "{}" and not is_compound(free, "{}", 1):
        raise type_error("lambda_free", free)
    return _lambda(m, k, ("/", free, NIL), body, *given)


@control("phrase/2 phrase/3")
def _phrase(m: PrologMachine, k: Frame, body: Term, tokens: Term, rest: Term = NIL) -> Frame:
    """phrase(:Body, ?List[, ?Rest]): The grammar Body covers List, up to Rest."""
    for given in tokens, rest:
        if not is_compound(given, "[|]", 2):
            check_partial_list(given)
    bare = unqualified(body)
    name, _ = key_of(bare)
    if type(name) is str and name.isidentifier() and name != "call":
        # A nonterminal, whose arguments may be long and need not be looked at.
        return (call, k, _extended(body, (tokens, rest)))
    if bare is not NIL and type(bare) is not String:
        callable_term(bare)
    return (call, k, translate_body(resolve(body), tokens, rest))
