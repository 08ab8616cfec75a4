"""The derivatives of assembly, and inverse dynamics through closed loops."""

import numpy as np
import pytest
from example_modules import example
from mechanisms import add_ball, add_slider, four_bar, two_random_trees
from scenes import jacobian_errors

import ukemi

crane = example("crane")
KINDS = ["weld", "hinge", "slide", "ball", "universal", "planar", "screw"]
LOOP_PARAMS = ["closure.c.pos", "closure.c.parent_pos"]


def at(model, state):
    sim = ukemi.Simulation(model)
    sim.state = state
    return sim


def moved(model, state, tangent):
    qpos = model.integrate(state[: model.nq], tangent[: model.nv])
    return np.r_[qpos, state[model.nq :] + tangent[model.nv :]]


def differences(function, subtract, model, state, params, step):
    """Of function(model, state), in the tangent state and then in the parameters."""
    pairs = [
        [function(model, moved(model, state, sign * change)) for sign in (-1, 1)]
        for change in step * np.eye(model.ndx)
    ] + [
        [function(model.replace({name: value + sign * change}), state) for sign in (-1, 1)]
        for name, value in ((name, model.param(name)) for name in params)
        for change in step * np.eye(value.size)
    ]
    return np.transpose([subtract(*pair) for pair in pairs]) / (2 * step)


def assembly_error(model, state, hold=(), params=()):
    def assembled(model, state):
        sim = at(model, state)
        sim.assemble(hold)
        return sim.state

    def subtract(a, b):
        return np.r_[model.difference(a[: model.nq], b[: model.nq]), (b - a)[model.nq :]]

    sim = at(model, state)
    before = sim.state
    found = np.hstack(sim.linearize_assembly(hold, params))
    assert np.array_equal(sim.state, before)
    expected = differences(assembled, subtract, model, state, params, 2e-4)
    return abs(found - expected).max() / abs(expected).max()


def random_loop(kind, rng):
    builder = two_random_trees(rng)
    frame = {"position": rng.normal(size=3) * 0.1, "quaternion": rng.normal(size=4)}
    pitch = 0.3 if kind == "screw" else 0
    builder.add_closure("c", child="qb2", parent="pb2", type=kind, pitch=pitch, **frame)
    return builder.build()


@pytest.mark.parametrize("opening", [0, 0.1])
@pytest.mark.parametrize("kind", KINDS)
def test_assembly_jacobians_match_differences(kind, opening):
    rng = np.random.default_rng(KINDS.index(kind))
    model = random_loop(kind, rng)
    change = np.r_[opening * rng.normal(size=model.nv), rng.normal(size=model.ndx - model.nv)]
    state = moved(model, ukemi.Simulation(model).state, change)
    # Assembly stops within 1e-7 of the motion, which the differences magnify.
    assert assembly_error(model, state, params=LOOP_PARAMS) < 1e-4


@pytest.mark.parametrize("hold", [(), "crank"])
def test_assembly_jacobians_of_a_loop_with_a_redundant_row(hold):
    state = np.array([0.5, -0.2, 0.3, 1, 2, -1])
    assert assembly_error(four_bar().build(), state, hold, ["joint.rocker.pos"]) < 1e-4


def test_joint_that_assembly_stops_on_a_limit_does_not_follow():
    builder = ukemi.Builder()
    add_slider(builder, "a", range=(-1, 0.1))
    add_slider(builder, "b")
    builder.add_coupling("c", child="b", parent="a", coefficients=(0, 1))
    sim = at(builder.build(), [0, 1, 0, 0])
    d_state, d_params = sim.linearize_assembly(params="closure.c.coefficients")
    np.testing.assert_allclose(d_state[:2], 0, atol=1e-12)
    np.testing.assert_allclose(d_params[:2], [np.zeros(5), 0.1 ** np.arange(5)], atol=1e-9)


def completed(sim, qacc, hold=()):
    """Assembles, and returns the acceleration near `qacc` that keeps the loops closed."""
    sim.assemble(hold)
    return sim.linearize_assembly(hold)[0][sim.model.nv :] @ np.r_[sim.qvel, qacc]


def follow(sim, driven, place, rate, acceleration):
    """Assembles round the driven joints' motion, and returns every joint's acceleration."""
    model, state = sim.model, sim.state
    rows = np.isin(model.joint_names, driven)
    state[: model.nq][rows], state[model.nq :][rows] = place, rate
    sim.state = state
    qacc = np.zeros(model.nv)
    qacc[rows] = acceleration
    return completed(sim, qacc, driven)


def test_torque_on_the_crank_gives_the_acceleration_asked_for():
    builder = four_bar(timestep=1e-6)
    builder.add_actuator(joint="crank")
    sim = ukemi.Simulation(builder.build(), tolerance=1e-12)
    qacc = follow(sim, ["crank"], 0.7, 3.0, -5.0)
    force = sim.inverse_dynamics(qacc, driven="crank").force
    assert abs(force[1:]).max() < 1e-8
    before = sim.qvel
    sim.step(force[:1])
    np.testing.assert_allclose((sim.qvel - before) / 1e-6, qacc, rtol=1e-3)


def test_static_forces_of_the_crane_are_those_of_virtual_work():
    sim = ukemi.Simulation(crane.build())
    cylinders = sim.model.actuator_names
    sim.assemble()
    force = sim.inverse_dynamics(driven=cylinders).force
    found = [force[sim.model.joint_names.index(name)] for name in cylinders]
    np.testing.assert_allclose(found, crane.forces_by_virtual_work(sim), rtol=1e-6)


def test_two_motors_on_one_loop_share_its_load_by_least_squares():
    sim = ukemi.Simulation(four_bar().build())
    follow(sim, ["crank"], 0.7, 1.0, 0)
    ratios = sim.qvel[[0, 2]]
    sim.qvel = np.zeros(3)
    alone = sim.inverse_dynamics(driven="crank").force[0]
    shared = sim.inverse_dynamics(driven=["crank", "rocker"]).force[[0, 2]]
    np.testing.assert_allclose(shared, alone * ratios / (ratios @ ratios), rtol=1e-8)


@pytest.mark.parametrize("kind", KINDS)
def test_jacobians_of_inverse_dynamics_through_a_loop(kind):
    rng = np.random.default_rng(KINDS.index(kind))
    model = random_loop(kind, rng)
    sim = ukemi.Simulation(model)
    sim.qvel = rng.normal(size=model.nv)
    qacc, params = completed(sim, rng.normal(size=model.nv)), [*LOOP_PARAMS, "body.qb1.mass"]
    driven = [name for name in model.joint_names if name.startswith("p")]

    def force(model, state):
        return at(model, state).inverse_dynamics(qacc, driven=driven).force

    found = sim.inverse_dynamics(qacc, params, driven)
    expected = differences(force, lambda a, b: b - a, model, sim.state, params, 1e-5)
    error = abs(np.hstack([found.d_state, found.d_params]) - expected).max()
    assert error < 1e-6 * abs(expected).max()


@pytest.mark.parametrize(("rate", "acceleration"), [(0, 5), (3, 0), (3, -5)])
def test_acceleration_of_the_motor_alone_is_refused(rate, acceleration):
    sim = ukemi.Simulation(four_bar().build())
    follow(sim, ["crank"], 0.7, rate, acceleration)
    (closure,) = sim.model.closure_names
    with pytest.raises(ValueError, match=f'qacc opens closure "{closure}".*linearize_assembly'):
        sim.inverse_dynamics([acceleration, 0, 0], driven="crank")
    assert abs(sim.inverse_dynamics(driven="crank").force[1:]).max() < 1e-8


def test_differenced_and_noisy_accelerations_pass():
    sim = ukemi.Simulation(four_bar(timestep=0.002).build())
    follow(sim, ["crank"], 0.7, 3.0, 0)
    rng = np.random.default_rng(0)
    for _ in range(200):
        before = sim.qvel
        sim.step()
        qacc = (sim.qvel - before) / 0.002 * rng.uniform(0.95, 1.05, 3)
        assert abs(sim.inverse_dynamics(qacc, driven="crank").force[1:]).max() < 1e-6


def test_opening_of_a_coupling_is_that_of_its_polynomial():
    """b = a^2, so b'' = 2 a a'' + 2 a'^2: at a = 0.5, a' = 2 and a'' = 3, it is 11."""
    builder = ukemi.Builder()
    add_slider(builder, "a")
    add_slider(builder, "b")
    builder.add_coupling("c", child="b", parent="a", coefficients=(0, 0, 1))
    sim = at(builder.build(), [0.5, 0.25, 2, 2])
    assert abs(sim.inverse_dynamics([3, 11], driven="a").force[1]) < 1e-6
    with pytest.raises(ValueError, match=r'"c" at 7 m/s\^2'):
        sim.inverse_dynamics([3, 4], driven="a")


def test_unknown_driven_joint_is_refused_by_name():
    with pytest.raises(ukemi.UnknownNameError, match="crunk"):
        ukemi.Simulation(four_bar().build()).inverse_dynamics(driven="crunk")


def test_step_with_so_many_closures_that_its_factors_are_sparse():
    rng = np.random.default_rng(0)
    builder = ukemi.Builder()
    for i in range(9):  # 45 rows, past the 40 of the low-rank update.
        add_ball(builder, f"b{i}", (0.2 * i, 0, 0))
        frame = {"position": (-0.1, 0, 0), "quaternion": rng.normal(size=4)}
        parent = {"parent": f"b{i - 1}"} if i else {}
        builder.add_closure(f"c{i}", child=f"b{i}", type="hinge", **parent, **frame)
    model = builder.build()
    sim = at(model, np.r_[model.qpos0, 0.3 * rng.normal(size=model.nv)])
    sim.assemble()
    params = ["body.b3.mass", "closure.c4.pos"]
    assert max(jacobian_errors(model, sim.state, np.zeros(0), 0.0, params)) < 1e-5


@pytest.mark.parametrize("kind", ["no joints", "no closures", "switched off"])
def test_without_an_active_loop_assembly_is_the_identity_and_no_load_is_shared(kind):
    builder = four_bar() if kind == "switched off" else ukemi.Builder()
    if kind == "no closures":
        add_slider(builder, "crank", axis=(0, 0, 1))
    model = builder.build()
    sim = at(model, np.linspace(0.1, 0.5, model.nx))
    for name in sim.active_closures:
        sim.set_closure_active(name, False)
    np.testing.assert_allclose(sim.linearize_assembly()[0], np.eye(model.ndx), atol=1e-14)
    shared = sim.inverse_dynamics(driven="crank" if model.nv else ())
    plain = sim.inverse_dynamics()
    np.testing.assert_allclose(shared.force, plain.force, atol=1e-12)
    np.testing.assert_allclose(shared.d_state, plain.d_state, atol=1e-12)


@pytest.mark.parametrize("order", [1, 2])
def test_queries_through_a_loop_leave_the_run_as_it_was(order):
    model = four_bar(damping=0.1).build()
    queried, plain = (ukemi.Simulation(model, order=order) for _ in range(2))
    for _ in range(5):
        queried.step()
        plain.step()
        queried.linearize_assembly("crank")
        queried.inverse_dynamics(driven="crank")
        assert queried.snapshot() == plain.snapshot()
