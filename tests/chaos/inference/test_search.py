import pytest

from fraclog import chaos
from fraclog.chaos import load_machine
from fraclog.support.errors import FraclogWarning
from tests.chaos.helper import FINITE
from tests.seeds import seeds


def distance(first, second):
    return chaos.word_distance(first.word_distribution(4), second.word_distribution(4))


@pytest.mark.parametrize("name", FINITE)
@pytest.mark.parametrize("seed", seeds(1))
def test_learn_is_good(name, seed):
    machine = load_machine(name)
    assert chaos.evaluate(chaos.learn(machine.sample(20_000, seed)), machine).good


@pytest.mark.parametrize("name", FINITE)
def test_infer_and_extract_recover_the_machine(name):
    machine = load_machine(name)
    for found in chaos.infer(machine.sample(20_000)), chaos.extract(chaos.compile(machine)):
        assert len(found.states) == len(machine.states)
        assert distance(found, machine) < 0.03


def test_infer_passes_over_a_slip():
    sample = load_machine("paper").sample(3000)
    sample[1500] = 0
    assert distance(chaos.infer(sample), load_machine("paper")) < 0.05


def test_extract_says_that_a_counter_is_lost():
    with pytest.warns(FraclogWarning, match="counter"):
        chaos.extract(chaos.compile(load_machine("anbn")))
