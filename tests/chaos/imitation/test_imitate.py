import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from fraclog import chaos
from fraclog.chaos.imitation import attempts, student
from fraclog.chaos.imitation.judging import judge
from fraclog.chaos.imitation.soap import Soap
from fraclog.chaos.imitation.teacher import Teacher
from fraclog.support.errors import FraclogWarning
from tests.chaos.helper import is_good_in_float32, same_shape
from tests.seeds import seeds


@pytest.mark.parametrize("name", ["even", "rrxor"])
@pytest.mark.parametrize("seed", seeds(1))
def test_the_network_is_good_and_smooth_and_gives_its_machine_back(name, seed):
    machine = chaos.load_machine(name)
    network = chaos.imitate(machine.sample(20_000, seed), seed=seed)
    assert chaos.evaluate(network, machine).good
    assert is_good_in_float32(network, machine, 50_000)
    assert max(abs(array).max() for array in network.weights) <= 100
    assert same_shape(chaos.extract(network), machine)
    assert all(machine.accepts(network.generate(50, start)) for start in range(5))


def test_every_weight_is_trained():
    teacher = Teacher.of(chaos.load_machine("even"), turn=0.38)
    early, late = (
        student.train_student(teacher, 2, steps, np.random.default_rng(0), lambda _: None)
        for steps in (2, 60)
    )
    assert all((before != after).mean() > 0.95 for before, after in zip(early, late, strict=True))


def test_a_failure_says_why_and_does_not_depend_on_the_executor(monkeypatch):
    monkeypatch.setattr(attempts, "_STEPS", 20)
    sample, closest = chaos.load_machine("even").sample(2000), []
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        for executor in None, processes:
            with pytest.raises(
                chaos.TrainingError, match=r"2 runs .* Lyapunov exponent"
            ) as failure:
                chaos.imitate(sample, runs=2, executor=executor)
            closest.append(failure.value.closest.weights.state_weights.tolist())
    assert closest[0] == closest[1]


def test_the_judge_sees_wrong_words_and_float32():
    """A compiled network is right in float64 alone."""
    network = chaos.compile(chaos.load_machine("even"))
    flaws = judge(network, chaos.load_machine("even")).flaws
    assert flaws
    assert all("float64" not in flaw for flaw in flaws)
    wrong = judge(network, chaos.load_machine("golden_mean")).flaws
    assert any("ungrammatical in float64" in flaw for flaw in wrong)


def test_a_machine_past_the_limit_is_made_smaller_with_a_warning(monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_IMITATED", "6")
    with pytest.warns(FraclogWarning, match="held to 2 states.* FRACLOG_MAX_IMITATED"):
        network = chaos.imitate(chaos.load_machine("rrxor").sample(5000))
    assert network.sizes[0] <= 4 + 6


def test_soap_solves_an_ill_conditioned_least_squares():
    random = np.random.default_rng(0)
    inputs = (random.normal(size=(200, 1)) + 0.01 * random.normal(size=(200, 6))).astype(np.float32)
    wanted, weights = random.normal(size=(6, 3)).astype(np.float32), np.zeros((6, 3), np.float32)
    optimiser = Soap(weights)
    for step in range(600):
        optimiser.step(inputs.T @ inputs @ (weights - wanted), 0.05 * (1 - step / 600))
    assert weights == pytest.approx(wanted, abs=0.05)
