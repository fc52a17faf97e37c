"""`fraclog iraam`: classic RAAM, attractors, derivations, breeding and languages."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fraclog.geometry.presets import DRAGON
from fraclog.shell import options
from fraclog.support.errors import FraclogError
from fraclog.support.files import is_archive
from fraclog.support.text import printable, read_text

if TYPE_CHECKING:
    from fraclog.raam import PixelDecoder

PRESET_RESOLUTIONS = {"galaxy": 512, "default": 512, "anbn": 16}

_decoder_argument = click.argument("source", metavar="[DECODER]", default="galaxy")
_resolution_option = click.option(
    "--resolution", type=int, metavar="N", help="Pixels a side.  [default: the decoder's own]"
)
_file_option = click.option("-f", "--file", metavar="FILE", help="Read them from a text file too.")


@click.group()
def iraam() -> None:
    """Decoders as iterated function systems (Levy and Pollack, sections 3 to 5).

    A DECODER is an .npz that one of these commands saved, or a preset: galaxy, anbn, or default
    (the decoder that holds Prolog clauses).

    \b
    Examples:
      fraclog iraam anbn --resolution 16
      fraclog iraam attractor galaxy -o galaxy.png
    """


@iraam.command()
@click.option("--resolution", default=16, show_default=True, metavar="N", help="Pixels a side.")
@click.option(
    "-o", "--output", type=options.MODEL, metavar="FILE.npz", help="Save the decoder too."
)
def anbn(resolution: int, output: Path | None) -> None:
    """Print a^n b^n and a^n b^(n+1), from closed-form weights.

    Every pixel is decoded. The finer the grid, the larger n: 5 at 16 pixels a side, 151 at 2048.

    \b
    Examples:
      fraclog iraam anbn --resolution 16
      fraclog iraam anbn --resolution 256 -o anbn.npz
    """
    decoder = _open_decoder("anbn", resolution)
    if output is not None:
        decoder.save(output)
    for sentence in decoder.sentences():
        click.echo(sentence)


@iraam.command()
@click.argument("strings", nargs=-1)
@_file_option
@options.encoding
@click.option("-o", "--output", type=options.MODEL, metavar="FILE.npz", help="Save the decoder.")
@click.option("--resolution", type=int, metavar="N", help="Pixels a side.  [default: try 4 to 32]")
@click.option("--steps", type=click.IntRange(1), default=200_000, show_default=True, metavar="N")
@click.option("--closest", is_flag=True, help="Accept the best decoder found, exact or not.")
@options.seed
def climb(
    strings: tuple[str, ...],
    file: str | None,
    encoding: str | None,
    output: Path | None,
    resolution: int | None,
    steps: int,
    closest: bool,
    seed: int,
) -> None:
    """Hill-climb a decoder to say all and only STRINGS.

    Prints its language. Each string must split into two parts, letters or other STRINGS.

    \b
    Examples:
      fraclog iraam climb ab abb aabb aabbb -o four.npz
      fraclog iraam climb --file strings.txt --closest
    """
    from fraclog.raam import climb_strings

    target = _input_text(strings, file, encoding).split()
    found = climb_strings(target, resolution, seed=seed, steps=steps, closest=closest)
    if output is not None:
        found.decoder.save(output)
    click.echo(f"{found}, at resolution {found.decoder.resolution}", err=True)
    for sentence in found.decoder.sentences():
        click.echo(sentence)


@iraam.command()
@click.argument("trees", nargs=-1)
@_file_option
@options.encoding
@click.option("--test", "unseen", multiple=True, metavar="TREES", help="Try, but do not learn.")
@click.option("--width", type=int, metavar="N", help="[default: twice the symbols, 10 at least]")
@click.option("--epochs", type=click.IntRange(1), default=20_000, show_default=True, metavar="N")
@click.option(
    "-o",
    "--output",
    type=options.PICTURE,
    metavar="PICTURE",
    help="Draw both terminal tests (width 2).",
)
@options.seed
def classic(
    trees: tuple[str, ...],
    file: str | None,
    encoding: str | None,
    unseen: tuple[str, ...],
    width: int | None,
    epochs: int,
    output: Path | None,
    seed: int,
) -> None:
    """Train a classic RAAM on TREES, and print what each decodes to.

    \b
    Examples:
      fraclog iraam classic "(a b)" "(a (a b))" --test "((a b) b)"
      fraclog iraam classic "(a b)" "(a (a b))" "((a b) b)" --width 2 -o tests.png
    """
    from fraclog.raam import read_trees, train_raam, write_tree

    if output is not None and width != 2:
        raise FraclogError("only a RAAM of width 2 can be drawn; add --width 2")
    training, tests = read_trees(_input_text(trees, file, encoding)), read_trees(" ".join(unseen))
    raam = train_raam(training, width, seed=seed, epochs=epochs, closest=True)
    for tree in training + tests:
        decoded = raam.decode(raam.encode(tree))
        result = "..." if decoded is None else write_tree(decoded)
        click.echo(printable(f"{write_tree(tree)} -> {result}  [{raam.outcome(tree)}]"))
    if output is not None:
        from fraclog.plots.canvas import save_figure
        from fraclog.plots.raam import plot_terminal_tests

        save_figure(plot_terminal_tests(raam), output)
    raam.check(training)


@iraam.command()
@_decoder_argument
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.PICTURE,
    metavar="PICTURE",
    help="A .png, .svg or .pdf.",
)
@click.option("--digits", type=int, metavar="K", help="Colour by K digits of the address.")
@_resolution_option
def attractor(source: str, output: Path, digits: int | None, resolution: int | None) -> None:
    """Draw a decoder's attractor.

    \b
    Examples:
      fraclog iraam attractor galaxy -o galaxy.png
      fraclog iraam attractor mine.npz --resolution 1024 --digits 3 -o mine.png
    """
    from fraclog.plots.canvas import save_figure
    from fraclog.plots.pixels import plot_attractor

    save_figure(plot_attractor(_open_decoder(source, resolution), digits), output)


@iraam.command()
@click.argument("source", metavar="DECODER")
@click.argument("x", type=float)
@click.argument("y", type=float)
@click.option(
    "-o", "--output", type=options.PICTURE, metavar="PICTURE", help="Draw the derivation too."
)
@_resolution_option
def derive(source: str, x: float, y: float, output: Path | None, resolution: int | None) -> None:
    """Print the tree that the point (X, Y) decodes to.

    \b
    Examples:
      fraclog iraam derive anbn 0.99 0.7
      fraclog iraam derive anbn 0.99 0.4 --resolution 64 -o zigzag.png
    """
    decoder = _open_decoder(source, resolution)
    derivation = decoder.derive(x, y)
    click.echo(derivation)
    if output is not None:
        from fraclog.plots.canvas import save_figure
        from fraclog.plots.pixels import plot_derivation

        save_figure(plot_derivation(decoder, derivation), output)


@iraam.command()
@_decoder_argument
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.MODEL,
    metavar="FILE.npz",
    help="Saved at every pick.",
)
@click.option("--sheet", type=options.PICTURE, metavar="PICTURE", help="[default: FILE-sheet.png]")
@click.option("--scale", default=0.3, show_default=True, help="The size of a mutation.")
@_resolution_option
@options.seed
def breed(
    source: str, output: Path, sheet: Path | None, scale: float, resolution: int | None, seed: int
) -> None:
    """Breed a decoder by eye, picking from sheets of mutants.

    Keep the sheet open in a picture viewer. Type a mutant's number to breed from it, 0 for new
    mutants of the same parent, u to undo or q to quit.

    \b
    Examples:
      fraclog iraam breed galaxy -o mine.npz
      fraclog iraam breed mine.npz -o mine.npz --scale 0.1
    """
    from fraclog.plots.canvas import save_figure
    from fraclog.plots.pixels import plot_sheet
    from fraclog.raam import Breeder

    start = _open_decoder(source, resolution)
    breeder = Breeder(start.decoder, seed=seed, scale=scale)
    sheet = sheet or output.with_name(f"{output.stem}-sheet.png")
    while True:
        save_figure(plot_sheet(breeder.sheet, start.resolution), sheet)
        choice = _ask_for_pick(
            f"Generation {breeder.generation} is in {sheet}. Pick", len(breeder.sheet)
        )
        if choice == "q":
            return
        if choice == "u":
            breeder.undo()
        else:
            breeder.pick(int(choice))
        replace(start, decoder=breeder.parent).save(output)


def _ask_for_pick(question: str, count: int) -> str:
    choices = click.Choice([*map(str, range(count)), "u", "q"], case_sensitive=False)
    try:
        return str(click.prompt(question, type=choices, err=True))
    except click.Abort:  # Ctrl-D or Ctrl-C; the last pick is already saved
        return "q"


def _open_decoder(source: str, resolution: int | None) -> "PixelDecoder":
    """A preset or a saved decoder, on its own grid unless another is asked for."""
    from fraclog import raam

    if is_archive(source):
        saved = raam.PixelDecoder.load(source)
        return saved if resolution is None else replace(saved, resolution=resolution)
    if source not in PRESET_RESOLUTIONS:
        presets = ", ".join(PRESET_RESOLUTIONS)
        raise FraclogError(f"{source!r} is not a decoder; give an .npz file or one of {presets}")
    size = PRESET_RESOLUTIONS[source] if resolution is None else resolution
    if source == "anbn":
        return raam.anbn(size)
    return raam.PixelDecoder(raam.GALAXY if source == "galaxy" else DRAGON.decoder, size)


def _input_text(arguments: tuple[str, ...], file: str | None, encoding: str | None) -> str:
    """The file's text, and then the arguments, a line each."""
    from_file = [] if file is None else [read_text(file, encoding)]
    return "\n".join([*from_file, *arguments])
