"""The colon commands that choose, train and run a generator of languages."""

from dataclasses import replace
from pathlib import Path

import click

from fraclog.kb.knowledge_base import KnowledgeBase
from fraclog.kb.opening import load_generator
from fraclog.shell import options
from fraclog.shell.chaos.arguments import SampleSource, max_states, sample_argument
from fraclog.shell.chaos.networks import fit_report
from fraclog.shell.formats import generated_text
from fraclog.shell.output import show
from fraclog.shell.repl.commands.session import Session, group
from fraclog.support.files import is_archive


@group.command()
@click.argument("name", required=False)
@click.pass_obj
def backend(session: Session, name: str | None) -> None:
    """Show or choose what :generate and generate/2 draw on.

    NAME is iraam (the loaded clauses), a saved .npz, or a machine's name or file. A machine is
    compiled to a chaotic network, with no training.

    Example:  :backend golden_mean
    """
    if name == "iraam":
        session.use(session.kb, name)
    elif name and is_archive(name):
        session.use(load_generator(options.path(name)), name)
    elif name:
        from fraclog import chaos

        session.use(chaos.compile(chaos.load_machine(options.path(name), session.encoding)), name)
    show(f"{session.backend_name}: {session.kb.backend!r}")


@group.command()
@click.argument("count", type=options.COUNT, default=20, metavar="[N]")
@options.seed
@click.pass_obj
def generate(session: Session, count: int, seed: int) -> None:
    """Print the backend's first N symbols or sentences.

    Example:  :generate 30 --seed 2
    """
    generator = session.kb.backend
    separator = "\n" if isinstance(generator, KnowledgeBase) else " "
    show(separator.join(generated_text(generator, generator.generate(count, seed))))


@group.command()
@sample_argument
@click.option(
    "--method",
    type=click.Choice(["imitate", "train", "learn"]),
    default="imitate",
    help="Our recipe; the paper's rule; or infer a machine and compile it, with no training.",
)
@max_states
@options.seed
@click.option("-o", "--output", type=options.MODEL, metavar="NET.npz", help="Save the network too.")
@click.pass_obj
def train(
    session: Session,
    source: SampleSource,
    method: str,
    max_states: int | None,
    seed: int,
    output: Path | None,
) -> None:
    """Train a chaotic network, and make it the backend.

    SAMPLE is a text file of symbols, or a machine's name or .pl file, of which a sample is taken.

    Example:  :train reber -o net.npz
    """
    from fraclog import chaos

    sample = replace(source, encoding=source.encoding or session.encoding).read(seed)
    if method == "imitate":
        network = chaos.imitate(sample, seed=seed, max_states=max_states)
    elif method == "learn":
        network = chaos.learn(sample, max_states)
    elif max_states:
        raise click.UsageError("the paper's rule has no machine, so it takes no --max-states")
    else:
        network = chaos.train(sample, seed=seed)
    session.use(network, str(source.path))
    show(f"{source.path}: {network!r}\n{fit_report(network, sample)}")
    if output:
        network.save(output)
