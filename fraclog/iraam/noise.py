"""How much noise a fact's point takes before it decodes to something else.

Tolerance of noise is what a distributed code is for. This measurement is ours, not the paper's.
"""

from collections.abc import Sequence

import numpy as np

from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.margin import best_point
from fraclog.iraam.model import Model
from fraclog.iraam.symbol_table import SymbolTable
from fraclog.iraam.symbols import FACT
from fraclog.iraam.witnesses.registration import register_model
from fraclog.support.arrays import Bools, Floats
from fraclog.support.checks import whole_number
from fraclog.support.errors import FraclogError
from fraclog.support.limits import Limit
from fraclog.support.progress import progress

NOISE_TRIALS = Limit("NOISE_TRIALS", 5_000_000, "the number of noisy points tried for one fact")


def survival(
    model: Model,
    noises: Sequence[float] | Floats,
    *,
    trials: int = 200,
    sample: int = 200,
    seed: int = 0,
) -> Floats:
    """For each noise, the share of facts whose best point still decodes to them.

    Args:
        model: The model whose facts are tried.
        noises: Standard deviations of the Gaussian that is added to each coordinate.
        trials: How often each fact is tried at each noise.
        sample: Of more facts than this, this many are drawn at random.
        seed: Seeds the noise and the sample.

    >>> from fraclog.iraam.store.store import packed
    >>> survival(packed([("male", "albert"), ("male", "edward")]), [0, 1e-6, 10]).tolist()
    [1.0, 1.0, 0.0]
    """
    sigmas = _checked(noises, trials, sample, seed)
    table, trees, heads = register_model(SymbolTable(), model)
    random = np.random.default_rng(seed)
    facts = trees[table.symbols.kinds.array[heads] == FACT]
    if not len(facts):
        raise FraclogError("the model holds no facts, so there is nothing to add noise to")
    chosen = random.choice(facts, min(sample, len(facts)), replace=False).tolist()
    # A leaf may move to another disc of the same symbol. The last code, -1, is for no disc.
    codes = np.append(SymbolTable().intern(model.symbols)[model.labels], -1)
    shares = []
    with progress("adding noise", len(chosen), "fact") as advance:
        for number in chosen:
            tree = table.decoded(number)
            best, _ = best_point(tree)
            # One draw, scaled, serves every noise, which keeps the curve smooth.
            offsets = sigmas[:, None] * random.normal(size=(2, 1, trials))
            x, y = np.array(best)[:, None] + offsets.reshape(2, -1)
            survived = _has_shape(model, tree, x, y)
            for path, code in zip(tree.shape, codes[tree.discs], strict=True):
                discs = model.discs.locate(*model.decoder.forward(path, x, y))
                survived &= codes[discs] == code
            shares.append(survived.reshape(len(sigmas), trials).mean(axis=1))
            advance()
    mean: Floats = np.mean(shares, axis=0)
    return mean


def _has_shape(model: Model, tree: DecodedTree, x: Floats, y: Floats) -> Bools:
    """A point that noise has pushed out of the square decodes to nothing."""
    found = np.zeros(len(x), dtype=bool)
    found[model.attractor.shapes(x, y).get(tree.shape, [])] = True
    return found & (x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)


def _checked(noises: Sequence[float] | Floats, trials: int, sample: int, seed: int) -> Floats:
    sigmas = np.asarray(noises)
    numbers = sigmas.ndim == 1 and sigmas.size and sigmas.dtype.kind in "fiu"
    if not (numbers and np.isfinite(sigmas).all() and sigmas.min() >= 0):
        raise FraclogError("the noises must be a list of finite numbers, none of them negative")
    whole_number(trials, "trials", least=1)
    whole_number(sample, "sample", least=1)
    whole_number(seed, "seed")
    NOISE_TRIALS.check(len(sigmas) * trials)
    return sigmas.astype(np.float64)
