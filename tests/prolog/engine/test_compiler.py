"""What compiled code must keep: the discs' say, determinism, constant space, and its callers."""

import gc
import math
from dataclasses import replace

import pytest

import fraclog
from fraclog.prolog.engine import procedures
from fraclog.prolog.engine.compiler import source
from fraclog.prolog.terms import NIL, Ref, make_list
from tests.prolog.engines import answers, engine_of, solve

HEAT = "forall(between(1, 100, _), ignore({}))"


@pytest.fixture
def written(monkeypatch):
    """The source of every function that is compiled."""
    texts, compiled = [], source._compiled
    monkeypatch.setattr(source, "_compiled", lambda text: texts.append(text) or compiled(text))
    return texts


@pytest.fixture
def eagerly(monkeypatch):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", 0)


def test_a_hot_predicate_follows_each_change_to_its_discs(written):
    engine = engine_of("hue(red). hue(green). any(X) :- hue(X).")
    for change, expected in [
        ("true", ["red", "green"]),
        ("retract(hue(red))", ["green"]),
        ("asserta((hue(blue) :- true, true))", ["blue", "green"]),
    ]:
        written.clear()
        answers(engine, f"{change}, {HEAT.format('any(_)')}")
        assert any(text.startswith("def predicate") for text in written)
        assert answers(engine, "any(X)") == expected


def test_clause_follows_each_change_to_a_predicate_that_it_has_compiled(written):
    engine = engine_of("hue(red). hue(X) :- shade(X).")
    answers(engine, HEAT.format("clause(hue(_), _)"))
    assert any(text.startswith("def predicate") for text in written)
    goal = "retract(hue(red)), assertz(hue(blue)), clause(hue(X), true)"
    assert answers(engine, goal) == ["blue"]


def test_a_disc_that_is_given_another_label_changes_a_hot_predicates_answers():
    model = fraclog.loads("hue(red). shade(grey). any(X) :- hue(X).").model
    symbols = [{"red": "grey", "grey": "red"}.get(symbol, symbol) for symbol in model.symbols]
    kb = fraclog.KnowledgeBase(replace(model, symbols=symbols))
    assert kb.once(f"{HEAT.format('any(_)')}, any(X)") == {"X": "grey"}


def test_an_open_call_keeps_the_clauses_that_it_began_with(eagerly):
    engine = engine_of("n(1). n(2). n(3).")
    goal = "n(X), retractall(n(_)), assertz(n(9))"
    assert (answers(engine, goal), answers(engine, "n(X)")) == ([1, 2, 3], [9])


def test_a_large_table_of_facts_is_never_compiled(written, eagerly):
    count = procedures.MOST_COMPILED_FACTS + 1
    engine = engine_of("".join(f"n({number}). " for number in range(count)))
    assert answers(engine, f"{HEAT.format('n(7)')}, aggregate_all(count, n(_), X)") == [count]
    assert not any("version" in text for text in written)


def test_a_hot_look_up_in_a_large_table_follows_each_change(written):
    table = "".join(f"next({n}, {n + 1}, step). " for n in range(600))
    engine = engine_of(f"{table} after(X) :- next(7, X, _).")
    for change, expected in [
        ("true", [8]),
        ("asserta(next(7, 0, back))", [0, 8]),
        ("assertz((next(7, far, _) :- true, true))", [0, 8, "far"]),
        ("retract(next(7, 8, _))", [0, "far"]),
    ]:
        assert answers(engine, f"{HEAT.format('after(_)')}, {change}, !, after(X)") == expected
    assert any(text.startswith("def look_up") for text in written)


@pytest.mark.parametrize("size", [3, 12, 40, 400])
def test_a_hot_look_up_decodes_what_is_wanted_however_many_facts_match(size):
    rows = [(n // size, n % 7, n) for n in range(1200)]
    engine = engine_of(
        "".join(f"r({a}, {b}, {c}). " for a, b, c in rows)
        + "last(A, C) :- r(A, _, C). middle(A, B) :- r(A, B, _). both(A, C) :- r(A, 2, C)."
    )
    for _ in range(30):
        found = [answers(engine, f"call({name}, 1, X)") for name in ("last", "middle", "both")]
        assert found == [
            [c for a, _, c in rows if a == 1],
            [b for a, b, _ in rows if a == 1],
            [c for a, b, c in rows if (a, b) == (1, 2)],
        ]


@pytest.mark.parametrize(("length", "is_compiled"), [(3, False), (15, True), (200, False)])
def test_a_rule_as_long_as_a_puzzles_is_compiled_at_its_first_call(written, length, is_compiled):
    engine = engine_of(f"digit(1). puzzle(X) :- digit(X){', X > 0' * length}.")
    assert answers(engine, "puzzle(X)") == [1]
    assert bool(written) == is_compiled


def test_a_programs_text_never_becomes_python(written, eagerly):
    engine = engine_of("""'secret)\\n'('"), secret, ("', X) :- X = secret("secret", 2.5).""")
    assert len(answers(engine, "'secret)\\n'(_, X)")) == 1
    assert written
    assert not any("secret" in text for text in written)


@pytest.mark.parametrize(
    ("program", "goal"),
    [
        ("p(_, a). p(_, b).", "p(1, a)"),
        ("p([a|_]). p([b|_]).", "p([a])"),
        ("p(X, Y) :- X =< Y. p(X, Y) :- X > Y.", "p(1, 2)"),
        ("p(X, Y) :- X =< Y. p(X, Y) :- X > Y.", "p(1.5, 2)"),
        ("p([X|_]) :- X mod 2 =:= 0. p([X|_]) :- X mod 2 =:= 1.", "p([4])"),
        ("p(0). p(N) :- N > 0, M is N - 1, p(M).", "p(3)"),
        ("p(X, X). p(X, Y) :- X \\== Y.", "p(a, a)"),
        ("p(X) :- atom(X). p(X) :- integer(X).", "p(a)"),
        (" ".join(f"p({n}, k{n})." for n in range(40)), "p(_, k7)"),
    ],
)
def test_no_choice_point_is_left_where_an_argument_or_a_guard_decides(program, goal, eagerly):
    solutions, _ = solve(engine_of(program), goal)
    assert [solutions.more for _ in solutions] == [False]


def test_a_lexicon_is_not_tried_word_by_word():
    engine = engine_of("".join(f"noun({n}) --> [word{n}]. " for n in range(600)))
    answers(engine, HEAT.format("noun(_, [word599], _)"))
    solutions = engine.solve(("noun", Ref(), make_list(["word0"]), NIL))
    next(solutions)
    assert not solutions.more


def test_a_long_row_of_deep_switches_is_compiled(eagerly):
    def nested(depth, term):
        return "g(" * depth + term + ")" * depth

    heads = [
        [nested(9, "_")] * place + [nested(depth, "h(_)")] + ["_"] * (7 - place)
        for place in range(8)
        for depth in range(9)
    ]
    engine = engine_of("".join(f"d({', '.join(head)}, {n}). " for n, head in enumerate(heads)))
    goal = f"d({', '.join([nested(9, 'x')] * 7)}, h(1), X)"
    assert answers(engine, goal) == [63]


def test_a_rule_that_its_guard_would_fail_is_still_there_for_clause_and_retract():
    engine = engine_of(":- dynamic n/1. " + "".join(f"n(W) :- W = w{n}. " for n in range(5)))
    assert answers(engine, "n(w3)") == ["true"]
    assert answers(engine, "aggregate_all(count, clause(n(w3), _), X)") == [5]
    assert answers(engine, "once(retract((n(w3) :- _ = X)))") == ["w0"]


def test_a_switch_on_identity_tests_binds_nothing(eagerly):
    engine = engine_of(
        "p(A, one) :- A == a. p(A, two) :- nonvar(A), A = f(B), B == 1. p(A, three) :- var(A). "
        "q(_, _, first). q(A, B, second) :- nonvar(B), A = f(B). q(f(_), _, third)."
    )
    assert answers(engine, "member(_A, [a, f(1), f(_), f(1.0), b, _]), p(_A, X)") == [
        "one",
        "two",
        "three",
    ]
    assert answers(engine, "q(f(_), 1, X)") == ["first", "second", "third"]


def test_a_guard_on_what_a_head_may_yet_bind_decides_nothing(eagerly):
    engine = engine_of("p(X, _, X) :- X > 0. p(X, X, _) :- X =< 0.")
    assert answers(engine, "p(X, -1, 3)") == [3, -1]


@pytest.mark.parametrize(
    "clause",
    [
        "p(X) :- " + " ; ".join(f"X == {n} -> fail" for n in range(100)) + " ; X = done",
        "p(X) :- " + "( true -> " * 30 + "X = done" + " ; fail )" * 30,
        "p(X) :- " + ", ".join(f"( Y{n} = a ; Y{n} = b )" for n in range(60)) + ", !, X = done",
        "p(X) :- " + "Y = 1, " * 2000 + "!, X = done",
        "p(X) :- Y = " + "f(" * 500 + "X" + ")" * 500 + ", X = done, ground(Y)",
        "p(X) :- Y = 1, 501 is " + "Y + " * 500 + "Y, X = done",
    ],
    ids=range(6),
)
def test_clauses_too_large_for_pythons_parser_still_run(clause, eagerly):
    assert answers(engine_of(f"{clause}."), "p(X)") == ["done"]


def test_a_redefined_built_in_is_no_longer_inline(eagerly):
    engine = engine_of("p(X) :- forall(fail, fail), X = system.")
    assert answers(engine, "p(X)") == ["system"]
    assert answers(engine, "assertz((forall(_, _) :- fail)), p(X)") == []


@pytest.mark.parametrize(
    ("goal", "own"),
    [
        ("memberchk(a, [a])", "memberchk(_, _)"),
        ("string_concat(a, b, _)", "string_concat(_, _, _)"),
        ("between(1, 1, _)", "between(_, _, _)"),
        ("aggregate_all(count, true, _)", "aggregate_all(_, _, _)"),
        ("maplist([_]>>true, [a])", ">>(_, _, _)"),
    ],
)
def test_a_built_in_that_is_compiled_in_place_may_still_be_redefined(goal, own, eagerly):
    engine = engine_of(f"p(system) :- {goal}.")
    assert answers(engine, "p(X)") == ["system"]
    assert answers(engine, f"assertz(({own} :- fail)), p(X)") == []


def test_a_programs_own_maplist_is_given_the_lambda_as_it_was_written(eagerly):
    engine = engine_of("p(X) :- maplist([_]>>true, [X]).")
    assert len(answers(engine, "p(_)")) == 1
    assert answers(engine, "assertz(maplist(_>>Body, [Body])), p(X)") == ["true"]


def test_a_tracer_that_starts_in_compiled_code_shows_goals_as_they_were_written(eagerly, capsys):
    engine = engine_of("n(1). p :- spy(n/1), maplist([X]>>n(X), [1]), bagof(Y, (n(Y), Y > 0), _).")
    assert answers(engine, "p")
    shown = "".join(capsys.readouterr())
    assert "]>>n(" in shown
    assert ">0), [1])" in shown


@pytest.mark.parametrize(("turns", "length"), [(6000, 1000), (120, 50_000)])
def test_a_loop_lets_go_of_the_large_terms_that_only_its_trail_holds(turns, length, monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_MEMORY_MB", "250")
    engine = engine_of(f"l(0) :- !. l(N) :- numlist(1, {length}, _), M is N - 1, l(M).")
    assert answers(engine, f"l({turns})") == ["true"]


@pytest.mark.parametrize(
    ("goal", "culprit"),
    [("atom_length(_, _)", "atom_length/2"), ("sub_atom(_, _, _, _, _)", "sub_atom/5")],
)
def test_an_error_names_a_built_in_that_is_compiled_in_place(goal, culprit, eagerly):
    engine = engine_of(f"p :- atom_length(a, _), {goal}.")
    caught = "catch(p, error(_, context(system:_P, _)), true), term_to_atom(_P, X)"
    assert answers(engine, caught) == [culprit]


def test_a_loop_of_built_ins_meets_its_timeout(eagerly):
    engine = engine_of("spin(L) :- msort(L, _), spin(L).")
    solutions, _ = solve(engine, "numlist(1, 9000, L), spin(L)", timeout=0.05)
    with pytest.raises(fraclog.LimitError, match="timeout"):
        next(solutions)
    assert solutions.inferences < 2000


@pytest.mark.parametrize("loop", ["repeat", "between(1, inf, _)", "between(1, 99999, _)"])
def test_a_compiled_failure_driven_loop_meets_a_limit_on_inferences(loop, eagerly):
    engine = engine_of(f"p :- {loop}, fail.")
    goal = "call_with_inference_limit(p, 1000, X)"
    assert answers(engine, goal, timeout=10) == ["inference_limit_exceeded"]


def test_a_query_that_backtracks_often_is_compiled_as_it_runs(written):
    goal = "between(1, 1000, _N), _S is _N * _N, _S > 250000, !, member(X, [_N, _S])"
    assert answers(engine_of(""), goal) == [501, 251001]
    assert any("*" in text for text in written)


@pytest.mark.parametrize(("last", "most"), [("5000", 5100), ("inf", 5250)])
def test_each_turn_of_a_compiled_query_is_an_inference(last, most):
    solutions, _ = solve(engine_of(""), f"between(1, {last}, N), N >= 5000")
    next(solutions)
    assert 5000 <= solutions.inferences < most


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("N = 10, maplist([A, B]>>(B is A * N), [1, 2], X)", [10, 20]),
        ("maplist([A]>>(Own = A), [1, 2]), ( var(Own) -> X = free ; X = bound )", "free"),
        ("T = f(_), maplist([A]>>(T = f(A)), [1, 2]), T = f(X), X = copied", "copied"),
        ("T = f(X), maplist({X}/[A]>>(T = f(A)), [1, 1])", 1),
        ("findall(B, maplist([A]>>(member(A, [1, 2]), !), [B]), X)", [1]),
    ],
)
def test_a_compiled_lambda_shares_only_its_free_variables(body, expected, eagerly):
    assert answers(engine_of(f"p(X) :- {body}."), "p(X)") == [expected]


@pytest.mark.parametrize("others", [0, 600])
def test_a_cut_runs_a_cleanup_before_the_next_call(others, eagerly):
    engine = engine_of(
        "".join(f"f({n}, other). " for n in range(others))
        + "f(1, own). f(2, own). "
        + "p(X) :- call_cleanup(member(_, [a, b]), retract(f(1, own))), !, f(X, own)."
    )
    assert answers(engine, "f(_, _), !, p(X)") == [2]


@pytest.mark.parametrize("calls_before_compiling", [0, math.inf])
def test_an_uncaught_error_names_its_clause_and_callers(
    calls_before_compiling, monkeypatch, tmp_path
):
    monkeypatch.setattr(procedures, "CALLS_BEFORE_COMPILING", calls_before_compiling)
    path = tmp_path / "shapes.pl"
    path.write_text(
        "report(Shapes) :- maplist(area, Shapes, _), nl.\n"
        "area(square(Side), Area) :- Area is Side * Side.\n"
        "area(named(Name), Area) :- atom_length(Name, Area).\n"
        "area(odd, Area) :- missing(Area).\n"
    )
    for line, shape in enumerate(["square(a)", "named(_)", "odd"], 2):
        with pytest.raises(fraclog.PrologError) as caught:
            fraclog.load(path).holds(f"report([square(1), {shape}])")
        inner, outer = str(caught.value).splitlines()[1:]
        assert inner.startswith("  in area/2 at ") and inner.endswith(f"shapes.pl:{line}")
        assert outer.startswith("  called from report/1 at ") and outer.endswith("shapes.pl:1")


def test_inferences_are_counted_alike_compiled_or_not():
    engine = engine_of("walk([]). walk([_|T]) :- walk(T).")
    goal = "numlist(1, 1000, L), statistics(inferences, A), walk(L), statistics(inferences, B)"
    assert answers(engine, f"{goal}, X is B - A") == [1002]


def test_a_long_query_leaves_the_collector_as_it_found_it():
    before = gc.get_threshold()
    assert answers(engine_of(""), "between(1, 20000, X), X >= 20000") == [20000]
    assert gc.get_threshold() == before


def test_a_long_chain_of_predicates_may_all_be_compiled_in_one_call(eagerly):
    link = "p{0}(a, a, a, _, X) :- p{1}(W, W, W, _, X). p{0}(b, b, b, _, no)."
    program = " ".join(link.format(n, n + 1) for n in range(150)) + " p150(_, _, _, _, yes)."
    assert answers(engine_of(program), "once(p0(_, _, _, _, X))") == ["yes"]
