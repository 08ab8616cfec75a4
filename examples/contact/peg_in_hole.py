"""A free mesh peg enters a mesh hole 0.5 mm wider, and is pressed to the wall while it slides."""

import numpy as np
import shapes
from rig import GRAVITY, Engine, Figures, Ukemi, free_body, mesh, mjcf, show

LENGTH = 0.04  # m
PLAY = 0.0005  # m, between the diameters.
SPEED = 0.05  # m/s
FRICTION = 0.3
SETTLING = 0.2  # s, to cross the play, strike the wall and roll into a corner between its facets.


def figures(
    sides: int = 64,
    radius: float = 0.01,
    mass: float = 0.1,
    push: float = 5,
    heading: float = 0.4,
    twist: float = 0,
    timestep: float = 0.002,
    engine: Engine = Ukemi,
) -> Figures:
    """`push` is in newtons towards `heading` radians; the peg starts turned by `twist` degrees."""
    meshes = mesh("peg", shapes.prism(radius, LENGTH, sides))
    meshes += mesh("hole", shapes.hole(radius + PLAY / 2, 0.1, sides))
    world = '<geom name="hole" type="sdf" mesh="hole"/>'
    geom = f'type="sdf" mesh="peg" mass="{mass}"'
    world += free_body("peg", (1e-4, 0, LENGTH / 2 + 0.002), geom, (0, 0, twist))
    rig = engine(mjcf(world, timestep, FRICTION, meshes), [("hole", "peg")])

    forces = []
    for _ in range(round(1.5 / timestep)):
        # A push on a centre that is still outside the hole would tip the peg over the rim.
        sideways = push if rig.qpos[2] < -LENGTH / 8 else 0
        drive = mass * (GRAVITY - (SPEED + rig.qvel[2]) / 0.03) - FRICTION * sideways
        rig.set_wrench("peg", (sideways * np.cos(heading), sideways * np.sin(heading), drive))
        rig.step()
        if sideways:
            forces.append(rig.force_on("peg"))

    sliding = np.reshape(forces[round(SETTLING / timestep) :], (-1, 3)) / push
    if len(sliding) < 2:
        sliding = np.full((2, 3), np.nan)
    return {
        "depth of the tip (m)": LENGTH / 2 - rig.qpos[2],
        "wall force / push": np.hypot(*sliding[:, :2].T).mean(),
        "largest force change / push": np.linalg.norm(np.diff(sliding, axis=0), axis=1).max(),
    } | rig.health()


if __name__ == "__main__":
    show("Peg in a hole", figures())
