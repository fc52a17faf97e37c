"""After edits and reloads, the program is what a fresh load would give, plus what was asserted."""

import os
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fraclog
from fraclog.iraam.planes import Planes
from fraclog.iraam.store.store import FractalStore

pytestmark = pytest.mark.filterwarnings("ignore::fraclog.FraclogWarning")


def ask(kb, goal):
    try:
        return [answer["X"] for answer in kb.query(goal, timeout=2)]
    except fraclog.FraclogError as error:
        return type(error).__name__


EDITS = {
    "a file that another loaded": ({"a": ":- [y].", "y": "p(1)."}, {"y": "p(2)."}),
    "an included file": ({"a": "p(0). :- include(y). p(3).", "y": "p(1)."}, {"y": "p(2)."}),
    "a table": ({"a": ":- table p(max). p(1). p(5)."}, {"a": "p(1). p(5)."}),
    "a dynamic": ({"a": ":- dynamic p/1."}, {"a": ""}),
    "a dynamic in two files": ({"a": ":- dynamic p/1.", "b": ":- dynamic p/1."}, {"a": ""}),
    "the last clause": ({"a": "p(1)."}, {"a": ""}),
    "a flag": ({"a": ":- set_prolog_flag(unknown, fail)."}, {"a": ""}),
    "the occurs check": (
        {"a": ":- set_prolog_flag(occurs_check, true). p(1) :- X = f(X)."},
        {"a": "p(1) :- X = f(X)."},
    ),
    "an operator": (
        {"a": ":- op(200, xfy, on).", "b": "p(1 on 2 on 3)."},
        {"a": ":- op(200, yfx, on)."},
    ),
    "a later file's flag": (
        {"a": 'p("x").', "b": ":- set_prolog_flag(double_quotes, codes)."},
        {"a": 'p("y").'},
    ),
    "a flag before a loaded file": (
        {"a": ":- [y].", "y": 'p("x"). :- set_prolog_flag(double_quotes, codes).'},
        {"a": ":- set_prolog_flag(double_quotes, codes). :- [y]."},
    ),
    "an initialization before a file": (
        {"a": "", "b": "p(2)."},
        {"a": ":- initialization(assertz(p(1)))."},
    ),
    "a shared library": (
        {"a": ":- ensure_loaded(y).", "b": ":- ensure_loaded(y).", "y": "p(1)."},
        {"a": "p(0)."},
    ),
    "an unused library": ({"a": ":- [y].", "y": "p(1)."}, {"a": ""}),
    "the order of files": ({"a": "p(1).", "b": "p(2)."}, {"a": "p(0). p(1)."}),
    "replacing rules": ({"a": "p(X) :- X = 1.", "b": "p(X) :- X = 2."}, {"b": ""}),
    "an asserting directive": ({"a": ":- assertz(p(1))."}, {"a": ":- assertz(p(2))."}),
    "an asserting initialization": (
        {"a": ":- initialization(assertz(p(1)))."},
        {"a": "q. :- initialization(assertz(p(1)))."},
    ),
    "what a directive reads": (
        {"a": "s(1).", "b": ":- forall(s(N), assertz(p(N)))."},
        {"a": "s(2). :- initialization(assertz(s(3)))."},
    ),
    "what a condition reads": (
        {"a": "s(1).", "b": ":- if(s(1)). p(yes). :- else. p(no). :- endif."},
        {"a": "s(2)."},
    ),
    "an initialization that loads": (
        {"a": "", "b": ":- dynamic p/1.", "y": ""},
        {"a": ":- initialization(consult(y))."},
    ),
    "a hook": ({"a": "", "b": "p(1)."}, {"a": "term_expansion(p(N), p(s(N)))."}),
    "a retractall": (
        {"a": ":- retractall(p(_)). p(1).", "b": "p(2)."},
        {"a": ":- retractall(p(_)). p(0)."},
    ),
    "an export": (
        {"a": ":- use_module(y).", "y": ":- module(y, [p/1]). p(1)."},
        {"y": ":- module(y, []). p(1)."},
    ),
    "a new export": (
        {"a": ":- use_module(y).", "y": ":- module(y, []). p(1)."},
        {"y": ":- module(y, [p/1]). p(1)."},
    ),
    "an overriding definition": (
        {"a": ":- module(a, [p/1]). p(1).", "b": "p(2)."},
        {"b": ""},
    ),
    "a directive before the clauses that it asks for": (
        {"a": "", "b": "s(2)."},
        {"a": "s(1). :- forall(s(N), assertz(p(N)))."},
    ),
    "a directive that did nothing before": (
        {"a": "s(1).", "b": ":- s(2) -> assertz(p(1)) ; true."},
        {"a": "s(2)."},
    ),
    "what a directive reaches through a rule and a closure": (
        {"a": "s(1).", "b": "t(N) :- s(N). :- include(t, [1, 2], L), assertz(p(L))."},
        {"a": "s(2)."},
    ),
    "what a directive reaches through a variable": (
        {"a": "s(1).", "b": "g(s). :- g(G), call(G, N), assertz(p(N))."},
        {"a": "s(2)."},
    ),
    "a record": (
        {"a": ":- recordz(k, 1).", "b": ":- recorded(k, N), assertz(p(N))."},
        {"a": ":- recordz(k, 2)."},
    ),
    "a counter": (
        {"a": "", "b": ":- flag(n, N, N + 1), assertz(p(N))."},
        {"a": ":- flag(n, _, 5)."},
    ),
    "another file's retraction": ({"a": "p(1). p(2).", "b": ":- retract(p(1))."}, {"b": ""}),
    "what another file retracts": (
        {"a": "p(1). p(2).", "b": ":- retract(p(_))."},
        {"a": "p(3). p(1)."},
    ),
    "an overridden export that becomes multifile": (
        {"a": ":- module(a, [p/1]). p(1).", "b": "p(2)."},
        {"b": ":- multifile p/1. p(2)."},
    ),
    "an exported operator": (
        {"a": ":- use_module(y). p(1 on 2 on 3).", "y": ":- module(y, [op(200, xfy, on)])."},
        {"y": ":- module(y, [op(200, yfx, on)])."},
    ),
    "a loaded file that halted": ({"a": ":- [y]. p(2).", "y": "p(1). :- halt."}, {"y": "p(1)."}),
}


@pytest.mark.parametrize("how", ["make", "consult", "fit and make"])
@pytest.mark.parametrize(("before", "after"), EDITS.values(), ids=EDITS)
def test_a_reload_gives_what_a_fresh_load_gives(before, after, how, write):
    for name, text in before.items():
        write(f"{name}.pl", text)
    roots = [name for name in before if name != "y"]
    kb = fraclog.load(*roots)
    ask(kb, "p(X)")  # so that whatever can be kept between queries is
    if how == "fit and make":
        kb.fit("pack")
    [(name, text)] = after.items()
    write(f"{name}.pl", text)
    if how == "consult":
        kb.consult(name)
    else:
        kb.make()
    fresh = ask(fraclog.load(*roots), "p(X)")
    assert ask(kb, "p(X)") == ask(pickle.loads(pickle.dumps(kb)), "p(X)") == fresh
    assert kb.check()


def test_what_queries_did_outlasts_a_reload(write):
    write("a.pl", "p(1).")
    write("b.pl", "q(1). q(2). :- write(loaded).")
    kb = fraclog.load("a", "b")
    kb.holds("assertz(p(9)), asserta(p(0)), retract(q(1)), op(700, xfx, on), dynamic(d/1)")
    write("a.pl", "p(2 on 3).")
    kb.make()
    assert list(map(str, ask(kb, "p(X)"))) == ["0", "on(2,3)", "9"]
    assert (ask(kb, "q(X)"), ask(kb, "d(X)")) == ([2], [])


def test_only_the_goals_that_may_depend_on_an_edit_run_again(write, capsys):
    write("main.pl", ":- write(main). :- [lib]. :- initialization((s(N), write(N))).")
    write("lib.pl", "s(1). t(1). :- write(lib).")
    write("b.pl", ":- t(N), write(b), assertz(p(N)). :- initialization(write(end)).")
    kb = fraclog.load("main", "b")
    assert capsys.readouterr().out == "mainlib1bend"
    for lib, printed in ("s(1). t(1). u.", ""), ("s(2). t(1).", "2"), ("s(2). t(2).", "bend"):
        write("lib.pl", f"{lib} :- write(lib).")
        kb.make()
        assert capsys.readouterr().out == f"lib{printed}"
    assert ask(kb, "p(X)") == [2]


def test_a_directive_sees_what_was_asserted_before_its_file_first_loaded(write):
    write("a.pl", ":- forall(s(N), assertz(p(N))).")
    kb = fraclog.loads("s(0).")
    kb.add_table("s", [1])
    kb.consult("a")
    kb.holds("retract(s(0)), retract(s(1)), assertz(s(2))")
    kb.consult("a")
    assert (ask(kb, "p(X)"), ask(kb, "s(X)")) == ([0, 1], [2])


def test_a_retraction_lasts_until_its_own_file_is_edited_or_consulted(write):
    write("a.pl", "s(1).")
    write("b.pl", "count(0). :- s(N), assertz(p(N)).")
    kb = fraclog.load("a", "b")
    kb.holds("retract(count(0)), assertz(count(1))")
    write("a.pl", "s(2).")
    kb.make()
    assert (ask(kb, "p(X)"), ask(kb, "count(X)")) == ([2], [1])
    kb.consult("b")
    assert ask(kb, "count(X)") == [0, 1]


def test_a_new_file_that_loads_an_edited_one_has_it_read_at_its_place(write):
    for name, text in {"a": ":- [y]. p(2).", "y": "p(0).", "b": ":- [y]. p(3)."}.items():
        write(f"{name}.pl", text)
    kb = fraclog.load("a")
    write("y.pl", "p(1).")
    kb.consult("b")
    assert ask(kb, "p(X)") == [1, 2, 3]


def test_an_initialization_goal_that_is_stopped_loses_no_later_file(write):
    write("a.pl", "p(1).")
    write("b.pl", "p(2).")
    kb = fraclog.load("a", "b")
    kb.add("p(3)")
    write("a.pl", "p(0). :- initialization(halt(4)).")
    with pytest.raises(fraclog.Halt):
        kb.make()
    assert ask(kb, "p(X)") == [0, 2, 3]


def test_make_loads_a_refused_file_once_it_is_mended(write):
    write("a.pl", "p(1). :- [y].")
    write("y.pl", "p(2")
    kb = fraclog.KnowledgeBase()
    with pytest.raises(fraclog.PrologSyntaxError):
        kb.consult("a")
    kb.make()
    write("y.pl", "p(2)")
    with pytest.raises(fraclog.PrologSyntaxError):
        kb.make()
    write("y.pl", "p(2).")
    assert ask(kb, "make, p(X)") == [1, 2]


def test_a_file_that_has_gone_keeps_its_clauses_when_another_is_consulted(write):
    write("a.pl", "s(1).")
    write("b.pl", ":- s(N), assertz(p(N)).")
    kb = fraclog.load("a", "b")
    Path("b.pl").unlink()
    write("a.pl", "s(2).")
    kb.consult("a")
    assert ask(kb, "p(X)") == [1]


@pytest.mark.parametrize("start", ["text", "model", "fit"])
def test_many_unchanged_facts_are_neither_read_nor_packed_again(start, write, monkeypatch):
    write("a.pl", "")
    write("b.pl", "".join(f"p({n}).\n" for n in range(2000)))
    fraclog.load("b").save("b.npz")
    kb = fraclog.load("a", "b.npz" if start == "model" else "b")
    if start == "fit":
        kb.fit("pack")
    kb.retract("p(1500)")
    loads, load = [], FractalStore.load
    monkeypatch.setattr(FractalStore, "load", lambda store, c: load(store, c) or loads.append(c))
    write("a.pl", ":- op(200, xfy, on). :- G = p(_), \\+ catch(G, _, fail), assertz(unseen).")
    kb.make()
    assert kb.holds("unseen")
    assert not any(clauses.items for clauses in loads)
    write("a.pl", "p(first).")
    kb.make()
    expected = ["first", *range(1500), *range(1501, 2000)]
    assert ask(kb, "p(X)") == ask(pickle.loads(pickle.dumps(kb)), "p(X)") == expected


def test_a_file_with_a_directive_can_be_loaded_again_and_again(write):
    write("a.pl", ":- nl. p(1). p(X) :- X = 2.")
    kb = fraclog.load("a")
    for _ in range(3):
        kb.consult("a")
        assert ask(kb, "p(X)") == [1, 2]


def test_the_file_consulted_last_has_its_rules_prevail(write):
    write("a.pl", "p(X) :- X = a.")
    write("b.pl", "p(X) :- X = b.")
    with pytest.warns(fraclog.FraclogWarning, match="b.pl: p/1 also has clauses in a.pl.*replace"):
        kb = fraclog.load("a", "b")
    write("a.pl", "p(X) :- X = new.")
    kb.make()
    assert ask(kb, "p(X)") == ["b"]
    kb.consult("a")
    assert ask(kb, "p(X)") == ["new"]


def test_a_failed_load_undoes_its_directives(write):
    write("a.pl", "p(1). p(2). r(X) :- p(X).")
    kb = fraclog.load("a")
    kb.holds("nb_setval(v, old)")
    before = kb.model.declarations
    write("b.pl", "r(3) :- true. :- retract(p(1)), assertz(n(1)), nb_setval(v, new), [a]. oops(")
    with pytest.raises(fraclog.PrologSyntaxError):
        kb.consult("b")
    assert (ask(kb, "r(X)"), ask(kb, "nb_getval(v, X)")) == ([1, 2], ["old"])
    assert (ask(kb, "n(X)"), kb.model.declarations) == ("PrologError", before)


def test_a_file_is_one_file_by_any_name_and_encoding(write):
    write("family.pl", "p(1).")
    kb = fraclog.load("family.pl", encoding="latin-1")
    write("family.pl", "p(2).")
    if not Path("Family.pl").exists():  # as it does on a disk that ignores case
        os.link("family.pl", "Family.pl")
    kb.consult(Path("Family.pl").absolute())
    assert ask(kb, "p(X)") == [2]


def test_an_edit_that_keeps_the_time_and_the_size_is_noticed(write, monkeypatch):
    write("sub/a.pl", "p(1).")
    kb = fraclog.load("sub/a.pl")
    write("sub/a.pl", "p(2).")
    os.utime("sub/a.pl", (10**9, 10**9))
    monkeypatch.chdir("sub")
    kb.make()
    assert ask(kb, "p(X)") == [2]


@pytest.mark.parametrize("start", ["a.pl", "z.npz"])
def test_consulting_ones_own_model_adds_only_what_is_missing(start, write):
    write("a.pl", "p(1). p(1). r(X) :- p(X). r(0) :- true, true.")
    fraclog.load("a.pl").save("z.npz")
    kb = fraclog.load(start)
    kb.add("p(2)")
    kb.save("z.npz")
    kb.make()
    kb.consult("z.npz")
    assert ask(kb, "r(X)") == [1, 1, 2, 0]
    kb.retract("p(2)")
    kb.consult("z.npz")
    assert ask(kb, "r(X)") == [1, 1, 2, 0]


def test_asserted_clauses_follow_a_predicate_into_and_out_of_the_exports(write):
    write("m.pl", ":- module(m, []). :- dynamic c/1.")
    kb = fraclog.load("m")
    kb.add("m:c(1)")
    for exports, outside in ("c/1", [1]), ("", "PrologError"):
        write("m.pl", f":- module(m, [{exports}]). :- dynamic c/1.")
        kb.make()
        assert (ask(kb, "m:c(X)"), ask(kb, "c(X)")) == ([1], outside)


def test_a_model_keeps_flags_and_global_variables(write):
    text = ":- set_prolog_flag(occurs_check, true), flag(n, _, 3), nb_setval(v, f('A', [1.5]))."
    kb = fraclog.loads(text)
    kb.save("m.npz")
    for program in fraclog.load("m.npz"), pickle.loads(pickle.dumps(kb)):
        assert program.holds("\\+ X = f(X), flag(n, 3, 3), nb_getval(v, f('A', [1.5]))")


def test_a_second_models_planes_replace_the_firsts_with_a_warning(write):
    for place, name in enumerate("ab"):
        maps, centers = np.tile(np.eye(2), (1, 2, 1, 1)), np.full((1, 1, 2), place)
        planes = Planes([name], maps, centers, np.ones((1, 1)))
        replace(fraclog.loads(f"{name}({name}).").model, planes=planes).save(f"{name}.npz")
    with pytest.warns(fraclog.FraclogWarning, match=r"the planes of b\.npz replace"):
        kb = fraclog.load("a.npz", "b.npz")
    assert list(kb.model.planes.symbols) == ["b"]


def test_a_file_that_halts_is_certified_as_far_as_it_loads():
    assert fraclog.loads("p(1). :- halt. p(2).").check()


def test_a_module_with_a_directive_between_its_rules_is_certified():
    assert fraclog.loads(":- module(m, []). p :- q. :- succ(1, _). q.").check()


def test_a_file_with_tests_is_certified_by_any_path(write):
    write("sub/a.pl", ":- begin_tests(a). test(one) :- true. :- end_tests(a).")
    kb = fraclog.load("sub/a.pl")
    assert kb.check()
    assert kb.check("sub/../sub/a.pl")


def test_an_emptied_predicate_stays_known(write):
    kb = fraclog.loads("p(1). ok(yes) :- \\+ p(_).")
    kb.retract("p(1)")
    kb.save("m.npz")
    kb.fit("pack")
    for program in kb, fraclog.load("m.npz"), pickle.loads(pickle.dumps(kb)):
        assert ask(program, "ok(X)") == ["yes"]


def test_a_query_that_is_open_across_a_fit_goes_on_changing_the_program():
    kb = fraclog.loads("p(1). p(2). p(3).")
    answers = kb.query("retract(p(X)), assertz(seen(X))")
    next(answers)
    kb.fit("pack")
    list(answers)
    assert (ask(kb, "p(X)"), ask(kb, "seen(X)")) == ([], [1, 2, 3])


def test_add_obeys_a_directive_and_translates_a_grammar_rule():
    kb = fraclog.loads("link(a, b). link(b, a).")
    kb.add(":- table reach/2")
    kb.add("reach(X, Y) :- reach(X, Z), link(Z, Y)")
    kb.add("reach(X, Y) :- link(X, Y)")
    kb.add("greeting --> [hi]")
    kb.add("[one, m:(word --> [w])]")
    assert kb.holds("one, m:phrase(word, [w])")
    assert sorted(ask(kb, "reach(a, X)")) == ["a", "b"]
    assert kb.holds("phrase(greeting, [hi])")
    with pytest.raises(fraclog.FraclogError, match="the directive fail failed"):
        kb.add(":- fail")


def test_loads_go_on_after_a_goals_own_load_fails_in_a_reload(write):
    write("a.pl", "p(1).")
    write("bad.pl", "oops(.")
    kb = fraclog.load("a.pl")
    write("a.pl", "p(1). :- initialization(consult(bad)).")
    with pytest.raises(fraclog.FraclogError, match="syntax error"):
        kb.consult("a.pl")
    kb.add("p(2)")
    write("bad.pl", "q(3).")
    kb.make()
    kb.consult("a.pl")
    assert (ask(kb, "p(X)"), ask(kb, "q(X)")) == ([1, 2], [3])


def test_clauses_asserted_in_a_module_stay_when_it_is_first_loaded(write):
    write("m.pl", ":- module(m, [e/1]). :- dynamic e/1.")
    kb = fraclog.KnowledgeBase()
    kb.add("m:e(1)")
    kb.consult("m.pl")
    assert ask(kb, "m:e(X)") == ask(kb, "e(X)") == [1]


def test_an_included_file_is_known_under_a_second_name(write):
    write("a.pl", ":- include(part).")
    write("part.pl", "p(1).")
    os.link("part.pl", "alias.pl")
    kb = fraclog.load("a.pl")
    kb.consult("alias.pl")
    assert ask(kb, "p(X)") == [1]
