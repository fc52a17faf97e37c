"""Pictures come out the same whatever style and backend matplotlib has been given."""

import os
import subprocess
import sys
from io import BytesIO

import matplotlib.style
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

from fraclog.plots.noise import plot_noise
from tests.plots.reading import EXAMPLES, program


def pixels(figure):
    image = BytesIO()
    figure.savefig(image, format="png", dpi=40)
    image.seek(0)
    return imread(image)


@pytest.mark.parametrize(
    "plot",
    [lambda: program("victoria").plot("female(Who)"), lambda: plot_noise([0.1, 1], {"a": (1, 0)})],
)
def test_a_dark_style_changes_no_pixel(plot):
    with matplotlib.style.context("dark_background"):
        dark = pixels(plot())
    assert np.array_equal(dark, pixels(plot()))


def test_a_users_dark_axes_get_white_paper_and_their_neighbours_do_not():
    with matplotlib.style.context("dark_background"):
        figure = Figure()
        ours, _ = figure.subplots(1, 2)
        plot_noise([0.1, 1], {"a": (1, 0)}, ax=ours)
        left, right = np.array_split(pixels(figure)[..., :3], 2, axis=1)
    assert np.median(left) == 1 and np.median(right) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
@pytest.mark.parametrize("backend", ["TkAgg", "not-installed"])
def test_a_backend_that_cannot_be_had_gives_a_file(backend, tmp_path):
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k}
    command = [sys.executable, "-m", "fraclog", "plot", EXAMPLES / "victoria.pl"]
    subprocess.run(command, cwd=tmp_path, env=environment | {"MPLBACKEND": backend}, check=True)
    assert (tmp_path / "fraclog-1.png").read_bytes().startswith(b"\x89PNG")
