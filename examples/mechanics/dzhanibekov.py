"""The Dzhanibekov flip: a handle spun about its middle axis of inertia turns over again and again.

Euler's equations give the time between flips as an elliptic integral (Landau and Lifshitz,
Mechanics, section 37).
"""

import math

import numpy as np
from running import Array, recording_path, steps

import ukemi

INERTIA = (1.0e-4, 2.0e-4, 2.8e-4)  # kg m^2, about x, y and z.
SPIN = (0.05, 10.0, 0.0)  # rad/s, in body axes: about the stem, and a little off.
SECONDS = 20.0

MODEL = f"""
<mujoco>
  <option timestep="0.002" gravity="0 0 0"/>
  <worldbody>
    <body name="handle">
      <freejoint name="handle"/>
      <inertial pos="0 0 0" mass="0.2" diaginertia="{INERTIA[0]} {INERTIA[1]} {INERTIA[2]}"/>
      <geom name="bar" type="capsule" fromto="-0.06 0.012 0 0.06 0.012 0" size="0.011"/>
      <geom name="stem" type="cylinder" fromto="0 0.012 0 0 -0.07 0" size="0.008"
            rgba="0.24 0.47 0.74 1"/>
    </body>
  </worldbody>
</mujoco>
"""


def simulate(record: str | None = None) -> Array:
    """Returns the times at which the spin about the stem changes sign."""
    sim = ukemi.Simulation(ukemi.loads(MODEL))
    sim.qvel = [0, 0, 0, *SPIN]
    times, spins = np.transpose([(time, sim.qvel[4]) for time in steps(sim, SECONDS, record)])
    before = np.flatnonzero(spins[:-1] * spins[1:] < 0)
    shares = spins[before] / (spins[before] - spins[before + 1])
    return np.asarray(times[before] + shares * sim.model.timestep)


def time_between_flips() -> float:
    """2 K(k) / rate, for a spin that leans towards the axis of least inertia."""
    least, middle, most = inertia = np.array(INERTIA)
    twice_energy, momentum_squared = inertia @ np.square(SPIN), inertia**2 @ np.square(SPIN)
    above = (middle - least) * (twice_energy * most - momentum_squared)
    below = (most - middle) * (momentum_squared - twice_energy * least)
    rate = math.sqrt(above / (least * middle * most))
    # K(k) = pi / (2 M), with M the arithmetic-geometric mean of 1 and sqrt(1 - k^2).
    arithmetic, geometric = 1.0, math.sqrt(1 - below / above)
    while not math.isclose(arithmetic, geometric):
        arithmetic, geometric = (arithmetic + geometric) / 2, math.sqrt(arithmetic * geometric)
    return math.pi / (arithmetic * rate)


def main() -> None:
    flips = simulate(recording_path(__doc__))
    print(f"{len(flips)} flips in {SECONDS:g} s")
    print(f"  time between flips    {np.diff(flips).mean():.4f} s")
    print(f"  by Euler's equations  {time_between_flips():.4f} s")


if __name__ == "__main__":
    main()
