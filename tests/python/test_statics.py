"""Equilibrium, the forces in joints, and heavy loads."""

import numpy as np
import pytest
from example_modules import example
from mechanisms import GRAVITY, Y, add_ball, add_slider, advance, four_bar, linkages

import ukemi

crane, heavy_load = example("crane"), example("heavy_load")


@pytest.mark.parametrize("seed", range(3))
def test_crane_assembles_rests_and_follows_its_cylinders(seed):
    built, assembled, force_error, lag, gap, _ = crane.figures(seed).values()
    assert built > 9e-4
    assert max(assembled, lag, gap) < 1e-8
    assert force_error < 1e-6


def test_idle_winch_stays_where_it_is():
    model = crane.build()
    assert (len(model.body_names), len(model.joint_names + model.closure_names)) == (21, 27)
    sim = ukemi.Simulation(model)
    sim.state = np.r_[0.7 * np.equal(model.joint_names, "winch"), np.ones(model.nv)]
    sim.equilibrate([0, 0])
    assert sim.qpos[-1] == pytest.approx(0.7, abs=1e-6)
    assert not sim.qvel.any()


@pytest.mark.parametrize("timestep", [5e-4, 0.01, 0.05])
@pytest.mark.parametrize("damping", [0, 1, 1e3])
@pytest.mark.parametrize("start", [0.02, 2.0])
def test_pendulum_sinks_to_its_stable_rest_under_a_torque(timestep, damping, start):
    builder = ukemi.Builder(timestep=timestep)
    linkages.add_rod(builder, "rod", "world", ((0, 0, 0), (0, 0, 1)), mass=2)
    builder.add_joint(body="rod", axis=Y, damping=damping)
    builder.add_actuator(joint=0)
    sim = ukemi.Simulation(builder.build())
    sim.qpos = [start]
    rest = sim.equilibrate([0.1], params=["body.rod.mass"])
    lean = np.arcsin(0.1 / GRAVITY)
    assert rest.qpos[0] == pytest.approx(np.pi + lean, abs=1e-8)
    assert rest.d_ctrl[0, 0] == pytest.approx(1 / (GRAVITY * np.cos(lean)), rel=1e-2)
    assert rest.d_params[0, 0] == pytest.approx(-np.tan(lean) / 2, rel=1e-2)
    assert sim.time == 0


def test_four_bar_rests_at_its_least_potential():
    model = four_bar().build()
    sim, other = ukemi.Simulation(model), ukemi.Simulation(model)
    sim.equilibrate()
    for turn in -1e-3, 1e-3:
        other.qpos = sim.qpos + turn * np.eye(3)[0]
        other.assemble(hold="crank")
        assert other.energy[1] > sim.energy[1]
    advance(sim, 1)
    assert abs(sim.qvel).max() < 1e-9


def test_dropped_bodies_come_to_rest_in_contact():
    builder = ukemi.Builder()
    builder.add_geom("floor", shape="plane")
    for i, name in enumerate(["lower", "upper"]):
        builder.add_body(name, position=(0.02 * i, 0, 0.3 + 0.4 * i), quaternion=(1, 0.05, 0.02, 0))
        builder.add_geom(name, body=name, shape="box", dimensions=(0.2, 0.2, 0.1), mass=3 - i)
        builder.add_joint(body=name, type="free")
    add_ball(builder, "ball", (1, 0, 2), restitution=0.9)
    sim = ukemi.Simulation(builder.build())
    sim.equilibrate()
    np.testing.assert_allclose(sim.qpos[[2, 9, 16]], [0.1, 0.3, 0.05], atol=1e-7)
    on_floor = sum(contact.force[2] for contact in sim.contacts if "floor" in contact.geoms)
    assert abs(on_floor) == pytest.approx(6 * GRAVITY, rel=1e-6)


def test_what_nothing_holds_has_no_equilibrium():
    builder = ukemi.Builder()
    add_slider(builder, "lift", axis=(0, 0, 1))
    sim = ukemi.Simulation(builder.build())
    with pytest.raises(ukemi.StepError, match=r'no equilibrium.*"lift"'):
        sim.equilibrate()
    assert not sim.state.any()


def test_welds_bear_weights_springs_contacts_and_trees():
    builder = ukemi.Builder()
    builder.add_body("post", position=(1, 0, 0), mass=5, com=(0, 0, 1))
    builder.add_body("shelf", parent="post", position=(0, 0, 2), mass=2, com=(0.5, 0, 0))
    builder.add_geom(body="shelf", shape="box", dimensions=(1, 0.2, 0.01), position=(1, 0, 0))
    builder.add_body("lamp", parent="shelf", position=(2, 0, 0), mass=3, inertia=(1, 1, 1))
    builder.add_joint(body="lamp")
    add_ball(builder, "ball", (2.5, 0, 2.06), mass=4)
    builder.add_site("eye", body="shelf", position=(1, 0, 0))
    builder.add_site("hook", position=(2, 0, 3))
    builder.add_tendon(sites=["hook", "eye"], stiffness=20, rest=0.5)
    sim = ukemi.Simulation(builder.build())
    sim.equilibrate()
    force, moment = 9 * GRAVITY - 10, 10 - (1 + 6 + 6) * GRAVITY
    np.testing.assert_allclose(sim.joint_wrench("shelf"), [0, 0, force, 0, moment, 0], atol=1e-5)
    expected = [0, 0, force + 5 * GRAVITY, 0, moment, 0]
    np.testing.assert_allclose(sim.joint_wrench("post"), expected, atol=1e-5)


def test_weld_on_a_whirling_arm_supplies_the_centripetal_force():
    builder = ukemi.Builder(timestep=1e-4)
    builder.add_body("arm", mass=1, inertia=(1, 1, 1))
    builder.add_joint(body="arm")
    builder.add_body("tip", parent="arm", position=(1, 0, 0), mass=2, com=(0.5, 0, 0))
    sim = ukemi.Simulation(builder.build())
    sim.qvel = [3]
    sim.step()
    expected = [-2 * 9 * 1.5, 0, 2 * GRAVITY, 0, -GRAVITY, 0]
    np.testing.assert_allclose(sim.joint_wrench("tip"), expected, atol=0.02)
    assert sim.joint_wrench("joint0")[0] == pytest.approx(expected[0], rel=1e-6)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("angle", [0.1, 0.5, 1.4])
@pytest.mark.parametrize(
    ("links", "ratio", "joint"),
    [(5, 1e4, "hinge"), (2, 1e4, "hinge"), (20, 1e4, "hinge"), (5, 1e4, "ball"), (5, 1e6, "hinge")],
)
def test_heavy_load_gains_no_energy_and_keeps_its_period(links, ratio, joint, angle, order):
    model = heavy_load.build(links, ratio, joint)
    gained, period_error, split = heavy_load.figures(model, angle, order).values()
    assert gained < 1e-3
    assert abs(period_error) < 0.01
    assert split < 0.01
