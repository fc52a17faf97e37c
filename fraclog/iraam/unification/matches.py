"""A goal's matches: the held trees that its discs lead to, and whose clauses unify with it."""

from collections.abc import Container, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

import numpy as np
from shapely import Geometry

from fraclog.geometry.regions import tree_region
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.model import Model
from fraclog.iraam.symbols import (
    CELL,
    FACT,
    FUNCTOR,
    RULE,
    VAR,
    StructureSymbol,
    Symbol,
    identities,
    identity,
)
from fraclog.iraam.trees import flatten_clause, is_rule, predicate_of
from fraclog.iraam.unification.links import Links
from fraclog.iraam.unification.search import BATCH, FoundTree, TreeSearch
from fraclog.prolog.errors import indicator
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import NIL, Key, Ref, Term, deref
from fraclog.prolog.terms.unify import unify as unify_terms
from fraclog.prolog.terms.walks import variables as variables_of
from fraclog.prolog.values import Value, Var, to_python
from fraclog.support.arrays import Ints
from fraclog.support.errors import FraclogError

MOST_CUTS = 6
"""How many of a goal's symbols are pulled back. More would cost time and rule out little."""


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """A clause that unifies with a goal, and where the model holds it."""

    bindings: dict[str, Value]
    """The value of each of the goal's variables, as `query` gives them."""
    _found: FoundTree
    _clause: Term
    cut_by: tuple[Symbol, ...]
    """The goal's symbols whose inverse images were intersected with the head's."""

    @property
    def tree(self) -> DecodedTree:
        """The clause's own tree: its shape, and the disc and symbol at each leaf."""
        return self._found.tree

    @property
    def fact(self) -> str:
        """The clause as it is stored, in Prolog text."""
        return clause_text(self._clause)

    @property
    def point(self) -> tuple[float, float]:
        """A point that decodes to the tree."""
        return self.tree.witness

    @cached_property
    def region(self) -> Geometry:
        """The points that decode to the tree, as a shapely geometry."""
        region = tree_region(self.tree.attractor, self.tree.shape, self.tree.circles)
        # A sliver too thin for inscribed polygons has only the search's, which lies around it.
        return self._found.end if region.is_empty else region

    @property
    def searched(self) -> Geometry:
        """The piece of the goal's intersection that was pushed forward to find the tree."""
        return self._found.start

    def __repr__(self) -> str:
        x, y = self.point
        return f"<Match: {clause_text(self._clause, 10)} at ({x:g}, {y:g})>"


class Unifier:
    """Puts goals to the weights and discs of one `model`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._search = TreeSearch(model)
        self.links = Links(model, self._search)
        # A model may list a symbol twice, so each is known by the first place that it has.
        self._codes: dict[Hashable, int] = {}
        codes = map(self._codes.setdefault, identities(model.symbols), count())
        self._disc_codes = np.fromiter(codes, np.int64, len(model.symbols))[model.labels]
        self._disc_counts = np.bincount(self._disc_codes, minlength=len(model.symbols))

    def discs_of(self, symbol: Symbol) -> Ints:
        """The numbers of the discs that carry `symbol`."""
        return np.flatnonzero(self._disc_codes == self._codes.get(identity(symbol), -1))

    def matches(self, goal: Term, variables: Mapping[str, Term] | None = None) -> list[Match]:
        """Every match, in the order of the clauses. The arguments are those of `find`."""
        return in_clause_order(list(self.find(goal, variables)))

    def find(self, goal: Term, variables: Mapping[str, Term] | None = None) -> Iterator[Match]:
        """The matches as they are found, so that a caller may stop early.

        Args:
            goal: A fact to look for, or a rule as `Head :- Body`.
            variables: The variables whose values each match is to have, by name.
        """
        head, *body = flatten_clause(goal)
        heads = self.discs_of(head)
        if not len(heads):
            return
        named = {identity(symbol): symbol for symbol in body if _must_be_held(symbol)}
        # The symbol with fewest discs goes first, as it leaves the least for the others to cut.
        cut_by = tuple(sorted(named.values(), key=self._disc_count)[:MOST_CUTS])
        cuts = [self._standing_for(self.discs_of(symbol)) for symbol in cut_by]
        trees = self._search.trees(heads, cuts)
        while batch := list(islice(trees, BATCH)):
            self.links.fetch(symbol for found in batch for symbol in found.tree.symbols)
            for found in batch:
                clause = self.links.clause(found.tree)
                bindings = _bindings(goal, clause, variables or {})
                if bindings is not None:
                    yield Match(bindings, found, clause, cut_by)

    def _disc_count(self, symbol: Symbol) -> int:
        code = self._codes.get(identity(symbol))
        return 0 if code is None else int(self._disc_counts[code])

    def _standing_for(self, discs: Ints) -> Ints:
        """A symbol's discs, and the others that a matching tree may have in their place."""
        return np.unique(np.hstack([discs, self.links.leading_to(discs), self._wildcards]))

    @cached_property
    def _wildcards(self) -> Ints:
        """The discs of variables, which unify with anything, and of the links to them."""
        variables = np.flatnonzero(self.model.kinds == VAR)
        return np.hstack([variables, self.links.leading_to(variables)])


def unify(
    model: Model, goal: Term, variables: Mapping[str, Term], defined: Container[Key]
) -> list[Match]:
    """The matches of a goal that a user has asked, in the order of the clauses.

    Args:
        model: The weights and discs.
        goal: One goal of a stored predicate, or `Head :- Body` to match its rules.
        variables: The variables whose values each match is to have, by name.
        defined: The program's predicates, with those that have no clauses.

    Raises:
        FraclogError: If only the resolver could answer the goal, so that no matches would mislead.
    """
    goal = deref(goal)
    head = deref(goal[1]) if is_rule(goal) else goal
    if type(head) not in (str, tuple):
        raise FraclogError("unify needs a goal such as female(Who)")
    key = predicate_of(goal)
    name = write_term(indicator(key))
    if key not in defined:
        raise FraclogError(
            f"{name} is not a stored predicate. unify matches one goal with the program's "
            "clauses; conjunctions and built-ins need query"
        )
    unifier = Unifier(model)
    has_rules = len(unifier.discs_of(StructureSymbol(RULE, *key))) > 0
    has_facts = len(unifier.discs_of(StructureSymbol(FACT, *key))) > 0
    if has_rules and not has_facts and not is_rule(goal):
        raise FraclogError(
            f"{name} has rules and no facts, and unify runs no rules. Use query, or match the "
            "rules themselves with a goal of the form Head :- Body"
        )
    return unifier.matches(goal, variables)


def in_clause_order(matches: list[Match]) -> list[Match]:
    """The `matches` by the highest-numbered disc in their trees, then the next highest."""
    return sorted(matches, key=lambda match: sorted(match.tree.discs, reverse=True))


def clause_text(clause: Term, max_depth: int | None = None) -> str:
    """`clause` as Prolog text down to `max_depth`, with its variables named as on their discs."""
    names = {variable: f"_{number}" for number, variable in enumerate(variables_of(clause))}
    return write_term(clause, max_depth=max_depth, names=names, spacing=True)


def _must_be_held(symbol: Symbol) -> bool:
    """Whether a clause that unifies with a goal has this symbol of it, or else a variable.

    Nothing of a list need be there: [a] may be held as a list of one item, or as a cell and [].
    """
    if type(symbol) is StructureSymbol:
        return symbol.kind == FUNCTOR and symbol != CELL
    return symbol is not NIL


def _bindings(goal: Term, clause: Term, variables: Mapping[str, Term]) -> dict[str, Value] | None:
    """The variables' values if the terms unify. The discs cannot tell: think of p(X, X)."""
    bound: list[Ref] = []
    try:
        if not unify_terms(clause, goal, bound.append):
            return None
        unbound: dict[Ref, Var] = {}
        return {name: to_python(term, unbound) for name, term in variables.items()}
    finally:
        for variable in bound:
            variable.value = None
