<!-- A flag in the wind. Equalities keep it from stretching, and each vertex catches the air. -->
<mujoco model="flag">
  <include file="../studio.xml"/>
  <option solver="CG" tolerance="1e-6" integrator="implicitfast" density="1.2" wind="8 1 0"/>
  <statistic center="0.4 0 1.5" extent="2"/>

  <worldbody>
    <geom name="pole" type="cylinder" size="0.015" fromto="-0.025 0 0 -0.025 0 2.05" rgba="0.8 0.8 0.82 1"/>
    <!-- The inertia box is the area that each vertex offers to the wind. -->
    <flexcomp name="flag" count="16 11 1" spacing="0.06 0.06 0.06" pos="0.45 0 1.7" euler="90 0 0"
              radius="0.002" mass="0.15" inertiabox="0.008" rgba="0.95 0.6 0.2 1">
      <edge equality="true" solref="0.005 1"/>
      <pin gridrange="0 0 0 10"/>
    </flexcomp>
  </worldbody>
</mujoco>
