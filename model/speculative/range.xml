<!-- Pellets fly at 100 m/s into a sheet 2 mm thick, and a marble drops onto a thin shelf. The
     keyframe fires them. Under the flag, each stops at the surface. -->
<mujoco model="range">
  <include file="../studio.xml"/>
  <option>
    <flag speculative="enable"/>
  </option>
  <statistic center="0.4 0 0.25" extent="1.2"/>

  <default>
    <geom rgba="0.8 0.36 0.25 1"/>
    <default class="sheet">
      <geom type="box" rgba="0.13 0.45 0.55 0.5"/>
    </default>
  </default>

  <worldbody>
    <geom name="sheet" class="sheet" size="0.001 0.3 0.2" pos="0.7 0 0.2"/>
    <geom name="shelf" class="sheet" size="0.1 0.1 0.001" pos="0.3 0.3 0.1"/>
    <body name="ball" pos="0 -0.15 0.3">
      <freejoint/>
      <geom size="0.008"/>
    </body>
    <body name="cube" pos="0 -0.05 0.3" euler="10 20 30">
      <freejoint/>
      <geom type="box" size="0.008 0.008 0.008"/>
    </body>
    <body name="slug" pos="0 0.05 0.3" euler="0 70 10">
      <freejoint/>
      <geom type="capsule" size="0.005 0.012"/>
    </body>
    <body name="marble" pos="0.3 0.3 0.8">
      <freejoint/>
      <geom size="0.006" rgba="0.95 0.6 0.2 1"/>
    </body>
  </worldbody>

  <keyframe>
    <key name="test" qvel="100 0 0 0 0 0  100 0 0 0 0 0  100 0 0 0 0 0  0 0 0 0 0 0"/>
  </keyframe>
</mujoco>
