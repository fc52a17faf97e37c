"""Numbering symbols, so that arrays can stand for them. A symbol's number is its *code*."""

from collections import ChainMap
from collections.abc import Hashable, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from fraclog.iraam.symbols import (
    CELL,
    CONSTANT,
    LIST,
    PART,
    VAR,
    StructureSymbol,
    Symbol,
    identities,
)
from fraclog.support.arrays import Bools, Growing, Ints

_PERMANENT = (StructureSymbol(VAR, 0), CELL, StructureSymbol(PART))
ANY_VARIABLE, ANY_LIST, ANY_PART = range(len(_PERMANENT))
"""The codes that every table has. Each stands for a whole family of symbols."""

_PLAIN = frozenset({str, int})


class SymbolTable:
    """Each code's symbol, kind and size, and each symbol's code.

    Links and parts are entered without their numbers. There may be millions of them, and a witness
    table knows which link leads where.
    """

    def __init__(self) -> None:
        self.plain_codes: dict[Hashable, int] = {}
        """Those of atoms and integers. The cycle collector skips a dict that has nothing else."""
        self._other_codes: dict[Hashable, int] = {}
        self.values = Growing(object)
        self.kinds = Growing(np.int8)
        self.sizes = Growing(np.int64)
        self.end = 0
        """One more than the highest code that has been given out."""
        self._freed: Ints = np.zeros(0, dtype=np.int64)
        self.intern(_PERMANENT)

    @property
    def codes(self) -> Mapping[Hashable, int]:
        """Every code, by its symbol's `identity`."""
        return ChainMap(self.plain_codes, self._other_codes)

    def code_of(self, key: Hashable) -> int | None:
        """The code of the symbol whose `identity` is `key`, if it has one."""
        return self.plain_codes.get(key) if type(key) in _PLAIN else self._other_codes.get(key)

    def look_up(self, symbols: Sequence[Symbol]) -> Ints:
        """The code of each of `symbols`, or -1 if it has none."""
        return self._codes_of(identities(symbols))

    def intern(self, symbols: Sequence[Symbol]) -> Ints:
        """The code of each of `symbols`. Those that have none are given one."""
        keys = identities(symbols)
        new = dict(zip(keys, symbols, strict=True))
        for known in self.plain_codes, self._other_codes:
            for key in new.keys() & known.keys():
                del new[key]
        if not new:
            return self._codes_of(keys)
        codes = self._enter(list(new.values()))
        # The dictionaries come last, so that an interruption leaves no code without its symbol.
        entries = zip(new, codes.tolist(), strict=True)
        if _PLAIN.issuperset(map(type, new)):
            self.plain_codes.update(entries)
        else:
            for key, code in entries:
                table = self.plain_codes if type(key) in _PLAIN else self._other_codes
                table[key] = code
        return codes if len(new) == len(keys) else self._codes_of(keys)

    def families(self, codes: Ints) -> Ints:
        """`codes`, with all variables as one symbol, and all lists and list cells as another."""
        kinds = self.kinds.array[codes]
        codes = np.where(kinds == VAR, ANY_VARIABLE, codes)
        return np.where(kinds == LIST, ANY_LIST, codes)

    def keep_only(self, used: Bools) -> None:
        """Forget every symbol whose code is not marked in `used`. Its code may be given again."""
        used[: len(_PERMANENT)] = True
        is_used = used.data
        self.plain_codes, self._other_codes = (
            {key: code for key, code in codes.items() if is_used[code]}
            for codes in (self.plain_codes, self._other_codes)
        )
        self._freed = np.flatnonzero(~used)
        self.values.array[self._freed] = None

    def _codes_of(self, keys: Sequence[Hashable]) -> Ints:
        # In a loop that does nothing else, the processor overlaps a large table's waits for memory.
        otherwise = list(map(self._other_codes.get, keys, repeat(-1)))
        codes = list(map(self.plain_codes.get, keys, otherwise))
        return np.fromiter(codes, np.int64, len(keys))

    def _enter(self, symbols: list[Any]) -> Ints:
        reused, self._freed = self._freed[: len(symbols)], self._freed[len(symbols) :]
        start = self.end
        fresh = len(symbols) - len(reused)
        for column in (self.values, self.kinds, self.sizes):
            column.grow_to(start + fresh)
        self.end += fresh
        codes = np.concatenate([reused, np.arange(start, self.end)])

        self.values.array[codes] = np.fromiter(symbols, object, len(symbols))
        self.kinds.array[codes] = CONSTANT
        self.sizes.array[codes] = 0
        if StructureSymbol in set(map(type, symbols)):  # a quick test, for a million constants
            places = [at for at, symbol in enumerate(symbols) if type(symbol) is StructureSymbol]
            self.kinds.array[codes[places]] = [symbols[place].kind for place in places]
            self.sizes.array[codes[places]] = [symbols[place].size for place in places]
        return codes
