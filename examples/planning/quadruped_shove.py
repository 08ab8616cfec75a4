"""A standing quadruped under predictive control is shoved sideways to 1 m/s.

It is 20% heavier than the controller believes.
"""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tasks import at_rest, command_line, scatter, stepping, tangent

import ukemi

MODEL = Path(__file__).with_name("quadruped_12.xml")
HORIZON = 20
SECONDS = 3.0


@dataclass
class Recovery:
    tilt: float  # rad, at the end.
    height: float  # Of the trunk at the end, as a share of its stance.
    speed: float  # m/s, at the end.
    update_seconds: list[float]  # CPU time.

    @property
    def stands(self) -> bool:
        return self.tilt < 0.1 and self.height > 0.85 and self.speed < 0.05


def scaled(model: ukemi.Model, factor: float) -> ukemi.Model:
    names = [f"body.{body}.{what}" for body in model.body_names for what in ("mass", "inertia")]
    return model.replace({name: factor * model.param(name) for name in names})


def simulate(
    seed: int | None = None, record: str | None = None, *, mass: float = 1.2, control: bool = True
) -> Recovery:
    model = ukemi.load(MODEL)
    stance = at_rest(model)
    weights = np.r_[1, 1, 200, 50, 50, 10, np.full(12, 1), 1, 1, 1, [0.1] * 3, np.full(12, 0.002)]
    cost = ukemi.QuadraticCost(stance, Q=weights, R=1, Qf=5 * weights)
    controller = ukemi.PredictiveController(model, np.zeros((HORIZON, model.nu)), cost, threads=1)
    sim = ukemi.Simulation(scaled(model, mass))
    (heading,) = scatter(seed, 0.5)
    seconds = []
    with stepping(sim, record) as step:
        for index in range(round(SECONDS / model.timestep)):
            if index == 20:
                sim.qvel = sim.qvel + np.r_[np.sin(heading), np.cos(heading), np.zeros(16)]
            began = time.process_time()
            ctrl = controller(sim.state) if control else np.zeros(model.nu)
            seconds.append(time.process_time() - began)
            step(ctrl)
    tilt = float(np.linalg.norm(tangent(model, stance, sim.state)[3:5]))
    return Recovery(tilt, sim.qpos[2] / stance[2], float(np.linalg.norm(sim.qvel[:3])), seconds[1:])


if __name__ == "__main__":
    arguments = command_line(__doc__)
    result = simulate(arguments.seed, arguments.record)
    print(f"it {'stands' if result.stands else 'has not recovered'} after {SECONDS:g} s")
    print(f"tilt {result.tilt:.3f} rad, speed {result.speed:.3f} m/s")
    print(f"{1 / np.mean(result.update_seconds):.0f} updates a second")
