"""Evaluating, comparing and counting."""

from fraclog.prolog.builtins.arguments import integer, items, natural
from fraclog.prolog.engine.arithmetic import COMPARISONS, evaluate, generator
from fraclog.prolog.engine.linking import BOXING, Box, unboxed
from fraclog.prolog.engine.machine import Frame, PrologMachine
from fraclog.prolog.engine.registry import BUILTINS, builtin, control, pure, pure_test
from fraclog.prolog.errors import type_error
from fraclog.prolog.terms import Ref, Term, deref, make_list
from fraclog.prolog.terms.order import variant_key
from fraclog.prolog.terms.walks import is_compound
from fraclog.support.budget import CELL_BYTES, paced, reserve


@builtin("is/2")
def _is(m: PrologMachine, result: Term, expression: Term) -> bool:
    """is(?Number, +Expression): Number is the value of the arithmetic Expression."""
    return m.unify(result, evaluate(expression))


_COMPARISON_HELP = {
    "<": "less than",
    ">": "greater than",
    "=<": "at most",
    ">=": "at least",
    "=:=": "equal to",
    "=\\=": "not equal to",
}


def _register_comparison(name: str) -> None:
    test = COMPARISONS[name]

    def comparison(m: PrologMachine, left: Term, right: Term) -> bool:
        return test(evaluate(left), evaluate(right))

    comparison.__doc__ = f"{name}(+X, +Y): The value of X is {_COMPARISON_HELP[name]} that of Y."
    pure_test(f"{name}/2")(comparison)


for _name in COMPARISONS:
    _register_comparison(_name)


@pure("succ/2")
def _succ(m: PrologMachine, number: Term, successor: Term) -> bool:
    """succ(?Number, ?Next): Next is Number + 1, and neither is negative."""
    if type(number) is Ref:
        return natural(successor) > 0 and m.unify(number, successor - 1)
    natural(number)
    if type(successor) is not Ref:
        natural(successor)
    return m.unify(successor, number + 1)


@pure("plus/3")
def _plus(m: PrologMachine, left: Term, right: Term, total: Term) -> bool:
    """plus(?Left, ?Right, ?Total): Total is Left + Right, and any two give the third."""
    for argument in left, right, total:
        if type(argument) is not Ref:
            integer(argument)
    if type(left) is Ref:
        return m.unify(left, integer(total) - integer(right))
    if type(right) is Ref:
        return m.unify(right, integer(total) - integer(left))
    return m.unify(total, integer(left) + integer(right))


@control("between/3")
def _between(m: PrologMachine, k: Frame, low: Term, high: Term, number: Term) -> Frame | None:
    """between(+Low, +High, ?Number): Number is an integer from Low to High, which may be inf."""
    integer(low)
    last = None if high in ("inf", "infinite") else integer(high)
    if type(number) is not Ref:
        is_within = low <= integer(number) and (last is None or number <= last)
        return k if is_within else None
    if last is not None and low > last:
        return None
    return _count(m, (_count, k, number, low, last))


def _count(m: PrologMachine, frame: Frame) -> Frame | None:
    _, k, variable, value, last = frame
    if value != last:
        m.counted += last is None  # an endless loop must meet a limit on inferences
        m.choices.append((len(m.trail), (_count, k, variable, value + 1, last)))
    variable.value = value
    return None if m.record(variable) else k


def _between_into(m: PrologMachine, k: Frame, low: Term, high: Term, box: Box) -> Frame | None:
    low, high = deref(low), deref(high)
    if type(low) is int and type(high) is int:
        m.counted += 1
        return _count_into(m, (_count_into, k, box, low, high)) if low <= high else None
    return (BUILTINS["between", 3], k, *unboxed([low, high, box], (2,)))


def _count_into(m: PrologMachine, frame: Frame) -> Frame:
    _, k, box, value, last = frame
    if value != last:
        m.counted += 1
        m.choices.append((len(m.trail), (_count_into, k, box, value + 1, last)))
    box.value = value
    return k  # type: ignore[no-any-return]


BOXING[BUILTINS["between", 3], (2,)] = _between_into


@builtin("set_random/1")
def _set_random(m: PrologMachine, option: Term) -> bool:
    """set_random(+Option): With seed(Seed), make the random numbers that follow repeatable."""
    if not is_compound(option, "seed", 1):
        raise type_error("random_option", option)
    generator().seed(None if m.unify(option[1], "random") else repr(variant_key(option)))
    return True


@builtin("$random_member/2")
def _random_member(m: PrologMachine, item: Term, whole: Term) -> bool:
    """The work of the library's random_member/2, in one walk of the list."""
    choices = items(whole)
    return bool(choices) and m.unify(item, choices[generator().randrange(len(choices))])


@builtin("$randset/3")
def _randset(m: PrologMachine, count: Term, high: Term, numbers: Term) -> bool:
    """The work of the library's randset/3, by Floyd's sampling (Bentley and Floyd 1987).

    Its cost does not depend on `high`, which may be more than `random.sample` can take.
    """
    if natural(count) > integer(high):
        return False
    reserve(count * CELL_BYTES)
    draw = generator().randint
    chosen: set[int] = set()
    for top in paced(range(high - count + 1, high + 1)):
        drawn = draw(1, top)
        chosen.add(top if drawn in chosen else drawn)
    return m.unify(numbers, make_list(sorted(chosen)))
