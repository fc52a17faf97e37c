"""The knowledge base that users hold: a resolver tied to a fractal store.

Pictures, fitters, certificates and the chaotic backend are imported where they are first used,
so that a plain query does not wait for them.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

from fraclog.iraam.model import EMPTY_MODEL, Model
from fraclog.iraam.store.store import packed
from fraclog.kb.loader import Loader
from fraclog.kb.queries import Answers, budget
from fraclog.kb.sources import Source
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
    from fraclog.iraam.code import Decoded


class KnowledgeBase:
    """A Prolog program held as discs on a fractal. `load` and `loads` make one.

    In every method that takes a goal, keyword arguments named like its variables are their values.

    >>> kb = loads("parent(tom, bob). parent(tom, liz). parent(bob, ann).")
    >>> [answer["C"] for answer in kb.query("parent(P, C)", P="tom")]
    ['bob', 'liz']
    >>> kb.columns("parent(P, C)", C=["ann", "liz"])
    {'P': ['bob', 'tom'], 'C': ['ann', 'liz']}
    >>> kb.holds("parent(ann, _)")
    False
    """

    def __init__(self, model: Model = EMPTY_MODEL) -> None:
        self.backend: LanguageGenerator = self
        """The generator that the predicate generate/2 draws on."""
        self._loader = Loader(model, self._define_predicates)

    def consult(self, path: PathLike, *, encoding: str | None = None) -> None:
        """Load a file. If it was loaded before, its new clauses replace its old ones."""
        self._loader.load(Source.file(path, encoding))

    def make(self) -> None:
        """Load again each file that has changed."""
        self._loader.make()

    def query(self, goal: str, /, *, timeout: float | None = None, **values: Value) -> Answers:
        """The answers, found as they are asked for, in Prolog's order."""
        return self._loader.excerpt_for(goal, values).goal(goal).ask(values, timeout)

    def once(self, goal: str, /, *, timeout: float | None = None, **values: Value) -> Answer | None:
        """The first answer, or None."""
        return next(self.query(goal, timeout=timeout, **values), None)

    def holds(self, goal: str, /, *, timeout: float | None = None, **values: Value) -> bool:
        return self.once(goal, timeout=timeout, **values) is not None

    def columns(
        self, goal: str, /, *, timeout: float | None = None, **values: Any
    ) -> dict[str, list[Value]]:
        """Every answer, as a list for each variable. A list of values asks a goal for each."""
        with budget(timeout):
            return self._loader.goal(goal).columns(values)

    def add(self, clause: str, /, **values: Value) -> None:
        """Add a fact or a rule as the last of its predicate."""
        self._loader.engine.holds(("assertz", self._loader.goal(clause).instance(values)[0]))

    def retract(self, clause: str, /, **values: Value) -> bool:
        """Remove the first clause that unifies with this one. False if there is none."""
        return self._loader.engine.holds(("retract", self._loader.goal(clause).instance(values)[0]))

    @property
    def model(self) -> Model:
        """The weights and discs as they now stand."""
        model, declarations = self._loader.store.model(), self._loader.engine.declarations.to_json()
        return replace(model, declarations=declarations)

    def save(self, path: PathLike) -> None:
        """Write the model to an .npz file. An old file is replaced only by a whole new one."""
        self.model.save(path)

    def check(self, *sources: PathLike, encoding: str | None = None) -> Certificate:
        """Read every tree that the model holds and compare them with a source.

        By default that is what was loaded, read again, with any changes made since.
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
        """Hold the same clauses in a new model. If that fails, FitError leaves the old one."""
        if method == "pack":
            self._loader.refit(packed)
        elif method in ("climb", "learn"):
            from fraclog.fitting import fit

            self._loader.refit(
                lambda clauses: fit(clauses, method, seed=seed, seconds=seconds, steps=steps)
            )
        else:
            raise FraclogError(f"the method must be pack, climb or learn, not {method!r}")

    def explain(
        self, goal: str, /, *, limit: int = 10, timeout: float | None = None, **values: Value
    ) -> Explanation:
        """Why the goal's first `limit` answers are true, or why it is false."""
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
        view: str = "labels",
        point: tuple[float, float] | None = None,
        ax: Axes | None = None,
        timeout: float | None = None,
        **values: Value,
    ) -> Figure:
        """A picture of a query's steps, of a point's derivation, or of a `view` of the model."""
        from fraclog.plots import iraam

        if goal is not None:
            return iraam.plot_query(self.explain(goal, timeout=timeout, **values), ax=ax)
        if point is not None:
            return iraam.plot_derivation(self._loader.store.model(), point, ax=ax)
        return iraam.plot_model(self._loader.store.model(), view, ax=ax)

    def encode(self, clause: str, /, **values: Value) -> tuple[float, float]:
        """The clause's distributed code: the point that most firmly decodes to it."""
        from fraclog.iraam.code import encode

        return encode(self._loader.store, self._loader.goal(clause).instance(values)[0])

    def decode(self, x: float, y: float) -> Decoded:
        """The tree that a point of the unit square decodes to."""
        from fraclog.iraam.code import decode

        return decode(self._loader.store.model(), x, y)

    def generate(self, n: int, seed: int = 0) -> list[Value]:
        """The first `n` sentences that the geometry holds: its clauses. The seed has no effect."""
        return [to_python(clause) for clause in islice(self._loader.store.clauses(), max(n, 0))]

    def _define_predicates(self, engine: Engine) -> None:
        engine.define("generate", 2, lambda n, _: (n, _said(self.backend, n, 0)))
        engine.define("generate", 3, lambda file, n, _: (file, n, _said_by(file, n, 0)))
        engine.define("generate", 4, lambda *terms: (*terms[:3], _said_by(*terms[:3])))

    def __reduce__(self) -> tuple[Any, ...]:
        return KnowledgeBase, (self.model,)

    def __repr__(self) -> str:
        counts = self._loader.clause_counts()
        clauses = counted(sum(counts.values()), "clause")
        return f"<KnowledgeBase: {clauses}, {counted(len(counts), 'predicate')}>"

    def _repr_html_(self) -> str:
        rows = (
            (write_term(indicator(key)), f"{n:,}")
            for key, n in self._loader.clause_counts().items()
        )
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

    `initialize` runs the files' initialization goals, each for at most `timeout` seconds.
    """
    return _loaded([Source.file(path, encoding) for path in paths], initialize, timeout)


def loads(text: str, *, initialize: bool = True, timeout: float | None = None) -> KnowledgeBase:
    """A knowledge base of Prolog text."""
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
    """Whichever backend a file is for: a network, a pixel decoder, a model or a program."""
    keys = archive_keys(path) if is_archive(path) else set()
    if "hidden_weights" in keys:
        from fraclog.chaos import load_network

        return load_network(path)
    if "resolution" in keys:
        from fraclog.raam import PixelDecoder

        return PixelDecoder.load(path)
    return load(path, encoding=encoding, initialize=False)


def _said(generator: LanguageGenerator, n: Term, seed: Term) -> Term:
    return from_python(generator.generate(natural(n), natural(seed)))


def _said_by(file: Term, n: Term, seed: Term) -> Term:
    return _said(load_generator(atomic_text(file)), n, seed)
