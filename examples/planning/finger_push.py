"""A finger that starts 8 cm clear of a box pushes it to a goal off its line.

The cost says nothing of where the finger should go.
"""

import numpy as np
from tasks import Task, at_rest, scatter, show

import ukemi

MODEL = """
<mujoco>
  <option timestep="0.05"/>
  <default><geom friction="0.5"/></default>
  <worldbody>
    <geom type="plane" size="1 1 0.1"/>
    <body name="box" pos="0 0 0.04">
      <freejoint/>
      <geom type="box" size="0.08 0.08 0.04" mass="0.5"/>
    </body>
    <body name="finger" pos="-0.18 0 0.03">
      <joint name="x" type="slide" axis="1 0 0" damping="2"/>
      <joint name="y" type="slide" axis="0 1 0" damping="2"/>
      <geom type="sphere" size="0.02" mass="0.2"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="x" ctrlrange="-10 10"/>
    <motor joint="y" ctrlrange="-10 10"/>
  </actuator>
</mujoco>
"""


def task(seed: int | None = None) -> Task:
    model = ukemi.loads(MODEL)
    x, y, goal_x, goal_y = scatter(seed, 0.03, 0.03, 0.08, 0.06)
    start = at_rest(model, np.array([0, 0, 0, 0, 0, 0, x, y]))
    goal = at_rest(model, np.array([0.3 + goal_x, 0.1 + goal_y, 0, 0, 0, 0, 0, 0]))
    running = np.r_[np.zeros(8), np.full(8, 0.01)]
    final = np.r_[1e4, 1e4, np.zeros(6), np.full(8, 10)]
    cost = ukemi.QuadraticCost(goal, Q=running, R=0.01, Qf=final)
    return Task(model, start, goal, steps=30, cost=cost, allowed_miss=0.01, judged=slice(2))


if __name__ == "__main__":
    show(__doc__, task)
