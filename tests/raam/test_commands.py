import shlex
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from fraclog.raam import GALAXY, Breeder, PixelDecoder, anbn, write_tree
from fraclog.shell.iraam import iraam
from fraclog.support.errors import FitError
from tests.raam.plain import Plain, anbn_up_to
from tests.shell import running


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, keys=None):
    result = CliRunner().invoke(iraam, shlex.split(line), input=keys, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout.splitlines()


def test_anbn_prints_the_language_and_nothing_else():
    assert run("anbn --resolution 32 -o d.npz") == anbn_up_to(9)
    assert PixelDecoder.load("d.npz").language() == anbn_up_to(9)


def test_climb_reads_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "strings.txt").write_bytes("ab\r\nabb\r\n\r\naabb".encode("utf-16"))
    assert run("climb aabbb -f strings.txt -o d.npz") == anbn_up_to(2)
    assert Plain(PixelDecoder.load("d.npz")).language() == anbn_up_to(2)


def test_a_failed_climb_writes_nothing(tmp_path):
    with pytest.raises(FitError):
        run("climb ab abb aabb aabbb aaabbb --steps 1 -o d.npz")
    assert not list(tmp_path.iterdir())


def test_classic_prints_each_outcome_and_escapes_controls():
    first, second = run("classic '(a \x1b)' --test a")
    assert first == "(a \\x1B\\) -> (a \\x1B\\)  [right]"
    assert second == "a -> a  [right]"
    with pytest.raises(FitError):
        run("classic '(a (a b))' --epochs 1")


def test_derive_prints_the_tree_and_draws_it(tmp_path):
    assert run("derive anbn 1 0 -o d.svg") == [write_tree(Plain(anbn(16)).tree((15, 0)))]
    assert "<svg" in (tmp_path / "d.svg").read_text()


def test_breeding_saves_the_last_pick(tmp_path):
    run("breed galaxy -o d.npz --resolution 16 --seed 4", "3\nx\n5\nu\n")
    assert np.array_equal(
        PixelDecoder.load("d.npz").decoder.weights, Breeder(GALAXY, seed=4).sheet[3].weights
    )
    assert (tmp_path / "d-sheet.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("anbn --resolution 0", "from 4"),
        ("anbn --resolution 100000", "FRACLOG_MAX_RESOLUTION"),
        ("climb", "one or more"),
        ("climb ab -o family.pl", ".npz"),
        ("climb ab -o nowhere/d.npz", "folder"),
        ("climb -f absent.txt", "absent.txt"),
        ("classic '(a b)' -o p.png", "--width 2"),
        ("attractor andromeda -o p.png", "galaxy"),
        ("attractor absent.npz -o p.png", "absent.npz"),
        ("attractor anbn -o p.txt", ".png"),
        ("breed -o d.npz --scale nan", "scale"),
    ],
)
def test_bad_input_is_named(line, message):
    result = running.run("iraam", *shlex.split(line))
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_commands_load_without_the_heavy_libraries():
    script = "import sys, fraclog.shell.iraam; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "scipy", "matplotlib"} & set(loaded)
