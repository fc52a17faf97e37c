"""A start for unary facts whose graph is planar: inverse images touch as Koebe's circles do."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from fraclog.fitting.draft import HEAD, Draft, depth_of, shapes_of
from fraclog.fitting.learn.starts.decoders import shape_errors, with_biases
from fraclog.support.arrays import Floats, Ints

CANDIDATE_ROOTS = 600
CANDIDATE_DECODERS = 24
MOST_STRETCH = 0.15
"""The most, as a logarithm, by which a map may stretch one axis more than the other."""


def contact_start(facts: Ints, circles: Floats, others: Ints, rng: Generator) -> Draft:
    """A draft in which each symbol's disc is the image of its circle.

    Args:
        facts: Trees (X X) of symbols.
        circles: A row of x, y and radius for each symbol, from `circle_packing`.
        others: All the trees whose shapes the decoder must have.
        rng: Draws the decoders.
    """
    shapes, _ = shapes_of(others)
    drafts = [_conformal_decoder(depth_of(facts), rng) for _ in range(CANDIDATE_DECODERS)]
    usable = np.array(
        [_usable_circle(draft, np.vstack([facts[0], shapes]), rng) for draft in drafts]
    )
    best = usable[:, 2].argmax()
    draft, scale = drafts[best], max(usable[best, 2], 0.01)
    centers, radii = usable[best, :2] + scale * circles[:, :2], scale * circles[:, 2]
    discs = np.empty_like(circles)
    for node in (HEAD, HEAD + 1):
        symbols = np.unique(facts[:, node])
        places = draft.places(node, centers[symbols])
        # The map's local scale: its weight times the mean slope of the sigmoid, p(1 - p).
        gain = draft.weights[0, 0, 0] * np.sqrt((places * (1 - places)).prod(axis=1))
        # A twentieth larger, so that circles that touched overlap.
        discs[symbols] = np.column_stack([places, 1.05 * gain * radii[symbols]])
    head, argument = facts[:, HEAD], facts[:, HEAD + 1]
    # Each fact's root is the point at which its two circles touch.
    share = radii[head] / (radii[head] + radii[argument])
    roots = centers[head] + share[:, None] * (centers[argument] - centers[head])
    return Draft(draft.weights, discs, np.arange(len(discs)), facts, roots)


def _conformal_decoder(depth: int, rng: Generator) -> Draft:
    """Two maps that scale without stretching, so that circles pull back to near circles."""
    gain = rng.uniform(0.8, 2) if depth == 1 else rng.uniform(2, 4)
    return Draft.empty(with_biases(np.array([gain * np.eye(2)] * 2), rng), depth)


def _usable_circle(draft: Draft, shapes: Ints, rng: Generator) -> Floats:
    """A large circle of roots of the first shape, on which both maps are nearly conformal.

    Its two images must not meet, or heads and arguments would land on each other. It has no size
    if the decoder lacks one of the other shapes.
    """
    roots = rng.random((CANDIDATE_ROOTS, 2))
    left, right = draft.places(HEAD, roots), draft.places(HEAD + 1, roots)
    slopes = np.log([left * (1 - left), right * (1 - right)])
    fits = shape_errors(draft, shapes, roots) == 0
    stretch = np.ptp(slopes, axis=2).max(axis=0)
    good = fits[0] & (stretch < MOST_STRETCH)
    # Three bounds on the radius about each root. A map scales by at most a quarter of its weight.
    until_images_meet = np.hypot(*(left - right).T) / (draft.weights[0, 0, 0] / 2)
    to_square_edge = 0.5 - np.abs(roots - 0.5).max(axis=1)
    to_bad_root = cdist(roots, roots[~good]).min(axis=1, initial=1)
    has_every_shape = fits.any(axis=1).all()
    radii = np.min([until_images_meet, to_square_edge, to_bad_root], axis=0) * has_every_shape
    return np.array([*roots[radii.argmax()], 0.8 * radii.max()])
