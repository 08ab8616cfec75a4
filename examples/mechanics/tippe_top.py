"""A tippe top: spun fast on its ball, it turns over and lifts its centre of mass.

Sliding friction does the turning. Whatever the friction, a ball whose centre of mass lies a
distance a below its centre keeps Jellett's integral, J = -L . r, where L is the angular momentum
about the centre of mass and r leads from there to the point of contact. So the spin upside down
is (R - a) / (R + a) of the spin upright. The ball is whole, with its stem drawn inside.

The top must slide to turn. Spun slower or straighter, it grips the table and rolls as it is.
"""

from dataclasses import dataclass

import numpy as np
from running import Array, recording_path, steps

import ukemi

RADIUS = 0.025  # m: R.
OFFSET = 0.0025  # m: a.
MASS = 0.015  # kg
INERTIA = 0.4 * MASS * RADIUS**2  # kg m^2, about every axis.
FRICTION = 0.3
SPIN = 250.0  # rad/s
TILT = 0.15  # rad
SECONDS = 8.0

MODEL = f"""
<mujoco>
  <option timestep="0.0005"/>
  <default><geom friction="{FRICTION}"/></default>
  <worldbody>
    <geom name="table" type="plane" size="0 0 1"/>
    <body name="top" pos="0 0 {RADIUS}">
      <freejoint name="top"/>
      <inertial pos="0 0 -{OFFSET}" mass="{MASS}" diaginertia="{INERTIA} {INERTIA} {INERTIA}"/>
      <geom name="ball" type="sphere" size="{RADIUS}" rgba="0.85 0.25 0.22 0.6"/>
      <geom name="stem" type="capsule" fromto="0 0 0 0 0 0.021" size="0.004"
            rgba="0.15 0.17 0.2 1" contype="0" conaffinity="0"/>
      <geom name="belt" type="cylinder" size="{1.01 * RADIUS} 0.001"
            rgba="0.98 0.93 0.8 1" contype="0" conaffinity="0"/>
    </body>
  </worldbody>
</mujoco>
"""


@dataclass(frozen=True)
class Motion:
    times: Array  # s
    tilts: Array  # rad: of the stem from straight up.
    spins: Array  # rad/s, about the vertical.
    jellett: Array  # kg m^3/s
    energies: Array  # J


def measure(sim: ukemi.Simulation) -> tuple[float, ...]:
    top = sim.body("top")
    w, x, y, z = top.quaternion
    stem = np.array([2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)])
    to_contact = OFFSET * stem - (0, 0, RADIUS)
    jellett = -INERTIA * top.angular_velocity @ to_contact
    tilt = np.arctan2(np.hypot(stem[0], stem[1]), stem[2])
    return sim.time, tilt, top.angular_velocity[2], jellett, sum(sim.energy)


def simulate(record: str | None = None, spin: float = SPIN) -> Motion:
    sim = ukemi.Simulation(ukemi.loads(MODEL))
    sim.qpos = [0, 0, RADIUS, np.cos(TILT / 2), np.sin(TILT / 2), 0, 0]
    # The spin is about the vertical, and the centre of mass starts at rest.
    sim.qvel = [spin * OFFSET * np.sin(TILT), 0, 0, 0, spin * np.sin(TILT), spin * np.cos(TILT)]
    return Motion(*np.transpose([measure(sim) for _ in steps(sim, SECONDS, record)]))


def main() -> None:
    motion = simulate(recording_path(__doc__))
    predicted = SPIN * (RADIUS - OFFSET * np.cos(TILT)) / (RADIUS + OFFSET)
    print(f"Spun at {SPIN:g} rad/s, {np.degrees(TILT):.0f} degrees from upright")
    print(f"  on its side after          {motion.times[np.argmax(motion.tilts > np.pi / 2)]:.2f} s")
    print(f"  tilt after {SECONDS:g} s             {np.degrees(motion.tilts[-1]):.1f} degrees")
    print(f"  spin after {SECONDS:g} s             {motion.spins[-1]:.2f} rad/s")
    print(f"  by Jellett's integral      {predicted:.2f} rad/s")
    print(f"  change in that integral    {np.ptp(motion.jellett) / motion.jellett[0]:.1e}")


if __name__ == "__main__":
    main()
