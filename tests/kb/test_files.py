"""Saved models keep opening, and a failure never costs what was there."""

import errno
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest

import fraclog
from fraclog import Compound, FileError, LimitError, String

VERSION_1 = Path(__file__).with_name("version1.npz")


def test_the_version_1_model_opens_whole():
    """This file is never regenerated: every release must open it."""
    kb = fraclog.load(VERSION_1)
    assert kb.check(VERSION_1.with_suffix(".pl"))
    assert sorted(kb.columns("reach(a, X)")["X"]) == ["a", "b", "c"]
    assert kb.once("X likes Y") == {"X": "Zoë", "Y": String("tea")}
    assert kb.once("sample(X)")["X"] == [1, 2.5, -0.0, 10**30, [], Compound("f", ["[]"])]
    assert not kb.holds("unused(_)")


def test_a_file_with_only_the_required_keys_opens(tmp_path):
    keys = ["format", "depth", "weights", "biases", "centers", "radii", "labels", "symbols"]
    with np.load(VERSION_1) as file:
        np.savez_compressed(tmp_path / "bare.npz", **{key: file[key] for key in keys})
    assert fraclog.load(tmp_path / "bare.npz").holds("edge(a, b)")


def test_an_empty_model_round_trips(tmp_path):
    fraclog.loads("").save(tmp_path / "empty.npz")
    kb = fraclog.load(tmp_path / "empty.npz")
    assert len(kb.model.radii) == 0
    kb.add("p(a)")
    assert kb.holds("p(a)")


def resaved(path, **changes):
    with np.load(VERSION_1) as file:
        np.savez(path, **{k: v for k, v in {**file, **changes}.items() if v is not None})


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was run",)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(VERSION_1.read_bytes()[:900]), "truncated"),
        (lambda path: path.write_bytes(b""), "truncated"),
        (lambda path: path.write_text("male(tom)."), "not an .npz"),
        (lambda path: np.savez(path, x=np.arange(3)), "not saved by fraclog"),
        (lambda path: resaved(path, format=2), "format 2, newer"),
        (lambda path: resaved(path, radii=None), "has no radii"),
        (lambda path: resaved(path, labels=np.array(["a"])), "wrong type"),
        (lambda path: resaved(path, weights=np.zeros(0, complex)), "wrong type"),
        (lambda path: resaved(path, symbols=np.array([Trap()])), "allow_pickle"),
        (lambda path: None, "No such file"),
    ],
)
def test_a_bad_file_is_refused_by_name(damage, message, tmp_path):
    damage(tmp_path / "bad.npz")
    with pytest.raises(FileError, match=f"bad.npz.*{message}"):
        fraclog.load(tmp_path / "bad.npz")


def test_limits_on_a_saved_model(tmp_path, monkeypatch):
    resaved(tmp_path / "deep.npz", depth=10**6)
    with pytest.raises(LimitError, match="FRACLOG_MAX_ATTRACTOR_DEPTH"):
        fraclog.load(tmp_path / "deep.npz")
    with zipfile.ZipFile(tmp_path / "bomb.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("radii.npy", bytes(2_000_000))
    monkeypatch.setenv("FRACLOG_MAX_ARCHIVE_BYTES", "1000000")
    with pytest.raises(LimitError, match="FRACLOG_MAX_ARCHIVE_BYTES"):
        fraclog.load(tmp_path / "bomb.npz")


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), FileError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_save_leaves_the_old_file_and_no_litter(failure, raised, tmp_path, monkeypatch):
    def fail(_):
        raise failure

    path = tmp_path / "model.npz"
    fraclog.loads("old.").save(path)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        fraclog.loads("new.").save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert fraclog.load(path).holds("old")


def test_a_source_file_cannot_be_saved_over(tmp_path):
    (path := tmp_path / "family.pl").write_text("male(tom).")
    with pytest.raises(FileError, match=r"must end in \.npz"):
        fraclog.load(path).save(path)
    assert path.read_text() == "male(tom)."
