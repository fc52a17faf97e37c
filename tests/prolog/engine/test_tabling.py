"""The resolver's own tabling, against searches of the same graphs in Python."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse.csgraph import floyd_warshall

import fraclog
from fraclog.prolog.engine import procedures
from fraclog.prolog.errors import PrologError
from fraclog.support.errors import LimitError
from tests.prolog.engines import answers, engine_of
from tests.seeds import seeds

NODES = 9
PATHS = """
:- table path/2, via/2, cost(_, _, min).
:- dynamic edge/3.
path(X, Y) :- edge(X, Y, _).
cost(X, Y, C) :- edge(X, Y, C).
"""
RECURSIONS = {
    "left": """path(X, Y) :- path(X, Z), edge(Z, Y, _).
               cost(X, Y, C) :- cost(X, Z, A), edge(Z, Y, B), C is A + B.""",
    "right": """path(X, Y) :- edge(X, Z, _), path(Z, Y).
                cost(X, Y, C) :- edge(X, Z, A), cost(Z, Y, B), C is A + B.""",
    "double": """path(X, Y) :- path(X, Z), path(Z, Y).
                 cost(X, Y, C) :- cost(X, Z, A), cost(Z, Y, B), C is A + B.""",
    "mutual": """path(X, Y) :- via(X, Z), path(Z, Y).
                 via(X, Y) :- path(X, Y).
                 cost(X, Y, C) :- cost(Z, Y, B), edge(X, Z, A), C is A + B.""",
}


def unaided(program):
    engine = engine_of(program)
    engine.bottom_up = None
    return engine


def least_costs(edges):
    """Of each walk of one edge or more."""
    weights = np.full((NODES, NODES), np.inf)
    for (x, y), cost in edges.items():
        weights[x, y] = cost
    costs = (weights[:, :, None] + floyd_warshall(weights)[None]).min(axis=1)
    return [[x, y, int(cost)] for (x, y), cost in np.ndenumerate(costs) if cost < np.inf]


@pytest.mark.parametrize("recursion", RECURSIONS)
@pytest.mark.parametrize("seed", seeds(4))
def test_tables_are_complete_and_follow_the_facts(recursion, seed):
    rng = random.Random(seed)
    engine, edges = unaided(PATHS + RECURSIONS[recursion]), {}
    for _ in range(3):
        for _ in range(8):
            x, y = edge = rng.randrange(NODES), rng.randrange(NODES)
            if edges.pop(edge, None):
                answers(engine, f"retract(edge({x}, {y}, _))")
            else:
                edges[edge] = rng.randint(1, 9)
                answers(engine, f"assertz(edge({x}, {y}, {edges[edge]}))")
        costs = least_costs(edges)
        for start in rng.sample(range(NODES), 4):
            row = [[y, cost] for x, y, cost in costs if x == start]
            assert sorted(answers(engine, f"path({start}, X)")) == [y for y, _ in row]
            assert sorted(answers(engine, f"cost({start}, Y, C), X = [Y, C]")) == row
        assert sorted(answers(engine, "path(A, B), X = [A, B]")) == [cost[:2] for cost in costs]


def test_a_table_is_filled_once_until_what_it_read_changes(capsys):
    engine = unaided(":- table t/1, u/1. u(X) :- t(X). t(X) :- write(run), f(X). f(1). g(1).")
    found = answers(engine, "t(_), u(_), assertz(g(2)), u(_), write(' '), assertz(f(2)), u(X)")
    assert (found, capsys.readouterr().out) == ([1, 2], "run run")


@pytest.mark.parametrize("stop", [KeyboardInterrupt, LimitError])
def test_an_interruption_leaves_no_half_filled_table(stop):
    engine = unaided(":- table n/1. n(0). n(X) :- n(Y), Y < 5, check(Y), X is Y + 1.")
    interruptions = [stop()]

    def check(n):
        if n == 3 and interruptions:
            raise interruptions.pop()
        return (n,)

    engine.define("check", 1, check)
    with pytest.raises(stop):
        answers(engine, "n(X)")
    assert answers(engine, "n(X)") == [0, 1, 2, 3, 4, 5]


def test_subgoals_nest_deeper_than_pythons_stack():
    engine = unaided(":- table d/2. d(0, 0). d(N, D) :- N > 0, M is N - 1, d(M, E), D is E + 1.")
    assert answers(engine, "d(5000, X)") == [5000]


def test_an_accelerator_answers_in_place_of_the_clauses_and_is_followed():
    engine = unaided(":- table fast/1, slow/1. fast(X) :- f(X). slow(X) :- fast(X). f(1).")
    rows = [("given",)]
    engine.bottom_up = SimpleNamespace(accelerate=lambda goal: rows if goal[0] == "fast" else None)
    assert answers(engine, "slow(X)") == ["given"]
    rows.append(("later",))
    assert answers(engine, "assertz(f(2)), slow(X)") == ["given", "later"]


@pytest.mark.parametrize("runs_before_compiling", [0, 20])
@pytest.mark.parametrize(
    "loses",
    [
        "tnot(win(Y))",
        "\\+ win(Y)",
        "( win(Y) -> fail ; true )",
        "( win(Y) *-> fail ; true )",
        "findall(Y, win(Y), [])",
        "forall(win(Y), fail)",
        "aggregate_all(count, helper(Y), 0)",
    ],
)
def test_a_goal_that_rests_on_its_own_negation_is_refused(
    loses, runs_before_compiling, monkeypatch
):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", runs_before_compiling)
    engine = unaided(f"""
        :- table win/1.
        win(X) :- move(X, Y), {loses}.
        helper(X) :- win(X).
        move(a, b). move(b, a). move(1, 2). move(2, 3). move(3, 4).
    """)
    with pytest.raises(PrologError, match="its own negation"):
        answers(engine, "win(a)")
    assert answers(engine, "member(X, [1, 2, 3, 4]), win(X)") == [1, 3]


def test_each_rule_runs_once_however_many_answers_go_round(capsys):
    engine = unaided("""
        :- table even/1, odd/1.
        even(0).
        even(N) :- write(e), odd(M), M < 200, N is M + 1, write(+).
        odd(N) :- write(o), even(M), N is M + 1.
    """)
    assert answers(engine, "even(X)") == list(range(0, 201, 2))
    assert capsys.readouterr().out == "eo" + "+" * 100


@pytest.mark.parametrize("goal", ["path(c, X)", "path(X, a)", "path(Y, X)", "path(X, X)"])
def test_answers_come_in_the_standard_order_whoever_finds_them(goal):
    program = """
        :- table path/2.
        path(X, Y) :- e(X, Y).
        path(X, Y) :- path(X, Z), e(Z, Y).
        e(c, a). e(a, 2). e(2, b). e(a, c). e(b, 1.5). e(b, "s").
    """
    kb = fraclog.loads(program)
    sorting = f"findall({goal}-X, {goal}, _Pairs), msort(_Pairs, _In), pairs_values(_In, Order)"
    expected = fraclog.loads(program).once(sorting)["Order"]
    for asked in goal, goal, f"call({goal})":
        assert [answer["X"] for answer in kb.query(asked)] == expected


@pytest.mark.parametrize(
    ("body", "change"),
    [
        ("clause(q(X), true)", "assertz(q(1))"),
        ("clause(new(X), true)", "assertz(new(1))"),
        ("recorded(k, X)", "recordz(k, 1)"),
        ("current_predicate(new/X)", "assertz(new(a))"),
        ("current_predicate(new/X)", "dynamic(new/1)"),
        ("predicate_property(q(_), number_of_clauses(X)), X > 0", "assertz(q(a))"),
        ("q(X)", "assertz(q(1))"),
        ("generate(9, Clauses), member(q(X), Clauses)", "assertz(q(1))"),
        ("catch(new(X), _, fail)", "assertz(new(1))"),
        ("between(1, 50, _), hot(X)", "assertz(hot(1))"),
    ],
)
def test_a_table_follows_whatever_it_looked_at(body, change):
    engine = unaided(f":- table t/1. :- dynamic q/1. hot(_) :- fail. t(X) :- {body}.")
    assert answers(engine, "t(X)") == []
    assert answers(engine, f"{change}, t(X)") == [1]


COUNTING = """
    :- table f/1, count/1. :- dynamic calls/1. calls(0). count(X) :- calls(X).
    f(N) :- {}, D is C + 1, assertz(calls(D)), (N = 0 -> true ; M is N - 1, f(M)).
"""


@pytest.mark.parametrize("taking", ["retract(calls(C))", "calls(C), retractall(calls(_))"])
def test_a_table_that_counts_its_own_calls_is_filled_once(taking):
    engine = unaided(COUNTING.format(taking))
    # SWI-Prolog counts 51 too.
    assert answers(engine, "forall((between(1, 2, _), between(1, 50, I)), f(I)), calls(X)") == [51]
    assert answers(engine, "count(51), f(52), count(X)") == [53]
    assert answers(engine, "retract(calls(_)), assertz(calls(0)), f(9), calls(X)") == [10]


def test_what_a_callee_changes_does_not_spare_its_caller():
    engine = unaided("""
        :- table visit/1, total/1.
        seen(0).
        visit(X) :- assertz(seen(X)).
        total(N) :- visit(1), aggregate_all(count, seen(_), N).
    """)
    assert answers(engine, "total(X)") == [2]
    assert answers(engine, "visit(2), total(X)") == [3]


def test_a_retractall_that_removes_nothing_does_not_spare_a_table():
    engine = unaided("""
        :- table known/1, learn/1.
        fact(1).
        known(X) :- fact(X), retractall(fact(77)).
        learn(X) :- assertz(fact(X)).
    """)
    assert answers(engine, "known(X)") == [1]
    assert answers(engine, "learn(2), known(X)") == [1, 2]


def test_tables_in_a_ring_that_count_their_calls_are_filled_once():
    engine = unaided("""
        :- table a/1, b/1.
        calls(0).
        a(X) :- b(X), calls(_).
        b(X) :- retract(calls(N)), M is N + 1, assertz(calls(M)), (X = 1 ; a(X)).
    """)
    assert answers(engine, "a(_), calls(X)") == answers(engine, "a(_), calls(X)") == [1]


@pytest.mark.parametrize("length", [3, 80])
def test_a_change_reaches_every_table_above_it_and_spares_one_beside_it(length, capsys):
    chain = "".join(f":- table p{n}/1. p{n}(X) :- p{n + 1}(X). " for n in range(length))
    engine = unaided(f"""
        {chain} p{length}(1). own(2).
        :- table top/1, beside/0, left/1, right/1.
        beside :- write(run).
        top(X) :- beside, (left(X) ; own(X)).
        left(X) :- right(X).
        right(X) :- left(X) ; p0(X).
    """)
    assert answers(engine, "top(X)") == [1, 2]
    assert answers(engine, "assertz(own(3)), top(X)") == [1, 2, 3]
    assert answers(engine, f"assertz(p{length}(0)), right(X)") == [0, 1]
    assert answers(engine, "top(X)") == [0, 1, 2, 3]
    assert capsys.readouterr().out == "run"


def test_constraints_pass_through_tables():
    engine = unaided("""
        :- table apart/2, reach/1.
        apart(X, Y) :- dif(X, Y).
        apart(X, Y) :- apart(Y, X), dif(X, Y).
        reach(X) :- dif(X, 2), reach(Y), Y < 5, X is Y + 1.
        reach(0).
    """)
    assert answers(engine, "apart(X, Y), X = a, Y = a") == []
    assert set(answers(engine, "apart(X, Y), X = a, Y = b")) == {"a"}
    assert answers(engine, "reach(X)") == [0, 1]


def test_tables_that_are_out_of_date_do_not_pile_up():
    engine = engine_of(":- table seen/2. :- dynamic now/1. seen(_, X) :- now(X).")
    goal = "forall(between(1, 500, I), (assertz(now(I)), seen(I, I), retract(now(I)))), X = done"
    assert answers(engine, goal) == ["done"]
    assert len(engine.tables) < 100


def test_the_mode_last_ends_on_any_graph():
    edges = "".join(f"e({x}, {y}). " for x in range(5) for y in range(5) if x != y)
    engine = unaided(f":- table l(_, last). l(Y, X) :- l(X, _), e(X, Y). l(0, root). {edges}")
    assert answers(engine, "l(X, _)", timeout=60) == [0, 1, 2, 3, 4]


def test_an_error_that_a_tabled_rule_catches_drops_only_the_inner_tables():
    engine = unaided("""
        :- table outer/1, inner/1.
        outer(X) :- catch(inner(X), oops, X = caught).
        outer(later).
        inner(wrapped(X)) :- outer(X).
        inner(_) :- throw(oops).
    """)
    assert answers(engine, "outer(X)") == ["caught", "later"]


def test_a_limit_that_strikes_at_any_step_is_caught_and_spoils_no_table():
    engine = unaided("""
        :- table ring/2.
        ring(X, Y) :- Z is (X + 1) mod 4, ( Z >= 0 -> ring(Z, Y) ).
        ring(X, X).
    """)
    for limit in range(120):
        limited = f"call_with_inference_limit(findall(Y, ring(0, Y), _), {limit}, _)"
        goal = f"abolish_all_tables, once({limited}), ring(1, X)"
        assert answers(engine, goal) == [0, 1, 2, 3]
