"""Loading the sources that are not Prolog text: saved models and tables."""

from collections.abc import Callable, Set

import numpy as np

from fraclog.iraam.store.store import FractalStore
from fraclog.kb.loading.ledger.records import Part, Record
from fraclog.kb.loading.models import SavedModel, blaming, lacking
from fraclog.kb.loading.program import LoadedProgram
from fraclog.kb.loading.settings import restore_settings
from fraclog.prolog.store import Clauses
from fraclog.prolog.terms import Key
from fraclog.support.files import real_path

Add = Callable[[Clauses, Set[Key]], None]
"""Stores clauses, given the predicates that have a rule among them."""


def load_model(
    program: LoadedProgram, record: Record, part: Part, saved: SavedModel, add: Add
) -> None:
    """Add a saved model's clauses, declarations and planes to a program.

    Args:
        program: The program.
        record: The model's entry in the ledger.
        part: Its one part.
        saved: The model.
        add: Stores clauses.
    """
    store, declarations = program.store, program.engine.declarations
    declarations.update(saved.declared)
    with blaming(saved.path):
        restore_settings(program.engine, saved.model.declarations)
    program.planes = saved.model.planes or program.planes
    if not (store.predicates or program.keeps_decoder or program.transcript is not None):
        with blaming(saved.path):
            store.adopt(saved.model)
        record.is_ready_made = True
        record.summary.defines.update(store.predicates)
        part.with_rules.update(key for key, found in store.predicates.items() if found.rules)
        return
    with blaming(saved.path):
        decoded = FractalStore(saved.model)
    if program.saves.get(real_path(saved.path), ()) == saved.stamp:
        # The program's own model is another copy of its clauses, and not more of them.
        part.is_computed = True
        add(Clauses(lacking(decoded, store)), set())
    else:
        record.summary.defines.update(decoded.predicates)
        with_rules = {key for key, found in decoded.predicates.items() if found.rules}
        add(Clauses(list(decoded.clauses())), with_rules)
    declare_empty(program, decoded.predicates.keys())


def planes_warning(program: LoadedProgram, saved: SavedModel) -> str | None:
    """What to say if the planes of `saved` are about to replace others that `program` has."""
    old, new = program.planes, saved.model.planes
    if old is None or new is None or np.array_equal(old.centers, new.centers):
        return None
    return (
        f"the planes of {saved.path} replace the earlier ones; "
        "generalise again to cover both programs"
    )


def load_table(program: LoadedProgram, record: Record, add: Add) -> None:
    """Add the rows of a table's file to a program, as facts.

    Args:
        program: The program.
        record: The file's entry in the ledger.
        add: Stores clauses.
    """
    from fraclog.kb.tables.files import read_table  # a Prolog program need not wait for this

    source = record.source
    assert source.path
    table = read_table(source.path, source.table, source.encoding, program.engine.is_reserved)
    add(table.clauses, set())
    declare_empty(program, table.predicates)
    if program.transcript is None:
        table.announce()


def declare_empty(program: LoadedProgram, keys: Set[Key]) -> None:
    """Declare dynamic those of `keys` that have no clauses, so that they are not unknown."""
    for key in sorted(keys - program.store.predicates.keys()):
        program.engine.declarations.declare("dynamic", key)
