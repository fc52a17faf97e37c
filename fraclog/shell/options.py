"""The arguments and options that several commands share, on the command line and in the REPL."""

import functools
import glob
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import click

from fraclog.support.errors import FraclogError
from fraclog.support.files import check_archive_target, is_archive

F = TypeVar("F", bound=Callable[..., Any])

Reading: TypeAlias = dict[str, Any]
"""Keyword arguments for `fraclog.load`."""

COUNT = click.IntRange(0, sys.maxsize)
METHODS = click.Choice(["pack", "climb", "learn"])
NEGATIVE_NUMBERS = {"ignore_unknown_options": True}
"""Context settings under which -0.5 is an argument, not an unknown option."""


def as_utf8(text: str) -> str:
    """`text` from the system, with any bytes that the locale could not decode read as UTF-8."""
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise FraclogError(f"{text.strip()!a} is not valid UTF-8") from None


def seconds(text: str) -> float:
    """The positive number of seconds that `text` spells."""
    if not float(text) > 0:  # nor is NaN
        raise click.BadParameter(f"{text} is not a positive number of seconds")
    return float(text)


def path(text: str) -> Path:
    """The path that `text` names, with `~` as the user's home."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's raises if there is no home


def destination(*suffixes: str) -> Callable[[str], Path]:
    """A type for a file to be written. It refuses a bad name before the work, not after it.

    Args:
        *suffixes: The endings that the name may have.
    """

    def convert(text: str) -> Path:
        target = path(text)
        if target.suffix.lower() not in suffixes:
            raise click.BadParameter(f"the name must end in {' or '.join(suffixes)}")
        if not target.parent.is_dir():
            raise click.BadParameter(f"there is no folder {target.parent}")
        if is_archive(target):
            check_archive_target(target)
        return target

    return convert


MODEL, PICTURE = destination(".npz"), destination(".png", ".svg", ".pdf")


def check_one_format(as_json: bool, as_csv: bool) -> None:
    """Refuse a command that was given both `as_json` and `as_csv`."""
    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """One decorator that applies `decorators` as if they were stacked in this order."""

    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def goal(*, required: bool = True) -> Callable[[F], F]:
    """The option -g, which a command must be given if it is `required`."""
    about = "The goal. Its full stop is optional."
    return click.option("-g", "--goal", type=as_utf8, required=required, metavar="GOAL", help=about)


def files(*, required: bool = True) -> Callable[[F], F]:
    """The FILE arguments, of which there must be at least one if they are `required`."""
    metavar = "FILE..." if required else "[FILE]..."
    return click.argument(
        "files", nargs=-1, type=path, required=required, metavar=metavar, callback=expand_patterns
    )


def expand_patterns(_: object, __: object, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    """Expand such `paths` as `*.pl` on Windows, whose shells leave that to each program."""
    if sys.platform != "win32":
        return paths
    expanded: list[Path] = []
    for given in paths:
        matches = [] if given.exists() else sorted(glob.glob(str(given)))  # noqa: PTH207
        expanded += map(Path, matches or [str(given)])
    return tuple(expanded)


sources = click.argument(
    "sources", nargs=-1, type=path, metavar="[SOURCE]...", callback=expand_patterns
)
encoding = click.option(
    "--encoding", metavar="NAME", help="The encoding of text files that are not UTF-8."
)

_READING = {
    "encoding": encoding,
    "folder": click.option(
        "--files",
        "folder",
        type=path,
        metavar="DIR",
        help="Let the program read and write files beneath DIR.",
    ),
    "decoder": click.option(
        "--decoder",
        type=os.path.expanduser,
        metavar="NAME|FILE",
        help="The weights to hold the clauses on: dragon, fern, pebble or an .npz file.",
    ),
    "header": click.option(
        "--header/--no-header", default=None, help="Whether a table's first row names its columns."
    ),
    "triples": click.option("--triples", is_flag=True, help="Read tables as head, relation, tail."),
    "delimiter": click.option(
        "--delimiter", metavar="CHAR", help='What separates a table\'s cells, such as ";" or tab.'
    ),
    "decimal": click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark of a table."
    ),
}
"""The options that say how a program's files are read."""


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` the options for reading a program, as one dict `reading` for `load`."""

    @functools.wraps(command)
    def gathered(**arguments: Any) -> None:
        settings = {name: arguments.pop(name) for name in _READING}
        settings["files"] = settings.pop("folder")  # in a command, `files` are its arguments
        command(reading=settings, **arguments)

    return together(*_READING.values())(gathered)


def for_sources(reading: Reading) -> Reading:
    """The part of `reading` that `KnowledgeBase.check` and `consult` take."""
    return {name: value for name, value in reading.items() if name not in ("files", "decoder")}


timeout = click.option("--timeout", type=seconds, help="Stop a query or directive after so long.")
seed = click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="The seed.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, a value to a line.")
as_csv = click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a header.")
explained = click.option(
    "--limit", type=click.IntRange(1), default=10, metavar="N", help="Explain at most N answers."
)
picture = click.option(
    "-o", "--output", type=PICTURE, metavar="PICTURE", help="A .png, .svg or .pdf file to write."
)
point = together(click.argument("x", type=float), click.argument("y", type=float))

fitting = together(
    seed,
    click.option("--seconds", type=seconds, default="60", help="How long a search may take."),
    click.option(
        "--steps",
        type=click.IntRange(1),
        metavar="N",
        help="End the search after N steps, so that a seed always gives the same model.",
    ),
)

plotting = together(
    click.option(
        "--view",
        type=click.Choice(["facts", "labels", "trees", "regions", "attractor", "symbols"]),
        help="What to draw of the whole model.  [default: facts]",
    ),
    click.option("--point", type=(float, float), metavar="X Y", help="Draw a point's derivation."),
    click.option(
        "-o",
        "--output",
        type=destination(".png", ".svg", ".pdf", ".html"),
        metavar="PICTURE",
        help="A .png, .svg or .pdf picture, or an .html page, to write.",
    ),
)
