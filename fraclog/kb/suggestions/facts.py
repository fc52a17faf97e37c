"""A program's ground facts, read from its discs as rows for the planes.

The rows last only as long as the job that needs them: no table of facts is kept beside the model.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import numpy as np

from fraclog.iraam.symbols import FACT, StructureSymbol, Symbol
from fraclog.iraam.trees import clause_terms, flatten_clause
from fraclog.kb.tables.files import read_table
from fraclog.kb.tables.options import TableOptions, is_table
from fraclog.planes.facts import FACT_LEAVES, FactRows, merged, template_of
from fraclog.prolog.store import Store
from fraclog.prolog.terms import Key, Ref, Term, arguments_of, key_of, make_term
from fraclog.prolog.terms.walks import is_ground, subterms
from fraclog.support.arrays import Ints
from fraclog.support.errors import FileError

Numbering: TypeAlias = Callable[[Sequence[Symbol]], Ints]
"""A vocabulary's `add`, or its `find`."""

RULES, WITH_VARIABLES, TOO_LARGE = "rules", "facts with variables", "very large facts"
NEWER = "facts with symbols newer than the planes"


class FactReader:
    """Turns facts into rows, and counts what it cannot.

    Args:
        number: Gives symbols' numbers. A fact with a symbol whose number is -1 is left out.
    """

    def __init__(self, number: Numbering) -> None:
        self._number = number
        self._most_leaves = FACT_LEAVES.value
        self.left_out: Counter[str] = Counter()
        """For each reason that a clause was left out, how many were."""

    def program(self, store: Store) -> FactRows:
        """Every ground fact in `store`."""
        tables = []
        for key, predicate in list(store.predicates.items()):
            if predicate.rules:
                self.left_out[RULES] += len(predicate.rules)
            tables.append(self.stored(store, most_general_goal(key)))
        return merged(*tables)

    def stored(self, store: Store, goal: Term) -> FactRows:
        """The ground facts that unify with a goal, and perhaps a few that do not.

        Args:
            store: The program's clauses.
            goal: An atom or a compound term, with no bound variable in it.
        """
        (name, arity), arguments = key_of(goal), arguments_of(goal)
        predicate = store.predicates.get((name, arity))
        if predicate is None or not predicate.fact_count:
            return {}
        if not (0 < arity < self._most_leaves and predicate.is_flat()):
            return self.terms(make_term(name, found) for _, found in predicate.facts(arguments))
        # Facts that have only constants are read in bulk, and never become terms.
        bound = {
            place: store.codes([argument])
            for place, argument in enumerate(arguments)
            if type(argument) not in (Ref, tuple)
        }
        free = [place for place in range(arity) if place not in bound]
        answers, *columns = predicate.select(1, bound, free)
        codes = np.empty((len(answers), arity), np.int64)
        for place, column in [*bound.items(), *zip(free, columns, strict=True)]:
            codes[:, place] = column
        # Symbols are numbered as the facts first name them, so that the same program gives the
        # same planes whether it comes from its source or from a saved model.
        used, firsts, places = np.unique(codes.ravel(), return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        head = StructureSymbol(FACT, name, arity)
        rows = np.full((len(codes), 1 + arity), self._number([head])[0])
        numbers = np.empty(len(used), np.int64)
        numbers[order] = self._number(store.constants(used[order]))
        rows[:, 1:] = numbers[places].reshape(codes.shape)
        return self._numbered({(head, *[None] * arity): rows})

    def terms(self, facts: Iterable[Term]) -> FactRows:
        """The ground ones among `facts`, each of which is read before the next is asked for."""
        leaves_by_template = defaultdict(list)
        for fact in facts:
            leaves = leaves_of(fact, self._most_leaves)
            if leaves is None:
                self.left_out[TOO_LARGE] += 1
            elif not is_ground(fact):
                self.left_out[WITH_VARIABLES] += 1
            else:
                leaves_by_template[template_of(leaves)].extend(leaves)
        return self._numbered(
            {
                template: self._number(leaves).reshape(-1, len(template))
                for template, leaves in leaves_by_template.items()
            }
        )

    def _numbered(self, facts: FactRows) -> FactRows:
        """The facts all of whose symbols have numbers, each once."""
        usable = {}
        for template, rows in facts.items():
            usable[template] = rows[rows.min(axis=1) >= 0]
            if len(usable[template]) < len(rows):
                self.left_out[NEWER] += len(rows) - len(usable[template])
        return merged(usable)


def leaves_of(fact: Term, most: int) -> list[Symbol] | None:
    """The leaves of a fact's tree, or None if it is too large. A huge fact is not walked whole.

    Args:
        fact: An atom or a compound term.
        most: How many leaves it may have.
    """
    # A list has a cell for each item, so a term has at most twice as many parts as leaves.
    if next(islice(subterms(fact), 2 * most, None), None) is not None:
        return None
    leaves = flatten_clause(fact)
    return leaves if len(leaves) <= most else None


def most_general_goal(key: Key) -> Term:
    """A goal of the predicate `key`, with a fresh variable for each argument."""
    name, arity = key
    return make_term(name, [Ref() for _ in range(arity)])


def holds_triples(path: Path, store: Store) -> bool:
    """Whether a file of test facts is a table of triples, with a relation that a program has.

    Args:
        path: The file.
        store: The program that is to be tested.
    """
    options = TableOptions(triples=True)
    if not is_table(path, options):
        return False
    try:
        table = read_table(path, options, None, lambda key: False)
    except FileError:  # if the file is no other kind of table either, loading it will say why
        return False
    return any(key_of(fact) in store.predicates for fact in clause_terms(table.clauses))


def renamed_for(facts: FactRows, own: FactRows) -> FactRows:
    """A table's facts under the name of the program's table, if it is plain which that is.

    A table's predicate is named after its file, so test.csv and train.csv do not agree.

    Args:
        facts: The facts of a test file.
        own: The program's facts.
    """
    if len(facts) != 1:
        return facts
    ((template, rows),) = facts.items()
    alike = [other for other in own if other[1:] == template[1:]]
    if len(alike) != 1:
        return facts
    renamed = rows.copy()
    renamed[:, 0] = own[alike[0]][0, 0]
    return {alike[0]: renamed}
