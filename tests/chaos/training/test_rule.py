import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from fraclog import chaos
from fraclog.chaos import APPENDIX, TrainingError, Weights
from fraclog.chaos.networks import kernels
from fraclog.support.errors import FraclogError
from tests.chaos.helper import plain_step
from tests.seeds import seeds

PAPER = chaos.load_machine("paper")
SAMPLE = PAPER.sample(204, 1)


def energy(weights, initial, targets):
    """Equation 4."""
    total = 0.0
    for state, window in zip(initial, targets, strict=True):
        for target in window:
            state, output = plain_step(weights._asdict(), state)
            total += ((target - output) ** 2).sum()
    return total


def slopes(function, array):
    """Central differences of a function that reads `array`."""
    result = np.zeros(array.shape)
    for place, value in np.ndenumerate(array.copy()):
        array[place] = value + 1e-6
        above = function()
        array[place] = value - 1e-6
        result[place] = (above - function()) / 2e-6
        array[place] = value
    return result


@pytest.mark.parametrize("sizes", [(3, 4, 1), (2, 5, 3)])
@pytest.mark.parametrize("seed", seeds(1))
def test_the_gradient_matches_finite_differences(sizes, seed):
    random = np.random.default_rng(seed)
    weights = Weights(*(random.uniform(-3, 3, shape) for shape in Weights.shapes(*sizes)))
    initial, targets = random.random((3, sizes[0])), random.random((3, 6, sizes[2])).round()
    updates, blame = tuple(map(np.zeros_like, weights.layers())), np.zeros_like(initial)
    found = kernels.backpropagate(weights.layers(), initial, targets, 1.0, updates, blame)
    assert found == pytest.approx(energy(weights, initial, targets))
    for array, update in zip(
        [*weights, initial], [*Weights.from_layers(updates), blame], strict=True
    ):
        expected = slopes(lambda: energy(weights, initial, targets), array)
        assert -2 * update == pytest.approx(expected, abs=1e-6)


def plain_rule(iterations, decay, momentum, beta, gamma, clip):
    """Equations 4 to 10 on all the windows at once, with a row for each."""
    values = [*map(np.array, APPENDIX), np.full((17, 3), 0.5)]
    velocities = [np.zeros_like(value) for value in values]
    wh, bh, ws, bs, wo, bo, initial = values
    for _ in range(iterations):
        tape, state = [], initial
        for target in np.reshape(SAMPLE, (17, 12, 1)).swapaxes(0, 1):
            hidden = 1 / (1 + np.exp(-state @ wh.T - bh))
            output = 1 / (1 + np.exp(-hidden @ wo.T - bo))
            tape.append((state, hidden, output, target - output))
            state = 1 / (1 + np.exp(-hidden @ ws.T - bs))
        sums, ds = [0] * 6, np.zeros((17, 3))
        for state, hidden, output, error in reversed(tape):
            do = error * output * (1 - output)
            dh = (do @ wo + ds @ ws) * hidden * (1 - hidden)
            terms = dh.T @ state, dh.sum(0), ds.T @ hidden, ds.sum(0), do.T @ hidden, do.sum(0)
            sums = [total + term for total, term in zip(sums, terms, strict=True)]
            ds = decay * (dh @ wh) * state * (1 - state)
        rate = beta * sum((step[3] ** 2).sum() for step in tape) ** gamma
        updates = [*sums, decay * dh @ wh if clip else ds]
        for value, velocity, update in zip(values, velocities, updates, strict=True):
            velocity[:] = rate * update + momentum * velocity
            value += velocity
        if clip:
            initial.clip(0, 1, out=initial)
    return values[:6]


@pytest.mark.parametrize("clip", [True, False])
def test_a_run_follows_the_equations(clip):
    rule = dict(iterations=150, decay=0.7, momentum=0.9, beta=2e-4, gamma=1.2, clip=clip)  # noqa: C408
    network = chaos.train_once(SAMPLE, initial=APPENDIX, **rule)
    for ours, plain in zip(network.weights, plain_rule(**rule), strict=True):
        assert ours == pytest.approx(plain, abs=1e-9)
    assert [checkpoint.iteration for checkpoint in network.history] == [100, 150]


def test_the_papers_route_to_chaos():
    network = chaos.train_once(SAMPLE, initial=APPENDIX)
    route = list(chaos.route(chaos.bifurcation_trace(network.history)))
    assert route[:4] == ["fixed point", "period 3", "period 6", "period 12"]
    assert "chaos" in route


@pytest.mark.parametrize("seed", seeds(1))
def test_restarts_end_in_grammatical_chaos(seed):
    network = chaos.train(PAPER.sample(204, seed), seed=seed)
    evaluation = chaos.evaluate(network, PAPER)
    assert evaluation.grammatical
    assert evaluation.exponent > 0.02
    assert evaluation.distance < 0.3
    assert all(PAPER.accepts(network.generate(60, start)) for start in range(5))


def closest(**options):
    with pytest.raises(TrainingError, match="3 runs gave no chaos") as failure:
        chaos.train(SAMPLE, runs=3, iterations=200, **options)
    return failure.value.closest.weights.hidden_weights.tolist()


def test_the_result_does_not_depend_on_the_executor():
    expected = closest()
    assert closest(seed=1) != expected
    processes = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    for executor in ThreadPoolExecutor(3), processes:
        with executor:
            assert closest(executor=executor) == expected
            assert executor.submit(abs, -1).result() == 1  # it is the user's to shut down


def test_three_symbols_take_three_outputs():
    network = chaos.train_once("abc" * 68, iterations=3000)
    assert "".join(network.generate(12)) == "abc" * 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decay": 1.5}, "decay must be a number from 0 to 1"),
        ({"beta": float("nan")}, "beta must be"),
        ({"window": 0}, "window must be a whole number"),
        ({"window": 100}, "too short"),
        ({"runs": 0}, "runs"),
        ({"tolerance": 0}, "tolerance"),
        ({"seed": -1}, "seed"),
        ({"hidden_units": 10**7}, "FRACLOG_MAX_TRAINING_VALUES"),
        ({"initial": APPENDIX, "hidden_units": 5, "runs": 1}, "initial weights do not fit"),
        ({"gamma": 100, "runs": 2}, "every run diverged"),
    ],
)
def test_a_bad_setting_is_named(options, message):
    with pytest.raises(FraclogError, match=message):
        chaos.train(SAMPLE, **options)


def test_no_window_reaches_across_two_recordings():
    """Each recording has one whole window, and a tail that would shift every later one."""
    rows = np.reshape(SAMPLE, (17, 12)).tolist()
    apart = chaos.train_once([[*row, 0, 0, 0] for row in rows], iterations=100)
    joined = chaos.train_once(SAMPLE, iterations=100)
    assert apart.weights.hidden_weights.tolist() == joined.weights.hidden_weights.tolist()
