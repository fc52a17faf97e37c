"""`fraclog chaos`: making chaotic networks, and looking into them."""

import json
import math
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fraclog.shell import options
from fraclog.shell.output import remark, show
from fraclog.support.files import is_archive

if TYPE_CHECKING:
    from fraclog.chaos import Network
    from fraclog.chaos.symbols import Symbol

SAMPLED = 20_000
"""How many symbols are drawn from a machine that stands in for a sample."""

_sample = click.argument("source", type=options.path, metavar="SAMPLE")
_machine = click.argument("source", type=options.path, metavar="MACHINE")
_network = click.argument("file", type=options.path, metavar="NET.npz")
_output = click.option(
    "-o", "--output", type=options.MODEL, required=True, metavar="NET.npz", help="Where to save."
)


class _TrainingOption(click.Option):
    """An option whose default is the library's.

    It is looked up only when needed, because importing fraclog.chaos would slow every --help.
    """

    def get_default(self, ctx: click.Context, call: bool = True) -> Any:
        from fraclog.chaos import Rule, train

        defaults = asdict(Rule()) | (train.__kwdefaults__ or {})
        return defaults[str(self.name)]


_setting = partial(click.option, cls=_TrainingOption)
_whole = partial(_setting, type=int, metavar="N")
_real = partial(_setting, type=float, metavar="X")
_rule = options.together(
    _whole("--state-units", help="The size of the state."),
    _whole("--hidden-units", help="The size of the hidden layer."),
    _whole("--iterations", help="The length of a run."),
    _whole("--window", help="The symbols in a window."),
    _whole("--windows", help="The most windows that a run takes."),
    _whole("--stride", help="Window to window.  [default: --window]"),
    _real("--decay", help="ν, which damps the state's deltas."),
    _real("--momentum", help="α."),
    _real("--beta", help="β, of the learning rate βE^γ."),
    _real("--gamma", help="γ."),
    _setting("--clip/--no-clip", help="Keep initial states within [0, 1]."),
    _whole("--checkpoint-every", help="In iterations."),
)


@click.group()
def chaos() -> None:
    """Grammars in deterministic chaos (Tani and Fukumura).

    A MACHINE is a file of transition(From, Symbol, To, Probability) facts, or one of paper,
    golden_mean, even, coin, rrxor, reber, anbn and brackets. A SAMPLE is a text file of symbols,
    or a MACHINE to draw them from. `fraclog generate NET.npz` runs a network.

    \b
    Examples:
      fraclog chaos sample paper -n 204 > sample.txt
      fraclog chaos train sample.txt -o net.npz
      fraclog chaos extract net.npz
    """


def sample_of(source: Path, encoding: str | None, seed: int = 0) -> "list[Symbol]":
    """The symbols in a file, or some from a machine."""
    from fraclog.chaos import load_machine, machine_names, read_sample

    if source.suffix.lower() == ".pl" or (str(source) in machine_names() and not source.is_file()):
        return load_machine(source, encoding).sample(SAMPLED, seed)
    return read_sample(source, encoding)


@chaos.command()
@_machine
@click.option("-n", "count", type=options.COUNT, default=SAMPLED, metavar="N", help="How many.")
@options.seed
@options.encoding
def sample(source: Path, count: int, seed: int, encoding: str | None) -> None:
    """Print a machine's symbols, one to a line, drawn at random.

    \b
    Example:
      fraclog chaos sample reber -n 5000 --seed 2 > sample.txt
    """
    from fraclog.chaos import load_machine, write_sample

    sys.stdout.write(write_sample(load_machine(source, encoding).sample(count, seed)))


@chaos.command()
@_sample
@_output
@_whole("--runs", help="Give up after so many runs.")
@_real("--tolerance", help="The word distance to get under.")
@click.option("--closest", is_flag=True, help="Accept the closest network if none succeeds.")
@click.option("--once", is_flag=True, help="Make one run, and keep it however it ends.")
@click.option("--appendix", is_flag=True, help="Start the first run from the paper's weights.")
@click.option("--plot", type=options.PICTURE, metavar="PICTURE", help="Draw the run (figure 5).")
@_rule
@options.seed
@options.encoding
def train(
    source: Path,
    output: Path,
    runs: int,
    tolerance: float,
    closest: bool,
    once: bool,
    appendix: bool,
    plot: Path | None,
    encoding: str | None,
    **settings: Any,
) -> None:
    """Train a network on a sample, by the paper's rule.

    Runs restart, on all cores, until a network is chaotic and fits the sample. If none does,
    nothing is written and the exit status is 1. The rule suits very small grammars; for others,
    use `learn`.

    \b
    Examples:
      fraclog chaos train sample.txt -o net.npz
      fraclog chaos train paper --once --appendix -o net.npz --plot route.png
    """
    from fraclog import chaos

    symbols = sample_of(source, encoding, settings["seed"])
    settings["initial"] = chaos.APPENDIX if appendix else None
    try:
        if once:
            network = chaos.train_once(symbols, **settings)
        else:
            network = chaos.train(symbols, runs=runs, tolerance=tolerance, **settings)
    except chaos.TrainingError as error:
        if not (closest and error.closest):
            raise
        remark(str(error), "Warning: ", "yellow")
        network = error.closest
    _save(network, output)
    show(chaos.sample_fit(network, symbols))
    if plot:
        from fraclog.plots.canvas import save_figure
        from fraclog.plots.chaos import plot_training

        save_figure(plot_training(chaos.bifurcation_trace(network.history)), plot)


@chaos.command()
@_sample
@_output
@options.seed
@options.encoding
def learn(source: Path, output: Path, seed: int, encoding: str | None) -> None:
    """Infer a machine from a sample, and compile it. Nothing is trained.

    The seed matters only if SAMPLE is a machine.

    \b
    Example:
      fraclog chaos learn sample.txt -o net.npz
    """
    from fraclog import chaos

    symbols = sample_of(source, encoding, seed)
    network = chaos.learn(symbols)
    _save(network, output)
    show(chaos.sample_fit(network, symbols))


@chaos.command()
@_sample
@options.encoding
def infer(source: Path, encoding: str | None) -> None:
    """Print the machine that best describes a sample.

    \b
    Example:
      fraclog chaos infer sample.txt > machine.pl
    """
    from fraclog import chaos

    show(chaos.infer(sample_of(source, encoding)))


@chaos.command("compile")
@_machine
@_output
@options.encoding
def compile_(source: Path, output: Path, encoding: str | None) -> None:
    """Construct a network that says what a machine says.

    The machine must be unifilar: a state and a symbol settle the next state. It may have a counter.

    \b
    Examples:
      fraclog chaos compile reber -o reber.npz
      fraclog chaos compile mine.pl -o mine.npz
    """
    from fraclog import chaos

    _save(chaos.compile(chaos.load_machine(source, encoding)), output)


def _save(network: "Network", output: Path) -> None:
    network.save(output)
    show(f"{output}: {network}")


@chaos.command()
@_network
@options.seed
def extract(file: Path, seed: int) -> None:
    """Print the machine that a network embeds, as Prolog facts.

    \b
    Example:
      fraclog chaos extract net.npz > machine.pl
    """
    from fraclog import chaos

    show(chaos.extract(chaos.load_network(file), seed))


@chaos.command()
@_network
@click.argument("source", type=options.path, required=False, metavar="[MACHINE]")
@click.option("-n", "count", type=options.COUNT, default=100_000, metavar="N", help="Steps to run.")
@options.seed
@options.as_json
@options.encoding
def analyse(
    file: Path, source: Path | None, count: int, seed: int, as_json: bool, encoding: str | None
) -> None:
    """Measure a network's dynamics, and hold it against a machine.

    With a MACHINE, the exit status is 1 unless the network is good: under 1 symbol in 1,000 is
    ungrammatical, the Lyapunov exponent is within 15% of the entropy rate, the word distance is
    under 0.05, and no state repeats. Trained networks are seldom that close.

    \b
    Examples:
      fraclog chaos analyse net.npz
      fraclog chaos analyse net.npz reber --json
    """
    from fraclog import chaos

    network = chaos.load_network(file)
    machine = chaos.load_machine(source, encoding) if source else None
    dynamics = chaos.dynamics(network, count, seed)
    facts: dict[str, Any] = {
        "origin": network.origin,
        "dynamics": str(dynamics),
        "exponent": dynamics.exponent,
        "regions": chaos.find_regions(network, seed=seed).number,
    }
    if machine:
        evaluation = chaos.evaluate(network, machine, count, seed)
        facts |= evaluation._asdict() | {"good": evaluation.good}
    show(_json(facts) if as_json else "\n".join(_row(*fact) for fact in facts.items()))
    sys.exit(0 if facts.get("good", True) else 1)


def _json(facts: dict[str, Any]) -> str:
    """A saturated network's exponent is minus infinity, for which JSON has no number."""
    return json.dumps({name: None if fact == -math.inf else fact for name, fact in facts.items()})


def _row(name: str, fact: object) -> str:
    if isinstance(fact, bool):
        fact = "yes" if fact else "no"
    return f"{name.replace('_', ' '):14}{fact:{'.3f' if isinstance(fact, float) else ''}}"


@chaos.command()
@click.argument("file", type=options.path, metavar="NET.npz|MACHINE")
@click.option(
    "--view",
    type=click.Choice(["machine", "symbols", "attractor", "maps", "embedding"]),
    help="The paper's figure 4, 6, 7, 8 or 9.  [default: a network's embedding, or the machine]",
)
@options.picture
@options.seed
@options.encoding
def plot(
    file: Path, view: str | None, output: Path | None, seed: int, encoding: str | None
) -> None:
    """Draw a network or a machine.

    A machine is compiled if the view is of a network. Without -o the picture opens in a window
    or, if there is no display, goes to a new file.

    \b
    Examples:
      fraclog chaos plot reber -o reber.svg
      fraclog chaos plot net.npz --view maps -o maps.png
    """
    from fraclog import chaos
    from fraclog.plots import chaos as plots
    from fraclog.plots import display

    machine = None if is_archive(file) else chaos.load_machine(file, encoding)
    if machine and view in (None, "machine"):
        figure = plots.plot_machine(machine)
    else:
        network = chaos.compile(machine) if machine else chaos.load_network(file)
        figure = {
            "machine": lambda: plots.plot_machine(chaos.extract(network, seed)),
            "symbols": lambda: plots.plot_symbols({file.name: network}, seed),
            "attractor": lambda: plots.plot_attractor(network, seed),
            "maps": lambda: plots.plot_maps(network, seed),
            "embedding": lambda: plots.plot_embedding(network, seed),
        }[view or "embedding"]()
    if written := display.show(figure, output):
        show(written)
