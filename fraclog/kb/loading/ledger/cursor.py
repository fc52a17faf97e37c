"""Recording what is done to a program, and showing it to goals as a fresh load would have it."""

from collections.abc import Iterator, Set
from contextlib import contextmanager

from fraclog.iraam.store.store import FractalStore
from fraclog.kb.loading.ledger.ledger import Ledger
from fraclog.kb.loading.ledger.memo import Memo
from fraclog.kb.loading.ledger.reach import Reach, bare_name
from fraclog.kb.loading.ledger.records import Entry, Part, Record, Request
from fraclog.kb.loading.ledger.timeline import Timeline
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.syntax.declarations import Declared
from fraclog.prolog.terms import Key, Ref, Term, key_of
from fraclog.prolog.terms.order import variant_key
from fraclog.prolog.terms.walks import copy
from fraclog.support.arrays import Ints


class Cursor:
    """The end of the ledger, where one load adds its steps.

    While a reload is under way, the store has clauses that belong to later steps or to none. A
    predicate is set right only when a goal may use it, so most are never touched.

    Args:
        ledger: The program's history.
        store: Its clauses.
        engine: Its declarations and settings.
        memo: What this load has taken back.

    Attributes:
        part: The open part, which is given whatever is done to the program. It becomes a step of
            the ledger when it is closed.
    """

    def __init__(self, ledger: Ledger, store: FractalStore, engine: Engine, memo: Memo) -> None:
        self._ledger, self._store, self._engine, self._memo = ledger, store, engine, memo
        self._presumed: Declared = {}
        self.part = Part(None)
        self._owner: tuple[Record | None, list[Entry]] | None = None
        """The open part's reading and the list that it is in, or None if no part is open."""
        self._in_force: Timeline | None = None
        self._parts_in_force = 0
        """The engine has the declarations of so many of that timeline's parts."""
        self._reach = Reach(engine, self.show)
        self._multifile: Set[Key] = frozenset()
        self._asked_for: set[Key] = set()
        self._unsettled: set[Key] = set()
        """The predicates that this load has changed or shown."""
        self._shown: Timeline | None = None
        self._parts_shown = 0
        """The store has the clauses of so many of that timeline's parts, but for `_unshown`."""
        self._unshown: list[Part] = []
        self._is_relinked = True
        """False if `show` has changed the store since the engine was last refreshed."""

    @property
    def _timeline(self) -> Timeline:
        """The program before the open part."""
        return self._ledger.timeline()

    def presume(self, operators: Declared) -> None:
        """Let files that are read again use these `operators`, which later queries declared."""
        if operators != self._presumed:
            self._presumed, self._in_force = operators, None

    def record_queries(self) -> None:
        """Note what queries have done since the last load, in the part after the last root."""
        roots = self._ledger.roots
        last = roots.last
        self.part = last.copy() if isinstance(last, Part) else Part(None)
        self._fill()
        if isinstance(last, Part):
            self._ledger.replace(len(roots) - 1, last, self.part)
        else:
            roots.append(self.part)
            self._ledger.steps.append(self.part)
        timeline = self._in_force = self._shown = self._timeline
        self._parts_in_force = self._parts_shown = len(timeline.parts)
        # The last load left what queries asserted at the end, which is not where a goal sees it.
        self._unshown = timeline.queries

    @contextmanager
    def recording(self, record: Record | None, entries: list[Entry]) -> Iterator[None]:
        """Add to `entries` what is done inside it, as the doing of `record` if there is one."""
        self._open(record, entries)
        try:
            yield
        finally:
            self._close()

    @contextmanager
    def paused(self, request: Request) -> Iterator[None]:
        """End the open part at a request for another source, and open a new one afterwards."""
        assert self._owner
        record, entries = self._owner
        self._close()
        entries.append(request)
        try:
            yield
        finally:
            self._open(record, entries)

    def _open(self, record: Record | None, entries: list[Entry]) -> None:
        self._rewind()
        self.part = Part(record.source_id if record else None)
        entries.append(self.part)
        self._owner = record, entries
        self._reach = Reach(self._engine, self.show)
        self._multifile = frozenset()
        self._asked_for.clear()

    def _close(self) -> None:
        if self._owner is None:  # Ctrl-C came between two parts
            return
        record, _ = self._owner
        self._fill()
        self.part.reads = {bare_name(name) for name, _ in self._reach.keys}
        self.part.reads_all = self._reach.is_everything
        if record:
            self.part.defines |= record.summary.newly_defined
            record.summary.newly_defined.clear()
            self._memo.recognise(self.part, self._timeline)
        self._owner = None
        self._ledger.steps.append(self.part)
        self._parts_in_force += 1  # its declarations were made on the engine itself

    def _fill(self) -> None:
        """Note in the open part the declarations, settings and clauses that have changed."""
        part, settings, old = self.part, self._engine.settings, self._timeline.settings
        part.declared |= self._engine.declarations.take_recent()
        for name in [*settings, *old]:
            if settings.get(name) is not old.get(name):
                part.settings[name] = settings.get(name)
        self._note_changes()
        self._unsettled |= part.affected

    def _note_changes(self, keys: Set[Key] | None = None) -> None:
        for key, added, removed in self._ledger.shelf.changes(keys):
            self.part.note(key, added, removed)
            if key in self._store.edited:
                self.part.edited.add(key)

    def _rewind(self) -> None:
        """Put in force the declarations and the settings of the steps so far."""
        timeline, declarations = self._timeline, self._engine.declarations
        if self._in_force is timeline:  # nothing has been undone, so only later parts are missing
            for part in timeline.parts[self._parts_in_force :]:
                declarations.update(part.declared)
            declarations.take_recent()
        else:
            declarations.reset(self._presumed | timeline.declared)
        self._in_force, self._parts_in_force = timeline, len(timeline.parts)
        settings = self._engine.settings
        for name in settings.keys() - timeline.settings.keys():
            del settings[name]
        settings.update(timeline.settings)

    def show(self, keys: Set[Key] | None = None) -> None:
        """Give the predicates `keys`, or all, the clauses of the steps so far and the open part."""
        if keys is None:
            self.show(self._keys_to_show())
            self._shown, self._parts_shown = self._timeline, len(self._timeline.parts)
            self._unshown = []
            return
        timeline, version = self._timeline, self._store.version
        self._note_changes(keys)
        multifile = self._engine.declarations.multifile
        wanted = {key: timeline.clauses(key, key in multifile, then=self.part) for key in keys}
        self._unsettled |= keys
        self._arrange(wanted)
        self._is_relinked &= self._store.version == version

    def _keys_to_show(self) -> set[Key]:
        """The predicates for which the store may differ from the steps so far and the open part."""
        timeline = self._timeline
        if self._shown is not timeline:
            return timeline.changed() | self._store.predicates.keys()
        parts = [*self._unshown, *timeline.parts[self._parts_shown :], self.part]
        keys = {key for part in parts for key in part.affected}
        just_declared = self._engine.declarations.recent
        multifile = {key for kind, key in just_declared if kind == "multifile"}
        return keys | multifile | self._store.touched.keys()

    def _arrange(self, wanted: dict[Key, Ints | None]) -> None:
        self._engine.doubt(key for key, handles in wanted.items() if handles is None)
        self._ledger.shelf.arrange(wanted)

    def settle(self, before: Timeline) -> None:
        """Give the program its final declarations and clauses. The load began from `before`."""
        self._close()  # in case Ctrl-C came while the last part was being closed
        self.presume({})
        self._rewind()
        timeline, multifile = self._timeline, self._engine.declarations.multifile
        keys = self._unsettled
        if timeline is not before:
            keys |= {key for part in timeline.unshared_parts(before) for key in part.affected}
        self._arrange({key: timeline.clauses(key, key in multifile, is_final=True) for key in keys})

    def has_predicate(self, key: Key) -> bool:
        """Whether the steps so far, with the open part, make the predicate `key` known."""
        if key not in self._asked_for:
            self._asked_for.add(key)
            self.show({key})
        return key in self._store.predicates

    def note_rules(self, keys: Set[Key]) -> None:
        """Note that the open part's text gives rules to these predicates."""
        self.part.with_rules |= keys
        self._reach.note_rules(keys)

    def note_retractall(self, head: Term) -> None:
        """Note a `head` that a goal retracts all of, if queries may have asserted such clauses."""
        key = key_of(head)
        if any(isinstance(root, Part) and key in root.added for root in self._ledger.roots):
            self.part.cleared.setdefault(key, {})[variant_key(head)] = copy(head)

    def prepare(self, goal: Term = None) -> None:
        """`show` the predicates that `goal` may use, by default all, and note that it may."""
        reach, multifile = self._reach, self._engine.declarations.multifile
        if len(multifile) != len(self._multifile):  # rules that were replaced may be back
            reach.note_rules(multifile - self._multifile)
            self._multifile = frozenset(multifile)
        was_everything = reach.is_everything
        reach.add(Ref() if goal is None else goal)
        if reach.is_everything and not was_everything:
            self.show()
        if not self._is_relinked:
            self._engine.refresh()
            self._is_relinked = True

    def user_defines(self, key: Key) -> bool:
        """Whether the text so far of some file gives clauses to this predicate in `user`."""
        record = self._owner[0] if self._owner else None
        is_own = record is not None and key in record.summary.defines
        return is_own or self._timeline.is_defined(key)
