<!-- A ball rolls round the inside of a bowl, which rocks on the floor. -->
<mujoco model="ball in a bowl">
  <include file="../studio.xml"/>
  <option integrator="implicitfast"/>
  <statistic center="0 0 0.05" extent="0.45"/>

  <asset>
    <mesh file="bowl.obj"/>
  </asset>

  <worldbody>
    <body name="bowl" pos="0 0 0.005">
      <freejoint/>
      <geom type="mesh" mesh="bowl" density="2400" rgba="0.13 0.45 0.55 1"/>
    </body>
    <body name="ball" pos="0.07 0 0.1">
      <freejoint/>
      <geom size="0.015" rgba="0.95 0.6 0.2 1"/>
    </body>
  </worldbody>
</mujoco>
