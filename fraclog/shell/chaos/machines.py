"""The commands that make a machine, or use one: sample, infer, score, predict and the like."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fraclog.shell import options
from fraclog.shell.chaos.arguments import (
    SAMPLED,
    SampleSource,
    hide_below,
    machine_argument,
    machine_of,
    max_states,
    model_argument,
    network_argument,
    sample_argument,
)
from fraclog.shell.chaos.report import show_figures
from fraclog.shell.output import show

if TYPE_CHECKING:
    from fraclog.chaos import Machine

_output = click.option(
    "-o",
    "--output",
    type=options.destination(".pl", ".dot"),
    metavar="FILE",
    help="Write a .pl file of facts, or a .dot file for Graphviz.",
)


@click.command()
@machine_argument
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


@click.command()
@sample_argument
@max_states
@_output
@hide_below
def infer(
    source: SampleSource, max_states: int | None, output: Path | None, hide_below: float
) -> None:
    """Print the machine that best predicts a sample's source.

    \b
    Examples:
      fraclog chaos infer sample.txt > machine.pl
      fraclog chaos infer laser.txt --bins 4 --max-states 20 -o laser.dot --hide-below 0.005
    """
    from fraclog import chaos

    _check_diagram(output, hide_below)
    _put(chaos.infer(source.read(), max_states), output, hide_below)


@click.command()
@network_argument
@_output
@hide_below
@options.seed
def extract(file: Path, output: Path | None, hide_below: float, seed: int) -> None:
    """Print the machine that a network embeds, as Prolog facts.

    \b
    Example:
      fraclog chaos extract net.npz > machine.pl
    """
    from fraclog import chaos

    _check_diagram(output, hide_below)
    _put(chaos.extract(chaos.load_network(file), seed), output, hide_below)


def _check_diagram(output: Path | None, hide_below: float) -> None:
    if hide_below and not (output and output.suffix.lower() == ".dot"):
        raise click.UsageError("--hide-below is for a diagram, such as -o machine.dot")


def _put(machine: "Machine", output: Path | None, hide_below: float) -> None:
    from fraclog.chaos import save_machine

    if output:
        save_machine(machine, output, hide_below)
    show(f"{output}: {machine!r}" if output else machine)


@click.command()
@model_argument
@sample_argument
@options.as_json
def score(model: Path, source: SampleSource, as_json: bool) -> None:
    """Measure how well a model predicts a held-out sample.

    The bits per symbol are the mean of -log₂ of each symbol's probability, given those before it.
    A symbol that the machine forbids is counted as impossible, and gets the probability 1e-5. A
    network predicts by the machine that it embeds.

    \b
    Example:
      fraclog chaos score machine.pl held_out.txt --json
    """
    show_figures(machine_of(model, source.encoding).score(source.read())._asdict(), as_json)


@click.command()
@model_argument
@sample_argument
@options.as_json
def predict(model: Path, source: SampleSource, as_json: bool) -> None:
    """Print the next symbol's probabilities after a sample.

    \b
    Example:
      fraclog chaos predict machine.pl so_far.txt
    """
    from fraclog.chaos.symbols import write_symbols

    forecast = machine_of(model, source.encoding).predict(source.read())
    for symbol, probability in sorted(forecast.items(), key=lambda pair: -pair[1]):
        if as_json:
            show(json.dumps({"symbol": symbol, "probability": probability}))
        else:
            show(f"{write_symbols([symbol])}\t{probability:.5g}")


@click.command()
@model_argument
@sample_argument
@options.as_json
def states(model: Path, source: SampleSource, as_json: bool) -> None:
    """Print each symbol of a sample, and the likeliest state after it.

    An empty line parts the recordings. With --json, each recording is one object.

    \b
    Example:
      fraclog chaos states machine.pl sample.txt
    """
    from fraclog.chaos.symbols import write_symbols

    machine = machine_of(model, source.encoding)
    for number, symbols in enumerate(source.read()):
        path = machine.states_along(symbols)
        if as_json:
            show(json.dumps({"symbols": symbols, "states": path}))
            continue
        steps = list(zip(symbols, path, strict=True))
        lines = {step: write_symbols(step, "\t") for step in set(steps)}
        show("\n" * (number > 0) + "\n".join(lines[step] for step in steps))


@click.command()
@model_argument
@options.as_json
@options.encoding
def describe(model: Path, as_json: bool, encoding: str | None) -> None:
    """Print a machine's size and its measures of information, in bits.

    The entropy rate is the uncertainty of the next symbol, the statistical complexity the entropy
    of the causal state, and the excess entropy what the past tells of the whole future.

    \b
    Example:
      fraclog chaos describe rrxor
    """
    machine = machine_of(model, encoding)
    figures = {
        "states": len(machine.states),
        "transitions": len(machine.transitions),
        "entropy_rate_bits": machine.entropy_rate(bits=True),
        "statistical_complexity_bits": machine.statistical_complexity(bits=True),
        "excess_entropy_bits": machine.excess_entropy(bits=True),
    }
    show_figures(figures, as_json)
