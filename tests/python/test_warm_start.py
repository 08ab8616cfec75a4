"""What a solve takes over from earlier steps saves iterations, and keeps a unique solution."""

import figures
import numpy as np
import pytest

import ukemi


def thrash(name, steps=300):
    model = ukemi.load(figures.robot_path(name), timestep=0.01)
    return model, np.random.default_rng(0).uniform(*model.ctrl_range.T, (steps, model.nu))


@pytest.mark.parametrize("name", ["half_cheetah", "ant"])
def test_a_warm_step_ends_where_a_cold_and_tight_one_does(name):
    model, controls = thrash(name)
    warm, tight = ukemi.Simulation(model), ukemi.Simulation(model, tolerance=1e-12)
    for ctrl in controls:
        tight.state = warm.state
        warm.step(ctrl)
        tight.step(ctrl)
        assert warm.state == pytest.approx(tight.state, abs=1e-5)  # A few times the tolerance.


def test_strong_motors_on_damped_joints_take_fewer_iterations_warm():
    model, controls = thrash("half_cheetah")
    warm, cold = ukemi.Simulation(model), ukemi.Simulation(model)
    saved = 0
    for ctrl in controls:
        cold.state = warm.state
        saved += cold.step(ctrl).iterations - warm.step(ctrl).iterations
    assert saved > 0.2 * len(controls)


def test_a_snapshot_keeps_the_guess_of_a_robot_that_thrashes():
    model, controls = thrash("half_cheetah", 60)
    sim, restored = ukemi.Simulation(model), ukemi.Simulation(model)
    for ctrl in controls:
        restored.restore(sim.snapshot())
        assert restored.step(ctrl).iterations == sim.step(ctrl).iterations
        np.testing.assert_array_equal(restored.state, sim.state)


def test_motors_that_only_bear_a_load_cost_no_iterations():
    """The arm is held level, so a guess that it follows its motor would be wrong every time."""
    model = ukemi.loads(
        '<mujoco><option timestep="0.02"/><worldbody><body>'
        '<joint name="j" axis="0 1 0" armature="0.5"/><geom size="0.01" pos="0.1 0 0" mass="50"/>'
        '</body></worldbody><actuator><motor joint="j"/></actuator></mujoco>'
    )
    sim = ukemi.Simulation(model)
    assert {sim.step([-50 * 9.81 * 0.1]).iterations for _ in range(50)} == {1}
    assert abs(sim.state).max() < 1e-9
