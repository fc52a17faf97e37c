"""Directives, included files, grammar rules and warnings."""

import json

import pytest

from fraclog.prolog.errors import PrologError, TermError
from fraclog.prolog.loading.dcg import translate_rule
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.operators import Operators
from fraclog.prolog.syntax.reader import PrologSyntaxError, read_term
from fraclog.support.errors import FileError, LimitError
from tests.prolog.syntax.helpers import (
    canonical,
    listed,
    needs_swipl,
    program,
    program_in,
    swipl_on_each,
)

DECLARING = """
    :- module(user, [p/1, op(700, xfx, likes)]).
    :- op(200, xf, [ago, user:hence]), op(0, xfx, =>).
    :- dynamic a/1, b//1, [c/0].
    :- table d/2, e(_, +, min), f(_, lattice(g/3)), h/1 as subsumptive.
    :- set_prolog_flag(double_quotes, chars).
    :- discontiguous p/1. :- multifile hook/2.
    :- use_module(library(lists), [append/3]). :- use_module(library(dcg/basics)).
    :- encoding(utf8). :- style_check(-discontiguous).
    p(ann likes "ab" ago).
"""


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.pl").write_text(text, encoding="utf-8")
    return folder / f"{next(iter(files))}.pl"


def test_declarations():
    loaded = program(DECLARING)
    assert listed(loaded) == ["p(likes(ann,ago([a,b])))"]
    assert loaded.warnings == []
    assert loaded.declarations.dynamic == {("a", 1), ("b", 3), ("c", 0), ("hook", 2)}
    assert loaded.declarations.tabled == {
        ("d", 2): None,
        ("e", 3): ("_", "_", "min"),
        ("f", 2): ("_", "lattice(g/3)"),
        ("h", 1): None,
    }


def test_declarations_survive_json():
    before = program(DECLARING).declarations
    after = Declarations.from_json(before.to_json())
    assert set(after.operators) == set(before.operators) != set(Operators())
    assert (after.dynamic, after.tabled) == (before.dynamic, before.tabled)
    assert after.declared == before.declared
    assert after.double_quotes == "chars"


@pytest.mark.parametrize(
    "damage",
    [
        {"operators": [[700, "xfx", 3]]},
        {"operators": [[True, "xfx", "a"]]},
        {"operators": 7},
        {"double_quotes": ["codes"]},
        {"dynamic": [["p", -1]]},
        {"tabled": [["p", 2, ["min"]]]},
    ],
)
def test_damaged_declarations_are_refused(damage):
    with pytest.raises(FileError, match="damaged"):
        Declarations.from_json(json.dumps(json.loads(Declarations().to_json()) | damage))


@pytest.mark.parametrize(
    ("goal", "formal"),
    [
        ("op(_, xfx, a)", "instantiation_error"),
        ("op(a, xfx, a)", "type_error(integer,a)"),
        ("op(1, xx, a)", "domain_error(operator_specifier,xx)"),
        ("op(1, xfx, ',')", "permission_error(modify,operator,',')"),
        ("op(1, xfx, '|')", "permission_error(create,operator,'|')"),
    ],
)
def test_bad_operators_give_iso_errors(goal, formal):
    with pytest.raises(TermError) as caught:
        Declarations().declare_op(*read_term(goal)[0][1:])
    assert canonical(caught.value.formal) == formal


@needs_swipl
def test_the_default_operators_are_swipls():
    texts = [canonical(("current_op", *operator)) for operator in Operators()]
    assert set(swipl_on_each(texts, "(T -> write(yes) ; write(T))")) == {"yes"}


def test_clauses_stay_as_written_but_for_module_names():
    text = "p :- true. user:q(a:b). m:(r(G) :- s, \\+ r(1), G)."
    assert listed(program(text)) == [
        ":-(p,true)",
        "q(:(a,b))",
        ":-('m:r'(A),','(:(m,s),','(\\+('m:r'(1)),:(m,A))))",
    ]


def test_a_body_of_ten_thousand_goals():
    assert listed(program("p :- " + "q, " * 10_000 + "r."))[0].count("q") == 10_000
    assert listed(program("p --> " + "q, " * 10_000 + "r."))[0].count("q(") == 10_000


def test_nothing_runs_without_initialize(capsys):
    text = """
        :- write(a), dynamic(d/1). :- initialization(write(b)). :- initialization(write(c), now).
        term_expansion(x, y) :- write(d).
        x.
    """
    kb = program(text, initialize=False).kb
    assert capsys.readouterr().out == ""
    assert kb.holds("x, \\+ d(_)")


def test_no_goal_runs_after_a_syntax_error(capsys):
    with pytest.raises(PrologSyntaxError):
        program(":- write(before). a b. :- write(after). :- initialization(write(last)).")
    assert capsys.readouterr().out == "before"


def test_a_directive_past_its_timeout_fails_the_load():
    with pytest.raises(
        LimitError, match=r"<text>:1: the directive repeat,fail did not finish.*timeout"
    ):
        program(":- repeat, fail.", timeout=0.05)


def test_halt_ends_the_loading_and_keeps_what_was_read():
    assert listed(program("a. :- assertz(b), halt. c.")) == ["a", "b"]


def test_an_error_gives_the_line_of_its_clause_and_a_listing_its_variables(capsys):
    kb = program("half(0, 0) :- fail.\n\nhalf(Whole, Half) :- Half is Whole / 2.").kb
    with pytest.raises(PrologError, match=r"half/2 .*<text>:3"):
        kb.holds("half(a, _)")
    kb.holds("listing(half/2)")
    assert "Half is Whole/2" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (":- first, fail.", "the directive first,fail failed"),
        ("?- go.", "the directive go raised an error: unknown predicate go/0"),
        (":- X.", "raised an error"),
        (":- initialization(fail).", "the initialization goal failed"),
        ("deep(N) :- M is N + 1, deep(M), deep(N). :- deep(0).", "FRACLOG_MAX_DEPTH"),
        (":- use_module(library(pce)).", "library(pce) is not available"),
        (":- use_module(library(clpfd)).", "CLP(FD)"),
        (":- if(unheard_of). :- endif.", "the condition counts as false"),
        ("p(f()).", "f() is read as the atom f"),
        ("[H|_] :- p(H).", "a list cannot be the head of a rule"),
        ("[notes].", "to load a file, write :- [notes]."),
        (":- dynamic foo.", "expected Name/Arity"),
        (":- dynamic atom/1.", "atom/1 is built in"),
        (":- table p(_, most).", "a table's mode"),
        ("q(X, Y, _Z, _, Y).", "X occurs only once"),
        ("atom(h1). atom(h2).", "atom/1 is built in, so these clauses for it are left out"),
        ("co-occurs(a, b). co-occurs(b, c).", "defines the operator -/2"),
    ],
)
def test_one_warning_with_its_line_and_the_clauses_still_load(text, warning, monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_DEPTH", "1000")
    loaded = program(f"first.\n{text}\nlast.")
    [message] = loaded.warnings
    assert message.startswith("<text>:2: ")
    assert warning in message
    assert listed(loaded)[-1] == "last"


def test_warnings_can_be_switched_off_and_are_never_endless():
    assert program(":- style_check(-singleton). p(X).").warnings == []
    assert program("p(X).\n" * 500).warnings[100:] == ["and 400 more warnings"]


def test_conditional_compilation():
    text = """
        :- if(fail). a(1). other syntax. :- op(1201, xfx, a).
            :- if(true). a(2). :- else. a(3). :- endif.
        :- elif(true). a(4).
        :- elif(true). a(5).
        :- else. a(6).
        :- endif.
        :- if(exists_source(library(clpfd))). a(7). :- else. a(8). :- endif.
    """
    assert listed(program(text)) == ["a(4)", "a(8)"]


def test_files_load_once_in_place_and_relative_to_their_includer(tmp_path):
    (tmp_path / "sub").mkdir()
    write(tmp_path / "sub", b="b(1). :- [c, '../a'].", c=":- op(700, xfx, on). c(1).")
    main = write(
        tmp_path,
        a='a(1). :- ensure_loaded(sub/b), consult("sub/c.pl").\n'
        "a(x on y). :- include(d), include(d).",
        d="d(1).",
    )
    loaded = program_in(main)
    assert listed(loaded) == ["a(1)", "b(1)", "c(1)", "a(on(x,y))", "d(1)", "d(1)"]


def test_clauses_for_a_built_in_are_left_out():
    assert listed(program("p(a). atom(b). p(c). atom(X) :- p(X).")) == ["p(a)", "p(c)"]


def test_a_predicate_that_two_files_define_is_pointed_out(tmp_path):
    main = write(
        tmp_path,
        a=":- multifile meant/1. :- use_module(b). :- include(c).\nmeant(1). own(1).\nhelper(1).",
        b="meant(2). helper(2).",
        c="own(2).",
    )
    [warning] = program_in(main).warnings
    assert f"a.pl: helper/1 also has clauses in {tmp_path / 'b.pl'}, and these join" in warning


def test_errors_in_every_file_come_together(tmp_path):
    main = write(tmp_path, a=":- include(b).\n:- [absent].", b="x y.\n:- include(a).")
    with pytest.raises(PrologSyntaxError) as caught:
        program_in(main)
    problems = caught.value.problems
    assert [(p.source[-4:], p.line) for p in problems] == [("b.pl", 1), ("b.pl", 2), ("a.pl", 2)]
    assert "would include itself" in problems[1].message
    assert "there is no file" in problems[2].message


def test_includes_that_multiply_are_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_SOURCE_FILES", "50")
    files = {f"f{i}": f":- include(f{i + 1}). :- include(f{i + 1})." for i in range(30)}
    with pytest.raises(LimitError, match="FRACLOG_MAX_SOURCE_FILES"):
        program_in(write(tmp_path, **files, f30="p."))


def test_files_that_load_one_another_too_deeply_are_stopped(tmp_path):
    files = {f"f{i}": f":- true, once(consult(f{i + 1}))." for i in range(60)}
    with pytest.raises(LimitError, match="FRACLOG_MAX_LOAD_DEPTH"):
        program_in(write(tmp_path, **files, f60="p."))


GRAMMAR_RULES = {
    "a --> []": "a(A,B) :- A=B",
    "a(X) --> [x, X], b": "a(X,A,B) :- A=[x,X|C], b(C,B)",
    'a --> "hi"': "a(A,B) :- A=[104,105|B]",
    "a --> {g}, !": "a(A,B) :- (g, C=A), !, B=C",
    "a --> \\+ b": "a(A,B) :- \\+ b(A,_), B=A",
    "a --> (b -> c | d ; m:e)": "a(A,B) :- b(A,C) -> c(C,B) ; d(A,B) ; m:e(A,B)",
    "a(G) --> G, call(G, x)": "a(G,A,B) :- phrase(G,A,C), call(G,x,C,B)",
    "a, p --> b": "a(A,B) :- b(A,C), p(B,C)",
    "a, [p] --> b": "a(A,B) :- b(A,C), B=[p|C]",
}


@pytest.mark.parametrize(("rule", "clause"), GRAMMAR_RULES.items())
def test_grammar_rules(rule, clause):
    assert canonical(translate_rule(read_term(rule)[0])) == canonical(read_term(clause)[0])
