"""How results show themselves in a notebook."""

from collections.abc import Iterable
from html import escape
from itertools import islice

ROWS = 30


def html_table(headings: Iterable[str], rows: Iterable[Iterable[str]], caption: str = "") -> str:
    """A table of the first `ROWS` rows. Every text is escaped, and set as code so `$` is not TeX.

    Args:
        headings: The columns' names.
        rows: Each row's cells. It may be endless.
        caption: A line above the table.
    """
    shown = list(islice(rows, ROWS + 1))
    if len(shown) > ROWS:
        shown[-1] = ["…"]
    title = _cells("caption", [caption]) if caption else ""
    header = f"<tr>{_cells('th', headings)}</tr>"
    body = "".join(f"<tr>{_cells('td', row)}</tr>" for row in shown)
    return f"<table>{title}{header}{body}</table>"


def _cells(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}><code>{escape(text)}</code></{tag}>" for text in texts)
