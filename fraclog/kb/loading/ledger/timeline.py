"""The program that some readings and parts make, in their order. Nothing here touches a store."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from fraclog.kb.loading.ledger.records import Part, Record, Settings, SourceId, without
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
        records: The latest reading of each source.
        parts: The parts of those readings and of the queries, in order.
        declared: The declarations in force.
        settings: The global variables, counters and flags.
        names: The names, without modules, of the predicates to which any part adds.
        defined: The predicates of `user` to which some text gives clauses.
        histories: For each predicate, the parts that change it.
        importers: For each module's file, the parts that import from it.
    """

    records: dict[SourceId, Record] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    declared: Declared = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    defined: set[Key] = field(default_factory=set)
    histories: dict[Key, tuple[Part, ...]] = field(default_factory=dict)
    importers: dict[SourceId, list[Part]] = field(default_factory=dict)

    def followed_by(self, step: Step) -> "Timeline":
        """Add `step` to this timeline and return it, or return a new one if parts must be undone.

        So for as long as a timeline is the same object, its earlier parts all stand.
        """
        if isinstance(step, Part):
            self._add(step)
            return self
        later = self
        if self.records.pop(step.source_id, None):
            later = Timeline(self.records.copy())
            for part in self.parts:
                if not part.rests_on(step.source_id):
                    later._add(part)
        later.records[step.source_id] = step
        return later

    def _add(self, part: Part) -> None:
        self.parts.append(part)
        self.declared.update(part.declared)
        self.names |= part.names
        self.defined |= part.defines
        for name, value in part.settings.items():
            self.settings[name] = value
            if value is None:
                del self.settings[name]
        # Most predicates have one part, and are entered here without a step of Python for each.
        changed, histories = part.changed, self.histories
        longer = {key: (*histories[key], part) for key in histories.keys() & changed}
        histories.update(dict.fromkeys(changed, (part,)))
        histories.update(longer)
        if part.imported:
            self.importers.setdefault(part.imported[0], []).append(part)

    def history(self, key: Key) -> tuple[Part, ...]:
        """The parts that change the predicate `key`."""
        return self.histories.get(key, ())

    def keys_that_may_differ(self, other: "Timeline") -> set[Key]:
        """The predicates that may have other clauses in the `other` program."""
        ours, theirs = set(self.parts), set(other.parts)
        shared = [part for part in self.parts if part in theirs]
        is_same_order = shared == [part for part in other.parts if part in ours]
        sources = self.records.keys() & other.records.keys()
        is_same_rank = all(self.records[s].turn == other.records[s].turn for s in sources)
        parts = ours ^ theirs if is_same_order else ours | theirs
        keys = {key for part in parts for key in part.affected}
        if not is_same_rank:
            keys.update(key for part in self.parts for key in part.with_rules)
        return keys

    def clauses(
        self, key: Key, history: Sequence[Part], is_multifile: bool, *, is_final: bool = False
    ) -> Ints | None:
        """The handles of a predicate's clauses in order, or None if there is no such predicate.

        Args:
            key: The predicate.
            history: The parts that change it.
            is_multifile: Whether several files may give it rules.
            is_final: Whether loading is over. What queries added by assertz/1 then comes after
                the files' clauses, and what they added by asserta/1 before them.
        """
        if len(history) == 1:
            return history[0].added.get(key)
        losers = () if is_multifile else self.superseded(key, history)
        living: dict[Part, Ints] = {}
        for part in history:
            if key in part.removed:
                living = {owner: without(own, part.removed[key]) for owner, own in living.items()}
            if key in part.added and part.source_id not in losers:
                living[part] = part.added[key]
        if not living:
            return None
        owners = sorted(living, key=lambda part: is_final and part.source_id is None)
        in_order = [living[part] for part in owners]
        in_front = [handles[handles < 0] for handles in reversed(in_order)]
        return np.concatenate([*in_front, *(handles[handles >= 0] for handles in in_order)])

    def superseded(self, key: Key, history: Sequence[Part]) -> set[SourceId]:
        """The sources whose rules for a predicate give way to a later source's."""
        givers = [p.source_id for p in history if p.source_id is not None and key in p.with_rules]
        givers.sort(key=lambda source_id: self.records[source_id].turn)
        return set(givers) - set(givers[-1:])

    def overlaps(self, just_read: Set[SourceId]) -> Iterator[str]:
        """Warnings about the predicates that two files define.

        Args:
            just_read: The files of this load. Older overlaps have had their warnings.
        """
        readings = filter(None, map(self.records.get, just_read))
        shared: dict[tuple[Record, Record, bool], list[Key]] = {}
        for key in {key for record in readings for key in record.summary.defines}:
            history = self.history(key)
            is_shared = len(history) > 1 and ("multifile", key) not in self.declared
            if is_shared and (overlap := self._overlap(key, history, just_read)):
                shared.setdefault(overlap, []).append(key)
        for (latest, other, is_replaced), found in sorted(shared.items(), key=lambda s: min(s[1])):
            more = f" (likewise {len(found) - 1:,} more)" if found[1:] else ""
            yield (
                f"{latest.source.name}: {indicator_text(min(found))} also has clauses in "
                f"{other.source.name}, and these {'replace' if is_replaced else 'join'} them; "
                f"rename one predicate, or declare it multifile if both are meant{more}"
            )

    def _overlap(
        self, key: Key, history: Sequence[Part], just_read: Set[SourceId]
    ) -> tuple[Record, Record, bool] | None:
        """A predicate's last definer, another one, and whether that one's clauses are replaced."""
        losers = self.superseded(key, history)
        owners = dict.fromkeys(part.source_id for part in history if key in part.defines)
        definers = [self.records[source_id] for source_id in owners if source_id is not None]
        definers.sort(key=lambda record: record.source_id not in losers)
        for other in definers[:-1]:
            latest, is_replaced = definers[-1], other.source_id in losers
            is_new = other.source_id in just_read or latest.source_id in just_read
            if is_new and (is_replaced or (other.source.path and latest.source.path)):
                return latest, other, is_replaced
        return None


class TimelineCache:
    """Follows one list of steps, since a load asks for the timeline after each of them."""

    def __init__(self) -> None:
        self._latest: tuple[Timeline, int] | None = None

    def after(self, steps: list[Step], count: int) -> Timeline:
        """The program after the first `count` of `steps`. The next call may add to it."""
        # It is taken out meanwhile, so that Ctrl-C leaves no half of a step for the next call.
        latest, self._latest = self._latest, None
        timeline, known = latest if latest and latest[1] <= count else (Timeline(), 0)
        for step in steps[known:count]:
            timeline = timeline.followed_by(step)
        self._latest = timeline, count
        return timeline
