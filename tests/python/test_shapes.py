"""Every shape against every other, in motion."""

import numpy as np
import pytest
from scenes import FLOOR, G, jacobian_errors, run
from solids import (
    CONVEX,
    CUBE,
    PAIRS,
    SHAPES,
    blocks,
    hull,
    primitive,
    random_pose,
    random_solid,
    shape_params,
    solid_scene,
)

import ukemi

DEPTH = 1e-6  # m
UPRIGHT = (1, 0, 0, 0)
FUNNEL = FLOOR + "".join(
    f'<geom type="plane" size="1 1 1" friction="0" pos="{-0.1 * x} {-0.1 * y} 0" '
    f'zaxis="{x} {y} 0.6"/>'
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))
)


def random_pair(shapes, rng, **options):
    solids = {name: random_solid(shape, rng) for name, shape in zip("ab", shapes, strict=True)}
    return solid_scene(solids, extra='friction="0.5"', **options)


def deepest_in(sim, steps):
    deepest = 0.0
    for _ in range(steps):
        assert sim.step().converged
        deepest = max(deepest, -sim.distance("a", "b").distance)
    return deepest


def about_to_collide(model, rng, gap):
    """A state in which the two tumble towards each other, `gap` apart."""
    sim = ukemi.Simulation(model)
    first, second = random_pose(rng), random_pose(rng)
    heading = random_pose(rng)[4:]
    near, far = 0.0, 0.5 / np.linalg.norm(heading)
    for _ in range(40):
        second[:3] = (near + far) / 2 * heading
        sim.qpos = np.r_[first, second]
        is_near = sim.distance("a", "b").distance < gap
        near, far = ((near + far) / 2, far) if is_near else (near, (near + far) / 2)
    velocity = rng.normal(size=12) * np.tile([0.1, 0.1, 0.1, 1.5, 1.5, 1.5], 2)
    velocity[6:9] -= 0.6 * sim.distance("a", "b").normal
    return np.r_[sim.qpos, velocity]


@pytest.mark.parametrize("shapes", PAIRS, ids="-".join)
def test_one_dropped_on_another_does_not_sink_in(shapes):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        sim = ukemi.Simulation(random_pair(shapes, rng, floor=FUNNEL))
        poses = np.array([random_pose(rng, 0.005), random_pose(rng, 0.005)])
        poses[:, 2] += (0.15, 0.5)
        if seed == 0:
            poses[:, 3:] = UPRIGHT
        sim.qpos = poses.ravel()
        sim.qvel = np.r_[np.zeros(9), 3 * seed * rng.normal(size=3)]
        energy = sum(sim.energy)
        assert deepest_in(sim, 100) < DEPTH
        assert sum(sim.energy) < energy


@pytest.mark.parametrize("shapes", PAIRS, ids="-".join)
def test_collision_keeps_momentum_and_adds_no_energy(shapes):
    rng = np.random.default_rng(3)
    model = random_pair(shapes, rng, floor="", gravity=(0, 0, 0))
    sim = ukemi.Simulation(model)
    sim.state = about_to_collide(model, rng, 1e-3)
    momentum, energy = np.ravel(sim.momentum), sim.energy[0]
    assert deepest_in(sim, 10) < DEPTH
    assert np.ravel(sim.momentum) == pytest.approx(momentum, abs=1e-10)
    assert sim.energy[0] < energy


@pytest.mark.parametrize("shapes", PAIRS, ids="-".join)
@pytest.mark.parametrize("smoothing", [0, 1e-3])
def test_jacobians_of_a_collision_match_central_differences(shapes, smoothing):
    rng = np.random.default_rng(4)
    model = random_pair(shapes, rng, floor="")
    state = about_to_collide(model, rng, 1e-3)
    params = shape_params(model, "ab")
    assert max(jacobian_errors(model, state, np.zeros(0), smoothing, params, step=1e-7)) < 1e-5


@pytest.mark.parametrize("shapes", PAIRS, ids="-".join)
def test_nothing_tunnels_at_100_metres_a_second(shapes):
    rng = np.random.default_rng(5)
    model = random_pair(shapes, rng, floor="", gravity=(0, 0, 0), timestep=0.02)
    sim = ukemi.Simulation(model)
    sim.qpos = np.r_[random_pose(rng), random_pose(rng) - 0.7 * np.eye(7)[0]]
    sim.qvel = 100 * np.eye(12)[6]
    assert deepest_in(sim, 2) < DEPTH
    assert sim.qvel[0] > 1


@pytest.mark.parametrize("shapes", PAIRS, ids="-".join)
def test_overlap_at_the_start_is_undone_gently(shapes):
    rng = np.random.default_rng(6)
    model = random_pair(shapes, rng, floor="", gravity=(0, 0, 0))
    sim = ukemi.Simulation(model)
    sim.qpos = about_to_collide(model, rng, -0.003)[:14]
    run(sim, 0.3, model)
    assert sim.distance("a", "b").distance > -DEPTH
    assert abs(sim.qvel.reshape(2, 6)[:, :3]).max() < 0.2


TABLES = {
    "box": primitive("box", np.array([0.15, 0.15, 0.15])),
    "cylinder": primitive("cylinder", np.array([0.15, 0.15, 0.15])),
    "concave": blocks([(0, 0, 0), (0, 0, -1), (0, 1, -1)], np.full(3, 0.3)),
}


def on_table(table, shape, x, quaternion=UPRIGHT, extra='friction="0.5"'):
    solids = {"a": TABLES[table], "b": primitive(shape, np.array([0.04, 0.05, 0.05]))}
    model = solid_scene(solids, {"a": 'pos="0 0 -0.15"'}, extra, floor="")
    sim = ukemi.Simulation(model)
    sim.qpos = np.r_[x, 0, 0.3, quaternion]
    sim.qpos = np.r_[x, 0, 0.3 - sim.distance("a", "b").distance, sim.qpos[3:]]
    return model, sim


LYING = (1, 0, 1, 0)
RESTS = [(s, UPRIGHT) for s in ("box", "cylinder", "cone")] + [
    ("capsule", LYING),
    ("cylinder", LYING),
]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("shape", "quaternion"), RESTS)
def test_overhanging_body_stays_until_its_centre_passes_the_edge(table, shape, quaternion):
    model, sim = on_table(table, shape, 0.135, quaternion)
    start = sim.qpos
    assert deepest_in(sim, 50) < DEPTH
    assert sim.qpos == pytest.approx(start, abs=1e-5)
    weight = model.param("body.b.mass")[0] * G
    assert sum(c.force for c in sim.contacts) == pytest.approx([0, 0, weight], abs=1e-4)

    _, sim = on_table(table, shape, 0.16, quaternion)
    assert deepest_in(sim, 80) < DEPTH
    assert sim.qpos[2] < -0.05


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("shape", "quaternion"), RESTS)
def test_jacobians_of_an_overhanging_body_match_central_differences(table, shape, quaternion):
    model, sim = on_table(table, shape, 0.135, quaternion)
    qpos = model.integrate(sim.qpos, [0, 0.003, 0.002, 0.01, -0.02, 0.015])
    state = np.r_[qpos, 0.1, -0.05, -0.1, 0.2, 0.1, 0.3]
    params = [*shape_params(model, "b"), "geom.a.pos"]
    assert max(jacobian_errors(model, state, np.zeros(0), 1e-3, params, step=1e-7)) < 1e-5


@pytest.mark.parametrize("tile", ["box", "concave"])
@pytest.mark.parametrize(("shape", "quaternion"), [*RESTS, ("sphere", UPRIGHT)])
@pytest.mark.parametrize("speed", [0.3, 1.0, 1.37])
def test_body_slides_over_a_seam_untouched(tile, shape, quaternion, speed):
    slider = primitive(shape, np.array([0.04, 0.05, 0.05]))
    places = {"a": 'pos="0 0 -0.15"', "c": 'pos="0.3 0 -0.15"'}
    solids = {"a": TABLES[tile], "b": slider, "c": TABLES[tile]}
    sim = ukemi.Simulation(solid_scene(solids, places, 'condim="1"', floor=""))
    sim.qpos = np.r_[0, 0, 0.3, quaternion]
    sim.qpos = np.r_[0, 0, 0.3 - sim.distance("a", "b").distance, sim.qpos[3:]]
    sim.qvel = speed * np.eye(6)[0]
    assert deepest_in(sim, int(30 / speed)) < DEPTH
    # A ball that ends a step right on the seam leans on both tiles, along the normals of its start.
    assert sim.qvel[0] == pytest.approx(speed, rel=5e-3 if shape in ("sphere", "capsule") else 1e-4)
    assert abs(sim.qvel[1:]).max() < 1e-4


@pytest.mark.parametrize("shape", SHAPES)
def test_body_tumbles_down_rough_terrain_without_sinking(shape):
    rng = np.random.default_rng(7)
    heights = 0.02 * rng.uniform(size=(21, 21)) + np.linspace(0.4, 0, 21)
    solid = random_solid(shape, rng)
    model = ukemi.loads(
        f"""<mujoco><option timestep="0.01"/><asset>{solid.asset("b")}</asset>
        <custom>{solid.custom("b")}</custom><worldbody>
        <geom name="a" type="sdf" mesh="hill" friction="0.3"/>
        <body pos="-0.7 0 0.55" euler="20 30 40"><freejoint/>{solid.geom("b", 'friction="0.3"')}
        </body></worldbody></mujoco>""",
        meshes={"hill": ukemi.Mesh.from_heights(heights, (1, 1), -0.1)},
    )
    sim = ukemi.Simulation(model)
    sim.qvel = [1.5, 0, 0, 0, 0, 0]
    assert deepest_in(sim, 80) < DEPTH
    assert sim.qpos[2] > 0


def test_island_moves_the_same_whatever_else_is_in_the_world():
    rng = np.random.default_rng(8)
    solids = {name: random_solid(shape, rng) for name, shape in zip("abcd", CONVEX, strict=False)}
    poses = np.array([random_pose(rng) for _ in solids])
    poses[:, :3] = (0, 0, 0.15), (0.01, 0, 0.4), (3, 0, 0.15), (3.01, 0, 0.4)
    ends = []
    for count in (2, 4):
        model = solid_scene(dict(list(solids.items())[:count]), extra='friction="0.5"')
        sim = ukemi.Simulation(model, tolerance=1e-11)
        sim.qpos = poses[:count].ravel()
        run(sim, 0.4, model)
        ends.append(sim.qpos[:14])
    assert ends[0] == pytest.approx(ends[1], abs=1e-7)


CUBES = {
    "box": primitive("box", np.full(3, 0.05)),
    "cylinder": primitive("cylinder", np.full(3, 0.05)),
    "concave": blocks([(0, 0, 0)], np.full(3, 0.1)),
}


@pytest.mark.parametrize("under", CUBES)
@pytest.mark.parametrize("depth", [1e-5, 3e-5, 1e-4, 1e-2])
def test_mesh_sunk_into_a_shape_of_its_own_width_rises_gently(under, depth):
    solids = {"a": CUBES[under], "b": CUBES["concave"]}
    sim = ukemi.Simulation(solid_scene(solids, {"a": ""}, floor=""))
    sim.qpos = np.r_[0, 0, 0.1 - depth, UPRIGHT]
    for _ in range(40):
        sim.step()
        assert abs(sim.qvel).max() < 0.2
    assert sim.qpos == pytest.approx(np.r_[0, 0, 0.1, UPRIGHT], abs=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_body_buried_in_a_concave_mesh_comes_out(shape):
    solids = {"a": blocks([(0, 0, 0)], np.array([2, 2, 0.6]))}
    solids["b"] = random_solid(shape, np.random.default_rng(9))
    model = solid_scene(solids, {"a": 'pos="0 0 -0.3"'}, floor="")
    sim = ukemi.Simulation(model)
    sim.qpos = np.r_[0.1, 0.2, -0.15, UPRIGHT]
    assert sim.distance("a", "b").distance < -0.15
    run(sim, 3, model)
    assert sim.distance("a", "b").distance == pytest.approx(0, abs=1e-3)
    assert sim.qpos[2] > 0


def threaded_tube(radius, half_layers, other_radius, sides=24, pitch=0.002):
    """A thread sampled on flat rings, so that it runs out in feather edges at both ends."""
    angles = np.arange(sides) / sides
    heights = np.arange(-half_layers, half_layers + 1) * pitch / 12
    radii = [radius + 0.001 * abs(2 * ((z / pitch - angles) % 1) - 1) for z in heights]
    radii += [np.full(sides, other_radius)] * 2
    rims = np.array(radii) * np.exp(2j * np.pi * angles)
    levels = np.repeat(np.r_[heights, heights[-1], heights[0]], sides)
    here = np.arange(rims.size).reshape(rims.shape)
    beside, above = np.roll(here, -1, 1), np.roll(here, -1, 0)
    quads = np.stack([here, beside, np.roll(above, -1, 1), above], -1).reshape(-1, 4)
    triangles = np.r_[quads[:, :3], quads[:, [0, 2, 3]]]
    return ukemi.Mesh(np.c_[rims.real.ravel(), rims.imag.ravel(), levels], triangles)


def test_feather_edges_do_not_catch_a_nut():
    model = ukemi.loads(
        """<mujoco><option timestep="0.002"/><default><geom type="sdf" friction="0.2"/></default>
        <worldbody><geom name="a" mesh="bolt"/>
        <body><freejoint/><geom name="b" mesh="nut" density="7800"/></body></worldbody></mujoco>""",
        meshes={"bolt": threaded_tube(0.007, 64, 0.002), "nut": threaded_tube(0.0072, 18, 0.012)},
    )
    sim = ukemi.Simulation(model)
    run(sim, 0.02, model)
    poses = []
    for _ in range(400):
        sim.set_wrench(model.body_names[0], torque=(0, 0, 2e-5 * (-25 - sim.qvel[5])))
        sim.step()
        poses.append(sim.qpos)
    _, _, height, w, _, _, z = np.transpose(poses)
    turns = -np.unwrap(2 * np.arctan2(z, w)) / (2 * np.pi)
    assert turns[-1] > 1
    # The facets make the nut bob, so only a whole turn gives the pitch.
    assert np.interp(turns[-1] - 1, turns, height) - height[-1] == pytest.approx(0.002, rel=0.03)


@pytest.mark.parametrize("table", ["box", "concave"])
@pytest.mark.parametrize("shape", ["sphere", "box", "concave"])
def test_smoothed_push_has_no_jump_as_a_body_slides_off_an_edge(table, shape):
    solids = {"a": TABLES[table], "b": CUBES.get(shape) or primitive(shape, np.full(3, 0.05))}
    model = solid_scene(solids, {"a": 'pos="0 0 -0.15"'}, floor="")
    yaw = (np.cos(0.2), 0, 0, np.sin(0.2))
    states = [np.r_[x, 0.01, 0.0505, yaw, np.zeros(6)] for x in np.linspace(0.07, 0.16, 901)]
    pushes = ukemi.rollout(model, states, np.zeros((1, 0)), smoothing=1e-3)[:, 1, 9]
    assert abs(np.diff(pushes)).max() < 2e-3


def test_cylinders_that_just_touch_side_by_side_rest_easily():
    model = solid_scene(dict.fromkeys("abc", CUBES["cylinder"]))
    sim = ukemi.Simulation(model)
    sim.qpos = np.r_[0, 0, 0.05, UPRIGHT, 0.1, 0, 0.05, UPRIGHT, 0.05, 0, 0.15, UPRIGHT]
    assert max(sim.step().iterations for _ in range(40)) < 20


def test_smoothed_push_has_no_jump_between_two_crossed_edges_of_hulls():
    """At one end of each ridge is a facet that faces the other hull better than its sides do."""
    ridge = [(-0.04, 0, 0), (0.04, 0, 0), (0.1, -0.004, -0.01), (0.1, 0.004, -0.01)]
    wedge = np.r_[ridge, [(x, y, -0.05) for x in (-0.05, 0.1) for y in (-0.05, 0.05)]]
    solids = {"a": hull(wedge), "b": hull(wedge * (1, 1, -1))}
    model = solid_scene(solids, {"a": 'euler="0 0.03 0.2"'}, floor="")
    start = np.r_[0, 0, 5e-4, UPRIGHT]
    poses = [
        model.integrate(start, [0, 0, 0, 0.02, 0.03, yaw]) for yaw in np.linspace(1.5, 1.6, 201)
    ]
    states = np.c_[poses, np.zeros((len(poses), 6))]
    pushes = ukemi.rollout(model, states, np.zeros((1, 0)), smoothing=1e-3)[:, 1, 9]
    assert pushes.min() > -G * model.timestep / 2
    assert abs(np.diff(pushes)).max() < 1e-4


@pytest.mark.parametrize("smoothing", [0, 1e-3])
@pytest.mark.parametrize("spin", [2, 20, 75])
def test_a_step_does_not_depend_on_what_earlier_searches_saw(spin, smoothing):
    """The search remembers directions that parted solids, and a snapshot does not hold them."""
    rng = np.random.default_rng(spin)
    model = solid_scene(
        {shape: random_solid(shape, rng) for shape in SHAPES}, floor=FUNNEL, extra='friction="0.3"'
    )
    sim, rehearsed = ukemi.Simulation(model), ukemi.Simulation(model)
    poses = np.array([random_pose(rng, 0.02) for _ in SHAPES])
    poses[:, :3] += 0.13 * rng.permutation(CUBE)
    sim.qvel = np.c_[-4 * poses[:, :3], spin * rng.normal(size=(8, 3))].ravel()
    poses[:, 2] += 0.45
    sim.qpos = poses.ravel()
    for _ in range(40):
        before = sim.snapshot()
        sim.step(None, smoothing)
        for other in (ukemi.Simulation(model), rehearsed, rehearsed):
            other.restore(before)
            other.step(None, smoothing)
            assert other.snapshot() == sim.snapshot()
    assert len(sim.contacts) > len(SHAPES)
