<!-- A 4 kg quadruped whose hips also swing sideways. All joints at zero is its stance. -->
<mujoco model="quadruped_12">
  <compiler angle="radian"/>
  <option timestep="0.02"/>

  <default>
    <geom type="capsule" friction="0.9" contype="0" rgba="0.93 0.56 0.2 1"/>
    <joint axis="0 1 0" damping="0.05" armature="0.004" range="-1.1 1.1"/>
    <position kp="20" kv="0.5" ctrlrange="-0.8 0.8"/>
    <default class="thigh"><geom fromto="0 0 0 -0.08 0 -0.11" size="0.018" mass="0.2" rgba="0.24 0.47 0.74 1"/></default>
    <default class="shin"><geom fromto="0 0 0 0.08 0 -0.11" size="0.011" mass="0.08" rgba="0.45 0.68 0.84 1"/></default>
    <default class="foot"><geom type="sphere" pos="0.08 0 -0.11" size="0.02" mass="0.02" rgba="0.2 0.23 0.28 1"/></default>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="5 5 0.1" contype="1" rgba="0.8 0.8 0.8 1"/>
    <body name="trunk" pos="0 0 0.24">
      <freejoint name="root"/>
      <geom name="trunk" fromto="-0.17 0 0 0.17 0 0" size="0.06" mass="2.8"/>
      <body name="front_left_thigh" pos="0.17 0.1 0">
        <joint name="front_left_side" axis="1 0 0"/>
        <joint name="front_left_hip"/>
        <geom class="thigh"/>
        <body name="front_left_shin" pos="-0.08 0 -0.11">
          <joint name="front_left_knee"/>
          <geom class="shin"/>
          <geom class="foot"/>
        </body>
      </body>
      <body name="front_right_thigh" pos="0.17 -0.1 0">
        <joint name="front_right_side" axis="1 0 0"/>
        <joint name="front_right_hip"/>
        <geom class="thigh"/>
        <body name="front_right_shin" pos="-0.08 0 -0.11">
          <joint name="front_right_knee"/>
          <geom class="shin"/>
          <geom class="foot"/>
        </body>
      </body>
      <body name="rear_left_thigh" pos="-0.17 0.1 0">
        <joint name="rear_left_side" axis="1 0 0"/>
        <joint name="rear_left_hip"/>
        <geom class="thigh"/>
        <body name="rear_left_shin" pos="-0.08 0 -0.11">
          <joint name="rear_left_knee"/>
          <geom class="shin"/>
          <geom class="foot"/>
        </body>
      </body>
      <body name="rear_right_thigh" pos="-0.17 -0.1 0">
        <joint name="rear_right_side" axis="1 0 0"/>
        <joint name="rear_right_hip"/>
        <geom class="thigh"/>
        <body name="rear_right_shin" pos="-0.08 0 -0.11">
          <joint name="rear_right_knee"/>
          <geom class="shin"/>
          <geom class="foot"/>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position joint="front_left_side"/>
    <position joint="front_left_hip"/>
    <position joint="front_left_knee"/>
    <position joint="front_right_side"/>
    <position joint="front_right_hip"/>
    <position joint="front_right_knee"/>
    <position joint="rear_left_side"/>
    <position joint="rear_left_hip"/>
    <position joint="rear_left_knee"/>
    <position joint="rear_right_side"/>
    <position joint="rear_right_hip"/>
    <position joint="rear_right_knee"/>
  </actuator>
</mujoco>
