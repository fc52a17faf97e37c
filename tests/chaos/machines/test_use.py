"""Scoring, predicting, measuring and drawing."""

import math
import pickle
import shutil
import subprocess
from itertools import product
from xml.etree import ElementTree

import pytest
from scipy.stats import entropy

from fraclog import chaos
from fraclog.chaos import Machine, load_machine
from fraclog.support.errors import FraclogError
from tests.chaos.helper import random_machine

HIDDEN = Machine([(1, "a", 1, 0.5), (1, "a", 2, 0.5), (2, "a", 2, 0.5), (2, "b", 1, 0.5)])
"""Not unifilar: after an a, the state is in doubt."""

MACHINES = [load_machine("even"), load_machine("anbn"), random_machine(4, 3, 1), HIDDEN]


@pytest.mark.parametrize("machine", MACHINES, ids=repr)
def test_a_words_score_is_its_long_run_probability(machine):
    for word, probability in machine.word_distribution(5).items():
        bits, symbols, impossible = machine.score(word)
        assert 2 ** (-bits * symbols) == pytest.approx(probability, rel=1e-3)
        assert impossible == 0


@pytest.mark.parametrize("machine", MACHINES, ids=repr)
def test_each_steps_probabilities_sum_to_one_forbidden_symbols_included(machine):
    words = list(product(machine.alphabet, repeat=4))
    for word in words:
        assert sum(machine.predict(word).values()) == pytest.approx(1, abs=1e-12)
    chances = [2 ** (-4 * machine.score(word).bits_per_symbol) for word in words]
    assert sum(chances) == pytest.approx(1, abs=1e-12)


def test_a_forbidden_symbol_gets_the_stated_probability():
    golden = load_machine("golden_mean")
    assert golden.predict([1, 0]) == {0: 1e-5, 1: pytest.approx(1 - 1e-5, abs=1e-12)}
    assert golden.score([1, 0, 0, 1, "new", 1]).impossible == 2
    with pytest.raises(FraclogError, match="empty"):
        golden.score([])


def test_each_recording_is_scored_afresh():
    assert load_machine("golden_mean").score([[1, 0], [0, 1]])[1:] == (4, 0)
    machine = chaos.infer([list("ab"), list("ac")] * 30)
    assert machine.score([list("ab"), list("ac")]).bits_per_symbol == pytest.approx(0.5, abs=1e-3)


def test_a_counter_is_followed_however_high_it_goes():
    anbn = load_machine("anbn")
    assert anbn.predict(["b"] + ["a"] * 1000 + ["b"] * 999)["b"] > 0.999
    assert anbn.predict(["b"] + ["a"] * 1000 + ["b"] * 1000)["a"] > 0.999


def test_the_states_along_a_sequence():
    paper = load_machine("paper")
    assert paper.states_along("101100")[1:] == ["s3", "s1", "s2", "s3", "s1"]
    assert paper.states_along([[0, 0], [1, 1, 1]]) != paper.states_along([0, 0, 1, 1, 1])
    assert pickle.loads(pickle.dumps(paper)) == paper


@pytest.mark.parametrize(
    ("name", "complexity", "excess"),
    [
        ("coin", 0, 0),
        ("golden_mean", math.log2(3) - 2 / 3, math.log2(3) - 4 / 3),
        ("even", math.log2(3) - 2 / 3, math.log2(3) - 2 / 3),
        ("paper", math.log2(3), math.log2(3)),
        ("rrxor", math.log2(3) + 2 / 3, math.log2(3) + 2 / 3),
    ],
)
def test_measures_match_their_closed_forms(name, complexity, excess):
    machine = load_machine(name)
    assert machine.statistical_complexity(bits=True) == pytest.approx(complexity, abs=1e-9)
    assert machine.excess_entropy(bits=True) == pytest.approx(excess, abs=1e-5)


def test_excess_entropy_is_the_intercept_of_the_block_entropy():
    """Reber's grammar forgets quickly, so words of 14 are near enough to the limit."""
    reber = load_machine("reber")
    block_entropy = entropy(list(reber.word_distribution(14).values()))
    intercept = block_entropy - 14 * reber.entropy_rate()
    assert reber.excess_entropy() == pytest.approx(intercept, abs=1e-6)


def test_states_with_one_future_are_one_causal_state():
    twice = Machine([(1, "a", 2, 0.5), (1, "b", 2, 0.5), (2, "a", 1, 0.5), (2, "b", 1, 0.5)])
    assert (twice.statistical_complexity(), twice.excess_entropy()) == (0, 0)
    with pytest.raises(FraclogError, match="not unifilar"):
        HIDDEN.statistical_complexity()


def test_rare_edges_and_their_states_can_be_hidden():
    machine = Machine([(1, "a", 1, 0.99), (1, "b", "far", 0.01), ("far", "c", 1, 1)])
    assert machine.to_dot().count("->") == 3
    text = machine.to_dot(hide_below=0.02)
    assert (text.count("->"), "far" in text, "2 transitions" in text) == (1, False, True)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_symbols_as_text():
    symbols = ['a"]; x -> y', "\\N", "&amp;", "<b>é"]
    text = Machine([("\\", symbol, "\\", 0.25) for symbol in symbols]).to_dot()
    svg = subprocess.check_output(["dot", "-Tsvg"], input=text.encode())
    shown = {node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert shown == {"\\", *(f"{symbol} : 0.25" for symbol in symbols)}
