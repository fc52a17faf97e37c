"""The learned planes that a model may carry beside its discs, and their keys in its file.

They decide nothing that is true. `fraclog.planes` trains them and suggests facts from them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fraclog.iraam.symbols import Symbol, identities, symbols_from_json, symbols_to_json
from fraclog.support.arrays import Floats
from fraclog.support.errors import ModelError

KEYS = ("plane_symbols", "plane_maps", "plane_centers", "plane_radii")

_LARGEST = 1e15
"""Beyond this, a squared distance could overflow float32."""


@dataclass(frozen=True, eq=False, repr=False)
class Planes:
    """A disc for each of S symbols in each of K planes.

    Args:
        symbols: The S symbols.
        maps: (K, 2, 2, 2). `[k, 0]` is plane k's orthogonal matrix M_L, and `[k, 1]` its M_R.
        centers: (S, K, 2), float32.
        radii: (S, K), float32.
    """

    symbols: Sequence[Symbol]
    maps: Floats
    centers: NDArray[np.float32]
    radii: NDArray[np.float32]

    def __post_init__(self) -> None:
        for name, dtype in ("maps", np.float64), ("centers", np.float32), ("radii", np.float32):
            with np.errstate(over="ignore"):  # what overflows is refused below
                array = np.asarray(getattr(self, name), dtype=dtype).view()
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        count = len(self.maps) if self.maps.ndim else 0
        discs = len(self.symbols), count
        shapes = self.maps.shape, self.centers.shape, self.radii.shape
        if not count or shapes != ((count, 2, 2, 2), (*discs, 2), discs):
            raise ModelError("its planes must have the shapes (K, 2, 2, 2), (S, K, 2) and (S, K)")
        if len(set(identities(self.symbols))) < len(self.symbols):
            raise ModelError("its planes have a symbol twice")
        # Each test is written so that NaN fails it.
        if not (
            np.abs(self.maps).max() < 2
            and np.allclose(self.maps @ self.maps.swapaxes(-1, -2), np.eye(2), atol=1e-4)
        ):
            raise ModelError("its planes' maps are not orthogonal")
        if not -_LARGEST < self.centers.min(initial=0) <= self.centers.max(initial=0) < _LARGEST:
            raise ModelError("its planes' centres are not finite numbers of a usable size")
        if not 0 <= self.radii.min(initial=0) <= self.radii.max(initial=0) < _LARGEST:
            raise ModelError("its planes' radii are negative or not finite")

    def __repr__(self) -> str:
        return f"<Planes: {len(self.maps):,} planes, {len(self.symbols):,} symbols>"

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """The arrays of a model's file, by their keys."""
        symbols = np.frombuffer(symbols_to_json(self.symbols), np.uint8)
        numbers = map(np.ascontiguousarray, (self.maps, self.centers, self.radii))
        return dict(zip(KEYS, (symbols, *numbers), strict=True))

    @staticmethod
    def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> "Planes | None":
        """The planes among `arrays`, which are those of a model's file; None if it has none."""
        if not any(key in arrays for key in KEYS):
            return None
        for key, kind in zip(KEYS, "ufff", strict=True):
            if key not in arrays or arrays[key].dtype.kind != kind:
                raise ModelError(f"its planes have no valid {key}")
        symbols, maps, centers, radii = (arrays[key] for key in KEYS)
        return Planes(symbols_from_json(symbols.tobytes()), maps, centers, radii)
