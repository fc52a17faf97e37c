"""What counts as a table, and how the user says to read one."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass
from pathlib import Path

from fraclog.support.errors import FraclogError

DELIMITED_SUFFIXES = (".csv", ".tsv")
RDF_FORMATS = {".nt": "nt", ".ttl": "turtle"}
"""rdflib's name for the format of each suffix."""

UNREAD_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".feather")
"""Tables that are refused with advice, where the Prolog reader would only find bad text."""


@dataclass(frozen=True)
class TableOptions:
    """How to read delimited files. Whatever is None is found from each file.

    Args:
        header: Whether the first row names the columns.
        triples: Whether rows are head, relation and tail, to be held as relation(head, tail).
        delimiter: The character between cells. A tab may be given as "tab".
        decimal: The decimal mark, "." or ",".
    """

    header: bool | None = None
    triples: bool = False
    delimiter: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.delimiter in ("tab", r"\t"):  # a tab is hard to type in a shell
            object.__setattr__(self, "delimiter", "\t")
        delimiter = self.delimiter
        is_character = isinstance(delimiter, str) and len(delimiter) == 1
        if delimiter is not None and (not is_character or delimiter in '"\r\n'):
            raise FraclogError(f'the delimiter must be one character or "tab", not {delimiter!r}')
        if self.decimal not in (None, ".", ","):
            raise FraclogError(f'the decimal mark must be "." or ",", not {self.decimal!r}')
        if self.header is not None and not isinstance(self.header, bool):
            raise FraclogError(f"header must be True, False or None, not {self.header!r}")


def is_table(path: Path, options: TableOptions) -> bool:
    """Whether a file is read as a table, and not as Prolog.

    Args:
        path: The file. Only its suffix counts.
        options: With `triples` or a delimiter, a .txt file is a table too. Published graphs have
            that suffix, and so does the tab-separated text that Excel saves.
    """
    suffix = path.suffix.lower()
    if suffix == ".txt":
        return options.triples or options.delimiter is not None
    return suffix in (*DELIMITED_SUFFIXES, *RDF_FORMATS, *UNREAD_SUFFIXES)


def refuse_tables(clause: object, values: Mapping[str, object]) -> None:
    """Name the call that is meant, if `kb.add` has been given a data frame or a column of one.

    Args:
        clause: What should be the clause's text.
        values: The values for its variables.
    """
    for value in (clause, *values.values()):
        package = type(value).__module__.partition(".")[0]
        if package in ("pandas", "polars", "pyarrow") and isinstance(value, Sized):
            raise FraclogError(
                f"kb.add adds one clause, and was given a {type(value).__name__}; for a fact per "
                'row use kb.add_table("name", frame) or kb.add_table("name", {"a": column}), '
                "and for one fact that holds a list pass list(column)"
            )
