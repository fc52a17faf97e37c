"""The experiment of Tani & Fukumura (1995): a network learns to say 1, 0, and then either."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from fraclog import chaos
from fraclog.chaos import Checkpoint, Network, Stage
from fraclog.plots import chaos as plots
from fraclog.plots.canvas import save_figure
from fraclog.support.progress import progress

SYMBOLS = 204
SHOWN_SEED = 1
"""The paper's sample is unpublished. This one of ours takes the whole route."""

RUNS = 40
MILESTONES = {"period 3": 1570, "period 6": 11950, "chaos": 15102}
"""The iterations at which section 4.1 reports period 3, its first doubling, and chaos."""


def run(folder: Path) -> str:
    """Write figures 4 to 9 and the trained network into `folder`, and return the report."""
    machine = chaos.load_machine("paper")
    network = chaos.train_once(machine.sample(SYMBOLS, SHOWN_SEED), initial=chaos.APPENDIX)
    trace = chaos.bifurcation_trace(network.history)
    figures = {
        "4-machine": plots.plot_machine(machine),
        "5-training": plots.plot_training(trace),
        "6-symbols": plots.plot_symbols(_around_onset(network.history, trace)),
        "7-attractor": plots.plot_attractor(network),
        "8-maps": plots.plot_maps(network),
        "9-embedding": plots.plot_embedding(network),
    }
    for name, figure in figures.items():
        save_figure(figure, folder / f"chaos-{name}.png")
    network.save(folder / "chaos.npz")
    route = chaos.route(trace)
    return "\n".join(
        [
            f"Tani and Fukumura's rule, from their initial weights, on {SYMBOLS} symbols",
            "first seen: " + ", ".join(f"{kind} at {at:,}" for kind, at in _until_chaos(route)),
            f"at the end: {chaos.evaluate(network, machine)}",
            f"{chaos.find_regions(network).number} regions, which give the machine",
            str(chaos.extract(network)),
            "",
            *_repetitions(machine, route),
        ]
    )


def _until_chaos(route: dict[str, int]) -> list[tuple[str, int]]:
    return [(kind, at) for kind, at in route.items() if at <= route.get("chaos", at)]


def _around_onset(history: Sequence[Checkpoint], trace: Sequence[Stage]) -> dict[str, Network]:
    """Figure 6's four moments: the last cycle, the onset of chaos, further on, and the end."""
    last = len(trace) - 1
    onset = next((place for place, stage in enumerate(trace) if stage.dynamics.chaotic), last)
    cycle = max(place for place in range(onset) if trace[place].dynamics.period)
    return {
        f"iteration {trace[place].iteration:,}: {trace[place].dynamics}": history[place].network
        for place in (cycle, onset, (onset + last) // 2, last)
    }


def _repetitions(machine: chaos.Machine, shown: dict[str, int]) -> Iterator[str]:
    """Single runs with no restarts, each on a sample of its own."""
    routes, from_appendix, from_random = [], 0, 0
    with progress("repeating", RUNS, " samples") as advance:
        for seed in range(RUNS):
            sample = machine.sample(SYMBOLS, seed)
            network = chaos.train_once(sample, initial=chaos.APPENDIX)
            routes.append(chaos.route(chaos.bifurcation_trace(network.history)))
            from_appendix += _converged(network, machine)
            from_random += _converged(chaos.train_once(sample, seed=seed), machine)
            advance()
    yield f"first iteration   paper   above  median of {RUNS} samples"
    for kind, published in MILESTONES.items():
        ours = [route[kind] for route in routes if kind in route]
        yield (
            f"{kind:15} {published:7,} {shown[kind]:7,} {median(ours):7,.0f} "
            f"({min(ours):,} to {max(ours):,}; {len(ours)} get there)"
        )
    yield ""
    yield "single runs that end in grammatical chaos (the paper: about half)"
    yield f"from the paper's weights: {from_appendix} of {RUNS}"
    yield f"from random weights: {from_random} of {RUNS}"


def _converged(network: Network, machine: chaos.Machine) -> bool:
    return chaos.dynamics(network).chaotic and chaos.evaluate(network, machine, 20_000).grammatical
