"""Random tabled programs, moded and mutually recursive, against SWI-Prolog."""

import math
import random
import shutil

import pytest

from fraclog.prolog.engine import procedures
from tests.prolog.engines import engine_of
from tests.prolog.table import fraclog_outcome, swipl_outcomes
from tests.seeds import seeds

pytestmark = pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")

NODES = ["a", "b", "c", "1", "2", "f(a)", "[b]"]

# In these, P and Q stand for plain tables and M and N for moded ones. All are monotone, so the
# answers do not depend on the order of evaluation.
PLAIN_RULES = [
    "{P}(X, Y) :- e(X, Y, _).",
    "{P}(X, Y) :- {Q}(Y, X).",
    "{P}(X, Y) :- {Q}(X, Z), e(Z, Y, _).",
    "{P}(X, Y) :- e(X, Z, _), {Q}(Z, Y).",
    "{P}(X, Y) :- {P}(X, Z), {Q}(Z, Y), X \\== Y.",
    "{P}(X, Y) :- e(X, Z, W), ( W > 4 -> {Q}(Z, Y) ; via(Z, Y) ).",
    "{P}(X, Y) :- member(X, [a, 1]), wrapped(X, T), T = [w(Z)|_], {Q}(Z, Y), once(e(Y, _, _)).",
    "{P}(X, Y) :- catch(({Q}(X, Z), call(e(Z), Y, _)), _, fail).",
    "{P}(X, Y) :- {Q}(X, Y), \\+ lower(Y).",
    "{P}(X, Y) :- {M}(X, Y, _).",
]
MODED_RULES = [
    "{M}(X, Y, C) :- e(X, Y, C).",
    "{M}(X, Y, C) :- {N}(X, Z, A), e(Z, Y, B), {combine}.",
    "{M}(X, Y, C) :- e(X, Z, A), {N}(Z, Y, B), {combine}.",
    "{M}(X, Y, C) :- {M}(X, Z, A), {N}(Z, Y, B), {combine}.",
    "{M}(X, Y, 7) :- {P}(Y, X).",
]
MODES = [
    ("min", "C is A + B"),
    ("max", "C is min(A, B)"),
    ("lattice(union_of_bits/3)", "C is A \\/ B"),
    ("po('=<'/2)", "C is A + B"),
]
HELPERS = """
via(X, Y) :- e(X, Z, _), p0(Z, Y).
wrapped(X, [w(Y)|Rest]) :- e(X, Y, _), numlist(1, 2, Rest).
union_of_bits(A, B, C) :- C is A \\/ B.
lower(X) :- e(a, X, _).
lower(X) :- lower(Y), e(Y, X, W), W < 4.
% Each source has one derivation, however often its target is reached.
total(Y, W) :- reached(X), e(X, Y, W).
reached(a).
reached(X) :- total(X, _).
% Only which keys there are is defined.
latest(a, start).
latest(Y, X) :- latest(X, _), X \\== 2, e(X, Y, _), Y \\== a, Y @> X.
"""


def program(seed):
    rng = random.Random(seed)
    mode, combine = rng.choice(MODES)
    rules = []
    for template in rng.choices(PLAIN_RULES, k=7) + rng.choices(MODED_RULES, k=5):
        names = {name: f"p{rng.randrange(3)}" for name in "PQ"}
        names |= {name: f"m{rng.randrange(2)}" for name in "MN"}
        rules.append(template.format(combine=combine, **names))
    rules += [f"p{n}({rng.choice(NODES)}, {rng.choice(NODES)})." for n in range(3)]
    rules += [f"m{n}({rng.choice(NODES)}, {rng.choice(NODES)}, 8)." for n in range(2)]
    rng.shuffle(rules)
    rules.sort(key=lambda rule: rule[:2])
    edges = {(rng.choice(NODES), rng.choice(NODES)): rng.randint(1, 9) for _ in range(9)}
    return "\n".join(
        [
            ":- table p0/2, p1/2, p2/2, lower/1, reached/1, total(_, sum), latest(_, last).",
            f":- table m0(_, _, {mode}), m1(_, _, {mode}).",
            *(f"e({x}, {y}, {weight})." for (x, y), weight in edges.items()),
            *rules,
            HELPERS,
        ]
    )


def query(seed):
    """Several calls in a row, so that each meets the tables that the others have left."""
    rng = random.Random(seed)
    calls = ["p0(_X, _Y)", "p1(a, _Y)", "p2(_X, b)", "p1(_X, _X)", "m0(a, _X, _Y)"]
    calls += ["(m1(_A, _B, _Y), _X = _A-_B)", "total(_X, _Y)", "latest(_X, _)"]
    rng.shuffle(calls)
    return ", ".join(
        f"findall(_X-_Y, ({call}, ignore(_X = any), ignore(_Y = any)), _L{n}), msort(_L{n}, L{n})"
        for n, call in enumerate(calls)
    )


@pytest.mark.parametrize("calls_before_compiling", [0, math.inf])
def test_random_tabled_programs_agree_with_swipl(calls_before_compiling, monkeypatch):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", calls_before_compiling)
    jobs = [(program(seed), query(seed)) for seed in seeds(6)]
    for (text, goal), expected in zip(jobs, swipl_outcomes(jobs), strict=True):
        assert expected.startswith("L0 = ")
        assert fraclog_outcome(engine_of(text), goal) == expected, text
