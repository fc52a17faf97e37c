"""The bulk route: a run of facts as arrays, without a step of the parser for each token.

pieces.py cuts the text. Each distinct piece is converted once, and numpy matches the brackets.
"""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from fraclog.prolog.store import ANONYMOUS, PrefixRun
from fraclog.prolog.syntax.literals import quote, unquote
from fraclog.prolog.terms import NESTING, NIL, Key, String, Term
from fraclog.support.arrays import Growing, Ints, run_starts, sort_with_order

# The kinds of piece. A closer's kind is its opener's negated, so the sign is the change of depth.
_CONSTANT, _FUNCTOR, _OPEN_LIST, _CLOSE, _CLOSE_LIST = 0, 1, 2, -1, -2

_FIRST_PIECES = {
    ".": _CLOSE,
    "_": _CONSTANT,
    "'": _CONSTANT,
    ")": _CLOSE,
    "]": _CLOSE_LIST,
    "[": _OPEN_LIST,
    "[]": _CONSTANT,
}
"""The pieces that are no names, and their kinds. As constants they are all `[]`, a list's name."""

_FULL_STOP, _UNDERSCORE, _QUOTE = range(3)
"""The numbers of the first three."""

_MOST_IN_CACHE = 1 << 16
"""With more different pieces than this, a dictionary of them outgrows the processor's cache."""

_SLOTS = 1 << 22
"""The places in the table of guesses. With fewer, too many pieces would share one."""


class _PieceNumbers:
    """Numbers pieces in the order in which they first come."""

    def __init__(self) -> None:
        self._known = defaultdict[str, int](itertools.count().__next__)
        self._pieces = Growing(object)
        """The first `_guessable` pieces, by their numbers."""
        self._guessable = 0

    def of(self, pieces: list[str]) -> Ints:
        """The number of each of `pieces`."""
        if len(self._known) <= _MOST_IN_CACHE:
            return self._look_up(pieces)
        recent = self.since(self._guessable)
        self._pieces.write(self._guessable, np.fromiter(recent, object, len(recent)))
        self._guessable += len(recent)
        # A large dictionary waits on memory several times for each piece in turn, where numpy waits
        # for many at once. So guess the last piece that had the same hash, and check the guess.
        slots = np.fromiter(map(hash, pieces), np.int64, len(pieces)) & (_SLOTS - 1)
        numbers: Ints = self._guesses[slots]
        texts = np.fromiter(pieces, object, len(pieces))
        wrong = np.flatnonzero(self._pieces.array[numbers] != texts)
        numbers[wrong] = self._guesses[slots[wrong]] = self._look_up(texts[wrong].tolist())
        return numbers

    def since(self, first: int) -> list[str]:
        """The pieces whose numbers are `first` or more."""
        newest_first = itertools.islice(reversed(self._known), len(self._known) - first)
        return list(newest_first)[::-1]

    @cached_property
    def _guesses(self) -> Ints:
        return np.zeros(_SLOTS, np.int32)

    def _look_up(self, pieces: list[str]) -> Ints:
        return np.fromiter(map(self._known.__getitem__, pieces), np.int32, len(pieces))


class ConstantTable:
    """Converts runs of facts, and numbers their constants.

    Two spellings of one constant, such as `a` and `'a'`, get two numbers.

    Attributes:
        constants: The constant that each number means.
    """

    def __init__(self) -> None:
        self._start()

    def take_constants(self) -> list[Term]:
        """The constants of the runs so far. Later runs are numbered afresh."""
        constants = self.constants
        self._start()
        return constants

    def _start(self) -> None:
        self.constants: list[Term] = [NIL] * len(_FIRST_PIECES)
        self._numbers = _PieceNumbers()
        self._numbers.of(list(_FIRST_PIECES))
        self._kinds = bytearray(kind % 256 for kind in _FIRST_PIECES.values())

    def convert(self, pieces: list[str], quoted: list[str]) -> PrefixRun | None:
        """The facts that some pieces spell, or None if their brackets do not match.

        Args:
            pieces: What `cut` made of a FACTS token, with no operators left in it.
            quoted: The pieces that each `'` among those stands for.
        """
        numbers = self._number(pieces)
        if quoted:
            numbers[numbers == _QUOTE] = self._number(quoted)
        kinds = np.frombuffer(self._kinds, np.int8).take(numbers)
        (stops,) = (numbers == _FULL_STOP).nonzero()
        numbers[numbers == _UNDERSCORE] = ANONYMOUS
        is_node = kinds >= _CONSTANT
        starts = np.concatenate([[0], stops[:-1] + 1])
        if np.count_nonzero(kinds) == 2 * len(stops):  # no brackets but each fact's own
            first_nodes = starts - np.arange(len(starts))
            sizes = np.zeros(len(numbers) - len(stops), np.int32)
            sizes[first_nodes] = stops - starts - 1
            return PrefixRun(numbers.compress(is_node), sizes, first_nodes)
        nested_sizes = _count_arguments(kinds, stops)
        if nested_sizes is None:
            return None
        (nodes,) = is_node.nonzero()
        return PrefixRun(numbers[nodes], nested_sizes[nodes], nodes.searchsorted(starts))

    def keys(self, run: PrefixRun) -> set[Key]:
        """The predicates that a run has facts for."""
        names, arities = run.symbols[run.starts], run.sizes[run.starts]
        changes = run_starts(names) | run_starts(arities)
        pairs = set(zip(names[changes].tolist(), arities[changes].tolist(), strict=True))
        return {(self.constants[name], arity) for name, arity in pairs}

    def renamed(self, run: PrefixRun, names: Mapping[Key, str]) -> PrefixRun:
        """A run whose predicates have new names.

        Args:
            run: The facts.
            names: The new name of each of their predicates.
        """
        heads = zip(run.symbols[run.starts].tolist(), run.sizes[run.starts].tolist(), strict=True)
        pieces = {key: quote(name, "'") + "(" for key, name in names.items()}
        symbols = run.symbols.copy()
        new_heads = [pieces[self.constants[name], arity] for name, arity in heads]
        symbols[run.starts] = self._number(new_heads)
        return run._replace(symbols=symbols)

    def _number(self, pieces: list[str]) -> Ints:
        """The number of each of `pieces`. Those that are new are converted."""
        numbers = self._numbers.of(pieces)
        new = self._numbers.since(len(self.constants))
        self._kinds.extend([piece[-1] == "(" for piece in new])  # _FUNCTOR, or else _CONSTANT
        # Most are atoms that start with a letter from a to z, and so stand for themselves.
        self.constants += [
            piece if "a" <= piece < "{" and piece[-1] != "(" else _constant(piece) for piece in new
        ]
        return numbers


def _constant(piece: str) -> Term:
    """What a piece stands for: a constant, or a functor's name."""
    if piece.isdecimal():
        return int(piece)
    if piece[-1] == "(":
        return unquote(piece[:-1]) if piece[0] == "'" else piece[:-1]
    if piece[0] == "'":
        return unquote(piece)
    if piece[0] == '"':
        return String(unquote(piece))
    if not piece.removeprefix("-")[:1].isdecimal():
        return piece
    return float(piece) if "." in piece else int(piece)


def _count_arguments(kinds: Ints, stops: Ints) -> Ints | None:
    """How many arguments each piece has, or None unless each fact's brackets match."""
    change = np.sign(kinds).astype(np.int64)
    depth_after = np.add.accumulate(change)
    if np.count_nonzero(depth_after <= 0) != len(stops) or depth_after[stops].any():
        return None
    # Operators add to this depth but not to the scanner's, so the grammar has the last word.
    if depth_after.max() > NESTING.value:
        return None
    # Sorted by the depth at which they stand, a term's arguments lie side by side, followed by its
    # closer. The openers keep the same order as their closers, and the facts' own come first.
    _, by_depth = sort_with_order(depth_after - change)
    sorted_kinds = kinds[by_depth]
    (openers,), (closers,) = (sorted_kinds > 0).nonzero(), (sorted_kinds < 0).nonzero()
    if len(openers) != len(closers) or (sorted_kinds[openers] + sorted_kinds[closers]).any():
        return None
    sizes = np.zeros(len(kinds), np.int32)
    first_arguments = np.concatenate([[len(stops)], closers[:-1] + 1])
    sizes[by_depth[openers]] = closers - first_arguments
    return sizes
