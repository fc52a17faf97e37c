"""Files as people save them."""

import codecs

import pytest

from fraclog.support.errors import FileError, LimitError
from fraclog.support.text import printable, read_text
from tests.prolog.syntax.helpers import listed, program_in

TEXT = "% café\ncity('Zürich', été).\nbig(X) :-\n    city(X, _).\n"
SAVED = {
    "plain": TEXT.encode(),
    "byte order mark": TEXT.encode("utf-8-sig"),
    "UTF-16 LE": codecs.BOM_UTF16_LE + TEXT.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "CR": TEXT.replace("\n", "\r").encode(),
    "no final newline": TEXT.strip().encode(),
    "script": f"#!/usr/bin/env swipl\n{TEXT}".encode(),
    "non-breaking spaces": TEXT.replace(" ", "\u00a0").replace("\n", "\u00a0\n").encode(),
    "declared": f"% é\n:- encoding(iso_latin_1).\n{TEXT}".encode("latin-1"),
    "a stray byte in a comment": b"% caf\xe9\n/* \xff */" + TEXT.encode() + b"% \x80",
    "declared in a comment": f"/*\n:- encoding(iso_latin_1).\n*/{TEXT}".encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my café [1].pl"


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_reads_alike(path, data):
    path.write_bytes(data)
    assert listed(program_in(path)) == ["city('Zürich',été)", ":-(big(A),city(A,_))"]


@pytest.mark.parametrize("token", [b"caf\xe9", b"'caf\xe9'", b'"% \xe9"', b"0'\xe9"])
def test_a_stray_byte_in_a_token_is_an_error(path, token):
    path.write_bytes(b"% \xfc\np(" + token + b").")
    with pytest.raises(FileError, match="pl:2: byte 0xE9 is not valid utf-8"):
        program_in(path)


def test_a_pattern_of_an_encoding_directive_is_none(path):
    path.write_text("p((:- encoding(E)), E). q :- encoding(_).")
    assert len(listed(program_in(path))) == 2


def test_an_empty_file_is_an_empty_program(path):
    path.touch()
    assert listed(program_in(path)) == []


def test_other_encodings_are_named_and_never_guessed(path):
    path.write_bytes("a.\r\nb.\r\np('€').".encode("cp1252"))
    with pytest.raises(FileError, match=r"pl:3: byte 0x80 .*--encoding.*:- encoding"):
        read_text(path)
    assert read_text(path, "cp1252") == "a.\nb.\np('€')."


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        ("p(a).".encode("utf-16-le"), None, "UTF-16 without a byte order mark"),
        ("a.\nb.".encode("utf-16")[:-1], None, "pl:2: byte 0x2E is not valid utf-16"),
        (b"\x81", "cp1252", "not valid cp1252"),
        (b"p.", "klingon", "not a known encoding"),
        (b":- encoding(base64).", None, "not a known encoding"),
    ],
)
def test_refusals(path, data, encoding, message):
    path.write_bytes(data)
    with pytest.raises(FileError, match=message):
        read_text(path, encoding)


def test_what_is_no_file(path):
    for name in (path, path.parent, "a\0b"):
        with pytest.raises(FileError, match="cannot read"):
            read_text(name)


def test_the_size_limit(path, monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_TEXT_BYTES", "10")
    path.write_bytes(b" " * 11)
    with pytest.raises(LimitError, match="FRACLOG_MAX_TEXT_BYTES"):
        read_text(path)


def test_printable_escapes_only_what_steers_a_terminal():
    assert printable("é\t中\n") == "é\t中\n"
    assert printable("\r\x9b\u202e\ud800") == r"\xD\\x9B\\x202E\\xD800" + "\\"
