<mujoco model="cart-pole">
  <option timestep="0.01" integrator="implicitfast"/>
  <default><geom contype="0" conaffinity="0"/></default>
  <worldbody>
    <light pos="0 -2 3"/>
    <geom type="capsule" size="0.01" fromto="-2 0 0 2 0 0"/>
    <body name="cart">
      <joint name="rail" type="slide" axis="1 0 0" range="-1.8 1.8" damping="0.1"/>
      <geom type="box" size="0.15 0.08 0.05" mass="1"/>
      <body name="pole">
        <joint name="pivot" axis="0 1 0" damping="0.001"/>
        <geom type="capsule" size="0.02" fromto="0 0 0 0 0 0.8" mass="0.1"/>
      </body>
    </body>
  </worldbody>
  <actuator><motor joint="rail" gear="10" ctrlrange="-1 1"/></actuator>
  <keyframe><key name="hanging" qpos="0 3.14159"/></keyframe>
</mujoco>
