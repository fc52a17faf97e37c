"""Choosing what a picture of a suggestion, or a map of the symbols, shows."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fraclog.iraam.trees import symbol_text
from fraclog.kb.suggestions.facts import FactReader
from fraclog.kb.suggestions.suggester import Suggester
from fraclog.planes.facts import constant_columns
from fraclog.plots import planes as plots
from fraclog.prolog.batch.literals import conjuncts
from fraclog.prolog.terms import key_of
from fraclog.prolog.terms.walks import is_ground
from fraclog.prolog.values import Value
from fraclog.support.arrays import Ints
from fraclog.support.errors import FraclogError

SUGGESTIONS_DRAWN, KNOWN_DRAWN, OTHERS_DRAWN = 3, 4, 24


def plot_suggestion(suggester: Suggester, goal: str | None, values: Mapping[str, Value]) -> Figure:
    """The disc that a goal's best suggestion must touch, among the discs of other symbols.

    Args:
        suggester: The program and its planes.
        goal: What `suggest` takes. A ground fact is drawn whether or not it would be suggested.
        values: Values for the goal's variables.
    """
    query, _ = suggester.loader.goal(goal or "_").instance(values)
    first_goal = conjuncts(query)[0]
    facts = [each.fact for each in suggester.suggest(goal, SUGGESTIONS_DRAWN, None, values)]
    if not facts and goal and is_ground(query):
        template, row = suggester.row_of(goal, values)
    elif facts:
        template, row = suggester.row_of(facts[0], {})
    else:
        raise FraclogError("there is no suggestion to draw")
    space = suggester.searcher.space
    fact = space.vocabulary.fact(row)

    # The leaf to take out is the goal's last variable, or else the fact's last constant.
    columns = constant_columns(template)
    if not columns:
        raise FraclogError("a fact with no arguments has no candidates to be drawn among")
    if type(first_goal) is tuple and key_of(first_goal) == key_of(fact):
        goal_template, pattern = suggester.searcher.pattern(first_goal)
        if goal_template == template and pattern.min() < 0:
            columns = np.flatnonzero(pattern < 0).tolist()
    column = columns[-1]

    def answers(rows: Ints) -> list[int]:
        """The symbols in that place, in the facts that agree with this one everywhere else."""
        agree = np.all(np.delete(rows == row, column, axis=1), axis=1)
        return [int(symbol) for symbol in rows[agree, column]]

    stored = FactReader(space.vocabulary.find).program(suggester.loader.store)
    known = answers(stored[template]) if template in stored else []
    others = (suggester.row_of(text, {}) for text in facts[1:])
    suggested = answers(np.array([row, *(other for shape, other in others if shape == template)]))
    sample = space.constants[:: max(len(space.constants) // OTHERS_DRAWN, 1)].tolist()
    roles = dict.fromkeys([*suggested, *known[:KNOWN_DRAWN], *sample], plots.OTHER)
    roles |= dict.fromkeys(suggested, plots.SUGGESTED)
    roles |= dict.fromkeys(roles.keys() & set(known), plots.KNOWN)
    symbols = [
        plots.DrawnSymbol(symbol_text(space.vocabulary.symbols[number]), role, space.discs[number])
        for number, role in roles.items()
    ]
    gap = space.gaps(template, row[None])[0]
    title = f"{suggester.text_of(fact)}, gap {gap:.1f}: the place of {symbols[0].name}"
    return plots.plot_goal(title, space.holes(template, row[None], column)[0], symbols)


def plot_map(suggester: Suggester, marked: Sequence[Value] = (), ax: Axes | None = None) -> Figure:
    """A map of the constants, or of the predicates if a predicate is marked.

    Args:
        suggester: The program and its planes.
        marked: Symbols of one kind to pick out.
        ax: The axes to draw on. By default a new figure is made.
    """
    space = suggester.searcher.space
    numbers = [suggester.number_of(symbol) for symbol in marked]
    kind = space.kind_of(numbers[0]) if numbers else space.constants
    drawn = np.array(list(dict.fromkeys([*numbers, *kind.tolist()])))
    names = [symbol_text(space.vocabulary.symbols[number]) for number in drawn]
    return plots.plot_symbols(names, space.vectors(drawn), len(numbers), ax)
