<!-- A weightless figure, facing +x, with a position servo at each joint. -->
<mujoco model="astronaut">
  <compiler angle="radian"/>
  <option timestep="0.005" gravity="0 0 0"/>

  <default>
    <geom type="capsule" density="600" rgba="0.9 0.91 0.93 1" contype="0" conaffinity="0"/>
    <position kp="400" kv="40"/>
    <default class="trim"><geom rgba="0.93 0.5 0.15 1"/></default>
    <default class="gear"><geom rgba="0.36 0.42 0.52 1"/></default>
  </default>

  <worldbody>
    <body name="torso">
      <freejoint name="root"/>
      <geom name="chest" fromto="0 0 0.04 0 0 0.32" size="0.18"/>
      <geom name="belt" class="trim" type="cylinder" pos="0 0 0.06" size="0.184 0.02" mass="0.5"/>
      <geom name="helmet" type="sphere" pos="0 0 0.6" size="0.16" mass="6"/>
      <geom name="visor" type="sphere" pos="0.06 0 0.605" size="0.122" mass="0.5" rgba="0.1 0.14 0.24 1"/>
      <geom name="panel" class="gear" type="box" pos="0.17 0 0.27" size="0.03 0.08 0.055"/>
      <geom name="pack" class="gear" type="box" pos="-0.22 0 0.26" size="0.08 0.16 0.22"/>

      <body name="left_arm" pos="0 0.22 0.37">
        <joint name="left_raise" axis="1 0 0"/>
        <joint name="left_reach" axis="0 -1 0"/>
        <geom name="left_arm" fromto="0 0 0 0 0.04 -0.27" size="0.07"/>
        <body name="left_forearm" pos="0 0.04 -0.27">
          <joint name="left_elbow" axis="0 -1 0"/>
          <geom name="left_forearm" fromto="0 0 0 0 0 -0.22" size="0.06"/>
          <geom name="left_glove" class="trim" type="sphere" pos="0 0 -0.28" size="0.068"/>
        </body>
      </body>

      <body name="right_arm" pos="0 -0.22 0.37">
        <joint name="right_raise" axis="-1 0 0"/>
        <joint name="right_reach" axis="0 -1 0"/>
        <geom name="right_arm" fromto="0 0 0 0 -0.04 -0.27" size="0.07"/>
        <body name="right_forearm" pos="0 -0.04 -0.27">
          <joint name="right_elbow" axis="0 -1 0"/>
          <geom name="right_forearm" fromto="0 0 0 0 0 -0.22" size="0.06"/>
          <geom name="right_glove" class="trim" type="sphere" pos="0 0 -0.28" size="0.068"/>
        </body>
      </body>

      <body name="left_thigh" pos="0 0.1 -0.09">
        <joint name="left_spread" axis="1 0 0"/>
        <joint name="left_stride" axis="0 -1 0"/>
        <geom name="left_thigh" fromto="0 0 0 0 0 -0.36" size="0.09"/>
        <body name="left_shin" pos="0 0 -0.36">
          <joint name="left_knee" axis="0 1 0"/>
          <geom name="left_shin" fromto="0 0 0 0 0 -0.33" size="0.075"/>
          <geom name="left_boot" class="trim" fromto="-0.01 0 -0.39 0.11 0 -0.4" size="0.07"/>
        </body>
      </body>

      <body name="right_thigh" pos="0 -0.1 -0.09">
        <joint name="right_spread" axis="-1 0 0"/>
        <joint name="right_stride" axis="0 -1 0"/>
        <geom name="right_thigh" fromto="0 0 0 0 0 -0.36" size="0.09"/>
        <body name="right_shin" pos="0 0 -0.36">
          <joint name="right_knee" axis="0 1 0"/>
          <geom name="right_shin" fromto="0 0 0 0 0 -0.33" size="0.075"/>
          <geom name="right_boot" class="trim" fromto="-0.01 0 -0.39 0.11 0 -0.4" size="0.07"/>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position name="left_raise" joint="left_raise"/>
    <position name="left_reach" joint="left_reach"/>
    <position name="left_elbow" joint="left_elbow"/>
    <position name="left_spread" joint="left_spread"/>
    <position name="left_stride" joint="left_stride"/>
    <position name="left_knee" joint="left_knee"/>
    <position name="right_raise" joint="right_raise"/>
    <position name="right_reach" joint="right_reach"/>
    <position name="right_elbow" joint="right_elbow"/>
    <position name="right_spread" joint="right_spread"/>
    <position name="right_stride" joint="right_stride"/>
    <position name="right_knee" joint="right_knee"/>
  </actuator>
</mujoco>
