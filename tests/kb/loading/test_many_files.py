"""Ten times the files cost about ten times the work."""

import pytest

import fraclog
from tests.work import lines_run

KINDS = {
    "modules": ("use_module", ":- module(m{n}, [p{n}/1]).\np{n}(X) :- own(X).\nown({n}).\n"),
    "files with goals": ("ensure_loaded", ":- dynamic p{n}/1.\n:- assertz(p{n}({n})).\n"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_loading_and_making_are_linear_in_the_files(kind, write):
    directive, text = KINDS[kind]

    def work(count):
        for n in range(count):
            write(f"m{n}.pl", text.format(n=n))
        write("main.pl", "".join(f":- {directive}(m{n}).\n" for n in range(count)))
        kb = fraclog.KnowledgeBase()
        loading = lines_run(lambda: kb.consult("main.pl"))
        write("m3.pl", text.format(n=3) + "edited.\n")
        making = lines_run(kb.make)
        assert kb.holds(f"p0(0), p{count - 1}({count - 1}), p3(3)")
        return loading, making

    work(5)  # what is compiled once is no part of the work
    for few, many in zip(work(30), work(300), strict=True):
        assert many < 13 * few


def test_asking_for_a_name_does_not_look_at_every_predicate():
    def work(count):
        kb = fraclog.loads(":- dynamic p7/3.\n" + "".join(f"p{n}(a).\n" for n in range(count)))
        assert kb.columns("current_predicate(p7/N)") == {"N": [1, 3]}
        return lines_run(lambda: kb.holds("current_predicate(p8/_)"))

    assert work(1000) < 1.5 * work(10)
