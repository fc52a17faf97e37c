"""A program in a store and an engine: loading it, loading it again, and where it came from."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from fraclog.iraam.model import Model
from fraclog.iraam.store.excerpt import excerpt, has_excerpts
from fraclog.iraam.store.store import NOTHING_LOADED, FractalStore, LoadedClauses
from fraclog.iraam.trees import clause_terms, predicate_of
from fraclog.kb.queries import Goal
from fraclog.kb.sources import Source, blaming, declarations_of, open_model
from fraclog.prolog import library
from fraclog.prolog.batch.tabled import TabledDatalog
from fraclog.prolog.builtins.arguments import atomic_text
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import PrologError
from fraclog.prolog.loading.consult import Program, joining
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.terms import CONS, NIL, Key, Ref, Term
from fraclog.prolog.terms.walks import unroll
from fraclog.prolog.values import Value
from fraclog.support.errors import FraclogError, FraclogWarning, LimitError
from fraclog.support.text import printable


class _Visit(NamedTuple):
    """What loading a source brought in."""

    files: dict[Path, int | None]
    """With the time of each one's last change."""
    batch: LoadedClauses


class _Held(NamedTuple):
    store: FractalStore
    engine: Engine
    read_goal: Callable[[str, int], Goal]
    """Remembers goals by their text and the version of the syntax."""


class _Saved(NamedTuple):
    path: Path
    model: Model
    declarations: Declarations


_NO_VISIT = _Visit({}, NOTHING_LOADED)


class Loader:
    """Keeps a program in a store and an engine. A load that fails changes nothing."""

    def __init__(self, model: Model, define_more: Callable[[Engine], None]) -> None:
        self._lock = RLock()
        self._define_more = define_more
        self._asked = False
        self._visits: dict[Source, _Visit] = {}
        self._sourced = not len(model.radii)
        """Whether the sources account for every clause that was not asserted."""
        self._held: _Held | None
        self._unsurveyed: _Saved | None = None
        self._hold(FractalStore(model), declarations_of(model, Declarations()))

    @property
    def store(self) -> FractalStore:
        return (self._held or self._surveyed()).store

    @property
    def engine(self) -> Engine:
        return (self._held or self._surveyed()).engine

    def goal(self, text: str) -> Goal:
        if not isinstance(text, str):
            raise FraclogError(f"a goal is text, such as 'male(X)', not {type(text).__name__}")
        _, engine, read_goal = self._held or self._surveyed()
        return read_goal(text, engine.declarations.version)

    def clause_counts(self) -> dict[Key, int]:
        counts = {key: p.fact_count + len(p.rules) for key, p in self.store.predicates.items()}
        return {key: count for key, count in counts.items() if count}

    def excerpt_for(self, goal: str, values: Mapping[str, Value]) -> "Loader":
        """The program to which a goal should be put, which is nearly always this one.

        Surveying a large saved model takes a while. So its first goal is answered from an excerpt:
        a small model of just the discs that the goal's constants can reach.

        Args:
            goal: The goal's text.
            values: The values of some of its variables.
        """
        saved = self._unsurveyed
        if saved is None or self._asked or not isinstance(goal, str):
            return self
        self._asked = True
        term, variables = read_term(goal, saved.declarations)
        if type(term) is not tuple:
            return self
        given = {variables[name]: values[name] for name in values.keys() & variables.keys()}
        arguments = [given.get(a, a) if type(a) is Ref else a for a in term[1:]]
        part = excerpt(saved.model, term[0], arguments)
        return self if part is None else Loader(part, self._define_more)

    def make(self) -> None:
        """Load again each file that has changed."""
        for source, visit in list(self._visits.items()):
            if any(_changed_at(path) != time for path, time in visit.files.items()):
                self.load(source)

    def load(
        self, source: Source, *, initialize: bool = True, timeout: float | None = None
    ) -> None:
        with self._lock, _in_memory():
            name = source.absolute()
            if source.path and source.is_model and not self.store.predicates:
                self._survey(self._saved(source.path))
                return
            loaded = {path for s, v in self._visits.items() if s != name for path in v.files}
            if name.path in loaded:  # another source has brought it in
                return
            program = source.read(self.engine, self.engine.declarations, loaded, timeout)
            for message in program.warnings:
                _warn(message)
            self._commit(name, program)
        for goal, place in program.initialization if initialize else ():
            self._initialize(goal, place, timeout)

    def open(self, path: Path) -> None:
        """Start from a saved model. If it is large, the survey waits until it is needed."""
        if has_excerpts((saved := self._saved(path)).model):
            self._held, self._unsurveyed, self._sourced = None, saved, False
        else:
            self._survey(saved)

    def refit(self, fitter: Callable[[list[Term]], Model]) -> None:
        """Hold the model that `fitter` makes of the clauses."""
        with self._lock:
            store = FractalStore(fitter(list(self.store.clauses())))
            store.edited = self.store.edited
            settings = self.engine.settings
            self._hold(store, self.engine.declarations)
            self.engine.settings = settings
            # A fitted clause has no source, so loading a file again replaces its predicates whole.
            for source, (files, batch) in self._visits.items():
                self._visits[source] = _Visit(
                    files, batch._replace(clause_ids=store.initial.clause_ids)
                )

    def source_clauses(self, sources: Sequence[Source] = ()) -> Iterator[Term] | None:
        """The clauses of these sources, or else of this program's own; None if it has none.

        A predicate that has been asserted to or retracted from has no source but the store.
        """
        if sources:
            return self._read_again(sources)
        if not self._sourced:
            return None
        edited = self.store.edited & self.store.predicates.keys()
        loaded = self._read_again(list(self._visits))
        return chain(
            (c for c in loaded if predicate_of(c) not in edited), self.store.clauses(edited)
        )

    def _saved(self, path: Path) -> _Saved:
        return _Saved(path, *open_model(path, self.engine.declarations))

    def _survey(self, saved: _Saved) -> None:
        with blaming(saved.path):
            store = FractalStore(saved.model)
        self._sourced = False
        self._visits[Source(saved.path).absolute()] = _Visit({}, store.initial)
        self._hold(store, saved.declarations)

    def _surveyed(self) -> _Held:
        with self._lock:
            if self._unsurveyed:
                self._survey(self._unsurveyed)
                self._unsurveyed = None
            assert self._held
            return self._held

    def _commit(self, source: Source, program: Program) -> None:
        files = {path.resolve(): _changed_at(path) for path in program.files}
        visits, declarations = self._visits, self.engine.declarations
        try:
            with self.store.transaction():
                batch = self.store.load(program.clauses, visits.get(source, _NO_VISIT).batch)
                self._visits = {**visits, source: _Visit(files, batch)}
                self.engine.declarations = program.declarations
                self.engine.refresh()
                self._warn_of_joins(source, batch.predicates - program.announced)
        except BaseException:
            self._visits, self.engine.declarations = visits, declarations
            self.engine.refresh()
            raise

    def _warn_of_joins(self, source: Source, keys: frozenset[Key]) -> None:
        for other, visit in self._visits.items():
            shared = sorted(keys & visit.batch.predicates)
            if shared and source.path and other.path and other != source:
                more = f" (likewise {len(shared) - 1:,} more)" if shared[1:] else ""
                _warn(printable(f"{source.path}: {joining(shared[0], other.path)}{more}"))

    def _read_again(self, sources: Sequence[Source]) -> Iterator[Term]:
        declarations, loaded = Declarations(), set[Path]()
        for source in sources:
            if source.absolute().path not in loaded:
                program = source.read(self.engine, declarations, loaded)
                declarations = program.declarations
                loaded.update(path.resolve() for path in program.files)
                yield from clause_terms(program.clauses)

    def _hold(self, store: FractalStore, declarations: Declarations) -> None:
        engine = Engine(store, declarations, library)
        tabled = TabledDatalog(engine)
        engine.bottom_up = tabled
        self._define_predicates(engine)
        self._define_more(engine)
        self._held = _Held(store, engine, lru_cache(1024)(lambda text, _: Goal(text, tabled)))

    def _define_predicates(self, engine: Engine) -> None:
        for name, arity in ("consult", 1), ("ensure_loaded", 1), (CONS, 2):
            engine.define(name, arity, self._consult_terms)
        engine.define("make", 0, lambda: self.make() or ())  # type: ignore[func-returns-value]

    def _consult_terms(self, *terms: Term) -> tuple[Term, ...]:
        for term in terms:
            names, tail = unroll(term)
            for name in names if tail is NIL else [term]:
                self.load(Source.file(atomic_text(name)))
        return terms

    def _initialize(self, goal: Term, place: str, timeout: float | None) -> None:
        try:
            if not self.engine.holds(goal, timeout=timeout):
                _warn(f"{place}: the initialization goal failed")
        except PrologError as error:
            _warn(f"{place}: the initialization goal raised an error: {error}")


@contextmanager
def _in_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise LimitError("there is not enough memory to hold this program") from None


def _changed_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


def _warn(message: str) -> None:
    # Attributed to the program's text, not to a line of ours, and shown each time it is loaded.
    warnings.warn_explicit(message, FraclogWarning, "fraclog", 0)
