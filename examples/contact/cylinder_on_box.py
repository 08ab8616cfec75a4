"""A free 128-sided mesh cylinder stands on a box, and is pressed down and pushed to and fro."""

import numpy as np
import shapes
from rig import GRAVITY, Engine, Figures, Ukemi, free_body, mesh, mjcf, show, tilt

RADIUS = 0.03  # m
HEIGHT = 0.04  # m
FRICTION = 0.3
PEAK_SPEED = 0.1  # m/s, once each way in a second.


def figures(
    sides: int = 128,
    kind: str = "mesh",
    mass: float = 0.3,
    press: float = 20,
    heading: float = 0.5,
    timestep: float = 0.002,
    engine: Engine = Ukemi,
) -> Figures:
    """`kind` is "mesh" or "sdf", `press` is in newtons, and the line lies at `heading` radians."""
    world = '<geom name="box" type="box" size=".2 .2 .02" pos="0 0 -.02"/>'
    world += free_body("cylinder", (0, 0, HEIGHT / 2), f'type="{kind}" mesh="m" mass="{mass}"')
    asset = mesh("m", shapes.prism(RADIUS, HEIGHT, sides))
    rig = engine(mjcf(world, timestep, FRICTION, asset), [("box", "cylinder")])

    along = np.array([np.cos(heading), np.sin(heading), 0])
    across = np.cross((0, 0, 1), along)
    limit = FRICTION * (press + mass * GRAVITY)
    stray = lean = sink = 0.0
    travel = []
    for time in np.arange(0, 2, timestep):
        speed = PEAK_SPEED * np.sin(2 * np.pi * time)
        push = limit * np.sign(speed) + mass * (speed - rig.qvel[:3] @ along) / 0.03
        rig.set_wrench("cylinder", push * along - (0, 0, press))
        rig.step()
        force = rig.force_on("cylinder")
        if abs(force @ along) > limit / 100:
            stray = max(stray, np.degrees(np.arctan(abs(force @ across / (force @ along)))))
        lean, sink = max(lean, tilt(rig.qpos[3:])), max(sink, HEIGHT / 2 - rig.qpos[2])
        travel.append(rig.qpos[:3] @ along)
    return {
        "stroke (m)": float(np.ptp(travel)),
        "friction off the line (degrees)": stray,
        "tilt (rad)": lean,
        "sinking (m)": sink,
    } | rig.health()


if __name__ == "__main__":
    show("Cylinder on a box", figures())
