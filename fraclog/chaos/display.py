"""How machines and networks show themselves."""

from collections.abc import Sequence
from html import escape

_MOST_ROWS = 60


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def html_table(caption: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A table of the first rows, with every text escaped."""
    hidden = len(rows) - _MOST_ROWS
    more = [[f"and {hidden:,} more"]] if hidden > 0 else []
    body = "".join(_row("td", row) for row in [*rows[:_MOST_ROWS], *more])
    # The two classes keep MathJax 2 and 3 from reading a `$` in a symbol as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>'
        f"{_row('th', headings)}{body}</table>"
    )


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
