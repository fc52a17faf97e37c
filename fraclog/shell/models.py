"""The commands that make and read models: embed, check, encode, decode and generate."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from fraclog.kb.generators import saved_generator
from fraclog.kb.knowledge_base import loader_of
from fraclog.kb.opening import load_unattended, prepare
from fraclog.shell import options, suggesting
from fraclog.shell.formats import certificate_json, generated_text, value_json
from fraclog.shell.output import show
from fraclog.support.errors import FitError
from fraclog.support.files import is_archive

if TYPE_CHECKING:
    from fraclog.iraam.certificate import Certificate


@click.command()
@options.files()
@click.option(
    "-o", "--output", type=options.MODEL, required=True, metavar="MODEL.npz", help="Where to save."
)
@click.option("--method", type=options.METHODS, default="pack", help="How to place the discs.")
@options.fitting
@suggesting.training(planes_help="Learn K planes too, for suggestions.")
@options.as_json
@options.timeout
@options.reading
def embed(
    files: tuple[Path, ...],
    output: Path,
    method: Any,
    planes: int | None,
    goals: tuple[str, ...],
    as_json: bool,
    timeout: float | None,
    reading: options.Reading,
    **search: Any,
) -> None:
    """Save a program as weights and discs.

    `pack` holds any program at once. `climb` (with fixed weights) and `learn` (weights and discs
    together) search for one disc per symbol. The model is written only if it holds the clauses,
    all and only; otherwise the exit status is 1.

    \b
    Examples:
      fraclog embed family.pl -o family.npz
      fraclog embed family.pl -o family.npz --method learn --seconds 20
      fraclog embed family.pl -o family.npz --planes 128
    """
    from fraclog.iraam.certificate import certify

    kb = load_unattended(*files, timeout=timeout, **reading)
    has_model = any(map(is_archive, files))
    # A knowledge base does not count a saved model among its own sources, so they are named.
    sources = prepare(files, **reading)[1] if has_model else []
    expected = loader_of(kb).source_clauses(sources)
    if method != "pack" or has_model:  # loading text has packed it already
        expected = iter(list(expected or ()))  # read before the fit, which is what is on trial
        kb.fit(method, **search)
    certificate = certify(kb.model, expected)
    if not certificate:
        raise FitError(f"{output} was not written, because the model is\n{certificate}")
    if planes or goals:
        # The default of --seconds is a search's, and too short for the planes of a large graph.
        source = click.get_current_context().get_parameter_source("seconds")
        limit = {} if source is ParameterSource.DEFAULT else {"seconds": search["seconds"]}
        suggesting.ensure_planes(kb, planes, goals, seed=search["seed"], **limit)
    kb.save(output)
    _show_certificate(certificate, as_json)


@click.command()
@click.argument("model", type=options.path)
@options.sources
@options.as_json
@options.reading
def check(model: Path, sources: tuple[Path, ...], as_json: bool, reading: options.Reading) -> None:
    """Certify that a model holds its source, all and only.

    Every tree is read from the geometry and compared with the SOURCE files. The exit status is 1
    if a clause is missing or spurious. With no SOURCE, a saved model is only checked to be valid.

    \b
    Example:
      fraclog check family.npz family.pl
    """
    kb = load_unattended(model, **reading)
    certificate = kb.check(*sources, **options.for_sources(reading))
    _show_certificate(certificate, as_json)
    sys.exit(0 if certificate else 1)


def _show_certificate(certificate: "Certificate", as_json: bool) -> None:
    show(certificate_json(certificate) if as_json else certificate)


@click.command()
@options.files()
@click.argument("clause", type=options.as_utf8)
@options.as_json
@options.reading
def encode(files: tuple[Path, ...], clause: str, as_json: bool, reading: options.Reading) -> None:
    """Print the point X Y that stands for a clause.

    \b
    Example:
      fraclog encode family.pl "female(alice)"
    """
    x, y = load_unattended(*files, **reading).encode(clause)
    show(json.dumps([x, y]) if as_json else f"{x} {y}")


@click.command(context_settings=options.NEGATIVE_NUMBERS)
@options.files()
@options.point
@options.reading
def decode(files: tuple[Path, ...], x: float, y: float, reading: options.Reading) -> None:
    """Print the tree that the point X Y decodes to.

    X and Y are from 0 to 1. A leaf that falls in no disc shows as `?`.

    \b
    Example:
      fraclog decode family.pl 0.4 0.6
    """
    show(load_unattended(*files, **reading).decode(x, y))


@click.command()
@click.argument("file", type=options.path)
@click.option("-n", "count", type=options.COUNT, default=20, metavar="N", help="How many.")
@options.seed
@options.as_json
@options.reading
def generate(file: Path, count: int, seed: int, as_json: bool, reading: options.Reading) -> None:
    """Print a network's symbols or a model's sentences.

    FILE is a chaotic network, a pixel decoder, a saved model or Prolog source. Each symbol or
    sentence has a line to itself. The seed picks a network's starting state.

    \b
    Examples:
      fraclog generate net.npz -n 1000 --seed 3
      fraclog generate family.npz -n 5
    """
    generator = saved_generator(file) or load_unattended(file, **reading)
    items = generator.generate(count, seed)
    lines = map(value_json, items) if as_json else generated_text(generator, items)
    sys.stdout.writelines(line + "\n" for line in lines)
