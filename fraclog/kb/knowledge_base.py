"""The knowledge base that users hold: a resolver tied to a fractal store.

Pictures, fitters, certificates and the chaotic backend are imported where they are first used,
so that a plain query does not wait for them.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

from fraclog.iraam.model import EMPTY_MODEL, Model
from fraclog.iraam.store.store import packed
from fraclog.kb.functions import Functions
from fraclog.kb.loader import Loader
from fraclog.kb.queries import Answers, budget
from fraclog.kb.sources import Source
from fraclog.kb.tables.options import refuse_tables
from fraclog.prolog.batch.plan import Answer
from fraclog.prolog.builtins.arguments import atomic_text, natural
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import Halt, indicator
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Term
from fraclog.prolog.values import Value, from_python, to_python
from fraclog.support.errors import FraclogError
from fraclog.support.files import PathLike, archive_keys, is_archive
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


class KnowledgeBase:
    """A Prolog program held as discs on a fractal. `load` and `loads` make one.

    In every method that takes a goal, keyword arguments named like its variables are their values.

    Args:
        model: The weights and discs to start from. By default there are no clauses.

    >>> kb = loads("parent(tom, bob). parent(tom, liz). parent(bob, ann).")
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

    def consult(self, path: PathLike, *, encoding: str | None = None) -> None:
        """Load a file. If it was loaded before, its new clauses replace its old ones.

        Args:
            path: Prolog source, or a saved model.
            encoding: The text's encoding, if it is not UTF-8.
        """
        self._loader.load(Source.file(path, encoding))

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
        """Add a fact or a rule as the last of its predicate.

        Args:
            clause: Prolog text.
            **values: Values for the variables of those names.
        """
        refuse_tables(clause, values)
        self._loader.engine.holds(("assertz", self._term(clause, values)))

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
        declarations = self._loader.engine.declarations.to_json()
        return replace(self._loader.store.model(), declarations=declarations)

    def save(self, path: PathLike) -> None:
        """Write the model to a file. An old file is replaced only by a whole new one.

        Args:
            path: The file's name, which must end in .npz.
        """
        self.model.save(path)

    def check(self, *sources: PathLike, encoding: str | None = None) -> Certificate:
        """Read every tree that the model holds, and compare them with a source.

        Args:
            *sources: The files to compare with. By default they are those that were loaded, read
                again, with any changes made since.
            encoding: Their encoding, if it is not UTF-8.
        """
        from fraclog.iraam.certificate import certify

        given = [Source.file(path, encoding) for path in sources]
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
            self._loader.refit(packed)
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
        store = self._loader.store
        with budget(timeout):
            return unify(store.model(), term, variables, store.predicates)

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
            view: What to draw of the whole model: facts, labels, trees, regions or attractor.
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
        return iraam.plot_model(self._loader.store.model(), view, ax=ax)

    def encode(self, clause: str, /, **values: Value) -> tuple[float, float]:
        """The clause's distributed code: the point (x, y) that most firmly decodes to it.

        Args:
            clause: The text of a clause that is held.
            **values: Values for the variables of those names.
        """
        from fraclog.iraam.encoding import encode

        return encode(self._loader.store, self._term(clause, values))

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

    def _term(self, text: str, values: dict[str, Value]) -> Term:
        term, _ = self._loader.goal(text).instance(values)
        return term

    def _define_predicates(self, engine: Engine) -> None:
        """Define generate/2, 3 and 4. Each gives the terms that its arguments unify with."""

        def from_backend(count: Term, _: Term) -> tuple[Term, ...]:
            """generate(+Count, -Items): Items are the backend's first symbols or sentences."""
            return count, _generated(self.backend, count, seed=0)

        def from_file(file: Term, count: Term, _: Term) -> tuple[Term, ...]:
            """generate(+File, +Count, -Items): the same, from the network or model in File."""
            return file, count, _generated(load_generator(atomic_text(file)), count, seed=0)

        def from_file_with_seed(file: Term, count: Term, seed: Term, _: Term) -> tuple[Term, ...]:
            """generate(+File, +Count, +Seed, -Items): the same, from the start that Seed picks."""
            return file, count, seed, _generated(load_generator(atomic_text(file)), count, seed)

        engine.define("generate", 2, from_backend)
        engine.define("generate", 3, from_file)
        engine.define("generate", 4, from_file_with_seed)
        self._functions.install(engine)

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


def load(
    *paths: PathLike,
    encoding: str | None = None,
    initialize: bool = True,
    timeout: float | None = None,
) -> KnowledgeBase:
    """A knowledge base of Prolog files or a saved model.

    Args:
        *paths: The files, in the order of loading. A name may leave out `.pl`.
        encoding: Their encoding, if it is not UTF-8.
        initialize: Whether to run their initialization goals.
        timeout: The most seconds that each such goal may take.
    """
    return _loaded([Source.file(path, encoding) for path in paths], initialize, timeout)


def loads(text: str, *, initialize: bool = True, timeout: float | None = None) -> KnowledgeBase:
    """A knowledge base of Prolog text.

    Args:
        text: The program.
        initialize: Whether to run its initialization goals.
        timeout: The most seconds that each such goal may take.
    """
    if not isinstance(text, str):
        raise FraclogError(f"loads takes Prolog text as a str, not {type(text).__name__}")
    return _loaded([Source(None, text)], initialize, timeout)


def _loaded(sources: list[Source], initialize: bool, timeout: float | None) -> KnowledgeBase:
    kb = KnowledgeBase()
    if sources and (path := sources[0].path) and is_archive(path):
        kb._loader.open(path)
        sources = sources[1:]
    for source in sources:
        # A script's closing halt/0 ends its initialization, not the program that loads it.
        with suppress(Halt):
            kb._loader.load(source, initialize=initialize, timeout=timeout)
    return kb


def load_generator(path: PathLike, *, encoding: str | None = None) -> LanguageGenerator:
    """Whichever backend a file is for: a network, a pixel decoder, a model or a program.

    Args:
        path: The file.
        encoding: A program's encoding, if it is not UTF-8.
    """
    keys = archive_keys(path) if is_archive(path) else set()
    if "hidden_weights" in keys:
        from fraclog.chaos import load_network

        return load_network(path)
    if "resolution" in keys:
        from fraclog.raam import PixelDecoder

        return PixelDecoder.load(path)
    return load(path, encoding=encoding, initialize=False)


def _generated(generator: LanguageGenerator, count: Term, seed: Term) -> Term:
    return from_python(generator.generate(natural(count), natural(seed)))
