"""The table of cases in cases/, and how each Prolog's answers are put into its words.

A file holds a program, and goals that start with `?-`. Under each goal stand its first answers,
separated by `;`, and then anything that it printed. Every goal starts from the program afresh.
"""

import io
import re
import subprocess
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fraclog.prolog.errors import PrologError
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import String
from fraclog.prolog.terms.walks import is_compound, variables
from tests.prolog.engines import prove

HERE = Path(__file__).parent
CASE = re.compile(r"^\?- (.*)\n((?: {3}\S.*\n)*)", re.MULTILINE)
MOST_ANSWERS = 12


class Case(NamedTuple):
    place: str
    program: str
    goal: str
    expected: str


def cases():
    for path in sorted((HERE / "cases").glob("*.txt")):
        text = path.read_text(encoding="utf-8")
        program = CASE.sub("", text)
        for found in CASE.finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            expected = "\n".join(map(str.strip, found[2].splitlines()))
            yield Case(f"{path.stem}:{line}", program, found[1], expected)


def fraclog_outcome(engine, goal, *, proving=False, as_rule=False):
    term, names = read_term(goal, engine.declarations)
    shown = {name: value for name, value in names.items() if not name.startswith("_")}
    if as_rule:
        head = (f"the case {goal}", *names.values(), "end")
        engine.store.add((":-", head, term))
        term = head
    answers = []
    with redirect_stdout(io.StringIO()) as printed:
        try:
            solutions = prove(engine, term, 60) if proving else engine.solve(term, timeout=60)
            answers.extend(_bindings(shown) for _ in islice(solutions, MOST_ANSWERS))
        except PrologError as error:
            ball = error.ball
            kind, part = ("error", ball[1]) if is_compound(ball, "error", 2) else ("thrown", ball)
            answers.append(f"{kind}: {_text(part, part)}")
    output = printed.getvalue()
    return (" ; ".join(answers) or "false") + (output and f"\nprints {write_term(String(output))}")


def _bindings(shown):
    whole = ("", *shown.values())
    return ", ".join(f"{name} = {_text(value, whole)}" for name, value in shown.items()) or "true"


def _text(term, whole):
    names = {variable: f"_{number}" for number, variable in enumerate(variables(whole), 1)}
    return write_term(term, priority=699, names=names)


def swipl_outcomes(programs_and_goals):
    """The outcome of each goal, from one process."""
    jobs = "".join(
        f"job({write_term(String(program))}, {write_term(String(goal))}, {MOST_ANSWERS}).\n"
        for program, goal in programs_and_goals
    )
    command = ["swipl", "-q", "-f", "none", "-g", "main", "-t", "halt", HERE / "oracle.pl"]
    run = subprocess.run(command, input=jobs, capture_output=True, encoding="utf-8", check=True)
    return run.stdout.split("\0")[:-1]
