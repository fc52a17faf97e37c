"""A clause that is kept by itself, as every asserted fact and every rule is."""

from collections.abc import Sequence

from fraclog.iraam.pack.spare_discs import SpareDiscs, SpareTree, through_links
from fraclog.iraam.symbols import VAR, StructureSymbol, Symbol
from fraclog.iraam.trees import unflatten
from fraclog.iraam.witnesses.table import WitnessTable
from fraclog.prolog.store import Fact, StoredRule
from fraclog.prolog.terms import Term, arguments_of
from fraclog.prolog.terms.guards import guarded_head

ALIVE = 1 << 62
"""As the version at which a clause died: later than any."""

MOST_KEPT = 500
"""A fact that is read again and again stays decoded if it is one of no more than this many."""


class DecodedFact:
    """A fact of a small predicate, as it was decoded from the `symbols` of its body."""

    __slots__ = ("_symbols", "ground")

    def __init__(self, symbols: list[Symbol]) -> None:
        self._symbols = symbols
        self.ground: tuple[Term, ...] | None = None
        if StructureSymbol not in map(type, symbols):
            self.ground = tuple(symbols)
        elif not any(type(s) is StructureSymbol and s.kind == VAR for s in symbols):
            self.ground = tuple(unflatten(symbols))

    def arguments(self) -> Sequence[Term]:
        """Its arguments, with fresh variables."""
        return self.ground or unflatten(self._symbols)


class ClauseEntry:
    """Where one clause's trees are, and until which version of its predicate it lived.

    Args:
        clause_id: Its id.
        spares: The spare trees that it is written on, if it was asserted.
        is_flat: Whether it is a fact whose arguments are all constants.
        packed: Its table and tree, if it was packed.
    """

    __slots__ = (
        "_decoded",
        "_was_read",
        "_wiped",
        "clause_id",
        "died",
        "is_flat",
        "kept",
        "packed",
        "rule",
        "spares",
    )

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
        """What a rule was decoded to."""
        self.kept: Fact | None = None
        """What a ground fact was decoded to, if `kept_arguments` has kept it."""
        self._was_read = False
        self._decoded: DecodedFact | None = None
        self._wiped: Sequence[list[Symbol]] = ()

    def body(self) -> list[Symbol]:
        """The symbols of an asserted clause's body. The store's lock must be held."""
        if len(self.spares) == 1:
            return self.spares[0].read()
        if not self.spares:
            return through_links([labels[1:] for labels in self._wiped])
        return through_links([tree.read() for tree in self.spares])

    def spelling(self) -> list[Symbol]:
        """An asserted clause's head symbol, and then those of its body."""
        own_labels = self.spares[-1].labels() if self.spares else self._wiped[-1]
        return [own_labels[0], *self.body()]

    def arguments(self) -> Sequence[Term]:
        """The arguments of its head. A fact with none has the one item `[]`."""
        if self.rule is not None:
            return arguments_of(self.rule.head)
        return self.body() if self.is_flat else unflatten(self.body())

    def guarded_arguments(self) -> Sequence[Term]:
        """The arguments of a rule's `guarded_head`."""
        assert self.rule is not None
        return arguments_of(guarded_head(self.rule.head, self.rule.body))

    def kept_arguments(self) -> Sequence[Term]:
        """`arguments` for a fact of a small predicate, which stays decoded."""
        if self._decoded is None:
            if self.is_flat and not self._was_read:  # a counter is read only once
                self._was_read = True
                return self.arguments()
            self._decoded = DecodedFact(self.body())
            if self._decoded.ground:
                self.kept = self.clause_id, self._decoded.ground
        return self._decoded.arguments()

    def wipe(self, stock: SpareDiscs) -> None:
        """Give its trees back to `stock`. It keeps their labels for the calls that still see it."""
        spares, wiped = self.spares, []
        for tree in spares:
            wiped.append(tree.labels())
        self._wiped, self.spares = wiped, ()
        stock.wipe(spares)
