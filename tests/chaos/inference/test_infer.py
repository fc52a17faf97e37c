import math

import numpy as np
import pytest

from fraclog import chaos
from fraclog.chaos import load_machine
from fraclog.support.errors import FraclogError, FraclogWarning
from tests.chaos.context_tree import ContextTree
from tests.chaos.helper import FINITE, random_machine, same_shape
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


def test_a_slip_becomes_a_rare_edge():
    sample = load_machine("paper").sample(3000)
    sample[1500] = 0
    machine = chaos.infer(sample)
    assert distance(machine, load_machine("paper")) < 0.05
    assert machine.accepts(sample)


def test_extract_says_that_a_counter_is_lost():
    with pytest.warns(FraclogWarning, match="counter"):
        chaos.extract(chaos.compile(load_machine("anbn")))


def awkward_sample(seed):
    """A machine's symbols with slips, and symbols that come once: first, last or anywhere."""
    random = np.random.default_rng(seed)
    sample = random_machine(2 + seed % 4, 3, seed).sample(int(random.integers(60, 600)), seed)
    for place in random.integers(len(sample), size=seed % 5):
        sample[place] = int(random.integers(3))
    sample.insert([0, len(sample), len(sample) // 2][seed % 3], "once")
    return sample


@pytest.mark.parametrize("seed", seeds(6))
def test_a_machine_can_say_its_own_sample_with_every_rare_symbol(seed):
    sample = awkward_sample(seed)
    machine = chaos.infer(sample, max_states=[None, 2][seed % 2])
    assert machine.accepts(sample)
    assert machine.score(sample).impossible == 0
    recordings = [sample[start : start + 7 + seed] for start in range(0, len(sample), 7 + seed)]
    machine = chaos.infer(recordings)
    assert machine.accepts(recordings)
    assert machine.score(recordings).impossible == 0


@pytest.mark.parametrize(
    ("words", "pairs"),
    [(["abbc", "abc", "abbbc"], {"ab", "bb", "bc"}), (["abab", "cdcd"], {"ab", "ba", "cd", "dc"})],
)
def test_no_transition_is_invented_between_recordings(words, pairs):
    machine = chaos.infer([list(word) for word in words] * 30)
    assert {a + b for a, b in machine.word_distribution(2) if chaos.END not in (a, b)} == pairs
    assert all(machine.accepts([*word, chaos.END]) for word in words)


@pytest.mark.parametrize("name", ["paper", "even", "reber"])
def test_cuts_of_one_source_give_its_machine(name):
    machine = load_machine(name)
    said = machine.sample(20_000)
    cuts = [said[start : start + 25] for start in range(0, len(said), 32)]
    assert same_shape(chaos.infer(cuts), machine)


def delayed_echo(n):
    """A source that no small machine has: a noisy nonlinear recurrence, in four bins."""
    values, noise = [0.1, 0.3], np.random.default_rng(0).normal(0, 0.05, n)
    for kick in noise:
        values.append(math.sin(2.5 * values[-1]) - 0.6 * values[-2] + kick)
    return chaos.binned(values, 4)


def test_infer_beats_a_context_tree_with_fewer_states():
    said = delayed_echo(8_000)
    train, test = said[:4_000], said[4_000:]
    machine, tree = chaos.infer(train), ContextTree([train], 0.01)
    assert machine.score(test).bits_per_symbol < tree.bits_per_symbol([test])
    assert len(machine.states) < len(tree.contexts)
    assert machine.accepts(train)


def test_the_states_can_be_capped():
    said = delayed_echo(2_000)
    machines = [chaos.infer(said, max_states=most) for most in (1, 5)]
    assert [len(machine.states) for machine in machines] == [1, 5]
    assert machines[0].entropy_rate(bits=True) == pytest.approx(2, abs=0.01)
    with pytest.raises(FraclogError, match="max_states"):
        chaos.infer(said, max_states=0)
