"""A cart swings its pole up under a force limit."""

import numpy as np
from tasks import Task, scatter, show

import ukemi

MODEL = """
<mujoco>
  <option timestep="0.05"/>
  <worldbody>
    <body name="cart" pos="0 0 1">
      <joint name="rail" type="slide" axis="1 0 0"/>
      <geom type="box" size="0.12 0.06 0.05" mass="1"/>
      <body name="pole">
        <joint name="pivot" axis="0 1 0"/>
        <geom type="capsule" fromto="0 0 0 0 0 -0.8" size="0.02" mass="0.3"/>
      </body>
    </body>
  </worldbody>
  <actuator><motor joint="rail" ctrlrange="-6 6"/></actuator>
</mujoco>
"""


def task(seed: int | None = None) -> Task:
    x, angle, goal_x = scatter(seed, 0.3, 0.3, 0.5)
    start, goal = np.array([x, angle, 0, 0]), np.array([goal_x, np.pi, 0, 0])
    cost = ukemi.QuadraticCost(goal, Q=0.1, R=0.02, Qf=10)
    options = {"constraints": ukemi.Goal(goal), "constraint_tolerance": 0.01}
    return Task(
        ukemi.loads(MODEL), start, goal, steps=80, cost=cost, allowed_miss=0.02, options=options
    )


if __name__ == "__main__":
    show(__doc__, task)
