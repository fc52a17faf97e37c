"""What a program declares beside its clauses: operators, flags, dynamic and tabled predicates."""

import json
from collections.abc import Iterator
from typing import Any

from fraclog.prolog.errors import TermError
from fraclog.prolog.syntax.operators import Operators
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import CONS, NIL, Key, Ref, Term, deref, key_of
from fraclog.prolog.terms.walks import check_size, is_compound, unqualified, unroll
from fraclog.support.errors import FileError, FraclogError

DOUBLE_QUOTES = ("string", "codes", "chars", "atom")
_MODES = ("first", "last", "min", "max", "sum")
_MAX_ARITY = 1 << 31


class Declarations:
    """The declarations in force.

    `tabled` gives a predicate's modes, such as `("_", "_", "min")`, or None if it has none.

    >>> declarations = Declarations()
    >>> declarations.declare_dynamic((",", ("/", "p", 1), ("//", "q", 0)))
    >>> sorted(declarations.dynamic)
    [('p', 1), ('q', 2)]
    """

    def __init__(self) -> None:
        self.operators = Operators()
        self.dynamic: set[Key] = set()
        self.tabled: dict[Key, tuple[str, ...] | None] = {}
        self._double_quotes = "string"
        self._flag_changes = 0

    @property
    def version(self) -> int:
        """A number that rises whenever the same text might read as another term."""
        return self.operators.version + self._flag_changes

    @property
    def double_quotes(self) -> str:
        """What text in double quotes reads as: one of `DOUBLE_QUOTES`."""
        return self._double_quotes

    @double_quotes.setter
    def double_quotes(self, value: Term) -> None:
        if type(value) is not str or value not in DOUBLE_QUOTES:
            raise TermError(
                f"double_quotes must be one of {', '.join(DOUBLE_QUOTES)}",
                ("domain_error", "flag_value", ("+", "double_quotes", value)),
            )
        self._flag_changes += value != self._double_quotes
        self._double_quotes = value

    def declare_op(self, priority: Term, kind: Term, names: Term) -> None:
        """Do as op/3 does.

        Args:
            priority: An integer from 0 to 1200.
            kind: An atom such as `xfy`.
            names: An atom, or a list of them.
        """
        priority = _expect(priority, int, "an operator's priority")
        kind = _expect(kind, str, "an operator's type")
        items, tail = unroll(unqualified(names))
        if tail is not NIL:  # a single name, and no list
            items.append(tail)
        checked = [_expect(unqualified(item), str, "an operator's name") for item in items]
        for name in checked:
            self.operators.define(priority, kind, name)

    def declare_dynamic(self, spec: Term) -> None:
        """Do as dynamic/1 does.

        Args:
            spec: Predicate indicators, joined by commas or in a list.
        """
        self.dynamic.update(indicated_keys(spec))

    def declare_tabled(self, spec: Term) -> None:
        """Do as table/1 does.

        Args:
            spec: Predicate indicators or moded heads, joined by commas or in a list.
        """
        self.tabled.update([_table_entry(part) for part in _listed(spec)])

    def update(self, other: "Declarations") -> None:
        """Make `other`'s declarations here too."""
        for change in other.operators.changes:
            self.operators.define(*change)
        self.double_quotes = other.double_quotes
        self.dynamic |= other.dynamic
        self.tabled |= other.tabled

    def copy(self) -> "Declarations":
        """The same declarations, to be changed without changing these."""
        twin = Declarations()
        twin.update(self)
        # A copy that takes its original's place must never repeat one of its versions.
        twin.operators.version, twin._flag_changes = self.operators.version, self._flag_changes
        return twin

    def to_json(self) -> str:
        """The declarations as a saved model keeps them."""
        return json.dumps(
            {
                "operators": self.operators.changes,
                "double_quotes": self.double_quotes,
                "dynamic": sorted(self.dynamic),
                "tabled": [[*key, modes] for key, modes in self.tabled.items()],
            }
        )

    @classmethod
    def from_json(cls, text: str) -> "Declarations":
        """The inverse of `to_json`. Anything that it could not have written is a FileError."""
        declarations = cls()
        try:
            declarations._restore(json.loads(text))
        except (FraclogError, ValueError, TypeError, LookupError, RecursionError) as error:
            raise FileError(f"the saved declarations are damaged ({error})") from error
        return declarations

    def _restore(self, saved: Any) -> None:
        for priority, kind, name in saved["operators"]:
            self.declare_op(priority, kind, name)
        self.double_quotes = saved["double_quotes"]
        for name, arity in saved["dynamic"]:
            self.dynamic.add(indicated_key(("/", name, arity)))
        for name, arity, modes in saved["tabled"]:
            if modes is not None:
                modes = tuple(_expect(mode, str, "a table's mode") for mode in modes)
                if len(modes) != arity:
                    raise ValueError("a table has the wrong number of modes")
            self.tabled[indicated_key(("/", name, arity))] = modes


def indicated_keys(spec: Term) -> list[Key]:
    """The predicates in `a/1, b//2` or `[a/1, b//2]`."""
    return [indicated_key(part) for part in _listed(spec)]


def _listed(spec: Term) -> Iterator[Term]:
    check_size(spec)
    pending = [spec]
    while pending:
        part = unqualified(pending.pop())
        if is_compound(part, ",", 2) or is_compound(part, CONS, 2):
            pending += [part[2], part[1]]
        elif is_compound(part, "as", 2):  # the options after `as` tune SWI-Prolog's engine
            pending.append(part[1])
        elif part is not NIL:
            yield part


def _is_indicator(term: Term) -> bool:
    return is_compound(term, "/", 2) or is_compound(term, "//", 2)


def indicated_key(indicator: Term) -> Key:
    """The predicate that `name/arity` or `name//arity` stands for."""
    indicator = unqualified(indicator)
    if not _is_indicator(indicator):
        raise _wrong_type(indicator, "predicate_indicator", "expected Name/Arity, as in parent/2")
    name = _expect(unqualified(indicator[1]), str, "a predicate's name")
    arity = _expect(indicator[2], int, "an arity")
    if arity < 0:
        formal = ("domain_error", "not_less_than_zero", arity)
        raise TermError("an arity cannot be negative", formal)
    if arity >= _MAX_ARITY:
        raise TermError("this arity is too large", ("representation_error", "max_arity"))
    # A grammar rule's predicate has two more arguments than its nonterminal.
    return name, arity + (2 if indicator[0] == "//" else 0)


def _table_entry(spec: Term) -> tuple[Key, tuple[str, ...] | None]:
    if type(spec) is str:
        return key_of(spec), None
    if type(spec) is not tuple or _is_indicator(spec):
        return indicated_key(spec), None
    modes = tuple(_mode(deref(argument)) for argument in spec[1:])
    return key_of(spec), None if set(modes) == {"_"} else modes


def _mode(mode: Term) -> str:
    if type(mode) is Ref or mode in ("index", "+"):
        return "_"
    if mode == "-":
        return "first"
    if mode in _MODES or is_compound(mode, "lattice", 1) or is_compound(mode, "po", 1):
        return write_term(mode)
    raise TermError(
        f"a table's mode must be _, {', '.join(_MODES)}, lattice(PI) or po(PI)",
        ("domain_error", "tabled_mode", mode),
    )


def _expect(term: Term, kind: type, what: str) -> Any:
    term = deref(term)
    if type(term) is not kind:
        name = "atom" if kind is str else "integer"
        raise _wrong_type(term, name, f"{what} must be an {name}")
    return term


def _wrong_type(term: Term, expected: str, message: str) -> TermError:
    formal = "instantiation_error" if type(term) is Ref else ("type_error", expected, term)
    return TermError(message, formal)
