"""Pictures: matplotlib figures, and a page to explore that bokeh draws."""

import os
import sys
from contextlib import suppress


def _import_matplotlib() -> None:
    """Import matplotlib even if MPLBACKEND names a backend that is not installed.

    Jupyter sets that variable for every command that a notebook runs, in whatever environment.
    matplotlib then refuses to be imported, although a figure needs no backend to be saved.
    """
    backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend


if "MPLBACKEND" in os.environ and "matplotlib" not in sys.modules:
    _import_matplotlib()
