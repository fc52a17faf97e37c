"""One load: a consult or a make, with every file that it brings in and every goal that it runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fraclog.iraam.model import Model
from fraclog.kb.loading.data import add_own_model
from fraclog.kb.loading.ledger.queries import new_operators, rename_asserted, still_standing
from fraclog.kb.loading.ledger.records import Record, Root
from fraclog.kb.loading.models import SavedModel
from fraclog.kb.loading.program import LoadedProgram
from fraclog.kb.loading.sources import Source, stamp_of
from fraclog.kb.loading.visits import LoadOptions, Visits
from fraclog.prolog.loading.host import Import
from fraclog.prolog.terms import Term
from fraclog.support.errors import FraclogError


class Load:
    """Changes a program's sources, all or none.

    A new source goes at the end of the ledger. For any other change, the ledger's steps are taken
    back, and every root is loaded again.

    Args:
        program: What is loaded into.
        options: Which goals to run.
    """

    def __init__(self, program: LoadedProgram, options: LoadOptions) -> None:
        self._program, self._ledger, self._options = program, program.ledger, options
        self._visits = Visits(program, options)
        self._cursor, self._memo = self._visits.cursor, self._visits.memo

    @property
    def innermost(self) -> Record | None:
        """The source that is being read or initialized, if any."""
        return self._visits.records[-1] if self._visits.records else None

    def consult(
        self, source: Source, importer: Import, *, again: bool, saved: SavedModel | None = None
    ) -> None:
        """Load a source, for the user or for a goal.

        Args:
            source: What to load.
            importer: Who loads it.
            again: Whether to read it even if it is loaded and has not changed.
            saved: Its model, if it is one and has been read already.
        """
        if self.innermost:
            self._visits.load(source, importer, again=again)
            self._cursor.prepare()  # the goal goes on, in a new part
            self._program.engine.refresh()
        elif source.path and self._ledger.is_own_model(source.path):
            with self._program.transaction():
                add_own_model(self._program, source.path)
        else:
            self._visits.opened = saved
            with self._noting_refusal(source):
                self._consult_root(source, importer, again)

    def make(self) -> None:
        """Load again each file that has changed."""
        if self.innermost:
            for record in filter(self._is_edited, self._ledger.records().values()):
                self.consult(record.absolute_source, record.importer, again=True)
        elif edited := list(filter(self._is_edited, self._readings())):
            with self._changing():
                self._memo.renew(edited)
                self._load_afresh()

    def note_retractall(self, head: Term) -> None:
        """Have retractall/1 of `head`, in a file that is loaded again, reach what queries added."""
        if self.innermost and self.innermost.source_id in self._memo.renewed:
            self._cursor.note_retractall(head)

    def refit(self, fitter: Callable[[list[Term]], Model]) -> None:
        """Hold the clauses in the model that `fitter` makes of them."""
        store = self._program.store
        with self._program.transaction():
            if self.innermost:
                self._cursor.prepare()
                self._cursor.show()
            else:
                self._cursor.record_queries()
            self._ledger.shelf.follow(store.adopt(fitter(list(store.clauses()))))
            if not self.innermost:
                self._ledger.drop_unneeded()

    @contextmanager
    def _noting_refusal(self, source: Source) -> Iterator[None]:
        """Have `make` try a new file again, once the errors that keep it out have been edited."""
        source_id = self._ledger.identify(source)
        self._ledger.refused.pop(source_id, None)
        try:
            yield
        except FraclogError:
            is_file = source.path is not None and stamp_of(source.path) is not None
            if is_file and source_id not in self._ledger.timeline().records:
                self._ledger.refused[source_id] = source.absolute(), dict(self._visits.at_fault)
            raise

    def _is_edited(self, record: Record) -> bool:
        return self._ledger.has_changed(record) and not record.is_deleted

    def _readings(self) -> list[Record]:
        return [step for step in self._ledger.steps if isinstance(step, Record)]

    def _consult_root(self, source: Source, importer: Import, again: bool) -> None:
        ledger, source_id = self._ledger, self._ledger.identify(source)
        loaded = ledger.timeline().records.get(source_id)
        holders = [loaded] if loaded else ledger.includers(source)
        is_due = again or not holders or any(map(ledger.has_changed, holders))
        its_own = ledger.roots.of(source_id) if holders else {}
        same = [place for place, root in its_own.items() if root.importer == importer]
        if not is_due and (same or not loaded):
            return
        turn = ledger.roots.last_turn + 1 if is_due else 0
        runs_goals = loaded.runs_goals if loaded and not is_due else self._options.runs_directives
        root = Root(source.absolute(), source_id, importer, runs_goals, turn)
        with self._changing():
            if same:
                ledger.roots.put(same[0], root)
            elif loaded or not holders:  # an included file's clauses are its includer's
                ledger.roots.append(root)
            self._visits.consulted = root._replace(source=source)
            if holders and is_due:
                renewed = {record.source_id for record in holders}
                self._memo.renew(r for r in self._readings() if r.source_id in renewed)
                self._load_afresh()
            else:
                self._visits.visit_root(root)

    def _load_afresh(self) -> None:
        ledger = self._ledger
        self._memo.take_back(0)
        self._cursor.presume(new_operators(ledger.roots))
        for place, root in enumerate(ledger.roots):
            if isinstance(root, Root):
                self._visits.visit_root(root)
            else:
                part = still_standing(root, ledger, self._memo)
                ledger.roots.put(place, part)
                ledger.steps.append(part)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Have the roots visited inside it, and then make the program what the ledger says."""
        visits, cursor, ledger = self._visits, self._cursor, self._ledger
        with self._program.transaction() as earlier:
            cursor.record_queries()
            before = ledger.timeline()
            yield
            if visits.is_out_of_order:
                self._load_afresh()
            # Loading a new file changes no stored name, unless it declares one anew.
            is_reload = ledger.timeline() is not before
            if is_reload or any(kind == "name" for kind, _ in earlier.replaced):
                rename_asserted(ledger, earlier.declared())
            cursor.settle(before)
            ledger.drop_unneeded()
            visits.give_warnings()
        if visits.interruption:
            raise visits.interruption
