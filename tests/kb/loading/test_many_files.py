"""Ten times the files cost about ten times the work."""

from functools import partial
from unittest.mock import patch

import pytest

import fraclog
from tests.work import bytes_taken, lines_run

KINDS = {
    "modules": ("use_module", ":- module(m{n}, [p{n}/1]).\np{n}(X) :- own(X).\nown({n}).\n"),
    "files with goals": ("ensure_loaded", ":- dynamic p{n}/1.\n:- assertz(p{n}({n})).\n"),
    "plain files": ("ensure_loaded", "p{n}({n}).\nq{n}(X) :- p{n}(X).\n"),
    "files that include": ("ensure_loaded", ":- include(i{n}).\n"),
    "operators": ("use_module", ":- module(m{n}, [p{n}/1, op(9, fx, o{n})]).\np{n}({n}).\n"),
    "goals that may use anything": ("ensure_loaded", "p{n}({n}).\n:- G = true, G.\n"),
}


def write_files(write, kind, count):
    for n in range(count):
        write(f"m{n}.pl", KINDS[kind][1].format(n=n))
        if kind == "files that include":
            write(f"i{n}.pl", f"p{n}({n}).\n")


def bytes_loading(action):
    """Like `bytes_taken`, less the real reader's buffer, which is larger than any copy."""
    with patch("fraclog.kb.loading.sources.read_source", lambda path, _: path.read_text()):
        return bytes_taken(action)


@pytest.mark.parametrize("kind", KINDS)
def test_loading_and_making_are_linear_in_the_files(kind, write):
    directive, text = KINDS[kind]

    def work(count):
        write_files(write, kind, count)
        write("main.pl", "".join(f":- {directive}(m{n}).\n" for n in range(count)))
        kb = fraclog.KnowledgeBase()
        loading = lines_run(lambda: kb.consult("main.pl"))
        write("m3.pl", text.format(n=3) + "edited.\n")
        making = lines_run(kb.make)
        assert kb.holds(f"p0(0), p{count - 1}({count - 1}), p3(3)")
        main_again = lines_run(lambda: kb.consult("main.pl"))
        return loading, making, main_again

    work(5)  # what is compiled once is no part of the work
    for few, many in zip(work(30), work(300), strict=True):
        assert many < 13 * few


@pytest.mark.parametrize("kind", KINDS)
def test_one_more_file_costs_the_same_after_many(kind, write):
    def work(count):
        write_files(write, kind, count)
        kb = fraclog.KnowledgeBase()
        for n in range(count):
            kb.consult(f"m{n}.pl")
            kb.holds(f"p{n}(_), assertz(asked{n})")
        for n in range(15):  # with no clauses, whose packing would hide the rest
            write(f"new{n}.pl", f":- dynamic new{n}/0.")
        by_method = [partial(kb.consult, f"new{n}.pl") for n in range(10)]
        by_goal = [partial(kb.holds, f"consult(new{n})") for n in range(10, 15)]
        # The least of several, since now and then a dict doubles.
        costs = [
            min(map(lines_run, by_method[:5])),
            min(map(bytes_loading, by_method[5:])),
        ]
        costs.append(min(map(lines_run, by_goal)))
        write("m3.pl", KINDS[kind][1].format(n=3) + "edited.\n")
        return costs, lines_run(kb.make) / count

    (few, making_few), (many, making_many) = work(20), work(200)
    assert all(b < 1.1 * a for a, b in zip(few, many, strict=True)), (few, many)
    assert making_many < 1.2 * making_few


@pytest.mark.parametrize(
    "text", ["p({n}).\n", ":- assertz(p({n})).\n", ":- multifile p/1.\np(X) :- X = {n}.\n"]
)
@pytest.mark.filterwarnings("ignore::fraclog.FraclogWarning")
def test_files_that_share_a_predicate_are_linear_too(text, write):
    def work(count):
        for n in range(count):
            write(f"m{n}.pl", text.format(n=n))
        kb = fraclog.KnowledgeBase()
        loading = lines_run(lambda: [kb.consult(f"m{n}.pl") for n in range(count)])
        write("m3.pl", text.format(n=3) + "edited.\n")
        making = lines_run(kb.make)
        for n in range(count):
            write(f"m{n}.pl", text.format(n=n) + "% all edited\n")
        making_all = lines_run(kb.make)
        assert kb.columns("p(N)") == {"N": list(range(count))}
        return loading, making, making_all

    work(12)
    for few, many in zip(work(30), work(300), strict=True):
        assert many < 13 * few


def test_making_costs_little_more_for_each_file_that_retracts_from_the_last(write):
    def work(count):
        for n in range(count):
            retraction = f":- ignore(retract(p(x{n - 1})))."
            write(f"m{n}.pl", f":- dynamic p/1.\n:- multifile p/1.\np({n}). p(x{n}).\n{retraction}")
        kb = fraclog.load(*(f"m{n}.pl" for n in range(count)))
        write("m0.pl", ":- dynamic p/1.\n:- multifile p/1.\np(edited). p(x0).")
        making = lines_run(kb.make)
        assert kb.columns("p(X)") == {"X": ["edited", *range(1, count), f"x{count - 1}"]}
        return making

    work(5)
    assert work(200) < 15 * work(20)


def test_making_is_linear_in_the_files_that_set_global_variables(write):
    def work(count):
        for n in range(count):
            write(f"m{n}.pl", f":- nb_setval(g{n}, {n}).\n")
        kb = fraclog.load(*(f"m{n}.pl" for n in range(count)))
        write("m3.pl", ":- nb_setval(g3, edited).\n")
        making = lines_run(kb.make)
        assert kb.holds("nb_getval(g3, edited), nb_getval(g4, 4)")
        return making

    assert work(300) < 11 * work(30)


def test_making_is_linear_in_the_modules_whose_directives_call_the_edited_one(write):
    def work(count):
        write("base.pl", ":- module(base, [b/1]).\nb(old).\n")
        for n in range(count):
            goal = "b(X), assertz(saw(X))"
            write(f"m{n}.pl", f":- module(m{n}, []).\n:- use_module(base).\n:- {goal}.\n")
        write("main.pl", "".join(f":- use_module(m{n}).\n" for n in range(count)))
        kb = fraclog.load("main.pl")
        write("base.pl", ":- module(base, [b/1]).\nb(new).\n")
        making = lines_run(kb.make)
        assert all(kb.columns(f"m{n}:saw(X)") == {"X": ["new"]} for n in range(count))
        return making

    work(5)
    assert work(200) < 12 * work(20)


@pytest.mark.filterwarnings("ignore::fraclog.FraclogWarning")
def test_the_parts_of_a_table_are_merged_with_no_step_for_each_fact(write):
    def work(name):
        for n in range(12):
            facts = (f"{name.format(n=n)}({n}, f(a{row})).\n" for row in range(2000))
            write(f"m{n}.pl", "".join(facts))
        kb = fraclog.KnowledgeBase()
        return kb, lines_run(lambda: [kb.consult(f"m{n}.pl") for n in range(12)])

    (_, apart), (kb, merged) = work("p{n}"), work("p")
    assert kb.columns("p(N, f(a7))") == {"N": list(range(12))}
    assert merged < 1.5 * apart


@pytest.mark.parametrize("form", ["{}", ":- true, call({}).", ":- initialization({})."])
def test_a_goal_that_lists_its_files_is_linear_in_them(form, write):
    def work(count):
        write_files(write, "files with goals", count)
        text = form.format(f"consult([{', '.join(f'm{n}' for n in range(count))}])")
        kb = fraclog.KnowledgeBase()
        write("main.pl", text)
        return lines_run(lambda: kb.holds(text) if form == "{}" else kb.consult("main.pl"))

    work(5)
    assert work(200) < 11 * work(20)


@pytest.mark.parametrize("order", [("small", "large"), ("large", "small")])
@pytest.mark.parametrize("measure", [lines_run, bytes_loading])
def test_a_reload_costs_nothing_for_the_predicates_of_other_files(order, measure, write):
    def work(count):
        write("large.pl", "".join(f"p{n}(a).\nq{n}(X) :- p{n}(X).\n" for n in range(count)))
        write("small.pl", ":- dynamic s/1.")  # packing a clause would hide the rest
        kb = fraclog.load(*order)
        assert all(kb.holds(f"q{n}(a)") for n in range(count))
        return min(measure(lambda: kb.consult("small.pl")) for _ in range(4))

    assert work(1000) < 1.2 * work(10)


def test_asking_for_a_name_does_not_look_at_every_predicate():
    def work(count):
        kb = fraclog.loads(":- dynamic p7/3.\n" + "".join(f"p{n}(a).\n" for n in range(count)))
        assert kb.columns("current_predicate(p7/N)") == {"N": [1, 3]}
        return lines_run(lambda: kb.holds("current_predicate(p8/_)"))

    assert work(1000) < 1.5 * work(10)
