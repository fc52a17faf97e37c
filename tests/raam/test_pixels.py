import pickle
from pathlib import Path

import numpy as np
import pytest

from fraclog.geometry.decoder import Decoder
from fraclog.raam import GALAXY, PixelDecoder, anbn, pixels
from fraclog.support.errors import FileError, FraclogError, LimitError, ModelError
from tests.raam.grids import random_grid
from tests.raam.plain import Plain, anbn_up_to
from tests.seeds import seeds

VERSION_1 = Path(__file__).with_name("anbn-16-v1.npz")


@pytest.mark.parametrize("seed", seeds(40))
def test_every_pixel_decodes_as_the_definitions_say(seed, monkeypatch):
    monkeypatch.setattr(pixels, "BLOCK", 7)
    grid = random_grid(seed)
    plain, n = Plain(grid), grid.resolution
    assert {(p % n, p // n) for p in grid.attractor.tolist()} == plain.attractor
    assert grid.language() == plain.language()
    for pixel in sorted(plain.children)[:: n + 1]:
        derivation = grid.derive(*plain.centre(pixel))
        assert (derivation.tree, derivation.sentence) == (plain.tree(pixel), plain.string(pixel))


@pytest.mark.parametrize("seed", seeds(10))
def test_a_region_is_every_pixel_of_one_tree(seed):
    grid = random_grid(seed)
    plain, n = Plain(grid), grid.resolution
    for tree in ["a", "z", ("a", "b"), ("a", ("a", "b")), plain.tree((0, 0))]:
        expected = sorted(y * n + x for x, y in plain.children if plain.tree((x, y)) == tree)
        assert grid.region(tree).tolist() == expected


@pytest.mark.parametrize("seed", seeds(10))
@pytest.mark.parametrize("length", [1, 2, 5])
def test_an_address_has_the_digits_on_which_all_routes_agree(seed, length):
    grid = random_grid(seed)
    expected = [
        "".join(d[0] if len(set(d)) == 1 else "?" for d in zip(*routes, strict=True))
        for routes in Plain(grid).addresses(length)
    ]
    assert grid.addresses(length) == expected


def test_addresses_may_be_longer_than_a_machine_word():
    corners = Decoder(np.zeros((2, 2, 2)), [[-9, -9], [9, 9]])
    assert PixelDecoder(corners, 4).addresses(100) == ["L" + "?" * 99, "R" + "?" * 99]


@pytest.mark.parametrize(
    ("alphabet", "code"),
    [
        ("xyz", ["L", "RL", "RR"]),
        ("xyzz", ["LL", "LR", "R"]),
        ("wxyz", ["LL", "LR", "RL", "RR"]),
        ("vwxyz", ["LL", "LR", "RL", "RRL", "RRR"]),
    ],
)
def test_a_larger_alphabet_is_a_prefix_code_of_addresses(alphabet, code):
    grid = PixelDecoder(GALAXY, 48, alphabet)
    for letter, routes in zip(grid.letters, Plain(grid).addresses(3), strict=True):
        chosen = {
            i for i, prefix in enumerate(code) for route in routes if route.startswith(prefix)
        }
        assert letter == (chosen.pop() if len(chosen) == 1 else len(alphabet))


def test_generate_gives_the_shortest_sentences_as_atoms():
    grid = anbn(16)
    assert grid.generate(0) == []
    assert grid.generate(3, seed=5) == [list("ab"), list("abb"), list("aabb")]
    assert grid.generate(10**30) == [list(string) for string in anbn_up_to(5)]


def test_a_language_too_large_to_spell_still_gives_its_first_sentences(monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_LETTERS", "5000")
    grid = PixelDecoder(GALAXY, 64)
    assert len(grid.generate(5)) == 5
    with pytest.raises(LimitError, match="FRACLOG_MAX_LETTERS"):
        grid.language()


@pytest.mark.parametrize(
    ("job", "error", "message"),
    [
        (lambda: PixelDecoder(GALAXY, 10**6), LimitError, "FRACLOG_MAX_RESOLUTION"),
        (lambda: anbn(10**400), LimitError, "FRACLOG_MAX_RESOLUTION"),
        (lambda: anbn(3), ModelError, "from 4 to"),
        (lambda: PixelDecoder(GALAXY, 0), ModelError, "from 1 to"),
        (lambda: PixelDecoder(GALAXY, 2.5), ModelError, "whole number"),
        (lambda: PixelDecoder(GALAXY, 8, "aa"), ModelError, "alphabet"),
        (lambda: PixelDecoder(GALAXY, 8, "aba"), ModelError, "side by side"),
        (lambda: PixelDecoder(GALAXY, 8, "a?"), ModelError, "alphabet"),
        (lambda: PixelDecoder(GALAXY, 8, "a\x1b"), ModelError, "alphabet"),
        (lambda: anbn(8).derive(1.5, 0), FraclogError, "unit square"),
        (lambda: anbn(8).derive(float("nan"), 0), FraclogError, "unit square"),
        (lambda: anbn(8).addresses(0), FraclogError, "digits must be.*1 or more"),
        (lambda: anbn(8).addresses(10**6), LimitError, "FRACLOG_MAX_ADDRESS_DIGITS"),
        (lambda: anbn(8).generate(-1), FraclogError, "0 or more"),
    ],
)
def test_refusals(job, error, message):
    with pytest.raises(error, match=message):
        job()


def test_a_derivation_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_LEAVES", "5")
    with pytest.raises(LimitError, match="FRACLOG_MAX_LEAVES"):
        anbn(16).derive(0.99, 0.1)


def test_weights_at_the_edge_of_float64_saturate():
    huge = Decoder(np.full((2, 2, 2), 1.7e308), [[1.7e308] * 2, [-1.7e308] * 2])
    assert PixelDecoder(huge, 4).language()


@pytest.mark.parametrize("alphabet", ["ab", "xyé"])
def test_saving_and_pickling_keep_the_language(alphabet, tmp_path):
    grid = random_grid(3, alphabet)
    grid.save(tmp_path / "d.npz")
    assert PixelDecoder.load(tmp_path / "d.npz").language() == grid.language() != []
    assert pickle.loads(pickle.dumps(grid)).language() == grid.language()


def test_version_1_opens_and_is_what_is_written(tmp_path):
    PixelDecoder.load(VERSION_1).save(tmp_path / "again.npz")
    assert PixelDecoder.load(tmp_path / "again.npz").language() == anbn_up_to(5)
    with np.load(tmp_path / "again.npz") as archive:
        assert set(archive) == {"format", "weights", "biases", "resolution"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "newer"),
        ({"resolution": None}, "not a pixel decoder"),
        ({"resolution": 16.5}, "resolution"),
        ({"resolution": [4, 4]}, "not a valid"),
        ({"resolution": -1}, "whole number"),
        ({"weights": np.full((2, 2, 2), np.nan)}, "finite"),
        ({"biases": ["x"]}, "biases"),
        ({"alphabet": "a"}, "alphabet"),
    ],
)
def test_a_bad_file_is_refused_by_name(change, message, tmp_path):
    with np.load(VERSION_1) as archive:
        arrays = {k: v for k, v in (dict(archive) | change).items() if v is not None}
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(FileError, match=rf"bad\.npz.*{message}"):
        PixelDecoder.load(tmp_path / "bad.npz")
