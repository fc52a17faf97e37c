"""Fuzz the model loader with atheris.

    python benchmarks/fuzz_model.py CORPUS_FOLDER -max_total_time=600 -rss_limit_mb=9000

Random bytes would never pass the archive's checksums, so an input is a list of edits to a sound
model. Only a FraclogError may come out, and what loads must be read, changed and saved.
"""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["fraclog"]):
    import fraclog
    import fraclog.iraam.certificate
    from fraclog.iraam.planes import Planes

SOUND = dict(np.load(Path(__file__).parents[1] / "tests" / "kb" / "version1.npz"))
SOUND |= Planes(
    ["a", "b"], np.tile(np.eye(2), (3, 2, 1, 1)), np.ones((2, 3, 2)), np.ones((2, 3))
).to_arrays()
FLOATS = ["weights", "biases", "centers", "radii", "plane_maps", "plane_centers", "plane_radii"]
TEXTS = ["symbols", "plane_symbols", "fraclog_declarations", "fraclog_provenance"]
TYPES = ["f8", "f4", "f2", "g", "i8", "u8", "u1", "?", "c16", "U2", "S3", ">f8", ">i4", "M8[s]"]
ODD = [None, True, -1, 0, 1, 2, 3, 10**30, 1.5, "", "x", "1e999", ":-", ",", "[|]", [], {}]
KINDS = ["atom", "int", "float", "string", "nil", "var", "functor", "list", "link", "fact", "rule"]


def nudge(arrays, data):
    flat = arrays[data.PickValueInList(FLOATS)].reshape(-1)
    place = data.ConsumeIntInRange(0, len(flat) - 1)
    change = data.PickValueInList([1, -1]) * 10.0 ** data.ConsumeIntInRange(-15, 2)
    flat[place] = flat.item(place) * (1 + change) if data.ConsumeBool() else data.ConsumeFloat()


def relabel(arrays, data):
    labels = arrays["labels"]
    labels[data.ConsumeIntInRange(0, len(labels) - 1)] = data.ConsumeIntInRange(-1, len(labels))


def deepen(arrays, data):
    arrays["depth"] = np.array(data.ConsumeIntInRange(-1, 12))


def respell(arrays, data):
    name = data.PickValueInList(TEXTS)
    node = root = json.loads(arrays[name].tobytes())
    while node:
        key = data.PickValueInList(list(node) if type(node) is dict else list(range(len(node))))
        if (
            type(node[key]) not in (list, dict)
            or not node[key]
            or data.ConsumeIntInRange(0, 3) == 3
        ):
            node[key] = data.PickValueInList([*ODD, *KINDS, "part"])
            break
        node = node[key]
    arrays[name] = np.frombuffer(json.dumps(root).encode(), np.uint8)


def retype(arrays, data):
    name = data.PickValueInList(list(arrays))
    array = arrays.pop(name).astype(data.PickValueInList(TYPES))
    options = [array, array.T, array[None], array.ravel(), array.ravel()[:0], array.ravel()[1:]]
    if data.ConsumeIntInRange(0, 9):
        arrays[name] = data.PickValueInList(options)


def damaged(path, data):
    arrays = {name: array.copy() for name, array in SOUND.items()}
    for _ in range(data.ConsumeIntInRange(0, 3)):
        data.PickValueInList([nudge, relabel, deepen, respell])(arrays, data)
    ending = data.ConsumeIntInRange(0, 3)
    if ending == 1:
        with warnings.catch_warnings(action="ignore"):
            retype(arrays, data)
    (np.savez_compressed if data.ConsumeBool() else np.savez)(path, **arrays)
    if ending == 2:
        raw = bytearray(path.read_bytes())
        start = data.ConsumeIntInRange(0, len(raw))
        raw[start : start + data.ConsumeIntInRange(0, 8)] = data.ConsumeBytes(8)
        path.write_bytes(raw)


def load(raw):
    damaged(PATH, atheris.FuzzedDataProvider(raw))
    try:
        kb = fraclog.load(PATH)
        repr(kb.check())
        kb.generate(100)
        kb.columns("reach(a, X)", timeout=5)
        kb.retract("edge(a, _)")
        kb.add("edge(new, f(X))")
        kb.save(PATH)
    except fraclog.FraclogError as error:
        str(error)
        return
    assert fraclog.load(PATH).holds("edge(new, f(1))")


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder:
        PATH = Path(folder, "model.npz")
        atheris.Setup(sys.argv, load)
        atheris.Fuzz()
