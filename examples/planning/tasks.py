"""What the planning examples share: a task, its replay on hard contact, and the command line."""

import argparse
import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ukemi

Array = NDArray[np.float64]


@dataclass
class Task:
    """To get from `start` to `goal` in `steps`, from zero controls."""

    model: ukemi.Model
    start: Array
    goal: Array
    steps: int
    cost: ukemi.Cost
    allowed_miss: float
    judged: slice = field(default_factory=lambda: slice(None))  # Of the tangent from the goal.
    options: dict[str, Any] = field(default_factory=dict)
    passes: int = 1  # Each starts from the controls of the one before.

    def solve(self, guess: Array | None = None, **options: Any) -> ukemi.Plan:
        guess = np.zeros((self.steps, self.model.nu)) if guess is None else guess
        iterations = 0
        for _ in range(self.passes):
            plan = ukemi.ilqr(self.model, self.start, guess, self.cost, **(self.options | options))
            guess, iterations = plan.ctrl, iterations + plan.iterations
        return replace(plan, iterations=iterations)

    def miss(self, plan: ukemi.Plan, record: str | None = None) -> float:
        """How far from the goal a fresh simulation ends under the plan's controls alone."""
        sim = ukemi.Simulation(self.model)
        sim.state = self.start
        with stepping(sim, record) as step:
            for ctrl in plan.ctrl:
                step(ctrl)
        return float(np.abs(tangent(self.model, self.goal, sim.state)[self.judged]).max())


def tangent(model: ukemi.Model, origin: Array, state: Array) -> Array:
    nq = model.nq
    return np.concatenate([model.difference(origin[:nq], state[:nq]), state[nq:] - origin[nq:]])


def at_rest(model: ukemi.Model, dq: Array | None = None) -> Array:
    qpos = model.qpos0 if dq is None else model.integrate(model.qpos0, dq)
    return np.concatenate([qpos, np.zeros(model.nv)])


def scatter(seed: int | None, *widths: float) -> Array:
    """Uniform changes of up to each width; none without a seed."""
    if seed is None:
        return np.zeros(len(widths))
    return np.asarray(np.random.default_rng(seed).uniform(-1, 1, len(widths)) * widths)


@contextlib.contextmanager
def stepping(sim: ukemi.Simulation, record: str | None) -> Iterator[Callable[[Array], None]]:
    with ukemi.Recorder(record, sim) if record else contextlib.nullcontext() as recorder:

        def step(ctrl: Array) -> None:
            info = sim.step(ctrl)
            if recorder is not None:
                recorder.record(ctrl, info)

        yield step


def command_line(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--record", metavar="FILE", help="write the replay to a .ukr file")
    parser.add_argument("--seed", type=int, help="change the task at random")
    return parser.parse_args()


def show(description: str | None, make_task: Callable[[int | None], Task]) -> None:
    arguments = command_line(description)
    task = make_task(arguments.seed)
    plan = task.solve()
    print(f"{plan.reason} after {plan.iterations} iterations, at a cost of {plan.cost:.4g}")
    print(f"replayed on hard contact, it misses by {task.miss(plan, arguments.record):.2g}")
