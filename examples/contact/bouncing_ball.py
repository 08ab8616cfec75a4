"""A ball with restitution 0.7 rebounds to 0.7^2 of its height, and so does the gradient."""

import numpy as np
from rig import GRAVITY, Engine, Figures, Ukemi, free_body, mjcf, restitution, show

TIMESTEP = 0.002  # s
RESTITUTION = 0.7


def figures(height: float = 1, radius: float = 0.05, engine: Engine = Ukemi) -> Figures:
    """`height` is that of the ball's lowest point."""
    world = '<geom name="floor" type="plane" size="2 2 1"/>'
    world += free_body("ball", (0, 0, height + radius), f'size="{radius}"')
    text = mjcf(world, TIMESTEP, 0.5, restitution(RESTITUTION, "floor", "ball"))
    rig = engine(text, [("floor", "ball")])

    # The bounces shorten in a geometric series, whose sum is the time that they take.
    fall = np.sqrt(2 * height / GRAVITY)
    bouncing = fall * (1 + RESTITUTION) / (1 - RESTITUTION)
    heights, speeds = [height], [0.0]
    for _ in range(round((bouncing + 0.5) / TIMESTEP)):
        rig.step()
        heights.append(rig.qpos[2] - radius)
        speeds.append(np.linalg.norm(rig.qvel).item())
    landing = round(fall / TIMESTEP)
    apex = landing + int(np.argmax(heights[landing:]))

    found = {"rebound / height": heights[apex] / height}
    if isinstance(rig, Ukemi):
        found["d rebound / d height"] = rig.pull_back(np.eye(12)[2], apex)[2]
    rest = {"final height (m)": heights[-1], "final speed (m/s)": max(speeds[-100:])}
    return found | rest | rig.health()


if __name__ == "__main__":
    show("Bouncing ball", figures())
