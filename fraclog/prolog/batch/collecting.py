"""All the solutions of a conjunction of facts at once, for findall/3 and its kin."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

from fraclog.prolog.batch.joins import EMPTY_ANSWER, Bindings, Selectable, conjoin
from fraclog.prolog.batch.literals import is_safe
from fraclog.prolog.batch.unfolding import unfold
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.engine.procedures import MOST_COMPILED_FACTS
from fraclog.prolog.engine.state import BulkOutcome
from fraclog.prolog.store import Predicate, Store
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.walks import is_small, variables
from fraclog.support.arrays import Ints
from fraclog.support.budget import CELL_BYTES, reserve_more

_ROWS_TO_REPAY_A_BATCH = 100
"""To put one batch to the store costs about as much as so many single calls and answers."""


def collect_in_bulk(engine: Engine, template: Term, goal: Term) -> BulkOutcome:
    """The instances of a template for each solution of a goal, in Prolog's order.

    Args:
        engine: The engine.
        template: The template, with no bound variable in it.
        goal: The goal, likewise. It must unfold to calls of facts, some in a large table.
    """
    store = engine.store
    conjuncts = unfold(goal, engine, lambda key: None) or []
    tables = {each.goal.key: store.predicates[each.goal.key] for each in conjuncts if each.relation}
    is_large = any(table.fact_count > MOST_COMPILED_FACTS for table in tables.values())
    literals = [conjunct.goal for conjunct in conjuncts]
    if not (is_large and is_small(template) and is_safe(literals, variables(template))):
        return BulkOutcome(None, has_paid=False)
    metered = [_Metered(tables[each.key]) if each.key in tables else None for each in literals]
    found: list[Term] = []
    with store.keeping_codes():
        for _, bindings in conjoin(EMPTY_ANSWER, list(zip(literals, metered, strict=True)), store):
            reserve_more((len(found) + bindings.size) * CELL_BYTES)
            found += _instances(template, bindings, store)
    rows = [relation.rows for relation in metered if relation]
    return BulkOutcome(found, has_paid=sum(rows) > _ROWS_TO_REPAY_A_BATCH * len(rows))


class _Metered(Selectable):
    """A predicate's facts, with a count of the goals that they were given and of the answers."""

    def __init__(self, predicate: Predicate) -> None:
        self._predicate = predicate
        self.rows = 0

    def select(self, count: int, bound: Mapping[int, Ints], wanted: Sequence[int]) -> list[Ints]:
        columns = self._predicate.select(count, bound, wanted)
        self.rows += count + len(columns[0])
        return columns


def _instances(term: Term, bindings: Bindings, store: Store) -> Iterable[Term]:
    if type(term) is Ref:
        return store.constants(bindings.columns[term])
    if type(term) is tuple:
        return zip(*(_instances(part, bindings, store) for part in term), strict=True)
    return repeat(term, bindings.size)
