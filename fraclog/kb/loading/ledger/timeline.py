"""The program that some readings and parts make, in their order. Nothing here touches a store."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from typing import TypeAlias

from fraclog.kb.loading.ledger.index import PartIndex
from fraclog.kb.loading.ledger.lineage import Lineage
from fraclog.kb.loading.ledger.records import Part, Record, Settings, SourceId
from fraclog.prolog.loading.admission import indicator_text
from fraclog.prolog.syntax.declarations import Declared
from fraclog.prolog.terms import Key
from fraclog.support.arrays import Ints

Step: TypeAlias = Record | Part
"""A record stands where its reading starts, and undoes any earlier reading of its source."""


@dataclass(eq=False)
class Timeline:
    """The program after some steps.

    Attributes:
        index: Has its parts, among others.
        records: The latest reading of each source.
        parts: The parts of those readings and of the queries, in order.
        places: Where each of those stands.
        declared: The declarations in force.
        settings: The global variables, counters and flags.
        module_names: The bare names of the predicates that any module has or imports.
        queries: The queries' parts that change or declare anything.
        resetting: The parts that change a setting, or clear what queries have asserted.
        importers: For each module's file, the parts that import from it.
    """

    index: PartIndex
    records: dict[SourceId, Record] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    places: dict[Part, int] = field(default_factory=dict)
    declared: Declared = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)
    module_names: set[str] = field(default_factory=set)
    queries: list[Part] = field(default_factory=list)
    resetting: list[Part] = field(default_factory=list)
    importers: dict[SourceId, list[Part]] = field(default_factory=dict)
    _lineages: dict[Key, Lineage] = field(default_factory=dict)

    def followed_by(self, step: Step) -> "Timeline":
        """Add `step` to this timeline and return it, or return a new one if parts must be undone.

        So for as long as a timeline is the same object, its earlier parts all stand.
        """
        if isinstance(step, Part):
            self._add(step)
            return self
        later = self
        if step.source_id in self.records:
            later = Timeline(self.index, self.records.copy())
            del later.records[step.source_id]
            for part in self.parts:
                if not part.rests_on(step.source_id):
                    later._add(part)
        later.records[step.source_id] = step
        return later

    def _add(self, part: Part) -> None:
        self.index.add(part)
        self.places[part] = len(self.parts)
        self.parts.append(part)
        self.declared.update(part.declared)
        self.module_names |= part.module_names
        for name, value in part.settings.items():
            self.settings[name] = value
            if value is None:
                del self.settings[name]
        if part.settings or part.cleared:
            self.resetting.append(part)
        if part.imported:
            self.importers.setdefault(part.imported[0], []).append(part)
        elif part.source_id is None and (part.added or part.removed or part.declared):
            self.queries.append(part)
        if followed := self._lineages.keys():
            changed = (followed & part.added.keys()) | (followed & part.removed.keys())
            for key in changed | (followed & part.defines):
                self._lineages[key].add(part)

    def history(self, key: Key) -> list[Part]:
        """The parts that change the predicate `key`, in order."""
        return in_order(self.index.changing(key), self.places)

    def lineage(self, key: Key) -> Lineage:
        """What the parts leave of the predicate `key`. From now on it is kept up to date."""
        if key not in self._lineages:
            lineage = Lineage(key, self.records)
            for part in in_order(self.index.changing(key) | self.index.defining(key), self.places):
                lineage.add(part)
            self._lineages[key] = lineage
        return self._lineages[key]

    def is_defined(self, key: Key) -> bool:
        """Whether some text gives clauses to the predicate `key` of `user`."""
        return any(part in self.places for part in self.index.defining(key))

    def changed(self) -> set[Key]:
        """The predicates that any part adds to or retracts from."""
        return {key for part in self.parts for key in part.changed}

    def unshared_parts(
        self, other: "Timeline", own_start: int = 0, other_start: int = 0
    ) -> set[Part]:
        """The parts by which two programs may differ: all but those of the same order and turn.

        Args:
            other: The other program.
            own_start: How many of this one's parts to pass over.
            other_start: How many of the other's.
        """
        ours, theirs = self.parts[own_start:], other.parts[other_start:]
        both, either = set(ours).intersection(theirs), {*ours, *theirs}
        shared = [part for part in ours if part in both]
        if shared != [part for part in theirs if part in both]:
            return either
        return either - {
            part for part in shared if not part.with_rules or self._turn(part) == other._turn(part)
        }

    def _turn(self, part: Part) -> int | None:
        return None if part.source_id is None else self.records[part.source_id].turn

    def clauses(
        self, key: Key, is_multifile: bool, *, then: Part | None = None, is_final: bool = False
    ) -> Ints | None:
        """The handles of a predicate's clauses in order, or None if there is no such predicate.

        Args:
            key: The predicate.
            is_multifile: Whether several files may give it rules.
            then: A part that is still open, and comes after the others.
            is_final: Whether loading is over. What queries added by assertz/1 then comes after
                the files' clauses, and what they added by asserta/1 before them.
        """
        later = [then] if then and then.changes(key) else []
        if key not in self._lineages:  # most predicates come from one part, and need none
            history = self.history(key) + later
            if len(history) < 2:
                return history[0].added.get(key) if history else None
        lineage = self.lineage(key).followed_by(*later) if later else self.lineage(key)
        return lineage.clauses(is_multifile=is_multifile, is_final=is_final)

    def overlaps(self, keys: Iterable[Key], just_read: Set[SourceId]) -> Iterator[str]:
        """Warnings about the predicates that two files define.

        Args:
            keys: The predicates to look at.
            just_read: The files of this load. Older overlaps have had their warnings.
        """
        shared: dict[tuple[Record, Record, bool], list[Key]] = {}
        for key in keys:
            is_multifile = ("multifile", key) in self.declared
            if not is_multifile and (overlap := self._overlap(key, just_read)):
                shared.setdefault(overlap, []).append(key)
        for (latest, other, is_replaced), found in sorted(shared.items(), key=lambda s: min(s[1])):
            more = f" (likewise {len(found) - 1:,} more)" if found[1:] else ""
            yield (
                f"{latest.source.name}: {indicator_text(min(found))} also has clauses in "
                f"{other.source.name}, and these {'replace' if is_replaced else 'join'} them; "
                f"rename one predicate, or declare it multifile if both are meant{more}"
            )

    def _overlap(self, key: Key, just_read: Set[SourceId]) -> tuple[Record, Record, bool] | None:
        """A predicate's last definer, another one, and whether that one's clauses are replaced."""
        for latest, other, is_replaced in self.lineage(key).overlaps():
            is_new = other.source_id in just_read or latest.source_id in just_read
            if is_new and (is_replaced or (other.source.path and latest.source.path)):
                return latest, other, is_replaced
        return None


class TimelineCache:
    """Follows one list of steps, since a load asks for the timeline after each of them.

    Args:
        index: Is shared by its timelines.
    """

    def __init__(self, index: PartIndex) -> None:
        self._index = index
        self._latest: tuple[Timeline, int] | None = None

    def after(self, steps: list[Step], count: int) -> Timeline:
        """The program after the first `count` of `steps`. The next call may add to it."""
        # It is taken out meanwhile, so that Ctrl-C leaves no half of a step for the next call.
        latest, self._latest = self._latest, None
        timeline, known = latest if latest and latest[1] <= count else (Timeline(self._index), 0)
        for step in steps[known:count]:
            timeline = timeline.followed_by(step)
        self._latest = timeline, count
        return timeline


def in_order(parts: Set[Part], places: dict[Part, int]) -> list[Part]:
    """Those of `parts` that have a place, in the order of their `places`."""
    return sorted(places.keys() & parts, key=places.__getitem__)
