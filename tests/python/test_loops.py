"""Closures of every kind, their redundancy, and assembly."""

import pickle

import numpy as np
import pytest
from example_modules import example
from mechanisms import (
    GRAVITY,
    Y,
    add_ball,
    add_slider,
    advance,
    four_bar,
    gradient_error,
    linkages,
    two_random_trees,
)
from scenes import jacobian_errors

import ukemi

double_four_bar, bricard = example("double_four_bar"), example("bricard")
KINDS = ["hinge", "slide", "ball", "cylindrical", "universal", "planar", "screw", "x ry rz", "y z"]


def pitch_of(kind):
    return {"pitch": 0.3} if kind == "screw" else {}


@pytest.mark.parametrize("speed", [1.0, *np.random.default_rng(0).uniform(0.5, 3, 7)])
def test_double_four_bar_stays_on_its_branch_through_singular_poses(speed):
    gap, energy, angle = double_four_bar.figures(speed=speed).values()
    assert gap < 1e-8
    assert energy < 0.02
    assert angle < 0.02


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("miss", [0, 1e-12, 1e-9, 1e-7, 1e-5, 1e-4, 1e-3, -1e-6, -2e-4])
@pytest.mark.parametrize("steps_before", [0, 1])
def test_step_that_starts_or_ends_on_a_singular_pose(order, miss, steps_before):
    model = double_four_bar.build()
    sim, branch = ukemi.Simulation(model, order=order), np.array([1, 1, 1, -1, -1])
    speed, pull, h = 5.0, 3.5 * GRAVITY / 3, model.timestep
    travel = h * speed + h * h * pull / order
    sim.state = np.r_[(np.pi / 2 + miss - steps_before * travel) * branch, speed * branch]
    for _ in range(10):
        sim.step()
        assert sim.closure_gaps.max() < 1e-8
    np.testing.assert_allclose(sim.qvel, (speed + 10 * h * pull) * branch, rtol=0.01)


def test_bricard_linkage_moves_and_keeps_its_energy():
    rows, gap, kinetic, error = bricard.figures().values()
    assert rows == 1
    assert gap < 1e-8
    assert kinetic > 10
    assert error < 1e-3


@pytest.mark.parametrize("kind", KINDS)
def test_closure_on_a_free_body_moves_as_the_joint_of_its_kind(kind):
    frame = {"position": (0.1, -0.2, 0.3), "quaternion": (0.8, 0.3, -0.4, 0.2), **pitch_of(kind)}
    ends = []
    for is_closure in False, True:
        builder = ukemi.Builder(timestep=5e-4, gravity=(2, 1, -5))
        builder.add_body("b", mass=2, com=(0.3, 0, 0.1), inertia=(0.2, 0.3, 0.4, 0.01, 0, 0))
        if is_closure:
            builder.add_joint(body="b", type="free")
            builder.add_closure(child="b", type=kind, **frame)
        else:
            builder.add_compound_joint("j", body="b", type=kind, **frame)
        sim = ukemi.Simulation(builder.build(), order=2)
        sim.set_wrench("b", (0, 0, 0), (0.5, -0.4, 0.6))
        advance(sim, 1)
        ends.append(sim.body_state)
    assert abs(ends[0][0, 7:]).max() > 0.1
    np.testing.assert_allclose(*ends, atol=1e-4)  # Both are within the integrator's error.


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(("seed", "kind"), list(enumerate([*KINDS, "weld"])))
def test_gradients_of_each_kind_of_closure(seed, kind, order):
    rng = np.random.default_rng(seed)
    builder = two_random_trees(rng)
    frame = {"position": rng.normal(size=3) * 0.1, "quaternion": rng.normal(size=4)}
    builder.add_closure("c", child="qb2", parent="pb2", type=kind, **frame, **pitch_of(kind))
    model = builder.build()
    sim = ukemi.Simulation(model)
    sim.qvel = rng.normal(size=model.nv) * 2
    advance(sim, 0.1)
    params = ["closure.c.pos", "closure.c.parent_pos"]
    assert gradient_error(model, sim.state, rng.normal(size=model.nu), 0, params, order) < 1e-5


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("opening", [0, 1e-3, 0.05])
def test_gradients_of_a_loop_with_a_redundant_row(order, opening):
    model = four_bar(damping=0.1).build()
    sim = ukemi.Simulation(model)
    advance(sim, 0.5)
    state = sim.state + opening * np.eye(6)[1]
    assert gradient_error(model, state, order=order) < 1e-5


def test_gradients_of_bricard_linkage_in_the_state():
    model = bricard.build(0.01)
    sim = ukemi.Simulation(model)
    advance(sim, 0.4)
    assert max(jacobian_errors(model, sim.state, np.zeros(0), 0, ["body.rod2.mass"])) < 1e-5


def test_many_loops_go_through_the_sparse_solver():
    builder = ukemi.Builder()
    for i in range(16):
        linkages.add_rod(builder, f"crank{i}", "world", ((i, 0, 0), (i + 0.6, 0, -0.8)))
        builder.add_joint(body=f"crank{i}", position=(i, 0, 0), axis=Y)
    for i in range(15):
        ends = (i + 0.6, 0, -0.8), (i + 1.6, 0, -0.8)
        linkages.add_rod(builder, f"bar{i}", f"crank{i}", ends)
        builder.add_joint(body=f"bar{i}", position=ends[0], axis=Y)
        builder.add_closure(child=f"bar{i}", parent=f"crank{i + 1}", type="ball", position=ends[1])
    model = builder.build()
    sim = ukemi.Simulation(model, order=2)
    start = sum(sim.energy)
    advance(sim, 2)
    assert sim.closure_gaps.max() < 1e-8
    assert abs(sum(sim.energy) - start) < 0.02  # Of 45 J that change hands.
    assert max(jacobian_errors(model, sim.state, np.zeros(0), 0)) < 1e-5


def test_closure_between_free_bodies_keeps_momentum_beside_another_island():
    builder = ukemi.Builder(gravity=(0, 0, 0))
    for i, name in enumerate("abc"):
        add_ball(builder, name, (0.3 * i, 0, 0), mass=1 + i)
    builder.add_closure(child="c", parent="a", type="universal", position=(-0.2, 0.1, 0))
    sim = ukemi.Simulation(builder.build())
    sim.qvel = np.random.default_rng(1).normal(size=18) * 0.3
    before = np.r_[sim.momentum]
    advance(sim, 3)
    np.testing.assert_allclose(np.r_[sim.momentum], before, atol=1e-10)
    assert sim.closure_gaps.max() < 1e-8


def test_redundant_rows_are_counted_away_from_singular_poses():
    assert four_bar().build().redundant_constraints == {"pin": 1}
    assert double_four_bar.build().redundant_constraints == {"pin0": 3, "pin1": 3}
    builder = ukemi.Builder()
    for i, parent in enumerate(["world", "l0", "l1"]):
        ends = [(0, 1), (1, 3), (3, 2)][i]
        linkages.add_rod(builder, f"l{i}", parent, ((ends[0], 0, 0), (ends[1], 0, 0)))
        builder.add_joint(body=f"l{i}", position=(ends[0], 0, 0), axis=Y)
    builder.add_closure("flat", child="l2", type="ball", position=(2, 0, 0))
    assert builder.build().redundant_constraints == {"flat": 1}


def test_door_on_two_hinges_shares_its_weight_and_says_that_is_undetermined():
    builder = ukemi.Builder()
    builder.add_body("door", mass=10, com=(0.4, 0, 1), inertia=(3, 4, 1))
    builder.add_joint(body="door", type="free")
    builder.add_closure("low", child="door", type="ball", position=(0, 0, 0.2))
    builder.add_closure("high", child="door", type="ball", position=(0, 0, 1.8))
    model = builder.build()
    sim = ukemi.Simulation(model)
    sim.step()
    weight = 10 * GRAVITY
    for name, side in ("low", 1), ("high", -1):
        expected = [side * weight / 4, 0, weight / 2, 0, 0, 0]
        np.testing.assert_allclose(sim.joint_wrench(name), expected, atol=1e-6)
    assert model.redundant_constraints == {"high": 1}
    assert model.redundancy_notes[0].endswith('undetermined in "low", "high"')
    assert model.warnings == []


@pytest.mark.parametrize("tilt", [1e-9, 4e-6, 8e-4])
def test_loop_that_rounding_has_misaligned_still_moves(tilt):
    ends = []
    for axis in Y, (tilt, 1, 0):
        model = four_bar(axis=axis).build()
        sim = ukemi.Simulation(model, order=2)
        sim.qvel = [8, 0, 0]
        sim.assemble(hold="crank")
        advance(sim, 1)
        ends.append(sim.qpos)
    assert ends[0][0] > 2 * np.pi
    np.testing.assert_allclose(*ends, atol=1e-6 + 10 * tilt)
    assert sim.closure_gaps.max() < 2 * tilt
    assert tilt < 1e-8 or "slightly misaligned" in model.warnings[0]


@pytest.mark.parametrize(
    ("rocker_end", "gap"), [((1, 0, 5), r"2\.3 m"), ((1.2, 0.003, 0.9), r"0\.003 m")]
)
def test_loop_that_cannot_close_is_named_with_its_joints_and_gap(rocker_end, gap):
    model = four_bar(rocker_end=rocker_end).build()
    assert "does not close" in model.warnings[0]
    sim = ukemi.Simulation(model)
    before = sim.state
    with pytest.raises(ukemi.LoopError, match=f'"pin".*{gap}.*"crank", "coupler", "rocker"'):
        sim.assemble()
    np.testing.assert_array_equal(sim.state, before)
    with pytest.raises(ukemi.StepError, match=r'"pin": the loop cannot close'):
        advance(sim, 20)


@pytest.mark.parametrize("seed", range(5))
def test_assembly_moves_the_joints_least(seed):
    model = four_bar().build()
    sim, rng = ukemi.Simulation(model), np.random.default_rng(seed)
    given = rng.normal(size=6) * 0.2
    sim.state = given
    sim.assemble()
    assert sim.closure_gaps.max() < 1e-12
    # What it has changed lies across the one motion that the loop allows.
    along = sim.qvel / np.linalg.norm(sim.qvel)
    np.testing.assert_allclose((sim.state - given).reshape(2, 3) @ along, 0, atol=1e-6)
    sim.qpos = sim.qpos + 1e-6 * along
    assert sim.closure_gaps.max() < 1e-11


def test_assembly_holds_joints_and_keeps_to_limits():
    sim = ukemi.Simulation(four_bar(range=(-0.5, 0.5)).build())
    sim.qpos = [0.4, 0, 0]
    sim.assemble(hold=["crank"])
    assert sim.qpos[0] == 0.4
    assert sim.closure_gaps.max() < 1e-12
    sim.qpos = [1.5, -1.5, 0.5]
    sim.assemble()
    assert abs(sim.qpos).max() == pytest.approx(0.5)
    assert sim.closure_gaps.max() < 1e-12


def test_closure_is_switched_during_a_run_and_in_snapshots():
    builder = ukemi.Builder()
    add_ball(builder, "ball", (0, 0, 1))
    builder.add_closure("grip", child="ball", type="weld", inactive=True)
    sim = ukemi.Simulation(builder.build(), order=2)
    advance(sim, 0.2)
    assert sim.qpos[2] == pytest.approx(1 - GRAVITY * 0.02)
    sim.set_closure_active("grip")
    advance(sim, 0.2)
    assert sim.qpos[2] == pytest.approx(1 - GRAVITY * 0.02 + 0.1)  # At 0.5 m/s.
    copy = pickle.loads(pickle.dumps(sim))
    for each in sim, copy:
        advance(each, 0.3)
        assert each.active_closures == ["grip"]
        np.testing.assert_allclose(each.state, np.r_[each.model.qpos0, np.zeros(6)], atol=1e-9)
        np.testing.assert_allclose(each.joint_wrench("grip"), [0, 0, GRAVITY, 0, 0, 0], atol=1e-6)
    np.testing.assert_array_equal(copy.state, sim.state)
    sim.set_closure_active("grip", False)
    sim.step()
    assert sim.qvel[2] == pytest.approx(-GRAVITY * 0.01)
    assert not sim.joint_wrench("grip").any()


def test_gears_share_a_torque_by_their_ratio():
    builder = ukemi.Builder()
    for name in "pinion", "wheel":
        add_slider(builder, name, type="hinge")
    builder.add_coupling("mesh", child="wheel", parent="pinion", coefficients=(0, -0.25))
    builder.add_actuator(joint="pinion")
    sim = ukemi.Simulation(builder.build())
    advance(sim, 1, [0.5])
    speed = 0.5 / (0.1 + 0.1 / 16)
    np.testing.assert_allclose(sim.qvel, [speed, -speed / 4], rtol=1e-9)
    assert sim.joint_wrench("mesh")[3] == pytest.approx(-0.1 * speed / 4)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("tendons", [False, True])
def test_gradients_of_a_polynomial_coupling(tendons, order):
    rng = np.random.default_rng(3)
    builder = two_random_trees(rng)
    for name in "ab":
        add_slider(builder, name)
    builder.add_tendon("a", sites=["post", "q1", "p2"], joints={"a": 0.5})
    builder.add_tendon("b", sites=["q0", "p1"])
    coefficients = (0, 0.7, 0.5, -0.3, 0.2)
    builder.add_coupling("c", child="a", parent="b", tendons=tendons, coefficients=coefficients)
    model = builder.build()
    sim = ukemi.Simulation(model)
    sim.qvel = rng.normal(size=model.nv) * 2
    advance(sim, 0.1)
    params = ["closure.c.coefficients"]
    assert gradient_error(model, sim.state, params=params, order=order) < 1e-5


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("kind", ["position", "velocity"])
def test_prescribed_crank_follows_and_has_gradients(kind, order):
    builder = four_bar()
    add_slider(builder, "free", axis=(0, 0, 1))
    builder.add_actuator("drive", joint="crank", type=f"prescribed_{kind}", gear=2)
    model = builder.build()
    sim = ukemi.Simulation(model, order=order)
    for step in range(1, 101):
        sim.step([0.06 * step if kind == "position" else 6])
        np.testing.assert_allclose(sim.state[[0, 4]], [0.03 * step, 3], atol=1e-8)
    assert sim.closure_gaps.max() < 1e-8
    assert gradient_error(model, sim.state, [6.07], order=order) < 1e-5


def test_prescribed_motion_into_a_limit_is_refused_by_name():
    builder = ukemi.Builder()
    add_slider(builder, "ram", range=(0, 0.1))
    builder.add_actuator("drive", joint="ram", type="prescribed_position")
    with pytest.raises(ukemi.StepError, match=r'"drive".*cannot be followed.* 0\.1 m.*"ram"'):
        ukemi.Simulation(builder.build()).step([0.2])


@pytest.mark.parametrize("smoothing", [0, 1e-3])
def test_loop_on_the_floor_has_gradients_in_reverse_mode_too(smoothing):
    builder = four_bar(damping=0.2)
    builder.add_geom("floor", shape="plane", position=(0, 0, 0.6), friction=0.4)
    builder.add_geom("foot", body="coupler", dimensions=0.05, position=(0.9, 0, 0.8), friction=0.3)
    builder.add_actuator(joint="crank")
    model = builder.build()
    ctrl = np.full((60, 1), 0.5)

    def states_of(ctrl):
        return ukemi.rollout_vjp(model, np.zeros(6), ctrl, smoothing=smoothing)

    states, pull_back = states_of(ctrl)
    sim = ukemi.Simulation(model)
    sim.state = states[-1]
    sim.step(ctrl[0], smoothing)
    assert sim.contacts
    cotangent = np.zeros_like(states)
    cotangent[20:, 0] = 1
    found = pull_back(cotangent).ctrl
    ends = [states_of(ctrl + d)[0] for d in (1e-4, -1e-4)]
    assert found.sum() == pytest.approx((ends[0] - ends[1])[20:, 0].sum() / 2e-4, rel=1e-4)


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda b: b.add_closure(child="crank", parent="crank", type="ball"), "its child is its"),
        (lambda b: b.add_closure(child="crank", type="hinge", pitch=1), "it has a pitch"),
        (lambda b: b.add_closure(child="crank", type="hing"), "type holds 'hing'"),
        (lambda b: b.add_closure("pin", child="crank", type="ball"), "the same name"),
        (lambda b: b.add_coupling(child="crank", parent=9), "joint 9 does not exist"),
        (lambda b: b.add_coupling(child="crank", coefficients=np.nan), r"coefficients\[0\] is NaN"),
        (lambda b: b.add_compound_joint("j", body="crank", type="screw"), "needs a pitch"),
        (lambda b: b.add_tendon(joints={"crank": 1}, range=(2, 1)), "inverted"),
        (lambda b: b.add_tendon(sites=[0, 1]), "site 0 does not exist"),
    ],
)
def test_bad_parts_are_refused(add, message):
    def build():
        builder = four_bar()
        add(builder)
        builder.build()

    with pytest.raises(ukemi.ModelError, match=message):
        build()
