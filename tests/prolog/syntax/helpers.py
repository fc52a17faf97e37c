"""What the tests of the syntax layer share."""

import shutil
import subprocess
import warnings

import pytest

import fraclog
from fraclog.kb.knowledge_base import loader_of
from fraclog.prolog.syntax.writer import letter_names, write_term

needs_swipl = pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")


def canonical(term):
    """A text that is equal for terms that differ only in their variables."""
    return write_term(term, ignore_ops=True, names=letter_names(term))


class Loaded:
    """A knowledge base, with the warnings that loading it gave."""

    def __init__(self, load, source, **options):
        with warnings.catch_warnings(record=True, action="always") as caught:
            self.kb = load(source, **options)
        self.warnings = [str(warning.message) for warning in caught]
        self.declarations = loader_of(self.kb).engine.declarations


def program(text, **options):
    return Loaded(fraclog.loads, text, **options)


def program_in(path, **options):
    return Loaded(fraclog.load, path, **options)


def listed(loaded):
    """Each clause of a program in canonical form, in order."""
    return [canonical(clause) for clause in loader_of(loaded.kb).store.clauses()]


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
