"""Training, briefly: that each method learns, repeats to the bit, and survives being stopped."""

import dataclasses
import json
import os
import signal
import subprocess
import sys
import time

import gymnasium
import numpy as np
import pytest
from c_library import ROOT
from numpy.testing import assert_array_equal
from stored import SAMPLES

import ukemi

CART_POLE, HOPPER = "ukemi/CartPole-v0", "ukemi/Hopper-v0"
COMMAND = [sys.executable, "-m", "ukemi", "train"]
each_method = pytest.mark.parametrize("method", ["shac", "linear", "ars"])

PUCK = """
<mujoco>
  <option timestep="0.1"/>
  <worldbody>
    <body name="puck"><joint name="x" type="slide" axis="1 0 0"/><geom size="0.1" mass="1"/></body>
  </worldbody>
  <actuator><motor joint="x" ctrlrange="-6 10"/></actuator>
</mujoco>
"""
BRIEF = {"max_steps": 2000, "worlds": 4, "horizon": 20, "curve_points": 4}


def regulator(scale=1.0):
    """A linear-quadratic problem, whose best policy is known."""
    return ukemi.Task(
        ukemi.loads(PUCK),
        lambda state, ctrl, after: -scale * (state[:, 0] ** 2 + 0.1 * ctrl[:, 0] ** 2),
        start_noise=1.0,
        episode_steps=40,
    )


def riccati_gains():
    h = 0.1
    a, b = np.array([[1, h], [0, 1]]), np.array([[h * h], [h]])
    cost = q = np.diag([1.0, 0.0])
    for _ in range(500):
        gains = np.linalg.solve(0.1 + b.T @ cost @ b, b.T @ cost @ a)
        cost = q + a.T @ cost @ (a - b @ gains)
    return -gains


def entries(policy):
    return np.concatenate([part.ravel() for layer in policy.layers for part in layer])


@pytest.mark.parametrize(
    ("method", "steps", "scale"),
    [("shac", 30_000, 1), ("linear", 60_000, 1), ("linear", 60_000, 1e6), ("ars", 300_000, 1)],
)
def test_a_regulator_comes_near_the_riccati_optimum(method, steps, scale):
    task = regulator(scale)
    run = ukemi.train(task, method, max_steps=steps, curve_points=0)
    best = ukemi.evaluate(task, lambda state: state @ riccati_gains().T, 50).mean_return
    assert ukemi.evaluate(task, run.policy, 50).mean_return == pytest.approx(best, rel=0.1)
    assert 0.9 * steps < run.steps <= steps


@each_method
def test_the_pole_is_balanced_in_gymnasiums_own_environment(method):
    run = ukemi.train(CART_POLE, method, max_steps=40_000, curve_points=0)
    env = gymnasium.make("InvertedPendulum-v5")
    observation, _ = env.reset(seed=0)
    for _ in range(150):  # It falls in 25 if left alone.
        observation, _, has_fallen, _, _ = env.step(run.policy(observation))
        assert not has_fallen


def test_a_hopper_learns_to_leave_the_spot():
    # Runs this short return from 300 to 3,000, by their seed and by how the build rounds.
    runs = [ukemi.train(HOPPER, seed=seed, max_steps=60_000, curve_points=1) for seed in range(5)]
    idle = ukemi.evaluate(HOPPER, lambda seen: np.zeros((len(seen), 3)))
    assert np.mean([run.curve[-1].mean_return for run in runs]) > 4 * idle.mean_return


@each_method
def test_the_bits_follow_the_seed_and_not_the_threads(method):
    one, three, other = (
        entries(ukemi.train(HOPPER, method, seed, threads=threads, **BRIEF).policy)
        for seed, threads in [(0, 1), (0, 3), (1, 1)]
    )
    assert_array_equal(one, three)
    assert not np.array_equal(one, other)


@each_method
def test_a_stopped_run_resumes_to_the_bits_of_an_unbroken_one(method, tmp_path):
    options = {**BRIEF, "checkpoint": tmp_path / "run.npz"}
    whole = ukemi.train("ukemi/Ant-v0", method, **BRIEF)
    part = ukemi.train("ukemi/Ant-v0", method, progress=lambda point: True, **options)
    rest = ukemi.train("ukemi/Ant-v0", method, **options)
    assert (part.finished, rest.finished) == (False, True)
    assert part.steps < rest.steps == whole.steps
    assert_array_equal(entries(rest.policy), entries(whole.policy))
    assert [point.mean_return for point in rest.curve] == [p.mean_return for p in whole.curve]


def test_a_killed_run_resumes_to_the_bits_of_an_unbroken_one(tmp_path):
    path, options = tmp_path / "run.npz", {"method": "linear", "max_steps": 20_000}
    code = f"""
import os, signal, ukemi
def kill(point):
    if point.steps > 5000: os.kill(os.getpid(), signal.SIGKILL)
ukemi.train({HOPPER!r}, checkpoint={str(path)!r}, checkpoint_seconds=0, progress=kill, **{options})
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == -signal.SIGKILL
    seen = []
    resumed = ukemi.train(HOPPER, checkpoint=path, progress=seen.append, **options)
    assert seen[0].steps > 5000
    assert_array_equal(entries(resumed.policy), entries(ukemi.train(HOPPER, **options).policy))


@pytest.mark.usefixtures("ctrl_c_raises")
def test_ctrl_c_returns_the_policy_so_far():
    run = ukemi.train(
        HOPPER, "linear", progress=lambda _: os.kill(os.getpid(), signal.SIGINT), **BRIEF
    )
    assert not run.finished
    assert run.steps < 1000
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_checkpoint_of_another_run_is_refused_and_kept(tmp_path):
    path = tmp_path / "run.npz"
    ukemi.train(HOPPER, "linear", checkpoint=path, **BRIEF)
    before = path.read_bytes()
    with pytest.raises(ukemi.DataError, match=r"run\.npz: the checkpoint's seed is 0.* is 1"):
        ukemi.train(HOPPER, "linear", 1, checkpoint=path, **BRIEF)
    with pytest.raises(ukemi.DataError, match="checkpoint's task"):
        ukemi.train(CART_POLE, "linear", checkpoint=path, **BRIEF)
    with pytest.raises(ukemi.DataError, match="holds a ukemi checkpoint, not a ukemi policy"):
        ukemi.Policy.load(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "ppo"}, "method is 'ppo'; it must be one of shac, linear, ars"),
        ({"task": "Hopper-v5"}, "no task is named 'Hopper-v5'; there are ukemi/CartPole-v0"),
        ({"max_steps": 10}, "max_steps is 10; one update takes"),
        ({"seed": -1}, "seed is -1"),
        ({"discount": 1.0}, "discount is 1"),
        ({"smoothing": -1.0}, "smoothing is -1"),
        ({"method": "ars", "worlds": 3}, "needs an even number"),
        ({"method": "ars", "smoothing": 1e-3}, "'ars' has no use for smoothing"),
    ],
)
def test_bad_settings_are_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        ukemi.train(**{"task": HOPPER, **options})


@each_method
def test_a_saved_policy_acts_the_same(method, tmp_path):
    policy = ukemi.train("ukemi/Ant-v0", method, **BRIEF).policy
    policy.save(tmp_path / "policy")
    loaded = ukemi.Policy.load(tmp_path / "policy")
    seen = 10 * np.random.default_rng(0).normal(size=(50, 105))
    assert_array_equal(loaded(seen), policy(seen))
    np.testing.assert_allclose(loaded(seen[0]), policy(seen)[0], atol=1e-12)
    assert np.abs(loaded(seen)).max() <= 1
    assert loaded.task == "ukemi/Ant-v0"


def test_the_first_policy_format_still_balances_the_pole():
    policy = ukemi.Policy.load(SAMPLES / "policy-1.npz")
    assert ukemi.evaluate(policy.task, policy, 2).falls == 0


# test_selection.py resumes linear-2, which was written amid the heats.
@pytest.mark.parametrize("sample", ["ars-1", "ars-2", "linear-1", "shac-1", "shac-2"])
def test_each_checkpoint_format_still_resumes(sample, tmp_path):
    path = tmp_path / "run.npz"
    path.write_bytes((SAMPLES / f"checkpoint-{sample}.npz").read_bytes())
    with np.load(path) as archive:
        header = json.loads(str(archive["header"]))
    settings = {name: value for name, value in header["run"].items() if name != "task"}
    steps, _, stored_return, _ = header["curve"][-1]
    run = ukemi.train(CART_POLE, max_steps=steps, checkpoint=path, **settings)
    found = ukemi.evaluate(CART_POLE, run.policy, 4, seed=2**40).mean_return
    assert found == pytest.approx(stored_return, rel=0.05)
    assert ukemi.train(CART_POLE, max_steps=2 * steps, checkpoint=path, **settings).steps > steps


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a policy file was unpickled",)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"low": np.array([Trap()])}, "is not a policy of Ukemi's"),
        ({"bias0": np.zeros(7)}, "do not fit together"),
        ({"low": np.array([np.nan])}, "low holds something other than finite numbers"),
        ({"header": '{"format": "ukemi policy", "version": 2}'}, "of version 2.*update Ukemi"),
        ({"header": '{"format": "ukemi policy", "version": 1}'}, "lacks a part"),
    ],
)
def test_a_bad_policy_file_is_refused(change, message, tmp_path):
    with np.load(SAMPLES / "policy-1.npz") as archive:
        np.savez(tmp_path / "bad.npz", **{**archive, **change})
    with pytest.raises(ukemi.DataError, match=message):
        ukemi.Policy.load(tmp_path / "bad.npz")


def test_a_policy_cut_short_is_refused(tmp_path):
    whole = (SAMPLES / "policy-1.npz").read_bytes()
    for length in range(0, len(whole) - 22, 97):
        (tmp_path / "cut.npz").write_bytes(whole[:length])
        with pytest.raises(ukemi.DataError, match=r"cut\.npz"):
            ukemi.Policy.load(tmp_path / "cut.npz")


def test_a_recorded_episode_is_the_one_that_was_scored(tmp_path):
    name, actions = "ukemi/HalfCheetah-v0", np.array([[0.5, -0.5, 0.1, 0.3, 0.0, -1.0]])
    score = ukemi.evaluate(
        name, lambda seen: actions * np.sign(seen[:, 8:9]), 1, record=tmp_path / "a"
    )
    recording = ukemi.Recording(tmp_path / "a")
    travel = recording[-1].state[0] - recording[0].state[0]
    assert score.mean_return == pytest.approx(travel / 0.05 - 1000 * 0.1 * np.sum(actions**2))


def command(*arguments, folder):
    return subprocess.run(
        [*COMMAND, *arguments], cwd=folder, capture_output=True, text=True, check=False
    )


def test_the_command_trains_the_example_and_writes_its_results(tmp_path):
    example = ROOT / "examples" / "learning" / "swing_up.py"
    outputs = ["--curve", "curve.png", "--record", "best.ukr", "--checkpoint", "run.npz"]
    done = command(example, "--max-steps", "1e5", *outputs, folder=tmp_path)
    assert done.returncode == 0, done.stderr
    assert len(done.stderr.splitlines()) == 20
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert ukemi.Policy.load(tmp_path / "policy.npz").observation_size == 5
    assert np.cos(ukemi.Recording(tmp_path / "best.ukr")[-1].state[1]) < -0.9  # The pole is up.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "missing/policy.npz"], "missing/policy.npz: cannot be written"),
        (["--checkpoint", "policy.npz"], "--output would overwrite the file of --checkpoint"),
        (["--curve", "curve.txt"], "must end in .csv, .png, .pdf or .svg"),
    ],
)
def test_the_command_refuses_bad_outputs_before_it_trains(arguments, message, tmp_path):
    done = command(HOPPER, "--max-steps", "1e9", *arguments, folder=tmp_path)
    assert done.returncode == 1
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("ctrl_c_raises")
def test_the_command_keeps_its_policy_on_ctrl_c(tmp_path):
    arguments = ["--method=linear", "--max-steps=1e9", "--checkpoint=run.npz", "--curve=curve.csv"]
    with subprocess.Popen([*COMMAND, HOPPER, *arguments], cwd=tmp_path) as process:
        while not (tmp_path / "run.npz").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert ukemi.Policy.load(tmp_path / "policy.npz").task == HOPPER
    assert (tmp_path / "curve.csv").read_text() == "steps,seconds,mean_return,falls\n"


def test_random_search_does_not_credit_a_direction_with_its_model():
    """The motor has no gear, so the two ways of a direction can differ only by their models."""
    idle = ukemi.loads(PUCK.replace("<motor", '<motor gear="0"'))
    models = [idle.replace({"gravity": [pull, 0, 0]}) for pull in (1, -1)]
    task = ukemi.Task(models, lambda state, ctrl, after: after[:, 0])
    gains, _ = ukemi.train(task, "ars", **BRIEF).policy.layers[0]
    assert not gains.any()


@each_method
def test_more_models_than_worlds_are_refused(method):
    task = ukemi.Task([ukemi.loads(PUCK)] * 5, regulator().reward)
    with pytest.raises(ValueError, match="worlds is 4, so some of the task's 5 models"):
        ukemi.train(task, method, **BRIEF)


def test_a_comparison_of_numpys_stops_the_run():
    run = ukemi.train(regulator(), "linear", progress=lambda at: np.less(0, at.steps), **BRIEF)
    assert not run.finished


@pytest.mark.parametrize("change", [{"start": [1, 0]}, {"start_noise": 0.5}, {"episode_steps": 50}])
def test_a_checkpoint_of_other_episodes_is_refused(change, tmp_path):
    options = {"checkpoint": tmp_path / "run.npz", **BRIEF}
    ukemi.train(regulator(), "ars", **options)
    with pytest.raises(ukemi.DataError, match="checkpoint's task"):
        ukemi.train(dataclasses.replace(regulator(), **change), "ars", **options)


def test_random_search_learns_on_the_harder_model_too():
    models = [ukemi.loads(PUCK).replace({"gravity": [pull, 0, 0]}) for pull in (0, -2)]
    task = dataclasses.replace(regulator(), model=models)
    policy = ukemi.train(task, "ars", max_steps=400_000, curve_points=0).policy
    # Holding x = 0 against the pull costs 16; falling freely costs about 2,000.
    assert ukemi.evaluate(task, policy).returns.min() > -100


def edge_of_a_root(state):
    """Like the square root of the speed, it is undefined just under 0."""
    return np.where(state[:, 1] < 0, np.nan, 0)


@pytest.mark.parametrize("method", ["shac", "linear"])
@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("reward", lambda state, ctrl, after: edge_of_a_root(state)),
        ("health", lambda state: 1 + edge_of_a_root(state)),
        ("observe", lambda state: edge_of_a_root(state)[:, None]),
    ],
)
def test_a_slope_that_is_not_finite_is_reported_once_with_its_cause(name, function, method):
    at_rest = ukemi.loads(PUCK.replace("<motor", '<motor gear="0"'))
    task = ukemi.Task(at_rest, **{"reward": regulator().reward, name: function})
    cause = rf"80 of 80 periods give no gradient: {name} has a slope of nan at state\[:, 1\] = 0;"
    with pytest.warns(ukemi.StepWarning, match=cause) as caught:
        ukemi.train(task, method, **BRIEF)
    assert len(caught) == 1
