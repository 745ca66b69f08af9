<!-- A mug swings by its handle from a hook. -->
<mujoco model="mug on a hook">
  <include file="../studio.xml"/>
  <option integrator="implicitfast"/>
  <statistic center="0 0 0.2" extent="0.45"/>

  <asset>
    <mesh file="mug.obj"/>
  </asset>

  <default>
    <default class="wire">
      <geom type="capsule" size="0.003" rgba="0.13 0.45 0.55 1"/>
    </default>
  </default>

  <worldbody>
    <geom name="stand" class="wire" size="0.006" fromto="0 0.07 0 0 0.07 0.28"/>
    <geom name="hook" class="wire" fromto="0 0.07 0.25 0 -0.02 0.25"/>
    <geom name="tip" class="wire" fromto="0 -0.02 0.25 0 -0.03 0.265"/>
    <body name="mug" pos="-0.0625 0 0.195">
      <freejoint/>
      <geom type="mesh" mesh="mug" density="2400" rgba="0.95 0.6 0.2 1"/>
    </body>
  </worldbody>
</mujoco>
