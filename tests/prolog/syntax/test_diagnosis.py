"""Each common slip is named for what it is, at its place."""

import pickle
import random

import pytest

from fraclog.prolog.syntax.reader import PrologSyntaxError, read_term
from fraclog.support.errors import FraclogError
from tests.prolog.syntax.helpers import program
from tests.seeds import seeds

SLIPS = [
    ("p(a)\nq(b).", 1, 5, "a full stop is missing"),
    ("p(a).\nq(b)", 2, 5, "a full stop is missing"),
    ("p :- q\n  r.", 1, 7, "a comma or a full stop is missing"),
    ("p(a\nb).", 1, 4, "a comma is missing"),
    ("p :- q,\nr :- s.", 1, 3, "a second :-"),
    ("p(a),\nq(b).", 1, 1, "is a full stop or a :- missing"),
    ("p(a).q(b).", 1, 5, "a full stop needs a space"),
    ("Male(x).", 1, 1, "Male is a variable"),
    ("p (x).", 1, 2, "remove the space"),
    ("p(‘a b’).", 1, 3, "curly quote"),
    ("p(“a”).", 1, 3, "curly quote"),
    ("p(‘a').", 1, 3, "curly quote"),
    ("p('a).\nq('b').", 1, 3, "quote is not closed"),
    ('p("a).', 1, 3, "quote is not closed"),
    ("p(o'brien).", 1, 4, "an apostrophe"),
    ("p.\n/* a.\nq.", 2, 1, "comment is never closed"),
    ("// note\np.", 1, 1, "a comment starts with %"),
    ("p(a.", 1, 1, "before this ( is closed"),
    ("p(a)).", 1, 5, "closes nothing"),
    ("p([a).", 1, 5, "does not match the ["),
    ("p(a,,b).", 1, 5, "an argument is missing"),
    ("p :- q, .", 1, 7, "a term is missing after"),
    ("p(new york).", 1, 7, "needs quotes"),
    ("p(3rd).", 1, 3, "starts with a digit"),
    ("p(X) :- X <= 1.", 1, 11, "Prolog writes =<"),
    ("p(X) :- X != 1.", 1, 11, "Prolog writes \\="),
    ("p(X) :- X =/= 1.", 1, 11, "Prolog writes \\="),
    ("p(X) :- q(X) and r(X).", 1, 14, "Prolog writes ,"),
    ("p(X) :- not q(X).", 1, 9, "write \\+ Goal"),
    ("p(X) :- X=-1.", 1, 10, "put a space between"),
    ("p(X) :– q(X).", 1, 6, "en dash"),
    ("p(X) : - q(X).", 1, 1, "where a rule has :-"),
    ("p(a\u200b).", 1, 4, "zero width space"),
    ("p('C:\\dir').", 1, 3, "\\d is not an escape"),
    ("p('\\x110000\\').", 1, 3, "not the code of a Unicode character"),
    ("p(0b12).", 1, 3, "base 2"),
    ("p(1r3).", 1, 3, "rational numbers are not supported"),
    ("p(_{a: 1}).", 1, 3, "dicts are not supported"),
    ("[a|b].", 1, 1, "a list with a | in it"),
    ("p(X) :- X in 1..9.\nq(X) :- X #> 1.", 1, 15, "CLP(FD)"),
    ("p.\nX.", 2, 1, "a variable cannot be the head"),
    ("3 :- p.", 1, 1, "a number cannot be the head"),
    ("p :- q, (r ; 3).", 1, 1, "3 is a number and cannot be a goal"),
    ("p --> 3.", 1, 1, "needs a nonterminal"),
    (":- op(1201, xfx, a).", 1, 1, "from 0 to 1200"),
    (":- else.", 1, 1, "no if before it"),
    ("p.\n:- if(true).", 2, 1, "no endif"),
]


def error_in(text):
    with pytest.raises(PrologSyntaxError) as caught:
        program(text)
    return caught.value


@pytest.mark.parametrize(("text", "line", "column", "cause"), SLIPS)
def test_slip(text, line, column, cause):
    [problem] = error_in(text).problems
    assert (problem.line, problem.column) == (line, column)
    assert cause in problem.message


def test_all_errors_come_together():
    text = "p(a)\np(b)\np(c).\np(o'x).\np(d).\nP(e).\np('f').\np(g"
    assert [problem.line for problem in error_in(text).problems] == [1, 2, 4, 6, 8]


def test_a_text_that_is_all_errors_is_cut_short():
    problems = error_in("a b.\n" * 5000).problems
    assert len(problems) == 101
    assert "reading stopped" in problems[-1].message


def test_the_caret_allows_for_tabs_and_wide_characters():
    heading, line, caret = str(error_in("\tp(中文, x y).")).splitlines()
    assert heading.startswith("<text>:1:10: syntax error: ")
    assert line == "        p(中文, x y)."
    assert caret == "                  ^"


def test_the_line_shown_is_short_and_cannot_steer_a_terminal():
    shown = str(error_in("p(" + "a, " * 1000 + "'\x1b[2J' b" + ", a" * 1000 + ")."))
    assert len(shown) < 400
    assert "\x1b" not in shown


@pytest.mark.parametrize(("text", "cause"), [(" % only", "no term"), ("a. b.", "more text")])
def test_a_goal_is_one_term(text, cause):
    with pytest.raises(PrologSyntaxError, match=cause):
        read_term(text)


def test_an_error_can_cross_to_another_process():
    error = error_in("a b.")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize("seed", seeds(5))
def test_spliced_slips_raise_only_our_errors(seed):
    rng, refused = random.Random(seed), 0
    for _ in range(200):
        pieces = [rng.choice(SLIPS)[0][rng.randrange(4) : rng.randrange(16)] for _ in range(4)]
        try:
            program("".join(pieces))
        except FraclogError as error:
            refused += "^" in str(error)
    assert refused > 150
