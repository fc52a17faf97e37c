"""The gradient against finite differences, and what training promises."""

import random
from dataclasses import replace
from itertools import count, product

import numpy as np
import pytest
from scipy.special import logsumexp

import fraclog
from fraclog.planes import training, tuning
from fraclog.planes.facts import HEAD
from fraclog.planes.gaps import FactLeaves, turns_along
from fraclog.planes.gradient import Contrast, add_gradient
from fraclog.planes.space import Space
from tests.planes import families, plain
from tests.seeds import seeds

FACTS = [("p", "a", "b", "c"), ("q", "d", "a", "e"), ("p", "e", "d", "b")]
PATHS = [HEAD, "L", "RL", "RR"]
MARGIN, HEAD_WEIGHT = 0.7, 3.0
LOG_CHANCES = {"a": -0.5, "b": 0.0, "d": -1.0}  # the sample of constants


def plain_loss(planes):
    loss = 0.0
    for fact, place in product(FACTS, range(4)):
        own, twin = fact[place], fact[place % 3 + 1]
        handicaps = LOG_CHANCES | {twin: -MARGIN, own: 0} if place else {"p": 0, "q": 0}
        gaps = {
            symbol: plain.gap(planes, (*fact[:place], symbol, *fact[place + 1 :])) + handicap
            for symbol, handicap in handicaps.items()
        }
        weight = 1 if place else HEAD_WEIGHT
        loss += weight * (gaps[own] + logsumexp([-gap for gap in gaps.values()]))
    return loss


def slopes_of(planes, least_share, rng):
    names = [getattr(symbol, "name", symbol) for symbol in planes.symbols]
    rows = np.array([[names.index(name) for name in fact] for fact in FACTS])
    leaves = FactLeaves(np.arange(3).repeat(4), rows.ravel(), np.tile(np.arange(4), 3))
    heads, constants = (np.flatnonzero(test(leaves.paths, 0)) for test in (np.equal, np.greater))
    sample = np.array([names.index(name) for name in LOG_CHANCES])
    chances = np.array(list(LOG_CHANCES.values()), np.float32)
    contrasts = [
        Contrast(leaves.take(constants), rows[:, [2, 3, 1]].ravel(), MARGIN, sample, chances, 1.0),
        Contrast(
            leaves.take(heads),
            rows[:, 0].copy(),
            MARGIN,
            np.unique(rows[:, 0]),
            0 * chances,
            HEAD_WEIGHT,
        ),
    ]
    discs = Space.of(planes).discs
    slopes, turns = np.zeros_like(discs), turns_along(planes.maps, PATHS)
    add_gradient(slopes, leaves, contrasts, discs, turns, rng, jitter=0, least_share=least_share)
    return slopes


def test_the_gradient_matches_finite_differences():
    planes = plain.random_planes(FACTS, count=2)
    slopes = slopes_of(planes, 0.0, np.random.default_rng(0))
    assert np.count_nonzero(slopes) == slopes.size
    for symbol, axis, plane in np.ndindex(slopes.shape):
        losses = []
        for step in (1e-3, -1e-3):
            centers, radii = planes.centers.copy(), planes.radii.copy()
            if axis == 2:
                radii[symbol, plane] += step
            else:
                centers[symbol, plane, axis] += step
            losses.append(plain_loss(replace(planes, centers=centers, radii=radii)))
        assert slopes[symbol, axis, plane] == pytest.approx(
            (losses[0] - losses[1]) / 2e-3, abs=5e-3
        )


def test_sampling_small_shares_leaves_the_gradient_unbiased():
    planes, rng = plain.random_planes(FACTS), np.random.default_rng(0)
    exact = slopes_of(planes, 0.0, rng)
    samples = np.array([slopes_of(planes, 0.3, rng) for _ in range(400)])
    assert np.abs(samples[0] - exact).max() > 0.3
    assert samples.mean(axis=0) == pytest.approx(exact, abs=0.1)


@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("vocabulary", ["plain", "gendered"])
def test_a_familys_missing_facts_are_among_the_first_twenty(vocabulary, seed):
    text, left_out = families.with_ten_left_out(1000 + seed, vocabulary, 250)
    kb = fraclog.loads(text)
    assert kb.generalise().beats_counting
    assert len({each.fact for each in kb.suggest(k=20)} & set(left_out)) >= 7


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(tuning, "FEWEST_STEPS", 60)
    monkeypatch.setattr(tuning, "FEWEST_TRIAL_STEPS", 30)


def test_random_facts_are_reported_as_no_better_than_counting(brief):
    rng = random.Random(0)
    facts = [(rng.choice("pqr"), rng.randrange(80), rng.randrange(80)) for _ in range(600)]
    assert "no better than counting" in str(
        fraclog.loads(plain.program(facts)).generalise(planes=16)
    )


def test_a_seed_fixes_the_planes_on_several_threads_with_sampled_candidates(brief, monkeypatch):
    monkeypatch.setattr(training, "FEWEST_FACTS_TO_SPLIT", 1)
    monkeypatch.setattr(training, "CANDIDATES", 16)
    kb, arrays = fraclog.loads(families.with_ten_left_out(0, "mixed", 200)[0]), []
    for seed in (1, 1, 2):
        assert kb.generalise(planes=32, seed=seed).beats_counting
        arrays.append(kb.vectors().array)
    assert np.array_equal(arrays[0], arrays[1]) and not np.array_equal(arrays[0], arrays[2])


def test_the_report_counts_what_is_left_out_and_goals_teach(brief):
    kb = fraclog.loads(
        f"p(a, b). p(a, b). p(b, c). p(c, d). same(X, X). big({list(range(99))}). rain. "
        "two(X, Z) :- p(X, Y), p(Y, Z). one(X) :- p(X, _)."
    )
    report = kb.generalise(planes=4)
    assert report.left_out == {"rules": 2, "facts with variables": 1, "very large facts": 1}
    assert report.facts == 4
    with pytest.raises(fraclog.FraclogError, match=r"two/2.*name it as a goal"):
        kb.suggest("two(a, X)")
    assert kb.generalise("two(X, Y)", "one/1", planes=4).facts == 4 + 2 + 3
    assert {each.fact for each in kb.suggest("two(a, X), atom(X)")} == {"two(a,b)", "two(a,d)"}


@pytest.mark.parametrize("step", [20, 40, 100])
def test_ctrl_c_keeps_what_has_been_learned(step, brief, monkeypatch):
    steps = count()

    def interrupt():
        if next(steps) == step:
            raise KeyboardInterrupt

    kb = fraclog.loads(families.with_ten_left_out(0, "mixed", 200)[0])
    with monkeypatch.context() as patch:
        patch.setattr(tuning, "check_budget", interrupt)
        report = kb.generalise(planes=32)
    assert report.stopped == "interrupted" and next(steps) == step + 1
    itself = kb.evaluate(kb)
    assert itself.mrr > 2 * itself.counting.mrr


def test_training_keeps_to_its_time(monkeypatch):
    clock = count()
    monkeypatch.setattr(tuning, "monotonic", lambda: next(clock))
    report = fraclog.loads(plain.program(FACTS)).generalise(planes=4, seconds=100)
    assert report.stopped == "out of time" and 90 < next(clock) < 110


@pytest.mark.parametrize(
    ("text", "goals", "options", "message"),
    [
        ("rain. p(a). q(X) :- p(X).", [], {}, "nothing to generalise from"),
        ("p(a). p(b).", [], {"planes": 0}, "number of planes"),
        ("p(a). p(b).", [], {"planes": 10**6}, "FRACLOG_MAX_PLANES"),
        ("p(a). p(b).", [], {"seed": -1}, "seed"),
        ("p(a). p(b).", [], {"seconds": 0}, "positive number"),
        ("p(a). p(b).", ["X"], {}, "expected one goal"),
        ("p(a). p(b).", [64], {}, "a goal is text"),
        ("p(a). p(b).", ["between(1, inf, X)"], {}, "FRACLOG_MAX_PLANE_ANSWERS"),
    ],
)
def test_refusals(text, goals, options, message, monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_PLANE_ANSWERS", "100")
    with pytest.raises(fraclog.FraclogError, match=message):
        fraclog.loads(text).generalise(*goals, **options)
