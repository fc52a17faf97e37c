import os
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from operator import methodcaller

import numpy as np
import pandas as pd
import pytest

import fraclog
from fraclog import Compound, FraclogError, LimitError, String, Var

FAMILY = "parent(tom, bob). parent(tom, liz). parent(bob, ann). age(tom, 61). age(bob, 30.5)."


@pytest.fixture
def kb():
    return fraclog.loads(FAMILY)


def test_answers_are_lazy_and_have_a_truth_value(kb):
    answers = kb.query("between(1, inf, N)")
    assert answers
    assert [next(answers), next(answers)] == [{"N": 1}, {"N": 2}]
    assert not kb.query("parent(ann, _)")
    assert kb.once("parent(ann, _)") is None


def test_looking_ahead_in_a_loop_loses_nothing(kb):
    answers = kb.query("parent(_, C)")
    assert [(a["C"], bool(answers)) for a in answers] == [
        ("bob", True),
        ("liz", True),
        ("ann", False),
    ]


@pytest.mark.parametrize(
    "value",
    [
        *("O'Brien", "x). evil(y", "X", "", "\x1b[2J\0", "\ud800", "[]"),
        *(1, 1.0, 10**5000, float("inf")),
        *([], [1, ["a"]], String("s"), Compound("f", [1]), Compound("[|]", [1, 2])),
    ],
    ids=lambda value: type(value).__name__,
)
def test_every_value_goes_in_and_comes_out_as_itself(value, tmp_path):
    kb = fraclog.loads("p(other). p(2).")
    kb.add("p(X)", X=value)
    kb.save(tmp_path / "model.npz")
    for base in (kb, fraclog.load(tmp_path / "model.npz")):
        found = base.columns("p(X)")["X"]
        assert found == ["other", 2, value]
        assert type(found[2]) is type(value)
        assert len(list(base.query("p(X)", X=found[2]))) == 1


def test_variables_come_out_and_go_back(kb):
    answer = kb.once("X = f(Y, Y, _)")
    first, second, third = answer["X"].args
    assert isinstance(first, Var)
    assert first == second == answer["Y"] != third
    assert not kb.holds("T = f(1, 2, 3)", T=answer["X"])


@pytest.mark.parametrize("column", [list, tuple, np.array, pd.Series, iter])
def test_columns_take_any_sequence_and_make_a_data_frame(kb, column):
    frame = pd.DataFrame(kb.columns("parent(P, C)", P=column(["bob", "nobody", "tom", "bob"])))
    assert frame.to_numpy().tolist() == [
        ["bob", "ann"],
        ["tom", "bob"],
        ["tom", "liz"],
        ["bob", "ann"],
    ]


def test_columns_pair_lists_and_repeat_single_values(kb):
    assert kb.columns("parent(P, C)", P="tom", C=["ann", "liz"]) == {"P": ["tom"], "C": ["liz"]}
    assert kb.columns("Y is X + 1", X=range(2)) == {"Y": [1, 2], "X": [0, 1]}
    assert kb.columns("parent(P, C)", P=[]) == {"P": [], "C": []}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (methodcaller("query", "parent(P, C)", Q="tom"), "no variable Q; it has P, C"),
        (methodcaller("query", "parent(P, C)", P=None), "None has no Prolog term"),
        (methodcaller("query", 42), "a goal is text"),
        (methodcaller("query", "true", timeout="soon"), "timeout"),
        (methodcaller("once", "parnt(P, C)"), "parent/2"),
        (methodcaller("columns", "parent(P, C)", P=[1], C=[1, 2]), "P has 1, C has 2"),
        (methodcaller("add", "42"), "found 42"),
        (methodcaller("encode", "parent(a, b)"), "does not hold"),
        (methodcaller("decode", 2, 0), "outside the unit square"),
        (methodcaller("fit", "magic"), "pack, climb or learn"),
    ],
)
def test_misuse_is_named(kb, call, message):
    with pytest.raises(FraclogError, match=message):
        call(kb)


def test_knowledge_bases_share_nothing(kb):
    fraclog.loads(":- op(700, xfx, loves). parent(eve, cain).")
    assert not kb.holds("parent(eve, _)")
    with pytest.raises(fraclog.PrologSyntaxError):
        kb.once("X = (a loves b)")


@pytest.mark.parametrize("goal", ["repeat, fail", "n(A), n(B), n(C), n(D), n(E), never(E)"])
@pytest.mark.parametrize("method", ["once", "columns"])
def test_a_timeout_stops_any_query_and_leaves_the_rest_usable(goal, method):
    kb = fraclog.loads("never(x). " + " ".join(f"n({n})." for n in range(500)))
    with pytest.raises(LimitError, match="timeout"):
        getattr(kb, method)(goal, timeout=0.1)
    assert kb.holds("n(7)")


@pytest.mark.filterwarnings("ignore:.*these join them")
def test_consulting_again_replaces_only_that_files_clauses(tmp_path):
    first, second = tmp_path / "first.pl", tmp_path / "second.pl"
    first.write_text("p(1). gone(1). r(X) :- p(X).")
    second.write_text("p(2).")
    kb = fraclog.load(first, second)
    kb.add("p(3)")
    first.write_text("p(4). r(X) :- p(X).")
    os.utime(first, (0, 0))
    kb.once("make")
    assert kb.columns("r(X)") == {"X": [4, 2, 3]}
    assert not kb.holds("current_predicate(gone/1)")
    assert kb.check()
    assert fraclog.KnowledgeBase(kb.model).columns("r(X)") == {"X": [4, 2, 3]}


@pytest.mark.filterwarnings("ignore:.*these join them")
def test_a_file_that_two_others_load_is_loaded_once(tmp_path):
    (tmp_path / "common.pl").write_text("p(1).")
    for name in "ab":
        (tmp_path / f"{name}.pl").write_text(f":- ensure_loaded(common). q({name}).")
    for names in (["a", "b"], ["a", "common"], ["common", "a", "b", "a"]):
        kb = fraclog.load(*(tmp_path / name for name in names))
        assert kb.columns("p(X)") == {"X": [1]}
        assert kb.check()


def test_a_failed_consult_changes_nothing(kb, tmp_path):
    (tmp_path / "bad.pl").write_text(":- op(700, xfx, loves). parent(new, one). oops(")
    before = kb.generate(99), kb.model.declarations
    with pytest.raises(fraclog.PrologSyntaxError):
        kb.consult(tmp_path / "bad.pl")
    assert (kb.generate(99), kb.model.declarations) == before


def test_threads_query_while_another_adds():
    kb = fraclog.loads(" ".join(f"e({n}, {n * 7 % 500})." for n in range(500)))

    def read(n):
        return kb.columns("e(X, Y)", X=[n])["Y"], kb.once("e(X, Y), X >= 0", Y=n * 7 % 500)["X"]

    with ThreadPoolExecutor(5) as pool:
        writer = pool.submit(lambda: [kb.add("e(X, -1)", X=-n) for n in range(1, 600)])
        assert list(pool.map(read, range(500))) == [([n * 7 % 500], n) for n in range(500)]
        writer.result()
    assert len(kb.columns("e(X, Y)")["X"]) == 1099


def test_it_can_be_sent_to_another_process(kb):
    kb.add("parent(ann, joe)")
    assert b"bob" in pickle.dumps(kb)
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        found = pool.submit(methodcaller("columns", "parent(_, C)"), kb).result()
    assert found == {"C": ["bob", "liz", "ann", "joe"]}


def test_html_keeps_users_text_as_text():
    kb = fraclog.loads("'<b>'('<script>').")
    for html in (kb._repr_html_(), kb.query("'<b>'(X)")._repr_html_()):
        assert "&lt;" in html
        assert "<b>" not in html
        assert "<script>" not in html


def test_a_dropped_query_runs_its_cleanup(kb):
    assert kb.once("setup_call_cleanup(true, member(X, [1, 2]), assertz(cleaned))") == {"X": 1}
    assert kb.holds("cleaned")


def test_a_condition_is_stopped_by_the_timeout():
    with pytest.raises(fraclog.FraclogError, match="timeout"):
        fraclog.loads(":- if((repeat, fail)). a. :- endif.", timeout=0.05)


def test_two_files_that_define_one_predicate_join_with_a_warning(tmp_path):
    for name, text in {"a": "p(1).", "b": "p(2).", "c": ":- multifile p/1. p(3)."}.items():
        (tmp_path / f"{name}.pl").write_text(text)
    with pytest.warns(fraclog.FraclogWarning, match="b.pl: p/1 also has clauses in") as caught:
        kb = fraclog.load(*sorted(tmp_path.iterdir()))
    assert len(caught) == 1
    assert kb.columns("p(X)") == {"X": [1, 2, 3]}


def test_a_modules_facts_can_be_encoded_and_unified():
    kb = fraclog.loads(":- module(m, [shown/1]). hidden(b, x). shown(1).")
    assert kb.decode(*kb.encode("m:hidden(b, x)")).symbols[1:] == ["b", "x"]
    assert [match.bindings for match in kb.unify("m:hidden(b, X)")] == [{"X": "x"}]
    assert [match.bindings for match in kb.unify("shown(X)")] == [{"X": 1}]


@pytest.mark.parametrize(
    "slip",
    [
        lambda kb: kb.generate("3"),
        lambda kb: kb.generate(1.5),
        lambda kb: kb.decode("a", 1),
        lambda kb: kb.consult("\ud800"),
        lambda kb: kb.consult(__file__, encoding=3),
        lambda kb: fraclog.loads("p.", timeout="1"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_a_fraclog_error(slip):
    with pytest.raises(fraclog.FraclogError):
        slip(fraclog.loads("p."))
