"""Where clauses come from, which files a program may name, and whether a file has changed."""

import os
import stat
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from fraclog.iraam.pack.capacity import check_text_fits
from fraclog.kb.tables.options import TableOptions, is_table
from fraclog.prolog.loading.host import SourceText
from fraclog.prolog.syntax.reader import read_source
from fraclog.support.errors import FileError
from fraclog.support.files import PathLike, as_path, is_archive, real_path
from fraclog.support.text import printable

PROLOG_SUFFIXES = (".pl", ".pro", ".prolog", ".plt")

OUTSIDE_ITS_FOLDER = (
    f"outside the program's folder it may load only {', '.join(PROLOG_SUFFIXES)} and .npz files; "
    "rename the file, move it, or pass its folder as --files"
)

_MOST_CHECKSUMMED_BYTES = 1 << 20

Stamp: TypeAlias = tuple[int, ...] | None
"""Something that differs once a file has been edited."""


class MissingSourceError(FileError):
    """A file that a program names, and that is not there."""

    sought: Sequence[Path] = ()
    """The paths at which it would have been found."""


class ForbiddenSourceError(FileError):
    """A file that a program names, and may not load."""


class Source(NamedTuple):
    """A file, or else some Prolog text.

    Attributes:
        path: The file.
        text: The text, if there is no file.
        encoding: The file's encoding, if it is not UTF-8.
        table: How to read the file if it is a table.
        by_program: Whether a program named the file, and not the user.
    """

    path: Path | None
    text: str = ""
    encoding: str | None = None
    table: TableOptions = TableOptions()
    by_program: bool = False

    @staticmethod
    def file(
        path: PathLike, encoding: str | None = None, table: TableOptions | None = None
    ) -> "Source":
        """A file that the user names.

        Args:
            path: Its name, which as in Prolog may leave out `.pl`.
            encoding: Its encoding, if it is not UTF-8.
            table: How to read it if it is a table.
        """
        path = as_path(path)
        if not _is_file(path) and _is_file(f"{path}.pl"):
            path = Path(f"{path}.pl")
        return Source(path, encoding=encoding, table=table or TableOptions())

    @property
    def is_model(self) -> bool:
        """Whether it is a saved model."""
        return self.path is not None and is_archive(self.path)

    @property
    def is_table(self) -> bool:
        """Whether it is a table of data."""
        return self.path is not None and is_table(self.path, self.table)

    @property
    def name(self) -> str:
        """What messages call it."""
        return "<text>" if self.path is None else printable(str(self.path))

    @property
    def folder(self) -> Path:
        """Where the files that it names are sought."""
        return self.path.parent if self.path else Path()

    def absolute(self) -> "Source":
        """The same source, whatever the working directory becomes."""
        return self._replace(path=self.path and self.path.absolute())

    def read_text(self) -> SourceText:
        """Its Prolog text."""
        if self.path is None:
            check_text_fits(self.text)
            return SourceText(self.text)
        text = read_source(self.path, self.encoding)
        check_text_fits(text)
        private = self.by_program and not _is_prolog(real_path(self.path))
        return SourceText(text, self.name, self.path, private)


def find_named(
    name: str, places: Iterable[Path], homes: Iterable[Path], has_leave: Callable[[Path], bool]
) -> Path:
    """The file that a program means by a name, if it may load it.

    Outside its own folder a program may load only Prolog sources and models. A link counts as
    the file that it leads to.

    Args:
        name: The name, which may leave out `.pl`.
        places: The folders in which to seek it.
        homes: The folders that count as the program's own.
        has_leave: Tells any further files that the user has let the program read.
    """
    as_path(name)
    sought = []
    for path in (folder / spelling for folder in places for spelling in (f"{name}.pl", name)):
        if _is_file(path):
            break
        sought.append(path)
    else:
        error = MissingSourceError(printable(f"there is no file {sought[1]}, with or without .pl"))
        error.sought = [path.absolute() for path in sought]
        raise error
    real = real_path(path)
    if _is_prolog(real) or is_archive(real):
        return path
    if not (any(real.is_relative_to(real_path(home)) for home in homes) or has_leave(real)):
        raise ForbiddenSourceError(f"cannot load {printable(str(path))}: {OUTSIDE_ITS_FOLDER}")
    return path


def stamp_of(path: Path) -> Stamp:
    """A file's stamp, or None if it is missing or is a pipe."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return None
        # Some disks keep times only to 2 s, so a quick edit may show in the content alone.
        content = path.read_bytes() if status.st_size <= _MOST_CHECKSUMMED_BYTES else b""
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, zlib.crc32(content)


def is_mended(stamps: Mapping[Path, Stamp]) -> bool:
    """Whether any file has been edited or created since these `stamps` were taken."""
    return any(stamp_of(path) not in (then, None) for path, then in stamps.items())


def _is_prolog(path: Path) -> bool:
    return path.suffix.lower() in PROLOG_SUFFIXES


def _is_file(path: PathLike) -> bool:
    # os.path.isfile, unlike Path's, is false and no error for a name that is too long.
    return os.path.isfile(path)  # noqa: PTH113
