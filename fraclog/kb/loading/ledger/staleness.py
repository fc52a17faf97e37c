"""Which files must be read again, so that the program is what a fresh load would give."""

from collections.abc import Hashable

from fraclog.kb.loading.ledger.records import Ledger, Part, Record
from fraclog.prolog.loading.expansion import GOAL_HOOK, TERM_HOOK
from fraclog.prolog.terms import Key

_OF_SYNTAX = ("operator", "flag", "meta", "multifile")
_HOOKS = {(TERM_HOOK, 2), (GOAL_HOOK, 2)}


class Staleness:
    """Follows one load, and finds what it has put out of date.

    A file that has not changed is left alone, with whatever has been retracted from it, unless what
    it holds depends on a file before it that has changed.

    Args:
        ledger: The program's sources.

    Attributes:
        just_read: The records that this load has made.
        edited_by_goals: The predicates whose clauses a directive of this load may have retracted.
        is_reloading: Whether this load has replaced an older record.
        checks_every_file: Whether any edited file is stale, as for make/0.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.just_read: set[Record] = set()
        self.edited_by_goals: set[Key] = set()
        self.is_reloading = self.checks_every_file = False
        self._changed: set[Record] = set()
        self._once_defined: set[Key] = set()
        self._syntax_before: dict[Part, frozenset[Hashable]] = {}

    def note_reading(self, record: Record, old: Record | None, *, is_stale: bool) -> None:
        """Take note of a reading before it starts.

        Args:
            record: The new reading.
            old: The one that it replaces, if any.
            is_stale: Whether `next_stale` asked for it.
        """
        self.just_read.add(record)
        if old is None:
            return
        self._once_defined |= old.summary.defines
        if not self.is_reloading:
            self.is_reloading, self._syntax_before = True, self._syntax()
        was, now = old.source, record.source
        is_read_another_way = (was.encoding, was.table) != (now.encoding, now.table)
        if is_stale or is_read_another_way or old.has_changed():
            self._changed.add(record)

    def next_stale(self) -> Record | None:
        """The first record that is out of date, if there is one."""
        if not (self.is_reloading or self.checks_every_file):
            return None
        syntax = self._syntax() if self._changed else {}
        after_reading = after_change = False
        for entry in self._ledger.walk():
            record = entry if isinstance(entry, Record) else entry.record
            if record is None:
                continue
            if record in self.just_read:
                after_reading, after_change = True, after_change or record in self._changed
            elif isinstance(entry, Record):
                is_edited = self.checks_every_file and record.has_changed()
                if is_edited or self._has_its_name_back(record):
                    return record
            elif after_reading and entry.keys & self.edited_by_goals:
                return record
            elif after_change:
                reads_differently = syntax[entry] != self._syntax_before.get(entry, syntax[entry])
                if entry.is_computed or (reads_differently and _is_prolog(record)):
                    return record
        return None

    def _has_its_name_back(self, record: Record) -> bool:
        """Whether a definition that overrode one of a module's exports has gone."""
        exports, records = record.summary.exports, self._ledger.records.values()
        return any(
            exports[key] != key[0] and not any(key in other.summary.defines for other in records)
            for key in self._once_defined & exports.keys()
        )

    def _syntax(self) -> dict[Part, frozenset[Hashable]]:
        """For each part, all that decides which clauses its text yields, other than by goals."""
        in_force: dict[Hashable, Hashable] = {}
        syntax: dict[Part, frozenset[Hashable]] = {}
        for entry in self._ledger.walk():
            if isinstance(entry, Record):
                summary = entry.summary
                in_force |= {(summary.module, key): name for key, name in summary.exports.items()}
                in_force |= dict.fromkeys(summary.defines & _HOOKS)
            elif entry.record:
                syntax[entry] = frozenset(in_force.items())
                for (kind, subject), value in entry.declared.items():
                    if kind in _OF_SYNTAX:
                        in_force[kind, subject] = value
        return syntax


def _is_prolog(record: Record) -> bool:
    return not (record.source.is_model or record.source.is_table or record.is_ready_made)
