"""The program that some readings and parts make, in their order. Nothing here touches a store."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from fraclog.kb.loading.ledger.reach import bare_name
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
    """

    records: dict[SourceId, Record] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    declared: Declared = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)
    names: frozenset[str] = frozenset()
    defined: frozenset[Key] = frozenset()

    def followed_by(self, steps: Sequence[Step]) -> "Timeline":
        """The program after these further `steps`."""
        if not steps:
            return self
        records = self.records.copy()
        later = replace(
            self,
            records=records,
            parts=self.parts.copy(),
            declared=self.declared.copy(),
            settings=self.settings.copy(),
        )
        for step in steps:
            if isinstance(step, Part):
                later._add(step)
                continue
            if records.pop(step.source_id, None):
                standing = [part for part in later.parts if not part.rests_on(step.source_id)]
                later = Timeline(records)
                for part in standing:
                    later._add(part)
            records[step.source_id] = step
        return later

    def _add(self, part: Part) -> None:
        self.parts.append(part)
        self.declared.update(part.declared)
        if part.added:
            self.names |= {bare_name(name) for name, _ in part.added}
        if not part.defines <= self.defined:
            self.defined |= part.defines
        for name, value in part.settings.items():
            self.settings[name] = value
            if value is None:
                del self.settings[name]

    def keys(self) -> set[Key]:
        """The predicates to which any part adds."""
        return {key for part in self.parts for key in part.added}

    def histories(self, keys: Set[Key]) -> dict[Key, list[Part]]:
        """For each of some predicates, the parts that change it."""
        histories: dict[Key, list[Part]] = {key: [] for key in keys}
        for part in self.parts if keys else ():
            if part.added or part.removed:
                for key in (part.added.keys() & keys) | (part.removed.keys() & keys):
                    histories[key].append(part)
        return histories

    def keys_that_may_differ(self, other: "Timeline") -> set[Key]:
        """The predicates that may have other clauses in the `other` program."""
        ours, theirs = set(self.parts), set(other.parts)
        shared = [part for part in self.parts if part in theirs]
        is_same_order = shared == [part for part in other.parts if part in ours]
        sources = self.records.keys() & other.records.keys()
        is_same_rank = all(self.records[s].turn == other.records[s].turn for s in sources)
        parts = ours ^ theirs if is_same_order else ours | theirs
        keys = {key for part in parts for key in (*part.added, *part.removed)}
        if not is_same_rank:
            keys.update(key for part in self.parts for key in part.with_rules)
        return keys | {key for p in parts for kind, key in p.declared if kind == "multifile"}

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
        keys = {key for part in self.parts if part.source_id in just_read for key in part.defines}
        shared: dict[tuple[Record, Record, bool], list[Key]] = {}
        for key, history in self.histories(keys).items():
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
    """Builds each timeline on the one before, since a load asks for one after every step."""

    def __init__(self) -> None:
        self._latest: tuple[list[Step], Timeline] = [], Timeline()

    def after(self, steps: list[Step]) -> Timeline:
        """The program after `steps`. The last may be a part that is still open, so is not kept."""
        closed, (known, timeline) = steps[:-1], self._latest
        if closed[: len(known)] != known:
            known, timeline = [], Timeline()
        timeline = timeline.followed_by(closed[len(known) :])
        self._latest = closed, timeline
        return timeline.followed_by(steps[-1:])
