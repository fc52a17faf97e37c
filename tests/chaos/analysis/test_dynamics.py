import math

import numpy as np
import pytest

from fraclog import chaos
from fraclog.chaos import load_machine, load_network
from tests.chaos.helper import SAVED, plain_step, random_network
from tests.seeds import seeds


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


@pytest.mark.parametrize("length", [2, 3, 64, 200])
def test_a_compiled_cycle_has_its_period(length):
    cycle = chaos.Machine((n, int(n == 0), (n + 1) % length, 1) for n in range(length))
    assert chaos.dynamics(chaos.compile(cycle), 1000).period == length


def test_a_long_wait_for_a_rare_symbol_is_no_fixed_point():
    coin = chaos.Machine([("s", 0, "s", 0.9999), ("s", 1, "s", 0.0001)])
    assert chaos.dynamics(chaos.compile(coin), 100_000).period is None


def test_a_cycle_that_draws_the_orbit_in_slowly_is_found():
    """The map s -> σ(4 σ(-3.996 (s - ½)) - 2) has the slope -0.999 at its fixed point."""
    arrays = [[[-3.996]], [1.998], [[4.0]], [-2.0], [[1.0]], [0.0]]
    network = chaos.Network(chaos.Weights(*map(np.array, arrays)), (0, 1), np.array([0.9]))
    assert chaos.dynamics(network, 20_000).period == 1
