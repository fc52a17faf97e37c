"""The table of cases holds for fraclog, however it runs its rules, and for SWI-Prolog."""

import shutil
from functools import cache

import pytest

from fraclog.prolog.engine import procedures
from tests.prolog.engines import engine_of
from tests.prolog.table import cases, fraclog_outcome, swipl_outcomes

CASES = list(cases())
ON_RULES = [case for case in CASES if case.place.startswith(("control", "exceptions", "tabling"))]
OF_NUMBERS_AND_DIF = [case for case in CASES if case.place.startswith(("arithmetic", "terms"))]


@cache
def shared_engine(program, way):
    return engine_of(program)


def outcome(case, **way):
    changes_it = case.place.startswith("database")
    engine = engine_of(case.program) if changes_it else shared_engine(case.program, tuple(way))
    engine.tables.clear()
    engine.column = 0
    return fraclog_outcome(engine, case.goal, **way)


def each(chosen):
    return pytest.mark.parametrize("case", chosen, ids=[case.place for case in chosen])


@each(CASES)
def test_fraclog_gives_the_expected_answers(case):
    assert outcome(case) == case.expected, case.goal


@each(ON_RULES + OF_NUMBERS_AND_DIF)
def test_so_does_the_goal_as_the_body_of_a_compiled_rule(case, monkeypatch):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", 0)
    assert outcome(case, as_rule=True) == case.expected, case.goal


@each(ON_RULES)
def test_so_does_the_prover(case):
    assert outcome(case, proving=True) == case.expected, case.goal


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
def test_swipl_gives_the_expected_answers():
    outcomes = swipl_outcomes((case.program, case.goal) for case in CASES)
    assert dict(zip((case.place for case in CASES), outcomes, strict=True)) == {
        case.place: case.expected for case in CASES
    }
