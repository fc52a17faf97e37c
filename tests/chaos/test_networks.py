import math
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import fraclog
from fraclog import chaos
from fraclog.chaos import Network, Weights, load_machine, load_network
from fraclog.support.errors import FileError, FraclogError, LimitError
from tests.chaos.helper import plain_step
from tests.seeds import seeds

SAVED = Path(__file__).with_name("paper-v1.npz")
"""Trained by the paper's rule. It is never regenerated: every release must open it."""


def random_network(seed, sizes=(5, 7, 3)):
    random = np.random.default_rng(seed)
    weights = Weights(*(random.normal(size=shape) for shape in Weights.shapes(*sizes)))
    return Network(weights, ("a", "b", "c"), random.random(sizes[0]))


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


@pytest.mark.parametrize("seed", seeds(3))
def test_the_exponent_of_a_fixed_point_is_that_of_its_jacobian(seed):
    network = random_network(seed)
    arrays, point = network.arrays(), network.orbit(0, discard=1000).states[0]
    jacobian = [
        (plain_step(arrays, point + nudge)[0] - plain_step(arrays, point - nudge)[0]) / 2e-6
        for nudge in 1e-6 * np.eye(len(point))
    ]
    expected = math.log(max(abs(np.linalg.eigvals(jacobian))))
    assert chaos.dynamics(network) == (1, pytest.approx(expected, abs=1e-3))


def test_the_exponent_of_a_fair_coin_is_that_of_the_doubling_map():
    coin = chaos.compile(chaos.Machine([("s", 0, "s", 0.5), ("s", 1, "s", 0.5)]))
    assert chaos.lyapunov_exponent(coin) == pytest.approx(math.log(2), abs=1e-3)


def test_the_exponent_of_chaos_is_the_rate_at_which_two_orbits_part():
    network = load_network(SAVED)
    arrays, state = network.arrays(), network.start
    gap, growths = np.array([1e-9, 0, 0]), []
    for _ in range(10_000):
        state, other = plain_step(arrays, state)[0], plain_step(arrays, state + gap)[0]
        growths.append(np.linalg.norm(other - state) / 1e-9)
        gap = (other - state) / growths[-1]
    assert chaos.lyapunov_exponent(network) == pytest.approx(np.log(growths).mean(), abs=0.01)


def test_a_cycle_with_the_right_words_is_not_good():
    de_bruijn = "0000001000011000101000111001001011001101001111010101110110111111"
    cycle = chaos.Machine((n, int(bit), (n + 1) % 64, 1) for n, bit in enumerate(de_bruijn))
    coin = chaos.Machine([("s", 0, "s", 0.5), ("s", 1, "s", 0.5)])
    evaluation = chaos.evaluate(chaos.compile(cycle), coin, 6400)
    assert evaluation.distance < 0.01
    assert not evaluation.good


def test_a_state_repeats_at_a_fixed_point_and_not_in_chaos():
    assert chaos.repeats(random_network(0), 1000)
    assert not chaos.repeats(load_network(SAVED), 10_000)


def test_the_papers_three_regions_give_its_machine():
    network = load_network(SAVED)
    first, second, third = chaos.region_maps(chaos.find_regions(network))
    assert [set(part.next_regions) for part in (first, second, third)] == [{1}, {2}, {0}]
    assert first.outputs.min() > 0.9
    assert second.outputs.max() < 0.1
    assert third.outputs.min() < 0.1 < 0.9 < third.outputs.max()
    monotone = [
        abs(np.corrcoef(p.places, p.next_places)[0, 1]) > 0.99 for p in (first, second, third)
    ]
    assert sorted(monotone) == [False, True, True]  # one of the maps folds
    extracted, target = chaos.extract(network), load_machine("paper")
    assert [edge[:3] for edge in extracted.transitions] == [edge[:3] for edge in target.transitions]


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
