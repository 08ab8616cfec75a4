<!-- An arm whose payload, damping and dry friction are to be found. See docs/identification.md. -->
<mujoco model="arm">
  <option timestep="0.005"/>
  <default>
    <geom contype="0" conaffinity="0"/>
  </default>
  <worldbody>
    <body name="turret" pos="0 0 1">
      <joint name="waist" axis="0 0 1" damping="0.5" frictionloss="0.3"/>
      <geom name="turret" type="cylinder" size="0.08 0.05" mass="2"/>
      <body name="upper_arm">
        <joint name="shoulder" axis="0 1 0" damping="0.4" frictionloss="0.25"/>
        <geom name="upper_arm" type="capsule" fromto="0 0 0 0 0 -0.35" size="0.03" mass="1.5"/>
        <body name="forearm" pos="0 0 -0.35">
          <joint name="elbow" axis="0 1 0" damping="0.2" frictionloss="0.15"/>
          <geom name="forearm" type="capsule" fromto="0 0 0 0 0 -0.3" size="0.025" mass="0.8"/>
          <body name="payload" pos="0 0 -0.3">
            <geom name="payload" type="sphere" size="0.05" mass="1.2"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="waist" joint="waist"/>
    <motor name="shoulder" joint="shoulder"/>
    <motor name="elbow" joint="elbow"/>
  </actuator>
</mujoco>
