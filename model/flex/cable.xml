<!-- A cable is twisted at one end, which is free to slide, until it coils about itself. -->
<mujoco model="twisted cable">
  <include file="../studio.xml"/>
  <option integrator="implicitfast"/>
  <statistic center="0 0 0.25" extent="0.6"/>

  <default>
    <default class="holder">
      <geom type="cylinder" size="0.015 0.02" zaxis="1 0 0" contype="0" conaffinity="0" rgba="0.13 0.45 0.55 1"/>
    </default>
  </default>

  <worldbody>
    <geom name="clamp" class="holder" pos="-0.305 0 0.35"/>
    <flexcomp name="cable" dim="1" count="41 1 1" spacing="0.015 1 1" pos="0 0 0.35" radius="0.005"
              mass="0.06" rgba="0.95 0.6 0.2 1">
      <elasticity young="5e6" poisson="0.3" damping="0.02"/>
      <edge equality="true"/>
      <contact condim="1"/>
      <pin id="0 1"/>
    </flexcomp>
    <body name="chuck" pos="0.305 0 0.35">
      <joint name="chuck" type="slide" axis="-1 0 0" range="0 0.45" damping="1" stiffness="0.5"/>
      <geom class="holder" mass="0.05"/>
    </body>
  </worldbody>

  <equality>
    <connect body1="cable_39" body2="chuck" anchor="0 0 0"/>
    <connect body1="cable_40" body2="chuck" anchor="0 0 0"/>
  </equality>
  <actuator>
    <position name="twist" joint="cable_twist" kp="1" timeconst="1" ctrlrange="0 30"/>
  </actuator>
  <keyframe>
    <key name="twist" ctrl="25"/>
  </keyframe>
</mujoco>
