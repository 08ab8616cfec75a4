"""Spin and rolling friction, friction by direction, belts, the pyramid and restitution."""

import numpy as np
import pytest
from scenes import G, free_body, jacobian_errors, numbers, run, scene

import ukemi

RADIUS = 0.05
INERTIA = 0.4 * RADIUS**2  # Of the ball, which weighs 1 kg.
NO_CTRL = np.zeros(0)
SLICK = '<geom name="floor" type="plane" size="5 5 1" friction="0 0 0"/>'


def custom(**entries):
    """Names have __ for their dots."""
    listed = "".join(
        f'<numeric name="{name.replace("__", ".")}" data="{numbers(value)}"/>'
        for name, value in entries.items()
    )
    return f"<custom>{listed}</custom>"


def ball(attributes="", height=RADIUS, name="ball", x=0):
    return free_body(name, (x, 0, height), f'size="{RADIUS}" mass="1" {attributes}')


def puck(mu=0.5, yaw=0.0):
    geom = f'type="box" size="0.1 0.1 0.002" mass="1" friction="{mu}"'
    return free_body("puck", (0, 0, 0.002), geom, (np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)))


def velocity_after(model, qvel, seconds):
    sim = ukemi.Simulation(model)
    sim.qvel = qvel
    run(sim, seconds, model)
    return sim.qvel


@pytest.mark.parametrize(("condim", "torque"), [(3, 0), (4, 0.002 * G), (6, 0.002 * G)])
def test_spin_friction_slows_a_top(condim, torque):
    model = scene(ball(f'condim="{condim}" friction="0.5 0.002 0.001"'), floor=SLICK)
    spin = velocity_after(model, [0, 0, 0, 0, 0, 20], 0.5)[5]
    assert spin == pytest.approx(20 - 0.5 * torque / INERTIA, abs=1e-4)


def test_spin_friction_stops_a_top_and_is_reported():
    model = scene(ball('condim="4" friction="0.5 0.002 0"'), floor=SLICK)
    sim = ukemi.Simulation(model)
    sim.qvel = [0, 0, 0, 0, 0, 2]
    sim.step()
    assert sim.contacts[0].torque == pytest.approx([0, 0, -0.002 * G], abs=1e-6)
    run(sim, 0.3, model)
    assert abs(sim.qvel).max() < 1e-6


@pytest.mark.parametrize(("condim", "torque"), [(4, 0), (6, 0.001 * G)])
def test_rolling_friction_slows_a_ball(condim, torque):
    model = scene(ball(f'condim="{condim}" friction="0.5 0.002 0.001"'), floor=SLICK)
    speed = velocity_after(model, [1, 0, 0, 0, 1 / RADIUS, 0], 1)[0]
    assert speed == pytest.approx(1 - torque / RADIUS / 1.4, abs=1e-4)


@pytest.mark.parametrize(("slope", "rolls"), [(0.019, False), (0.021, True)])
def test_rolling_friction_holds_a_ball_on_a_slope_below_its_ratio_to_the_radius(slope, rolls):
    body = ball('condim="6" friction="0.5 0 0.001"')
    model = scene(body, gravity=(G * slope, 0, -G), floor=SLICK)
    assert (velocity_after(model, np.zeros(6), 1)[0] > 1e-5) == rolls


@pytest.mark.parametrize("heading", [0, 0.6, np.pi / 2])
@pytest.mark.parametrize("across", [0.8, 0.1])
def test_friction_by_direction_dissipates_most_on_its_ellipse(heading, across):
    yaw, mus = 0.4, np.array([0.3, across])
    extra = custom(geom__puck__friction_axis=(1, 0, 0), geom__puck__cross_friction=across)
    axes = np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])
    before = np.array([np.cos(heading), np.sin(heading)])
    model = scene(puck(0.3, yaw), extra)
    after = axes @ velocity_after(model, np.r_[before @ axes, np.zeros(4)], 0.01)[:2]
    force = -G * mus**2 * after / np.linalg.norm(mus * after)
    assert (after - before) / 0.01 == pytest.approx(force, abs=2e-3)


@pytest.mark.parametrize(("heading", "force"), [(0, (1, 0)), (0.5, (1, 0)), (1.2, (0, 1))])
def test_pyramid_pulls_along_its_nearest_edge(heading, force):
    before = np.array([np.cos(heading), np.sin(heading)])
    model = scene(puck(), custom(pyramid_cone=1))
    after = velocity_after(model, np.r_[before, np.zeros(4)], 0.01)[:2]
    assert (before - after) / 0.01 == pytest.approx(0.5 * G * np.array(force), abs=1e-4)


def test_belt_brings_a_parcel_up_to_its_speed():
    model = scene(puck(), custom(geom__floor__surface_velocity=(0.6, 0.8, 0)))
    assert velocity_after(model, np.zeros(6), 0.1)[:2] == pytest.approx(
        0.05 * G * np.array([0.6, 0.8]), abs=1e-5
    )
    assert velocity_after(model, np.zeros(6), 0.5) == pytest.approx(
        [0.6, 0.8, 0, 0, 0, 0], abs=1e-5
    )


def test_turntable_spins_a_parcel_with_it():
    model = scene(puck(), custom(geom__floor__surface_velocity=(0, 0, 0, 0, 0, 0.5)))
    assert velocity_after(model, np.zeros(6), 0.3)[5] == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("e", [0.3, 0.7, 1.0])
@pytest.mark.parametrize("shape", ['size="0.05"', 'type="box" size="0.05 0.05 0.05"'])
def test_body_rebounds_to_e_squared_of_its_height(e, shape):
    extra = custom(geom__b__restitution=e)
    sim = ukemi.Simulation(scene(free_body("b", (0, 0, 0.55), shape), extra, timestep=0.002))
    heights = []
    for _ in range(350):
        sim.step()
        heights.append(sim.qpos[2] - 0.05)
    assert min(heights) > -1e-6
    assert max(heights[165:]) == pytest.approx(0.5 * e**2, abs=1e-3)


def test_glancing_elastic_balls_part_at_right_angles():
    bodies = ball('condim="1"', 0, "a") + ball('condim="1"', RADIUS, "b", x=0.3)
    model = scene(bodies, custom(geom__a__restitution=1), gravity=(0, 0, 0), floor="")
    qvel = velocity_after(model, 2 * np.eye(12)[0], 0.3)
    struck = 2 * np.cos(np.pi / 6) * np.array([np.cos(np.pi / 6), 0, np.sin(np.pi / 6)])
    assert qvel[6:9] == pytest.approx(struck, abs=0.02)
    assert qvel[:3] + qvel[6:9] == pytest.approx([2, 0, 0], abs=1e-9)


def test_mean_force_of_a_bounce_is_its_change_of_momentum():
    sim = ukemi.Simulation(scene(ball(height=0.055), custom(geom__ball__restitution=0.5)))
    sim.qvel = [0, 0, -1, 0, 0, 0]
    sim.step()
    (contact,) = sim.contacts
    assert contact.force[2] == pytest.approx((sim.qvel[2] + 1) / 0.01 + G, rel=1e-6)


RICH = {
    "geom__a__friction_axis": (1, 0.3, 0.2),
    "geom__a__cross_friction": 0.7,
    "geom__a__surface_velocity": (0.1, -0.2, 0.05, 0.5, 0.3, -0.4),
    "geom__b__surface_velocity": (-0.1, 0.1, 0.2, 0.2, -0.3, 0.6),
}
FIELDS = "friction spin_friction roll_friction cross_friction surface_velocity size pos"


@pytest.mark.parametrize("pyramid", [0, 1])
@pytest.mark.parametrize("smoothing", [0, 1e-3])
@pytest.mark.parametrize("under", ['type="box" size="0.2 0.2 0.05"', 'size="0.05"'])
@pytest.mark.parametrize("over", ['size="0.05"', 'type="ellipsoid" size="0.06 0.07 0.05"'])
def test_jacobians_of_rich_friction_match_central_differences(pyramid, smoothing, under, over):
    bodies = free_body("a", (0, 0, 0), f'{under} condim="6" friction="0.4 0.003 0.002"')
    bodies += free_body(
        "b", (0.004, 0.003, 0.1005), f'{over} friction="0.1 0 0"', (1, 0.02, 0, 0.1)
    )
    model = scene(bodies, custom(**RICH, pyramid_cone=pyramid), floor="")
    qvel = [0.1, 0, 0, 0.3, -0.2, 0.5, 0.5, -0.3, -0.4, 3, 2, 4]
    params = [f"geom.a.{field}" for field in FIELDS.split()]
    params += ["geom.b.surface_velocity", "geom.b.size", "geom.b.pos"]
    state = np.r_[model.qpos0, qvel]
    assert max(jacobian_errors(model, state, NO_CTRL, smoothing, params, step=1e-7)) < 1e-5


@pytest.mark.parametrize("smoothing", [0, 1e-3])
@pytest.mark.parametrize("shape", ['size="0.05"', 'type="box" size="0.04 0.03 0.05"'])
def test_jacobians_of_a_bounce_match_central_differences(smoothing, shape):
    body = free_body("b", (0, 0, 0.07), f'{shape} friction="0.3"', (1, 0.2, 0.1, 0))
    model = scene(body, custom(geom__b__restitution=0.6))
    state = np.r_[model.qpos0, 0.5, 0.1, -2.5, 1, -2, 0.5]
    params = ["geom.b.restitution", "geom.b.size", "geom.b.friction", "body.b.mass", "gravity"]
    sim = ukemi.Simulation(model)
    sim.state = state
    assert abs(sim.linearize(None, smoothing, params).P[8, 0]) > 0.1
    assert max(jacobian_errors(model, state, NO_CTRL, smoothing, params, step=1e-7)) < 1e-5


@pytest.mark.parametrize("seed", [8, 20, 37, 47, 48])
def test_tumbling_box_gains_no_energy_from_its_bounces(seed):
    rng = np.random.default_rng(seed)
    geom = 'type="box" size="0.04 0.05 0.12" mass="1" friction="0"'
    body = free_body("b", (0, 0, 0.5), geom, rng.normal(size=4))
    model = scene(body, custom(geom__b__restitution=0.9))
    sim = ukemi.Simulation(model)
    sim.qvel = np.r_[0, 0, 0, 3 * rng.normal(size=3)]
    energies = []
    for _ in range(100):
        sim.step()
        # Velocities lag positions by half a step; so corrected, flight keeps the energy.
        energies.append(sum(sim.energy) - G * model.timestep / 2 * sim.qvel[2])
    # A split step shifts that measure by about (g h)^2 / 4 J, or 0.1%.
    assert (np.diff(energies) / energies[:-1]).max() < 0.005
