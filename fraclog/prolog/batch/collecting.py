"""All the solutions of a conjunction of facts and tests at once, for findall/3 and its kin."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

import numpy as np

from fraclog.prolog.batch.joins import EMPTY_ANSWER, Bindings, Selectable, conjoin
from fraclog.prolog.batch.literals import INEQUALITIES, Literal
from fraclog.prolog.batch.unfolding import Conjunct, unfold
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.procedures import MOST_COMPILED_FACTS
from fraclog.prolog.engine.registry import TESTS
from fraclog.prolog.engine.state import DECLINED, BulkOutcome
from fraclog.prolog.errors import IsoError
from fraclog.prolog.store import Store
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.walks import is_small, variables
from fraclog.support.arrays import Ints
from fraclog.support.budget import CELL_BYTES, paced, reserve_more

_ROWS_TO_REPAY_A_BATCH = 100
"""To put one batch to the store costs about as much as so many single calls and answers."""


def collect_in_bulk(m: PrologMachine, template: Term, goal: Term) -> BulkOutcome:
    """The instances of a template for each solution of a goal, in Prolog's order.

    Args:
        m: The query that asks.
        template: The template, with no bound variable in it.
        goal: The goal, likewise. It must unfold to tests and calls of facts, some in a large table.
    """
    store = m.engine.store
    conjuncts = unfold(goal, m.engine, lambda key: None, TESTS) or []
    sizes = [store.predicates[each.goal.key].fact_count for each in conjuncts if each.relation]
    if max(sizes, default=0) <= MOST_COMPILED_FACTS or not _is_safe(conjuncts, template):
        return DECLINED
    steps = [_step(m, conjunct) for conjunct in conjuncts]
    found: list[Term] = []
    try:
        with store.keeping_codes():
            for _, bindings in conjoin(EMPTY_ANSWER, steps, store):
                reserve_more((len(found) + bindings.size) * CELL_BYTES)
                found += _instances(template, bindings, store)
    except IsoError:  # the resolver will raise the one that comes first, and name its rule
        return DECLINED
    rows = sum(relation.rows for _, relation in steps if type(relation) is _Metered)
    return BulkOutcome(found, has_paid=rows > _ROWS_TO_REPAY_A_BATCH * len(sizes))


def _is_safe(conjuncts: list[Conjunct], template: Term) -> bool:
    """Whether earlier facts give a constant to each variable of a test, and of the template."""
    known: set[Ref] = set()

    def is_known(term: Term) -> bool:
        return is_small(term) and known.issuperset(variables(term))

    for goal, relation, _ in conjuncts:
        if relation is not None:
            known.update(goal.variables)
        elif not is_known(("", *goal.arguments)):
            return False
    return is_known(template)


def _step(m: PrologMachine, conjunct: Conjunct) -> tuple[Literal, Selectable | None]:
    """A conjunct as `conjoin` takes it."""
    goal, relation, _ = conjunct
    if relation is not None:
        return goal, _Metered(relation)
    if goal.key in INEQUALITIES and len(goal.variables) == 2:  # their codes tell
        return goal, None
    test = _Test(m, goal)
    return Literal(goal.key, test.variables), test


class _Metered:
    """Some facts, with a count of the goals that they were given and of the answers."""

    def __init__(self, facts: Selectable) -> None:
        self._facts = facts
        self.rows = 0

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        columns = self._facts.select(count, bound, wanted)
        self.rows += count + len(columns[0])
        return columns


class _Test:
    """A built-in test as a relation over its variables. It is run once for each row."""

    def __init__(self, m: PrologMachine, goal: Literal) -> None:
        self._machine = m
        self._goal = goal
        self.variables = tuple(variables(("", *goal.arguments)))

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        m, test = self._machine, TESTS[self._goal.key]
        rows = Bindings(count, {self.variables[place]: codes for place, codes in bound.items()})
        columns = [_instances(term, rows, m.engine.store) for term in self._goal.arguments]
        return [np.flatnonzero(np.fromiter(paced(map(test, repeat(m), *columns)), bool, count))]


def _instances(term: Term, bindings: Bindings, store: Store) -> Iterable[Term]:
    """What a small term comes to in each of the partial answers."""
    if type(term) is Ref:
        return store.constants(bindings.columns[term])
    if type(term) is tuple:
        return zip(*(_instances(part, bindings, store) for part in term), strict=True)
    return repeat(term, bindings.size)
