"""The commands that ask a program questions: query and why."""

import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path

import click

from fraclog.kb.knowledge_base import KnowledgeBase, load, loader_of
from fraclog.prolog.batch.plan import Answer
from fraclog.prolog.engine.engine import Engine
from fraclog.shell import options, output
from fraclog.shell.formats import answer_json, answer_text


@click.command()
@options.files(required=False)
@options.goal()
@options.as_json
@click.option(
    "--limit", type=click.IntRange(1, sys.maxsize), metavar="N", help="Stop after N answers."
)
@options.timeout
@options.reading
def query(
    files: tuple[Path, ...],
    goal: str,
    as_json: bool,
    limit: int | None,
    timeout: float | None,
    reading: options.Reading,
) -> None:
    """Print a goal's answers, one to a line.

    The exit status is 1 if there is none. With --json, whatever the program itself writes goes to
    standard error.

    \b
    Examples:
      fraclog query family.pl -g "parent(P, C), female(C)"
      fraclog query family.npz -g "parent(P, 'Queen Mary')" --json --limit 5
    """
    write = sys.stdout.write  # taken before the program's own output is sent elsewhere
    with output.flushing_often(), redirect_stdout(sys.stderr if as_json else sys.stdout):
        kb = load(*files, timeout=timeout, **reading)
        program = loader_of(kb).excerpt_for(goal, {})
        answers = islice(program.goal(goal).ask({}, timeout), limit)
        found = _print_answers(program.engine, answers, write, as_json)
    if not found and not as_json:
        output.show("false")
    sys.exit(0 if found else 1)


def _print_answers(
    engine: Engine, answers: Iterable[Answer], write: Callable[[str], object], as_json: bool
) -> bool:
    found = False
    try:
        for answer in answers:
            line = answer_json(answer) if as_json else answer_text(answer, engine.declarations)
            output.fresh_line(engine)
            write(line + "\n")
            found = True
    finally:
        output.fresh_line(engine)
    return found


@click.command()
@options.files()
@options.goal()
@options.explained
@options.timeout
@options.reading
def why(
    files: tuple[Path, ...], goal: str, limit: int, timeout: float | None, reading: options.Reading
) -> None:
    """Show why a goal is true or false, in the geometry.

    The exit status is 1 if it is false.

    \b
    Example:
      fraclog why family.pl -g "female(alice)"
    """
    kb = load(*files, timeout=timeout, **reading)
    sys.exit(0 if explain(kb, goal, limit, timeout) else 1)


def explain(kb: KnowledgeBase, goal: str, limit: int, timeout: float | None) -> bool:
    """Print why a goal is true or false, and return which.

    Args:
        kb: The program.
        goal: The goal's text.
        limit: The most answers to explain.
        timeout: The most seconds to spend finding them.
    """
    explanation = kb.explain(goal, limit=limit, timeout=timeout)
    output.fresh_line(loader_of(kb).engine)
    output.show(explanation)
    return bool(explanation)
