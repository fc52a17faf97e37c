"""Reading and writing the .npz archives that hold models and networks."""

import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fraclog.support.errors import FileError, FraclogError
from fraclog.support.limits import Limit

PathLike: TypeAlias = str | os.PathLike[str]

ARCHIVE_BYTES = Limit("ARCHIVE_BYTES", 1 << 30, "the size in bytes that an .npz unpacks to")


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is wholly on disk."""
    target = Path(path).resolve()
    draft = target.parent / f".fraclog-{secrets.token_hex(8)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise FileError(f"cannot write {path}: it is not an ordinary file")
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


def write_archive(path: PathLike, arrays: Mapping[str, ArrayLike]) -> None:
    """Write an .npz file, whole or not at all.

    Args:
        path: Its name, which must end in .npz.
        arrays: Its contents, by key.
    """
    # Insisting on the suffix keeps a slip such as `-o family.pl` from destroying a source file.
    if not is_archive(path):
        raise FileError(f"cannot write {path}: the name must end in .npz")
    contents: dict[str, Any] = dict(arrays)
    with replacing(path) as file:
        np.savez(file, **contents)


def is_archive(path: PathLike) -> bool:
    """Whether `path` names an .npz file."""
    return Path(path).suffix.lower() == ".npz"


def read_archive(path: PathLike) -> dict[str, NDArray[Any]]:
    """Every array of the .npz at `path`. Pickles are refused, so reading runs no code."""
    with _archive(path) as archive:
        ARCHIVE_BYTES.check(sum(member.file_size for member in archive.infolist()))
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
            for name in archive.namelist()
            if name.endswith(".npy")
        }


def archive_keys(path: PathLike) -> set[str]:
    """The keys of the .npz at `path`, found without reading its arrays."""
    with _archive(path) as archive:
        return {name.removesuffix(".npy") for name in archive.namelist()}


@contextmanager
def _archive(path: PathLike) -> Iterator[zipfile.ZipFile]:
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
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
