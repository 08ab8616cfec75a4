"""What the solver's scales must not depend on: how a step is split, or a replaced mass."""

import numpy as np
import pytest
from scenes import G, box, free_body, run, scene

import ukemi

ROTOR = '<body pos="5 0 5"><joint axis="0 0 1"/><geom size="0.1"/></body>'


def speed_beside_a_rotor(body, velocity, turn):
    """One smoothed step of `body`, which the rotor's turn (rad a step) may split."""
    model = scene(body + ROTOR, gravity=(0, 0, 0))
    sim = ukemi.Simulation(model)
    sim.qvel = np.r_[velocity, turn / model.timestep]
    assert (sim.step(smoothing=1e-4).substeps > 1) == (turn > 5)
    return sim.qvel[:-1]


def test_smoothed_contact_pushes_alike_in_a_split_step():
    ball = free_body("ball", (0, 0, 0.1005), 'size="0.1"')
    whole, split = (speed_beside_a_rotor(ball, np.zeros(6), turn)[2] for turn in (0, 30))
    assert split == pytest.approx(whole, rel=0.05)  # The gap opens by 2% within the step.


def test_smoothed_dry_friction_drags_alike_in_a_split_step():
    cart = """<body pos="0 0 1"><joint type="slide" frictionloss="0.01"/>
        <geom size="0.1" mass="1"/></body>"""
    whole, split = (0.005 - speed_beside_a_rotor(cart, [0.005], turn)[0] for turn in (0, 30))
    assert split == pytest.approx(whole, rel=0.02)  # The speed falls by 1% within the step.


@pytest.mark.parametrize(("mass", "load"), [(300, 0), (1e4, 0), (1, 3000 * G)])
def test_box_rises_out_of_overlap_under_any_load(mass, load):
    model = scene(box())
    inertia = mass * model.param("body.box.inertia")
    model = model.replace({"body.box.mass": mass, "body.box.inertia": inertia})
    sim = ukemi.Simulation(model)
    sim.qpos = model.qpos0 - 0.01 * np.eye(7)[2]
    sim.set_wrench("box", (0, 0, -load))
    run(sim, 1, model)
    assert sim.qpos[2] == pytest.approx(0.05, abs=1e-6)


def test_joint_with_replaced_armature_returns_within_its_limit():
    model = scene('<body><joint name="j" range="-1 1"/><geom size="0.1"/></body>', floor="")
    model = model.replace({"joint.j.armature": 1e3})
    sim = ukemi.Simulation(model)
    sim.qpos = [1.1]
    run(sim, 1, model)
    assert sim.qpos[0] < 1 + 1e-6
