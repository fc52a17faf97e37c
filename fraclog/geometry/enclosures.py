"""Guaranteed enclosures of what the decoder does to a box or a disc.

An enclosure is a first-order Taylor model: as u ranges over the unit box or disc, the true image
stays within `error` of `center + jacobian @ u`. The error shrinks with the square of the size, so
small enclosures are tight, and no verdict drawn from one depends on a count of samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fraclog.geometry.decoder import Decoder, Path, logit, sigmoid
from fraclog.geometry.index.boxes import Boxes, pick
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.paths import follow
from fraclog.support.arrays import Bools, Floats, Ints

ROUNDING = 4e-16
"""A bound on float64's relative error in one step."""

SIGMOID_CURVATURE = 0.0963
"""The largest second derivative of the sigmoid, 1 / (6 √3), rounded up."""


@dataclass(slots=True)
class TaylorEnclosures:
    """Many enclosures, with NaN where nothing is known."""

    terms: Floats
    """`center`, `du`, `dv` and `error` in one array, so that one operation can map several."""
    is_disc: bool
    """Whether u ranges over the unit disc, and not over the box [-1, 1]²."""

    @staticmethod
    def of_boxes(boxes: Boxes) -> "TaylorEnclosures":
        """The enclosures of `boxes` themselves, before any map."""
        x_reach, y_reach = boxes.reach
        return TaylorEnclosures._axis_aligned(boxes.centers, x_reach, y_reach, is_disc=False)

    @staticmethod
    def of_discs(discs: Discs) -> "TaylorEnclosures":
        """The enclosures of `discs` themselves, before any map."""
        return TaylorEnclosures._axis_aligned(discs.centers, discs.radii, discs.radii, is_disc=True)

    @staticmethod
    def _axis_aligned(
        center: Floats, x_reach: Floats, y_reach: Floats, is_disc: bool
    ) -> "TaylorEnclosures":
        terms = np.zeros((4, *center.shape))
        terms[0], terms[1, 0], terms[2, 1], terms[3] = center, x_reach, y_reach, ROUNDING
        return TaylorEnclosures(terms, is_disc)

    @staticmethod
    def joined(parts: Sequence["TaylorEnclosures"]) -> "TaylorEnclosures":
        """The enclosures of all the `parts` in order. All must be of boxes, or all of discs."""
        return TaylorEnclosures(np.dstack([part.terms for part in parts]), parts[0].is_disc)

    def __len__(self) -> int:
        return int(self.terms.shape[-1])

    def __getitem__(self, rows: Ints | Bools) -> "TaylorEnclosures":
        return TaylorEnclosures(pick(self.terms, rows), self.is_disc)

    @property
    def center(self) -> Floats:
        """The image of u = 0. Like the other terms, it has shape (2, n)."""
        return self.terms[0, :]

    @property
    def du(self) -> Floats:
        """The Jacobian's first column."""
        return self.terms[1, :]

    @property
    def dv(self) -> Floats:
        """The Jacobian's second column."""
        return self.terms[2, :]

    @property
    def error(self) -> Floats:
        """How far the true image may be from the linear one, along each axis."""
        return self.terms[3, :]

    @property
    def reach(self) -> Floats:
        """How far the enclosure extends from its centre along each axis."""
        du, dv = self.du, self.dv
        linear: Floats = np.sqrt(du * du + dv * dv) if self.is_disc else np.abs(du) + np.abs(dv)
        return linear + self.error

    @property
    def boxes(self) -> Boxes:
        """A box around each enclosure."""
        return Boxes.around(self.center, self.reach)

    def forward(self, decoder: Decoder, path: Path) -> "TaylorEnclosures":
        """The images under `decoder`'s maps along `path`."""
        enclosures = self
        for side in path:
            enclosures = enclosures._affine(np.array(decoder.maps[side]))._sigmoid()
        return enclosures

    def forward_each(self, decoder: Decoder, paths: Ints) -> "TaylorEnclosures":
        """The images under `decoder`'s maps, each along its own of the numbered `paths`."""

        def step(terms: Floats, sides: Ints) -> Floats:
            parents = TaylorEnclosures(terms, self.is_disc)
            return parents._affine(decoder.maps_at(sides))._sigmoid().terms

        return TaylorEnclosures(follow(paths, self.terms, step), self.is_disc)

    def inverse(self, decoder: Decoder, path: Path) -> "TaylorEnclosures":
        """The inverse images under `decoder` along `path`; NaN if one leaves the open square."""
        enclosures = self
        with np.errstate(all="ignore"):
            for side in reversed(path):
                enclosures = enclosures._logit()._affine(np.array(decoder.inverse_maps[side]))
        return enclosures

    def parents(self, decoder: Decoder, sides: Ints) -> "TaylorEnclosures":
        """As `inverse` under `decoder` for one step, which for each is its own of `sides`."""
        with np.errstate(all="ignore"):
            return self._logit()._affine(decoder.inverse_maps_at(sides))

    @np.errstate(all="ignore")
    def inverse_jacobian(self) -> Floats:
        """The inverse of each Jacobian, of shape (2, 2, n); not finite where that is singular."""
        (a, c), (b, d) = self.du, self.dv
        inverse: Floats = np.array([[d, -b], [-c, a]]) / (a * d - b * c)
        return inverse

    def nonlinearity(self) -> Floats:
        """The error carried back to u, along each axis: how far the map is from affine."""
        with np.errstate(all="ignore"):
            nonlinearity: Floats = (np.abs(self.inverse_jacobian()) * self.error).sum(axis=1)
        return nonlinearity

    def _affine(self, affine: Floats) -> "TaylorEnclosures":
        """Apply the six numbers of an `Affine`, or a column of six for each enclosure."""
        matrix, bias = affine[:4].reshape(2, 2, -1), affine[4:].reshape(2, -1)
        terms = np.empty_like(self.terms)
        np.einsum("ijn,tjn->tin", matrix, self.terms[:3], out=terms[:3])
        terms[0] += bias
        error = self.error + ROUNDING * np.abs(self.center)
        terms[3] = np.einsum("ijn,jn->in", np.abs(matrix), error) + ROUNDING * np.abs(bias)
        return TaylorEnclosures(terms, self.is_disc)

    @np.errstate(over="ignore")
    def _sigmoid(self) -> "TaylorEnclosures":
        value, reach = sigmoid(self.center), self.reach
        slope = value * (1.0 - value)
        # |σ''| ≤ σ', and σ' grows by at most a factor of e for each unit of its argument.
        curvature = np.minimum((slope + ROUNDING) * np.exp(reach), SIGMOID_CURVATURE)
        return self._compose(value, slope, curvature * reach * reach / 2.0)

    def _logit(self) -> "TaylorEnclosures":
        reach = self.reach
        to_edge = np.minimum(self.center, 1 - self.center) - reach
        # |logit''(p)| = |1 - 2p| / (p (1 - p))², which is largest where p is nearest 0 or 1.
        curvature = np.where(to_edge > 0, 1 - 2 * to_edge, np.nan) / (to_edge * (1 - to_edge)) ** 2
        slope = 1 / (self.center * (1 - self.center))
        return self._compose(logit(self.center), slope, curvature * reach * reach / 2)

    def _compose(self, value: Floats, slope: Floats, remainder: Floats) -> "TaylorEnclosures":
        """Apply a function of one coordinate, given by its Taylor expansion at the centre."""
        terms = self.terms * slope
        terms[0] = value
        terms[3] += remainder + ROUNDING
        return TaylorEnclosures(terms, self.is_disc)
