"""Which files a program may load, and what an error may quote of them."""

import sys
import warnings
from pathlib import Path

import pytest

import fraclog

WAYS = [":- include('{}').", ":- ['{}'].", ":- true, once(consult('{}'))."]
WAYS += [":- initialization(generate('{}', 1, _))."]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["notes.txt", "notes", "notes.csv"])
def test_other_files_outside_its_folder_are_refused(way, name, write):
    write(name, "private(42).")
    write("sub/a.pl", way.format(Path(name).absolute().as_posix()))
    # A declaration's refusal is an error, and a goal's is a warning.
    refusal = pytest.raises((fraclog.FraclogError, fraclog.FraclogWarning), match="outside the pro")
    with refusal, warnings.catch_warnings(action="error"):
        fraclog.load("sub/a.pl")


def test_a_clause_that_runs_later_is_held_to_the_same(write):
    write("notes.txt", "private(42).")
    write("sub/a.pl", "go :- consult('notes.txt').")
    kb = fraclog.load("sub/a.pl")
    with pytest.raises(fraclog.PrologError, match="outside the program's folder"):
        kb.holds("go")
    assert kb.holds("consult('notes.txt'), private(42)")  # the user may name any file


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_link_counts_as_the_file_that_it_leads_to(write):
    write("notes.txt", "private(42).")
    write("sub/a.pl", ":- include(link).")
    Path("sub/link.pl").symlink_to("../notes.txt")
    with pytest.raises(fraclog.FraclogError, match="outside the program's folder"):
        fraclog.load("sub/a.pl")


def test_sources_and_models_anywhere_and_anything_at_home_are_loaded(write):
    write("lib.pro", "p(1).")
    fraclog.loads("q(2).").save("saved.npz")
    write("sub/facts.txt", "r(3).")
    write("sub/towns.csv", "name,size\nyork,4\n")
    write("sub/a.pl", ":- ['../lib.pro', '../saved.npz', 'facts.txt', 'towns.csv'].")
    assert fraclog.load("sub/a.pl").holds("p(1), q(2), r(3), towns(york, 4)")


@pytest.mark.parametrize("way", WAYS)
def test_an_error_quotes_only_prolog_sources(way, write):
    write("notes.txt", "p(Hush). q(12345). Hush(now) made up line.\n")
    write("a.pl", way.format("notes.txt"))
    with (
        pytest.raises(fraclog.PrologSyntaxError) as caught,
        warnings.catch_warnings(action="error"),
    ):
        fraclog.load("a.pl")
    assert str(caught.value) == "notes.txt:1:20: this is not Prolog text"
    with pytest.raises(fraclog.PrologSyntaxError, match="made up line"):
        fraclog.load("notes.txt", initialize=False)
