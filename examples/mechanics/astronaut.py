"""An astronaut turns round by circling arms and legs, while momentum stays at zero.

No force comes from outside, so the centre of mass stays put and the angular momentum stays zero.
Yet each loop of the limbs leaves the body turned, by an angle that depends on the loop's shape
and not on its speed.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from running import Array, recording_path, steps

import ukemi

LOOPS = 4
LOOP_SECONDS = 2.0
REST_SECONDS = 1.0


@dataclass(frozen=True)
class Motion:
    qpos: Array  # After each step.
    momentum: Array  # Linear, then angular.

    @property
    def turn(self) -> float:
        """Of the torso about the vertical, in radians, from start to end."""
        return float(2 * np.arctan2(self.qpos[-1, 6], self.qpos[-1, 3]))


def pose(phase: float) -> Array:
    """The servos' targets. Each limb sweeps a cone, and all sweep the same way round."""
    out, forward = (1 - np.cos(phase)) / 2, np.sin(phase)

    def side(sign: int) -> list[float]:
        arm = [1.2 * out, 0.8 * sign * forward, 0.5 * out]
        leg = [0.6 * out, 0.5 * sign * forward, 0.4 * out]
        return arm + leg

    return np.array(side(1) + side(-1))


def simulate(record: str | None = None, loop_seconds: float = LOOP_SECONDS) -> Motion:
    sim = ukemi.Simulation(ukemi.load(Path(__file__).with_name("astronaut.xml")))

    def control(time: float) -> Array:
        return pose(2 * np.pi * min(time / loop_seconds, LOOPS))

    qpos, momentum = [], []
    for _ in steps(sim, LOOPS * loop_seconds + REST_SECONDS, record, control):
        qpos.append(sim.qpos)
        momentum.append(np.concatenate(sim.momentum))
    return Motion(np.array(qpos), np.array(momentum))


def main() -> None:
    motion = simulate(recording_path(__doc__))
    print(f"{LOOPS} loops of the limbs, from rest")
    print(f"  turned by                 {np.degrees(motion.turn):.1f} degrees")
    print(f"  largest linear momentum   {np.abs(motion.momentum[:, :3]).max():.1e} kg m/s")
    print(f"  largest angular momentum  {np.abs(motion.momentum[:, 3:]).max():.1e} kg m^2/s")


if __name__ == "__main__":
    main()
