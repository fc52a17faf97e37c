"""Saving destroys nothing, and a damaged archive never opens as less than it was."""

import subprocess
import sys

import numpy as np
import pytest

import fraclog
from fraclog.support.files import read_archive, replacing, write_archive
from tests.shell.running import VICTORIA, run


def test_no_flipped_bit_changes_what_is_read(tmp_path):
    path = tmp_path / "a.npz"
    arrays = {"format": np.array(1), "centers": np.arange(9), "declarations": np.arange(3)}
    write_archive(path, arrays)
    sound = path.read_bytes()
    refused = 0
    for bit in range(8 * len(sound)):
        damaged = bytearray(sound)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        try:
            found = read_archive(path)
        except fraclog.FraclogError:
            refused += 1
        else:
            np.testing.assert_equal(found, arrays, f"bit {bit}")
    assert refused > 4 * len(sound)


def test_a_shape_that_is_made_smaller_is_refused(tmp_path):
    path = tmp_path / "a.npz"
    write_archive(path, {"radii": np.arange(90_000)})
    path.write_bytes(path.read_bytes().replace(b"(90000,)", b"(10000,)"))
    with pytest.raises(fraclog.FileError, match="damaged"):
        read_archive(path)


@pytest.mark.parametrize("arrays", [{"x": [1]}, {"format": "csr", "data": [1]}, None])
def test_another_programs_archive_is_kept(tmp_path, arrays):
    path = tmp_path / "mine.npz"
    if arrays:
        np.savez(path, **arrays)
    else:
        path.write_text("notes")
    before = path.read_bytes()
    with pytest.raises(fraclog.FileError, match="choose another name"):
        fraclog.loads("p(1).").save(path)
    result = run("embed", VICTORIA, "-o", path)
    assert result.exit_code == 2
    assert "choose another name" in result.stderr
    assert path.read_bytes() == before


def test_an_empty_file_and_our_own_are_replaced(tmp_path):
    path = tmp_path / "model.npz"
    path.touch()
    fraclog.loads("p(1).").save(path)
    fraclog.loads("p(2).").save(path)
    assert fraclog.load(path).columns("p(X)") == {"X": [2]}


def test_the_next_save_removes_a_killed_ones_draft_but_not_a_live_one(tmp_path):
    dying = (
        "import os, sys; from fraclog.support.files import replacing\n"
        "with replacing(sys.argv[1]): os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", dying, tmp_path / "lost.npz"], check=False)
    assert len(list(tmp_path.iterdir())) == 1
    with replacing(tmp_path / "outer"), replacing(tmp_path / "inner"):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == ["inner", "outer"]


@pytest.mark.parametrize("name", ["a\0b.npz", 7, None])
def test_impossible_names_are_refused(name):
    with pytest.raises(fraclog.FileError, match="a file's name"):
        fraclog.loads("p(1).").save(name)
    with pytest.raises(fraclog.FileError, match="a file's name"):
        fraclog.load(name)
