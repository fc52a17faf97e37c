"""Putting a figure in front of the user: in a window if there can be one, or else in a file."""

from itertools import count
from pathlib import Path

import matplotlib
from matplotlib.backends.registry import backend_registry
from matplotlib.figure import Figure

from fraclog.plots.canvas import save_figure
from fraclog.support.errors import FileError
from fraclog.support.files import PathLike


def show(figure: Figure, path: PathLike | None = None) -> Path | None:
    """Save to `path`; without one, open a window and wait for it to close.

    Where there is no display, save to a new file in the current folder. Returns the file written.
    """
    if path is not None:
        save_figure(figure, path)
        return Path(path)
    if _open_window(figure):
        return None
    fresh = _claim_name()
    try:
        save_figure(figure, fresh)
    except BaseException:
        fresh.unlink()
        raise
    return fresh


def _open_window(figure: Figure) -> bool:
    """Show the figure until its window is closed. False if there can be no window."""
    from matplotlib import pyplot

    try:
        # With no backend chosen, this picks one that the display allows.
        backend = matplotlib.get_backend()
        _, toolkit = backend_registry.resolve_backend(backend)  # type: ignore[no-untyped-call]
        if toolkit is None:
            return False
        # A backend that the user has chosen may need a display or a library that is not there.
        pyplot.switch_backend(backend)
    except ImportError:
        return False
    # pyplot gives windows only to figures that it believes it has made.
    pyplot.figure("fraclog", FigureClass=lambda **_: figure)  # type: ignore[arg-type]
    try:
        pyplot.show(block=True)
    finally:
        pyplot.close(figure)
    return True


def _claim_name() -> Path:
    """Creating the file is what makes sure that no other has its name."""
    numbers = count(1)
    while True:
        path = Path(f"fraclog-{next(numbers)}.png")
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError as error:
            raise FileError(f"cannot write {path}: {error.strerror}; name a file with -o") from None
        return path
