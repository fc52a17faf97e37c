import math
import re
from collections import Counter
from itertools import pairwise

import pytest

from fraclog import chaos
from fraclog.chaos import Machine, load_machine, parse_machine
from fraclog.support.errors import FileError, FraclogError, LimitError
from tests.chaos.helper import FINITE, random_machine
from tests.seeds import seeds

LN2 = math.log(2)


def coin_entropy(p):
    return -p * math.log(p) - (1 - p) * math.log(1 - p)


@pytest.mark.parametrize(
    ("name", "rate"),
    [
        ("paper", LN2 / 3),
        ("golden_mean", LN2 * 2 / 3),
        ("even", LN2 * 2 / 3),
        ("rrxor", LN2 * 2 / 3),
        ("coin", coin_entropy(0.2)),
        ("reber", LN2 * 6 / 8),  # a string averages eight symbols, of which two are forced
        ("anbn", coin_entropy(0.25) / 2),  # a choice follows each a
        ("brackets", coin_entropy(0.4) * 5 / 6),  # the depth is zero a sixth of the time
    ],
)
def test_entropy_rates_match_their_closed_forms(name, rate):
    assert load_machine(name).entropy_rate() == pytest.approx(rate)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("paper", "(10[01])*(10?)?"),
        ("golden_mean", "(1|01)*0?"),
        ("even", "(0|11)*1?"),
        ("rrxor", "(000|011|101|110)*[01]{0,2}"),
    ],
)
def test_a_machine_accepts_exactly_its_regular_language(name, pattern):
    machine = load_machine(name)
    for number in range(1, 512):
        word = f"{number:b}"[1:]
        assert machine.accepts(map(int, word)) == bool(re.fullmatch(pattern, word)), word


def test_a_counter_machine_counts():
    anbn = load_machine("anbn")
    assert [anbn.accepts(word) for word in ("aabbab", "aabba", "aabab", "abb")] == [1, 1, 0, 0]


def test_errors_may_begin_in_any_state():
    paper = load_machine("paper")
    assert [paper.errors(map(int, word)) for word in ("0110", "1011111", "")] == [0, 1, 0]


@pytest.mark.parametrize("seed", seeds(4))
def test_samples_have_the_machines_word_distribution(seed):
    machine = random_machine(5, 3, seed)
    sample = machine.sample(60_000, seed)
    counts, exact = Counter(pairwise(sample)), machine.word_distribution(2)
    assert set(counts) <= set(exact)
    assert exact == pytest.approx({word: counts[word] / 60_000 for word in exact}, abs=0.02)


@pytest.mark.parametrize("name", [*FINITE, "anbn", "brackets"])
def test_a_printed_machine_reads_back(name):
    assert parse_machine(str(load_machine(name))) == load_machine(name)


def test_fractions_and_rounded_thirds_sum_to_one():
    for share in "1/3", "0.333":
        machine = parse_machine("".join(f"transition(s, {c}, s, {share}).\n" for c in "abc"))
        assert machine.entropy_rate() == pytest.approx(math.log(3))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "at least one fact"),
        ("transition(s, a, s, 0.5). transition(s, b, s, 0.4).", "leave state s sum to 0.9"),
        ("transition(s, a, t, 1).", "state t is a dead end"),
        ("start(u). transition(s, a, s, 1).", "state u is a dead end"),
        ("start(s). start(t).", "one start state"),
        ("\ntransition(S, a, s, 1).", ":2: .* atoms or numbers"),
        ("transition(s, a, s, half).", "from 0 to 1"),
        ("transition(s, a, s, 1/0).", "from 0 to 1"),
        ("transition(s, a, s).", "only the facts"),
        ("transition(s, a, s, 1, any, -1).", "must have the test positive"),
        ("transition(s, a, s, 1, zero, 1).", "counter positive is a dead end"),
        ("transition(s, a, s, 1)", "full stop"),
    ],
)
def test_a_bad_machine_is_named(text, message):
    with pytest.raises(FraclogError, match=message):
        parse_machine(text)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(FileError, match="golden_mean"):
        load_machine("golden")


def test_a_counter_that_only_grows_has_no_long_run(monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_COUNT", "256")
    machine = Machine([("s", "a", "s", 0.5, "any", 1), ("s", "b", "s", 0.5)])
    with pytest.raises(LimitError, match="FRACLOG_MAX_COUNT"):
        machine.entropy_rate()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_machine_file_as_windows_saves_it(tmp_path, encoding):
    machine = Machine([("é", "thé", "é", 0.25), ("é", "Café", "é", 0.75)])
    (tmp_path / "m.PL").write_text(str(machine), encoding, newline="\r\n")
    assert load_machine(tmp_path / "m.PL") == machine


def test_notebooks_show_symbols_as_text():
    machine = Machine([("<i>", "<script>", "<i>", 0.5), ("<i>", "&", "<i>", 0.5)])
    for html in machine._repr_html_(), chaos.compile(machine)._repr_html_():
        assert "&lt;script&gt;" in html
        assert "<script>" not in html
        assert "<i>" not in html
