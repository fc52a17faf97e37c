"""The methods of a knowledge base that learn planes, and suggest facts from them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from fraclog.iraam.model import EMPTY_MODEL
from fraclog.kb.loading.loader import Loader
from fraclog.kb.loading.sources import Source
from fraclog.kb.tables.options import TableOptions
from fraclog.prolog.store import Store
from fraclog.prolog.values import Value
from fraclog.support.files import PathLike, as_path

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fraclog.kb.suggestions.results import Reasons, SimilarSymbol, Suggestion, SymbolVectors
    from fraclog.kb.suggestions.suggester import Suggester
    from fraclog.planes.reports import Generalisation, RankingReport


class SuggestionMethods:
    """Generalising, suggesting, comparing and evaluating."""

    _loader: Loader

    def generalise(
        self, *goals: str, planes: int | None = None, seed: int = 0, seconds: float = 600.0
    ) -> Generalisation:
        """Learn planes from the ground facts, and report how well they predict facts held back.

        The planes only suggest: what is true does not change. Ctrl-C keeps what has been learned.

        Args:
            *goals: Goals whose answers are learned from too, such as "grandparent(X, Y)".
            planes: How many planes. By default 128, or 256 for a large dense graph.
            seed: Fixes everything that is random.
            seconds: The time allowed. Training that would overrun it is shortened.
        """
        return self._suggester.generalise(goals, planes, seed, seconds)

    def suggest(
        self,
        goal: str | None = None,
        /,
        k: int = 10,
        *,
        timeout: float | None = None,
        **values: Value,
    ) -> list[Suggestion]:
        """The likeliest missing facts, best first. With no planes yet, it trains them and warns.

        Args:
            goal: A goal, whose further conjuncts are conditions that must hold; a predicate, as
                "name/arity"; or None for the whole program.
            k: How many, at most.
            timeout: The most seconds to spend searching.
            **values: Values for the variables of those names.
        """
        return self._suggester.suggest(goal, k, timeout, values)

    def gap(self, fact: str, /, **values: Value) -> float:
        """How far a ground fact is from being held in the planes. Smaller is more plausible.

        Args:
            fact: Prolog text.
            **values: Values for the variables of those names.
        """
        return self._suggester.gap(fact, values)

    def reasons(self, fact: str, /, k: int = 5, **values: Value) -> Reasons:
        """The known facts that are most like a ground fact, which explain why it is suggested.

        Args:
            fact: Prolog text.
            k: How many facts of each sort to give, at most.
            **values: Values for the variables of those names.
        """
        return self._suggester.reasons(fact, k, values)

    def similar(self, symbol: Value, k: int = 10) -> list[SimilarSymbol]:
        """The symbols whose discs in the planes are most like one symbol's, nearest first.

        Args:
            symbol: A constant, or the name or "name/arity" of a predicate.
            k: How many, at most.
        """
        return self._suggester.similar(symbol, k)

    def vectors(self, *, predicates: bool = False) -> SymbolVectors:
        """The constants, and an array with a row of each one's discs in the planes.

        Args:
            predicates: Give the predicates instead.
        """
        return self._suggester.vectors(predicates)

    def evaluate(
        self, test: PathLike | Self, known: Iterable[PathLike | Self] = ()
    ) -> RankingReport:
        """How well the planes rank some facts, and how well plain counting does.

        Args:
            test: The facts: a Prolog file, a table of triples, or a knowledge base.
            known: Other true facts, which are left out of the rankings.
        """
        is_one = isinstance(known, str) or not isinstance(known, Iterable)
        others = [self._facts_in(source) for source in ([known] if is_one else known)]
        return self._suggester.evaluate(self._facts_in(test), others)

    def plot_suggestion(self, goal: str | None = None, /, **values: Value) -> Figure:
        """A picture of the disc that a goal's best suggestion must touch, in a few of the planes.

        Args:
            goal: What `suggest` takes, or any ground fact.
            **values: Values for the variables of those names.
        """
        from fraclog.kb.suggestions.pictures import plot_suggestion

        return plot_suggestion(self._suggester, goal, values)

    def plot_symbols(self, *marked: Value, ax: Axes | None = None) -> Figure:
        """A map on which symbols with like discs in the planes lie close together.

        Args:
            *marked: Constants to pick out. If they are predicates, the map is of the predicates.
            ax: The axes to draw on. By default a new figure is made.
        """
        from fraclog.kb.suggestions.pictures import plot_map

        return plot_map(self._suggester, marked, ax)

    def _facts_in(self, source: Any) -> Store:
        from fraclog.kb.suggestions.facts import holds_triples

        if isinstance(source, SuggestionMethods):
            return source._loader.store
        table = TableOptions(triples=holds_triples(as_path(source), self._loader.store))
        other = Loader(EMPTY_MODEL, define_more=lambda engine: None)
        other.load(Source.file(source, table=table))
        return other.store

    @cached_property
    def _suggester(self) -> Suggester:
        from fraclog.kb.suggestions.suggester import Suggester

        return Suggester(self._loader)
