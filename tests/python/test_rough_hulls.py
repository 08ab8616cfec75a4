"""Hulls whose faces are flat only to the rounding of a mesh file, which merges their triangles."""

import itertools

import numpy as np
import pytest

import ukemi

ROUNDING = 2e-7  # m, and as much again for each metre of size.
SHAPES = {
    "capsule": 'type="capsule" size="{radius} {length}" zaxis="1 0.3 0"',
    "cylinder": 'type="cylinder" size="{radius} {length}" zaxis="1 0.3 0"',
    "box": 'type="box" size="{length} {radius} {radius}"',
    "mesh": 'type="mesh" mesh="plank"',
}


def rough_box(rng, halves, roughness):
    vertices = np.array(list(itertools.product((-1.0, 1.0), repeat=3))) * halves
    vertices[:, 2] += rng.uniform(-roughness, roughness, 8)
    return ukemi.Mesh(vertices)


def plank_on_table(shape, size, rng):
    radius, length = size / 8, size * rng.uniform(0.3, 1.3)
    roughness = ROUNDING * (1 + size) * 10 ** rng.uniform(-0.7, 0.5)
    meshes = {"table": rough_box(rng, [size, size, size / 4], roughness)}
    if shape == "mesh":
        meshes["plank"] = rough_box(rng, [length, 2 * radius, radius], roughness)
    x, y = rng.uniform(-0.3, 0.3, 2) * size
    text = (
        '<mujoco><default><geom friction="0.3"/></default><worldbody>'
        f'<geom name="table" type="mesh" mesh="table" pos="0 0 {-size / 4}"/>'
        f'<body pos="{x} {y} {1.01 * radius}" euler="0 0 {rng.uniform(0, 180)}"><freejoint/>'
        f'<geom name="plank" {SHAPES[shape].format(radius=radius, length=length)}/>'
        "</body></worldbody></mujoco>"
    )
    sim = ukemi.Simulation(ukemi.loads(text, meshes=meshes))
    sim.qvel = [*0.2 * np.sqrt(size) * rng.normal(size=2), 0, 0, 0, rng.normal()]
    return sim


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [0.02, 0.3, 3])
def test_a_plank_slides_over_the_roughness_in_whole_steps(shape, size):
    rng = np.random.default_rng(0)
    for _ in range(60):
        sim = plank_on_table(shape, size, rng)
        for _ in range(15):
            info = sim.step()
            assert (info.substeps, info.converged) == (1, True)
        assert sim.distance("table", "plank").distance > -1e-6


@pytest.mark.parametrize("seed", [107, 340, 385, 409])
def test_a_rim_that_rolls_on_from_where_it_met_the_table_splits_no_step(seed):
    sim = plank_on_table("cylinder", 3, np.random.default_rng(seed))
    assert [sim.step().substeps for _ in range(15)] == [1] * 15
