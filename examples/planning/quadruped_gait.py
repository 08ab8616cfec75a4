"""A quadruped trots for 2 s from a rough sketch of poses, and ends in the state it began in.

So the plan can be repeated, each time 0.3 m further on.
"""

from pathlib import Path

import numpy as np
from tasks import Array, Task, at_rest, scatter, show

import ukemi

MODEL = Path(__file__).parents[1] / "quadruped.xml"
STEPS = 40
CYCLES = 4
DIAGONALS = np.array([0, np.pi, np.pi, 0])  # The legs' phases.


def stance(model: ukemi.Model) -> Array:
    return np.array(ukemi.rollout(model, at_rest(model), np.zeros((200, model.nu)))[-1])


def sketch(model: ukemi.Model, start: Array, distance: float) -> Array:
    """The trunk glides, and the legs swing and bend in diagonal pairs, whatever the feet touch."""
    share = np.linspace(0, 1, STEPS + 1)
    phases = 2 * np.pi * CYCLES * share[:, None] + DIAGONALS
    fade = np.minimum(1, 6 * np.minimum(share, 1 - share))[:, None]
    lift = fade * np.maximum(np.sin(phases), 0)
    states = np.tile(start, (STEPS + 1, 1))
    states[:, 0] += distance * share
    states[:, 7 : model.nq : 2] += 0.3 * distance * fade * np.cos(phases) + 0.2 * lift
    states[:, 8 : model.nq : 2] -= 0.4 * lift
    return states


def task(seed: int | None = None) -> Task:
    model = ukemi.load(MODEL, timestep=0.05)
    x, further = scatter(seed, 0.05, 0.08)
    start = stance(model)
    start[0] += x
    poses = sketch(model, start, 0.3 + further)
    weights = np.r_[np.full(model.nv, 10), np.full(model.nv, 0.01)]
    cost = ukemi.QuadraticCost(poses, Q=weights, R=1, Qf=weights)
    options = {
        "state_guess": poses,
        "constraints": ukemi.Goal(poses[-1]),
        "constraint_tolerance": 3e-4,
    }
    return Task(model, start, poses[-1], STEPS, cost, allowed_miss=3e-4, options=options)


if __name__ == "__main__":
    show(__doc__, task)
