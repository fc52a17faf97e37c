"""What a load changes, and how it is all put back if the load fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from fraclog.iraam.model import Model
from fraclog.iraam.planes import Planes
from fraclog.iraam.store.store import FractalStore
from fraclog.kb.loading.ledger.records import Ledger, Part, Record
from fraclog.kb.loading.models import declared_in
from fraclog.kb.loading.sources import Source, Stamp
from fraclog.prolog import library
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.loading.host import Import
from fraclog.prolog.store import Clauses
from fraclog.prolog.syntax.declarations import Declarations

_FIRST_MODEL = Path()
"""The ledger's key for the model that a knowledge base was made from. No real path is relative."""


@dataclass
class LoadedProgram:
    """A store, its engine and its ledger, which last as long as their knowledge base.

    Attributes:
        planes: The learned planes, if any, which no change to the clauses touches.
        keeps_decoder: Whether a saved model's clauses are packed afresh on this store's decoder.
        saves: The models that have been saved from this program, each with its file's stamp.
        transcript: If set, loading is only a rehearsal for a certificate. It gives no warnings,
            and notes here the clauses as they were read.
    """

    store: FractalStore
    engine: Engine
    planes: Planes | None
    ledger: Ledger = field(default_factory=Ledger)
    keeps_decoder: bool = False
    saves: dict[Path, Stamp] = field(default_factory=dict)
    transcript: list[Clauses] | None = None

    @staticmethod
    def starting_from(model: Model) -> "LoadedProgram":
        """The program that `model` holds."""
        store, declarations = FractalStore(model), Declarations()
        declarations.reset(declared_in(model))
        program = LoadedProgram(store, Engine(store, declarations, library), model.planes)
        record = Record(Source(None), _FIRST_MODEL, Import(), runs_goals=False, turn=0)
        record.is_ready_made = True
        part = Part(record, declarations.declared, set(store.predicates))
        for key, predicate in store.predicates.items():
            program.ledger.held[key] = {part: predicate.clause_ids()}
            part.with_rules |= {key} if predicate.rules else set()
        record.entries.append(part)
        record.summary.defines.update(part.keys)
        if part.keys:
            program.ledger.records[_FIRST_MODEL] = record
        program.ledger.roots.append(_FIRST_MODEL if part.keys else Part(None, part.declared))
        return program

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Undo whatever is done inside it if anything is raised, Ctrl-C included."""
        engine = self.engine
        ledger, planes = self.ledger.copy(), self.planes
        declared, settings = engine.declarations.declared, dict(engine.settings)
        try:
            with self.store.transaction():
                yield
        except BaseException:
            vars(self.ledger).update(vars(ledger))  # in place, since a load in progress holds it
            self.planes = planes
            engine.declarations.reset(declared)
            engine.settings.clear()
            engine.settings.update(settings)
            raise
        finally:
            engine.refresh()
