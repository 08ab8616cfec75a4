"""Every derivative against central differences of the step."""

import figures
import numpy as np
import pytest
from scenes import (
    all_params,
    box,
    free_body,
    jacobian_errors,
    next_state,
    numbers,
    pile,
    random_ctrl,
    random_state,
    random_tree,
    run,
    scene,
    two_sided_params,
)

import ukemi

TOLERANCE = 1e-5
WRENCH = ("b2", (1.0, -2.0, 0.5), (0.1, 0.2, -0.3))


def worst_error(model, state, smoothing, ctrl=None, wrench=None):
    ctrl = np.zeros(model.nu) if ctrl is None else np.array(ctrl, dtype=float)
    return max(jacobian_errors(model, state, ctrl, smoothing, two_sided_params(model), wrench))


def step_from(model, state, ctrl=None, smoothing=0.0):
    sim = ukemi.Simulation(model)
    sim.state = state
    return sim, sim.step(ctrl, smoothing)


@pytest.mark.parametrize("seed", range(10))
def test_any_tree_in_flight(seed):
    rng = np.random.default_rng(seed)
    model = ukemi.loads(random_tree(rng, free_root=seed % 2))
    state = random_state(model, rng, speed=5)
    assert worst_error(model, state, 0.0, rng.normal(size=model.nu), WRENCH) < TOLERANCE


@pytest.mark.parametrize("seed", range(12))
def test_any_tree_on_the_floor(seed):
    rng = np.random.default_rng(seed)
    text = random_tree(rng, collide=True).replace("stiffness", 'frictionloss="0.05" stiffness')
    model = ukemi.loads(
        text.replace('type="free" frictionloss="0.05" stiffness', 'type="free" user')
    )
    state = figures.state_in_contact(model, rng)
    assert worst_error(model, state, 1e-3, rng.normal(size=model.nu), WRENCH) < TOLERANCE


@pytest.mark.parametrize("tilt", [0, 0.02, 0.15, 0.7, np.pi / 2])
@pytest.mark.parametrize("spin", [0.5, 12])
def test_cylinder_at_any_tilt(tilt, spin):
    height = 0.1 * np.sin(tilt) + 0.05 * np.cos(tilt) + 5e-4
    quaternion = (np.cos(tilt / 2), 0.6 * np.sin(tilt / 2), 0.8 * np.sin(tilt / 2), 0)
    geom = 'type="cylinder" size="0.1 0.05" friction="0.6"'
    model = scene(free_body("can", (0, 0, height), geom, quaternion))
    state = np.r_[model.qpos0, 0.3, 0.1, -0.2, 0.6 * spin, 0.8 * spin, 3]
    assert step_from(model, state, smoothing=1e-3)[0].contacts
    assert worst_error(model, state, 1e-3) < TOLERANCE


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("angle", [0.02, 0.15, 1.0])
@pytest.mark.parametrize("shift", [0.01, 0.21])
def test_capsules_at_any_angle(angle, shift, fixed):
    geom = 'type="capsule" size="0.05" fromto="-0.2 0 0 0.2 0 0"'
    below = f'<geom {geom} friction="0.4"/>' if fixed else free_body("a", (0, 0, 0), geom)
    above = free_body(
        "b",
        (shift, 0.001, 0.1005),
        geom + ' friction="0.5"',
        (np.cos(angle / 2), 0, 0, np.sin(angle / 2)),
    )
    model = scene(below + above, floor="")
    velocity = np.random.default_rng(0).normal(size=model.nv) * 0.1
    velocity[-4] = -0.2
    state = np.r_[model.qpos0, velocity]
    assert step_from(model, state, smoothing=1e-3)[0].contacts
    assert worst_error(model, state, 1e-3) < TOLERANCE


def test_pile_with_many_contacts_between_bodies():
    model = pile(10, 0.4, seed=2)
    sim = ukemi.Simulation(model)
    run(sim, 1.5, model, smoothing=2e-3)
    assert sum(contact.geoms[0].startswith("part") for contact in sim.contacts) > 8
    params = ["geom.part1.size", "body.part2.mass"]
    assert max(jacobian_errors(model, sim.state, np.zeros(0), 2e-3, params)) < TOLERANCE


@pytest.mark.parametrize("smoothing", [0, 1e-3])
def test_stack_with_so_many_contacts_that_its_factors_are_sparse(smoothing):
    """Each box slides on the one below, so that even hard contact is smooth."""
    rng = np.random.default_rng(0)
    sizes = [
        f'type="box" size="{side} {side} 0.01" friction="0.3"' for side in np.linspace(0.2, 0.06, 6)
    ]
    model = scene(
        "".join(free_body(f"b{i}", (0, 0, 0.01 + 0.02 * i), size) for i, size in enumerate(sizes))
    )
    velocity = np.outer((-1) ** np.arange(6), (0.5, 0.2, 0, 0, 0, 1)) * rng.uniform(1, 1.2, (6, 6))
    state = np.r_[model.qpos0, velocity.ravel()]
    contacts = step_from(model, state, smoothing=smoothing)[0].contacts
    assert 3 * sum("floor" not in contact.geoms for contact in contacts) > 40
    params = ["geom.b3.size", "body.b5.mass"]
    assert max(jacobian_errors(model, state, np.zeros(0), smoothing, params)) < TOLERANCE


@pytest.mark.parametrize("smoothing", [0, 1e-3])
@pytest.mark.parametrize("depth", [3e-4, 0.004, 0.02])
def test_recovery_from_overlap(depth, smoothing):
    model = scene(free_body("ball", (0, 0, 0.1 - depth), 'size="0.1" friction="0.3"'))
    assert worst_error(model, np.r_[model.qpos0, 1, 0.5, 0, 0, 0, 0], smoothing) < TOLERANCE


@pytest.mark.parametrize("smoothing", [0, 1e-3])
@pytest.mark.parametrize(("angle", "ctrl"), [(0.0, 0.01), (0.1, 3), (0.499, 3), (-0.56, -3)])
def test_servo_with_force_range_limit_and_stiff_spring(angle, ctrl, smoothing):
    model = scene(
        '<body><joint name="j" axis="0 1 0" range="-0.5 0.5" frictionloss="0.1"/>'
        '<geom size="0.05" pos="0.3 0 0"/><body pos="0.3 0 0"><joint type="ball" stiffness="1e3"/>'
        '<geom size="0.04" pos="0.1 0 0"/></body></body>',
        '<actuator><position joint="j" kp="40" kv="1" gear="1.5" forcerange="-4 4"/></actuator>',
        floor="",
    )
    state = np.r_[model.integrate(model.qpos0, [angle, 0.01, 0.02, 0]), 0.4, 0.1, 0, 0.2]
    assert worst_error(model, state, smoothing, [ctrl]) < TOLERANCE


@pytest.mark.parametrize("seed", [3, 12, 13])
def test_rounding_does_not_decide_how_a_step_is_split(seed):
    rng = np.random.default_rng(seed)
    model = ukemi.loads(random_tree(rng, bodies=3), timestep=0.1)
    state, ctrl = random_state(model, rng, speed=40), rng.normal(size=model.nu)
    parts = set()
    for nudge in 1e-9 * rng.normal(size=(1000, model.nu)):
        sim = ukemi.Simulation(model, tolerance=1e-12)
        sim.state = state
        parts.add(sim.step(ctrl + nudge).substeps)
    assert parts == {step_from(model, state, ctrl)[1].substeps}


def test_split_step():
    rng = np.random.default_rng(3)
    model = ukemi.loads(random_tree(rng, bodies=3), timestep=0.1)
    state, ctrl = random_state(model, rng, speed=15), rng.normal(size=model.nu)
    assert step_from(model, state, ctrl)[1].substeps > 1
    assert worst_error(model, state, 0.0, ctrl) < TOLERANCE


@pytest.mark.parametrize("seed", range(4))
def test_hard_impact_of_two_balls(seed):
    rng = np.random.default_rng(seed)
    model = scene(
        free_body("a", (0, 0, 0.103), 'size="0.1" friction="0.2"')
        + free_body(
            "b", (0.05, 0.02, 0.305), f'size="0.1" friction="{numbers(rng.uniform(0.3, 2))}"'
        )
    )
    state = np.r_[model.qpos0, rng.normal(size=12) * 0.3 - 3 * np.eye(12)[8]]
    assert len(step_from(model, state)[0].contacts) == 2
    assert worst_error(model, state, 0.0) < TOLERANCE


@pytest.mark.parametrize("field", ["stiffness", "damping", "armature", "frictionloss"])
def test_coefficient_that_is_zero_has_its_one_sided_derivative(field):
    model = scene(
        '<body><joint name="j" axis="0 1 0"/><geom size="0.3" pos="0.3 0 0"/></body>', floor=""
    )
    name, state = f"joint.j.{field}", np.array([0.3, 2.0])
    sim = ukemi.Simulation(model)
    sim.state = state
    ends = [next_state(m, state, None, 1e-3) for m in (model.replace({name: 1e-5}), model)]
    slope = sim.linearize(smoothing=1e-3, params=[name]).P[:, 0]
    assert slope == pytest.approx((ends[0] - ends[1]) / 1e-5, rel=1e-4)


def test_control_past_its_range_has_no_effect():
    model = scene(
        box(), '<actuator><motor joint="box" gear="0 0 20 0 0 0" ctrlrange="0 1"/></actuator>'
    )
    sim = ukemi.Simulation(model)
    assert sim.linearize([0.9]).B[8, 0] == pytest.approx(0.2, rel=1e-5)
    assert not sim.linearize([1.1]).B.any()


@pytest.mark.parametrize("smoothing", [0, 1e-3])
@pytest.mark.parametrize("name", figures.ROBOTS)
def test_vector_product_equals_the_jacobians(name, smoothing):
    model = ukemi.load(figures.robot_path(name))
    rng = np.random.default_rng(0)
    sim = ukemi.Simulation(model)
    sim.state = figures.state_in_contact(model, rng)
    ctrl, params, cotangent = (
        random_ctrl(model, rng),
        all_params(model),
        rng.normal(size=2 * model.nv),
    )
    jac = sim.linearize(ctrl, smoothing, params)
    product = sim.vjp(cotangent, ctrl, smoothing, params)
    for ours, matrix in ((product.state, jac.A), (product.ctrl, jac.B), (product.params, jac.P)):
        assert ours == pytest.approx(cotangent @ matrix, abs=1e-7 * abs(matrix).max())


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("unitree_a1/xml/a1.xml", {}),
        ("unitree_a1/a1_description/urdf/a1.urdf", {"floating": True, "ground": True}),
        ("atlas/drake_models/atlas/atlas_minimal_contact.urdf", {"floating": True, "ground": True}),
    ],
)
def test_real_robot_in_contact(data_dir, path, options):
    model = ukemi.load(data_dir / "robots" / path, timestep=0.002, **options)
    rng = np.random.default_rng(0)
    sim = ukemi.Simulation(model)
    sim.qpos = model.qpos0 + np.eye(model.nq)[2]
    while len(sim.contacts) < 2:
        sim.step(random_ctrl(model, rng, 0.02))
    params = [name for name in two_sided_params(model)[::5] if not name.endswith("inertia")]
    assert (
        max(jacobian_errors(model, sim.state, random_ctrl(model, rng, 0.02), 1e-3, params))
        < TOLERANCE
    )


def test_params_without_an_order_are_refused():
    sim = ukemi.Simulation(ukemi.loads(random_tree(np.random.default_rng(0))))
    with pytest.raises(TypeError, match="params must be in order"):
        sim.linearize(params={"gravity", "wind"})
