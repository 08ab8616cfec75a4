<!-- A cube for tossing, with a poor first guess of its friction and size. See docs/identification.md. -->
<mujoco model="cube">
  <option timestep="0.006756756756756757" gravity="0 0 -9.61"/>
  <worldbody>
    <!-- Of two geoms' coefficients the larger acts, so the table leaves friction to the cube. -->
    <geom name="table" type="plane" size="1 1 0.1" friction="0"/>
    <body name="cube" pos="0 0 0.2">
      <freejoint name="cube"/>
      <inertial pos="0 0 0" mass="0.37" diaginertia="8.1e-4 8.1e-4 8.1e-4"/>
      <geom name="cube" type="box" size="0.036 0.036 0.036" friction="0.4"/>
    </body>
  </worldbody>
</mujoco>
