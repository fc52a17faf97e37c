"""The commands that use a program's planes: suggest, similar and evaluate."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from fraclog.kb.knowledge_base import KnowledgeBase, loader_of
from fraclog.kb.opening import load_unattended
from fraclog.kb.queries import value_text
from fraclog.kb.suggestions.facts import holds_triples
from fraclog.kb.suggestions.results import SimilarSymbol, Suggestion
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.terms import Ref
from fraclog.prolog.values import Value, to_python
from fraclog.shell import options
from fraclog.shell.formats import answer_json, csv_row, value_json, with_full_stop
from fraclog.shell.output import fresh_line, remark, show
from fraclog.support.errors import FraclogError
from fraclog.support.text import printable

REASONS = 3
"""How many known facts of each sort --why shows."""

how_many = click.option("-k", type=options.COUNT, default=10, metavar="N", help="How many.")
why = click.option("--why", is_flag=True, help="Show the known facts that are most like each.")


def training(*, planes_help: str = "Train K new planes.") -> Callable[[Any], Any]:
    """The options --planes, with `planes_help`, and --learn-from."""
    return options.together(
        click.option("--planes", type=click.IntRange(1), metavar="K", help=planes_help),
        click.option(
            "--learn-from",
            "goals",
            type=options.as_utf8,
            multiple=True,
            metavar="GOAL",
            help="Train planes on this goal's answers too. It may be given again.",
        ),
    )


training_options = options.together(
    training(),
    options.seed,
    click.option("--seconds", type=options.seconds, default="600", help="The time for training."),
)
"""Every option of `KnowledgeBase.generalise`."""


def ensure_planes(
    kb: KnowledgeBase, planes: int | None = None, goals: tuple[str, ...] = (), **settings: Any
) -> None:
    """Train planes, and report on standard error, if there are none or new ones are asked for.

    Args:
        kb: The program.
        planes: How many planes the user asked for, if any.
        goals: Goals whose answers to learn from.
        **settings: The seed and the seconds, for `generalise`.
    """
    if planes is None and not goals:
        if loader_of(kb).planes is not None:
            return
        remark("There are no planes yet, so they are trained now.")
    if planes is not None:
        settings["planes"] = planes
    with redirect_stdout(sys.stderr):  # the goals may write
        remark(str(kb.generalise(*goals, **settings)))


@click.command()
@options.files()
@options.goal(required=False)
@how_many
@why
@options.picture
@options.as_json
@options.as_csv
@options.timeout
@training_options
@options.reading
def suggest(
    files: tuple[Path, ...],
    goal: str | None,
    k: int,
    why: bool,
    output: Path | None,
    as_json: bool,
    as_csv: bool,
    timeout: float | None,
    reading: options.Reading,
    **settings: Any,
) -> None:
    """Print the likeliest missing facts, best first.

    With no GOAL they are for the whole program. Goals after the first are conditions that must
    hold. A smaller gap is more plausible. The exit status is 1 if there is no suggestion. To train
    once only, save a model with `fraclog embed --planes 128`.

    \b
    Examples:
      fraclog suggest family.pl --why
      fraclog suggest family.pl -g "parent(P, ann), female(P)" -k 3 -o ann.png
      fraclog suggest --triples graph.tsv -g "treats/2" --json
    """
    options.check_one_format(as_json, as_csv)
    if why and as_csv:
        raise click.UsageError("--why cannot be written as CSV; use --json")
    with redirect_stdout(sys.stderr):  # what the program writes is no result
        kb = load_unattended(*files, timeout=timeout, **reading)
        names = [] if goal is None else loader_of(kb).goal(goal).names  # a slip is met at once
        ensure_planes(kb, **settings)
        suggestions = kb.suggest(goal, k=k, timeout=timeout)
    if as_json:
        for suggestion in suggestions:
            print(_suggestion_json(kb, suggestion, why))
    elif as_csv:
        rows: list[list[Value]] = [["fact", *names, "gap"]]
        rows += [[each.fact, *each.bindings.values(), _rounded(each.gap)] for each in suggestions]
        for row in rows:
            line = csv_row(row, loader_of(kb).engine.declarations)
            print(printable(line) if sys.stdout.isatty() else line)
    else:
        show_suggestions(kb, suggestions, why)
    if output is not None and suggestions:
        from fraclog.plots.canvas import save_figure

        save_figure(kb.plot_suggestion(goal), output)
    sys.exit(0 if suggestions else 1)


def show_suggestions(kb: KnowledgeBase, suggestions: list[Suggestion], why: bool) -> None:
    """Print suggestions as clauses that can be pasted into a program, with the rest as comments.

    Args:
        kb: The program.
        suggestions: What it suggested.
        why: Whether each is followed by the known facts that are most like it.
    """
    fresh_line(loader_of(kb).engine)
    if not suggestions:
        remark("There is nothing to suggest.")
    clauses = [with_full_stop(suggestion.fact) for suggestion in suggestions]
    width = min(max(map(len, clauses), default=0), 60)
    for clause, suggestion in zip(clauses, suggestions, strict=True):
        show(f"{clause:{width}}  % suggested, gap {suggestion.gap:.1f}")
        if why:
            for line in kb.reasons(suggestion.fact, k=REASONS).evidence():
                show(f"%   {line}")


def _suggestion_json(kb: KnowledgeBase, suggestion: Suggestion, why: bool) -> str:
    fields = {
        "fact": value_json(suggestion.fact),
        "bindings": answer_json(suggestion.bindings),
        "gap": value_json(_rounded(suggestion.gap)),
    }
    if why:
        reasons = kb.reasons(suggestion.fact, k=REASONS)
        fields["companions"] = value_json([fact for fact, _, _ in reasons.companions])
        fields["alike"] = value_json([fact for fact, _ in reasons.alike])
    return "{" + ", ".join(f'"{name}": {text}' for name, text in fields.items()) + "}"


def _rounded(number: float) -> float:
    return float(f"{number:.7g}")  # the planes are float32, so further digits are noise


@click.command(context_settings=options.NEGATIVE_NUMBERS)
@options.files()
@click.argument("symbol", type=options.as_utf8)
@how_many
@options.picture
@options.as_json
@training_options
@options.reading
def similar(
    files: tuple[Path, ...],
    symbol: str,
    k: int,
    output: Path | None,
    as_json: bool,
    reading: options.Reading,
    **settings: Any,
) -> None:
    """Print the symbols that are most like SYMBOL.

    SYMBOL is a constant or a predicate's name. A distance is 0 for symbols with the same discs,
    and about 1 for unrelated ones. With -o they are also marked on a map of all the symbols.

    \b
    Examples:
      fraclog similar family.pl ann -k 3
      fraclog similar graph.npz "New York" -o map.png
    """
    kb = load_unattended(*files, **reading)
    ensure_planes(kb, **settings)
    value = symbol_named(kb, symbol)
    neighbours = kb.similar(value, k=k)
    if as_json:
        for other, distance in neighbours:
            print(answer_json({"symbol": other, "distance": _rounded(distance)}))
    else:
        show_similar(neighbours)
    if output is not None:
        from fraclog.plots.canvas import save_figure

        save_figure(kb.plot_symbols(value, *(other for other, _ in neighbours)), output)
    sys.exit(0 if neighbours else 1)


def symbol_named(kb: KnowledgeBase, text: str) -> Value:
    """The constant that `text` is in Prolog if the planes of `kb` have it, or else that atom.

    So 7 is a number and 'New York' an atom, but New York and Q42 need no quotes.
    """
    with suppress(FraclogError):
        term, _ = read_term(text, loader_of(kb).engine.declarations)
        if type(term) not in (tuple, Ref):
            kb.similar(to_python(term), k=0)
            return to_python(term)
    return text


def show_similar(neighbours: list[SimilarSymbol]) -> None:
    """Print each of the `neighbours` after its distance."""
    for symbol, distance in neighbours:
        show(f"{distance:.3f}  {value_text(symbol)}")


@click.command()
@options.files()
@click.option("--test", type=options.path, required=True, metavar="FILE", help="The facts to rank.")
@click.option(
    "--known",
    type=options.path,
    multiple=True,
    metavar="FILE",
    help="Other true facts, to be left out of the rankings. It may be given again.",
)
@options.as_json
@training_options
@options.reading
def evaluate(
    files: tuple[Path, ...],
    test: Path,
    known: tuple[Path, ...],
    as_json: bool,
    reading: options.Reading,
    **settings: Any,
) -> None:
    """Measure how well the planes predict a file of facts.

    Each constant of each test fact is ranked among all constants, leaving out those that make
    other true facts. Ranking by plain counting is shown beside it.

    \b
    Example:
      fraclog evaluate --triples train.tsv --test test.tsv --known valid.tsv
    """
    # All the files are read first, so that a slip in a name does not cost a training run.
    kb = load_unattended(*files, **reading)
    test_facts, *known_facts = (_load_beside(kb, path, reading) for path in (test, *known))
    ensure_planes(kb, **settings)
    evaluation = kb.evaluate(test_facts, known=known_facts)
    show(json.dumps(asdict(evaluation)) if as_json else evaluation)


def _load_beside(kb: KnowledgeBase, path: Path, reading: options.Reading) -> KnowledgeBase:
    if holds_triples(path, loader_of(kb).store):
        reading = reading | {"triples": True}
    return load_unattended(path, **reading)
