<!-- An object in a file of its own. Its first body is added, with z up. -->
<mujoco model="lemon">
  <worldbody>
    <body name="lemon">
      <geom type="ellipsoid" size="0.05 0.035 0.035" rgba="0.99 0.86 0.14 1" contype="0" conaffinity="0" mass="0"/>
      <geom type="box" size="0.04 0.028 0.035" group="3" mass="0.1"/>
    </body>
  </worldbody>
</mujoco>
