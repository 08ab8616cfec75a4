"""Two equal balls meet head on with restitution 1, and swap their velocities and gradients."""

import numpy as np
from rig import Engine, Figures, Ukemi, free_body, mjcf, restitution, show

RADIUS = 0.05  # m
SWAP = np.array([[0, 1], [1, 0]])


def figures(
    speeds: tuple[float, float] = (1, 0),
    gap: float = 0.1037,
    heading: float = 0,
    timestep: float = 0.002,
    engine: Engine = Ukemi,
) -> Figures:
    """The balls move along a line at `heading` radians, the first towards the second."""
    along = np.array([np.cos(heading), np.sin(heading), 0])
    world = free_body("first", (0, 0, 0), f'size="{RADIUS}"')
    world += free_body("second", (2 * RADIUS + gap) * along, f'size="{RADIUS}"')
    text = mjcf(world, timestep, 0.5, restitution(1, "first", "second"), gravity=0)
    rig = engine(text, [("first", "second")])

    # Each row picks one ball's speed along the line out of qvel.
    pick = np.kron(np.eye(2), np.r_[along, 0, 0, 0])
    rig.launch(speeds @ pick)
    steps = round(2 * gap / (speeds[0] - speeds[1]) / timestep) + 5
    for _ in range(steps):
        rig.step()

    found = {"error in the swap (m/s)": abs(rig.qvel - SWAP @ speeds @ pick).max()}
    if isinstance(rig, Ukemi):
        rows = [rig.pull_back(np.r_[np.zeros(12), row], steps)[12:] for row in pick]
        found["error in the gradients' swap"] = abs(rows @ pick.T - SWAP).max()
    return found | rig.health()


if __name__ == "__main__":
    show("Two balls", figures())
