"""A page on which to explore a model: one HTML file that needs no network.

`contents` chooses what goes in, `layout` arranges bokeh's plots and widgets, and the scripts
beside them answer the reader's moves in the browser.
"""

from dataclasses import dataclass
from html import escape
from importlib.util import find_spec

from fraclog.explanation import Explanation
from fraclog.iraam.model import Model
from fraclog.plots.page.contents import page_contents
from fraclog.support.errors import FileError, FraclogError
from fraclog.support.files import PathLike, as_path, replacing

__all__ = ["Page", "explore"]

ANSWERS = 50
"""How many answers of a goal a page should open on."""


@dataclass(frozen=True, repr=False)
class Page:
    """A model's page. A notebook shows it in place."""

    html: str

    def save(self, path: PathLike) -> None:
        """Write the page to `path`, whose name must end in .html."""
        if as_path(path, "write").suffix.lower() != ".html":
            raise FileError(f"cannot write {path}: a page's name must end in .html")
        with replacing(path) as file:
            file.write(self.html.encode())

    def __repr__(self) -> str:
        return "<Page: save it as an .html file, or show it in a notebook>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's scripts and styles apart from the notebook's.
        return (
            '<iframe sandbox="allow-scripts allow-downloads" width="100%" height="860" '
            f'style="border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


def explore(model: Model, explanation: Explanation | None = None) -> Page:
    """The page of a model.

    Args:
        model: The model.
        explanation: A goal's explanation on that model, if the page is to open on the goal.
    """
    if find_spec("bokeh") is None:
        raise FraclogError(
            "a page is drawn by bokeh, which is not installed. Run pip install bokeh, or install "
            'fraclog with its extra: pip install ".[page]"'
        )
    from fraclog.plots.page.layout import page_html

    return Page(page_html(page_contents(model, explanation)))
