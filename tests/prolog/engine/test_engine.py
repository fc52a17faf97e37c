"""What the engine promises its callers: laziness, depth, limits, timeouts and clear errors."""

import io
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from fraclog import Compound, String
from fraclog.prolog.errors import Halt, PrologError
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import deref
from fraclog.support.errors import LimitError
from tests.prolog.engines import answers, engine_of, solve
from tests.seeds import seeds

PROGRAM = """
body(0, []) :- !.
body(N, (Half, Half)) :- M is N - 1, body(M, Half).
parent(tom, bob). parent(tom, liz). parent(bob, ann).
size([], 0).
size([_|Rest], N) :- size(Rest, M), N is M + 1.
countdown(0) :- !.
countdown(N) :- succ(M, N), countdown(M).
nest(0) :- !.
nest(N) :- M is N - 1, catch(findall(x, \\+ \\+ forall(true, nest(M)), [_]), _, fail).
tower(0, z) :- !.
tower(N, s(T)) :- M is N - 1, tower(M, T).
doubled(0, z) :- !.
doubled(N, f(T, T)) :- M is N - 1, doubled(M, T).
ancestor(X, Y) :- ancestor(X, Z), parent(Z, Y).
married(X, Y) :- married(Y, X).
married(X, Y) :- parent(X, Z), parent(Y, Z).
grow(X) :- grow([X]).
forever :- forever.
"""


@pytest.fixture(scope="module")
def engine():
    return engine_of(PROGRAM)


def test_answers_are_found_only_when_asked_for(engine, capsys):
    solutions, _ = solve(engine, "between(1, inf, X), write(X)")
    next(solutions), next(solutions)
    assert capsys.readouterr().out == "12"


@pytest.mark.parametrize(
    ("goal", "more"),
    [
        ("parent(tom, _)", [True, False]),
        ("parent(_, bob)", [False]),
        ("member(_, [a, b])", [True, False]),
        ("between(1, 2, _)", [True, False]),
        ("size([a, b], _)", [False]),
        ("catch(append([a], [b], _), _, true)", [False]),
        ("maplist(succ, [1], _), nth1(1, [a, b], _), last([a, b], _)", [False]),
    ],
)
def test_the_last_answer_is_known_to_be_the_last(engine, goal, more):
    solutions, _ = solve(engine, goal)
    assert [solutions.more for _ in solutions] == more


def test_queries_interleave_and_may_be_abandoned(engine):
    (first, a), (second, b) = solve(engine, "parent(tom, X)"), solve(engine, "parent(_, X)")
    pairs = [(deref(a["X"]), deref(b["X"])) for _ in zip(first, second, strict=False)]
    second.close()
    assert pairs == [("bob", "bob"), ("liz", "liz")]
    assert b["X"].value is None


def test_threads_share_an_engine(engine):
    def count(n):
        return answers(engine, f"numlist(1, {n}, L), reverse(L, R), size(R, X)")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(2000, 2016))) == [[n] for n in range(2000, 2016)]


@pytest.mark.parametrize(
    ("goal", "value"),
    [
        ("numlist(1, 100000, L), size(L, X)", 100_000),
        ("nest(5000), X = 1", 1),
        (
            "tower(20000, T), copy_term(T, U), T == U, T = U, msort([T, U], _), compare(X, T, U)",
            "=",
        ),
        ("numlist(1, 20000, L), foldl([N, S, S + N]>>true, L, 0, E), X is E", 200_010_000),
        ("numlist(1, 20000, L), foldl([_, G, (G, true)]>>true, L, X = 1, B), X = 1, B", 1),
        ("doubled(100, T), copy_term(T, U), T = U, ground(T), X = 1", 1),
    ],
)
def test_depth_is_not_bounded_by_pythons_stack(engine, goal, value):
    assert answers(engine, goal) == [value]


def test_a_last_call_keeps_no_frame_and_no_trail(engine, monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_DEPTH", "100")
    solutions, names = solve(engine, "X = kept, countdown(150000)")
    next(solutions)
    assert len(solutions._machine.trail) < 60_000
    assert list(solutions) == []
    assert names["X"].value is None


@pytest.mark.parametrize("name", ["ancestor", "married"])
def test_runaway_recursion_names_the_predicate_and_the_remedy(engine, monkeypatch, name):
    monkeypatch.setenv("FRACLOG_MAX_DEPTH", "5000")
    with pytest.raises(LimitError, match=f"(?s)`:- table {name}/2.`.*FRACLOG_MAX_DEPTH"):
        answers(engine, f"catch({name}(tom, X), _, true)")


@pytest.mark.parametrize(
    ("goal", "limit"),
    [
        ("length(_, 10000000000)", "MEMORY_MB"),
        ("functor(_, f, 10000000000)", "MEMORY_MB"),
        ("tab(10 ** 12)", "MEMORY_MB"),
        ("_ is 7 ^ 10 ^ 12", "INTEGER_DIGITS"),
        ("_ is 1 << 10 ** 30", "INTEGER_DIGITS"),
        ("doubled(100, T), write(T)", "TERM_SIZE"),
        ("doubled(100, T), distinct(X, X = T)", "TERM_SIZE"),
    ],
)
def test_what_could_not_fit_is_refused_at_once(engine, goal, limit):
    with pytest.raises(LimitError, match=f"FRACLOG_MAX_{limit}"):
        answers(engine, goal)


def test_variants_are_told_without_unfolding_what_they_share(engine):
    goal = "doubled(100, T), doubled(100, U), T =@= U, T \\=@= f(T)"
    assert answers(engine, goal, timeout=60) == ["true"]


def test_a_clause_too_large_to_hold_is_refused_at_once(engine):
    with pytest.raises(LimitError, match="FRACLOG_MAX_MEMORY_MB"):
        answers(engine, "body(22, Body), assertz(large(Body))")


def test_a_growing_term_meets_the_memory_limit(engine, monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_MEMORY_MB", "10")
    with pytest.raises(LimitError, match=r"(?s)grow/1.*FRACLOG_MAX_MEMORY_MB"):
        answers(engine, "grow(a)")


@pytest.mark.parametrize(
    "goal",
    [
        "catch(forever, _, true)",
        "repeat",
        "between(1, inf, _), fail",
        "numlist(1, 15000000, _)",
        "length(L, _), L == no",
        "sleep(1000)",
        "X is 7 ** 110000, repeat, atom_length(X, 0)",
        "format(atom(A), '~*c', [9000000, 44]), atomic_list_concat(_, ',', A)",
        "format(atom(A), '~*c', [9000000, 44]), split_string(A, ',', '', _)",
        "format(atom(A), '~*c', [9000000, 33]), catch(term_to_atom(_, A), _, true)",
        "body(21, Body), phrase(Body, _)",
    ],
)
def test_a_timeout_stops_any_query_and_leaves_the_engine_usable(engine, goal):
    with pytest.raises(LimitError, match="timeout"):
        answers(engine, goal, timeout=0.03)
    assert answers(engine, "parent(bob, X)") == ["ann"]


@pytest.mark.parametrize(
    "use",
    [
        "assertz(p(T))",
        "U = f(U), msort([T, U], _)",
        "length(L, _)",
        "E = E + 1, _ is E",
        "G = (true, G), G",
        "U = f(U), compare(_, T, U)",
    ],
)
def test_a_cyclic_term_is_named_as_such(engine, use):
    with pytest.raises(PrologError, match="cyclic"):
        answers(engine, f"T = f(T), L = [a|L], {use}")


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("parnet(_, _)", "unknown predicate parnet/2; did you mean parent/2?"),
        ("parent(_)", "unknown predicate parent/1; there is parent/2"),
        ("lenght(_, _)", "unknown predicate lenght/2; did you mean length/2?"),
        ("use_module(library(clpfd))", "use_module/1: there is no library clpfd"),
        ("zzz", "unknown predicate zzz/0; if it may have no clauses, declare `:- dynamic zzz/0.`"),
        ("_ is foo + 1", "arithmetic: foo/0 is not a number or an arithmetic function"),
        ("_ is 1 / 0", "(/)/2: division by zero"),
        ("succ(a, _)", "succ/2: type error: expected an integer, found a"),
        ("assertz(nl)", "assertz/1: no permission to modify the built-in nl/0"),
        ("throw('a\\e[2J')", "unhandled exception: 'a\\x1B\\[2J'"),
        (
            "shell(ls)",
            "shell/1: a program cannot run commands, change its environment or reach the network",
        ),
    ],
)
def test_an_uncaught_error_explains_itself(engine, goal, message):
    with pytest.raises(PrologError) as caught:
        answers(engine, goal)
    assert str(caught.value) == str(pickle.loads(pickle.dumps(caught.value))) == message


def test_halt_is_not_caught(engine):
    with pytest.raises(Halt) as caught:
        answers(engine, "catch(halt(3), _, true)")
    assert caught.value.status == 3


def test_unknown_predicates_may_be_made_to_fail():
    assert answers(engine_of(""), "set_prolog_flag(unknown, fail), (zzz, X = 1 ; X = 2)") == [2]


def test_pending_difs_are_reported(engine):
    solutions, names = solve(engine, "dif(X, a), dif(f(Y, Z), f(1, 2)), dif(Z, 3), Z = 2")
    next(solutions)
    labels = {variable: name for name, variable in names.items()}
    assert [write_term(g, names=labels) for g in solutions.residuals()] == ["dif(X,a)", "dif(Y,1)"]


def test_a_host_predicate_unifies_its_result(engine):
    engine.define("twice", 2, lambda n, _: (n, 2 * n) if n else None)
    assert answers(engine, "member(N, [0, 4]), twice(N, X)") == [8]
    assert ("twice", 2) in engine.known()


def test_compiled_calls_follow_a_later_redefinition():
    engine = engine_of("final(X) :- last([1, 2], X).")
    assert answers(engine, "between(1, 30, _), final(X)") == [2] * 30
    engine.store.add(("last", "never", "matched"))
    assert answers(engine, "final(X)") == []


def test_loaded_clauses_may_change_without_a_declaration():
    goal = "retract(parent(tom, bob)), assertz(parent(tom, eve)), parent(tom, X)"
    assert answers(engine_of(PROGRAM), goal) == ["liz", "eve"]


@pytest.mark.parametrize("seed", seeds(2))
def test_the_index_of_rules_follows_their_changes(seed):
    rng, engine, rules = random.Random(seed), engine_of(":- dynamic r/2."), []
    for number in range(60):
        key, change = rng.choice(["_", "a", "b", "f(x)", "1"]), rng.choice("azz-")
        if change == "-" and rules:
            answers(engine, f"retract((r(_, Y) :- Y = {rules.pop(rng.randrange(len(rules)))[1]}))")
        elif change != "-":
            answers(engine, f"assert{change}((r({key}, Y) :- Y = {number}))")
            rules.insert(0 if change == "a" else len(rules), (key, number))
        asked = rng.choice(["_", "a", "c", "f(x)", "1"])
        matching = [n for held, n in rules if "_" in (held, asked) or held == asked]
        assert answers(engine, f"r({asked}, X)") == matching


def test_rules_take_their_turn_among_many_facts():
    lines = [f"n({i})." if i % 50 else f"n(X) :- X = {i}." for i in range(200)]
    assert answers(engine_of("\n".join(lines) + " n(200) :- !. n(201)."), "n(X)") == list(
        range(201)
    )


@pytest.mark.parametrize(
    ("typed", "goal", "value"),
    [
        ("yes.\n", "read(X)", "yes"),
        (
            "[a,\n b]. c.\n",
            "read(A), read(B), read(C), X = [A, B, C]",
            [["a", "b"], "c", "end_of_file"],
        ),
        ("a b.\nc.\n", "catch(read(_), error(syntax_error(_), _), read(X))", "c"),
        ("f(A).\n", "read_term(_, [variable_names([X = _])])", "A"),
        (
            "ab",
            "peek_char(A), get_char(B), get_code(C), get0(D), X = [A, B, C, D]",
            ["a", "a", 98, -1],
        ),
        ("one\r\ntwo", "read_line_to_string(user_input, S), atom_string(X, S)", "one"),
    ],
)
def test_reading_standard_input(monkeypatch, typed, goal, value):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert answers(engine_of(""), goal) == [value]


@pytest.mark.parametrize("goal", ["write('é')", "read(_)"])
def test_text_in_the_wrong_encoding_is_a_prolog_error(engine, monkeypatch, goal):
    for name in "sys.stdin", "sys.stdout":
        monkeypatch.setattr(name, io.TextIOWrapper(io.BytesIO(b"\xe9."), encoding="ascii"))
    with pytest.raises(PrologError, match="PYTHONIOENCODING"):
        answers(engine, goal)


def test_the_column_follows_standard_output_only(engine, capsys):
    engine.column = 0
    answers(engine, "write('a\\nbc'), format(user_error, '~w', oops), format(atom(_), x, [])")
    assert (engine.column, *capsys.readouterr()) == (2, "a\nbc", "oops")


def test_a_terminal_gets_colour_but_no_other_commands(engine, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdout", terminal)
    answers(engine, "write('\\e[31mred\\e]0;title\\n')")
    assert terminal.getvalue() == "\x1b[31mred\\x1b\\]0;title\n"


def test_closing_a_query_runs_its_cleanups(capsys):
    solutions, _ = solve(engine_of(""), "call_cleanup(member(X, [1, 2]), write(X))")
    next(solutions)
    assert capsys.readouterr().out == ""
    solutions.close()
    assert capsys.readouterr().out == "1"


def test_lines_are_read_as_words_and_as_fields(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("Is it 1.5, or 2?\n a b ;c\n"))
    found = answers(
        engine_of(""), 'readln(W), read_string(user_input, ";", " ", S, F), X = [W,S,F]'
    )
    assert found == [[["Is", "it", 1.5, ",", "or", 2, "?"], ord(";"), String("a b")]]


def test_main_passes_the_arguments_to_the_programs_own():
    assert answers(engine_of("main([])."), "main") == ["true"]
    with pytest.raises(PrologError, match="unknown predicate main/0"):
        answers(engine_of(""), "main")


def test_a_near_name_of_ours_is_offered_only_at_the_same_arity():
    with pytest.raises(PrologError, match="dynamic male/2"):
        answers(engine_of(""), "male(_, _)")


def test_what_swi_prolog_has_and_we_lack_is_named():
    with pytest.raises(PrologError, match="the only constraint"):
        answers(engine_of(""), "freeze(_, true)")


def test_the_term_of_an_error_is_a_python_value():
    with pytest.raises(PrologError) as caught:
        answers(engine_of(""), "throw(late([1, a]))")
    term = Compound("late", [[1, "a"]])
    assert caught.value.term == pickle.loads(pickle.dumps(caught.value)).term == term


def test_an_error_with_a_long_list_can_be_pickled():
    with pytest.raises(PrologError) as caught:
        answers(engine_of(""), "numlist(1, 5000, L), throw(late(L))")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.term) == (str(caught.value), caught.value.term)


def test_each_engine_has_its_own_random_numbers():
    draw = "between(1, 3, _), X is random(1000000)"
    one, other = engine_of(""), engine_of("")
    expected = answers(one, f"set_random(seed(1)), {draw}")
    answers(one, "set_random(seed(1))")
    answers(other, f"set_random(seed(2)), {draw}")
    assert answers(one, draw) == expected


def test_an_endless_findall_is_refused_once_its_list_could_not_fit(engine, monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_MEMORY_MB", "5")
    solutions, _ = solve(engine, "findall(x, (repeat, atom_length(a, _)), _)")
    with pytest.raises(LimitError, match="FRACLOG_MAX_MEMORY_MB"):
        next(solutions)
    assert solutions.inferences < 100_000


def test_a_ball_keeps_its_constraints(engine):
    assert answers(engine, "dif(Y, a), catch(throw(f(Y)), f(X), true), member(X, [a, b])") == ["b"]


@pytest.mark.parametrize("link", ["A = B", "B = A", "f(A) = f(B)"])
def test_a_row_of_aliases_makes_no_long_chain(link):
    engine = engine_of(f"row([_]). row([A, B|T]) :- {link}, row([B|T]).")
    solutions, names = solve(engine, "length(L, 200), row(L), (L = [X|_] ; last(L, X))")
    for _ in solutions:
        hops, term = 0, names["X"]
        while term.value is not None:
            hops, term = hops + 1, term.value
        assert hops < 5
