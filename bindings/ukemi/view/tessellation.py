"""Triangles for each kind of shape, parted along sharp edges for smooth shading."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ukemi._core import primitive_mesh

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

_CREASE_COSINE = np.cos(np.radians(35))  # Faces that meet at more than this show an edge.


@dataclass(frozen=True, eq=False)
class Surface:
    """Counter-clockwise from outside. Triangles share a vertex only where they look smooth."""

    vertices: Array
    triangles: Indices


def primitive(kind: str, size: ArrayLike) -> Surface:
    """`size` is MJCF's; a plane is a rectangle of those half-lengths."""
    mesh = primitive_mesh(kind, size)
    return creased(mesh.vertices, mesh.triangles)


def creased(vertices: ArrayLike, triangles: ArrayLike) -> Surface:
    """Joins equal vertices, and parts them again along sharp edges."""
    points, merged = np.unique(np.asarray(vertices, dtype=float), axis=0, return_inverse=True)
    faces = merged.ravel()[np.asarray(triangles)]
    a, b, c = points[faces].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    faces, normals = faces[areas > 0], normals[areas > 0] / areas[areas > 0, None]

    groups = _components(faces.size, *_smooth_corner_pairs(faces, normals))
    kept, renumbered = np.unique(groups, return_inverse=True)
    return Surface(points[faces.ravel()[kept]], renumbered.reshape(-1, 3))


def _smooth_corner_pairs(faces: Indices, normals: Array) -> tuple[Indices, Indices]:
    """The corners, numbered as in `faces.ravel()`, that face each other across a smooth edge."""
    following = np.roll(np.arange(faces.size).reshape(-1, 3), -1, axis=1).ravel()
    tails, heads = faces.ravel(), faces.ravel()[following]
    order = np.lexsort((np.minimum(tails, heads), np.maximum(tails, heads)))
    one, other = order[:-1], order[1:]
    is_shared = (tails[one] == heads[other]) & (heads[one] == tails[other])
    is_smooth = np.sum(normals[one // 3] * normals[other // 3], axis=1) > _CREASE_COSINE
    one, other = one[is_shared & is_smooth], other[is_shared & is_smooth]
    return np.concatenate([one, following[one]]), np.concatenate([following[other], other])


def _components(count: int, one: Indices, other: Indices) -> Indices:
    """For each node of a graph with those edges, the least node that it is connected to."""
    labels = np.arange(count)
    while np.any(labels[one] != labels[other]):
        left, right = labels[one], labels[other]
        np.minimum.at(labels, np.maximum(left, right), np.minimum(left, right))
        while np.any(labels[labels] != labels):
            labels = labels[labels]
    return labels
