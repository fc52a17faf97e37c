"""A model's list of symbols reads as JSON does, whichever route each stretch of it takes."""

import json

import pytest

from fraclog.iraam.symbols import symbols_from_json, symbols_to_json
from fraclog.support.errors import ModelError

ATOMS = [f"name {n}" for n in range(6000)]


@pytest.mark.parametrize("odd", ["", 'a"],["atom","b', "back\\slash", "é", "line\nbreak", 7, 1.5])
def test_one_odd_symbol_among_many_atoms_is_kept(odd):
    symbols = [*ATOMS, odd, *ATOMS]
    assert symbols_from_json(symbols_to_json(symbols)) == symbols


def test_another_writers_spacing_and_encoding_are_read():
    entries = [["atom", name] for name in [*ATOMS, "é"]]
    for separators in (",", ":"), (", ", ": "):
        data = json.dumps(entries, separators=separators, ensure_ascii=False).encode()
        assert symbols_from_json(data) == [*ATOMS, "é"]


@pytest.mark.parametrize(
    "data",
    [
        b'[["atom","a","b"]]',
        b'[["atom"],["atom","a","b"]]',
        b'[["atom","]]',
        b'[["atom","a\nb"]]',
        b'[["atom","\xff"]]',
    ],
)
def test_a_list_that_only_looks_plain_is_refused(data):
    with pytest.raises(ModelError):
        symbols_from_json(data)
