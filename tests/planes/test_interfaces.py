"""The planes from Python, from Prolog and from the command line."""

import csv
import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.patches import Circle

import fraclog
from fraclog.kb.knowledge_base import loader_of
from fraclog.kb.suggestions.facts import holds_triples
from fraclog.planes import tuning
from tests.planes import plain
from tests.shell.running import EXAMPLES, run

FAMILY = EXAMPLES / "incomplete_family.pl"
LEFT_OUT = {
    "married(frank,sylvia)",
    "mother(joan,martin)",
    "father(peter,lucy)",
    "sister(tessa,david)",
    "grandparent(edith,hugh)",
}
FACTS = [("p", "a", "b"), ("p", "b", "c"), ("p", "c", "d")]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("planes") / "family.npz"
    assert run("embed", FAMILY, "--planes", 128, "-o", path).exit_code == 0
    return path


@pytest.fixture
def kb(saved):
    return fraclog.load(saved)


def test_the_examples_missing_facts_come_first_and_are_not_facts(kb):
    # Another processor rounds differently, which acts as another seed would.
    facts = [each.fact for each in kb.suggest(k=15)]
    assert len(LEFT_OUT.intersection(facts[:5])) >= 4 and LEFT_OUT.issubset(facts)
    assert not any(map(kb.holds, LEFT_OUT))
    (best,) = kb.suggest("mother(M, C), married(M, F)", k=1, C="martin")
    assert best.bindings == {"M": "joan", "C": "martin", "F": "alan"}


def test_what_rules_and_general_facts_prove_is_not_suggested():
    kb = plain.with_random_planes(FACTS, "p(X, Y) :- X == b, Y == a. p(_, d).")
    assert {each.fact for each in kb.suggest("p(X, Y)")} == {
        "p(a,c)",
        "p(c,a)",
        "p(c,b)",
        "p(d,a)",
        "p(d,b)",
        "p(d,c)",
    }


def test_a_condition_on_numbers_passes_over_atoms():
    kb = plain.with_random_planes([("age", "a", 9), ("age", "b", 30), ("age", "c", 40)])
    assert {each.bindings["N"] for each in kb.suggest("age(a, N), N > 18")} == {30, 40}


def test_a_predicate_whose_rules_loop_is_named_and_passed_over(monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_PROOF_SECONDS", "1")
    kb = plain.with_random_planes([*FACTS, ("q", "a")], "p(X, Y) :- p(X, Z), p(Z, Y).")
    with pytest.warns(fraclog.FraclogWarning, match=r"whether p\(.*table them"):
        assert {each.fact for each in kb.suggest()} == {"q(b)", "q(c)", "q(d)"}


def test_rules_reason_over_suggestions(kb):
    kb.add("likely(Fact) :- suggest(Fact, Gap), Gap < 1000")
    expected = kb.suggest("mother(joan, X)", k=100)
    answers = list(kb.query("suggest(mother(joan, X), Gap)"))
    assert answers == [each.bindings | {"Gap": each.gap} for each in expected]
    assert kb.once("likely(father(peter, X))") == {"X": "lucy"}
    assert kb.once("dif(X, lucy), likely(father(peter, X))") != {"X": "lucy"}
    assert str(kb.once("likely(Fact)")["Fact"]) in LEFT_OUT
    assert not kb.holds("likely(mother(joan, clare))")


def test_a_predicate_may_be_extended_by_its_own_suggestions():
    kb = plain.with_random_planes(FACTS, "p(X, Y) :- suggest(p(X, Y), _).")
    assert sorted(answer["Y"] for answer in kb.query("p(a, Y)")) == ["b", "c", "d"]


def test_the_first_suggestion_trains_and_says_so(monkeypatch):
    monkeypatch.setattr(tuning, "FEWEST_STEPS", 10)
    kb = fraclog.loads(plain.program(FACTS))
    with pytest.warns(fraclog.FraclogWarning, match="no planes") as caught:
        assert kb.suggest("p(a, X)") == kb.suggest("p(a, X)")
    assert len(caught) == 1


def test_planes_survive_every_change(tmp_path):
    source = tmp_path / "more.pl"
    source.write_text("q(a).")
    kb = plain.with_random_planes(FACTS)
    expected = kb.gap("p(d, a)")
    changes = [
        lambda: kb.add("p(a, c)"),
        lambda: kb.retract("p(a, b)"),
        lambda: kb.consult(source),
        lambda: (source.write_text("q(b). q(c)."), kb.make()),
        lambda: kb.fit("pack"),
    ]
    for change in changes:
        change()
        kb.save(tmp_path / "m.npz")
        for each in kb, pickle.loads(pickle.dumps(kb)), fraclog.load(tmp_path / "m.npz"):
            assert each.gap("p(d, a)") == expected
    assert {each.fact for each in kb.suggest("p(a, X)")} == {"p(a,b)", "p(a,d)"}


def test_a_newer_symbol_asks_for_new_planes(kb):
    kb.add("mother(zoe, newborn)")
    for job in kb.suggest, kb.gap, kb.reasons, lambda goal: kb.holds(f"suggest({goal}, _)"):
        with pytest.raises(fraclog.FraclogError, match=r"newborn.*generalise again"):
            job("father(leo, newborn)")
    with pytest.warns(fraclog.FraclogWarning, match="generalise again"):
        kb.suggest()


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda kb: kb.suggest("mothr(X, Y)"), "did you mean mother/2"),
        (lambda kb: kb.suggest("mother/3"), "no discs for mother/3"),
        (lambda kb: kb.suggest("7"), "expected one goal"),
        (lambda kb: kb.suggest(k=-1), "whole number"),
        (lambda kb: kb.suggest(X="a"), "no variable X"),
        (lambda kb: kb.suggest("son(X, Y), repeat, fail", timeout=0.05), "timeout"),
        (lambda kb: kb.gap("mother(X, ann)"), "no variables"),
        (lambda kb: kb.gap(f"male({list(range(99))})"), "FRACLOG_MAX_PLANE_LEAVES"),
        (lambda kb: kb.similar("joanne"), "did you mean joan"),
        (lambda kb: kb.similar(["joan"]), "constant or a name"),
        (lambda kb: kb.evaluate(fraclog.loads("a :- b.")), "no ground fact"),
        (lambda kb: kb.evaluate(fraclog.loads("t(a, b).")), r"such as t\(a,b\)"),
    ],
)
def test_refusals(kb, job, message):
    with pytest.raises(fraclog.FraclogError, match=message):
        job(kb)


def test_similar_symbols_are_the_nearest_vectors(kb):
    neighbours = pytest.importorskip("sklearn.neighbors")
    symbols, array = kb.vectors()
    index = neighbours.NearestNeighbors(n_neighbors=4, metric="cosine").fit(array)
    (distances,), (places,) = index.kneighbors(array[[symbols.index("oliver")]])
    found = kb.similar("oliver", k=3)
    assert [each.symbol for each in found] == [symbols[place] for place in places[1:]]
    assert [each.distance for each in found] == pytest.approx(distances[1:], abs=1e-5)
    assert found[0].symbol == "david"
    assert [each.symbol for each in kb.similar("male")] == ["female"]


def test_reasons_are_known_facts(kb):
    reasons = kb.reasons("married(frank, sylvia)")
    assert reasons.companions == [("married(sylvia,frank)", 14, 15)]
    assert len(reasons.alike) == 5 and all(kb.holds(fact) for fact, _ in reasons.alike)
    assert kb.reasons("mother(joan, martin)").alike[0][0].startswith("mother(joan,")


def test_the_discs_drawn_are_as_far_apart_as_the_gap_says(kb):
    planes = kb.model.planes
    for ax in kb.plot_suggestion("mother(joan, X)").axes:
        plane = [int(ax.get_title().split()[1])]
        one = replace(
            planes,
            maps=planes.maps[plane],
            centers=planes.centers[:, plane],
            radii=planes.radii[:, plane],
        )
        discs = [patch for patch in ax.patches if isinstance(patch, Circle)]
        for name, disc in zip(ax.texts, discs[1:], strict=True):
            apart = (
                np.hypot(*np.subtract(disc.center, discs[0].center)) - disc.radius - discs[0].radius
            )
            expected = plain.gap(one, ("mother", "joan", name.get_text()))
            assert max(apart, 0) == pytest.approx(expected, abs=1e-4)
        assert ax.texts[0].get_text() == "martin"


def test_the_commands_print_what_python_returns(kb, saved, tmp_path):
    (best,) = kb.suggest("father(peter, X)", k=1)
    asked = "suggest", saved, "-g", "father(peter, X)", "-k", 1
    gap = pytest.approx(best.gap)
    assert json.loads(run(*asked, "--json").stdout) == {
        "fact": best.fact,
        "bindings": {"X": "lucy"},
        "gap": gap,
    }
    header, (fact, value, number) = csv.reader(run(*asked, "--csv").stdout.splitlines())
    assert (header, fact, value, float(number)) == (["fact", "X", "gap"], best.fact, "lucy", gap)
    pasted = fraclog.loads(run(*asked, "--why").stdout)
    assert list(pasted.query("father(X, Y)")) == [{"X": "peter", "Y": "lucy"}]
    assert run("suggest", saved, "-g", "male(tom)").exit_code == 1

    similar = run("similar", saved, "oliver", "-k", 1, "--json", "-o", tmp_path / "map.svg")
    assert json.loads(similar.stdout)["symbol"] == "david"
    assert "<svg" in (tmp_path / "map.svg").read_text("utf-8")

    (tmp_path / "test.tsv").write_text("peter\tfather\tlucy\njoan\tmother\tmartin\n")
    scores = json.loads(run("evaluate", saved, "--test", tmp_path / "test.tsv", "--json").stdout)
    assert scores["mrr"] == kb.evaluate(tmp_path / "test.tsv").mrr > scores["counting"]["mrr"]


def test_a_table_is_tested_against_another_of_its_width(tmp_path):
    (tmp_path / "test.csv").write_text("from,to\na,c\nd,b\n")
    kb = plain.with_random_planes(FACTS)
    same = kb.evaluate(fraclog.loads("p(a, c). p(d, b)."))
    assert kb.evaluate(fraclog.load(tmp_path / "test.csv", header=True)) == same
    assert not holds_triples(tmp_path / "test.csv", loader_of(kb).store)


def test_goals_may_name_a_module():
    kb = fraclog.loads(
        ":- module(m, [g/1]). l(a, x). l(b, x). l(a, y). g(X) :- suggest(l(b, X), _)."
    )
    kb.generalise(planes=4, seconds=0.05)
    best, *_ = kb.suggest("m:l(b, X)")
    assert kb.once("g(X)") == best.bindings
    assert kb.gap("m:l(b, X)", **best.bindings) == pytest.approx(kb.gap(best.fact))


def test_a_plain_query_of_a_model_with_planes_imports_no_numba(saved):
    script = (
        f"import sys, fraclog; fraclog.load({str(saved)!r}).holds('male(tom)'); print(*sys.modules)"
    )
    assert "numba" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
