"""Batched rollouts have the bits of plain stepping, however they are run."""

import multiprocessing
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ukemi

WORLDS, STEPS = 5, 40


@pytest.fixture(scope="module")
def model(gymnasium_model):
    return ukemi.load(gymnasium_model("ant"))


@pytest.fixture(scope="module")
def states(model):
    states = np.tile(ukemi.Simulation(model).state, (WORLDS, 1))
    states[:, 2] = 0.55  # Low enough to land within the rollout.
    states[:, model.nq :] = np.random.default_rng(0).normal(0, 0.3, (WORLDS, model.nv))
    return states


@pytest.fixture(scope="module")
def ctrl(model):
    return np.random.default_rng(1).uniform(-1, 1, (WORLDS, STEPS, model.nu))


@pytest.fixture(scope="module")
def expected(model, states, ctrl):
    return by_stepping(model, states, ctrl)


def by_stepping(model, states, ctrl, smoothing=0.0, tolerance=None):
    result = np.empty((WORLDS, STEPS + 1, model.nx))
    for world in range(WORLDS):
        sim = ukemi.Simulation(model, tolerance)
        sim.state = states[world]
        result[world, 0] = sim.state
        for step in range(STEPS):
            sim.step(ctrl[world, step], smoothing)
            result[world, step + 1] = sim.state
    return result


@pytest.mark.parametrize("threads", [None, 1, 2, 3, 64])
def test_any_thread_count_gives_the_bits_of_stepping(model, states, ctrl, expected, threads):
    assert_array_equal(ukemi.rollout(model, states, ctrl, threads), expected, strict=True)


@pytest.mark.parametrize("options", [{"smoothing": 1e-3}, {"tolerance": 1e-11}])
def test_options_reach_each_step(model, states, ctrl, expected, options):
    result = ukemi.rollout(model, states, ctrl, **options)
    assert_array_equal(result, by_stepping(model, states, ctrl, **options))
    assert not np.array_equal(result, expected)


def test_batch_axis_is_optional(model, states, ctrl, expected):
    assert_array_equal(ukemi.rollout(model, states[2], ctrl[2]), expected[2], strict=True)
    assert_array_equal(ukemi.rollout(model, states[2], ctrl)[2], expected[2], strict=True)
    assert_array_equal(ukemi.rollout(model, states, ctrl[2])[2], expected[2], strict=True)


def test_lists_and_strided_arrays_serve(model, states, ctrl, expected):
    assert_array_equal(ukemi.rollout(model, states[::-2].tolist(), ctrl[::-2]), expected[::-2])


def test_no_worlds_and_no_steps_are_allowed(model, states, ctrl):
    assert ukemi.rollout(model, states[:0], ctrl[:0]).shape == (0, STEPS + 1, model.nx)
    assert_array_equal(ukemi.rollout(model, states, ctrl[:, :0]), states[:, None], strict=True)


def test_python_threads_share_a_model(model, states, ctrl, expected):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(ukemi.rollout, [model] * WORLDS, states, ctrl))
    assert_array_equal(results, expected)


def test_batches_on_several_threads_may_overlap(model, states, ctrl, expected):
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(lambda i: ukemi.rollout(model, states, ctrl, 2 + i % 2), range(30)):
            assert_array_equal(result, expected)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.filterwarnings("ignore:.*JAX is multithreaded")  # The child does not use it.
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_child_process_rolls_out_after_its_parent_did(model, states, ctrl, expected, method):
    ukemi.rollout(model, states, ctrl, threads=2)
    with multiprocessing.get_context(method).Pool(1) as pool:
        result = pool.apply_async(ukemi.rollout, (model, states, ctrl, 2)).get(timeout=60)
    assert_array_equal(result, expected)


COUNTING_THREADS = """
import os, time
import numpy as np
import ukemi

model = ukemi.loads("<mujoco><worldbody><body><joint/><geom size='1'/></body></worldbody></mujoco>")

def roll(threads):
    ukemi.rollout(model, np.zeros((8, 2)), np.zeros((3, 0)), threads)

def started():
    time.sleep(0.05)  # A thread that was joined is listed a little longer.
    return set(os.listdir("/proc/self/task")) - others

others = set()
others = started()
roll(3)
first = started()
roll(1)
roll(3)
print(len(first), started() == first)
roll(2)
print(len(started()))
if os.fork() == 0:
    os._exit(0)
os.wait()
print(len(started()))

roll(3)
core = {min(os.sched_getaffinity(0))}
os.sched_setaffinity(0, core)
roll(3)
print([os.sched_getaffinity(int(thread)) for thread in started()] == [core] * 2)
priority = os.nice(1)
roll(3)
print([os.getpriority(os.PRIO_PROCESS, int(thread)) for thread in started()] == [priority] * 2)
os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
roll(3)
print([os.sched_getscheduler(int(thread)) for thread in started()] == [os.SCHED_BATCH] * 2)
"""


def test_threads_wait_for_a_like_call_and_end_before_a_fork():
    command = [sys.executable, "-c", COUNTING_THREADS]
    output = subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout
    assert output.split() == ["2", "True", "1", "0", "True", "True", "True"]


@pytest.mark.parametrize(
    ("state_shape", "ctrl_shape", "message"),
    [
        ((28,), (3, 8), "state has shape (28,); it must have shape (29,) or (B, 29)"),
        ((), (3, 8), "state has shape (); it must have shape (29,) or (B, 29)"),
        ((29,), (8,), "ctrl has shape (8,); it must have shape (T, 8) or (B, T, 8)"),
        ((2, 29), (2, 3, 7), "ctrl has shape (2, 3, 7); it must have shape (T, 8) or (2, T, 8)"),
        ((2, 29), (4, 3, 8), "ctrl has shape (4, 3, 8); it must have shape (T, 8) or (2, T, 8)"),
    ],
)
def test_wrong_shape_is_named(model, state_shape, ctrl_shape, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        ukemi.rollout(model, np.ones(state_shape), np.ones(ctrl_shape))


@pytest.mark.parametrize(
    ("name", "value"), [("threads", 0), ("threads", -1), ("smoothing", -1), ("tolerance", 0)]
)
def test_bad_option_is_named(model, states, ctrl, name, value):
    with pytest.raises(ValueError, match=name):
        ukemi.rollout(model, states, ctrl, **{name: value})


@pytest.mark.parametrize("threads", [1, 3])
def test_error_names_the_first_world_that_failed(model, states, ctrl, threads):
    spoilt = ctrl.copy()
    spoilt[2, 30, 0] = spoilt[3, 0, 0] = np.nan
    with pytest.raises(ValueError, match=r"world 2\b.*step 30\b.*NaN"):
        ukemi.rollout(model, states, spoilt, threads)
