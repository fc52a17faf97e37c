"""The REPL on piped input."""

import shutil
import subprocess

import pytest

from tests.shell.running import VICTORIA, run, start

ANSWERS = {
    "male(albert).": "true.",
    "male(alice).": "false.",
    "X = Y.": "X = Y.",
    "X = Y, Y = Z.": "X = Y, Y = Z.",
    "X = 1, Y = 1, Z = 1.0.": "X = Y, Y = 1,\nZ = 1.0.",
    "X = Y, Z = f(X, W), Q = f(X, W).": "X = Y,\nZ = Q, Q = f(Y, W).",
    "length(L, 2), M = [L].": "L = [_A, _B],\nM = [[_A, _B]].",
    "X = f(_, B).": "X = f(_, B).",
    "dif(X, a), Y = f(X).": "Y = f(X),\ndif(X, a).",
    "numlist(1, 20, L).": "L = [1, 2, 3, 4, 5, 6, 7, 8, 9|...].",
    'X = (a:-b), Y = (a, b), Z = (-), S = "s".': 'X = (a:-b),\nY = (a, b),\nZ = (-),\nS = "s".',
    "X = '+++'.": "X = +++ .",
    "X = f(X), Y = g(X).": "X = f(X),\nY = g(X).",
    "X = [a|X], Y = X.": "X = Y, Y = [a|Y].",
    "write(hi).": "hi\ntrue.",
    "write(hi), fail.": "hi\nfalse.",
}


def session(text, *arguments):
    result = run(VICTORIA, *arguments, stdin=text)
    assert result.exit_code == 0
    return result.stdout.strip().split("\n\n"), result.stderr


@pytest.mark.parametrize("query", ANSWERS)
def test_answers(query):
    assert session(query) == ([ANSWERS[query]], "")


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
def test_those_answers_are_swi_prologs():
    queries = "\n".join(ANSWERS) + "\n"
    swi = subprocess.run(["swipl", "-q", VICTORIA], input=queries, capture_output=True, text=True)
    assert swi.stdout.strip().split("\n\n") == list(ANSWERS.values())


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("female(W).\n;\nmale(albert).", ["W = alice ;\nW = victoria.", "true."]),
        ("findall(_C, _C = f(_C, V), L).", ["L = [_S1],\n_S1 = f(_S1, _)."]),
        ("X = 1. Y = 2.\n", ["X = 1.", "Y = 2."]),
        ("% note\n/* a. b\n*/ X =\n\n 1\n.\n", ["X = 1."]),
        ("X = 'a.\n'.\n", ["X = 'a.\\n'."]),
        ("X = 1\r\n, Y = 2.\r\n", ["X = 1,\nY = 2."]),
        ("?- X = 1.\n:- X = 2.\nX = 3", ["X = 1.", "X = 2.", "X = 3."]),
        ("X = 1.\nhalt.\nX = 2.\n", ["X = 1."]),
        ("read(X).\nfoo(bar).\nY = 1.\n", ["X = foo(bar).", "Y = 1."]),
        ("op(700, xfx, likes).\nX = f(a likes b).\n", ["true.", "X = f(a likes b)."]),
        ("[user].\np(1).\nend_of_file.\np(X).\n", ["true.", "X = 1."]),
        ("consult(user). p(1).\nend_of_file.\np(X).\n", ["true.", "X = 1."]),
        ("listing(male).", ["male(albert).\nmale(edward).", "true."]),
        (
            "set_prolog_flag(answer_write_options, [max_depth(0)]).\nnumlist(1, 11, L).",
            ["true.", "L = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]."],
        ),
    ],
)
def test_input(text, answers):
    assert session(text) == (answers, "")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("femal(X).", "did you mean female/1?"),
        ("male(albert.", "syntax error"),
        ("X is 1 / 0.", "division by zero"),
        ("X = f(X), assertz(p(X)).", "cyclic"),
        ("a :- b.", "type [user]."),
        ("[nowhere].", "there is no file nowhere"),
        ("[user].\np(1).\np(.\nend_of_file.", "<text>:2:"),
        ("between(1, inf, _).", "FRACLOG_MAX_PIPED_ANSWERS"),
    ],
)
def test_an_error_is_reported_and_the_session_goes_on(entry, message):
    answers, errors = session(f"{entry}\nX = 1.\n")
    assert errors.startswith("Error: ")
    assert message in errors
    assert answers[-1].strip() == "X = 1."


def test_the_timeout_is_for_each_query():
    answers, errors = session("repeat, fail.\nX = 1.\n", "--timeout", "0.05")
    assert "timeout" in errors
    assert answers == ["X = 1."]


def test_another_program_can_converse_through_pipes():
    with start(VICTORIA) as process:
        for line, reply in (b"\xef\xbb\xbf:generate 1", b"male(albert)."), (b"fail.", b"false."):
            process.stdin.write(line + b"\r\n")
            process.stdin.flush()
            assert process.stdout.readline() + process.stdout.readline() == reply + b"\n\n"
        _, errors = process.communicate(b"X = 'caf\xe9'.\n")
        assert b"is not valid UTF-8" in errors
