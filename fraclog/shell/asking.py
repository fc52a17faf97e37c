"""The commands that ask a program questions: query and why."""

import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from typing import TextIO

import click

from fraclog.kb.knowledge_base import KnowledgeBase, loader_of
from fraclog.kb.opening import prepare
from fraclog.prolog.engine.engine import Engine
from fraclog.shell import options, output
from fraclog.shell.formats import answer_json, answer_text, csv_row
from fraclog.support.text import printable


@click.command()
@options.files(required=False)
@options.goal()
@options.as_json
@options.as_csv
@click.option(
    "--limit", type=click.IntRange(1, sys.maxsize), metavar="N", help="Stop after N answers."
)
@options.timeout
@options.reading
def query(
    files: tuple[Path, ...],
    goal: str,
    as_json: bool,
    as_csv: bool,
    limit: int | None,
    timeout: float | None,
    reading: options.Reading,
) -> None:
    """Print a goal's answers, one to a line.

    The exit status is 1 if there is none. With --json or --csv, whatever the program itself
    writes goes to standard error.

    \b
    Examples:
      fraclog query family.pl -g "parent(P, C), female(C)"
      fraclog query family.npz -g "parent(P, 'Queen Mary')" --json --limit 5
      fraclog query towns.csv -g "towns(Name, Zip, Height), Height > 500" --csv
    """
    options.check_one_format(as_json, as_csv)
    for_programs = as_json or as_csv
    results = sys.stdout
    with output.flushing_often(), redirect_stdout(sys.stderr if for_programs else results):
        kb = _load_script(files, timeout, reading)
        program = loader_of(kb).excerpt_for(goal, {})
        question, declarations = program.goal(goal), program.engine.declarations
        answers = islice(question.ask({}, timeout), limit)
        lines: Iterable[str]
        if as_csv:
            # With no variable to show, each answer is the one cell `true`.
            results.write(csv_row(question.names or ["answer"], declarations) + "\n")
            rows = (csv_row(answer.values() or ["true"], declarations) for answer in answers)
            lines = map(printable, rows) if results.isatty() else rows
        elif as_json:
            lines = map(answer_json, answers)
        else:
            lines = (answer_text(answer, program.engine.declarations) for answer in answers)
        found = _print_lines(lines, results, program.engine)
    if not found and not for_programs:
        output.show("false")
    sys.exit(0 if found else 1)


def _load_script(
    files: Iterable[Path], timeout: float | None, reading: options.Reading
) -> KnowledgeBase:
    """Load files whose halt/1 ends the command, as it ends SWI-Prolog."""
    kb, sources = prepare(files, **reading)
    loader_of(kb).load_all(sources, timeout=timeout, may_halt=True)
    return kb


def _print_lines(lines: Iterable[str], results: TextIO, engine: Engine) -> bool:
    """Print each line clear of the program's own output, and say whether there was any."""
    found = False
    try:
        for line in lines:
            output.fresh_line(engine)
            results.write(line + "\n")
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
    kb = _load_script(files, timeout, reading)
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
