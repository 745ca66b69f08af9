<mujoco model="three ways to turn a box">
  <include file="../studio.xml"/>
  <option integrator="implicitfast" gravity="0 0 0"/>
  <statistic center="0 0 0.5" extent="1.3"/>

  <default>
    <joint type="ball"/>
    <geom contype="0" conaffinity="0"/>
    <position kp="20" dampratio="1" ctrlrange="-3.1416 3.1416"/>
    <default class="box"><geom type="box" size="0.15 0.1 0.05" rgba="0.92 0.9 0.85 1"/></default>
    <default class="axis"><geom type="capsule" size="0.012" mass="0"/></default>
  </default>

  <worldbody>
    <!-- Three servos, each on one component of the rotation vector. They fight at large angles. -->
    <body name="axes" pos="-0.55 0 0.5">
      <joint name="axes"/>
      <geom class="box"/>
      <geom class="axis" fromto="0 0 0 0.22 0 0" rgba="0.85 0.2 0.2 1"/>
      <geom class="axis" fromto="0 0 0 0 0.17 0" rgba="0.2 0.7 0.3 1"/>
      <geom class="axis" fromto="0 0 0 0 0 0.12" rgba="0.2 0.4 0.9 1"/>
    </body>
    <body name="vector" pos="0 0 0.5">
      <joint name="vector"/>
      <geom class="box"/>
      <geom class="axis" fromto="0 0 0 0.22 0 0" rgba="0.85 0.2 0.2 1"/>
      <geom class="axis" fromto="0 0 0 0 0.17 0" rgba="0.2 0.7 0.3 1"/>
      <geom class="axis" fromto="0 0 0 0 0 0.12" rgba="0.2 0.4 0.9 1"/>
    </body>
    <body name="quaternion" pos="0.55 0 0.5">
      <joint name="quaternion"/>
      <geom class="box"/>
      <geom class="axis" fromto="0 0 0 0.22 0 0" rgba="0.85 0.2 0.2 1"/>
      <geom class="axis" fromto="0 0 0 0 0.17 0" rgba="0.2 0.7 0.3 1"/>
      <geom class="axis" fromto="0 0 0 0 0 0.12" rgba="0.2 0.4 0.9 1"/>
    </body>
  </worldbody>

  <actuator>
    <position name="x" joint="axes" gear="1 0 0"/>
    <position name="y" joint="axes" gear="0 1 0"/>
    <position name="z" joint="axes" gear="0 0 1"/>
    <orientation name="vector" joint="vector" kp="20" dampratio="1"/>
    <orientation name="orient" joint="quaternion" input="quat" kp="20" dampratio="1" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
