"""A clause that is kept by itself, as every asserted fact and every rule is."""

from collections.abc import Sequence

from fraclog.iraam.pack.spare_discs import SpareDiscs, SpareTree, through_links
from fraclog.iraam.symbols import Symbol
from fraclog.iraam.trees import unflatten
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.store import StoredRule
from fraclog.prolog.terms import Term, arguments_of

ALIVE = 1 << 62
"""As the version at which a clause died: later than any."""


class ClauseEntry:
    """Where one clause's trees are, and until which version of its predicate it lived.

    Args:
        clause_id: Its id.
        spares: The spare trees that it is written on, if it was asserted.
        is_flat: Whether it is a fact whose arguments are all constants.
        packed: Its table and tree, if it was packed.
    """

    __slots__ = ("_wiped", "clause_id", "died", "is_flat", "packed", "rule", "spares")

    def __init__(
        self,
        clause_id: int,
        spares: Sequence[SpareTree],
        is_flat: bool = False,
        packed: tuple[WitnessTable, int] | None = None,
    ) -> None:
        self.clause_id = clause_id
        self.spares = spares
        self.is_flat = is_flat
        self.packed = packed
        self.died = ALIVE
        self.rule: StoredRule | None = None
        """What a rule was decoded to. A fact is decoded each time that it is asked for."""
        self._wiped: list[list[Symbol]] = []

    def body(self) -> list[Symbol]:
        """The symbols of an asserted clause's body. The store's lock must be held."""
        if self._wiped:
            return through_links([labels[1:] for labels in self._wiped])
        if len(self.spares) == 1:
            return self.spares[0].read()
        return through_links([tree.read() for tree in self.spares])

    def spelling(self) -> list[Symbol]:
        """An asserted clause's head symbol, and then those of its body."""
        own_labels = self._wiped[-1] if self._wiped else self.spares[-1].labels()
        return [own_labels[0], *self.body()]

    def arguments(self) -> Sequence[Term]:
        """The arguments of its head. A fact with none has the one item `[]`."""
        if self.rule is not None:
            return arguments_of(self.rule.head)
        return self.body() if self.is_flat else unflatten(self.body())

    def wipe(self, stock: SpareDiscs) -> None:
        """Give its trees back to `stock`. It keeps their labels for the calls that still see it."""
        self._wiped = list(map(SpareTree.labels, self.spares))
        spares, self.spares = self.spares, ()
        stock.wipe(spares)
