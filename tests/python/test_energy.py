"""Energy stays bounded where the timestep is too long for the motion."""

import figures
import numpy as np
import pytest
from scenes import free_body, jacobian_errors, random_ctrl, scene, two_sided_params

import ukemi


def energies(sim, steps):
    """Each step's energy, against the first."""
    start = sum(sim.energy)
    return np.array([sim.step() and sum(sim.energy) for _ in range(steps)]) / start


def folding_arm(stiffness):
    """An arm on a sprung turntable. At a lift of pi / 2 it lies along the turntable's axis."""
    return scene(
        f"""<body><joint name="turn" axis="0 0 1" stiffness="{stiffness}"/><geom size="0.01"/>
        <body><joint name="lift" axis="0 1 0"/>
        <geom type="capsule" fromto="0 0 0 0.5 0 0" size="0.01" mass="1"/></body></body>""",
        gravity=(0, 0, 0),
        floor="",
    )


@pytest.mark.parametrize("stiffness", [5, 100, 800])
@pytest.mark.parametrize("lift", [0, 1.4, np.pi / 2])
def test_soft_spring_keeps_its_energy_in_any_pose(stiffness, lift):
    sim = ukemi.Simulation(folding_arm(stiffness))
    sim.qpos = [1e-3, lift]
    history = energies(sim, 2000)
    # At the most, h omega is sqrt(2). A spring let go from rest then swings within these bounds.
    assert history.max() < 2.01
    assert history[-200:].max() > 0.5


def test_folded_spring_has_exact_derivatives():
    model = folding_arm(100)
    state = np.array([0.01, 1.5, 0.3, -0.2])
    params = [name for name in two_sided_params(model) if name.startswith("joint")]
    assert max(jacobian_errors(model, state, np.zeros(0), 0.0, params)) < 1e-5


@pytest.mark.parametrize("speed", [2, 3, 5, 10])
def test_fast_tumbling_keeps_energy_and_momentum(speed):
    momentum, energy, _ = figures.fast_tumble(speed)
    assert energy < 5e-3
    # That error is absolute. It is rounding, on a momentum of over 100 for each unit of speed.
    assert momentum < 1e-9 * 100 * speed


def test_energy_of_flight_or_of_other_bodies_hides_no_error():
    model = figures.three_armed_figure(free_body("wheel", (9, 0, 0), 'size="2"'))
    still = np.r_[np.full(model.nv - 6, 10.0), np.zeros(6)]
    moving = np.r_[1e3, still[1:-1], 20]
    ends = []
    for qvel in (still, moving):
        sim = ukemi.Simulation(model)
        sim.qvel = qvel
        ends.append([sim.step().substeps for _ in range(50)])
    assert max(ends[0]) > 1
    assert ends[0] == ends[1]


@pytest.mark.parametrize("name", figures.ROBOTS)
def test_robots_under_random_controls_are_seldom_split(name):
    model = ukemi.load(figures.robot_path(name))
    sim, rng = ukemi.Simulation(model), np.random.default_rng(0)
    assert sum(sim.step(random_ctrl(model, rng)).substeps > 1 for _ in range(3000)) <= 3
