"""The robots of examples/robots do their tasks, run as a user runs them."""

import os
import subprocess
import sys

import pytest
from c_library import ROOT, run
from example_modules import example

import ukemi

FOLDER = ROOT / "examples" / "robots"
OVERLAP = 1e-8  # m; contact is hard, up to the solver's tolerance.
needs_robots = pytest.mark.usefixtures("data_dir")


@pytest.fixture
def printed(tmp_path):
    """Runs an example, checks that it recorded that many seconds, and gives its figures."""

    def figures(name, seconds):
        output = run(sys.executable, FOLDER / f"{name}.py", "--record", tmp_path / "run.ukr")
        with ukemi.Recording(tmp_path / "run.ukr") as recording:
            assert recording.time[-1] == pytest.approx(seconds)
            assert recording.converged[1:].all()
        rows = (line.rsplit(maxsplit=1) for line in output.splitlines())
        return {label: float(value) for label, value in rows}

    return figures


@needs_robots
@pytest.mark.parametrize(
    ("name", "height", "unborne"),
    [
        # Legs of 0.4 m at 0.9 rad, on feet of 0.02 m, stand 0.269 m high before the servos sag. The
        # file's defaults give the free joint 0.2 N of dry friction, of a weight of 122 N.
        ("a1_stand", pytest.approx(0.26, abs=0.009), 0.2 / 122),
        # The keyframe's height; the force is printed to four digits.
        ("t1_stand", pytest.approx(0.665, abs=0.002), 1e-4),
    ],
)
def test_robot_stands_still_for_ten_seconds(printed, name, height, unborne):
    figures = printed(name, 10)
    assert figures["trunk height, m"] == height
    assert figures["greatest tilt, degrees"] < 2
    assert figures["trunk's motion after 2 s, m"] < 1e-6
    assert figures["floor force over weight"] == pytest.approx(1, abs=unborne)
    assert figures["deepest overlap after 2 s, m"] < OVERLAP


@needs_robots
def test_t1_topples_when_its_ankles_are_softer_than_its_weight_needs():
    # 31.6 kg at 0.58 m feed a lean with 180 N m/rad, and two ankles resist it with 150.
    assert example("t1_stand").figures(leg_kp=75)["greatest tilt, degrees"] > 80


@needs_robots
def test_panda_picks_up_a_box(printed):
    figures = printed("panda_pick", 6)
    # The plan's 0.2 m, less the stretch of the impedance's spring under the box.
    assert figures["lift, m"] == pytest.approx(0.2 - 0.5 * 9.81 / 2000, abs=5e-4)
    assert figures["slip in the hand, m"] < 1e-4
    assert figures["box's tilt, degrees"] < 2
    assert figures["fingers' force over weight"] == pytest.approx(1, abs=1e-3)
    assert figures["deepest overlap, m"] < OVERLAP


@needs_robots
def test_panda_cannot_lift_a_box_whose_friction_is_too_low():
    # Two fingers at 20 N then bear 4 N, and the box weighs 4.9 N.
    assert example("panda_pick").figures(friction=0.1)["lift, m"] < 1e-6


@needs_robots
def test_panda_sets_a_peg_in_a_hole_that_it_aims_beside(printed):
    figures = printed("panda_peg", 8)
    clearance = 1e-4
    assert figures["off the axis above the hole, m"] > 10 * clearance
    assert figures["off the axis at the end, m"] < 1.01 * clearance  # The corners of 32 flats.
    assert figures["depth in the hole, m"] == pytest.approx(0.04, abs=1e-5)
    assert figures["peg's tilt, degrees"] < 1e-3
    assert figures["greatest force on the socket, N"] < 50
    assert figures["deepest overlap, m"] < OVERLAP


def test_quadrotor_flies_through_its_waypoints_and_lands(printed):
    figures = printed("quadrotor", 13)
    assert figures["worst miss of a waypoint, m"] < 0.02
    assert figures["furthest from the path, m"] < 0.05
    assert figures["greatest tilt, degrees"] > 20  # It has to lean into 4 m/s^2.
    assert figures["landed from the pad, m"] < 0.01


def test_example_without_its_robot_says_where_it_looked(tmp_path):
    result = subprocess.run(
        [sys.executable, FOLDER / "a1_stand.py"],
        env={**os.environ, "UKEMI_DATA": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert f"{tmp_path}/robots/unitree_a1/xml/a1.xml is missing; set UKEMI_DATA" in result.stderr
