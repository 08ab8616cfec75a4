"""Lets the pointer pull a body."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import viser

import ukemi
from ukemi.view.scene import rotate
from ukemi.view.tessellation import Array

_FREQUENCY = 10.0  # rad/s: of the whole model hanging from the pointer.
# The pull is held over a step, so on a light body it is stable only with k h^2 / m and c h / m
# well under 1.
_STABLE_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class _Grip:
    body: int
    point: Array  # On the body, in world axes, when the pointer took hold.
    pointer: Array


class Drag:
    """A damped spring on the centre of mass, which moves the gripped point to the pointer."""

    def __init__(self, sim: ukemi.Simulation, masses: Sequence[float]) -> None:
        self._sim = sim
        self._masses = masses
        self._grip: _Grip | None = None  # Written by viser's thread.
        self._pulled: str | None = None
        self._anchor: tuple[Array, Array] | None = None  # A grip's point, and the centre then.

    def listen_to(self, body: int, mesh: viser.MeshHandle) -> None:
        # As a coroutine, it gets the events in order.
        async def follow(event: viser.SceneNodeDragEvent[viser.MeshHandle]) -> None:
            if event.phase == "end":
                self.let_go()
                return
            held = None if event.phase == "start" else self._grip
            point = np.array(event.start_position) if held is None else held.point
            self._grip = _Grip(body, point, np.array(event.end_position))

        mesh.on_drag(follow)

    def let_go(self) -> None:
        self._grip = None

    def apply(self) -> None:
        """Sets the wrench for the next step."""
        sim, grip = self._sim, self._grip
        if self._pulled is not None:
            sim.set_wrench(self._pulled)
            self._pulled = None
        if grip is None:
            return
        self._pulled = name = sim.model.body_names[grip.body]
        state = sim.body(name)
        arm = rotate(state.quaternion, sim.model.param(f"body.{name}.com"))
        center = state.position + arm
        velocity = state.linear_velocity + np.cross(state.angular_velocity, arm)
        if self._anchor is None or self._anchor[0] is not grip.point:
            self._anchor = (grip.point, center)
        goal = self._anchor[1] + grip.pointer - grip.point

        total, step = sum(self._masses), sim.model.timestep
        most_damping = _STABLE_SHARE * self._masses[grip.body] / step
        stiffness = min(total * _FREQUENCY**2, most_damping / step / 2)
        damping = min(2 * total * _FREQUENCY, most_damping)
        sim.set_wrench(name, stiffness * (goal - center) - damping * velocity)
