"""The knowledge base that users hold: a resolver tied to a fractal store.

Pictures, fitters, certificates and the chaotic backend are imported where they are first used,
so that a plain query does not wait for them.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

from fraclog.errors import FraclogError
from fraclog.files import PathLike, archive_keys, is_archive
from fraclog.iraam.excerpt import excerpt
from fraclog.iraam.model import EMPTY_MODEL, Model
from fraclog.iraam.store import packed
from fraclog.language import LanguageGenerator
from fraclog.notebook import html_table
from fraclog.program import LoadedProgram
from fraclog.prolog.batch.plan import Answer
from fraclog.prolog.builtins.arguments import atomic_text, natural
from fraclog.prolog.engine import Engine
from fraclog.prolog.errors import Halt, indicator
from fraclog.prolog.reader import read_term
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.values import Value, from_python, to_python
from fraclog.prolog.writer import write_term
from fraclog.queries import Answers, budget, within
from fraclog.sources import Source
from fraclog.text import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fraclog.explanation import Explanation
    from fraclog.iraam.certificate import Certificate
    from fraclog.iraam.code import Decoded


class KnowledgeBase(LoadedProgram):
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
        self._asked = False
        super().__init__(model)

    def query(self, goal: str, /, *, timeout: float | None = None, **values: Value) -> Answers:
        """The answers, found as they are asked for, in Prolog's order."""
        kb = self if self._held else self.serving(goal, values)
        answers = kb.goal(goal).answers(values)
        return Answers(answers if timeout is None else within(budget(timeout), answers))

    def serving(self, goal: str, values: Mapping[str, Value]) -> KnowledgeBase:
        """Itself or, for the first goal put to a model that is not yet surveyed, an excerpt."""
        saved, asked, self._asked = self._unsurveyed, self._asked, True
        if asked or saved is None or not isinstance(goal, str):
            return self
        term, variables = read_term(goal, saved.declarations)
        if type(term) is not tuple:
            return self
        given = {variables[name]: values[name] for name in values.keys() & variables.keys()}
        arguments = [given.get(a, a) if type(a) is Ref else a for a in term[1:]]
        part = excerpt(saved.model, term[0], arguments)
        return self if part is None else KnowledgeBase(part)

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
            return self.goal(goal).columns(values)

    def add(self, clause: str, /, **values: Value) -> None:
        """Add a fact or a rule as the last of its predicate."""
        self.engine.holds(("assertz", self.goal(clause).instance(values)[0]))

    def retract(self, clause: str, /, **values: Value) -> bool:
        """Remove the first clause that unifies with this one. False if there is none."""
        return self.engine.holds(("retract", self.goal(clause).instance(values)[0]))

    @property
    def model(self) -> Model:
        """The weights and discs as they now stand."""
        model, declarations = self.store.model(), self.engine.declarations.to_json()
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
        return certify(self.store.model(), self.source_clauses(given))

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
            self.refit(packed)
        elif method in ("climb", "learn"):
            from fraclog.fitting import fit

            self.refit(
                lambda clauses: fit(clauses, method, seed=seed, seconds=seconds, steps=steps)
            )
        else:
            raise FraclogError(f"the method must be pack, climb or learn, not {method!r}")

    def explain(
        self, goal: str, /, *, limit: int = 10, timeout: float | None = None, **values: Value
    ) -> Explanation:
        """Why the goal's first `limit` answers are true, or why it is false."""
        from fraclog.explanation import explain

        term, variables = self.goal(goal).instance(values)
        return explain(self.engine, self.store, term, variables, limit=limit, timeout=timeout)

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
            return iraam.plot_derivation(self.store.model(), point, ax=ax)
        return iraam.plot_model(self.store.model(), view, ax=ax)

    def encode(self, clause: str, /, **values: Value) -> tuple[float, float]:
        """The clause's distributed code: the point that most firmly decodes to it."""
        from fraclog.iraam.code import encode

        return encode(self.store, self.goal(clause).instance(values)[0])

    def decode(self, x: float, y: float) -> Decoded:
        """The tree that a point of the unit square decodes to."""
        from fraclog.iraam.code import decode

        return decode(self.store.model(), x, y)

    def generate(self, n: int, seed: int = 0) -> list[Value]:
        """The first `n` sentences that the geometry holds: its clauses. The seed has no effect."""
        return [to_python(clause) for clause in islice(self.store.clauses(), max(n, 0))]

    def _define_predicates(self, engine: Engine) -> None:
        super()._define_predicates(engine)
        engine.define("generate", 2, lambda n, _: (n, _said(self.backend, n, 0)))
        engine.define("generate", 3, lambda file, n, _: (file, n, _said_by(file, n, 0)))
        engine.define("generate", 4, lambda *terms: (*terms[:3], _said_by(*terms[:3])))

    def __reduce__(self) -> tuple[Any, ...]:
        return KnowledgeBase, (self.model,)

    def __repr__(self) -> str:
        counts = self.clause_counts()
        clauses = counted(sum(counts.values()), "clause")
        return f"<KnowledgeBase: {clauses}, {counted(len(counts), 'predicate')}>"

    def _repr_html_(self) -> str:
        rows = ((write_term(indicator(key)), f"{n:,}") for key, n in self.clause_counts().items())
        return html_table(["predicate", "clauses"], rows, repr(self)[1:-1])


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
        kb.open(path)
        sources = sources[1:]
    for source in sources:
        # A script's closing halt/0 ends its initialization, not the program that loads it.
        with suppress(Halt):
            kb.take_in(source, initialize=initialize, timeout=timeout)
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
