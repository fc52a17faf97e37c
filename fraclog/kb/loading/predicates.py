"""The predicates by which a program loads files, and asks about its loading."""

from collections.abc import Callable
from typing import Protocol

from fraclog.kb.loading.ledger.records import Record
from fraclog.kb.loading.sources import Source
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import PrologError, existence_error
from fraclog.prolog.loading.host import Import
from fraclog.prolog.loading.imports import file_name, requested_files
from fraclog.prolog.loading.libraries import LIBRARIES
from fraclog.prolog.terms import CONS, Term
from fraclog.prolog.terms.walks import is_compound

Row = tuple[Term, ...] | None
"""The terms that a predicate's arguments unify with, or None if it fails."""


class LoadsFiles(Protocol):
    """As much of the `Consulter` as these predicates use."""

    def find(self, name: str) -> Source:
        """The file that a running goal means by a name."""

    def consult(self, source: Source, importer: Import, *, again: bool) -> None:
        """Load a source, unless it is loaded, has not changed, and is not wanted `again`."""

    def make(self) -> None:
        """Load again each file that has changed."""

    def file_being_loaded(self) -> Record | None:
        """The innermost file that is being read or initialized."""


def define_loading(engine: Engine, loader: LoadsFiles) -> None:
    """Give `engine` consult/1 and its kin, which load through `loader`."""

    def load(goal: Term, *, again: bool) -> Row:
        for spec, request in requested_files("user", goal):
            if is_compound(spec, "library", 1):
                if file_name(spec[1]) not in LIBRARIES:
                    raise existence_error("library", spec[1])
                continue
            loader.consult(loader.find(file_name(spec)), request, again=again)
        return tuple(goal[1:])

    def consult(files: Term) -> Row:
        """consult(+File): loads a file, or a list of them, in place of what it gave before."""
        return load(("consult", files), again=True)

    def consult_list(first: Term, rest: Term) -> Row:
        """[File, ...]: the same as consult/1."""
        return load((CONS, first, rest), again=True)

    def load_files(*arguments: Term) -> Row:
        """load_files(+Files[, +Options]): the same as consult/1. The Options are ignored."""
        return load(("load_files", *arguments), again=True)

    def ensure_loaded(files: Term) -> Row:
        """ensure_loaded(+File): loads a file, unless it is loaded and has not changed."""
        return load(("ensure_loaded", files), again=False)

    def use_module(*arguments: Term) -> Row:
        """use_module(+File[, +Imports]): loads a module once, and imports its exports."""
        return load(("use_module", *arguments), again=False)

    def make() -> Row:
        """make: loads again each file that has changed."""
        loader.make()
        return ()

    def exists_source(spec: Term) -> Row:
        """exists_source(+File): there is such a file or library(Name) to load."""
        if is_compound(spec, "library", 1):
            return (spec,) if file_name(spec[1]) in LIBRARIES else None
        try:
            loader.find(file_name(spec))
        except PrologError:
            return None
        return (spec,)

    def prolog_load_context(key: Term, _: Term) -> Row:
        """prolog_load_context(+Key, -Value): the source, directory or module being loaded."""
        record = loader.file_being_loaded()
        if record is None or type(key) is not str:
            return None
        values = {"module": record.summary.module or record.importer.module}
        if path := record.absolute_source.path:
            values |= {"source": str(path), "file": str(path), "directory": str(path.parent)}
        return (key, values[key]) if key in values else None

    predicates: list[tuple[str, tuple[int, ...], Callable[..., Row]]] = [
        ("consult", (1,), consult),
        (CONS, (2,), consult_list),
        ("load_files", (1, 2), load_files),
        ("ensure_loaded", (1,), ensure_loaded),
        ("use_module", (1, 2), use_module),
        ("make", (0,), make),
        ("exists_source", (1,), exists_source),
        ("prolog_load_context", (2,), prolog_load_context),
    ]
    for name, arities, function in predicates:
        for arity in arities:
            engine.define(name, arity, function)
