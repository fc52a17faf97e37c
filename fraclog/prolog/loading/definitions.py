"""The clauses of one file on their way to the store.

They wait here until a goal needs them or the file ends, so that they are packed in bulk.
"""

from collections.abc import Callable
from itertools import chain

from fraclog.prolog.loading.admission import indicator_text
from fraclog.prolog.loading.host import Host, Summary, WrittenClause
from fraclog.prolog.loading.modules import (
    asserted_within,
    resolve_body,
    stored_head,
    with_callers_module,
)
from fraclog.prolog.loading.single_sided import no_matching_rule
from fraclog.prolog.store import Clauses, PrefixRun
from fraclog.prolog.syntax.characters import SYMBOLS
from fraclog.prolog.syntax.declarations import GLOBAL_MODULES
from fraclog.prolog.syntax.indicators import split_module
from fraclog.prolog.syntax.operators import Operators
from fraclog.prolog.syntax.runs import ConstantTable
from fraclog.prolog.terms import CONS, NIL, Key, Ref, Term, key_of
from fraclog.prolog.terms.walks import is_compound

_SIGNS = {name for _, _, name in Operators() if name[0] in SYMBOLS}
_LISTS = {(NIL, 0), (CONS, 2)}


class Definitions:
    """Takes a file's clauses, gives them their stored names, and hands them to the host.

    Args:
        host: The program that is being loaded.
        summary: Where the file's predicates and variable names are noted.
        warn: Warns of the clause that is being read.
    """

    def __init__(self, host: Host, summary: Summary, warn: Callable[[str], None]) -> None:
        self._host, self._summary, self._warn = host, summary, warn
        self._declarations = host.engine.declarations
        self.table = ConstantTable()
        self.stored_keys: dict[tuple[str, Key], Key | None] = {}
        """For each module's predicate that has clauses here, its key; None if it is built in."""
        self._single_sided: dict[Key, None] = {}
        self._waiting: list[PrefixRun | Term] = []
        self._with_rules: set[Key] = set()
        self._unresolved: list[tuple[int, str, list[WrittenClause], int]] = []
        """For each waiting rule of a module: its place, the module, and its written twin."""

    def add(self, module: str, clause: Term, variables: dict[str, Ref], place: str) -> Key | None:
        """Take one clause, and return its stored predicate, or None if it is left out.

        Args:
            module: The module in which it was written.
            clause: As `as_clause` gives it.
            variables: Its named variables.
            place: Its `file:line`.
        """
        is_rule = type(clause) is tuple and clause[0] == ":-" and len(clause) == 3
        written_head = clause[1] if is_rule else clause
        owner, head = split_module(module, written_head)
        written_key = key_of(head)
        if written_key in _LISTS:
            self._warn("a list cannot be the head of a rule, so this one is left out")
            return None
        key = self._stored_key(owner, written_key)
        if key is None:
            return None
        if head is not written_head or key != written_key:
            head = stored_head(self._declarations, owner, head, define=True)
            clause = (":-", head, clause[2]) if is_rule else head
        if key in self._declarations.meta:
            clause = with_callers_module(self._declarations.meta[key], clause)
            is_rule = is_compound(clause, ":-", 2)
        if is_rule or variables:
            written = self._summary.written.setdefault(key, [])
            if is_rule and module not in GLOBAL_MODULES:
                self._unresolved.append((len(self._waiting), module, written, len(written)))
            written.append(WrittenClause(clause, variables, place))
        if is_rule:
            self._with_rules.add(key)
        self._waiting.append(clause)
        return key

    def note_single_sided(self, key: Key) -> None:
        """Note that a stored predicate's rules were written with `=>`."""
        self._single_sided[key] = None

    def add_run(self, module: str, run: PrefixRun, keys: set[Key]) -> bool:
        """Take a run of facts, unless one earns a warning, which needs a line to point to.

        Args:
            module: The module in which it was written.
            run: The facts, numbered by `table`.
            keys: Their predicates.
        """
        if any(self._needs_attention(module, key) for key in keys):
            return False
        stored = {key: (self._stored_key(module, key) or key)[0] for key in keys}
        if any(name != key[0] for key, name in stored.items()):
            run = self.table.renamed(run, stored)
        self._waiting.append(run)
        return True

    def flush(self, is_settled: Callable[[Key], bool] | None = None) -> None:
        """Put the waiting clauses in the store.

        Args:
            is_settled: Tells the predicates that a module will never define if it has not by now.
                By default they are those that no program may define.
        """
        is_settled = is_settled or self._host.engine.is_reserved
        for place, module, written, twin in self._unresolved:
            _, head, body = self._waiting[place]
            body = resolve_body(self._declarations, module, head, body, is_settled)
            self._waiting[place] = (":-", head, body)
            written[twin] = written[twin]._replace(clause=self._waiting[place])
        clauses, with_rules = Clauses(self._waiting, self.table.take_constants()), self._with_rules
        self._waiting, self._with_rules, self._unresolved = [], set(), []
        if clauses.items:
            self._host.add(clauses, with_rules)

    def finish(self) -> None:
        """Store what is left, at the end of the file."""
        self._waiting += map(no_matching_rule, self._single_sided)
        if not self._host.problems:
            self.flush(self._settled_test() if self._summary.module else None)

    def _settled_test(self) -> Callable[[Key], bool]:
        """A whole module means the library's predicate, unless it defines or asserts its own."""
        written = chain.from_iterable(self._summary.written.values())
        asserted = {key for each in written for key in asserted_within(each.clause)}
        engine = self._host.engine
        return lambda key: engine.is_reserved(key) if key in asserted else engine.is_system(key)

    def _needs_attention(self, module: str, key: Key) -> bool:
        if (module, key) in self.stored_keys:
            return self.stored_keys[module, key] is None
        return self._concern(key) is not None or self._is_imported(module, key)

    def _stored_key(self, module: str, key: Key) -> Key | None:
        if (module, key) not in self.stored_keys:
            self.stored_keys[module, key] = self._define(module, key)
        return self.stored_keys[module, key]

    def _define(self, module: str, key: Key) -> Key | None:
        """Take note of a predicate at its first clause in this file."""
        if concern := self._concern(key):
            self._warn(concern)
        if self._host.engine.is_reserved(key):
            return None
        if self._is_imported(module, key):
            self._override_import(module, key)
        stored = self._declarations.stored_key(module, key, define=True)
        if module in GLOBAL_MODULES and stored == key:
            self._summary.note_defined(key)
        return stored

    def _concern(self, key: Key) -> str | None:
        if self._host.engine.is_reserved(key):
            return (
                f"{indicator_text(key)} is built in, so these clauses for it are left out; "
                "to use them, give the predicate another name"
            )
        if key[0] in _SIGNS and key[1] in (1, 2):
            return (
                f"this clause defines the operator {indicator_text(key)}; "
                f"a name with {key[0]} in it needs quotes"
            )
        return None

    def _is_imported(self, module: str, key: Key) -> bool:
        """Whether a module has this predicate from another, which does not share it."""
        stored = self._declarations.names.get((module, key))
        if stored is None or (stored, key[1]) in self._declarations.multifile:
            return False
        if module == "user":
            return stored != key[0] or not self._host.user_defines(key)
        is_exported = module == self._summary.module and key in self._summary.exports
        return stored != f"{module}:{key[0]}" and not is_exported

    def _override_import(self, module: str, key: Key) -> None:
        self._warn(f"this definition of {indicator_text(key)} overrides the one that was imported")
        if module == "user":
            self._summary.note_defined(key)
            self.flush()
            self._host.vacate(key)
        own_name = key[0] if module == "user" else f"{module}:{key[0]}"
        self._declarations.declare("name", (module, key), own_name)
