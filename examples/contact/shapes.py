"""Closed triangle meshes about the z axis, in metres: a prism, a hole, and an M16 bolt and nut."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]

# The basic profile of ISO 68-1 for M16x2: a crest of P/8, a root of P/4, and flanks at 60 degrees.
PITCH = 0.002
MAJOR_RADIUS = 0.008
MINOR_RADIUS = MAJOR_RADIUS - 5 / 8 * np.sqrt(3) / 2 * PITCH
CORNER_PHASES = np.array([0, 2, 7, 11]) / 16
CORNER_RADII = np.array([MAJOR_RADIUS, MAJOR_RADIUS, MINOR_RADIUS, MINOR_RADIUS])
NUT_HEIGHT = 0.0148
NUT_ACROSS_FLATS = 0.024


class Shape(NamedTuple):
    vertices: Array
    triangles: Indices  # Anticlockwise from outside.


def angles(sides: int) -> Array:
    return np.linspace(0, 2 * np.pi, sides, endpoint=False, dtype=np.float64)


def ring(radius: float | Array, height: float, sides: int) -> Array:
    """One row of points, with the shape (1, sides, 3)."""
    angle = angles(sides)
    points = radius * np.cos(angle), radius * np.sin(angle), np.full(sides, height)
    return np.stack(points, axis=-1)[None]


def skin(rows: Array, rise: int = 0) -> Array:
    """The corners of triangles that join each row to the next. Rising rows face outwards.

    A row that is one turn of a helix runs on into the row `rise` further up.
    """
    following = np.roll(rows, -1, axis=1)
    following[:, -1] = rows[np.minimum(np.arange(len(rows)) + rise, len(rows) - 1), 0]
    a, b, c, d = rows[:-1], following[:-1], following[1:], rows[1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def weld(*skins: Array) -> Shape:
    """Merges equal corners, and drops the triangles that this collapses."""
    corners = np.concatenate(skins).reshape(-1, 3).round(12) + 0.0
    vertices, numbers = np.unique(corners, axis=0, return_inverse=True)
    triangles = numbers.reshape(-1, 3)
    return Shape(vertices, triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)])


def lathe(outline: list[tuple[float, float]], sides: int) -> Shape:
    """Turns an anticlockwise outline of (radius, height) about the axis."""
    return weld(skin(np.concatenate([ring(radius, height, sides) for radius, height in outline])))


def prism(radius: float, height: float, sides: int) -> Shape:
    """Centred on the origin."""
    half = height / 2
    return lathe([(0, -half), (radius, -half), (radius, half), (0, half)], sides)


def hole(radius: float, depth: float, sides: int) -> Shape:
    """A thick tube with a sharp rim, whose mouth is at z = 0."""
    outer = 2 * radius
    return lathe(
        [(radius, -depth), (outer, -depth), (outer, 0), (radius, 0), (radius, -depth)], sides
    )


def thread(
    bottom: float, top: float, sides: int, layers: int | None, cut: Callable[[Array, Array], Array]
) -> tuple[Array, Array, Array]:
    """A right-hand thread's skin, lowest row and highest row. `cut(radius, z)` alters its radius.

    Mesh edges follow the thread's corners, unless `layers` asks for so many flat rows a pitch.
    """
    angle = angles(sides)
    lead = angle / (2 * np.pi)
    if layers:
        count = round((top - bottom) / PITCH * layers) + 1
        z = np.linspace(bottom, top, count)[:, None] + np.zeros(sides)
    else:
        turns = np.arange(np.floor(bottom / PITCH) - 2, np.ceil(top / PITCH) + 1)
        phases = (turns[:, None] + CORNER_PHASES).reshape(-1, 1)
        z = np.clip(PITCH * (phases + lead), bottom, top)
    radius = cut(np.interp(z / PITCH - lead, CORNER_PHASES, CORNER_RADII, period=1), z)
    rows = np.stack([radius * np.cos(angle), radius * np.sin(angle), z], axis=-1)
    return skin(rows, rise=0 if layers else len(CORNER_PHASES)), rows[:1], rows[-1:]


def bolt(length: float, sides: int, clearance: float, layers: int | None = None) -> Shape:
    """A shank, thinner by the radial `clearance`, whose chamfered tip is at z = 0."""

    def cut(radius: Array, z: Array) -> Array:
        return np.asarray(np.minimum(radius, MINOR_RADIUS - z) - clearance)

    flanks, foot, tip = thread(-length, 0, sides, layers, cut)
    base, end = np.r_[ring(0, -length, sides), foot], np.r_[tip, ring(0, 0, sides)]
    return weld(skin(base), flanks, skin(end))


def nut(sides: int, layers: int | None = None) -> Shape:
    """A hexagon nut on z = 0, countersunk at both ends. It fits the bolt at whole pitches."""

    def cut(radius: Array, z: Array) -> Array:
        return np.maximum(radius, 1.04 * MAJOR_RADIUS - np.minimum(z, NUT_HEIGHT - z))

    flanks, bottom, top = thread(0, NUT_HEIGHT, sides, layers, cut)
    hexagon = NUT_ACROSS_FLATS / 2 / np.cos(angles(sides) % (np.pi / 3) - np.pi / 6)
    outside = np.r_[bottom, ring(hexagon, 0, sides), ring(hexagon, NUT_HEIGHT, sides), top]
    return weld(flanks[:, ::-1], skin(outside))
