"""Delimited files as people save them."""

import csv
import io
import random

import pytest

from fraclog.support.delimited import AmbiguousNumberError, numbers_in, parse_delimited
from fraclog.support.errors import FileError
from tests.seeds import seeds

HEADER, COLUMNS = ["name", "people"], [["Ulm", "Bad Ems"], ["126", "9"]]
NOT_NUMBERS = "007 +49 -0 nan inf 1_0 0x1F 2310009E13 1e+999 1e-999 ٣ 1.2.3 5%"


@pytest.mark.parametrize(
    "text",
    [
        "name,people\nUlm,126\nBad Ems,9",
        "name;people\nUlm;126\nBad Ems;9\n",
        "name\tpeople\nUlm\t126\nBad Ems\t9\n",
        "name|people\nUlm|126\nBad Ems|9\n",
        '"name";"people"\n"Ulm";"126"\n"Bad Ems";"9"\n',
        "name , people\nUlm , 126 \nBad Ems , 9\n",
        "sep=;\nname;people\nUlm;126\nBad Ems;9\n",
        "\n\nname,people\n\nUlm,126\n,\n  \nBad Ems,9\n,\n\n",
        "Towns\nname,people\nUlm,126\nBad Ems,9\n",
        "Towns;\n;\nname;people\nUlm;126\nBad Ems;9\n",
        "Towns, by size\nMay 2024\n\nname;people\nUlm;126\nBad Ems;9\n",
        "name,people,,\nUlm,126,,\nBad Ems,9,,\n",
        "name,people\nUlm,126,\nBad Ems,9,\n",
        "name,people,\nUlm,126\nBad Ems,9\n",
        ",Towns,\n,name,people\n,Ulm,126\n,Bad Ems,9\n",
    ],
)
def test_every_way_of_saving_a_table_gives_the_same_cells(text):
    table = parse_delimited(text, "t.csv")
    assert (table.header, table.columns) == (HEADER, COLUMNS)


def test_what_is_skipped_is_counted_and_rows_keep_their_lines():
    table = parse_delimited('Towns,,\n\nn,a,b\n"x\ny",1,2\n,,\nz,3,4\n\n', "t.csv")
    assert (table.title, table.empty_rows) == (["Towns"], 1)
    assert [table.line_of(row) for row in (0, 1)] == [4, 7]


def test_a_title_of_several_cells_needs_an_empty_row_under_it():
    table = parse_delimited("Exported,today\n\na,b,c\nx,1,2\ny,3,4\n", "t.csv")
    assert (table.title, table.header) == (["Exported today"], ["a", "b", "c"])
    with pytest.raises(FileError, match=r"t\.csv:2: this row has 3 cells, but the first has 2"):
        parse_delimited("a,b\nx,1,2\ny,3,4\n", "t.csv")


@pytest.mark.parametrize(
    ("text", "name", "columns"),
    [
        ("name\nUlm\nBad Ems\n", "t.csv", [["Ulm", "Bad Ems"]]),
        ("name\nUlm, Donau\nEms\nAue\n", "t.tsv", [["Ulm, Donau", "Ems", "Aue"]]),
        ("price\n1,5\n2\n", "t.csv", [["1,5", "2"]]),
        (",value\nx,1\n", "t.csv", [["x"], ["1"]]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", "t.csv", [["1", "2"], ["a;b;c", "d;e;f"]]),
        ("n;price\na;1,5\nb;2,5\n", "t.csv", [["a", "b"], ["1,5", "2,5"]]),
        ('n\tx\n"Al" Y\t1\n', "t.tsv", [['"Al" Y'], ["1"]]),
        ('n,x\n" a ",1\n', "t.csv", [[" a "], ["1"]]),
        ("n,x\na,\n,2\n", "t.csv", [["a", ""], ["", "2"]]),
        ("n,x\na,NA\nb,2\n", "t.csv", [["a", "b"], ["NA", "2"]]),
        ('n\tx\n"a\nb"\t2\n', "t.tsv", [["a\nb"], ["2"]]),
        ("n,x\n", "t.csv", [[], []]),
        (f"n,x\n{'a' * 200_000},1\n", "t.csv", [["a" * 200_000], ["1"]]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_cells_that_could_mislead(text, name, columns):
    assert parse_delimited(text, name).columns == columns


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "ann,30\nbob,41\n",
            ":1: the first row may be data, since 30 is no name; pass --no-header",
        ),
        ("tom,bob\nbob,ann\n", "since bob comes again"),
        ("a,2024-05-01\nb,2024-05-02\n", "--no-header"),
        ("a,b\nx,1\n\ny\n", ":4: this row has 1 cell, but the first has 2"),
        ('a,b\n"x\nx",1\ny,2,3\n', ":4: this row has 3 cells"),
        ("a;b\nx;1\ny\nz\nw\n", ":3: this row has 1 cell"),
        ('a,b\nx,1\n"y,2\nz,3\n', ":3: a quoted cell is not closed"),
        ("a,b\nx,1\na,b\ny,2\n", ":3: the header comes again"),
        ("a,b;c\nd,e;f\n", "commas or by semicolons; say which with --delimiter"),
        ("Who,Size\nname,kg\nx,1\ny,2\n", ":2: .* units or a second header; .* --header"),
        ("name,mass,n\n,kg,-\nx,1,2\n", ":2: .* units"),
        ("name\nSmith, John\nDoe, Jane\n", "single column; pass --delimiter"),
        ('n\tx\n"a\t1\nb"\t2\n', ":2: a quoted cell runs over lines that could each be a row"),
        ("\n,,\n", "has no rows"),
    ],
)
def test_a_doubt_or_a_fault_is_named(text, message):
    with pytest.raises(FileError, match=message):
        parse_delimited(text, "t.csv")


def test_without_a_header_a_title_needs_an_empty_row_under_it():
    assert parse_delimited("T,\n\na,1\n", "t", header=False).columns == [["a"], ["1"]]
    assert parse_delimited("T,\na,1\n", "t", header=False).columns == [["T", "a"], ["", "1"]]


def test_options_settle_each_doubt():
    assert parse_delimited("a,1\nb,2", "t", header=False).columns == [["a", "b"], ["1", "2"]]
    assert parse_delimited("a,1\nb,2", "t", header=True).columns == [["b"], ["2"]]
    assert parse_delimited("a,b;c\nd,e;f\n", "t", delimiter=";").columns == [["d,e"], ["f"]]


@pytest.mark.parametrize("seed", seeds(3))
def test_whatever_the_csv_module_writes_is_read_back(seed):
    rng = random.Random(seed)
    for _ in range(100):
        width = rng.randint(2, 4)
        cells = [
            "x" + "".join(rng.choices('a1,;\t"\n |', k=rng.randrange(4))) + "y" for _ in "." * 20
        ]
        rows = [list("pqrs"[:width]), *(rng.choices(cells, k=width) for _ in range(5))]
        text = io.StringIO()
        csv.writer(text, delimiter=rng.choice(",;\t"), lineterminator="\n").writerows(rows)
        try:
            table = parse_delimited(text.getvalue(), "t.csv")
        except FileError:
            # Refusal is right only if the lines, read without quoting, are another even table.
            lines = text.getvalue().splitlines()
            assert len(lines) > len(rows)
            assert {line.count("\t") for line in lines if line} == {width - 1}
            continue
        assert list(map(list, zip(*table.columns, strict=True))) == rows[1:]


@pytest.mark.parametrize(
    ("cells", "delimiter", "numbers"),
    [
        ("0 -12 999999999999999999", ",", [0, -12, 999999999999999999]),
        ("2 2.0 1.50 .5 -0.0 1e-05 1.5E3", ",", [2, 2.0, 1.5, 0.5, -0.0, 1e-5, 1500.0]),
        ("1.234", ",", [1.234]),
        ("1.000000000000000056e-01", ",", [0.1]),
        ("1,5 \u22122", ";", [1.5, -2]),
        ("1.234,5 1.000", ";", [1234.5, 1000]),
        ("1,234.5 1,000", ",", [1234.5, 1000]),
        ("1\u00a0234,5", ";", [1234.5]),
        ("1.5", ";", [1.5]),
        *((f"1 {cell}", ",", None) for cell in NOT_NUMBERS.split()),
        ("12345678901234567890", ",", None),
        ("0.12345678901234567890", ",", None),
        ("1.1 1.10", ",", None),
        ("10.100.100.100", ",", None),
    ],
)
def test_a_column_is_numbers_only_if_nothing_is_lost(cells, delimiter, numbers):
    assert repr(numbers_in([cells.split(" ")], delimiter)) == repr([numbers])


@pytest.mark.parametrize(("cell", "delimiter"), [("1,234", ";"), ("1,234", ","), ("1.234", ";")])
def test_three_digits_after_a_mark_need_an_option_or_another_column(cell, delimiter):
    mark, other = cell[1], ".,"[cell[1] == "."]
    with pytest.raises(AmbiguousNumberError, match="--decimal"):
        numbers_in([[cell]], delimiter)
    assert numbers_in([[cell]], delimiter, mark) == [[1.234]]
    assert numbers_in([[cell]], delimiter, other) == [[1234]]
    assert numbers_in([[cell], [f"0{mark}5"]], delimiter) == [[1.234], [0.5]]
    assert numbers_in([[cell], [f"0{other}5"]], delimiter) == [[1234], [0.5]]
