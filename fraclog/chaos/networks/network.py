"""The recurrent network of Tani & Fukumura (1995), equation 3: no inputs, and no noise."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fraclog.chaos.networks import kernels
from fraclog.chaos.symbols import Symbol, check_count, is_symbol, seeded, write_symbols
from fraclog.support.arrays import Floats, Ints
from fraclog.support.errors import ModelError
from fraclog.support.files import PathLike, write_archive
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
        return [(hidden, state), (hidden,), (state, hidden), (state,), (output, hidden), (output,)]

    def layers(self) -> kernels.Layers:
        """A copy in the kernels' layout."""
        hidden, state, output = (
            np.ascontiguousarray(np.vstack([weights.T, biases]))
            for weights, biases in zip(self[::2], self[1::2], strict=True)
        )
        return hidden, state, output

    @classmethod
    def from_layers(cls, layers: kernels.Layers) -> "Weights":
        """A copy of weights that are in the kernels' layout."""
        arrays = []
        for layer in layers:
            arrays += [layer[:-1].T.copy(), layer[-1].copy()]
        return cls(*arrays)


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


class StartBoxes(NamedTuple):
    """Boxes in state space, a row each, and how often a seed picks its start from each."""

    start_lows: Floats
    start_highs: Floats
    start_shares: Floats

    @classmethod
    def around(cls, states: Floats, radius: float) -> "StartBoxes":
        """A box that reaches `radius` each way from each of `states`, all equally likely."""
        return cls(states - radius, states + radius, np.ones(len(states)))


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A deterministic map from state to state, whose outputs read as symbols.

    Args:
        weights: The arrays of equation 3.
        alphabet: The symbol of each output unit; or, with one unit, those below and above 0.5.
        start: The starting state for seed 0.
        starts: Where other seeds start; by default beside `start`.
        origin: Whether the weights were trained or constructed.
        history: The checkpoints of the run that trained them. They are not saved.
    """

    weights: Weights
    alphabet: tuple[Symbol, ...]
    start: Floats
    starts: StartBoxes | None = None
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
        state = self.sizes[0]
        boxes = self.starts.start_shares.size if self.starts else 0
        return {
            **dict(zip(Weights._fields, Weights.shapes(*self.sizes), strict=True)),
            "start": (state,),
            "start_lows": (boxes, state),
            "start_highs": (boxes, state),
            "start_shares": (boxes,),
        }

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
        """The weights in the kernels' layout."""
        return self.weights.layers()

    def starting_state(self, seed: int = 0) -> Floats:
        """`start` for seed 0; for any other a point in one of the boxes, or else beside `start`."""
        random = seeded(seed)
        if seed == 0:
            return self.start.astype(np.float64)
        lows, highs, shares = self.starts or StartBoxes.around(self.start[None], 1e-9)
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
                batch = min(most, steps - done)
                yield batch
                advance(batch)

    def orbit_pieces(self, steps: int, state: Floats) -> Iterator[Orbit]:
        """The orbit of `steps` steps from `state`, a piece at a time, so of any length.

        The sums and the units have the precision of `state`, which may be float32.
        """
        hidden, recurrent, output = (layer.astype(state.dtype, copy=False) for layer in self.layers)
        for batch in self.batches(steps):
            states = np.empty((batch + 1, len(state)), state.dtype)
            piece = Orbit(states, np.empty((batch, self.sizes[2]), state.dtype))
            states[0] = state
            kernels.run((hidden, recurrent, output), *piece)
            state = piece.states[-1]
            yield piece

    def orbit(self, steps: int, seed: int = 0, discard: int = 0) -> Orbit:
        """The states that the network passes through, and its outputs.

        Args:
            steps: How many steps to keep.
            seed: Picks the starting state.
            discard: How many steps to run first, so that the state settles on the attractor.
        """
        check_count(steps)
        check_count(steps * len(self.start))
        state = self.starting_state(seed)
        for piece in self.orbit_pieces(discard, state):
            state = piece.states[-1]
        pieces = list(self.orbit_pieces(steps, state))
        states = np.concatenate([state[None], *(piece.states[1:] for piece in pieces)])
        return Orbit(states, np.concatenate([piece.outputs for piece in pieces]))

    def generate(self, n: int, seed: int = 0) -> list[Symbol]:
        """The first symbols that the network says.

        Args:
            n: How many.
            seed: Picks the starting state. Nothing else is random.
        """
        symbols: list[Symbol] = []
        for piece in self.orbit_pieces(n, self.starting_state(seed)):
            symbols += self.decode(piece.codes)
        return symbols

    def decode(self, codes: Ints) -> list[Symbol]:
        """The symbols at these places of the alphabet."""
        symbols: list[Symbol] = np.array(self.alphabet, dtype=object)[codes].tolist()
        return symbols

    def save(self, path: PathLike) -> None:
        """Write an .npz that `load_network` reads. An old file is replaced whole or not at all.

        Args:
            path: The file to write.
        """
        alphabet = np.frombuffer(json.dumps(self.alphabet).encode(), np.uint8)
        extras = {"alphabet": alphabet, "origin": np.array(self.origin), "format": np.array(FORMAT)}
        write_archive(path, {**self.arrays(), **extras})

    def __repr__(self) -> str:
        state, hidden, output = self.sizes
        return f"<Network, {self.origin}: {state} state, {hidden} hidden, {output} output units>"

    def _repr_html_(self) -> str:
        rows = [[str(seed), write_symbols(self.generate(30, seed))] for seed in range(3)]
        return html_table(["seed", "first symbols"], rows, repr(self)[1:-1])
