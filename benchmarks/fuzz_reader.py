"""Fuzz the reader and the writer with atheris.

    python benchmarks/fuzz_reader.py CORPUS_FOLDER -max_total_time=600 -max_len=300

Only a FraclogError may come out, and whatever is read must be written so that it reads back alike.
"""

import contextlib
import os
import sys
import tempfile

import atheris

with atheris.instrument_imports(include=["fraclog"]):
    from fraclog.errors import FraclogError
    from fraclog.prolog.consult import parse_program
    from fraclog.prolog.declarations import Declarations
    from fraclog.prolog.reader import clause_end, read_term
    from fraclog.prolog.store import FactRun
    from fraclog.prolog.writer import letter_names, portray_clause, write_term


def canonical(term):
    return write_term(term, ignore_ops=True, names=letter_names(term))


def read(data):
    text = data.decode("utf-8", "replace")
    if "/" in text and any(word in text for word in ("[", "include", "consult", "load", "module")):
        text = text.replace("/", "+")  # a directive must not name a file outside the empty folder
    clause_end(text)
    try:
        program = parse_program(
            text,
            Declarations(),
            prove=lambda goal: goal == "true",
            is_reserved={("is", 2)}.__contains__,
        )
    except FraclogError as error:
        str(error).encode()
        return
    Declarations.from_json(program.declarations.to_json())
    for clause in program.clauses.items:
        if not isinstance(clause, FactRun):
            portray_clause(clause, program.declarations.operators)
            for spacing in (False, True):
                written = write_term(clause, spacing=spacing)
                assert canonical(read_term(written)[0]) == canonical(clause), written


if __name__ == "__main__":
    arguments = [os.path.realpath(word) if os.path.isdir(word) else word for word in sys.argv]  # noqa: PTH112
    with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty):
        atheris.Setup(arguments, read)
        atheris.Fuzz()
