"""What `fit` promises whatever the search finds: exactness, order, rules, budgets and refusals."""

import inspect
import random
import signal

import numpy as np
import pytest

import fraclog
from fraclog import FitError, FraclogError, FraclogWarning
from fraclog.fitting import fit
from fraclog.fitting.budget import StepBudget
from fraclog.fitting.draft import Draft
from fraclog.fitting.judge import Judge
from fraclog.fitting.problem import pose_problem
from tests.fitting.programs import SIX, biclique, decoded, family, spelt, text
from tests.seeds import seeds
from tests.shell.running import run

both = pytest.mark.parametrize("method", ["climb", "learn"])


def answers(kb, goal):
    return [answer["X"] for answer in kb.query(goal)]


def same(a, b):
    names = "weights", "biases", "centers", "radii", "labels"
    return all(np.array_equal(getattr(a, name), getattr(b, name)) for name in names)


def model_of(method, **settings):
    kb = fraclog.loads(text(SIX))
    kb.fit(method, **settings)
    return kb.model


@both
def test_seed_and_steps_decide_the_model(method):
    first, again, other = (model_of(method, seed=seed, steps=400) for seed in (1, 1, 2))
    assert same(first, again)
    assert not same(first, other)


def test_a_run_that_the_clock_ended_can_be_made_again_from_its_provenance(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr("fraclog.fitting.budget.monotonic", lambda: next(ticks))
    with pytest.warns(FraclogWarning, match="time ran out after 299 of the 5,000 steps"):
        timed = model_of("learn", seconds=300, steps=5000)
    assert same(timed, model_of("learn", seconds=10**5, steps=timed.provenance["steps"]))


@both
@pytest.mark.filterwarnings("error")
def test_rules_are_packed_beside_the_facts_and_in_order(method):
    kb = fraclog.loads("p(b). p(X) :- q(X). p(a). q(c). q(a). r(X) :- p(X), \\+ q(X).")
    kb.fit(method, steps=400)
    assert answers(kb, "p(X)") == ["b", "c", "a", "a"]
    assert answers(kb, "r(X)") == ["b"]
    assert np.count_nonzero(kb.model.labels == kb.model.symbols.index("a")) == 1


@both
def test_an_order_that_no_numbering_gives_is_reported(method):
    kb = fraclog.loads("p(a). p(b). q(b). q(a).")
    with pytest.warns(FraclogWarning, match="source order; the clauses of q/1 come in another"):
        kb.fit(method, steps=400)
    assert answers(kb, "p(X)") == answers(kb, "q(X)") == ["a", "b"]


@both
@pytest.mark.filterwarnings("error")
def test_duplicates_are_kept_in_their_places(method):
    kb = fraclog.loads("p(a). p(b). p(a). p(a).")
    kb.fit(method, steps=400)
    assert answers(kb, "p(X)") == ["a", "b", "a", "a"]
    assert decoded(kb.model) == spelt(["p(a)", "p(b)", "p(a)", "p(a)"])
    assert len(kb.model.radii) == 5


@both
@pytest.mark.filterwarnings("error")
def test_beside_a_rule_an_order_is_kept_that_shared_discs_cannot_give(method):
    kb = fraclog.loads("p(a). p(b). q(b). q(a). first(X) :- q(X), !.")
    kb.fit(method, steps=400)
    assert answers(kb, "first(X)") == ["b"]
    assert answers(kb, "p(X)") == ["a", "b"]


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.filterwarnings("error")
def test_a_program_with_a_rule_keeps_every_clause_in_its_place(seed):
    rng = random.Random(seed)
    facts = ["e({},{})".format(*rng.choices("abc", k=2)) for _ in range(6)]
    clauses = [*facts, "e(X,Y) :- f(X), f(Y)", "f(b)", "f(a)"]
    kb = fraclog.loads(text(rng.sample(clauses, len(clauses))))
    before = kb.columns("e(X, Y)")
    kb.fit("learn", seed=seed, steps=600)
    assert kb.columns("e(X, Y)") == before


def test_a_predicate_that_surplus_discs_would_reorder_is_packed(monkeypatch):
    # Which drafts cannot be numbered is a matter of chance, so here every draft is said to be one.
    monkeypatch.setattr(Judge, "_unordered", lambda judge, draft: {("p", 1)})
    kb = fraclog.loads("p(b). p(X) :- q(X). p(a). p(b). q(c). q(a).")
    kb.fit("learn", steps=300)
    assert answers(kb, "p(X)") == ["b", "c", "a", "a", "b"]


@both
@pytest.mark.parametrize(
    "source", ["", "p(a).", "p.", "p(X) :- q(X).", "p(_). p(a).", "p(1). p(1.0). p('1'). p([])."]
)
def test_small_programs_keep_their_clauses(method, source):
    kb = fraclog.loads(source)
    kb.fit(method, steps=200)
    certificate = kb.check()
    assert certificate.exact
    assert not certificate.reordered
    assert kb.model.provenance["method"] == method


def test_variables_lists_and_later_changes():
    kb = fraclog.loads(":- dynamic same/2. same(X, X). pair([a, b]).")
    kb.fit("learn", steps=400)
    kb.add("same(1, 2)")
    assert answers(kb, "same(1, X)") == [1, 2]
    assert answers(kb, "pair(X)") == [["a", "b"]]


@pytest.mark.parametrize(
    ("source", "method", "reason"),
    [
        ("p(a). e(a, b).", "climb", r"not e\(a, b\); use learn"),
        (text(biclique(4, 4)), "climb", "16 facts in 3 steps.*allow more steps, or use learn"),
        (text(family(4, 0)), "learn", "in 3 steps.*allow more steps, or use pack"),
        (f"n({'s(' * 3000}z{')' * 3000}).", "learn", r"n\(s\(s.*FRACLOG_MAX_FITTED_DEPTH"),
        (f"l({list(range(5000))}).", "learn", "too deep or wide"),
        (text(biclique(50, 50)), "learn", "FRACLOG_MAX_FITTED_FACTS"),
    ],
    ids=["binary", "climb's steps", "learn's steps", "deep", "long", "many"],
)
def test_a_failure_says_why_and_changes_nothing(source, method, reason):
    kb = fraclog.loads(source)
    before = kb.model
    with pytest.raises(FitError, match=reason):
        kb.fit(method, steps=3)
    assert same(kb.model, before)


@pytest.mark.parametrize(
    "setting", [{"seed": -1}, {"seed": 0.5}, {"seconds": 0}, {"seconds": np.nan}, {"steps": 0}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(FraclogError, match=f"{next(iter(setting))} must be"):
        fit([("p", "a")], "climb", **setting)


@pytest.mark.parametrize(("arguments", "verdict"), [("a", None), ("ab", "1 missing")])
def test_the_judge_believes_the_geometry_and_not_the_fitter(arguments, verdict):
    model = fit([("p", "a"), ("q", "b")], "climb")
    judge = Judge(pose_problem([("p", argument) for argument in arguments], 2), "climb")
    mine = [model.labels.tolist().index(model.symbols.index(s)) for s in judge.problem.symbols]
    weights = np.dstack([model.weights, model.biases])
    discs = np.column_stack([model.centers, model.radii])[mine]
    facts = judge.problem.facts
    judge.offer(Draft(weights, discs, np.arange(len(mine)), facts, np.zeros((len(facts), 2))))
    assert (judge.best is None and verdict in judge.objection) if verdict else judge.best


def press_control_c_at(step, monkeypatch):
    take = StepBudget.step

    def interrupted(budget):
        if budget.taken == step:
            signal.raise_signal(signal.SIGINT)
        take(budget)

    monkeypatch.setattr(StepBudget, "step", interrupted)


def test_control_c_keeps_the_best_model_so_far(monkeypatch):
    press_control_c_at(300, monkeypatch)
    with pytest.warns(FraclogWarning, match="interrupted"):
        model = model_of("learn")
    assert model.provenance["steps"] == 300
    assert decoded(model) == spelt(SIX)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@both
def test_control_c_before_any_model_changes_nothing(method, monkeypatch):
    press_control_c_at(1, monkeypatch)
    kb = fraclog.loads(text(SIX))
    before = kb.model
    with pytest.raises(KeyboardInterrupt):
        kb.fit(method)
    assert same(kb.model, before)


def test_a_callers_own_handler_waits_for_the_end_of_a_step(monkeypatch):
    callers = []

    def handler(number, frame):
        callers.append(inspect.stack()[1].function)
        raise KeyboardInterrupt

    press_control_c_at(300, monkeypatch)
    previous = signal.signal(signal.SIGINT, handler)
    try:
        with pytest.warns(FraclogWarning, match="interrupted"):
            model_of("learn")
        assert signal.getsignal(signal.SIGINT) is handler
    finally:
        signal.signal(signal.SIGINT, previous)
    assert callers == ["deliver"]


def test_embed_writes_a_model_or_else_nothing(tmp_path):
    source, model = tmp_path / "six.pl", tmp_path / "six.npz"
    source.write_text(text(SIX))
    failed = run("embed", source, "-o", model, "--method", "learn", "--steps", 1)
    assert (failed.exit_code, model.exists()) == (1, False)
    assert "found no exact model" in failed.stderr
    assert run("embed", source, "-o", model, "--method", "learn", "--steps", 300).exit_code == 0
    assert decoded(fraclog.load(model).model) == spelt(SIX)
