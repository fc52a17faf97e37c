"""The commands that look into a network: analyse and plot."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fraclog.shell import options
from fraclog.shell.chaos.arguments import hide_below, network_argument
from fraclog.shell.chaos.report import show_figures
from fraclog.shell.output import show
from fraclog.support.files import is_archive

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fraclog.chaos import Network


@click.command()
@network_argument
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
    under 0.05, and no state repeats. The exponent and the rate are in nats a step. The distance is
    the total variation between the distributions of six-symbol words.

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
    show_figures(facts, as_json)
    sys.exit(0 if facts.get("good", True) else 1)


@click.command()
@click.argument("file", type=options.path, metavar="NET.npz|MACHINE")
@click.option(
    "--view",
    type=click.Choice(["machine", "symbols", "attractor", "maps", "embedding"]),
    help="The paper's figure 4, 6, 7, 8 or 9.  [default: a network's embedding, or the machine]",
)
@click.option(
    "-o",
    "--output",
    type=options.destination(".png", ".svg", ".pdf", ".dot"),
    metavar="PICTURE",
    help="A .png, .svg or .pdf file to write, or for a machine a .dot file.",
)
@hide_below
@options.seed
@options.encoding
def plot(
    file: Path,
    view: str | None,
    output: Path | None,
    hide_below: float,
    seed: int,
    encoding: str | None,
) -> None:
    """Draw a network or a machine.

    A machine is compiled if the view is of a network. Without -o the picture opens in a window
    or, if there is no display, goes to a new file.

    \b
    Examples:
      fraclog chaos plot reber -o reber.svg
      fraclog chaos plot net.npz --view maps -o maps.png
      fraclog chaos plot big.pl --hide-below 0.005 -o big.dot
    """
    from fraclog import chaos

    is_dot = output is not None and output.suffix.lower() == ".dot"
    view = view or ("machine" if is_dot or hide_below or not is_archive(file) else "embedding")
    if view != "machine" and (is_dot or hide_below):
        raise click.UsageError("a .dot file and --hide-below are for --view machine")
    subject = chaos.load_network(file) if is_archive(file) else chaos.load_machine(file, encoding)
    if view != "machine":
        network = subject if isinstance(subject, chaos.Network) else chaos.compile(subject)
        _display(_network_figure(network, view, file.name, seed), output)
        return
    machine = chaos.extract(subject, seed) if isinstance(subject, chaos.Network) else subject
    if output and is_dot:
        chaos.save_machine(machine, output, hide_below)
        show(output)
    else:
        from fraclog.plots.chaos import plot_machine

        _display(plot_machine(machine, hide_below=hide_below), output)


def _network_figure(network: "Network", view: str, name: str, seed: int) -> "Figure":
    from fraclog.plots import chaos as plots

    if view == "symbols":
        return plots.plot_symbols({name: network}, seed)
    views = {
        "attractor": plots.plot_attractor,
        "maps": plots.plot_maps,
        "embedding": plots.plot_embedding,
    }
    return views[view](network, seed)


def _display(figure: "Figure", output: Path | None) -> None:
    from fraclog.plots import display

    if written := display.show(figure, output):
        show(written)
