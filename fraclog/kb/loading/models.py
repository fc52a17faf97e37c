"""A saved model as a source of clauses."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fraclog.iraam.model import Model, read_model
from fraclog.iraam.store.store import FractalStore
from fraclog.kb.loading.sources import Stamp, stamp_of
from fraclog.prolog.syntax.declarations import Declarations, Declared
from fraclog.prolog.terms import Term
from fraclog.prolog.terms.order import variant_key
from fraclog.support.errors import FileError, ModelError


class SavedModel(NamedTuple):
    """A model that has been read, and whose discs are sound, but that is not yet surveyed."""

    path: Path
    stamp: Stamp
    model: Model
    declared: Declared


def open_model(path: Path) -> SavedModel:
    """Read the model that is saved at `path`."""
    stamp, model = stamp_of(path), read_model(path)
    with blaming(path):
        model.check_discs()
        return SavedModel(path, stamp, model, declared_in(model))


def declared_in(model: Model) -> Declared:
    """The declarations that were saved with a model."""
    return Declarations.from_json(model.declarations).declared if model.declarations else {}


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Have any fault that is found in a model name its file, `path`."""
    try:
        yield
    except (ModelError, FileError) as error:
        raise ModelError(f"{path} is not a valid model: {error}") from None


def lacking(saved: FractalStore, store: FractalStore) -> list[Term]:
    """The clauses of one store that another lacks. A repeated clause counts each time.

    Args:
        saved: The store whose clauses are wanted.
        store: The store that may have some of them.
    """
    held = Counter(map(variant_key, store.clauses(saved.predicates.keys() & store.predicates)))
    clauses = []
    for clause in saved.clauses():
        key = variant_key(clause)
        held[key] -= 1
        if held[key] < 0:
            clauses.append(clause)
    return clauses
