"""Text on its way in from a file, and on its way out to a terminal."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import webencodings

from fraclog.support.errors import FileError
from fraclog.support.files import PathLike
from fraclog.support.limits import Limit

TEXT_BYTES = Limit("TEXT_BYTES", 1 << 30, "the size in bytes of a text file")

Tolerance: TypeAlias = Callable[[str], int | None]

_PROLOG_ENCODINGS = {
    "iso_latin_1": "latin-1",
    "octet": "latin-1",
    "text": "utf-8",
    "default": "utf-8",
    "unicode_be": "utf-16-be",
    "unicode_le": "utf-16-le",
    "utf16be": "utf-16-be",
    "utf16le": "utf-16-le",
}
# Comments are matched too, so that a directive inside one is passed over.
_DIRECTIVE = re.compile(
    rb"""%[^\r\n]*|/\*.*?(?:\*/|\Z)|:-\s*encoding\(\s*(?:'|(?=[a-z]))([\w-]+)'?\s*\)\s*\.""",
    re.S,
)
# C0 and C1 controls but for tab and newline, marks that reorder a line, and lone surrogates.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def read_text(
    path: PathLike, encoding: str | None = None, *, tolerate: Tolerance | None = None
) -> str:
    """A file's text, with every line ending as a newline.

    A byte order mark decides the encoding; failing that the file's `:- encoding(...)` directive,
    then `encoding`, then UTF-8. Nothing is guessed.

    Args:
        path: The file.
        encoding: One of Python's names for an encoding, or one of SWI-Prolog's.
        tolerate: Is given a text in which each byte that did not fit stands as a lone surrogate,
            and finds the first such byte or NUL that matters, or None.
            By default they all matter.
    """
    data = _read_bytes(path)
    name = _declared_encoding(data) or encoding or "utf-8"
    try:
        codec = codecs.lookup(_PROLOG_ENCODINGS.get(name, name))
        "".encode(codec.name)  # refuses codecs that are not for text, such as base64
        errors = "surrogateescape" if tolerate else "strict"
        text, used = webencodings.decode(data, webencodings.Encoding(name, codec), errors=errors)
    except UnicodeDecodeError as error:
        name = error.encoding if error.encoding.startswith("utf") else name  # a mark may have won
        before = error.object[: error.start].decode(error.encoding, "replace")
        raise _undecodable(path, name, before, error.object[error.start]) from None
    except (LookupError, ValueError, TypeError):
        raise FileError(
            f"cannot read {path}: {name!r} is not a known encoding; "
            "try utf8, iso_latin_1, cp1252 or utf-16-le"
        ) from None
    text = unify_newlines(text)
    position = tolerate(text) if tolerate else None
    if "\0" in text and (position is not None or not tolerate):
        raise FileError(
            f"{path} holds NUL bytes, so it is not {name} text; if it is UTF-16 without a byte "
            "order mark, pass --encoding utf-16-le or save it as UTF-8"
        )
    if position is not None:
        raise _undecodable(path, used.name, text[:position], ord(text[position]) & 0xFF)
    return text


def unify_newlines(text: str) -> str:
    """`text` with Windows' and old Macs' line endings as newlines."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    r"""`text` with whatever would steer a terminal written as a Prolog escape.

    >>> print(printable("\x1b[2Jhello"))
    \x1B\[2Jhello
    """
    return text if text.isprintable() else re.sub(_UNSAFE, lambda c: f"\\x{ord(c[0]):X}\\", text)


def counted(number: int, noun: str) -> str:
    """A number with its noun, which takes an s unless the number is 1.

    >>> counted(1, "disc"), counted(1200, "disc")
    ('1 disc', '1,200 discs')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _read_bytes(path: PathLike) -> bytes:
    data = bytearray()
    try:
        with Path(path).open("rb") as file:
            while block := file.read(1 << 24):  # a pipe or a device has no size to ask for
                data += block
                TEXT_BYTES.check(len(data))
    except (OSError, ValueError) as error:
        raise FileError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    return bytes(data)


def _declared_encoding(data: bytes) -> str | None:
    if b"encoding(" not in data:
        return None
    return next((found[1].decode() for found in _DIRECTIVE.finditer(data) if found[1]), None)


def _undecodable(path: PathLike, name: str, before: str, byte: int) -> FileError:
    line = unify_newlines(before).count("\n") + 1
    return FileError(
        f"{path}:{line}: byte 0x{byte:02X} is not valid {name}; "
        "save the file as UTF-8, or name its encoding with --encoding cp1252 or, in Prolog text, "
        "with a first line such as `:- encoding(iso_latin_1).`"
    )
