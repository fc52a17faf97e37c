"""Evaluating, comparing and counting."""

from collections.abc import Callable
from itertools import count

from fraclog.prolog.builtins.arguments import integer, natural
from fraclog.prolog.engine.arithmetic import COMPARISONS, Number, evaluate, generator
from fraclog.prolog.engine.machine import Frame, Machine
from fraclog.prolog.engine.registry import builtin, control
from fraclog.prolog.errors import domain_error
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.order import variant_key
from fraclog.prolog.terms.walks import is_compound


@builtin("is/2")
def _is(m: Machine, result: Term, expression: Term) -> bool:
    return m.unify(result, evaluate(expression))


def _comparing(test: Callable[[Number, Number], bool]) -> Callable[..., bool]:
    return lambda m, left, right: test(evaluate(left), evaluate(right))


for _name, _test in COMPARISONS.items():
    builtin(f"{_name}/2")(_comparing(_test))


@builtin("succ/2")
def _succ(m: Machine, number: Term, successor: Term) -> bool:
    if type(number) is Ref:
        return natural(successor) > 0 and m.unify(number, successor - 1)
    if type(successor) is not Ref:
        natural(successor)
    return m.unify(successor, natural(number) + 1)


@builtin("plus/3")
def _plus(m: Machine, left: Term, right: Term, total: Term) -> bool:
    if type(left) is Ref:
        return m.unify(left, integer(total) - integer(right))
    if type(right) is Ref:
        return m.unify(right, integer(total) - integer(left))
    return m.unify(total, integer(left) + integer(right))


@control("between/3")
def _between(m: Machine, k: Frame, low: Term, high: Term, number: Term) -> Frame | None:
    integer(low)
    last = None if high in ("inf", "infinite") else integer(high)
    if type(number) is not Ref:
        return k if low <= integer(number) and (last is None or number <= last) else None
    numbers = count(low) if last is None else range(low, last + 1)
    return m.branch(k, ((_bind, k, number, value) for value in numbers))


def _bind(m: Machine, frame: Frame) -> Frame | None:
    _, k, variable, variable.value = frame
    return None if m.record(variable) else k


@builtin("set_random/1")
def _set_random(m: Machine, option: Term) -> bool:
    if not is_compound(option, "seed", 1):
        raise domain_error("random_option", option)
    generator().seed(None if m.unify(option[1], "random") else repr(variant_key(option)))
    return True
