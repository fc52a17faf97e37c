import _thread
import pickle
import re
import threading

import numpy as np
import pytest

import fraclog
from fraclog import chaos
from fraclog.chaos import load_machine, load_network
from fraclog.support.errors import FileError, FraclogError, LimitError
from tests.chaos.helper import SAVED, plain_step, random_network
from tests.seeds import seeds


def test_a_version_1_network_opens_and_says_what_it_said():
    network = load_network(SAVED)
    said = "".join(map(str, network.generate(3000)))
    assert said.startswith("101101100101101101100101100101100101100101100101101101101100")
    assert re.fullmatch("(10[01])*", said)
    assert network.origin == "trained"


@pytest.mark.parametrize("seed", seeds(3))
def test_a_saved_file_runs_by_equation_3_alone(seed, tmp_path):
    network = random_network(seed)
    network.save(tmp_path / "n.npz")
    orbit = load_network(tmp_path / "n.npz").orbit(20)
    with np.load(tmp_path / "n.npz") as arrays:
        state = arrays["start"]
        for time, symbol in enumerate(network.generate(20)):
            state, output = plain_step(arrays, state)
            assert orbit.states[time + 1] == pytest.approx(state)
            assert symbol == "abc"[output.argmax()]


def test_the_seed_picks_only_the_start(tmp_path):
    network = chaos.compile(load_machine("reber"))
    network.save(tmp_path / "n.npz")
    long = network.generate(100_000, 4)  # which takes several batches
    assert long == network.decode(network.orbit(100_000, 4).codes)
    for copy in load_network(tmp_path / "n.npz"), pickle.loads(pickle.dumps(network)):
        assert copy.generate(500, 4) == long[:500] != copy.generate(500, 5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "format 2, newer"),
        ({"format": None}, "no format number"),
        ({"hidden_weights": None, "format": None}, "a foreign archive"),
        ({"state_biases": None}, "no array 'state_biases'"),
        ({"start_lows": None}, "no array 'start_lows'"),
        ({"start": [0.5, np.nan, 0.5]}, "start .* not finite"),
        ({"output_biases": [np.inf]}, "output_biases .* not finite"),
        ({"output_biases": [1e300]}, "output_biases .* huge"),
        ({"output_biases": [1j]}, "real numbers"),
        ({"start": [0.5, 0.5]}, r"start has shape \(2,\)"),
        ({"state_weights": np.zeros((4, 3))}, "state_weights has shape"),
        ({"start_shares": np.zeros(256)}, "positive"),
        ({"start": np.array([print], object)}, "allow_pickle"),
        ({"alphabet": np.frombuffer(b"[0, 0]", np.uint8)}, "2 different symbols"),
        ({"alphabet": np.frombuffer(b"[0, NaN]", np.uint8)}, "finite numbers"),
        ({"alphabet": np.frombuffer(b"\xff", np.uint8)}, "JSON list"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, changes, message):
    with np.load(SAVED) as saved:
        arrays = {name: a for name, a in {**saved, **changes}.items() if a is not None}
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(FileError, match=f"bad.npz .*{message}"):
        load_network(tmp_path / "bad.npz")


def test_a_model_is_not_a_network(tmp_path):
    fraclog.loads("male(tom).").save(tmp_path / "model.npz")
    with pytest.raises(FileError, match="an IRAAM model"):
        load_network(tmp_path / "model.npz")


@pytest.mark.parametrize("seed", seeds(2))
def test_a_cut_or_flipped_file_is_refused_or_unharmed(tmp_path, seed):
    data, path, said = SAVED.read_bytes(), tmp_path / "n.npz", load_network(SAVED).generate(200)
    for place in np.random.default_rng(seed).integers(len(data), size=40):
        path.write_bytes(data[:place])
        with pytest.raises(FileError, match="truncated"):
            load_network(path)
        path.write_bytes(data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :])
        try:
            assert load_network(path).generate(200) == said
        except FileError as error:
            assert "n.npz" in str(error)


def test_bad_counts_are_refused():
    network = random_network(0)
    for arguments in (-1,), (2.5,), (3, -1):
        with pytest.raises(FraclogError, match="whole number"):
            network.generate(*arguments)
    with pytest.raises(LimitError, match="FRACLOG_MAX_SYMBOLS"):
        network.generate(10**12)


@pytest.mark.parametrize("method", ["generate", "orbit"])
def test_ctrl_c_in_a_long_run_is_a_keyboard_interrupt(method):
    network = random_network(0, sizes=(5, 200, 3))
    network.generate(1)
    for delay in 0.01, 0.02, 0.03:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(delay, _thread.interrupt_main).start()
            getattr(network, method)(20_000_000)
