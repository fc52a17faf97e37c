"""The colon commands. Each is a click command, which gives it parsing, checks and help."""

import re
from dataclasses import dataclass
from heapq import nlargest
from pathlib import Path
from typing import Any

import click

from fraclog.kb.knowledge_base import KnowledgeBase, loader_of
from fraclog.kb.opening import load_generator
from fraclog.prolog.errors import indicator
from fraclog.prolog.syntax.writer import write_term
from fraclog.shell import asking, options, pictures, suggesting
from fraclog.shell.chaos import sample_of
from fraclog.shell.formats import generated_text
from fraclog.shell.output import remark, show
from fraclog.shell.repl.arguments import ColonCommand, PrologCommand
from fraclog.support.checks import did_you_mean
from fraclog.support.errors import FraclogError
from fraclog.support.files import is_archive
from fraclog.support.language import LanguageGenerator

LISTED = 20
"""The most predicates that :stats names."""

_END_OF_NAME = re.compile(r"(?![\w?-])")

OVERVIEW = """\
Type a query and end it with a full stop. After an answer, ; or space asks for
the next, and Enter stops. Tab completes. Ctrl-C stops a query.

  [file].    load a file            make.      load again what has changed
  [user].    type clauses in        listing.   show the program
  trace.     step through queries   help(P).   describe a predicate
  time(G).   time a goal            halt.      leave, as Ctrl-D does

{commands}

For more about one, with an example:  :help plot"""


@dataclass
class Session:
    """What the REPL's commands work on."""

    kb: KnowledgeBase
    timeout: float | None
    reading: options.Reading
    backend_name: str = "iraam"

    @property
    def encoding(self) -> str | None:
        """The encoding of text files, if it is not UTF-8."""
        return self.reading.get("encoding")

    def use(self, backend: LanguageGenerator, name: str) -> None:
        """Make `backend` what :generate and generate/2 draw on, and call it `name`."""
        self.kb.backend, self.backend_name = backend, name


_group = click.Group()
_group.command_class = ColonCommand
COMMANDS = _group.commands


def execute(session: Session, line: str) -> None:
    """Run a colon command.

    Args:
        session: What it works on.
        line: The command as it was typed, with its colon.
    """
    name, text = _END_OF_NAME.split(line.strip().removeprefix(":"), maxsplit=1)
    command = _command(name if name not in ("", "?") else "help")
    try:
        arguments = command.split(text.strip())
        with command.make_context(f":{name}", arguments, obj=session, show_default=True) as context:
            command.invoke(context)
    except click.exceptions.Exit:  # --help has been answered
        pass
    except click.UsageError as error:
        problem = error.format_message().rstrip(".")
        raise FraclogError(f"{problem}; see :help {command.name}") from None


def _command(name: str) -> ColonCommand:
    if isinstance(command := COMMANDS.get(name), ColonCommand):
        return command
    if name in ("q", "quit", "exit", "halt"):
        raise FraclogError("to leave, type halt. or Ctrl-D")
    advice = did_you_mean(f":{name}", (f":{known}" for known in COMMANDS))
    raise FraclogError(f"there is no command :{name}{advice or '; :help lists them'}")


@_group.command("help")
@click.argument("command", required=False)
def help_(command: str | None) -> None:
    """List the commands, or explain one.

    Example:  :help why
    """
    if command is None:
        rows = (f"  :{name:12}{each.get_short_help_str(66)}" for name, each in COMMANDS.items())
        show(OVERVIEW.format(commands="\n".join(rows)))
    else:
        found = _command(command.removeprefix(":"))
        context = click.Context(
            found, info_name=f":{found.name}", help_option_names=[], show_default=True
        )
        show(found.get_help(context))


@_group.command(cls=PrologCommand)
@click.argument("goal")
@options.explained
@click.pass_obj
def why(session: Session, goal: str, limit: int) -> None:
    """Show why a goal is true or false, in the geometry.

    Example:  :why female(alice).
    """
    asking.explain(session.kb, goal, limit, session.timeout)


@_group.command(cls=PrologCommand)
@click.argument("goal", required=False)
@options.plotting
@click.pass_obj
def plot(session: Session, /, **picture: Any) -> None:
    """Draw the model, a query's steps or a point's derivation.

    Options come after the goal. Without -o the picture opens in a window or, if there is no
    display, goes to a new file.

    Example:  :plot female(Who) -o who.png
    """
    pictures.draw(session.kb, timeout=session.timeout, **picture)


@_group.command(cls=PrologCommand)
@click.argument("goal", required=False)
@suggesting.how_many
@suggesting.why
@options.picture
@click.pass_obj
def suggest(session: Session, goal: str | None, k: int, why: bool, output: Path | None) -> None:
    """Show the likeliest missing facts.

    They are for a goal, a predicate such as parent/2, or the whole program. Goals after the first
    are conditions that must hold. Options come after the goal.

    Example:  :suggest mother(M, martin), female(M) -k 3 --why
    """
    suggesting.ensure_planes(session.kb)
    suggestions = session.kb.suggest(goal, k=k, timeout=session.timeout)
    suggesting.show_suggestions(session.kb, suggestions, why)
    if output and suggestions:
        from fraclog.plots.canvas import save_figure

        save_figure(session.kb.plot_suggestion(goal), output)
        show(output)


@_group.command(cls=PrologCommand)
@click.argument("symbol")
@suggesting.how_many
@click.pass_obj
def similar(session: Session, symbol: str, k: int) -> None:
    """Show the symbols that are most like one.

    Example:  :similar joan -k 3
    """
    suggesting.ensure_planes(session.kb)
    suggesting.show_similar(session.kb.similar(suggesting.symbol_named(session.kb, symbol), k=k))


@_group.command()
@suggesting.training()
@options.seed
@click.option("--seconds", type=options.seconds, default="600", help="The time for training.")
@click.pass_obj
def generalise(
    session: Session, /, planes: int | None, goals: tuple[str, ...], **settings: Any
) -> None:
    """Learn the planes that suggest, from the facts as they stand.

    Example:  :generalise --learn-from "grandparent(X, Y)"
    """
    if planes is not None:
        settings["planes"] = planes
    show(session.kb.generalise(*goals, **settings))


@_group.command(cls=PrologCommand)
@click.argument("clause")
@click.pass_obj
def encode(session: Session, clause: str) -> None:
    """Print the point X Y that stands for a clause.

    Example:  :encode female(alice).
    """
    show("{} {}".format(*session.kb.encode(clause)))


@_group.command(context_settings=options.NEGATIVE_NUMBERS)
@options.point
@click.pass_obj
def decode(session: Session, x: float, y: float) -> None:
    """Print the tree that the point X Y decodes to.

    X and Y are from 0 to 1. A leaf that falls in no disc shows as `?`.

    Example:  :decode 0.4 0.6
    """
    show(session.kb.decode(x, y))


@_group.command()
@click.argument("method", type=options.METHODS, default="learn")
@options.fitting
@click.pass_obj
def fit(session: Session, /, method: Any, **search: Any) -> None:
    """Hold the same clauses in a new model, with fewer discs.

    The default method is learn. If the search fails, the old model stays.

    Example:  :fit learn --seconds 20
    """
    session.kb.fit(method, **search)
    show(session.kb.check())


@_group.command()
@options.sources
@click.pass_obj
def check(session: Session, sources: tuple[Path, ...]) -> None:
    """Certify that the model holds its source, all and only.

    The default source is what was loaded, read again, with the changes made since.

    Example:  :check family.pl
    """
    show(session.kb.check(*sources, **options.for_sources(session.reading)))


@_group.command()
@click.pass_obj
def stats(session: Session) -> None:
    """Count the clauses, predicates and discs.

    Example:  :stats
    """
    counts, model = loader_of(session.kb).clause_counts(), session.kb.model
    show(f"clauses     {sum(counts.values()):,}")
    show(f"discs       {len(model.radii):,}")
    show(f"depth       {model.depth}")
    show(f"method      {model.provenance.get('method', 'pack')}")
    show(f"planes      {len(model.planes.maps) if model.planes else 0}")
    show(f"backend     {session.backend_name}")
    show(f"predicates  {len(counts):,}")
    for key in nlargest(LISTED, counts, key=counts.__getitem__):
        show(f"{counts[key]:>10,}  {write_term(indicator(key))}")
    if len(counts) > LISTED:
        show(f"{'':12}and {len(counts) - LISTED:,} more")


@_group.command()
@click.argument("file", type=options.MODEL, metavar="MODEL.npz")
@click.pass_obj
def save(session: Session, file: Path) -> None:
    """Save the model as it now stands.

    Example:  :save family.npz
    """
    session.kb.save(file)
    remark(f"% saved {file}")


@_group.command()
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


@_group.command()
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


@_group.command()
@click.argument("source", type=options.path)
@click.option(
    "--method",
    type=click.Choice(["train", "learn"]),
    default="train",
    help="The paper's rule; or infer a machine and compile it, which suits any finite one.",
)
@options.seed
@click.option("-o", "--output", type=options.MODEL, metavar="NET.npz", help="Save the network too.")
@click.pass_obj
def train(session: Session, source: Path, method: str, seed: int, output: Path | None) -> None:
    """Train a chaotic network, and make it the backend.

    SOURCE is a text file of symbols, or a machine's name or .pl file, of which a sample is taken.

    Example:  :train paper -o net.npz
    """
    from fraclog import chaos

    sample = sample_of(source, session.encoding, seed)
    network = chaos.train(sample, seed=seed) if method == "train" else chaos.learn(sample)
    session.use(network, str(source))
    show(f"{source}: {network!r}\n{chaos.sample_fit(network, sample)}")
    if output:
        network.save(output)
