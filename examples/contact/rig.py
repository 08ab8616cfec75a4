"""What the scenes share: MJCF text, and a simulation that keeps watch on its own steps."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from shapes import Array, Shape

import ukemi

GRAVITY = 9.81  # m/s^2

Figures = dict[str, float]
Pairs = Sequence[tuple[str, str]]


def words(values: ArrayLike) -> str:
    return " ".join(map(str, np.ravel(values).tolist()))


def mesh(name: str, shape: Shape) -> str:
    data = f'vertex="{words(shape.vertices)}" face="{words(shape.triangles)}"'
    return f'<asset><mesh name="{name}" inertia="exact" {data}/></asset>'


def free_body(name: str, position: ArrayLike, geom: str, degrees: ArrayLike = (0, 0, 0)) -> str:
    """A body and its one geom, under the same name."""
    pose = f'pos="{words(position)}" euler="{words(degrees)}"'
    return f'<body name="{name}" {pose}><freejoint/><geom name="{name}" {geom}/></body>'


def restitution(value: float, *geoms: str) -> str:
    entries = (f'<numeric name="geom.{geom}.restitution" data="{value}"/>' for geom in geoms)
    return f"<custom>{''.join(entries)}</custom>"


def mjcf(
    world: str, timestep: float, friction: float, extra: str = "", gravity: float = GRAVITY
) -> str:
    return f"""<mujoco>
      <option timestep="{timestep}" gravity="0 0 {-gravity}"/>
      <default><geom friction="{friction}"/></default>
      {extra}
      <worldbody>{world}</worldbody>
    </mujoco>"""


def tilt(quaternion: Array) -> float:
    """The angle between a body's z axis and the world's, in radians."""
    w, x, y, z = quaternion
    return float(2 * np.arctan2(np.hypot(x, y), np.hypot(w, z)))


class Rig(Protocol):
    """What a scene asks of an engine, so that the benchmark can give it another."""

    @property
    def qpos(self) -> Array: ...
    @property
    def qvel(self) -> Array: ...
    def launch(self, qvel: ArrayLike) -> None: ...
    def set_wrench(self, body: str, force: ArrayLike, torque: ArrayLike = (0, 0, 0)) -> None: ...
    def step(self) -> None: ...
    def force_on(self, geom: str) -> Array: ...
    def health(self) -> Figures: ...


Engine = Callable[[str, Pairs], Rig]


class Ukemi:
    """Measures the true distance of each of `pairs` after each step, in contact or not."""

    def __init__(self, text: str, pairs: Pairs) -> None:
        self.sim = ukemi.Simulation(ukemi.loads(text))
        self.pairs = pairs
        self.states = [self.sim.state]
        self.penetration = self.seconds = 0.0
        self.split = self.unconverged = 0

    @property
    def qpos(self) -> Array:
        return self.sim.qpos

    @property
    def qvel(self) -> Array:
        return self.sim.qvel

    def launch(self, qvel: ArrayLike) -> None:
        self.sim.qvel = np.asarray(qvel, float)
        self.states[-1] = self.sim.state

    def set_wrench(self, body: str, force: ArrayLike, torque: ArrayLike = (0, 0, 0)) -> None:
        self.sim.set_wrench(body, force, torque)

    def step(self) -> None:
        started = time.perf_counter()
        info = self.sim.step()
        self.seconds += time.perf_counter() - started
        self.states.append(self.sim.state)
        self.split += info.substeps > 1
        self.unconverged += not info.converged
        gaps = [self.sim.distance(*pair).distance for pair in self.pairs]
        gaps += [contact.distance for contact in self.sim.contacts]
        self.penetration = max([self.penetration, *(-gap for gap in gaps)])

    def force_on(self, geom: str) -> Array:
        """The sum of the last step's contact forces, in world axes."""
        total = np.zeros(3)
        for contact in self.sim.contacts:
            if geom in contact.geoms:
                total += contact.force if contact.geoms[1] == geom else -contact.force
        return total

    def pull_back(self, cotangent: Array, step: int) -> Array:
        """Turns a gradient in the state after `step` unforced steps into one in the first state."""
        sim = ukemi.Simulation(self.sim.model)
        for state in reversed(self.states[:step]):
            sim.state = state
            cotangent = sim.vjp(cotangent).state
        return cotangent

    def health(self) -> Figures:
        return {
            "penetration (m)": self.penetration,
            "split steps": self.split,
            "unconverged steps": self.unconverged,
            "time in steps (s)": self.seconds,
        }


def show(title: str, figures: Mapping[str, float]) -> None:
    print(title)
    for name, value in figures.items():
        print(f"  {name:<36}{value:.4g}", flush=True)
