"""The plans of examples/planning hold on hard contact."""

import functools
import sys

import numpy as np
import pytest
from c_library import ROOT, run
from example_modules import example

import ukemi

FOLDER = ROOT / "examples" / "planning"
MOST_ITERATIONS = {
    "cart_pole": 200,
    "box_slide": 20,
    "box_lift": 20,
    "finger_push": 200,
    "hopper": 50,
    "quadruped_gait": 200,
    "humanoid_step": 200,
}


@functools.cache
def solved(name):
    task = example(name).task()
    return task, task.solve()


@pytest.mark.parametrize("name", MOST_ITERATIONS)
def test_plan_is_its_own_replay_and_reaches_the_goal(name):
    task, plan = solved(name)
    assert plan.converged
    assert plan.iterations <= MOST_ITERATIONS[name]
    assert task.miss(plan) <= task.allowed_miss
    np.testing.assert_array_equal(plan.states, ukemi.rollout(task.model, task.start, plan.ctrl))
    lower, upper = task.model.ctrl_range.T
    assert np.all((lower <= plan.ctrl) & (plan.ctrl <= upper))


@pytest.mark.parametrize("name", ["cart_pole", "box_slide", "box_lift", "finger_push", "hopper"])
def test_changed_tasks_converge(name):
    tasks = [example(name).task(seed) for seed in range(20)]
    plans = [(task, task.solve(threads=1)) for task in tasks]
    assert (
        sum(plan.converged and task.miss(plan) <= task.allowed_miss for task, plan in plans) >= 18
    )


def test_gait_closes_within_twenty_iterations():
    task = example("quadruped_gait").task()
    assert task.miss(task.solve(max_iterations=20)) < 3e-4


def test_plan_that_is_stopped_with_defects_is_still_its_own_replay():
    task = example("humanoid_step").task()
    plan = task.solve(max_iterations=1)
    assert not plan.converged
    np.testing.assert_array_equal(plan.states, ukemi.rollout(task.model, task.start, plan.ctrl))


def test_humanoid_stays_up_under_its_gains():
    assert example("humanoid_step").stays_up(*solved("humanoid_step"), np.array([0.05, 0.05]))


@pytest.mark.parametrize("mass", [0.8, 1.2])
def test_shoved_quadruped_recovers(mass):
    assert example("quadruped_shove").simulate(mass=mass).stands


def test_example_records_its_replay(tmp_path):
    path = tmp_path / "push.ukr"
    assert "converged" in run(sys.executable, FOLDER / "finger_push.py", "--record", path)
    assert len(ukemi.Recording(path)) >= 30
