"""A goal and its conditions, turned into searches of the planes.

A search fills variables with constants only. A variable can still stand for a compound term,
because the goal is first unified with each shape that its predicate's facts have.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from fraclog.iraam.symbols import FACT, LIST, VAR, StructureSymbol, Symbol
from fraclog.iraam.trees import clause_of, symbol_text, unflatten
from fraclog.kb.suggestions.facts import NEWER, FactReader, leaves_of, most_general_goal
from fraclog.planes.facts import (
    FACT_LEAVES,
    Template,
    constant_columns,
    distinct_rows,
    repeats_a_constant,
    template_of,
)
from fraclog.planes.habits import Habits, sorts_of
from fraclog.planes.ordering import Candidate, in_order, with_surprises
from fraclog.planes.search import Domain, Search
from fraclog.planes.space import Space
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.store import Predicate
from fraclog.prolog.terms import Key, Ref, Term, deref, key_of
from fraclog.prolog.terms.unify import unify
from fraclog.prolog.terms.walks import copy, resolve, variables
from fraclog.support.arrays import Ints
from fraclog.support.checks import did_you_mean
from fraclog.support.errors import FraclogError, FraclogWarning, LimitError
from fraclog.support.text import printable


class _Shapes(NamedTuple):
    """For each template of a predicate's facts, whether any of them repeats a constant."""

    version: int
    repeats: dict[Template, bool]


class Searcher:
    """Finds the facts that a program lacks, in one set of planes.

    Args:
        space: The planes.
    """

    def __init__(self, space: Space) -> None:
        self.space = space
        self._shapes: WeakKeyDictionary[Predicate, _Shapes] = WeakKeyDictionary()

    def for_goal(
        self, engine: Engine, goal: Term, conditions: Sequence[Term]
    ) -> Iterator[Candidate]:
        """The instances of a goal, smallest gap first.

        Args:
            engine: The program.
            goal: An atom or a compound term.
            conditions: Goals that must hold. They only narrow the search; the caller tests them.
        """
        repeats = self._repeats(engine, key_of(goal))
        known = self._reader().stored(engine.store, resolve(goal))
        searches, sorts = [], None
        for instance, *bound_conditions in _instances(goal, conditions, list(repeats)):
            template, pattern = self.pattern(instance)
            unknowns = list(variables(instance))
            if len(unknowns) > 1 and sorts is None:
                sorts = sorts_of(self._reader().program(engine.store), len(self.space.discs))
            domains = self._narrowed(engine, unknowns, bound_conditions)
            domains += self._other_domains(template, pattern, domains, sorts or {})
            rows = known.get(template, np.zeros((0, len(pattern)), np.int64))
            asks_for_repeat = repeats_a_constant(template, pattern[None]).item()
            may_repeat = asks_for_repeat or repeats.get(template, False)
            searches.append(Search(self.space, template, pattern, domains, rows, may_repeat))
        return in_order(searches, [0.0] * len(searches))

    def for_program(self, engine: Engine) -> Iterator[Candidate]:
        """Facts of every stored shape in the program of `engine`, likeliest first.

        Training compares gaps within a goal, and some predicates' are all wider than others'. So
        a fact's score is how far its gap exceeds the median of the known facts of its shape, plus
        its surprise to the program's `Habits`.
        """
        reader = self._reader()
        facts = reader.program(engine.store)
        if reader.left_out[NEWER]:
            message = (
                f"there are {NEWER} ({reader.left_out[NEWER]:,}); generalise again to use them"
            )
            warnings.warn(message, FraclogWarning, stacklevel=1)
        searches, usual_gaps = [], []
        sorts = sorts_of(facts, len(self.space.discs))
        for template, rows in facts.items():
            columns = constant_columns(template)
            pattern = rows[0].copy()
            pattern[columns] = ~np.arange(len(columns))
            domains = self._other_domains(template, pattern, [], sorts)
            repeats = bool(repeats_a_constant(template, rows).any())
            searches.append(Search(self.space, template, pattern, domains, rows, repeats))
            usual_gaps.append(float(np.median(self.space.gaps(template, rows))))
        return with_surprises(in_order(searches, usual_gaps), Habits(facts))

    def pattern(self, goal: Term) -> tuple[Template, Ints]:
        """The template of `goal`, and its leaves: a symbol's number, or ~v for variable v."""
        leaves = leaves_of(goal, FACT_LEAVES.value)
        if leaves is None:
            raise LimitError(FACT_LEAVES.refusal())
        pattern = self.space.vocabulary.find(leaves)
        for column, leaf in enumerate(leaves):
            if type(leaf) is StructureSymbol and leaf.kind == VAR:
                pattern[column] = ~leaf.name
            elif pattern[column] < 0:
                raise self.no_discs(leaf)
        return template_of(leaves), pattern

    def no_discs(self, symbol: Symbol) -> FraclogError:
        """The error for a `symbol` that the planes have not met."""
        name = _name(symbol)
        advice = "if it is newer than they are, generalise again"
        if type(symbol) is StructureSymbol and symbol.kind == FACT:
            advice += ", and if only rules define it, name it as a goal to learn from"
        names = (_name(other) for other in self.space.vocabulary.symbols)
        slip = did_you_mean(name, names)
        return FraclogError(printable(f"the planes have no discs for {name}: {advice}{slip}"))

    def _reader(self) -> FactReader:
        return FactReader(self.space.vocabulary.find)

    def _repeats(self, engine: Engine, key: Key) -> dict[Template, bool]:
        predicate = engine.store.predicates.get(key)
        if predicate is None:
            return {}
        version, shapes = predicate.version, self._shapes.get(predicate)
        if shapes is None or shapes.version != version:
            facts = self._reader().stored(engine.store, most_general_goal(key))
            repeats = {
                template: bool(repeats_a_constant(template, rows).any())
                for template, rows in facts.items()
            }
            shapes = self._shapes[predicate] = _Shapes(version, repeats)
        return shapes.repeats

    def _narrowed(
        self, engine: Engine, unknowns: list[Ref], conditions: list[Term]
    ) -> list[Domain]:
        """The domains that come of the answers of those conditions that are tables of facts.

        Only a table is sure to give the same answers before its variables are bound as after.
        """
        domains, free = [], dict(enumerate(unknowns))
        for condition in conditions:
            predicate = engine.store.predicates.get(key_of(condition))
            inside = set(variables(condition))
            narrowed = tuple(number for number, variable in free.items() if variable in inside)
            if narrowed and predicate and not predicate.rules and predicate.is_flat():
                wanted = [free.pop(number) for number in narrowed]
                with closing(engine.solve(condition)) as solutions:
                    values = [deref(variable) for _ in solutions for variable in wanted]
                rows = self.space.vocabulary.find(values).reshape(-1, len(wanted))
                domains.append(Domain(narrowed, distinct_rows(rows[rows.min(axis=1) >= 0])))
        return domains

    def _other_domains(
        self,
        template: Template,
        pattern: Ints,
        narrowed: list[Domain],
        sorts: dict[tuple[Template, int], Ints],
    ) -> list[Domain]:
        """For each further variable, its first place's sort if that is given, or any constant."""
        done = {variable for domain in narrowed for variable in domain.variables}
        domains = []
        for column, leaf in enumerate(pattern.tolist()):
            if leaf < 0 and ~leaf not in done:
                done.add(~leaf)
                values = sorts.get((template, column), self.space.constants)
                domains.append(Domain((~leaf,), values[:, None]))
        return domains


def _instances(
    goal: Term, conditions: Sequence[Term], templates: list[Template]
) -> list[list[Term]]:
    """Copies of the goal and its conditions: in each shape that fits, or else as they stand."""
    query = ("query", goal, *conditions)
    instances = []
    for template in templates:
        fresh = copy(query)
        # The copy is thrown away afterwards, so its bindings need no undoing.
        if unify(fresh[1], _most_general_fact(template), lambda _: None):
            _, instance, *rest = resolve(fresh)
            leaves = leaves_of(instance, len(template))
            if leaves and template_of(leaves) == template:
                instances.append([instance, *rest])
    return instances or [list(copy(query)[1:])]


def _most_general_fact(template: Template) -> Term:
    head, *body = template
    assert type(head) is StructureSymbol
    leaves = [StructureSymbol(VAR, n) if leaf is None else leaf for n, leaf in enumerate(body)]
    return clause_of(head, unflatten(leaves))


def _name(symbol: Symbol) -> str:
    if type(symbol) is not StructureSymbol:
        return symbol_text(symbol)
    if symbol.kind == LIST:
        return f"a list of {symbol.size}"
    return f"{symbol_text(symbol)}/{symbol.size}"
