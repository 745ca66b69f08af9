<mujoco model="upright pendulum">
  <worldbody>
    <body>
      <joint name="pivot" axis="0 1 0"/>
      <geom type="capsule" size="0.02" fromto="0 0 0 0 0 0.5"/>
    </body>
  </worldbody>
  <actuator>
    <motor name="pivot" joint="pivot"/>
  </actuator>
</mujoco>
