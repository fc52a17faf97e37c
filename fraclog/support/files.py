"""Reading and writing the .npz archives that hold models and networks."""

import os
import platform
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fraclog.support.errors import FileError, FraclogError
from fraclog.support.limits import Limit

PathLike: TypeAlias = str | os.PathLike[str]

ARCHIVE_BYTES = Limit("ARCHIVE_BYTES", 1 << 30, "the size in bytes that an .npz unpacks to")

_KEYS_OF_OURS = {"centers", "hidden_weights", "resolution"}
"""Beside `format`, one of these marks a model, a network and a pixel decoder."""

_DIRECTORY_ENTRY = b"PK\x01\x02"
"""How each entry of a zip file's directory starts."""


def as_path(path: object, doing: str = "read") -> Path:
    """`path` as a Path, or a FileError if no file could have that name.

    Args:
        path: What the user gave.
        doing: What is to be done with the file, for the message.
    """
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str):
        raise FileError(f"a file's name must be a str or a Path, not {type(name).__name__}")
    if "\0" in name:
        raise FileError(f"cannot {doing} {name!r}: a file's name cannot hold a NUL character")
    try:
        os.fsencode(name)
    except UnicodeError:
        raise FileError(f"cannot {doing} {name!r}: no file can have that name here") from None
    return Path(name)


def real_path(path: Path) -> Path:
    """`path` with every link followed. Unlike `Path.resolve`, it takes a loop of links calmly."""
    return Path(os.path.realpath(path))


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is wholly on disk."""
    target = real_path(as_path(path, "write"))
    draft = target.parent / f"{_draft_prefix()}{os.getpid()}-{secrets.token_hex(4)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise FileError(f"cannot write {path}: it is not an ordinary file")
        _remove_abandoned_drafts(target.parent)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from error


def _draft_prefix() -> str:
    """It differs between computers: on a shared disk, another's process ids mean nothing here."""
    return f".fraclog-{zlib.crc32(platform.node().encode()):08x}-"


def _remove_abandoned_drafts(folder: Path) -> None:
    """A process that is killed cannot remove its draft, so the next to save there does."""
    prefix = _draft_prefix()
    for draft in folder.glob(f"{prefix}*-*.tmp"):
        import psutil  # slow to import, and there is seldom a draft

        writer = draft.name.removeprefix(prefix).partition("-")[0]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            with suppress(OSError):  # it may be another user's
                draft.unlink()


def check_archive_target(path: PathLike) -> None:
    """Refuse to save an archive at `path` if that could destroy something that is not ours."""
    target = as_path(path, "write")
    # Insisting on the suffix keeps a slip such as `-o family.pl` from destroying a source file.
    if not is_archive(target):
        raise FileError(f"cannot write {path}: the name must end in .npz")
    if not os.path.isfile(target) or not target.stat().st_size:  # noqa: PTH113 - Path's can raise
        return
    try:
        keys = archive_keys(target)
    except FileError:
        keys = set()
    if "format" not in keys or keys.isdisjoint(_KEYS_OF_OURS):
        raise FileError(
            f"cannot write {path}: the file that is there is not a model or network of fraclog's; "
            "choose another name, or remove it"
        )


def write_archive(path: PathLike, arrays: Mapping[str, ArrayLike]) -> None:
    """Write an .npz file, whole or not at all.

    Args:
        path: Its name, which must end in .npz.
        arrays: Its contents, by key.
    """
    check_archive_target(path)
    contents: dict[str, Any] = dict(arrays)
    with replacing(path) as file:
        np.savez(file, **contents)


def is_archive(path: PathLike) -> bool:
    """Whether `path` names an .npz file."""
    return as_path(path).suffix.lower() == ".npz"


def read_archive(path: PathLike) -> dict[str, NDArray[Any]]:
    """Every array of the .npz at `path`. Pickles are refused, so reading runs no code."""
    with _archive(path) as archive:
        ARCHIVE_BYTES.check(sum(member.file_size for member in archive.infolist()))
        return {
            member.filename.removesuffix(".npy"): _read_array(archive, member)
            for member in archive.infolist()
            if member.filename.endswith(".npy")
        }


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    with archive.open(member) as file:
        array = np.lib.format.read_array(file)
        # zipfile tests the checksum only at a member's end, which a damaged shape stops short of.
        if file.read(1):
            raise zipfile.BadZipFile(f"{member.filename} is longer than its header says")
    return array


def _check_directory(archive: zipfile.ZipFile) -> None:
    """No checksum covers a zip file's directory, where one wrong bit can hide a whole array."""
    for member in archive.infolist():
        archive.open(member).close()  # compares the name with the member's own copy of it
        if _DIRECTORY_ENTRY in member.extra + member.comment:
            raise zipfile.BadZipFile(f"the entry for {member.filename} runs into the next")


def archive_keys(path: PathLike) -> set[str]:
    """The keys of the .npz at `path`, found without reading its arrays."""
    with _archive(path) as archive:
        return {name.removesuffix(".npy") for name in archive.namelist()}


@contextmanager
def _archive(path: PathLike) -> Iterator[zipfile.ZipFile]:
    try:
        file = as_path(path).open("rb")
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_directory(archive)
            yield archive
    except FraclogError:
        raise
    except Exception as error:  # zipfile, zlib and numpy each have their own errors for damage
        raise FileError(f"{path} is truncated, damaged or not an .npz file ({error})") from error


def check_format(path: PathLike, arrays: Mapping[str, NDArray[Any]], newest: int) -> None:
    """Refuse an archive whose `format` this release does not know.

    Args:
        path: The archive's name, for the message.
        arrays: Its contents.
        newest: The highest format that can be read.
    """
    version = arrays.get("format")
    if version is None or version.size != 1 or version.dtype.kind not in "iu" or version < 1:
        raise FileError(f"{path} was not saved by fraclog: it has no format number")
    if version > newest:
        raise FileError(
            f"{path} has format {version.item()}, newer than this fraclog reads ({newest}); "
            "upgrade fraclog"
        )
