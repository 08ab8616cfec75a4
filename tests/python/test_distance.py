"""The distance query, against a search over directions and against central differences."""

import itertools

import numpy as np
import pytest
from solids import (
    CONVEX,
    PAIRS,
    SHAPES,
    placed,
    primitive,
    random_pose,
    random_solid,
    shape_params,
    solid_scene,
    widest_gap,
)

import ukemi

CONVEX_PAIRS = list(itertools.combinations_with_replacement(CONVEX, 2))
UPRIGHT = np.array([0, 0, 0, 1.0, 0, 0, 0])
TOLERANCE = 1e-6  # m: the penetration that the engine promises to stay under.


def make_pair(shapes, rng):
    solids = {name: random_solid(shape, rng) for name, shape in zip("ab", shapes, strict=True)}
    return solids, solid_scene(solids)


def distance_at(model, qpos, params=(), geoms="ab"):
    sim = ukemi.Simulation(model)
    sim.qpos = qpos
    return sim.distance(*geoms, params)


def check_convex(solids, model, poses, rng):
    """Our normal shows the distance, no other shows more, and each point is on its solid."""
    found = distance_at(model, np.concatenate(poses))
    first, second = (placed(s.parts[0], p) for s, p in zip(solids.values(), poses, strict=True))
    shown = -first(found.normal) - second(-found.normal)
    assert found.distance == pytest.approx(shown, abs=TOLERANCE)
    assert widest_gap(first, second, rng, found.normal) < found.distance + TOLERANCE
    assert np.diff(found.points, axis=0)[0] == pytest.approx(found.distance * found.normal)
    for point, part in zip(found.points, (first, second), strict=True):
        assert widest_gap(part, lambda n, point=point: n @ point, rng) < 1e-4


@pytest.mark.parametrize("shapes", CONVEX_PAIRS, ids="-".join)
def test_convex_distance_is_the_widest_gap(shapes):
    rng = np.random.default_rng(1)
    solids, model = make_pair(shapes, rng)
    for spread in (0.01, 0.05, 0.05, 0.1, 0.1, 0.3):  # The first has one centre inside the other.
        check_convex(solids, model, [random_pose(rng, spread) for _ in range(2)], rng)


@pytest.mark.parametrize("shapes", CONVEX_PAIRS, ids="-".join)
def test_flush_faces_and_parallel_axes(shapes):
    rng = np.random.default_rng(2)
    solids, model = make_pair(shapes, rng)
    offsets = ((0, 0, 0.2), (0.02, 0.01, 0.2), (0.2, 0, 0.01), (0.15, 0.15, 0), (0.01, 0, 0.08))
    for offset, tilt in itertools.product(offsets, (0, 1e-9, 1e-4)):
        pose = np.r_[offset, 1, tilt * rng.normal(size=3)]
        pose[3:] /= np.linalg.norm(pose[3:])
        check_convex(solids, model, [UPRIGHT, pose], rng)


@pytest.mark.parametrize("shape", SHAPES)
def test_concave_distance_is_that_of_the_nearest_block(shape):
    rng = np.random.default_rng(3)
    solids, model = make_pair(("concave", shape), rng)
    for spread in (0.03, 0.1, 0.1, 0.2):
        poses = [random_pose(rng, spread) for _ in range(2)]
        found = distance_at(model, np.concatenate(poses))
        nearest = min(
            widest_gap(placed(a, poses[0]), placed(b, poses[1]), rng, found.normal)
            for a, b in itertools.product(solids["a"].parts, solids["b"].parts)
        )
        if nearest > 0:
            assert found.distance == pytest.approx(nearest, abs=TOLERANCE)
        else:
            assert found.distance < 0


def test_ball_buried_in_a_concave_mesh_has_its_depth():
    solids = {"a": random_solid("concave", np.random.default_rng(0))}
    solids["b"] = primitive("sphere", np.full(3, 0.002))
    floor = -solids["a"].parts[0](np.array([0, 0, -1.0]))
    found = distance_at(solid_scene(solids), np.r_[UPRIGHT, 0, 0, floor + 0.005, 1, 0, 0, 0])
    assert found.distance == pytest.approx(-0.007)
    assert found.normal == pytest.approx([0, 0, -1])


@pytest.mark.parametrize("shape", SHAPES)
def test_distance_to_a_plane_is_the_lowest_point(shape):
    rng = np.random.default_rng(4)
    solid = random_solid(shape, rng)
    model = solid_scene({"a": solid})
    for pose in (UPRIGHT, *(random_pose(rng, 0.2) for _ in range(5))):
        lowest = -max(placed(part, pose)(np.array([0, 0, -1.0])) for part in solid.parts)
        found = distance_at(model, pose, geoms=("a", "floor"))
        assert found.distance == pytest.approx(lowest, abs=1e-12)
        assert found.normal == pytest.approx([0, 0, -1])
        assert found.points[:, 2] == pytest.approx([lowest, 0], abs=1e-12)


def differences(model, qpos, params, step=1e-7):
    def outputs(model, qpos):
        found = distance_at(model, qpos)
        return np.r_[found.distance, found.points.ravel(), found.normal]

    def column(change):
        return (outputs(*change(step)) - outputs(*change(-step))) / (2 * step)

    columns = [column(lambda e, d=d: (model, model.integrate(qpos, e * d))) for d in np.eye(12)]
    for name in params:
        value = model.param(name).ravel()
        columns += [
            column(lambda e, d=d, n=name, v=value: (model.replace({n: v + e * d}), qpos))
            for d in np.eye(value.size)
        ]
    return np.transpose(columns)


@pytest.mark.parametrize("shapes", PAIRS, ids="-".join)
def test_derivatives_match_central_differences(shapes):
    rng = np.random.default_rng(5)
    _, model = make_pair(shapes, rng)
    params = shape_params(model, "ab")
    for spread in (0.08, 0.12, 0.2):
        qpos = np.r_[random_pose(rng, spread), random_pose(rng, spread)]
        found = distance_at(model, qpos, params)
        expected = differences(model, qpos, params)
        assert np.c_[found.d_qpos, found.d_params] == pytest.approx(expected, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(
    ("geoms", "cause"), [("aa", "have no distance"), (("a", "nothing"), "nothing")]
)
def test_pairs_without_a_distance_are_refused(geoms, cause):
    sim = ukemi.Simulation(solid_scene({"a": primitive("box", np.full(3, 0.1))}))
    with pytest.raises((ValueError, KeyError), match=cause):
        sim.distance(*geoms)
