"""Ctrl-C at any moment of a change leaves the clauses as they were, or wholly changed."""

import random
import re
import sys
from contextlib import suppress

import pytest

import fraclog
from fraclog.kb.knowledge_base import loader_of
from tests.seeds import seeds

PROGRAM = "".join(f"p({i}, a).\n" for i in range(60)) + "q(X) :- p(X, _).\n"


def interrupted(action, moment):
    """Raise KeyboardInterrupt as the action makes its `moment`-th call. Returns the calls made."""
    calls = 0

    def count(frame, event, _):
        nonlocal calls
        # Python itself cannot keep a `with` whole if its own entry or exit is interrupted.
        if event == "call" and frame.f_code.co_name not in ("__enter__", "__exit__"):
            calls += 1
            if calls == moment:
                raise KeyboardInterrupt

    sys.setprofile(count)
    try:
        with suppress(KeyboardInterrupt):
            action()
    finally:
        sys.setprofile(None)
    return calls


def reconsult(kb, path):
    path.write_text(":- op(700, xfx, likes).\np(new, f([1, 2])).\na likes b.\n")
    kb.consult(path)


CHANGES = {
    "reconsult": reconsult,
    "add a fact": lambda kb, _: kb.add("p(60, g(h(i), [1, 2, 3]))"),
    "add a rule": lambda kb, _: kb.add("r(X) :- q(X), X > 3"),
    "retract": lambda kb, _: kb.retract("p(7, _)"),
    "fit": lambda kb, _: kb.fit("pack"),
}


def clauses(kb):
    return [re.sub(r"_G?\d+", "_", str(clause)) for clause in kb.generate(1000)]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("seed", seeds(4))
def test_a_change_is_all_or_nothing(name, seed, tmp_path):
    def run(moment):
        (path := tmp_path / "program.pl").write_text(PROGRAM)
        kb = fraclog.load(path)
        before = clauses(kb)
        return kb, before, interrupted(lambda: CHANGES[name](kb, path), moment)

    changed, before, calls = run(None)
    # Most of the work comes first, and most of the danger last.
    kb, *_ = run(calls + 1 - round(calls ** random.Random(seed).random()))
    found = clauses(kb)
    assert found in (before, clauses(changed))
    assert sum(loader_of(kb).clause_counts().values()) == len(found)
    assert len(kb.columns("p(X, _)")["X"]) == sum(text.startswith("p(") for text in found)
    kb.add("p(after, g(h(i), [4, 5, 6]))")
    kb.save(tmp_path / "model.npz")
    assert clauses(fraclog.load(tmp_path / "model.npz")) == clauses(kb)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_the_last_steps_of_a_reload_leave_its_clauses_declarations_and_links_agreeing(tmp_path):
    def run(moment):
        (path := tmp_path / "program.pl").write_text(":- dynamic d/1. p(old).")
        kb = fraclog.load(path)
        state(kb)
        path.write_text(":- dynamic e/1. q(new).")
        return kb, interrupted(lambda: kb.consult(path), moment)

    def state(kb):
        goals = "d(_)", "e(_)", "p(_)", "q(_)"
        return [kb.once(f"catch(({goal} -> X = yes ; X = no), _, X = none)")["X"] for goal in goals]

    before, after = ["no", "none", "yes", "none"], ["none", "no", "none", "yes"]
    run(None)  # what is imported or compiled once would add to the calls
    _, calls = run(None)
    for moment in range(calls - 150, calls):
        kb, _ = run(moment)
        assert state(kb) in (before, after), calls - moment
        kb.make()
        assert state(kb) == after, calls - moment
