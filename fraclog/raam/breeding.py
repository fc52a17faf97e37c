"""Blind Watchmaker selection of decoders, by eye (Levy and Pollack, section 4, after Dawkins)."""

from math import isfinite

from fraclog.geometry.decoder import Decoder
from fraclog.raam.genes import express, genes_of, mutate, seeded
from fraclog.support.errors import FraclogError

LITTER = 8


class Breeder:
    """A line of descent. `sheet` holds the current parent, at 0, and then its eight mutants.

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
        self._rng, self._scale = seeded(seed), scale
        self._sheets = [self._litter(start)]

    @property
    def sheet(self) -> list[Decoder]:
        return self._sheets[-1]

    @property
    def parent(self) -> Decoder:
        return self.sheet[0]

    @property
    def generation(self) -> int:
        return len(self._sheets) - 1

    def pick(self, number: int) -> None:
        """Breed from this decoder of the sheet. 0 keeps the parent and draws new mutants."""
        if number not in range(len(self.sheet)):
            raise FraclogError(f"pick a number from 0 to {LITTER}, not {number}")
        self._sheets.append(self._litter(self.sheet[number]))

    def undo(self) -> None:
        """Return to the previous sheet, if there is one."""
        if self.generation:
            self._sheets.pop()

    def _litter(self, parent: Decoder) -> list[Decoder]:
        genes = genes_of(parent)
        return [parent, *(express(mutate(genes, self._scale, self._rng)) for _ in range(LITTER))]
