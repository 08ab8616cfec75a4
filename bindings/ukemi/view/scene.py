"""What any viewer draws for a model: coloured surfaces fixed to bodies."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

import ukemi
from ukemi.view.tessellation import Array, Surface, creased, primitive

Rgba = tuple[float, float, float, float]

WORLD = -1
_ORIGIN = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
_UNCOLOURED = (0.7, 0.7, 0.7, 1.0)  # What a shape has when its file gives it no colour.
_SCENERY: Rgba = (0.72, 0.74, 0.78, 1.0)
_PALETTE: tuple[Rgba, ...] = (
    (0.93, 0.56, 0.20, 1.0),
    (0.24, 0.47, 0.74, 1.0),
    (0.45, 0.68, 0.84, 1.0),
    (0.33, 0.64, 0.52, 1.0),
    (0.62, 0.78, 0.55, 1.0),
)
_ENDLESS_PLANE = 5.0  # m: the half-length drawn for a wall or slope that has no size.


@dataclass(frozen=True, eq=False)
class Part:
    """A shape as it is drawn. The pose is in the frame of its body."""

    body: int
    surface: Surface
    position: Array
    quaternion: Array
    rgba: Rgba
    is_visual: bool
    collides: bool
    is_plane: bool


@dataclass(frozen=True, eq=False)
class Bounds:
    """A box along the world's axes. With leading axes on `low` and `high`, one for each frame."""

    low: Array
    high: Array

    @property
    def center(self) -> Array:
        return (self.low + self.high) / 2

    @property
    def radius(self) -> float:
        """Of the ball round the largest box."""
        return float(np.linalg.norm(self.high - self.low, axis=-1).max()) / 2


class Scene:
    """Equal shapes share one surface. The lowest level plane is the floor, and is not a part."""

    def __init__(self, model: ukemi.Model) -> None:
        self.body_names = model.body_names
        shapes = list(model.shapes)
        floor = min(filter(_is_level_plane, shapes), key=lambda at: at.position[2], default=None)
        self.floor_height = None if floor is None else float(floor.position[2])
        surfaces: dict[object, Surface] = {}
        self.parts = [_part(shape, surfaces) for shape in shapes if shape is not floor]

    def bounds(self, body_poses: Array) -> Bounds:
        """Holds the bodies' parts, else the world's, for poses of shape (..., bodies, 7)."""
        solids = [part for part in self.parts if not part.is_plane and len(part.surface.vertices)]
        origin = np.broadcast_to(_ORIGIN, (*body_poses.shape[:-2], 1, 7))
        lows, highs = [], []
        for part in [part for part in solids if part.body != WORLD] or solids:
            pose = origin if part.body == WORLD else body_poses[..., part.body, None, :]
            corners = pose[..., :3] + rotate(pose[..., 3:], _corners(part))
            lows.append(corners.min(axis=-2))
            highs.append(corners.max(axis=-2))
        if not lows:
            half = np.full((*body_poses.shape[:-2], 3), 0.5)
            return Bounds(-half, half)
        return Bounds(np.min(lows, axis=0), np.max(highs, axis=0))


def rotate(quaternion: Array, vector: ArrayLike) -> Array:
    """Broadcasts over leading axes."""
    points = np.asarray(vector, dtype=float)
    twice = 2 * np.cross(quaternion[..., 1:], points)
    return np.asarray(points + quaternion[..., :1] * twice + np.cross(quaternion[..., 1:], twice))


def _is_level_plane(shape: ukemi.Shape) -> bool:
    is_level = bool(np.allclose(shape.quaternion[1:3], 0))
    return shape.kind == "plane" and shape.body == WORLD and is_level


def _part(shape: ukemi.Shape, surfaces: dict[object, Surface]) -> Part:
    if shape.mesh is not None:
        vertices, triangles = shape.mesh.vertices, shape.mesh.triangles
        key: object = (vertices.tobytes(), triangles.tobytes())
        if key not in surfaces:
            surfaces[key] = creased(vertices, triangles)
    else:
        size = np.asarray(shape.size)
        if shape.kind == "plane":
            size = np.where(size > 0, size, _ENDLESS_PLANE)
        key = (shape.kind, *size)
        if key not in surfaces:
            surfaces[key] = primitive(shape.kind, size)
    return Part(
        body=shape.body,
        surface=surfaces[key],
        position=shape.position,
        quaternion=shape.quaternion,
        rgba=_colour(shape),
        is_visual=shape.is_visual,
        collides=shape.collides,
        is_plane=shape.kind == "plane",
    )


def _colour(shape: ukemi.Shape) -> Rgba:
    red, green, blue, alpha = np.clip(shape.rgba, 0, 1).tolist()
    if (red, green, blue, alpha) != _UNCOLOURED:
        return red, green, blue, alpha
    return _SCENERY if shape.body == WORLD else _PALETTE[shape.body % len(_PALETTE)]


def _corners(part: Part) -> Array:
    """Of the box round the part, in the frame of its body."""
    extremes = np.array([part.surface.vertices.min(axis=0), part.surface.vertices.max(axis=0)])
    corners = np.stack(np.meshgrid(*extremes.T), axis=-1).reshape(-1, 3)
    return part.position + rotate(part.quaternion, corners)
