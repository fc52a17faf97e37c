"""Models as values and as files, and the decoders that they can be packed on."""

from dataclasses import replace

import numpy as np
import pytest

import fraclog
from fraclog import FraclogError, ModelError
from fraclog.geometry.decoder import Decoder
from fraclog.geometry.presets import DRAGON, FERN, PRESETS
from fraclog.geometry.regions import approximant
from fraclog.iraam.certificate import certify
from fraclog.iraam.decoders import empty_model
from fraclog.iraam.model import read_model
from fraclog.iraam.planes import Planes
from fraclog.iraam.store.store import packed
from fraclog.iraam.symbols import symbols_from_json, symbols_to_json
from fraclog.prolog.terms import make_list
from fraclog.raam import GALAXY, PixelDecoder
from tests.seeds import seeds

CLAUSES = [
    ("p", "a"),
    ("p", ("f", make_list(range(20)))),
    (":-", "q", ("p", "a")),
    ("w", *"abcdefg"),
]


@pytest.mark.parametrize("preset", [DRAGON, FERN])
def test_a_fractal_preset_fills_little_of_its_hull(preset):
    area = approximant(preset.decoder, preset.depth)
    assert area.area <= 0.55 * area.convex_hull.area


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_holds_any_clause(name):
    model = packed(CLAUSES, empty_model(name))
    assert model.attractor == PRESETS[name]
    assert certify(model, CLAUSES)


def test_a_pixel_decoders_file_holds_clauses(tmp_path):
    PixelDecoder(GALAXY, 64).save(tmp_path / "bred.npz")
    model = packed(CLAUSES, empty_model(tmp_path / "bred.npz"))
    assert model.decoder == GALAXY
    assert certify(model, CLAUSES)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("wyvern", "one of dragon, fern, pebble"),
        (7, "not a decoder"),
        (Decoder([np.eye(2)] * 2, np.zeros((2, 2))), r"tree shapes \(X X\) and \(X \(X X\)\)"),
        ("tests/raam/anbn-16-v1.npz", "v1.npz cannot hold clauses: .* not invertible"),
        ("tests/chaos/paper-v1.npz", "not a decoder: it has no weights"),
    ],
)
def test_a_decoder_that_cannot_serve_is_refused_by_name(choice, message):
    with pytest.raises(FraclogError, match=message):
        empty_model(choice)


def test_the_weights_can_be_replaced():
    model = fraclog.loads("p(a).").model
    nudged = fraclog.KnowledgeBase(replace(model, weights=model.weights * (1 + 1e-9)))
    assert nudged.holds("p(a)")
    with pytest.raises(ModelError, match="leaves the attractor"):
        fraclog.KnowledgeBase(replace(model, biases=model.biases + 0.5))
    with pytest.raises(ModelError, match="weights must be"):
        replace(model, weights="heavy")


def test_no_flipped_bit_changes_a_model_silently(tmp_path):
    planes = Planes(["a"], np.tile(np.eye(2), (1, 2, 1, 1)), np.ones((1, 1, 2)), np.ones((1, 1)))
    model = replace(fraclog.loads(":- table p/1. p(a).").model, planes=planes)
    path = tmp_path / "model.npz"

    def contents(model):
        arrays = [model.weights, model.biases, model.centers, model.radii, model.labels]
        arrays += model.planes.to_arrays().values()
        texts = model.depth, model.symbols, model.provenance, model.declarations
        return texts, [array.tolist() for array in arrays]

    model.save(path)
    sound = path.read_bytes()
    for bit in range(0, 8 * len(sound), 1 if len(seeds(1)) > 1 else 97):
        damaged = bytearray(sound)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        try:
            found = read_model(path)
        except FraclogError:
            continue
        assert contents(found) == contents(model), bit


def test_the_first_line_says_when_only_the_order_differs():
    certificate = certify(packed([("p", "a"), ("p", "b")]), [("p", "b"), ("p", "a")])
    assert repr(certificate).startswith("exact but for the order: 2 clauses held")


@pytest.mark.parametrize("method", ["pack", "climb", "learn"])
def test_a_dropped_duplicate_is_missing_whatever_made_the_model(method):
    model = replace(packed([("p", "a")]), provenance={"method": method})
    assert certify(model, [("p", "a"), ("p", "a")]).missing == ["p(a)."]


def test_a_long_list_of_symbols_is_read_whole():
    symbols = [s for n in range(3000) for s in (f"a{n}", '"],["atom","', n, '],["atom",\\', "é")]
    data = symbols_to_json(symbols)
    assert symbols_from_json(data) == symbols
    for damaged in data[:-1], b"[" + data + b"]", data.replace(b'"a2000"', b'"a","b"'):
        with pytest.raises(ModelError):
            symbols_from_json(damaged)


def test_some_discs_of_an_unsound_model_are_checked_again():
    model = packed([("p", "a"), ("p", "b")])
    overlapping = replace(model, centers=model.centers[[0, 1, 1]])
    overlapping.only(np.array([0, 1])).check_discs()
    with pytest.raises(ModelError, match="overlap"):
        overlapping.only(np.array([1, 2])).check_discs()
