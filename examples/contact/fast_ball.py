"""A ball at 100 m/s meets a plate 2 mm thick. One step would carry it 2 m."""

import shapes
from rig import Engine, Figures, Ukemi, free_body, mesh, mjcf, show

TIMESTEP = 0.02  # s
SPEED = 100  # m/s
THICKNESS = 0.002  # m


def figures(
    distance: float = 3.1, radius: float = 0.01, kind: str = "box", engine: Engine = Ukemi
) -> Figures:
    """`kind` is the plate's type: "box", "cylinder", "mesh" or "sdf"."""
    sizes = {"box": f'size=".2 .2 {THICKNESS / 2}"', "cylinder": f'size=".2 {THICKNESS / 2}"'}
    shape = sizes.get(kind, 'mesh="plate"')
    world = f'<geom name="plate" type="{kind}" {shape} euler="0 90 0"/>'
    world += free_body("ball", (-distance, 0.03, 0.02), f'size="{radius}"')
    asset = mesh("plate", shapes.prism(0.2, THICKNESS, 16))
    rig = engine(mjcf(world, TIMESTEP, 0.5, asset, gravity=0), [("plate", "ball")])

    rig.launch((SPEED, 0, 0, 0, 0, 0))
    reach = -distance
    for _ in range(10):
        rig.step()
        reach = max(reach, rig.qpos[0] + radius + THICKNESS / 2)
    return {"reach past the face (m)": reach, "final speed (m/s)": rig.qvel[0]} | rig.health()


if __name__ == "__main__":
    show("Fast ball", figures())
