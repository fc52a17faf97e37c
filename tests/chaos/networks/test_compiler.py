from itertools import accumulate

import pytest

from fraclog import chaos
from fraclog.chaos import Machine, load_machine
from fraclog.support.errors import FraclogError
from tests.chaos.helper import counting_machine, random_machine, run_lengths
from tests.seeds import seeds


@pytest.mark.parametrize("seed", seeds(5))
def test_a_random_machine_compiles_to_a_good_network(seed):
    machine = random_machine(2 + seed % 5 * 4, 2 + seed % 2, seed)
    network = chaos.compile(machine)
    assert chaos.evaluate(network, machine).good
    assert all(machine.accepts(network.generate(500, start)) for start in range(5))


def test_a_rare_symbol_keeps_its_probability():
    network = chaos.compile(Machine([("s", 0, "s", 0.9999), ("s", 1, "s", 0.0001)]))
    assert 60 < sum(network.generate(1_000_000)) < 140  # four standard deviations


@pytest.mark.parametrize(("stop", "longest"), [(0.25, 30), (1e-5, 100_000)])
def test_anbn_is_exact(stop, longest):
    above, below = run_lengths(chaos.compile(counting_machine(stop)), 1_500_000, 1)
    assert above.tolist() == below.tolist()
    assert above.max() >= longest


def test_brackets_balance():
    said = chaos.compile(load_machine("brackets")).generate(100_000)
    depths = list(accumulate(1 if symbol == "(" else -1 for symbol in said))
    assert min(depths) == 0
    assert depths.count(0) / len(depths) == pytest.approx(1 / 6, abs=0.01)


@pytest.mark.parametrize(
    ("machine", "message"),
    [
        (Machine([(1, "a", 1, 0.5), (1, "a", 2, 0.5), (2, "b", 1, 1)]), "not unifilar.* state 1"),
        (Machine([(1, "a", 1, 1)]), "says only a"),
        (Machine([(1, "a", 1, 1), (1, "b", 1, 1e-9)]), "float64"),
        (Machine((n, n % 2, (n + 1) % 2001, 1) for n in range(2001)), "FRACLOG_MAX_TRANSITIONS"),
        ("paper", "load_machine"),
    ],
)
def test_a_machine_that_cannot_be_compiled_is_named(machine, message):
    with pytest.raises(FraclogError, match=message):
        chaos.compile(machine)
