"""Random solids of every shape, each with a support function that does not come from the engine."""

import itertools
from dataclasses import dataclass

import numpy as np
from scenes import numbers, scene

CONVEX = ("sphere", "capsule", "box", "cylinder", "ellipsoid", "cone", "hull")
SHAPES = (*CONVEX, "concave")
PAIRS = list(itertools.combinations_with_replacement(SHAPES, 2))
CUBE = np.array(list(itertools.product((-1, 1), repeat=3)), float)


@dataclass
class Solid:
    """`parts` are convex and make up the solid; each maps unit directions to how far it reaches."""

    attributes: str
    parts: list
    mesh: str = ""
    is_cone: bool = False

    def asset(self, name):
        return f'<mesh name="{name}" {self.mesh}/>' if self.mesh else ""

    def geom(self, name, extra=""):
        mesh = f'mesh="{name}"' if self.mesh else ""
        return f'<geom name="{name}" {self.attributes} {mesh} {extra}/>'

    def custom(self, name):
        return f'<text name="geom.{name}.shape" data="cone"/>' if self.is_cone else ""


def reach_of_points(points):
    return lambda n: (n @ points.T).max(axis=-1)


def hull(points, scale=(1, 1, 1)):
    mesh = f'vertex="{numbers(points)}" scale="{numbers(scale)}"'
    return Solid('type="mesh"', [reach_of_points(points * scale)], mesh)


def blocks(cells, pitch, scale=(1, 1, 1)):
    """A concave mesh made of the cells of a grid."""
    vertices, faces = [], []
    for cell, axis, sign in itertools.product(cells, range(3), (-1, 1)):
        out, u, v = np.roll(np.eye(3), -axis, axis=0)
        if tuple(cell + sign * out) not in cells:
            ring = [(-1, -1), (1, -1), (1, 1), (-1, 1)][::sign]
            faces += [len(vertices) + i for i in (0, 1, 2, 0, 2, 3)]
            vertices += [pitch * (cell + (sign * out + a * u + b * v) / 2) for a, b in ring]
    mesh = f'vertex="{numbers(vertices)}" face="{" ".join(map(str, faces))}"'
    parts = [reach_of_points(pitch * (cell + CUBE / 2) * scale) for cell in cells]
    return Solid('type="sdf"', parts, f'{mesh} scale="{numbers(scale)}"')


def primitive(shape, size):
    radius, half = size[:2]

    def across(n):
        return radius * np.hypot(n[..., 0], n[..., 1])

    reach, count = {
        "sphere": (lambda n: radius + 0 * n[..., 0], 1),
        "capsule": (lambda n: radius + half * abs(n[..., 2]), 2),
        "box": (lambda n: abs(n) @ size, 3),
        "cylinder": (lambda n: across(n) + half * abs(n[..., 2]), 2),
        "ellipsoid": (lambda n: np.linalg.norm(n * size, axis=-1), 3),
        "cone": (lambda n: np.maximum(across(n) - half * n[..., 2], half * n[..., 2]), 2),
    }[shape]
    kind = "cylinder" if shape == "cone" else shape
    return Solid(f'type="{kind}" size="{numbers(size[:count])}"', [reach], is_cone=shape == "cone")


def random_solid(shape, rng):
    """Up to about 0.1 m from its origin. Half of the meshes are mirrored."""
    size = rng.uniform(0.04, 0.08, 3)
    scale = (rng.choice((-1, 1)), 1, 1)
    if shape == "hull":
        points = rng.normal(size=(12, 3))
        return hull(1.3 * size * points / np.linalg.norm(points, axis=1, keepdims=True), scale)
    if shape == "concave":
        cells = [(0, 0, 0), (-1, 0, 0), (1, 0, 0), (-1, 0, 1), (1, 0, 1), (1, 1, 0)]
        return blocks(cells, 0.7 * size, scale)
    return primitive(shape, size)


def solid_scene(solids, static=(), extra="", custom="", **options):
    """Solids by name. Each is a free body at the origin, unless `static` gives its attributes."""
    bodies = "".join(
        solid.geom(name, f"{static[name]} {extra}")
        if name in static
        else f'<body name="{name}"><freejoint/>{solid.geom(name, extra)}</body>'
        for name, solid in solids.items()
    )
    assets = "".join(solid.asset(name) for name, solid in solids.items())
    custom += "".join(solid.custom(name) for name, solid in solids.items())
    return scene(bodies, f"<asset>{assets}</asset><custom>{custom}</custom>", **options)


def random_pose(rng, spread=0.0):
    quaternion = rng.normal(size=4)
    return np.r_[rng.uniform(-spread, spread, 3), quaternion / np.linalg.norm(quaternion)]


def rotation_of(quaternion):
    w, (x, y, z) = quaternion[0], quaternion[1:]
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * skew + 2 * skew @ skew


def placed(part, pose):
    rotation = rotation_of(pose[3:])
    return lambda n: n @ pose[:3] + part(n @ rotation)


def widest_gap(first, second, rng, hint=None):
    """The signed distance of convex parts is the widest gap between their planes, over all normals.

    This samples the normals ever more closely about the best, so it can only fall short.
    """
    best, spread = np.zeros(3), 1.0
    for count in (4000, *[200] * 24):
        normals = np.r_[best + spread * rng.normal(size=(count, 3)), [best + 1e-30]]
        if hint is not None:
            normals = np.r_[normals, [hint]]
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        gaps = -first(normals) - second(-normals)
        best, spread = normals[gaps.argmax()], min(0.1, spread / 2)
    return gaps.max()


def shape_params(model, names):
    """What shapes and places the named geoms."""
    params = []
    for name in names:
        try:
            model.param(f"geom.{name}.size")
            params.append(f"geom.{name}.size")
        except KeyError:
            params.append(f"geom.{name}.vertices")
    return params + [f"geom.{name}.pos" for name in names]
