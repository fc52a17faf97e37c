"""Data frames, dicts of columns and rows as facts. No frame library is imported."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fraclog.kb.tables.facts import MISSING, Column, Facts, encode, table_facts, triple_facts
from fraclog.kb.tables.objects import cell_term
from fraclog.prolog.terms import Key
from fraclog.support.collector import collector_paused
from fraclog.support.errors import FraclogError
from fraclog.support.text import counted

_SAME_AS_TERMS = frozenset({str, int})
"""Cells of these types need no conversion, and are equal in Python only if they are as terms."""


@collector_paused()
def facts_of_table(name: str, table: Any, is_reserved: Callable[[Key], bool]) -> Facts:
    """The fact name(a, b, ...) for each row of a table.

    Args:
        name: The predicate's name.
        table: A pandas, polars or Arrow frame, a dict of columns, rows, or a single column.
        is_reserved: Says which predicates a program may not define.
    """
    if not isinstance(name, str):
        raise FraclogError('a table needs a name first, as in kb.add_table("sale", frame)')
    columns = _columns(table)
    if not columns:
        raise FraclogError(
            f"the table for {name} has no columns, so its arity is unknown; "
            'an empty table is given as a dict, such as {"a": [], "b": []}'
        )
    return table_facts(str(name), columns, is_reserved)


@collector_paused()
def facts_of_triples(triples: Any, is_reserved: Callable[[Key], bool]) -> Facts:
    """The fact relation(head, tail) for each row of head, relation and tail.

    Args:
        triples: A table of three columns, in any form that `facts_of_table` takes.
        is_reserved: Says which predicates a program may not define.
    """
    columns = _columns(triples) or [encode([])] * 3
    if len(columns) != 3:
        raise FraclogError(f"triples have 3 columns (head, relation and tail), not {len(columns)}")
    for relation in columns[1].values:
        if type(relation) is not str or relation == MISSING:
            found = "is missing" if relation == MISSING else f"is {relation!r}"
            raise FraclogError(f"a triple's second item names its relation, but one {found}")
    return triple_facts(columns, is_reserved)


def _columns(table: Any) -> list[Column]:
    named = _named_columns(table)
    columns = []
    for name, cells in named:
        try:
            columns.append(_encoded(cells))
        except FraclogError as error:
            raise FraclogError(f"in column {name!r}, {error}") from None
    if len({len(column.codes) for column in columns}) > 1:
        pairs = zip(named, columns, strict=True)
        sizes = ", ".join(f"{name!r} has {len(column.codes):,}" for (name, _), column in pairs)
        raise FraclogError(f"a table's columns must be of one length, but {sizes}")
    return columns


def _named_columns(table: Any) -> list[tuple[Any, Any]]:
    """Each column's name, and its cells in whatever container they came."""
    if hasattr(table, "iloc"):
        return _pandas_columns(table)
    if hasattr(table, "get_columns"):  # polars
        return [(column.name, column) for column in table.get_columns()]
    if hasattr(table, "column_names"):  # Arrow
        return [(name, table[name].to_pylist()) for name in table.column_names]
    if isinstance(table, Mapping):
        return list(table.items())
    if isinstance(table, np.ndarray) and table.dtype.names:
        return [(name, table[name]) for name in table.dtype.names]
    if isinstance(table, np.ndarray) and table.ndim == 2:
        return [(k + 1, table[:, k].ravel()) for k in range(table.shape[1])]
    if not _is_collection(table):
        advice = "; to read a file, use kb.consult" if isinstance(table, str) else ""
        raise FraclogError(
            f"a table is a frame, a dict of columns or rows, not {type(table).__name__}{advice}"
        )
    is_array = len(getattr(table, "shape", ())) == 1 and table.dtype != object
    return [(1, table)] if is_array else _columns_of_rows(list(table))


def _pandas_columns(table: Any) -> list[tuple[Any, Any]]:
    """The columns of a frame or a Series, after the levels of its index that hold data."""
    columns = list(table.items()) if table.ndim == 2 else [(table.name or 1, table)]
    names = {name for name, _ in columns}
    levels = map(table.index.get_level_values, range(table.index.nlevels))
    # Unnamed integers only number the rows, and `set_index(drop=False)` repeats a column.
    return [
        (level.name or "index", level)
        for level in levels
        if level.name not in names and (level.name is not None or level.dtype.kind not in "iu")
    ] + columns


def _columns_of_rows(rows: list[Any]) -> list[tuple[Any, Any]]:
    if not rows:
        return []
    one_of_each_type = dict(zip(map(type, rows), rows, strict=True)).values()
    if all(isinstance(row, Mapping) for row in one_of_each_type):
        keys = dict.fromkeys(key for row in rows for key in row)
        return [(key, [row.get(key) for row in rows]) for key in keys]
    if not any(map(_is_collection, one_of_each_type)):
        return [(1, rows)]
    if not all(map(_is_row, one_of_each_type)):
        raise FraclogError("a table's rows must all be tuples or lists, or else all be dicts")
    width = len(rows[0])
    if len(set(map(len, rows))) > 1:
        index = next(k for k, row in enumerate(rows) if len(row) != width)
        cells = counted(len(rows[index]), "cell")
        raise FraclogError(f"the row at index {index:,} has {cells}, but the first has {width}")
    return [(k + 1, list(map(itemgetter(k), rows))) for k in range(width)]


def _is_collection(value: Any) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_scalar


def _is_row(value: Any) -> bool:
    return _is_collection(value) and isinstance(value, Sequence | np.ndarray)


def _encoded(cells: Any) -> Column:
    if not _is_collection(cells) or isinstance(cells, Mapping):
        raise FraclogError(f"a list of cells is needed, not {type(cells).__name__}")
    if (array := _plain_array(cells)) is not None:
        return _encoded_array(array)
    if (column := _encoded_by_library(cells)) is not None:
        return column
    if hasattr(cells, "to_list"):  # pandas and polars
        cells = cells.to_list()
    cells = cells.tolist() if isinstance(cells, np.ndarray) else list(cells)
    types = set(map(type, cells))
    if types <= _SAME_AS_TERMS:
        return encode(cells)
    if types == {float}:
        return _encoded_array(np.array(cells))
    terms = list(map(cell_term, cells))
    if _SAME_AS_TERMS.issuperset(map(type, terms)):
        return encode(terms)
    return Column(terms, np.arange(len(terms)))  # as keys, 1 and 1.0 would be one


def _encoded_by_library(cells: Any) -> Column | None:
    """A column of text or dates, encoded by its own library, which is about three times faster."""
    dtype: Any = getattr(cells, "dtype", None)
    if hasattr(dtype, "is_temporal") and (dtype.is_temporal() or str(dtype) == "String"):  # polars
        distinct = cells.unique(maintain_order=True)
        codes = cells.replace_strict(distinct, range(len(distinct))).to_numpy()
    elif hasattr(cells, "factorize") and str(dtype) != "object" and dtype.kind != "f":  # pandas
        codes, distinct = cells.factorize(use_na_sentinel=False)
    else:
        return None
    values = distinct.to_list()
    if not _SAME_AS_TERMS.issuperset(map(type, values)):
        values = list(map(cell_term, values))
    return Column(values, codes.astype(np.int64))


def _plain_array(cells: Any) -> NDArray[Any] | None:
    """The cells as an array of numbers, truth values or times, if they are held as one."""
    dtype: Any = getattr(cells, "dtype", None)
    if hasattr(dtype, "is_integer"):  # polars, whose integers would become floats round a null
        is_plain = dtype.is_float() or (dtype.is_integer() and not cells.has_nulls())
        return cells.to_numpy() if is_plain and "128" not in str(dtype) else None
    if not isinstance(dtype, np.dtype) or dtype.kind not in "biufmM" or dtype.itemsize > 8:
        return None
    return np.asarray(cells) if cells.ndim == 1 and not np.ma.isMaskedArray(cells) else None


def _encoded_array(array: NDArray[Any]) -> Column:
    # Floats are compared by their bits, so that 0.0 and -0.0 stay two constants.
    keys = array.view(f"i{array.itemsize}") if array.dtype.kind == "f" else array
    distinct, codes = np.unique(keys, return_inverse=True)
    distinct = distinct.view(array.dtype)
    if array.dtype.kind not in "iuf":
        return Column(list(map(cell_term, distinct)), codes)
    values = distinct.tolist()
    for index in np.flatnonzero(np.isnan(distinct)):
        values[index] = MISSING
    return Column(values, codes)
