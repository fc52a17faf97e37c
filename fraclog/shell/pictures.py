"""The commands that draw: plot, noise and reproduce."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fraclog.kb.knowledge_base import KnowledgeBase, loader_of
from fraclog.kb.opening import load_unattended
from fraclog.shell import options
from fraclog.shell.output import fresh_line, remark, show
from fraclog.support.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXPERIMENTS = ("raam", "galaxy", "anbn", "labels", "noise", "chaos")
NOISES = [10 ** (step / 5) for step in range(-40, 1)]
"""From 1e-8 to the side of the square: a packed model's margin shrinks as it grows."""


@click.command()
@options.files()
@options.goal(required=False)
@options.plotting
@options.timeout
@options.reading
def plot(files: tuple[Path, ...], reading: options.Reading, **picture: Any) -> None:
    """Draw a model, a query's steps or a point's derivation.

    Without -o the picture opens in a window or, if there is no display, goes to a new file.
    A name that ends in .html gets a page on which to pan, zoom and search.

    \b
    Examples:
      fraclog plot family.pl -o facts.png
      fraclog plot family.pl -o page.html
      fraclog plot family.pl -g "female(Who)" -o who.svg
      fraclog plot family.npz --view regions -o regions.pdf
      fraclog plot family.pl --point 0.4 0.6 -o point.png
    """
    draw(load_unattended(*files, timeout=picture["timeout"], **reading), **picture)


def draw(
    kb: KnowledgeBase,
    goal: str | None,
    view: str | None,
    point: tuple[float, float] | None,
    output: Path | None,
    timeout: float | None,
) -> None:
    """Draw one picture, for `fraclog plot` and the REPL's `:plot`.

    Args:
        kb: The knowledge base.
        goal: A query to draw, or None.
        view: A view of the model to draw, or None.
        point: A point whose derivation to draw, or None.
        output: The file to write. Without one the picture opens in a window.
        timeout: The most seconds that the goal may run, if there is a limit.
    """
    if sum(subject is not None for subject in (goal, view, point)) > 1:
        raise click.UsageError("a picture is of a goal, a --view or a --point: give only one")
    if output and output.suffix.lower() == ".html":
        if view or point:
            raise click.UsageError("a page opens on the model or a goal, not a --view or --point")
        page = kb.explore(goal, timeout=timeout)
        fresh_line(loader_of(kb).engine)
        page.save(output)
        show(output)
        return
    figure = kb.plot(goal, view=view or "facts", point=point, timeout=timeout)
    fresh_line(loader_of(kb).engine)
    _present(figure, output)


def _present(figure: "Figure", output: Path | None) -> None:
    from fraclog.plots import display

    if written := display.show(figure, output):
        show(written)


@click.command()
@options.files()
@options.picture
@options.seed
@options.reading
def noise(
    files: tuple[Path, ...], output: Path | None, seed: int, reading: options.Reading
) -> None:
    """Plot how many facts survive noise added to their points.

    Each FILE gets a curve of its own.

    \b
    Example:
      fraclog noise packed.npz learned.npz -o noise.png
    """
    from fraclog.iraam.noise import survival
    from fraclog.plots.noise import plot_noise

    curves = {}
    for file in files:
        model = load_unattended(file, **reading).model
        curves[str(file)] = survival(model, NOISES, seed=seed)
    _present(plot_noise(NOISES, curves), output)


@click.command()
@click.argument("experiments", type=click.Choice(EXPERIMENTS), nargs=-1)
@click.option(
    "-o",
    "--output",
    "folder",
    type=options.path,
    required=True,
    metavar="FOLDER",
    help="Where the figures and reports go.",
)
def reproduce(experiments: tuple[str, ...], folder: Path) -> None:
    """Run the papers' experiments and draw their figures.

    With none named, all are run. Each report is printed, and saved beside the figures.

    \b
    Example:
      fraclog reproduce galaxy anbn -o figures
    """
    import_module("fraclog.plots")  # first, as it imports matplotlib with care
    folder.mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys(experiments or EXPERIMENTS):
        remark(f"Running {name}...")
        report = import_module(f"fraclog.experiments.{name}").run(folder).rstrip() + "\n"
        with replacing(folder / f"{name}.txt") as file:
            file.write(report.encode())
        show(report)
