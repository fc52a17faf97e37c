"""The example programs, against their known answers and against SWI-Prolog."""

import re
import shutil
from pathlib import Path

import pytest

from tests.prolog.engines import answers, engine_of
from tests.prolog.table import fraclog_outcome, swipl_outcomes

KNOWN = {
    "family": ("sister_of(alice, X)", ["edward"]),
    "zebra": ("owns(X, zebra) ; drinks(X, water)", ["japanese", "norwegian"]),
    "queens": ("aggregate_all(count, queens(8, _), X)", [92]),
    "grammar": ("phrase(sentence(_), [some, mice, X])", ["sleep"]),
    "routes": ("distance(workington, durham, X)", [33 + 58 + 18]),
}


def text_of(name):
    return (Path(__file__).parents[2] / "examples" / f"{name}.pl").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", KNOWN)
def test_an_example_gives_its_known_answer(name):
    goal, expected = KNOWN[name]
    assert answers(engine_of(text_of(name)), goal) == expected


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
@pytest.mark.parametrize("name", KNOWN)
def test_the_goals_that_it_suggests_agree_with_swipl(name):
    text = text_of(name)
    goals = re.findall(r"\?- (.*)", text)
    for goal, outcome in zip(goals, swipl_outcomes((text, goal) for goal in goals), strict=True):
        assert sorted(fraclog_outcome(engine_of(text), goal).split(" ; ")) == sorted(
            outcome.split(" ; ")
        )
