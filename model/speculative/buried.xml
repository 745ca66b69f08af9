<!-- Bodies that start in the floor and in each other part at 20 cm/s. Without maxrecovery they leap. -->
<mujoco model="buried">
  <include file="../studio.xml"/>
  <option maxrecovery="0.2"/>
  <statistic center="0 0 0.3" extent="2"/>

  <worldbody>
    <body name="crate" pos="-0.5 0 0.02">
      <freejoint/>
      <geom type="box" size="0.25 0.25 0.25" rgba="0.9 0.7 0.45 1"/>
    </body>
    <body name="ball" pos="0.3 -0.1 0">
      <freejoint/>
      <geom size="0.2" rgba="0.8 0.36 0.25 1"/>
    </body>
    <body name="log" pos="0.45 0.05 0.05" euler="90 0 0">
      <freejoint/>
      <geom type="capsule" size="0.12 0.3" rgba="0.13 0.45 0.55 1"/>
    </body>
  </worldbody>
</mujoco>
