"""What a load changes, and how it is all put back if the load fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fraclog.iraam.model import Model
from fraclog.iraam.planes import Planes
from fraclog.iraam.store.store import FractalStore
from fraclog.kb.loading.ledger.ledger import Ledger
from fraclog.kb.loading.ledger.records import Part, Record, Root
from fraclog.kb.loading.models import declared_in
from fraclog.kb.loading.sources import Source
from fraclog.prolog import library
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.loading.host import Import
from fraclog.prolog.store import Clauses
from fraclog.prolog.syntax.declarations import Declarations, EarlierDeclarations

_FIRST_MODEL = Path()
"""The ledger's key for the model that a knowledge base was made from. No real path is relative."""


@dataclass
class LoadedProgram:
    """A store, its engine and its ledger, which last as long as their knowledge base.

    Attributes:
        planes: The learned planes, if any, which no change to the clauses touches.
        keeps_decoder: Whether a saved model's clauses are packed afresh on this store's decoder.
        transcript: If set, loading is only a rehearsal for a certificate. It gives no warnings,
            and notes here the clauses as they were read.
    """

    store: FractalStore
    engine: Engine
    planes: Planes | None
    ledger: Ledger
    keeps_decoder: bool = False
    transcript: list[Clauses] | None = None

    @staticmethod
    def starting_from(model: Model) -> "LoadedProgram":
        """The program that `model` holds."""
        store, declarations = FractalStore(model), Declarations()
        declarations.update(declared_in(model))
        ledger = Ledger(store)
        if store.predicates:
            part = Part(_FIRST_MODEL, declarations.take_recent())
            for key, added, removed in ledger.shelf.changes():
                part.note(key, added, removed)
            part.with_rules = {key for key, found in store.predicates.items() if found.rule_count}
            part.defines = frozenset(store.predicates)
            root = Root(Source(None), _FIRST_MODEL, Import(), runs_goals=False, turn=0)
            ledger.roots.append(root)
            record = Record(root.source, root.source, _FIRST_MODEL, Import(), False, turn=0)
            record.text, record.is_ready_made = [part], True
            ledger.steps += record, part
        return LoadedProgram(store, Engine(store, declarations, library), model.planes, ledger)

    @contextmanager
    def transaction(self) -> Iterator[EarlierDeclarations]:
        """Undo whatever is done inside it if anything is raised, Ctrl-C included.

        Yields:
            The declarations as they were at its start.
        """
        engine = self.engine
        planes, settings = self.planes, dict(engine.settings)
        with engine.declarations.remembering() as earlier, self.ledger.remembering() as undo_ledger:
            # The store alone decides, so that Ctrl-C cannot undo one of the three and not another.
            try:
                with self.store.transaction():
                    yield earlier
            except BaseException:
                undo_ledger()
                self.planes = planes
                engine.declarations.restore(earlier)
                engine.settings.clear()
                engine.settings.update(settings)
                engine.doubt()
                raise
            finally:
                engine.refresh()
