"""Fuzz the reader and the writer with atheris.

    python benchmarks/fuzz_reader.py CORPUS_FOLDER -max_total_time=600 -max_len=300

Only a FraclogError may come out, and whatever is read must be written so that it reads back alike.
"""

import os
import sys

import atheris

with atheris.instrument_imports(include=["fraclog"]):
    import fraclog
    from fraclog.kb.knowledge_base import loader_of
    from fraclog.prolog.builtins.io.layout import portray_clause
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
        kb = fraclog.loads(text, initialize=False, timeout=1)
    except FraclogError as error:
        str(error).encode()
        return
    declarations = Declarations.from_json(kb.model.declarations)
    for clause in loader_of(kb).store.clauses():
        portray_clause(clause, declarations.operators)
        for spacing in (False, True):
            written = write_term(clause, spacing=spacing)
            assert canonical(read_term(written)[0]) == canonical(clause), written


if __name__ == "__main__":
    os.environ["FRACLOG_MAX_SOURCE_FILES"] = "0"  # so that no generated directive opens a file
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
