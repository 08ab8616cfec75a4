"""A free steel nut on an M16x2 bolt. Nothing but contact between two meshes guides it."""

import numpy as np
import shapes
from numpy.typing import ArrayLike
from rig import Engine, Figures, Rig, Ukemi, free_body, mesh, mjcf, show, tilt
from shapes import PITCH, Array

TIMESTEP = 0.002  # s
FRICTION = 0.2
STEEL = 7850  # kg/m^3
NUT_INERTIA = 4e-6  # kg m^2, about its axis and roughly: it only tunes the driver.
TURN_RATE = 3  # turns/s


def parts(sides: int = 48, clearance: float = 1e-4, layers: int | None = None) -> str:
    """The default radial clearance is about the middle of the usual fit, 6H/6g."""
    bolt, nut = shapes.bolt(0.03, sides, clearance, layers), shapes.nut(sides, layers)
    return mesh("bolt", bolt) + mesh("nut", nut)


def assemble(engine: Engine, meshes: str, position: ArrayLike, degrees: ArrayLike) -> Rig:
    world = '<geom name="bolt" type="sdf" mesh="bolt"/>'
    world += free_body("nut", position, f'type="sdf" mesh="nut" density="{STEEL}"', degrees)
    return engine(mjcf(world, TIMESTEP, FRICTION, meshes or parts()), [("bolt", "nut")])


def screw(rig: Rig, load: float, seconds: float) -> tuple[Array, Array]:
    """Presses and turns the nut down, and returns its turns and its height after each step."""
    most = 0.05 + 0.005 * load  # N m; the thread's friction needs about 0.0014 m times the load.
    poses, held = [], -0.001 * load
    for _ in range(round(seconds / TIMESTEP)):
        correction = NUT_INERTIA / TIMESTEP * (-2 * np.pi * TURN_RATE - rig.qvel[5])
        held = np.clip(held + 0.1 * correction, -most, most)
        rig.set_wrench("nut", (0, 0, -load), (0, 0, np.clip(held + 0.5 * correction, -most, most)))
        rig.step()
        poses.append(rig.qpos)
    _, _, height, w, _, _, z = np.transpose(poses)
    return -np.unwrap(2 * np.arctan2(z, w)) / (2 * np.pi), height


def advance(turns: Array, height: Array) -> Figures:
    """How far the nut turned in all, and how far it sank in its last whole turn."""
    sunk = np.interp(turns[-1] - 1, np.maximum.accumulate(turns), height) - height[-1]
    return {"turns": turns[-1] - turns[0], "advance in a turn (pitches)": sunk / PITCH}


def hold_and_turn(load: float = 10, meshes: str = "", engine: Engine = Ukemi) -> Figures:
    """Starts wholly on the thread, settles, bears `load` newtons for a second, then is turned."""
    rig = assemble(engine, meshes, (0, 0, -8 * PITCH), (0, 0, 0))
    rig.set_wrench("nut", (0, 0, -load))
    heights = []
    for _ in range(550):
        rig.step()
        heights.append(rig.qpos[2])
    creep = {"creep under load (m)": float(np.ptp(heights[50:]))}
    return creep | advance(*screw(rig, load, seconds=0.6)) | rig.health()


def catch(load: float = 2, phase: float = 100, meshes: str = "", engine: Engine = Ukemi) -> Figures:
    """Starts 1 mm above the tip, off centre and leaning, `phase` degrees round, and runs 1.5 s."""
    rig = assemble(engine, meshes, (2e-4, -1e-4, 1e-3), (1, 0, phase))
    turns, height = screw(rig, load, seconds=1.5)
    seat = {"depth on the bolt (pitches)": -height[-1] / PITCH, "tilt (rad)": tilt(rig.qpos[3:])}
    return advance(turns, height) | seat | rig.health()


if __name__ == "__main__":
    show("Nut on the thread", hold_and_turn())
    show("Nut from above the tip", catch())
