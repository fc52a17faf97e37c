"""`add_table` and `add_triples`."""

import datetime
import sqlite3
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fraclog
from fraclog import Compound, FraclogError, Var

COLUMNS = {"item": ["tea", "007", "tea"], "count": [2, 1, 2], "price": [1.5, 1.0, 1.5]}
ROWS = list(zip(*COLUMNS.values(), strict=True))


def cursor():
    return sqlite3.connect(":memory:").execute("values ('tea',2,1.5), ('007',1,1.0), ('tea',2,1.5)")


def column_after_adding(table):
    kb = fraclog.loads("")
    kb.add_table("t", table)
    return kb.columns("t(X)")["X"]


@pytest.mark.parametrize(
    "table",
    [
        lambda: COLUMNS,
        lambda: ROWS,
        lambda: map(list, ROWS),
        lambda: [dict(zip(COLUMNS, row, strict=True)) for row in ROWS],
        lambda: {name: np.array(cells) for name, cells in COLUMNS.items()},
        lambda: np.array(ROWS, dtype=object),
        lambda: pd.DataFrame(COLUMNS, index=[7, 8, 9]),
        lambda: pd.DataFrame(COLUMNS).set_index(["item", "count"]),
        lambda: pd.DataFrame(COLUMNS).set_index("item").rename_axis(None),
        lambda: pd.DataFrame(COLUMNS).set_index("count", drop=False),
        lambda: pd.DataFrame(COLUMNS).astype({"item": "category", "count": "Int64"}),
        lambda: pd.DataFrame(COLUMNS).to_records(index=False),
        lambda: pl.DataFrame(COLUMNS),
        cursor,
    ],
)
def test_every_form_of_table_gives_the_same_facts(table):
    kb = fraclog.loads("sale(first, 0, 0).")
    kb.add_table("sale", table())
    found = [tuple(answer.values()) for answer in kb.query("sale(I, C, P)")]
    assert repr(found) == repr([("first", 0, 0), *ROWS])
    assert kb.check().exact


DAY, NOON = datetime.date(2024, 5, 1), datetime.datetime(2024, 5, 1, 12)


@pytest.mark.parametrize("make", [list, pd.Series, pl.Series])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a", None, "nan"], ["a", "", "nan"]),
        ([0.0, -0.0, float("nan"), None], [0.0, -0.0, "", ""]),
        ([True, False], ["true", "false"]),
        ([DAY, None], ["2024-05-01", ""]),
        ([NOON, NOON.replace(hour=0), None], ["2024-05-01T12:00:00", "2024-05-01", ""]),
        ([NOON.replace(tzinfo=datetime.UTC)], ["2024-05-01T12:00:00+00:00"]),
        ([datetime.timedelta(minutes=1), None], [60.0, ""]),
        ([Decimal("1.50")], [1.5]),
    ],
)
def test_missing_values_and_dates_have_one_form_in_every_library(make, cells, expected):
    assert repr(column_after_adding({"x": make(cells)})) == repr(expected)


@pytest.mark.parametrize(
    "column", [pd.Series([2**60 + 1, None], dtype="Int64"), pl.Series([2**60 + 1, None])]
)
def test_integers_beside_a_missing_value_stay_integers(column):
    assert column_after_adding(column) == [2**60 + 1, ""]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (np.ma.array([[1], [2]], mask=[[0], [1]]), [1, ""]),
        (
            np.array(["2024-05-01T00:00:00.000000001", "NaT"], "M8[ns]"),
            ["2024-05-01T00:00:00.000000001", ""],
        ),
        (np.array([90, "NaT"], "m8[s]"), [90.0, ""]),
        (pd.Series(pd.period_range("2024-05", periods=1, freq="M")), ["2024-05"]),
    ],
)
def test_masks_nanoseconds_and_periods_are_not_lost(table, expected):
    assert column_after_adding(table) == expected


def test_cells_that_python_finds_equal_stay_apart_and_any_term_may_be_one():
    cells = [1, 1.0, True, "1", [1, 2], Compound("f", [1]), Decimal("0.12345678901234567890")]
    expected = [1, 1.0, "true", "1", [1, 2], Compound("f", [1]), "0.12345678901234567890"]
    assert repr(column_after_adding({"x": cells})) == repr(expected)


def test_a_table_lasts_like_asserted_clauses(tmp_path):
    source = tmp_path / "p.pl"
    source.write_text("t(1).")
    kb = fraclog.load(source)
    kb.add_table("t", [2, 3])
    kb.add_table("empty", {"a": [], "b": []})
    source.write_text("t(1). u(1).")
    kb.consult(source)
    kb.save(tmp_path / "p.npz")
    again = fraclog.load(tmp_path / "p.npz")
    assert sorted(again.columns("t(X)")["X"]) == [1, 2, 3]
    assert not again.holds("empty(_, _)")


@pytest.mark.parametrize("make", [list, np.array, pd.DataFrame])
def test_triples(make):
    kb = fraclog.loads("")
    kb.add_triples(make([("a", "isa", "b"), ("b", "has", "c"), ("b", "isa", "c")]))
    kb.add_triples([])
    assert kb.columns("isa(H, T)") == {"H": ["a", "b"], "T": ["b", "c"]}
    assert kb.holds("has(b, c)")


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda kb: kb.add_table("t", [(1, 2), (3,)]), "index 1 has 1 cell, but the first has 2"),
        (lambda kb: kb.add_table("t", [(1, 2), "ab"]), "rows must all be"),
        (lambda kb: kb.add_table("t", {"a": [1], "b": [1, 2]}), "'a' has 1, 'b' has 2"),
        (lambda kb: kb.add_table("t", {"a": "xy"}), "in column 'a', a list of cells"),
        (lambda kb: kb.add_table("t", {"a": [1, b"x"]}), "in column 'a', a value of type bytes"),
        (lambda kb: kb.add_table("t", "towns.csv"), "use kb.consult"),
        (lambda kb: kb.add_table("t", [Var("_")]), "cannot hold a variable"),
        (lambda kb: kb.add_table("t", []), "arity is unknown"),
        (lambda kb: kb.add_table(COLUMNS, "t"), "needs a name first"),
        (lambda kb: kb.add_table("atom", [1]), "cannot define atom/1"),
        (lambda kb: kb.add_triples([("a", "b")]), "3 columns"),
        (lambda kb: kb.add_triples([("a", "r", "b"), ("a", None, "b")]), "one is missing"),
        (lambda kb: kb.add("t(X)", X=pd.Series([1, 2])), "use kb.add_table"),
        (lambda kb: kb.add("t(X)", X=pl.Series([1, 2])), "use kb.add_table"),
        (lambda kb: kb.add(pd.DataFrame(COLUMNS)), "use kb.add_table"),
    ],
)
def test_a_mistake_is_named_and_adds_nothing(add, message):
    kb = fraclog.loads("")
    with pytest.raises(FraclogError, match=message):
        add(kb)
    assert not len(kb.model.radii)
