import re

import numpy as np
import pytest

from fraclog.experiments import anbn as anbn_experiment
from fraclog.experiments import galaxy, raam
from fraclog.plots.canvas import new_figure, save_figure
from fraclog.plots.pixels import plot_attractor, plot_derivation
from fraclog.raam import GALAXY, PixelDecoder, anbn, write_tree
from tests.raam.plain import Plain


@pytest.mark.parametrize("digits", [None, 2, 30])
def test_the_painted_pixels_are_the_attractor(digits):
    grid, ax = PixelDecoder(GALAXY, 40), new_figure(4, 4).add_subplot()
    assert plot_attractor(grid, digits, ax) is ax.figure
    rows, columns = np.nonzero(ax.images[0].get_array()[..., 3])
    assert set(zip(columns, rows, strict=True)) == Plain(grid).attractor


def test_dollar_signs_are_not_taken_for_mathematics(tmp_path):
    grid = PixelDecoder(anbn(16).decoder, 16, "$^")
    figure = plot_derivation(grid, grid.derive(0.99, 0.7))
    save_figure(figure, tmp_path / "d.svg")
    assert figure.axes[0].get_title() == "(($ (($ (($ ^) ^)) ^)) ^)"
    assert not figure.axes[0].title.get_parse_math()


def test_figure_3_draws_points_that_decode_to_the_papers_trees(tmp_path, monkeypatch):
    monkeypatch.setattr(galaxy, "RESOLUTION", 128)
    drawn = re.findall(r"^(\(.*\)): .* \((.*), (.*)\)$", galaxy.run(tmp_path), re.M)
    plain = Plain(PixelDecoder(GALAXY, 128))
    trees = [plain.tree((int(float(x) * 128), int(float(y) * 128))) for _, x, y in drawn]
    assert [text for text, _, _ in drawn] == list(map(write_tree, trees)) == ["(a b)", "(a (a b))"]
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_the_classic_experiment_shows_both_failures(tmp_path, monkeypatch):
    monkeypatch.setattr(raam, "SEEDS", range(1))
    monkeypatch.setattr(raam, "LEAVES", 3)
    report = raam.run(tmp_path)
    assert "\nno termination: " in report and "\nearly termination: " in report
    assert (tmp_path / "terminal-tests.png").exists()


def test_the_anbn_experiment_reports_what_it_decodes(tmp_path, monkeypatch):
    monkeypatch.setattr(anbn_experiment, "SEEDS", range(1))
    monkeypatch.setattr(anbn_experiment, "RESOLUTIONS", [8, 16])
    report = anbn_experiment.run(tmp_path)
    assert "1 of 1 seeds exact" in report and "resolution 16: all and only, n ≤ 5" in report
    assert anbn_experiment.largest_n(PixelDecoder(GALAXY, 16)) is None
