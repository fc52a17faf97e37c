"""What a disc can carry: a constant, or a symbol that gives a clause its structure."""

import json
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Final, NamedTuple, TypeAlias

from fraclog.prolog.terms import CONS, NIL, Nil, String
from fraclog.prolog.terms.integers import integer_text, parse_integer
from fraclog.support.collector import collector_paused
from fraclog.support.errors import ModelError

CONSTANT, VAR, FUNCTOR, LIST, LINK, FACT, RULE, PART = range(8)
"""The kinds of symbol. Those from FACT on are heads."""

KIND_NAMES: Final = ("constant", "var", "functor", "list", "link", "fact", "rule", "part")

_STRETCH_BYTES = 1 << 15


class StructureSymbol(NamedTuple):
    """A symbol that is not a constant."""

    kind: int
    name: Any = None
    """A functor's or predicate's name, or the number of a variable, link or part."""
    size: int = 0
    """An arity, a list's length, or the number of items that a link stands for."""


Symbol: TypeAlias = str | int | float | String | Nil | StructureSymbol

CELL: Final = StructureSymbol(FUNCTOR, CONS, 2)


def identity(symbol: Symbol) -> Hashable:
    """A key for `symbol` that tells 1 from 1.0 and 0.0 from -0.0, and equates NaNs."""
    return (symbol.hex(),) if type(symbol) is float else symbol


def argument_count(symbol: Symbol) -> int:
    """How many items follow `symbol` as its arguments, if it is a functor or a list; else 0."""
    return symbol.size if type(symbol) is StructureSymbol and symbol.kind in (FUNCTOR, LIST) else 0


def identities(symbols: Sequence[Symbol]) -> Sequence[Hashable]:
    """The `identity` of each of `symbols`. Only floats differ from theirs."""
    if float not in set(map(type, symbols)):
        return symbols
    return [identity(symbol) if type(symbol) is float else symbol for symbol in symbols]


@collector_paused()
def symbols_to_json(symbols: Sequence[Symbol]) -> bytes:
    """`symbols` as the JSON list that a model's file holds (docs/formats.md)."""
    return json.dumps([_entry(symbol) for symbol in symbols], separators=(",", ":")).encode()


@collector_paused()
def symbols_from_json(data: bytes) -> list[Symbol]:
    """The symbols in `data`, the JSON list of a model's file. Raises ModelError if it is bad."""
    symbols: list[Symbol] = []
    try:
        for stretch in _stretches(data):
            symbols += _plain_atoms(stretch) or _any_symbols(stretch)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"its symbols cannot be read ({error})") from None
    return symbols


def _stretches(data: bytes) -> Iterator[bytes]:
    """A JSON list as lists of a few thousand entries, so that those can reuse their memory."""
    start, opening = 0, b""
    # In valid JSON this cannot lie inside a string, where its quotes would be escaped.
    while (end := data.find(b'],["atom",', start + _STRETCH_BYTES) + 1) > 0:
        yield opening + data[start:end] + b"]"
        start, opening = end + 1, b"["
    yield opening + data[start:]


def _plain_atoms(stretch: bytes) -> list[str]:
    """The names in a list that has only atoms with no escapes, as most do; for any other, none."""
    opening, between, closing = b'[["atom","', '"],["atom","', b'"]]'
    if not (stretch.startswith(opening) and stretch.endswith(closing) and stretch.isascii()):
        return []
    text = stretch.decode()
    names = text[len(opening) : -len(closing)].split(between)
    is_plain = text.count('"') == 4 * len(names) and "\\" not in text and text.isprintable()
    return names if is_plain else []


def _any_symbols(stretch: bytes) -> list[Symbol]:
    entries = json.loads(stretch)
    if type(entries) is not list:
        raise ModelError("its symbols are not a list")
    # Most are atoms even here, and a call for each would double the time.
    return [
        entry[1]
        if type(entry) is list and len(entry) == 2 and entry[0] == "atom" and type(entry[1]) is str
        else _symbol(entry)
        for entry in entries
    ]


def _entry(symbol: Symbol) -> tuple[object, ...]:
    if isinstance(symbol, str):
        return "atom", symbol
    if isinstance(symbol, int):
        return "int", integer_text(symbol)
    if isinstance(symbol, float):
        return "float", repr(symbol)
    if isinstance(symbol, String):
        return "string", symbol.text
    if isinstance(symbol, Nil):
        return ("nil",)
    kind, name, size = symbol
    if kind == LIST:
        return "list", size
    if kind in (VAR, PART):
        return KIND_NAMES[kind], name
    return KIND_NAMES[kind], name, size


def _symbol(entry: Any) -> Symbol:
    if type(entry) is list and len(entry) == 2 and type(entry[1]) is str:
        kind, text = entry  # `match` takes thrice as long
        if kind == "int":
            return parse_integer(text)
        if kind == "float":
            return float(text)
        if kind == "string":
            return String(text)
    match entry:
        case ["nil"]:
            return NIL
        case ["var" | "part" as kind, number] if _is_count(number):
            return StructureSymbol(KIND_NAMES.index(kind), number)
        case ["list", length] if _is_count(length):
            return StructureSymbol(LIST, None, length)
        case ["link", number, items] if _is_count(number) and _is_count(items):
            return StructureSymbol(LINK, number, items)
        case ["functor" | "fact" | "rule" as kind, str(name), arity] if _is_count(arity):
            return StructureSymbol(KIND_NAMES.index(kind), name, arity)
    raise ModelError(f"{json.dumps(entry)[:80]} is not a symbol")


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < 1 << 48
