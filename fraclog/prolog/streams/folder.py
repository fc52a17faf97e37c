"""The one folder beneath which a program may use files. Each name it gives is checked here."""

import stat
from contextlib import suppress
from pathlib import Path

from fraclog.prolog.errors import PrologError
from fraclog.prolog.terms import Ref
from fraclog.support.errors import FraclogError
from fraclog.support.files import PathLike
from fraclog.support.text import printable

_NO_LEAVE = (
    "a program may use files only in a folder that you name: --files DIR, or files= in Python"
)


class Folder:
    """Leave to read and write beneath a directory.

    Args:
        directory: The directory. With None, every file is refused.
    """

    def __init__(self, directory: PathLike | None) -> None:
        try:
            self.root = None if directory is None else _existing_directory(directory)
        except (OSError, ValueError, RuntimeError, TypeError):
            name = printable(str(directory))
            raise FraclogError(f"cannot allow files in {name}: there is no such folder") from None

    def contains(self, path: PathLike) -> bool:
        """Whether `path`, once its links are followed, is the folder or lies beneath it."""
        return self._resolved(Path(path)) is not None

    def locate(self, name: str, *, follow: bool = True) -> Path:
        """The path that a program's name for a file stands for, or a permission error.

        A relative name starts from the working directory if that leads into the folder, and
        otherwise from the folder itself.

        Args:
            name: What the program gave.
            follow: Whether a name that is itself a link stands for its target, or for the link.
        """
        if self.root is None:
            raise _refusal(name, _NO_LEAVE)
        for path in Path(name), self.root / name:
            resolved = self._resolved(path)
            if resolved is None:
                continue
            if follow or not path.is_symlink():
                _check_kind(name, resolved)
                return resolved
            parent = self._resolved(path.parent)
            if parent is not None:
                return parent / path.name
        raise _refusal(name, "it is outside the folder that --files or files= allows")

    def _resolved(self, path: Path) -> Path | None:
        # On Windows, merely following a name such as \\host\share would reach the network.
        if self.root is None or path.drive.lower() not in ("", self.root.drive.lower()):
            return None
        try:
            resolved = path.resolve()
            # Resolving stops at a circle of links, and leaves any links after it unfollowed.
            is_final = resolved == resolved.resolve()
        except (OSError, ValueError, RuntimeError):  # a NUL in the name, or such a circle
            return None
        return resolved if is_final and resolved.is_relative_to(self.root) else None


def _existing_directory(directory: PathLike) -> Path:
    path = Path(directory).resolve(strict=True)
    if not path.is_dir():
        raise NotADirectoryError
    return path


def _check_kind(name: str, path: Path) -> None:
    """Refuse what lies in the folder, but leads out of it."""
    with suppress(OSError):  # a file that is not there may be made
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            return
        if not stat.S_ISREG(status.st_mode):
            raise _refusal(name, "it is a device, a pipe or a socket")
        if status.st_nlink > 1:
            raise _refusal(name, "it is a hard link, whose other name may be outside the folder")


def _refusal(name: str, reason: str) -> PrologError:
    formal = ("permission_error", "open", "source_sink", name)
    return PrologError(("error", formal, ("context", Ref(), reason)))
