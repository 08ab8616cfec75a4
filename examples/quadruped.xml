<!-- A 4 kg quadruped with a position servo at each hip and knee. All joints at zero is its stance. -->
<mujoco model="quadruped">
  <compiler angle="radian"/>
  <option timestep="0.01"/>

  <default>
    <geom type="capsule" friction="0.9" rgba="0.93 0.56 0.2 1"/>
    <joint axis="0 1 0" damping="0.05" armature="0.004"/>
    <position kp="20" kv="0.5" ctrlrange="-0.8 0.8"/>
    <default class="hip"><joint range="-1.2 1.2"/></default>
    <default class="knee"><joint range="-1.1 1.1"/></default>
    <default class="thigh"><geom fromto="0 0 0 -0.08 0 -0.11" size="0.018" mass="0.2" rgba="0.24 0.47 0.74 1"/></default>
    <default class="shin"><geom fromto="0 0 0 0.08 0 -0.11" size="0.011" mass="0.08" rgba="0.45 0.68 0.84 1"/></default>
    <default class="foot"><geom type="sphere" pos="0.08 0 -0.11" size="0.02" mass="0.02" rgba="0.2 0.23 0.28 1"/></default>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="5 5 0.1"/>
    <body name="trunk" pos="0 0 0.24">
      <freejoint name="root"/>
      <geom name="trunk" fromto="-0.17 0 0 0.17 0 0" size="0.06" mass="2.5"/>
      <geom name="head" type="sphere" pos="0.25 0 0.05" size="0.045" mass="0.3"/>

      <body name="front_left_thigh" pos="0.17 0.1 0">
        <joint name="front_left_hip" class="hip"/>
        <geom name="front_left_thigh" class="thigh"/>
        <body name="front_left_shin" pos="-0.08 0 -0.11">
          <joint name="front_left_knee" class="knee"/>
          <geom name="front_left_shin" class="shin"/>
          <geom name="front_left_foot" class="foot"/>
        </body>
      </body>

      <body name="front_right_thigh" pos="0.17 -0.1 0">
        <joint name="front_right_hip" class="hip"/>
        <geom name="front_right_thigh" class="thigh"/>
        <body name="front_right_shin" pos="-0.08 0 -0.11">
          <joint name="front_right_knee" class="knee"/>
          <geom name="front_right_shin" class="shin"/>
          <geom name="front_right_foot" class="foot"/>
        </body>
      </body>

      <body name="rear_left_thigh" pos="-0.17 0.1 0">
        <joint name="rear_left_hip" class="hip"/>
        <geom name="rear_left_thigh" class="thigh"/>
        <body name="rear_left_shin" pos="-0.08 0 -0.11">
          <joint name="rear_left_knee" class="knee"/>
          <geom name="rear_left_shin" class="shin"/>
          <geom name="rear_left_foot" class="foot"/>
        </body>
      </body>

      <body name="rear_right_thigh" pos="-0.17 -0.1 0">
        <joint name="rear_right_hip" class="hip"/>
        <geom name="rear_right_thigh" class="thigh"/>
        <body name="rear_right_shin" pos="-0.08 0 -0.11">
          <joint name="rear_right_knee" class="knee"/>
          <geom name="rear_right_shin" class="shin"/>
          <geom name="rear_right_foot" class="foot"/>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position name="front_left_hip" joint="front_left_hip"/>
    <position name="front_left_knee" joint="front_left_knee"/>
    <position name="front_right_hip" joint="front_right_hip"/>
    <position name="front_right_knee" joint="front_right_knee"/>
    <position name="rear_left_hip" joint="rear_left_hip"/>
    <position name="rear_left_knee" joint="rear_left_knee"/>
    <position name="rear_right_hip" joint="rear_right_hip"/>
    <position name="rear_right_knee" joint="rear_right_knee"/>
  </actuator>
</mujoco>
