"""The knowledge base that users hold: a resolver tied to a fractal store.

Pictures, fitters, certificates and the chaotic backend are imported where they are first used,
so that a plain query does not wait for them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

from fraclog.iraam.decoders import empty_model
from fraclog.iraam.model import EMPTY_MODEL, Model
from fraclog.iraam.store.store import packed
from fraclog.kb.functions import Functions
from fraclog.kb.generators import define_generate, saved_generator
from fraclog.kb.loading.loader import Loader
from fraclog.kb.loading.sources import Source
from fraclog.kb.queries import Answers, budget
from fraclog.kb.tables.options import TableOptions, refuse_tables
from fraclog.prolog.batch.plan import Answer
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import indicator
from fraclog.prolog.loading.modules import stored_clause
from fraclog.prolog.store import Store
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term
from fraclog.prolog.values import Value, to_python
from fraclog.support.errors import FraclogError, ModelError
from fraclog.support.files import PathLike, as_path
from fraclog.support.language import LanguageGenerator
from fraclog.support.notebook import html_table
from fraclog.support.text import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fraclog.explanation import Explanation
    from fraclog.iraam.certificate import Certificate
    from fraclog.iraam.decoding import DecodedTree
    from fraclog.iraam.unification import Match
    from fraclog.kb.suggestions.results import Reasons, SimilarSymbol, Suggestion, SymbolVectors
    from fraclog.kb.suggestions.suggester import Suggester
    from fraclog.planes.reports import Generalisation, RankingReport
    from fraclog.plots.page import Page


class KnowledgeBase:
    """A Prolog program held as discs on a fractal. `load` and `loads` make one.

    In every method that takes a goal, keyword arguments named like its variables are their values.

    Args:
        model: The weights and discs to start from. By default there are no clauses.

    >>> import fraclog
    >>> kb = fraclog.loads("parent(tom, bob). parent(tom, liz). parent(bob, ann).")
    >>> [answer["C"] for answer in kb.query("parent(P, C)", P="tom")]
    ['bob', 'liz']
    >>> kb.columns("parent(P, C)", C=["ann", "liz"])
    {'P': ['bob', 'tom'], 'C': ['ann', 'liz']}
    >>> kb.holds("parent(ann, _)")
    False
    """

    def __init__(self, model: Model = EMPTY_MODEL) -> None:
        if not isinstance(model, Model):
            raise FraclogError(
                f"KnowledgeBase takes a Model, not {type(model).__name__}; use fraclog.load for a "
                "file, fraclog.loads for Prolog text, or KnowledgeBase().add_table for a table"
            )
        self.backend: LanguageGenerator = self
        """The generator that the predicate generate/2 draws on."""
        self._functions = Functions()
        self._loader = Loader(model, self._define_predicates)

    def consult(self, path: PathLike, *, encoding: str | None = None, **table: Any) -> None:
        """Load a file. If it was loaded before, its new clauses replace its old ones.

        Args:
            path: Prolog source, a table or a saved model.
            encoding: The text's encoding, if it is not UTF-8.
            **table: `header`, `triples`, `delimiter` and `decimal`, as for `fraclog.load`.
        """
        self._loader.load(Source.file(path, encoding, TableOptions(**table)))

    def make(self) -> None:
        """Load again each file that has changed."""
        self._loader.make()

    def query(self, goal: str, /, *, timeout: float | None = None, **values: Value) -> Answers:
        """The goal's answers, each a dict, found as they are asked for and in Prolog's order.

        Args:
            goal: Prolog text. Its full stop is optional.
            timeout: The most seconds to spend finding answers.
            **values: Values for the variables of those names.
        """
        return self._loader.excerpt_for(goal, values).goal(goal).ask(values, timeout)

    def once(self, goal: str, /, *, timeout: float | None = None, **values: Value) -> Answer | None:
        """The goal's first answer, or None if it has none.

        Args:
            goal: Prolog text. Its full stop is optional.
            timeout: The most seconds to spend finding answers.
            **values: Values for the variables of those names.
        """
        return next(self.query(goal, timeout=timeout, **values), None)

    def holds(self, goal: str, /, *, timeout: float | None = None, **values: Value) -> bool:
        """Whether the goal has an answer.

        Args:
            goal: Prolog text. Its full stop is optional.
            timeout: The most seconds to spend finding answers.
            **values: Values for the variables of those names.
        """
        return self.once(goal, timeout=timeout, **values) is not None

    def columns(
        self, goal: str, /, *, timeout: float | None = None, **values: Any
    ) -> dict[str, list[Value]]:
        """Every answer, as a list for each variable. This is the fastest way to ask many goals.

        Args:
            goal: Prolog text. Its full stop is optional.
            timeout: The most seconds to spend finding answers.
            **values: Values for the variables of those names. A list, array or Series asks one goal
                for each of its items.
        """
        with budget(timeout):
            return self._loader.goal(goal).columns(values)

    def add(self, clause: str, /, **values: Value) -> None:
        """Add a fact or a rule as the last of its predicate, or obey a directive.

        Args:
            clause: Prolog text.
            **values: Values for the variables of those names.
        """
        refuse_tables(clause, values)
        self._loader.add(self._term(clause, values))

    def add_table(self, name: str, table: Any) -> None:
        """Add the fact name(a, b, ...) for each row of a table, after the predicate's others.

        Args:
            name: The predicate's name.
            table: A pandas or polars frame, a dict of columns, rows, or a single column.
        """
        from fraclog.kb.tables.frames import facts_of_table

        self._loader.add_clauses(*facts_of_table(name, table, self._loader.engine.is_reserved))

    def add_triples(self, triples: Any) -> None:
        """Add the fact relation(head, tail) for each row of head, relation and tail.

        Args:
            triples: Rows, or any other table of three columns that `add_table` takes.
        """
        from fraclog.kb.tables.frames import facts_of_triples

        self._loader.add_clauses(*facts_of_triples(triples, self._loader.engine.is_reserved))

    def retract(self, clause: str, /, **values: Value) -> bool:
        """Remove the first clause that unifies with this one, and say whether there was one.

        Args:
            clause: Prolog text.
            **values: Values for the variables of those names.
        """
        return self._loader.engine.holds(("retract", self._term(clause, values)))

    def define(
        self,
        name: str | Callable[..., Any] | None = None,
        function: Callable[..., Any] | None = None,
        *,
        inputs: int | None = None,
        outputs: int | None = None,
    ) -> Any:
        """Make a Python function a predicate, and return it. Without one, this is a decorator.

        The predicate's arguments are the inputs, then the outputs. A result of None fails, and a
        generator gives an answer for each item. Such predicates are not saved with the model.

        Args:
            name: The predicate's name. A decorator's default is the function's own.
            function: Is called with the inputs as Python values.
            inputs: How many it takes. By default, as many as it requires.
            outputs: How many values it gives: 0 makes a test, and 2 or more come as a tuple. By
                default 1, or 0 if it is annotated `-> bool`.
        """
        if callable(name) and function is None:
            name, function = None, name
        if function is None:
            return partial(self.define, name, inputs=inputs, outputs=outputs)
        self._functions.define(self._loader.engine, name, function, inputs, outputs)
        return function

    @property
    def model(self) -> Model:
        """The weights and discs as they now stand."""
        return self._loader.model()

    def save(self, path: PathLike) -> None:
        """Write the model to a file. An old file is replaced only by a whole new one.

        Args:
            path: The file's name, which must end in .npz.
        """
        self._loader.save(path)

    def check(self, *sources: PathLike, encoding: str | None = None, **table: Any) -> Certificate:
        """Read every tree that the model holds, and compare them with a source.

        Args:
            *sources: The files to compare with. By default they are those that were loaded, read
                again, with any changes made since.
            encoding: Their encoding, if it is not UTF-8.
            **table: `header`, `triples`, `delimiter` and `decimal`, as for `fraclog.load`.
        """
        from fraclog.iraam.certificate import certify

        given = [Source.file(path, encoding, TableOptions(**table)) for path in sources]
        return certify(self._loader.store.model(), self._loader.source_clauses(given))

    def fit(
        self,
        method: Literal["pack", "climb", "learn"] = "learn",
        *,
        seed: int = 0,
        seconds: float = 60.0,
        steps: int | None = None,
    ) -> None:
        """Hold the same clauses in a new model. If that fails, FitError leaves the old one.

        Args:
            method: `pack` places discs at once, as loading does. `climb` searches for one disc for
                each symbol under fixed weights, and `learn` moves the weights too.
            seed: The seed of a search.
            seconds: The longest that a search may take.
            steps: Ends a search after so many steps, so that a seed always gives the same model.
        """
        if method == "pack":
            blank = self._decoder_for_packing()
            self._loader.refit(lambda clauses: packed(clauses, blank))
        elif method in ("climb", "learn"):
            from fraclog.fitting import fit

            self._loader.refit(
                lambda clauses: fit(clauses, method, seed=seed, seconds=seconds, steps=steps)
            )
        else:
            raise FraclogError(f"the method must be pack, climb or learn, not {method!r}")

    def unify(self, goal: str, /, *, timeout: float | None = None, **values: Value) -> list[Match]:
        """The facts that match a goal, found as Levy and Pollack find them: by inverse images.

        Each match has its `bindings` and its `region`. No rule is run, and no index is read.

        Args:
            goal: One goal of a stored predicate, or `Head :- Body` to match its rules.
            timeout: The most seconds to spend.
            **values: Values for the variables of those names.
        """
        from fraclog.iraam.unification import unify

        term, variables = self._loader.goal(goal).instance(values)
        store, declarations = self._loader.store, self._loader.engine.declarations
        defined = store.predicates.keys() | declarations.dynamic
        with budget(timeout):
            return unify(store.model(), stored_clause(declarations, term), variables, defined)

    def explain(
        self, goal: str, /, *, limit: int = 10, timeout: float | None = None, **values: Value
    ) -> Explanation:
        """Why a goal is true or false, as proofs and the geometry under them.

        Args:
            goal: Prolog text. Its full stop is optional.
            limit: The most answers to explain.
            timeout: The most seconds to spend finding answers.
            **values: Values for the variables of those names.
        """
        from fraclog.explanation import explain

        term, variables = self._loader.goal(goal).instance(values)
        return explain(
            self._loader.engine, self._loader.store, term, variables, limit=limit, timeout=timeout
        )

    def plot(
        self,
        goal: str | None = None,
        /,
        *,
        view: str = "facts",
        point: tuple[float, float] | None = None,
        ax: Axes | None = None,
        timeout: float | None = None,
        **values: Value,
    ) -> Figure:
        """A picture of a query's steps, of a point's derivation, or of the whole model.

        Args:
            goal: The query to draw.
            view: What to draw of the whole model: facts, labels, trees, regions, attractor, or
                the symbols of its planes.
            point: The (x, y) whose derivation to draw.
            ax: The axes to draw on. By default a new figure is made.
            timeout: The most seconds to spend finding answers.
            **values: Values for the variables of those names.
        """
        from fraclog.plots import iraam

        if goal is not None:
            return iraam.plot_query(self.explain(goal, timeout=timeout, **values), ax=ax)
        if point is not None:
            return iraam.plot_derivation(self._loader.store.model(), point, ax=ax)
        if view == "symbols":
            return self.plot_symbols(ax=ax)
        return iraam.plot_model(self._loader.store.model(), view, ax=ax)

    def explore(
        self, goal: str | None = None, /, *, timeout: float | None = None, **values: Value
    ) -> Page:
        """A page on which to pan, zoom and search the model. Save it, or let a notebook show it.

        Args:
            goal: A query for the page to open on.
            timeout: The most seconds to spend finding its answers.
            **values: Values for the variables of those names.
        """
        from fraclog.plots import page

        if goal is None:
            return page.explore(self._loader.store.model())
        explanation = self.explain(goal, limit=page.ANSWERS, timeout=timeout, **values)
        return page.explore(explanation.model, explanation)

    def encode(self, clause: str, /, **values: Value) -> tuple[float, float]:
        """The clause's distributed code: the point (x, y) that most firmly decodes to it.

        Args:
            clause: The text of a clause that is held.
            **values: Values for the variables of those names.
        """
        from fraclog.iraam.encoding import encode

        stored = stored_clause(self._loader.engine.declarations, self._term(clause, values))
        return encode(self._loader.store, stored)

    def decode(self, x: float, y: float) -> DecodedTree:
        """The tree that a point of the unit square decodes to.

        Args:
            x: From 0 to 1.
            y: From 0 to 1.
        """
        from fraclog.iraam.decoding import decode

        return decode(self._loader.store.model(), x, y)

    def generate(self, n: int, seed: int = 0) -> list[Value]:
        """The first sentences that the geometry holds, which are its clauses.

        Args:
            n: How many.
            seed: Has no effect. It is there because every `LanguageGenerator` takes one.
        """
        return [to_python(clause) for clause in islice(self._loader.store.clauses(), max(n, 0))]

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
        self, test: PathLike | KnowledgeBase, known: Iterable[PathLike | KnowledgeBase] = ()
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

    def _decoder_for_packing(self) -> Model:
        """An empty model on the present weights, unless they were fitted or cannot be packed on."""
        model = self._loader.store.model()
        if model.provenance.get("method", "pack") == "pack":
            with suppress(ModelError):
                return empty_model(model)
        return EMPTY_MODEL

    def _term(self, text: str, values: dict[str, Value]) -> Term:
        term, _ = self._loader.goal(text).instance(values)
        return term

    def _facts_in(self, source: Any) -> Store:
        from fraclog.kb.suggestions.facts import holds_triples

        if isinstance(source, KnowledgeBase):
            return source._loader.store
        other = KnowledgeBase()
        other.consult(source, triples=holds_triples(as_path(source), self._loader.store))
        return other._loader.store

    @cached_property
    def _suggester(self) -> Suggester:
        from fraclog.kb.suggestions.suggester import Suggester

        return Suggester(self._loader)

    def _define_predicates(self, engine: Engine) -> None:
        define_generate(engine, lambda: self.backend, self._generator_in)

        def suggestions(goal: Term, _: Term) -> Iterator[tuple[Term, float]]:
            """suggest(?Goal, -Gap): Goal is a missing fact that the planes suggest, best first."""
            return self._suggester.relation(goal)

        engine.define_relation("suggest", 2, suggestions)
        self._functions.install(engine)

    def _generator_in(self, name: str) -> LanguageGenerator:
        source = self._loader.find(name)
        if source.path and (generator := saved_generator(source.path)):
            return generator
        other = KnowledgeBase()
        other._loader.load_all([source], initialize=False)
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        return KnowledgeBase, (self.model,)

    def __repr__(self) -> str:
        counts = self._loader.clause_counts()
        clauses = counted(sum(counts.values()), "clause")
        return f"<KnowledgeBase: {clauses}, {counted(len(counts), 'predicate')}>"

    def _repr_html_(self) -> str:
        counts = self._loader.clause_counts()
        rows = ((write_term(indicator(key)), f"{count:,}") for key, count in counts.items())
        return html_table(["predicate", "clauses"], rows, repr(self)[1:-1])


def loader_of(kb: KnowledgeBase) -> Loader:
    """The store and the engine behind `kb`, for the shell. The manual does not show them."""
    return kb._loader
