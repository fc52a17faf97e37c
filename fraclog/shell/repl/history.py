"""The REPL's history, which lasts between sessions wherever it can be written."""

import os
from collections.abc import Iterable
from contextlib import suppress

from prompt_toolkit.history import FileHistory

from fraclog.shell.options import path


class EntryHistory(FileHistory):
    """A query is one entry, however many lines it took."""

    def __init__(self) -> None:
        state = path(os.environ.get("XDG_STATE_HOME") or "~/.local/state")
        self._file = state / "fraclog" / "history"
        super().__init__(self._file)

    def remember(self, entry: str) -> None:
        """Add `entry`, unless it repeats the last one."""
        if self.get_strings()[-1:] != [entry]:
            super().append_string(entry)

    def append_string(self, string: str) -> None:
        """The prompt offers each line as it is typed; `remember` takes the whole instead."""

    def load_history_strings(self) -> Iterable[str]:
        """The saved entries, newest first, or none if the file cannot be read."""
        with suppress(OSError):
            return super().load_history_strings()
        return []

    def store_string(self, string: str) -> None:
        """Append `string` to the file, which only its owner may read."""
        if not self._file.is_absolute():  # there is no home
            return
        with suppress(OSError):
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._file.touch(0o600)
            super().store_string(string)
