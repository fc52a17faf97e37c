from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fraclog import chaos
from fraclog.chaos import parse_sample, read_sample, write_sample
from fraclog.support.errors import FraclogError, FraclogWarning

BITS = chaos.load_machine("paper").sample(90)
RUN = "".join(map(str, BITS))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        RUN,
        f"{RUN[:40]}\r\n{RUN[40:80]}\r\n{RUN[80:]}\r\n",
        *(between.join(RUN) for between in (" ", ",", ", ", ";", "\t", "\r\n", "\r", "\xa0")),
        ",".join(f'"{bit}"' for bit in RUN),
    ],
    ids=lambda text: ascii(text[:5]),
)
def test_every_way_of_saving_a_sample_reads_alike(tmp_path, text, encoding):
    (tmp_path / "s.txt").write_bytes(text.encode(encoding))
    assert read_sample(tmp_path / "s.txt") == BITS


def test_spellings():
    assert list(map(repr, parse_sample("1 01 -2 1.5 1E+00 1e5 'Up'"))) == [
        *("1", "'01'", "-2", "1.5", "1.0", "'1e5'", "'Up'")
    ]
    assert parse_sample("e\u0301a\xe9") == ["é", "a", "é"]


def test_another_encoding_must_be_named(tmp_path):
    (tmp_path / "s.txt").write_bytes("a\né".encode("cp1252"))
    with pytest.raises(FraclogError, match=r"s.txt:2: .*--encoding"):
        read_sample(tmp_path / "s.txt")
    assert read_sample(tmp_path / "s.txt", "cp1252") == ["a", "é"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("bit\n" + "\n".join(RUN), "line 1: the symbol bit"), ("1,0\n1,,0", "line 2: .* two commas")],
)
def test_a_heading_or_a_gap_gets_a_warning(text, message):
    with pytest.warns(FraclogWarning, match=message):
        parse_sample(text)


def test_a_written_sample_reads_back_or_says_that_it_will_not():
    symbols = ["(", "up", 2, -0.5, "up"]
    assert parse_sample(write_sample(symbols)) == symbols
    for symbol in "New York", ",", "1", "":
        with pytest.warns(FraclogWarning, match="will not read back"):
            write_sample(["a", symbol])


@pytest.mark.parametrize("kind", [iter, np.array, pd.Series, lambda bits: np.array(bits, bool)])
def test_any_iterable_is_a_sample(kind):
    assert str(chaos.infer(kind(BITS))) == str(chaos.infer(RUN))


@pytest.mark.parametrize(
    "sample", [RUN, " ".join(RUN), cycle("ab")], ids=["run", "spaced", "endless"]
)
def test_a_sample_past_the_limit_is_refused(sample, monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_SAMPLE", "89")
    with pytest.raises(FraclogError, match="FRACLOG_MAX_SAMPLE"):
        chaos.infer(sample)


@pytest.mark.parametrize("learner", [chaos.train, chaos.learn])
@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (" \n", "empty"),
        ("1" * 500, "constant: every symbol is 1"),
        ("101100", "too short: it has 6"),
        (range(500), "too short for its alphabet"),
        (list(range(300)) * 5, "FRACLOG_MAX_ALPHABET"),
        ([0, 1, float("nan")] * 50, "not nan"),
        ([[0, 1]] * 50, r"not \[0, 1\]"),
        (7, "sequence of symbols, not 7"),
        (__file__, "names a file"),
        (Path("net.npz"), "an archive"),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_a_bad_sample_is_named(learner, sample, message):
    with pytest.raises(FraclogError, match=message):
        learner(sample)
