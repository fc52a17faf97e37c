"""One run of gradient descent on the discs. The maps are drawn at random, and are not trained."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from fraclog.planes.facts import (
    FactRows,
    Vocabulary,
    constant_columns,
    paths_of,
    repeats_a_constant,
)
from fraclog.planes.gaps import RADIUS, ZERO, FactLeaves, Singles, X, Y, turns_along
from fraclog.planes.gradient import Contrast, add_gradient
from fraclog.planes.space import Space
from fraclog.support.arrays import Floats, Ints, groups, offsets, spans
from fraclog.support.jit import fast_kernel

CANDIDATES = 256  # drawn from a kind for each part of a batch, if the kind has more than this
LEAST_SHARE = 0.05  # sampling the shares below this makes the backward pass the cheaper one
STRUCTURE_WEIGHT = 3.0  # of a head's or a functor's loss, where a constant's is 1
STRUCTURE_DECAY = 0.4  # likewise; heads are in so many facts that they need little restraint
PARTS = 2
"""A batch is split in so many parts, one for each thread. The number does not follow the machine's
cores, so that a seed gives the same planes on all machines of a kind."""

FEWEST_FACTS_TO_SPLIT = 256  # with fewer in a batch, threads cost more than they save
FORGETTING = np.float32(0.01)  # how fast a symbol's mean square slope follows new slopes


class TrainingSettings(NamedTuple):
    """What a run may vary.

    Attributes:
        rate: The largest step.
        decay: How hard each step shrinks the discs that it moves, as a multiple of the step.
        twin_margin: See `Contrast`. With a margin, the gaps themselves tell against facts like
            sibling(ann, ann). That takes room in the planes, which a small file cannot spare.
        jitter: See `add_gradient`. It keeps a few facts from simply being learned by heart.
    """

    rate: float
    decay: float
    twin_margin: float = 2.0
    jitter: float = 0.0


def untrained(vocabulary: Vocabulary, planes: int, rng: np.random.Generator) -> Space:
    """Random maps, and a random point near the origin for each symbol.

    Args:
        vocabulary: The symbols.
        planes: How many planes.
        rng: The source of randomness.
    """
    angles = rng.uniform(0, 2 * np.pi, planes)
    cosines, sines = np.cos(angles), np.sin(angles)
    left = np.array([[cosines, -sines], [sines, cosines]]).transpose(2, 0, 1)
    # With M_R the mirror image of M_L, a pair's code is a sum along one axis, which carries
    # symmetry, and a difference along the other, which carries order. Paths LR and RL differ too.
    right = left * [1, -1]
    discs = rng.standard_normal((len(vocabulary), 3, planes), np.float32)
    discs *= 0.02
    discs[:, RADIUS] = 0  # discs that touch have no slope, so all start apart
    return Space(vocabulary, np.stack([left, right], axis=1), discs)


class _Kind:
    """Symbols that could take each other's places, from which candidates are drawn."""

    def __init__(self, symbols: Ints, frequencies: Ints) -> None:
        self.symbols = symbols
        # Common symbols are the likeliest wrong answers, but the rare ones must be met too.
        smoothed = frequencies + max(frequencies.mean(), 1)
        chances = smoothed / smoothed.sum()
        self._cumulative: Floats = chances.cumsum()
        self._log_chances = np.log1p(-((1 - chances) ** CANDIDATES)).astype(np.float32)

    def draw(self, rng: np.random.Generator) -> tuple[Ints, Singles]:
        """Some symbols, in order, and the logarithm of each one's chance of being among them."""
        if len(self.symbols) <= CANDIDATES:
            return self.symbols, np.zeros(len(self.symbols), np.float32)
        points = rng.uniform(0, self._cumulative[-1], CANDIDATES)
        drawn = np.unique(self._cumulative.searchsorted(points))
        return self.symbols[drawn], self._log_chances[drawn]


class Trainer:
    """Facts, laid out for training on.

    Args:
        vocabulary: The facts' symbols.
        facts: One or more facts.
    """

    def __init__(self, vocabulary: Vocabulary, facts: FactRows) -> None:
        self._paths: dict[str, int] = {}
        symbols, twins, paths, widths = [], [], [], []
        for template, rows in facts.items():
            numbers = [
                self._paths.setdefault(path, len(self._paths)) for path in paths_of(template)
            ]
            others = rows.copy()
            if not repeats_a_constant(template, rows).any():
                columns = constant_columns(template)
                others[:, columns] = np.roll(rows[:, columns], 1, axis=1)
            symbols.append(rows.ravel())
            twins.append(others.ravel())
            paths.append(np.tile(numbers, len(rows)))
            widths.append(np.full(len(rows), len(template)))
        # Every leaf of every fact, end to end.
        self._symbols, self._twins, self._leaf_paths = map(np.concatenate, (symbols, twins, paths))
        self._widths = np.concatenate(widths)
        self._starts = offsets(self._widths)

        frequencies = np.bincount(self._symbols, minlength=len(vocabulary))
        self._kinds: dict[int, _Kind] = {}
        self._kind_of = np.empty(len(vocabulary), np.int64)
        for number, members in enumerate(vocabulary.kinds()):
            self._kind_of[members] = number
            if len(members) > 1:  # a symbol with no rival has nothing to win
                self._kinds[number] = _Kind(members, frequencies[members])

        self.batch_size = int(np.clip(len(self._widths) // 32, 128, 1024))
        self.steps_per_epoch = -(-len(self._widths) // self.batch_size)

    def descend(
        self, space: Space, settings: TrainingSettings, shares: Iterator[float], seed: int
    ) -> None:
        """Move the discs in place. They are fit for use after any step.

        Args:
            space: The discs.
            settings: How to move them.
            shares: For each step, how much of the run has passed, from 0 to 1. It ends the run.
            seed: Fixes the batches and the candidates.
        """
        parts = PARTS if self.batch_size >= FEWEST_FACTS_TO_SPLIT else 1
        rng, *part_rngs = np.random.default_rng(seed).spawn(1 + parts)
        turns = turns_along(space.maps, list(self._paths))
        slopes = np.zeros((parts, *space.discs.shape), np.float32)
        history = np.zeros((len(space.discs), 2), np.float32)
        decays = settings.decay * np.where(self._kind_of == 0, 1, STRUCTURE_DECAY)
        add_slopes = partial(self._add_slopes, space.discs, turns, settings)
        with ThreadPoolExecutor(parts) as pool:
            each = pool.map if parts > 1 else map
            for share, batch in zip(shares, self._batches(rng), strict=False):
                touched = each(add_slopes, slopes, np.array_split(batch, parts), part_rngs)
                symbols = np.unique(np.concatenate(list(touched)))
                # The rate falls to nearly nothing, which lets the noise of the steps die away.
                rate = settings.rate * min(1.0, 1.5 * (1 - share) + 0.02)
                move = partial(_move, space.discs, slopes, history, rate, decays)
                list(each(move, np.array_split(symbols, parts)))

    def _batches(self, rng: np.random.Generator) -> Iterator[Ints]:
        while True:
            yield from np.array_split(rng.permutation(len(self._widths)), self.steps_per_epoch)

    def _add_slopes(
        self,
        discs: Singles,
        turns: Singles,
        settings: TrainingSettings,
        slopes: Singles,
        facts: Ints,
        rng: np.random.Generator,
    ) -> Ints:
        """Add the slopes of some facts' losses, and return the symbols that may have one."""
        owners, places = spans(self._starts[facts], self._widths[facts])
        leaves = FactLeaves(owners, self._symbols[places], self._leaf_paths[places])
        contrasts = []
        for kind, chosen in groups(self._kind_of[leaves.symbols]):
            if kind in self._kinds:
                candidates, log_chances = self._kinds[kind].draw(rng)
                weight = STRUCTURE_WEIGHT if kind else 1.0  # kind 0 is the constants
                twins = self._twins[places[chosen]]
                contrasts.append(
                    Contrast(
                        leaves.take(chosen),
                        twins,
                        settings.twin_margin,
                        candidates,
                        log_chances,
                        weight,
                    )
                )
        add_gradient(
            slopes,
            leaves,
            contrasts,
            discs,
            turns,
            rng,
            jitter=settings.jitter,
            least_share=LEAST_SHARE,
        )
        return np.concatenate([leaves.symbols, *(contrast.candidates for contrast in contrasts)])


@fast_kernel
def _move(
    discs: Singles, slopes: Singles, history: Singles, rate: float, decays: Floats, symbols: Ints
) -> None:
    """Take one step of RMSProp with decoupled decay, and clear the slopes.

    A symbol's steps are scaled by one number for all its planes, where Adam has one for each
    coordinate and momentum as well. That predicts better, and needs half the memory.
    """
    planes = discs.shape[2]
    for symbol in symbols:
        disc, slope = discs[symbol], slopes[0, symbol]
        for part in range(1, len(slopes)):
            for axis in range(3):
                for k in range(planes):
                    slope[axis, k] += slopes[part, symbol, axis, k]
                    slopes[part, symbol, axis, k] = ZERO
        square = ZERO
        for k in range(planes):
            square += slope[X, k] * slope[X, k] + slope[Y, k] * slope[Y, k]
        # Two running means: of the square, and of 1, which corrects for the first's start at 0.
        history[symbol, 0] += FORGETTING * (square / (2 * planes) - history[symbol, 0])
        history[symbol, 1] += FORGETTING * (1 - history[symbol, 1])
        step = np.float32(rate / (np.sqrt(history[symbol, 0] / history[symbol, 1]) + 1e-7))
        kept = np.float32(max(1 - rate * decays[symbol], 0))
        for k in range(planes):
            disc[X, k] = kept * disc[X, k] - step * slope[X, k]
            disc[Y, k] = kept * disc[Y, k] - step * slope[Y, k]
            disc[RADIUS, k] = max(kept * disc[RADIUS, k] - step * slope[RADIUS, k], ZERO)
        slope[:] = ZERO
