"""The arguments and options that the chaos commands share, with each other and with the REPL."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fraclog.shell import options
from fraclog.shell.output import remark
from fraclog.support.files import is_archive

if TYPE_CHECKING:
    from fraclog.chaos import Machine

SAMPLED = 20_000
"""How many symbols are drawn from a machine that stands in for a sample."""

machine_argument = click.argument("source", type=options.path, metavar="MACHINE")
network_argument = click.argument("file", type=options.path, metavar="NET.npz")
model_argument = click.argument("model", type=options.path, metavar="MACHINE|NET.npz")
max_states = click.option(
    "--max-states", type=click.IntRange(1), metavar="N", help="The most states of the machine."
)
hide_below = click.option(
    "--hide-below",
    type=click.FloatRange(0, 1),
    default=0,
    metavar="X",
    help="In a diagram, hide transitions that take under this share of all steps.",
)


def _cuts(text: str) -> list[float]:
    return [float(cut) for cut in text.split(",")]


def _delimiter(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


_sample_options = options.together(
    click.argument("source", type=options.path, metavar="SAMPLE"),
    click.option("--chars", is_flag=True, help="Make each character a symbol."),
    click.option("--lines/--no-lines", default=None, help="Make each line a recording of its own."),
    click.option("--column", type=options.as_utf8, metavar="NAME", help="Read a table's column."),
    click.option("--delimiter", type=_delimiter, metavar="C", help="What separates its cells."),
    click.option("--decimal", metavar="C", help="Its decimal mark."),
    click.option("--bins", type=int, metavar="N", help="Put real values in N bins, by quantiles."),
    click.option("--cuts", type=_cuts, metavar="X,Y,...", help="Bin real values at these cuts."),
    options.encoding,
)


@dataclass(frozen=True)
class SampleSource:
    """A file or a machine's name, its encoding, and the fields of a `chaos.SampleFormat`."""

    path: Path
    encoding: str | None
    how: dict[str, Any]

    def read(self, seed: int = 0) -> list[Any]:
        """The recordings in the file, or one that `seed` draws from the machine."""
        from fraclog import chaos
        from fraclog.chaos.samples.files import cuts_for, parse_recordings, sample_text

        is_shipped = str(self.path) in chaos.machine_names() and not self.path.is_file()
        if is_shipped or (self.path.suffix.lower() == ".pl" and not self.how["chars"]):
            return [chaos.load_machine(self.path, self.encoding).sample(SAMPLED, seed)]
        form = chaos.SampleFormat(**self.how)
        recordings = parse_recordings(sample_text(self.path, self.encoding), str(self.path), form)
        if form.bins is None or not recordings:
            return recordings
        cuts = cuts_for(recordings, form.bins)
        if isinstance(form.bins, int):
            listed = ",".join(map(repr, cuts))
            remark(f"Binned by quantiles. To bin held-out values alike, pass --cuts={listed}")
        return [chaos.binned(values, cuts) for values in recordings]


def sample_argument(command: Callable[..., None]) -> Callable[..., None]:
    """Give a `command` the argument SAMPLE and the options that read it, as one `source`."""

    @_sample_options
    @wraps(command)
    def with_source(*arguments: Any, source: Path, encoding: str | None, **given: Any) -> None:
        names = "chars", "lines", "column", "delimiter", "decimal", "bins"
        how = {name: given.pop(name) for name in names}
        if cuts := given.pop("cuts"):
            if how["bins"] is not None:
                raise click.UsageError("give --bins or --cuts, not both")
            how["bins"] = cuts
        command(*arguments, source=SampleSource(source, encoding, how), **given)

    return with_source


def machine_of(model: Path, encoding: str | None) -> "Machine":
    """The machine that `model` names, as text in this `encoding` or as a network embeds it."""
    from fraclog import chaos

    if is_archive(model):
        return chaos.extract(chaos.load_network(model))
    return chaos.load_machine(model, encoding)
