"""Contact against closed forms, and against distances worked out by other means."""

import itertools

import figures
import numpy as np
import pytest
from scenes import G, box, free_body, pile, random_ctrl, run, scene

import ukemi

ALONG_Y = (np.sqrt(0.5), np.sqrt(0.5), 0, 0)
SIZES = {"sphere": [0.1], "capsule": [0.05, 0.1], "cylinder": [0.1, 0.04], "box": [0.1, 0.07, 0.04]}


def axes_of(quaternion):
    w, v = quaternion[0], quaternion[1:]
    return np.array([e + 2 * np.cross(v, np.cross(v, e) + w * e) for e in np.eye(3)])


def lowest_point(shape, size, qpos):
    """By the shape's support function."""
    up = abs(axes_of(qpos[3:7])[:, 2])
    support = {
        "sphere": lambda: size[0],
        "capsule": lambda: size[0] + size[1] * up[2],
        "cylinder": lambda: size[0] * np.hypot(up[0], up[1]) + size[1] * up[2],
        "box": lambda: up @ size,
    }
    return qpos[2] - support[shape]()


def shape_geom(shape, scale=1.0, extra=""):
    return f'type="{shape}" size="{" ".join(str(scale * s) for s in SIZES[shape])}" {extra}'


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("shape", SIZES)
def test_tossed_shape_never_sinks_and_gains_no_energy(shape, seed):
    rng = np.random.default_rng(seed)
    scale, mu = rng.choice([0.1, 1, 10]), rng.choice([0, 0.3, 1, 2])
    tilt = np.r_[1, rng.normal(size=3) * rng.choice([1e-3, 0.05, 5])]
    geom = shape_geom(shape, scale, f'friction="{mu}"')
    model = scene(
        free_body("toss", (0, 0, 0.3 * scale), geom, tilt), timestep=rng.choice([0.002, 0.01])
    )
    sim = ukemi.Simulation(model)
    sim.qvel = np.r_[rng.normal(size=3) * np.sqrt(scale), rng.normal(size=3) * rng.choice([0, 5])]
    start = sum(sim.energy)
    for _ in range(600):
        assert sim.step().converged
        assert lowest_point(shape, scale * np.array(SIZES[shape]), sim.qpos) > -1e-6
        assert sum(sim.energy) < start * 1.001


@pytest.mark.parametrize(
    ("shape", "radius", "share"), [("sphere", 0.1, 5 / 7), ("cylinder", 0.1, 2 / 3)]
)
def test_sliding_turns_into_rolling_at_the_textbook_speed(shape, radius, share):
    model = scene(
        free_body("wheel", (0, 0, radius), shape_geom(shape, extra='friction="0.4"'), ALONG_Y)
    )
    sim = ukemi.Simulation(model)
    sim.qvel = [6, 0, 0, 0, 0, 0]
    run(sim, 3, model)
    wheel = sim.body("wheel")
    assert wheel.linear_velocity == pytest.approx([6 * share, 0, 0], abs=1e-6)
    assert wheel.angular_velocity == pytest.approx([0, 6 * share / radius, 0], abs=1e-5)


@pytest.mark.parametrize("heading", [0, 0.3, np.pi / 4])
@pytest.mark.parametrize("share", [0.97, 1.03])
def test_standing_cylinder_tips_at_the_same_push_in_every_direction(heading, share):
    geom = 'type="cylinder" size="0.05 0.1" mass="1" friction="2"'
    model = scene(free_body("can", (0, 0, 0.1), geom))
    sim = ukemi.Simulation(model)
    push = share * G * 0.05 / 0.1
    sim.set_wrench("can", (push * np.cos(heading), push * np.sin(heading), 0), (0, 0, 0))
    run(sim, 0.5, model)
    assert (np.linalg.norm(sim.qpos[4:6]) > 1e-3) == (share > 1)


def test_contacts_report_the_weight_at_the_corners():
    model = scene(box(mass=3))
    sim = ukemi.Simulation(model)
    run(sim, 0.1, model)
    corners = sorted(tuple(contact.position.round(6)) for contact in sim.contacts)
    assert corners == sorted(itertools.product((-0.2, 0.2), (-0.15, 0.15), (0,)))
    for contact in sim.contacts:
        assert contact.geoms == ("floor", "box")
        assert contact.normal == pytest.approx([0, 0, 1])
        assert contact.force == pytest.approx([0, 0, 3 * G / 4], abs=1e-4)
    assert sim.qvel == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_collision_in_free_space_keeps_momentum_and_loses_energy(seed):
    rng = np.random.default_rng(seed)
    shapes = rng.choice(["sphere", "capsule"], 2)
    model = scene(
        free_body("a", (0, 0, 0), shape_geom(shapes[0]), rng.normal(size=4))
        + free_body("b", (0.5, 0.03, 0.02), shape_geom(shapes[1]), rng.normal(size=4)),
        gravity=(0, 0, 0),
        floor="",
    )
    sim = ukemi.Simulation(model)
    sim.qvel = np.r_[3, 0, 0, rng.normal(size=3) * 3, 0, 0, 0, rng.normal(size=3) * 3]
    momentum, energy = np.ravel(sim.momentum), sum(sim.energy)
    assert run(sim, 0.5, model) < 1e-6
    assert np.ravel(sim.momentum) == pytest.approx(momentum, abs=1e-11)
    assert sum(sim.energy) < 0.99 * energy


@pytest.mark.parametrize("offset", [0, 0.004, 0.012, 0.016])
def test_fast_ball_does_not_pass_through_a_thin_rod(offset):
    rod = '<geom type="capsule" fromto="0.7 -1 0 0.7 1 0" size="0.01"/>'
    model = scene(
        rod + free_body("ball", (0, 0, offset), 'size="0.01"'),
        timestep=0.02,
        gravity=(0, 0, 0),
        floor="",
    )
    sim = ukemi.Simulation(model)
    sim.qvel = [100, 0, 0, 0, 0, 0]
    run(sim, 0.06, model)
    assert sim.qvel[0] < 99


def test_ball_that_passes_close_by_is_not_touched():
    model = scene(
        '<geom size="0.1" pos="0.5 0 0"/>' + free_body("ball", (0, 0, 0.201), 'size="0.1"'),
        gravity=(0, 0, 0),
        floor="",
    )
    sim = ukemi.Simulation(model)
    sim.qvel = [70, 0, 0, 0, 0, 0]
    run(sim, 0.03, model)
    assert sim.qvel == pytest.approx([70, 0, 0, 0, 0, 0], abs=1e-6)


@pytest.mark.parametrize("twist", [0, 1e-6, 0.01, 0.1])
def test_log_rests_in_the_groove_between_two_others(twist):
    rails = "".join(
        f'<geom type="capsule" fromto="-0.3 {y} 0 0.3 {y} 0" size="0.05" friction="0"/>'
        for y in (-0.06, 0.06)
    )
    log = 'type="capsule" size="0.05" fromto="-0.2 0 0 0.2 0 0" friction="0.1"'
    model = scene(rails + free_body("log", (0.02, 0, 0.12), log, (1, 0, 0, twist / 2)), floor="")
    sim = ukemi.Simulation(model)
    sim.qvel = [0, 0, 0, 0, 0.2, 0]
    assert run(sim, 2, model) < 1e-6
    assert sim.qpos[2] > 0.08 - 1e-6
    assert sim.qvel == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("mu", [0.3, 1, 2])
def test_pile_settles_without_overlap(mu):
    model = pile(8, mu, seed=5)
    sim = ukemi.Simulation(model)
    start = sum(sim.energy)
    for _ in range(200):
        sim.step()
        assert min((contact.distance for contact in sim.contacts), default=0) > -1e-6
        assert sum(sim.energy) < start
    assert sim.energy[0] < 0.01 * start  # What rolls goes on rolling.
    held_up = sum(c.force[2] for c in sim.contacts if not c.geoms[0].startswith("part"))
    weight = G * sum(model.param(f"body.{name}.mass")[0] for name in model.body_names)
    assert held_up == pytest.approx(weight, rel=0.05)


def test_a_settling_throng_takes_under_80_iterations_a_step():
    """A pile is chaotic: a change in rounding moves one seed's mean anywhere from 20 to 150."""
    means = []
    for seed in range(5):
        sim = ukemi.Simulation(pile(40, 1, seed=seed))
        means.append(np.mean([sim.step().iterations for _ in range(250)][150:]))
    assert np.median(means) < 80


def test_a_throng_trades_its_last_micrometres_for_iterations_unless_told_not_to():
    model = pile(40, 1, seed=2)
    sim = ukemi.Simulation(model)
    start = sum(sim.energy)
    infos, states = [], []
    for _ in range(250):
        states.append(sim.state)
        infos.append(sim.step())
        assert min((contact.distance for contact in sim.contacts), default=0) > -1e-6
        assert sum(sim.energy) < start
    assert all(info.converged for info in infos)
    loosest = np.argmax([info.residual for info in infos])
    assert 1e-6 < infos[loosest].residual < 0.1 * G * model.timestep
    tight = ukemi.Simulation(model, tolerance=1e-10)
    tight.state = states[loosest]
    assert tight.step().residual < 1e-6


def test_light_ball_bears_one_a_million_times_heavier():
    model = scene(
        free_body("light", (0, 0, 0.1), 'size="0.1" mass="0.001"')
        + free_body("heavy", (0, 0, 0.3), 'size="0.1" mass="1000"')
    )
    sim = ukemi.Simulation(model)
    run(sim, 1, model)
    assert sim.body("heavy").position[2] == pytest.approx(0.3, abs=1e-6)


@pytest.mark.parametrize("timestep", [0.005, 0.02, 0.05])
@pytest.mark.parametrize("name", figures.ROBOTS)
def test_robot_under_random_controls_stays_out_of_the_floor_and_itself(name, timestep):
    model = ukemi.load(figures.robot_path(name), timestep=timestep)
    depth = figures.depth_gauge(figures.mujoco.MjModel.from_xml_path(figures.robot_path(name)))
    sim = ukemi.Simulation(model)
    rng = np.random.default_rng(1)
    for _ in range(400):
        assert sim.step(random_ctrl(model, rng)).converged
        assert depth(sim.qpos) < 1e-6


@pytest.mark.parametrize("timestep", [0.001, 0.01, 0.1])
@pytest.mark.parametrize("depth", [1e-4, 0.03])
def test_overlap_is_undone_gently(depth, timestep):
    model = scene(box(), timestep=timestep)
    start = np.r_[0, 0, 0.05 - depth, 1, np.zeros(9)]
    states = ukemi.rollout(model, start, np.zeros((round(1 / timestep), 0)))
    assert states[:, 2].min() == start[2]
    assert states[:, 2].max() < 0.05 + 2e-4
    assert states[:, 9].max() < 0.21
    assert states[-1, 2] == pytest.approx(0.05, abs=1e-6)


@pytest.mark.parametrize("smoothing", [1e-4, 1e-3])
def test_a_fine_mesh_deep_in_the_floor_backs_out_on_few_points_under_smoothing(smoothing):
    """Over 100 vertices lie deeper than the smoothing reaches."""
    points = np.random.default_rng(0).normal(size=(400, 3))
    points *= 0.06 / np.linalg.norm(points, axis=1, keepdims=True)
    model = ukemi.loads(
        f'<mujoco><option timestep="0.005"/><asset><mesh name="stone" '
        f'vertex="{" ".join(map(str, points.ravel()))}"/></asset><worldbody>'
        '<geom type="plane" size="1 1 1"/><body pos="0 0 0.01"><freejoint/>'
        '<geom type="mesh" mesh="stone"/></body></worldbody></mujoco>'
    )
    soft, hard = ukemi.Simulation(model), ukemi.Simulation(model)
    for _ in range(20):
        soft.step(None, smoothing)
        hard.step()
        assert sum(contact.distance < -11 * smoothing for contact in soft.contacts) < 30
    assert hard.qpos[2] > 0.02
    assert soft.qpos[2] > hard.qpos[2] - 1e-3


def test_ant_eases_into_its_ankle_limits():
    model = ukemi.load(figures.robot_path("ant"))
    start = np.r_[model.qpos0, np.zeros(model.nv)]
    states = ukemi.rollout(model, start, np.zeros((150, model.nu)))
    assert abs(states[:, model.nq + 6 :]).max() < 1
    assert abs(states[-1, 8 : model.nq : 2]).min() > np.radians(30) - 1e-6


@pytest.mark.parametrize("smoothing", [0, 1e-4, 1e-2])
@pytest.mark.parametrize("squeeze", [0, 1e-8, 1e-5, 0.01])
def test_ball_pinched_between_walls_stays_calm(squeeze, smoothing):
    walls = "".join(
        f'<geom type="plane" size="1 1 1" pos="{side * (squeeze - 0.1)} 0 0" zaxis="{side} 0 0" '
        'friction="0"/>'
        for side in (-1, 1)
    )
    model = scene(walls + free_body("ball", (0, 0, 0), 'size="0.1" friction="0.3"'), floor="")
    sim = ukemi.Simulation(model)
    run(sim, 0.3, model, smoothing=smoothing)
    assert abs(sim.qpos[0]) < 1e-6
    assert sim.qvel[2] == pytest.approx(-0.3 * G, rel=0.1)


def test_contact_that_no_joint_can_open_is_left_out():
    model = scene(
        '<body pos="0 0 0.05"><joint type="slide" axis="1 0 0"/><geom size="0.1"/></body>'
    )
    sim = ukemi.Simulation(model)
    sim.qvel = [1.0]
    run(sim, 0.5, model)
    assert sim.qvel[0] == pytest.approx(1)


@pytest.mark.parametrize(
    ("first", "second", "contact", "collides"),
    [
        ("", "", "", True),
        ('contype="2" conaffinity="2"', "", "", False),
        ('contype="0" conaffinity="2"', 'contype="2" conaffinity="0"', "", True),
        ("", "", '<exclude body1="a" body2="b"/>', False),
        ('contype="0" conaffinity="0"', "", '<pair geom1="a" geom2="b"/>', True),
    ],
)
def test_filters_decide_what_collides(first, second, contact, collides):
    model = scene(
        free_body("a", (0, 0, 0), f'size="0.1" {first}')
        + free_body("b", (0.3, 0, 0), f'size="0.1" {second}'),
        f"<contact>{contact}</contact>",
        floor="",
    )
    sim = ukemi.Simulation(model)
    sim.qvel = np.eye(12)[0]
    run(sim, 0.5, model)
    assert sim.qvel[0] == pytest.approx(0.5 if collides else 1, abs=1e-4)


@pytest.mark.parametrize(
    ("floor", "body", "mu"),
    [
        ('friction="0.2"', 'friction="0.6"', 0.6),
        ('friction="0.2" priority="1"', 'friction="0.6"', 0.2),
        ('friction="0.2" condim="1"', 'friction="0.1"', 0.2),
        ('condim="1"', 'condim="1"', 0),
    ],
)
def test_coefficients_combine_as_in_mjcf(floor, body, mu):
    model = scene(
        free_body("box", (0, 0, 0.04), shape_geom("box", extra=body)),
        floor=f'<geom type="plane" size="1 1 1" {floor}/>',
    )
    sim = ukemi.Simulation(model)
    sim.qvel = [5, 0, 0, 0, 0, 0]
    run(sim, 0.5, model)
    assert sim.qvel[0] == pytest.approx(5 - 0.5 * mu * G, abs=1e-5)


def test_smoothed_step_has_no_jump_where_a_contact_comes_within_reach():
    model = scene(free_body("ball", (0, 0, 0), 'size="0.1"'), gravity=(0, 0, 0))
    gaps = np.linspace(0.002, 0.012, 501)
    states = [np.r_[0, 0, 0.1 + gap, 1, np.zeros(9)] for gap in gaps]
    speeds = ukemi.rollout(model, states, np.zeros((1, 0)), smoothing=1e-3)[:, 1, 9]
    assert speeds[0] > 0.01
    assert speeds[-1] == 0
    assert abs(np.diff(speeds[350:])).max() < 2e-5
