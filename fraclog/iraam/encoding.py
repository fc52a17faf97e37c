"""The distributed code of a clause (Levy and Pollack, section 4): a point that decodes to it."""

from collections.abc import Iterator

from fraclog.iraam.margin import best_point
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.symbols import identity
from fraclog.iraam.trees import flatten_clause, is_rule, predicate_of
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term
from fraclog.support.errors import FraclogError


def encode(store: FractalStore, clause: Term) -> tuple[float, float]:
    """The point that most firmly decodes to the first variant of `clause` in `store`."""
    wanted = list(map(identity, flatten_clause(clause)))
    for clause_id, candidate in _candidates(store, clause):
        if list(map(identity, flatten_clause(candidate))) == wanted:
            point, _ = best_point(store.tree(predicate_of(clause), clause_id))
            return point
    raise FraclogError(f"the model does not hold {write_term(clause, max_depth=10)}")


def _candidates(store: FractalStore, clause: Term) -> Iterator[tuple[int, Term]]:
    """The stored clauses that may be variants of `clause`, with their ids."""
    if type(clause) not in (str, tuple):
        return
    name, arity = key = predicate_of(clause)
    predicate = store.predicates.get(key)
    if predicate is None:
        return
    if is_rule(clause):
        for rule in predicate.rules:
            yield rule.clause_id, (":-", rule.head, rule.body)
    else:
        for clause_id, arguments in predicate.facts(clause[1:] if arity else ()):
            yield clause_id, (name, *arguments) if arity else name
