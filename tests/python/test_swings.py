"""Solids that turn so far in a step that neither of its ends shows what they struck."""

import numpy as np
import pytest

import ukemi

STEP = 0.01
REACH = 0.31
RODS = {
    "capsule": '<geom name="rod" type="capsule" size="0.01 0.3"/>',
    "box": '<geom name="rod" type="box" size="0.01 0.01 0.31"/>',
    "cylinder": '<geom name="rod" type="cylinder" size="0.01 0.31"/>',
    "ellipsoid": '<geom name="rod" type="ellipsoid" size="0.01 0.01 0.31"/>',
    "dumbbell": '<geom name="rod" size="0.01" pos="0 0 -0.3"/><geom size="0.01" pos="0 0 0.3"/>',
    "concave": '<geom name="rod" type="sdf" mesh="bar"/>',
}
FLOORS = {
    "plane": 'type="plane" size="1 1 1"',
    "slab": 'type="box" size="1 1 0.01" pos="0 0 -0.01"',
    "block": 'type="box" size="1 1 0.5" pos="0 0 -0.5"',
    "rail": 'type="capsule" size="0.02" fromto="-1 0 -0.02 1 0 -0.02"',
    "terrain": 'type="sdf" mesh="terrain"',
}
MESHES = {
    "terrain": ukemi.Mesh.from_heights(np.zeros((20, 20)), (2, 2), -1),
    "bar": ukemi.Mesh.from_heights(np.full((2, 2), REACH), (0.01, 0.01), -REACH),
}
PAIRS = [(rod, floor) for rod in RODS for floor in FLOORS if (rod, floor) != ("concave", "terrain")]


def simulation(floor, height, body, angle=0.0, timestep=STEP):
    text = (
        f'<mujoco><option timestep="{timestep}" gravity="0 0 0"/><worldbody>'
        f'<geom name="floor" {FLOORS[floor]}/>'
        f'<body pos="0 0 {height}" euler="0 {np.degrees(angle)} 0">{body}</body>'
        "</worldbody></mujoco>"
    )
    meshes = {name: mesh for name, mesh in MESHES.items() if f'"{name}"' in text}
    return ukemi.Simulation(ukemi.loads(text, meshes=meshes))


def swing(rod, floor, height, turn, lead, timestep=STEP):
    """The rod's tip would pass its lowest `lead` of the way through STEP."""
    sim = simulation(floor, height, "<freejoint/>" + RODS[rod], -lead * turn, timestep)
    sim.qvel = [0, 0, 0, 0, turn / STEP, 0]
    parts = sum(sim.step().substeps for _ in range(round(STEP / timestep)))
    return sim.qvel[2], parts


@pytest.mark.parametrize(("rod", "floor"), PAIRS)
@pytest.mark.parametrize("turn", [1.2, 2, np.pi])
def test_a_spinning_rod_strikes_the_floor_between_the_ends_of_a_step(rod, floor, turn):
    for lead in np.linspace(0.3, 0.7, 9):
        lift, _ = swing(rod, floor, REACH - 0.008, turn, lead)
        assert lift > 0.8  # m/s: any slower, and it could not rise by the depth within the step.


@pytest.mark.parametrize("lead", np.linspace(0.25, 0.72, 20))
def test_a_tumbling_mesh_does_not_strike_the_far_end_of_a_rail(lead):
    assert swing("concave", "rail", REACH - 0.008, np.pi, lead)[0] > 0


@pytest.mark.parametrize(("rod", "floor"), PAIRS)
def test_a_spinning_rod_that_clears_the_floor_splits_no_step(rod, floor):
    assert swing(rod, floor, REACH + 0.001, 2, 0.5) == (pytest.approx(0, abs=1e-4), 1)


@pytest.mark.parametrize("rod", ["capsule", "box", "cylinder", "ellipsoid"])
@pytest.mark.parametrize("floor", ["plane", "block", "terrain"])
@pytest.mark.parametrize("turn", [1.2, 2])
def test_a_rod_that_is_near_the_floor_at_both_ends_rebounds_as_in_short_steps(rod, floor, turn):
    aloft = simulation(floor, 1, "<freejoint/>" + RODS[rod], -turn / 2)
    height = 1 - aloft.distance("floor", "rod").distance + 3e-4
    lift, _ = swing(rod, floor, height, turn, 0.5)
    assert lift == pytest.approx(swing(rod, floor, height, turn, 0.5, STEP / 100)[0], rel=0.15)


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("speed", [70, 120, 150, 250])
@pytest.mark.parametrize(
    "geom", ['size="0.01" pos="0 0 -0.3"', 'type="capsule" size="0.01" fromto="0 0 0 0 0 -0.3"']
)
def test_the_floor_stops_a_fast_pendulum(floor, speed, geom):
    sim = simulation(floor, 0.29, f'<joint axis="0 1 0"/><geom {geom}/>')
    sim.qpos, sim.qvel = [-0.6], [speed]
    sim.step()
    assert sim.qpos[0] == pytest.approx(-np.arccos(0.28 / 0.3), abs=1e-6)


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("turn", [0.8, 1.2, 2])
def test_the_floor_stops_a_link_that_another_swings(floor, turn):
    half = '<geom type="capsule" size="0.01" fromto="0 0 0 0 0 -0.15"/>'
    arm = f'<joint axis="0 1 0"/>{half}<body pos="0 0 -0.15"><joint axis="1 0 0"/>{half}</body>'
    for depth in np.linspace(0.02, 0.29 * (1 - np.cos(turn / 2)), 8):  # From its thickness on.
        sim = simulation(floor, REACH - depth, arm, -turn / 2)
        sim.qvel = [turn / STEP, 0]
        sim.step()
        assert sim.qpos[0] < turn / 2


def test_a_small_box_that_slides_fast_on_rails_splits_no_step():
    rails = "".join(
        f'<geom type="capsule" size="0.002" fromto="-1 {y} -0.002 3 {y} -0.002" friction="0.01"/>'
        for y in (-0.003, 0.003)
    )
    box = '<freejoint/><geom type="box" size="0.005 0.005 0.005" friction="0.01"/>'
    text = f'<mujoco><worldbody>{rails}<body pos="0 0 0.005">{box}</body></worldbody></mujoco>'
    sim = ukemi.Simulation(ukemi.loads(text, timestep=STEP))
    sim.qvel = [10, 0, 0, 0, 0, 0]
    assert [sim.step().substeps for _ in range(10)] == [1] * 10


@pytest.mark.parametrize("floor", ["plane", "block", "terrain"])
def test_a_fast_wheel_splits_no_step(floor):
    wheel = '<freejoint/><geom type="cylinder" size="0.1 0.005" euler="90 0 0"/>'
    sim = simulation(floor, 0.1, wheel)
    sim.qvel = [8, 0, 0, 0, 80, 0]
    sim.set_wrench(sim.model.body_names[-1], (0, 0, -3), (0, 0, 0))
    assert [sim.step().substeps for _ in range(8)] == [1] * 8
