"""Opening files, and the other operations on them. streams/folder.py says which may be touched."""

import csv
import errno
import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fraclog.prolog.builtins.arguments import atom, options_of, text
from fraclog.prolog.builtins.io.streams import (
    check_unbound,
    close_stream,
    current_input,
    current_output,
    give_stream,
    input_stream,
    make_current,
    output_stream,
    redirected_outputs,
)
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import IsoError, domain_error, existence_error, permission_error
from fraclog.prolog.streams.inputs import Input
from fraclog.prolog.streams.outputs import FileOutput, Output
from fraclog.prolog.streams.stream import Stream
from fraclog.prolog.terms import NIL, Ref, Term, make_list
from fraclog.support.budget import paced, reserve

_MODES = ("read", "write", "append")
_ENCODINGS = {
    **dict.fromkeys(["utf8", "text", "default"], "utf-8"),
    **dict.fromkeys(["iso_latin_1", "octet"], "latin-1"),
    "ascii": "ascii",
    "utf16le": "utf-16-le",
    "utf16be": "utf-16-be",
}
"""Python's codec for each of SWI-Prolog's encodings. In Latin-1, a byte is its own character."""


@contextmanager
def _file(m: PrologMachine, name: Term, kind: str = "file", follow: bool = True) -> Iterator[Path]:
    """A context with the path of a file that the program may use. An OSError becomes Prolog's."""
    path = m.engine.streams.folder.locate(text(name), follow=follow)
    try:
        yield path
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        raise existence_error(kind, name) from None
    except OSError as error:
        if error.errno == errno.EMFILE:
            raise IsoError(("resource_error", "max_files")) from None
        raise permission_error("open" if kind == "source_sink" else "change", kind, name) from None


@builtin("open/3 open/4")
def _open(m: PrologMachine, name: Term, mode: Term, stream: Term, options: Term = NIL) -> bool:
    """open(+File, +Mode, -Stream[, +Options]): opens File to read, write or append."""
    if atom(mode) not in _MODES:
        raise domain_error("io_mode", mode)
    check_unbound(stream)
    settings = _open_settings(m, options)
    return give_stream(m, _opened(m, name, mode, settings), stream)


def _open_settings(m: PrologMachine, options: Term) -> dict[str, str]:
    """The options of open/4 that have an effect, checked before any file is emptied."""
    allowed = {"type": ("text", "binary"), "eof_action": ("eof_code", "error", "reset")}
    settings = {}
    for name, value in options_of(options):
        if name in allowed and atom(value) not in allowed[name]:
            raise domain_error("stream_option", (name, value))
        if name == "encoding" and atom(value) not in _ENCODINGS:
            raise domain_error("encoding", value)
        if name == "alias" and m.engine.streams.named(atom(value)) is not None:
            raise permission_error("open", "source_sink", (name, value))
        if name in (*allowed, "encoding", "alias"):
            settings[name] = value
    return settings


def _opened(m: PrologMachine, name: Term, mode: str, settings: dict[str, str]) -> Stream:
    encoding = "octet" if settings.get("type") == "binary" else settings.get("encoding", "utf8")
    stream: Stream
    with _file(m, name, "source_sink") as path:
        if mode == "read":
            stream = Input(_contents(path, encoding))
        elif m.engine.streams.rehearses:
            stream = Output()
        else:
            file = path.open("ab") if mode == "append" else path.open("wb")
            stream = FileOutput(file, _ENCODINGS[encoding])
    stream.properties |= {"file_name": text(name), "mode": mode, "encoding": encoding, **settings}
    return stream


def _contents(path: Path, encoding: str) -> str:
    """A file's whole text, with newlines as \\n and no byte order mark, unless it is of octets."""
    reserve(path.stat().st_size)
    if encoding == "octet":
        return path.read_bytes().decode("latin-1")
    try:
        return path.read_text(_ENCODINGS[encoding]).removeprefix("\ufeff")
    except UnicodeError:
        raise IsoError(("representation_error", "encoding")) from None


def _alias_for(m: PrologMachine, name: Term, mode: str) -> Term:
    """The stream that see/1 or tell/1 means. A file that either left open is taken up again."""
    streams = m.engine.streams
    if name == "user" or (type(name) is str and streams.named(name) is not None):
        return name
    for stream in streams.all():
        is_same_way = isinstance(stream, Input) == (mode == "read")
        if is_same_way and stream.properties.get("edinburgh") == text(name):
            return stream.name
    stream = _opened(m, name, mode, {"edinburgh": text(name)})
    give_stream(m, stream, Ref())
    return stream.name


@builtin("see/1")
def _see(m: PrologMachine, name: Term) -> bool:
    """see(+File): has read/1 and the like read File, until seen/0."""
    stream = input_stream(m, _alias_for(m, name, "read"))
    make_current(m.engine.streams.redirections.inputs, stream)
    return True


@builtin("tell/1")
def _tell(m: PrologMachine, name: Term) -> bool:
    """tell(+File): sends write/1 and the like to File, until told/0."""
    make_current(redirected_outputs(m), output_stream(m, _alias_for(m, name, "write")))
    return True


@builtin("append/1")
def _append(m: PrologMachine, name: Term) -> bool:
    """append(+File): as tell/1, but it writes after what File already holds."""
    make_current(redirected_outputs(m), output_stream(m, _alias_for(m, name, "append")))
    return True


@builtin("seen/0")
def _seen(m: PrologMachine) -> bool:
    """seen: closes the current input, and goes back to the one before."""
    close_stream(m, current_input(m))
    return True


@builtin("told/0")
def _told(m: PrologMachine) -> bool:
    """told: closes the current output, and goes back to the one before."""
    close_stream(m, current_output(m))
    return True


@builtin("exists_file/1")
def _exists_file(m: PrologMachine, name: Term) -> bool:
    """exists_file(+File): there is such a file."""
    with _file(m, name) as path:
        return path.is_file()


@builtin("exists_directory/1")
def _exists_directory(m: PrologMachine, name: Term) -> bool:
    """exists_directory(+Directory): there is such a folder."""
    with _file(m, name, "directory") as path:
        return path.is_dir()


@builtin("access_file/2")
def _access_file(m: PrologMachine, name: Term, mode: Term) -> bool:
    """access_file(+File, +Mode): File allows this Mode: exist, read, write or append."""
    needs = {"exist": os.F_OK, "read": os.R_OK, "write": os.W_OK, "append": os.W_OK}
    if atom(mode) not in needs:
        raise domain_error("io_mode", mode)
    with _file(m, name) as path:
        would_be_made = needs[mode] == os.W_OK and not path.exists()
        return os.access(path.parent if would_be_made else path, needs[mode])


@builtin("size_file/2")
def _size_file(m: PrologMachine, name: Term, size: Term) -> bool:
    """size_file(+File, -Size): File has Size bytes."""
    with _file(m, name) as path:
        return m.unify(size, path.stat().st_size)


@builtin("absolute_file_name/2")
def _absolute_file_name(m: PrologMachine, name: Term, absolute: Term) -> bool:
    """absolute_file_name(+File, -Path): Path is File's whole name."""
    with _file(m, name) as path:
        return m.unify(absolute, path.as_posix())


@builtin("directory_files/2")
def _directory_files(m: PrologMachine, name: Term, entries: Term) -> bool:
    """directory_files(+Directory, -Names): lists what is in a folder, with . and .. first."""
    with _file(m, name, "directory") as path:
        names = sorted(entry.name for entry in path.iterdir())
    return m.unify(entries, make_list([".", "..", *names]))


def _change(m: PrologMachine, action: Callable[[], object]) -> None:
    if not m.engine.streams.rehearses:
        action()


@builtin("delete_file/1")
def _delete_file(m: PrologMachine, name: Term) -> bool:
    """delete_file(+File): removes File."""
    with _file(m, name, follow=False) as path:
        _change(m, path.unlink)
    return True


@builtin("rename_file/2")
def _rename_file(m: PrologMachine, old: Term, new: Term) -> bool:
    """rename_file(+Old, +New): gives a file a New name, in place of any file of that name."""
    with _file(m, new, follow=False) as target, _file(m, old, follow=False) as source:
        _change(m, lambda: source.replace(target))
    return True


@builtin("make_directory/1")
def _make_directory(m: PrologMachine, name: Term) -> bool:
    """make_directory(+Directory): makes a folder."""
    with _file(m, name, "directory") as path:
        _change(m, path.mkdir)
    return True


@builtin("delete_directory/1")
def _delete_directory(m: PrologMachine, name: Term) -> bool:
    """delete_directory(+Directory): removes an empty folder."""
    with _file(m, name, "directory", follow=False) as path:
        if path == m.engine.streams.folder.root:
            raise PermissionError
        _change(m, path.rmdir)
    return True


@builtin("$csv_records/3")
def _csv_records(m: PrologMachine, alias: Term, separator: Term, records: Term) -> bool:
    """'$csv_records'(+Stream, +Separator, -Records): reads lists of atoms, for library/files.pl."""
    if len(atom(separator)) != 1 or separator in '"\r\n':
        raise domain_error("separator", separator)
    lines = io.StringIO(input_stream(m, alias).read())
    try:
        # Python gives an empty line no field, and SWI-Prolog one.
        found = [make_list(row or [""]) for row in paced(csv.reader(lines, delimiter=separator))]
    except csv.Error as error:
        raise IsoError(("syntax_error", str(error))) from None
    return m.unify(records, make_list(found))
