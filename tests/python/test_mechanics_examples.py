"""The examples in examples/mechanics agree with theory."""

import sys

import numpy as np
import pytest
from c_library import ROOT, run
from example_modules import example

import ukemi

FOLDER = ROOT / "examples" / "mechanics"
GRAVITY = 9.81


pendulum, dzhanibekov, tippe_top, astronaut = map(
    example, ["pendulum", "dzhanibekov", "tippe_top", "astronaut"]
)


def runge_kutta(slope, state, step, count):
    states = []
    for _ in range(count):
        a = slope(state)
        b = slope(state + step / 2 * a)
        c = slope(state + step / 2 * b)
        d = slope(state + step * c)
        state = state + step / 6 * (a + 2 * b + 2 * c + d)
        states.append(state)
    return np.array(states)


def test_pendulums_energy_stays_in_the_band_of_a_symplectic_step():
    # Such a step keeps E - h/2 * rate * torque, up to terms in h^2.
    angles = np.linspace(0, pendulum.AMPLITUDE, 1000)
    rates = np.sqrt(2 * GRAVITY * (np.cos(angles) - np.cos(pendulum.AMPLITUDE)))
    band = pendulum.TIMESTEP / 2 * np.max(rates * np.sin(angles)) / (1 - np.cos(pendulum.AMPLITUDE))
    for swing in pendulum.simulate(), pendulum.euler(semi_implicit=True):
        first, *_, last = np.array_split(np.abs(swing.energy_errors), 10)
        assert first.max() == pytest.approx(band, rel=0.03)  # The next term is h omega as large.
        assert last.max() == pytest.approx(first.max(), rel=1e-3)


def test_explicit_euler_swings_the_pendulum_over_the_top():
    assert np.abs(pendulum.euler(semi_implicit=False).angles).max() > 2 * np.pi


def test_handle_flips_at_the_period_of_eulers_equations():
    flips = dzhanibekov.simulate()
    assert len(flips) == 8
    # The error is of order (h omega)^2 = 4e-4, with a small factor.
    assert np.diff(flips) == pytest.approx(dzhanibekov.time_between_flips(), rel=1e-4)


@pytest.fixture(scope="module")
def top():
    return tippe_top.simulate()


def test_tippe_top_turns_over_and_keeps_jelletts_integral(top):
    radius, offset = tippe_top.RADIUS, tippe_top.OFFSET
    assert np.degrees(top.tilts[-1]) > 170
    assert np.ptp(top.jellett) < 1e-9 * top.jellett[0]  # Exact in the discrete equations too.
    predicted = tippe_top.SPIN * (radius - offset * np.cos(tippe_top.TILT)) / (radius + offset)
    assert top.spins[-1] == pytest.approx(predicted, rel=2e-3)  # It ends a few degrees short.
    assert top.energies[-1] < top.energies[0]


def test_tippe_top_turns_over_as_fast_as_the_equations_of_a_sliding_ball(top):
    radius, offset, friction = tippe_top.RADIUS, tippe_top.OFFSET, tippe_top.FRICTION
    inertia, up = tippe_top.INERTIA / tippe_top.MASS, np.array([0, 0, 1.0])

    def skew(x, y, z):
        return np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])

    def slope(state):
        stem, spin, velocity = state
        turn, arm = skew(*spin), offset * stem - radius * up
        slip = (velocity + turn @ arm) * (1, 1, 0)
        force = up - friction * slip / np.linalg.norm(slip)  # Per unit of normal force.
        twist = skew(*arm) @ force / inertia
        # The normal force is what keeps the ball's centre at its height.
        load = (GRAVITY - offset * (turn @ turn @ stem)[2]) / (
            1 + offset * (skew(*twist) @ stem)[2]
        )
        return np.array([turn @ stem, load * twist, load * force - GRAVITY * up])

    step, seconds = 5e-4, 2.5
    stem = (0, -np.sin(tippe_top.TILT), np.cos(tippe_top.TILT))
    start = np.array([stem, tippe_top.SPIN * up, (0, 0, 0)])
    stems = runge_kutta(slope, start, step, round(seconds / step))[:, 0]
    on_its_side = step * np.flatnonzero(stems[:, 2] < 0)[0]
    assert top.times[np.argmax(top.tilts > np.pi / 2)] == pytest.approx(on_its_side, rel=0.02)


def test_tippe_top_stays_upright_below_its_critical_spin():
    # With equal moments, upright is stable up to a spin of (1 - a/R) sqrt(m g R / I) = 28 rad/s.
    assert tippe_top.simulate(spin=15.0).tilts.max() < 2 * tippe_top.TILT


def test_astronaut_turns_with_no_momentum():
    motion = astronaut.simulate()
    assert abs(motion.turn) > np.pi / 2
    assert np.abs(motion.momentum).max() < 1e-10  # Rounding; one limb carries about 10 kg m/s.


def test_astronauts_turn_does_not_depend_on_the_speed():
    slow, slower = (astronaut.simulate(loop_seconds=seconds).turn for seconds in (8.0, 16.0))
    assert slow == pytest.approx(slower, rel=0.01)  # The servos' lag changes the loop a little.


@pytest.mark.parametrize("name", ["pendulum", "dzhanibekov", "tippe_top", "astronaut"])
def test_example_records_its_run(name, tmp_path):
    assert run(sys.executable, FOLDER / f"{name}.py", "--record", tmp_path / "run.ukr")
    recording = ukemi.Recording(tmp_path / "run.ukr")
    assert recording.warnings == recording.model.warnings == []
    assert recording.time[-1] > 5
