"""A predicate of the library as the resolver takes it: rules that are in no store."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from fraclog.prolog.engine.linking import Linker, Procedure
from fraclog.prolog.engine.procedures import Definition
from fraclog.prolog.store import Predicate, StoredRule
from fraclog.prolog.terms import Key, Term


@dataclass(eq=False)
class _LibraryRules:
    """As much of a `Predicate` as a definition uses when there are no facts and no changes."""

    rules: list[StoredRule]
    fact_count: int = 0
    version: int = 0

    @property
    def rule_count(self) -> int:
        return len(self.rules)

    def rules_for(self, arguments: Sequence[Term]) -> list[StoredRule]:
        return self.rules


def library_procedure(key: Key, rules: list[StoredRule], link: Linker) -> Procedure:
    """The procedure of a predicate of the library.

    Args:
        key: Its name and arity.
        rules: Its clauses in order, with the body `true` for a fact.
        link: Finds the procedures that they call.
    """
    definition = Definition(key, cast(Predicate, _LibraryRules(rules)), link, is_library=True)
    return Procedure(definition.enter, definition)
