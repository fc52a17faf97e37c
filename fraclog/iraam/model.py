"""A model, which is a decoder, a depth and labelled discs, and the .npz file that holds one."""

import json
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.decoder import Decoder
from fraclog.geometry.index.discs import SMALLEST_RADIUS, Discs
from fraclog.geometry.presets import DRAGON
from fraclog.iraam.planes import Planes
from fraclog.iraam.symbols import (
    CONSTANT,
    FACT,
    RULE,
    StructureSymbol,
    Symbol,
    identities,
    identity,
    symbols_from_json,
    symbols_to_json,
)
from fraclog.support.arrays import Floats, Ints
from fraclog.support.collector import note_large
from fraclog.support.errors import FileError, ModelError
from fraclog.support.files import PathLike, check_format, read_archive, write_archive

MANY_DISCS = 100_000
"""So many that, before they are indexed, it pays to free any that have been dropped."""

FORMAT = 1
NUMERIC_KEYS = {"weights": "f", "biases": "f", "centers": "f", "radii": "f", "labels": "iu"}
REQUIRED = {**NUMERIC_KEYS, "depth": "iu", "symbols": "u"}
"""Each key that a model's file must have, and the kinds of numpy type that it may be."""

_ARRAY_TYPES = {key: np.float64 if kind == "f" else np.int64 for key, kind in NUMERIC_KEYS.items()}


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Weights and discs. Disc i has centre `centers[i]` and carries `symbols[labels[i]]`.

    The arrays are read-only. To edit a model, make another with `dataclasses.replace`.
    """

    weights: Floats
    """The two maps' matrices, of shape (2, 2, 2). Index 0 is the left map."""
    biases: Floats
    depth: int
    centers: Floats
    radii: Floats
    labels: Ints
    symbols: Sequence[Symbol]
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """How the model was made, as JSON values."""
    declarations: str = ""
    """The program's operators and its dynamic and tabled predicates, as JSON text."""
    planes: Planes | None = None
    """Learned planes, which suggest facts and decide none."""

    @staticmethod
    def on(
        attractor: Attractor,
        centers: Floats,
        radii: Floats,
        labels: Ints,
        symbols: Sequence[Symbol],
        provenance: Mapping[str, Any] | None = None,
    ) -> "Model":
        """The model with the weights and depth of `attractor`. The rest are its other fields."""
        weights, biases, depth = (
            attractor.decoder.weights,
            attractor.decoder.biases,
            attractor.depth,
        )
        return Model(weights, biases, depth, centers, radii, labels, symbols, provenance or {})

    @staticmethod
    def empty(attractor: Attractor) -> "Model":
        """The model with no discs on `attractor`."""
        return Model.on(attractor, np.zeros((0, 2)), np.zeros(0), np.zeros(0, int), [])

    def __post_init__(self) -> None:
        for name, dtype in _ARRAY_TYPES.items():
            try:
                array = np.asarray(getattr(self, name), dtype=dtype).view()
            except (TypeError, ValueError, OverflowError):
                raise ModelError(f"a model's {name} must be an array of numbers") from None
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        _ = self.decoder  # making it checks the weights
        count = self.radii.size
        if not self.centers.size:
            object.__setattr__(self, "centers", self.centers.reshape(0, 2))
        if self.centers.shape != (count, 2) or {self.radii.shape, self.labels.shape} != {(count,)}:
            raise ModelError("centers, radii and labels must have the shapes (M, 2), (M,) and (M,)")
        if count and not 0 <= self.labels.min() <= self.labels.max() < len(self.symbols):
            raise ModelError("a disc's label is not among the symbols")
        if not isinstance(self.depth, Integral) or self.depth < 0:
            raise ModelError("the depth must be a whole number, and not negative")

    def __repr__(self) -> str:
        return f"<Model: {len(self.radii):,} discs on an attractor of depth {self.depth}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the indexes, which are quicker to rebuild than to send."""
        return Model, tuple(getattr(self, name) for name in self.__dataclass_fields__)

    @cached_property
    def decoder(self) -> Decoder:
        """The two maps."""
        return Decoder(self.weights, self.biases)

    @cached_property
    def attractor(self) -> Attractor:
        """The decoder's approximant at the model's depth."""
        return Attractor(self.decoder, self.depth)

    @cached_property
    def discs(self) -> Discs:
        """The centres and radii, with their spatial index."""
        discs = Discs(self.centers.T, self.radii)
        if len(discs) > MANY_DISCS:
            note_large(discs)
        return discs

    @cached_property
    def structure_symbols(self) -> dict[int, StructureSymbol]:
        """The symbols that are not constants, by their places."""
        places = _places(StructureSymbol, list(map(type, self.symbols)))
        return {place: cast(StructureSymbol, self.symbols[place]) for place in places}

    @cached_property
    def kinds(self) -> Ints:
        """The kind of symbol that each disc carries."""
        kinds = np.full(len(self.symbols), CONSTANT, dtype=np.int8)
        kinds[list(self.structure_symbols)] = [
            symbol.kind for symbol in self.structure_symbols.values()
        ]
        return kinds[self.labels]

    @property
    def heads(self) -> Ints:
        """The discs that carry a head symbol."""
        return np.flatnonzero(self.kinds >= FACT)

    @property
    def predicates(self) -> list[tuple[str, int]]:
        """The name and arity of each fact or rule head among the symbols."""
        symbols = self.structure_symbols.values()
        return [(symbol.name, symbol.size) for symbol in symbols if symbol.kind in (FACT, RULE)]

    def discs_of(self, symbol: Symbol) -> Ints:
        """The numbers of the discs that carry `symbol`."""
        labels = _places(identity(symbol), self._identities)
        return np.flatnonzero(np.isin(self.labels, labels))

    @cached_property
    def _identities(self) -> Sequence[Hashable]:
        return identities(self.symbols)

    def only(self, discs: Ints) -> "Model":
        """The model that has just the discs with the numbers `discs`, and their symbols."""
        part = replace(
            self,
            centers=self.centers[discs],
            radii=self.radii[discs],
            labels=np.arange(len(discs)),
            symbols=[self.symbols[label] for label in self.labels[discs].tolist()],
        )
        if self._fault is None:  # so is it for any of the discs, which saves checking them again
            vars(part)["_fault"] = None
        return part

    def check_discs(self) -> None:
        """Raise ModelError unless the maps invert and the discs lie apart on the attractor."""
        _ = self.decoder.inverse_maps, self.attractor  # making these checks the maps and the depth
        if len(self.radii) and self._fault:
            raise ModelError(self._fault)

    @cached_property
    def _fault(self) -> str | None:
        """What is wrong with the discs. Each test is written so that NaN fails it."""
        if not (self.centers.min() >= 0 and self.centers.max() <= 1 and self.radii.max() <= 0.5):
            return "a disc leaves the unit square, or is not made of finite numbers"
        if self.radii.min() < SMALLEST_RADIUS:
            return (
                f"disc {self.radii.argmin()} has radius {self.radii.min():g}; "
                f"float64 cannot keep a model exact below {SMALLEST_RADIUS:g}"
            )
        if (pair := self.discs.overlap()) is not None:
            return f"discs {pair[0]} and {pair[1]} overlap"
        if (stray := self.attractor.stray_disc(self.discs)) is not None:
            return f"disc {stray} leaves the attractor"
        return None

    def save(self, path: PathLike) -> None:
        """Write the model to `path`, an .npz. An old file is replaced only by a whole new one."""
        arrays = {name: getattr(self, name) for name in NUMERIC_KEYS}
        arrays["centers"] = np.ascontiguousarray(self.centers)
        texts = {
            "symbols": symbols_to_json(self.symbols),
            "fraclog_provenance": json.dumps(dict(self.provenance)).encode(),
            "fraclog_declarations": self.declarations.encode(),
        }
        arrays |= {name: np.frombuffer(text, np.uint8) for name, text in texts.items()}
        if self.planes is not None:
            arrays |= self.planes.to_arrays()
        # A required key goes last, so that an archive whose directory is cut short is refused.
        write_archive(path, {"format": FORMAT, **arrays, "depth": self.depth})


EMPTY_MODEL = Model.empty(DRAGON)


def _places(item: object, items: Sequence[object]) -> list[int]:
    """Everywhere that `item` is. Among many items, `index` is far quicker than a loop."""
    places = [-1]
    with suppress(ValueError):
        while True:
            places.append(items.index(item, places[-1] + 1))
    return places[1:]


def read_model(path: PathLike) -> Model:
    """The model in the .npz file at `path`. Its geometry is checked when a store takes it in."""
    arrays = read_archive(path)
    check_format(path, arrays, FORMAT)
    if "hidden_weights" in arrays:
        raise FileError(f"{path} is a chaotic network, not a model of clauses")
    for name, kinds in REQUIRED.items():
        if name not in arrays:
            raise FileError(f"{path} is not a model of clauses: it has no {name}")
        # numpy makes an empty list an array of floats.
        allowed = (kinds if arrays[name].size else "f") + "iu"
        if arrays[name].dtype.kind not in allowed:
            raise FileError(f"{path} is not a model of clauses: its {name} have the wrong type")
    try:
        return _model(arrays)
    except ModelError as error:
        raise ModelError(f"{path} is not a valid model: {error}") from None


def _model(arrays: Mapping[str, NDArray[Any]]) -> Model:
    if arrays["depth"].size != 1:
        raise ModelError("its depth is not one number")
    try:
        provenance = dict(json.loads(_text(arrays, "fraclog_provenance") or "{}"))
        declarations = _text(arrays, "fraclog_declarations")
    except (ValueError, TypeError, RecursionError):
        raise ModelError("its declarations or provenance are damaged") from None
    return Model(
        arrays["weights"],
        arrays["biases"],
        arrays["depth"].item(),
        arrays["centers"],
        arrays["radii"],
        arrays["labels"],
        symbols_from_json(arrays["symbols"].tobytes()),
        provenance,
        declarations,
        Planes.from_arrays(arrays),
    )


def _text(arrays: Mapping[str, NDArray[Any]], name: str) -> str:
    return arrays[name].tobytes().decode() if name in arrays else ""
