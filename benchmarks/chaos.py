"""Measure the chaotic generator: python benchmarks/chaos.py [PART...]

The parts are imitate, ten, train, others, beta, speed, compile, counter, learn, growth and emic; by
default all. `speed` needs the package jax and `emic` the package emic, which fraclog does not
depend on. Times are CPU times. The exit status is 1 if a target is missed.
"""

import os
import sys
import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from fraclog import chaos
from fraclog.support.errors import FraclogError
from tests.chaos.helper import (
    FINITE,
    counting_machine,
    from_emic,
    is_good_in_float32,
    random_machine,
    run_lengths,
    same_shape,
)

FIRST_SEED = 7000
"""Defaults were chosen on seeds under 1000."""

PAPER = chaos.load_machine("paper")


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return result, time.process_time() - start


def report(what, figure, met=None):
    verdict = {None: "", True: "  [met]", False: "  [MISSED]"}[met]
    print(f"{what}: {figure}{verdict}", flush=True)
    return met is not False


def spread(values, form=".2f"):
    return f"median {median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def measure_train():
    results, times = [], []
    for seed in seeds(20):
        with suppress(chaos.TrainingError):
            network, seconds = timed(chaos.train, PAPER.sample(204, seed), seed=seed)
            if chaos.dynamics(network, 100_000).chaotic:
                results.append(chaos.evaluate(network, PAPER))
                times.append(seconds)
    wins = sum(e.grammatical and e.distance < 0.3 and not e.repeats for e in results)
    report("train, word distance", spread([e.distance for e in results]))
    report("train, exponent", spread([e.exponent for e in results]))
    report("train, seconds", spread(times, ".1f"))
    report("train, good", f"{sum(e.good for e in results)} of 20")
    return report("train, grammatical chaos within 0.3", f"{wins} of 20", wins >= 19)


def measure_others():
    """The paper's rule, with its settings unchanged, on machines that the paper did not try."""
    for name in "coin", "golden_mean", "even", "rrxor":
        machine = chaos.load_machine(name)
        try:
            network = chaos.train(machine.sample(20_000, FIRST_SEED), seed=FIRST_SEED)
            report(f"train, {name}", chaos.evaluate(network, machine))
        except chaos.TrainingError as error:
            report(f"train, {name}", error)
    return True


def measure_beta():
    """Section 5 says that a larger β converges less often. Single runs, from random weights."""
    for beta in 1e-5, 1e-4, 1e-3, 1e-2:
        converged = 0
        for seed in seeds(40):
            with suppress(FraclogError):  # the weights overflowed
                network = chaos.train_once(PAPER.sample(204, seed), seed=seed, beta=beta)
                chaotic = chaos.dynamics(network).chaotic
                converged += chaotic and chaos.evaluate(network, PAPER, 20_000).grammatical
        report(f"β = {beta:g}, grammatical chaos", f"{converged} of 40")
    return True


def jax_trainer(targets, iterations):
    """The paper's rule under jit, scanning over iterations and time, with the windows batched."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    rule = chaos.Rule()

    def energy(parameters):
        wh, bh, ws, bs, wo, bo, states = parameters

        def step(state, target):
            damped = rule.decay * state + (1 - rule.decay) * jax.lax.stop_gradient(state)
            hidden = jax.nn.sigmoid(damped @ wh.T + bh)
            error = target - jax.nn.sigmoid(hidden @ wo.T + bo)[:, 0]
            return jax.nn.sigmoid(hidden @ ws.T + bs), error @ error

        return jax.lax.scan(step, states, jnp.asarray(targets.T))[1].sum()

    def iterate(carried, _):
        parameters, velocities = carried
        value, slopes = jax.value_and_grad(energy)(parameters)
        rate = rule.beta * value**rule.gamma
        velocities = jax.tree.map(lambda v, s: rule.momentum * v - rate * s / 2, velocities, slopes)
        *weights, states = jax.tree.map(jnp.add, parameters, velocities)
        return ([*weights, states.clip(0, 1)], velocities), None

    @jax.jit
    def run(parameters):
        carried = parameters, jax.tree.map(jnp.zeros_like, parameters)
        return jax.lax.scan(iterate, carried, length=iterations)[0][0]

    first = [*chaos.APPENDIX, np.full((len(targets), 3), 0.5)]
    return lambda: jax.block_until_ready(run(first))


def measure_speed():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # so that JAX's idle threads do not count against it
    sample = PAPER.sample(204, FIRST_SEED)
    targets = np.array(sample, float).reshape(17, 12)

    def ours(iterations=20_000):
        return chaos.train_once(sample, initial=chaos.APPENDIX, iterations=iterations)

    for mine, other in zip(ours(3000).weights, jax_trainer(targets, 3000)()[:6], strict=True):
        np.testing.assert_allclose(mine, other, atol=1e-6)
    theirs = jax_trainer(targets, 20_000)
    theirs()
    mine, other = zip(*[(timed(ours)[1], timed(theirs)[1]) for _ in range(7)], strict=True)
    network = ours()
    rate = 5 / timed(network.generate, 5_000_000)[1]
    os.sched_setaffinity(0, cores)
    report("the paper's network, million symbols a second", f"{rate:.1f}")
    report("20,000 iterations, seconds", f"fraclog {spread(mine)}, JAX {spread(other)}")
    ratio = median(mine) / median(other)
    return report("fraclog over JAX", f"{ratio:.2f}", ratio <= 0.5)


def measure_compile():
    results = []
    for states, seed in zip(np.linspace(2, 50, 50).round().astype(int), seeds(50), strict=True):
        machine = random_machine(int(states), 2 + seed % 3, seed)
        results.append(chaos.evaluate(chaos.compile(machine), machine, 300_000))
    report("compile, ungrammatical symbols", sum(e.errors for e in results))
    report("compile, word distance", spread([e.distance for e in results], ".3f"))
    errors = [abs(e.exponent / e.entropy_rate - 1) for e in results]
    report("compile, error of the exponent", spread(errors, ".2%"))
    good = sum(e.good for e in results)
    return report("compile, good", f"{good} of 50", good == 50)


def words_of_anbn(machine, n):
    """How many complete words the compiled machine says, how many are wrong, and the longest n."""
    above, below = run_lengths(chaos.compile(machine), n, FIRST_SEED)
    return len(below), int((above != below).sum()), int(above.max())


def measure_counter():
    met = True
    for what, machine, n, least in [
        ("anbn", chaos.load_machine("anbn"), 1_000_000, 1),
        ("anbn with a mean n of 100,000", counting_machine(1e-5), 10_000_000, 100_000),
        ("anbn with a mean n of 5,000,000", counting_machine(2e-7), 100_000_000, 100_000),
    ]:
        words, wrong, longest = words_of_anbn(machine, n)
        figure = f"{wrong} of {words:,} words wrong in {n:,} symbols; longest n {longest:,}"
        met &= report(what, figure, wrong == 0 and longest >= least)
    brackets = chaos.compile(chaos.load_machine("brackets")).generate(1_000_000, FIRST_SEED)
    depths = np.cumsum(np.where(np.array(brackets) == "(", 1, -1))
    figure = f"depth {depths.min()} to {depths.max()} in 1,000,000 symbols"
    return report("brackets", figure, bool(depths.min() == 0)) and met


def trials(name, count):
    """Machines and their samples: one of the finite machines, or random ones of so many states."""
    for seed in seeds(count):
        if name in FINITE:
            machine = chaos.load_machine(name)
            yield machine, machine.sample(20_000, seed)
        else:
            machine = random_machine(name, 2 + seed % 2, seed)
            yield machine, machine.sample(100_000, seed)


def is_good(network, machine):
    return network is not None and chaos.evaluate(network, machine).good


def title(name):
    return name if name in FINITE else f"random, {name} states"


def count_imitated(name, count):
    """How many networks are good in both precisions, with no weight over 100; and the most time."""
    passed = extracted = 0
    evaluations, times = [], []
    for seed, (machine, sample) in enumerate(trials(name, count)):
        with suppress(chaos.TrainingError):
            network, seconds = timed(chaos.imitate, sample, seed=seed)
            times.append(seconds)
            evaluations.append(chaos.evaluate(network, machine))
            is_smooth = max(abs(array).max() for array in network.weights) <= 100
            passed += evaluations[-1].good and is_smooth and is_good_in_float32(network, machine)
            extracted += same_shape(chaos.extract(network), machine)
    report(
        f"imitate, {title(name)}",
        f"{passed} of {count} good, {extracted} extracted, {count - len(times)} given up; "
        f"errors at most {max(e.errors for e in evaluations)}; "
        f"distance {spread([e.distance for e in evaluations], '.3f')}; "
        f"seconds {spread(times, '.1f')}",
    )
    return passed, max(times)


def measure_imitate():
    chaos.imitate(chaos.load_machine("coin").sample(2000))  # so that no time includes compiling
    results = [count_imitated(name, 20) for name in FINITE]
    met = all(passed >= 19 and seconds <= 10 for passed, seconds in results)
    return report("imitate, 19 of 20 for each machine, within 10 s", "all six", met)


def measure_ten():
    passed, _ = count_imitated(10, 10)
    return report("imitate, ten states", f"{passed} of 10", passed >= 8)


def count_good(name, count):
    results = [(machine, *timed(chaos.learn, sample)) for machine, sample in trials(name, count)]
    good = sum(is_good(network, machine) for machine, network, _ in results)
    seconds = median(result[2] for result in results)
    report(f"learn, {title(name)}", f"{good} of {count} good, {seconds:.2f} s")
    return good


def measure_learn():
    chaos.learn(PAPER.sample(100))
    finite = sum(count_good(name, 50) for name in FINITE)
    first = report("learn, finite machines", f"{finite} of 300", finite >= 297)
    ten = count_good(10, 10)
    second = report("learn, ten states", f"{ten} of 10", ten >= 8)
    count_good(20, 10)
    return first and second


def measure_growth():
    reber = chaos.load_machine("reber")
    chaos.learn(reber.sample(1000))
    for n in 20_000, 200_000, 2_000_000:
        report(f"learn, {n:,} symbols of reber", f"{timed(chaos.learn, reber.sample(n))[1]:.2f} s")
    return True


def emic_network(algorithm, sample):
    """emic's machine, compiled by us; None if it finds none, or one that cannot be compiled."""
    from emic.inference import InferenceError

    with suppress(InferenceError, FraclogError):
        return chaos.compile(from_emic(algorithm.infer(sample).machine))
    return None


def measure_emic():
    """emic gets several tries at a sample, and is credited if any is good.

    Its BSI is left out, as is its spectral method on 100,000 symbols: they take minutes.
    """
    from emic import inference as emic

    quick = [
        *(emic.CSSR(emic.CSSRConfig(*pair)) for pair in product((3, 5, 7), (0.001, 0.05))),
        *(emic.CSM(emic.CSMConfig(history)) for history in (3, 5, 7)),
        emic.NSD(emic.NSDConfig(seed=0)),
    ]
    for name, count in [*product(FINITE, [5]), (10, 10)]:
        algorithms = [*quick, emic.Spectral(emic.SpectralConfig())] if name in FINITE else quick
        good = sum(
            any(is_good(emic_network(algorithm, sample), machine) for algorithm in algorithms)
            for machine, sample in trials(name, count)
        )
        report(f"emic, {title(name)}", f"{good} of {count} good")
    return True


PARTS = {
    "imitate": measure_imitate,
    "ten": measure_ten,
    "train": measure_train,
    "others": measure_others,
    "beta": measure_beta,
    "speed": measure_speed,
    "compile": measure_compile,
    "counter": measure_counter,
    "learn": measure_learn,
    "growth": measure_growth,
    "emic": measure_emic,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    verdicts = [PARTS[part]() for part in sys.argv[1:] or PARTS]
    sys.exit(not all(verdicts))
