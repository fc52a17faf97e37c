"""The recurrent network of Tani & Fukumura (1995), equation 3: no inputs, and no noise."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fraclog.chaos import kernels
from fraclog.chaos.symbols import Symbol, check_count, is_symbol, seeded, spell
from fraclog.support.arrays import Floats, Ints
from fraclog.support.errors import FileError, ModelError
from fraclog.support.files import PathLike, check_format, read_archive, write_archive
from fraclog.support.notebook import html_table
from fraclog.support.progress import progress

FORMAT = 1
TRAINED, CONSTRUCTED, COUNTING = "trained", "constructed", "constructed with a counter"
UNKNOWN = "of unknown origin"

_WORK_AT_ONCE = 1 << 23  # multiplications between chances for Ctrl-C and the progress bar


class Weights(NamedTuple):
    """Each matrix has a row for each unit of its layer, as in the paper's appendix."""

    hidden_weights: Floats
    hidden_biases: Floats
    state_weights: Floats
    state_biases: Floats
    output_weights: Floats
    output_biases: Floats

    @staticmethod
    def shapes(state: int, hidden: int, output: int) -> list[tuple[int, ...]]:
        """The shape of each array, given the numbers of units."""
        layers = (hidden, state), (state, hidden), (output, hidden)
        return [shape for layer in layers for shape in (layer, layer[:1])]

    def layers(self) -> kernels.Layers:
        """A copy in the kernels' layout."""
        hidden, state, output = (
            np.ascontiguousarray(np.vstack([weights.T, biases]))
            for weights, biases in zip(self[::2], self[1::2], strict=True)
        )
        return hidden, state, output

    @classmethod
    def of(cls, layers: kernels.Layers) -> "Weights":
        return cls(*(part.copy() for layer in layers for part in (layer[:-1].T, layer[-1])))


class Checkpoint(NamedTuple):
    """A network part of the way through training, and its mean square error on the windows."""

    iteration: int
    error: float
    network: "Network"


class Orbit(NamedTuple):
    """Step t leads from `states[t]` to `states[t + 1]`, and gives `outputs[t]` and `codes[t]`."""

    states: Floats
    outputs: Floats

    @property
    def codes(self) -> Ints:
        """Each symbol's place in the alphabet."""
        if self.outputs.shape[1] == 1:
            return (self.outputs[:, 0] >= 0.5).astype(np.intp)
        return np.asarray(self.outputs.argmax(axis=1))


class Starts(NamedTuple):
    """Boxes in state space, a row each, and how often a seed picks its start from each."""

    start_lows: Floats
    start_highs: Floats
    start_shares: Floats

    @classmethod
    def around(cls, states: Floats, radius: float) -> "Starts":
        return cls(states - radius, states + radius, np.ones(len(states)))


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A deterministic map from state to state, whose outputs read as symbols.

    `origin` says whether the weights were trained or constructed. `history` holds the checkpoints
    of the run that trained them, and is not saved.
    """

    weights: Weights
    alphabet: tuple[Symbol, ...]
    start: Floats
    starts: Starts | None = None
    origin: str = UNKNOWN
    history: Sequence[Checkpoint] = ()

    def __post_init__(self) -> None:
        arrays = self.arrays()
        for name, shape in self._shapes().items():
            if name in arrays and arrays[name].shape != shape:
                raise ModelError(f"{name} has shape {arrays[name].shape}, where {shape} would fit")
        for name, array in arrays.items():
            if not array.size or not (np.abs(array) < 1e100).all():  # so that no sum overflows
                raise ModelError(f"{name} is empty, or holds a number that is huge or not finite")
        if self.starts and (self.starts.start_shares <= 0).any():
            raise ModelError("start_shares must be positive")
        self._check_alphabet()

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        state, boxes = self.sizes[0], self.starts.start_shares.size if self.starts else 0
        shapes = [*Weights.shapes(*self.sizes), (state,), (boxes, state), (boxes, state), (boxes,)]
        return dict(zip([*Weights._fields, "start", *Starts._fields], shapes, strict=True))

    def _check_alphabet(self) -> None:
        needed = max(2, self.sizes[2])
        if not all(map(is_symbol, self.alphabet)):
            raise ModelError("the alphabet must hold only strings and finite numbers")
        if not len(set(self.alphabet)) == len(self.alphabet) == needed:
            raise ModelError(f"the alphabet must hold {needed} different symbols for these outputs")

    def arrays(self) -> dict[str, Floats]:
        """Every array, by its name in a saved file."""
        boxes = self.starts._asdict() if self.starts else {}
        return {**self.weights._asdict(), "start": self.start, **boxes}

    @property
    def sizes(self) -> tuple[int, int, int]:
        """The numbers of state, hidden and output units."""
        weights = self.weights
        return weights.state_biases.size, weights.hidden_biases.size, weights.output_biases.size

    @cached_property
    def layers(self) -> kernels.Layers:
        return self.weights.layers()

    def starting_state(self, seed: int = 0) -> Floats:
        """`start` for seed 0; for any other a point in one of the boxes, or else beside `start`."""
        random = seeded(seed)
        if seed == 0:
            return self.start.astype(np.float64)
        lows, highs, shares = self.starts or Starts.around(self.start[None], 1e-9)
        box = random.choice(len(shares), p=shares / shares.sum())
        state: Floats = lows[box] + (highs[box] - lows[box]) * random.random(len(self.start))
        return state

    def batches(self, steps: int) -> Iterator[int]:
        """`steps` in portions that each take a moment, with a progress bar if they take long."""
        check_count(steps)
        most = max(1, _WORK_AT_ONCE // sum(layer.size for layer in self.layers))
        if steps <= most:
            yield steps
            return
        with progress("running", steps, " steps") as advance:
            for done in range(0, steps, most):
                yield (batch := min(most, steps - done))
                advance(batch)

    def stretches(self, steps: int, state: Floats) -> Iterator[Orbit]:
        """An orbit of any length, a piece at a time."""
        for batch in self.batches(steps):
            piece = Orbit(*kernels.run(self.layers, state, batch))
            state = piece.states[-1]
            yield piece

    def orbit(self, steps: int, seed: int = 0, discard: int = 0) -> Orbit:
        """The states and outputs of `steps` steps, after `discard` that let the state settle."""
        check_count(steps)
        check_count(steps * len(self.start))
        state = self.starting_state(seed)
        for piece in self.stretches(discard, state):
            state = piece.states[-1]
        return Orbit(*kernels.run(self.layers, state, steps))

    def generate(self, n: int, seed: int = 0) -> list[Symbol]:
        """The first `n` symbols. The seed picks the starting state, and nothing else is random."""
        symbols: list[Symbol] = []
        for piece in self.stretches(n, self.starting_state(seed)):
            symbols += self.decode(piece.codes)
        return symbols

    def decode(self, codes: Ints) -> list[Symbol]:
        symbols: list[Symbol] = np.array(self.alphabet, dtype=object)[codes].tolist()
        return symbols

    def save(self, path: PathLike) -> None:
        """Write an .npz that `load_network` reads. An old file is replaced whole or not at all."""
        alphabet = np.frombuffer(json.dumps(self.alphabet).encode(), np.uint8)
        extras = {"alphabet": alphabet, "origin": np.array(self.origin), "format": np.array(FORMAT)}
        write_archive(path, {**self.arrays(), **extras})

    def __repr__(self) -> str:
        state, hidden, output = self.sizes
        return f"<Network, {self.origin}: {state} state, {hidden} hidden, {output} output units>"

    def _repr_html_(self) -> str:
        rows = [[str(seed), spell(self.generate(30, seed))] for seed in range(3)]
        return html_table(["seed", "first symbols"], rows, repr(self)[1:-1])


def load_network(path: PathLike) -> Network:
    """The network that `Network.save` wrote. Loading runs no code."""
    arrays = read_archive(path)
    if "hidden_weights" not in arrays:
        kind = "an IRAAM model or decoder" if "format" in arrays else "a foreign archive"
        raise FileError(
            f"{path} is {kind}, not a chaotic network; "
            "make one with `fraclog chaos learn`, `train` or `compile`"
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
        Starts(*map(floats, Starts._fields)) if "start_shares" in arrays else None,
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
