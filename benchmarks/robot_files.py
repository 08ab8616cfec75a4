"""Where the third-party robots are that are timed and tested."""

import importlib.resources
from pathlib import Path

ASSETS = Path(str(importlib.resources.files("gymnasium")), "envs/mujoco/assets")

# Under `robots` in the folder that UKEMI_DATA names.
PANDA = "franka_sim/franka_panda.xml"
A1 = "unitree_a1/xml/a1.xml"
CASSIE = "agility_cassie/scene.xml"
ROBOTIQ = "robotiq_2f85/scene.xml"
SHADOW_HAND = "shadow_hand/scene_right.xml"
PANDA_URDF = "panda_urdf/example-robot-data/robots/panda_description/urdf/panda.urdf"
XARM = "xarm6/xarm6_with_gripper.urdf"
MJCF = [
    PANDA,
    A1,
    "booster_t1/scene.xml",
    CASSIE,
    ROBOTIQ,
    SHADOW_HAND,
]
URDF = [
    PANDA_URDF,
    "unitree_a1/a1_description/urdf/a1.urdf",
    "atlas/drake_models/atlas/atlas_convex_hull.urdf",
    "atlas/drake_models/atlas/atlas_minimal_contact.urdf",
    "baxter/example-robot-data/robots/baxter_description/urdf/baxter.urdf",
    XARM,
]
