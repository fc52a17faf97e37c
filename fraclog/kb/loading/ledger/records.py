"""Which source gave which clauses and declarations, so that a source can be taken out again.

The ledger is a tree. Its roots are what the user loaded, in order, and a file's entries are the
files that it loads and the *parts* of its own text between them. Walking the tree meets the parts
in the order of a fresh load. A clause that no part holds was asserted.
"""

import unicodedata
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np

from fraclog.kb.loading.sources import Source, Stamp, stamp_of
from fraclog.prolog.loading.host import Import, Summary
from fraclog.prolog.syntax.declarations import Declared
from fraclog.prolog.terms import Key, Term
from fraclog.support.arrays import Ints
from fraclog.support.files import real_path

SourceId: TypeAlias = Path | str
"""A file's real path, or a text itself."""


@dataclass(eq=False)
class Record:
    """One reading of a source.

    Attributes:
        source: What was read.
        absolute_source: The same, whatever the working directory becomes.
        source_id: Its key in the ledger.
        request: Who loaded it.
        runs_goals: Whether its directives and initialization goals are run.
        turn: Rises with each file that the user consults. The latest turn's rules prevail.
        entries: Its parts and the files that it loads, in order.
        stamps: Its file and those that it includes, as they were when read.
        included: The files that it includes.
        is_rewritten: Whether a goal, such as a condition, had a say in how its text was read.
        sets_occurs_check: Whether one of its goals changed that flag.
        is_ready_made: Whether it is a model whose very discs were taken over.
    """

    source: Source
    source_id: SourceId
    request: Import
    runs_goals: bool
    turn: int
    summary: Summary = field(default_factory=Summary)
    entries: list["Part | SourceId"] = field(default_factory=list)
    stamps: dict[Path, Stamp] = field(default_factory=dict)
    included: list[Path] = field(default_factory=list)
    is_rewritten: bool = False
    sets_occurs_check: bool = False
    is_ready_made: bool = False

    def __post_init__(self) -> None:
        self.absolute_source = self.source.absolute()

    def has_changed(self) -> bool:
        """Whether its file, or one that it includes, has been edited since."""
        return any(stamp_of(path) != stamp for path, stamp in self.stamps.items())


@dataclass(eq=False)
class Part:
    """A stretch of a source in which it loads no other.

    Attributes:
        record: Its source, or None for the declarations that queries made between two loads.
        declared: Its declarations.
        keys: The predicates to which it added clauses, by its text or by its directives.
        with_rules: The predicates to which its text gives rules.
        is_computed: Whether what it holds may depend on what was loaded before it.
    """

    record: Record | None
    declared: Declared = field(default_factory=dict)
    keys: set[Key] = field(default_factory=set)
    with_rules: set[Key] = field(default_factory=set)
    is_computed: bool = False


class Ledger:
    """The tree of sources, and the clauses of each part.

    Attributes:
        roots: What the user loaded or declared, in order.
        records: Each source's latest reading.
        held: For each predicate, the ids of each part's clauses, even those since retracted.
        replaced: For each predicate, the clauses that another file's rules have put out of the
            store. They are no part of the program, but come back if those rules go.
        released: The predicates that have ever lost clauses because their file was read again.
    """

    def __init__(self) -> None:
        self.roots: list[Part | SourceId] = []
        self.records: dict[SourceId, Record] = {}
        self.held: dict[Key, dict[Part, Ints]] = {}
        self.replaced: dict[Key, dict[Part, list[Term]]] = {}
        self.released: set[Key] = set()
        self._by_folded_name: dict[str, set[Path]] = {}

    def copy(self) -> "Ledger":
        """A ledger that later loads leave as it is. A record does not change once it is read."""
        twin = copy(self)
        twin.roots, twin.records = list(self.roots), dict(self.records)
        twin.held = {key: dict(parts) for key, parts in self.held.items()}
        twin.replaced = {key: dict(parts) for key, parts in self.replaced.items()}
        return twin

    def identify(self, source: Source) -> SourceId:
        """The key of a source, which is the same by whatever name its file is reached."""
        if source.path is None:
            return source.text
        path = real_path(source.path)
        # Windows and macOS take names that differ in case or in accents' encoding for the same.
        folded = unicodedata.normalize("NFC", str(path)).casefold()
        namesakes = self._by_folded_name.setdefault(folded, set())
        if path not in self.records:
            path = next((other for other in namesakes if _is_same_file(path, other)), path)
        namesakes.add(path)
        return path

    def walk(self) -> Iterator[Record | Part]:
        """Each record, then what it holds, in the order of a fresh load."""
        seen: set[SourceId] = set()
        pending = self.roots[::-1]
        while pending:
            entry = pending.pop()
            if isinstance(entry, Part):
                yield entry
            elif entry not in seen and entry in self.records:
                seen.add(entry)
                yield self.records[entry]
                pending += reversed(self.records[entry].entries)

    def declared(self, before: Part | None = None) -> Declared:
        """The declarations in force, or of files only those that come `before` a part."""
        declared: Declared = {}
        is_past = False
        for entry in self.walk():
            is_past = is_past or entry is before
            if isinstance(entry, Part) and (entry.record is None or not is_past):
                declared.update(entry.declared)
        return declared

    def renumber(self, renumbered: Mapping[Key, tuple[Ints, Ints]]) -> None:
        """Follow clauses to new ids, given each predicate's old ids and the new id of each."""
        for key, (old_ids, new_ids) in renumbered.items():
            for part, ids in self.held.get(key, {}).items():
                self.held[key][part] = np.sort(new_ids[np.isin(old_ids, ids)])

    def includers(self, path: Path) -> list[Record]:
        """The records of the files that include this one."""
        return [
            record
            for record in self.records.values()
            if any(_is_same_file(path, included) for included in record.included)
        ]


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False
