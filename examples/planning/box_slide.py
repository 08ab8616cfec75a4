"""A force at its centre moves a box 1 m along the floor in 1 s."""

import numpy as np
from tasks import Array, Task, at_rest, scatter, show

import ukemi

MODEL = """
<mujoco>
  <option timestep="0.1"/>
  <default><geom friction="0.5"/></default>
  <worldbody>
    <geom type="plane" size="3 3 0.1"/>
    <body name="box" pos="0 0 0.25">
      <freejoint name="box"/>
      <geom type="box" size="0.25 0.25 0.25" mass="1"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="box" gear="1 0 0 0 0 0"/>
    <motor joint="box" gear="0 1 0 0 0 0"/>
    <motor joint="box" gear="0 0 1 0 0 0"/>
  </actuator>
</mujoco>
"""


def move_box(travel: Array, seed: int | None) -> Task:
    model = ukemi.loads(MODEL)
    x, y, goal_x, goal_y, stretch = scatter(seed, 0.2, 0.2, 0.2, 0.2, 0.3)
    start = at_rest(model, np.array([x, y, 0, 0, 0, 0]))
    goal = at_rest(model, np.r_[(1 + stretch) * travel + [goal_x, goal_y, 0], 0, 0, 0])
    cost = ukemi.QuadraticCost(goal, Q=0.1, R=0.01, Qf=1e5)
    return Task(model, start, goal, steps=10, cost=cost, allowed_miss=1e-3)


def task(seed: int | None = None) -> Task:
    return move_box(np.array([1.0, 0, 0]), seed)


if __name__ == "__main__":
    show(__doc__, task)
