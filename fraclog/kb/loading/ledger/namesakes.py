"""Telling that two paths lead to one file, without comparing each path with every other."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path

from fraclog.kb.loading.ledger.records import SourceId
from fraclog.support.files import real_path

_ANY_FILE = None
"""The clue for a symbolic link, which may be made to lead anywhere."""


class Inclusions:
    """The sources that have ever included a file, under clues to which file that was."""

    def __init__(self) -> None:
        self._ranks: dict[SourceId, int] = {}
        self._by_clue = defaultdict[Hashable, set[SourceId]](set)

    def note(self, path: Path, includer: SourceId) -> None:
        """Note that the source `includer` takes in the text of the file at `path`."""
        self._ranks.setdefault(includer, len(self._ranks))
        for clue in [_ANY_FILE] if path.is_symlink() else _clues(path):
            self._by_clue[clue].add(includer)

    def candidates(self, path: Path) -> list[SourceId]:
        """The sources that may include the file at `path`, in the order of their first includes."""
        clues = [_ANY_FILE, *_clues(path)] if self._ranks else []
        found = {source_id for clue in clues for source_id in self._by_clue.get(clue, ())}
        return sorted(found, key=self._ranks.__getitem__)


def _clues(path: Path) -> list[Hashable]:
    """A file's name, which outlasts its being replaced, and its inode, which outlasts a move."""
    name = folded(real_path(path).name)
    try:
        status = path.stat()
    except OSError:
        return [name]
    return [name, (status.st_dev, status.st_ino)]


def folded(name: str) -> str:
    """A name without its case or its accents' encoding, both of which Windows and macOS ignore."""
    return unicodedata.normalize("NFC", name).casefold()


def is_same_file(one: Path, other: Path) -> bool:
    """Whether both paths lead to one file, which exists."""
    try:
        return one.samefile(other)
    except OSError:
        return False
