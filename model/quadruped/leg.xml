<!-- One leg. Its joints read zero when it is straight. -->
<mujoco model="leg">
  <compiler angle="radian"/>

  <default>
    <joint armature="0.012" damping="0.2" frictionloss="0.1" actuatorfrcrange="-30 30"/>
    <geom type="capsule" rgba="0.2 0.22 0.25 1"/>
    <position kp="80" kv="2.5" inheritrange="1"/>
  </default>

  <worldbody>
    <body name="hip">
      <joint name="spread" axis="1 0 0" range="-0.7 0.7"/>
      <geom type="cylinder" size="0.042 0.028" zaxis="0 1 0" mass="0.6" contype="0" conaffinity="0"/>
      <body name="thigh">
        <joint name="swing" axis="0 1 0" range="-1.2 2.8"/>
        <geom size="0.02" fromto="0 0 -0.07 0 0 -0.21" mass="0.8" rgba="0.95 0.6 0.2 1"/>
        <body name="shin" pos="0 0 -0.21">
          <joint name="knee" axis="0 1 0" range="-2.6 0"/>
          <geom size="0.012" fromto="0 0 0 0 0 -0.18" mass="0.16"/>
          <geom name="foot" type="sphere" size="0.024" pos="0 0 -0.21" mass="0.05"
                priority="1" friction="0.9 0.01 0.001" condim="4"/>
          <site name="foot" size="0.03" pos="0 0 -0.21" group="3"/>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position name="spread" joint="spread"/>
    <position name="swing" joint="swing"/>
    <position name="knee" joint="knee"/>
  </actuator>

  <sensor>
    <touch name="load" site="foot"/>
  </sensor>
</mujoco>
