<!-- A 40 kg humanoid with a position servo at each joint. All joints at zero is its stance. -->
<mujoco model="humanoid">
  <compiler angle="radian"/>
  <option timestep="0.04"/>

  <default>
    <geom type="capsule" friction="0.9" contype="0" rgba="0.24 0.47 0.74 1"/>
    <joint axis="0 1 0" damping="1" armature="0.02" range="-1.2 1.2"/>
    <position kp="400" kv="20" ctrlrange="-1 1"/>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="5 5 0.1" contype="1" rgba="0.8 0.8 0.8 1"/>
    <body name="torso" pos="0 0 0.76">
      <freejoint name="root"/>
      <geom fromto="0 0 0.08 0 0 0.36" size="0.11" mass="18" rgba="0.93 0.56 0.2 1"/>
      <geom type="sphere" pos="0 0 0.57" size="0.09" mass="3" rgba="0.93 0.56 0.2 1"/>
      <body name="left_thigh" pos="0 0.09 0">
        <joint name="left_hip_roll" axis="1 0 0"/>
        <joint name="left_hip"/>
        <geom fromto="0 0 0 0.09 0 -0.35" size="0.055" mass="4"/>
        <body name="left_shin" pos="0.09 0 -0.35">
          <joint name="left_knee" range="-0.45 1.5"/>
          <geom fromto="0 0 0 -0.09 0 -0.33" size="0.04" mass="2.5"/>
          <body name="left_foot" pos="-0.09 0 -0.35">
            <joint name="left_ankle"/>
            <joint name="left_ankle_roll" axis="1 0 0"/>
            <geom type="box" pos="0.02 0 -0.04" size="0.11 0.05 0.02" mass="1"/>
          </body>
        </body>
      </body>
      <body name="right_thigh" pos="0 -0.09 0">
        <joint name="right_hip_roll" axis="1 0 0"/>
        <joint name="right_hip"/>
        <geom fromto="0 0 0 0.09 0 -0.35" size="0.055" mass="4"/>
        <body name="right_shin" pos="0.09 0 -0.35">
          <joint name="right_knee" range="-0.45 1.5"/>
          <geom fromto="0 0 0 -0.09 0 -0.33" size="0.04" mass="2.5"/>
          <body name="right_foot" pos="-0.09 0 -0.35">
            <joint name="right_ankle"/>
            <joint name="right_ankle_roll" axis="1 0 0"/>
            <geom type="box" pos="0.02 0 -0.04" size="0.11 0.05 0.02" mass="1"/>
          </body>
        </body>
      </body>
      <body name="left_arm" pos="0 0.17 0.38">
        <joint name="left_shoulder"/>
        <geom fromto="0 0 0 0 0.03 -0.48" size="0.035" mass="2"/>
      </body>
      <body name="right_arm" pos="0 -0.17 0.38">
        <joint name="right_shoulder"/>
        <geom fromto="0 0 0 0 -0.03 -0.48" size="0.035" mass="2"/>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position joint="left_hip_roll"/>
    <position joint="left_hip"/>
    <position joint="left_knee"/>
    <position joint="left_ankle"/>
    <position joint="left_ankle_roll"/>
    <position joint="right_hip_roll"/>
    <position joint="right_hip"/>
    <position joint="right_knee"/>
    <position joint="right_ankle"/>
    <position joint="right_ankle_roll"/>
    <position joint="left_shoulder"/>
    <position joint="right_shoulder"/>
  </actuator>
</mujoco>
