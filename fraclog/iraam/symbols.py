"""What a disc can carry: a constant, or a symbol that gives a clause its structure."""

import json
from collections.abc import Hashable, Sequence
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np

from fraclog.prolog.terms import CONS, NIL, Nil, String
from fraclog.prolog.terms.integers import integer_text, parse_integer
from fraclog.support.arrays import Growing, Ints
from fraclog.support.collector import collector_paused
from fraclog.support.errors import ModelError

CONSTANT, VAR, FUNCTOR, LIST, LINK, FACT, RULE, PART = range(8)
"""The kinds of symbol. Those from FACT on are heads."""

KIND_NAMES: Final = ("constant", "var", "functor", "list", "link", "fact", "rule", "part")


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
    return list(map(identity, symbols)) if float in set(map(type, symbols)) else symbols


class SymbolTable:
    """Symbols by their *codes*, with each one's kind and size in arrays for bulk work."""

    def __init__(self) -> None:
        self.codes: dict[Hashable, int] = {}
        self.values = Growing(object)
        self.kinds = Growing(np.int8)
        self.sizes = Growing(np.int64)
        self._count = self._parts = 0
        self.any_variable, self.any_list = self.intern(StructureSymbol(VAR, 0)), self.intern(CELL)

    def __len__(self) -> int:
        return self._count

    def intern(self, symbol: Symbol) -> int:
        """The code of `symbol`, which is given one if it is new."""
        code = self.codes.get(identity(symbol))
        if code is None:
            code = self.codes[identity(symbol)] = self._append(symbol)
        return code

    def intern_all(self, symbols: Sequence[Symbol]) -> Ints:
        """The code of each of `symbols`, as `intern` gives it."""
        keys = identities(symbols)
        # Each key takes the code of its place; a repeated or known one leaves that code unused.
        numbers = range(self._count, self._count + len(keys))
        self._extend(symbols)
        return np.fromiter(map(self.codes.setdefault, keys, numbers), np.int64, len(keys))

    def new_links(self, items: Sequence[int]) -> range:
        """The codes of new links, each followed by its part's head.

        Args:
            items: How many items each link stands for.
        """
        structural, start = list[StructureSymbol](), self._count
        for number, size in enumerate(items, self._parts):
            structural += StructureSymbol(LINK, number, size), StructureSymbol(PART, number)
        if len(structural) > 8:
            self._extend(structural)
        else:
            for symbol in structural:
                self._append(symbol)
        return range(start, self._count)

    def link_to(self, part: int) -> int:
        """The code of the link that `new_links` made together with the code `part`."""
        return part - 1

    def families(self, codes: Ints) -> Ints:
        """`codes`, with all variables as one symbol, and all lists and list cells as another."""
        kinds = self.kinds.array[codes]
        codes = np.where(kinds == VAR, self.any_variable, codes)
        return np.where(kinds == LIST, self.any_list, codes)

    def _append(self, symbol: Symbol) -> int:
        code = self._count
        self.values.put(code, symbol)
        self.kinds.put(code, symbol.kind if type(symbol) is StructureSymbol else CONSTANT)
        self.sizes.put(code, symbol.size if type(symbol) is StructureSymbol else 0)
        if type(symbol) is StructureSymbol and symbol.kind in (LINK, PART):
            self._parts = max(self._parts, symbol.name + 1)
        self._count += 1
        return code

    def _extend(self, symbols: Sequence[Symbol]) -> Ints:
        start, count = self._count, len(symbols)
        kinds, sizes = np.zeros(count, np.int8), np.zeros(count, np.int64)
        places = [place for place, symbol in enumerate(symbols) if type(symbol) is StructureSymbol]
        structural: list[Any] = [symbols[place] for place in places]
        kinds[places], sizes[places] = [m.kind for m in structural], [m.size for m in structural]
        numbers = [symbol.name + 1 for symbol in structural if symbol.kind in (LINK, PART)]
        self._parts = max([self._parts, *numbers])
        self.values.write(start, np.fromiter(symbols, object, count))
        self.kinds.write(start, kinds)
        self.sizes.write(start, sizes)
        self._count += count
        return np.arange(start, start + count)


@collector_paused()
def symbols_to_json(symbols: Sequence[Symbol]) -> bytes:
    """`symbols` as the JSON list that a model's file holds (docs/formats.md)."""
    return json.dumps([_entry(symbol) for symbol in symbols], separators=(",", ":")).encode()


@collector_paused()
def symbols_from_json(data: bytes) -> list[Symbol]:
    """The symbols in `data`, the JSON list of a model's file. Raises ModelError if it is bad."""
    try:
        entries = json.loads(data)
        if type(entries) is not list:
            raise ModelError("its symbols are not a list")
        return [_symbol(entry) for entry in entries]
    except (ValueError, RecursionError) as error:
        raise ModelError(f"its symbols cannot be read ({error})") from None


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
        kind, text = entry  # nearly every symbol of a large model; `match` takes thrice as long
        if kind == "atom":
            return text  # type: ignore[no-any-return]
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
