"""Koebe's theorem: a planar graph is the contact graph of a set of circles.

Radii come from the iteration of Collins and Stephenson, "A circle packing algorithm" (2003).
That needs a triangulation, so the graph's faces are first filled with spare vertices.
"""

from collections import deque

import networkx as nx
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fraclog.fitting.budget import StepBudget
from fraclog.support.arrays import Floats, Ints

MOST_ROUNDS = 20_000
ROUNDS_PER_STEP = 200


def circle_packing(edges: Ints, budget: StepBudget, rng: Generator) -> Floats | None:
    """A circle (x, y, r) for each vertex, within the unit circle, that touch along edges only.

    A graph that is not planar gives None.

    Args:
        edges: Pairs of vertices, which are numbered from 0.
        budget: Is charged for the iteration.
        rng: Draws other embeddings, if the first has tiny circles.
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


def _packing(edges: Ints, budget: StepBudget) -> Floats | None:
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
    centers = _centers(triangles, radii)
    return _in_unit_circle(centers[:count], radii[:count])


def _in_unit_circle(centers: NDArray[np.complex128], radii: Floats) -> Floats:
    """The circles as rows of x, y and radius, centred and scaled to fit."""
    low = np.array([centers.real - radii, centers.imag - radii]).min(axis=1)
    high = np.array([centers.real + radii, centers.imag + radii]).max(axis=1)
    centers = centers - complex(*(low + high) / 2)
    return np.asarray(
        np.column_stack([centers.real, centers.imag, radii]) / max(abs(centers) + radii)
    )


def _faces(embedding: "nx.PlanarEmbedding[int]") -> list[list[int]]:
    """The walk round each face, longest first."""
    seen: set[tuple[int, int]] = set()
    faces = [embedding.traverse_face(*edge, seen) for edge in embedding.edges if edge not in seen]
    return sorted(faces, key=len, reverse=True)


def _triangulate(faces: list[list[int]], count: int) -> tuple[Ints, list[int]]:
    """Fill the faces with spare vertices, numbered from `count`. Also return the outer rim.

    A walk may pass a vertex twice, so each face is lined with a ring that has a spare vertex for
    each of its edges. A hub then fills the ring, except in the first face, which is the outside.
    """
    triangles: list[tuple[int, int, int]] = []
    rings: list[list[int]] = []
    for walk in faces:
        is_inner = bool(rings)
        ring = list(range(count, count + len(walk)))
        hub = count + len(walk)
        count = hub + 1 if is_inner else hub
        for k in range(len(walk)):
            triangles.append((walk[k - 1], walk[k], ring[k]))
            triangles.append((walk[k - 1], ring[k], ring[k - 1]))
            if is_inner:
                triangles.append((ring[k - 1], ring[k], hub))
        rings.append(ring)
    return np.array(triangles), rings[0]


def _angles(radii: Floats) -> Floats:
    """The angles of triangles whose corners are the centres of touching circles of these radii."""
    inradius = np.sqrt(radii.prod(axis=-1, keepdims=True) / radii.sum(axis=-1, keepdims=True))
    return np.asarray(2 * np.arctan(inradius / radii))


def _radii(triangles: Ints, rim: list[int], budget: StepBudget) -> Floats:
    """Radii that make the angles round each inner vertex sum to 2π, with 1 on the rim."""
    degrees = np.bincount(triangles.ravel())
    radii = np.ones(len(degrees))
    # The uniform neighbour model: each radius becomes the one that would close its circle of
    # neighbours if they were all of one size. These are sines of half the angle that each takes.
    wanted = np.sin(np.pi / degrees)
    for done in range(MOST_ROUNDS):
        if done % ROUNDS_PER_STEP == 0:
            budget.step()
        sums = np.bincount(triangles.ravel(), _angles(radii[triangles]).ravel())
        actual = np.sin(sums / (2 * degrees))
        change = actual * (1 - wanted) / (wanted * (1 - actual))
        change[rim] = 1
        radii *= change
        if np.abs(change - 1).max() < 1e-8:
            break
    return radii


def _centers(triangles: Ints, radii: Floats) -> NDArray[np.complex128]:
    """Lay the triangles down one beside another."""
    # For each directed edge a → b, its triangle's third corner and the angle at a.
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
