"""Published robots load as they come, run, have exact gradients, and accelerate as in MuJoCo."""

import runpy
import shutil
from pathlib import Path

import mujoco
import numpy as np
import pytest
from c_library import ROOT
from same_model import assert_rates_converge, assert_same_model
from scenes import next_state

import ukemi

FILES = runpy.run_path(str(ROOT / "benchmarks" / "robot_files.py"))
ASSETS = FILES["ASSETS"]
MJCF = [*sorted(path.name for path in ASSETS.glob("*.xml")), *FILES["MJCF"]]
URDF = FILES["URDF"]


@pytest.fixture
def path(request, file):
    return request.getfixturevalue("data_dir") / "robots" / file if "/" in file else ASSETS / file


def run(model, seconds, qpos=None):
    """Under controls from their whole ranges, drawn anew every 50 ms. Also returns the last."""
    rng = np.random.default_rng(0)
    bounds = np.where(np.isfinite(model.ctrl_range), model.ctrl_range, [-1, 1]).T
    sim = ukemi.Simulation(model)
    sim.qpos = model.qpos0 if qpos is None else qpos
    for step in range(round(seconds / model.timestep)):
        if step % round(0.05 / model.timestep) == 0:
            ctrl = rng.uniform(*bounds)
        sim.step(ctrl)
    return sim, ctrl


@pytest.mark.parametrize("file", MJCF + URDF)
def test_runs_five_seconds_under_random_controls(path):
    sim, _ = run(ukemi.load(path), 5)
    assert np.isfinite(sim.state).all()
    assert sim.closure_gaps.max(initial=0) < 1e-8


# The state and controls of a fallen A1 whose hind legs are wedged against each other.
WEDGED_STATE = """
0.04289726058882232 3.1118673528673915 0.21158581296804307 -0.5663063054439682 -0.12987186625851158
-0.49368428468144154 -0.6470751840609464 0.5824546869430933 2.1452453926981576 -0.916297995000444
0.802851005004466 1.862109239642893 -1.3215137515974051 0.8028510049998154 -0.864866502445958
-1.30664029249489 -0.8028510050044739 4.188790005006485 -2.5607941213489775 -0.28116217127363763
-0.20329388349311536 -0.1152992083621924 -4.692897370288813 4.667323564215424 3.427924472754949
-15.349771743338067 -4.595112368331715 0.008416383936569627 -0.06041017152428041
0.011102544634947975 -0.029535955855106488 6.870725784688644 -5.109774978316648 0.1193104897226539
-0.05710037813792557 -0.04428460074062812 -0.011335684376280464
"""
WEDGED_CTRL = """
10.308223280096627 -6.741196692858949 20.273283034242034 8.098425180200962 29.75025457773622
-2.206753175644266 17.63104844708331 -13.960319922079819 3.3201458662118455 15.908414326220246
-33.06008185127256 -15.103496960217765
"""


def test_a_wedge_that_friction_locks_needs_no_last_resort(data_dir):
    """Its overlap is within the slack of a short part, yet no speed at all can undo it."""
    sim = ukemi.Simulation(ukemi.load(data_dir / "robots/unitree_a1/xml/a1.xml", timestep=0.05))
    sim.state = np.array(WEDGED_STATE.split(), float)
    assert sim.step(np.array(WEDGED_CTRL.split(), float)).converged


CASSIE = "agility_cassie/scene.xml"


@pytest.mark.parametrize(
    ("file", "keyframe"),
    [(file, None) for file in MJCF + URDF] + [(CASSIE, "home")],
)
def test_gradients_match_differences(path, keyframe):
    """Along random directions of state and controls, which involve every column of A and B."""
    model = ukemi.load(path)
    start, ctrl = run(model, 0.3, model.keyframes[keyframe].qpos if keyframe else None)
    state, nq, nv = start.state, model.nq, model.nv
    smoothing = 1e-4
    sim = ukemi.Simulation(model, tolerance=1e-12)
    sim.state = state
    jac = sim.linearize(ctrl, smoothing)
    centre = next_state(model, state, ctrl, smoothing)

    def tangent_after(dx, du):
        moved = np.r_[model.integrate(state[:nq], dx[:nv]), state[nq:] + dx[nv:]]
        end = next_state(model, moved, ctrl + du, smoothing)
        return np.r_[model.difference(centre[:nq], end[:nq]), end[nq:]]

    def error(dx, du, step):
        ends = [tangent_after(sign * step * dx, sign * step * du) for sign in (1, -1)]
        expected = (ends[0] - ends[1]) / (2 * step)
        return abs(jac.A @ dx + jac.B @ du - expected).max() / abs(expected).max()

    rng = np.random.default_rng(1)
    for _ in range(3):
        dx, du = rng.normal(size=model.ndx), rng.normal(size=model.nu)
        # Contact at an edge curves too sharply for the long step; rounding spoils the short one.
        assert any(error(dx, du, step) < 1e-4 for step in (1e-6, 1e-7, 1e-8))


@pytest.mark.parametrize("file", MJCF)
def test_mjcf_is_mujocos_model(path):
    model = ukemi.load(path)
    assert [warning for warning in model.warnings if "keep_overlaps" not in warning] == []
    assert_same_model(model, mujoco.MjModel.from_xml_path(str(path)))


@pytest.mark.parametrize("file", MJCF)
def test_accelerations_converge_to_mujocos(tmp_path, file, path):
    """A file beside a linked copy of the model includes it, and switches constraints off."""
    depth = file.count("/")
    top = path.parents[max(0, depth - 1)]
    shutil.copytree(
        top, tmp_path / top.name, copy_function=lambda a, b: Path(b).symlink_to(Path(a).absolute())
    )
    free = (tmp_path / path.relative_to(top.parent)).with_name("unconstrained.xml")
    free.write_text(
        f'<mujoco><include file="{path.name}"/>'
        '<option><flag constraint="disable"/></option></mujoco>'
    )
    assert_rates_converge(
        lambda timestep: ukemi.load(free, timestep), mujoco.MjModel.from_xml_path(str(free))
    )
