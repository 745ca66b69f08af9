<!-- A peg of 20 mm is dropped askew. The chamfer leads it into a hole of 21 mm. -->
<mujoco model="peg in a hole">
  <include file="../studio.xml"/>
  <option integrator="implicitfast"/>
  <statistic center="0 0 0.05" extent="0.3"/>

  <asset>
    <mesh file="socket.obj"/>
    <mesh file="peg.obj"/>
  </asset>

  <default>
    <geom type="mesh" friction="0.1"/>
  </default>

  <worldbody>
    <geom name="socket" mesh="socket" pos="0 0 0.01" rgba="0.13 0.45 0.55 1"/>
    <body name="peg" pos="0.002 0 0.06" euler="2 1 0">
      <freejoint/>
      <geom mesh="peg" density="7800" rgba="0.95 0.6 0.2 1"/>
    </body>
  </worldbody>
</mujoco>
