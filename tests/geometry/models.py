"""Models that `pack` would never make."""

from types import SimpleNamespace

import numpy as np

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.decoder import Decoder
from fraclog.geometry.index.discs import Discs
from fraclog.geometry.survey import survey
from tests.plain import on_attractor

RIM = np.column_stack([f(np.linspace(0, 2 * np.pi, 90)) for f in (np.cos, np.sin)])


def random_decoder(rng):
    def turn():
        angle = rng.uniform(0, 2 * np.pi)
        return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])

    scales = rng.uniform(1.5, 5.5, (2, 2)) * rng.choice([-1, 1], (2, 2))
    weights = np.array([turn() @ np.diag(scale) @ turn() for scale in scales])
    return Decoder(weights, -weights.sum(axis=2) / 2 + rng.normal(0, 0.8, (2, 2)))


def bare(decoder, depth, centers=(), radii=()):
    centers, radii = np.array(centers, float).reshape(-1, 2), np.array(radii, float)
    return SimpleNamespace(
        weights=decoder.weights,
        biases=decoder.biases,
        depth=depth,
        centers=centers,
        radii=radii,
        attractor=Attractor(decoder, depth),
        discs=Discs(centers.T, radii),
    )


def crowded_model(rng, depth, count=40):
    """Discs as large as they can be, so that their inverse images overlap in every way."""
    decoder = random_decoder(rng)
    model, centers, radii = bare(decoder, depth), [], []
    points = rng.random((2000, 2))
    for point in points[on_attractor(model, points, depth)]:
        gaps = (np.linalg.norm(point - c) - r for c, r in zip(centers, radii, strict=True))
        radius = min([0.09, *gaps]) * 0.999
        while radius > 0.004 and not on_attractor(model, point + 1.05 * radius * RIM, depth).all():
            radius *= 0.8
        if radius > 0.004 and len(radii) < count:
            centers.append(point)
            radii.append(radius)
    # A rim can be on the attractor and ring a hole in it. Loading refuses such a disc.
    model = bare(decoder, depth, centers, radii)
    while (stray := model.attractor.stray_disc(model.discs)) is not None:
        del centers[stray], radii[stray]
        model = bare(decoder, depth, centers, radii)
    return model


def nested(shape, leaves):
    if shape == ("",):
        return leaves[0]
    left = sum(path[0] == "L" for path in shape)
    paths = tuple(path[1:] for path in shape)
    return nested(paths[:left], leaves[:left]), nested(paths[left:], leaves[left:])


def surveyed(model, heads):
    """Each tree that the survey reports, as nested pairs, with its witness."""
    return [
        (nested(trees.shape, leaves), witness)
        for trees in survey(model.attractor, model.discs, np.array(heads, dtype=int))
        for leaves, witness in zip(trees.leaves.T.tolist(), trees.witnesses.T, strict=True)
    ]
