"""What `learn` reaches. Budgets are in steps, so no result depends on the machine's speed."""

from math import inf

import numpy as np
import pytest

import fraclog
from tests.fitting.programs import SIX, biclique, family, fitted, numerals, planar
from tests.plain import decode
from tests.seeds import seeds

pytestmark = pytest.mark.filterwarnings("ignore:no numbering", "error::RuntimeWarning")

NESTED = ["likes(ann,tea)", "likes(bob,jam)", "says(bob,likes(ann,tea))"]


def surplus_after(steps, facts, seed):
    try:
        return surplus(fitted(facts, "learn", seed, steps).model)
    except fraclog.FitError:
        return inf


def nearly_all(outcomes):
    """Four seeds in five. A quick run has one seed, which must then succeed."""
    return np.mean(outcomes) >= 0.8


def surplus(model):
    return len(model.labels) - len(set(model.labels))


@pytest.mark.parametrize("seed", seeds(1))
def test_learn_stops_by_itself_with_a_margin_of_a_tenth(seed):
    kb = fitted(SIX, "learn", seed)
    assert len(kb.model.radii) == 7
    circle = 0.1 * np.column_stack([f(np.linspace(0, 2 * np.pi, 60)) for f in (np.cos, np.sin)])
    for fact in SIX:
        (tree,) = set(decode(kb.model, kb.encode(fact) + circle))
        assert tree is not None


@pytest.mark.parametrize(
    ("make", "steps"),
    [
        (lambda seed: biclique(5 + seed % 3, 7), 600),
        (lambda seed: planar(50, seed), 200),
        (lambda seed: numerals(4), 1000),
        (lambda seed: NESTED, 400),
    ],
    ids=["biclique", "planar", "numerals", "nested"],
)
def test_learn_reaches_one_disc_for_each_symbol(make, steps):
    assert nearly_all([surplus_after(steps, make(seed), seed) == 0 for seed in seeds(1)])


def test_a_family_needs_a_second_disc_only_for_each_parent():
    assert nearly_all([surplus_after(800, family(8, seed), seed) <= 16 for seed in seeds(1)])


def test_editing_takes_discs_away():
    early, late = (fitted(family(3, 0), "learn", 0, steps).model for steps in (400, 5000))
    assert len(late.radii) < len(early.radii)
