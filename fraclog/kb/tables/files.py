"""Table files as facts, each with a report of what was read."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fraclog.kb.tables.cells import ends_with_totals, typed_columns
from fraclog.kb.tables.facts import MISSING, Facts, encode, table_facts, triple_facts
from fraclog.kb.tables.options import RDF_FORMATS, UNREAD_SUFFIXES, TableOptions
from fraclog.kb.tables.rdf import read_rdf
from fraclog.prolog.store import Clauses, PrefixRun
from fraclog.prolog.syntax.literals import atom_text
from fraclog.prolog.terms import Key
from fraclog.support.collector import collector_paused
from fraclog.support.delimited import Delimited, DoubtfulHeaderError, parse_delimited
from fraclog.support.errors import FileError, FraclogError
from fraclog.support.text import counted, printable, read_text

MOST_LISTED = 12
"""A report names no more columns or relations than this."""

_TRIPLE_HEADERS = {("head", "relation", "tail"), ("subject", "predicate", "object")}

_log = logging.getLogger("fraclog.tables")


class TableFile(NamedTuple):
    """What a table file holds."""

    clauses: Clauses
    predicates: frozenset[Key]
    """A table without rows has its predicate all the same."""
    report: str
    """The predicate, its columns and their types, the rows, and whatever was skipped."""

    def announce(self) -> None:
        """Say the report on standard error, unless the caller has set up logging otherwise."""
        _log.warning("%s", self.report)  # the lowest level that Python shows by default


@collector_paused()
def read_table(
    path: Path, options: TableOptions, encoding: str | None, is_reserved: Callable[[Key], bool]
) -> TableFile:
    """Read a file for which `is_table` is true.

    Args:
        path: The file.
        options: How to read it, if it is delimited.
        encoding: Its encoding, if it is not UTF-8.
        is_reserved: Says which predicates a program may not define.
    """
    name = printable(str(path))
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise FileError(
            f"cannot read {name}: save it as CSV, or in Python read it into a data frame and give "
            "that to kb.add_table"
        )
    text = read_text(path, encoding)
    try:
        if rdf_format := RDF_FORMATS.get(path.suffix.lower()):
            facts, notes = read_rdf(text, name, rdf_format, is_reserved)
            description = _describe_triples(facts) + notes
        elif options.triples:
            facts, description = _read_triples(text, name, options, is_reserved)
        else:
            facts, description = _read_rows(text, name, predicate_name(path), options, is_reserved)
    except DoubtfulHeaderError as error:
        advice = "; for rows of head, relation and tail, pass --triples" if error.width == 3 else ""
        raise FileError(f"{error}{advice}") from None
    except FileError:
        raise
    except FraclogError as error:  # a predicate that may not be defined
        raise FileError(f"{name}: {error}") from None
    return TableFile(*facts, printable(f"{name}: {description}"))


def predicate_name(path: Path) -> str:
    """A file's name as an atom that needs no quotes, where its first letter allows.

    Args:
        path: The file.

    >>> [predicate_name(Path(name)) for name in ("worksAt.csv", "Sales 2024 (final).CSV")]
    ['worksAt', 'sales_2024_final']
    """
    if atom_text(path.stem) == path.stem:
        return path.stem
    return "_".join(re.findall(r"[^\W_]+", path.stem.lower())) or path.stem


def _read_rows(
    text: str, name: str, predicate: str, options: TableOptions, is_reserved: Callable[[Key], bool]
) -> tuple[Facts, str]:
    table = parse_delimited(text, name, delimiter=options.delimiter, header=options.header)
    has_totals = ends_with_totals(table, options.decimal)
    if has_totals:
        table = replace(table, columns=[column[:-1] for column in table.columns])
    typed = typed_columns(table, name, options.decimal)
    facts = table_facts(predicate, [column for column, _ in typed], is_reserved)
    names = table.header or [""] * len(typed)
    columns = [
        f"{' '.join(heading.split()) or f'column {number}'} ({kind})"
        for number, (heading, (_, kind)) in enumerate(zip(names, typed, strict=True), start=1)
    ]
    rows = counted(len(table.columns[0]), "row")
    description = f"{atom_text(predicate)}/{len(typed)}, {rows}: {_listed(columns)}"
    if options.header is None and all(kind.startswith("atom") for _, kind in typed):
        # Nothing tells a header of words from a first row of words.
        description += "; if the first row is data, pass --no-header"
    return facts, description + _describe_skipped(table, has_totals)


def _read_triples(
    text: str, name: str, options: TableOptions, is_reserved: Callable[[Key], bool]
) -> tuple[Facts, str]:
    table = parse_delimited(text, name, delimiter=options.delimiter, header=bool(options.header))
    if len(table.columns) != 3:
        raise FileError(
            f"{name}: triples have 3 columns (head, relation and tail), not {len(table.columns)}; "
            "leave out --triples, or pass --delimiter if the cells were not told apart"
        )
    first_row = tuple(cell.lower() for column in table.columns for cell in column[:1])
    if options.header is None and first_row in _TRIPLE_HEADERS:
        raise FileError(
            f"{name}:{table.line_of(0)}: the first row looks like a header, which triples do not "
            "have; pass --header to skip it, or --no-header if it is a triple"
        )
    heads, relations, tails = map(encode, table.columns)
    if MISSING in relations.values:
        row = int(np.argmax(relations.codes == relations.values.index(MISSING)))
        raise FileError(f"{name}:{table.line_of(row)}: this triple has no relation")
    facts = triple_facts([heads, relations, tails], is_reserved)
    return facts, _describe_triples(facts) + ", between atoms" + _describe_skipped(table)


def _describe_triples(facts: Facts) -> str:
    count = sum(len(run.starts) for run in facts.clauses.items if isinstance(run, PrefixRun))
    relations = [f"{atom_text(name)}/2" for name, _ in sorted(facts.predicates)]
    description = f"{counted(count, 'triple')} of {counted(len(relations), 'relation')}"
    return f"{description} ({_listed(relations)})" if relations else description


def _describe_skipped(table: Delimited, has_totals: bool = False) -> str:
    skipped = [f'the title "{line[:60]}"' for line in table.title]
    if table.empty_rows:
        skipped.append(counted(table.empty_rows, "empty row"))
    if has_totals:
        skipped.append("the last row, which is the total of the others")
    return f"; skipped {', '.join(skipped)}" if skipped else ""


def _listed(items: list[str]) -> str:
    rest = f" and {len(items) - MOST_LISTED:,} more" if len(items) > MOST_LISTED else ""
    return ", ".join(items[:MOST_LISTED]) + rest
