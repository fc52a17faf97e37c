"""The colon commands that use the planes."""

from pathlib import Path
from typing import Any

import click

from fraclog.shell import options, suggesting
from fraclog.shell.output import show
from fraclog.shell.repl.arguments import PrologCommand
from fraclog.shell.repl.commands.session import Session, group


@group.command(cls=PrologCommand)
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


@group.command(cls=PrologCommand)
@click.argument("symbol")
@suggesting.how_many
@click.pass_obj
def similar(session: Session, symbol: str, k: int) -> None:
    """Show the symbols that are most like one.

    Example:  :similar joan -k 3
    """
    suggesting.ensure_planes(session.kb)
    suggesting.show_similar(session.kb.similar(suggesting.symbol_named(session.kb, symbol), k=k))


@group.command()
@suggesting.training_options
@click.pass_obj
def generalise(
    session: Session, /, planes: int | None, goals: tuple[str, ...], **settings: Any
) -> None:
    """Learn the planes that suggest, from the facts as they stand.

    Example:  :generalise --learn-from "grandparent(X, Y)"
    """
    show(session.kb.generalise(*goals, planes=planes, **settings))
