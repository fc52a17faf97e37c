"""The commands that make a network: imitate, train, learn and compile."""

import warnings
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fraclog.shell import options
from fraclog.shell.chaos.arguments import (
    SampleSource,
    machine_argument,
    max_states,
    sample_argument,
)
from fraclog.shell.output import remark, show
from fraclog.support.errors import FraclogWarning

if TYPE_CHECKING:
    from fraclog.chaos import Network, SampleFit

_output = click.option(
    "-o", "--output", type=options.MODEL, required=True, metavar="NET.npz", help="Where to save."
)
_closest = click.option(
    "--closest", is_flag=True, help="Keep the closest network if none succeeds."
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


@click.command()
@sample_argument
@_output
@max_states
@click.option("--runs", type=int, metavar="N", help="Give up after so many.  [default: by size]")
@_closest
@options.seed
def imitate(source: SampleSource, output: Path, closest: bool, **settings: Any) -> None:
    """Train a smooth network on a sample. Start here.

    A machine is inferred from the sample, and the network learns to imitate a chaotic map that says
    what the machine says. It is then judged running free, and trained afresh if it falls short. If
    no run passes, nothing is written and the exit status is 1.

    \b
    Examples:
      fraclog chaos imitate sample.txt -o net.npz
      fraclog chaos imitate songs.txt --lines --max-states 12 -o finch.npz
    """
    from fraclog import chaos

    symbols = source.read(settings["seed"])
    network = _trained(partial(chaos.imitate, symbols, **settings), closest)
    _save(network, output)
    show(fit_report(network, symbols))


@click.command()
@sample_argument
@_output
@_whole("--runs", help="Give up after so many runs.")
@_real("--tolerance", help="The word distance to get under, beyond the noise.")
@_closest
@click.option("--once", is_flag=True, help="Make one run, and keep it however it ends.")
@click.option("--appendix", is_flag=True, help="Start the first run from the paper's weights.")
@click.option("--plot", type=options.PICTURE, metavar="PICTURE", help="Draw the run (figure 5).")
@_rule
@options.seed
def train(
    source: SampleSource,
    output: Path,
    runs: int,
    tolerance: float,
    closest: bool,
    once: bool,
    appendix: bool,
    plot: Path | None,
    **settings: Any,
) -> None:
    """Train a network on a sample, by the paper's rule.

    Runs restart, on all cores, until a network is chaotic and fits the sample. If none does,
    nothing is written and the exit status is 1. The rule suits very small grammars; for others,
    use `imitate`.

    \b
    Examples:
      fraclog chaos train sample.txt -o net.npz
      fraclog chaos train paper --once --appendix -o net.npz --plot route.png
    """
    from fraclog import chaos

    symbols = source.read(settings["seed"])
    settings["initial"] = chaos.APPENDIX if appendix else None
    if once:
        network = chaos.train_once(symbols, **settings)
    else:
        job = partial(chaos.train, symbols, runs=runs, tolerance=tolerance, **settings)
        network = _trained(job, closest)
    _save(network, output)
    show(fit_report(network, symbols))
    if plot:
        from fraclog.plots.canvas import save_figure
        from fraclog.plots.chaos import plot_training

        save_figure(plot_training(chaos.bifurcation_trace(network.history)), plot)


@click.command()
@sample_argument
@_output
@max_states
@options.seed
def learn(source: SampleSource, output: Path, max_states: int | None, seed: int) -> None:
    """Infer a machine from a sample, and compile it. Nothing is trained.

    The seed matters only if SAMPLE is a machine.

    \b
    Example:
      fraclog chaos learn sample.txt -o net.npz
    """
    from fraclog import chaos

    symbols = source.read(seed)
    network = chaos.learn(symbols, max_states)
    _save(network, output)
    show(fit_report(network, symbols))


@click.command("compile")
@machine_argument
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


def _trained(job: Callable[[], "Network"], accept_closest: bool) -> "Network":
    from fraclog.chaos import TrainingError

    try:
        return job()
    except TrainingError as error:
        if not (accept_closest and error.closest):
            raise
        remark(str(error), "Warning: ", "yellow")
        return error.closest


def _save(network: "Network", output: Path) -> None:
    network.save(output)
    show(f"{output}: {network}")


def fit_report(network: "Network", sample: list[Any]) -> "SampleFit":
    """The fit of a `network` to the `sample` that it was made from."""
    from fraclog.chaos import sample_fit

    # Any doubt about the sample was voiced when the network was made.
    with warnings.catch_warnings(action="ignore", category=FraclogWarning):
        return sample_fit(network, sample)
