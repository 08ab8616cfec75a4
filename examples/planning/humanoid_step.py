"""A humanoid steps 0.3 m forward and stands, from a sketch of where its feet go."""

from pathlib import Path

import numpy as np
from tasks import Array, Task, at_rest, scatter, show, tangent

import ukemi

MODEL = Path(__file__).with_name("humanoid.xml")
STEPS = 60
STANDING = 48  # A knot at which it stands, and whose gains still look far enough ahead.


def ramp(first: int, last: int) -> Array:
    share = np.clip((np.arange(STEPS + 1) - first) / (last - first), 0, 1)
    return np.asarray(share**2 * (3 - 2 * share))


def swing(foot: str, start: Array, distance: float, share: Array) -> ukemi.Cost:
    path = start + np.c_[distance * share, 0 * share, 0.06 * np.sin(np.pi * share)]
    level = ukemi.BodyCost(foot, quaternion=[1, 0, 0, 0], weight=30)
    return ukemi.BodyCost(foot, position=path, weight=1000) + level


def task(seed: int | None = None) -> Task:
    model = ukemi.load(MODEL)
    x, further = scatter(seed, 0.03, 0.07)
    start, distance = at_rest(model), 0.3 + further
    start[0] += x
    poses = np.tile(start, (STEPS + 1, 1))
    poses[:, 0] += distance * ramp(10, 38)
    weights = np.r_[10, 10, 100, 100, 100, 30, np.ones(12), np.ones(6), np.full(12, 0.02)]
    cost: ukemi.Cost = ukemi.QuadraticCost(poses, Q=weights, R=3, Qf=100 * weights)
    sim = ukemi.Simulation(model)
    sim.state = start
    for foot, share in (("left_foot", ramp(10, 21)), ("right_foot", ramp(25, 36))):
        cost += swing(foot, sim.body(foot).position, distance, share)
    options = {"state_guess": poses}
    # From zero controls the descent can settle on a stumble. A second pass from the sketch, with
    # the controls of the first, gets out of it.
    return Task(model, start, poses[-1], STEPS, cost, 0.05, slice(6), options, passes=2)


def stays_up(task: Task, plan: ukemi.Plan, push: Array) -> bool:
    """Follows the plan under its gains after a push in m/s, then holds the goal for 3 s."""
    sim = ukemi.Simulation(task.model)
    sim.state = task.start
    sim.qvel = np.r_[push, np.zeros(task.model.nv - len(push))]
    for state, ctrl, gains in zip(plan.states[:-1], plan.ctrl, plan.gains, strict=True):
        sim.step(ctrl + gains @ tangent(task.model, state, sim.state))
    for _ in range(75):
        sim.step(plan.gains[STANDING] @ tangent(task.model, task.goal, sim.state))
    return bool(np.abs(tangent(task.model, task.goal, sim.state)[:6]).max() < 0.15)


if __name__ == "__main__":
    show(__doc__, task)
