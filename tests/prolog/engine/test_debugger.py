"""The tracer's ports against SWI-Prolog's, and its keys."""

import re
import shutil
import subprocess

import pytest

import fraclog
from fraclog.prolog.engine.monitors.debugger import AbortedError
from tests.prolog.engines import answers, engine_of

PROGRAM = """
likes(X) :- sweet(X), \\+ bad(X), X \\== honey.
likes(X) :- ( X = tea ; X = milk ), ( bad(X) -> fail ; true ).
sweet(jam). sweet(honey). sweet(cake).
bad(jam). bad(tea).
size([], 0).
size([_|T], N) :- size(T, M), N is M + 1.
first(X) :- sweet(X), !, bad(cake).
first(never).
outer(X) :- inner(X), X == cake.
inner(X) :- sweet(X).
"""


def ports(text):
    return [re.sub(r"_G?\d+", "_", line.strip()) for line in text.splitlines()]


def traced(goal, keys, capsys):
    engine, pressed = engine_of(PROGRAM), iter(keys)
    engine.debug.read_key = pressed.__next__
    found = answers(engine, goal)
    assert list(pressed) == []
    return found, ports(capsys.readouterr().err)


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
@pytest.mark.parametrize(
    "goal",
    ["likes(X), X = milk", "size([a, b], _)", "first(_)", "outer(_)", "between(1, 2, X), X > 1"],
)
def test_the_ports_are_swi_prologs_however_hot_the_code(goal, capsys, tmp_path):
    (tmp_path / "program.pl").write_text(PROGRAM)
    query = f"(trace, {goal}, notrace -> true ; notrace)"
    command = ["swipl", "-q", "-g", f"leash(-all), {query}", "-t", "halt", tmp_path / "program.pl"]
    theirs = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    engine = engine_of(PROGRAM)
    answers(engine, f"forall(between(1, 100, _), ignore(({goal})))")
    answers(engine, query)
    assert ports(capsys.readouterr().err) == ports(theirs) != []


def test_skip_passes_over_a_goals_insides(capsys):
    assert traced("trace, size([a], X)", "cscccc", capsys) == (
        [1],
        [
            "Call: (10) size([a], _) ? creep",
            "Call: (11) size([], _) ? skip",
            "Exit: (11) size([], 0) ? creep",
            "Call: (11) _ is 0+1 ? creep",
            "Exit: (11) 1 is 0+1 ? creep",
            "Exit: (10) size([a], 1) ? creep",
        ],
    )
    _, shown = traced("trace, size([a, b], X)", "s ", capsys)
    assert shown == ["Call: (10) size([a, b], _) ? skip", "Exit: (10) size([a, b], 2) ? creep"]


def test_leap_goes_from_one_spy_point_to_the_next(capsys):
    found, shown = traced("spy(bad/1), likes(X), !", "llln", capsys)
    assert found == ["cake"]
    assert shown == [
        "% Spy point on bad/1",
        "* Call: (11) bad(jam) ? leap",
        "* Exit: (11) bad(jam) ? leap",
        "* Call: (11) bad(honey) ? leap",
        "* Fail: (11) bad(honey) ? no debug",
    ]


def test_abort_is_not_caught_and_an_unknown_key_gets_help(capsys):
    with pytest.raises(AbortedError):
        traced("trace, catch(likes(_), _, true)", "c?a", capsys)
    assert "s: skip" in capsys.readouterr().err


def test_tracing_outlasts_its_query_and_covers_plain_look_ups(capsys):
    kb = fraclog.loads(PROGRAM)
    assert kb.holds("trace") and kb.holds("bad(tea)") and kb.holds("notrace") and kb.holds("bad(_)")
    assert ports(capsys.readouterr().err) == ["Call: (10) bad(tea)", "Exit: (10) bad(tea)"]


def test_a_compiled_caller_goes_on_traced(capsys):
    engine = engine_of("""
        run(N) :- maybe_trace(N), after(N).
        maybe_trace(N) :- ( N == 100 -> trace ; true ).
        after(_).
    """)
    answers(engine, "between(1, 100, N), run(N)")
    assert ports(capsys.readouterr().err) == ["Call: (10) after(100)", "Exit: (10) after(100)"]


def test_a_traced_table_gives_the_same_answers(capsys):
    engine = engine_of(":- table n/1. n(X) :- n(Y), Y < 2, X is Y + 1. n(0).")
    assert answers(engine, "trace, n(X), X >= 0") == [0, 1, 2]
    assert "Exit: (11) 2 is 1+1" in ports(capsys.readouterr().err)
