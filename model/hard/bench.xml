<!-- Three things that hold exactly under the flag hard. A vise holds a block, a brick stays on a ramp just
     inside its friction angle, and a light linkage swings 50 kg without coming apart. -->
<mujoco model="bench">
  <include file="../studio.xml"/>
  <option integrator="implicitfast">
    <flag hard="enable"/>
  </option>
  <statistic center="0 0 0.3" extent="1.6"/>

  <default>
    <geom type="box" friction="0.6" rgba="0.13 0.45 0.55 1"/>
    <default class="load">
      <geom rgba="0.95 0.6 0.2 1"/>
    </default>
    <default class="jaw">
      <joint type="slide" damping="20"/>
      <geom size="0.01 0.05 0.08" mass="0.2"/>
    </default>
    <default class="bar">
      <joint axis="0 1 0" damping="0.05"/>
      <geom type="capsule" size="0.01" mass="0.3" contype="0" conaffinity="0"/>
    </default>
  </default>

  <worldbody>
    <frame pos="-0.6 0 0.3">
      <body name="block">
        <freejoint/>
        <geom class="load" size="0.03 0.03 0.03" mass="1"/>
      </body>
      <body name="left_jaw" childclass="jaw" pos="-0.04 0 0">
        <joint name="left_jaw" axis="1 0 0" stiffness="100" springref="0.1"/>
        <geom/>
      </body>
      <body name="right_jaw" childclass="jaw" pos="0.04 0 0">
        <joint name="right_jaw" axis="-1 0 0" stiffness="100" springref="0.1"/>
        <geom/>
      </body>
    </frame>

    <frame pos="0 -0.4 0.14" euler="0 30 0">
      <geom name="ramp" size="0.25 0.12 0.01"/>
      <body name="brick" pos="-0.1 0 0.03">
        <freejoint/>
        <geom class="load" size="0.05 0.04 0.02"/>
      </body>
    </frame>

    <body name="crank" childclass="bar" pos="0.2 0.2 0.7">
      <joint/>
      <geom fromto="0 0 0 0.1 0 -0.35"/>
      <body name="coupler" pos="0.1 0 -0.35">
        <joint/>
        <geom fromto="0 0 0 0.3 0 0"/>
        <geom type="sphere" size="0.07" pos="0.15 0 0" mass="50" rgba="0.95 0.6 0.2 1"/>
        <site name="coupler" pos="0.3 0 0"/>
      </body>
    </body>
    <body name="rocker" childclass="bar" pos="0.55 0.2 0.7">
      <joint/>
      <geom fromto="0 0 0 0.05 0 -0.35"/>
      <site name="rocker" pos="0.05 0 -0.35"/>
    </body>
  </worldbody>

  <equality>
    <connect site1="coupler" site2="rocker"/>
  </equality>
</mujoco>
