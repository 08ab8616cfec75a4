"""The scenes of examples/contact meet the figures promised for contact."""

import sys

import numpy as np
import pytest
from c_library import ROOT

sys.path.append(str(ROOT / "examples" / "contact"))

import bouncing_ball
import cubes_on_slab
import cylinder_on_box
import fast_ball
import heavy_stack
import nut_on_bolt
import peg_in_hole
import shapes
import two_balls

DEPTH = 1e-6  # m
THREAD_SIDES = 24  # Half of the example's, for speed.


def assert_sound(figures):
    assert figures["penetration (m)"] < DEPTH
    assert figures["split steps"] == figures["unconverged steps"] == 0


@pytest.mark.parametrize("layers", [None, 12])
def test_the_threads_are_closed_and_hold_the_volume_of_their_mean_radius(layers):
    mean = (7 * shapes.MAJOR_RADIUS + 9 * shapes.MINOR_RADIUS) / 16
    hexagon = np.sqrt(3) / 2 * shapes.NUT_ACROSS_FLATS**2
    for (vertices, triangles), volume in (
        (shapes.bolt(0.03, 48, 0, layers), np.pi * mean**2 * 0.03),
        (shapes.nut(48, layers), (hexagon - np.pi * mean**2) * shapes.NUT_HEIGHT),
    ):
        edges = np.c_[triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()].tolist()
        assert sorted(edges) == sorted(edge[::-1] for edge in edges)
        # The chamfers take up to 2%.
        assert np.linalg.det(vertices[triangles]).sum() / 6 == pytest.approx(volume, rel=0.02)


@pytest.mark.parametrize("timestep", cubes_on_slab.TIMESTEPS)
def test_cubes_on_a_slab_feel_coulombs_friction(timestep):
    figures = cubes_on_slab.figures(timestep)
    assert figures["friction error / mu m g"] < 1e-4
    assert_sound(figures)


@pytest.mark.parametrize("kind", ["mesh", "sdf"])
def test_a_pressed_cylinder_slides_straight_and_upright(kind):
    figures = cylinder_on_box.figures(kind=kind)
    assert figures["stroke (m)"] > 0.02
    assert figures["friction off the line (degrees)"] < 0.01
    assert figures["tilt (rad)"] < 1e-6
    assert figures["sinking (m)"] < DEPTH
    assert_sound(figures)


def test_a_peg_slides_down_the_wall_of_its_hole_under_a_steady_force():
    figures = peg_in_hole.figures()
    assert figures["depth of the tip (m)"] > 1.5 * peg_in_hole.LENGTH
    assert figures["wall force / push"] == pytest.approx(1, abs=0.01)
    assert figures["largest force change / push"] < 0.01
    assert_sound(figures)


def test_a_nut_holds_its_load_and_advances_a_pitch_a_turn():
    figures = nut_on_bolt.hold_and_turn(meshes=nut_on_bolt.parts(THREAD_SIDES))
    assert figures["creep under load (m)"] < 1e-5
    assert figures["turns"] > 1.5
    assert figures["advance in a turn (pitches)"] == pytest.approx(1, rel=0.03)
    assert figures["penetration (m)"] < DEPTH


def test_a_nut_above_the_tip_catches_the_thread():
    figures = nut_on_bolt.catch(meshes=nut_on_bolt.parts(THREAD_SIDES))
    assert figures["depth on the bolt (pitches)"] > 4
    assert figures["advance in a turn (pitches)"] == pytest.approx(1, rel=0.03)
    assert figures["penetration (m)"] < DEPTH


@pytest.mark.parametrize("seed", range(2))
def test_a_stack_bears_a_box_10000_times_heavier(seed):
    figures = heavy_stack.figures(seed)
    assert figures["largest motion (m)"] < 1e-4
    assert_sound(figures)


@pytest.mark.parametrize("height", [0.25, 0.5, 1])
def test_a_ball_rebounds_by_the_square_of_its_restitution_and_comes_to_rest(height):
    figures = bouncing_ball.figures(height)
    assert figures["rebound / height"] == pytest.approx(0.49, abs=0.01)
    assert figures["d rebound / d height"] == pytest.approx(0.49, rel=0.1)
    assert abs(figures["final height (m)"]) < DEPTH
    assert figures["final speed (m/s)"] < 1e-6
    assert_sound(figures)


@pytest.mark.parametrize("kind", ["box", "cylinder", "mesh", "sdf"])
@pytest.mark.parametrize("distance", [0.5, 3.1])
def test_a_thin_plate_stops_a_fast_ball(kind, distance):
    figures = fast_ball.figures(distance, kind=kind)
    assert abs(figures["reach past the face (m)"]) < DEPTH
    assert abs(figures["final speed (m/s)"]) < 1e-5 * fast_ball.SPEED
    assert_sound(figures)


@pytest.mark.parametrize(("speeds", "heading"), [((1, 0), 0), ((2, -1), 1)])
def test_equal_balls_swap_velocities_and_gradients(speeds, heading):
    figures = two_balls.figures(speeds, heading=heading)
    assert figures["error in the swap (m/s)"] < 1e-6
    assert figures["error in the gradients' swap"] < 1e-6
    assert_sound(figures)


@pytest.mark.parametrize("gap", [0.1, 0.1 - 1e-7])
def test_balls_that_meet_as_a_step_ends_swap_too(gap):
    figures = two_balls.figures(gap=gap)
    assert figures["error in the swap (m/s)"] < 1e-6
    assert figures["error in the gradients' swap"] < 1e-6


def test_a_wide_peg_of_128_sides_goes_in():
    figures = peg_in_hole.figures(sides=128, radius=0.025, mass=0.5, timestep=0.01)
    assert figures["depth of the tip (m)"] > 1.5 * peg_in_hole.LENGTH
    assert figures["largest force change / push"] < 0.01
