"""Predicates that call goals: call/N, negation, catch/3, lambdas, phrase/2 and the like."""

from itertools import count, repeat

from fraclog.prolog.builtins.arguments import callable_term, check_partial_list, items
from fraclog.prolog.engine.control import CONNECTIVES, act, call, commit, otherwise
from fraclog.prolog.engine.machine import Frame, Machine, fail, leave, leave_catch
from fraclog.prolog.engine.registry import Rows, builtin, control, relation
from fraclog.prolog.errors import (
    PrologError,
    domain_error,
    indicator,
    instantiation_error,
    permission_error,
    type_error,
)
from fraclog.prolog.loading.dcg import translate_body
from fraclog.prolog.terms import NIL, Ref, String, Term, arguments_of, key_of
from fraclog.prolog.terms.unify import unify_all
from fraclog.prolog.terms.walks import (
    Renaming,
    is_compound,
    resolve,
    substitute,
    unqualified,
    variables,
)

_OUR_MODULES = frozenset({"system", "lists", "apply", "pairs", "ordsets", "assoc", "aggregate"})

builtin("true/0 otherwise/0 !/0")(lambda m: True)
builtin("fail/0 false/0")(lambda m: False)

for _name in CONNECTIVES:
    control(f"{_name}/2")(lambda m, k, left, right, name=_name: (call, k, (name, left, right)))


@control(" ".join(f"call/{arity}" for arity in range(1, 11)))
def _call(m: Machine, k: Frame, goal: Term, *extra: Term) -> Frame | None:
    return call(m, (call, k, _extended(goal, extra) if extra else goal))


def _extended(closure: Term, extra: tuple[Term, ...]) -> Term:
    goal = callable_term(closure)
    goal = (*goal, *extra) if type(goal) is tuple else (goal, *extra)
    return (":", closure[1], goal) if is_compound(closure, ":", 2) else goal


@control("apply/2")
def _apply(m: Machine, k: Frame, goal: Term, extra: Term) -> Frame | None:
    return _call(m, k, goal, *items(extra))


@control(":/2")
def _in_module(m: Machine, k: Frame, module: Term, goal: Term) -> Frame:
    goal = callable_term(goal)
    if type(module) is str and module in _OUR_MODULES:
        return (m.engine.system_procedure(key_of(goal)).enter, k, *arguments_of(goal))
    return (call, k, goal)


@control("once/1")
def _once(m: Machine, k: Frame, goal: Term) -> Frame:
    return (call, (commit, k, len(m.choices)), goal)


@control("ignore/1")
def _ignore(m: Machine, k: Frame, goal: Term) -> Frame:
    return (call, (commit, k, m.push((otherwise, k))), goal)


@control("\\+/1 not/1")
def _not(m: Machine, k: Frame, goal: Term) -> Frame:
    # Even a frame that fails has a continuation, through which a throw finds its catch/3.
    return (call, (commit, (fail, k), m.push((otherwise, k))), goal)


@control("forall/2")
def _forall(m: Machine, k: Frame, condition: Term, action: Term) -> Frame:
    refuted = (commit, (fail, k), m.push((otherwise, k)))
    return (call, (_check_action, refuted, action), condition)


def _check_action(m: Machine, frame: Frame) -> Frame:
    return _not(m, frame[1], frame[2])


@control("tnot/1")
def _tnot(m: Machine, k: Frame, goal: Term) -> Frame:
    goal = callable_term(goal)
    if key_of(goal) not in m.engine.declarations.tabled:
        raise permission_error("tnot", "non_tabled_procedure", indicator(key_of(goal)))
    return _not(m, k, goal)


@relation("repeat/0")
def _repeat(m: Machine) -> Rows:
    return repeat(())


@control("call_nth/2")
def _call_nth(m: Machine, k: Frame, goal: Term, nth: Term) -> Frame | None:
    numbers = count(1)
    if type(nth) is not Ref:
        if type(nth) is not int or nth < 0:
            raise type_error("nonneg" if type(nth) is int else "integer", nth)
        if nth == 0:
            return None
        k = (commit, k, len(m.choices))
    return (call, (act, k, lambda: m.unify(nth, next(numbers))), goal)


@control("catch/3")
def _catch(m: Machine, k: Frame, goal: Term, catcher: Term, recovery: Term) -> Frame:
    return (call, (leave_catch, k, m.push((fail, k)), catcher, (call, k, recovery)), goal)


@control("call_cleanup/2")
def _call_cleanup(m: Machine, k: Frame, goal: Term, cleanup: Term) -> Frame:
    cleanup, height = callable_term(cleanup), m.push((fail, k))
    quiet = ("catch", cleanup, Ref(), "true")
    m.on_removal(height, lambda m, frame: _ignore(m, frame[1], quiet if frame[2] else cleanup))
    return (call, (leave, k, height), goal)


@builtin("throw/1")
def _throw(m: Machine, ball: Term) -> bool:
    raise instantiation_error() if type(ball) is Ref else PrologError(ball)


@control(" ".join(f">>/{arity}" for arity in range(2, 10)))
def _lambda(m: Machine, k: Frame, parameters: Term, body: Term, *given: Term) -> Frame | None:
    """`Free/[X1, ...]>>Body`, whose variables are fresh at each call unless they are free."""
    renaming = Renaming()
    if is_compound(parameters, "/", 2):
        renaming.update((variable, variable) for variable in variables(parameters[1]))
        parameters = parameters[2]
    _, parameters, body = substitute((">>", parameters, body), renaming.__getitem__)
    names = items(parameters)
    if len(names) > len(given):
        raise domain_error("lambda_parameters", (">>", parameters, body))
    if not unify_all(names, given[: len(names)], m.record):
        return None
    return _call(m, k, body, *given[len(names) :])


@control("phrase/2 phrase/3")
def _phrase(m: Machine, k: Frame, body: Term, tokens: Term, rest: Term = NIL) -> Frame:
    for given in tokens, rest:
        if not is_compound(given, "[|]", 2):
            check_partial_list(given)
    body = unqualified(body)
    if body is not NIL and type(body) is not String:
        callable_term(body)
    return (call, k, translate_body(resolve(body), tokens, rest))
