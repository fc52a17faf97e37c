"""Reloading amid what users do: mending files, playing a program, and querying meanwhile."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import fraclog

pytestmark = pytest.mark.filterwarnings("ignore::fraclog.FraclogWarning")


def ask(kb, goal):
    return [answer["X"] for answer in kb.query(goal)]


def make_link(link, target, name):
    try:
        link(target, name)
    except OSError:
        pytest.skip("this system makes no such links")


@pytest.mark.parametrize("how", ["consult", "make"])
@pytest.mark.parametrize(
    "start",
    [
        ":- retractall(at(me, _)). at(me, hall).",
        ":- initialization(start). start :- retractall(at(me, _)), assertz(at(me, hall)).",
    ],
)
def test_a_game_that_clears_its_state_starts_again(start, how, write):
    write("game.pl", f":- dynamic at/2. {start}")
    write("other.pl", "")
    kb = fraclog.load("game", "other")
    kb.holds("retract(at(me, hall)), assertz(at(me, cave)), assertz(at(lamp, cave))")
    kb.consult("other")
    assert ask(kb, "at(me, X)") == ["cave"]
    write("game.pl", f":- dynamic at/2. {start} edited.")
    kb.make() if how == "make" else kb.consult("game")
    assert (ask(kb, "at(me, X)"), ask(kb, "at(lamp, X)")) == (["hall"], ["cave"])


def test_a_file_that_is_read_again_only_for_anothers_edit_clears_nothing_asserted(write):
    write("a.pl", "s(1).")
    write("b.pl", ":- retractall(p(_)), s(N), assertz(p(N)).")
    kb = fraclog.load("a", "b")
    kb.add("p(9)")
    write("a.pl", "s(2).")
    kb.make()
    assert ask(kb, "p(X)") == [2, 9]


def test_a_retract_goes_on_through_clauses_that_loads_have_moved(write):
    kb = fraclog.KnowledgeBase()
    for name in "abc":
        write(f"{name}.pl", f"todo(from({name})).")
        kb.add("todo(File)", File=name)
    assert ask(kb, "retract(todo(X)), consult(X)") == ["a", "b", "c"]
    assert ask(kb, "todo(from(X))") == ["a", "b", "c"]
    assert len(ask(kb, "todo(X)")) == 3


def test_a_retract_goes_on_through_clauses_that_a_directive_has_asserted_again(write):
    write("a.pl", ":- forall(between(1, 3, N), assertz(todo(N))).")
    write("b.pl", ":- todo(_).")
    kb = fraclog.load("a", "b")
    assert ask(kb, "retract(todo(X)), (X = 1 -> consult(a) ; true)") == [1, 2, 3]
    assert ask(kb, "todo(X)") == [1]


def test_a_retraction_from_an_export_outlasts_its_being_overridden(write):
    write("m.pl", ":- module(m, [p/1]). :- dynamic p/1. p(1). p(2).")
    write("b.pl", "")
    kb = fraclog.load("m", "b")
    kb.holds("retract(p(1)), assertz(p(3))")
    for text, in_user in ("p(9).", [9]), ("", [2, 3]):
        write("b.pl", text)
        kb.make()
        assert (ask(kb, "m:p(X)"), ask(kb, "p(X)")) == ([2, 3], in_user)


@pytest.mark.parametrize(
    "goal",
    [
        "main",
        "maplist([X]>>write(X), [ran])",
        "maplist(=(X), [ran]), write(X)",
        "phrase([X], [ran]), write(X)",
        "random_between(1, 6, _), max_list([1], _), write(ran)",
    ],
)
def test_a_goal_runs_again_only_if_it_may_use_what_was_edited(goal, write, capsys):
    write("lib.pl", "s(1).")
    uses = "maplist([_]>>s, [_], [N]), write(N)"
    write("a.pl", f":- [lib]. main :- write(ran). :- initialization(({goal})).")
    write("b.pl", f":- {uses}.")
    kb = fraclog.load("a", "b")
    assert capsys.readouterr().out == "ran1"
    write("lib.pl", "s(2).")
    kb.make()
    assert capsys.readouterr().out == "2"


@pytest.mark.parametrize(
    ("main", "name", "broken", "mended"),
    [
        (":- ensure_loaded(p).", "p.pl", None, "p(1)."),
        (":- ensure_loaded('p.csv').", "p.csv", 'x\n"1\n', "x\n1\n"),
        (":- initialization(consult(p)).", "p.pl", "p(1", "p(1)."),
        (":- catch(consult(p), _, true).", "p.pl", None, "p(1)."),
    ],
)
def test_make_takes_in_a_file_that_was_missing_or_broken(main, name, broken, mended, write):
    write("a.pl", main)
    if broken:
        write(name, broken)
    kb = fraclog.KnowledgeBase()
    with suppress(fraclog.FraclogError):
        kb.consult("a")
    kb.make()
    assert not kb.holds("current_predicate(p/1)")
    write(name, mended)
    kb.make()
    assert ask(kb, "p(X)") == [1]


def test_a_file_that_an_initialization_goal_loaded_keeps_its_clauses_while_broken(write):
    write("a.pl", ":- initialization((consult(p), assertz(ready))).")
    write("p.pl", "p(1).")
    kb = fraclog.load("a")
    write("p.pl", "p(2")
    with pytest.raises(fraclog.PrologSyntaxError):
        kb.make()
    assert ask(kb, "ready, p(X)") == [1]
    write("p.pl", "p(2).")
    kb.make()
    assert ask(kb, "ready, p(X)") == [2]


def test_a_load_stands_after_a_goals_failed_load_has_read_a_file_again(write):
    write("a.pl", ":- [lib]. p(1). :- initialization(consult(bad)).")
    write("lib.pl", "r(X) :- X = 1.")
    write("bad.pl", ":- call(consult(lib)). oops(")
    kb = fraclog.KnowledgeBase()
    for _ in range(2):
        with pytest.raises(fraclog.PrologSyntaxError):
            kb.consult("a")
        assert ask(kb, "r(X), p(X)") == [1]


def test_an_export_is_overridden_after_its_link_was_led_to_another_file(write):
    write("m.pl", ":- module(m, [p/1]). p(1).")
    write("later.pl", "q(1).")
    make_link(os.symlink, "m.pl", "link.pl")
    kb = fraclog.load("link", "later")
    Path("link.pl").unlink()
    make_link(os.symlink, "later.pl", "link.pl")
    write("b.pl", "p(2).")
    kb.consult("b")
    assert 2 in ask(kb, "p(X)")


def test_a_failed_load_forgets_no_declaration_of_a_query(write):
    write("a.pl", ":- dynamic p/1.")
    write("bad.pl", "oops(")
    kb = fraclog.load("a")
    kb.holds("dynamic(p/1)")
    with pytest.raises(fraclog.PrologSyntaxError):
        kb.consult("bad")
    write("a.pl", "")
    kb.make()
    assert ask(kb, "p(X)") == []


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_included_file_is_known_by_a_link(link, write):
    write("a.pl", ":- include(part).")
    write("part.pl", "p(1).")
    kb = fraclog.load("a")
    make_link(link, "part.pl", "other.pl")
    kb.consult("other")
    assert ask(kb, "p(X)") == [1]


def test_a_directive_sees_the_declarations_of_a_file_that_it_has_loaded(write):
    write("a.pl", ":- catch(d, _, true), consult(b), \\+ d, assertz(p(1)).")
    write("b.pl", ":- dynamic d/0.")
    assert ask(fraclog.load("a"), "p(X)") == [1]


def test_a_clause_that_comes_back_among_fitted_ones_is_saved_in_its_place(write):
    write("a.pl", "p(1). p(2). p(3).")
    write("b.pl", "")
    kb = fraclog.load("a", "b")
    kb.fit("pack")
    for text in ":- retract(p(2)).", "":
        write("b.pl", text)
        kb.make()
    kb.save("m.npz")
    assert ask(kb, "p(X)") == ask(fraclog.load("m.npz"), "p(X)") == [1, 2, 3]


def test_a_deleted_file_keeps_no_other_edit_out(write):
    write("a.pl", "p(1).")
    write("b.pl", "p(2).")
    kb = fraclog.load("a", "b")
    Path("a.pl").unlink()
    write("b.pl", "p(3).")
    with pytest.raises(fraclog.FraclogError, match=r"a\.pl has been deleted"):
        kb.make()
    assert ask(kb, "p(X)") == [1, 3]


def test_another_threads_query_waits_for_a_reload(write):
    write("a.pl", "")
    write("b.pl", "p(1).")
    kb = fraclog.load("a", "b")
    seen = []
    reader = threading.Thread(target=lambda: seen.extend(ask(kb, "p(X)")))

    def meanwhile():
        reader.start()
        reader.join(0.1)
        return True

    kb.define("meanwhile", meanwhile)
    write("a.pl", ":- meanwhile(_).")  # which must not see b.pl
    kb.make()
    reader.join()
    assert seen == [1]


def test_a_long_search_pauses_for_a_reload(write, monkeypatch):
    monkeypatch.setattr("fraclog.support.gate.LONGEST_WAIT", 60)
    write("a.pl", "")
    write("b.pl", "p(1). watch :- repeat, p(X), X == 2, !.")
    kb = fraclog.load("a", "b")
    has_started = threading.Event()
    kb.define("started", lambda: has_started.set() or True)
    write("a.pl", ":- catch(p(_), _, true), sleep(0.1).")  # meanwhile, p/1 is unknown
    write("b.pl", "p(2). watch :- repeat, p(X), X == 2, !.")
    with ThreadPoolExecutor() as pool:
        search = pool.submit(kb.holds, "started(_), watch", timeout=30)
        has_started.wait()
        kb.make()
        assert search.result()


def test_a_reload_waits_for_another_threads_query(write, monkeypatch):
    monkeypatch.setattr("fraclog.support.gate.LONGEST_WAIT", 60)
    write("a.pl", "p(1).")
    kb = fraclog.load("a")
    write("a.pl", "p(2).")
    maker = threading.Thread(target=kb.make)

    def meanwhile():
        maker.start()
        maker.join(0.1)
        return True

    kb.define("meanwhile", meanwhile)
    with ThreadPoolExecutor() as pool:
        assert pool.submit(kb.once, "meanwhile(_), p(X)").result() == {"X": 1}
    maker.join()
    assert ask(kb, "p(X)") == [2]
