"""Whether a part of an unchanged source would do the same again, now that others have changed."""

import re
from collections import defaultdict
from collections.abc import Set
from typing import Any

import numpy as np

from fraclog.kb.loading.ledger.reach import bare_name
from fraclog.kb.loading.ledger.records import Part, Record
from fraclog.kb.loading.ledger.timeline import Timeline
from fraclog.prolog.loading.expansion import GOAL_HOOK, TERM_HOOK
from fraclog.prolog.terms import Key

_HOOKS = frozenset({TERM_HOOK, GOAL_HOOK})
"""The predicates that bear on every text, whether or not there are any."""

_READERS = {"global": {"nb_getval", "b_getval", "nb_current", "nb_delete"}, "counter": {"flag"}}
"""For each kind of setting, the built-ins that depend on it. Any goal may depend on a flag."""

_USING_SYNTAX = {
    *("current_op", "current_prolog_flag", "with_output_to", "sformat", "read", "read_term"),
    *("term_to_atom", "term_string", "atom_to_term", "read_term_from_atom"),
}
"""The built-ins by which operators and quotes can bear on a goal's answers."""

_UNDECLARED = object()


class Drift:
    """How two timelines differ. They are compared again and again, each time only for new parts.

    Attributes:
        declarations: What is declared in only one of them, or with different values.
        definitions: The predicates of `user` to which texts give clauses in only one of them.
        settings: For each kind of setting, those that have different values.
        suspects: Under their bare names, the predicates that may have other clauses.
        absent_words: Each reading whose text has been searched in vain, with the word.
    """

    def __init__(self) -> None:
        self._compared: tuple[Timeline, Timeline] | None = None
        self._old_count = self._new_count = 0
        self.declarations: set[tuple[str, object]] = set()
        self.definitions: set[Key] = set()
        self.settings = defaultdict[str, set[object]](set)
        self.suspects = defaultdict[str, set[Key]](set)
        self.absent_words: set[tuple[Record, str]] = set()

    def compare(self, then: Timeline, now: Timeline) -> None:
        """Make the attributes say how `then` and `now` differ."""
        if self._compared != (then, now):
            self._compared, self._old_count, self._new_count = (then, now), 0, 0
            for differences in self.declarations, self.definitions, self.settings, self.suspects:
                differences.clear()
        # A part that both have can only take differences away.
        for part in now.parts[self._new_count :]:
            self.declarations -= part.declared.keys() & self.declarations
            self.definitions -= part.defines & self.definitions
            for kind, name in part.settings:
                self.settings[kind].discard(name)
        for part in then.unshared_parts(now, self._old_count, self._new_count):
            self._compare_over(part, then, now)
        self._old_count, self._new_count = len(then.parts), len(now.parts)

    def _compare_over(self, part: Part, then: Timeline, now: Timeline) -> None:
        for subject in part.declared:
            if then.declared.get(subject, _UNDECLARED) == now.declared.get(subject, _UNDECLARED):
                self.declarations.discard(subject)
            else:
                self.declarations.add(subject)
        for key in part.defines:
            if then.is_defined(key) == now.is_defined(key):
                self.definitions.discard(key)
            else:
                self.definitions.add(key)
        for kind, name in part.settings:
            if then.settings.get((kind, name)) is now.settings.get((kind, name)):
                self.settings[kind].discard(name)
            else:
                self.settings[kind].add(name)
        for key in part.affected:
            self.suspects[bare_name(key[0])].add(key)


def is_stale(part: Part, record: Record, then: Timeline, now: Timeline, drift: Drift) -> bool:
    """Whether anything that a part depended on has changed.

    Args:
        part: The part.
        record: Its source's reading.
        then: The program before it, when it was last known to hold.
        now: The program before it now.
        drift: This load's comparison of the two.
    """
    source = record.absolute_source
    if record.is_ready_made or source.is_model or source.is_table:
        return False
    drift.compare(then, now)
    goals_differ = part.has_goals and _bears_on_goals(part, drift)
    if goals_differ or _reads_other_clauses(part, record, then, now, drift):
        return _can_be_read(record)
    return _mentions(record, _words_that_read_differently(part, now, drift), drift)


def _can_be_read(record: Record) -> bool:
    """A pipe cannot be read twice, nor a file that has gone, so what they gave must stand."""
    return all(stamp is not None and path.is_file() for path, stamp in record.stamps.items())


def _bears_on_goals(part: Part, drift: Drift) -> bool:
    """Whether a declaration or a setting has changed that a part's goals may have met."""
    names: set[str] = set()
    for kind, subject in drift.declarations:
        if (kind, subject) == ("flag", "unknown"):
            return True
        names |= _USING_SYNTAX if kind in ("operator", "flag") else {_name_in(kind, subject)}
    if drift.settings["flag"]:
        return True
    for kind, readers in _READERS.items():
        if drift.settings[kind]:
            names |= readers
    return bool(names) if part.reads_all else not names.isdisjoint(part.reads)


def _reads_other_clauses(
    part: Part, record: Record, then: Timeline, now: Timeline, drift: Drift
) -> bool:
    """Whether a predicate that a part's goals may have used, or a hook, has other clauses."""
    reads = part.reads | _HOOKS if record.runs_goals else part.reads
    names = drift.suspects.keys() if part.reads_all else drift.suspects.keys() & reads
    for key in (key for name in names for key in drift.suspects[name]):
        old = then.clauses(key, ("multifile", key) in then.declared)
        new = now.clauses(key, ("multifile", key) in now.declared)
        if old is not new and (old is None or new is None or not np.array_equal(old, new)):
            return True
    return False


def _words_that_read_differently(part: Part, now: Timeline, drift: Drift) -> set[str]:
    """The names, or the double quote, that would now give other clauses in a text."""
    words = set()
    contested = {key[0] for key in drift.definitions}
    for kind, subject in drift.declarations:
        if kind == "flag" and subject != "unknown":
            words.add('"')
        elif kind in ("operator", "meta", "name"):
            words.add(_name_in(kind, subject))
        elif kind == "multifile":
            contested.add(_name_in(kind, subject))
    # Who else defines a predicate matters to a text only if a module has one of that name.
    return words | (contested & now.module_names) | (contested & part.module_names)


def _name_in(kind: str, subject: Any) -> str:
    """The name of the operator or the predicate that a declaration is about."""
    if kind == "operator":
        return str(subject[0])
    return bare_name(subject[1][0] if kind == "name" else subject[0])


def _mentions(record: Record, words: Set[str], drift: Drift) -> bool:
    """Whether a source's text can be read, and may have any of some words in it."""
    # A file that loads many others has as many parts, and is searched only for the first.
    if new_words := [word for word in words if (record, word) not in drift.absent_words]:
        source = record.absolute_source
        paths = (record.stamps or [None]) if _can_be_read(record) else []
        for text in (source._replace(path=path).read_text().text for path in paths):
            if any(_has_word(text, word) for word in new_words):
                return True
        drift.absent_words.update((record, word) for word in new_words)
    return False


def _has_word(text: str, word: str) -> bool:
    if not word.isidentifier():
        return word in text or "'" in word or "\\" in word  # in quotes these are spelt otherwise
    spelt = re.escape(word)
    # The word comes first in the pattern, since `re` is far quicker to find a literal.
    return re.search(rf"{spelt}(?<![^\W\d]{spelt})(?!\w)", text) is not None
