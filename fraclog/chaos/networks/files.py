"""Opening a saved network. docs/chaos.md gives the format, and `Network.save` writes it."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fraclog.chaos.networks.network import (
    CONSTRUCTED,
    COUNTING,
    FORMAT,
    TRAINED,
    UNKNOWN,
    Network,
    StartBoxes,
    Weights,
)
from fraclog.chaos.symbols import Symbol
from fraclog.support.arrays import Floats
from fraclog.support.errors import FileError, ModelError
from fraclog.support.files import PathLike, check_format, read_archive


def load_network(path: PathLike) -> Network:
    """The network that `Network.save` wrote. Loading runs no code.

    Args:
        path: An .npz file.
    """
    arrays = read_archive(path)
    if "hidden_weights" not in arrays:
        kind = "an IRAAM model or decoder" if "format" in arrays else "a foreign archive"
        raise FileError(
            f"{path} is {kind}, not a chaotic network; "
            "make one with `fraclog chaos imitate`, `train`, `learn` or `compile`"
        )
    check_format(path, arrays, FORMAT)
    try:
        return _network(arrays)
    except KeyError as error:
        raise FileError(f"{path} is a damaged network: it has no array {error}") from None
    except ModelError as error:
        raise FileError(f"{path} is a damaged network: {error}") from None


def _network(arrays: Mapping[str, NDArray[Any]]) -> Network:
    def floats(name: str) -> Floats:
        if arrays[name].dtype.kind not in "fiu":
            raise ModelError(f"{name} does not hold real numbers")
        return arrays[name].astype(np.float64)

    origin = str(arrays.get("origin"))
    return Network(
        Weights(*map(floats, Weights._fields)),
        _alphabet(arrays["alphabet"]),
        floats("start"),
        StartBoxes(*map(floats, StartBoxes._fields)) if "start_shares" in arrays else None,
        origin if origin in (TRAINED, CONSTRUCTED, COUNTING) else UNKNOWN,
    )


def _alphabet(array: NDArray[Any]) -> tuple[Symbol, ...]:
    try:
        symbols = json.loads(array.tobytes().decode())
    except (ValueError, RecursionError):
        symbols = None
    if not isinstance(symbols, list):
        raise ModelError("the alphabet is not a JSON list in UTF-8")
    return tuple(symbols)
