import numpy as np
import pytest

from fraclog import chaos
from tests.chaos.helper import SAVED


def distance(first, second, length):
    return chaos.word_distance(*(chaos.word_frequencies(said, length) for said in (first, second)))


def test_the_distance_is_for_six_symbols_and_a_shorter_length_is_stated():
    sample = np.random.default_rng(0).integers(12, size=4005).tolist()
    network = chaos.learn(sample)
    fit, said = chaos.sample_fit(network, sample, 20_000), network.generate(20_000)
    assert fit.distance == pytest.approx(distance(said, sample, 6))
    assert fit.words.halves.distance == pytest.approx(distance(sample[:2005], sample[2000:], 6))
    assert fit.judged.network.distance == pytest.approx(distance(said, sample, 2))
    assert f"words of 6: distance {fit.distance:.2f} (halves 1.00)" in str(fit)
    assert "words of 2: " in str(fit)


def test_the_tolerance_allows_for_the_samples_own_noise():
    """The source's own network is further from a short sample than a tight tolerance alone."""
    machine = chaos.load_machine("golden_mean")
    fits = [
        chaos.sample_fit(chaos.compile(machine), machine.sample(204, seed), 20_000)
        for seed in range(8)
    ]
    assert all(fit.within(0.12) for fit in fits)
    assert max(fit.judged.network.distance for fit in fits) > 0.12


def test_no_word_reaches_across_two_recordings():
    recordings = [[1, 0, 1, 1, 0, 0, 1], [1, 0, 0, 1, 0, 1, 1]] * 20
    network = chaos.load_network(SAVED)
    within = [tuple(symbols[start : start + 6]) for symbols in recordings[:2] for start in (0, 1)]
    said = chaos.word_frequencies(network.generate(5000))
    expected = chaos.word_distance(said, dict.fromkeys(within, 0.25))
    assert chaos.sample_fit(network, recordings, 5000).distance == pytest.approx(expected)
