"""What a program declares beside its clauses: operators, flags and the properties of predicates."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, Literal, TypeAlias

from fraclog.prolog.errors import TermError
from fraclog.prolog.syntax.indicators import (
    expect,
    indicated_key,
    meta_character,
    parts_of,
    split_module,
    table_entry,
    wrong_type,
)
from fraclog.prolog.syntax.operators import FIXITY, OperatorRow, Operators, check_operator
from fraclog.prolog.terms import NIL, Key, Term, deref, key_of
from fraclog.prolog.terms.walks import unroll
from fraclog.support.errors import FileError, FraclogError

FLAGS = {
    "double_quotes": ("string", "codes", "chars", "atom"),
    "unknown": ("error", "fail", "warning"),
}
"""The flags that belong to a program, each with its values, of which the first is the default."""

GLOBAL_MODULES = frozenset({"user", "system"})
"""The modules whose predicates are stored under their own names."""

Kind: TypeAlias = Literal["operator", "flag", "dynamic", "multifile", "tabled", "meta", "name"]
Declared: TypeAlias = dict[tuple[Kind, Any], Any]
"""Declarations as data: the value given to each subject, under its kind."""


class EarlierDeclarations:
    """The declarations as they were at one moment, kept without copying them all.

    Args:
        declared: Those in force. New ones go at its end, and none is ever taken out of it.
        recent: Those that count as recent.

    Attributes:
        replaced: The earlier value of each one that has since been given another.
    """

    def __init__(self, declared: Declared, recent: Declared) -> None:
        self._declared, self._size = declared, len(declared)
        self.recent = dict(recent)
        self.replaced: Declared = {}

    def note(self, declared: Declared, subject: tuple[Kind, Any]) -> None:
        """Remember the value of `subject`, which is about to be replaced in `declared`."""
        if declared is self._declared:
            self.replaced.setdefault(subject, declared[subject])

    def declared(self) -> Declared:
        """Every declaration that was in force, in order."""
        declared = dict(islice(self._declared.items(), self._size))
        return declared | {key: old for key, old in self.replaced.items() if key in declared}


class Declarations:
    """The declarations in force. Its attributes are for reading; `declare` changes them.

    Attributes:
        operators: The operator table: that of `user`, with that of `source_module` laid over it.
        source_module: The module whose text is being read, or else `user`.
        dynamic: The predicates that fail, and are not unknown, while they have no clauses.
        dynamic_arities: Every arity that one of those has, or has had.
        multifile: The predicates to which several files may give rules.
        tabled: Each tabled predicate's modes, such as `("_", "_", "min")`, or None if it has none.
        meta: The meta specifications of the program's predicates; see meta_arguments.py.
        names: For a module and a predicate that it has or imports, the name that it is stored by.
        version: A number that rises whenever the same text might read as another term.
        count: A number that rises with every change.
        recent: The declarations since the last `take_recent`, even those that changed nothing.
        redeclared: The predicates whose calls may have changed in meaning. The engine takes them
            out as it links them anew.

    >>> declarations = Declarations()
    >>> declarations.declare_dynamic((",", ("/", "p", 1), ("//", "q", 0)))
    >>> sorted(declarations.dynamic)
    [('p', 1), ('q', 2)]
    """

    def __init__(self) -> None:
        self.operators = Operators()
        self.source_module = "user"
        self.dynamic: set[Key] = set()
        self.dynamic_arities: set[int] = set()
        self.multifile: set[Key] = set()
        self.tabled: dict[Key, tuple[str, ...] | None] = {}
        self.meta: dict[Key, str] = {}
        self.names: dict[tuple[str, Key], str] = {}
        self.version = 0
        self.count = 0
        self.recent: Declared = {}
        self.redeclared: set[Key] = set()
        self._declared: Declared = {}
        self._user_operators = Operators()
        self._operator_rows: dict[str, dict[tuple[str, str, str], OperatorRow]] = {}
        """The operators that each module has declared."""
        self._remembered: list[EarlierDeclarations] = []

    def declare(self, kind: Kind, subject: Any, value: Any = True) -> None:
        """Make one declaration.

        Args:
            kind: Which attribute it changes.
            subject: What it is about, which for most kinds is a predicate.
            value: What it says, for the kinds that say more than that the subject is such.
        """
        if self._declared.get((kind, subject), value) != value:
            for earlier in self._remembered:
                earlier.note(self._declared, (kind, subject))
        if kind == "operator":
            self._operator_rows.setdefault(subject[2], {})[subject] = value
            if subject[2] == "user":
                self._user_operators.define(*value)
            if subject[2] in ("user", self.source_module):
                self.operators.define(*value)
        elif kind == "dynamic":
            self.dynamic.add(subject)
            self.dynamic_arities.add(subject[1])
            self.redeclared.add(subject)
        elif kind == "multifile":
            self.multifile.add(subject)
        elif kind == "tabled":
            self.tabled[subject] = value
            self.redeclared.add(subject)
        elif kind == "meta":
            self.meta[subject] = value
        elif kind == "name":
            self.names[subject] = value
            if subject[0] == "user":
                self.redeclared.add(subject[1])
        self.version += kind in ("operator", "flag")
        self.count += 1
        self._declared[kind, subject] = self.recent[kind, subject] = value

    @property
    def declared(self) -> Declared:
        """Every declaration in force."""
        return dict(self._declared)

    @contextmanager
    def remembering(self) -> Iterator[EarlierDeclarations]:
        """Yield the declarations as they are now, to which `restore` can go back inside it."""
        outer, earlier = self._remembered, EarlierDeclarations(self._declared, self.recent)
        try:
            self._remembered = [*outer, earlier]
            yield earlier
        finally:
            self._remembered = outer

    def restore(self, earlier: EarlierDeclarations) -> None:
        """Undo every change since the `earlier` declarations."""
        self.reset(earlier.declared())
        self.recent = dict(earlier.recent)

    def take_recent(self) -> Declared:
        """The `recent` declarations, which then no longer count as such."""
        recent, self.recent = self.recent, {}
        return recent

    def update(self, declared: Mapping[tuple[Kind, Any], Any]) -> None:
        """Make these declarations too."""
        for (kind, subject), value in declared.items():
            self.declare(kind, subject, value)

    def reset(self, declared: Declared) -> None:
        """Put just these declarations in force. None of them counts as recent."""
        if not self._declared.items() <= declared.items():
            imported = (key for module, key in self.names if module == "user")
            self.redeclared.update(self.dynamic, self.tabled, imported)
            self.operators, self._user_operators = Operators(), Operators()
            self.version, self.count = self.version + 1, self.count + 1
            for properties in self.dynamic, self.multifile, self.tabled, self.meta, self.names:
                properties.clear()
            self._declared, self._operator_rows = {}, {}
        if len(declared) > len(self._declared):
            self.update(
                {key: value for key, value in declared.items() if key not in self._declared}
            )
        self.recent = {}

    def read_in(self, module: str) -> None:
        """Make `module` the source module, whose own operators and double_quotes are in force."""
        module, old = _scope(module), self.source_module
        self.source_module = module
        if module != old and self._operator_rows:
            self.operators = self._user_operators.copy()
            for operator in self.operators_of(module) if module != "user" else ():
                self.operators.define(*operator)
        self.version += module != old

    def operators_of(self, module: str) -> list[OperatorRow]:
        """The operators that have been declared in `module`, in order."""
        return list(self._operator_rows.get(module, {}).values())

    def declare_operator(self, module: str, operator: OperatorRow) -> None:
        """Declare one `operator` in `module`."""
        _, kind, name = operator
        check_operator(*operator)
        self.declare("operator", (name, FIXITY[kind], _scope(module)), operator)

    @property
    def double_quotes(self) -> str:
        """What text in double quotes reads as."""
        return self._flag("double_quotes")

    @double_quotes.setter
    def double_quotes(self, value: Term) -> None:
        self._set_flag("double_quotes", value)

    @property
    def unknown(self) -> str:
        """What a call of an unknown predicate does."""
        return self._flag("unknown")

    @unknown.setter
    def unknown(self, value: Term) -> None:
        self._set_flag("unknown", value)

    def _flag(self, flag: str) -> str:
        value: str = self._declared.get(("flag", self._flag_subject(flag)), FLAGS[flag][0])
        return value

    def _flag_subject(self, flag: str) -> object:
        is_local = flag == "double_quotes" and self.source_module != "user"
        return (self.source_module, flag) if is_local else flag

    def _set_flag(self, flag: str, value: Term) -> None:
        if type(value) is not str or value not in FLAGS[flag]:
            raise TermError(
                f"{flag} must be one of {', '.join(FLAGS[flag])}",
                ("domain_error", "flag_value", ("+", flag, value)),
            )
        self.declare("flag", self._flag_subject(flag), value)

    def declare_op(self, priority: Term, kind: Term, names: Term) -> None:
        """Do as op/3 does.

        Args:
            priority: An integer from 0 to 1200.
            kind: An atom such as `xfy`.
            names: An atom, or a list of them, which are the source module's unless they name one.
        """
        priority = expect(priority, int, "an operator's priority")
        kind = expect(kind, str, "an operator's type")
        module, names = split_module(self.source_module, names)
        items, tail = unroll(names)
        if tail is not NIL:  # a single name, and no list
            items.append(tail)
        scoped = [split_module(module, item) for item in items]
        for _, name in scoped:
            expect(name, str, "an operator's name")
        for module, name in scoped:
            self.declare_operator(module, (priority, kind, name))

    def declare_dynamic(self, spec: Term) -> None:
        """Do as dynamic/1 does with `spec`: predicate indicators, with commas or in a list."""
        for key in self.indicated_keys(spec, define=True):
            self.declare("dynamic", key)

    def declare_multifile(self, spec: Term) -> None:
        """Do as multifile/1 does with `spec`: predicate indicators, with commas or in a list."""
        for key in self.indicated_keys(spec, define=True):
            self.declare("multifile", key)

    def declare_tabled(self, spec: Term) -> None:
        """Do as table/1 does with `spec`: predicate indicators, or heads with modes."""
        entries = [(module, *table_entry(module, part)) for module, part in parts_of(spec)]
        for module, key, modes in entries:
            self.declare("tabled", self.stored_key(module, key, define=True), modes)

    def declare_meta(self, spec: Term) -> None:
        """Do as meta_predicate/1 does with `spec`: heads such as `twice(2, ?, ?)`."""
        for module, head in parts_of(spec):
            if type(head) is not tuple:
                raise wrong_type(head, "compound", "expected a head, as in twice(2, ?, ?)")
            specification = "".join(meta_character(deref(argument)) for argument in head[1:])
            self.declare("meta", self.stored_key(module, key_of(head), define=True), specification)

    def stored_key(self, module: str, key: Key, *, define: bool = False) -> Key:
        """The stored predicate that a module means by a name and an arity.

        A module's own `p` is stored as `'module:p'`. What it lacks, it takes from `user`.

        Args:
            module: The module's name.
            key: The name and arity, as written.
            define: Whether to make it the module's own, if it has no such predicate yet.
        """
        name, arity = key
        if (module, key) not in self.names:
            if not define or module in GLOBAL_MODULES:
                return self.names.get(("user", key), name), arity
            self.declare("name", (module, key), f"{module}:{name}")
        return self.names[module, key], arity

    def indicated_keys(self, spec: Term, *, define: bool = False) -> list[Key]:
        """The stored predicates that some predicate indicators mean.

        Args:
            spec: Such as `a/1, m:b//2` or `[a/1, m:b//2]`.
            define: As for `stored_key`.
        """
        keys = [(module, indicated_key(part)) for module, part in parts_of(spec)]
        return [self.stored_key(module, key, define=define) for module, key in keys]

    def to_json(self) -> str:
        """The declarations as a saved model keeps them."""
        return json.dumps(
            {
                "operators": self.operators_of("user"),
                "double_quotes": self.double_quotes,
                "unknown": self.unknown,
                "dynamic": sorted(self.dynamic),
                "multifile": sorted(self.multifile),
                "tabled": [[*key, modes] for key, modes in self.tabled.items()],
                "meta": [[name, specification] for (name, _), specification in self.meta.items()],
                "modules": [[module, *key, name] for (module, key), name in self.names.items()],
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
        for flag, values in FLAGS.items():
            if saved.get(flag, values[0]) != values[0]:
                self._set_flag(flag, saved[flag])
        for name, arity in saved["dynamic"]:
            self.declare_dynamic(("/", name, arity))
        for name, arity in saved.get("multifile", ()):
            self.declare_multifile(("/", name, arity))
        for name, arity, modes in saved["tabled"]:
            if modes is not None:
                modes = tuple(expect(mode, str, "a table's mode") for mode in modes)
                if len(modes) != arity:
                    raise ValueError("a table has the wrong number of modes")
            self.declare("tabled", indicated_key(("/", name, arity)), modes)
        for name, specification in saved.get("meta", ()):
            arity = len(expect(specification, str, "a meta specification"))
            self.declare("meta", indicated_key(("/", name, arity)), specification)
        for module, name, arity, stored in saved.get("modules", ()):
            subject = expect(module, str, "a module"), indicated_key(("/", name, arity))
            self.declare("name", subject, expect(stored, str, "a predicate's name"))


def _scope(module: str) -> str:
    return "user" if module in GLOBAL_MODULES else module
