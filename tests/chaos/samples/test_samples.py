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
    ("text", "message", "expected"),
    [
        ("bit\n" + "\n".join(RUN), "bit is taken as a heading", BITS),
        ("\n".join(RUN) + "\nl", "line 91: the symbol l occurs only once", [*BITS, "l"]),
        ("1,0,1,,0", "line 1: .* two commas", [1, 0, 1, 0]),
        ("a b\nb a b", "--lines if each is a recording", list("abbab")),
        (f"{RUN[:45]}\n{RUN[45:]}", "--lines if each is a recording", BITS),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_doubtful_reading_gets_a_warning(text, message, expected):
    with pytest.warns(FraclogWarning, match=message):
        assert parse_sample(text) == expected


@pytest.mark.parametrize(
    ("text", "how", "expected"),
    [
        ("sunny;rain;sunny", {}, ["sunny", "rain", "sunny"]),
        ("sunny ; rain ; sunny", {}, ["sunny", "rain", "sunny"]),
        ("a ; b c ;", {}, ["a", ";", "b", "c", ";"]),
        ('"light rain"\nsun\n"a ""b"", c"', {}, ["light rain", "sun", 'a "b", c']),
        ("it's Tom's", {}, ["it's", "Tom's"]),
        ("a b\nb a b", {"lines": False}, list("abbab")),
        ("ab\n\nabb\n", {"lines": True}, [list("ab"), list("abb")]),
        ("up down\nup", {"lines": True}, [["up", "down"], ["up"]]),
        ("to be,\nor\n", {"chars": True}, list("to be, or")),
        ("AC\nGT\n", {"chars": True}, list("ACGT")),
        ("a b\nc", {"chars": True, "lines": True}, [list("a b"), ["c"]]),
        (">chr1 test\nACgt\nNA\n\n>chr2\nTT", {}, [list("ACGTNA"), list("TT")]),
        (">chr1\nACGT\n", {"chars": True}, list("ACGT")),
        (">\n<\n>", {}, list("><>")),
        ('day,Sky\n1,"rain, light"\n2,sun', {"column": "sky"}, ["rain, light", "sun"]),
        ("bird,song\n1,ab\n2,b", {"column": "song", "chars": True}, [list("ab"), ["b"]]),
        ("t;v\n1;0,5\n2;10,5\n3;2,5\n4;9", {"column": "v", "bins": 2}, [0, 1, 0, 1]),
        ("-1 .5 +3 2e1", {"bins": [0, 3]}, [0, 1, 1, 2]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_layouts(text, how, expected):
    assert parse_sample(text, **how) == expected


@pytest.mark.parametrize(
    ("text", "how"),
    [("t,v\n1,0\n2,1\n3,\n4,1", {"column": "v"}), ("0.1 0.9 NaN 0.8", {"bins": [0.5]})],
)
def test_a_missing_value_parts_two_recordings(text, how):
    with pytest.warns(FraclogWarning, match="no transition is counted across"):
        assert parse_sample(text, **how) == [[0, 1], [1]]


@pytest.mark.parametrize(
    ("text", "how", "message"),
    [
        ("day,sky\n1,rain\n2,sun", {}, "--column NAME"),
        ("0,71\n0,64\n0,85", {"bins": 2}, "looks like a table"),
        ("day,sky\n1,rain", {"column": "wind"}, "no column named wind; its header is day, sky"),
        ("1 2 high", {"bins": 2}, "'high' is not a finite number"),
        ("1 2 3", {"bins": 1}, "number of bins"),
        ("1 2 3", {"bins": [2, 1]}, "must rise"),
    ],
)
def test_an_unreadable_text_is_refused_with_the_remedy(text, how, message):
    with pytest.raises(FraclogError, match=message):
        parse_sample(text, **how)


def test_what_numpy_saves(tmp_path):
    path, values = tmp_path / "s.txt", np.random.default_rng(0).normal(size=90)
    np.savetxt(path, BITS, header="bits")
    assert repr(read_sample(path)) == repr(BITS)
    for saved in values, abs(values) / 10:  # the second has lines of one width, like a folded run
        np.savetxt(path, saved)
        assert read_sample(path, bins=4) == pd.qcut(saved, 4, labels=False).tolist()
        with pytest.raises(FraclogError, match=r"real values.* --bins N"):
            chaos.infer(path)


def test_a_written_sample_reads_back_or_says_that_it_will_not():
    symbols = ["(", "up", 2, -0.5, "up", "New York", ",", ";", 'a "b"']
    assert parse_sample(write_sample(symbols)) == symbols
    for symbol in "1", "", "\x1b":
        with pytest.warns(FraclogWarning, match="will not read back"):
            write_sample(["a", symbol])


@pytest.mark.parametrize(
    "kind", [iter, np.array, pd.Series, pd.DataFrame, np.vstack, lambda bits: np.array(bits, bool)]
)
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
        ([0, [0, 1]] * 50, r"not \[0, 1\]"),
        ([[0, 1], 0] * 50, "symbols or recordings, not both"),
        (pd.DataFrame({"a": BITS, "b": BITS}), "one column"),
        (np.array(1), "sequence of symbols"),
        (7, "sequence of symbols, not 7"),
        (__file__, "names a file"),
        (Path("net.npz"), "an archive"),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_a_bad_sample_is_named(learner, sample, message):
    with pytest.raises(FraclogError, match=message):
        learner(sample)
