"""A small model's Jacobians come from dense matrices, and its products from passes over the tree.

Each is checked against the other, and the former against differences too. A joint's anchor as a
parameter would switch the matrices off, so none is here.
"""

import figures
import numpy as np
import pytest
from scenes import free_body, jacobian_errors, random_state, random_tree, scene, two_sided_params

import ukemi

TOLERANCE = 1e-5  # Of differences.


def params_of(model):
    anchors = {f"joint.{name}.pos" for name in model.joint_names}
    return [name for name in two_sided_params(model) if name not in anchors]


def disagreement(sim, ctrl, smoothing, params=()):
    jac = sim.linearize(ctrl, smoothing, params)
    rows = [sim.vjp(unit, ctrl, smoothing, params) for unit in np.eye(sim.model.ndx)]
    whole = np.c_[jac.A, jac.B, jac.P]
    return abs(whole - [np.r_[r.state, r.ctrl, r.params] for r in rows]).max() / abs(whole).max()


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("seed", range(12))
def test_any_tree_on_the_floor_matches_differences(seed, order):
    rng = np.random.default_rng(seed)
    model = ukemi.loads(random_tree(rng, bodies=2 + seed // 2, collide=True))
    state = figures.state_in_contact(model, rng)
    params = params_of(model) if seed % 2 else ()
    errors = jacobian_errors(model, state, rng.normal(size=model.nu), 1e-3, params, order=order)
    assert max(errors) < TOLERANCE


@pytest.mark.parametrize("bodies", range(1, 25))
def test_trees_of_every_size_agree_in_flight_and_in_split_steps(bodies):
    """The largest have too many joints for the matrices."""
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


@pytest.mark.parametrize("count", [1, 2, 4])
def test_stacks_agree_although_their_contacts_are_redundant(count):
    """Four boxes have more stiff rows than the dense solve takes."""
    boxes = [
        free_body(f"b{i}", (0, 0, 0.05 + 0.1 * i), f'type="box" size="{0.2 - i / 30} 0.1 0.05"')
        for i in range(count)
    ]
    sim = ukemi.Simulation(scene("".join(boxes)))
    for _ in range(20):
        sim.step()
    assert len(sim.contacts) >= 4 * count
    assert disagreement(sim, None, 0) < 1e-7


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
