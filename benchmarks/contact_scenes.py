"""Runs the scenes of examples/contact in Ukemi and the installed MuJoCo, and prints their figures.

Both engines get the same MJCF text and the same driver. MuJoCo keeps its default solver and contact
softness, and is given elliptic cones. It has no coefficient of restitution, so it sits out the two
scenes that need one. Its penetration is that of its own contacts. Times cover the steps alone.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import ArrayLike

sys.path.append(str(Path(__file__).parents[1] / "examples" / "contact"))

import bouncing_ball
import cubes_on_slab
import cylinder_on_box
import fast_ball
import heavy_stack
import nut_on_bolt
import peg_in_hole
import two_balls
from rig import Figures, Pairs
from shapes import Array

import ukemi

SCENES: dict[str, Callable[..., Figures]] = {
    **{
        f"cubes-{timestep * 1e3:g}ms": partial(cubes_on_slab.figures, timestep)
        for timestep in cubes_on_slab.TIMESTEPS
    },
    "cylinder": cylinder_on_box.figures,
    "peg": peg_in_hole.figures,
    "nut-hold": nut_on_bolt.hold_and_turn,
    "nut-catch": nut_on_bolt.catch,
    "stack": heavy_stack.figures,
    "bounce": bouncing_ball.figures,
    "plate": fast_ball.figures,
    "swap": two_balls.figures,
}
NEED_RESTITUTION = ("bounce", "swap")


class DivergedError(Exception):
    """MuJoCo found its state unusable, and would have gone on from the start."""


class Mujoco:
    def __init__(self, text: str, pairs: Pairs) -> None:
        self.model = mujoco.MjModel.from_xml_string(text)
        self.model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        self.data = mujoco.MjData(self.model)
        self.penetration = self.seconds = 0.0

    @property
    def qpos(self) -> Array:
        return np.array(self.data.qpos)

    @property
    def qvel(self) -> Array:
        return np.array(self.data.qvel)

    def launch(self, qvel: ArrayLike) -> None:
        self.data.qvel = qvel

    def set_wrench(self, body: str, force: ArrayLike, torque: ArrayLike = (0, 0, 0)) -> None:
        self.data.body(body).xfrc_applied = np.r_[force, torque]

    def step(self) -> None:
        before, started = self.data.time, time.perf_counter()
        mujoco.mj_step(self.model, self.data)
        self.seconds += time.perf_counter() - started
        if self.data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:
            raise DivergedError(f"diverged at {before:.3f} s")
        self.penetration = max(self.penetration, -self.data.contact.dist.min(initial=0))

    def force_on(self, geom: str) -> Array:
        total, wrench, contacts = np.zeros(3), np.zeros(6), self.data.contact
        for index, side in np.argwhere(contacts.geom == self.model.geom(geom).id):
            mujoco.mj_contactForce(self.model, self.data, index, wrench)
            total += (1 if side else -1) * wrench[:3] @ contacts.frame[index].reshape(3, 3)
        return total

    def health(self) -> Figures:
        return {"penetration (m)": self.penetration, "time in steps (s)": self.seconds}


def print_rows(name: str) -> None:
    columns = []
    runs = [
        SCENES[name],
        dict if name in NEED_RESTITUTION else partial(SCENES[name], engine=Mujoco),
    ]
    for run in runs:
        try:
            columns.append({figure: f"{value:.4g}" for figure, value in run().items()})
        except (ukemi.StepError, mujoco.FatalError, DivergedError) as error:
            columns.append({"failure": " ".join(str(error).split())})
    ours, theirs = columns
    for figure in ours | theirs:
        cells = name, figure, ours.get(figure, "-"), theirs.get(figure, "-")
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    names = parser.parse_args().scenes
    mujoco.set_mju_user_warning(lambda message: print(message, file=sys.stderr))  # No log file.
    print(f"| Scene | Figure | Ukemi | MuJoCo {mujoco.__version__} |\n| --- | --- | --- | --- |")
    for name in names:
        print_rows(name)


if __name__ == "__main__":
    main()
