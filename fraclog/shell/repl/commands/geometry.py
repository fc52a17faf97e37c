"""The colon commands that show, change and save the model."""

from heapq import nlargest
from pathlib import Path
from typing import Any

import click

from fraclog.kb.knowledge_base import loader_of
from fraclog.prolog.errors import indicator
from fraclog.prolog.syntax.writer import write_term
from fraclog.shell import asking, options, pictures
from fraclog.shell.output import remark, show
from fraclog.shell.repl.arguments import PrologCommand
from fraclog.shell.repl.commands.session import Session, group

LISTED = 20
"""The most predicates that :stats names."""


@group.command(cls=PrologCommand)
@click.argument("goal")
@options.explained
@click.pass_obj
def why(session: Session, goal: str, limit: int) -> None:
    """Show why a goal is true or false, in the geometry.

    Example:  :why female(alice).
    """
    asking.explain(session.kb, goal, limit, session.timeout)


@group.command(cls=PrologCommand)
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


@group.command(cls=PrologCommand)
@click.argument("clause")
@click.pass_obj
def encode(session: Session, clause: str) -> None:
    """Print the point X Y that stands for a clause.

    Example:  :encode female(alice).
    """
    show("{} {}".format(*session.kb.encode(clause)))


@group.command(context_settings=options.NEGATIVE_NUMBERS)
@options.point
@click.pass_obj
def decode(session: Session, x: float, y: float) -> None:
    """Print the tree that the point X Y decodes to.

    X and Y are from 0 to 1. A leaf that falls in no disc shows as `?`.

    Example:  :decode 0.4 0.6
    """
    show(session.kb.decode(x, y))


@group.command()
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


@group.command()
@options.sources
@click.pass_obj
def check(session: Session, sources: tuple[Path, ...]) -> None:
    """Certify that the model holds its source, all and only.

    The default source is what was loaded, read again, with the changes made since.

    Example:  :check family.pl
    """
    show(session.kb.check(*sources, **options.for_sources(session.reading)))


@group.command()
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


@group.command()
@click.argument("file", type=options.MODEL, metavar="MODEL.npz")
@click.pass_obj
def save(session: Session, file: Path) -> None:
    """Save the model as it now stands.

    Example:  :save family.npz
    """
    session.kb.save(file)
    remark(f"% saved {file}")
