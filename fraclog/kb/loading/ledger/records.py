"""What is recorded of each source as it is read, and of the queries between two loads.

A record names a clause by its *handle*: the id that the store first gave it, which is negative if
it was added in front. The store may give it another id, or not hold it at all.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from fraclog.iraam.predicates.holdings import NO_IDS
from fraclog.kb.loading.ledger.reach import bare_name
from fraclog.kb.loading.sources import Source, Stamp
from fraclog.prolog.loading.host import Import, Imported, Summary
from fraclog.prolog.syntax.declarations import Declared
from fraclog.prolog.terms import Key, Term
from fraclog.support.arrays import Bools, Ints

SourceId: TypeAlias = Path | str
"""A file's real path, or a text itself."""

Settings: TypeAlias = dict[tuple[str, object], Term]
"""As `Engine.settings`. In a part, None stands for one that was deleted."""

_FEWEST_FOR_NUMPY = 200
"""Most predicates are small, and for them a set is ten times as quick as `np.isin`."""


@dataclass(eq=False)
class Part:
    """What a source did between two loads of others. Once that is over, it never changes.

    Attributes:
        source_id: Its source, or None for the queries between two loads.
        declared: Its declarations.
        settings: The global variables, counters and flags that it set.
        added: For each predicate, the handles of the clauses that it added, in order.
        removed: Those of the earlier clauses that it retracted.
        cleared: For each predicate to which queries had asserted, the heads that its goals gave to
            retractall/1, under their variant keys.
        with_rules: The predicates to which its text gives rules.
        edited: Those of its predicates that a goal has asserted to or retracted from.
        defines: The predicates of `user` to which its source's text first gives clauses in it.
        reads: The names, without modules, of the predicates that its goals may have used.
        reads_all: Whether they may have used any.
        halts: Whether it ended in halt/1.
        imported: If all that it does is import from a module, that one's file and the importer.
    """

    source_id: SourceId | None
    declared: Declared = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)
    added: dict[Key, Ints] = field(default_factory=dict)
    removed: dict[Key, Ints] = field(default_factory=dict)
    cleared: dict[Key, dict[object, Term]] = field(default_factory=dict)
    with_rules: set[Key] = field(default_factory=set)
    edited: set[Key] = field(default_factory=set)
    defines: frozenset[Key] = frozenset()
    reads: set[str] = field(default_factory=set)
    reads_all: bool = False
    halts: bool = False
    imported: tuple[SourceId, Import] | None = None

    @property
    def has_goals(self) -> bool:
        """Whether any goal was run in it."""
        return self.reads_all or bool(self.reads)

    @property
    def changed(self) -> set[Key]:
        """The predicates that it adds to or retracts from."""
        return self.added.keys() | self.removed.keys()

    @property
    def affected(self) -> set[Key]:
        """The predicates whose clauses may be other ones for its being there."""
        multifile = {key for kind, key in self.declared if kind == "multifile"}
        return self.changed | self.with_rules | multifile

    @cached_property
    def module_names(self) -> frozenset[str]:
        """Once it is over: the bare names of the predicates that it gives to modules."""
        keys = (subject[1] for kind, subject in self.declared if kind == "name")
        return frozenset(bare_name(name) for name, _ in keys)

    def changes(self, key: Key) -> bool:
        """Whether it adds to the predicate `key`, or retracts from it."""
        return key in self.added or key in self.removed

    def rests_on(self, source_id: SourceId) -> bool:
        """Whether it is from that source or imports from it, and so goes if that is read again."""
        exporter = self.imported[0] if self.imported else None
        return source_id in (self.source_id, exporter)

    def note(self, key: Key, added: Ints, removed: Ints) -> None:
        """Note that the predicate `key` has gained and lost these clauses."""
        own = self.added.get(key, NO_IDS)
        if len(removed):
            earlier = without(removed, own)
            self.removed[key] = np.concatenate([self.removed.get(key, NO_IDS), earlier])
            own = without(own, removed)
        if key in self.added:
            self.added[key] = np.concatenate([added[added < 0], own, added[added >= 0]])
        elif len(added) or not len(removed):  # a predicate may be new and have no clauses
            self.added[key] = added

    def copy(self) -> "Part":
        """A part that says the same, and may be changed."""
        containers = {name: v.copy() for name, v in vars(self).items() if type(v) in (dict, set)}
        return replace(self, **containers)


@dataclass(eq=False)
class Request:
    """A place at which a source is to be loaded.

    Attributes:
        source: The source.
        source_id: Its key in the ledger.
        importer: Who loads it.
        again: Whether it is to be read even if it is loaded and has not changed.
        taken: The exports that the importer took. None if that load was cut short.
    """

    source: Source
    source_id: SourceId
    importer: Import
    again: bool = False
    taken: Imported | None = None


Entry: TypeAlias = Part | Request


@dataclass(eq=False)
class Record:
    """One reading of a source.

    Attributes:
        source: What was read.
        absolute_source: The same, whatever the working directory becomes.
        source_id: Its key in the ledger.
        importer: Who loaded it.
        runs_goals: Whether its directives and initialization goals are run.
        turn: The `Root.turn` of the user's consult that led to it.
        text: What its text did, in order.
        initialization: What its initialization goals did, or None if they were not reached.
        stamps: Its file and those that it includes, as they were when read.
        included: The files that it includes.
        failed_loads: The files that its goals could not find or load, as they were then.
        is_rewritten: Whether a goal, such as a condition, had a say in how its text was read.
        is_ready_made: Whether it is a saved model whose discs the store took, with no packing.
    """

    source: Source
    absolute_source: Source
    source_id: SourceId
    importer: Import
    runs_goals: bool
    turn: int
    summary: Summary = field(default_factory=Summary)
    text: list[Entry] = field(default_factory=list)
    initialization: list[Entry] | None = None
    stamps: dict[Path, Stamp] = field(default_factory=dict)
    included: list[Path] = field(default_factory=list)
    failed_loads: dict[Path, Stamp] = field(default_factory=dict)
    is_rewritten: bool = False
    is_ready_made: bool = False

    @property
    def is_deleted(self) -> bool:
        """Whether it was read from a file that is not there any more."""
        path = self.absolute_source.path
        return path is not None and self.stamps.get(path) is not None and not path.exists()


class Root(NamedTuple):
    """A source that the user has loaded.

    Attributes:
        source: The source, by its absolute path.
        source_id: Its key in the ledger.
        importer: Which of its exports the user takes.
        runs_goals: Whether its directives and initialization goals are run.
        turn: Rises with each file that the user consults. The latest turn's rules prevail.
    """

    source: Source
    source_id: SourceId
    importer: Import
    runs_goals: bool
    turn: int


def added_by(parts: Iterable[Part], key: Key) -> Ints:
    """The handles of the clauses that some `parts` add to the predicate `key`."""
    return np.concatenate([NO_IDS, *(part.added[key] for part in parts if key in part.added)])


def is_among(handles: Ints, others: Ints) -> Bools:
    """For each of `handles`, which are distinct, whether `others` has it."""
    if not len(others):
        return np.zeros(len(handles), dtype=bool)
    if len(handles) + len(others) < _FEWEST_FOR_NUMPY:
        members = set(others.tolist())
        return np.array([handle in members for handle in handles.tolist()], dtype=bool)
    return np.isin(handles, others, assume_unique=True)


def without(handles: Ints, others: Ints) -> Ints:
    """Those of `handles` that are not among `others`, in their order."""
    return handles[~is_among(handles, others)] if len(others) else handles
