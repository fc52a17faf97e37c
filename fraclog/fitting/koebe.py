"""Koebe's theorem: a planar graph is the contact graph of a set of circles.

Radii come from the iteration of Collins and Stephenson, "A circle packing algorithm" (2003).
"""

from collections import deque

import networkx as nx
import numpy as np
from numpy.random import Generator

from fraclog.fitting.budget import Budget
from fraclog.support.arrays import Floats, Ints

ROUNDS = 20_000


def circle_packing(edges: Ints, budget: Budget, rng: Generator) -> Floats | None:
    """A circle (x, y, r) for each vertex, within the unit circle, that touch along edges only.

    Vertices are numbered from 0. A graph that is not planar gives None.
    """
    best = _packing(edges, budget)
    # An embedding that nests cycles shrinks circles exponentially; other names give another one.
    for _ in range(min(2000 // len(edges), 8)):
        if best is None or best[:, 2].min() > 0.02 / len(best):
            break
        names = rng.permutation(len(best))
        other = _packing(names[rng.permutation(edges)], budget)
        if other is not None and other[:, 2].min() > best[:, 2].min():
            best = other[names]
    return best


def _packing(edges: Ints, budget: Budget) -> Floats | None:
    count = int(edges.max()) + 1
    graph: nx.Graph[int] = nx.Graph(edges.tolist())
    # A hub joins the components, and its own spare leaf gives every face at least three sides.
    anchors = [min(part) for part in nx.connected_components(graph)]
    if len(anchors) > 1 or count < 3:
        graph.add_edges_from((count, anchor) for anchor in anchors)
    _, embedding = nx.check_planarity(graph)
    if not isinstance(embedding, nx.PlanarEmbedding):
        return None
    triangles, rim = _triangulate(_faces(embedding), len(graph))
    radii = _radii(triangles, rim, budget)
    centers, radii = _centers(triangles, radii)[:count], radii[:count]
    low = np.array([centers.real - radii, centers.imag - radii]).min(axis=1)
    high = np.array([centers.real + radii, centers.imag + radii]).max(axis=1)
    centers -= complex(*(low + high) / 2)
    return np.asarray(
        np.column_stack([centers.real, centers.imag, radii]) / max(abs(centers) + radii)
    )


def _faces(embedding: "nx.PlanarEmbedding[int]") -> list[list[int]]:
    """The walk round each face, longest first."""
    seen: set[tuple[int, int]] = set()
    faces = [embedding.traverse_face(*edge, seen) for edge in embedding.edges if edge not in seen]
    return sorted(faces, key=len, reverse=True)


def _triangulate(faces: list[list[int]], count: int) -> tuple[Ints, list[int]]:
    """Fill the faces with spare vertices, but for the middle of the first, whose rim is returned.

    A walk may pass a vertex twice, so each face gets a lining with a spare for each of its edges.
    """
    triangles, linings = [], list[list[int]]()
    for walk in faces:
        lining = list(range(count, count + len(walk)))
        count += len(walk) + bool(linings)
        for k in range(len(walk)):
            triangles += [
                (walk[k - 1], walk[k], lining[k]),
                (walk[k - 1], lining[k], lining[k - 1]),
            ]
            if linings:
                triangles.append((lining[k - 1], lining[k], count - 1))
        linings.append(lining)
    return np.array(triangles), linings[0]


def _angles(radii: Floats) -> Floats:
    """The angles of triangles whose corners are the centres of touching circles of these radii."""
    inradius = np.sqrt(radii.prod(axis=-1, keepdims=True) / radii.sum(axis=-1, keepdims=True))
    return np.asarray(2 * np.arctan(inradius / radii))


def _radii(triangles: Ints, rim: list[int], budget: Budget) -> Floats:
    """Radii that make the angles round each inner vertex sum to 2π, with 1 on the rim."""
    degrees = np.bincount(triangles.ravel())
    radii, even = np.ones(len(degrees)), np.sin(np.pi / degrees)
    for done in range(ROUNDS):
        if done % 200 == 0:
            budget.step()
        sums = np.bincount(triangles.ravel(), _angles(radii[triangles]).ravel())
        actual = np.sin(sums / (2 * degrees))
        change = actual * (1 - even) / (even * (1 - actual))
        change[rim] = 1
        radii *= change
        if np.abs(change - 1).max() < 1e-8:
            break
    return radii


def _centers(triangles: Ints, radii: Floats) -> "np.ndarray[tuple[int], np.dtype[np.complex128]]":
    """Lay the triangles down one beside another."""
    opposite = {}
    for corners, angles in zip(triangles.tolist(), _angles(radii[triangles]), strict=True):
        for k in range(3):
            opposite[corners[k - 2], corners[k - 1]] = corners[k], angles[k - 2]
    a, b = triangles[0, :2].tolist()
    centers, edges = {a: 0j, b: complex(radii[a] + radii[b])}, deque([(a, b), (b, a)])
    while edges:
        a, b = edges.popleft()
        if (a, b) in opposite:
            c, angle = opposite.pop((a, b))
            bearing = np.angle(centers[b] - centers[a]) + angle
            centers.setdefault(c, centers[a] + (radii[a] + radii[c]) * np.exp(1j * bearing))
            edges += (c, b), (a, c)
    return np.array([centers[vertex] for vertex in range(len(radii))])
