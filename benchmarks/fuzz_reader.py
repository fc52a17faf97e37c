"""Fuzz the reader and the writer with atheris.

    python benchmarks/fuzz_reader.py CORPUS_FOLDER -max_total_time=600 -max_len=300

Only a FraclogError may come out, and whatever is read must be written so that it reads back alike.
"""

import os
import sys

import atheris

with atheris.instrument_imports(include=["fraclog"]):
    from fraclog.prolog.builtins.io.layout import portray_clause
    from fraclog.prolog.loading.consult import parse_program
    from fraclog.prolog.store import FactRun
    from fraclog.prolog.syntax.declarations import Declarations
    from fraclog.prolog.syntax.reader import clause_end, read_term
    from fraclog.prolog.syntax.writer import letter_names, write_term
    from fraclog.support.errors import FraclogError


def canonical(term):
    return write_term(term, ignore_ops=True, names=letter_names(term))


def read(data):
    text = data.decode("utf-8", "replace")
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
    os.environ["FRACLOG_MAX_SOURCE_FILES"] = "0"  # so that no generated directive opens a file
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
