"""Random programs, interpreted, compiled whole, by rule and by goal, and run by SWI-Prolog."""

import math
import random
import shutil
from itertools import product

import pytest

from fraclog.prolog.engine import control, procedures
from tests.prolog.engines import engine_of
from tests.prolog.table import fraclog_outcome, swipl_outcomes
from tests.seeds import seeds

LEVELS = 3
CONSTANTS = ["a", "b", "0", "1", "2", "[]"]
RARE_CONSTANTS = [*"cdefghijklm", "1.0", "-1", '"a"', "f(a)", "[1, 2]", "[2, a, 1]"]
QUERIES = ["_, _, _", "1, _, _", "a, _, 1", "[1, 2], _, _", "2, 1, _", "f(_, 1), [_|_], _"]

HELPERS = """
:- style_check(-singleton), style_check(-no_effect), style_check(-var_branches).
n(1). n(a). n(f(_, 2)). n(0).
:- dynamic d/2.
d(1, _). d(f(X, a), X) :- n(X), \\+ i(X). d(a, [_|T]) :- T.
i(0). i(2). i(-3). i(1.5).
total([], 0).
total([X|Xs], T) :- ( integer(X) -> total(Xs, S), T is S + X ; total(Xs, T) ).
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).
"""

# SWI-Prolog compiles a lambda as if no variable in it could have a value, once yall is loaded. And
# it loses some of the unifications that it moves into a head.
UNEXPANDED = ":- retractall(system:goal_expansion(_, _)), set_prolog_flag(optimise_unify, false)."


def term(rng, names, depth=2):
    kind = rng.random()
    if kind < 0.6:
        return rng.choice(names)
    if kind < 0.8 or depth == 0:
        return rng.choice(CONSTANTS if kind < 0.75 else RARE_CONSTANTS)
    inner = [term(rng, ["_", *names], depth - 1) for _ in range(2)]
    return rng.choice(["f({}, {})", "[{}|{}]"]).format(*inner)


def expression(rng, name, depth=2):
    if depth == 0 or rng.random() < 0.4:
        return rng.choice([name, name, "1", "2", "-2"])
    operator = rng.choice(["+", "-", "*"] * 3 + ["mod", "//", "rem", "div", "/\\", "xor"])
    return f"({expression(rng, name, depth - 1)} {operator} {expression(rng, name, depth - 1)})"


def simple_goal(rng, level):
    x, y, z = (term(rng, "ABCDE") for _ in range(3))
    u, v = rng.sample("ABCDE", 2)
    comparison = f"{expression(rng, u)} {rng.choice(['<', '>=', '=:='])} {rng.choice('012')}"
    return rng.choice(
        [
            *[f"{u} = {y}", f"{x} = {y}", f"{x} \\= {y}", f"{x} == {y}", f"{x} \\== {y}"],
            *[f"{test}({u})" for test in ("var", "nonvar", "atomic", "compound")],
            *["!", "!", "true", f"n({x})", f"n({u})", f"write({rng.randrange(10)})"],
            *[f"(number({u}), {comparison})", f"(i({u}), {y} is {expression(rng, u)})"],
            *[f"(nonvar({u}), functor({u}, {v}, {y}))", f"functor({u}, f, 2)"],
            # SWI-Prolog misses answers if an unbound place is also in the term, so none is.
            *[f"arg({rng.choice('_13')}, f({x}, {y}), {z})", f"dif({u}, {y})"],
            f"(between(0, 2, {v}), arg({v}, f({x}, {y}), {z}))",
            *[f"total([1, a, 2], {x})", f"app({x}, {y}, [1, 2])", f"app([{u}], {y}, {v})"],
            *[f"call(app({x}), {u}, [1, 2])", f"({u} = total([1]), call({u}, {v}))"],
            *[f"memberchk({x}, [{y}, {z}, 1])", f"copy_term({x}, {u})", f"f({x}) =.. [{u}, {v}]"],
            *[f"msort([2-b, 1-a, 2-a], {x})", f"succ(1, {u})", f"call(app, [{x}], {y}, {v})"],
            *[f"call(n, {x})", f"call(=, {u}, {y})", f"clause(d({x}, {u}), {v})"],
            *[f"p{level + 1}({x}, {y}, {z})", f"p{level + 1}({x}, {u}, {v})"]
            * (4 if level + 1 < LEVELS else 0),
        ]
    )


def body(rng, level, depth=3):
    if depth == 0 or rng.random() < 0.35:
        return simple_goal(rng, level)
    shapes = ["({}, {})"] * 8 + ["({} ; {})", "({} -> {} ; {})"] * 2
    shapes += ["({} -> {})", "({} *-> {} ; {})", "\\+ ({})", "call(({}))", "once(({}))"]
    shapes += ["ignore(({}))", "forall({}, {})", "findall(A, ({}, {}), E)", "catch({}, _, {})"]
    shapes += ["findall(f(A, B), {}, E, D)", "aggregate_all(count, {}, E)"]
    shapes += ["bagof(A, B^C^D^E^({}, {}), E)", "bagof(A, A^B^C^D^({}), D)"]
    shapes += ["maplist([A]>>({}), [B, 1])", "call({{B}}/[f(C, _), D]>>({}), A, E)"]
    return rng.choice(shapes).format(*(body(rng, level, depth - 1) for _ in range(3)))


def clause(rng, level):
    head = f"p{level}({', '.join(term(rng, 'ABC') for _ in range(3))})"
    if rng.random() < 0.25:
        return f"{head}."
    # A switch looks at the unifications that a body starts with.
    first = [
        f"{rng.choice('ABC')} = {term(rng, 'ABCD')}, " for _ in range(rng.choice([0, 0, 1, 2]))
    ]
    return f"{head} :- {''.join(first)}{body(rng, level)}."


def program(seed):
    rng = random.Random(seed)
    sizes = [rng.choice([1, 2, 3, 3, 4, 6, 30]) for _ in range(LEVELS)]
    clauses = [clause(rng, level) for level, size in enumerate(sizes) for _ in range(size)]
    # A compiled caller passes its new variables as boxes, which a query does not.
    clauses.append("boxed(X, Y, Z) :- p0(X, A, B), A-B = Y-Z.")
    return HELPERS + "\n".join(clauses)


def goals():
    for name in "p0", "boxed":
        for arguments in QUERIES:
            # Cyclic terms cannot be shown, and dif/2's constraints are not.
            yield f"_G = {name}({arguments}), _G, acyclic_term(_G), copy_term(_G, Goal, _)"


def outcomes(seed):
    engine = engine_of(program(seed))
    return [fraclog_outcome(engine, goal) for goal in goals()]


@pytest.mark.parametrize("seed", seeds(25))
def test_compiled_code_agrees_with_the_interpreter(seed, monkeypatch):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", math.inf)
    monkeypatch.setattr(procedures, "_LOOPS", ())
    monkeypatch.setattr(procedures, "_SEARCH_LENGTHS", ())
    monkeypatch.setattr(control, "RERUNS_BEFORE_COMPILING", math.inf)
    interpreted = outcomes(seed)
    monkeypatch.setattr(control, "RERUNS_BEFORE_COMPILING", 1)
    assert outcomes(seed) == interpreted
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", 0)
    assert outcomes(seed) == interpreted
    monkeypatch.setattr(procedures, "MOST_COMPILED_FACTS", -1)
    assert outcomes(seed) == interpreted


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
def test_answers_and_output_agree_with_swipl(monkeypatch):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", 0)
    jobs = ((UNEXPANDED + program(seed), goal) for seed in seeds(25) for goal in goals())
    theirs = iter(swipl_outcomes(jobs))
    for seed in seeds(25):
        for goal, ours in zip(goals(), outcomes(seed), strict=True):
            expected = next(theirs)
            if "acyclic_term" not in ours:  # SWI-Prolog can copy a cyclic term
                assert ours == expected, f"{program(seed)}\n?- {goal}"


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
def test_compiled_soft_cuts_agree_with_swipl(monkeypatch):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", 0)
    conditions = ["X = 1", "fail", "(X = 1 ; X = 2)", "(W > 0 ; W > 1)", "m(X), X > W", "m(X), !"]
    conditions += ["(W > 1 -> m(X) ; X = 0)", "(m(X), X > W *-> true ; W < 2)", "\\+ m(W)"]
    branches = ["m(Y)", "m(Y), !", "W > 1", "(Y = a ; Y = b)"]
    texts = [
        f"""
        m(1). m(2).
        s(W, X, Y) :- (W = 0 ; m(W)), ({condition} *-> {then} ; {other}), W \\== Y.
        s(W, X, last) :- m(W), ({condition} *-> true).
        """
        for condition, then, other in product(conditions, branches, branches)
    ]
    ours = [fraclog_outcome(engine_of(text), "s(W, X, Y)") for text in texts]
    assert ours == swipl_outcomes((UNEXPANDED + text, "s(W, X, Y)") for text in texts)
