"""Drops a quadruped on hard ground, then teaches it to leap by gradient descent on its controls."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import ukemi

Array = NDArray[np.float64]

DROP_HEIGHT = 0.5  # m
DROP_SECONDS = 2.0
LEAP_LENGTH = 0.6  # m
LEAP_SECONDS = 0.8
ITERATIONS = 100
LEARNING_RATE = 0.02  # rad
# A hard contact has no gradient until it touches, so gradients come from a slightly smoothed one.
GRADIENT_SMOOTHING = 1e-4  # m


def drop(model: ukemi.Model) -> Array:
    """Drops the robot with its servos holding the stance, and returns the state it rests in."""
    sim = ukemi.Simulation(model)
    qpos = sim.qpos
    qpos[2] += DROP_HEIGHT
    sim.qpos = qpos
    energy_at_start = sum(sim.energy)

    steps = round(DROP_SECONDS / model.timestep)
    penetration = stepping_seconds = 0.0
    for _ in range(steps):
        started = time.perf_counter()
        sim.step()
        stepping_seconds += time.perf_counter() - started
        penetration = max([penetration, *(-contact.distance for contact in sim.contacts)])

    print(f"Drop from {DROP_HEIGHT} m: {steps} steps of {model.timestep * 1e3:g} ms")
    print(f"  deepest penetration  {penetration:.1e} m")
    print(f"  energy at start      {energy_at_start:.2f} J")
    print(f"  energy at end        {sum(sim.energy):.2f} J")
    print(f"  time per step        {stepping_seconds / steps * 1e6:.0f} us")
    return sim.state


@dataclass(frozen=True)
class Leap:
    """The task of ending at rest, in the starting pose, LEAP_LENGTH further on."""

    model: ukemi.Model
    start: Array

    def cost(self, final_state: Array) -> tuple[float, Array]:
        """The weighted squared error, and its gradient along the tangent state (dq, dv)."""
        nq, nv = self.model.nq, self.model.nv
        goal = self.start[:nq].copy()
        goal[0] += LEAP_LENGTH
        error = np.concatenate([self.model.difference(goal, final_state[:nq]), final_state[nq:]])
        # With one weight for all three axes of the trunk's turn, the gradient below is exact.
        weights = np.concatenate(
            [[10.0] * 3, [1.0] * 3, [0.1] * (nv - 6), [0.1] * 3, [1e-3] * (nv - 3)]
        )
        return float(weights @ error**2), 2 * weights * error

    def gradient(self, states: Array, ctrl: Array) -> Array:
        """The cost's gradient in every control, by one sweep back along the trajectory."""
        sim = ukemi.Simulation(self.model)
        _, cotangent = self.cost(states[-1])
        gradient = np.empty_like(ctrl)
        for step in reversed(range(len(ctrl))):
            sim.state = states[step]
            pulled_back = sim.vjp(cotangent, ctrl[step], smoothing=GRADIENT_SMOOTHING)
            cotangent, gradient[step] = pulled_back.state, pulled_back.ctrl
        return gradient


def learn(leap: Leap) -> None:
    """Improves the servo targets with Adam, from standing still. Costs come from hard contact."""
    model = leap.model
    ctrl = np.zeros((round(LEAP_SECONDS / model.timestep), model.nu))
    mean, mean_square = np.zeros_like(ctrl), np.zeros_like(ctrl)
    states = ukemi.rollout(model, leap.start, ctrl)

    def report(iteration: int) -> None:
        cost, _ = leap.cost(states[-1])
        print(f"  {iteration:9d}  {cost:8.4f}  {states[-1, 0] - leap.start[0]:z7.3f} m", flush=True)

    print(f"\nLeap {LEAP_LENGTH} m in {LEAP_SECONDS} s: gradient descent on {ctrl.size} controls")
    print("  iteration      cost   distance")
    report(0)
    started = time.perf_counter()
    for iteration in range(1, ITERATIONS + 1):
        gradient = leap.gradient(states, ctrl)
        # Impacts make the gradient's length erratic; its direction is what can be trusted.
        gradient /= np.linalg.norm(gradient)
        mean += 0.2 * (gradient - mean)
        mean_square += max(0.05, 1 / iteration) * (gradient**2 - mean_square)
        rate = LEARNING_RATE * (1 - (iteration - 1) / ITERATIONS)
        ctrl = np.clip(ctrl - rate * mean / np.sqrt(mean_square + 1e-12), *model.ctrl_range.T)
        states = ukemi.rollout(model, leap.start, ctrl)
        if iteration % 10 == 0:
            report(iteration)
    print(f"  took {time.perf_counter() - started:.1f} s")


def main() -> None:
    model = ukemi.load(Path(__file__).with_name("quadruped.xml"))
    learn(Leap(model, start=drop(model)))


if __name__ == "__main__":
    main()
