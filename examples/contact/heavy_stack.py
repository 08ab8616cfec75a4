"""Twelve boxes stacked askew, the top one 10,000 times heavier, stand for 10 s."""

import itertools

import numpy as np
from rig import Engine, Figures, Ukemi, free_body, mjcf, show, words

TIMESTEP = 0.01  # s


def figures(
    seed: int = 0,
    half_size: tuple[float, float, float] = (0.05, 0.05, 0.05),
    mass: float = 1,
    engine: Engine = Ukemi,
) -> Figures:
    """Each box is turned at random, and lies up to a tenth of its width off the axis."""
    rng = np.random.default_rng(seed)
    boxes = [f"box{level}" for level in range(12)]
    world = '<geom name="floor" type="plane" size="2 2 1"/>'
    for level, box in enumerate(boxes):
        position = np.r_[rng.uniform(-0.2, 0.2, 2), 2 * level + 1] * half_size
        weight = f'mass="{mass * 10_000 if box == boxes[-1] else mass}"'
        geom = f'type="box" size="{words(half_size)}" {weight}'
        world += free_body(box, position, geom, (0, 0, rng.uniform(-45, 45)))
    rig = engine(mjcf(world, TIMESTEP, friction=0.5), list(itertools.pairwise(["floor", *boxes])))

    start, motion = rig.qpos, 0.0
    for _ in range(round(10 / TIMESTEP)):
        rig.step()
        shifts = (rig.qpos - start).reshape(-1, 7)[:, :3]
        motion = max(motion, np.linalg.norm(shifts, axis=1).max())
    return {"largest motion (m)": motion} | rig.health()


if __name__ == "__main__":
    show("Heavy stack", figures())
