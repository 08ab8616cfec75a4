"""A pendulum's energy over 100 s, beside that of explicit and semi-implicit Euler.

Explicit Euler gains energy without end. Semi-implicit Euler and Ukemi's step are both symplectic
and of first order, so their energy stays in the same band, of a width in proportion to the step.
"""

from dataclasses import dataclass

import numpy as np
from running import Array, recording_path, steps

import ukemi

GRAVITY = 9.81  # m/s^2
LENGTH = 1.0  # m
MASS = 1.0  # kg
AMPLITUDE = 1.0  # rad
TIMESTEP = 0.01  # s
SECONDS = 100.0

MODEL = f"""
<mujoco>
  <option timestep="{TIMESTEP}" gravity="0 0 -{GRAVITY}"/>
  <default><geom contype="0" conaffinity="0"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" pos="0 0 -1.25"/>
    <geom name="pivot" type="cylinder" fromto="0 -0.06 0 0 0.06 0" size="0.03"/>
    <body name="pendulum">
      <joint name="swing" axis="0 1 0"/>
      <inertial pos="0 0 -{LENGTH}" mass="{MASS}" diaginertia="1e-9 1e-9 1e-9"/>
      <geom name="rod" type="capsule" fromto="0 0 0 0 0 -{LENGTH}" size="0.008" rgba=".3 .3 .35 1"/>
      <geom name="bob" type="sphere" pos="0 0 -{LENGTH}" size="0.09"/>
    </body>
  </worldbody>
</mujoco>
"""


@dataclass(frozen=True)
class Swing:
    angles: Array  # rad, after each step.
    rates: Array  # rad/s

    @property
    def energy_errors(self) -> Array:
        """As shares of the energy at the start, which is counted from the lowest point."""
        energies = LENGTH * self.rates**2 / 2 + GRAVITY * (1 - np.cos(self.angles))
        return np.asarray(energies / (GRAVITY * (1 - np.cos(AMPLITUDE))) - 1)


def simulate(record: str | None = None) -> Swing:
    sim = ukemi.Simulation(ukemi.loads(MODEL))
    sim.qpos = [AMPLITUDE]
    return Swing(*np.transpose([sim.state for _ in steps(sim, SECONDS, record)]))


def euler(semi_implicit: bool) -> Swing:
    """The textbook methods, on the equation angle'' = -(g / l) sin(angle)."""
    angle, rate = AMPLITUDE, 0.0
    states = []
    for _ in range(round(SECONDS / TIMESTEP)):
        next_rate = rate - TIMESTEP * GRAVITY / LENGTH * np.sin(angle)
        angle += TIMESTEP * (next_rate if semi_implicit else rate)
        rate = next_rate
        states.append((angle, rate))
    return Swing(*np.transpose(states))


def main() -> None:
    swings = {
        "Ukemi": simulate(recording_path(__doc__)),
        "semi-implicit Euler": euler(semi_implicit=True),
        "explicit Euler": euler(semi_implicit=False),
    }
    print(f"Largest error in energy over {SECONDS:g} s, at steps of {1e3 * TIMESTEP:g} ms")
    for method, swing in swings.items():
        print(f"  {method:20} {np.abs(swing.energy_errors).max():9.3%}")


if __name__ == "__main__":
    main()
