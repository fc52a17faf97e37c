"""The logic behind a knowledge base's generalise, suggest, gap, similar, vectors and evaluate.

`KnowledgeBase` documents the parameters that users give.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice

import numpy as np

from fraclog.iraam.planes import Planes
from fraclog.iraam.symbols import FACT, FUNCTOR, StructureSymbol, Symbol
from fraclog.kb.loading.loader import Loader
from fraclog.kb.queries import budget
from fraclog.kb.suggestions.facts import FactReader, renamed_for
from fraclog.kb.suggestions.goals import Searcher
from fraclog.kb.suggestions.results import Reasons, SimilarSymbol, Suggestion, SymbolVectors
from fraclog.kb.suggestions.solving import (
    as_goal,
    derived_facts,
    only_knowledge,
    suggested_facts,
    wants_knowledge,
)
from fraclog.planes import analogy, tuning
from fraclog.planes.facts import Template, Vocabulary, constant_columns, fact_count, merged
from fraclog.planes.ranking import Ranking
from fraclog.planes.reports import Generalisation, RankingReport, ranking_report
from fraclog.planes.search import SUGGESTIONS
from fraclog.planes.space import Space
from fraclog.prolog.store import Store
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.walks import copy, is_ground
from fraclog.prolog.values import Value, from_python, to_python
from fraclog.support.arrays import Ints
from fraclog.support.checks import positive_seconds, whole_number
from fraclog.support.errors import FraclogError, FraclogWarning


class Suggester:
    """Trains and consults the planes of one program.

    Args:
        loader: The program, which keeps the planes.
    """

    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self._laid_out: tuple[Planes, Searcher] | None = None

    def generalise(
        self,
        goals: Sequence[str] = (),
        planes: int | None = None,
        seed: int = 0,
        seconds: float = 600.0,
    ) -> Generalisation:
        """Learn new planes, and report on them.

        Args:
            goals: Goals whose answers are learned from, as well as the stored facts.
            planes: How many planes, or None to have that chosen.
            seed: Fixes everything that is random.
            seconds: The time allowed for training.
        """
        if planes is not None:
            planes = whole_number(planes, "the number of planes", least=1)
        seed = whole_number(seed, "the seed")
        seconds = positive_seconds(seconds, "the time allowed")
        queries = [self.loader.goal(goal).instance({})[0] for goal in goals]
        vocabulary = Vocabulary()
        reader = FactReader(vocabulary.add)
        stored = reader.program(self.loader.store)
        with only_knowledge():
            derived = [reader.terms(derived_facts(self.loader.engine, query)) for query in queries]
        facts = merged(stored, *derived)
        space, report = tuning.generalise(
            vocabulary, facts, reader.left_out, planes=planes, seed=seed, seconds=seconds
        )
        self.loader.planes = learned = space.planes()
        self._laid_out = learned, Searcher(space)
        self.loader.engine.tables.clear()  # a tabled rule may have called suggest/2
        return report

    @property
    def searcher(self) -> Searcher:
        """The planes, which are trained now if there are none."""
        if self.loader.planes is None:
            report = self.generalise()
            if report.stopped == "interrupted":  # the planes are kept, but the user wants to stop
                raise KeyboardInterrupt
            message = f"there were no planes, so they have been trained. {report}"
            warnings.warn_explicit(message, FraclogWarning, "fraclog", 0)
        planes = self.loader.planes
        assert planes is not None
        if self._laid_out is None or self._laid_out[0] is not planes:
            self._laid_out = planes, Searcher(Space.of(planes))
        return self._laid_out[1]

    def suggest(
        self, goal: str | None, k: int, timeout: float | None, values: Mapping[str, Value]
    ) -> list[Suggestion]:
        """The likeliest missing facts.

        Args:
            goal: A goal with its conditions, a predicate's name, or None for the whole program.
            k: How many, at most.
            timeout: The most seconds to spend, not counting any training.
            values: Values for the goal's variables.
        """
        k = whole_number(k, "the number of suggestions")
        SUGGESTIONS.check(k)
        query, shown = self.loader.goal("_" if goal is None else goal).instance(values)
        allowance, searcher = budget(timeout), self.searcher
        suggestions = []
        with allowance, closing(suggested_facts(self.loader.engine, searcher, query)) as solutions:
            for fact, gap in islice(solutions, k):
                bindings = {name: to_python(term) for name, term in shown.items()}
                suggestions.append(Suggestion(self.text_of(fact), bindings, gap))
        return suggestions

    def relation(self, query: Term) -> Iterator[tuple[Term, float]]:
        """The solutions of suggest/2: each instance of `query`, with its gap."""
        if wants_knowledge():
            return
        query = copy(query)
        searcher = self.searcher
        for _, gap in suggested_facts(self.loader.engine, searcher, query):
            yield copy(query), gap

    def gap(self, fact: str, values: Mapping[str, Value]) -> float:
        """The gap of the ground `fact`, given the `values` of its variables."""
        template, row = self.row_of(fact, values)
        return float(self.searcher.space.gaps(template, row[None])[0])

    def reasons(self, fact: str, k: int, values: Mapping[str, Value]) -> Reasons:
        """The `k` known facts most like the ground `fact`, given the `values` of its variables."""
        k = whole_number(k, "the number of facts")
        template, row = self.row_of(fact, values)
        space = self.searcher.space
        known = FactReader(space.vocabulary.find).program(self.loader.store)

        def text(row: Ints) -> str:
            return self.text_of(space.vocabulary.fact(row))

        usual = None
        if template in known:
            usual = float(np.median(space.gaps(template, known[template])))
        companions = analogy.companions(template, row, known)[:k]
        alike = analogy.most_alike(space, template, row, known, k)
        return Reasons(
            text(row),
            self.gap(fact, values),
            usual,
            [(text(other), together, out_of) for other, together, out_of in companions],
            [(text(other), distance) for distance, other in alike],
        )

    def similar(self, symbol: Value, k: int) -> list[SimilarSymbol]:
        """The `k` symbols of its own kind that are most like `symbol`."""
        k = whole_number(k, "the number of symbols")
        space, number = self.searcher.space, self.number_of(symbol)
        kind = space.kind_of(number)
        others = kind[kind != number]
        distances = space.distances(number, others)
        return [
            SimilarSymbol(_value(space.vocabulary.symbols[others[place]]), float(distances[place]))
            for place in np.argsort(distances, kind="stable")[:k]
        ]

    def number_of(self, symbol: Value) -> int:
        """The number of `symbol`: a constant, or a predicate's or functor's name or name/arity."""
        searcher, term = self.searcher, from_python(symbol)
        vocabulary = searcher.space.vocabulary
        if type(term) in (tuple, Ref):
            raise FraclogError(f"a symbol is a constant or a name, not {write_term(term)}")
        (number,) = vocabulary.find([term]).tolist()
        if number >= 0:
            return int(number)
        for number, other in (vocabulary.structures(FACT) | vocabulary.structures(FUNCTOR)).items():
            if term in (other.name, f"{other.name}/{other.size}"):
                return number
        raise searcher.no_discs(term)

    def vectors(self, predicates: bool) -> SymbolVectors:
        """The constants with their discs, or the predicates with theirs if `predicates` is true."""
        space = self.searcher.space
        symbols = space.vocabulary.symbols
        heads = np.array(list(space.vocabulary.structures(FACT)), np.int64)
        chosen = heads if predicates else space.constants
        return SymbolVectors([_value(symbols[number]) for number in chosen], space.vectors(chosen))

    def evaluate(self, test: Store, known: Sequence[Store]) -> RankingReport:
        """Rank the facts of `test`, leaving out the program's own facts and those in `known`."""
        space = self.searcher.space
        vocabulary = Vocabulary(space.vocabulary.symbols)
        reader = FactReader(vocabulary.add)
        own = reader.program(self.loader.store)
        facts, *others = (renamed_for(reader.program(store), own) for store in (test, *known))
        facts = {template: rows for template, rows in facts.items() if constant_columns(template)}
        unseen = sum(int(np.sum(rows.max(axis=1) >= len(space.discs))) for rows in facts.values())
        if not facts:
            raise FraclogError("the test has no ground fact with an argument to rank")
        if unseen == fact_count(facts):
            example = self.text_of(vocabulary.fact(next(iter(facts.values()))[0]))
            raise FraclogError(
                f"every test fact, such as {example}, has a symbol that the planes have not met; "
                "write the test as the program is written, or generalise again"
            )
        ranking = Ranking(facts, own, merged(*others), vocabulary.constants())
        return ranking_report(
            ranking.by_gap(space), ranking.by_counting(), fact_count(facts), unseen
        )

    def row_of(self, text: str, values: Mapping[str, Value]) -> tuple[Template, Ints]:
        """The template and the row of the ground fact `text`, given its variables' `values`."""
        fact, _ = self.loader.goal(text).instance(values)
        if not is_ground(fact):
            raise FraclogError("only a fact with no variables has a gap; suggest fills variables")
        return self.searcher.pattern(as_goal(self.loader.engine, fact))

    def text_of(self, fact: Term) -> str:
        """`fact`, written with the program's operators."""
        return write_term(fact, self.loader.engine.declarations.operators)


def _value(symbol: Symbol) -> Value:
    return symbol.name if type(symbol) is StructureSymbol else to_python(symbol)
