"""run_tests gives each test the verdict that SWI-Prolog's plunit gives it."""

import shutil
import subprocess

import pytest

import fraclog

PASSING = [
    "test(t) :- true.",
    "test(t).",
    "test(t, nondet) :- member(_, [1, 2]).",
    "test(t) :- member(_, [1, 2]).",
    "test(t, fail) :- fail.",
    "test(t, [false]) :- fail.",
    "test(t, X == 1) :- X = 1.",
    "test(t, [true(X =:= 2)]) :- X = 1 + 1.",
    "test(t, all(X == [2, 1])) :- member(X, [2, 1]).",
    "test(t, set(X == [1, 2])) :- member(X, [2, 1, 1]).",
    "test(t, throws(ball(_))) :- throw(ball(1)).",
    "test(t, error(type_error(_, _))) :- atom_length(f(x), _).",
    "test(t, forall(member(X, [1, 2]))) :- X > 0.",
    "test(t, [forall(member(X-Y, [1-2, 2-4])), true(Z == Y)]) :- Z is 2 * X.",
    "test(t, [setup(X = 1), cleanup(true)]) :- X == 1.",
    "test(t, blocked(later)) :- fail.",
    "test(t, fixme(later)) :- fail.",
    "test(t, condition(fail)) :- fail.",
    "helper(1). test(t) :- helper(1).",
]
FAILING = [
    "test(t) :- fail.",
    "test(t) :- atom_length(_, _).",
    "test(t) :- no_such_predicate.",
    "test(t) :- assertion(1 == 2).",
    "test(t, fail) :- true.",
    "test(t, fail) :- throw(ball).",
    "test(t, X == 1) :- X = 2.",
    "test(t, X == 1) :- member(X, [2, 1]).",
    "test(t, true(X > 1)) :- X = 1.",
    "test(t, all(X == [1, 2])) :- member(X, [2, 1]).",
    "test(t, all(X == [1])) :- member(X, [1, 1]).",
    "test(t, set(X == [1])) :- member(X, [1, 2]).",
    "test(t, throws(ball)) :- throw(other).",
    "test(t, throws(ball)) :- true.",
    "test(t, error(_)) :- fail.",
    "test(t, forall(member(X, [1, 2]))) :- X < 2.",
]
TESTS = PASSING + FAILING
PROGRAM = "".join(
    f":- begin_tests(u{number}).\n{test}\n:- end_tests(u{number}).\n"
    for number, test in enumerate(TESTS)
)
VERDICTS = ["passed"] * len(PASSING) + ["failed"] * len(FAILING)


def unit(tests, options="[]"):
    return fraclog.loads(f":- begin_tests(u, {options}).\n{tests}\n:- end_tests(u).\n")


def test_each_test_gets_its_verdict():
    kb = fraclog.loads(PROGRAM)
    found = ["passed" if kb.holds(f"run_tests(u{n})") else "failed" for n in range(len(TESTS))]
    assert dict(zip(TESTS, found, strict=True)) == dict(zip(TESTS, VERDICTS, strict=True))


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
def test_swipl_gives_the_same_verdicts(tmp_path):
    (tmp_path / "units.pl").write_text(PROGRAM)
    goal = (
        f"forall((between(0, {len(TESTS) - 1}, N), atom_concat(u, N, Unit)),"
        "(run_tests(Unit) -> writeln(passed) ; writeln(failed)))"
    )
    command = ["swipl", "-q", "-f", "none", "-g", goal, "-t", "halt", tmp_path / "units.pl"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.split() == VERDICTS


def test_the_report_says_which_test_failed_where_and_why(tmp_path, capsys):
    tests = "test(good) :- write(hi).\ntest(bad, X == [a]) :- X = 'B'.\n"
    (tmp_path / "sheet.pl").write_text(f":- begin_tests(u).\n{tests}:- end_tests(u).\n")
    assert not fraclog.load(tmp_path / "sheet.pl").holds("run_tests")
    out, err = capsys.readouterr()
    assert out == "hi"
    assert "sheet.pl:3: test bad: wrong answer\n    Expected: [a]\n    Got:      'B'\n" in err
    assert err.endswith("% 1 test failed\n% 1 test passed\n")


def test_one_test_can_be_run_alone():
    kb = unit("test(good). test(bad) :- fail.")
    assert kb.holds("run_tests(u:good), \\+ run_tests([u:good, u:bad])")
    for absent in "v", "u:ugly":
        with pytest.raises(fraclog.PrologError, match=absent):
            kb.holds(f"run_tests({absent})")


def test_setup_and_cleanup_surround_a_unit_and_a_test(capsys):
    test = "test(t, [setup(write(2)), cleanup(write(4))]) :- write(3), throw(ball)."
    assert not unit(test, "[setup(write(1)), cleanup(write(5))]").holds("run_tests")
    assert capsys.readouterr().out == "12345"


@pytest.mark.parametrize("options", ["setup(fail)", "trow(ball)", "forall(_)", "nondett"])
def test_a_test_that_could_not_be_run_counts_as_failed(options):
    assert not unit(f"test(t, [{options}]).").holds("run_tests")
