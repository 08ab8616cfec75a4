"""Triangles for each kind of shape."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

_SEGMENTS = 48  # Round the axis.
_CREASE_COSINE = np.cos(np.radians(35))  # Faces that meet at more than this show an edge.


@dataclass(frozen=True, eq=False)
class Surface:
    """Counter-clockwise from outside. Triangles share a vertex only where they look smooth."""

    vertices: Array
    triangles: Indices


def primitive(kind: str, size: ArrayLike) -> Surface:
    """`size` is MJCF's; a plane is a rectangle of those half-lengths."""
    x, y, z = half_lengths = np.asarray(size, dtype=float)
    match kind:
        case "plane":
            corners = np.array([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)])
            return Surface(corners, np.array([(0, 1, 2), (0, 2, 3)]))
        case "box":
            return _box(half_lengths)
        case "sphere":
            return _revolve(_capsule_profile(x, 0))
        case "capsule":
            return _revolve(_capsule_profile(x, y))
        case "ellipsoid":
            ball = _revolve(_capsule_profile(1, 0))
            return Surface(ball.vertices * (x, y, z), ball.triangles)
        case "cylinder":
            return _revolve([(0, -y), (x, -y), (x, y), (0, y)])
        case "cone":
            # The small ring keeps the apex's normal from spreading down the side.
            return _revolve([(0, -y), (x, -y), (0.01 * x, 0.98 * y), (0, y)])
    raise ValueError(f"a shape of kind {kind!r} cannot be drawn")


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


def _box(half_lengths: Array) -> Surface:
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    sides = np.array(
        [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    )
    return creased(corners * half_lengths, np.vstack([sides[:, :3], sides[:, [0, 2, 3]]]))


def _capsule_profile(radius: float, half_length: float) -> Array:
    latitudes = np.linspace(0, np.pi / 2, _SEGMENTS // 4 + 1)
    cap = np.column_stack([radius * np.cos(latitudes), half_length + radius * np.sin(latitudes)])
    cap[-1, 0] = 0
    return np.vstack([cap[::-1] * (1, -1), cap])


def _revolve(profile: ArrayLike) -> Surface:
    """Turns points (radius, z), listed from the bottom up, about the z axis."""
    radii, heights = np.asarray(profile, dtype=float).T[:, :, None]
    angles = np.linspace(0, 2 * np.pi, _SEGMENTS, endpoint=False)
    rings = np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights)
    here = np.arange(rings[0].size).reshape(-1, _SEGMENTS)
    beside = np.roll(here, -1, axis=1)
    lower = np.stack([here[:-1], beside[:-1], beside[1:]], axis=-1)
    upper = np.stack([here[:-1], beside[1:], here[1:]], axis=-1)
    vertices = np.stack(rings, axis=-1).reshape(-1, 3)
    return creased(vertices, np.vstack([lower, upper]).reshape(-1, 3))
