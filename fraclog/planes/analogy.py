"""The known facts that are most like a suggestion, which are the evidence for it."""

from typing import NamedTuple

import numpy as np

from fraclog.planes.facts import FactRows, Template, constant_columns, paths_of
from fraclog.planes.space import Space
from fraclog.support.arrays import Ints, join_rows


class Companion(NamedTuple):
    """A known fact with a suggestion's constants, such as married(b, a) for married(a, b).

    Attributes:
        row: The fact.
        together: How many facts of its template come with one like the suggestion.
        out_of: How many facts its template has.
    """

    row: Ints
    together: int
    out_of: int


def most_alike(
    space: Space, template: Template, row: Ints, known: FactRows, count: int
) -> list[tuple[float, Ints]]:
    """The known facts of a fact's shape whose symbols are nearest to its own, place by place.

    Each comes after the sum of those distances, smallest first.

    Args:
        space: The planes.
        template: The fact's template.
        row: The fact.
        known: The facts to choose from.
        count: How many to give, at most.
    """
    same_shape = [rows for other, rows in known.items() if paths_of(other) == paths_of(template)]
    rows = np.vstack([row, *same_shape])
    rows = rows[np.any(rows != row, axis=1)]
    distances = np.zeros(len(rows))
    for symbol, others in zip(row, rows.T, strict=True):
        distances += space.distances(symbol, others)
    nearest = np.argsort(distances, kind="stable")[:count]
    return list(zip(distances[nearest].tolist(), rows[nearest], strict=True))


def companions(template: Template, row: Ints, known: FactRows) -> list[Companion]:
    """The known facts about a fact's own constants of a sort that often comes with its sort.

    "Often" is a third of the time or more. The most dependable come first.

    Args:
        template: The fact's template.
        row: The fact.
        known: The facts to choose from.
    """
    columns = constant_columns(template)
    if template not in known or not columns:
        return []
    constants, alike = row[columns], known[template][:, columns]
    found = []
    for other, rows in known.items():
        arguments = rows[:, constant_columns(other)]
        if arguments.shape[1] != len(constants):
            continue
        for match in np.flatnonzero(np.all(np.sort(arguments) == np.sort(constants), axis=1)):
            # Put every fact's constants in the order that turns this one's into the suggestion's.
            order = np.argmax(constants[:, None] == arguments[match], axis=1)
            shared, _ = join_rows(len(rows), list(arguments.T[order]), len(alike), list(alike.T))
            if 3 * len(shared) >= len(rows) and not np.array_equal(rows[match], row):
                found.append(Companion(rows[match], len(shared), len(rows)))
    return sorted(found, key=lambda companion: -companion.together / (companion.out_of + 1))
