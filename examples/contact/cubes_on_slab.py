"""Sixteen cubes of 3 cm on a slab that is pushed from under them, across a floor."""

import itertools

import numpy as np
from rig import GRAVITY, Engine, Figures, Ukemi, free_body, mjcf, show

FRICTION = 0.3
TIMESTEPS = (0.001, 0.002, 0.005, 0.01, 0.02)  # s
SLAB_MASS = 2.0  # kg


def figures(
    timestep: float, mass: float = 0.027, heading: float = 0.3, engine: Engine = Ukemi
) -> Figures:
    """The push, towards `heading` radians, gives the slab twice the acceleration of the cubes."""
    world = '<geom name="floor" type="plane" size="2 2 1"/>'
    world += free_body("slab", (0, 0, 0.01), f'type="box" size=".5 .5 .01" mass="{SLAB_MASS}"')
    cubes = [f"cube{number}" for number in range(16)]
    places = itertools.product((-0.075, -0.025, 0.025, 0.075), repeat=2)
    for cube, (x, y) in zip(cubes, places, strict=True):
        world += free_body(cube, (x, y, 0.035), f'type="box" size=".015 .015 .015" mass="{mass}"')
    pairs = [("slab", other) for other in ("floor", *cubes)]
    rig = engine(mjcf(world, timestep, FRICTION), pairs)

    for _ in range(round(0.1 / timestep)):
        rig.step()
    push = FRICTION * GRAVITY * (3 * SLAB_MASS + 2 * 16 * mass)
    along = np.array([np.cos(heading), np.sin(heading), 0])
    rig.set_wrench("slab", push * along)
    error = 0.0
    for _ in range(round(0.4 / timestep)):
        before = rig.qvel
        rig.step()
        # Friction is the only level force on a cube, so its acceleration gives the force too.
        felt = mass * (rig.qvel - before).reshape(-1, 6)[1:, :3] / timestep
        forces = np.r_[felt, [rig.force_on(cube) for cube in cubes]]
        misses = forces[:, :2] / (FRICTION * mass * GRAVITY) - along[:2]
        error = max(error, np.linalg.norm(misses, axis=1).max())
    return {"friction error / mu m g": error} | rig.health()


if __name__ == "__main__":
    for timestep in TIMESTEPS:
        show(f"Cubes on a slab, steps of {timestep * 1e3:g} ms", figures(timestep))
