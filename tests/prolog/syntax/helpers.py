"""What the tests of the syntax layer share."""

import shutil
import subprocess

import pytest

from fraclog.prolog.loading.consult import parse_program, read_program
from fraclog.prolog.store import FactRun
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.writer import letter_names, write_term

needs_swipl = pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")

HOOKS = {
    "prove": lambda goal: goal == "true",
    "is_reserved": {("is", 2), ("atom", 1)}.__contains__,
}


def canonical(term):
    """A text that is equal for terms that differ only in their variables."""
    return write_term(term, ignore_ops=True, names=letter_names(term))


def program(text, declarations=None):
    return parse_program(text, declarations or Declarations(), **HOOKS)


def program_in(path, **options):
    return read_program(path, Declarations(), **HOOKS, **options)


def listed(loaded):
    """Each clause of a program in canonical form, whichever route it came by."""
    constants, terms = loaded.clauses.constants, []
    for item in loaded.clauses.items:
        if isinstance(item, FactRun):
            arguments = iter(item.arguments)
            for name, arity in zip(item.names, item.arities, strict=True):
                terms.append((constants[name], *(constants[next(arguments)] for _ in range(arity))))
        else:
            terms.append(item)
    return [canonical(term) for term in terms]


def swipl_on_each(texts, goal):
    """What SWI-Prolog prints when it reads each one-line text as T and runs `goal`."""
    loop = f"""
        set_stream(user_input, encoding(utf8)), set_stream(user_output, encoding(utf8)),
        repeat, read_line_to_string(user_input, Line),
        (   Line == end_of_file -> !
        ;   catch((term_string(T, Line), {goal}), error(syntax_error(_), _), write(refused)),
            put_char('\\1\\'), fail
        )"""
    done = subprocess.run(
        ["swipl", "-q", "-g", loop, "-t", "halt"],
        input="".join(f"{text}\n" for text in texts),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return done.stdout.split("\1")[:-1]
