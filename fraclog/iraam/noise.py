"""The point of a distributed code: how much noise a fact's point takes before it is lost."""

from collections.abc import Sequence

import numpy as np

from fraclog.iraam.margin import best_point
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.symbols import Symbols
from fraclog.iraam.witnesses.held import HeldTree
from fraclog.support.arrays import Bools, Floats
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

    A noise is the standard deviation of the Gaussian added to each coordinate. Each fact is tried
    `trials` times; of more than `sample` facts, that many are drawn at random.

    >>> from fraclog.iraam.store.store import packed
    >>> survival(packed([("male", "albert"), ("male", "edward")]), [0, 1e-6, 10]).tolist()
    [1.0, 1.0, 0.0]
    """
    sigmas = _checked(noises, trials, sample, seed)
    store, random = FractalStore(model), np.random.default_rng(seed)
    facts = _fact_orders(store)
    if not facts:
        raise FraclogError("the model holds no facts, so there is nothing to add noise to")
    chosen = random.choice(facts, min(sample, len(facts)), replace=False).tolist()
    symbols, shares = Symbols(), []
    codes = np.append(symbols.intern_all(model.symbols)[model.labels], -1)  # -1 is in no disc
    with progress("adding noise", len(chosen), "fact") as advance:
        for order in chosen:
            tree = store.trees(order)[0]
            # One draw, scaled, serves every noise, which keeps the curve smooth.
            offsets = sigmas[:, None] * random.normal(size=(2, 1, trials))
            x, y = np.array(best_point(tree)[0])[:, None] + offsets.reshape(2, -1)
            survived = _has_shape(model, tree, x, y)
            for path, code in zip(tree.shape, symbols.intern_all(tree.symbols), strict=True):
                survived &= codes[model.discs.locate(*model.decoder.forward(path, x, y))] == code
            shares.append(survived.reshape(len(sigmas), trials).mean(axis=1))
            advance()
    mean: Floats = np.mean(shares, axis=0)
    return mean


def _has_shape(model: Model, tree: HeldTree, x: Floats, y: Floats) -> Bools:
    """A point that noise has pushed out of the square decodes to nothing."""
    found = np.zeros(len(x), dtype=bool)
    found[model.attractor.shapes(x, y).get(tree.shape, [])] = True
    return found & (x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)


def _fact_orders(store: FractalStore) -> list[int]:
    rules = {rule.order for predicate in store.predicates.values() for rule in predicate.rules}
    orders = (order for p in store.predicates.values() for order in p.orders().tolist())
    return [order for order in orders if order not in rules]


def _checked(noises: Sequence[float] | Floats, trials: int, sample: int, seed: int) -> Floats:
    sigmas = np.asarray(noises)
    numbers = sigmas.ndim == 1 and sigmas.size and sigmas.dtype.kind in "fiu"
    if not (numbers and np.isfinite(sigmas).all() and sigmas.min() >= 0):
        raise FraclogError("the noises must be a list of finite numbers, none of them negative")
    for what, value, least in ("trials", trials, 1), ("sample", sample, 1), ("seed", seed, 0):
        if not isinstance(value, int | np.integer) or value < least:
            raise FraclogError(f"{what} must be a whole number of at least {least}, not {value!r}")
    NOISE_TRIALS.check(len(sigmas) * trials)
    return sigmas.astype(np.float64)
