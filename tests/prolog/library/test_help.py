"""help/1, apropos/1 and listing/1 show what there is."""

import re

import pytest

import fraclog
from fraclog.prolog import library
from fraclog.prolog.builtins.system import FORBIDDEN, WITHOUT_EFFECT
from fraclog.prolog.engine.registry import keys_in
from fraclog.prolog.library.help import help_lines
from fraclog.prolog.syntax.reader import read_clauses
from fraclog.prolog.terms.order import variant_key
from tests.prolog.engines import engine_of


@pytest.fixture
def printed(capsys):
    def run(goal, program=""):
        assert fraclog.loads(program).holds(goal)
        return capsys.readouterr().out

    return run


def test_every_predicate_has_a_line_of_its_own():
    engine = engine_of("")
    lines = help_lines(engine.docstrings)
    assert lines.keys() >= engine.known() >= library.offered()
    for key in engine.known() - set(keys_in(f"{FORBIDDEN} {WITHOUT_EFFECT} [|]/2")):
        assert re.fullmatch(re.escape(key[0]) + r"([(\[].*)?(//)?: .+", lines[key]), key


def test_help_takes_a_name_with_or_without_an_arity(printed):
    line = "append(?Front, ?Back, ?List): List is Front followed by Back.\n"
    assert printed("help(append/3)") == line
    assert [found.split(":")[0] for found in printed("help(append)").splitlines()] == [
        "append(+File)",
        "append(+Lists, ?List)",
        "append(?Front, ?Back, ?List)",
    ]
    assert printed("help(digits//1)").startswith("digits(-Codes)//: ")
    assert printed("help(gcd)") == "gcd/2: an arithmetic function, for is/2.\n"
    assert printed("help(apend)") == "No help for apend. Try apropos(apend).\n"


def test_apropos_puts_names_before_mentions(printed):
    names = [re.match(r"\w+", line)[0] for line in printed("apropos(reverse)").splitlines()]
    assert names[0] == "reverse"
    assert "keysort(" in printed("apropos('Key-Value')")


def test_listing_keeps_the_names_of_the_source(printed, tmp_path, capsys):
    text = "same(Thing, Thing).\nsame(Other, Other).\nsame([Head|_], _Rest) :-\n    call(Head).\n"
    (tmp_path / "same.pl").write_text(text)
    kb = fraclog.load(tmp_path / "same.pl")
    assert kb.holds("assertz((same(X, Y) :- X = f(Y))), listing(same)")
    assert capsys.readouterr().out == text + "same(A, B) :-\n    A=f(B).\n\n"


def test_a_saved_model_has_no_names_to_keep(tmp_path, capsys):
    fraclog.loads("same(Thing, Thing).").save(tmp_path / "same.npz")
    assert fraclog.load(tmp_path / "same.npz").holds("listing(same/2)")
    assert capsys.readouterr().out == "same(A, A).\n\n"


def test_a_library_predicate_is_listed_with_its_helpers(printed):
    listed = printed("listing(last/2)")
    assert "last([First|Rest], Last) :-" in listed
    assert fraclog.loads(listed).once("last([a, b], X)") == {"X": "b"}
    assert printed("listing(last)", "last(x).") == "last(x).\n\n"
    assert "atom_length/2 is built in" in printed("listing(atom_length)")


def test_a_module_lists_its_own_predicate_by_its_own_name(printed):
    program = ":- module(shop, [show/0]). rate(10). show :- listing(rate/1)."
    assert printed("show", program) == "rate(10).\n\n"


def test_a_listing_reads_back_as_the_program(printed):
    program = ":- table p/1, d(_, min). :- dynamic q/1. p(X) :- q(X). d(a, 1). "
    listed = printed("recordz(k, v), listing", program)
    assert {variant_key(source.term) for source in read_clauses(listed)} == {
        variant_key(source.term)
        for source in read_clauses(program.replace(", d(_", ". :- table d(_"))
    }
