"""The figures of docs/accuracy.md stay within their promises."""

import figures
import numpy as np
import pytest
from scenes import box, scene

import ukemi


@pytest.mark.parametrize("timestep", [0.001, 0.01, 0.1])
@pytest.mark.parametrize(("name", "resting_height"), [("humanoid", 0.3), ("ant", 0.6)])
def test_dropped_robot_lands_and_stays_down(name, resting_height, timestep):
    depth, height, speed = figures.drop(name, timestep)
    assert depth < 1e-6
    assert height < resting_height
    assert speed < 0.05


@pytest.mark.parametrize("timestep", [0.001, 0.01])
@pytest.mark.parametrize("heading", [0, 0.4, np.pi / 4, 2.2, 4.9])
def test_sliding_box_obeys_coulomb(heading, timestep):
    heading_error, deceleration_error, lift = figures.slide(heading, timestep)
    assert heading_error < 1e-5
    assert deceleration_error < 1e-4
    assert lift < 1e-5


@pytest.mark.parametrize("timestep", [0.001, 0.01, 0.1])
@pytest.mark.parametrize(("mu", "mass"), [(0.05, 1e-3), (0.5, 1), (1.5, 1e3)])
def test_box_does_not_creep_on_a_slope(timestep, mu, mass):
    assert figures.creep(timestep, mu, mass) < 1e-5


def test_tumbling_figure_keeps_momentum_and_energy():
    momentum, energy, drift = figures.tumble(seed=0)
    assert momentum < 1e-8
    assert energy < 5e-3
    assert drift < energy / 10


@pytest.mark.parametrize("name", figures.ROBOTS)
def test_gradients_of_robots_in_contact_match_differences(name):
    assert max(figures.robot_gradients(figures.robot_path(name), seed=0)) < 1e-5


def test_jacobians_of_a_resting_box_are_finite():
    model = scene(box())
    sim = ukemi.Simulation(model)
    for _ in range(3):
        jac = sim.linearize(params=["geom.box.friction", "geom.box.size", "body.box.mass"])
        assert np.isfinite(jac.A).all()
        assert np.isfinite(jac.P).all()
        assert abs(jac.A[6:, 6:]).max() < 1e-6  # Friction and the floor stop any small velocity.
        sim.step()


def test_hard_gradient_is_zero_while_stuck_and_one_while_sliding():
    assert figures.push_gradients(0, np.linspace(0, 0.95, 20)) == pytest.approx(0, abs=1e-5)
    assert figures.push_gradients(0, np.linspace(1.05, 2, 20)) == pytest.approx(1, abs=1e-5)


def test_smoothed_gradient_is_positive_and_continuous():
    coarse, fine = (figures.push_gradients(1e-4, np.linspace(0, 2, n)) for n in (101, 401))
    assert fine.min() > 0
    assert abs(np.diff(fine)).max() < 0.3 * abs(np.diff(coarse)).max()
