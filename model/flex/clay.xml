<!-- A punch leaves a dent in a block of clay. Its keyframes have the controls, in order. -->
<mujoco model="clay">
  <include file="../studio.xml"/>
  <option integrator="implicitfast" solver="CG" tolerance="1e-6"/>
  <statistic center="0 0 0.06" extent="0.3"/>

  <worldbody>
    <flexcomp name="clay" dim="3" count="9 9 4" spacing="0.02 0.02 0.02" pos="0 0 0.032" radius="0.002"
              mass="2.5" rgba="0.76 0.42 0.28 1">
      <elasticity young="1e5" poisson="0.3" damping="0.005" yield="0.015"/>
      <contact selfcollide="none"/>
    </flexcomp>
    <body name="punch" pos="0 0 0.14" gravcomp="1">
      <joint name="punch" type="slide" axis="0 0 -1" damping="20"/>
      <geom size="0.04" mass="0.5" rgba="0.13 0.45 0.55 1"/>
      <geom type="cylinder" fromto="0 0 0 0 0 0.12" size="0.01" mass="0.1" rgba="0.3 0.32 0.35 1"/>
    </body>
  </worldbody>

  <actuator>
    <position name="punch" joint="punch" kp="10000" timeconst="0.2" ctrlrange="0 0.07"/>
  </actuator>
  <keyframe>
    <key name="press" ctrl="0.068"/>
    <key name="lift" ctrl="0"/>
  </keyframe>
</mujoco>
