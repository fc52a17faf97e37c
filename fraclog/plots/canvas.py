"""What all pictures share: colours, figures that need no display, and saving."""

from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from fraclog.support.errors import FileError
from fraclog.support.files import PathLike, replacing

# Okabe and Ito's palette, whose colours stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, RED, YELLOW = "#56B4E9", "#D55E00", "#F0E442"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW)
INK, MUTED, GREY, PALE = "#222222", "#595959", "#999999", "#E4E4E4"

FORMATS = ("png", "svg", "pdf")


class Picture(Figure):
    """A figure that a notebook shows whether or not pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """A figure of this size in inches that pyplot does not track, so it is freed like any value."""
    return Picture(figsize=(width, height), dpi=120, layout="constrained")


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write `figure` to `path`, in the format that the name's extension gives."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise FileError(f"cannot write {path}: a picture's name must end in .png, .svg or .pdf")
    with replacing(path) as file:
        figure.savefig(file, format=kind)
