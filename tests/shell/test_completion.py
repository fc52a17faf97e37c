"""Completion and highlighting."""

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

import fraclog
from fraclog.shell.repl.completion import MOST_OFFERED, PrologCompleter
from fraclog.shell.repl.highlighting import PrologLexer


def completed(kb, text):
    found = PrologCompleter(kb).get_completions(Document(text), CompleteEvent())
    return [text[: len(text) + c.start_position] + c.text for c in found]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("reig", ["reigned"]),
        ("atom_len", ["atom_length"]),
        ("reigned(a, wil", ["reigned(a, william"]),
        ("reigned('Queen M", ["reigned('Queen Mary'"]),
        ("reigned(Wil", []),
        ("", []),
        (":s", [":stats", ":save", ":suggest", ":similar"]),
        (":help pl", [":help plot"]),
        (":fit l", [":fit learn"]),
        (":why reig", [":why reigned"]),
        (":plot --view reg", [":plot --view regions"]),
        (":plot reigned(X, Y) -o ki", [":plot reigned(X, Y) -o kings/"]),
        (":check kings/t", [":check kings/tudor.pl"]),
        ("[ki", ["['kings/"]),
        ("[a, 'kings/t", ["[a, 'kings/tudor.pl'"]),
        ("consult('kings/", ["consult('kings/tudor.pl'"]),
    ],
)
def test_completion(typed, offered, tmp_path, monkeypatch):
    (tmp_path / "kings").mkdir()
    (tmp_path / "kings" / "tudor.pl").touch()
    monkeypatch.chdir(tmp_path)
    assert completed(fraclog.loads("reigned('Queen Mary', william)."), typed) == offered


def test_a_shortened_list_adds_no_letters_that_some_name_lacks():
    kb = fraclog.loads("".join(f"p(zza{n})." + "\n" for n in range(1000)) + "p(zzb).")
    offered = completed(kb, "zz")
    assert len(offered) == MOST_OFFERED + 1
    assert {name[:3] for name in offered} == {"zza", "zzb"}


@pytest.mark.parametrize("text", ["", ":", ":why é(X, 'a", "p(a, 1, 'b'). % c\n/* d", "\n\x00`"])
def test_highlighting_keeps_the_text(text):
    document = Document(text)
    line = PrologLexer().lex_document(document)
    assert ["".join(f[1] for f in line(n)) for n in range(document.line_count)] == document.lines
