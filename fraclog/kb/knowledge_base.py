"""The knowledge base that users hold: a resolver tied to a fractal store.

Here are its methods that load, ask and change; methods/ has the others. Fitters, certificates and
the chaotic backend are imported where they are first used, so that a plain query does not wait.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

from fraclog.iraam.decoders import empty_model
from fraclog.iraam.model import EMPTY_MODEL, Model
from fraclog.iraam.store.store import packed
from fraclog.kb.functions import Functions
from fraclog.kb.generators import define_generate, saved_generator
from fraclog.kb.loading.loader import Loader
from fraclog.kb.loading.sources import Source
from fraclog.kb.methods.geometry import GeometryMethods
from fraclog.kb.queries import Answers, budget
from fraclog.kb.tables.options import TableOptions, refuse_tables
from fraclog.prolog.batch.plan import Answer
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import indicator
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term
from fraclog.prolog.values import Value, to_python
from fraclog.support.checks import whole_number
from fraclog.support.errors import FraclogError, ModelError
from fraclog.support.files import PathLike
from fraclog.support.language import LanguageGenerator
from fraclog.support.notebook import html_table
from fraclog.support.text import counted

if TYPE_CHECKING:
    from fraclog.iraam.certificate import Certificate


class KnowledgeBase(GeometryMethods):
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
        return self._loader.retract(self._term(clause, values))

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

    def generate(self, n: int, seed: int = 0) -> list[Value]:
        """The first sentences that the geometry holds, which are its clauses.

        Args:
            n: How many.
            seed: Has no effect. It is there because every `LanguageGenerator` takes one.
        """
        count = whole_number(max(n, 0) if isinstance(n, int) else n, "the number of sentences")
        clauses = islice(self._loader.store.clauses(), min(count, sys.maxsize))
        return [to_python(clause) for clause in clauses]

    def _decoder_for_packing(self) -> Model:
        """An empty model on the present weights, unless they were fitted or cannot be packed on."""
        model = self._loader.store.model()
        if model.provenance.get("method", "pack") == "pack":
            with suppress(ModelError):
                return empty_model(model)
        return EMPTY_MODEL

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
