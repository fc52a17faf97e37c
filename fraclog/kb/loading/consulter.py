"""Starting a load, whether the user or a running goal asks for it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from fraclog.iraam.model import Model
from fraclog.kb.loading.ledger.records import Record
from fraclog.kb.loading.load import Load
from fraclog.kb.loading.origins import place_of, written_clauses
from fraclog.kb.loading.predicates import define_loading
from fraclog.kb.loading.program import LoadedProgram
from fraclog.kb.loading.settings import restore_settings
from fraclog.kb.loading.sources import (
    OUTSIDE_ITS_FOLDER,
    ForbiddenSourceError,
    MissingSourceError,
    Source,
    find_named,
)
from fraclog.kb.loading.visits import LoadOptions
from fraclog.prolog.batch.collecting import collect_in_bulk
from fraclog.prolog.batch.tabled import TabledDatalog
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import PrologError, existence_error
from fraclog.prolog.loading.host import Import
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.terms import Ref, String, Term
from fraclog.prolog.terms.walks import subterms
from fraclog.support.errors import FileError, FraclogError, LimitError
from fraclog.support.gate import Gate


class Consulter:
    """A program whose engine can load files into it.

    Args:
        model: The weights and discs to start from.
        define_more: Adds the knowledge base's own predicates to the engine.

    Attributes:
        program: The store, the engine and the ledger.
        tabled: The engine's batch evaluator.
        gate: Keeps other threads' queries from seeing the stages that a load goes through.
        last_goal: The text of the user's latest query.
    """

    def __init__(self, model: Model, define_more: Callable[[Engine], None]) -> None:
        self.program = LoadedProgram.starting_from(model)
        self.gate = Gate()
        self.last_goal = ""
        self._typed: tuple[object, set[str]] = None, set()
        """A goal's text and the syntax that it was read in, and the names that it then had."""
        self._load: Load | None = None
        engine = self.program.engine
        self.tabled = engine.bottom_up = TabledDatalog(engine)
        engine.collect_in_bulk = collect_in_bulk
        engine.locate = partial(place_of, self.program)
        engine.source_clauses = partial(written_clauses, self.program)
        engine.give_way = self.gate.give_way
        engine.note_retractall = self._note_retractall
        define_loading(engine, self)
        define_more(engine)
        restore_settings(engine, model.declarations)

    @contextmanager
    def loading(self, options: LoadOptions | None = None) -> Iterator[Load]:
        """The load whose goal is running, if there is one, or else a new load with `options`."""
        # With the lock held, whatever is asserted during a load is that load's own doing.
        with self.program.store.lock:
            if self._load:
                yield self._load
                return
            load = Load(self.program, options or LoadOptions())
            try:
                self._load = load
                yield load
            except MemoryError:
                raise LimitError("there is not enough memory to hold this program") from None
            finally:
                self._load = None
                self.program.engine.refresh()

    def consult(
        self, source: Source, importer: Import, *, again: bool, options: LoadOptions | None = None
    ) -> None:
        """Load a source, for the user or for a goal.

        Args:
            source: What to load.
            importer: Who loads it.
            again: Whether to read it even if it is loaded and has not changed.
            options: Which of its goals to run, unless a load is under way.
        """
        with self.gate.closed(), self.loading(options) as load:
            load.consult(source, importer, again=again)

    def make(self) -> None:
        """Load again each file that has changed, and then those that were refused and mended."""
        with self.gate.closed(), self.loading() as load:
            load.make()
        for source in self.program.ledger.take_mended():
            self.consult(source, Import(), again=False)
        for record in self.program.ledger.records().values():
            if record.is_deleted:
                raise FileError(
                    f"{record.absolute_source.name} has been deleted or moved; it keeps its "
                    "clauses, and the other files are up to date"
                )

    def file_being_loaded(self) -> Record | None:
        """The innermost file that this thread is reading or initializing."""
        with self.program.store.lock:
            return self._load.innermost if self._load else None

    def find(self, name: str) -> Source:
        """The file that a running goal means by `name`.

        Raises:
            PrologError: There is no such file, or the program may not load it.
        """
        with self.program.store.lock:  # no other thread may load while the ledger is searched
            return self._find(name)

    def _find(self, name: str) -> Source:
        ledger, loading = self.program.ledger, self.file_being_loaded()
        homes: Iterable[Path]
        if loading:
            homes = [loading.source.folder]
            places = chain(homes, [Path()])
        else:  # which file's clause is asking is not known, so it may be any that the user named
            homes = ledger.homes()
            places = chain([Path()], ledger.homes())
        is_users = not loading and name in self._names_in_last_goal()
        may_read = self.program.engine.streams.may_read
        try:
            path = find_named(name, places, homes, lambda path: is_users or may_read(path))
        except MissingSourceError as error:
            if loading:
                loading.failed_loads.update(dict.fromkeys(error.sought))
            raise existence_error("source_sink", name) from None
        except ForbiddenSourceError:
            formal = ("permission_error", "load", "source_sink", name)
            raise PrologError(("error", formal, ("context", Ref(), OUTSIDE_ITS_FOLDER))) from None
        # It is read as it was the last time, or else as the file that names it was.
        like = ledger.timeline().records.get(ledger.identify(Source(path))) or loading
        source = like.source if like else Source(None)
        return source._replace(path=path, text="", by_program=not is_users)

    def _note_retractall(self, head: Term) -> None:
        if self._load:
            with self.program.store.lock:  # another thread's load is over by the time it is held
                if self._load:
                    self._load.note_retractall(head)

    def _names_in_last_goal(self) -> set[str]:
        """The user may load any file, and names one by typing it in a query."""
        text, declarations = self.last_goal, self.program.engine.declarations
        # A query may list a thousand files, and is not read again for each.
        reading = text, dict(declarations.operators.uses), declarations.double_quotes
        if self._typed[0] != reading:
            try:
                goal, _ = read_term(text, declarations)
            except FraclogError:
                return set()
            names = {str(part) for part in subterms(goal) if type(part) in (str, String)}
            self._typed = reading, names
        return self._typed[1]
