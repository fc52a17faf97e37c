"""A findall that the store answers in bulk gives what the resolver gives."""

import random
from dataclasses import replace

import pytest

import fraclog
from fraclog.prolog.engine import procedures
from fraclog.prolog.engine.state import DECLINED
from fraclog.support import arrays
from tests.prolog.engines import answers, engine_of

rng = random.Random(0)
EDGES = [(rng.randrange(200), rng.randrange(200), rng.randrange(50)) for _ in range(700)]
PROGRAM = "".join(f"e({a}, {b}, {weight}).\n" for a, b, weight in EDGES) + (
    'kind(1, odd). kind(2, []). kind(1.0, "one"). kind(3, odd). kind(3, odd).\n'
    "sibling(A, B) :- e(P, A, _), e(P, B, _), A \\== B.\n"
)


def watched(program):
    """An engine, and a list that gets whether each findall that it offers is answered in bulk."""
    engine, offers = engine_of(program), []
    collect = engine.collect_in_bulk

    def noted(*arguments):
        outcome = collect(*arguments)
        offers.append(outcome.instances is not None)
        return outcome

    engine.collect_in_bulk = noted
    return engine, offers


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize(
    ("goal", "is_in_bulk"),
    [
        ("findall(A-C, (e(A, B, _), e(B, C, _)), X)", True),
        ("findall(f(A, [K, x]), (e(A, B, _), kind(B, K)), X, [end])", True),
        ("findall(A, e(A, A, _), X)", True),
        ("findall(A, (e(A, B, _), e(B, absent, _)), X)", True),
        ("aggregate_all(count, sibling(_, _), X)", True),
        ("aggregate_all(sum(W), (e(A, B, W), A @< B, W \\== 7, abs(A - B) =< 50), X)", True),
        ("aggregate_all(max(W, A), (e(A, B, W), integer(B), f(A) \\= f(B)), max(X, _))", True),
        ("setof(B, A^W^V^(e(A, B, W), e(B, A, V)), X)", True),
        ("findall(W-Bs, bagof(B, A^(e(A, B, W), A < 20), Bs), X)", True),
        ("findall(A-_, e(A, _, 3), L), length(L, X)", False),
        ("findall(A, (A \\== B, e(A, B, 3)), X)", False),
        ("findall(A, (e(A, B, _), \\+ e(B, _, _)), X)", False),
        ("findall(A, (e(A, B, _), e(B, _, _), !), X)", False),
        ("dif(A, 5), findall(A, e(A, _, _), X)", False),
        ("catch(findall(A, (e(A, B, _), kind(B, K), K > 0), _), error(X, _), true)", False),
    ],
)
def test_the_answers_are_the_resolvers(goal, is_in_bulk, is_compiled, monkeypatch):
    monkeypatch.setattr(arrays, "LARGEST_JOIN", 1000)
    program = f"{PROGRAM} found(X) :- {goal}."
    if is_compiled:
        monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", 0)
        goal = "found(X)"
    changes = "asserta(e(5, 1, 3)), assertz(e(1, 5, 3)), retract(e(7, _, _)), !"
    plain = engine_of(program)
    plain.collect_in_bulk = lambda *_: DECLINED
    engine, offers = watched(program)
    for each in plain, engine:
        answers(each, changes)
    expected = answers(plain, goal)
    assert expected
    assert answers(engine, goal) == expected
    assert any(offers) == is_in_bulk


def test_a_count_agrees_with_python():
    expected = sum(b == c and v < w for _, b, v in EDGES for c, _, w in EDGES)
    goal = "aggregate_all(count, (e(_, B, V), e(B, _, W), V < W), X)"
    assert answers(engine_of(PROGRAM), goal) == [expected]


@pytest.mark.parametrize("goal", ["findall(B, e(N, B, _), _)", "children(N)"])
def test_a_findall_with_little_to_do_is_offered_only_once(goal):
    engine, offers = watched(f"{PROGRAM} children(N) :- findall(B, e(N, B, _), _).")
    assert answers(engine, f"forall(between(1, 100, N), {goal})")
    assert offers == [True]


def test_a_disc_that_is_given_another_label_changes_what_is_collected():
    model = fraclog.loads("".join(f"hue({n}, red). " for n in range(600))).model
    symbols = ["grey" if symbol == "red" else symbol for symbol in model.symbols]
    kb = fraclog.KnowledgeBase(replace(model, symbols=symbols))
    assert kb.once("setof(_H, _N^hue(_N, _H), Hues)") == {"Hues": ["grey"]}
