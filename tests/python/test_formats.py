"""The URDF and MJCF readers, against MuJoCo reading the same files."""

from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import ukemi

# Lengths and angles differ by rounding alone. MuJoCo keeps an inertia by its principal axes, which
# it finds only to about 1e-6.
POSE_TOLERANCE = 1e-9
INERTIA_TOLERANCE = 1e-5

GYMNASIUM_MODELS = [
    "ant",
    "half_cheetah",
    "hopper",
    "humanoid",
    "humanoidstandup",
    "inverted_double_pendulum",
    "inverted_pendulum",
    "point",
    "pusher_v5",
    "reacher",
    "swimmer",
    "walker2d",
    "walker2d_v5",
]

SCENES = {
    "orientations": """
        <compiler eulerseq="zYx"/>
        <worldbody>
          <body euler="10 20 30" pos="0 0 1">
            <freejoint/>
            <geom type="box" size=".1 .2 .3" xyaxes="1 2 3 -1 1 0" pos=".1 0 0"/>
            <frame axisangle="1 2 3 40" pos=".2 .3 .4">
              <geom type="ellipsoid" size=".1" fromto="0 0 0 .1 .2 .3"/>
              <body zaxis="0 0 -1">
                <frame quat="1 2 3 4" pos="0 .1 0">
                  <joint axis="1 1 0" pos=".1 .2 0" ref="25"/>
                  <inertial pos=".1 0 .2" mass="2" euler="5 6 7" diaginertia="2 3 4"/>
                </frame>
                <joint type="slide" ref=".3"/>
                <body xyaxes="0 1 1 -1 0 .2">
                  <joint type="ball" pos="0 0 .3"/>
                  <geom type="cylinder" size=".1" fromto=".1 .2 .3 0 .5 0"/>
                  <geom type="capsule" size=".1 .2" zaxis="1 -2 3" mass=".5"/>
                </body>
              </body>
            </frame>
          </body>
        </worldbody>""",
    "bounds": """
        <compiler boundmass="2" boundinertia=".02" balanceinertia="true"/>
        <worldbody>
          <body><joint/><geom type="capsule" size=".03 .5" euler="10 20 30" mass="1"/></body>
          <body><joint/><inertial pos="0 0 0" mass="3" fullinertia="1 1 8 .1 .2 .3"/></body>
        </worldbody>""",
    "actuators": """
        <option gravity="0 0 0"/>
        <default>
          <geom size=".1" contype="0" conaffinity="0"/>
          <joint range="-170 150" stiffness="2" springref="20" damping=".1" armature=".01"/>
          <position kp="7" kv=".3" gear="2"/>
          <default class="inherits"><position inheritrange=".5"/></default>
          <default class="bounded"><motor ctrlrange="-.2 .3" forcerange="-.1 5"/></default>
        </default>
        <worldbody>
          <body><joint name="a"/><geom/></body>
          <body><joint name="b" actuatorfrcrange="-.2 .1"/><geom/></body>
          <body><joint name="ball" type="ball" limited="false"/><geom/></body>
          <body euler="10 20 30"><freejoint name="free"/><geom/></body>
        </worldbody>
        <actuator>
          <position joint="a" class="inherits"/>
          <motor joint="a" class="bounded"/>
          <velocity joint="a" kv=".4"/>
          <general joint="a" class="bounded" gainprm="-3"/>
          <general joint="b" gear="-3"/>
          <motor joint="ball" gear="1 2 3"/>
          <motor joint="free" gear="1 2 3 4 5 6"/>
        </actuator>""",
}


def inertia_of(reference: mujoco.MjModel, body: int) -> np.ndarray:
    """In body axes: xx yy zz xy xz yz."""
    axes = np.zeros((3, 3))
    mujoco.mju_quat2Mat(axes.ravel(), reference.body_iquat[body])
    tensor = axes @ np.diag(reference.body_inertia[body]) @ axes.T
    return tensor[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]


def assert_same_mass(model: ukemi.Model, name: str, reference: mujoco.MjModel, body: int) -> None:
    assert_allclose(model.param(f"body.{name}.mass"), reference.body_mass[body], rtol=1e-12)
    if reference.body_mass[body] > 0:
        com = model.param(f"body.{name}.com")
        assert_allclose(com, reference.body_ipos[body], atol=POSE_TOLERANCE)
        expected = inertia_of(reference, body)
        tolerance = INERTIA_TOLERANCE * expected.max()
        assert_allclose(model.param(f"body.{name}.inertia"), expected, atol=tolerance)


def assert_same_pose(ours: ukemi.BodyState, data: mujoco.MjData, body: int) -> None:
    sign = np.sign(ours.quaternion @ data.xquat[body])
    assert_allclose(ours.position, data.xpos[body], atol=POSE_TOLERANCE)
    assert_allclose(sign * ours.quaternion, data.xquat[body], atol=POSE_TOLERANCE)


def assert_same_layout(model: ukemi.Model, reference: mujoco.MjModel) -> None:
    assert (model.nq, model.nv, model.nu) == (reference.nq, reference.nv, reference.nu)
    assert len(model.body_names) == reference.nbody - 1
    assert len(model.geom_names) == reference.ngeom
    assert_allclose(model.qpos0, reference.qpos0, atol=POSE_TOLERANCE)
    limited = reference.actuator_ctrllimited.astype(bool)[:, None]
    assert_allclose(
        model.ctrl_range, np.where(limited, reference.actuator_ctrlrange, [-np.inf, np.inf])
    )


def assert_same_parameters(model: ukemi.Model, reference: mujoco.MjModel) -> None:
    for body, name in enumerate(model.body_names, start=1):
        assert_same_mass(model, name, reference, body)
    for joint, name in enumerate(model.joint_names):
        expected = reference.joint(joint)
        assert expected.name in ("", name)
        for field in ("stiffness", "damping", "armature", "frictionloss"):
            assert model.param(f"joint.{name}.{field}")[0] == getattr(expected, field)[0]
    for geom, name in enumerate(model.geom_names):
        expected = reference.geom(geom)
        assert expected.name in ("", name)
        assert model.param(f"geom.{name}.friction")[0] == expected.friction[0]
        if expected.dataid[0] < 0:  # MuJoCo recentres a mesh, and measures it.
            size = model.param(f"geom.{name}.size")
            assert_allclose(size, expected.size[: len(size)], atol=POSE_TOLERANCE)
            assert_allclose(model.param(f"geom.{name}.pos"), expected.pos, atol=POSE_TOLERANCE)


def assert_same_kinematics(model: ukemi.Model, reference: mujoco.MjModel) -> None:
    simulation = ukemi.Simulation(model)
    data = mujoco.MjData(reference)
    for motion in np.random.default_rng(0).uniform(-1, 1, (3, model.nv)):
        simulation.qpos = data.qpos = model.integrate(model.qpos0, motion)
        mujoco.mj_kinematics(reference, data)
        for body, name in enumerate(model.body_names, start=1):
            assert_same_pose(simulation.body(name), data, body)


def assert_same_model(model: ukemi.Model, reference: mujoco.MjModel) -> None:
    assert_same_layout(model, reference)
    assert_same_parameters(model, reference)
    assert_same_kinematics(model, reference)


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize("name", GYMNASIUM_MODELS)
def test_gymnasium_models_match(gymnasium_model: Callable[[str], Path], name: str) -> None:
    path = gymnasium_model(name)
    assert_same_model(ukemi.load(path), mujoco.MjModel.from_xml_path(str(path)))


@pytest.mark.parametrize("name", ["ant", "half_cheetah", "hopper", "humanoid", "walker2d_v5"])
def test_legged_models_are_honoured_in_full(
    gymnasium_model: Callable[[str], Path], name: str
) -> None:
    assert ukemi.load(gymnasium_model(name)).warnings == []


@pytest.mark.parametrize("name", SCENES)
def test_written_scenes_match(name: str) -> None:
    text = f"<mujoco>{SCENES[name]}</mujoco>"
    assert_same_model(ukemi.loads(text), mujoco.MjModel.from_xml_string(text))


def test_actuators_and_springs_give_the_same_accelerations() -> None:
    text = f"<mujoco>{SCENES['actuators']}</mujoco>"
    model = ukemi.loads(text, timestep=1e-6)
    reference = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(reference)
    generator = np.random.default_rng(1)
    for _ in range(10):
        simulation = ukemi.Simulation(model, tolerance=1e-12)
        simulation.qpos = data.qpos = model.integrate(
            model.qpos0, generator.uniform(-1, 1, model.nv)
        )
        simulation.qvel = data.qvel = generator.uniform(-1, 1, model.nv)
        data.ctrl = generator.uniform(-2, 2, model.nu)
        mujoco.mj_forward(reference, data)
        simulation.step(data.ctrl)
        # The step's own error is the step times the fastest damping rate, about 100 / s.
        acceleration = (simulation.qvel - data.qvel) / model.timestep
        assert_allclose(acceleration, data.qacc, rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize(
    "file",
    [
        "unitree_a1/xml/a1.xml",
        "booster_t1/t1.xml",
        "agility_cassie/cassie.xml",
        "shadow_hand/right_hand.xml",
    ],
)
def test_published_mjcf_robots_match(data_dir: Path, file: str) -> None:
    path = data_dir / "robots" / file
    assert_same_model(ukemi.load(path), mujoco.MjModel.from_xml_path(str(path)))


def load_urdf_in_mujoco(path: Path) -> mujoco.MjModel:
    """Without the shapes, since MuJoCo refuses missing meshes and spheres of radius 0."""
    robot = ElementTree.parse(path).getroot()
    for link in robot.iter("link"):
        link[:] = link.findall("inertial")
    robot.append(ElementTree.fromstring('<mujoco><compiler fusestatic="false"/></mujoco>'))
    return mujoco.MjModel.from_xml_string(ElementTree.tostring(robot, encoding="unicode"))


@pytest.mark.parametrize(
    ("file", "joint_count"),
    [
        ("unitree_a1/a1_description/urdf/a1.urdf", 12),
        ("atlas/drake_models/atlas/atlas_minimal_contact.urdf", 30),
    ],
)
def test_published_urdf_robots_match(data_dir: Path, file: str, joint_count: int) -> None:
    """MuJoCo numbers a URDF depth first, so objects are matched by name."""
    path = data_dir / "robots" / file
    model = ukemi.load(path)
    reference = load_urdf_in_mujoco(path)
    assert (model.nq, model.nu) == (joint_count, joint_count)
    assert ukemi.load(path, floating=True, ground=True).nq == joint_count + 7

    simulation = ukemi.Simulation(model)
    data = mujoco.MjData(reference)
    simulation.qpos = np.random.default_rng(0).uniform(-1, 1, model.nq)
    for name, angle, efforts in zip(
        model.joint_names, simulation.qpos, model.ctrl_range, strict=True
    ):
        data.joint(name).qpos = angle
        assert_allclose(efforts, reference.jnt_actfrcrange[reference.joint(name).id])
    mujoco.mj_kinematics(reference, data)
    for name in model.body_names:
        assert_same_pose(simulation.body(name), data, reference.body(name).id)
        assert_same_mass(model, name, reference, reference.body(name).id)
