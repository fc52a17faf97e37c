"""The methods of a knowledge base that show its geometry."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING

from fraclog.kb.methods.suggestions import SuggestionMethods
from fraclog.kb.queries import budget
from fraclog.prolog.loading.modules import stored_clause
from fraclog.prolog.terms import Term
from fraclog.prolog.values import Value
from fraclog.support.errors import FraclogError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fraclog.explanation import Explanation
    from fraclog.iraam.decoding import DecodedTree
    from fraclog.iraam.unification import Match
    from fraclog.plots.page import Page


class GeometryMethods(SuggestionMethods):
    """Unifying, explaining, drawing, encoding and decoding. One of the views is of the planes."""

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

        if not (isinstance(x, Real) and isinstance(y, Real)):
            raise FraclogError(f"a point is two numbers, such as (0.4, 0.2), not {(x, y)!r}")
        return decode(self._loader.store.model(), x, y)

    def _term(self, text: str, values: dict[str, Value]) -> Term:
        term, _ = self._loader.goal(text).instance(values)
        return term
