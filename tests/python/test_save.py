"""A saved model loads again and moves the same."""

from pathlib import Path

import mujoco
import numpy as np
import pytest

import ukemi

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RICH = """
<mujoco><option timestep="0.004" gravity="0.3 0 -9"/>
  <asset><mesh name="wedge" vertex="0 0 0  .2 0 0  0 .2 0  0 0 .2"/></asset>
  <worldbody><geom name="floor" type="plane" size="1 1 1" friction=".3"/>
    <body name="a &amp; &lt;b&gt;" pos="0 0 .1" euler="10 20 30"><freejoint/>
      <geom name="wedge" type="mesh" mesh="wedge" condim="4" friction=".5 .02"/></body>
    <body pos="1 0 .15"><freejoint/><geom name="ball" size=".1"/></body>
    <body pos="2 0 1"><joint name="j" pos="0 .1 0" ref="10" range="-20 40"
      stiffness="3" armature=".1"/>
      <joint type="slide" damping="9"/><geom type="box" size=".1 .2 .05"/></body></worldbody>
  <contact><pair name="p" geom1="floor" geom2="ball" friction=".2 .4"/></contact>
  <actuator><position joint="j" kp="20" kv="1" forcerange="-2 3"/></actuator>
  <custom><numeric name="pair.p.restitution" data=".6"/>
    <numeric name="geom.wedge.restitution" data=".3"/></custom></mujoco>"""
ROBOT = """
<robot name="r">
  <link name="base"><inertial><origin xyz="0 .01 0" rpy=".1 .2 .3"/><mass value="2"/>
    <inertia ixx=".02" iyy=".03" izz=".04" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 .2" rpy=".3 .2 1"/>
      <geometry><box size=".2 .3 .1"/></geometry></collision>
    <contact><lateral_friction value=".3"/></contact></link>
  <link name="arm"><inertial><origin xyz=".1 0 0"/><mass value="1"/>
    <inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius=".03" length=".2"/></geometry></collision></link>
  <link name="tip"><collision><geometry><sphere radius=".04"/></geometry></collision></link>
  <joint name="elbow" type="revolute"><parent link="base"/><child link="arm"/><axis xyz="0 1 1"/>
    <origin xyz=".2 0 .3" rpy=".4 1.5707963267948966 -.7"/><dynamics damping=".1" friction=".05"/>
    <limit lower="-.3" upper=".2" effort=".5"/></joint>
  <joint name="weld" type="fixed"><parent link="arm"/><child link="tip"/>
    <origin xyz=".2 0 0"/></joint>
</robot>"""


def motion(model):
    random = np.random.default_rng(0)
    state = np.concatenate([model.qpos0, random.normal(0, 0.3, model.nv)])
    return ukemi.rollout(model, state, random.uniform(-1, 1, (40, model.nu)))


def assert_moves_the_same(model, again):
    assert again.warnings == []
    assert (again.body_names, again.joint_names) == (model.body_names, model.joint_names)
    # Each step is solved to 1e-6, and rounding may change where the solver stops.
    np.testing.assert_allclose(motion(again), motion(model), atol=1e-4)


@pytest.mark.parametrize("name", ["rich", "hopper", "humanoid"])
def test_mjcf_moves_the_same_and_loads_in_mujoco(tmp_path, gymnasium_model, name):
    model = ukemi.loads(RICH) if name == "rich" else ukemi.load(gymnasium_model(name))
    model.save(tmp_path / "saved.xml")
    assert_moves_the_same(model, ukemi.load(tmp_path / "saved.xml"))
    theirs = mujoco.MjModel.from_xml_path(str(tmp_path / "saved.xml"))
    masses = [model.param(f"body.{body}.mass")[0] for body in model.body_names]
    np.testing.assert_allclose(theirs.body_mass[1:], masses)


@pytest.mark.parametrize("floating", [False, True])
@pytest.mark.parametrize("ending", ["urdf", "xml"])
def test_a_urdf_moves_the_same_in_either_format(tmp_path, floating, ending):
    (tmp_path / "robot.urdf").write_text(ROBOT)
    model = ukemi.load(tmp_path / "robot.urdf", floating=floating, ground=True)
    model = model.replace({"body.arm.mass": 1.3, "joint.elbow.damping": 0.2})
    model.save(tmp_path / f"saved.{ending}")
    assert_moves_the_same(model, ukemi.load(tmp_path / f"saved.{ending}", ground=ending == "urdf"))


def test_a_point_is_saved_as_a_ball_that_mujoco_takes(tmp_path):
    model = ukemi.loads(
        '<mujoco><worldbody><body><freejoint/><geom size=".1"/><geom size="0" pos="0 0 -.2"/>'
        '<site size="0"/></body></worldbody></mujoco>'
    )
    model.save(tmp_path / "point.xml")
    peer = mujoco.MjModel.from_xml_path(str(tmp_path / "point.xml"))
    assert peer.geom_size[:, 0] == pytest.approx([0.1, 0], abs=1e-14)


def test_a_urdf_takes_its_meshes_along(tmp_path):
    model = ukemi.loads("""<mujoco>
        <asset><mesh name="m" vertex="0 0 0 .2 0 0 0 .2 0 0 0 .2"/></asset>
        <worldbody><geom type="plane" friction="0"/><body name="b" pos="0 0 .05">
        <freejoint name="j"/><geom type="mesh" mesh="m"/></body></worldbody></mujoco>""")
    model.save(tmp_path / "saved.urdf")
    assert_moves_the_same(model, ukemi.load(tmp_path / "saved.urdf", ground=True))


def test_a_urdf_that_fails_leaves_the_meshes_of_the_last_one(tmp_path):
    model = ukemi.loads("""<mujoco>
        <asset><mesh name="m" vertex="0 0 0 .2 0 0 0 .2 0 0 0 .2"/></asset><worldbody><body>
        <freejoint/><geom type="mesh" mesh="m"/><geom type="mesh" mesh="m"/>
        </body></worldbody></mujoco>""")
    (tmp_path / "saved.urdf.0.obj").write_text("old")
    (tmp_path / "saved.urdf.1.obj").mkdir()
    with pytest.raises(OSError, match=r"saved\.urdf\.1\.obj"):
        model.save(tmp_path / "saved.urdf")
    assert (tmp_path / "saved.urdf.0.obj").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_what_urdf_cannot_hold_is_refused_and_nothing_is_written(tmp_path):
    model = ukemi.load(EXAMPLES / "cube.xml").replace({"geom.cube.restitution": 0.2})
    with pytest.raises(ukemi.ModelError, match='cannot hold restitution, which geom "cube"'):
        model.save(tmp_path / "saved.urdf")
    assert list(tmp_path.iterdir()) == []


def test_a_urdf_does_not_gain_a_motor(tmp_path):
    model = ukemi.loads("""<mujoco><worldbody>
        <body><joint name="idle"/><geom size=".1"/></body></worldbody></mujoco>""")
    with pytest.raises(ukemi.ModelError, match='without a motor, which joint "idle"'):
        model.save(tmp_path / "saved.urdf")


@pytest.mark.parametrize(
    "world",
    [
        '<geom type="plane" size="1 1 1" friction="0" priority="1"/>',
        '<body><geom type="box" size="0.1 0.1 0.1" pos="0 0 -1"/></body>',
    ],
    ids=["ice", "a base that stops its lid"],
)
def test_a_urdf_does_not_lose_a_contact(tmp_path, world):
    model = ukemi.loads(
        f"""<mujoco><worldbody>{world}<body><joint name="j"/><geom size="0.1"/></body></worldbody>
        <actuator><motor name="j" joint="j" ctrlrange="-1 1"/></actuator></mujoco>"""
    )
    with pytest.raises(ukemi.ModelError, match="URDF cannot hold"):
        model.save(tmp_path / "model.urdf")
