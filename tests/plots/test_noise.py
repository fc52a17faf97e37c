"""The share of facts that survive noise, against noisy points decoded from the definitions."""

import numpy as np
import pytest

import fraclog
from fraclog.experiments import labels, noise
from fraclog.iraam.noise import survival
from tests import plain
from tests.shell.running import run


@pytest.mark.parametrize(("method", "noises"), [("pack", [1e-4, 3e-4]), ("climb", [3e-3, 1e-2])])
def test_survival_agrees_with_plain_decoding(method, noises):
    kb, rng = fraclog.loads(labels.FACTS), np.random.default_rng(1)
    kb.fit(method)
    points = np.array([kb.encode("F", F=fact) for fact in kb.generate(6)]).repeat(1000, axis=0)
    trees = plain.decode(kb.model, points)
    assert len(set(trees) - {None}) == 6
    for sigma, share in zip(noises, survival(kb.model, noises, trials=1000), strict=True):
        noisy = plain.decode(kb.model, rng.normal(points, sigma))
        expected = np.mean([after == before for after, before in zip(noisy, trees, strict=True)])
        assert 0.05 < expected < 1 and share == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(
    ("text", "noises", "cause"),
    [("p :- q.", [0.1], "no facts"), ("p(a).", [-1], "negative"), ("p(a).", [], "list of finite")],
)
def test_refusals(text, noises, cause):
    with pytest.raises(fraclog.FraclogError, match=cause):
        survival(fraclog.loads(text).model, noises)


def test_figure_5_has_a_disc_for_each_symbol(tmp_path):
    assert "by climb: 7 discs" in labels.run(tmp_path)
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_fitted_models_take_more_noise_than_a_packed_one(tmp_path):
    rows = [line.split() for line in noise.run(tmp_path).splitlines()[1:]]
    most = {method: float(sigma) for method, _, sigma in rows}
    assert 0 < most["pack"] < most["climb"] < most["learn"]


def test_reproduce_takes_several_names(tmp_path, monkeypatch):
    monkeypatch.setattr(labels, "run", lambda _: "first")
    monkeypatch.setattr(noise, "run", lambda _: "second")
    run("reproduce", "labels", "noise", "labels", "-o", tmp_path)
    reports = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert reports == {"labels.txt": "first\n", "noise.txt": "second\n"}
