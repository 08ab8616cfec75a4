"""Packs a scene and its motion for the page; web/payload.js unpacks them.

The data is one zlib stream: the length of a JSON header as 4 bytes, the header, then arrays.
In the header an array stands as {"array": type, "offset": bytes, "length": entries}.
"""

import json
import struct
import zlib
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

import ukemi
from ukemi.view.scene import Bounds, Scene
from ukemi.view.tessellation import Array, Surface, primitive

_MOST_CONTACTS = 150_000
_ALIGNMENT = 8
_ROAMING = 3.0  # The camera follows a model whose path is this many times its own size.


class _Arrays:
    def __init__(self) -> None:
        self.data = bytearray()

    def add(self, values: ArrayLike, kind: Literal["f4", "f8", "u4"]) -> dict[str, object]:
        array = np.asarray(values).astype(f"<{kind}")
        offset = len(self.data)
        self.data += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
        return {"array": kind, "offset": offset, "length": array.size}

    def add_surface(self, surface: Surface) -> dict[str, object]:
        return {
            "vertices": self.add(surface.vertices, "f4"),
            "triangles": self.add(surface.triangles, "u4"),
        }


def payload(
    scene: Scene,
    times: Array,
    body_poses: Array,
    contacts: Iterable[Sequence[ukemi.Contact]],
    notes: Sequence[str],
) -> bytes:
    arrays = _Arrays()
    surfaces = dict.fromkeys(part.surface for part in scene.parts)
    numbers = {surface: number for number, surface in enumerate(surfaces)}
    forces = [_strongest(each, max(1, _MOST_CONTACTS // len(times))) for each in contacts]
    bounds = scene.bounds(body_poses)
    header = {
        "notes": list(notes),
        "bodyNames": scene.body_names,
        "floorHeight": scene.floor_height,
        "surfaces": [arrays.add_surface(surface) for surface in surfaces],
        "shaft": arrays.add_surface(primitive("cylinder", (1, 0.5, 0))),
        "tip": arrays.add_surface(primitive("cone", (1, 0.5, 0))),
        "parts": [
            {
                "body": part.body,
                "surface": numbers[part.surface],
                "pose": [*part.position, *part.quaternion],
                "rgba": part.rgba,
                "isVisual": part.is_visual,
                "collides": part.collides,
                "isPlane": part.is_plane,
            }
            for part in scene.parts
        ],
        "times": arrays.add(times, "f8"),
        "poses": arrays.add(body_poses, "f4"),
        "centers": arrays.add(bounds.center, "f4"),
        "contactStarts": arrays.add(np.cumsum([0, *map(len, forces)]), "u4"),
        "contacts": arrays.add(np.concatenate(forces), "f4"),
        "typicalForce": _typical_force(forces),
        **_framing(bounds),
    }
    text = json.dumps(header).encode()
    text += b" " * (-(4 + len(text)) % _ALIGNMENT)
    return zlib.compress(struct.pack("<I", len(text)) + text + arrays.data)


def _strongest(contacts: Sequence[ukemi.Contact], most: int) -> Array:
    """Rows of position and force."""
    rows = np.reshape([(contact.position, contact.force) for contact in contacts], (-1, 6))
    return rows[np.argsort(-np.linalg.norm(rows[:, 3:], axis=1))[:most]]


def _typical_force(forces: Sequence[Array]) -> float:
    """The median of each frame's largest force, leaving out frames that barely touch."""
    peaks = np.array([np.linalg.norm(rows[0, 3:]) for rows in forces if len(rows)])
    if not peaks.any():
        return 1.0
    return float(np.median(peaks[peaks > 1e-4 * peaks.max()]))


def _framing(bounds: Bounds) -> dict[str, object]:
    path = Bounds(bounds.low.min(axis=0), bounds.high.max(axis=0))
    return {
        "modelRadius": bounds.radius,
        "pathCenter": path.center.tolist(),
        "pathRadius": path.radius,
        "roams": path.radius > _ROAMING * bounds.radius,
    }
