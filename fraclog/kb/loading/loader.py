"""The one object through which a knowledge base loads, saves and reaches its program."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from fraclog.iraam.model import Model
from fraclog.iraam.planes import Planes
from fraclog.iraam.store.excerpt import excerpt, has_excerpts
from fraclog.iraam.store.store import FractalStore
from fraclog.kb.loading.consulter import Consulter
from fraclog.kb.loading.models import SavedModel, open_model
from fraclog.kb.loading.program import LoadedProgram
from fraclog.kb.loading.rehearsal import clauses_of_own_sources, clauses_of_sources
from fraclog.kb.loading.settings import declarations_json
from fraclog.kb.loading.sources import Source, stamp_of
from fraclog.kb.loading.visits import LoadOptions
from fraclog.kb.queries import Goal
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import Halt
from fraclog.prolog.loading.admission import as_clause, brief, is_directive, listed_terms, qualified
from fraclog.prolog.loading.host import Import
from fraclog.prolog.store import Clauses
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.terms import Key, Ref, Term
from fraclog.prolog.terms.walks import is_compound
from fraclog.prolog.values import Value
from fraclog.support.checks import positive_seconds
from fraclog.support.errors import FraclogError
from fraclog.support.files import PathLike, real_path


class Loader:
    """Keeps a program in one store and one engine. A load that fails changes nothing.

    Args:
        model: The weights and discs to start from.
        define_more: Adds the knowledge base's own predicates to an engine.
    """

    def __init__(self, model: Model, define_more: Callable[[Engine], None]) -> None:
        self._define_more = define_more
        self._consulter = Consulter(model, define_more)
        self._program = self._consulter.program
        self._unsurveyed: SavedModel | None = None
        tabled, gate = self._consulter.tabled, self._consulter.gate
        # Goals are remembered by their text and the version of the syntax.
        self._read_goal = lru_cache(1024)(lambda text, _: Goal(text, tabled, gate))

    @property
    def store(self) -> FractalStore:
        """Holds the clauses."""
        return self._surveyed().store

    @property
    def engine(self) -> Engine:
        """Answers goals."""
        return self._surveyed().engine

    @property
    def planes(self) -> Planes | None:
        """The learned planes, if any, which no change to the clauses touches."""
        return self._surveyed().planes

    @planes.setter
    def planes(self, planes: Planes | None) -> None:
        self._surveyed().planes = planes

    def allow_files(self, folder: PathLike | None) -> None:
        """Let the program read and write beneath `folder`."""
        self._program.engine.streams.allow_files(folder)

    def keep_decoder(self) -> None:
        """Have a saved model's clauses packed afresh on the decoder that this loader began with."""
        self._program.keeps_decoder = True

    def goal(self, text: str) -> Goal:
        """The goal that `text` spells."""
        if not isinstance(text, str):
            raise FraclogError(f"a goal is text, such as 'male(X)', not {type(text).__name__}")
        program = self._surveyed() if self._unsurveyed else self._program
        self._consulter.last_goal = text
        return self._read_goal(text, program.engine.declarations.version)

    def clause_counts(self) -> dict[Key, int]:
        """How many clauses each predicate has, if it has any."""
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
        if saved is None or self._consulter.last_goal or not isinstance(goal, str):
            return self
        self._consulter.last_goal, declarations = goal, Declarations()
        declarations.update(saved.declared)
        term, variables = read_term(goal, declarations)
        if type(term) is not tuple:
            return self
        given = {variables[name]: values[name] for name in values.keys() & variables.keys()}
        arguments = [given.get(a, a) if type(a) is Ref else a for a in term[1:]]
        part = excerpt(saved.model, term[0], arguments)
        return self if part is None else Loader(part, self._define_more)

    def load_all(
        self,
        sources: Sequence[Source],
        *,
        initialize: bool = True,
        timeout: float | None = None,
        unattended: bool = False,
        may_halt: bool = False,
    ) -> None:
        """Load the sources of a new knowledge base, in order.

        Args:
            sources: The sources.
            initialize: Whether to run their directives and initialization goals.
            timeout: The most seconds that each such goal may take.
            unattended: Whether those goals get no input, and have their output dropped.
            may_halt: Whether halt/1 raises `Halt`, or only ends the loading of its own source.
        """
        if len(sources) == 1 and sources[0].path and sources[0].is_model:
            self.open(sources[0].path)
            return
        with self.engine.streams.silenced() if unattended else nullcontext():
            for source in sources:
                with nullcontext() if may_halt else suppress(Halt):
                    self.load(source, initialize=initialize, timeout=timeout)

    def load(
        self, source: Source, *, initialize: bool = True, timeout: float | None = None
    ) -> None:
        """Load a source, in place of what it gave before.

        Args:
            source: The source.
            initialize: Whether to run its directives and initialization goals.
            timeout: The most seconds that each such goal may take.
        """
        self._surveyed()
        timeout = None if timeout is None else positive_seconds(timeout, "the timeout")
        options = LoadOptions(initialize, timeout=timeout)
        self._consulter.consult(source, Import(), again=True, options=options)

    def open(self, path: Path) -> None:
        """Start from the model saved at `path`. If it is large, its survey waits until needed."""
        self._unsurveyed = open_model(path)
        if self._program.keeps_decoder or not has_excerpts(self._unsurveyed.model):
            self._surveyed()

    def make(self) -> None:
        """Load again each file that has changed."""
        self._surveyed()
        self._consulter.make()

    def find(self, name: str) -> Source:
        """The file that a running goal means by `name`, if the program may load it."""
        return self._consulter.find(name)

    def add(self, term: Term) -> None:
        """Take a term as a file would: a clause to add last, a directive, or a list of those."""
        engine = self.engine
        with self._consulter.gate:
            for item in listed_terms(term):
                if not is_directive(item):
                    engine.holds(("assertz", _translated(item)))
                elif not engine.holds(item[1]):
                    raise FraclogError(f"the directive {brief(item[1])} failed")

    def retract(self, clause: Term) -> bool:
        """Remove the first clause that unifies with `clause`, and say whether there was one."""
        engine = self.engine
        with self._consulter.gate:
            return engine.holds(("retract", clause))

    def add_clauses(self, clauses: Clauses, predicates: Set[Key]) -> None:
        """Assert clauses in bulk, all or none.

        Args:
            clauses: They go after the clauses that their predicates have.
            predicates: Those predicates, with any that are to be known although they get none.
        """
        store, engine = self.store, self.engine
        with store.lock:
            store.load(clauses)
            store.note_edited(predicates)
            for key in predicates:
                engine.declarations.declare("dynamic", key)
            engine.refresh()

    def refit(self, fitter: Callable[[list[Term]], Model]) -> None:
        """Hold the clauses in the model that `fitter` makes of them."""
        self._surveyed()
        with self._consulter.loading() as load:
            load.refit(fitter)

    def model(self) -> Model:
        """The weights and discs as they now stand, with the declarations and the planes."""
        program = self._surveyed()
        with program.store.lock:
            model, declarations = program.store.model(), declarations_json(program.engine)
        return replace(model, declarations=declarations, planes=program.planes)

    def save(self, path: PathLike) -> None:
        """Write the model to `path`, and remember that the file is this program's own."""
        self.model().save(path)
        self._program.ledger.saves[real_path(Path(path))] = stamp_of(Path(path))

    def source_clauses(self, sources: Sequence[Source] = ()) -> Iterator[Term] | None:
        """The clauses that `sources` give, or else this program's own; None if it has no source.

        A predicate that has been asserted to or retracted from has no source but the store.
        """
        if sources:
            return clauses_of_sources(self._define_more, self._program, sources)
        return clauses_of_own_sources(self._define_more, self._surveyed())

    def _surveyed(self) -> LoadedProgram:
        if self._unsurveyed:
            with self._program.store.lock:
                if saved := self._unsurveyed:
                    with self._consulter.loading() as load:
                        load.consult(Source(saved.path), Import(), again=True, saved=saved)
                    self._unsurveyed = None
        return self._program


def _translated(term: Term) -> Term:
    """The clause for a grammar rule. assertz/1 itself takes, or refuses, any other term."""
    _, inner = split_module("user", term)
    return qualified(*as_clause("user", term)) if is_compound(inner, "-->", 2) else term
