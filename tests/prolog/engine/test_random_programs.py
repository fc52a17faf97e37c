"""Random rules full of cuts and branches: interpreted, compiled, and run by SWI-Prolog."""

import random
import shutil

import pytest

from fraclog.prolog.engine import procedures
from tests.prolog.engines import engine_of
from tests.prolog.table import fraclog_outcome, swipl_outcomes
from tests.seeds import seeds

GOAL = "p0(X, Y), \\+ cyclic_term(X-Y)"


def term(rng, names, depth=2):
    kind = rng.random()
    if kind < 0.55:
        return rng.choice(names)
    if kind < 0.85 or depth == 0:
        return rng.choice(["a", "b", "1", "2", "[]"])
    # Variables inside compounds are anonymous or in the head, so that cycles are rare.
    inner = [term(rng, ["_", "H"], depth - 1) for _ in range(2)]
    return rng.choice(["f({}, {})", "[{}|{}]"]).format(*inner)


def body(rng, level, depth=3):
    def part():
        return body(rng, level, depth - 1)

    x, y = (term(rng, "ABCD") for _ in range(2))
    if depth and rng.random() < 0.7:
        shapes = ["({}, {})"] * 5 + ["({} ; {})"] * 2 + ["({} -> {} ; {})"] * 2
        shapes += ["({} -> {})", "({} *-> {} ; {})", "\\+ ({})", "call(({}))", "once(({}))"]
        return rng.choice(shapes).format(part(), part(), part())
    goals = [f"{x} = {y}", f"{x} \\= {y}", f"{x} \\== {y}", f"nonvar({x})", "!", "true"]
    goals += [f"n({x})", f"n({y})", f"write({rng.randrange(10)})"]
    return rng.choice(goals + [f"p{level + 1}({x}, {y})"] * 3 * (level < 2))


def program(seed):
    rng = random.Random(seed)
    clauses = [":- style_check(-singleton).", "n(1). n(a). n(f(_, 2))."]
    for level in range(3):
        for _ in range(3):
            head = f"p{level}({term(rng, 'AB')}, {term(rng, 'AB')})"
            clauses.append(f"{head}." if rng.random() < 0.2 else f"{head} :- {body(rng, level)}.")
    return "\n".join(clauses)


@pytest.mark.parametrize("seed", seeds(25))
def test_compiled_rules_agree_with_interpreted_ones(seed, monkeypatch):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", 1e18)
    interpreted = fraclog_outcome(engine_of(program(seed)), GOAL)
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", 0)
    assert fraclog_outcome(engine_of(program(seed)), GOAL) == interpreted


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
def test_answers_and_output_agree_with_swipl():
    programs = [program(seed) for seed in seeds(25)]
    outcomes = swipl_outcomes((text, GOAL) for text in programs)
    for text, outcome in zip(programs, outcomes, strict=True):
        assert fraclog_outcome(engine_of(text), GOAL) == outcome, text
