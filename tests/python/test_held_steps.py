"""A small model's step is held apart from the tape, unless a parameter moves its links.

Its Jacobians and products are checked against the tape's, and against differences.
"""

import figures
import numpy as np
import pytest
from scenes import (
    free_body,
    jacobian_errors,
    moves_links,
    random_state,
    random_tree,
    scene,
    two_sided_params,
)

import ukemi

TOLERANCE = 1e-5  # Of differences.


def params_of(model):
    return [name for name in two_sided_params(model) if not moves_links(name)]


def disagreement(sim, ctrl, smoothing, params=()):
    """The largest error of either path's Jacobian or products, against the tape's Jacobian."""

    def jacobian(names):
        jac = sim.linearize(ctrl, smoothing, names)
        return np.c_[jac.A, jac.B, jac.P]

    def products(names):
        rows = [sim.vjp(unit, ctrl, smoothing, names) for unit in np.eye(sim.model.ndx)]
        return np.array([np.r_[r.state, r.ctrl, r.params] for r in rows])

    taped = [*params, f"joint.{sim.model.joint_names[-1]}.pos"]
    expected = jacobian(taped)[:, :-3]
    found = jacobian(params), products(params), products(taped)[:, :-3]
    return max(abs(each - expected).max() for each in found) / abs(expected).max()


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("seed", range(12))
def test_any_tree_on_the_floor_matches_differences(seed, order):
    rng = np.random.default_rng(seed)
    model = ukemi.loads(random_tree(rng, bodies=2 + seed // 2, collide=True))
    state = figures.state_in_contact(model, rng)
    params = params_of(model) if seed % 2 else ()
    errors = jacobian_errors(model, state, rng.normal(size=model.nu), 1e-3, params, order=order)
    assert max(errors) < TOLERANCE


@pytest.mark.parametrize("bodies", [*range(1, 25), 28, 32, 40])
def test_trees_of_every_size_agree_in_flight_and_in_split_steps(bodies):
    """The largest have too many joints to be held."""
    rng = np.random.default_rng(bodies)
    sim = ukemi.Simulation(ukemi.loads(random_tree(rng, bodies % 2, bodies)))
    for speed, params in (1, ()), (30, ()), (3, params_of(sim.model)[:40]):
        sim.state = random_state(sim.model, rng, speed)
        assert disagreement(sim, rng.normal(size=sim.model.nu), 0, params) < 1e-10  # Rounding.


@pytest.mark.parametrize("name", figures.ROBOTS)
def test_robots_agree_in_hard_contact(name):
    model = ukemi.load(figures.robot_path(name))
    rng = np.random.default_rng(0)
    sim = ukemi.Simulation(model)
    sim.state = figures.state_in_contact(model, rng)
    for ctrl in rng.uniform(*model.ctrl_range.T, (40, model.nu)):
        # A contact is up to 1e11 times as stiff as a mass.
        assert disagreement(sim, ctrl, 0) < 1e-7
        sim.step(ctrl)


@pytest.mark.parametrize("count", [1, 2, 4, 9])
def test_stacks_agree_although_their_contacts_are_redundant(count):
    """Four boxes have more stiff rows than a held product takes, and nine than a Jacobian."""
    boxes = [
        free_body(f"b{i}", (0, 0, 0.05 + 0.1 * i), f'type="box" size="{0.3 - i / 40} 0.1 0.05"')
        for i in range(count)
    ]
    sim = ukemi.Simulation(scene("".join(boxes)))
    for _ in range(20):
        sim.step()
    assert len(sim.contacts) >= 4 * count
    assert disagreement(sim, None, 0) < 1e-7


@pytest.mark.parametrize("condim", [3, 4, 6])
@pytest.mark.parametrize("speed", [0, 0.02, 2])
def test_friction_agrees_whether_it_sticks_or_slides(speed, condim):
    shape = 'type="capsule" size="0.05 0.2" quat="1 0 1 0"'
    geom = f'{shape} condim="{condim}" friction="0.7 0.02 0.01"'
    sim = ukemi.Simulation(scene(free_body("log", (0, 0, 0.05), geom)))
    sim.qvel = speed * np.array([1, 0.5, 0, 1, 0, 3])
    for _ in range(5):
        sim.step()
        assert len(sim.contacts) == 2
        assert disagreement(sim, None, 0, params_of(sim.model)) < 1e-6


def test_activations_of_more_actuators_than_one_sweep_takes():
    geom = '<geom size="0.1" pos="0.2 0 0"/>'
    bodies = "".join(f'<body pos="{i} 0 1"><joint name="j{i}"/>{geom}</body>' for i in range(3))
    actuators = "".join(
        f'<general joint="j{i % 3}" dyntype="filterexact" dynprm="{0.02 + i / 100}"/>'
        for i in range(19)
    )
    model = ukemi.loads(
        f"<mujoco><worldbody>{bodies}</worldbody><actuator>{actuators}</actuator></mujoco>"
    )
    rng = np.random.default_rng(0)
    sim = ukemi.Simulation(model)
    sim.state = rng.normal(size=model.nx)
    assert model.na == 19
    assert disagreement(sim, rng.normal(size=19), 0, params_of(model)) < 1e-10


def test_joints_that_are_not_listed_limb_by_limb():
    """The solver then orders its coordinates otherwise than qvel."""
    rng = np.random.default_rng(0)
    builder = ukemi.Builder()
    for index in range(11):
        parent = f"b{index - 3}" if index >= 3 else None
        builder.add_body(f"b{index}", parent=parent, position=rng.normal(size=3))
        builder.add_joint(
            f"j{index}", body=f"b{index}", type="hinge" if index % 4 else "ball", damping=0.1
        )
        builder.add_geom(
            body=f"b{index}", shape="sphere", dimensions=[0.05], mass=1, position=(0.1, 0.1, 0)
        )
    model = builder.build()
    sim = ukemi.Simulation(model)
    sim.state = random_state(model, rng)
    assert disagreement(sim, None, 0) < 1e-10
    assert max(jacobian_errors(model, sim.state, np.zeros(0), 0)) < TOLERANCE


@pytest.mark.parametrize("stiffness", [0.5, 50, 5000])
def test_ball_whose_spring_is_stiff_about_only_some_axes(stiffness):
    """The middle one is; each of its other axes gets an armature of its own."""
    geom = '<geom size="0.05" pos="0.1 0.02 0"/>'
    model = scene(f'<body><joint type="ball" stiffness="{stiffness}"/>{geom}</body>', floor="")
    state = random_state(model, np.random.default_rng(0))
    assert max(jacobian_errors(model, state, np.zeros(0), 0)) < TOLERANCE


@pytest.mark.parametrize("order", [1, 2])
def test_a_jacobian_does_not_depend_on_the_longer_tapes_before_it(order):
    model = ukemi.load(figures.robot_path("humanoid"))
    rng = np.random.default_rng(1)
    plain, mixed = (ukemi.Simulation(model, order=order) for _ in range(2))
    for ctrl in rng.uniform(-0.36, 0.36, (150, model.nu)):
        mixed.linearize(ctrl)
        mixed.vjp(np.ones(model.ndx), ctrl)
        np.testing.assert_array_equal(mixed.linearize(ctrl).A, plain.linearize(ctrl).A)
        plain.step(ctrl)
        mixed.step(ctrl)
