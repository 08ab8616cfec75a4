"""A one-legged hopper, after Raibert's, gets to a pose 0.5 m along and 0.3 m up in 1 s."""

import numpy as np
from tasks import Task, at_rest, scatter, show

import ukemi

MODEL = """
<mujoco>
  <compiler angle="radian"/>
  <option timestep="0.05"/>
  <worldbody>
    <geom type="plane" size="3 3 0.1"/>
    <body name="trunk" pos="0 0 0.55">
      <joint name="x" type="slide" axis="1 0 0"/>
      <joint name="z" type="slide" axis="0 0 1"/>
      <joint name="pitch" axis="0 1 0"/>
      <geom type="capsule" fromto="-0.3 0 0 0.3 0 0" size="0.08" mass="3"/>
      <body name="leg">
        <joint name="hip" axis="0 1 0" damping="0.05"/>
        <joint name="leg" type="slide" axis="0 0 -1" range="-0.35 0.2" stiffness="200"
               springref="0.147" damping="2"/>
        <geom type="capsule" fromto="0 0 0 0 0 -0.48" size="0.015" mass="0.1"/>
        <geom type="sphere" pos="0 0 -0.5" size="0.05" mass="0.2"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="hip" gear="10" ctrlrange="-2 2"/>
    <motor joint="leg" gear="50" ctrlrange="-2 2"/>
  </actuator>
</mujoco>
"""


def task(seed: int | None = None) -> Task:
    model = ukemi.loads(MODEL)
    x, pitch, goal_x, goal_z = scatter(seed, 0.1, 0.1, 0.15, 0.1)
    start = at_rest(model, np.array([x, 0, pitch, -pitch, 0]))
    goal = at_rest(model, np.array([0.5 + goal_x, 0.3 + goal_z, 0, 0, 0]))
    weights = np.r_[np.ones(5), np.full(5, 0.01)]
    cost = ukemi.QuadraticCost(goal, Q=weights, R=1, Qf=weights)
    pose = ukemi.Goal(goal, within=np.r_[np.zeros(5), np.full(5, np.inf)])
    options = {"constraints": pose, "constraint_tolerance": 1e-3}
    return Task(model, start, goal, 20, cost, allowed_miss=1e-3, judged=slice(5), options=options)


if __name__ == "__main__":
    show(__doc__, task)
