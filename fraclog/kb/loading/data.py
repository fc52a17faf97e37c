"""Loading the sources that are not Prolog text: saved models and tables."""

from collections.abc import Callable, Set
from pathlib import Path

import numpy as np

from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.trees import predicate_of
from fraclog.kb.loading.ledger.cursor import Cursor
from fraclog.kb.loading.ledger.records import Record
from fraclog.kb.loading.models import SavedModel, blaming, lacking, open_model
from fraclog.kb.loading.program import LoadedProgram
from fraclog.kb.loading.settings import restore_settings
from fraclog.kb.loading.sources import Source
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Key

Add = Callable[[Clauses, Set[Key]], None]
"""Stores clauses, given the predicates that have a rule among them."""


def load_model(
    program: LoadedProgram, cursor: Cursor, record: Record, saved: SavedModel, add: Add
) -> None:
    """Add a saved model's clauses, declarations and planes to a program.

    Args:
        program: The program.
        cursor: The end of its ledger.
        record: The model's entry there.
        saved: The model.
        add: Stores clauses.
    """
    cursor.show()
    _take_all_but_clauses(program, saved)
    store = program.store
    record.is_ready_made = not (
        store.predicates or program.keeps_decoder or program.transcript is not None
    )
    with blaming(saved.path):
        if record.is_ready_made:
            store.adopt(saved.model)
        else:
            store = FractalStore(saved.model)
    for key in store.predicates:
        record.summary.note_defined(key)
    with_rules = {key for key, found in store.predicates.items() if found.rule_count}
    if record.is_ready_made:
        cursor.note_rules(with_rules)
    else:
        add(Clauses(list(store.clauses())), with_rules)
        _declare_empty(program, store.predicates.keys())


def add_own_model(program: LoadedProgram, path: Path) -> None:
    """Assert the clauses that `program` lacks of those that it once saved at `path`."""
    saved = open_model(path)
    _take_all_but_clauses(program, saved)
    with blaming(path):
        decoded = FractalStore(saved.model)
    clauses = lacking(decoded, program.store)
    program.store.load(Clauses(clauses))
    program.store.note_edited(set(map(predicate_of, clauses)))
    _declare_empty(program, decoded.predicates.keys())


def _take_all_but_clauses(program: LoadedProgram, saved: SavedModel) -> None:
    program.engine.declarations.update(saved.declared)
    with blaming(saved.path):
        restore_settings(program.engine, saved.model.declarations)
    program.planes = saved.model.planes or program.planes


def planes_warning(program: LoadedProgram, saved: SavedModel) -> str | None:
    """What to say if the planes of `saved` are about to replace others that `program` has."""
    old, new = program.planes, saved.model.planes
    if old is None or new is None or np.array_equal(old.centers, new.centers):
        return None
    return (
        f"the planes of {saved.path} replace the earlier ones; "
        "generalise again to cover both programs"
    )


def load_table(program: LoadedProgram, cursor: Cursor, source: Source, add: Add) -> None:
    """Add the rows of a table's file to a program, as facts.

    Args:
        program: The program.
        cursor: The end of its ledger.
        source: The file.
        add: Stores clauses.
    """
    from fraclog.kb.tables.files import read_table  # a Prolog program need not wait for this

    assert source.path
    table = read_table(source.path, source.table, source.encoding, program.engine.is_reserved)
    add(table.clauses, set())
    cursor.show(table.predicates)
    _declare_empty(program, table.predicates)
    if program.transcript is None:
        table.announce()


def _declare_empty(program: LoadedProgram, keys: Set[Key]) -> None:
    """Declare dynamic those of `keys` that have no clauses, so that they are not unknown."""
    for key in sorted(keys - program.store.predicates.keys()):
        program.engine.declarations.declare("dynamic", key)
