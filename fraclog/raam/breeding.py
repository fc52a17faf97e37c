"""Blind Watchmaker selection of decoders, by eye (Levy and Pollack, section 4, after Dawkins).

It puts out sheets of mutant decoders, from which a person picks the parent of the next sheet.
"""

from math import isfinite

import numpy as np

from fraclog.geometry.decoder import Decoder
from fraclog.raam.mutation import decoder_of, genes_of, mutate
from fraclog.support.checks import whole_number
from fraclog.support.errors import FraclogError

MUTANTS = 8  # with their parent, they fill a sheet of three by three


class Breeder:
    """A line of descent, in which the caller chooses each parent.

    Args:
        start: The first parent.
        seed: Fixes the mutations.
        scale: The standard deviation of a mutation.

    >>> from fraclog.raam import GALAXY
    >>> breeder = Breeder(GALAXY)
    >>> favourite = breeder.sheet[3]
    >>> breeder.pick(3)
    >>> breeder.parent is favourite, breeder.generation
    (True, 1)
    """

    def __init__(self, start: Decoder, *, seed: int = 0, scale: float = 0.3) -> None:
        if not (isfinite(scale) and scale > 0):
            raise FraclogError(f"the scale of mutations must be above 0, not {scale}")
        self._rng = np.random.default_rng(whole_number(seed, "the seed"))
        self._scale = scale
        self._sheets = [self._new_sheet(start)]

    @property
    def sheet(self) -> list[Decoder]:
        """The current parent, at 0, and then its eight mutants."""
        return self._sheets[-1]

    @property
    def parent(self) -> Decoder:
        """The decoder that was picked last."""
        return self.sheet[0]

    @property
    def generation(self) -> int:
        """How many picks have led to the current sheet."""
        return len(self._sheets) - 1

    def pick(self, number: int) -> None:
        """Breed the next sheet from a decoder of this one.

        Args:
            number: Its place on the sheet. 0 keeps the parent and draws new mutants.
        """
        picked = self.sheet[whole_number(number, "the pick", most=MUTANTS)]
        self._sheets.append(self._new_sheet(picked))

    def undo(self) -> None:
        """Return to the previous sheet, if there is one."""
        if self.generation:
            self._sheets.pop()

    def _new_sheet(self, parent: Decoder) -> list[Decoder]:
        genes = genes_of(parent)
        mutants = [decoder_of(mutate(genes, self._scale, self._rng)) for _ in range(MUTANTS)]
        return [parent, *mutants]
