"""Guaranteed enclosures of what the decoder does to a box or a disc.

A patch is a first-order Taylor model: as u ranges over the unit box or disc, the true image stays
within `error` of `center + jacobian @ u`. The error shrinks with the square of the patch's size,
so small patches are tight, and no verdict drawn from one depends on a count of samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fraclog.geometry.boxes import Boxes, pick
from fraclog.geometry.decoder import Affine, Decoder, Path, logit, sigmoid
from fraclog.geometry.discs import Discs
from fraclog.support.arrays import Bools, Floats, Ints

ROUNDING = 4e-16
"""A bound on float64's relative error in one step."""

SIGMOID_BEND = 0.0963
"""The largest second derivative of the sigmoid, 1 / (6 √3), rounded up."""


@dataclass(slots=True)
class TaylorEnclosures:
    """Many patches. Each array has shape (2, n), and NaN where nothing is known."""

    center: Floats
    du: Floats
    """The Jacobian's first column; `dv` is its second."""
    dv: Floats
    error: Floats
    round: bool

    @staticmethod
    def of_boxes(boxes: Boxes) -> "TaylorEnclosures":
        return TaylorEnclosures._upright(boxes.centers, boxes.reach, round=False)

    @staticmethod
    def of_discs(discs: Discs) -> "TaylorEnclosures":
        return TaylorEnclosures._upright(discs.centers, discs.radii, round=True)

    @staticmethod
    def _upright(center: Floats, reach: Floats, round: bool) -> "TaylorEnclosures":
        du, dv = reach * np.array([[1.0], [0.0]]), reach * np.array([[0.0], [1.0]])
        return TaylorEnclosures(center, du, dv, np.full_like(center, ROUNDING), round)

    @staticmethod
    def joined(parts: Sequence["TaylorEnclosures"]) -> "TaylorEnclosures":
        fields = zip(*(part._arrays() for part in parts), strict=True)
        center, du, dv, error = (np.concatenate(field, axis=1) for field in fields)
        return TaylorEnclosures(center, du, dv, error, parts[0].round)

    def _arrays(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.center, self.du, self.dv, self.error

    def __getitem__(self, rows: Ints | Bools) -> "TaylorEnclosures":
        center, du, dv, error = (pick(array, rows) for array in self._arrays())
        return TaylorEnclosures(center, du, dv, error, self.round)

    @property
    def reach(self) -> Floats:
        """How far the patch extends from its centre along each axis."""
        du, dv = self.du, self.dv
        linear: Floats = np.sqrt(du * du + dv * dv) if self.round else np.abs(du) + np.abs(dv)
        return linear + self.error

    @property
    def boxes(self) -> Boxes:
        return Boxes.around(self.center, self.reach)

    def forward(self, decoder: Decoder, path: Path) -> "TaylorEnclosures":
        patches = self
        for side in path:
            patches = patches._affine(decoder.maps[side])._sigmoid()
        return patches

    def inverse(self, decoder: Decoder, path: Path) -> "TaylorEnclosures":
        """The pull-back along `path`; unknown if the patch leaves the open square on the way."""
        patches = self
        with np.errstate(all="ignore"):
            for side in reversed(path):
                patches = patches._logit()._affine(decoder.inverse_maps[side])
        return patches

    def inverse_jacobian(self) -> Floats:
        """Of shape (2, 2, n); not finite where the decoder has flattened the patch."""
        (a, c), (b, d) = self.du, self.dv
        with np.errstate(all="ignore"):
            inverse: Floats = np.array([[d, -b], [-c, a]]) / (a * d - b * c)
        return inverse

    def drift(self) -> Floats:
        """The error carried back to u, along each axis: how far the map is from affine."""
        with np.errstate(all="ignore"):
            drift: Floats = (np.abs(self.inverse_jacobian()) * self.error).sum(axis=1)
        return drift

    def _affine(self, affine: Affine) -> "TaylorEnclosures":
        a, b, c, d, e, f = affine
        first, second, bias = np.array([[[a], [c]], [[b], [d]], [[e], [f]]])
        center, du, dv = (first * v[0] + second * v[1] for v in (self.center, self.du, self.dv))
        error = self.error + ROUNDING * np.abs(self.center)
        error = np.abs(first) * error[0] + np.abs(second) * error[1] + ROUNDING * np.abs(bias)
        return TaylorEnclosures(center + bias, du, dv, error, self.round)

    def _sigmoid(self) -> "TaylorEnclosures":
        value, reach = sigmoid(self.center), self.reach
        slope = value * (1 - value)
        # |σ''| ≤ σ', and σ' grows by at most a factor of e for each unit of its argument.
        with np.errstate(over="ignore"):
            bend = np.minimum((slope + ROUNDING) * np.exp(reach), SIGMOID_BEND)
        return self._bent(value, slope, bend * reach * reach / 2)

    def _logit(self) -> "TaylorEnclosures":
        reach = self.reach
        room = np.minimum(self.center, 1 - self.center) - reach
        bend = np.where(room > 0, 1 - 2 * room, np.nan) / (room * (1 - room)) ** 2
        slope = 1 / (self.center * (1 - self.center))
        return self._bent(logit(self.center), slope, bend * reach * reach / 2)

    def _bent(self, value: Floats, slope: Floats, remainder: Floats) -> "TaylorEnclosures":
        error = self.error * slope + remainder + ROUNDING
        return TaylorEnclosures(value, self.du * slope, self.dv * slope, error, self.round)
