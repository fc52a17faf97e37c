"""Python functions as predicates."""

import itertools
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import fraclog
from fraclog import Compound, FraclogError, LimitError, PrologError, String


@pytest.fixture
def kb():
    return fraclog.loads("word(a). word(abc). long(W) :- word(W), size(W, N), N > 1.")


def test_a_function_serves_rules_and_checks_a_given_output(kb):
    kb.define("size", len, inputs=1)
    assert kb.columns("long(W)") == {"W": ["abc"]}
    assert kb.columns("size(W, N)", W=["ab", "c"])["N"] == [2, 1]
    assert kb.holds("size([x], 1), \\+ size([x], 2)")


def test_tests_functions_and_generators_as_decorators(kb):
    @kb.define
    def even(n) -> bool:
        return n % 2 == 0

    @kb.define("split", outputs=2)
    def splits(text):
        for k in range(len(text) + 1):
            yield text[:k], text[k:]

    kb.define("odd", lambda n: np.int64(n) % 2 == 1, outputs=0)
    kb.define("lookup", {"a": 0, "b": False}.get, inputs=1)
    kb.define("below", range, inputs=1)
    kb.define("twice", lambda: iter([True, False, True]), outputs=0)
    assert even(2)
    assert len(list(kb.query("twice"))) == 2
    assert kb.columns("below(5, X), even(X)")["X"] == [0, 2, 4]
    assert kb.columns("below(5, X), odd(X)")["X"] == [1, 3]
    assert kb.columns("split(ab, A, B)") == {"A": ["", "a", "ab"], "B": ["ab", "b", ""]}
    assert kb.columns("member(K, [a, b, c]), lookup(K, V)")["V"] == [0, "false"]


def test_values_pass_as_in_queries_and_variables_stay_shared(kb):
    seen = []
    kb.define("same", lambda value: seen.append(value) or value)
    assert kb.holds('same(f([1, "s"], V), f(_, W)), V == W')
    assert seen[0].args[0] == [1, String("s")]
    assert isinstance(seen[0], Compound)


def test_a_generator_runs_only_as_far_as_it_is_asked_and_is_closed(kb):
    events = []

    @kb.define
    def natural():
        try:
            for n in itertools.count():
                events.append(n)
                yield n
        finally:
            events.append("closed")

    assert kb.once("natural(N), N > 1, !") == {"N": 2}
    assert events == [0, 1, 2, "closed"]
    with pytest.raises(LimitError):
        kb.holds("catch(natural(-1), _, true)", timeout=0.05)


def failing_generator(n):
    yield 1
    yield 1 / n


@pytest.mark.parametrize("function", [lambda n: 1 / n, failing_generator])
def test_an_exception_is_a_prolog_error_that_keeps_its_cause(kb, function):
    kb.define("inverse", function)
    caught = kb.once("catch((inverse(0, _), fail), error(python_error(T, M), _), true)")
    assert caught == {"T": "ZeroDivisionError", "M": "division by zero"}
    with pytest.raises(PrologError, match="inverse/2 raised ZeroDivisionError") as raised:
        list(kb.query("inverse(0, X)"))
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_bad_inputs_and_results_are_errors_of_the_goal(kb):
    kb.define("size", len)
    kb.define("pair", lambda: (1, 2, 3), outputs=2)
    kb.define("nothing", dict, inputs=0)
    assert kb.holds("catch(size(_, _), error(instantiation_error, _), true)")
    with pytest.raises(PrologError, match="tuple of 2 values"):
        kb.holds("pair(_, _)")
    with pytest.raises(PrologError, match=r"nothing/1 .* dict has no Prolog term"):
        kb.holds("nothing(_)")


def test_a_function_may_ask_the_knowledge_base(kb):
    kb.define("words", lambda: kb.columns("word(W)")["W"])
    assert kb.once("words(Ws)") == {"Ws": ["a", "abc"]}
    kb.define("throws", lambda: kb.holds("throw(ball)"), outputs=0)
    assert kb.holds("catch(throws, ball, true)")


def test_a_function_outlasts_a_fit_and_is_not_saved(kb, tmp_path):
    kb.define("size", len)
    kb.fit("pack")
    assert kb.holds("long(abc)")
    assert kb.check().exact
    kb.save(tmp_path / "m.npz")
    with pytest.raises(PrologError, match="size/2"):
        fraclog.load(tmp_path / "m.npz").holds("long(abc)")


def test_defining_again_replaces_the_function_even_under_a_table():
    kb = fraclog.loads(":- table t/1. t(X) :- value(X).")
    for value in (1, 2):
        kb.define("value", lambda value=value: value)
        assert kb.once("t(X)") == {"X": value}


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("word", bool), {"inputs": 1, "outputs": 0}, "the program defines word/1"),
        (("length", len), {}, "length/2 is built in"),
        (("most", max), {}, "inputs=1"),
        (("size", len), {"inputs": 2}, "cannot take 2 inputs"),
        (("size", len), {"outputs": -1}, "outputs must be a whole number"),
        (("size", 3), {}, "a name and a function"),
    ],
)
def test_a_bad_definition_is_refused(kb, arguments, options, message):
    with pytest.raises(FraclogError, match=message):
        kb.define(*arguments, **options)


def test_a_clause_cannot_silently_hide_a_function(kb):
    kb.define("size", len)
    with pytest.raises(FraclogError):
        kb.add("size(a, 7)")
    assert kb.holds("size(a, 1)")


def test_the_classifier_example(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "classifier.py"))
    verdicts = re.findall(r"a (\w+): +(.*)", capsys.readouterr().out)
    assert len(verdicts) == 15
    assert all(verdict in (f"accept({truth})", "refer") for truth, verdict in verdicts)
    assert 0 < [verdict for _, verdict in verdicts].count("refer") < 5
