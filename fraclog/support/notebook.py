"""How results show themselves in a notebook."""

from collections.abc import Iterable
from html import escape
from itertools import islice

ROWS = 30


def html_table(headings: Iterable[str], rows: Iterable[Iterable[str]], caption: str = "") -> str:
    """A table of the first rows. Every text is escaped, and is code, in which `$` is not TeX."""
    shown = list(islice(rows, ROWS + 1))
    if len(shown) > ROWS:
        shown[-1] = ["…"]
    top = _cells("caption", [caption] if caption else []) + f"<tr>{_cells('th', headings)}</tr>"
    return f"<table>{top}" + "".join(f"<tr>{_cells('td', row)}</tr>" for row in shown) + "</table>"


def _cells(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}><code>{escape(text)}</code></{tag}>" for text in texts)
